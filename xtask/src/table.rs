//! The tab-separated files that generators produce.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub struct Table {
    pub file_name: &'static str,
    /// Names the source, the generator and the columns.
    pub header: String,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn write(&self, directory: &Path) -> Result<()> {
        let path = directory.join(self.file_name);
        fs::write(&path, self.render()).with_context(|| format!("writing {}", path.display()))?;
        println!("{}: {} rows", self.file_name, self.rows.len());
        Ok(())
    }

    fn render(&self) -> String {
        let comments = self.header.lines().map(|line| format!("# {line}\n"));
        let rows = self.rows.iter().map(|row| row.join("\t") + "\n");
        comments.chain(rows).collect()
    }
}

//! Output formats, a file each.

mod capacity;
mod concise;
mod details;
pub mod diagnostic;
mod diff;
mod excerpt;
mod github;
mod json;
mod list;
mod markdown;
mod markup;
mod pretty;
mod repository;
pub mod rules;
mod sarif;
mod summary;
mod upgrade;
mod wrap;

use std::io::{self, Write};
use std::path::Path;

pub use diff::{DiffFormat, impacts};
pub use list::{Inventory, InventoryFormat};
pub use pretty::fatal;
use repository::Repository;
pub use upgrade::upgrade;

use crate::config::Format;
use crate::lint::Outcome;
use crate::source::Sources;

/// What the output stream can show.
#[derive(Clone, Copy)]
pub struct Terminal {
    pub colour: bool,
    pub width: usize,
    /// Neither a pipe nor a file.
    pub is_screen: bool,
}

impl Terminal {
    fn paint(self, style: anstyle::Style, text: impl std::fmt::Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

/// `checkout` is the directory from which a code host names files.
pub fn findings(
    format: Format,
    outcome: &Outcome,
    sources: &Sources,
    terminal: Terminal,
    checkout: Option<&Path>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let repository = &Repository::new(sources, checkout);
    match format {
        Format::Pretty => without_commands(out, &|out| pretty::write(outcome, sources, terminal, out)),
        Format::Concise => without_commands(out, &|out| concise::write(outcome, sources, terminal, out)),
        Format::Json => json::write(outcome, sources, out),
        Format::Sarif => sarif::write(outcome, repository, out),
        Format::Github => github::annotations(outcome, repository, out),
        Format::GithubOutput => github::outputs(outcome, out),
        Format::Markdown => without_commands(out, &|out| markdown::write(outcome, repository, out)),
    }
}

/// A GitHub Actions runner obeys any line of a job's output that starts with `::` or holds `##[`.
fn without_commands(out: &mut dyn Write, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffer = Vec::new();
    write(&mut buffer)?;
    out.write_all(disarmed(&String::from_utf8_lossy(&buffer)).as_bytes())
}

fn disarmed(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start();
        safe.extend([&line[..line.len() - rest.len()], if rest.starts_with("::") { "\\" } else { "" }, rest]);
    }
    safe.replace("##[", r"##\[")
}

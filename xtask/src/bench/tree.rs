//! An input of the benchmark, and writing it to disk.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Tree {
    /// Each path with its text.
    pub files: Vec<(String, String)>,
    /// If there are any, they are committed first.
    pub base: Vec<(String, String)>,
    /// Whether each run starts from a new clone that lacks the base's files.
    pub is_blobless: bool,
    /// For `iglint check`.
    pub args: Vec<String>,
    /// How many groups iglint must evaluate, at least, for a run to count.
    pub groups: usize,
}

impl Tree {
    pub fn of_groups(groups: usize) -> Self {
        Self { groups, ..Self::default() }
    }

    pub fn add(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.files.push((path.into(), text.into()));
    }

    pub fn write(&self, directory: &Path) -> Result<()> {
        if !self.base.is_empty() {
            write_files(&self.base, directory)?;
            commit(directory)?;
        }
        write_files(&self.files, directory)?;
        if self.is_blobless {
            commit(directory)?;
            git(directory, &["config", "uploadpack.allowFilter", "true"])?;
        }
        Ok(())
    }
}

fn write_files(files: &[(String, String)], directory: &Path) -> Result<()> {
    for (name, text) in files {
        let path = directory.join(name);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)?;
    }
    Ok(())
}

pub fn commit(directory: &Path) -> Result<()> {
    let steps: [&[&str]; 4] =
        [&["init", "--quiet"], &["add", "--all"], &["commit", "--quiet", "--message=edit"], &["gc", "--quiet"]];
    steps.into_iter().try_for_each(|args| git(directory, args))
}

/// Replaces `clone`.
pub fn clone_without_blobs(origin: &Path, clone: &Path) -> Result<()> {
    if clone.exists() {
        fs::remove_dir_all(clone)?;
    }
    let url = format!("file://{}", origin.display());
    git(origin, &["clone", "--quiet", "--filter=blob:none", &url, &clone.to_string_lossy()])
}

pub fn git(directory: &Path, args: &[&str]) -> Result<()> {
    let settings = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0", "maintenance.auto=false"];
    let mut git = Command::new("git");
    git.args(settings.iter().flat_map(|setting| ["-c", setting])).args(args).current_dir(directory);
    ensure!(git.status()?.success(), "{git:?} failed");
    Ok(())
}

//! Which paths a commit in the making, or a range of commits, changes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::objects::{git, os_string};
use crate::error::Fatal;

/// Lists deleted paths too, and both sides of a rename.
const DIFF: [&str; 4] = ["diff", "--name-only", "--no-renames", "-z"];

pub struct WorkTree<'a> {
    pub top: &'a Path,
    /// `git commit --all` and `git commit PATH` give their hooks a temporary index.
    pub index: Option<&'a OsStr>,
}

impl WorkTree<'_> {
    pub fn staged(&self) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&[&DIFF[..], &["--cached", "--"]].concat())
    }

    pub fn changed_between(&self, from: &str, to: &str) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&[&DIFF[..], &["--end-of-options", from, to, "--"]].concat())
    }

    /// Files that git neither tracks nor ignores. Another repository is listed as its directory.
    pub fn untracked(&self) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&["ls-files", "--others", "--exclude-standard", "-z"])
    }

    /// `None` when the two share no history here, as in a shallow clone.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        let output = self.output(&["merge-base", "--end-of-options", one, other]).ok()?;
        Some(String::from_utf8_lossy(&output).trim().to_owned())
    }

    fn paths(&self, args: &[&str]) -> Result<Vec<PathBuf>, Fatal> {
        let output = self.output(args)?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.top.join(os_string(name))).collect())
    }

    fn output(&self, args: &[&str]) -> Result<Vec<u8>, Fatal> {
        let failed = |reason: &str| Fatal::new(format!("git cannot list the changed files: {reason}"));
        let index = self.index.map(|index| ("GIT_INDEX_FILE", index));
        let output = git(self.top).envs(index).args(args).output().map_err(|error| failed(&error.to_string()))?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(failed(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("it gave no reason"))),
        }
    }
}

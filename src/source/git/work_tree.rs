//! Questions about the index and the history of one repository.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::ObjectId;
use super::command::{complaint, git, os_string};
use crate::source::Fatal;

/// Lists deleted paths too, both sides of a rename, and every submodule that moved.
const DIFF: [&str; 5] = ["diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z"];

/// More might not fit a command line.
const MOST_PATHSPECS: usize = 50;

#[derive(Clone, Copy)]
pub struct WorkTree<'a> {
    pub top: &'a Path,
    /// `git commit --all` and `git commit PATH` give their hooks a temporary index.
    pub index: Option<&'a OsStr>,
}

/// What the index holds and the disk may not.
#[derive(Clone, Default)]
pub struct Recorded {
    /// The files outside a sparse checkout.
    pub left_out: HashMap<PathBuf, ObjectId>,
    /// The commit of each submodule.
    pub submodules: HashMap<PathBuf, ObjectId>,
}

impl WorkTree<'_> {
    pub fn staged(&self) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&[&DIFF[..], &["--cached", "--"]].concat())
    }

    pub fn changed_between(&self, from: &str, to: &str) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&[&DIFF[..], &["--end-of-options", from, to, "--"]].concat())
    }

    /// Files that git neither tracks nor ignores. Another repository is listed as its directory.
    /// `within` may name the directories to search, to save time.
    pub fn untracked(&self, within: &[PathBuf]) -> Result<Vec<PathBuf>, Fatal> {
        let names =
            within.iter().map(|directory| directory.strip_prefix(self.top).ok()?.to_str().filter(|it| !it.is_empty()));
        let names = names.collect::<Option<Vec<_>>>().filter(|names| names.len() <= MOST_PATHSPECS).unwrap_or_default();
        self.paths(
            &[&["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "-z", "--"], &names[..]].concat(),
        )
    }

    pub fn tracked(&self) -> Result<Vec<PathBuf>, Fatal> {
        self.paths(&["ls-files", "-z"])
    }

    pub fn recorded(&self) -> io::Result<Recorded> {
        let mut recorded = Recorded::default();
        // Each record is `TAG MODE ID STAGE\tPATH`. Nearly all are of plain files that are checked out.
        let listing = self.output(&["ls-files", "-t", "--stage", "-z"])?;
        for record in listing.split(|&byte| byte == 0).filter(|record| !record.starts_with(b"H 100")) {
            let Some(tab) = memchr::memchr(b'\t', record) else { continue };
            let path = || self.top.join(os_string(&record[tab + 1..]));
            let (table, id) = match record[..tab].split(|&byte| byte == b' ').collect::<Vec<_>>()[..] {
                [_, b"160000", id, _] => (&mut recorded.submodules, id),
                [b"S", _, id, _] if path().symlink_metadata().is_err() => (&mut recorded.left_out, id),
                _ => continue,
            };
            table.extend(ObjectId::from_hex(id).map(|id| (path(), id)));
        }
        Ok(recorded)
    }

    /// The object that `revision` names, whether or not this clone has it.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.line(&["rev-parse", "--quiet", "--verify", "--end-of-options", revision])
    }

    pub fn is_branch(&self, revision: &str) -> bool {
        let name = self.line(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision]);
        name.is_some_and(|name| name.starts_with("refs/heads/") || name.starts_with("refs/remotes/"))
    }

    /// Whether `HEAD` is a branch with no commit yet, and not a damaged one.
    pub(super) fn is_unborn(&self) -> bool {
        self.line(&["symbolic-ref", "HEAD"]).is_some() && self.resolve("HEAD").is_none()
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_some_and(|answer| answer == "true")
    }

    /// Whether the tracked files on disk are those of `revision`.
    pub fn holds(&self, revision: &str) -> bool {
        self.resolve(&format!("{revision}^{{tree}}")) == self.resolve("HEAD^{tree}")
            && self.output(&["status", "--porcelain", "--untracked-files=no"]).is_ok_and(|edits| edits.is_empty())
    }

    /// Where `branch` and a merge of `others` part. `None` when they share no history here, as in a shallow clone.
    pub fn merge_base(&self, branch: &str, others: &[&str]) -> Option<String> {
        self.line(&[&["merge-base", "--end-of-options", branch], others].concat())
    }

    /// While a merge is in progress, the tree that it gives with no edit by hand. The other side wins each conflict.
    pub fn plain_merge(&self) -> Option<String> {
        // Nearly every commit is no merge, which in most repositories takes no run of git to tell.
        let kept = self.top.join(".git");
        if kept.is_dir() && !kept.join("MERGE_HEAD").exists() {
            return None;
        }
        let other = self.resolve("MERGE_HEAD")?;
        let merge = ["merge-tree", "--write-tree", "--allow-unrelated-histories", "-Xtheirs", "HEAD", &other];
        // The tree is printed even when conflicts remain, which the exit code reports.
        let output = git(self.top).args(merge).output().ok()?;
        let tree = String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned);
        // Before git 2.43, there is only the tree that `git merge` left, with its conflict markers.
        tree.or_else(|| self.resolve("AUTO_MERGE"))
    }

    fn line(&self, args: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(&self.output(args).ok()?).trim().to_owned())
    }

    fn paths(&self, args: &[&str]) -> Result<Vec<PathBuf>, Fatal> {
        let output = self.output(args);
        let output = output.map_err(|error| Fatal::new(format!("git cannot list the changed files: {error}")))?;
        let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.top.join(os_string(name))).collect())
    }

    fn output(&self, args: &[&str]) -> io::Result<Vec<u8>> {
        let output = git(self.top).envs(self.index.map(|index| ("GIT_INDEX_FILE", index))).args(args).output()?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(complaint(&output.stderr).unwrap_or_else(|| io::Error::other("it gave no reason"))),
        }
    }
}

//! `--staged`: what a hook should read, compare with and report on.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Options;
use super::paths::{absolute, existing};
use crate::config;
use crate::dialect::Touched;
use crate::parallel;
use crate::source::git::{self, Recorded, WorkTree};
use crate::source::paths::Subtrees;
use crate::source::{Fatal, Sources};

#[derive(Default)]
pub struct Staged {
    pub roots: Vec<PathBuf>,
    /// The files among the paths, which count even if git does not track them.
    pub named: Vec<PathBuf>,
    /// `None` reports on everything.
    pub touched: Option<Touched>,
    /// Where pre-commit's range of commits starts, or what a merge in progress gives with no edit by hand.
    pub base: Option<PathBuf>,
    /// Where that range ends, unless the disk holds just that.
    pub commit: Option<String>,
    /// The temporary index of a commit's hook.
    pub index: Option<OsString>,
    /// `None` if git failed to list it, which the comparison then reports.
    pub recorded: Option<Recorded>,
}

impl Staged {
    /// A directory among the paths limits what is read, as usual. A file counts as touched.
    pub fn ask_git(options: &Options, sources: &Sources) -> Result<Self, Fatal> {
        let (directories, names): (Vec<_>, Vec<_>) =
            options.paths.iter().partition(|path| options.directory.join(path).is_dir());
        let mut roots: Vec<PathBuf> = directories.into_iter().map(|path| absolute(path, sources)).collect();
        let first = roots.first().map_or(sources.working_directory(), PathBuf::as_path);
        let top = git::work_tree(first).ok_or_else(|| Fatal::new("--staged needs a git work tree"))?.to_owned();
        if roots.is_empty() {
            roots.push(sources.working_directory().to_owned());
        }

        let index = options.inherited.git_index.clone();
        let tree = WorkTree { top: &top, index: index.as_deref() };
        let range = options.inherited.commit_range.clone();
        let base = range.map(|(from, to)| (tree.merge_base(&from, &[&to]).unwrap_or(from), to));
        let list_changed = || match &base {
            Some((from, to)) => tree.changed_between(from, to),
            None => tree.staged(),
        };
        let (recorded, changed) = parallel::beside(|| tree.recorded().ok(), list_changed);
        // Where git refuses the repository, `git diff` complains of its options, and not of the cause.
        let changed = changed.or_else(|fatal| tree.tracked().and(Err(fatal)))?;
        // git names the index only to a commit's hooks. pre-commit does not tell a hook of `--all-files`, so any
        // run of it by hand may be one.
        let is_by_hand = index.is_none() && base.is_none() && names.is_empty();
        let wants_everything = is_by_hand && (changed.is_empty() || options.inherited.is_under_pre_commit);

        let (mut touched, mut named) = (BTreeSet::from_iter(changed), Vec::new());
        let directories = Subtrees::new(&roots);
        for name in names {
            let path = absolute(name, sources);
            if !touched.contains(&path) {
                existing(name, sources)?;
                named.push(path.clone());
            }
            if path.is_file() && directories.holder(&path).is_none() {
                roots.push(path.clone());
            }
            touched.insert(path);
        }
        let given_config = options.config.as_deref().map(|path| absolute(path, sources));
        let is_config = |path: &Path| path.ends_with(config::FILE_NAME) || Some(path) == given_config.as_deref();
        let is_narrowed = !wants_everything && !touched.iter().any(|path| is_config(path));
        let (from, to) = base.unzip();
        let base = from.or_else(|| tree.plain_merge()).map(PathBuf::from);
        let commit = to.filter(|to| !tree.holds(to));
        Ok(Self { roots, named, touched: is_narrowed.then_some(Touched(touched)), base, commit, index, recorded })
    }
}

/// What is on disk and not in the commit. `within` limits the search, unless it is empty.
pub fn untracked(
    root: &Path,
    within: &[PathBuf],
    named: &[PathBuf],
    index: Option<&OsStr>,
) -> Result<HashSet<PathBuf>, Fatal> {
    let listed = git::work_tree(root).map(|top| WorkTree { top, index }.untracked(within)).transpose()?;
    let mut untracked = HashSet::from_iter(listed.unwrap_or_default());
    for path in named {
        untracked.remove(path);
    }
    Ok(untracked)
}

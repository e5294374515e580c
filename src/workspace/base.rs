//! Chooses what to compare with, and reads both revisions.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Base;
use super::paths::existing;
use crate::parallel;
use crate::source::git::{self, Commit, Recorded, WorkTree};
use crate::source::{BaseDirectory, Claim, Disk, Fatal, Origin, Snapshot, Sources, Tracked, Unchecked};
use crate::text::{self, code};

pub struct Revisions {
    pub current: Snapshot<'static>,
    /// The error says why there is none, for a command that needs one.
    pub base: Result<Snapshot<'static>, Fatal>,
}

/// Where the two revisions come from.
pub struct Reader {
    pub base: Base,
    pub disk: Disk,
    /// A commit to read in place of the disk.
    pub commit: Option<String>,
    /// The temporary index of a commit's hook.
    pub index: Option<OsString>,
    /// What that index holds, if git has been asked already.
    pub recorded: Option<Recorded>,
}

impl Reader {
    pub fn read(&self, roots: Vec<PathBuf>, sources: &Sources, claim: Claim) -> Result<Revisions, Fatal> {
        let top = roots.iter().find_map(|root| git::work_tree(root)).map(Path::to_owned);
        let tree = top.as_deref().map(|top| WorkTree { top, index: self.index.as_deref() });
        let mut disk = self.disk.clone();
        let is_on_disk = |name: &Path| {
            let path = sources.working_directory().join(name);
            path.is_dir() || (path.is_file() && !roots.iter().any(|root| root.is_dir()))
        };
        match (&self.base, tree) {
            (Base::Given(directory), _) if is_on_disk(directory) => {
                let [path] = roots.as_slice() else {
                    return Err(Fatal::new("when --base is a directory, it can be compared with only one PATH")
                        .help("give a single PATH"));
                };
                let directory = existing(directory, sources)?;
                disk.exclusions.hidden = Some(directory.clone()).filter(|directory| !path.starts_with(directory));
                let base = BaseDirectory::new(path.clone(), directory, &disk);
                let current = self.current(Disk { keeps_fingerprints: true, ..disk }, roots, tree, sources, claim)?;
                Ok(Revisions { base: Ok(base.snapshot(&current, sources, claim)), current })
            }
            (Base::Given(name), None) => {
                let name = code(&name.to_string_lossy());
                let fatal = Fatal::new(format!("{name} is not a directory, and the files are not in git"));
                Err(fatal.help("give --base a directory that holds the old files"))
            }
            (Base::Given(name), Some(tree)) => {
                let name = name.to_string_lossy();
                let (revision, caveat) = self.starting_point(tree, &name);
                let (mut current, base) = self.with_commit(tree, &revision, roots, sources, claim)?;
                current.unreadable.extend(caveat.and_then(|reason| remark(&current, reason)));
                Ok(Revisions { current, base: Ok(base.map_err(|fatal| without_git().unwrap_or(fatal))?) })
            }
            (Base::Default, Some(tree)) => {
                let (mut current, base) = self.with_commit(tree, "HEAD", roots, sources, claim)?;
                let base = match base {
                    Ok(base) => Ok(base),
                    Err(fatal) => Err(without_git().ok_or_else(|| fatal.help(UNREADABLE_HEAD))?),
                };
                // Where git is not installed, nobody expects a comparison, so its absence is said but stops nothing.
                let reason = base.as_ref().err().map(|f| format!("edits are not compared with HEAD: {}", f.message));
                current.unreadable.extend(reason.and_then(|reason| remark(&current, reason)));
                Ok(Revisions { current, base })
            }
            (Base::Nothing | Base::Default, _) => Ok(Revisions {
                current: self.current(disk, roots, tree, sources, claim)?,
                base: Err(nothing_to_compare()),
            }),
        }
    }

    /// For a branch, the commit where the current one left it, so that what others have added since is no edit.
    fn starting_point(&self, tree: WorkTree, name: &str) -> (String, Option<String>) {
        if name == "HEAD" || !tree.is_branch(name) {
            return (name.to_owned(), None);
        }
        let merging = tree.resolve("MERGE_HEAD").filter(|_| self.commit.is_none());
        let heads: Vec<&str> =
            [self.commit.as_deref().unwrap_or("HEAD")].into_iter().chain(merging.as_deref()).collect();
        match tree.merge_base(name, &heads) {
            Some(fork) if Some(&fork) != tree.resolve(name).as_ref() => (fork, None),
            Some(_) => (name.to_owned(), None),
            None => {
                let caveat = format!(
                    "this clone has no history in common with {}, so that branch's own edits are reported too; \
                     run `git fetch --unshallow`",
                    code(name)
                );
                (name.to_owned(), Some(caveat))
            }
        }
    }

    fn current(
        &self,
        disk: Disk,
        roots: Vec<PathBuf>,
        tree: Option<WorkTree>,
        sources: &Sources,
        claim: Claim,
    ) -> Result<Snapshot<'static>, Fatal> {
        match self.commit.as_deref().zip(tree) {
            Some((revision, tree)) => Commit::open(tree, revision, Origin::Current, disk.exclusions)?
                .snapshot(roots, sources, claim)
                .map_err(|error| unreadable(revision, &error)),
            None => Ok(disk.snapshot(sources, roots, claim)),
        }
    }

    /// git lists the commit's files while the disk is being read.
    fn with_commit(
        &self,
        tree: WorkTree,
        revision: &str,
        roots: Vec<PathBuf>,
        sources: &Sources,
        claim: Claim,
    ) -> Result<(Snapshot<'static>, Result<Snapshot<'static>, Fatal>), Fatal> {
        let failed = |error| unreadable(revision, &error);
        let list = || {
            let commit = Commit::open(tree, revision, Origin::Commit(revision.into()), self.disk.exclusions.clone())?;
            let recorded = || self.recorded.clone().map_or_else(|| tree.recorded(), Ok).map_err(failed);
            let commit = if self.commit.is_none() { commit.beside_disk(recorded()?) } else { commit };
            Ok((commit.files(&roots).map_err(failed)?, commit))
        };
        let disk = Disk { keeps_fingerprints: true, ..self.disk.clone() };
        let (listed, current) =
            parallel::beside(list, || self.current(disk, roots.clone(), Some(tree), sources, claim));
        let current = current?;
        let base = listed.and_then(|(files, commit)| commit.base_of(&current, &files, sources, claim).map_err(failed));
        Ok((current, base))
    }
}

pub fn nothing_to_compare() -> Fatal {
    Fatal::new("there is nothing to compare with").help("give --base a git revision or a directory")
}

const UNREADABLE_HEAD: &str = "run `git status` to see how to fix it; to check the files without comparing them \
    with the last commit, give --no-base";

/// The files of every repository that holds a root. `index` is that of the first.
pub fn tracked(roots: &[PathBuf], index: Option<&OsString>) -> Tracked {
    let (roots, mut index) = (roots.to_vec(), index.cloned());
    Tracked::new(move || {
        let tops = text::distinct(roots.iter().filter_map(|root| git::work_tree(root)));
        let files = |top| WorkTree { top, index: index.take().as_deref() }.tracked().unwrap_or_default();
        tops.into_iter().flat_map(files).collect()
    })
}

/// Something said of the whole run.
fn remark(current: &Snapshot, reason: String) -> Option<Unchecked> {
    Some(Unchecked { path: current.roots.first()?.clone(), reason })
}

fn unreadable(revision: &str, error: &io::Error) -> Fatal {
    Fatal::new(format!("git cannot read {}: {error}", code(revision)))
}

fn without_git() -> Option<Fatal> {
    let is_missing = Command::new("git").arg("--version").output().is_err();
    is_missing.then(|| Fatal::new("git is not installed").help("install it, or give --base a directory"))
}

//! Finding the files on disk that git tracks or does not ignore.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::gitignore::Patterns;
use super::reading::holds_descriptors;
use super::{Disk, Entry, Unchecked};
use crate::parallel;

#[derive(Default)]
pub(super) struct Found {
    /// Sorted.
    pub paths: Vec<PathBuf>,
    /// Those of the paths that a walk found to be links.
    pub links: HashSet<PathBuf>,
    /// Those of the paths that were asked for by name, and so may be anything.
    pub named: HashSet<PathBuf>,
    pub unreadable: Vec<Unchecked>,
}

impl Found {
    /// Links to files are followed, and links to directories are not.
    fn add(&mut self, path: &Path) {
        if path.is_file() {
            self.links.extend(path.is_symlink().then(|| path.to_owned()));
            self.paths.push(path.to_owned());
        }
    }
}

/// A directory that is yet to be read.
struct Waiting<'a> {
    root: &'a Path,
    directory: PathBuf,
    /// The patterns in force in its parent, if the walk came through that.
    outer: Option<Patterns>,
}

impl Disk {
    pub(super) fn search(&self, roots: &[PathBuf]) -> Found {
        let (mut found, mut level) = (Found::default(), Vec::new());
        for root in roots {
            let is_on_disk = root.is_dir();
            let is_directory = is_on_disk || self.overlay.has_directory(root);
            if self.exclusions.configured(root, is_directory) {
                found.unreadable.push(Unchecked { path: root.clone(), reason: "excluded by the config".into() });
            } else if is_directory {
                found.paths.extend(self.unsaved_in(root).filter(|path| self.exclusions.reaches(root, path)).cloned());
                level.extend(is_on_disk.then(|| Waiting { root, directory: root.clone(), outer: None }));
            } else {
                found.named.insert(root.clone());
                found.paths.push(root.clone());
            }
        }
        while !level.is_empty() {
            let parts = parallel::map_batches(&level, |batch| {
                let (mut part, mut below) = (Found::default(), Vec::new());
                batch.iter().for_each(|waiting| self.visit(waiting, &mut part, &mut below));
                (part, below)
            });
            level.clear();
            for (mut part, mut below) in parts {
                found.paths.append(&mut part.paths);
                found.links.extend(part.links);
                found.unreadable.append(&mut part.unreadable);
                level.append(&mut below);
            }
        }
        found.paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        found.paths.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        found
    }

    fn visit<'a>(
        &self,
        Waiting { root, directory, outer }: &Waiting<'a>,
        found: &mut Found,
        below: &mut Vec<Waiting<'a>>,
    ) {
        let entries = match children(directory) {
            Ok(entries) => entries,
            Err(error) => {
                let reason = format!("cannot be read: {}", error.kind());
                return found.unreadable.push(Unchecked { path: directory.clone(), reason });
            }
        };
        let has = |name: &str| {
            let ends_so = |path: &Path| path.as_os_str().as_encoded_bytes().ends_with(name.as_bytes());
            entries.iter().any(|(path, _)| ends_so(path) && path.ends_with(name))
        };
        let patterns =
            outer.as_ref().map_or_else(|| self.gitignores.of(directory), |outer| outer.enter(directory, &has));
        for (path, kind) in entries {
            if self.exclusions.skips_in_walk(root, &path, kind.is_dir()) || self.exclusions.is_untracked(&path) {
                continue;
            }
            if patterns.ignore(&path, kind.is_dir()) {
                self.tracked_from(&path)
                    .filter(|file| self.exclusions.reaches(root, file))
                    .for_each(|it| found.add(it));
            } else if kind.is_dir() {
                below.push(Waiting { root, directory: path, outer: Some(patterns.clone()) });
            } else if kind.is_file() {
                found.paths.push(path);
            } else {
                found.add(&path);
            }
        }
    }

    /// Whether a walk from `root` enters `directory`.
    pub fn is_walked(&self, root: &Path, directory: &Path) -> bool {
        let is_ignored = |step: &Path| step.parent().is_some_and(|above| self.gitignores.of(above).ignore(step, true));
        let mut steps = directory.ancestors().take_while(|&step| step != root);
        !steps.any(|step| self.exclusions.skips(step, true) || is_ignored(step))
    }

    /// What a walk would visit directly in `directory`, less the programs.
    pub(super) fn entries(&self, directory: &Path) -> Vec<Entry> {
        if directory == "/dev" || holds_descriptors(directory) {
            return Vec::new();
        }
        let patterns = self.gitignores.of(directory);
        let is_listed = |(path, kind): &(PathBuf, FileType)| {
            (kind.is_dir() || kind.is_file() || path.is_file())
                && !self.exclusions.skips(path, kind.is_dir())
                && !self.exclusions.is_untracked(path)
                && (!patterns.ignore(path, kind.is_dir()) || self.tracked_from(path).any(|file| file.is_file()))
        };
        let saved = children(directory).unwrap_or_default().into_iter().filter(is_listed);
        let unsaved = self
            .unsaved_in(directory)
            .filter_map(|file| Entry::towards(directory, file))
            .filter(|entry| !self.exclusions.skips(&entry.path, entry.is_directory));
        let entries = saved.map(|(path, kind)| Entry { path, is_directory: kind.is_dir() }).chain(unsaved);
        let mut entries = Vec::from_iter(entries);
        // Within one directory this is the order of paths, and much quicker.
        entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        entries.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
        entries
    }

    /// The overlay's files that the disk lacks. A walk comes to the others, or passes over them, by itself.
    pub(super) fn unsaved_in(&self, directory: &Path) -> impl Iterator<Item = &PathBuf> {
        self.overlay.paths().filter(move |path| path.starts_with(directory) && path.symlink_metadata().is_err())
    }

    /// The files at or below `path` that git tracks.
    fn tracked_from(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        let from_here = self.tracked.files().range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.take_while(move |file| file.starts_with(path))
    }
}

fn children(directory: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let entries = fs::read_dir(directory)?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).collect())
}

//! Reads one revision's files, only inside the repository. A file that is the same in both revisions has one id.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::chart::ChartFiles;
use crate::dialect::Input;
use crate::source::{Entry, FileId, Snapshot, Sources, Unchecked, is_program, is_yaml};
use crate::syntax::yaml;

/// The directories that no read may leave, as they are named and once links are followed.
pub struct Boundary(HashSet<PathBuf>);

impl Boundary {
    fn encloses(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.0.contains(above))
    }

    /// Whether no link leads `path` outside. In a commit none can.
    pub fn keeps(&self, path: &Path, snapshot: &Snapshot) -> bool {
        snapshot.revision.is_commit() || snapshot.revision.link_target(path).is_none_or(|target| self.encloses(&target))
    }
}

/// What the two revisions share.
pub struct Known<'a> {
    input: &'a Input<'a>,
    boundary: Boundary,
    versions: RefCell<HashMap<PathBuf, Vec<FileId>>>,
    keys: RefCell<HashMap<FileId, Rc<[String]>>>,
}

impl<'a> Known<'a> {
    pub fn new(input: &'a Input<'a>, tops: &[&Path]) -> Self {
        let real = tops.iter().filter_map(|top| input.current.revision.link_target(top));
        let boundary = Boundary(tops.iter().map(|top| top.to_path_buf()).chain(real).collect());
        Self { input, boundary, versions: RefCell::default(), keys: RefCell::default() }
    }
}

pub struct Files<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub sources: &'a Sources,
    known: &'a Known<'a>,
    read: RefCell<HashMap<PathBuf, Option<FileId>>>,
    /// Why each path that exists was not read.
    refused: RefCell<HashMap<PathBuf, String>>,
}

impl<'a> Files<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, known: &'a Known<'a>) -> Self {
        Self { snapshot, sources: known.input.sources, known, read: RefCell::default(), refused: RefCell::default() }
    }

    /// The top-level keys of a YAML file. One that does not parse is read by its lines, so that its fault is reported.
    pub fn keys(&self, file: FileId) -> Rc<[String]> {
        let text = &self.sources[file].text;
        let read = || match yaml::parse(file, text, 0..text.len()).documents.first() {
            Some(first) => first.root.entries().iter().map(|entry| entry.key.to_string()).collect(),
            None => {
                let top_level = text.lines().filter(|line| line.starts_with(char::is_alphabetic));
                top_level.filter_map(|line| Some(line.split_once(':')?.0.to_owned())).collect()
            }
        };
        self.known.keys.borrow_mut().entry(file).or_insert_with(read).clone()
    }

    /// The file that the user named, or the YAML files of the directory. They may lie anywhere. A base cannot hold a
    /// file that git ignores or that lies outside it, which then counts as unchanged.
    pub fn read_given(&self, path: &Path) -> Vec<FileId> {
        let entries = self.snapshot.revision.list(path);
        if !entries.is_empty() {
            return entries.iter().filter(|it| is_yaml(&it.path)).filter_map(|it| self.open(&it.path)).collect();
        }
        let current = || Files::new(self.known.input.current, self.known).open(path);
        Vec::from_iter(self.open(path).or_else(|| current().filter(|_| !self.snapshot.changed.contains(path))))
    }

    pub fn refusals(&self) -> Vec<Unchecked> {
        let refused = self.refused.borrow();
        refused.iter().map(|(path, reason)| Unchecked { path: path.clone(), reason: reason.clone() }).collect()
    }

    pub fn boundary(&self) -> &'a Boundary {
        &self.known.boundary
    }

    fn may_read(&self, path: &Path) -> bool {
        if !self.boundary().encloses(path) {
            return false;
        }
        let is_plain = self.snapshot.claimed(path, self.sources).is_some() && !self.snapshot.links.contains(path);
        let stays = is_plain || self.boundary().keeps(path, self.snapshot);
        if !stays {
            self.refused.borrow_mut().insert(path.to_owned(), "it is a link out of the repository".to_owned());
        }
        stays
    }

    fn open(&self, path: &Path) -> Option<FileId> {
        if let Some(file) = self.snapshot.claimed(path, self.sources) {
            return Some(file);
        }
        let file = self.snapshot.revision.read(path).unwrap_or_else(|error| {
            if error.kind() != ErrorKind::NotADirectory {
                self.refused.borrow_mut().insert(path.to_owned(), format!("cannot be read: {error}"));
            }
            None
        })?;
        let mut versions = self.known.versions.borrow_mut();
        let versions = versions.entry(path.to_owned()).or_default();
        let same = versions.iter().copied().find(|&known| self.sources[known].text == file.text);
        let id = same.unwrap_or_else(|| self.sources.add(file));
        versions.extend(same.is_none().then_some(id));
        Some(id)
    }
}

impl ChartFiles for Files<'_> {
    fn read(&self, path: &Path) -> Option<FileId> {
        *self
            .read
            .borrow_mut()
            .entry(path.to_owned())
            .or_insert_with(|| self.may_read(path).then(|| self.open(path))?)
    }

    fn list(&self, directory: &Path) -> Vec<Entry> {
        if self.may_read(directory) { self.snapshot.revision.list(directory) } else { Vec::new() }
    }

    fn scripts(&self, directory: &Path) -> Vec<PathBuf> {
        let mut paths = self.snapshot.revision.list_everything(directory);
        paths.retain(|path| is_program(path));
        paths.sort();
        paths
    }

    fn is_refused(&self, path: &Path) -> bool {
        self.refused.borrow().contains_key(path)
    }

    fn sources(&self) -> &Sources {
        self.sources
    }
}

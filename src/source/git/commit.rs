//! A commit as a revision of the files: what a checkout of it, with its submodules, would put on disk.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::command::os_string;
use super::objects::{EntryKind, Store, TreeEntry};
use super::work_tree::Recorded;
use super::{ObjectId, WorkTree, conversion};
use crate::source::reading::read_regular;
use crate::source::{Entry, Exclusions, Fatal, Origin, Revision, SourceFile};
use crate::text::code;

/// How many symbolic links are followed in one path.
const MAX_LINKS: usize = 32;

type Entries = Vec<(OsString, TreeEntry)>;
type Tree = Arc<HashMap<OsString, TreeEntry>>;

pub struct Commit {
    /// The top of the work tree.
    pub(super) root: PathBuf,
    origin: Origin,
    pub(super) exclusions: Exclusions,
    /// Empty unless the commit is compared with the disk.
    pub(super) recorded: Recorded,
    is_beside_disk: bool,
    /// By top: the repository's, and those of the submodules opened so far.
    stores: Mutex<HashMap<PathBuf, Store>>,
    /// By directory; empty for one that the commit lacks.
    trees: Mutex<HashMap<PathBuf, Tree>>,
    /// The files on disk that git is known to store as they are, which saves asking it again.
    unconverted: Mutex<HashSet<PathBuf>>,
}

impl Commit {
    pub fn open(tree: WorkTree, revision: &str, origin: Origin, exclusions: Exclusions) -> Result<Self, Fatal> {
        let failed = |error| Fatal::new(format!("git cannot read {}: {error}", code(revision)));
        let mut store = Store::start(tree.top).map_err(failed)?;
        let top = match store.root_tree(revision).map_err(failed)? {
            Some(entries) => entries,
            // Before the first commit, everything is new.
            None if revision == "HEAD" && tree.is_unborn() => Vec::new(),
            None => return Err(unknown_revision(tree, revision)),
        };
        let root = tree.top.to_owned();
        let trees = Mutex::new(HashMap::from([(root.clone(), Arc::new(top.into_iter().collect()))]));
        let stores = Mutex::new(HashMap::from([(root.clone(), store)]));
        let (recorded, unconverted) = Default::default();
        Ok(Self { root, origin, exclusions, recorded, is_beside_disk: false, stores, trees, unconverted })
    }

    /// For a comparison with the disk. What a sparse checkout leaves out is then missing from both revisions.
    pub fn beside_disk(self, recorded: Recorded) -> Self {
        Self { recorded, is_beside_disk: true, ..self }
    }

    pub(super) fn is_beside_disk(&self) -> bool {
        self.is_beside_disk
    }

    /// Every file that a walk of `roots` reads, and every submodule that cannot be opened.
    pub fn files(&self, roots: &[PathBuf]) -> io::Result<Vec<(PathBuf, TreeEntry)>> {
        let mut files = Vec::new();
        for root in roots.iter().filter(|root| !self.exclusions.configured(root, root.is_dir())) {
            match self.entry(root)? {
                Some(entry) if !self.is_directory(root, entry) => files.push((root.clone(), entry)),
                _ => self.walk(root, root, &mut files)?,
            }
        }
        Ok(files)
    }

    /// Directories are read a level at a time, in one batch.
    fn walk(&self, root: &Path, start: &Path, files: &mut Vec<(PathBuf, TreeEntry)>) -> io::Result<()> {
        let mut level: Vec<(PathBuf, Entries)> =
            vec![(start.to_owned(), (*self.tree(start)?).clone().into_iter().collect())];
        let top = self.top_of(start);
        while !level.is_empty() {
            let (mut directories, mut ids) = (Vec::new(), Vec::new());
            for (directory, entries) in level {
                for (name, entry) in entries {
                    let path = directory.join(name);
                    match entry.kind {
                        kind if self.exclusions.skips_in_walk(root, &path, kind.holds_files()) => {}
                        EntryKind::Tree => {
                            directories.push(path);
                            ids.push(entry.id);
                        }
                        _ if self.is_directory(&path, entry) => self.walk(root, &path, files)?,
                        _ => files.push((path, entry)),
                    }
                }
            }
            level = directories.into_iter().zip(self.ask(&top, |store| store.trees(&ids))?).collect();
        }
        Ok(())
    }

    fn is_directory(&self, path: &Path, entry: TreeEntry) -> bool {
        entry.kind == EntryKind::Tree
            || (entry.kind == EntryKind::Submodule && self.tree(path).is_ok() && self.top_of(path) == path)
    }

    /// The top of the repository whose objects hold `path`.
    pub(super) fn top_of(&self, path: &Path) -> PathBuf {
        let stores = lock(&self.stores);
        path.ancestors().find(|above| stores.contains_key(*above)).unwrap_or(&self.root).to_owned()
    }

    fn ask<T>(&self, top: &Path, question: impl FnOnce(&mut Store) -> io::Result<T>) -> io::Result<T> {
        question(lock(&self.stores).get_mut(top).ok_or(io::ErrorKind::NotFound)?)
    }

    fn tree(&self, directory: &Path) -> io::Result<Tree> {
        if let Some(known) = lock(&self.trees).get(directory) {
            return Ok(known.clone());
        }
        let entries = match self.entry(directory)? {
            Some(TreeEntry { kind: EntryKind::Tree, id }) => {
                self.ask(&self.top_of(directory), |store| store.trees(&[id]))?.pop()
            }
            Some(TreeEntry { kind: EntryKind::Submodule, id }) => self.open_submodule(directory, id),
            _ => None,
        };
        let tree: Tree = Arc::new(entries.into_iter().flatten().collect());
        lock(&self.trees).insert(directory.to_owned(), tree.clone());
        Ok(tree)
    }

    /// `None` when it is not checked out, or lacks that commit.
    fn open_submodule(&self, top: &Path, commit: ObjectId) -> Option<Entries> {
        let mut store = top.join(".git").exists().then(|| Store::start(top))?.ok()?;
        let entries = store.root_tree(&commit.to_string()).ok()??;
        lock(&self.stores).insert(top.to_owned(), store);
        Some(entries)
    }

    /// What lies at `path`, with no link followed.
    pub(super) fn entry(&self, path: &Path) -> io::Result<Option<TreeEntry>> {
        match path.parent().filter(|parent| parent.starts_with(&self.root)).zip(path.file_name()) {
            Some((parent, name)) => Ok(self.tree(parent)?.get(name).copied()),
            None => Ok(None),
        }
    }

    /// `path` with every link in it followed. `None` when it leads nowhere, or in a circle.
    fn real(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let Ok(inside) = path.strip_prefix(&self.root) else { return Ok(None) };
        let mut waiting: Vec<OsString> = inside.iter().rev().map(OsString::from).collect();
        let (mut real, mut links) = (self.root.clone(), 0);
        while let Some(part) = waiting.pop() {
            match part.to_str() {
                Some(".") => continue,
                Some("..") => drop(real.pop()),
                _ => real.push(part),
            }
            match self.entry(&real)? {
                Some(TreeEntry { kind: EntryKind::Link, id }) if links < MAX_LINKS => {
                    let target = self.ask(&self.top_of(&real), |store| store.blobs(&[id]))?.pop().flatten();
                    waiting.extend(Path::new(&os_string(&target.unwrap_or_default())).iter().rev().map(OsString::from));
                    real.pop();
                    links += 1;
                }
                Some(entry) if entry.kind != EntryKind::Link => {}
                None if self.root.starts_with(&real) => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(real))
    }

    /// The regular file that `path` is, or links to.
    pub(super) fn blob(&self, path: &Path) -> io::Result<Option<(PathBuf, ObjectId)>> {
        let Some(real) = self.real(path)?.filter(|real| !self.recorded.left_out.contains_key(real)) else {
            return Ok(None);
        };
        Ok(self.entry(&real)?.filter(|entry| entry.kind == EntryKind::File).map(|entry| (real, entry.id)))
    }

    /// The content of each blob as it would be on disk at its path.
    pub(super) fn contents(&self, blobs: &[(&Path, ObjectId)]) -> io::Result<Vec<io::Result<Vec<u8>>>> {
        let mut by_top: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
        for (position, (path, _)) in blobs.iter().enumerate() {
            by_top.entry(self.top_of(path)).or_default().push(position);
        }
        let mut contents = BTreeMap::new();
        for (top, positions) in by_top {
            let own: Vec<_> = positions.iter().map(|&position| blobs[position]).collect();
            contents.extend(positions.into_iter().zip(self.contents_in(&top, &own)?));
        }
        Ok(contents.into_values().collect())
    }

    fn contents_in(&self, top: &Path, blobs: &[(&Path, ObjectId)]) -> io::Result<Vec<io::Result<Vec<u8>>>> {
        let ids: Vec<ObjectId> = blobs.iter().map(|&(_, id)| id).collect();
        let mut contents = self.ask(top, |store| store.blobs(&ids))?;
        let on_disk = |path| self.is_beside_disk.then(|| read_regular(path).ok().flatten()).flatten();
        let now: Vec<Option<Vec<u8>>> = blobs.iter().map(|&(path, _)| on_disk(path)).collect();
        let differing = (0..blobs.len()).filter(|&at| contents[at].is_some() && contents[at] != now[at]);
        let differing = differing.filter(|&at| !lock(&self.unconverted).contains(blobs[at].0));
        let (present, mut converted): (Vec<usize>, Vec<usize>) = differing.partition(|&at| now[at].is_some());
        let mut stored =
            conversion::stored_ids(top, &Vec::from_iter(present.iter().map(|&at| blobs[at].0))).into_iter();
        for at in present {
            match stored.next() {
                Some(id) if id == ids[at] => contents[at].clone_from(&now[at]),
                Some(id) if now[at].as_deref().is_some_and(|bytes| id.names(bytes)) => {
                    lock(&self.unconverted).insert(blobs[at].0.to_owned());
                }
                _ => converted.push(at),
            }
        }
        let mut restored =
            conversion::checked_out(top, &Vec::from_iter(converted.iter().map(|&at| blobs[at]))).into_iter();
        for at in converted {
            let current = now[at].as_deref().unwrap_or_default();
            contents[at] = restored.next().map(|old| conversion::with_line_ends_of(old, current));
        }
        let missing = || io::Error::other("it is too large, missing from this clone, or a git filter failed on it");
        let checked = |bytes: Vec<u8>| conversion::check_restored(&bytes).map(|()| bytes);
        Ok(contents.into_iter().map(|bytes| bytes.ok_or_else(missing).and_then(checked)).collect())
    }

    pub(super) fn source_file(&self, path: &Path, bytes: Vec<u8>) -> SourceFile {
        SourceFile::new(path.to_owned(), bytes).with_origin(self.origin.clone())
    }

    /// The files and directories in `directory`, under the names that they have through it.
    fn children(&self, directory: &Path) -> Vec<Entry> {
        let Ok(Some(real)) = self.real(directory) else { return Vec::new() };
        let tree = self.tree(&real).unwrap_or_default();
        let children = tree.iter().filter_map(|(name, &entry)| {
            let (path, real) = (directory.join(name), real.join(name));
            let is_directory = self.is_directory(&real, entry);
            let is_file = || match entry.kind {
                EntryKind::File => !self.recorded.left_out.contains_key(&real),
                _ => self.blob(&real).is_ok_and(|blob| blob.is_some()),
            };
            (is_directory || is_file()).then_some(Entry { path, is_directory })
        });
        children.collect()
    }
}

impl Revision for Commit {
    fn read(&self, path: &Path) -> io::Result<Option<SourceFile>> {
        let Some((real, id)) = self.blob(path)? else { return Ok(None) };
        Ok(self.contents(&[(&real, id)])?.pop().transpose()?.map(|bytes| self.source_file(path, bytes)))
    }

    fn list(&self, directory: &Path) -> Vec<Entry> {
        let mut entries = self.children(directory);
        entries.retain(|entry| !self.exclusions.skips(&entry.path, entry.is_directory));
        entries.sort();
        entries
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.real(path).ok()?
    }

    fn list_everything(&self, directory: &Path) -> Vec<PathBuf> {
        self.children(directory).into_iter().filter(|entry| !entry.is_directory).map(|entry| entry.path).collect()
    }

    fn is_commit(&self) -> bool {
        true
    }

    fn is_root(&self, directory: &Path) -> bool {
        directory == self.root
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unknown_revision(tree: WorkTree, revision: &str) -> Fatal {
    let name = code(revision);
    if revision == "HEAD" {
        Fatal::new("git cannot read `HEAD`: the repository is damaged")
    } else if tree.is_shallow() {
        let help =
            "fetch it, as with `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`";
        Fatal::new(format!("{name} is not in this shallow clone")).help(help)
    } else {
        let help = "give --base one commit, branch or tag, after `git fetch` if it is a remote's; or a directory";
        Fatal::new(format!("{name} is neither a git revision nor a directory")).help(help)
    }
}

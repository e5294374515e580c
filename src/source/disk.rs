//! The files on disk as a revision.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::git::{ObjectId, check_restored};
use super::gitignore::Gitignores;
use super::reading::{holds_descriptors, read_regular, read_walked};
use super::walk::Found;
use super::{Claim, Entry, Exclusions, FileId, Overlay, Revision, Snapshot, SourceFile, Sources, Unchecked, is_yaml};
use crate::parallel;

/// How much of an oversized file is judged at once.
const PART_BYTES: u64 = 64 << 10;

#[derive(Clone, Default)]
pub struct Disk {
    pub exclusions: Exclusions,
    pub keeps_fingerprints: bool,
    /// Links lead to it too.
    pub overlay: Overlay,
    pub tracked: Tracked,
    pub gitignores: Gitignores,
}

type Listing = Box<dyn FnOnce() -> BTreeSet<PathBuf> + Send>;

/// The files that git tracks, which are read even if it would ignore them. They are listed only when it ignores some.
#[derive(Clone)]
pub struct Tracked(Arc<LazyLock<BTreeSet<PathBuf>, Listing>>);

impl Tracked {
    pub fn new(list: impl FnOnce() -> BTreeSet<PathBuf> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(list))))
    }

    pub(super) fn files(&self) -> &BTreeSet<PathBuf> {
        &self.0
    }
}

impl Default for Tracked {
    fn default() -> Self {
        Self::new(BTreeSet::new)
    }
}

#[derive(Default)]
struct Loaded {
    /// Those that a dialect claims.
    files: Vec<FileId>,
    fingerprints: Vec<(OsString, ObjectId)>,
    faults: Vec<Unchecked>,
}

impl Disk {
    /// Reads every file under `roots` that `claim` wants.
    pub fn snapshot(self, sources: &Sources, roots: Vec<PathBuf>, claim: Claim) -> Snapshot<'static> {
        let found = self.search(&roots);
        let batches = parallel::map_batches(&found.paths, |paths| {
            let mut loaded = Loaded::default();
            paths.iter().for_each(|path| self.load(path, &found, sources, claim, &mut loaded));
            loaded
        });
        let Found { links, mut unreadable, .. } = found;
        let mut files = Vec::new();
        let mut fingerprints = HashMap::with_capacity(batches.iter().map(|loaded| loaded.fingerprints.len()).sum());
        for loaded in batches {
            files.extend(loaded.files);
            fingerprints.extend(loaded.fingerprints);
            unreadable.extend(loaded.faults);
        }
        Snapshot { unreadable, fingerprints, links, ..Snapshot::new(files, roots, Box::new(self)) }
    }

    /// The files under `roots` that pass `test`, and those that cannot be read. No text is kept.
    pub fn find(&self, roots: &[PathBuf], test: Claim) -> Vec<PathBuf> {
        let found = self.search(roots);
        parallel::filter_map(&found.paths, |path| match self.found_bytes(path, &found) {
            Ok(bytes) => Some(SourceFile::new(path.clone(), bytes?)).filter(test).map(|file| file.path),
            Err(_) => Some(path.clone()),
        })
    }

    fn load(&self, path: &Path, found: &Found, sources: &Sources, claim: Claim, loaded: &mut Loaded) {
        let is_wanted = || found.named.contains(path) || claim(&SourceFile::new(path.to_owned(), Vec::new()));
        let fault = match self.found_bytes(path, found) {
            Ok(None) => None,
            Ok(Some(bytes)) => {
                loaded.fingerprints.extend(self.keeps_fingerprints.then(|| (path.into(), ObjectId::of_blob(&bytes))));
                let fault = check_restored(&bytes).err();
                let file = fault.is_none().then(|| SourceFile::new(path.to_owned(), bytes));
                loaded.files.extend(file.filter(claim).map(|file| sources.add(file)));
                fault.filter(|_| is_wanted())
            }
            Err(error) => Some(error).filter(|error| {
                error.kind() != io::ErrorKind::FileTooLarge || is_wanted() || part_is_claimed(path, claim)
            }),
        };
        loaded.faults.extend(fault.map(|error| Unchecked::unreadable(path, &error)));
    }

    fn found_bytes(&self, path: &Path, found: &Found) -> io::Result<Option<Vec<u8>>> {
        if self.overlay.is_empty() && !found.named.contains(path) {
            read_walked(path).map(Some)
        } else {
            self.bytes(path)
        }
    }

    fn bytes(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let linked = || (!self.overlay.is_empty()).then(|| self.overlay.get(&self.link_target(path)?))?;
        match self.overlay.get(path).or_else(linked) {
            Some(bytes) => Ok(Some(bytes.to_vec())),
            None => read_regular(path),
        }
    }
}

impl Revision for Disk {
    fn read(&self, path: &Path) -> io::Result<Option<SourceFile>> {
        let file = |bytes: Vec<u8>| check_restored(&bytes).map(|()| SourceFile::new(path.to_owned(), bytes));
        self.bytes(path)?.map(file).transpose()
    }

    fn list(&self, directory: &Path) -> Vec<Entry> {
        self.entries(directory)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        dunce::canonicalize(path).ok()
    }

    fn list_everything(&self, directory: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let unsaved = self.unsaved_in(directory).filter(|path| path.parent() == Some(directory)).cloned();
        paths.filter(|path| path.is_file() && !self.exclusions.is_untracked(path)).chain(unsaved).collect()
    }

    fn is_root(&self, directory: &Path) -> bool {
        holds_descriptors(directory) || directory.join(".git").exists()
    }
}

/// Whether an oversized file looks like a manifest, so that other large files pass without a word. All of a YAML file
/// is searched, and the start of any other.
fn part_is_claimed(path: &Path, claim: Claim) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    let mut part = Vec::new();
    while (&mut file).take(PART_BYTES).read_to_end(&mut part).is_ok_and(|count| count > 0) {
        // Parts overlap, so that no sign is cut in two.
        let overlap = part[part.len().saturating_sub(1024)..].to_vec();
        let is_claimed = claim(&SourceFile::new(path.to_owned(), std::mem::replace(&mut part, overlap)));
        if is_claimed || !is_yaml(path) {
            return is_claimed;
        }
    }
    false
}

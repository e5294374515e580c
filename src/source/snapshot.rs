//! One revision of the files: those that were asked for, and a way to read others for context.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::git::ObjectId;
use super::paths::Subtrees;
use super::{FileId, Overlay, SourceFile, Sources};

/// Bounds a search for what lies outside the paths that were asked for.
const MOST_DIRECTORIES: usize = 20_000;

/// Whether some dialect wants to see a file.
pub type Claim<'a> = &'a (dyn Fn(&SourceFile) -> bool + Sync);

/// Something that could not be checked, so that silence is not mistaken for a pass.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    pub path: PathBuf,
    pub reason: String,
}

impl Unchecked {
    pub(super) fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self { path: path.to_owned(), reason: format!("cannot be read: {error}") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub path: PathBuf,
    pub is_directory: bool,
}

impl Entry {
    /// What lies directly in `directory`, on the way to `file`.
    pub(super) fn towards(directory: &Path, file: &Path) -> Option<Self> {
        let path = directory.join(file.strip_prefix(directory).ok()?.components().next()?);
        Some(Self { is_directory: path != file, path })
    }
}

/// A tree of files. Paths are absolute and normalised.
pub trait Revision: Sync {
    /// `None` when there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<SourceFile>>;

    /// What a walk would visit directly in `directory`, sorted.
    fn list(&self, directory: &Path) -> Vec<Entry>;

    /// The files directly in `directory`, with those that a walk passes over.
    fn list_everything(&self, directory: &Path) -> Vec<PathBuf> {
        self.list(directory).into_iter().filter(|entry| !entry.is_directory).map(|entry| entry.path).collect()
    }

    /// Whether this is a git commit, which lacks the files that git ignores.
    fn is_commit(&self) -> bool {
        false
    }

    /// The file that `path` names once links are followed, where that can be told.
    fn link_target(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether a search for context must not climb above `directory`.
    fn is_root(&self, directory: &Path) -> bool;
}

pub struct Snapshot<'a> {
    /// The claimed files among those asked for, sorted by path.
    pub files: Vec<FileId>,
    /// The files and directories that were asked for.
    pub roots: Vec<PathBuf>,
    pub(super) covered: Subtrees,
    pub unreadable: Vec<Unchecked>,
    /// git's name for the content of each file read, claimed or not, when a commit is to be compared.
    pub fingerprints: HashMap<OsString, ObjectId>,
    /// In a base: the paths that a walk of either revision reads and whose content differs now, claimed or not, added
    /// and deleted ones too. A submodule at another commit is one of them.
    pub changed: BTreeSet<PathBuf>,
    /// The files of a walk that are symbolic links.
    pub links: HashSet<PathBuf>,
    pub revision: Box<dyn Revision + 'a>,
}

impl<'a> Snapshot<'a> {
    pub fn new(files: Vec<FileId>, roots: Vec<PathBuf>, revision: Box<dyn Revision + 'a>) -> Self {
        Self {
            files,
            covered: Subtrees::new(&roots),
            roots,
            unreadable: Vec::new(),
            fingerprints: HashMap::new(),
            changed: BTreeSet::new(),
            links: HashSet::new(),
            revision,
        }
    }

    /// The overlay alone, as the tree below the working directory.
    pub fn in_memory(sources: &Sources, overlay: &Overlay, claim: Claim) -> Self {
        let files = overlay.paths().filter_map(|path| overlay.read(path).ok()?);
        let files = files.filter(claim).map(|file| sources.add(file)).collect();
        Self::new(files, vec![sources.working_directory().to_owned()], Box::new(overlay.clone()))
    }

    /// `old` as the base of `new`.
    pub fn in_memory_base(sources: &Sources, old: &Overlay, new: &Overlay, claim: Claim) -> Self {
        let changed = old.paths().chain(new.paths()).filter(|path| old.get(path) != new.get(path));
        Self { changed: changed.cloned().collect(), ..Self::in_memory(sources, old, claim) }
    }

    /// Those of `files` that only repeat another, since links give one file several names. It counts once in each place, and
    /// not at all where it has no place if it has one elsewhere.
    pub fn repeats<P: Ord>(
        &self,
        files: &[FileId],
        sources: &Sources,
        place: impl Fn(FileId) -> Option<P>,
    ) -> HashSet<FileId> {
        let links = files.iter().map(|&file| &*sources[file].path).filter(|&path| self.links.contains(path));
        let targets: HashMap<&Path, PathBuf> =
            links.filter_map(|it| Some((it, self.revision.link_target(it)?))).collect();
        if targets.is_empty() {
            return HashSet::new();
        }
        let mut names: HashMap<&Path, Vec<_>> = targets.values().map(|real| (&**real, Vec::new())).collect();
        for &file in files {
            let path = &*sources[file].path;
            if let Some(names) = names.get_mut(targets.get(path).map_or(path, PathBuf::as_path)) {
                names.push((place(file), targets.contains_key(path), path, file));
            }
        }
        let mut repeats = HashSet::new();
        for mut names in names.into_values() {
            names.sort_by(|a, b| (&a.0, a.1, a.2).cmp(&(&b.0, b.1, b.2)));
            let has_place = names.iter().any(|(place, ..)| place.is_some());
            for same in names.chunk_by(|a, b| a.0 == b.0) {
                let kept = usize::from(same[0].0.is_some() || !has_place);
                repeats.extend(same[kept..].iter().map(|&(.., file)| file));
            }
        }
        repeats
    }

    /// The file at `path`, if it is one of [`Snapshot::files`].
    pub fn claimed(&self, path: &Path, sources: &Sources) -> Option<FileId> {
        let found = self.files.binary_search_by(|&file| sources[file].path.as_os_str().cmp(path.as_os_str()));
        found.ok().map(|at| self.files[at])
    }

    /// Whether `path` is among, or below, the paths asked for.
    pub fn covers(&self, path: &Path) -> bool {
        self.covered.holder(path).is_some()
    }

    /// A file that only gives context, so that failing to read it is the same as its absence.
    pub fn context_file(&self, path: &Path) -> Option<SourceFile> {
        self.revision.read(path).ok().flatten()
    }

    /// The files at or below `tops`, in the directories that it `enters`. It goes highest first, up to a limit.
    pub fn search(&self, tops: &[&Path], enters: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut waiting = VecDeque::from_iter(tops.iter().filter(|top| enters(top)).map(|top| top.to_path_buf()));
        let mut found = Vec::new();
        for _ in 0..MOST_DIRECTORIES {
            let Some(directory) = waiting.pop_front() else { break };
            for Entry { path, is_directory } in self.revision.list(&directory) {
                if !is_directory {
                    found.push(path);
                } else if enters(&path) {
                    waiting.push_back(path);
                }
            }
        }
        found
    }

    /// `directory` and those above it, up to the root of its repository.
    pub fn ancestors<'p>(&self, directory: &'p Path) -> impl Iterator<Item = &'p Path> {
        std::iter::successors(Some(directory), |&below| below.parent().filter(|_| !self.revision.is_root(below)))
    }
}

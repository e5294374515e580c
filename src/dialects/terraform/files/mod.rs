//! The files of one revision, read and parsed on demand, and once for all environments.

mod memo;
mod names;
mod watch;

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use memo::Memo;
pub use names::*;
use watch::Question;

use super::discovery::Hints;
use crate::config::{Config, ModuleMeaning};
use crate::dialect::Input;
use crate::parallel;
use crate::source::{Encoding, Entry, Exclusions, FileId, Snapshot, SourceFile, Sources, Span, paths};
use crate::syntax::SyntaxError;
use crate::syntax::hcl::{self, Body};

pub type Parsed = Result<Arc<Body>, SyntaxError>;

/// What holds in both revisions. They give an unchanged file the same id.
#[derive(Default)]
pub struct Shared {
    parsed: Memo<FileId, Parsed>,
    hints: Memo<FileId, Arc<Hints>>,
    link_targets: Memo<PathBuf, Option<PathBuf>>,
    repositories: Memo<PathBuf, Option<PathBuf>>,
}

/// What is known so far of one revision.
#[derive(Default)]
struct Known<'a> {
    /// The claimed files among those that were asked for.
    by_directory: HashMap<&'a Path, Vec<PathBuf>>,
    by_path: Memo<PathBuf, Option<FileId>>,
    listings: Memo<PathBuf, Vec<PathBuf>>,
    walks: Memo<PathBuf, Vec<Entry>>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Files<'a> {
    pub sources: &'a Sources,
    /// Today's. What it says of remote modules holds for both revisions.
    pub config: &'a Config,
    snapshot: &'a Snapshot<'a>,
    /// The files as they are now. Those that git ignores, such as private tfvars, belong to both revisions.
    current: &'a Snapshot<'a>,
    shared: &'a Shared,
    known: Arc<Known<'a>>,
    asked: Option<Arc<Mutex<Asked>>>,
}

type Asked = HashSet<(Question, PathBuf)>;

impl<'a> Files<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, input: &Input<'a>, shared: &'a Shared) -> Self {
        let Input { current, sources, config, .. } = *input;
        let mut known = Known::default();
        for id in parallel::filter_map(&snapshot.files, |&id| is_claimed(&sources[id].path).then_some(id)) {
            let file = &sources[id];
            known.by_path.get(&*file.path, &|| Some(id));
            known.by_directory.entry(file.directory()).or_default().push(file.path.clone());
        }
        Self { sources, config, snapshot, current, shared, known: Arc::new(known), asked: None }
    }

    /// The directories of the Terraform files that were asked for.
    pub fn directories(&self) -> impl Iterator<Item = &'a Path> {
        self.known.by_directory.keys().copied()
    }

    /// Those files themselves, in no order.
    pub fn asked_for(&self) -> impl Iterator<Item = &Path> {
        self.known.by_directory.values().flatten().map(PathBuf::as_path)
    }

    /// The Terraform files that a walk finds in `directory`, sorted.
    pub fn tracked(&self, directory: &Path) -> Vec<PathBuf> {
        self.note(Question::Tracked, directory);
        let mut paths = self.known.by_directory.get(directory).cloned().unwrap_or_default();
        // A walk follows no link to a directory.
        if !self.snapshot.covers(directory) || paths.is_empty() && self.real(directory) != directory {
            paths.extend(self.walk(directory, false));
        }
        sorted(paths)
    }

    /// The files of the module in `directory` that a walk finds.
    pub fn tracked_configuration(&self, directory: &Path) -> impl Iterator<Item = FileId> {
        configuration(self.tracked(directory)).into_iter().filter_map(|path| self.read(&path))
    }

    pub fn subdirectories(&self, directory: &Path) -> Vec<PathBuf> {
        self.note(Question::Subdirectories, directory);
        self.walk(directory, true)
    }

    fn walk(&self, directory: &Path, wants_directories: bool) -> Vec<PathBuf> {
        let entries = self.known.walks.get(directory, &|| {
            let mut entries = self.snapshot.revision.list(directory);
            entries.retain(|entry| entry.is_directory || is_claimed(&entry.path));
            entries
        });
        entries.into_iter().filter(|entry| entry.is_directory == wants_directories).map(|entry| entry.path).collect()
    }

    /// The Terraform files in `directory`, with those that git ignores, sorted.
    pub fn list(&self, directory: &Path) -> Vec<PathBuf> {
        self.note(Question::List, directory);
        let mut paths = self.listing(directory);
        paths.retain(|path| is_claimed(path));
        paths
    }

    /// The same, with files of any kind.
    pub fn list_everything(&self, directory: &Path) -> Vec<PathBuf> {
        self.note(Question::ListEverything, directory);
        self.listing(directory)
    }

    fn listing(&self, directory: &Path) -> Vec<PathBuf> {
        self.known.listings.get(directory, &|| {
            let mut paths = self.snapshot.revision.list_everything(directory);
            paths.extend(self.known.by_directory.get(directory).into_iter().flatten().cloned());
            paths.extend(self.ignored(directory, &paths));
            if paths.is_empty() && self.is_borrowed(directory) {
                paths = self.current.revision.list_everything(directory);
            }
            sorted(paths)
        })
    }

    /// The files at most `depth` directories below `directory`, relative to it.
    pub fn below(&self, directory: &Path, depth: usize) -> Vec<PathBuf> {
        let (mut waiting, mut found) = (vec![(directory.to_owned(), depth)], Vec::new());
        while let Some((next, depth)) = waiting.pop() {
            found.extend(self.list_everything(&next).iter().map(|file| paths::relative(file, directory)));
            if depth > 0 {
                waiting.extend(self.subdirectories(&next).into_iter().map(|inner| (inner, depth - 1)));
            }
        }
        found
    }

    /// The path by which the config's overrides are matched with a module.
    pub fn first_configuration(&self, directory: &Path) -> PathBuf {
        self.list(directory).into_iter().find(|path| is_configuration(path)).unwrap_or_else(|| directory.to_owned())
    }

    /// Whether `path` is another repository's code, for which today's copy stands in where the base has none.
    fn is_borrowed(&self, path: &Path) -> bool {
        let is_foreign =
            |directory: &&Path| !self.current.roots.iter().any(|root| directory.starts_with(self.boundary(root)));
        is_installed(path) || self.mapped_directory_around(path).filter(is_foreign).is_some()
    }

    /// The directory around `path` that the config gives for a remote module.
    pub fn mapped_directory_around(&self, path: &Path) -> Option<&'a Path> {
        self.config.modules.iter().find_map(|(_, meaning)| match meaning {
            ModuleMeaning::Directory(directory) if path.starts_with(directory) => Some(&**directory),
            _ => None,
        })
    }

    /// The files in `directory` that a commit lacks because git ignores them. Those in `committed` are not.
    fn ignored(&self, directory: &Path, committed: &[PathBuf]) -> Vec<PathBuf> {
        if !self.snapshot.revision.is_commit() {
            return Vec::new();
        }
        let committed: HashSet<&Path> = committed.iter().map(PathBuf::as_path).collect();
        let mut paths = self.current.revision.list_everything(directory);
        // A walk also passes over scripts, which a commit does hold.
        paths.retain(|path| !committed.contains(&**path) && !Exclusions::default().skips(path, false));
        if !paths.is_empty() {
            let walked = self.current.revision.list(directory);
            paths.retain(|path| walked.binary_search_by(|entry| entry.path.cmp(path)).is_err());
        }
        paths
    }

    pub fn read(&self, path: &Path) -> Option<FileId> {
        self.note(Question::Read, path);
        self.known.by_path.get(path, &|| {
            let is_ignored = || path.parent().is_some_and(|above| self.ignored(above, &[]).iter().any(|p| p == path));
            let stand_in = || self.current.context_file(path).filter(|_| self.is_borrowed(path) || is_ignored());
            self.snapshot.context_file(path).or_else(stand_in).map(|file| self.sources.add(file))
        })
    }

    /// Whether there is a file at `path` that is too large, or that may not be opened.
    pub fn is_unreadable(&self, path: &Path) -> bool {
        let is_refusal = |kind| matches!(kind, ErrorKind::FileTooLarge | ErrorKind::PermissionDenied);
        self.read(path).is_none() && self.snapshot.revision.read(path).is_err_and(|error| is_refusal(error.kind()))
    }

    /// A file without which its module would be misread. A refusal lies in an empty file of the same name.
    pub fn read_within(&self, path: &Path, boundary: Option<&Path>) -> Option<Result<FileId, SyntaxError>> {
        let reason = if boundary.is_some_and(|boundary| !self.is_inside(path, boundary)) {
            "it is a link out of the repository".to_owned()
        } else if let Some(file) = self.read(path) {
            return Some(Ok(file));
        } else {
            let error = self.snapshot.revision.read(path).err()?;
            if error.kind() == ErrorKind::Other {
                error.to_string()
            } else {
                format!("it cannot be read ({})", error.kind())
            }
        };
        let empty = self.sources.add(SourceFile::new(path.to_owned(), Vec::new()));
        Some(Err(SyntaxError::limit(reason, Span::new(empty, 0..0))))
    }

    /// A file that the user named. If the base lacks it, today's stands in.
    pub fn read_or_current(&self, path: &Path) -> Option<FileId> {
        self.read(path).or_else(|| self.current.context_file(path).map(|file| self.sources.add(file)))
    }

    /// The text of a repository's `.git/config`.
    pub fn git_settings(&self, repository: &Path) -> Option<String> {
        Some(self.current.context_file(&repository.join(".git/config"))?.text)
    }

    /// The directory that `file()` and local modules of the root module in `directory` may not leave.
    pub fn boundary(&self, directory: &Path) -> PathBuf {
        let asked = self.current.roots.iter().map(PathBuf::as_path).chain([self.sources.working_directory()]);
        let outermost = || asked.filter(|root| directory.starts_with(root)).min_by_key(|root| root.as_os_str().len());
        self.repository(directory).or_else(outermost).unwrap_or(directory).to_owned()
    }

    pub fn repository<'p>(&self, directory: &'p Path) -> Option<&'p Path> {
        let root = self.shared.repositories.get(directory, &|| match self.current.revision.is_root(directory) {
            true => Some(directory.to_owned()),
            false => self.repository(directory.parent()?).map(Path::to_owned),
        })?;
        directory.ancestors().find(|above| *above == root)
    }

    /// `path`, once links are followed.
    pub fn real(&self, path: &Path) -> PathBuf {
        let target = self.shared.link_targets.get(path, &|| self.current.revision.link_target(path));
        target.unwrap_or_else(|| path.to_owned())
    }

    /// Whether `path` stays inside `boundary` once links are followed.
    pub fn is_inside(&self, path: &Path, boundary: &Path) -> bool {
        path.starts_with(boundary) && self.real(path).starts_with(boundary)
    }

    pub fn hints(&self, file: FileId) -> Arc<Hints> {
        self.shared.hints.get(&file, &|| Arc::new(Hints::of(&self.sources[file], self)))
    }

    pub fn parse(&self, file: FileId) -> Parsed {
        self.shared.parsed.get(&file, &|| parse(file, &self.sources[file]).map(Arc::new))
    }
}

fn parse(file: FileId, source: &SourceFile) -> Result<Body, SyntaxError> {
    match source.encoding {
        Encoding::Utf16 { .. } => {
            let start = Span::new(file, 0..source.text.ceil_char_boundary(1));
            Err(SyntaxError::new("it is saved as UTF-16, not UTF-8", start))
        }
        _ if has_ending(&source.path, &[".tf.json", ".tofu.json"]) => hcl::parse_json(file, &source.text),
        _ if has_ending(&source.path, &[".json"]) => hcl::parse_json_values(file, &source.text),
        _ => hcl::parse(file, &source.text),
    }
}

/// For the files of one directory, comparing bytes gives the order of paths, and is much faster.
fn sorted(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    paths
}

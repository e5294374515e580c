//! Reads one revision's files once each, and only inside the repository.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::budget::MAX_DEPTH;
use super::object::KINDS;
use super::tree;
use crate::kubernetes::karpenter::{GROUPS, may_hold_other_class};
use crate::source::{Draft, Entry, FileId, PieceKind, Snapshot, Sources, Span, paths};
use crate::syntax::yaml::{self, Stream};
use crate::syntax::{Field, Node};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const PATCH_KEYS: [&str; 3] = ["patchesStrategicMerge", "patches", "patchesJson6902"];
pub const INCLUDE_KEYS: [&str; 3] = ["resources", "bases", "components"];
/// What runs a program or fetches a chart, and so may add any object.
pub const GENERATOR_KEYS: [&str; 3] = ["helmCharts", "helmChartInflationGenerator", "generators"];

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}

pub fn holds_objects(text: &str) -> bool {
    let mut mentions = GROUPS.iter().flat_map(|group| text.match_indices(group));
    mentions.any(|(at, group)| {
        let lead = text[..at].trim_end_matches([' ', '"', '\'', ':']);
        lead.ends_with("apiVersion") && text[at + group.len()..].starts_with('/')
    }) || may_hold_other_class(text)
}

/// What a search of a file's text tells.
#[derive(Clone, Copy)]
pub struct Marks {
    pub holds_objects: bool,
    pub names_a_kind: bool,
}

/// What an item of `resources` names.
pub enum Target {
    File(FileId),
    Kustomization(FileId),
    /// Why it cannot be read.
    Unknown(&'static str),
}

/// What a kustomization and all that it includes may hold, told without parsing any object.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// It has pools or classes, or patches them.
    pub bears: bool,
    /// It may have objects that cannot be read.
    pub is_open: bool,
    /// Any object may then supply a value.
    pub has_replacements: bool,
}

pub struct Files<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub sources: &'a Sources,
    pub boundary: &'a Path,
    /// The same, once links are followed.
    real_boundary: OnceCell<Option<PathBuf>>,
    ids: RefCell<HashMap<PathBuf, Option<FileId>>>,
    streams: RefCell<HashMap<FileId, Rc<Stream>>>,
    reaches: RefCell<HashMap<FileId, Reach>>,
    marks: RefCell<HashMap<FileId, Marks>>,
    inlined: RefCell<HashMap<Span, FileId>>,
}

impl<'a> Files<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, boundary: &'a Path, sources: &'a Sources) -> Self {
        let (real_boundary, ids, streams, reaches, marks, inlined) = Default::default();
        Self { snapshot, sources, boundary, real_boundary, ids, streams, reaches, marks, inlined }
    }

    /// A commit cannot follow a link out of itself.
    fn is_inside(&self, path: &Path) -> bool {
        let revision = &self.snapshot.revision;
        let real = || self.real_boundary.get_or_init(|| revision.link_target(self.boundary));
        let stays =
            |target: PathBuf| target.starts_with(self.boundary) || real().iter().any(|it| target.starts_with(it));
        path.starts_with(self.boundary) && (revision.is_commit() || revision.link_target(path).is_none_or(stays))
    }

    pub fn read(&self, path: &Path) -> Option<FileId> {
        self.read_if(path, |_| true)
    }

    /// A file that is not wanted is not kept, unless it has been read before.
    pub fn read_if(&self, path: &Path, is_wanted: fn(&str) -> bool) -> Option<FileId> {
        if let Some(&known) = self.ids.borrow().get(path) {
            return known;
        }
        let id = match self.snapshot.claimed(path, self.sources).filter(|_| !self.snapshot.links.contains(path)) {
            Some(file) => Some(file),
            None => match self.is_inside(path).then(|| self.snapshot.context_file(path)).flatten() {
                Some(file) if !is_wanted(&file.text) => return None,
                file => file.map(|file| self.sources.add(file)),
            },
        };
        self.ids.borrow_mut().insert(path.to_owned(), id);
        id
    }

    pub fn list(&self, directory: &Path) -> Vec<Entry> {
        if self.is_inside(directory) { self.snapshot.revision.list(directory) } else { Vec::new() }
    }

    pub fn marks(&self, file: FileId) -> Marks {
        let text = &self.sources[file].text;
        let search =
            || Marks { holds_objects: holds_objects(text), names_a_kind: KINDS.iter().any(|it| text.contains(it)) };
        *self.marks.borrow_mut().entry(file).or_insert_with(search)
    }

    pub fn named(&self, directory: &Path, name: &str) -> Option<FileId> {
        self.read(&paths::normalise(&directory.join(name)))
    }

    pub fn kustomization_in(&self, directory: &Path) -> Option<FileId> {
        FILE_NAMES.iter().find_map(|name| self.named(directory, name))
    }

    pub fn target(&self, directory: &Path, name: &str) -> Target {
        if name.contains("://")
            || name.contains("?ref=")
            || ["git@", "github.com/"].iter().any(|it| name.starts_with(it))
        {
            return Target::Unknown("is remote, and iglint fetches nothing");
        }
        let path = paths::normalise(&directory.join(name));
        let found =
            self.kustomization_in(&path).map(Target::Kustomization).or_else(|| self.read(&path).map(Target::File));
        found.unwrap_or(Target::Unknown("is not a file or kustomization that can be read in this repository"))
    }

    pub fn parse(&self, file: FileId) -> Rc<Stream> {
        let text = &self.sources[file].text;
        let parse = || Rc::new(yaml::parse(file, text, 0..text.len()));
        self.streams.borrow_mut().entry(file).or_insert_with(parse).clone()
    }

    /// A string that holds YAML, as a file of its own.
    pub fn inline(&self, node: &Node) -> FileId {
        *self.inlined.borrow_mut().entry(node.span).or_insert_with(|| self.copy_out(node))
    }

    fn copy_out(&self, node: &Node) -> FileId {
        let mut draft = Draft::default();
        for (line, span) in tree::lines(node.as_str().unwrap_or_default(), node.span, self.sources) {
            draft.push(line, span, PieceKind::Literal);
            draft.push("\n", Span { start: span.end, ..span }, PieceKind::Literal);
        }
        self.sources.add(draft.into_file(&self.sources[node.span.file]))
    }

    /// The first document, unless the file is broken.
    pub fn root(&self, file: FileId) -> Option<Node> {
        let stream = self.parse(file);
        stream.documents.first().filter(|_| stream.error.is_none()).map(|document| document.root.clone())
    }

    pub fn includes(&self, kustomization: FileId) -> Vec<Target> {
        let Some(root) = self.root(kustomization) else { return vec![Target::Unknown("cannot be parsed")] };
        let names = INCLUDE_KEYS.iter().flat_map(|key| Field::new(&root).child(key).items()).filter_map(Field::text);
        names.map(|name| self.target(self.sources[kustomization].directory(), name)).collect()
    }

    pub fn reach(&self, kustomization: FileId) -> Reach {
        self.reach_within(kustomization, 1 + MAX_DEPTH)
    }

    fn reach_within(&self, file: FileId, depth: usize) -> Reach {
        let open = Reach { is_open: true, ..Reach::default() };
        if let Some(&known) = self.reaches.borrow().get(&file) {
            return known;
        }
        let Some(root) = self.root(file) else { return open };
        if depth == 0 {
            // The build then names the limit.
            return Reach { bears: true, ..open };
        }
        // This is what a kustomization that includes itself finds.
        self.reaches.borrow_mut().insert(file, open);
        let (source, field) = (&self.sources[file], Field::new(&root));
        let patches = PATCH_KEYS.iter().flat_map(|key| field.child(key).items());
        let patches =
            patches.filter_map(|item| self.named(source.directory(), item.text().or(item.child("path").text())?));
        let mut reach = Reach {
            bears: patches.chain([file]).any(|file| self.marks(file).names_a_kind),
            is_open: GENERATOR_KEYS.iter().any(|key| !field.child(key).is_blank()),
            has_replacements: !field.child("replacements").is_blank(),
        };
        for target in self.includes(file) {
            let inner = match target {
                Target::File(file) => Reach { bears: self.marks(file).holds_objects, ..Reach::default() },
                Target::Kustomization(file) => self.reach_within(file, depth - 1),
                Target::Unknown(_) => open,
            };
            reach.bears |= inner.bears;
            reach.is_open |= inner.is_open;
            reach.has_replacements |= inner.has_replacements;
        }
        self.reaches.borrow_mut().insert(file, reach);
        reach
    }
}

//! Reads the manifests that were asked for, and the directories that a dialect wants for context. It judges nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Format, Manifest, Manifests, Sides};
use crate::dialect::Input;
use crate::parallel;
use crate::source::{FileId, Snapshot, SourceFile, Sources, is_program};

pub struct Loader<'a, F> {
    sides: Sides<Side<'a, F>>,
}

impl<'a, F: Format> Loader<'a, F> {
    /// Reads the files that were asked for.
    pub fn new(input: &Input<'a>) -> Self {
        let side = |snapshot| {
            let (manifests, listed, known, targets) = Default::default();
            let templates = F::TAKES_RENDERED.then_some(&input.rendered.templates);
            Side { snapshot, templates, sources: input.sources, manifests, listed, known, targets }
        };
        let mut loader = Self { sides: Sides { before: input.base.map(side), after: side(input.current) } };
        loader.for_each_side(Side::read_asked_for);
        if F::TAKES_RENDERED {
            loader.sides.after.read_rendered(&input.rendered.after);
            loader.sides.before.iter_mut().for_each(|side| side.read_rendered(&input.rendered.before));
        }
        loader
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side<'a, F>> {
        self.sides.iter()
    }

    /// Takes a step in the current revision, and then in the base.
    pub fn for_each_side(&mut self, mut step: impl FnMut(&mut Side<'a, F>)) {
        let Sides { before, after } = &mut self.sides;
        let Some(before) = before else { return step(after) };
        after.known = before.by_path();
        step(after);
        before.known = after.by_path();
        step(before);
    }

    /// In each revision, the manifests that were asked for come first.
    pub fn finish(mut self) -> Manifests<F> {
        // Both read the same directories, or an object that moved in or out of the paths given would seem new or gone.
        let listed: BTreeSet<PathBuf> = self.sides().flat_map(|side| &side.listed).cloned().collect();
        if self.sides().any(|side| side.listed.len() < listed.len()) {
            self.for_each_side(|side| side.read_directories(&listed));
        }
        let Sides { mut before, mut after } = self.sides;
        if let Some(before) = &mut before {
            after.add_unrecognised(before);
            before.add_unrecognised(&after);
        }
        Sides { before: before.map(|before| before.manifests), after: after.manifests }
    }
}

/// What has been read of one revision.
pub struct Side<'a, F> {
    pub snapshot: &'a Snapshot<'a>,
    pub sources: &'a Sources,
    pub manifests: Vec<Arc<Manifest<F>>>,
    /// The files that are read as another dialect rendered them, and not as they stand.
    templates: Option<&'a HashSet<PathBuf>>,
    /// The directories that have been read for context.
    listed: BTreeSet<PathBuf>,
    /// The other revision's manifests, so that an unchanged file is parsed once.
    known: HashMap<&'a OsStr, Arc<Manifest<F>>>,
    /// The files that the manifests are, once links are followed. It is filled when the first context is read.
    targets: Option<HashSet<PathBuf>>,
}

impl<'a, F: Format> Side<'a, F> {
    fn read_asked_for(&mut self) {
        let read = |&file: &FileId| match self.known.get(self.sources[file].path.as_os_str()) {
            Some(same) if same.file == file => Some(same.clone()),
            // A manifest that a program quotes is no manifest.
            _ => self.read(file).filter(|_| !is_program(&self.sources[file].path)),
        };
        self.manifests = parallel::filter_map(&self.snapshot.files, read);
    }

    fn read_rendered(&mut self, files: &[FileId]) {
        let sources = self.sources;
        let read = |&file: &FileId| {
            let is_partial = F::FAMILY.is_mentioned(&sources[file].text);
            Arc::new(F::read(file, sources).unwrap_or_else(|| Manifest { is_partial, ..Manifest::empty(file) }))
        };
        self.manifests.extend(parallel::map(files, read));
    }

    /// The manifests that are files of the revision.
    fn written(&self) -> impl Iterator<Item = &Arc<Manifest<F>>> {
        self.manifests.iter().filter(|manifest| self.sources[manifest.file].placement.is_none())
    }

    /// Adds the files directly in each directory, unless they have been read.
    pub fn read_directories(&mut self, directories: impl IntoIterator<Item = impl AsRef<Path>>) {
        let (snapshot, sources) = (self.snapshot, self.sources);
        let wanted = directories.into_iter().map(|directory| directory.as_ref().to_owned());
        let unread: Vec<_> = wanted.filter(|path| !snapshot.covers(path) && self.listed.insert(path.clone())).collect();
        let read = |file: SourceFile| match self.known.get(file.path.as_os_str()) {
            Some(same) if sources[same.file].text == file.text => Some(same.clone()),
            _ => self.read(sources.add(file)),
        };
        let entries = unread.iter().flat_map(|directory| snapshot.revision.list(directory));
        let paths = entries.filter(|entry| !entry.is_directory).map(|entry| entry.path);
        let paths = Vec::from_iter(paths.filter(|path| !snapshot.covers(path) && F::may_be_context(path)));
        let read_path =
            |path: &PathBuf| read(snapshot.context_file(path).filter(|it| F::FAMILY.is_mentioned(&it.text))?);
        for manifest in parallel::filter_map(&paths, read_path) {
            if !F::SKIPS_LINKED_CONTEXT || self.is_new_target(&sources[manifest.file]) {
                self.manifests.push(manifest);
            }
        }
    }

    fn is_new_target(&mut self, file: &SourceFile) -> bool {
        let revision = &self.snapshot.revision;
        let target = |file: &SourceFile| revision.link_target(&file.path).unwrap_or_else(|| file.path.clone());
        let targets = self.targets.take().unwrap_or_else(|| self.files().map(target).collect());
        self.targets.insert(targets).insert(target(file))
    }

    /// A file that links lead to counts once in each `place`; see [`Snapshot::repeats`].
    pub fn drop_repeats<P: Ord>(&mut self, place: impl Fn(FileId) -> Option<P>) {
        if self.snapshot.links.is_empty() {
            return;
        }
        let files = self.written().map(|manifest| manifest.file);
        let asked_for = Vec::from_iter(files.filter(|&file| self.snapshot.covers(&self.sources[file].path)));
        let repeats = self.snapshot.repeats(&asked_for, self.sources, place);
        self.manifests.retain(|manifest| !repeats.contains(&manifest.file));
    }

    /// The file of each manifest.
    pub fn files(&self) -> impl Iterator<Item = &'a SourceFile> {
        let sources = self.sources;
        self.manifests.iter().map(move |manifest| &sources[manifest.file])
    }

    fn read(&self, file: FileId) -> Option<Arc<Manifest<F>>> {
        if self.templates.is_some_and(|templates| templates.contains(&self.sources[file].path)) {
            return None;
        }
        let mut manifest = F::read(file, self.sources)?;
        F::complete(&mut manifest, self.snapshot, self.sources);
        Some(Arc::new(manifest))
    }

    fn by_path(&self) -> HashMap<&'a OsStr, Arc<Manifest<F>>> {
        let sources = self.sources;
        self.written().map(|manifest| (sources[manifest.file].path.as_os_str(), manifest.clone())).collect()
    }

    /// A file that is a manifest only in the `other` revision may hold the same objects still.
    fn add_unrecognised(&mut self, other: &Self) {
        let [other, own] = [other, self].map(|side| side.written().map(|manifest| manifest.file));
        let reasons = F::FAMILY.recognised_only_in(other, own, self.snapshot, self.sources);
        self.manifests.extend(reasons.into_iter().map(|reason| Arc::new(Manifest::unread(reason))));
    }
}

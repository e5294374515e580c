//! Finds the charts that can yield a pool or a class, and the files that may deploy them. No other chart is opened.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::chart::{Chart, ChartFiles};
use super::files::Files;
use crate::dialect::Input;
use crate::kubernetes::karpenter::{APIS, may_hold_other_class};
use crate::manifest::gitops::{self, Deployer};
use crate::source::{FileId, Snapshot, SourceFile, Sources, is_yaml, paths};
use crate::{parallel, text};

pub const MANIFEST: &str = "Chart.yaml";

fn may_be_clue(path: &Path) -> bool {
    paths::has_extension(path, &["yaml", "yml", "tpl"])
}

fn names_an_object(file: &SourceFile) -> bool {
    let mut words = ["NodePool", "EC2NodeClass"].into_iter().chain(APIS);
    // Nearly every file is rejected by the first search of each test.
    file.text.contains("karpenter.") && words.any(|word| file.text.contains(word)) || may_hold_other_class(&file.text)
}

fn links_charts(file: &SourceFile) -> bool {
    (file.path.ends_with(MANIFEST) || file.path.ends_with("requirements.yaml")) && file.text.contains("file://")
}

/// Whether a file may lead to a chart with pools, or deploy one.
pub fn is_clue(file: &SourceFile) -> bool {
    may_be_clue(&file.path) && (names_an_object(file) || links_charts(file) || gitops::is_mentioned(&file.text))
}

/// Those among the files that were asked for.
pub fn clues(snapshot: &Snapshot, sources: &Sources) -> Vec<FileId> {
    parallel::filter_map(&snapshot.files, |&file| is_clue(&sources[file]).then_some(file))
}

/// The claimed files at or below `root`.
fn claimed_in<'a>(root: &'a Path, input: &Input<'a>) -> impl Iterator<Item = &'a SourceFile> {
    let (files, sources, start) = (&input.current.files, input.sources, root.as_os_str());
    let later = files[files.partition_point(|&file| sources[file].path.as_os_str() < start)..].iter();
    let is_alike =
        move |file: &&SourceFile| file.path.as_os_str().as_encoded_bytes().starts_with(start.as_encoded_bytes());
    later.map(move |&file| &sources[file]).take_while(is_alike).filter(move |file| file.path.starts_with(root))
}

/// Where the paths asked for lie.
pub struct Position<'a> {
    /// Their directories, and those above them.
    above: Vec<&'a Path>,
    /// The top of each repository. Outside git, the working directory or a chart around the path stands for it.
    pub tops: Vec<&'a Path>,
}

impl<'a> Position<'a> {
    pub fn new(input: &Input<'a>) -> Self {
        let (current, here) = (input.current, input.sources.working_directory());
        let directory = |root: &'a PathBuf| match claimed_in(root, input).next() {
            Some(file) if file.path == *root => file.directory(),
            _ => root,
        };
        let (mut above, mut tops) = (Vec::new(), Vec::new());
        for start in text::distinct(current.roots.iter().map(directory)) {
            let chain = Vec::from_iter(current.ancestors(start));
            let is_chart = |above: &Path| current.context_file(&above.join(MANIFEST)).is_some();
            let repository = chain.last().filter(|top| current.revision.is_root(top));
            let top = repository.or_else(|| chain.iter().rfind(|&&it| it == here || is_chart(it))).copied();
            tops.extend(top.or(Some(start).filter(|start| current.covers(start))));
            above.extend(chain);
        }
        Self { above: text::distinct(above), tops: text::distinct(tops) }
    }
}

/// What lies around the paths asked for. Both revisions read the same paths.
#[derive(Default)]
pub struct Survey {
    /// Every file of the repository, if it is worth listing.
    pub paths: BTreeSet<PathBuf>,
    /// The clues outside the paths asked for.
    clues: Vec<PathBuf>,
}

impl Survey {
    /// `has_charts` says whether the files asked for lead to one, in either revision.
    pub fn new(input: &Input, position: &Position, has_charts: bool, files: &Files) -> Self {
        let (current, boundary) = (input.current, files.boundary());
        let may_hold_values = |root: &PathBuf| claimed_in(root, input).all(|it| is_clue(it) && !names_an_object(it));
        let is_in_chart = || position.above.iter().any(|above| files.read(&above.join(MANIFEST)).is_some());
        let is_partial = position.tops.iter().any(|top| !current.covers(top));
        if !(has_charts || is_partial && (current.roots.iter().any(may_hold_values) || is_in_chart())) {
            return Self::default();
        }
        let mut paths = BTreeSet::from_iter(current.search(&position.tops, &|_| true));
        paths.extend(input.base.into_iter().flat_map(|base| base.changed.iter().cloned()));
        if !has_charts && !paths.iter().any(|path| path.ends_with(MANIFEST)) {
            return Self::default();
        }
        let outside = Vec::from_iter(paths.iter().filter(|path| may_be_clue(path) && !current.covers(path)));
        let clues = parallel::filter_map(&outside, |&path| {
            let file = boundary.keeps(path, current).then(|| current.context_file(path))??;
            is_clue(&file).then_some(file.path)
        });
        Self { clues, paths }
    }

    /// The files at or below `directory`.
    pub fn below<'s>(&'s self, directory: &Path) -> impl Iterator<Item = &'s PathBuf> {
        self.paths.range(directory.to_owned()..).take_while(move |path| path.starts_with(directory))
    }
}

/// The charts that hold a file which names one of Karpenter's objects, and those that depend on them.
pub fn chart_directories<'a>(clues: &[FileId], files: &Files<'a>) -> Vec<&'a Path> {
    let sources = files.sources;
    let clues = || clues.iter().map(|&file| &sources[file]);
    let homes = text::distinct(clues().filter(|file| names_an_object(file)).map(SourceFile::directory));
    let mut found = text::distinct(homes.into_iter().flat_map(|home| files.snapshot.ancestors(home)));
    found.retain(|above| files.read(&above.join(MANIFEST)).is_some());

    let mut dependents: HashMap<PathBuf, Vec<&Path>> = HashMap::new();
    for file in clues().filter(|file| links_charts(file)) {
        let rests = file.text.split("file://").skip(1);
        for link in rests.filter_map(|rest| rest.split(|c: char| c.is_whitespace() || "\"',}".contains(c)).next()) {
            dependents.entry(paths::normalise(&file.directory().join(link))).or_default().push(file.directory());
        }
    }
    let mut next = 0;
    while let Some(&chart) = found.get(next) {
        found.extend(dependents.remove(chart).unwrap_or_default());
        next += 1;
    }
    text::distinct(found)
}

/// What one revision holds.
pub struct Contents<'a> {
    pub survey: &'a Survey,
    pub files: &'a Files<'a>,
    /// By their directories.
    pub charts: BTreeMap<&'a Path, Chart>,
    /// The charts that name one of Karpenter's objects, with or without a template that yields it.
    pub directories: Vec<&'a Path>,
    pub deployers: Vec<Deployer>,
}

impl<'a> Contents<'a> {
    /// `clues` are those among the files that were asked for.
    pub fn new(survey: &'a Survey, files: &'a Files<'a>, mut clues: Vec<FileId>) -> Self {
        clues.extend(survey.clues.iter().filter_map(|path| files.read(path)));
        let directories = if survey.paths.is_empty() { Vec::new() } else { chart_directories(&clues, files) };
        let mut charts = BTreeMap::new();
        charts.extend(directories.iter().filter_map(|&directory| Some((directory, Chart::load(directory, files)?))));
        let is_wanted = |file: &SourceFile| {
            is_yaml(&file.path)
                && gitops::is_mentioned(&file.text)
                && (!charts.is_empty() || super::unevaluated::holds_pools(&file.text))
        };
        let wanted = clues.into_iter().filter(|&file| is_wanted(&files.sources[file]));
        let deployers = wanted.flat_map(|file| gitops::read(file, files.sources)).collect();
        Self { survey, files, charts, directories, deployers }
    }
}

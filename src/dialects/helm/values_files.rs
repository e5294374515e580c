//! Finds the files of a chart's values that no Application or HelmRelease names.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::chart::ChartFiles;
use super::deployers::Deployers;
use super::deployment::{Deployment, Evidence};
use super::survey::{Contents, MANIFEST};
use super::vocabulary::Vocabulary;
use crate::dialect::{self, name_words};
use crate::source::{FileId, is_yaml, paths};

/// What marks a sample or a fixture among charts, besides what marks one anywhere.
const SAMPLE_WORDS: &[&str] = &["lint", "schema"];
const SAMPLE_DIRECTORIES: &[&str] = &["unittests", "crds"];
/// Words in the name of a file that every environment reads.
const SHARED_WORDS: &[&str] = &["common", "shared", "global", "globals", "default", "defaults", "base", "all"];
/// Files of Helm and of the tools around it.
const OTHER_FILES: &[&str] = &["chart", "requirements", "helmfile", "kustomization", "fleet", "secrets", "secret"];
/// How far above a chart a file of values may branch off, unless it is named after the chart.
const UP: usize = 2;

/// The parts of `path` below where it leaves the way to `directory`, in lower case.
fn own_parts(path: &Path, directory: &Path) -> Vec<String> {
    path.iter().skip(paths::shared_depth(path, directory)).map(|part| part.to_string_lossy().to_lowercase()).collect()
}

/// The form in which a path and a chart's name are compared.
fn spelling(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name_words(name).map(|word| word.strip_prefix("values").unwrap_or(word)).filter(|word| !word.is_empty())
}

pub fn is_sample(path: &Path, directory: &Path) -> bool {
    let parts = own_parts(path, directory);
    let Some((name, directories)) = parts.split_last() else { return false };
    dialect::is_sample(&Vec::from_iter(parts.iter().map(String::as_str)))
        || parts.iter().flat_map(|part| words(part)).any(|word| SAMPLE_WORDS.contains(&word))
        || directories.iter().any(|part| SAMPLE_DIRECTORIES.contains(&&**part))
        // An environment may be called `test`, but then it lies among the others.
        || directories.first().is_some_and(|first| first == "test")
        || name.ends_with("_test.yaml")
}

fn is_shared(path: &Path, directory: &Path) -> bool {
    let parts = own_parts(path, directory);
    parts.iter().rev().take(2).any(|part| words(part).next().is_some_and(|word| SHARED_WORDS.contains(&word)))
}

pub fn is_manifest(text: &str) -> bool {
    ["apiVersion:", "kind:"].iter().all(|key| text.lines().any(|line| line.starts_with(key)))
}

/// What ties a file to a chart. The looser the tie, the more of what the file sets must be the chart's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    Inside,
    /// Its path has the chart's name in it.
    Name,
    /// It lies near, and is in no chart and named after none.
    Nearness,
}

/// The YAML files of a revision, sorted so that a chart finds its own without looking at the others.
pub struct Candidates<'a> {
    contents: &'a Contents<'a>,
    of_chart: HashMap<&'a Path, Vec<(&'a Path, Tie)>>,
    /// Those that only nearness can tie to a chart, in order.
    loose: Vec<&'a Path>,
}

impl<'c> Candidates<'c> {
    pub fn new(contents: &'c Contents<'c>) -> Self {
        let mut all = Self { contents, of_chart: HashMap::new(), loose: Vec::new() };
        let paths = || contents.survey.paths.iter().map(|path| &**path).filter(|_| !contents.charts.is_empty());
        // With or without pools.
        let homes: HashSet<&Path> = paths().filter(|path| path.ends_with(MANIFEST)).filter_map(Path::parent).collect();
        let mut by_name: HashMap<String, Vec<&Path>> = HashMap::new();
        for &chart in contents.charts.keys() {
            let name = spelling(&chart.file_name().unwrap_or_default().to_string_lossy());
            by_name.entry(name).or_default().push(chart);
        }
        let lengths = crate::text::distinct(by_name.keys().map(String::len));
        for path in paths().filter(|path| is_yaml(path)) {
            if let Some(home) = path.ancestors().find(|above| homes.contains(above)) {
                all.of_chart.entry(home).or_default().push((path, Tie::Inside));
                continue;
            }
            let text = spelling(&path.to_string_lossy());
            let spans = lengths.iter().flat_map(|length| (0..text.len()).map(move |start| start..start + length));
            let mut is_loose = text.contains("values");
            for (name, charts) in spans.filter_map(|span| by_name.get_key_value(text.get(span)?)) {
                let is_named = |chart: &&&Path| own_parts(path, chart).iter().any(|it| spelling(it).contains(name));
                for &chart in charts.iter().filter(is_named) {
                    all.of_chart.entry(chart).or_default().push((path, Tie::Name));
                    is_loose = false;
                }
            }
            all.loose.extend(is_loose.then_some(path));
        }
        all
    }

    /// One for each file of the values of `plain`'s chart that none of `deployed` uses, over the files that all share.
    pub fn deployments<'a>(
        &self,
        plain: &Deployment<'a>,
        vocabulary: &Vocabulary,
        deployed: &[Deployment],
        deployers: &Deployers,
    ) -> Vec<Deployment<'a>> {
        let (directory, sources) = (plain.directory, self.contents.files.sources);
        let mut tied = self.tied_to(directory);
        tied.retain(|(path, _)| !deployers.give_to_another(path, directory));
        let found = tied.into_iter().filter_map(|(path, tie)| self.values_file(path, tie, directory, vocabulary));
        let path = |file: FileId| &*sources[file].path;
        let (mut shared, single): (Vec<_>, Vec<_>) = found.partition(|&file| is_shared(path(file), directory));
        shared.sort_by_key(|&file| path(file).components().count());

        // A shared file reaches the files in and below its directory, or else all.
        let mut by_reach: HashMap<Option<&Path>, Vec<usize>> = HashMap::new();
        for (at, home) in shared.iter().map(|&file| sources[file].directory()).enumerate() {
            by_reach.entry(Some(home).filter(|&it| it != directory && !is_shared(it, directory))).or_default().push(at);
        }
        let mut is_alone = vec![true; shared.len()];
        let mut stacks = Vec::new();
        for file in single {
            let reaches = path(file).ancestors().map(Some).chain([None]);
            let mut layers = Vec::from_iter(reaches.filter_map(|reach| by_reach.get(&reach)).flatten().copied());
            layers.sort_unstable();
            layers.iter().for_each(|&at| is_alone[at] = false);
            stacks.push((Vec::from_iter(layers.into_iter().map(|at| shared[at])), file));
        }
        // A shared file that lies under no other is an environment itself, as in `prod/common.yaml`.
        stacks
            .extend(shared.iter().zip(is_alone).filter(|(_, is_alone)| *is_alone).map(|(&file, _)| (Vec::new(), file)));

        let used: HashSet<FileId> = deployed.iter().flat_map(|deployment| deployment.values.iter().copied()).collect();
        let deployment = |(layers, file): (Vec<FileId>, FileId)| {
            let mut deployment = Deployment::new(directory, plain.chart, Evidence::ValuesFile);
            layers.into_iter().chain([file]).for_each(|file| deployment.add_file(file));
            Deployment { environment: Some(sources.display(path(file))), ..deployment }
        };
        stacks.into_iter().filter(|(_, file)| !used.contains(file)).map(deployment).collect()
    }

    /// In the order of their paths.
    fn tied_to(&self, directory: &Path) -> Vec<(&'c Path, Tie)> {
        let top = directory.ancestors().take(1 + UP).last().unwrap_or(directory);
        let near = self.loose[self.loose.partition_point(|&path| path < top)..].iter();
        let mut tied = self.of_chart.get(directory).cloned().unwrap_or_default();
        tied.extend(near.take_while(|path| path.starts_with(top)).map(|&path| (path, Tie::Nearness)));
        tied.sort_by_key(|&(path, _)| path);
        tied.dedup();
        tied
    }

    fn values_file(&self, path: &Path, tie: Tie, directory: &Path, vocabulary: &Vocabulary) -> Option<FileId> {
        let (parts, files) = (own_parts(path, directory), self.contents.files);
        let stem = parts.last()?.split('.').next()?;
        if path == directory.join("values.yaml")
            || stem.is_empty()
            || OTHER_FILES.contains(&stem)
            || is_sample(path, directory)
        {
            return None;
        }
        let is_called_values = parts.iter().any(|part| part.contains("values"));
        let percent_needed = match tie {
            Tie::Inside if is_called_values => 0,
            Tie::Inside => 50,
            Tie::Name => 60,
            Tie::Nearness if is_called_values => 100,
            Tie::Nearness => return None,
        };
        let file = files.read(path).filter(|&file| !is_manifest(&files.sources[file].text))?;
        let keys = files.keys(file);
        let needed = (percent_needed * keys.len()).div_ceil(100).max(1);
        let is_telling = tie == Tie::Inside || keys.iter().any(|key| key != "global");
        let fits = is_telling && keys.iter().filter(|key| vocabulary.has(key)).nth(needed - 1).is_some();
        // A file that has been emptied still stands for its environment.
        let is_blank = keys.is_empty() && percent_needed == 0;
        (fits && !keys.iter().any(|key| key == "sops") || is_blank).then_some(file)
    }
}

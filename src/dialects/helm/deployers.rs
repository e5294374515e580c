//! The deployments that Argo CD's Applications and Flux's HelmReleases make of a chart.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::chart::{Chart, ChartFiles, Release};
use super::deployment::{Deployment, Evidence};
use super::survey::Contents;
use super::{inline, values_files};
use crate::manifest::gitops::{self, Deployer, Tool};
use crate::source::paths;
use crate::syntax::Field;
use crate::text::{code, may_be_template};

const GENERATED: &str = "a generator or a template fills in part of this object, and iglint does not know those values";
const PATCHED: &str = "iglint does not evaluate `postRenderers`; check the output of `flux build`";
const FROM_CLUSTER: &str = "iglint does not read `valuesFrom`; name the file of values in .iglint.yaml";
const FROM_ELSEWHERE: &str = "iglint does not evaluate plugins or `fileParameters`; name the values in .iglint.yaml";

/// A generator's parameter, a variable or a `*` in the name of a file of values.
static WILDCARD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{.*?\}\}|\$\{.*?\}|\*+").expect("the pattern is valid"));

fn home<'a>(deployer: &Deployer, contents: &Contents<'a>) -> &'a Path {
    contents.files.sources[deployer.root.span.file].directory()
}

/// The directories that may be the chart which `source` deploys.
pub fn directories(deployer: &Deployer, source: Field, contents: &Contents) -> Vec<PathBuf> {
    let path = deployer.path(source).filter(|_| deployer.tool != Tool::Kustomization);
    path.map(|path| gitops::places(path, home(deployer, contents), contents.files.snapshot)).unwrap_or_default()
}

/// The deployers of a revision, sorted so that a chart finds its own without looking at the others.
#[derive(Default)]
pub struct Deployers<'a> {
    of_directory: HashMap<PathBuf, Vec<(&'a Deployer, Field<'a>)>>,
    /// Those that name no chart, by their names.
    patches: HashMap<&'a str, Vec<&'a Deployer>>,
    /// For a file of values that is named as `$source/…`: the [`directories`] of each source that takes it.
    takers: HashMap<PathBuf, Vec<Vec<PathBuf>>>,
}

impl<'d> Deployers<'d> {
    pub fn new(contents: &'d Contents) -> Self {
        let mut all = Self::default();
        for deployer in &contents.deployers {
            if let Some(name) = deployer.name().str().filter(|_| names_no_chart(deployer)) {
                all.patches.entry(name).or_default().push(deployer);
            }
            for source in deployer.sources() {
                let directories = directories(deployer, source, contents);
                let written = value_files(deployer, source).filter_map(Field::str).filter_map(in_source);
                for path in written.flat_map(|it| gitops::places(it, home(deployer, contents), contents.files.snapshot))
                {
                    all.takers.entry(path).or_default().push(directories.clone());
                }
                directories.into_iter().for_each(|it| all.of_directory.entry(it).or_default().push((deployer, source)));
            }
        }
        all
    }

    /// Whether the file of values at `path` is given to a chart other than the one in `directory`.
    pub fn give_to_another(&self, path: &Path, directory: &Path) -> bool {
        self.takers.get(path).into_iter().flatten().any(|charts| charts.iter().all(|chart| chart != directory))
    }

    pub fn deployments<'a>(&self, directory: &'a Path, chart: &'a Chart, contents: &Contents) -> Vec<Deployment<'a>> {
        let sources = contents.files.sources;
        let is_real = |deployer: &Deployer| {
            let file = &sources[deployer.root.span.file];
            // Applications are often the templates of another chart.
            let parent = file.directory().parent().filter(|_| file.directory().ends_with("templates"));
            !values_files::is_sample(parent.unwrap_or(&file.path), directory)
        };
        let mut all: Vec<(Deployment, &Deployer)> = Vec::new();
        for &(deployer, source) in self.of_directory.get(directory).into_iter().flatten().filter(|it| is_real(it.0)) {
            let mut own = read(Deployment::new(directory, chart, Evidence::Deployer), deployer, source, contents);
            let namesakes = deployer.name().str().and_then(|name| self.patches.get(name)).into_iter().flatten();
            let patches = Vec::from_iter(namesakes.copied().filter(|patch| patch.tool == deployer.tool));
            // Which patches Kustomize combines is not worked out.
            own.iter_mut().for_each(|deployment| deployment.is_complete &= patches.is_empty());
            for (patch, base) in patches.into_iter().filter_map(|patch| Some((patch, own.first()?))) {
                let patched = patch.sources().into_iter().flat_map(|it| read(base.clone(), patch, it, contents));
                all.extend(patched.map(|it| (Deployment { release: base.release.clone(), ..it }, patch)));
            }
            all.extend(own.into_iter().map(|deployment| (deployment, deployer)));
        }
        let mut counts: HashMap<String, usize> = HashMap::new();
        all.iter().filter_map(|(it, _)| it.environment.clone()).for_each(|name| *counts.entry(name).or_default() += 1);
        for (at, (deployment, deployer)) in all.iter_mut().enumerate() {
            if let Some(name) = deployment.environment.as_mut().filter(|name| counts.get(*name) > Some(&1)) {
                *name =
                    format!("{name}#{}", inline::written(deployer.name(), sources).unwrap_or_else(|| at.to_string()));
            }
        }
        all.into_iter().map(|(deployment, _)| deployment).collect()
    }
}

/// Such an object is a patch of the one that has its name.
fn names_no_chart(deployer: &Deployer) -> bool {
    let names_nothing = |source: &Field| ["path", "chart"].iter().all(|key| source.child(key).is_absent());
    deployer.spec().child("chartRef").is_absent() && deployer.sources().iter().all(names_nothing)
}

/// One deployment, or one for each file that a generated name may stand for.
fn read<'a>(mut plain: Deployment<'a>, deployer: &Deployer, source: Field, contents: &Contents) -> Vec<Deployment<'a>> {
    let (files, sources) = (contents.files, contents.files.sources);
    let own = sources.origin(deployer.root.span).file;
    let (path, spec, helm) = (&sources[own].path, deployer.spec(), source.child("helm"));
    let is_generated = deployer.tool == Tool::ApplicationSet || own != deployer.root.span.file;
    let gaps = [
        (is_generated, GENERATED),
        (spec.child("valuesFrom").items().next().is_some(), FROM_CLUSTER),
        (spec.child("postRenderers").items().next().is_some(), PATCHED),
        (source.child("plugin").is_set() || helm.child("fileParameters").is_set(), FROM_ELSEWHERE),
    ];
    gaps.into_iter().filter(|(applies, _)| *applies).for_each(|(_, reason)| plain.add_gap(path, reason));
    plain.release = release(deployer, source);
    // A path that fits only from below the top of this repository may be meant for another.
    if let Some(top) =
        files.snapshot.ancestors(plain.directory).last().filter(|top| files.snapshot.revision.is_root(top))
    {
        let place = deployer.path(source).map(|path| paths::normalise(&top.join(path.trim_start_matches('/'))));
        plain.is_complete &= place.is_none_or(|place| place == plain.directory);
    }

    // Each file, and whether it is one of several that a generator chooses from.
    let mut listed = Vec::new();
    for written in value_files(deployer, source).filter_map(|item| inline::written(item, sources)) {
        let places = places(&written, deployer, plain.directory, contents);
        let (is_choice, known) = (may_be_template(&written), listed.len());
        if WILDCARD.is_match(&written) {
            let found = places.iter().flat_map(|place| matching(place, contents)).filter_map(|it| files.read(it));
            listed.extend(found.map(|file| (file, is_choice)));
        } else {
            listed.extend(places.iter().find_map(|place| files.read(place)).map(|file| (file, false)));
        }
        let may_be_missing = is_choice && is_generated
            || helm.child("ignoreMissingValueFiles").bool() == Some(true) && !written.contains("://");
        if listed.len() == known && !may_be_missing {
            plain.add_gap(path, format!("its file of values {} is not in this repository", code(&written)));
        }
    }
    let fixed: HashSet<_> = listed.iter().filter(|(_, is_choice)| !is_choice).map(|(file, _)| *file).collect();
    listed.retain(|(file, is_choice)| !is_choice || !fixed.contains(file));
    let choices = crate::text::distinct(listed.iter().filter(|(_, is_choice)| *is_choice).map(|(file, _)| *file));
    let deployment = |choice: Option<_>| {
        let mut deployment = plain.clone();
        let taken = listed.iter().filter(|(file, is_choice)| !is_choice || Some(*file) == choice);
        taken.for_each(|(file, _)| deployment.add_file(*file));
        inline::add(&mut deployment, deployer, source, is_generated, sources);
        deployment.values.extend([own].into_iter().chain(choice));
        Deployment { environment: Some(sources.display(&sources[choice.unwrap_or(own)].path)), ..deployment }
    };
    if choices.is_empty() { vec![deployment(None)] } else { choices.into_iter().map(Some).map(deployment).collect() }
}

fn release(deployer: &Deployer, source: Field) -> Release {
    let known = |field: Field| field.str().filter(|text| !may_be_template(text)).map(str::to_owned);
    let (spec, name) = (deployer.spec(), known(deployer.name()).filter(|_| deployer.tool != Tool::ApplicationSet));
    if deployer.tool != Tool::HelmRelease {
        let given = source.get("helm.releaseName");
        let name = if given.is_absent() { name } else { known(given) };
        return Release { name, namespace: known(spec.get("destination.namespace")) };
    }
    let target = known(spec.child("targetNamespace"));
    let default = name.map(|name| target.iter().map(|target| format!("{target}-")).chain([name]).collect());
    let namespace = target.or_else(|| known(Field::new(&deployer.root).get("metadata.namespace")));
    Release { name: known(spec.child("releaseName")).or(default), namespace }
}

fn value_files<'a>(deployer: &Deployer, source: Field<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    source.get(if deployer.tool == Tool::HelmRelease { "valuesFiles" } else { "helm.valueFiles" }).items()
}

/// The path in `$source/path`.
fn in_source(written: &str) -> Option<&str> {
    Some(written.strip_prefix('$')?.split_once('/')?.1)
}

/// Argo CD's paths start at the chart, unless they start with `/` or `$source/`. Flux's start at the top.
fn places(written: &str, deployer: &Deployer, chart: &Path, contents: &Contents) -> Vec<PathBuf> {
    let snapshot = contents.files.snapshot;
    let of_source = in_source(written);
    if of_source.is_some() || written.starts_with('/') || deployer.tool == Tool::HelmRelease {
        return gitops::places(of_source.unwrap_or(written), home(deployer, contents), snapshot);
    }
    let place = paths::normalise(&chart.join(written));
    Vec::from_iter(snapshot.ancestors(chart).last().filter(|top| place.starts_with(top)).map(|_| place.clone()))
}

/// The files whose path is `pattern`, with any text for each action and `*`.
pub fn matching<'a>(pattern: &Path, contents: &Contents<'a>) -> Vec<&'a PathBuf> {
    let text = paths::with_slashes(pattern);
    let literals = Vec::from_iter(WILDCARD.split(&text).map(regex::escape));
    let fixed = pattern.ancestors().find(|above| !above.to_string_lossy().contains(['{', '*']));
    let Some((fixed, whole)) = fixed.zip(Regex::new(&format!("^{}$", literals.join("[^/]*"))).ok()) else {
        return Vec::new();
    };
    contents.survey.below(fixed).filter(|path| whole.is_match(&paths::with_slashes(path))).collect()
}

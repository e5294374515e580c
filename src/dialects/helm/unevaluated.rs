//! Names what bears on a chart's pools and is not evaluated: remote charts, helmfile and Terraform.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::chart::{Chart, ChartFiles, Layer};
use super::deployers;
use super::deployment::Deployment;
use super::survey::Contents;
use super::values_files::{is_manifest, is_sample};
use super::vocabulary::Vocabulary;
use crate::kubernetes::karpenter::{GROUPS, may_hold_other_class};
use crate::manifest::gitops::Tool;
use crate::source::{FileId, SourceFile, Unchecked, is_yaml, paths};
use crate::syntax::{Entry, Field, yaml};
use crate::text::{self, code};

const REMOTE: &str =
    "it gives node pools to a chart that is not in this repository; check the output of `helm template`";
const MISSING: &str = "it gives node pools to a dependency that is packed or is not in this repository; check the \
                       output of `helm template`";
const WHOLE: &str =
    "its values hold whole pools or classes, which iglint does not read; check the output of `helm template`";
const HELMFILE: &str = "iglint does not read the values that helmfile gives a chart; name them in .iglint.yaml";
const TERRAFORM: &str = "iglint does not read the values that Terraform gives a chart; name them in .iglint.yaml";

static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:\{\{[^}\n]*\}\}|\$\{[^}\n]*\}|[A-Za-z0-9_./*-])+\.(?:ya?ml|gotmpl|tpl|tftpl)";
    Regex::new(name).expect("the pattern is valid")
});

/// Whether values, or the object that holds them, plainly describe pools or classes.
pub fn holds_pools(values: &str) -> bool {
    let keys = values.lines().filter_map(|line| line.trim_end().strip_suffix(':')).map(text::fold);
    let (mut has_group, mut has_machine) = (false, false);
    for key in keys {
        has_group |= key.contains("nodepool") || key.contains("nodeclass");
        has_machine |=
            ["requirements", "instance", "selectorterms", "disruption"].iter().any(|word| key.contains(word));
    }
    has_group && has_machine || holds_objects(values)
}

fn holds_objects(values: &str) -> bool {
    GROUPS.iter().any(|group| values.contains(&format!("apiVersion: {group}/"))) || may_hold_other_class(values)
}

/// The files of `chart`'s values that a helmfile or a Terraform file names.
fn values_named_in<'a>(file: &SourceFile, chart: &Chart, contents: &Contents<'a>) -> Vec<&'a PathBuf> {
    let (files, text) = (contents.files, file.text.replace("${path.module}/", "").replace("${path.root}/", ""));
    let words = Vocabulary::new(chart, files);
    let places = FILE_NAME.find_iter(&text).map(|written| paths::normalise(&file.directory().join(written.as_str())));
    let fits = |path: &&PathBuf| files.read(path).is_some_and(|it| words.is_used_by(&Layer::File(it), files));
    places.flat_map(|place| deployers::matching(&place, contents)).filter(fits).collect()
}

/// The files of the values of the chart in `directory` that give pools to a dependency which is not rendered.
fn values_for_missing(directory: &Path, contents: &Contents, deployments: &[Deployment]) -> Vec<FileId> {
    let (files, sources, chart) = (contents.files, contents.files.sources, contents.charts.get(directory));
    let missing = chart.map_or_else(|| Chart::missing_from(directory, files), Chart::missing_dependencies);
    if missing.is_empty() {
        return Vec::new();
    }
    let is_values = |path: &&PathBuf| {
        let own = path.strip_prefix(directory).unwrap_or(path);
        let is_named = is_yaml(path) && own.to_string_lossy().contains("values");
        is_named && !own.starts_with("templates") && !own.starts_with("charts") && !is_sample(path, directory)
    };
    let inside = contents.survey.below(directory).filter(is_values).filter_map(|path| files.read(path));
    let deployed = deployments.iter().filter(|it| it.directory == directory).flat_map(|it| it.values.iter().copied());
    // A declaration has the dependency's alias, and the name of a packed one ends in its version.
    let is_missing = |key: &str| {
        let words = |span| sources.text(span).split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        missing.iter().any(|(name, span)| name.starts_with(&format!("{key}-")) || words(*span).any(|it| it == key))
    };
    let gives_pools = |file: &FileId| {
        let text = &sources[*file].text;
        let is_given = |entry: &Entry| is_missing(&entry.key) && holds_pools(sources.text(entry.value.span));
        let documents = || yaml::parse(*file, text, 0..text.len()).documents;
        // Without a template that yields pools, whatever pools the values hold are for a dependency.
        !is_manifest(text)
            && holds_pools(text)
            && (chart.is_none() || documents().iter().flat_map(|it| it.root.entries()).any(is_given))
    };
    text::distinct(inside.chain(deployed)).into_iter().filter(gives_pools).collect()
}

pub fn of(contents: &Contents, deployments: &[Deployment]) -> Vec<Unchecked> {
    let (sources, mut found) = (contents.files.sources, Vec::new());
    let mut add =
        |path: &Path, reason: &str| found.push(Unchecked { path: path.to_owned(), reason: reason.to_owned() });
    for deployer in contents.deployers.iter().filter(|deployer| deployer.tool != Tool::Kustomization) {
        let is_chart = |directory: &PathBuf| contents.charts.contains_key(&**directory);
        let is_local = |source| deployers::directories(deployer, source, contents).iter().any(is_chart);
        let is_remote = |source| deployer.path(source).is_none() && source.child("chart").is_set();
        let own = deployer.sources();
        if own.iter().copied().any(is_local) {
            continue;
        }
        let (path, text) = (&sources[deployer.root.span.file].path, sources.text(deployer.root.span));
        let has_values = |source: &Field| deployer.tool == Tool::HelmRelease || source.child("helm").is_set();
        if own.iter().copied().any(is_remote) && holds_pools(text) {
            add(path, REMOTE);
        } else if own.iter().any(has_values) && holds_objects(text) {
            add(path, WHOLE);
        }
    }
    for (name, span) in contents.charts.values().flat_map(Chart::missing_dependencies) {
        let reason =
            format!("its dependency {} is packed or is not in this repository, and is not rendered", code(&name));
        add(&sources[span.file].path, &reason);
    }
    for directory in &contents.directories {
        values_for_missing(directory, contents, deployments).into_iter().for_each(|it| add(&sources[it].path, MISSING));
    }
    if contents.charts.is_empty() {
        return found;
    }
    let rendered: HashSet<&Path> =
        deployments.iter().flat_map(Deployment::files).map(|it| &*sources[it].path).collect();
    for path in &contents.survey.paths {
        let reason = match path.extension() {
            Some(ending) if ending == "tf" => TERRAFORM,
            _ if path.iter().rev().take(2).any(|part| part.to_string_lossy().starts_with("helmfile")) => HELMFILE,
            _ => continue,
        };
        let chart_named = |line: &str| {
            let value = line.trim_start_matches([' ', '-']).strip_prefix("chart").unwrap_or_default();
            let name = value.trim_end_matches(['"', '\'', '/', ' ']).rsplit_once('/').map(|(_, name)| name);
            let is_local = value.contains("./") || value.contains("path.") || value.contains("charts/");
            let name = name.filter(|_| is_local)?;
            contents.charts.iter().find(|(directory, _)| directory.ends_with(name))
        };
        if contents.files.snapshot.claimed(path, sources).is_some_and(|file| !sources[file].text.contains("chart")) {
            continue;
        }
        let snapshot = Some(contents.files.snapshot).filter(|it| contents.files.boundary().keeps(path, it));
        let Some(file) = snapshot.and_then(|snapshot| snapshot.context_file(path)) else { continue };
        let charts = Vec::from_iter(file.text.lines().filter_map(chart_named));
        let values = charts.iter().flat_map(|(_, chart)| values_named_in(&file, chart, contents));
        let unread =
            values.filter(|path| !rendered.contains(path.as_path())).chain((!charts.is_empty()).then_some(path));
        text::distinct(unread).into_iter().for_each(|path| add(path, reason));
    }
    found.extend(contents.files.refusals());
    found
}

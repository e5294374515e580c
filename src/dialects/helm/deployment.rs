//! The deployments of each chart: those that the settings give, or else those that the repository shows.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::chart::{Chart, Layer, Release};
use super::deployers::Deployers;
use super::survey::{Contents, MANIFEST};
use super::values_files::Candidates;
use super::vocabulary::Vocabulary;
use crate::config::{Config, TemplateSettings, ValueLayer};
use crate::source::{FileId, Span, Unchecked};

/// What says that a deployment exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Settings,
    Deployer,
    ValuesFile,
    /// Nothing does, so the chart's own values stand for it.
    Defaults,
}

#[derive(Clone)]
pub struct Deployment<'a> {
    pub chart: &'a Chart,
    pub directory: &'a Path,
    pub environment: Option<String>,
    pub evidence: Evidence,
    pub layers: Vec<Layer>,
    pub release: Release,
    /// The files that give it values, apart from the chart's. The last is the one most its own.
    pub values: Vec<FileId>,
    /// The comments that mention iglint in values that are written as a string.
    pub comments: Vec<Span>,
    /// Whether nothing else can add values.
    pub is_complete: bool,
    pub gaps: Vec<Unchecked>,
}

impl<'a> Deployment<'a> {
    pub fn new(directory: &'a Path, chart: &'a Chart, evidence: Evidence) -> Self {
        let (environment, layers, release, values, comments, gaps) = Default::default();
        let is_complete = matches!(evidence, Evidence::Settings | Evidence::Deployer);
        Self { chart, directory, environment, evidence, layers, release, values, comments, is_complete, gaps }
    }

    pub fn add_file(&mut self, file: FileId) {
        self.layers.push(Layer::File(file));
        self.values.push(file);
    }

    /// Says that values come from somewhere that cannot be read.
    pub fn add_gap(&mut self, path: &Path, reason: impl Into<String>) {
        self.is_complete = false;
        self.gaps.push(Unchecked { path: path.to_owned(), reason: reason.into() });
    }

    /// Whether its real values are out of sight, so that little but the chart's defaults stands for them.
    pub fn rests_on_defaults(&self) -> bool {
        !self.is_complete && !self.layers.iter().any(|layer| matches!(layer, Layer::File(_)))
    }

    /// All that its output depends on.
    pub fn files(&self) -> Vec<FileId> {
        [self.chart.file_ids(), self.values.clone()].concat()
    }
}

pub fn all<'a>(contents: &'a Contents, config: &Config) -> Vec<Deployment<'a>> {
    let subcharts: HashSet<PathBuf> = contents.charts.values().flat_map(Chart::subcharts).collect();
    let (deployers, candidates) = (Deployers::new(contents), Candidates::new(contents));
    let mut all = Vec::new();
    for (&directory, chart) in &contents.charts {
        let (is_subchart, words) = (subcharts.contains(directory), Vocabulary::new(chart, contents.files));
        // An override may name the chart's directory, or only its templates.
        let places = chart.templates().into_iter().filter(|path| path.starts_with(directory.join("templates")));
        let mut settings = places.chain([directory.join(MANIFEST)]).map(|path| config.settings_for(&path));
        let settings = settings.find(|settings| settings.template.has_values());
        let settings = settings.unwrap_or_else(|| config.settings_for(&directory.join(MANIFEST)));
        let plain = Deployment::new(directory, chart, Evidence::Settings);
        let mut own = Vec::new();
        if !is_subchart && settings.template.has_values() {
            own = configured(&plain, &settings.template, contents);
            // The values may be meant for another chart, or for a kOps template.
            if !own.iter().flat_map(|it| &it.layers).any(|layer| words.is_used_by(layer, contents.files)) {
                own.clear();
            }
        }
        if own.is_empty() && settings.discover != Some(false) {
            own = deployers.deployments(directory, chart, contents);
            if !is_subchart {
                own.extend(candidates.deployments(&plain, &words, &own, &deployers));
            }
        }
        if own.is_empty() && !is_subchart {
            let environment = Some(contents.files.sources.display(&directory.join("values.yaml")));
            own.push(Deployment { environment, ..Deployment::new(directory, chart, Evidence::Defaults) });
        }
        all.extend(own);
    }
    all
}

fn configured<'a>(plain: &Deployment<'a>, settings: &TemplateSettings, contents: &Contents) -> Vec<Deployment<'a>> {
    let read =
        |layer: &ValueLayer| Vec::from_iter(layer.values.iter().flat_map(|path| contents.files.read_given(path)));
    let add = |deployment: &mut Deployment, layer: &ValueLayer, files: &[FileId]| {
        files.iter().for_each(|&file| deployment.add_file(file));
        for (texts, is_string) in [(&layer.set, false), (&layer.set_string, true)] {
            deployment.layers.extend(texts.iter().map(|text| Layer::Set { text: text.clone(), is_string }));
        }
    };
    let (mut shared, of_flags) = (plain.clone(), read(&settings.flags));
    add(&mut shared, &settings.shared, &read(&settings.shared));
    let mut all = Vec::from_iter(settings.environments.is_empty().then(|| shared.clone()));
    for (name, own) in settings.environments.iter() {
        let files = read(own);
        // An environment whose files the base lacks is new.
        if own.values.is_empty() || !files.is_empty() {
            let mut deployment = Deployment { environment: Some(name.clone()), ..shared.clone() };
            add(&mut deployment, own, &files);
            all.push(deployment);
        }
    }
    all.iter_mut().for_each(|deployment| add(deployment, &settings.flags, &of_flags));
    all
}

//! Renders both revisions, one pass at a time. In a pass, each template has at most one environment.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::deployments::{Deployment, Deployments};
use super::inputs::{Files, Inputs};
use super::output::Job;
use crate::config::TemplateSettings;
use crate::dialect::{Analysis, Environment, Input};
use crate::dialects::kops::manifest::Manifest;
use crate::source::{FileId, Snapshot, Unchecked};

const MAY_BE_COMBINED: &str = "it may be given together with another file of values, so what it sets is unknown there; \
                               name the files in `environments` in .iglint.yaml";

pub struct Renderer<'a> {
    input: &'a Input<'a>,
    deployments: &'a Deployments,
    /// The environments that were found for each pass, with their templates.
    passes: Vec<Vec<(&'a Path, &'a Deployment)>>,
    /// Of the base and of the current revision.
    plans: [Option<Arc<Plan<'a>>>; 2],
    files: Files<'a>,
    environment: Option<&'a str>,
    pass: usize,
    /// The values files and snippets of each template of this pass.
    reads: HashMap<PathBuf, Vec<PathBuf>>,
    /// A template with the same inputs in both revisions has one manifest, and so is known to be untouched.
    done: HashMap<(FileId, Inputs), Option<Arc<Manifest>>>,
    /// Why the current revision's templates could not be rendered, and the environments that were found.
    pub analysis: Analysis,
}

/// What is worked out once for a revision, so that a pass looks only at its own templates.
#[derive(Default)]
struct Plan<'a> {
    /// The manifests that no pass replaces.
    kept: Vec<Arc<Manifest>>,
    /// The others.
    replaced: HashMap<&'a Path, Arc<Manifest>>,
    templates: HashMap<&'a Path, FileId>,
    /// The templates that the settings give values, by environment. The settings of each hold that environment alone.
    /// Those under `None` have no environments, and are in every pass.
    given: HashMap<Option<String>, Vec<(FileId, TemplateSettings)>>,
}

impl<'a> Plan<'a> {
    fn new(input: &Input<'a>, deployments: &Deployments, is_current: bool, manifests: &[Arc<Manifest>]) -> Self {
        let Input { sources, config, base_config, .. } = *input;
        let (mut plan, mut replaced) = (Self::default(), HashSet::new());
        for &template in &deployments.templates[usize::from(is_current)] {
            let path = &*sources[template].path;
            plan.templates.insert(path, template);
            let settings = &config.settings_for(path).template;
            if !settings.has_values() {
                continue;
            }
            replaced.insert(path);
            // Settings that only now describe the template, or an environment, are the best guess for the base too.
            let old = (!is_current).then(|| base_config.settings_for(path));
            let old = old.as_ref().map(|old| &old.template);
            let old =
                old.filter(|old| old.has_values() && old.environments.is_empty() == settings.environments.is_empty());
            let mut named = HashSet::new();
            for (name, settings) in old.into_iter().chain([settings]).flat_map(each_environment) {
                if named.insert(name) {
                    plan.given.entry(name.map(str::to_owned)).or_default().push((template, settings));
                }
            }
        }
        for (path, own) in &deployments.of_template {
            replaced.extend(own.iter().flat_map(Deployment::reads).chain([path]).map(PathBuf::as_path));
        }
        // A snippet is checked where it is included.
        let is_snippet = |path: &Path| config.settings_for(path).template.snippets.iter().any(|s| path.starts_with(s));
        for manifest in manifests.iter().cloned() {
            let path = &*sources[manifest.file].path;
            if replaced.contains(path) {
                plan.replaced.insert(path, manifest);
            } else if replaced.is_empty() || !is_snippet(path) {
                plan.kept.push(manifest);
            }
        }
        plan
    }
}

/// The settings once for each environment, with that one alone; or once, if they have none.
fn each_environment(settings: &TemplateSettings) -> Vec<(Option<&str>, TemplateSettings)> {
    let shared = TemplateSettings { environments: Arc::default(), ..settings.clone() };
    if settings.environments.is_empty() {
        return vec![(None, shared)];
    }
    let alone = settings
        .environments
        .iter()
        .map(|own| TemplateSettings { environments: vec![own.clone()].into(), ..shared.clone() });
    settings.environments.iter().map(|(name, _)| Some(name.as_str())).zip(alone).collect()
}

impl<'a> Renderer<'a> {
    pub fn new(input: &'a Input<'a>, deployments: &'a Deployments) -> Self {
        let mut passes = Vec::new();
        for (template, own) in &deployments.of_template {
            for deployment in own {
                passes.resize(passes.len().max(deployment.pass + 1), Vec::new());
                passes[deployment.pass].push((&**template, deployment));
            }
        }
        let (plans, environment, pass, reads, done, analysis) = Default::default();
        Self { input, deployments, passes, plans, files: Files::new(input), environment, pass, reads, done, analysis }
    }

    /// How many passes the environments that were found need.
    pub fn passes(&self) -> usize {
        self.passes.len()
    }

    /// The files read so far are kept, so that a place in one is the same place in every environment.
    pub fn enter(&mut self, pass: usize, environment: Option<&'a str>) {
        (self.pass, self.environment, self.reads) = (pass, environment, HashMap::new());
        self.done = self.done.drain().filter(|((_, inputs), _)| inputs.environment.is_none()).collect();
    }

    /// The values files and snippets that bear on the template at `path` in this pass.
    pub fn reads(&self, path: &Path) -> Vec<PathBuf> {
        self.reads.get(path).cloned().unwrap_or_default()
    }

    /// The values files and snippets read so far, in either revision.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.files.paths().cloned()
    }

    /// `manifests`, with each template that has values replaced by its output. Call it for the current revision first,
    /// and with the same `manifests` in every pass.
    pub fn render(&mut self, snapshot: &Snapshot, manifests: &[Arc<Manifest>]) -> Vec<Arc<Manifest>> {
        let (input, deployments, sources) = (self.input, self.deployments, self.input.sources);
        let is_current = std::ptr::addr_eq(snapshot, input.current);
        let plan = || Arc::new(Plan::new(input, deployments, is_current, manifests));
        let plan = self.plans[usize::from(is_current)].get_or_insert_with(plan).clone();
        let mut all = plan.kept.clone();

        let names = [None].into_iter().chain(self.environment.map(|name| Some(name.to_owned())));
        for (template, settings) in names.filter_map(|name| plan.given.get(&name)).flatten() {
            let path = &sources[*template].path;
            let values = settings.layers(self.environment).flat_map(|layer| &layer.values);
            self.reads.entry(path.clone()).or_insert_with(|| values.chain(&settings.snippets).cloned().collect());
            if let Some(inputs) = self.files.inputs(snapshot, settings, self.environment, path) {
                all.extend(self.once(*template, inputs, &plan, is_current));
            }
        }

        let mut positions = HashMap::new();
        for (path, deployment) in self.passes.get(self.pass).cloned().unwrap_or_default() {
            self.reads.insert(path.to_owned(), deployment.reads().cloned().collect());
            let side = if is_current { &deployment.after } else { &deployment.before };
            let Some(found) = side else { continue };
            // One that takes all its manifests from snippets is read only when it is asked for.
            let known = plan.templates.get(path).copied();
            let Some(template) = known.or_else(|| self.files.read_all(snapshot, &[path.to_owned()]).pop()) else {
                continue;
            };
            let inputs = self.files.found(snapshot, found, &deployment.name);
            all.extend(self.once(template, inputs, &plan, is_current));
            if is_current {
                let Analysis { environments, unchecked, .. } = &mut self.analysis;
                let position = *positions.entry(deployment.name.as_str()).or_insert_with(|| {
                    environments.push(Environment {
                        name: deployment.name.clone(),
                        values: Vec::new(),
                        groups: Vec::new(),
                    });
                    environments.len() - 1
                });
                environments[position].values.extend(found.reads().cloned());
                let listed = |path: &PathBuf| Unchecked { path: path.clone(), reason: MAY_BE_COMBINED.to_owned() };
                unchecked.extend(found.possible.iter().map(listed));
            }
        }
        all
    }

    fn once(&mut self, template: FileId, inputs: Inputs, plan: &Plan, is_current: bool) -> Option<Arc<Manifest>> {
        let sources = self.input.sources;
        let as_written = plan.replaced.get(&*sources[template].path);
        let render = |(_, inputs): &(FileId, Inputs)| {
            Job { template, inputs, as_written, is_current, sources }.manifest(&mut self.analysis)
        };
        self.done.entry((template, inputs)).or_insert_with_key(render).clone()
    }
}

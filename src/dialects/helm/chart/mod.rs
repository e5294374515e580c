//! Renders the pools and classes of one chart with given values, as `helm template` does.

mod blanks;
mod load;
mod relevance;
#[cfg(test)]
mod tests;
mod values;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::source::{Entry, FileId, Sources, Span};
use crate::syntax::gotemplate::helm::{Job, Role, Scope, Template};
pub use crate::syntax::gotemplate::helm::{Parsed, Release, Rendering};
use crate::syntax::gotemplate::{RenderError, Values};
use crate::syntax::{Node, yaml};

/// One revision's files. Paths are absolute.
pub trait ChartFiles {
    fn read(&self, path: &Path) -> Option<FileId>;
    /// The files and directories directly in `directory`.
    fn list(&self, directory: &Path) -> Vec<Entry>;
    /// The scripts directly in `directory`, if `list` passes over them.
    fn scripts(&self, _directory: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
    /// Whether a path that `read` or `list` gave nothing for is there, but may not or cannot be read.
    fn is_refused(&self, _path: &Path) -> bool {
        false
    }
    fn sources(&self) -> &Sources;
}

/// Values that are laid over the chart's own. Later ones win.
#[derive(Clone)]
pub enum Layer {
    File(FileId),
    Tree(Node),
    Set { text: String, is_string: bool },
}

pub struct Chart {
    directory: PathBuf,
    manifest: FileId,
    /// The content of `Chart.yaml`.
    metadata: Node,
    defaults: Option<FileId>,
    /// Each is made of `defaults` once, for all deployments.
    default_tree: OnceCell<Option<Node>>,
    default_values: OnceCell<Result<Values, RenderError>>,
    templates: Vec<Template>,
    /// What `.Files` holds, if a template uses it. A file that cannot be read has no id.
    other_files: Vec<(String, Option<FileId>)>,
    subcharts: Vec<Subchart>,
    /// The dependencies that are packed or not in the repository.
    missing: Vec<(String, Span)>,
    /// Each file read.
    read: Vec<FileId>,
    /// Why it was not loaded in full, and so is not rendered.
    refusal: Option<RenderError>,
}

struct Subchart {
    /// Its alias, or its own name.
    name: String,
    /// Its entry among the parent's dependencies.
    declaration: Option<Node>,
    chart: Chart,
}

impl Chart {
    /// `None` unless the chart or a local subchart has a template that can yield a pool or a class.
    pub fn load(directory: &Path, files: &dyn ChartFiles) -> Option<Self> {
        let mut chart = load::chart(directory, files)?;
        let values = load::values_beside(directory, files);
        relevance::assign_roles(&mut chart, &values, files.sources()).then_some(chart)
    }

    /// The [missing dependencies](Self::missing_dependencies) of any chart, whatever its templates yield.
    pub fn missing_from(directory: &Path, files: &dyn ChartFiles) -> Vec<(String, Span)> {
        load::chart(directory, files).map(|chart| chart.missing_dependencies()).unwrap_or_default()
    }

    /// The templates that can yield a pool or a class.
    pub fn templates(&self) -> Vec<PathBuf> {
        self.gather(&|chart| {
            let wanted = chart.templates.iter().filter(|template| template.role == Role::Output);
            wanted.map(|template| chart.directory.join(&template.name)).collect()
        })
    }

    /// The files of the same templates.
    pub fn output_files(&self) -> Vec<FileId> {
        self.gather(&|chart| chart.templates.iter().filter(|it| it.role == Role::Output).map(|it| it.file).collect())
    }

    /// All that rendering may read. Equal ids and layers give equal output.
    pub fn file_ids(&self) -> Vec<FileId> {
        self.gather(&|chart| chart.read.clone())
    }

    /// The content of its own `values.yaml`.
    pub fn default_tree(&self, sources: &Sources) -> Option<&Node> {
        let (file, text) = self.defaults.map(|file| (file, &sources[file].text))?;
        let parse = || yaml::parse(file, text, 0..text.len()).documents.into_iter().next().map(|first| first.root);
        self.default_tree.get_or_init(parse).as_ref()
    }

    /// What `.Files` holds.
    pub fn other_files(&self) -> Vec<FileId> {
        self.gather(&|chart| chart.other_files.iter().filter_map(|(_, file)| *file).collect())
    }

    /// The directories of the local subcharts, at any depth.
    pub fn subcharts(&self) -> Vec<PathBuf> {
        self.gather(&|chart| chart.subcharts.iter().map(|subchart| subchart.chart.directory.clone()).collect())
    }

    /// The dependencies that are packed or not in the repository, and so are not rendered, each with the place that names it.
    pub fn missing_dependencies(&self) -> Vec<(String, Span)> {
        self.gather(&|chart| chart.missing.clone())
    }

    /// Without `is_complete`, others may add values, so a key that is missing or blank is printed as a placeholder.
    /// `if` and `default` still take it as blank: a fallback is as much the chart's default as a line of `values.yaml`.
    pub fn render(&self, layers: &[Layer], release: &Release, is_complete: bool, parsed: &Parsed) -> Rendering {
        self.try_render(layers, release, is_complete, false, parsed)
            .unwrap_or_else(|error| Rendering { outputs: Vec::new(), errors: vec![error] })
    }

    /// The output with the blocks that a missing or blank key skips.
    pub fn probe(&self, layers: &[Layer], release: &Release, parsed: &Parsed) -> Rendering {
        self.try_render(layers, release, false, true, parsed).unwrap_or_default()
    }

    fn try_render(
        &self,
        layers: &[Layer],
        release: &Release,
        is_complete: bool,
        is_probe: bool,
        parsed: &Parsed,
    ) -> Result<Rendering, RenderError> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let sources = parsed.sources;
        let given = values::of_layers(layers, self.manifest, sources)?;
        // A subchart's own defaults can turn it off, so conditions are read with every subchart on.
        let all = self.coalesce(given.clone(), None, &mut 0, sources)?;
        let switches = (&all, &all.part("tags"));
        let values =
            if self.subcharts.is_empty() { &all } else { &self.coalesce(given, Some(switches), &mut 0, sources)? };
        let mut scopes = Vec::new();
        self.add_scopes(self.name().to_owned(), Vec::new(), switches, &mut scopes);
        let lacks_definitions = !self.missing_dependencies().is_empty();
        let job = Job { scopes, values, release, is_open: !is_complete, is_probe, lacks_definitions };
        let mut rendering = job.render(parsed);
        if !is_complete && !is_probe {
            let templates = self.gather(&|chart| chart.templates.iter().map(|template| template.file).collect());
            let can_write = |key: &str| templates.iter().any(|&file| sources[file].text.contains(&format!("{key}:")));
            for (file, draft) in &mut rendering.outputs {
                *draft = blanks::fill(std::mem::take(draft), *file, &can_write, sources);
            }
        }
        Ok(rendering)
    }

    /// This chart, and each subchart that the values leave on.
    fn add_scopes<'a>(
        &'a self,
        path: String,
        keys: Vec<&'a str>,
        (values, tags): (&Values, &Values),
        scopes: &mut Vec<Scope<'a>>,
    ) {
        for subchart in self.subcharts.iter().filter(|subchart| subchart.is_enabled(values, tags)) {
            let (name, own) = (subchart.name.as_str(), values.part(&subchart.name));
            subchart.chart.add_scopes(
                format!("{path}/charts/{name}"),
                [&keys, &[name][..]].concat(),
                (&own, tags),
                scopes,
            );
        }
        let metadata = values::of_metadata(&self.metadata, keys.last().unwrap_or(&self.name()), keys.is_empty());
        scopes.push(Scope { path, keys, metadata, files: &self.other_files, templates: &self.templates });
    }

    fn name(&self) -> &str {
        text_of(&self.metadata, "name").unwrap_or_default()
    }

    /// What `own` finds in this chart and in those below it.
    fn gather<T>(&self, own: &dyn Fn(&Self) -> Vec<T>) -> Vec<T> {
        own(self).into_iter().chain(self.subcharts.iter().flat_map(|subchart| subchart.chart.gather(own))).collect()
    }
}

fn text_of<'a>(map: &'a Node, key: &str) -> Option<&'a str> {
    map.entry(key)?.value.as_str()
}

fn items_of<'a>(map: &'a Node, key: &str) -> &'a [Node] {
    map.entry(key).map_or(&[], |entry| entry.value.items())
}

//! Reads a chart's files, and those of its local subcharts.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Chart, ChartFiles, Subchart, items_of, text_of};
use crate::source::{Entry, FileId, Span, paths};
use crate::syntax::gotemplate::helm::{Role, Template};
use crate::syntax::gotemplate::{RenderError, RenderErrorKind};
use crate::syntax::{Node, Value, yaml};
use crate::text::{code, may_be_template};

// Aliases and `file://` let a few files stand for very many, so these three count a subchart each time that it is used.
const MAX_CHARTS: usize = 500;
const MAX_FILES: usize = 10_000;
const MAX_BYTES: usize = 64 << 20;
/// Subcharts inside one another, and directories inside a chart.
const MAX_DEPTH: usize = 16;

pub fn chart(directory: &Path, files: &dyn ChartFiles) -> Option<Chart> {
    let mut loader = Loader { files, parents: Vec::new(), charts: 0, entries: 0, bytes: 0, refusal: None };
    let chart = loader.chart(directory)?;
    Some(Chart { refusal: loader.refusal, ..chart })
}

/// Files such as `values-prod.yaml`, which may hold whole objects for a template to print.
pub fn values_beside(directory: &Path, files: &dyn ChartFiles) -> Vec<FileId> {
    let is_values = |name: &str| name.contains("values") && (name.ends_with(".yaml") || name.ends_with(".yml"));
    let found = files.list(directory).into_iter().filter(|entry| is_values(file_name(&entry.path)));
    found.filter_map(|entry| files.read(&entry.path)).collect()
}

struct Loader<'a> {
    files: &'a dyn ChartFiles,
    /// The `Chart.yaml` of each chart that is being loaded, outermost first.
    parents: Vec<FileId>,
    charts: usize,
    /// Files and directories.
    entries: usize,
    bytes: usize,
    /// The first reason why the chart cannot be rendered.
    refusal: Option<RenderError>,
}

impl Loader<'_> {
    /// Records why the chart that is being loaded is refused, unless `holds`.
    fn require(&mut self, holds: bool, cause: &dyn Fn() -> String) -> bool {
        if let Some(&manifest) = self.parents.last().filter(|_| !holds && self.refusal.is_none()) {
            self.refusal = Some(RenderError::new(RenderErrorKind::Limit, Span::new(manifest, 0..0), cause()));
        }
        holds
    }

    fn has_room(&mut self) -> bool {
        self.require(self.charts <= MAX_CHARTS, &|| format!("it has more than the limit of {MAX_CHARTS} subcharts"))
            && self.require(self.entries <= MAX_FILES, &|| format!("it has more than the limit of {MAX_FILES} files"))
            && self
                .require(self.bytes <= MAX_BYTES, &|| format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20))
    }

    fn open(&mut self, path: &Path, read: &mut Vec<FileId>) -> Option<FileId> {
        let file = (self.bytes <= MAX_BYTES).then(|| self.files.read(path))??;
        self.bytes += self.files.sources()[file].text.len();
        read.push(file);
        Some(file)
    }

    /// A file that, if it is there, the chart cannot do without.
    fn open_needed(&mut self, path: &Path, read: &mut Vec<FileId>) -> Option<FileId> {
        let file = self.open(path, read);
        self.require_readable(path);
        file
    }

    fn require_readable(&mut self, path: &Path) -> bool {
        let files = self.files;
        self.require(!files.is_refused(path), &|| format!("{} cannot be read", code(&files.sources().display(path))))
    }

    fn chart(&mut self, directory: &Path) -> Option<Chart> {
        let mut read = Vec::new();
        let manifest = self.open(&directory.join("Chart.yaml"), &mut read)?;
        let nests = || format!("its subcharts nest deeper than the limit of {MAX_DEPTH} levels");
        if !self.has_room()
            || !self.require(!self.parents.contains(&manifest), &|| "it depends on itself".to_owned())
            || !self.require(self.parents.len() <= MAX_DEPTH, &nests)
        {
            return None;
        }
        self.charts += usize::from(!self.parents.is_empty());
        self.parents.push(manifest);
        let sources = self.files.sources();
        let metadata = self.description(manifest);
        let defaults = self.open_needed(&directory.join("values.yaml"), &mut read);
        let requirements =
            self.open_needed(&directory.join("requirements.yaml"), &mut read).map(|it| self.description(it));
        let ignored = self.open(&directory.join(".helmignore"), &mut read);
        let ignored = patterns(directory, ignored.map_or("", |file| &sources[file].text));

        let name = |path: &Path| paths::with_slashes(path.strip_prefix(directory).unwrap_or(path));
        let (mut templates, mut other_files) = (Vec::new(), Vec::new());
        for path in self.walk(&directory.join("templates"), &ignored, &[], MAX_DEPTH) {
            let file = self.open_needed(&path, &mut read);
            templates.extend(file.map(|file| Template { name: name(&path), file, role: Role::Definitions }));
        }
        if templates.iter().any(|template| sources[template.file].text.contains(".Files")) {
            let special = ["templates", "charts", "Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json"];
            for path in self.walk(directory, &ignored, &special, MAX_DEPTH) {
                other_files.push((name(&path), self.open(&path, &mut read)));
            }
        }

        let declared = items_of(requirements.as_ref().unwrap_or(&metadata), "dependencies");
        let (subcharts, missing) = self.dependencies(directory, declared, manifest, &ignored);
        self.has_room();
        self.parents.pop();
        Some(Chart {
            directory: directory.to_owned(),
            manifest,
            metadata,
            defaults,
            default_tree: OnceCell::new(),
            default_values: OnceCell::new(),
            templates,
            other_files,
            subcharts,
            missing,
            read,
            refusal: None,
        })
    }

    /// The subcharts that can be read, and the names of the others.
    fn dependencies(
        &mut self,
        directory: &Path,
        declared: &[Node],
        manifest: FileId,
        ignored: &Gitignore,
    ) -> (Vec<Subchart>, Vec<(String, Span)>) {
        let (mut subcharts, mut missing) = (Vec::new(), Vec::new());
        let mut entries = self.files.list(&directory.join("charts"));
        self.entries += entries.len() + declared.len();
        if !self.has_room() {
            return (subcharts, missing);
        }
        entries.retain(|entry| {
            !file_name(&entry.path).starts_with(['_', '.']) && !paths::matches(ignored, &entry.path, entry.is_directory)
        });
        let vendored = Vec::from_iter(entries.iter().filter(|entry| entry.is_directory).filter_map(|entry| {
            let manifest = self.open(&entry.path.join("Chart.yaml"), &mut Vec::new())?;
            let metadata = self.description(manifest);
            Some((text_of(&metadata, "name")?.to_owned(), &entry.path))
        }));
        let names: HashSet<&str> = declared.iter().filter_map(|declaration| text_of(declaration, "name")).collect();
        for declaration in declared {
            let Some(name) = text_of(declaration, "name") else { continue };
            let linked = text_of(declaration, "repository").and_then(|address| address.strip_prefix("file://"));
            let linked = linked.map(|path| paths::normalise(&directory.join(path)));
            let copy = vendored.iter().find(|(own, _)| own == name).map(|(_, path)| (*path).clone());
            match copy.or(linked).and_then(|path| self.chart(&path)) {
                Some(chart) => {
                    let name = text_of(declaration, "alias").unwrap_or(name).to_owned();
                    subcharts.push(Subchart { name, declaration: Some(declaration.clone()), chart });
                }
                None => missing.push((name.to_owned(), declaration.span)),
            }
        }
        let start = Span::new(manifest, 0..0);
        for (name, path) in vendored.into_iter().filter(|(name, _)| !names.contains(name.as_str())) {
            match self.chart(path) {
                Some(chart) => subcharts.push(Subchart { name, declaration: None, chart }),
                None => missing.push((name, start)),
            }
        }
        let packed = entries.iter().filter_map(|entry| file_name(&entry.path).strip_suffix(".tgz"));
        let undeclared = packed.filter(|stem| !names.iter().any(|name| stem.starts_with(name)));
        missing.extend(undeclared.map(|stem| (stem.to_owned(), start)));
        // The refusal says why they are missing.
        missing.retain(|_| self.refusal.is_none());
        (subcharts, missing)
    }

    /// The content of `Chart.yaml` or `requirements.yaml`.
    fn description(&mut self, file: FileId) -> Node {
        let sources = self.files.sources();
        let text = &sources[file].text;
        let stream = yaml::parse(file, text, 0..text.len());
        // A build may fill in the version, and little but the dependencies bears on the output.
        let is_marked = |line: &str| line.split_once(": ").is_some_and(|(_, value)| value.starts_with(['@', '%']));
        let matters = || !(may_be_template(text) || text.lines().any(is_marked)) || text.contains("dependencies");
        if let Some(error) = stream.error.filter(|_| stream.documents.is_empty() && self.refusal.is_none() && matters())
        {
            let message = format!("this file is not valid YAML: {}", error.message);
            self.refusal = Some(RenderError::new(RenderErrorKind::Limit, error.span, message));
        }
        stream.documents.into_iter().next().map_or(Node::new(Value::Null, Span::new(file, 0..0)), |first| first.root)
    }

    /// The files below `directory`, without its entries that are named in `skipped`.
    fn walk(&mut self, directory: &Path, ignored: &Gitignore, skipped: &[&str], depth: usize) -> Vec<PathBuf> {
        let (mut found, entries) = (Vec::new(), self.files.list(directory));
        if !self.require_readable(directory) {
            return found;
        }
        let scripts = self.files.scripts(directory).into_iter().map(|path| Entry { path, is_directory: false });
        for entry in entries.into_iter().chain(scripts) {
            let name = file_name(&entry.path);
            if name.starts_with('.')
                || skipped.contains(&name)
                || paths::matches(ignored, &entry.path, entry.is_directory)
            {
                continue;
            }
            self.entries += 1;
            let nests = || format!("its directories nest deeper than the limit of {MAX_DEPTH} levels");
            if !self.has_room() {
                break;
            } else if !entry.is_directory {
                found.push(entry.path);
            } else if self.require(depth > 0, &nests) {
                found.extend(self.walk(&entry.path, ignored, &[], depth - 1));
            }
        }
        found
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn patterns(directory: &Path, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(directory);
    for line in text.lines() {
        // A bad pattern hides nothing.
        let _ = builder.add_line(None, line.trim());
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

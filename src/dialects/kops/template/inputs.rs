//! Reads the values files and snippets of a template, in either revision.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::discovery::{self, Found};
use crate::config::TemplateSettings;
use crate::dialect::Input;
use crate::source::{Draft, FileId, Snapshot, Sources, Span, git};
use crate::syntax::gotemplate::{self, RenderError, RenderErrorKind, Values};
use crate::syntax::{Entry, Node, Value, family, yaml};

/// How deep a directory of values or snippets is read.
const MAX_DEPTH: usize = 16;
/// Each place that reads a missing key costs one more rendering.
const MAX_MISSING_KEYS: usize = 10;
const MAX_UNKNOWN_KEYS: usize = 100;
/// Marks of a value that a script or a person has yet to fill in.
const PLACEHOLDERS: [&str; 8] = ["${", "$(", "{{", "CHANGEME", "CHANGE_ME", "REPLACE", "TODO", "ENC["];
/// Endings of the keys that are left blank to mean none. A manifest is valid without any of these.
const OPTIONAL_COLLECTIONS: [&str; 4] = ["labels", "taints", "annotations", "tags"];

/// How far a file of values is believed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trust {
    /// A flag or the config names it.
    Given,
    /// It was found, so something else may fill in what it leaves blank.
    Found,
    /// It may not be used at all, so all that it sets is unknown.
    Possible,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Layer {
    files: Vec<FileId>,
    trust: Trust,
    set: Vec<String>,
    set_string: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Inputs {
    /// Later ones win.
    layers: Vec<Layer>,
    pub snippets: Vec<FileId>,
    pub environment: Option<String>,
    allows_missing_keys: bool,
}

impl Inputs {
    pub fn are_found(&self) -> bool {
        self.layers.iter().any(|layer| layer.trust == Trust::Found)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        let used = self.layers.iter().filter(|layer| layer.trust != Trust::Possible);
        used.flat_map(|layer| layer.files.iter().copied())
    }

    /// Those in the values files that mention iglint. An edit of a value is accepted beside it.
    pub fn comments(&self, sources: &Sources) -> Vec<Span> {
        let texts = self.files().map(|file| (file, &sources[file].text));
        let mentioning = texts.filter(|(_, text)| text.contains("iglint"));
        mentioning.flat_map(|(file, text)| yaml::parse(file, text, 0..text.len()).comments).collect()
    }

    /// The text, and what stops kOps. A missing key is taken as unknown, so that the rest can still be checked.
    pub fn render(&self, template: FileId, sources: &Sources) -> (Option<Draft>, Vec<RenderError>) {
        let files = self.snippets.iter().chain([&template]).filter(|_| self.are_found());
        let defaulted = discovery::defaulted_keys(&Vec::from_iter(files.map(|&file| &*sources[file].text)));
        // A script may override a default. Where that leaves nothing to check, the defaults hold.
        match self.attempt(template, &defaulted, sources) {
            (None, _) if !defaulted.is_empty() => self.attempt(template, &[], sources),
            outcome => outcome,
        }
    }

    fn attempt(&self, template: FileId, unknown: &[&str], sources: &Sources) -> (Option<Draft>, Vec<RenderError>) {
        let mut values = match self.values(unknown, sources) {
            Ok(values) => values,
            Err(error) => return (None, vec![error]),
        };
        let mut errors: Vec<RenderError> = Vec::new();
        let most_missing = if self.are_found() { MAX_UNKNOWN_KEYS } else { MAX_MISSING_KEYS };
        loop {
            let error = match gotemplate::render(template, &self.snippets, &values, sources) {
                Ok(draft) => return (Some(draft), errors),
                Err(error) => error,
            };
            let goes_on = error.kind == RenderErrorKind::MissingKey && values.excused.len() < most_missing;
            values.excused.push(error.span);
            if !(goes_on && self.are_found()) && errors.iter().all(|known| known.message != error.message) {
                errors.push(error);
            }
            if !goes_on {
                return (None, errors);
            }
        }
    }

    /// `unknown` are the keys that are unknown unless a layer sets them.
    fn values(&self, unknown: &[&str], sources: &Sources) -> Result<Values, RenderError> {
        let mut values = Values::default();
        unknown.iter().for_each(|key| values.default_to_unknown(key));
        for layer in &self.layers {
            layer.files.iter().try_for_each(|&file| merge_file(&mut values, file, layer.trust, sources))?;
            // The settings refuse an assignment that does not parse.
            let typed = layer.set.iter().map(|text| (text, false));
            for (text, as_string) in typed.chain(layer.set_string.iter().map(|text| (text, true))) {
                let _ = values.set(text, as_string);
            }
        }
        values.allows_missing_keys = self.allows_missing_keys;
        values.default_to_unknown("clusterName");
        Ok(values)
    }
}

/// `node`, with what cannot be relied on made unknown.
fn doubted(node: &Node, trust: Trust, depth: usize) -> Node {
    let inner = |node: &Node| doubted(node, trust, depth + 1);
    let entry = |entry @ Entry { key, value, .. }: &Entry| {
        let is_empty = match &value.value {
            Value::Map(entries) => entries.is_empty(),
            Value::List(items) => items.is_empty(),
            other => matches!(other, Value::Null),
        };
        let is_optional = || OPTIONAL_COLLECTIONS.iter().any(|ending| key.to_ascii_lowercase().ends_with(ending));
        let is_meant = trust == Trust::Found && is_empty && is_optional();
        if is_meant { entry.clone() } else { entry.with_value(inner(value)) }
    };
    let value = match &node.value {
        _ if trust == Trust::Given => return node.clone(),
        // Deeper down, an empty list or map is far more often meant.
        Value::Map(entries) if entries.is_empty() && depth == 1 => Value::Unknown,
        Value::List(items) if items.is_empty() && depth == 1 => Value::Unknown,
        Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
        _ if trust == Trust::Possible => Value::Unknown,
        Value::List(items) => Value::List(items.iter().map(inner).collect()),
        Value::Null => Value::Unknown,
        Value::Str(text) if is_blank(text) => Value::Unknown,
        _ => return node.clone(),
    };
    Node::new(value, node.span)
}

fn is_blank(text: &str) -> bool {
    let is_marked =
        text.starts_with(['$', '<']) || text.starts_with("__") || PLACEHOLDERS.iter().any(|it| text.contains(it));
    text.is_empty() || is_marked && !text.contains('\n')
}

fn merge_file(values: &mut Values, file: FileId, trust: Trust, sources: &Sources) -> Result<(), RenderError> {
    let unreadable =
        |kind, span, cause: &str| RenderError::new(kind, span, format!("this values file cannot be read: {cause}"));
    let fault = |span: Span, cause: &str, help: &str| unreadable(RenderErrorKind::Failed, span, cause).help(help);
    let text = &sources[file].text;
    let stream = yaml::parse(file, text, 0..text.len());
    if let Some(error) = family::invalid_byte(file, &sources[file]) {
        return Err(fault(error.span, &error.message, error.remedy(sources)));
    }
    let first_end = text.find("\n---").unwrap_or(text.len());
    if let Some(error) = stream.refusal.filter(|error| error.span.range().start < first_end) {
        return Err(fault(error.span, &error.message, error.remedy(sources)));
    }
    match (stream.documents.first().map(|document| &document.root), stream.error) {
        (Some(root), _) if matches!(root.value, Value::Map(_)) => values.merge_tree(&doubted(root, trust, 0)),
        (Some(root), _) if !matches!(root.value, Value::Null) => {
            return Err(fault(root.span, &format!("it is {}", root.type_name()), "write a map of names to values"));
        }
        (None, Some(error)) if error.is_limit => {
            return Err(unreadable(RenderErrorKind::Limit, error.span, &error.message));
        }
        (None, Some(error)) => return Err(fault(error.span, &error.message, "check the indentation and the quotes")),
        _ => {}
    }
    Ok(())
}

/// The files read so far. One that is the same in both revisions has one id.
pub struct Files<'a> {
    input: &'a Input<'a>,
    known: HashMap<PathBuf, Vec<FileId>>,
    /// What each path gave in the base, and in the current revision.
    contents: [HashMap<PathBuf, Vec<FileId>>; 2],
}

impl<'a> Files<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        Self { input, known: HashMap::new(), contents: Default::default() }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.known.keys()
    }

    /// `None` when the file at `path` is not rendered for this environment, in this revision.
    pub fn inputs(
        &mut self,
        snapshot: &Snapshot,
        settings: &TemplateSettings,
        environment: Option<&str>,
        path: &Path,
    ) -> Option<Inputs> {
        let own = settings.environment(environment);
        let is_input = |input: &PathBuf| path.starts_with(input);
        let mut inputs = settings.layers(environment).flat_map(|layer| &layer.values).chain(&settings.snippets);
        if inputs.any(is_input) {
            return None;
        }
        // An environment whose files the base lacks is new.
        if own.is_some_and(|own| !own.values.is_empty() && self.read_all(snapshot, &own.values).is_empty()) {
            return None;
        }
        let layers = settings.layers(environment).map(|layer| Layer {
            files: self.read_all(snapshot, &layer.values),
            trust: Trust::Given,
            set: layer.set.clone(),
            set_string: layer.set_string.clone(),
        });
        let layers = layers.collect();
        Some(Inputs {
            layers,
            snippets: self.read_all(snapshot, &settings.snippets),
            environment: own.and(environment).map(str::to_owned),
            allows_missing_keys: settings.fail_on_missing == Some(false),
        })
    }

    pub fn found(&mut self, snapshot: &Snapshot, found: &Found, environment: &str) -> Inputs {
        let mut layer = |paths: &[PathBuf], trust| {
            // The first values of a template stand for the base's too.
            let has_all = paths.iter().all(|path| !self.read(snapshot, path, MAX_DEPTH).is_empty());
            let files = self.read_all(if has_all { snapshot } else { self.input.current }, paths);
            Layer { files, trust, set: Vec::new(), set_string: Vec::new() }
        };
        let layers = vec![
            layer(&found.shared, Trust::Found),
            layer(&found.possible, Trust::Possible),
            layer(std::slice::from_ref(&found.own), Trust::Found),
        ];
        let snippets = self.read_all(snapshot, &found.snippets);
        Inputs { layers, snippets, environment: Some(environment.to_owned()), allows_missing_keys: false }
    }

    pub fn read_all(&mut self, snapshot: &Snapshot, paths: &[PathBuf]) -> Vec<FileId> {
        let mut files = Vec::new();
        for path in paths {
            let found = self.read(snapshot, path, MAX_DEPTH);
            let is_out_of_reach = found.is_empty() && !self.has_history(snapshot, path);
            files.extend(if is_out_of_reach { self.read(self.input.current, path, MAX_DEPTH) } else { found });
        }
        files
    }

    /// A base cannot hold what git ignores, or what lies outside it. Such a file counts as unchanged.
    fn has_history(&self, snapshot: &Snapshot, path: &Path) -> bool {
        let current = self.input.current;
        if !snapshot.revision.is_commit() {
            return current.covers(path);
        }
        if snapshot.changed.contains(path) {
            return true;
        }
        let is_listed = |parent| current.revision.list(parent).iter().any(|entry| entry.path == path);
        let work_tree = current.roots.first().and_then(|root| git::work_tree(root));
        work_tree == git::work_tree(path) && path.parent().is_some_and(is_listed)
    }

    /// A file, or every file in a directory, in the order of their names.
    fn read(&mut self, snapshot: &Snapshot, path: &Path, depth: usize) -> Vec<FileId> {
        let side = usize::from(std::ptr::addr_eq(snapshot, self.input.current));
        if let Some(files) = self.contents[side].get(path) {
            return files.clone();
        }
        let files = self.open(snapshot, path, depth);
        self.contents[side].insert(path.to_owned(), files.clone());
        files
    }

    fn open(&mut self, snapshot: &Snapshot, path: &Path, depth: usize) -> Vec<FileId> {
        let sources = self.input.sources;
        if let Some(file) = snapshot.context_file(path) {
            let versions = self.known.entry(path.to_owned()).or_default();
            let same = versions.iter().copied().find(|&known| sources[known].text == file.text);
            let id = same.unwrap_or_else(|| sources.add(file));
            versions.extend(same.is_none().then_some(id));
            return vec![id];
        }
        let mut entries = snapshot.revision.list_everything(path);
        let directories = snapshot.revision.list(path).into_iter().filter(|entry| entry.is_directory && depth > 0);
        entries.extend(directories.map(|entry| entry.path));
        entries.sort();
        entries.iter().flat_map(|entry| self.read(snapshot, entry, depth.saturating_sub(1))).collect()
    }
}

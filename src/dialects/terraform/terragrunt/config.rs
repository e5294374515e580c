//! Terragrunt's files, and what names mean in them. Everything is evaluated on first use.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Outputs, UNIT_FILE, inputs};
use crate::config::Config;
use crate::dialects::terraform::eval::{Budget, Environment, Evaluator, FileContent};
use crate::dialects::terraform::files::Files;
use crate::dialects::terraform::functions::{Evaluated, Failure};
use crate::dialects::terraform::limits;
use crate::dialects::terraform::value::{Map, Symbol, Value};
use crate::source::{FileId, Span, paths};
use crate::syntax::SyntaxError;
use crate::syntax::hcl::{Attribute, Body, Step};

/// The evaluation of one unit.
pub struct Reader<'a> {
    pub directory: &'a Path,
    pub boundary: PathBuf,
    pub files: &'a Files<'a>,
    pub config: &'a Config,
    pub outputs: &'a Outputs,
    pub budget: &'a Budget,
    pub errors: RefCell<Vec<SyntaxError>>,
    /// The HCL files that give the unit its values.
    pub configs: RefCell<Vec<FileId>>,
    pub reads: RefCell<BTreeSet<PathBuf>>,
    /// With repeats.
    pub read_files: RefCell<Vec<FileId>>,
    /// By a scope's entry and the name that is defined. `None` marks one that is being worked out.
    values: RefCell<HashMap<(FileId, Span), Option<Value>>>,
}

/// One file, as part of a configuration.
#[derive(Clone)]
pub struct Scope<'a> {
    pub reader: &'a Reader<'a>,
    pub file: FileId,
    pub body: Arc<Body>,
    /// The file that includes this one, or else this one. Most paths are relative to it.
    pub entry: FileId,
}

pub struct Include<'a> {
    pub label: String,
    pub scope: Scope<'a>,
    pub strategy: Strategy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    NoMerge,
    Shallow,
    Deep,
}

impl<'a> Reader<'a> {
    pub fn new(directory: &'a Path, files: &'a Files<'a>, config: &'a Config, outputs: &'a Outputs) -> Self {
        Self {
            directory,
            boundary: files.boundary(directory),
            files,
            config,
            outputs,
            budget: &outputs.budget,
            errors: RefCell::default(),
            configs: RefCell::default(),
            reads: RefCell::default(),
            read_files: RefCell::default(),
            values: RefCell::default(),
        }
    }

    /// Counts work that is done outside expressions. The next expression fails if that was too much.
    pub fn charge(&self, steps: usize) {
        self.budget.spend(steps as u64).ok();
    }

    /// `None` for a file that is missing or [hidden](Self::is_hidden).
    pub fn read(&self, path: &Path) -> Option<FileId> {
        self.charge(limits::PATH_STEPS as usize);
        self.files.is_inside(path, &self.boundary).then_some(())?;
        self.reads.borrow_mut().insert(path.to_owned());
        self.files.read(path).inspect(|&file| self.read_files.borrow_mut().push(file))
    }

    /// Whether Terragrunt may find a file at `path` that iglint does not read, so that it cannot count as missing.
    pub fn is_hidden(&self, path: &Path) -> bool {
        !self.files.is_inside(path, &self.boundary) || self.files.is_unreadable(path)
    }

    /// The unit's own file. One that may not be read is empty, and the refusal is recorded.
    pub fn open_unit(&'a self) -> Option<Scope<'a>> {
        let path = self.directory.join(UNIT_FILE);
        let Err(refusal) = self.files.read_within(&path, Some(&self.boundary))? else { return self.open(&path) };
        let file = refusal.span.file;
        self.configs.borrow_mut().push(file);
        self.fail(refusal);
        Some(self.scope(file))
    }

    /// A file that does not parse is empty, and its fault is recorded.
    pub fn open(&'a self, path: &Path) -> Option<Scope<'a>> {
        let file = self.read(path)?;
        if !self.configs.borrow().contains(&file) {
            if self.configs.borrow().len() >= limits::terragrunt::FILES {
                self.budget.exceed("files of configuration");
                return None;
            }
            self.configs.borrow_mut().push(file);
        }
        Some(self.scope(file))
    }

    fn scope(&'a self, file: FileId) -> Scope<'a> {
        let body = self.files.parse(file).map_err(|error| self.fail(error)).unwrap_or_default();
        Scope { reader: self, file, body, entry: file }
    }

    fn fail(&self, error: SyntaxError) {
        let mut errors = self.errors.borrow_mut();
        // Past a limit nothing is evaluated, so what seems to be missing may not be.
        if self.budget.exceeded().is_none() && errors.iter().all(|known| known.span != error.span) {
            errors.push(error);
        }
    }
}

impl<'a> Scope<'a> {
    pub fn path(&self) -> &'a Path {
        &self.reader.files.sources[self.file].path
    }

    pub fn own_directory(&self) -> &'a Path {
        self.reader.files.sources[self.file].directory()
    }

    pub fn entry_directory(&self) -> &'a Path {
        self.reader.files.sources[self.entry].directory()
    }

    pub fn entry_scope(&self) -> Self {
        self.reader.scope(self.entry)
    }

    pub fn locate(&self, written: &str) -> PathBuf {
        paths::normalise(&self.entry_directory().join(written))
    }

    /// Computed once. A reference to itself is unknown.
    pub fn value(&self, attribute: &Attribute) -> Value {
        let (reader, key) = (self.reader, (self.entry, attribute.name_span));
        reader.charge(1);
        if let Some(known) = reader.values.borrow().get(&key) {
            return known.clone().unwrap_or_else(|| Symbol::new(&attribute.name, Vec::new()).at(key.1));
        }
        reader.values.borrow_mut().insert(key, None);
        let value = Evaluator::new(self, reader.budget, reader.files.sources).value(&attribute.value).held_at(key.1);
        reader.values.borrow_mut().insert(key, Some(value.clone()));
        value
    }

    pub fn setting(&self, body: &Body, name: &str) -> Option<Value> {
        body.attribute(name).map(|attribute| self.value(attribute))
    }

    /// Terragrunt allows one level of them.
    pub fn includes(&self) -> Vec<Include<'a>> {
        let blocks = self.body.blocks_of("include").filter(|_| self.file == self.entry);
        self.reader.charge(self.body.blocks.len());
        let includes = blocks.enumerate().take(limits::terragrunt::INCLUDES + 1).filter_map(|(position, block)| {
            if position == limits::terragrunt::INCLUDES {
                self.reader.budget.exceed("`include` blocks");
            }
            let path = block.body.attribute("path")?;
            // While the path is being worked out, nothing is included from it.
            if matches!(self.reader.values.borrow().get(&(self.entry, path.name_span)), Some(None)) {
                return None;
            }
            let Some(scope) = self.value(path).as_str().and_then(|path| self.reader.open(&self.locate(path))) else {
                let message = "a file that it includes cannot be found in the repository".to_owned();
                self.reader.fail(SyntaxError::limit(message, path.name_span));
                return None;
            };
            if let Some(inner) = scope.body.blocks_of("include").next() {
                let message = "it is included and has an `include` itself, but Terragrunt allows only one level";
                self.reader.fail(SyntaxError::limit(message.to_owned(), inner.span));
            }
            let strategy = match self.setting(&block.body, "merge_strategy").as_ref().and_then(Value::as_str) {
                Some("no_merge") => Strategy::NoMerge,
                Some("deep") => Strategy::Deep,
                _ => Strategy::Shallow,
            };
            let label = block.labels.first().map(ToString::to_string).unwrap_or_default();
            Some(Include { label, scope: Scope { entry: self.entry, ..scope }, strategy })
        });
        includes.collect()
    }

    /// The files that are merged into this one, and then itself. Later ones win.
    pub fn layers(&self) -> Vec<Self> {
        let merged = self.includes().into_iter().filter(|include| include.strategy != Strategy::NoMerge);
        merged.map(|include| include.scope).chain([self.clone()]).collect()
    }

    pub fn inputs(&self) -> Value {
        let mut inputs = self.setting(&self.body, "inputs");
        for Include { scope, strategy, .. } in self.includes().iter().rev().filter(|i| i.strategy != Strategy::NoMerge)
        {
            inputs = match (scope.setting(&scope.body, "inputs"), inputs) {
                (Some(under), Some(over)) => {
                    let is_deep = *strategy == Strategy::Deep;
                    let size = |value: &Value| {
                        if is_deep { value.weight() as usize } else { value.entries().map_or(0, Map::len) }
                    };
                    self.reader
                        .budget
                        .spend((size(&under) + size(&over)) as u64)
                        .ok()
                        .map(|()| inputs::merge(under, over, is_deep))
                }
                (under, over) => over.or(under),
            };
        }
        inputs.unwrap_or_else(|| Value::map::<&str>([], Span::new(self.file, 0..0)))
    }

    pub fn source(&self) -> Option<Value> {
        let of =
            |layer: &Self| layer.body.blocks_of("terraform").find_map(|block| layer.setting(&block.body, "source"));
        self.layers().iter().rev().find_map(of)
    }

    fn locals(&self) -> impl Iterator<Item = &Attribute> {
        self.body.blocks_of("locals").flat_map(|block| &block.body.attributes)
    }

    fn local(&self, name: &str) -> Option<Value> {
        let (passed, local) = self.locals().enumerate().find(|(_, local)| local.name == name)?;
        self.reader.charge(passed / 16);
        Some(self.value(local))
    }

    /// One part of the configuration, as `read_terragrunt_config` and an exposed include show it.
    fn part(&self, name: &str, span: Span) -> Option<Value> {
        Some(match name {
            "locals" => Value::map(self.locals().map(|local| (local.name.clone(), self.value(local))), span),
            "inputs" => self.inputs(),
            "terraform" => Value::map([("source", self.source()?)], span),
            "dependency" => {
                let labels = self.body.blocks_of("dependency").filter_map(|block| block.labels.first());
                let whole = |label: &str| Some(Value::map([("outputs", self.dependency(label, None, span)?)], span));
                Value::map(labels.filter_map(|label| Some((label.clone(), whole(label)?))), span)
            }
            _ => self.setting(&self.body, name)?,
        })
    }

    pub fn exposed(&self, span: Span) -> Value {
        let parts = ["locals", "inputs", "terraform", "dependency"].into_iter();
        Value::map(parts.filter_map(|name| Some((name, self.part(name, span)?))), span)
    }

    /// What follows `include`, and how many of the `words` that took.
    fn included(&self, words: &[&str], span: Span) -> Option<(Value, usize)> {
        let includes = self.includes();
        let include = includes.iter().find(|one| one.label.is_empty() || words.first() == Some(&&*one.label))?;
        let taken = usize::from(!include.label.is_empty());
        Some(match words[taken..] {
            ["locals", name, ..] => (include.scope.local(name)?, taken + 2),
            [part, ..] => (include.scope.part(part, span)?, taken + 1),
            [] => (include.scope.exposed(span), taken),
        })
    }
}

impl Environment for Scope<'_> {
    fn resolve(&self, name: &str, steps: &[Step], span: Span) -> Result<(Value, usize), Failure> {
        let words = steps.iter().map_while(|step| match step {
            Step::Attribute(word) => Some(word.as_str()),
            Step::Index(key) => key.as_literal(),
            Step::Splat { .. } => None,
        });
        let words: Vec<&str> = words.collect();
        let found = match (name, &words[..]) {
            ("local", [local, ..]) => self.local(local).map(|value| (value, 1)),
            ("local", []) => self.part("locals", span).map(|value| (value, 0)),
            ("include", _) => self.included(&words, span),
            ("dependency", [label, "outputs", rest @ ..]) => {
                self.dependency(label, rest.first().copied(), span).map(|value| (value, 2))
            }
            ("feature", [label, "value", ..]) => self.entry_scope().layers().iter().rev().find_map(|layer| {
                let block = layer.body.blocks_of("feature").find(|block| block.labels == [*label])?;
                Some((layer.setting(&block.body, "default")?, 2))
            }),
            // A stack writes these beside each unit.
            ("values", _) => self.values_in(&self.locate("terragrunt.values.hcl"), span).map(|value| (value, 0)),
            _ => None,
        };
        match found {
            None if matches!(name, "local" | "include") => Err(Failure),
            found => Ok(found.unwrap_or_else(|| (Symbol::new(name, Vec::new()).at(span), 0))),
        }
    }

    fn read_file(&self, path: &str) -> FileContent<'_> {
        let (reader, path) = (self.reader, paths::normalise(&self.own_directory().join(path)));
        match reader.read(&path) {
            Some(file) => FileContent::Text(&reader.files.sources[file].text),
            None if reader.is_hidden(&path) => FileContent::Forbidden,
            None => FileContent::Missing,
        }
    }

    fn list_files(&self, path: &str, depth: usize) -> Option<Vec<PathBuf>> {
        let (files, directory) = (self.reader.files, paths::normalise(&self.own_directory().join(path)));
        files.is_inside(&directory, &self.reader.boundary).then_some(())?;
        let found = files.below(&directory, depth);
        self.reader.reads.borrow_mut().insert(directory);
        Some(found)
    }

    fn call(&self, name: &str, arguments: &[Value], span: Span) -> Option<Evaluated> {
        Self::decoded_variables(name, arguments).or_else(|| self.function(name, arguments, span))
    }
}

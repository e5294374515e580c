//! What a root module takes from outside its `.tf` files: variable values, and what `terraform init` recorded.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use compact_str::CompactString;

use super::deployments::Setup;
use super::files::{self, Files};
use super::remote::Installed;
use super::terragrunt::{Argument, Outputs, Unit};
use super::upgrade::Supposed;
use super::value::{Value, WORKSPACE};
use crate::config::{Config, TerraformVariable};
use crate::dialect::UnseenEdit;
use crate::source::{FileId, Sources, Span};
use crate::syntax::SyntaxError;
use crate::syntax::hcl::Attribute;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

pub enum Given {
    /// In a tfvars file.
    Written(Attribute),
    /// By a flag or the environment. How the text is read depends on the variable's type.
    Text(String),
    /// By Terragrunt.
    Input(Value),
}

/// The defaults that an evaluation takes as unknown, in order to find the groups that they keep off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Strings, numbers, booleans and null.
    Scalars,
    /// Empty collections too. These come second, since an unknown map hides the others of a `merge`.
    Blanks,
}

impl Doubt {
    /// The least doubt that reaches `default`.
    pub fn of(default: &Value) -> Option<Self> {
        match default.is_null() || default.text().is_some() {
            true => Some(Self::Scalars),
            false => default.is_blank().then_some(Self::Blanks),
        }
    }
}

#[derive(Default)]
pub struct Root {
    pub directory: PathBuf,
    /// `file()` and local modules stay inside this.
    pub boundary: PathBuf,
    pub variables: HashMap<CompactString, Given>,
    /// The variables that another file sets, which may or may not be given too. Their defaults do not count.
    pub unsettled: HashMap<CompactString, FileId>,
    pub value_files: Vec<FileId>,
    pub errors: Vec<SyntaxError>,
    /// The files of values that cannot be read, such as encrypted ones, and may set any variable.
    pub opaque_values: Vec<SyntaxError>,
    /// By provider name, from the lock file.
    pub locked_providers: BTreeMap<String, String>,
    pub unit: Option<Unit>,
    pub installed: Installed,
    pub supposed: Supposed,
}

impl Root {
    pub fn load(setup: &Setup, files: &Files, config: &Config) -> Self {
        Self::load_with(setup, files, config, Outputs::default())
    }

    /// `outputs` are those of the units that a Terragrunt unit depends on.
    pub fn load_with(setup: &Setup, files: &Files, config: &Config, outputs: Outputs) -> Self {
        let directory = &*setup.directory;
        let mut root = Self { directory: directory.to_owned(), boundary: files.boundary(directory), ..Self::default() };
        let unit = setup.is_unit.then(|| Unit::load(&mut root, files, config, outputs));
        let from_environment = config.terraform_environment.iter();
        root.variables.extend(from_environment.map(|(name, text)| (name.into(), Given::Text(text.clone()))));
        let mut listed = files.list(directory);
        if root.directory != directory {
            // Terragrunt copies the unit's files over the module's.
            let mut of_module = files.list(&root.directory);
            of_module.retain(|path| listed.iter().all(|own| own.file_name() != path.file_name()));
            listed.extend(of_module);
        }
        listed.retain(|path| files::is_automatic_values(path));
        listed.sort_by_key(|path| {
            (files::has_ending(path, &[".auto.tfvars", ".auto.tfvars.json"]), path.file_name().map(ToOwned::to_owned))
        });
        for read in listed.iter().filter_map(|path| files.read_within(path, files.repository(directory))) {
            match read {
                Ok(file) => root.add_values(file, files),
                Err(refusal) => root.add_opaque_values(refusal),
            }
        }
        for argument in unit.iter().flat_map(|unit| &unit.arguments) {
            match argument {
                Argument::File(file) => root.add_values(*file, files),
                Argument::Variable(name, value) => {
                    drop(root.variables.insert(name.clone(), Given::Input(value.clone())))
                }
            }
        }
        root.unit = unit;
        for variable in &setup.with_shared_variables(files, config).variables {
            match variable {
                TerraformVariable::Inline { name, text } => {
                    drop(root.variables.insert(name.into(), Given::Text(text.clone())))
                }
                TerraformVariable::File(path) => {
                    files.read_or_current(path).into_iter().for_each(|f| root.add_values(f, files))
                }
            }
        }
        for file in setup.possible_files.iter().filter_map(|path| files.read(path)) {
            let body = files.parse(file).unwrap_or_default();
            let unset = body.attributes.iter().filter(|attribute| !root.variables.contains_key(&attribute.name));
            root.unsettled.extend(unset.map(|attribute| (attribute.name.clone(), file)));
        }
        root.locked_providers = locked_providers(directory, files).unwrap_or_default();
        root.installed = Installed::load(directory, files);
        root.supposed = Supposed::new(config, || super::planner::plan(&root, files));
        root
    }

    fn add_values(&mut self, file: FileId, files: &Files) {
        self.value_files.push(file);
        match files.parse(file) {
            Ok(body) => {
                self.variables.extend(body.attributes.iter().map(|a| (a.name.clone(), Given::Written(a.clone()))))
            }
            Err(error) if files.sources[file].text.contains('\0') => {
                self.add_opaque_values(SyntaxError::limit("it is not text".into(), error.span));
            }
            Err(error) => self.errors.push(error),
        }
    }

    fn add_opaque_values(&mut self, refusal: SyntaxError) {
        self.variables.retain(|name, _| name == WORKSPACE);
        self.opaque_values.push(refusal);
    }

    /// Doubts every variable if values of the root `before` have moved to a file that only a flag would load.
    pub fn doubt_moved_values(&mut self, before: &Self, base: &Files, current: &Files) {
        let sources = current.sources;
        let is_loaded = |old: &FileId| {
            let is_same = |&new: &FileId| {
                sources[new].text == sources[*old].text
                    || sources[new].path.file_name() == sources[*old].path.file_name()
            };
            self.value_files.iter().any(is_same)
        };
        let successor = |&old: &FileId| {
            let added = current.asked_for().filter(|path| files::is_values(path) && base.read(path).is_none());
            added.filter_map(|path| current.read(path)).find(|&new| sources[new].text == sources[old].text)
        };
        if let Some(file) = before.value_files.iter().filter(|old| !is_loaded(old)).find_map(successor) {
            let reason = "Terraform no longer loads it without -var-file".to_owned();
            self.add_opaque_values(SyntaxError::limit(reason, Span::new(file, 0..0)));
        }
    }

    /// The files of values that cannot be read, and that differ from those of the root `before`.
    pub fn unseen_edits(&self, before: &Self, sources: &Sources) -> Vec<UnseenEdit> {
        let is_edited = |refusal: &&SyntaxError| {
            let text = &sources[refusal.span.file].text;
            !text.is_empty() && before.value_files.iter().all(|&old| sources[old].text != *text)
        };
        let edit = |refusal: &SyntaxError| UnseenEdit {
            span: Span::new(refusal.span.file, 0..0),
            reason: format!("{}, so the values that it sets are unknown; decrypt it first", refusal.message),
        };
        self.opaque_values.iter().filter(is_edited).map(edit).collect()
    }
}

fn locked_providers(directory: &Path, files: &Files) -> Option<BTreeMap<String, String>> {
    let lock = files.parse(files.read(&directory.join(LOCK_FILE))?).ok()?;
    let providers = lock.blocks_of("provider").filter_map(|provider| {
        Some((provider.labels.first()?.rsplit('/').next()?.to_owned(), provider.body.literal("version")?.to_owned()))
    });
    Some(providers.collect())
}

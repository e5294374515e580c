//! Terragrunt: a unit is a directory whose `terragrunt.hcl` names a module and gives it inputs.

mod config;
mod dependencies;
mod functions;
mod generated;
mod inputs;
mod names;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use config::{Reader, Scope};
pub use dependencies::Outputs;
pub use inputs::Argument;
pub use names::drop_call_name;
use source::Source;

use super::files::{self, Files};
use super::module::Module;
use super::plan::{BlindSpot, Plan, unresolved};
use super::root::{Given, Root};
use super::value::{Symbol, Value};
use super::{discovery, eks_module};
use crate::config::Config;
use crate::source::{FileId, Span};
use crate::syntax::SyntaxError;
use crate::syntax::hcl::Block;
use crate::text;

pub const UNIT_FILE: &str = "terragrunt.hcl";

/// The blind spot of a source that is in doubt.
const SOURCE: &str = "source";

/// Whether a unit may read the file as configuration.
pub fn is_config(path: &Path) -> bool {
    files::has_ending(path, &[".hcl"]) && !files::has_ending(path, &[".lock.hcl", ".pkr.hcl", ".tftest.hcl"])
}

/// What can be told of a unit without evaluating its inputs.
#[derive(Default)]
pub struct Outline {
    /// The directory of its module, if that is in the repository.
    pub module: Option<PathBuf>,
    /// Whether groups may come from elsewhere: a remote module, generated code, or a file that is not read.
    pub has_other_groups: bool,
    pub includes: Vec<PathBuf>,
}

impl Outline {
    /// `None` when `directory` holds no unit.
    pub fn of(directory: &Path, files: &Files, config: &Config) -> Option<Self> {
        let outputs = Outputs::default();
        let reader = Reader::new(directory, files, config, &outputs);
        let unit = reader.open_unit()?;
        let (source, layers) = (Source::of(&unit), unit.layers());
        let texts = || layers.iter().map(|layer| &*files.sources[layer.file].text);
        let mentions_groups = || texts().any(|text| discovery::WRAPPER_INPUTS.iter().any(|word| text.contains(word)));
        let is_remote_maker = source.directory.is_none() && {
            let inputs =
                if mentions_groups() { inputs::split(&unit.inputs(), reader.budget).0 } else { Default::default() };
            eks_module::is_source(&source.address)
                || discovery::seems_to_make_groups(
                    &source.address,
                    &Vec::from_iter(inputs.keys().map(|name| name.as_str())),
                )
        };
        let is_refused = reader.budget.exceeded().is_some() || reader.is_hidden(unit.path());
        let calls_groups = || texts().any(|text| discovery::calls_groups(text, directory, files));
        let is_broken = is_refused || !reader.errors.borrow().is_empty() && (mentions_groups() || calls_groups());
        let generates =
            |layer: &Scope| layer.body.blocks_of("generate").any(|block| generated::has_groups(block, files));
        Some(Self {
            has_other_groups: is_remote_maker || is_broken || layers.iter().any(generates),
            module: source.directory,
            includes: unit.includes().iter().map(|include| include.scope.path().to_owned()).collect(),
        })
    }
}

/// What Terragrunt adds to a root module.
#[derive(Default)]
pub struct Unit {
    pub directory: PathBuf,
    /// The part of the inputs whose names are unknown. It may set any variable.
    pub unlisted: Option<Value>,
    /// From `extra_arguments`. They beat the files that Terraform loads by itself.
    pub arguments: Vec<Argument>,
    pub outputs: Outputs,
    /// `None` when the unit is gone.
    source: Option<Source>,
    generated: Vec<Arc<Block>>,
    blind_spots: Vec<(&'static str, Value, String)>,
    reads: Vec<PathBuf>,
    read_files: Vec<FileId>,
}

impl Unit {
    /// Reads the unit in the directory of `root`, which then becomes its module's directory and gets its inputs.
    pub fn load(root: &mut Root, files: &Files, config: &Config, outputs: Outputs) -> Self {
        let directory = root.directory.clone();
        let reader = Reader::new(&directory, files, config, &outputs);
        let mut unit = Self { directory: directory.clone(), outputs: outputs.clone(), ..Self::default() };
        if let Some(scope) = reader.open_unit() {
            let source = Source::of(&scope);
            let (inputs, unlisted) = inputs::split(&scope.inputs(), reader.budget);
            // Terragrunt leaves out an input that is null, so the variable keeps its default.
            let given = inputs.into_iter().filter(|(_, value)| !value.is_null());
            root.variables.extend(given.map(|(name, value)| (name, Given::Input(value))));
            unit.unlisted = unlisted;
            unit.add_arguments(&scope, root);
            unit.add_generated(&scope, root);
            if let Some(unlisted) = unit.unlisted.clone().filter(|_| source.directory.is_none()) {
                let reason = format!("some of the unit's inputs depend on {}", unresolved(&unlisted));
                unit.blind_spots.push(("other inputs", unlisted, reason));
            }
            unit.blind_spots.extend(source.doubt.map(|reason| (SOURCE, source.value.clone(), reason.to_owned())));
            root.directory = source.directory.clone().unwrap_or_else(|| directory.clone());
            unit.source = Some(source);
            if let Some(limit) = reader.budget.exceeded() {
                let message = format!("it is past the limit on {limit}");
                root.errors.push(SyntaxError::limit(message, Span::new(scope.file, 0..0)));
            }
        }
        root.errors.extend(reader.errors.take());
        root.value_files.extend(reader.configs.take());
        (unit.reads, unit.read_files) = (Vec::from_iter(reader.reads.take()), text::distinct(reader.read_files.take()));
        unit
    }

    /// The name under which a remote source is called, as if by a `module` block.
    pub fn call_name(&self) -> Option<&str> {
        self.source.as_ref().filter(|source| source.directory.is_none()).map(Source::name)
    }

    /// Adds what Terragrunt copies and generates beside the source's files.
    pub fn complete(&self, module: &mut Module, root: &Root, files: &Files) {
        let Some(source) = &self.source else { return *module = Module::default() };
        if self.directory != module.directory {
            let own = Module::load(&self.directory, files, files.repository(&self.directory));
            module.files.extend(own.files);
            module.errors.extend(own.errors);
            module.locals.extend(own.locals);
            module.named.extend(own.named);
            module.unnamed.extend(own.unnamed);
        }
        self.generated.iter().for_each(|block| module.add(block, false));
        module.named.extend(self.call_name().map(|name| (name.to_owned(), Arc::new(source.call(root)))));
    }

    /// Records in `plan` what the unit read, and what it could not see.
    pub fn annotate(&self, plan: &mut Plan) {
        plan.directory.clone_from(&self.directory);
        plan.reads.extend(self.reads.iter().cloned());
        plan.read_files.extend(&self.read_files);
        let makes_groups = !plan.groups.is_empty() || plan.blind_spots.iter().any(|spot| spot.has_groups);
        plan.blind_spots.extend(self.blind_spots.iter().map(|(name, value, reason)| BlindSpot {
            address: (*name).to_owned(),
            span: value.site.unwrap_or(value.span),
            value: value.clone(),
            reason: reason.clone(),
            has_groups: makes_groups || *name != SOURCE,
        }));
    }

    /// The variable `name`, if the unlisted inputs may set it.
    pub fn possible_input(&self, name: &str, default: Option<Value>, span: Span) -> Option<Value> {
        let inputs = [self.unlisted.clone()?].into_iter().chain(default).collect();
        let reference = format!("var.{name}");
        Some(Symbol::new(&reference, inputs).named(&reference).at(span))
    }
}

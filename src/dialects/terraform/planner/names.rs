//! What names and paths mean inside one instance of a module.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Planner;
use super::blocks::Repetition;
use crate::dialects::terraform::discovery;
use crate::dialects::terraform::eval::{Environment, Evaluator, FileContent, types};
use crate::dialects::terraform::functions::Failure;
use crate::dialects::terraform::module::Module;
use crate::dialects::terraform::root::{Doubt, Given};
use crate::dialects::terraform::value::{Symbol, Value, WORKSPACE};
use crate::source::{Span, paths};
use crate::syntax::hcl::{self, Attribute, Block, Step};

pub struct Instance {
    pub module: Rc<Module>,
    /// What the addresses inside start with: empty in the root, else such as `module.a["b"].`.
    pub prefix: String,
    pub caller: Option<Caller>,
}

pub struct Caller {
    pub instance: Rc<Instance>,
    pub block: Arc<Block>,
    pub repetition: Repetition,
}

/// A place in which expressions are evaluated: a module instance, and one instance of a block in it.
pub struct Scope<'a> {
    pub planner: &'a Planner<'a>,
    pub instance: &'a Rc<Instance>,
    pub repetition: &'a Repetition,
}

impl<'a> Planner<'a> {
    pub(super) fn scope(&'a self, instance: &'a Rc<Instance>, repetition: &'a Repetition) -> Scope<'a> {
        Scope { planner: self, instance, repetition }
    }

    pub(super) fn attribute_value(&self, attribute: &Attribute, scope: &Scope) -> Value {
        scope.evaluator().value(&attribute.value).held_at(attribute.name_span)
    }
}

impl Scope<'_> {
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.planner.budget, self.planner.files.sources)
    }

    fn local(&self, name: &str) -> Option<Value> {
        let local = self.instance.module.local(name)?;
        Some(self.planner.memoised(format!("{}local.{name}", self.instance.prefix), local.name_span, &|| {
            self.planner.attribute_value(local, &self.planner.scope(self.instance, &Repetition::SINGLE))
        }))
    }

    fn variable(&self, name: &str) -> Option<Value> {
        let reference = format!("var.{name}");
        let block = self.instance.module.named.get(&reference)?;
        Some(self.planner.memoised(format!("{}{reference}", self.instance.prefix), block.span, &|| {
            let setting =
                |name| block.body.attribute(name).map(|attribute| self.planner.attribute_value(attribute, self));
            let is = |name, wanted| setting(name).and_then(|value| value.as_bool()) == Some(wanted);
            let given = self.given(name, block).filter(|value| !(value.is_null() && is("nullable", false)));
            let root = self.planner.root;
            let unit = root.unit.as_ref().filter(|_| self.instance.caller.is_none());
            let given = given.or_else(|| unit?.possible_input(name, setting("default"), block.span));
            let is_hidden =
                self.instance.caller.is_none() && (!root.opaque_values.is_empty() || root.unsettled.contains_key(name));
            let value = given.or_else(|| Some(self.doubted(setting("default").filter(|_| !is_hidden)?, &reference)));
            let mut value =
                value.unwrap_or_else(|| Symbol::new(&reference, Vec::from_iter(setting("default"))).at(block.span));
            if let Some(declared) = block.body.attribute("type") {
                value = types::convert(value, &declared.value, &self.evaluator());
            }
            value.sensitive_if(is("sensitive", true))
        }))
    }

    /// The `default` of the variable `reference`, or an unknown value if this evaluation doubts it.
    fn doubted(&self, default: Value, reference: &str) -> Value {
        let Self { planner, instance, .. } = *self;
        // A real caller settles a module's inputs. An example only shows some.
        let is_open = || {
            instance.caller.is_none() || discovery::is_fixture_of(&instance.module.directory, &planner.root.directory)
        };
        let Some(needed) = Doubt::of(&default).filter(|_| is_open()) else { return default };
        planner.plan.borrow_mut().defaults.insert(needed);
        let name = format!("{}{reference}", instance.prefix);
        if planner.premises.doubt < Some(needed)
            || planner.premises.doubted.is_some_and(|only| !only.contains(name.as_str()))
        {
            return default;
        }
        default.converted(Symbol::new(&name, vec![default.clone()]).at(default.span))
    }

    /// A root's variable whose declaration a wrapper such as Terragrunt generates. It has no known type.
    fn undeclared_variable(&self, name: &str, span: Span) -> Option<Value> {
        Some(match self.planner.root.variables.get(name).filter(|_| self.instance.caller.is_none())? {
            Given::Written(attribute) => self.planner.attribute_value(attribute, self),
            Given::Input(value) => value.clone(),
            Given::Text(text) if text.starts_with(['[', '{']) => {
                self.evaluator().value(&hcl::parse_expression(text, span)?)
            }
            Given::Text(text) => match text.parse() {
                Ok(switch) => Value::bool(switch, span),
                Err(_) => Value::string(text, span),
            },
        })
    }

    fn given(&self, name: &str, declaration: &Block) -> Option<Value> {
        if let Some(Caller { instance, block, repetition }) = &self.instance.caller {
            return Some(
                self.planner.attribute_value(block.body.attribute(name)?, &self.planner.scope(instance, repetition)),
            );
        }
        Some(match self.planner.root.variables.get(name)? {
            Given::Written(attribute) => self.planner.attribute_value(attribute, self),
            // Inputs travel as text, so a collection may be given in JSON.
            Given::Input(value) => {
                let is_collection = !types::is_primitive(declaration.body.attribute("type").map(|to| &to.value));
                let text = value.as_str().filter(|text| is_collection && text.starts_with(['[', '{']));
                let parsed = text.and_then(|text| hcl::parse_expression(text, value.span));
                parsed.map_or_else(|| value.clone(), |parsed| value.converted(self.evaluator().value(&parsed)))
            }
            Given::Text(text) if types::is_primitive(declaration.body.attribute("type").map(|to| &to.value)) => {
                Value::string(text, declaration.span)
            }
            Given::Text(text) => self.evaluator().value(&hcl::parse_expression(text, declaration.span)?),
        })
    }

    fn workspace(&self, span: Span) -> Value {
        match self.planner.root.variables.get(WORKSPACE) {
            Some(Given::Text(name)) if !name.is_empty() => Value::string(name, span),
            _ => Symbol::new(WORKSPACE, Vec::new()).at(span),
        }
    }

    fn path_of(&self, written: &str) -> Option<PathBuf> {
        let root = self.planner.root;
        let path = paths::normalise(&root.directory.join(written));
        (!written.starts_with('~') && self.planner.files.is_inside(&path, self.planner.boundary_of(&path)))
            .then_some(path)
    }
}

impl Environment for Scope<'_> {
    fn resolve(&self, name: &str, steps: &[Step], span: Span) -> Result<(Value, usize), Failure> {
        let word = |position: usize| match steps.get(position) {
            Some(Step::Attribute(word)) => word.as_str(),
            Some(Step::Index(key)) => key.as_literal().unwrap_or_default(),
            _ => "",
        };
        let Self { planner, instance, .. } = *self;
        let path = |directory: &Path| {
            Value::string(&paths::with_slashes(&paths::relative(directory, &planner.root.directory)), span)
        };
        let (value, taken) = match (name, word(0)) {
            ("each" | "count", _) => (self.repetition.binding(name), 0),
            ("var", variable) => (self.variable(variable).or_else(|| self.undeclared_variable(variable, span)), 1),
            ("local", local) => (self.local(local), 1),
            ("path", "module") => (Some(path(&instance.module.directory)), 1),
            ("path", "root") => (Some(path(&planner.root.directory)), 1),
            ("terraform", "workspace") => (Some(self.workspace(span)), 1),
            ("path" | "terraform" | "self" | "ephemeral", _) => (Some(Symbol::new(name, Vec::new()).at(span)), 0),
            ("module", call) => (planner.module_value(instance, call, steps.get(1..).unwrap_or_default(), span), 1),
            ("data", kind) => (planner.resource_value(instance, &format!("data.{kind}.{}", word(1)), span), 2),
            (kind, label) => (planner.resource_value(instance, &format!("{kind}.{label}"), span), 1),
        };
        // What is not declared may be in a file that a wrapper such as Terragrunt generates.
        let undeclared = || {
            let reference = [name].into_iter().chain((0..taken).map(word)).collect::<Vec<_>>().join(".");
            Symbol::new(&reference, Vec::new()).at(span)
        };
        Ok((value.unwrap_or_else(undeclared), taken))
    }

    fn supposed(&self, value: Value) -> Value {
        self.planner.root.supposed.apply(value)
    }

    fn read_file(&self, path: &str) -> FileContent<'_> {
        let files = self.planner.files;
        let path = self.path_of(path);
        self.planner.plan.borrow_mut().reads.extend(path.clone());
        match path.map(|path| files.read(&path)) {
            Some(Some(file)) => {
                self.planner.plan.borrow_mut().read_files.push(file);
                FileContent::Text(&files.sources[file].text)
            }
            Some(None) => FileContent::Missing,
            None => FileContent::Forbidden,
        }
    }

    fn list_files(&self, path: &str, depth: usize) -> Option<Vec<PathBuf>> {
        let directory = self.path_of(path)?;
        self.planner.plan.borrow_mut().reads.push(directory.clone());
        Some(self.planner.files.below(&directory, depth))
    }
}

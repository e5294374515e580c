//! Evaluates a root module into a [`Plan`], against the plan of the base revision if there is one.
//!
//! Everything is evaluated on first use and remembered, so the order of blocks does not matter.

mod blocks;
mod call;
mod constraints;
mod history;
mod modules;
mod names;
mod providers;
mod resources;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

pub use call::{Call, Declared};
use compact_str::CompactString;
use history::History;
use names::{Instance, Scope};

use super::cloud::Cloud;
use super::eval::Budget;
use super::files::Files;
use super::limits;
use super::module::Module;
use super::plan::{BlindSpot, Plan};
use super::resource::{Declaration, Past, Resource};
use super::root::{Doubt, LOCK_FILE, Root};
use super::value::{Symbol, Value};
use crate::source::{FileId, Span, Unchecked};
use crate::syntax::SyntaxError;
use crate::text;
use crate::version::Version;

/// What an evaluation assumes.
#[derive(Clone, Copy, Default)]
pub struct Premises<'a> {
    /// It stands for the state.
    pub base: Option<&'a Plan>,
    /// There is no such plan because the base is the same, so each resource was what it is now.
    pub is_unedited: bool,
    pub doubt: Option<Doubt>,
    /// The addresses of the only variables that `doubt` reaches; `None` for all.
    pub doubted: Option<&'a HashSet<CompactString>>,
    /// Only the groups are wanted, so what they do not refer to is left out. Such a plan cannot be a base.
    pub wants_only_groups: bool,
}

pub struct Planner<'a> {
    files: &'a Files<'a>,
    root: &'a Root,
    premises: Premises<'a>,
    budget: &'a Budget,
    history: History<'a>,
    plan: RefCell<Plan>,
    /// By address. `None` marks one that is being worked out.
    values: RefCell<HashMap<String, Option<Value>>>,
    declaring: RefCell<Vec<String>>,
    modules: RefCell<HashMap<PathBuf, Rc<Module>>>,
    instances: RefCell<HashMap<String, Rc<Instance>>>,
}

/// With no base.
pub fn plan(root: &Root, files: &Files) -> Plan {
    plan_with(root, files, Premises::default())
}

pub fn plan_with(root: &Root, files: &Files, premises: Premises) -> Plan {
    evaluate(root, files, premises, &Budget::default(), &|_, _| None).1
}

/// A Terragrunt unit's outputs, with its plan. The `budget` is that of the unit which depends on it.
pub fn outputs(
    root: &Root,
    files: &Files,
    base: Option<&Plan>,
    wanted: Option<&str>,
    budget: &Budget,
) -> Option<(Value, Plan)> {
    let span = Span::new(*root.value_files.first()?, 0..0);
    let read = |planner: &Planner, instance: &Rc<Instance>| Some(planner.root_outputs(instance, wanted, span));
    let (outputs, plan) = evaluate(root, files, Premises { base, ..Premises::default() }, budget, &read);
    Some((outputs?, plan))
}

fn evaluate(
    root: &Root,
    files: &Files,
    premises: Premises,
    budget: &Budget,
    read: &dyn Fn(&Planner, &Rc<Instance>) -> Option<Value>,
) -> (Option<Value>, Plan) {
    let planner = Planner {
        files,
        root,
        premises,
        budget,
        history: History::new(premises.base),
        plan: RefCell::new(Plan {
            directory: root.directory.clone(),
            files: root.value_files.clone(),
            reads: vec![root.directory.join(LOCK_FILE)],
            locked_providers: root.locked_providers.clone(),
            is_for_upgrade: root.supposed.is_upgrade,
            ..Plan::default()
        }),
        values: RefCell::default(),
        declaring: RefCell::default(),
        modules: RefCell::default(),
        instances: RefCell::default(),
    };
    planner.note_errors(&root.errors);
    let instance = planner.root_instance();
    planner.expand(&instance);
    root.unit.iter().for_each(|unit| unit.annotate(&mut planner.plan.borrow_mut()));
    (read(&planner, &instance), planner.finish())
}

impl Planner<'_> {
    fn finish(self) -> Plan {
        let mut plan = self.plan.take();
        plan.providers.extend(self.root.locked_providers.clone());
        (plan.reads, plan.read_files) = (text::distinct(plan.reads), text::distinct(plan.read_files));
        plan.moves = self.history.moves();
        plan.unchecked.extend(self.undeclared_switches(&plan));
        plan.bodies = plan.files.iter().filter_map(|&file| self.files.parse(file).ok()).collect();
        for SyntaxError { message, span, .. } in &self.root.opaque_values {
            let reason = format!("{message}, so every variable that it may set is unknown");
            plan.unchecked.push(Unchecked { path: self.files.sources[span.file].path.clone(), reason });
        }
        for &file in self.root.unsettled.values() {
            let reason = "it may be given together with another file of variables, so there the values that only it \
                          sets are unknown; name the combinations under `environments` in .iglint.yaml";
            plan.unchecked.push(Unchecked { path: self.files.sources[file].path.clone(), reason: reason.to_owned() });
        }
        // A Terragrunt unit with a remote source has no file but those of its values.
        let first_file = plan.files.get(self.root.value_files.len()).or(plan.files.first());
        if let Some((limit, &file)) = self.budget.exceeded().zip(first_file) {
            let (span, reason) = (Span::new(file, 0..0), format!("its module is past the limit on {limit}"));
            let value = Symbol::new(limit, plan.files.iter().map(|&id| self.text_of(id)).collect()).at(span);
            let blind_spots = vec![BlindSpot { address: String::new(), span, value, reason, has_groups: true }];
            plan = Plan {
                directory: plan.directory,
                files: plan.files,
                reads: plan.reads,
                blind_spots,
                ..Plan::default()
            };
        }
        for spot in plan.blind_spots.iter().filter(|spot| spot.has_groups) {
            let path = self.files.sources[spot.span.file].path.clone();
            plan.unchecked.push(Unchecked { path, reason: spot.reason.clone() });
        }
        plan
    }

    /// A whole file as a value, for what can only be compared as text.
    fn text_of(&self, file: FileId) -> Value {
        Value::string(&self.files.sources[file].text, Span::new(file, 0..0)).sensitive_if(true)
    }

    fn note_errors(&self, errors: &[SyntaxError]) {
        for error in errors {
            if error.is_limit {
                let reason = format!("its module is not checked: {}", error.message);
                let path = self.files.sources[error.span.file].path.clone();
                self.plan.borrow_mut().unchecked.push(Unchecked { path, reason });
            }
            self.plan.borrow_mut().syntax_errors.push(error.clone());
        }
    }

    /// The value at `address`, computed once. A reference to itself is unknown.
    fn memoised(&self, address: String, span: Span, compute: &dyn Fn() -> Value) -> Value {
        if let Some(known) = self.values.borrow().get(&address) {
            return known.clone().unwrap_or_else(|| Symbol::new(&address, Vec::new()).at(span));
        }
        self.values.borrow_mut().insert(address.clone(), None);
        let value = compute();
        self.values.borrow_mut().insert(address, Some(value.clone()));
        value
    }

    fn resource(
        &self,
        address: &str,
        ceiling: Option<Version>,
        declare: &mut dyn FnMut() -> Option<Declaration>,
    ) -> Option<Rc<Resource>> {
        if let Some(known) = self.plan.borrow().resources.get(address) {
            return Some(known.clone());
        }
        if self.declaring.borrow().iter().any(|open| open == address) || !self.has_room() {
            return None;
        }
        self.declaring.borrow_mut().push(address.to_owned());
        let declaration = declare();
        self.declaring.borrow_mut().pop();
        let declaration = declaration?;
        let past = match self.premises.is_unedited {
            true => Past::Present(Rc::new(Resource::new(declaration.clone(), Past::Assumed))),
            false => self.history.past(address),
        };
        let differs =
            matches!(&past, Past::Present(old) if old.config.fingerprint() != declaration.config.fingerprint());
        let own_ceiling = differs.then(|| self.ceiling(&declaration.kind)).flatten();
        let resource = Rc::new(Resource::planned_by(own_ceiling.into_iter().chain(ceiling).min(), declaration, past));
        self.plan.borrow_mut().resources.insert(address.to_owned(), resource.clone());
        Some(resource)
    }

    /// Whether the limits allow one more instance of a resource or a module.
    fn has_room(&self) -> bool {
        if self.plan.borrow().resources.len() + self.instances.borrow().len() >= limits::INSTANCES {
            self.budget.exceed("instances");
        }
        self.budget.exceeded().is_none()
    }

    /// The first release of the provider of `kind` that the lock file, or else the constraint, rules out.
    fn ceiling(&self, kind: &str) -> Option<Version> {
        self.plan.borrow().provider_release(Cloud::of(kind)).ceiling
    }

    fn add_blind_spot(&self, spot: BlindSpot) {
        self.plan.borrow_mut().blind_spots.push(spot);
    }
}

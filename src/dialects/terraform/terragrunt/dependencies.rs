//! The outputs of other units, as they are once those are applied.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::config::Scope;
use super::{UNIT_FILE, Unit};
use crate::dialects::terraform::deployments::Setup;
use crate::dialects::terraform::eval::Budget;
use crate::dialects::terraform::limits::terragrunt::{DEPENDENCIES, DEPENDENCY_DEPTH};
use crate::dialects::terraform::plan::Plan;
use crate::dialects::terraform::planner;
use crate::dialects::terraform::root::Root;
use crate::dialects::terraform::value::{Symbol, Value};
use crate::source::Span;

/// A unit's directory, and for a remote module the output that was asked for.
type Key = (PathBuf, Option<String>);

/// `None` marks a unit that is being evaluated.
type Applied = Rc<RefCell<HashMap<Key, Option<Rc<(Value, Plan)>>>>>;

/// The units that one depends on, directly or not, in this revision and in the one before.
#[derive(Clone, Default)]
pub struct Outputs {
    now: Applied,
    past: Applied,
    /// All of them share it with the unit that is checked.
    pub(super) budget: Rc<Budget>,
    /// How many dependencies lead from that unit to the one that is being read.
    depth: usize,
}

impl Outputs {
    pub fn after(past: Option<&Root>) -> Self {
        let past = past.and_then(|root| root.unit.as_ref()).map(|unit| unit.outputs.now.clone());
        Self { past: past.unwrap_or_default(), ..Self::default() }
    }
}

impl Scope<'_> {
    /// The outputs of the dependency `label`: all of them, or at least the `wanted` one.
    pub fn dependency(&self, label: &str, wanted: Option<&str>, span: Span) -> Option<Value> {
        let layers = self.entry_scope().layers();
        let setting = |name| {
            layers.iter().rev().chain([self]).find_map(|layer| {
                layer.setting(&layer.body.blocks_of("dependency").find(|block| block.labels == [label])?.body, name)
            })
        };
        let is = |name, state| setting(name).and_then(|value| value.as_bool()) == Some(state);
        // Only then are the mocks what a real run gets.
        if is("skip_outputs", true) || is("enabled", false) {
            return setting("mock_outputs");
        }
        let (path, name) = (setting("config_path")?, format!("dependency.{label}.outputs"));
        let Some(target) = path.as_str().map(|path| self.locate(path)) else {
            return Some(Symbol::new("outputs", vec![path]).named(&name).at(span));
        };
        let directory = if target.ends_with(UNIT_FILE) { target.parent()? } else { &target };
        let origin = format!("outputs of {}", directory.display());
        let Some(applied) = self.apply(directory, wanted) else {
            return Some(Symbol::new(&origin, Vec::new()).named(&name).at(span));
        };
        let ((outputs, plan), reader) = (&*applied, self.reader);
        reader.charge(plan.files.len() + plan.reads.len());
        reader.reads.borrow_mut().extend(plan.inputs(reader.files.sources));
        reader.read_files.borrow_mut().extend(plan.files.iter().chain(&plan.read_files));
        let foreign = |value: &Value, name: &str| foreign(value, &origin, name, reader.budget);
        // An output that the source does not declare may be generated.
        let undeclared = || Symbol::new("undeclared output", vec![outputs.clone()]).at(span);
        Some(match wanted.map(|wanted| (wanted, outputs.attribute(wanted).unwrap_or_else(undeclared))) {
            Some((wanted, output)) => Value::map([(wanted, foreign(&output, &format!("{name}.{wanted}")))], span),
            None => foreign(outputs, &name),
        })
    }

    fn apply(&self, directory: &Path, wanted: Option<&str>) -> Option<Rc<(Value, Plan)>> {
        let (files, config, outputs) = (self.reader.files, self.reader.config, self.reader.outputs);
        self.reader.read(&directory.join(UNIT_FILE))?;
        let [whole, single] = [None, wanted.map(str::to_owned)].map(|output| (directory.to_owned(), output));
        if let Some(known) = [&whole, &single].into_iter().find_map(|key| outputs.now.borrow().get(key).cloned()) {
            return known;
        }
        if outputs.depth >= DEPENDENCY_DEPTH {
            outputs.budget.exceed("the length of a chain of dependencies");
        } else if outputs.now.borrow().len() >= DEPENDENCIES {
            outputs.budget.exceed("dependencies");
        }
        outputs.budget.spend(0).ok()?;
        outputs.now.borrow_mut().insert(whole.clone(), None);
        let inner = Outputs { depth: outputs.depth + 1, ..outputs.clone() };
        let root = Root::load_with(&Setup::of_unit(directory, files), files, config, inner);
        let is_remote = root.unit.as_ref().and_then(Unit::call_name).is_some();
        outputs.now.borrow_mut().remove(&whole);
        let key = if is_remote { single } else { whole };
        let past = outputs.past.borrow().get(&key).cloned().flatten();
        let applied =
            Rc::new(planner::outputs(&root, files, past.as_ref().map(|past| &past.1), wanted, &outputs.budget)?);
        outputs.now.borrow_mut().insert(key, Some(applied.clone()));
        Some(applied)
    }
}

/// Marks the unknown parts of an output with their unit, since two units may have resources of the same address.
fn foreign(value: &Value, origin: &str, name: &str, budget: &Budget) -> Value {
    let inner = |part: &Value| foreign(part, origin, name, budget);
    match (value.items(), value.entries()) {
        _ if value.is_known() || budget.spend(1).is_err() => value.clone(),
        (Some(items), _) => value.converted(Value::list(items.iter().map(inner), value.span)),
        (_, Some(map)) => value.converted(Value::map(map.iter().map(|(k, part)| (k.clone(), inner(part))), value.span)),
        _ => value.converted(Symbol::new(origin, vec![value.clone()]).injective().named(name).at(value.span)),
    }
}

//! The values that a unit gives its module: `inputs`, and `extra_arguments`.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::Unit;
use super::config::Scope;
use crate::dialects::terraform::eval::Budget;
use crate::dialects::terraform::limits::terragrunt::ARGUMENTS;
use crate::dialects::terraform::root::{Given, Root};
use crate::dialects::terraform::value::{Map, Symbol, Value};
use crate::source::FileId;

const DEEP_MERGE: &str = "deep merge";

/// What it counts for among the steps to mark one input as overridable.
const OVERRIDE_STEPS: u64 = 10;

pub enum Argument {
    File(FileId),
    Variable(CompactString, Value),
}

/// A deep merge joins lists, and merges maps key by key.
pub fn merge(under: Value, over: Value, is_deep: bool) -> Value {
    let (Some(old), Some(new)) = (under.entries(), over.entries()) else {
        let span = over.span;
        return Symbol::new(if is_deep { DEEP_MERGE } else { "merge" }, vec![under, over]).at(span);
    };
    let mut merged = parts(&under, old);
    for (key, value) in new {
        let value = match merged.remove(key).filter(|_| is_deep) {
            Some(earlier) => merge_deeply(earlier, over.part(value)),
            None => over.part(value),
        };
        merged.insert(key.clone(), value);
    }
    over.converted(Value::of_map(merged, over.span))
}

fn parts(whole: &Value, entries: &Map) -> Map {
    let mut parts = entries.clone();
    parts.values_mut().for_each(|value| *value = whole.part(value));
    parts
}

fn merge_deeply(under: Value, over: Value) -> Value {
    let may_merge = |value: &Value| value.text().is_none() && !value.is_null();
    match (under.items(), over.items()) {
        (Some(old), Some(new)) => {
            let items = old.iter().map(|item| under.part(item)).chain(new.iter().cloned());
            over.converted(Value::list(items, over.span))
        }
        _ if may_merge(&under) && may_merge(&over) => merge(under, over, true),
        _ => over,
    }
}

/// The inputs whose names are known, and the rest.
pub fn split(inputs: &Value, budget: &Budget) -> (Map, Option<Value>) {
    if let Some(entries) = inputs.entries() {
        return (parts(inputs, entries), None);
    }
    let Some(merged) = inputs.symbol().filter(|symbol| ["merge", DEEP_MERGE].contains(&symbol.operation())) else {
        return (Map::new(), inputs.symbol().map(|_| inputs.clone()));
    };
    let (mut known, mut unlisted) = (Map::new(), Vec::new());
    for (later, rest) in merged.inputs().iter().map(|part| split(&inputs.part(part), budget)) {
        if let Some(rest) = rest {
            mark_overridable(&mut known.values_mut(), &rest, budget);
            unlisted.push(rest);
        }
        for (name, value) in later {
            let earlier = known.remove(&name).filter(|_| merged.operation() == DEEP_MERGE);
            known.insert(name, earlier.into_iter().fold(value, |over, under| merge_deeply(under, over)));
        }
    }
    (known, (!unlisted.is_empty()).then(|| inputs.converted(Symbol::new("merge", unlisted).at(inputs.span))))
}

fn mark_overridable(values: &mut dyn Iterator<Item = &mut Value>, by: &Value, budget: &Budget) {
    for value in values.take_while(|_| budget.spend(OVERRIDE_STEPS).is_ok()) {
        *value = value.converted(Symbol::new("overridden", vec![by.clone(), value.clone()]).at(value.span));
    }
}

impl Unit {
    /// Reads the `extra_arguments` that reach `apply` or `plan`.
    pub(super) fn add_arguments(&mut self, unit: &Scope, root: &mut Root) {
        let (layers, mut blocks) = (unit.layers(), Vec::new());
        let mut positions = BTreeMap::new();
        for layer in &layers {
            for block in layer.body.blocks_of("terraform").flat_map(|block| block.body.blocks_of("extra_arguments")) {
                // A block takes the place of an included one of the same name.
                match *positions.entry(&block.labels).or_insert(blocks.len()) {
                    position if position < blocks.len() => blocks[position] = (layer, block),
                    _ => blocks.push((layer, block)),
                }
            }
        }
        let mut count = 0;
        for (layer, block) in blocks {
            let list = |name| match layer.setting(&block.body, name) {
                Some(list) => list.items().map_or_else(|| vec![list.clone()], <[_]>::to_vec),
                None => Vec::new(),
            };
            if !list("commands").iter().any(|command| matches!(command.as_str(), None | Some("apply" | "plan"))) {
                continue;
            }
            count += ["arguments", "required_var_files", "optional_var_files"]
                .map(|name| list(name).len())
                .iter()
                .sum::<usize>();
            if count > ARGUMENTS {
                unit.reader.budget.exceed("`extra_arguments`");
                return;
            }
            let environment =
                layer.setting(&block.body, "env_vars").map(|map| split(&map, unit.reader.budget).0).unwrap_or_default();
            for (name, value) in environment {
                root.variables.extend(name.strip_prefix("TF_VAR_").map(|name| (name.into(), Given::Input(value))));
            }
            let mut words = list("arguments").into_iter();
            while let Some(word) = words.next() {
                let start = word.symbol().and_then(|symbol| symbol.inputs().first()).unwrap_or(&word);
                let text = start.as_str().unwrap_or_default().trim_start_matches('-');
                let (flag, operand) = match text.split_once('=') {
                    Some((flag, _)) if !word.is_known() => (flag, Some(word.clone())),
                    Some((flag, rest)) => (flag, Some(word.converted(Value::string(rest, word.span)))),
                    None if text.starts_with("var") => (text, words.next()),
                    None => continue,
                };
                match (flag, operand) {
                    ("var-file", Some(path)) => self.add_file(&path, true, unit, root),
                    ("var", Some(pair)) => match pair.as_str().and_then(|pair| pair.split_once('=')) {
                        Some((name, text)) => {
                            let value = pair.converted(Value::string(text, pair.span));
                            self.arguments.push(Argument::Variable(name.into(), value));
                        }
                        None => self.add_unknown(pair, unit, root),
                    },
                    _ => {}
                }
            }
            for (name, is_required) in [("required_var_files", true), ("optional_var_files", false)] {
                list(name).iter().for_each(|path| self.add_file(path, is_required, unit, root));
            }
        }
    }

    fn add_file(&mut self, path: &Value, is_required: bool, unit: &Scope, root: &mut Root) {
        let located = path.as_str().map(|path| unit.locate(path));
        match located.as_ref().and_then(|path| unit.reader.read(path)) {
            Some(file) => self.arguments.push(Argument::File(file)),
            None if is_required || !path.is_known() || located.is_some_and(|path| unit.reader.is_hidden(&path)) => {
                self.add_unknown(Symbol::new("a file of variables", vec![path.clone()]).at(path.span), unit, root);
            }
            None => {}
        }
    }

    /// An argument that may set any variable.
    fn add_unknown(&mut self, argument: Value, unit: &Scope, root: &mut Root) {
        let mut inputs = root.variables.values_mut().filter_map(|given| match given {
            Given::Input(value) => Some(value),
            _ => None,
        });
        mark_overridable(&mut inputs, &argument, unit.reader.budget);
        let span = argument.span;
        self.unlisted =
            Some(Symbol::new("merge", self.unlisted.take().into_iter().chain([argument]).collect()).at(span));
    }
}

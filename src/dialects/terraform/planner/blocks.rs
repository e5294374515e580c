//! What resources and module calls share: `count` and `for_each`, bodies with dynamic blocks, and `depends_on`.

use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;

use super::{Instance, Planner, Scope};
use crate::dialects::terraform::eval::{self, Evaluator};
use crate::dialects::terraform::plan::{ANY_KEY, Definition, Plan};
use crate::dialects::terraform::resource::{Action, Resource};
use crate::dialects::terraform::value::{Kind, Map, PartialMap, Possible, Symbol, Value, switched_count};
use crate::dialects::terraform::{address, limits};
use crate::source::{Span, Unchecked};
use crate::syntax::hcl::{self, Block, Body, Expr, ExprKind, Step};

const META_ARGUMENTS: &[&str] = &["count", "for_each", "provider", "providers", "depends_on"];
const META_BLOCKS: &[&str] = &["lifecycle", "provisioner", "connection"];

/// One instance of a block.
#[derive(Clone)]
pub struct Repetition {
    /// What its address ends with: nothing, `[0]`, `["web"]` or [`ANY_KEY`].
    pub suffix: String,
    /// `each` or `count`.
    binding: Option<(&'static str, Value)>,
}

impl Repetition {
    pub const SINGLE: Self = Self { suffix: String::new(), binding: None };

    /// `name` is the block's address inside its module.
    pub fn address(&self, instance: &Instance, name: &str) -> String {
        format!("{}{name}{}", instance.prefix, self.suffix)
    }

    pub fn binding(&self, name: &str) -> Option<Value> {
        self.binding.as_ref().filter(|(bound, _)| *bound == name).map(|(_, value)| value.clone())
    }
}

/// All the instances of a block.
pub struct Repetitions {
    pub each: Vec<Repetition>,
    /// What cannot be resolved of the `count` or `for_each`. The last instance stands for all that it makes.
    pub unresolved: Option<Value>,
    /// The value of `count`, `for_each` or OpenTofu's `enabled`.
    choice: Option<Value>,
}

impl Repetitions {
    /// What a reference to the block gives, from a value per instance.
    pub fn gather(&self, block: &Block, span: Span, value_of: &dyn Fn(&Repetition) -> Value) -> Value {
        let mut values = self.each.iter().map(value_of);
        if let Some(unresolved) = &self.unresolved {
            let inputs: Vec<Value> = [unresolved.clone()].into_iter().chain(values).collect();
            Symbol::new("instances", inputs).at(span)
        } else if block.body.attribute("for_each").is_some() {
            let keys = self.each.iter().filter_map(|each| each.binding("each")?.attribute("key")?.text());
            Value::map(keys.zip(values), span)
        } else if block.body.attribute("count").is_some() {
            let list = Value::list(values, span);
            match self.choice.as_ref().and_then(switched_count) {
                Some((condition, _)) => Symbol::new(eval::SWITCHED_INSTANCES, vec![condition, list]).at(span),
                None => list,
            }
        } else {
            values.next().unwrap_or_else(|| Value::null(span))
        }
    }
}

impl Planner<'_> {
    /// `name` is the block's address inside its module.
    pub(super) fn repetitions(&self, instance: &Rc<Instance>, name: &str, block: &Block) -> Repetitions {
        let Some(attribute) = block.body.attribute("for_each").or(block.body.attribute("count")) else {
            let switch = block.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.attribute("enabled"));
            let choice = switch.map(|switch| self.attribute_value(switch, &self.scope(instance, &Repetition::SINGLE)));
            let is_on = choice.as_ref().and_then(Value::as_bool) != Some(false);
            let condition = choice.clone().filter(|choice| choice.symbol().is_some());
            self.exists_if(Repetition::SINGLE.address(instance, name), condition);
            return Repetitions { each: Vec::from_iter(is_on.then_some(Repetition::SINGLE)), unresolved: None, choice };
        };
        let span = attribute.name_span;
        let value = self.memoised(format!("{}{name}:instances", instance.prefix), span, &|| {
            self.attribute_value(attribute, &self.scope(instance, &Repetition::SINGLE))
        });
        let counted =
            |suffix, index| Repetition { suffix, binding: Some(("count", Value::map([("index", index)], span))) };
        let keyed = |suffix, (key, value)| Repetition {
            suffix,
            binding: Some(("each", Value::map([("key", key), ("value", value)], span))),
        };
        let mut unlisted = None;
        let (condition, count) = switched_count(&value).unzip();
        let each = match (attribute.name == "count", count.or_else(|| value.as_int()?.try_into().ok())) {
            (true, Some(count)) if count > limits::INSTANCES => {
                self.budget.exceed("instances");
                Some(Vec::new())
            }
            (true, Some(count)) => {
                self.exists_if(Repetition::SINGLE.address(instance, name), condition);
                Some((0..count).map(|i| counted(format!("[{i}]"), Value::number(i as f64, span))).collect())
            }
            (true, None) => None,
            (false, _) if value.symbol().is_some() => {
                let partial = PartialMap::of(&value);
                unlisted = partial.unlisted();
                let possible = |(key, Possible { value, condition }): (CompactString, Possible)| {
                    let one = keyed(hcl::quoted_key(&key), (Value::string(&key, value.site.unwrap_or(span)), value));
                    self.exists_if(one.address(instance, name), condition);
                    one
                };
                Some(partial.entries.into_iter().map(possible).collect())
            }
            (false, _) => eval::elements(&value).and_then(|pairs| {
                pairs.into_iter().map(|pair| Some(keyed(hcl::quoted_key(&pair.0.text()?), pair))).collect()
            }),
        };
        let choice = Some(value.clone());
        let unresolved = if each.is_some() { unlisted } else { Some(value) };
        let mut each = each.unwrap_or_default();
        if self.budget.spend(each.len() as u64).is_err() {
            return Repetitions { each: Vec::new(), unresolved: None, choice };
        }
        if let Some(value) = &unresolved {
            // How many there are is the blind spot's concern, so the stand-in's own index never changes.
            let any = |part| Symbol::new(part, vec![value.clone()]).at(span);
            each.push(match attribute.name == "count" {
                true => counted(ANY_KEY.into(), Symbol::new("count.index", Vec::new()).at(span)),
                false => keyed(ANY_KEY.into(), (any("any key"), any("any value"))),
            });
        }
        Repetitions { each, unresolved, choice }
    }

    fn exists_if(&self, address: String, condition: Option<Value>) {
        self.plan.borrow_mut().conditions.extend(condition.map(|condition| (address, condition)));
    }

    /// The groups whose switch is a variable that no file declares, as when a wrapper generates part of the module.
    pub(super) fn undeclared_switches(&self, plan: &Plan) -> Vec<Unchecked> {
        let modules = self.modules.borrow();
        let notice = |(block, condition): (&String, &Value)| {
            let name = condition.first_symbol()?.name.strip_prefix("var.")?.split('.').next()?;
            let variable = format!("var.{name}");
            if modules.values().any(|module| module.named.contains_key(&variable)) {
                return None;
            }
            let group = plan.groups.iter().find(|group| address::is_within(&group.name, block))?;
            let reason =
                format!("whether {block} exists depends on {variable}, which no file declares; set it with --var");
            Some(Unchecked { path: self.files.sources[group.resource.span.file].path.clone(), reason })
        };
        plan.conditions.iter().filter_map(notice).collect()
    }

    /// Records what makes the block at `address` and its instances exist, for telling why one is gone.
    pub(super) fn define(&self, address: &str, Repetitions { each, choice, .. }: &Repetitions) {
        let definitions = &mut self.plan.borrow_mut().definitions;
        let block = Definition { is_block: true, entry: None, choice: choice.clone(), is_empty: each.is_empty() };
        definitions.insert(address.to_owned(), block);
        let counted = choice.as_ref().and_then(Value::counted_items).unwrap_or_default();
        for (position, one) in each.iter().enumerate() {
            let key = one.binding("each").and_then(|each| each.attribute("key"));
            let entry = key.as_ref().or(counted.get(position)).map(|entry| entry.span);
            let instance = Definition { is_block: false, entry, choice: None, is_empty: false };
            definitions.insert(format!("{address}{}.", one.suffix), instance);
        }
    }

    /// A resource that `depends_on` names, here or on a call around here, and that the plan changes.
    pub(super) fn changing_dependency(&self, block: &Block, scope: &Scope) -> Option<Rc<Resource>> {
        let named = block.body.attribute("depends_on").map(|list| list.value.items()).unwrap_or_default();
        named.iter().find_map(|dependency| self.changing_resource(dependency, scope.instance)).or_else(|| {
            let caller = scope.instance.caller.as_ref()?;
            self.changing_dependency(&caller.block, &self.scope(&caller.instance, &caller.repetition))
        })
    }

    /// A managed resource that the plan changes, among those of the block or module call that `reference` starts with.
    pub(super) fn changing_resource(&self, reference: &Expr, instance: &Rc<Instance>) -> Option<Rc<Resource>> {
        let ExprKind::Reference(kind, steps) = &reference.kind else { return None };
        let Some(Step::Attribute(label)) = steps.first().filter(|_| self.history.has_base()) else { return None };
        let name = format!("{kind}.{label}");
        let block =
            instance.module.named.get(&name).filter(|block| block.kind == "resource" || block.kind == "module")?;
        self.expand_block(instance, &name, block);
        let (prefix, plan) = (format!("{}{name}", instance.prefix), self.plan.borrow());
        let candidates = plan.resources.range(prefix.clone()..).take_while(|(address, _)| address.starts_with(&prefix));
        let mut members =
            candidates.filter(|(address, _)| address::is_within(address, &prefix)).map(|(_, member)| member);
        members.find(|member| member.action != Action::Keep).cloned()
    }
}

/// A body as a map, in which the blocks of each kind are a list.
pub fn body_value(body: &Body, span: Span, evaluator: &Evaluator, is_top: bool) -> Value {
    let attributes = body.attributes.iter().filter(|a| !(is_top && META_ARGUMENTS.contains(&a.name.as_str())));
    let mut map = Map::new();
    map.extend(attributes.map(|a| (a.name.clone(), evaluator.value(&a.value).held_at(a.name_span))));
    let mut nested: BTreeMap<&CompactString, (Span, Vec<Value>, Vec<Value>)> = BTreeMap::new();
    for block in body.blocks.iter().filter(|block| !(is_top && META_BLOCKS.contains(&block.kind.as_str()))) {
        let label = block.labels.first().filter(|_| block.kind == "dynamic");
        let (_, values, collections) =
            nested.entry(label.unwrap_or(&block.kind)).or_insert((block.span, vec![], vec![]));
        match label {
            Some(label) => collections.extend(dynamic_blocks(block, label, evaluator, values)),
            None => values.push(body_value(&block.body, block.span, evaluator, false)),
        }
    }
    for (kind, (span, values, collections)) in nested {
        let is_unknown = collections.iter().any(|collection| matches!(collection.kind(), Kind::Symbol(_)));
        let blocks = match is_unknown {
            true => Symbol::new("blocks", [collections, values].concat()).at(span),
            false => Value::list(values, span).chosen_by(collections),
        };
        map.insert(kind.clone(), blocks.held_at(span));
    }
    Value::of_map(map, span)
}

/// Adds the blocks that a `dynamic` block makes, and returns the collection that it goes through.
fn dynamic_blocks(block: &Block, label: &str, evaluator: &Evaluator, out: &mut Vec<Value>) -> Option<Value> {
    let collection = evaluator.value(&block.body.attribute("for_each")?.value);
    let content = block.body.blocks_of("content").next()?;
    let iterator = block.body.attribute("iterator").and_then(|name| name.value.as_address());
    for (key, value) in eval::elements(&collection).unwrap_or_default() {
        let pair = Value::map([("key", key), ("value", value)], block.span);
        let name = iterator.as_deref().unwrap_or(label);
        out.push(evaluator.with(name, pair, |inner| body_value(&content.body, block.span, &inner, false)));
    }
    Some(collection)
}

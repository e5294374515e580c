//! Resources and data sources.

use std::rc::Rc;

use super::blocks;
use super::{Instance, Planner, Scope};
use crate::dialects::terraform::plan::{BlindSpot, GROUP_MAKERS, Group};
use crate::dialects::terraform::provider::with_default_tags;
use crate::dialects::terraform::resource::{Action, Declaration, Lifecycle, Resource};
use crate::dialects::terraform::value::{Kind, Symbol, Value, Verdict, compare};
use crate::dialects::terraform::{address, inline_pools};
use crate::source::Span;
use crate::syntax::hcl::{Block, Body, Expr, ExprKind, Step};

impl Planner<'_> {
    /// Declares every instance of the block `name`, and gives what a reference to it yields.
    pub(super) fn resource_value(&self, instance: &Rc<Instance>, name: &str, span: Span) -> Option<Value> {
        let block = instance.module.named.get(name).filter(|block| block.kind == "resource" || block.kind == "data")?;
        let address = format!("{}{name}", instance.prefix);
        let kind = name.rsplit_once('.')?.0;
        let is_group = GROUP_MAKERS.contains(&kind);
        let mut value = self.memoised(address.clone(), block.span, &|| {
            let repetitions = self.repetitions(instance, name, block);
            if is_group {
                self.define(&address, &repetitions);
                let is_idle = repetitions.each.is_empty() && instance.caller.is_some();
                self.plan.borrow_mut().idle.extend(is_idle.then(|| (address.clone(), block.span)));
            }
            if let Some(unresolved) = &repetitions.unresolved {
                self.add_blind_spot(BlindSpot::of_instances(address.clone(), block.span, unresolved, is_group));
            }
            repetitions.gather(block, block.span, &|repetition| {
                let address = format!("{address}{}", repetition.suffix);
                let mut declare =
                    || Some(self.declaration(address.clone(), kind, block, &self.scope(instance, repetition)));
                let Some(resource) = self.resource(&address, None, &mut declare) else {
                    return Symbol::new(&address, Vec::new()).at(block.span);
                };
                if is_group {
                    let ceiling = resource.is_pool_cluster().then(|| self.ceiling(kind)).flatten();
                    self.add_groups(Group::all_in(&resource, ceiling), instance, block);
                }
                if let Some((address, blocks)) = inline_pools::unlisted(&resource) {
                    self.add_blind_spot(BlindSpot::of_instances(address, block.span, &blocks, true));
                }
                Value::new(Kind::Resource(resource), block.span)
            })
        });
        value.span = span;
        Some(value)
    }

    fn declaration(&self, address: String, kind: &str, block: &Block, scope: &Scope) -> Declaration {
        let config = blocks::body_value(&block.body, block.span, &scope.evaluator(), true);
        let config = with_default_tags(kind, config, || self.default_tags(scope.instance, block));
        let lifecycle = block.body.blocks_of("lifecycle").next().map(|found| self.lifecycle(&found.body, scope));
        // A data source also waits for a resource that it refers to directly.
        let waits_for = (block.kind == "data" && self.history.has_base()).then(|| {
            self.changing_dependency(block, scope).or_else(|| self.changing_reference(&block.body, scope.instance))
        });
        let (lifecycle, waits_for) = (lifecycle.unwrap_or_default(), waits_for.flatten());
        Declaration { address, kind: kind.into(), span: block.span, config, lifecycle, waits_for }
    }

    fn changing_reference(&self, body: &Body, instance: &Rc<Instance>) -> Option<Rc<Resource>> {
        let mut waiting: Vec<&Expr> = body.attributes.iter().map(|attribute| &attribute.value).collect();
        while let Some(expr) = waiting.pop() {
            let is_resource = matches!(&expr.kind, ExprKind::Reference(name, _) if name != "module");
            if let Some(found) = is_resource.then(|| self.changing_resource(expr, instance)).flatten() {
                return Some(found);
            }
            waiting.extend(expr.children());
        }
        body.blocks.iter().find_map(|block| self.changing_reference(&block.body, instance))
    }

    fn lifecycle(&self, body: &Body, scope: &Scope) -> Lifecycle {
        let is_on = |value: &Expr| scope.evaluator().value(value).as_bool() == Some(true);
        let list = |name| body.attribute(name).map(|list| &list.value);
        let ignored = list("ignore_changes").into_iter().flat_map(|value| value.items().iter().chain([value]));
        Lifecycle {
            create_before_destroy: body
                .attribute("create_before_destroy")
                .filter(|a| is_on(&a.value))
                .map(|a| a.name_span),
            ignore_changes: ignored.filter_map(Expr::as_address).map(|path| ignored_path(&path)).collect(),
            triggered_by: list("replace_triggered_by")
                .into_iter()
                .flat_map(Expr::items)
                .find_map(|entry| Some((entry.span, self.trigger(entry, scope)?))),
        }
    }

    /// The resource that `entry` names, if it, or the attribute named, is about to change.
    fn trigger(&self, entry: &Expr, scope: &Scope) -> Option<Rc<Resource>> {
        let ExprKind::Reference(kind, steps) = &entry.kind else { return None };
        let taken = if matches!(steps.get(1), Some(Step::Index(_))) { 2 } else { 1 };
        let target = Expr { span: entry.span, kind: ExprKind::Reference(kind.clone(), steps.get(..taken)?.to_vec()) };
        let target = scope.evaluator().value(&target);
        let instances =
            target.items().map(<[_]>::to_vec).or_else(|| Some(target.entries()?.values().cloned().collect()));
        instances.unwrap_or_else(|| vec![target]).iter().find_map(|instance| {
            let Kind::Resource(resource) = instance.kind() else { return None };
            let fires = match steps.get(taken) {
                Some(Step::Attribute(name)) => resource.previous.as_ref().is_some_and(|old| {
                    let (before, after) = (old.attribute(name, entry.span), resource.attribute(name, entry.span));
                    compare(&before, &after) == Verdict::Different
                }),
                _ => matches!(resource.action, Action::Update | Action::Replace),
            };
            fires.then(|| resource.clone())
        })
    }
}

/// `scaling_config[0].desired_size` gives `scaling_config.desired_size`, and `tags["a"]` gives `tags.a`.
fn ignored_path(written: &str) -> String {
    address::without_keys(&written.replace("[\"", ".").replace("\"]", "").replace(".0.", "."))
}

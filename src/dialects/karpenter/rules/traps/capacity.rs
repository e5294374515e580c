//! How much a pool may launch, how varied, and in which market.

use std::collections::BTreeSet;

use super::keys::has_mistaken_capacity_type;
use super::unsatisfiable::{LAUNCHES_NOTHING, are_contradictory, with_steps};
use crate::dialects::karpenter::catalogue::{CAPACITY_TYPE, Label, Machine, Value, machines};
use crate::dialects::karpenter::requirement::Requirement;
use crate::dialects::karpenter::rules::prelude::*;
use crate::dialects::karpenter::selection::{Selection, is_faulty, lists_unknown_name};
use crate::syntax::units::Quantity;

const RESOURCES: [&str; 5] = ["cpu", "memory", "pods", "ephemeral-storage", "nodes"];
const MIB: f64 = 1024.0 * 1024.0;
/// Karpenter takes a configurable share off a type's memory, 7.5% by default.
const LEAST_USABLE_MEMORY: f64 = 0.85;

/// The selection, when it is worth reasoning from.
fn selection_of<'r, 'a>(pool: &Pool, all: &'r [Requirement<'a>]) -> Option<Selection<'r, 'a>> {
    let selection = (pool.is_aws() && !are_contradictory(all)).then(|| Selection::new(all))?;
    (!selection.candidates.is_empty()).then_some(selection)
}

fn min_values_of<'a>(requirement: &Requirement<'a>) -> Option<(Field<'a>, usize)> {
    let field = requirement.item?.child("minValues");
    let least = usize::try_from(field.int()?).ok().filter(|least| (1..=50).contains(least))?;
    // The API server compares it with the entry's own list.
    (requirement.operator != Some("In") || least <= requirement.values.len()).then_some((field, least))
}

pub fn min_values(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let all = Requirement::all_of(pool);
    if !all.iter().any(|one| min_values_of(one).is_some()) || all.iter().any(lists_unknown_name) {
        return;
    }
    let Some(selection) = selection_of(pool, &all) else { return };
    for requirement in &all {
        let Some(((field, least), label)) = min_values_of(requirement).zip(Label::of(requirement.key)) else {
            continue;
        };
        let values = || selection.candidates.iter().map(|machine| machine.value(label));
        if values().any(|value| matches!(value, Value::Present | Value::Unknown)) {
            continue;
        }
        let found: BTreeSet<&str> = selection.candidates.iter().filter_map(|machine| machine.text(label)).collect();
        if found.len() >= least {
            continue;
        }
        let has = format!("have {} of {}", text::count(found.len(), "value"), code(label.key()));
        let effect = "every launch from the pool fails, unless the controller's `minValues` policy is `BestEffort`";
        let finding = if selection.is_final_for(label) {
            Finding::error(field.span(), format!("`minValues` is {least}, but the pool's types {has}"))
        } else {
            Finding::warning(field.span(), format!("`minValues` is {least}, but the pool's known types {has}"))
        };
        let finding = finding.note(effect).help("lower `minValues`, or widen the requirements");
        out.push(with_steps(finding, &selection.steps));
    }
}

/// The type that counts least against a limit on `resource`, if even that one is known to exceed `limit`.
fn smallest_above<'m>(limit: f64, resource: &str, types: impl Iterator<Item = &'m Machine>) -> Option<&'m Machine> {
    let mut smallest: Option<(&Machine, f64)> = None;
    for machine in types {
        let facts = machine.facts.as_ref()?;
        let memory = f64::from(facts.memory_mib) * MIB * LEAST_USABLE_MEMORY;
        let amount = if resource == "cpu" { f64::from(facts.vcpus) } else { memory };
        if amount <= limit {
            return None;
        }
        smallest = smallest.filter(|&(_, least)| least <= amount).or(Some((machine, amount)));
    }
    smallest.map(|(machine, _)| machine)
}

pub fn limit_too_low(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let (all, limits) = (Requirement::all_of(pool), pool.spec().child("limits"));
    let is_judged = limits.is_set() && pool.spec().child("replicas").is_absent();
    let Some(selection) = is_judged.then(|| selection_of(pool, &all)).flatten() else { return };
    for (resource, label) in [("cpu", Label::Cpu), ("memory", Label::Memory)] {
        let field = limits.child(resource);
        // 0 is the usual way to switch a pool off.
        let Some(limit) = field.node().and_then(Quantity::of).filter(|limit| limit.amount > 0.0) else { continue };
        let of_any = smallest_above(limit.amount, resource, machines().iter().filter(|it| it.facts.is_some()));
        let of_pool = smallest_above(limit.amount, resource, selection.candidates.iter().copied());
        let Some(machine) = of_pool.filter(|_| !all.iter().any(lists_unknown_name)).or(of_any) else { continue };
        let is_certain = of_any.is_some() || selection.is_final_for(label);
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        let size =
            format!("{} {}", machine.text(label).unwrap_or_default(), if resource == "cpu" { "vCPUs" } else { "MiB" });
        let help = match (resource, limit.suffix) {
            ("memory", "") => "add a unit such as `Gi`: a bare number counts bytes",
            ("memory", "m") => "write `Mi` or `Gi`: `m` means thousandths of a byte",
            ("cpu", "m") => "remove the `m`, which means thousandths of a CPU, or raise the limit",
            _ => "raise the limit, which is for the whole pool, or allow smaller types",
        };
        let finding =
            Finding::new(severity, field.span(), format!("the `{resource}` limit is too low for even one node"))
                .label(format!("the smallest type, {}, has {size}", code(machine.name)))
                .note(LAUNCHES_NOTHING)
                .help(help);
        out.push(if of_any.is_some() { finding } else { with_steps(finding, &selection.steps) });
    }
}

pub fn limit_unknown(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let is_resource = |key: &str| RESOURCES.contains(&key) || key.contains('/') || key.starts_with("hugepages-");
    // The API server checks the limits of a pool with `replicas`.
    let limits = pool.spec().child("limits").entries().filter(|_| pool.spec().child("replicas").is_absent());
    for limit in limits.filter(|limit| !is_resource(limit.key())) {
        let help = match limit.key().to_ascii_lowercase().as_str() {
            "gpu" | "gpus" => "name the resource in full, such as `nvidia.com/gpu`".to_owned(),
            "mem" => "write `memory`".to_owned(),
            // A Provisioner's nested map, which is reported for its type.
            "resources" => continue,
            other => text::suggest(other.strip_suffix('s').unwrap_or(other), &RESOURCES),
        };
        out.push(
            Finding::warning(limit.key_span(), format!("nodes have no resource named {}", code(limit.key())))
                .note("the limit is never reached, so it does not bound the pool")
                .help(help),
        );
    }
}

pub fn reserved_only(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    // A class without AMI terms is a patch, and shows only a part.
    let class = pool.class.filter(|class| class.spec().child("amiSelectorTerms").is_set());
    let terms = class.map(|class| class.spec().child("capacityReservationSelectorTerms"));
    let Some(terms) = terms.filter(|terms| terms.is_absent()) else { return };
    let mut all = Requirement::all_of(pool);
    all.retain(|one| one.key == CAPACITY_TYPE && one.test.is_some() && !is_faulty(one));
    let allows = |value| all.iter().all(|one| one.may_allow(value));
    if let Some(last) = all.last().filter(|_| allows("reserved") && !allows("spot") && !allows("on-demand")) {
        out.push(
            Finding::error(last.key_span, "the pool allows only `reserved` capacity, and its class selects none")
                .related(terms.span(), "no `capacityReservationSelectorTerms`")
                .note(LAUNCHES_NOTHING)
                .help("select capacity reservations in the class; for Reserved Instances, allow `on-demand`"),
        );
    }
}

pub fn type_unset(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    let (requirements, labels) = (pool.requirements(), pool.labels());
    let is_other =
        |item: Field| item.child("key").str().is_some_and(|key| text::nearest(key, [CAPACITY_TYPE]).is_none());
    let is_unset = requirements.is_set()
        && requirements.is_known_in_full()
        && requirements.items().all(is_other)
        && labels.child(CAPACITY_TYPE).is_absent();
    if pool.is_aws() && is_unset && !has_mistaken_capacity_type(pool) {
        out.push(
            Finding::advice(requirements.key_span(), "the pool does not state a capacity type, so it prefers Spot")
                .note("AWS can take a Spot node back at two minutes' notice")
                .help(format!("add a requirement on `{CAPACITY_TYPE}`, with `on-demand`, `spot` or both")),
        );
    }
}

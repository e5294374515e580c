//! Edits to an existing Auto Scaling group that kOps sends in part, or not at all.

use std::collections::BTreeSet;

use super::{changed, keeps_asg, title};
use crate::dialects::kops::rules::prelude::*;
use crate::impact;
use crate::syntax::units::duration_seconds;

const ON_DEMAND_STRATEGY: &str = "onDemandAllocationStrategy";
const SPOT_STRATEGY: &str = "spotAllocationStrategy";
const RANKED_SPOT: &str = "capacity-optimized-prioritized";

fn gains_requirements(edit: &GroupEdit) -> bool {
    let [old, new] = [edit.before, edit.after].map(|group| group.policy.child("instanceRequirements"));
    edit.before.policy.is_set() && old.is_absent() && new.is_set()
}

pub fn switch_to_requirements(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    if !gains_requirements(edit) || !keeps_asg(edit, cx) || !is_direct(cx) || !cx.kops().is_in("1.24..") {
        return;
    }
    let (old, new) = (edit.before.policy, edit.after.policy);
    let strategy = new.child(ON_DEMAND_STRATEGY);
    let (held, why, help) = if strategy.str() == Some("prioritized") {
        // `requirements-with-prioritized` reports this.
        return;
    } else if !cx.kops().is_in("1.36..") {
        (
            "prioritized",
            "before 1.36 kOps never sends `onDemandAllocationStrategy`, so writing `lowest-price` does not help",
            "put the requirements in a group with a new name; \
             or use kOps 1.36 or later, with `onDemandAllocationStrategy: lowest-price`",
        )
    } else if strategy.is_absent()
        && !old.child(ON_DEMAND_STRATEGY).is_unknown()
        && old.child(ON_DEMAND_STRATEGY).str() != Some("lowest-price")
    {
        (
            "prioritized",
            "kOps does not send a strategy that is left out",
            "add `onDemandAllocationStrategy: lowest-price`",
        )
    } else if old.child(SPOT_STRATEGY).str() == Some(RANKED_SPOT) && new.child(SPOT_STRATEGY).is_absent() {
        (
            RANKED_SPOT,
            "kOps does not send a strategy that is left out",
            "add `spotAllocationStrategy: price-capacity-optimized`",
        )
    } else {
        return;
    };
    let message = format!("the existing group {} cannot switch to `instanceRequirements`", title(edit.after));
    out.push(
        Finding::error(new.child("instanceRequirements").key_span(), message)
            .label(format!("AWS does not allow this with `{held}`"))
            .related(old.key_span(), format!("this gave the Auto Scaling group the strategy `{held}`"))
            .note(why)
            .note("`kops update cluster` retries for ten minutes and fails, and the group keeps its old types")
            .help(help),
    );
}

pub fn removed_field_stays(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    if !keeps_asg(edit, cx) || !is_direct(cx) {
        return;
    }
    let mut report = |path: &str, help: &str| {
        let (old, new) = (edit.before.spec.get(path), edit.after.spec.get(path));
        if !old.is_blank() && new.is_blank() {
            let message = format!("removing `{}` leaves it in force on {}", old.key(), title(edit.after));
            let note = "kOps does not send a field that is left out, so the Auto Scaling group keeps the old value";
            out.push(changed(Severity::Warning, old, new, message).note(note).help(help));
        }
    };
    if edit.before.spec.child("capacityRebalance").bool() == Some(true) && cx.kops().is_in("1.26..") {
        report("capacityRebalance", "write `capacityRebalance: false`");
    }
    let (old, new) = (edit.before.policy, edit.after.policy);
    if !old.is_set() {
        return;
    }
    if new.is_blank() && !cx.kops().is_in("1.24..") || new.is_absent() {
        if cx.uses_launch_templates() && cx.kops().is_in("..1.19.3 1.20.0..1.20.1") {
            report("mixedInstancesPolicy", "use kOps 1.19.3, or 1.20.1 or later");
        }
        return;
    }
    if edit.before.spec.child("maxPrice").is_set()
        && edit.after.spec.child("maxPrice").is_absent()
        && cx.kops().is_in("1.13..1.24")
    {
        report("maxPrice", "use kOps 1.24 or later, or clear the price on the Auto Scaling group by hand");
    }
    let mut report = |key: &str, help: &str| report(&format!("mixedInstancesPolicy.{key}"), help);
    for (key, default) in [("onDemandBase", 0), ("onDemandAboveBase", 100)] {
        if old.child(key).int().is_some_and(|value| value != default) {
            report(key, &format!("write the value that you want; AWS's default is `{key}: {default}`"));
        }
    }
    let differs = |key, default| old.child(key).text().is_some_and(|value| value != default);
    let is_refused = gains_requirements(edit) && old.child(SPOT_STRATEGY).str() == Some(RANKED_SPOT);
    if differs(SPOT_STRATEGY, "lowest-price") && !is_refused {
        report(SPOT_STRATEGY, "write the strategy that you want");
    }
    // With requirements, `lowest-price` is the only choice.
    if differs(ON_DEMAND_STRATEGY, "prioritized")
        && new.child("instanceRequirements").is_absent()
        && cx.kops().is_in("1.36..")
    {
        report(ON_DEMAND_STRATEGY, "write the strategy that you want");
    }
    let types = ["instances", "instanceRequirements"];
    if types.iter().all(|key| new.child(key).is_blank()) {
        types.iter().for_each(|key| report(key, "list the types that you want under `instances`"));
    }
}

pub fn max_price_removed(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let [old, new] = [edit.before, edit.after].map(|group| group.spec.child("maxPrice"));
    let is_plain = edit.before.policy.is_absent() && edit.after.policy.is_absent();
    if old.text().is_some()
        && new.is_blank()
        && is_plain
        && keeps_asg(edit, cx)
        && is_direct(cx)
        && !cx.uses_launch_templates()
    {
        out.push(
            changed(Severity::Advice, old, new, format!("kOps {} cannot preview the removal of `maxPrice`", cx.kops()))
                .note(
                    "`kops update cluster` leaves it out, and prints `internal consistency error!` \
                     if nothing else in the launch configuration changes",
                )
                .help(
                    "apply with `--yes` anyway, which makes new nodes on-demand; \
                     launch templates, the default from 1.19, preview it correctly",
                ),
        );
    }
}

pub fn not_rolled(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let (old, new) = (edit.before.policy, edit.after.policy);
    if !old.is_set() || !new.is_set() || gains_requirements(edit) || !keeps_asg(edit, cx) {
        return;
    }
    let listed = strings(new.child("instances"));
    let drops_type = !listed.is_empty()
        && new.child("instances").is_known_in_full()
        && !strings(old.child("instances")).is_subset(&listed);
    let moves =
        |key, default| new.child(key).int().zip(old.child(key).int_or(default)).is_some_and(|(new, old)| new != old);
    let has_new_requirements = is_direct(cx)
        && new.child("instanceRequirements").is_set()
        && edit.changes("mixedInstancesPolicy.instanceRequirements");
    let candidates = [
        ("instances", drops_type),
        ("instanceRequirements", has_new_requirements),
        ("onDemandAboveBase", moves("onDemandAboveBase", 100)),
        ("onDemandBase", moves("onDemandBase", 0)),
    ];
    let Some((key, _)) = candidates.into_iter().find(|&(_, is_changed)| is_changed) else { return };
    // Any other edit may roll the group, which then picks up the policy too.
    let stays_on_asg = |change: &impact::Change| {
        matches!(change.path.first(), Some(&("mixedInstancesPolicy" | "minSize" | "maxSize")))
    };
    if impact::changes(edit.before.spec, edit.after.spec).iter().all(stays_on_asg)
        && impact::same_value(edit.old_cluster.spec, cx.cluster.spec)
    {
        let name = text::shell_word(&text::one_line(edit.after.name().unwrap_or_default()));
        out.push(
            changed(
                Severity::Advice,
                old.child(key),
                new.child(key),
                format!("changing `{key}` does not roll {}", title(edit.after)),
            )
            .note("the policy is not part of the launch template, so no node turns `NeedsUpdate`")
            .help(format!(
                "to replace the running nodes, run `kops rolling-update cluster --force --instance-group {name}`"
            )),
        );
    }
}

pub fn clears_max_lifetime(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let [old, lifetime] = [edit.before, edit.after].map(|group| group.spec.child("maxInstanceLifetime"));
    let seconds = |field: Field| field.str().and_then(duration_seconds).filter(|&seconds| seconds > 0.0);
    // These never compare equal, so that every update clears the lifetime, whatever the edit.
    let always_differs =
        edit.after.spec.child("capacityRebalance").is_set() || edit.after.policy.child("instanceRequirements").is_set();
    if seconds(lifetime).is_none()
        || seconds(old) != seconds(lifetime)
        || always_differs
        || !keeps_asg(edit, cx)
        || !is_direct(cx)
    {
        return;
    }
    if let Some(key) = asg_change(edit).filter(|_| cx.kops().is_in("1.24..")) {
        let message = format!("changing `{key}` turns off `maxInstanceLifetime` on {}", title(edit.after));
        out.push(
            changed(Severity::Warning, edit.before.spec.child(key), edit.after.spec.child(key), message)
                .related(lifetime.span(), "this is reset to 0")
                .note("when kOps updates an Auto Scaling group, it sends 0 for a lifetime that has not changed")
                .help("run `kops update cluster --yes` a second time, which restores it"),
        );
    }
}

/// A key whose edit makes kOps update the Auto Scaling group itself.
fn asg_change(edit: &GroupEdit) -> Option<&'static str> {
    let (before, after) = (edit.before, edit.after);
    let fields = |key| [before, after].map(|group| group.spec.child(key));
    let differ = |old: Option<i64>, new: Option<i64>| old.zip(new).is_some_and(|(old, new)| old != new);
    let is_changed = |&key: &&'static str| {
        let [old, new] = fields(key);
        match key {
            "minSize" => differ(before.min_size(), after.min_size()),
            "maxSize" => differ(before.max_size(), after.max_size()),
            _ if !old.is_known_in_full() || !new.is_known_in_full() => false,
            "subnets" | "suspendProcesses" => strings(old) != strings(new),
            // Only a taint with a value becomes a tag.
            "taints" => strings(old).symmetric_difference(&strings(new)).any(|taint| taint.contains('=')),
            "instanceProtection" => new.bool().is_some() && old.bool_or(false) != new.bool(),
            "mixedInstancesPolicy" => impact::changes(old, new).iter().any(|change| !change.after.is_blank()),
            _ => edit.changes(key) && !(old.is_blank() && new.is_blank()),
        }
    };
    [
        "minSize",
        "maxSize",
        "subnets",
        "suspendProcesses",
        "taints",
        "instanceProtection",
        "mixedInstancesPolicy",
        "nodeLabels",
        "cloudLabels",
        "externalLoadBalancers",
    ]
    .into_iter()
    .find(is_changed)
}

fn strings(list: Field<'_>) -> BTreeSet<&str> {
    list.items().filter_map(Field::str).collect()
}

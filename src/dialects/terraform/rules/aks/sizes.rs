//! How many nodes a pool has, and how many pods each node takes.

use std::ops::RangeInclusive;

use super::pool;
use crate::dialects::terraform::describe::number;
use crate::dialects::terraform::rules::prelude::*;
use crate::dialects::terraform::rules::read;
use crate::group::{Known, Setting};

pub const PODS_PER_NODE: RangeInclusive<i64> = 10..=250;
const REFUSED: &str = "the plan passes, and the provider fails the apply";

pub fn invalid(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Some(autoscaling) = pool::autoscaling(&group.resource) else { return };
    // The provider cannot tell 0 from unset.
    let [min, max] = ["min_count", "max_count"].map(|key| pool::applied_count(&group.resource, key));
    let found = match autoscaling.value {
        true => bad_limits(group, &autoscaling, &min, &max).or_else(|| bad_first_count(group, &min, &max)),
        false => [&min, &max].into_iter().filter_map(Known::get).find(|limit| limit.value > 0).map(|limit| {
            Finding::error(limit.span, format!("`{}` is set, but this pool's autoscaler is off", limit.key))
                .note(REFUSED)
                .help(
                    "set `min_count` and `max_count` to `null`, or set `auto_scaling_enabled = true` \
                     (`enable_auto_scaling` before azurerm 4.0)",
                )
        }),
    };
    out.extend(found);
}

fn bad_limits(group: &Group, autoscaling: &Setting<bool>, min: &Known<i64>, max: &Known<i64>) -> Option<Finding> {
    if let Some((min, max)) = min.get().zip(max.get()).filter(|(min, max)| min.value > max.value) {
        let finding =
            Finding::error(min.span, format!("`min_count`, {}, is above `max_count`, {}", min.value, max.value));
        return Some(finding.related(max.span, "the maximum").note(REFUSED).help("lower it, or raise `max_count`"));
    }
    let is_zero = |limit: &Known<i64>| limit.clone().nonzero().is_unset();
    let (key, limit) = match (is_zero(max), is_zero(min) && group.is_inline()) {
        (true, _) => ("max_count", max),
        (_, true) => ("min_count", min),
        _ => return None,
    };
    let (severity, note) = match group.is_inline() || !is_zero(min) && min.get().is_some() {
        true => (Severity::Error, REFUSED),
        false => (Severity::Warning, "the provider fails every update of the pool"),
    };
    let span = limit.get().map_or(autoscaling.span, |limit| limit.span);
    let finding = Finding::new(severity, span, format!("this autoscaled pool needs a `{key}` of at least 1"));
    Some(finding.note(note).help(format!("set `{key}` to 1 or more")))
}

/// The provider compares the default pool's count with its limits only when it creates the cluster.
fn bad_first_count(group: &Group, min: &Known<i64>, max: &Known<i64>) -> Option<Finding> {
    let first = number(group.resource.field().child("node_count")).nonzero();
    let (first, min, max) = (first.get()?, min.get()?, max.get()?);
    if !group.is_inline() || (min.value..=max.value).contains(&first.value) {
        return None;
    }
    let severity = read::when_created(&group.resource);
    let message = format!("`node_count`, {}, is outside the limits of {} to {}", first.value, min.value, max.value);
    Some(
        Finding::new(severity, first.span, message)
            .note("the provider refuses to create or replace the cluster")
            .help("remove `node_count`; a new pool then starts at `min_count`, and a running one keeps its size"),
    )
}

pub fn fights_autoscaler(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    let Some(autoscaling) = pool::autoscaling(resource).filter(|on| on.value) else { return };
    let [min, wanted, max] = ["min_count", "node_count", "max_count"].map(|key| pool::applied_count(resource, key));
    let Some(wanted) = wanted.get().filter(|_| !resource.lifecycle.ignores("node_count")) else { return };
    let has_no_range = min.get().zip(max.get()).is_some_and(|(min, max)| min.value >= max.value);
    if has_no_range || bad_first_count(group, &min, &max).is_some() {
        return;
    }
    let (message, note, path) = match group.is_inline() {
        true => (
            format!("an apply fails whenever this autoscaled pool does not have {}", nodes(wanted)),
            "the provider refuses to change the `node_count` of a default pool whose autoscaler is on",
            "default_node_pool[0].node_count",
        ),
        false => (
            format!("each apply tries to put this autoscaled pool back to {}", nodes(wanted)),
            "every plan shows a change once the autoscaler has added or removed a node",
            "node_count",
        ),
    };
    out.push(
        Finding::warning(wanted.span, message)
            .related(autoscaling.span, "the autoscaler sets the size")
            .note(note)
            .help(format!("remove `node_count`, or add `lifecycle {{ ignore_changes = [{path}] }}`")),
    );
}

fn nodes(count: &Setting<i64>) -> String {
    text::count(usize::try_from(count.value).unwrap_or_default(), "node")
}

pub fn max_pods(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let pods = pool::applied_count(&group.resource, "max_pods").nonzero();
    let (least, most) = PODS_PER_NODE.into_inner();
    out.extend(pods.get().filter(|pods| !PODS_PER_NODE.contains(&pods.value)).map(|pods| {
        Finding::error(pods.span, format!("AKS does not allow a `max_pods` of {}", pods.value))
            .note("the plan passes, and AKS refuses to create the pool")
            .help(format!("use a number from {least} to {most}"))
    }));
}

//! A pool's size, and the limits of its autoscaler.

use super::{count, is_default_pool, is_on, positive, replaced};
use crate::dialects::terraform::rules::prelude::*;
use crate::dialects::terraform::rules::read;
use crate::group::Setting;

const PER_ZONE: [&str; 2] = ["min_node_count", "max_node_count"];
const TOTAL: [&str; 2] = ["total_min_node_count", "total_max_node_count"];

fn limit(pool: &Resource, key: &str) -> Option<Setting<i64>> {
    count(pool, &format!("autoscaling.{key}"))
}

pub fn limits(pool: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let refused = "the plan passes, but GKE refuses to create or update the pool";
    let first_set = |keys: [&str; 2]| keys.iter().find_map(|key| positive(resource, &format!("autoscaling.{key}")));
    if let Some((per_zone, total)) = first_set(PER_ZONE).zip(first_set(TOTAL)) {
        return out.push(
            Finding::error(per_zone.span, "limits per zone cannot be combined with total limits")
                .related(total.span, "this limit is for all zones together")
                .note(refused)
                .help("use either `min_node_count` and `max_node_count`, or the two that start with `total_`"),
        );
    }
    for [min_key, max_key] in [PER_ZONE, TOTAL] {
        let Some((low, high)) = limit(resource, min_key).zip(limit(resource, max_key)) else { continue };
        let (min, max) = (low.value, high.value);
        if min > max {
            out.push(
                Finding::error(low.span, format!("`{min_key}`, {min}, is above `{max_key}`, {max}"))
                    .related(high.span, "the maximum")
                    .note(refused)
                    .help(format!("raise `{max_key}`, or lower `{min_key}`")),
            );
        }
    }
}

pub fn fights_autoscaler(pool: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let Some((size, autoscaling)) = read::given(resource, "node_count").zip(read::given(resource, "autoscaling"))
    else {
        return;
    };
    let is_fixed = [PER_ZONE, TOTAL].into_iter().any(|[min, max]| {
        limit(resource, min).zip(limit(resource, max)).is_some_and(|(min, max)| max.value > 0 && min.value >= max.value)
    });
    let skips_count = |holder: &Resource| is_on(holder, "ignore_node_count_changes");
    let is_ignored = resource.lifecycle.ignores("node_count")
        || skips_count(resource)
        || (pool.is_inline() && pool.cluster_resource(cx.plan).is_some_and(|cluster| skips_count(&cluster)));
    if !is_fixed && !is_ignored {
        out.push(
            Finding::warning(read::key_span(&size), "each apply puts this autoscaled pool back to its `node_count`")
                .related(read::key_span(&autoscaling), "the autoscaler also sets the size")
                .note("an apply at a busy time removes the nodes that the autoscaler has added")
                .help("remove `node_count`; the running pool keeps its size"),
        );
    }
}

pub fn initial_count(pool: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let Some(initial) = read::given(resource, "initial_node_count") else { return };
    // An edit that replaces the pool, and a `node_count` beside this one, have findings of their own.
    if resource.lifecycle.ignores("initial_node_count")
        || resource.action == Action::Replace
        || !read::lacks(resource, "node_count")
        || is_default_pool(pool)
    {
        return;
    }
    let (span, replaced) = (read::key_span(&initial), replaced(pool));
    let mut minimums = [PER_ZONE[0], TOTAL[0]].iter().filter_map(|key| resource.get(&format!("autoscaling.{key}")));
    let minimum = minimums.find(|minimum| minimum.as_int().is_some() && minimum.span == initial.span);
    // Beside an autoscaler, nobody has a reason to touch a count that stands alone.
    let finding = match minimum {
        Some(minimum) => Finding::advice(span, format!("changing the autoscaler's minimum would replace {replaced}"))
            .related(read::key_span(&minimum), "the minimum comes from the same value")
            .help("list `initial_node_count` in `ignore_changes`"),
        None if read::lacks(resource, "autoscaling") => {
            Finding::advice(span, format!("resizing through `initial_node_count` would replace {replaced}"))
                .help("write `node_count` instead, with the pool's present size per zone; it resizes in place")
        }
        None => return,
    };
    out.push(finding.note("any change of `initial_node_count` forces replacement, and a resize by hand can change it"));
}

//! The other resources whose planned changes reach a group.

use serde_json::Value as Json;

use super::difference::{Difference, differences};
use super::format::{Content, Planned, Step};
use crate::dialects::terraform::address::is_within;
use crate::dialects::terraform::provider::LAUNCH_TEMPLATE;

/// What a launch template computes or holds for itself. The rest is launch data.
const NOT_LAUNCH_DATA: &[&str] = &["arn", "id", "tags", "latest_version", "default_version", "update_default_version"];

/// The launch template that the group names, directly or in its mixed instances policy.
pub fn template<'a>(group: &Planned, plan: &'a Content) -> Option<&'a Planned> {
    let before = &group.change.before;
    let mixed = &before["mixed_instances_policy"][0]["launch_template"][0]["launch_template_specification"][0];
    let ids = [&before["launch_template"][0]["id"], &mixed["launch_template_id"]];
    let is_named = |id: &Json| id.is_string() && ids.contains(&id);
    plan.resources().find(|other| other.kind == LAUNCH_TEMPLATE && is_named(&other.change.before["id"]))
}

pub fn launch_data_changes<'a>(template: &'a Planned, plan: &Content) -> Vec<Difference<'a>> {
    let mut changes = differences(template, plan);
    changes.retain(|change| !NOT_LAUNCH_DATA.contains(&change.attribute()));
    changes
}

/// The replaced resource that gave an attribute its old value, and so makes the new one unknown.
pub fn replaced_origin<'a>(group: &Planned, difference: &Difference, plan: &'a Content) -> Option<&'a Planned> {
    let old = difference.before.as_str().filter(|old| difference.is_pending && !old.is_empty())?;
    let replaced = || {
        let others = plan.resources().filter(|other| other.kind != group.kind);
        others.filter(|other| matches!(other.step(), Step::Replace { .. }))
    };
    let is_whole = |other: &&Planned| ["id", "arn"].iter().any(|key| other.change.before[key] == old);
    let is_part = |other: &&Planned| {
        let parts = ["id", "hex"].iter().filter_map(|key| other.change.before[key].as_str());
        (other.kind.starts_with("random_") || other.kind == "aws_launch_configuration")
            && parts.filter(|part| !part.is_empty()).any(|part| old.contains(part))
    };
    let is_name = difference.path.ends_with("name") && difference.path != "cluster_name";
    replaced().find(|other| is_name && is_part(other)).or_else(|| replaced().find(is_whole))
}

/// The differences that force a replacement by the plan's own account, or else all those to a known value.
pub fn forcing<'a>(resource: &'a Planned, plan: &Content) -> Vec<Difference<'a>> {
    let paths = resource.forcing_paths();
    let mut changes = differences(resource, plan);
    changes.retain(|change| match paths.as_slice() {
        [] => !change.is_pending,
        paths => paths.iter().any(|path| is_within(path, &change.path) || is_within(&change.path, path)),
    });
    changes
}

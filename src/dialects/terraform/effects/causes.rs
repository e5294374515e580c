//! What each changed attribute of a group does to its nodes.

use super::trail::Trail;
use super::{collateral, pools};
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::provider::{self, Consequence, LAUNCH_TEMPLATE};
use crate::dialects::terraform::resource::{Action, Change, Resource};
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::value::Verdict;
use crate::impact::{Cause, Effect};
use crate::source::Sources;
use crate::text::code;

pub fn of(group: &Group, plan: &Survey, sources: &Sources) -> Vec<Cause> {
    let resource = &*group.resource;
    let of_one = |change| match group.cloud() {
        Cloud::Aws => of_change(group, change, sources),
        Cloud::Gke | Cloud::Aks => pools::cause(group, change, plan, sources),
    };
    let mut causes: Vec<Cause> = resource.changes.iter().map(of_one).collect();
    if let Some((entry, trigger)) = resource.lifecycle.triggered_by.as_ref().filter(|_| resource.previous.is_some()) {
        causes.push(Trail::from_resource(trigger, *entry, sources).cause(Effect::Replace, "replace_triggered_by"));
    }
    if group.is_managed() && !resource.changes.iter().any(|change| change.path.starts_with("launch_template")) {
        causes.extend(moved_alias(resource, sources));
    }
    if !causes.iter().any(|cause| cause.field == "cluster_name" && cause.effect == Effect::Replace) {
        causes.extend(lost_cluster(group, sources));
    }
    if group.cloud() != Cloud::Aws {
        collateral::add(group, &mut causes, plan, sources);
    }
    super::refused::mark(group, &mut causes);
    causes
}

/// A group cannot outlive its cluster, even where the plan shows nothing for it because the name stays.
fn lost_cluster(group: &Group, sources: &Sources) -> Option<Cause> {
    let cluster = group.module.as_ref()?.cluster.as_ref().filter(|_| group.resource.previous.is_some())?;
    let change = cluster.changes.iter().filter(|change| change.action == Action::Replace).max_by_key(|c| c.verdict)?;
    let mut cause = Trail::from_resource(cluster, group.resource.span, sources).cause(Effect::Replace, "cluster_name");
    if change.verdict == Verdict::Unsure {
        cause.field.clone_from(&change.path);
        cause = doubted(cause, change, Cloud::Aws);
    } else if group.is_managed() {
        add_remark(&mut cause, "the plan shows nothing for the group, but EKS deletes a cluster only after its groups");
    } else {
        cause.effect = Effect::Unknown;
        add_remark(&mut cause, "the instances that run now belong to the old cluster, and cannot join the new one");
    }
    Some(cause)
}

fn of_change(group: &Group, change: &Change, sources: &Sources) -> Cause {
    let (effect, remark) = effect_of(group, change);
    let mut cause = Trail::from_change(change, sources).cause(effect, &change.path);
    if change.verdict == Verdict::Unsure && effect >= Effect::Roll {
        return doubted(cause, change, Cloud::Aws);
    }
    if let Some(remark) = remark {
        add_remark(&mut cause, remark);
    }
    cause
}

pub fn add_remark(cause: &mut Cause, remark: &str) {
    cause.reason = Some(cause.reason.take().map_or_else(|| remark.to_owned(), |reason| format!("{reason}; {remark}")));
}

fn effect_of(group: &Group, change: &Change) -> (Effect, Option<&'static str>) {
    let resource = &group.resource;
    let refresh = resource.get("instance_refresh").filter(|block| !block.is_blank());
    let triggers = refresh.as_ref().and_then(|block| block.get("triggers"));
    let names_it = |name: &str| change.path.split('.').next() == Some(name);
    let is_trigger =
        triggers.iter().flat_map(|list| list.items().unwrap_or_default()).any(|t| t.as_str().is_some_and(names_it));
    match provider::consequence(&resource.kind, &change.path) {
        _ if change.action == Action::Replace => (Effect::Replace, None),
        _ if follows_relabelled_template(change) => (
            Effect::InPlace,
            Some("the plan expects a new version, but changing a launch template's own tags does not create one"),
        ),
        Consequence::Roll if change.path == "launch_template" && change.after.is_blank() => {
            (Effect::Roll, Some("the plan shows an update, but EKS cannot take a launch template off a group"))
        }
        Consequence::Roll => (Effect::Roll, None),
        Consequence::Refresh => match refresh {
            Some(block) if block.symbol().is_some() => {
                (Effect::Unknown, Some("`instance_refresh` may or may not be set"))
            }
            Some(_) => (Effect::Roll, Some("`instance_refresh` then replaces the instances")),
            None => (Effect::InPlace, Some("only instances launched later get this")),
        },
        _ if is_trigger => (Effect::Roll, Some("`instance_refresh` lists it in `triggers`")),
        _ => (Effect::InPlace, None),
    }
}

/// Whether the change is only the version of a template whose launch data stays the same.
fn follows_relabelled_template(change: &Change) -> bool {
    let Some((template, _)) = change.after.reference().filter(|(source, _)| source.kind == LAUNCH_TEMPLATE) else {
        return false;
    };
    let is_same_reference = change.before.reference().is_some_and(|(old, _)| old.identity == template.identity);
    let is_label = |change: &Change| provider::consequence(LAUNCH_TEMPLATE, &change.path) == Consequence::Relabel;
    is_same_reference && template.action == Action::Update && template.changes.iter().all(is_label)
}

/// EKS reports a number for `$Latest` and `$Default`, so every apply asks for them anew, and rolls if they have moved.
fn moved_alias(group: &Resource, sources: &Sources) -> Option<Cause> {
    const FIELD: &str = "launch_template.version";
    let alias = group.get(FIELD).filter(|_| group.previous.is_some() && !group.lifecycle.ignores(FIELD))?;
    let version = match alias.as_str()? {
        "$Latest" => "latest_version",
        "$Default" => "default_version",
        _ => return None,
    };
    let template = provider::template_in(&group.get("launch_template")?)?;
    let moves = |change: &&Change| {
        let is_launch_data = provider::consequence(LAUNCH_TEMPLATE, &change.path) == Consequence::Version;
        change.path == version || (is_launch_data && provider::moves_version(&template, version, change))
    };
    let change = template.changes.iter().filter(moves).max_by_key(|change| change.verdict)?;
    let cause = Trail::from_resource(&template, alias.span, sources).cause(Effect::Roll, FIELD);
    Some(if change.verdict == Verdict::Unsure { doubted(cause, change, Cloud::Aws) } else { cause })
}

pub fn doubted(mut cause: Cause, change: &Change, cloud: Cloud) -> Cause {
    let outcome = if cause.effect == Effect::Replace { "the group is re-created" } else { "the nodes roll" };
    let unknown = match change.after.first_symbol().or(change.before.first_symbol()) {
        Some(symbol) => format!("depends on {}, which iglint cannot work out from the files", code(&symbol.name)),
        None => format!("depends on what {} chose while it was unset", cloud.name()),
    };
    cause.effect = Effect::Unknown;
    let doubt = format!("{outcome} if the value of {} changes, and that {unknown}", code(&cause.field));
    add_remark(&mut cause, &doubt);
    cause
}

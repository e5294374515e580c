//! What an edit does to each group's nodes.
//!
//! A spec is decoded to flat settings. Each setting that differs is then read as one group sees it, in both revisions:
//! after overrides and defaults, and only where the tables say that it reaches the group.

mod causes;
mod commands;
mod derived;
mod settings;
mod tables;
mod view;

use std::collections::HashSet;

use super::context::Context;
use super::edit::ClusterEdit;
use super::model::{Cluster, Group, Role};
use crate::finding::Label;
use crate::impact::{Cause, Effect, Impact, Nodes};
use causes::Comparison;
pub use commands::updating;

pub fn impacts(edit: &ClusterEdit, cx: &Context) -> Vec<Impact> {
    let impact = |group: &Group, cluster: &Cluster, causes| {
        let mut impact = Impact::new("kops", cluster.id_of(group), group.object.name().span(), causes);
        impact.id.name = group.object.written_name(cx.sources).unwrap_or_default();
        impact.role = group.role.map(role_name);
        impact.nodes = Nodes::new(group.min_size(), group.max_size());
        impact.commands = commands::applying(&impact, edit, cx);
        impact.notes = commands::notes(&impact, group, edit, cx);
        if cluster.object.into_iter().chain([group.object]).any(|object| object.assumes_branch) {
            impact
                .notes
                .insert(0, "this assumes that the edited part of the template is rendered with your values".to_owned());
        }
        impact
    };
    let whole = |group: &Group, effect, reason: &str| {
        Cause::new(effect, "metadata.name", group.object.name().span()).because(reason)
    };
    let mut impacts = Vec::new();
    if let Some((before, after)) = edit.before.zip(edit.after) {
        let comparison = Comparison::new(before, after, cx);
        for group in &edit.kept {
            let mut found = comparison.causes(group);
            found.extend(edit.kops.and_then(|change| causes::of_kops(change, group.after, after)));
            impacts.extend((!found.is_empty()).then(|| impact(group.after, after, found)));
        }
    }
    let (new, gone) = match edit.is_renamed() {
        true => ("the cluster has a new name", "the cluster has a new name"),
        false => ("the group is new", "the group is no longer defined"),
    };
    for group in &edit.added {
        impacts.push(impact(group, cx.cluster, vec![whole(group, Effect::Create, new)]));
    }
    for group in &edit.removed {
        impacts.push(impact(group, edit.before.unwrap_or(cx.cluster), vec![whole(group, Effect::Destroy, gone)]));
    }
    let objects = edit.before.into_iter().chain(edit.after).flat_map(Cluster::objects);
    let names: HashSet<_> = objects.take_while(|_| !edit.unmatched.is_empty()).map(|it| it.name().span()).collect();
    for &(group, fault) in &edit.unmatched {
        let (reason, label) = match names.contains(&fault) {
            true => (
                "which groups exist depends on template values that iglint does not have",
                "this depends on the template's values",
            ),
            false => (
                "a file that may define this group cannot be read, either before or after the edit",
                "this cannot be read",
            ),
        };
        let mut cause = whole(group, Effect::Unknown, reason);
        cause.related.push(Label { span: fault, text: label.to_owned() });
        impacts.push(impact(group, cx.cluster, vec![cause]));
    }
    impacts.retain(|impact| impact.effect != Effect::None);
    impacts
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::ControlPlane => "control plane",
        Role::ApiServer => "API server",
        Role::Node => "node",
        Role::Bastion => "bastion",
    }
}

//! A node pool of AKS as a [`NodeGroup`].

use super::number;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::rules::aks::pool;
use crate::group::{NodeGroup, Taint, Text};
use crate::syntax::Field;

const MALFORMED: &str = "AKS refuses the pool, or its nodes never join";

pub fn pool(group: &Group, plan: &Plan) -> NodeGroup {
    let (resource, config) = (&group.resource, group.resource.field());
    let [min, max] = match pool::autoscaling(resource) {
        Some(autoscaling) if autoscaling.value => ["min_count", "max_count"].map(|key| number(config.child(key))),
        Some(_) => ["node_count"; 2].map(|key| number(config.child(key))),
        None => Default::default(),
    };

    NodeGroup {
        kubernetes: pool::own_version(resource),
        control_plane: group.cluster_resource(plan).and_then(|cluster| pool::cluster_version(&cluster)),
        min,
        desired: number(config.child("node_count")),
        max,
        machine_types: Text::text(config.child("vm_size")).into_iter().collect(),
        labels: super::labels(config.child("node_labels"), MALFORMED),
        taints: config.child("node_taints").items().filter_map(taint).collect(),

        ..NodeGroup::default()
    }
}

/// From `key[=value]:Effect`.
fn taint(item: Field) -> Option<Taint> {
    let written = item.text()?;
    let (pair, effect) = written.rsplit_once(':').unwrap_or((written, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    let [key, value, effect] = [key, value, effect].map(|part| Some(Text::at(item.span(), part)));
    Some(Taint { key, value, effect, consequence: MALFORMED })
}

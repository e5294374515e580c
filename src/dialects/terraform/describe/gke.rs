//! A GKE node pool. Its sizes are as written, so they count nodes per zone unless the limits are totals.

use super::{number, taint};
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::rules::read::{block_fields, nested};
use crate::group::{NodeGroup, Taint, Text};

const MALFORMED: &str = "GKE refuses to create or update the pool";

pub fn pool(group: &Group) -> NodeGroup {
    let config = group.resource.field();
    let either = |first: &str, second: &str| {
        let size = number(nested(config, first)).nonzero();
        if size.is_unset() { number(nested(config, second)) } else { size }
    };

    let taints = block_fields(nested(config, "node_config.taint"));
    NodeGroup {
        min: either("autoscaling.total_min_node_count", "autoscaling.min_node_count"),
        desired: either("initial_node_count", "node_count"),
        max: either("autoscaling.total_max_node_count", "autoscaling.max_node_count"),
        machine_types: Text::text(nested(config, "node_config.machine_type")).into_iter().collect(),
        labels: super::labels(nested(config, "node_config.labels"), MALFORMED),
        taints: taints.map(|block| Taint { consequence: MALFORMED, ..taint(block) }).collect(),
        ..NodeGroup::default()
    }
}

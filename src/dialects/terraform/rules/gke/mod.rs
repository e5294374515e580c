//! The rules for GKE's clusters and node pools.

mod cluster;
mod nodes;
mod pool;
mod sizes;
mod upgrades;

use super::Rule;
use super::prelude::*;
use super::read::{count, when_created};
use crate::finding::rules;
use crate::group::Setting;

pub static RULES: &[Rule] = rules! { terraform:
    "gke-inline-pools-replace-cluster" => Resource(cluster::inline_pools),
    "gke-removed-pool-settings" => Resource(cluster::removed_pool_settings),
    "gke-pool-conflict" => Gke(pool::conflict),
    "gke-fixed-name" => Gke(pool::fixed_name),
    "gke-location-missing" => Gke(pool::location_missing),
    "gke-autoscaling-limits" => Gke(sizes::limits),
    "gke-node-count-fights-autoscaler" => Gke(sizes::fights_autoscaler),
    "gke-initial-node-count" => Gke(sizes::initial_count),
    "gke-version-drifts" => Gke(upgrades::version_drifts),
    "gke-node-version" => Resource(upgrades::node_version),
    "gke-upgrade-settings" => Gke(upgrades::settings),
    "gke-metadata-replaces-pool" => Gke(nodes::metadata),
    "gke-taint-effect" => Gke(nodes::taint_effect),
    "gke-labels-kept" => Gke(nodes::labels_kept) as Edit,
};

fn is_on(resource: &Resource, path: &str) -> bool {
    resource.get(path).and_then(|flag| flag.as_bool()) == Some(true)
}

/// The provider takes a count of 0 as unset.
fn positive(resource: &Resource, path: &str) -> Option<Setting<i64>> {
    count(resource, path).filter(|count| count.value > 0)
}

/// What a change that forces replacement takes down.
fn replaced(pool: &Group) -> &'static str {
    if pool.is_inline() { "the whole cluster" } else { "the pool" }
}

/// Whether the pool has no block of its own, and is made from the cluster's attributes.
fn is_default_pool(pool: &Group) -> bool {
    pool.resource.host.as_ref().is_some_and(|host| host.block.is_empty())
}

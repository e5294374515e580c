//! The settings of an AKS pool, whichever major version of the provider they are written for.

use crate::dialects::terraform::describe::number;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::read;
use crate::group::{Known, Setting};
use crate::syntax::Field;
use crate::version::Version;

/// The key of the label and of the taint that AKS gives a Spot pool.
pub const SPOT_KEY: &str = "kubernetes.azure.com/scalesetpriority";

/// Each has its name since 4.0, and then the earlier one.
const AUTOSCALING: [&str; 2] = ["auto_scaling_enabled", "enable_auto_scaling"];
const UPGRADE_CHANNEL: [&str; 2] = ["automatic_upgrade_channel", "automatic_channel_upgrade"];

/// An attribute as it is applied. One that `ignore_changes` lists may have any value on a running pool.
pub fn applied<'a>(resource: &'a Resource, key: &str) -> Field<'a> {
    match resource.lifecycle.ignores(key) && !read::is_new(resource) {
        true => Field::unknown(resource.span),
        false => resource.field().child(key),
    }
}

pub fn applied_count(pool: &Resource, key: &str) -> Known<i64> {
    number(applied(pool, key))
}

fn under_either_name<'a>(resource: &'a Resource, [new, old]: [&str; 2]) -> Field<'a> {
    Some(applied(resource, old)).filter(|field| !field.is_absent()).unwrap_or_else(|| applied(resource, new))
}

/// Whether the autoscaler is on, if that is known.
pub fn autoscaling(pool: &Resource) -> Option<Setting<bool>> {
    let field = under_either_name(pool, AUTOSCALING);
    Some(Setting::of(field, field.bool_or(false).or_else(|| field.str()?.parse().ok())?))
}

/// The attribute, if it certainly has this value.
pub fn set_to<'a>(pool: &'a Resource, key: &str, value: &str) -> Option<Field<'a>> {
    Some(pool.field().child(key)).filter(|field| field.str() == Some(value))
}

pub fn spot(pool: &Resource) -> Option<Field<'_>> {
    set_to(pool, "priority", "Spot")
}

pub fn is_regular(pool: &Resource) -> bool {
    pool.field().child("priority").is_blank() || set_to(pool, "priority", "Regular").is_some()
}

fn version(resource: &Resource, key: &str) -> Option<Setting<Version>> {
    let field = applied(resource, key);
    let text = field.is_set().then(|| resource.get(key)?.text())??;
    Some(Setting::of(field, Version::parse(&text).filter(|version| version.major == 1)?))
}

pub fn own_version(pool: &Resource) -> Option<Setting<Version>> {
    version(pool, "orchestrator_version")
}

/// Unknown when AKS moves the cluster to new minor versions by itself.
pub fn cluster_version(cluster: &Resource) -> Option<Setting<Version>> {
    let channel = under_either_name(cluster, UPGRADE_CHANNEL);
    let keeps_minor = channel.is_blank() || matches!(channel.str(), Some("patch" | "node-image" | "none"));
    version(cluster, "kubernetes_version").filter(|_| keeps_minor)
}

/// Whether `other` is another pool that is certainly in the same cluster.
pub fn is_sibling(group: &Group, other: &Group, plan: &Plan) -> bool {
    let cluster_id = |group: &Group| group.resource.get("kubernetes_cluster_id").map(|id| id.fingerprint());
    other.name != group.name
        && match group.cluster_resource(plan).zip(other.cluster_resource(plan)) {
            Some((own, theirs)) => own.address == theirs.address,
            None => cluster_id(group).is_some_and(|id| Some(id) == cluster_id(other)),
        }
}

//! What each changed attribute of a GKE or an AKS node pool does to its nodes, and the safe way across.

use super::causes::{add_remark, doubted};
use super::trail::Trail;
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::gke_module;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::provider::{self, Consequence, Schema};
use crate::dialects::terraform::resource::{Action, Change, Resource};
use crate::dialects::terraform::rules::read;
use crate::dialects::terraform::value::{Value, Verdict};
use crate::finding::{Finding, Severity};
use crate::impact::{Cause, Effect, Impact, Nodes};
use crate::source::Sources;
use crate::version::Version;

pub const TEMPORARY_NAME: &str = "temporary_name_for_rotation";

/// The provider plans an update of these in a `node_pool` block, and then sends no request.
const NEVER_SENT: &[&str] = &["machine_type", "disk_size_gb", "disk_type", "boot_disk", "storage_pools"];

/// Before this release of azurerm, the default pool rotates for any new `os_sku`.
const FIRST_TO_REIMAGE: Version = Version::new(3, 111, 0);

/// A regional GKE cluster spreads over this many zones unless it lists them.
const ZONES_OF_A_REGION: usize = 3;

const ASSUMES: &str = "this assumes release";
const ROTATION: &str = "the plan shows an update, but the provider moves the pods to a temporary pool, deletes this \
    one whole and creates it again";
const SIDE_BY_SIDE: &str = "add a second pool, cordon the old nodes, run `kubectl drain NODE --ignore-daemonsets` \
    on each, then remove this pool";

pub fn cause(group: &Group, change: &Change, plan: &Plan, sources: &Sources) -> Cause {
    if let Some(edit) = gke_module::unmodelled_edit(change) {
        let mut cause = Trail::from_change(&edit, sources).cause(Effect::Unknown, &edit.path);
        add_remark(
            &mut cause,
            "iglint does not know what the module does with this input, so it may roll or re-create the pool",
        );
        return cause;
    }
    let (effect, remark) = effect_of(group, change, plan);
    let mut cause = Trail::from_change(change, sources).cause(effect, &change.path);
    if change.verdict == Verdict::Unsure && effect >= Effect::Roll {
        return doubted(cause, change, group.cloud());
    }
    remark.into_iter().for_each(|remark| add_remark(&mut cause, remark));
    if effect == Effect::Roll && rotates(group, change, plan) && group.resource.get(TEMPORARY_NAME).is_none() {
        add_remark(&mut cause, "the apply fails until `temporary_name_for_rotation` is set");
    }
    note_assumption(&mut cause, Schema::for_resource(&group.resource), change, group.cloud(), plan);
    cause
}

fn effect_of(group: &Group, change: &Change, plan: &Plan) -> (Effect, Option<&'static str>) {
    let is_in_block = group.resource.host.as_ref().is_some_and(|host| host.block == "node_pool");
    let setting = change.path.strip_prefix("node_config.").and_then(|path| path.split('.').next());
    match Schema::for_resource(&group.resource).attribute(&change.path).consequence {
        // An inline pool is only ever replaced with its cluster, which then gives the cause.
        _ if change.action == Action::Replace && !group.is_inline() => (Effect::Replace, None),
        _ if is_in_block && setting.is_some_and(|name| NEVER_SENT.contains(&name)) => {
            (Effect::Ignored, Some("the plan shows an update, but for a `node_pool` block the provider never sends it"))
        }
        _ if rotates(group, change, plan) => (Effect::Roll, Some(ROTATION)),
        Consequence::Roll if group.cloud() == Cloud::Gke => {
            (Effect::Roll, Some("GKE starts at once, whatever the maintenance window, and follows `upgrade_settings`"))
        }
        Consequence::Roll => (Effect::Roll, None),
        _ => (Effect::InPlace, None),
    }
}

/// Whether the provider applies `change` by way of a temporary pool.
pub fn rotates(group: &Group, change: &Change, plan: &Plan) -> bool {
    if change.path == "os_sku" {
        let can_reimage = plan.provider_release(Cloud::Aks).is_at_least(FIRST_TO_REIMAGE);
        return group.is_inline() && !(can_reimage && provider::is_reimage(&change.before, &change.after));
    }
    Schema::for_resource(&group.resource).attribute(&change.path).consequence == Consequence::Rotate
}

/// Says so if the configuration also allows a release of the provider that treats `change` in another way.
pub fn note_assumption(cause: &mut Cause, schema: Schema, change: &Change, cloud: Cloud, plan: &Plan) {
    let attribute = schema.attribute(&change.path);
    let is_assumed = |since: &Version| !plan.is_saved && plan.provider_release(cloud).is_assumed_at_least(*since);
    let Some(since) = attribute.since.filter(is_assumed) else { return };
    let earlier = match (attribute.consequence, change.action) {
        (Consequence::Replace, _) => "update it in place",
        (_, Action::Replace) => return,
        _ => "re-create it",
    };
    let provider = cloud.providers().first().unwrap_or(&"");
    let remark = format!(
        "{ASSUMES} {since} or later of the {provider} provider, as earlier ones {earlier}; commit \
         .terraform.lock.hcl so that iglint knows which release you use"
    );
    add_remark(cause, &remark);
}

/// A replacement that rests on an assumed release is no error.
pub fn soften(finding: &mut Finding) {
    if finding.severity == Severity::Error && finding.notes.iter().any(|note| note.contains(ASSUMES)) {
        finding.severity = Severity::Warning;
    }
}

/// Adds what happens between the old pool and the new, and the safe way across.
pub fn advise(impact: &mut Impact, group: &Group) {
    let resource = &group.resource;
    let is_renamed = resource.get("name").is_none() || resource.changes.iter().any(|change| change.path == "name");
    let is_rotated = impact.causes.iter().any(|cause| cause.reason.as_ref().is_some_and(|why| why.contains(ROTATION)));
    let (note, help) = match impact.effect {
        Effect::Ignored => (
            None,
            "take all `node_pool` blocks out and import the pools as `google_container_node_pool`, then make this edit"
                .to_owned(),
        ),
        Effect::Roll if is_rotated && group.is_inline() => {
            (None, "the pods move twice, so first add another pool with `mode = \"System\"` to hold them".to_owned())
        }
        Effect::Roll if is_rotated => (None, format!("to move the pods once and at your own pace, {SIDE_BY_SIDE}")),
        Effect::Replace if resource.named_cluster().is_some_and(|cluster| cluster.action == Action::Replace) => (
            Some("the whole cluster is deleted, with everything that runs in it"),
            "undo the edit, or build a second cluster and move the workloads to it".to_owned(),
        ),
        Effect::Replace if resource.lifecycle.create_before_destroy.is_none() => (
            Some("Terraform deletes the old pool first, so all its nodes are gone before a new one starts"),
            match group.cloud() {
                Cloud::Gke if !gke_module::is_pool(resource) => {
                    format!("{SIDE_BY_SIDE}; or use `name_prefix` with `create_before_destroy`")
                }
                _ => SIDE_BY_SIDE.to_owned(),
            },
        ),
        Effect::Replace if is_renamed => (
            Some("Terraform creates the new pool first, then deletes the old one with all its nodes"),
            format!("to go at your own pace, {SIDE_BY_SIDE}"),
        ),
        Effect::Replace => (
            Some(
                "the apply will fail: `create_before_destroy` makes the new pool first, and the old one still \
                 has its name",
            ),
            "give the pool another name in the same edit".to_owned(),
        ),
        _ => return,
    };
    impact.notes.extend(note.map(str::to_owned));
    impact.help = Some(resize_help(resource).map_or(help, str::to_owned));
}

/// The way to resize `pool`, if nothing but `initial_node_count` replaces it.
fn resize_help(pool: &Resource) -> Option<&'static str> {
    let holder = pool.host.as_ref().map_or(pool, |host| &*host.cluster);
    let mut forcing = holder.changes.iter().filter(|change| change.action == Action::Replace);
    let is_only_cause = holder.action == Action::Replace
        && holder.lifecycle.triggered_by.is_none()
        && forcing.all(|change| change.path.ends_with("initial_node_count"));
    if !is_only_cause || !pool.changes.iter().any(|change| change.path == "initial_node_count") {
        return None;
    }
    Some(match &pool.host {
        Some(host) if host.block.is_empty() => {
            "list `initial_node_count` in `ignore_changes`, and resize the pool with `gcloud container clusters resize`"
        }
        _ if pool.get("autoscaling").is_some_and(|block| !block.is_blank()) => {
            "to keep the pool, list `initial_node_count` in `ignore_changes`; the autoscaler sets the size"
        }
        _ => "to resize in place, write `node_count` instead; or list `initial_node_count` in `ignore_changes`",
    })
}

/// How many nodes a pool may have, in all its zones together.
pub fn nodes(pool: &Resource) -> Option<Nodes> {
    let size = |path: &str| Some(read::count(pool, path)?.value);
    let range = |min, max| Nodes::new(if pool.get(min).is_some() { size(min) } else { Some(0) }, size(max));
    let fixed = |path| Nodes::new(size(path), size(path));
    if Cloud::of(&pool.kind) == Cloud::Aks {
        return if pool.get("max_count").is_some() { range("min_count", "max_count") } else { fixed("node_count") };
    }
    // A saved plan holds a zero for the limits that are not used.
    if size("autoscaling.total_max_node_count").is_some_and(|max| max > 0) {
        return range("autoscaling.total_min_node_count", "autoscaling.total_max_node_count");
    }
    let per_zone = match pool.get("autoscaling").filter(|block| !block.is_blank()) {
        Some(_) => range("autoscaling.min_node_count", "autoscaling.max_node_count"),
        None => fixed(if pool.get("node_count").is_some() { "node_count" } else { "initial_node_count" }),
    }?;
    let listed = |zones: Option<Value>| zones.filter(|zones| !zones.is_blank());
    let zones = match listed(pool.get("node_locations")) {
        Some(zones) if pool.host.as_ref().is_none_or(|host| !host.block.is_empty()) => zones.items()?.len(),
        _ => {
            let cluster = pool.named_cluster()?;
            let is_zonal = cluster.get("location")?.as_str()?.matches('-').count() > 1;
            match listed(cluster.get("node_locations")) {
                // A zonal cluster lists only its further zones.
                Some(zones) => zones.items()?.len() + usize::from(is_zonal),
                None if is_zonal => 1,
                None => ZONES_OF_A_REGION,
            }
        }
    };
    let zones = i64::try_from(zones).ok()?;
    Nodes::new(per_zone.min.checked_mul(zones), per_zone.max.checked_mul(zones))
}

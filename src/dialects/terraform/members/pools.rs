//! The node pools of GKE and AKS.

use compact_str::CompactString;

use super::values::{self, any, entries, equals, flag, known, over, setting};
use crate::dialects::terraform::describe::number;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::aks::pool::SPOT_KEY;
use crate::dialects::terraform::rules::read;
use crate::dialects::terraform::{address, effects};
use crate::fleet::{Disk, Member};
use crate::group::{Known, NodeGroup, Setting, Taint, Text};
use crate::source::Span;

/// GKE's defaults, from the provider's documentation of `node_config`.
const MACHINE_TYPE: &str = "e2-medium";
const IMAGE_TYPE: &str = "COS_CONTAINERD";
const DISK_GIB: i64 = 100;

pub fn on_gke(member: Member, described: NodeGroup, group: &Group, plan: &Plan) -> Member {
    let (pool, span) = (&group.resource, group.resource.span);
    let node = |key| setting(pool.field().child("node_config"), key);
    let cluster = group.cluster_resource(plan);
    // The model of a module has only some of its cluster's settings, and a saved plan none of the provider's.
    let is_modelled =
        |cluster: &Resource| plan.module_inputs.keys().any(|call| address::is_within(&cluster.address, call));
    let written_cluster = cluster.as_deref().filter(|cluster| !is_modelled(cluster) && !plan.is_saved);

    let nodes = effects::pool_nodes(pool);
    let size = |written: &Known<i64>, total: Option<i64>| {
        known(total.map(|total| Setting::at(written.get().map_or(span, |size| size.span), total)))
    };
    let version = match read::lacks(pool, "version") {
        true => cluster.as_ref().and_then(|cluster| cluster.get("min_master_version")),
        false => pool.get("version"),
    };
    let tags = || {
        let mut inherited = entries(cluster.as_ref().and_then(|cluster| cluster.get("resource_labels")), span);
        inherited.is_complete &= written_cluster.is_some() && !has_default_labels(plan);
        over(entries(pool.get("node_config.resource_labels"), span), &inherited)
    };
    let is_private = match (flag(setting(pool.field(), "network_config.enable_private_nodes")), written_cluster) {
        (Known::Unset, Some(cluster)) => {
            flag(setting(cluster.field(), "private_cluster_config.enable_private_nodes")).or(span, false)
        }
        (own, _) => own,
    };
    let disk_size = number(node("disk_size_gb")).or(span, DISK_GIB);
    Member {
        kubernetes: known(version.as_ref().and_then(values::text).filter(|text| text.value.starts_with("1."))),
        image: Known::text(node("image_type")).or(span, IMAGE_TYPE),
        machine_types: values::one_type(Known::text(node("machine_type")).or(span, MACHINE_TYPE)),
        spot: any(["spot", "preemptible"].map(|key| flag(node(key)).or(span, false))),
        min: size(&described.min, nodes.as_ref().map(|nodes| nodes.min)),
        max: size(&described.max, nodes.as_ref().map(|nodes| nodes.max)),
        tags: tags(),
        instance_tags: tags(),
        labels: entries(pool.get("node_config.labels"), span),
        taints: values::taints(node("taint"), described.taints),
        public_ip: known(is_private.get().map(|private| Setting { value: !private.value, ..private.clone() })),
        volumes: boot_disk(span, Known::text(node("disk_type")).or_unknown(), disk_size),
        ..member
    }
}

fn has_default_labels(plan: &Plan) -> bool {
    let mut providers = plan.bodies.iter().flat_map(|body| body.blocks_of("provider"));
    providers.any(|provider| provider.body.attribute("default_labels").is_some())
}

pub fn on_aks(member: Member, described: NodeGroup, group: &Group) -> Member {
    let (pool, span) = (&group.resource, group.resource.span);
    let field = |key| pool.field().child(key);
    let version =
        if read::lacks(pool, "orchestrator_version") { described.control_plane } else { described.kubernetes };
    let spot = equals(field("priority"), "Spot").or(span, false);
    let is_critical = flag(field("only_critical_addons_enabled")).or(span, false);
    let mut taints = described.taints;
    for (switch, key, value) in [(&spot, SPOT_KEY, "spot"), (&is_critical, "CriticalAddonsOnly", "true")] {
        let is_written = taints.iter().flat_map(|taint| &taint.key).any(|written| written.value == key);
        if let Some(on) = switch.get().filter(|switch| switch.value && !is_written) {
            let [key, value, effect] = [key, value, "NoSchedule"].map(|part| Some(Text::at(on.span, part)));
            taints.push(Taint { key, value, effect, consequence: "" });
        }
    }
    let knows_taints = spot.get().is_some() && is_critical.get().is_some();
    let disk_kind = Known::text(field("os_disk_type")).or(span, "Managed");
    Member {
        kubernetes: values::minor(version),
        image: Known::text(field("os_sku")).or_unknown(),
        machine_types: values::machine_types([field("vm_size")]),
        spot,
        min: described.min.or_unknown(),
        max: described.max.or_unknown(),
        tags: entries(pool.get("tags"), span),
        instance_tags: entries(pool.get("tags"), span),
        labels: entries(pool.get("node_labels"), span),
        taints: if knows_taints { values::taints(field("node_taints"), taints) } else { Known::Unknown },
        public_ip: any(["node_public_ip_enabled", "enable_node_public_ip"].map(|key| flag(field(key)).or(span, false))),
        volumes: boot_disk(span, disk_kind, number(field("os_disk_size_gb")).nonzero().or_unknown()),
        ..member
    }
}

/// Both clouds encrypt every disk.
fn boot_disk(span: Span, kind: Known<CompactString>, size_gib: Known<i64>) -> Known<Vec<Disk>> {
    let disk = Disk { span, is_root: true, kind, size_gib, encrypted: Known::Unset.or(span, true) };
    Known::Is(Setting::at(span, vec![disk]))
}

//! Group settings that the cluster's cloud lacks, needs or reads differently.

use super::UPDATE_FAILS;
use crate::dialects::kops::rules::prelude::*;

const CLOUDS: [&str; 8] = ["aws", "gce", "azure", "hetzner", "openstack", "digitalocean", "scaleway", "linode"];
const AWS_ONLY: &[&str] = &[
    "capacityRebalance",
    "cpuCredits",
    "detailedInstanceMonitoring",
    "externalLoadBalancers",
    "instanceInterruptionBehavior",
    "instanceMetadata",
    "maxInstanceLifetime",
    "maxPrice",
    "mixedInstancesPolicy",
    "rootVolumeEncryption",
    "rootVolumeEncryptionKey",
    "rootVolumeOptimization",
    "spotDurationInMinutes",
    "suspendProcesses",
    "tenancy",
    "warmPool",
];
const GCE_ONLY: &[&str] = &["gcpProvisioningModel", "guestAccelerators"];
const DISK_SPEED: &[&str] = &["rootVolumeIops", "rootVolumeThroughput"];
const DISK_SHAPE: &[&str] = &["rootVolumeSize", "rootVolumeType"];

pub fn wrong_for_cloud(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(cloud) = cx.cluster.cloud().filter(|cloud| CLOUDS.contains(cloud)) else { return };
    let provider = || cx.cluster.spec.child("cloudProvider").span();
    let mut report = |finding: Finding| out.push(finding.related(provider(), "the cluster's cloud"));
    ignored_fields(group, cloud).for_each(&mut report);
    let found = match cloud {
        "gce" => {
            not_yet_on_gce(group, cx).into_iter().for_each(&mut report);
            gce_zones(group, cx)
        }
        "azure" | "openstack" | "digitalocean" => fixed_size(group, cloud),
        "hetzner" => one_location(group),
        _ => None,
    };
    found.into_iter().for_each(report);
}

fn ignored_fields<'a>(group: &Group<'a>, cloud: &'a str) -> impl Iterator<Item = Finding> + use<'a> {
    group.spec.entries().filter_map(move |field| {
        let is_foreign = |owner, keys: &[&str]| cloud != owner && keys.contains(&field.key());
        let is_ignored = is_foreign("aws", AWS_ONLY)
            || is_foreign("gce", GCE_ONLY)
            || (DISK_SPEED.contains(&field.key()) && !matches!(cloud, "aws" | "gce"))
            || (DISK_SHAPE.contains(&field.key()) && !matches!(cloud, "aws" | "gce" | "azure"));
        if !is_ignored || !field.is_set() || field.is_blank() {
            return None;
        }
        let help = match (field.key(), cloud) {
            ("maxPrice", "gce") => "for spot machines, write `gcpProvisioningModel: SPOT`",
            ("rootVolumeSize", "openstack") => {
                "use the annotations `openstack.kops.io/osVolumeBoot` and `openstack.kops.io/osVolumeSize`"
            }
            _ => "remove it",
        };
        let message = format!("{} does nothing on {}", code(field.key()), code(cloud));
        Some(Finding::warning(field.key_span(), message).note("kOps builds the group without it").help(help))
    })
}

fn not_yet_on_gce(group: &Group, cx: &Context) -> Vec<Finding> {
    let speeds = DISK_SPEED.iter().map(|key| group.spec.child(key)).filter(|speed| speed.int() > Some(0));
    let private = Some(group.spec.child("associatePublicIp")).filter(|field| field.bool() == Some(false));
    let is_unread = |_: &Field| cx.kops().is_in("..1.35");
    let report = |field: Field| {
        Finding::warning(field.key_span(), format!("kOps {} ignores {} on GCE", cx.kops(), code(field.key())))
            .note("kOps builds the group without it")
            .help("use kOps 1.35 or later")
    };
    speeds.chain(private).filter(is_unread).map(report).collect()
}

fn gce_zones(group: &Group, cx: &Context) -> Option<Finding> {
    let zones = group.spec.child("zones");
    if zones.is_blank() {
        // Early releases kept the zone on the subnet.
        let has_no_zone = cx.cluster.subnets().all(|subnet| subnet.child("zone").is_blank());
        return (has_no_zone || cx.kops().is_in("1.35..")).then(|| {
            Finding::error(zones.key_span(), "a group on GCE needs `zones`")
                .note(UPDATE_FAILS)
                .help("list at least one zone of the subnet's region")
        });
    }
    let second = zones.items().nth(1)?;
    let balancer = cx.cluster.spec.get("api.loadBalancer.type");
    if group.role == Some(Role::ControlPlane) && balancer.str() == Some("Internal") && cx.kops().is_in("1.28..") {
        return Some(
            Finding::error(second.span(), "behind an internal load balancer, a control-plane group has one zone")
                .note(UPDATE_FAILS)
                .help("use one group for each zone"),
        );
    }
    let is_scaled = group.role == Some(Role::Node)
        && cx.cluster.spec.get("clusterAutoscaler.enabled").bool() == Some(true)
        && group.spec.child("autoscale").bool_or(true)?
        && group.max_size()? > group.min_size()?;
    (is_scaled && cx.kops().is_in("1.26..1.36")).then(|| {
        Finding::warning(second.span(), "the cluster autoscaler is told only of this group's first zone")
            .note("machines in the other zones are never added or removed")
            .help("use one group for each zone, or kOps 1.36")
    })
}

fn fixed_size(group: &Group, cloud: &str) -> Option<Finding> {
    let (min, max) = (group.min_size()?, group.max_size()?);
    let field = ["maxSize", "minSize"].map(|key| group.spec.child(key)).into_iter().find(|field| field.is_set())?;
    let finding = || match cloud {
        "azure" => Finding::error(field.span(), format!("on Azure a group has one size, not {min} to {max}"))
            .note(UPDATE_FAILS),
        _ => Finding::advice(field.span(), format!("this group stays at {min}, whatever `maxSize` says"))
            .note("on this cloud kOps makes exactly `minSize` servers"),
    };
    (min < max).then(|| finding().help("give `minSize` and `maxSize` the same value"))
}

fn one_location(group: &Group) -> Option<Finding> {
    let second = group.spec.child("subnets").items().nth(1)?;
    Some(
        Finding::warning(second.span(), "on Hetzner only a group's first subnet is used")
            .note("all its servers are made in that one location")
            .help("use one group for each location"),
    )
}

//! Groups that the cluster autoscaler misjudges, or never resizes.

use super::{has_cloud_manager, is_asg};
use crate::aws;
use crate::dialects::kops::rules::prelude::*;
use crate::dialects::kops::spotinst;
use crate::kubernetes::{DISCOVERY_TAG, TAINT_TAG, Taint};

/// Types of one class differ a little in memory from one generation to the next.
const MEMORY_TOLERANCE: f64 = 1.15;

fn can_grow(group: &Group) -> bool {
    group.role == Some(Role::Node) && group.min_size().zip(group.max_size()).is_some_and(|(min, max)| max > min)
}

fn cloud_labels<'a>(group: &Group<'a>, cx: &Context<'a>) -> [Field<'a>; 2] {
    [group.spec, cx.cluster.spec].map(|spec| spec.child("cloudLabels"))
}

/// The setting that hands the group to an autoscaler: kOps's own, or one that finds groups by their tags.
fn autoscaled_by<'a>(group: &Group<'a>, cx: &Context<'a>) -> Option<Field<'a>> {
    if !can_grow(group) {
        return None;
    }
    let addon = cx.cluster.spec.get("clusterAutoscaler.enabled");
    let setting = if addon.bool() == Some(true) && group.spec.child("autoscale").bool_or(true) == Some(true) {
        addon
    } else {
        cloud_labels(group, cx).map(|labels| labels.child(DISCOVERY_TAG)).into_iter().find(|tag| tag.is_set())?
    };
    is_asg(group, cx).then_some(setting)
}

pub fn mixed_sizes(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(setting) = group.policy.node().and_then(|_| autoscaled_by(group, cx)) else { return };
    let mut types =
        group.policy.child("instances").items().filter_map(|item| Some((item, aws::instance_type(item.str()?)?)));
    let Some((first_item, first)) = types.next() else { return };
    let Some((item, other)) = types.find(|(_, other)| {
        let ratio = f64::from(other.memory_mib) / f64::from(first.memory_mib);
        other.vcpus != first.vcpus || ratio.max(ratio.recip()) > MEMORY_TOLERANCE
    }) else {
        return;
    };
    let shape = |of: &aws::InstanceType| format!("{} vCPUs and {} GiB", of.vcpus, f64::from(of.memory_mib) / 1024.0);
    out.push(
        Finding::warning(item.span(), format!("{} differs in size from {}", code(other.name), code(first.name)))
            .label(shape(&other))
            .related(first_item.span(), shape(&first))
            .related(setting.key_span(), "the group is autoscaled")
            .note(
                "the autoscaler assumes that all of a group's nodes are the same size, so it adds too few or too many",
            )
            .help("list types with the same vCPUs and memory, and give other sizes a group of their own"),
    );
}

pub fn zone_rebalance(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(setting) = autoscaled_by(group, cx) else { return };
    let suspended = group.spec.child("suspendProcesses");
    let is_other = |item: Field| item.str().is_some_and(|name| !name.eq_ignore_ascii_case("AZRebalance"));
    let rebalances = suspended.is_absent() || (suspended.is_set() && suspended.items().all(is_other));
    if !rebalances || cx.cluster.zones_of(group).is_none_or(|zones| zones.len() < 2) {
        return;
    }
    if drains_before_termination(cx) == Some(false) {
        out.push(
            Finding::warning(group.spec.child("subnets").key_span(), "AWS may terminate busy nodes to even out zones")
                .label("these span several zones")
                .related(setting.key_span(), "the group is autoscaled")
                .note("a scale-down can leave the zones uneven, and nothing here drains the nodes that AWS then picks")
                .help("add `AZRebalance` to `suspendProcesses`, or use one group per zone"),
        );
    }
}

/// Whether the termination handler runs in queue mode.
fn drains_before_termination(cx: &Context) -> Option<bool> {
    let handler = cx.cluster.spec.child("nodeTerminationHandler");
    let is_on = handler.child("enabled").bool_or(handler.is_set() || cx.kops().is_in("1.28.."))?;
    Some(is_on && handler.child("enableSQSTerminationDraining").bool_or(cx.kops().is_in("1.26.."))?)
}

pub fn taint_hidden(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if group.min_size() != Some(0) || autoscaled_by(group, cx).is_none() {
        return;
    }
    let is_tagged = |text: &str| text.contains('=') || cx.kops().is_in("1.36..");
    let taints = group.spec.child("taints").items();
    let untagged = taints.clone().filter(|item| item.str().is_some_and(|text| !is_tagged(text)));
    for item in untagged.chain(group.spec.get("kubelet.taints").items()) {
        let Some(Ok(Taint { key, value, effect })) = item.str().map(Taint::parse) else { continue };
        let tag = format!("{TAINT_TAG}{key}");
        let covers = |text: &str| is_tagged(text) && Taint::parse(text).is_ok_and(|other| other.key == key);
        if effect == "PreferNoSchedule"
            || cloud_labels(group, cx).iter().any(|labels| !labels.child(&tag).is_absent())
            || taints.clone().any(|other| other.str().is_none_or(covers))
        {
            continue;
        }
        out.push(
            Finding::warning(item.span(), "the autoscaler cannot see this taint while the group is empty")
                .related(group.spec.child("minSize").span(), "the group can scale to zero")
                .note("kOps writes no tag for it, so the autoscaler starts nodes for pods that cannot run on them")
                .help(format!("write {} under `spec.taints`", code(&format!("{key}={value}:{effect}")))),
        );
    }
}

pub fn priority_ignored(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let addon = cluster.spec.child("clusterAutoscaler");
    let has_generated_list = addon.child("enabled").bool() == Some(true)
        && addon.child("customPriorityExpanderConfig").is_absent()
        && addon.child("createPriorityExpanderConfig").bool_or(true) == Some(true);
    if !has_generated_list || !cx.kops().is_in("1.26..") {
        return;
    }
    let expander = addon.child("expander");
    let by_priority = expander.str() == Some("priority");
    if by_priority && cx.kops().is_in("1.26..1.28.5") {
        out.push(
            Finding::warning(expander.span(), format!("kOps {} writes a malformed list of priorities", cx.kops()))
                .note("the autoscaler discards the list, and chooses among groups without it")
                .help("use kOps 1.28.5 or later"),
        );
        return;
    }
    let by_other = expander.is_absent() || expander.str().is_some_and(|name| !name.contains("priority"));
    for group in cluster.groups.iter().filter(|group| can_grow(group) && has_cloud_manager(group)) {
        let [autoscale, priority] = ["autoscale", "autoscalePriority"].map(|key| group.spec.child(key));
        if by_priority && autoscale.is_absent() {
            out.push(
                Finding::warning(priority.key_span(), "this group is left out of the autoscaler's priorities")
                    .related(expander.span(), "groups are chosen by priority")
                    .note("kOps lists only the groups that set `autoscale`, although it scales the others too")
                    .help("add `autoscale: true`"),
            );
        } else if by_other && priority.int().is_some_and(|priority| priority != 0) {
            out.push(
                Finding::warning(priority.span(), "`autoscalePriority` has no effect without the `priority` expander")
                    .related(expander.span(), "the autoscaler chooses groups another way")
                    .note("kOps writes no list of priorities")
                    .help("set `clusterAutoscaler.expander: priority` in the Cluster, or remove the number"),
            );
        }
    }
}

pub fn never_scales(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let [autoscale, min, max] = ["autoscale", "minSize", "maxSize"].map(|key| group.spec.child(key));
    let is_asked = autoscale.bool() == Some(true);
    if !(is_asked || min.int() == Some(0)) || !has_cloud_manager(group) || spotinst::product(group, cx).is_some() {
        return;
    }
    if is_asked && group.role.is_some_and(|role| role != Role::Node) {
        out.push(
            Finding::warning(autoscale.span(), "`autoscale` has no effect on this group")
                .related(group.spec.child("role").span(), "not a `Node` group")
                .note("kOps hands only `Node` groups to the autoscaler")
                .help("remove `autoscale`"),
        );
    } else if is_asked && group.min_size().is_some() && group.min_size() == group.max_size() {
        out.push(
            Finding::warning(autoscale.span(), "the autoscaler has no room to resize this group")
                .related(max.span(), "`maxSize` equals `minSize`")
                .note("the group keeps its size whatever the load")
                .help("raise `maxSize`, or set `autoscale: false`"),
        );
    } else if min.int() == Some(0) && can_grow(group) && lacks_autoscaler(group, cx) {
        out.push(
            Finding::advice(min.span(), "nothing in these files makes this group grow from 0")
                .note(
                    "kOps starts a group at `minSize`, so it stays empty unless an autoscaler is installed another way",
                )
                .help("raise `minSize`, or enable `clusterAutoscaler` and leave `autoscale` on"),
        );
    }
}

/// Whether the manifests show no sign of an autoscaler for the group, not even tags or permissions for one.
fn lacks_autoscaler(group: &Group, cx: &Context) -> bool {
    let spec = cx.cluster.spec;
    let is_tagged = |labels: &Field| labels.entries().any(|label| label.key().contains("autoscaler"));
    let may_grant = |policy: Field| policy.str().is_none_or(|text| text.contains("autoscaling:"));
    let is_left_out = spec.get("clusterAutoscaler.enabled").bool_or(false) == Some(false)
        || group.spec.child("autoscale").bool() == Some(false);
    cx.cluster.object.is_some()
        && is_left_out
        && cloud_labels(group, cx).iter().all(|labels| labels.is_known_in_full() && !is_tagged(labels))
        && spec.child("additionalPolicies").is_known_in_full()
        && !spec.child("additionalPolicies").entries().any(may_grant)
}

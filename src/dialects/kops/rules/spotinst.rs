//! What fails or is ignored once Spotinst runs a group.

use super::prelude::*;
use crate::dialects::kops::spotinst::{self, Product};

/// An error when the feature flags say that Spotinst is in use, and a warning when only the manifests suggest it.
fn failure(product: Product, field: Field, message: String) -> Finding {
    if product == Product::Presumed {
        Finding::warning(field.span(), message)
            .note("Spotinst is assumed from the manifests; set --kops-feature-flags to say whether it is on")
    } else {
        Finding::error(field.span(), message)
    }
}

/// The group that best shows the use of one of the `wanted` products, and the field in it to point at.
fn witness<'a>(cluster: &Cluster<'a>, cx: &Context, wanted: fn(Product) -> bool) -> Option<(Product, Field<'a>)> {
    let candidates = cluster.groups.iter().filter(|group| group.object.is_checkable).filter_map(|group| {
        let product = spotinst::product(group, cx).filter(|&product| wanted(product))?;
        Some((group, product, spotinst::labels(group.labels()).next()))
    });
    let (group, product, label) =
        candidates.min_by_key(|(group, _, label)| (label.is_none(), group.role != Some(Role::Node)))?;
    Some((product, label.unwrap_or(group.spec.child("role"))))
}

pub fn with_terraform(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if cx.is_direct() || cx.tool.feature_flag("Terraform-0.12") == Some(false) {
        return;
    }
    let Some((product, field)) = witness(cluster, cx, |_| true) else { return };
    if cx.kops().is_in("1.18.0-alpha.3..1.18.1 1.19..1.19.0-alpha.3") {
        out.push(
            failure(product, field, format!("kOps {} writes incomplete Terraform for Spotinst groups", cx.kops()))
                .label("Spotinst runs this group")
                .note("capacity, strategy and launch settings are left out, so `terraform plan` reports missing arguments")
                .help("use kOps 1.18.1 or a later stable release, or the feature flags `+TerraformJSON,-Terraform-0.12`"),
        );
    }
}

pub fn with_termination_handler(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let enabled = cluster.spec.get("nodeTerminationHandler.enabled");
    let default = cluster.spec.get("karpenter.enabled").bool_or(false) == Some(false);
    if enabled.bool_or(default) != Some(true) || !cx.may_be_aws() {
        return;
    }
    let Some((product, field)) = witness(cluster, cx, |product| product != Product::Ocean) else {
        return;
    };
    // A hybrid cluster may hand Spotinst only Ocean groups, which do not mind the handler.
    let may_lack_elastigroups =
        product == Product::Presumed && cluster.groups.iter().any(|group| spotinst::selector(group).is_some());
    if may_lack_elastigroups || !cx.kops().is_in("1.31..") {
        return;
    }
    out.push(
        failure(product, enabled, "kOps builds no Elastigroup while the node termination handler is on".to_owned())
            .label(if enabled.is_set() { "turned on here" } else { "the handler is on by default" })
            .related(field.span(), "Spotinst runs this group")
            .note("`kops update cluster` stops before it changes anything")
            .help("set `nodeTerminationHandler.enabled: false` in the Cluster"),
    );
}

pub fn unsupported(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(product) = spotinst::product(group, cx).filter(|&product| product != Product::Presumed) else {
        return;
    };
    if group.role == Some(Role::ApiServer) {
        out.push(
            Finding::error(group.spec.child("role").span(), "Spotinst cannot run an `APIServer` group")
                .note("`kops update cluster` stops at the unexpected role")
                .help("turn on the feature flag `SpotinstHybrid`, and leave `spotinst.io/hybrid` off this group"),
        );
        return;
    }
    let mut ignored: Vec<Field> =
        ["maxPrice", "volumes", "warmPool", "suspendProcesses"].map(|key| group.spec.child(key)).into();
    match product {
        Product::Ocean => ignored.extend(group.policy.entries().filter(|entry| entry.key() != "instances")),
        _ => ignored.push(group.policy),
    }
    for field in ignored.into_iter().filter(|field| field.is_set() && !field.is_blank()) {
        let help = match field.key() {
            "maxPrice" | "onDemandBase" | "onDemandAboveBase" => {
                "remove it; the label `spotinst.io/spot-percentage` sets the share of spot instances"
            }
            "mixedInstancesPolicy" => "remove it, and list the types in `machineType` with commas between them",
            _ => "remove it, or keep this group off Spotinst with the feature flag `SpotinstHybrid`",
        };
        out.push(
            Finding::warning(field.key_span(), format!("{} has no effect on a Spotinst group", code(field.key())))
                .note("it is a setting of Auto Scaling groups, and kOps creates none for this group")
                .help(help),
        );
    }
}

pub fn control_plane_on_spot(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if group.role != Some(Role::ControlPlane) || !group.has_spotinst_label {
        return;
    }
    let share = group.labels().child("spotinst.io/spot-percentage");
    let is_spot = share.str().is_some_and(|text| text.parse().is_ok_and(|percent: f64| percent > 0.0));
    if is_spot && spotinst::product(group, cx).is_some() {
        out.push(
            Finding::warning(share.span(), "this puts the control plane on spot instances")
                .related(group.spec.child("role").span(), "etcd runs here")
                .note("AWS can reclaim several at once, and etcd stops when it loses its majority")
                .help("remove the label; the default for the control plane is 0"),
        );
    }
}

pub fn two_default_groups(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let mut defaults = cluster.groups.iter().filter(|group| group.has_spotinst_label).filter_map(|group| {
        let label = spotinst::default_mark(group).filter(|_| group.role == Some(Role::Node))?;
        Some((spotinst::product(group, cx).filter(|&product| product != Product::Elastigroup)?, label))
    });
    let Some((_, first)) = defaults.next() else { return };
    out.extend(defaults.map(|(product, label)| {
        failure(product, label, "only one group can be the Ocean's default".to_owned())
            .related(first.span(), "this group is the default too")
            .note("`kops update cluster` stops, unable to choose")
            .help("keep the label on one group")
    }));
}

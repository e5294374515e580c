//! How extra volumes are attached and mounted.

use std::collections::HashMap;

use super::is_on_aws;
use super::types::launches_only;
use crate::aws::{Hypervisor, is_stock_ubuntu};
use crate::dialects::kops::rules::prelude::*;

const NEVER_JOINS: &str = "node setup stops at the failed mount, so the machine never joins the cluster";

pub fn duplicate(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    for (list, key, effect) in [
        ("volumes", "device", "only one of the volumes is created"),
        ("volumeMounts", "device", "both paths are given the same disk"),
        ("volumeMounts", "path", "only one of the disks can be reached there"),
    ] {
        let mut seen = HashMap::new();
        for field in group.spec.child(list).items().map(|item| item.child(key)) {
            let Some(value) = field.text() else { continue };
            if let Some(earlier) = seen.insert(value, field.span()) {
                out.push(
                    Finding::warning(field.span(), format!("two entries of `{list}` have the {key} {}", code(value)))
                        .related(earlier, "also used here")
                        .note(format!("kOps accepts this, but {effect}"))
                        .help(format!("give each entry a {key} of its own")),
                );
            }
        }
    }
}

pub fn fails(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let (volumes, mounts) = (group.spec.child("volumes"), group.spec.child("volumeMounts"));
    for filesystem in mounts.items().map(|mount| mount.child("filesystem")) {
        if filesystem.str() == Some("btfs") {
            out.push(
                Finding::error(filesystem.span(), "kOps accepts `btfs`, but Linux has no such filesystem")
                    .note(NEVER_JOINS)
                    .help("use `ext4` or `xfs`; kOps refuses `btrfs`"),
            );
        }
    }
    let devices = mounts.items().map(|mount| mount.child("device"));
    if group.is_karpenter() && volumes.items().next().is_some() && cx.kops().is_in("1.36..") {
        let is_listed = |name| volumes.items().any(|volume| volume.child("device").str() == Some(name));
        let mounted = devices.clone().find(|device| device.text().is_some_and(is_listed));
        let message = "kOps creates no `volumes` for a Karpenter group";
        let finding = match mounted {
            Some(device) => Finding::error(volumes.key_span(), message)
                .related(device.span(), "this device will not exist")
                .note(NEVER_JOINS),
            None => Finding::warning(volumes.key_span(), message).note("its nodes get only a root volume"),
        };
        return out.push(finding.help("remove them and their mounts, and raise `rootVolumeSize` instead"));
    }
    let is_renamed = |name: &str| name.starts_with("/dev/sd") || name.starts_with("/dev/xvd");
    for device in devices.filter(|device| device.text().is_some_and(is_renamed) && has_only_nvme_names(group, cx)) {
        out.push(
            Finding::warning(device.span(), "on Nitro instance types, Ubuntu has no device of this name")
                .related(group.spec.child("machineType").span(), "disks appear as `/dev/nvme1n1` and so on")
                .note(NEVER_JOINS)
                .help("use the NVMe name, such as `/dev/nvme1n1`, in `volumeMounts`, and keep this name in `volumes`"),
        );
    }
}

/// A script or a udev rule of the user's may link the old names.
fn has_only_nvme_names(group: &Group, cx: &Context) -> bool {
    is_on_aws(group, cx)
        && group.spec.child("image").text().is_some_and(is_stock_ubuntu)
        && has_plain_setup(group, cx.cluster)
        && launches_only(group, |facts| facts.hypervisor == Hypervisor::Nitro)
}

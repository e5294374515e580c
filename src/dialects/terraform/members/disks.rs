//! The EBS volumes of a group's machines.

use super::aws::Launch;
use super::values::{flag, is_listed, known, setting};
use crate::aws::ROOT_DEVICES;
use crate::dialects::terraform::describe::number;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::rules::read::block_fields;
use crate::fleet::Disk;
use crate::group::{Known, Setting};
use crate::source::Span;
use crate::syntax::Field;

/// What EKS gives a managed group without `disk_size`.
const LINUX_GIB: i64 = 20;
const WINDOWS_GIB: i64 = 50;

pub fn on_aws(group: &Group, launch: Launch) -> Known<Vec<Disk>> {
    let disks = match launch {
        Launch::ByEks => Some(vec![of_eks(group.resource.field(), group.resource.span)]),
        Launch::From(template) => of_template(template.field(), template.span),
        Launch::Unknown => None,
    };
    known(disks.and_then(|disks| Some(Setting::at(disks.first()?.span, disks))))
}

/// A root disk that is left to the image and the account.
fn unknown_root(span: Span) -> Disk {
    Disk { span, is_root: true, kind: Known::Unknown, size_gib: Known::Unknown, encrypted: Known::Unknown }
}

fn of_eks(group: Field, span: Span) -> Disk {
    let (image, size) = (group.child("ami_type"), number(group.child("disk_size")));
    let is_windows = image.str().is_some_and(|name| name.starts_with("WINDOWS"));
    let size_gib = match image.is_unknown() {
        true => size.or_unknown(),
        false => size.or(span, if is_windows { WINDOWS_GIB } else { LINUX_GIB }),
    };
    // On Bottlerocket, EKS gives this size to the data disk.
    let is_root = !image.str().is_some_and(|name| name.starts_with("BOTTLEROCKET"));
    Disk { size_gib, is_root, ..unknown_root(span) }
}

fn of_template(config: Field, span: Span) -> Option<Vec<Disk>> {
    let lists = ["block_device_mappings", "root_block_device", "ebs_block_device"].map(|key| config.child(key));
    if !lists.into_iter().all(is_listed) {
        return None;
    }
    let [mappings, root, extra] = lists.map(block_fields);
    let mapped = mappings.clone().filter(|mapping| !mapping.child("ebs").is_blank()).map(|mapping| {
        // The model of the EKS module's early releases leaves the root's name out.
        let device = mapping.child("device_name");
        disk(mapping.child("ebs"), device.is_blank() || device.str().is_some_and(|name| ROOT_DEVICES.contains(&name)))
    });
    let mut disks: Vec<Disk> =
        mapped.chain(root.map(|ebs| disk(ebs, true))).chain(extra.map(|ebs| disk(ebs, false))).collect();
    let may_map_root = mappings.clone().any(|mapping| mapping.child("device_name").is_unknown());
    if !may_map_root && !disks.iter().any(|disk| disk.is_root) {
        disks.insert(0, unknown_root(span));
    }
    Some(disks)
}

fn disk(ebs: Field, is_root: bool) -> Disk {
    Disk {
        span: ebs.key_span(),
        is_root,
        kind: Known::text(setting(ebs, "volume_type")).or_unknown(),
        size_gib: number(setting(ebs, "volume_size")).nonzero().or_unknown(),
        encrypted: flag(setting(ebs, "encrypted")).or_unknown(),
    }
}

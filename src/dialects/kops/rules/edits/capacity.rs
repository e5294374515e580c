//! Edits to a group's size and zones.

use super::{changed, keeps_asg, title};
use crate::dialects::kops::rules::prelude::*;

const UNDRAINED: &str = "AWS terminates those machines as soon as the edit is applied, outside a rolling update; \
                         only a termination handler in queue mode drains them";

pub fn zone_dropped(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let has_nodes = |group: &Group| group.role == Some(Role::Node) && group.max_size() != Some(0);
    if !edit.changes("subnets") || !keeps_asg(edit, cx) || !has_nodes(edit.before) {
        return;
    }
    let Some((old, new)) = edit.old_cluster.zones_of(edit.before).zip(cx.cluster.zones_of(edit.after)) else { return };
    if old.is_subset(&new) {
        return;
    }
    let zones = text::list(old.difference(&new).map(|zone| code(zone)), "and");
    let [was, is] = [edit.before, edit.after].map(|group| group.spec.child("subnets"));
    out.push(
        changed(Severity::Warning, was, is, format!("{} leaves {zones}", title(edit.after)))
            .note(UNDRAINED)
            .note("a pod whose volume is in a zone can run only on a node there")
            .help(
                "first run `kubectl drain NODE --ignore-daemonsets` on each of those nodes, and keep a group in \
                each zone that has volumes",
            )
            .acceptable(cx.cluster.id_of(edit.after)),
    );
}

pub fn shrunk(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let (before, after) = (edit.before, edit.after);
    let is_protected = |group: &Group| group.spec.child("instanceProtection").bool_or(false) != Some(false);
    if cx.cluster.cloud() != Some("aws") || !keeps_asg(edit, cx) || is_protected(before) {
        return;
    }
    let (Some(old_min), Some(old_max), Some(min), Some(max)) =
        (before.min_size(), before.max_size(), after.min_size(), after.max_size())
    else {
        return;
    };
    // kOps refuses sizes that make no range.
    if max >= old_max || min > max || min < 0 {
        return;
    }
    let name = title(after);
    let (severity, message) = if max == 0 && after.role == Some(Role::ControlPlane) && loses_quorum(cx.cluster) {
        (Severity::Error, format!("stopping {name} leaves etcd without a quorum"))
    } else if max < old_min {
        (Severity::Warning, format!("{name} shrinks from at least {old_min} machines to at most {max}"))
    } else {
        (Severity::Advice, format!("{name} loses any machines that it runs beyond {max}"))
    };
    let help = match after.role {
        Some(Role::ControlPlane) => "keep a majority of the control plane running",
        _ => "first run `kubectl drain NODE --ignore-daemonsets` on each surplus node, and terminate its machine",
    };
    let finding = changed(severity, before.spec.child("maxSize"), after.spec.child("maxSize"), message);
    out.push(finding.note(UNDRAINED).help(help).acceptable(cx.cluster.id_of(after)));
}

/// Stopping every member is a way to pause a cluster, and does not count.
fn loses_quorum(cluster: &Cluster) -> bool {
    let members: Vec<_> = cluster.etcd_members().filter(|member| member.etcd == "main").collect();
    let is_stopped = |name| cluster.groups.iter().any(|group| group.name() == name && group.max_size() == Some(0));
    let running = members.iter().filter(|member| !is_stopped(member.group())).count();
    running > 0 && running * 2 <= members.len()
}

pub fn resize_ignored(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let sizes = edit.before.min_size().zip(edit.after.min_size());
    let Some((old, new)) = sizes.filter(|(old, new)| old != new) else { return };
    let is_autoscaled = edit.after.role == Some(Role::Node)
        && cx.cluster.spec.get("clusterAutoscaler.enabled").bool_or(false) != Some(false)
        && edit.after.spec.child("autoscale").bool() != Some(false);
    let (note, help) = match cx.cluster.cloud() {
        _ if is_autoscaled => return,
        Some("gce") if cx.kops().is_in("1.32.1..") => (
            "on GCE, kOps sets a group's size only when it creates the group",
            "also resize the managed instance group, with `gcloud compute instance-groups managed resize`",
        ),
        Some("hetzner") if new < old && is_direct(cx) && cx.kops().is_in("1.36..") => (
            "on Hetzner, kOps adds missing servers and leaves surplus ones running",
            "remove the surplus servers with `kops delete instance`",
        ),
        _ => return,
    };
    let [was, is] = [edit.before, edit.after].map(|group| group.spec.child("minSize"));
    let message = format!("changing `minSize` does not resize {}", title(edit.after));
    out.push(changed(Severity::Warning, was, is, message).note(note).help(help));
}

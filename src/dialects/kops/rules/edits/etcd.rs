//! Edits that part etcd from its volumes.

use super::{changed, revisions, title};
use crate::dialects::kops::model::EtcdMember;
use crate::dialects::kops::rules::prelude::*;

const RESTORE: &str = "undo the edit; to make this change, back up etcd and restore it onto new volumes";

/// The old members, except those whose group is removed or renamed: that has its own finding.
fn old_members<'a>(edit: &ClusterEdit<'a>, before: &Cluster<'a>) -> Vec<EtcdMember<'a>> {
    let is_reported = |member: &EtcdMember| edit.removed.iter().any(|group| group.name() == member.group());
    before.etcd_members().filter(|member| !is_reported(member)).collect()
}

/// One edit is usually repeated for `main` and `events`, or for every member.
fn merged(mut findings: impl Iterator<Item = Finding>) -> Option<Finding> {
    let first = findings.next()?;
    Some(findings.fold(first, |all, next| all.related(next.span, "here too")))
}

pub fn member_removed(edit: &ClusterEdit, cx: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = revisions(edit) else { return };
    let findings = old_members(edit, before).into_iter().filter_map(|old| {
        let list = after.spec.child("etcdClusters").item_named(old.etcd)?.child("etcdMembers");
        if !list.lacks_item_named(old.name) {
            return None;
        }
        let (name, old_name) = (code(old.name), old.field.child("name"));
        let is_successor = |new: &EtcdMember| new.etcd == old.etcd && new.group() == old.group();
        let finding = match after.etcd_members().find(|new| is_successor(new) && before.etcd_member(new).is_none()) {
            Some(new) => {
                let message = format!("renaming the etcd member {name} leaves its data behind");
                changed(Severity::Error, old_name, new.field.child("name"), message)
                    .note("the volume is named after the member, so the new name gets an empty one")
                    .help("keep the old name")
            }
            None => Finding::error(list.span(), format!("this edit removes the etcd member {name}"))
                .related(old_name.span(), "no longer listed")
                .note(
                    "it stays in etcd's peer list and counts as failed, so etcd can lose its quorum at the \
                    next restart",
                )
                .help("keep the member; or back up etcd and take members out by hand, one at a time"),
        };
        Some(if cx.kops().is_in("..1.18") {
            finding.note("before 1.18, `kops replace` refuses this edit")
        } else {
            finding
        })
    });
    out.extend(merged(findings));
}

pub fn immutable_field(edit: &ClusterEdit, cx: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = revisions(edit) else { return };
    let list = after.spec.child("etcdClusters");
    for old in before.spec.child("etcdClusters").items().map(|etcd| etcd.child("name")) {
        if let Some(name) = old.text().filter(|name| list.lacks_item_named(name)) {
            out.push(
                Finding::error(list.span(), format!("the etcd cluster {} cannot be removed or renamed", code(name)))
                    .related(old.span(), "no longer listed")
                    .note("`kops replace` refuses the Cluster")
                    .help("keep the etcd cluster under its old name"),
            );
        }
    }
    let members = old_members(edit, before);
    for key in ["instanceGroup", "encryptedVolume", "kmsKeyId", "volumeSize"] {
        out.extend(merged(members.iter().filter_map(|old| {
            let new = after.etcd_member(old)?;
            let (severity, note) = refusal(key, old, &new, cx)?;
            let verb = if key == "volumeSize" { "shrink" } else { "change" };
            let message = format!("`{key}` of an existing etcd member cannot {verb}");
            Some(changed(severity, old.field.child(key), new.field.child(key), message).note(note).help(RESTORE))
        })));
    }
}

fn refusal(key: &str, old: &EtcdMember, new: &EtcdMember, cx: &Context) -> Option<(Severity, &'static str)> {
    let (was, is) = (old.field.child(key), new.field.child(key));
    let is_aws = cx.cluster.cloud() == Some("aws");
    let (is_refused, note) = match key {
        "instanceGroup" => (was.text()? != is.text()?, "`kops replace` refuses the Cluster"),
        "volumeSize" => (is_aws && new.volume_size()? < old.volume_size()?, "AWS only lets a volume grow"),
        "encryptedVolume" => (is_aws && was.bool_or(false)? != is.bool_or(false)?, fixed_volume(cx)),
        // A key that comes with encryption is part of that edit.
        _ => (
            is_aws && old.field.child("encryptedVolume").bool()? && !was.is_unknown() && was.text() != Some(is.text()?),
            fixed_volume(cx),
        ),
    };
    // A key that is newly written out may be the default key, which the volume has already.
    let severity = if key == "kmsKeyId" && was.text().is_none() { Severity::Warning } else { Severity::Error };
    is_refused.then_some((severity, note))
}

fn fixed_volume(cx: &Context) -> &'static str {
    if is_direct(cx) {
        "`kops update cluster` fails on the existing volume, until the edit is undone"
    } else {
        "Terraform plans to replace the volume with an empty one"
    }
}

pub fn zone_changed(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let (key, note) = match cx.cluster.cloud() {
        Some("aws") => ("subnets", fixed_volume(cx)),
        Some("gce") => ("zones", "a machine cannot attach a disk in another zone, so the member loses its data"),
        _ => return,
    };
    if [edit.before, edit.after].iter().any(|group| group.role != Some(Role::ControlPlane)) || !edit.changes(key) {
        return;
    }
    let Some((old, new)) = edit.old_cluster.zones_of(edit.before).zip(cx.cluster.zones_of(edit.after)) else { return };
    let Some(zone) = old.first().filter(|_| old.is_disjoint(&new)) else { return };
    let old_members = edit.old_cluster.etcd_members().filter(|member| member.group() == edit.before.name());
    let mut members = old_members.filter_map(|member| cx.cluster.etcd_member(&member));
    let Some(member) = members.find(|member| member.group() == edit.after.name()) else { return };
    let [was, is] =
        [edit.before, edit.after].map(|group| group.spec.child(key)).map(|list| list.items().next().unwrap_or(list));
    let message = format!("{} leaves {}, the zone of its etcd volumes", title(edit.after), code(zone));
    out.push(
        changed(Severity::Error, was, is, message)
            .related(member.field.child("instanceGroup").span(), "this member's volume cannot move to another zone")
            .note(note)
            .help("keep the group in its zone; a new zone needs a new control-plane group with new etcd members"),
    );
}

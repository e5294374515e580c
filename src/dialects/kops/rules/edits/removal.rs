//! Groups that the new revision no longer defines. kOps deletes nothing that a file leaves out.

use super::{acceptable_for, changed, title};
use crate::dialects::kops::rules::prelude::*;
use crate::impact;

const STAYS: &str = "`kops replace` deletes nothing, so the old group keeps running; `kops delete instancegroup` \
                     then terminates its machines without draining them";

/// How many new groups a removed one is compared with, since comparing thousands with thousands would take minutes.
const MOST_CANDIDATES: usize = 100;

pub fn removed(edit: &ClusterEdit, _: &Context, out: &mut Vec<Finding>) {
    let Some(before) = edit.before else { return };
    if let Some(object) =
        before.object.filter(|_| is_gone(edit) && !edit.removed.is_empty() && edit.unmatched.is_empty())
    {
        let cluster = before.name().map_or("a cluster".to_owned(), |name| format!("the cluster {}", code(name)));
        let groups = text::count(edit.removed.len(), "group");
        let finding = Finding::advice(object.name().span(), format!("this edit removes {cluster} and its {groups}"))
            .label("no longer defined")
            .note("the cluster keeps running until `kops delete cluster`, which also deletes its volumes")
            .help("move the workloads and data away, then delete the cluster");
        out.push(acceptable_for(finding, before, edit.removed.iter().copied()));
    }
    for (group, _) in fates(edit).into_iter().filter(|(_, new)| new.is_none()) {
        let name = title(group);
        let finding = if group.role == Some(Role::ControlPlane) {
            Finding::error(group.object.name().span(), format!("this edit removes the control-plane group {name}"))
                .note("its etcd members stay in the peer list and count as failed, so etcd can lose its quorum")
                .help("keep the group; or back up etcd and take its members out by hand, one at a time")
        } else {
            Finding::advice(group.object.name().span(), format!("this edit removes the group {name}")).help(
                "run `kubectl drain NODE --ignore-daemonsets` on each of its nodes, then run `kops delete \
                    instancegroup`",
            )
        };
        out.push(finding.label("no longer defined").note(STAYS).acceptable(before.id_of(group)));
    }
}

pub fn renamed(edit: &ClusterEdit, _: &Context, out: &mut Vec<Finding>) {
    let Some(before) = edit.before else { return };
    for (old, new) in fates(edit).into_iter().filter_map(|(old, new)| Some((old, new?))) {
        let message = format!("renaming {} to {} creates a second group", title(old), title(new));
        let finding = |severity| changed(severity, old.object.name(), new.object.name(), message).note(STAYS);
        let finding = if old.role == Some(Role::ControlPlane) {
            finding(Severity::Error)
                .note("kOps refuses to move an etcd member to another group, and a renamed member gets an empty volume")
                .help("keep the old name, in the group and in `etcdClusters`")
        } else {
            finding(Severity::Warning).help(
                "keep the old name; or add the new group first, run `kubectl drain NODE --ignore-daemonsets` \
                    on each old node, and remove the old group in a later edit",
            )
        };
        out.push(finding.acceptable(before.id_of(old)));
    }
}

fn is_gone(edit: &ClusterEdit) -> bool {
    edit.after.is_none() && edit.before.is_some_and(|cluster| cluster.object.is_some())
}

/// Each removed group that needs a finding of its own, with the new group that takes its place.
fn fates<'a>(edit: &ClusterEdit<'a>) -> Vec<(&'a Group<'a>, Option<&'a Group<'a>>)> {
    if edit.is_renamed() || is_gone(edit) {
        return Vec::new();
    }
    let has_machines = |group: &&Group| group.max_size() != Some(0) || group.role == Some(Role::ControlPlane);
    let mut fates: Vec<_> = edit.removed.iter().copied().filter(has_machines).map(|group| (group, None)).collect();
    let mut unclaimed = edit.added.clone();
    // Exact copies pair up first, so that a near copy does not take another group's successor.
    for tolerance in [0, 1] {
        for (old, successor) in fates.iter_mut().filter(|(_, successor)| successor.is_none()) {
            let most = if old.role == Some(Role::ControlPlane) { usize::MAX } else { MOST_CANDIDATES };
            let mut candidates = unclaimed.iter().take(most);
            let position = candidates.position(|new| is_copy(old, new, tolerance) || takes_members(edit, old, new));
            *successor = position.map(|position| unclaimed.remove(position));
        }
    }
    fates
}

/// The same role and place, and at most `tolerance` differences besides values that repeat the name.
fn is_copy(old: &Group, new: &Group, tolerance: usize) -> bool {
    let same = |key| impact::same_value(old.spec.child(key), new.spec.child(key));
    let follows_name = |change: &&impact::Change| change.before.str() == old.name() && change.after.str() == new.name();
    old.role.is_some()
        && old.role == new.role
        && ["subnets", "zones", "manager"].into_iter().all(same)
        && impact::changes(old.spec, new.spec).iter().filter(|change| !follows_name(change)).count() <= tolerance
}

fn takes_members(edit: &ClusterEdit, old: &Group, new: &Group) -> bool {
    let Some((before, after)) = edit.both().filter(|_| old.role == Some(Role::ControlPlane)) else { return false };
    let mut members = before.etcd_members().filter(|member| member.group() == old.name());
    members.any(|member| after.etcd_member(&member).is_some_and(|member| member.group() == new.name()))
}

//! Edits after which kOps takes a cluster or a group for another one.

use super::{acceptable_for, changed, title};
use crate::dialects::kops::rules::prelude::*;

const NEW_GROUP: &str = "add a group under a new name, run `kubectl drain NODE --ignore-daemonsets` on each old \
    node, then delete this group";

pub fn cluster_renamed(edit: &ClusterEdit, _: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = edit.before.zip(edit.after).filter(|_| edit.is_renamed()) else { return };
    let Some((old, new)) = name_field(before).zip(name_field(after)) else { return };
    let message = match after.object {
        Some(_) => "kOps cannot rename a cluster",
        None => "kOps cannot move a group to another cluster",
    };
    let finding = changed(Severity::Error, old, new, message)
        .note("`kops replace` fails; with `--force` it stores new objects, and the old machines keep running")
        .help("keep the old name; or define the new one beside it, and move the workloads");
    out.push(acceptable_for(finding, before, edit.removed.iter().copied()));
}

fn name_field<'a>(cluster: &Cluster<'a>) -> Option<Field<'a>> {
    let names = cluster.object.map(Object::name).into_iter();
    names.chain(cluster.objects().map(Object::cluster_label)).find(|name| name.text().is_some())
}

pub fn role_changed(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let Some((old, new)) = edit.before.role.zip(edit.after.role).filter(|(old, new)| old != new) else { return };
    let shares_name = [old, new].iter().all(|role| matches!(role, Role::Node | Role::Bastion));
    let note = if shares_name || !cx.is_asg(edit.after) {
        "the running machines keep the old role, and those that replace them cannot do their work"
    } else if is_direct(cx) {
        "the role is part of the Auto Scaling group's name, so kOps creates a second one and loses track of the first"
    } else {
        "the role is part of the Auto Scaling group's name, so Terraform destroys it with all its machines"
    };
    let [old, new] = [edit.before, edit.after].map(|group| group.spec.child("role"));
    let message = format!("the existing group {} cannot take another role", title(edit.after));
    out.push(
        changed(Severity::Error, old, new, message).note(note).help(NEW_GROUP).acceptable(cx.cluster.id_of(edit.after)),
    );
}

pub fn manager_changed(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let [old, new] = [edit.before, edit.after].map(|group| group.spec.child("manager"));
    let is_known = |field: Field| field.is_blank() || matches!(field.str(), Some("Karpenter" | "CloudGroup"));
    if !is_known(old) || !is_known(new) || edit.before.is_karpenter() == edit.after.is_karpenter() {
        return;
    }
    let note = match (edit.after.is_karpenter(), is_direct(cx)) {
        (true, true) => "kOps does not delete the old Auto Scaling group, so its machines keep running",
        (true, false) => "Terraform destroys the old Auto Scaling group with all its machines",
        (false, _) => "kOps creates an Auto Scaling group, which does not adopt the machines that Karpenter launched",
    };
    let message = format!("the nodes of {} do not move to the new manager", title(edit.after));
    out.push(
        changed(Severity::Warning, old, new, message)
            .note(note)
            .help(NEW_GROUP)
            .acceptable(cx.cluster.id_of(edit.after)),
    );
}

pub fn karpenter_mode_changed(edit: &GroupEdit, cx: &Context, out: &mut Vec<Finding>) {
    let [old, new] = [edit.before, edit.after].map(|group| group.spec.child("minSize"));
    let is_positive = |size: Field| size.int().is_some_and(|size| size > 0);
    let mode = match (old.is_absent() && is_positive(new), is_positive(old) && new.is_absent()) {
        (true, _) => "static",
        (_, true) => "dynamic",
        _ => return,
    };
    if edit.before.is_karpenter() && edit.after.is_karpenter() && cx.kops().is_in("1.36..") {
        out.push(
            changed(Severity::Error, old, new, format!("the NodePool of {} cannot become {mode}", title(edit.after)))
                .note("`minSize` makes a NodePool static, and Karpenter refuses to change the mode of an existing one")
                .help("add a group under a new name; or delete the NodePool, with its nodes, before the update")
                .acceptable(cx.cluster.id_of(edit.after)),
        );
    }
}

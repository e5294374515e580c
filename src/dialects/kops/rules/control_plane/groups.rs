//! The control-plane groups, each of which is one machine that mounts one member's etcd volumes.

use super::STOPS;
use super::etcd::once_each;
use crate::dialects::kops::rules::prelude::*;

fn is_control_plane(group: &Group) -> bool {
    group.role == Some(Role::ControlPlane)
}

/// Where an etcd member names the group.
fn member_of<'a>(group: &Group, cluster: &Cluster<'a>) -> Option<Field<'a>> {
    let name = group.name()?;
    let member = cluster.etcd_members().find(|member| member.group() == Some(name))?;
    Some(member.field.child("instanceGroup"))
}

pub fn member_group(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let mut found = Vec::new();
    for etcd in cluster.spec.child("etcdClusters").items() {
        let list = etcd.child("etcdMembers");
        let names = list.items().map(|member| member.child("instanceGroup"));
        let is_listed = |group: &Group| names.clone().any(|name| name.text().is_none() || name.text() == group.name());
        let planes = cluster.groups.iter().filter(|group| is_control_plane(group) && !group.object.is_optional);
        let left_out: Vec<&str> = planes.filter(|group| !is_listed(group)).filter_map(Group::name).collect();
        let before = found.len();
        found.extend(names.clone().filter_map(|name| wrong_group(name, cluster, &left_out)));
        if found.len() == before && names.count() % 2 == 1 && !left_out.is_empty() && cx.kops().is_in("1.18..") {
            found.extend(left_out.iter().filter_map(|name| without_member(cluster.group_named(name)?, list)));
        }
    }
    out.extend(once_each(found));
}

fn wrong_group(field: Field, cluster: &Cluster, left_out: &[&str]) -> Option<Finding> {
    let name = field.text()?;
    let Some(group) = cluster.group_named(name) else {
        if !cluster.has_all_groups() {
            return None;
        }
        let message = format!("the etcd member's group {} is not defined", code(name));
        // With no control-plane group to spare, this one may just be kept elsewhere.
        return Some(if left_out.is_empty() {
            Finding::warning(field.span(), message)
                .note(format!("unless the group is kept elsewhere, {STOPS}"))
                .help("add a control-plane group of this name")
        } else {
            Finding::error(field.span(), message).note(STOPS).help(text::suggest(name, left_out))
        });
    };
    (group.role? != Role::ControlPlane).then(|| {
        Finding::error(field.span(), format!("the etcd member's group {} is not in the control plane", code(name)))
            .related(group.spec.child("role").span(), "its role")
            .note("only control-plane machines run etcd, so this member never starts")
            .help("name a control-plane group")
    })
}

fn without_member(group: &Group, list: Field) -> Option<Finding> {
    let finding =
        Finding::error(list.span(), format!("the control-plane group {} has no etcd member", code(group.name()?)))
            .related(group.object.name().span(), "the group")
            .note(STOPS);
    Some(finding.help("list the group in every etcd cluster, keeping the number of members odd"))
}

pub fn multi_zone(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !is_control_plane(group) {
        return;
    }
    let Some((member, zones)) = member_of(group, cx.cluster).zip(cx.cluster.zones_of(group)) else { return };
    if zones.len() > 1 {
        let key = if group.spec.child("zones").is_blank() { "subnets" } else { "zones" };
        let message = format!("this control-plane group spans {}", text::list(zones.into_iter().map(code), "and"));
        out.push(
            Finding::error(group.spec.child(key).span(), message)
                .related(member.span(), "this member's volume lives in one zone")
                .note(STOPS)
                .help("keep one zone, and add a group and an etcd member for each other zone"),
        );
    }
}

pub fn size(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !is_control_plane(group) {
        return;
    }
    let (min, max) = (group.spec.child("minSize"), group.spec.child("maxSize"));
    let mut large = [min, max].into_iter().filter(|size| size.int().is_some_and(|size| size > 1));
    if let Some(first) = large.next() {
        let members = cx.cluster.etcd_members().filter(|member| member.group() == group.name());
        let has_several = members.map(|member| member.name).collect::<std::collections::BTreeSet<_>>().len() > 1;
        let (severity, note) = if cx.kops().is_in("1.25.4..") {
            (Severity::Error, "kOps refuses the group")
        } else if has_several {
            (Severity::Advice, "kOps refuses the group from 1.25.4")
        } else {
            (Severity::Warning, "a machine that finds no free etcd volume never joins the cluster")
        };
        let finding = Finding::new(severity, first.span(), "a control-plane group must not have more than one machine")
            .note(note)
            .help("set both sizes to 1, and add a group and an etcd member for each further machine");
        return out.push(large.fold(finding, |finding, other| finding.related(other.span(), "here too")));
    }
    let Some(member) = member_of(group, cx.cluster).filter(|_| min.int() == Some(0)) else { return };
    let is_parked = cx.cluster.groups.iter().filter(|own| is_control_plane(own)).all(|own| own.min_size() == Some(0));
    let (severity, note) = if is_parked {
        (Severity::Advice, "with the whole control plane at 0, the cluster is switched off")
    } else {
        (Severity::Warning, "its etcd member then counts as failed, so after one more failure etcd can lose its quorum")
    };
    out.push(
        Finding::new(severity, min.span(), "this control-plane group can shrink to zero machines")
            .related(member.span(), "this etcd member needs a machine to run on")
            .note(note)
            .help("set `minSize` and `maxSize` to 1"),
    );
}

pub fn on_spot(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !is_control_plane(group) {
        return;
    }
    let setting = if cx.cluster.cloud() == Some("gce") {
        Some(group.spec.child("gcpProvisioningModel")).filter(|model| model.str() == Some("SPOT"))
    } else {
        // The group's one machine is the first, which any on-demand base covers.
        let has_no_base = group.policy.child("onDemandBase").int_or(0) == Some(0);
        // AWS rounds the on-demand share up.
        let has_no_share = group.policy.is_absent() || group.policy.child("onDemandAboveBase").int() == Some(0);
        group.spot_setting().filter(|_| has_no_base && has_no_share && cx.is_asg(group))
    };
    out.extend(setting.map(|setting| {
        Finding::warning(setting.span(), "this control-plane group runs on spot capacity")
            .note(
                "its etcd member can be reclaimed at any time; the API is down whenever half or more of the \
                members are down",
            )
            .help("use on-demand instances for the control plane")
    }));
}

//! Kubernetes versions and AMI releases that EKS refuses.

use super::aks;
use super::prelude::*;
use super::read::{self, CLUSTER};
use crate::aws::{self, LAST_AL2_MINOR, OsFamily};
use crate::dialects::terraform::describe;
use crate::dialects::terraform::plan::MANAGED_GROUP;
use crate::kubernetes::allowed_skew;
use crate::source::Span;
use crate::version::Version;

pub const SKEW: &str = "terraform/version-skew";

/// A release of Kubernetes 1.
#[derive(Clone, Copy)]
struct Minor {
    number: u32,
    span: Span,
}

fn printable(resource: &Resource, key: &str) -> Option<Value> {
    resource.get(key).filter(|value| !value.is_sensitive)
}

fn minor(resource: &Resource) -> Option<Minor> {
    describe::version(resource).map(|version| Minor { number: version.value.minor, span: version.span })
}

fn cluster_minor(group: &Group, cx: &Context) -> Option<Minor> {
    minor(&*cx.plan.cluster(group)?)
}

/// An Amazon Linux release such as `1.31.4-20250116`, as its Kubernetes version and its date.
fn release(group: &Resource) -> Option<(Version, u32, Span)> {
    let value = printable(group, "release_version").filter(|_| !group.lifecycle.ignores("release_version"))?;
    let (version, date) = aws::amazon_linux_release(value.as_str()?)?;
    let ami_type = group.field().child("ami_type");
    let is_amazon_linux = ami_type.is_blank() || ami_type.str()?.starts_with("AL2");
    is_amazon_linux.then_some((version, date, value.span))
}

pub fn unquoted(resource: &Resource, _: &Context, out: &mut Vec<Finding>) {
    let is_eks = resource.kind == CLUSTER || resource.kind == MANAGED_GROUP;
    let Some(value) = printable(resource, "version").filter(|_| is_eks) else { return };
    let Some(text) = value.text().filter(|text| matches!(text.as_bytes(), [b'1', b'.', b'2'..=b'9'])) else { return };
    out.push(
        Finding::error(value.span, format!("this asks EKS for Kubernetes {text}"))
            .note("a number loses its trailing zero, and EKS refuses the version")
            .help(format!("write `\"{text}0\"`, in quotes")),
    );
}

pub fn amazon_linux_2(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    let ami_type = resource.field().child("ami_type");
    let is_custom = read::template(group).is_some_and(|template| !read::lacks(&template, "image_id"));
    if is_custom || ami_type.str().and_then(aws::ami_type).is_none_or(|known| known.os != OsFamily::AmazonLinux2) {
        return;
    }
    let is_inherited = read::lacks(resource, "version");
    let version = if is_inherited { cluster_minor(group, cx) } else { minor(resource) };
    let Some(version) = version.filter(|version| version.number > LAST_AL2_MINOR) else { return };
    let (severity, note) = match is_inherited && !read::is_new(resource) {
        true => {
            (Severity::Warning, "a running group stays on its old version, and cannot be upgraded or created again")
        }
        false => (Severity::Error, "EKS refuses to create or upgrade the group"),
    };
    out.push(
        Finding::new(
            severity,
            ami_type.span(),
            format!("Amazon Linux 2 has no image for Kubernetes 1.{}", version.number),
        )
        .related(version.span, format!("its last version is 1.{LAST_AL2_MINOR}"))
        .note(note)
        .help("move to an `AL2023_` or `BOTTLEROCKET_` type before the upgrade; that replaces the group"),
    );
}

pub fn mismatch(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(own) = minor(&group.resource) else { return out.extend(left_behind(group, cx)) };
    // A group that is further behind has a rule of its own.
    let newest = own.number.saturating_add(allowed_skew(Version::new(1, own.number, 0)));
    let differing = cluster_minor(group, cx).filter(|cluster| cluster.number != own.number && cluster.number <= newest);
    if let Some(cluster) = differing.filter(|cluster| own.number > cluster.number || read::is_new(&group.resource)) {
        let finding = match own.number > cluster.number {
            true => Finding::error(
                own.span,
                format!("this group's Kubernetes 1.{} is newer than its cluster's", own.number),
            )
            .note("EKS refuses to create or update the group")
            .help("upgrade the cluster first"),
            false => Finding::warning(
                own.span,
                format!("this group is created with Kubernetes 1.{}, behind its cluster", own.number),
            )
            .note("EKS documents the cluster's version as the only one that a new group may have")
            .help("use the cluster's version"),
        };
        out.push(finding.related(cluster.span, format!("the cluster has 1.{}", cluster.number)));
    } else if let Some((release, _, span)) =
        release(&group.resource).filter(|(release, ..)| release.minor != own.number)
    {
        out.push(
            Finding::warning(span, format!("this AMI release is for Kubernetes 1.{}", release.minor))
                .related(own.span, format!("the group has 1.{}", own.number))
                .note("EKS is likely to refuse a release of another version")
                .help(format!("use a release that starts with `1.{}.`", own.number)),
        );
    }
}

/// Whether the edit takes the cluster of `group` to a later minor.
pub fn is_cluster_raised(group: &Group, plan: &Survey) -> bool {
    let series = |cluster: &Resource| {
        describe::version(cluster).or_else(|| aks::pool::cluster_version(cluster)).map(|it| it.value.series())
    };
    let cluster = plan.own_cluster(group).or_else(|| group.cluster_resource(plan));
    let edit = cluster.and_then(|cluster| series(cluster.previous.as_ref()?).zip(series(&cluster)));
    edit.is_some_and(|(old, new)| old < new)
}

/// In a step of an upgrade, a managed group that would otherwise go unmentioned because nothing happens to it.
fn left_behind(group: &Group, cx: &Context) -> Option<Finding> {
    let resource = &group.resource;
    let is_idle =
        cx.plan.is_for_upgrade && group.is_managed() && resource.changes.is_empty() && !read::is_new(resource);
    (is_idle && read::lacks(resource, "version") && is_cluster_raised(group, cx.plan)).then(|| {
        let help = match read::has_eks_image(group) {
            true => "set `version` to the cluster's, which rolls the nodes",
            false => "give its launch template an image for the new version, which rolls the nodes",
        };
        Finding::warning(
            resource.span,
            "this group's nodes stay on their Kubernetes version when the cluster is upgraded",
        )
        .note(
            "nothing in the group follows the cluster's version, and nodes may be at most three minor versions behind",
        )
        .help(help)
    })
}

pub fn cluster_jump(cluster: &Resource, _: &Context, out: &mut Vec<Finding>) {
    let Some(previous) = cluster.previous.as_ref().filter(|_| cluster.kind == CLUSTER && !read::is_new(cluster)) else {
        return;
    };
    let Some((old, new)) = minor(previous).zip(minor(cluster)) else { return };
    if new.number.saturating_sub(old.number) > 1 {
        out.push(
            Finding::error(new.span, format!("EKS cannot upgrade a cluster from 1.{} to 1.{}", old.number, new.number))
                .related(old.span, "the old version")
                .note("it takes one minor version at a time, so the apply fails")
                .help(format!("apply 1.{} first, and upgrade the nodes before the next step", old.number + 1)),
        );
    }
}

pub fn downgrade(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    let Some(previous) = resource.previous.as_ref().filter(|_| !read::is_new(resource)) else { return };
    let lowered = |old: &Resource, new: &Resource| {
        minor(old).zip(minor(new)).filter(|(old, new)| new.number < old.number).map(|(old, new)| (old.span, new.span))
    };
    // A cluster that goes back too is a rollback, or the undoing of an upgrade that never applied.
    let cluster = cx.plan.cluster(group);
    if cluster.is_some_and(|cluster| cluster.previous.as_ref().is_some_and(|old| lowered(old, &cluster).is_some())) {
        return;
    }
    let older_release = || {
        let (old, new) = release(previous).zip(release(resource))?;
        ((new.0, new.1) < (old.0, old.1)).then_some(("AMI release", (old.2, new.2)))
    };
    let found = lowered(previous, resource).map(|spans| ("Kubernetes version", spans)).or_else(older_release);
    out.extend(found.map(|(what, (old, new))| {
        Finding::error(new, format!("EKS cannot move a group to an older {what}"))
            .related(old, "the old value")
            .note("the plan shows an update, and the apply fails")
            .help("add a new group with the older value, then remove this one")
    }));
}

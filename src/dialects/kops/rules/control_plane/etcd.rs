//! The members, versions and volumes of the etcd clusters.

use std::collections::BTreeSet;

use crate::dialects::kops::describe;
use crate::dialects::kops::rules::prelude::*;
use crate::group::{Known, volume_faults};
use crate::version::Version;

/// The etcd versions that kOps 1.36 carries.
const BUNDLED: &str = "3.5.0..3.5.32 3.6.0..3.6.13";
/// Those of them that kOps 1.36.2 chooses from.
const DEFAULTS: [&str; 2] = ["3.5.31", "3.6.12"];

/// Joins findings that say the same, since `main` and `events` usually repeat a fault.
pub fn once_each(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        match kept.iter_mut().find(|first| first.message == finding.message) {
            Some(first) => first.related.push(crate::finding::Label { span: finding.span, text: "here too".into() }),
            None => kept.push(finding),
        }
    }
    kept
}

pub fn quorum(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    out.extend(without_main(cluster));
    let lists = cluster.spec.child("etcdClusters").items().map(|etcd| etcd.child("etcdMembers"));
    out.extend(once_each(lists.filter_map(|list| {
        // An unknown item may stand for any number of members.
        let groups: Vec<Field> = list.items().map(|member| member.child("instanceGroup")).collect();
        if groups.len() < 2 || !list.items().all(Field::is_set) {
            return None;
        }
        even_count(list, groups.len())
            .or_else(|| shared_group(&groups).filter(|_| !leaves_group_out(cluster, &groups)))
            .or_else(|| crowded_zone(cluster, list, &groups))
    })));
}

fn without_main(cluster: &Cluster) -> Option<Finding> {
    let list = cluster.spec.child("etcdClusters");
    // A misspelt name has its own finding.
    let is_other = |etcd: Field| matches!(etcd.child("name").str(), Some("events" | "cilium" | "leases"));
    (list.items().next().is_some() && list.items().all(is_other) && !cluster.is_fragment()).then(|| {
        Finding::error(list.key_span(), "no etcd cluster is named `main`")
            .note("`kops update cluster` stops, saying that it found no instance groups")
            .help("add `main`, which holds the cluster's objects")
    })
}

fn even_count(list: Field, count: usize) -> Option<Finding> {
    count.is_multiple_of(2).then(|| {
        Finding::error(list.span(), format!("etcd needs an odd number of members, not {count}"))
            .note(CLUSTER_REFUSED)
            .help("add a member, with a control-plane group of its own")
    })
}

/// Then `etcd-member-group` reports the slip.
fn leaves_group_out(cluster: &Cluster, listed: &[Field]) -> bool {
    let mut planes = cluster.groups.iter().filter(|group| group.role == Some(Role::ControlPlane));
    planes.any(|group| listed.iter().all(|name| name.text().is_some() && name.text() != group.name()))
}

fn shared_group(groups: &[Field]) -> Option<Finding> {
    groups.iter().enumerate().find_map(|(index, group)| {
        let name = group.text()?;
        let earlier = groups.iter().take(index).find(|earlier| earlier.text() == Some(name))?;
        let finding = Finding::warning(group.span(), format!("two etcd members share the group {}", code(name)))
            .related(earlier.span(), "the other member")
            .note("a machine runs one member of each etcd cluster, so etcd survives fewer failures than it seems to");
        Some(finding.help("give each member a group of its own"))
    })
}

fn crowded_zone(cluster: &Cluster, list: Field, groups: &[Field]) -> Option<Finding> {
    let zone_of = |name: &Field| {
        let zones = cluster.zones_of(cluster.group_named(name.text()?)?)?;
        zones.first().copied().filter(|_| zones.len() == 1)
    };
    let zones: Vec<&str> = groups.iter().map(zone_of).collect::<Option<_>>()?;
    let count_in = |zone: &str| zones.iter().filter(|own| **own == zone).count();
    let zone = zones.iter().find(|zone| count_in(zone) > zones.len() / 2)?;
    let available: BTreeSet<_> = cluster.subnets().filter_map(|subnet| subnet.child("zone").text()).collect();
    let severity = if available.len() < 3 { Severity::Advice } else { Severity::Warning };
    let message = format!("{} of the {} etcd members are in {}", count_in(zone), zones.len(), code(zone));
    let finding = Finding::new(severity, list.span(), message);
    Some(finding.note("if that zone fails, the API goes down").help("spread the control plane over three zones"))
}

pub fn version(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let fields = cluster.spec.child("etcdClusters").items().map(|etcd| etcd.child("version"));
    let unusable = once_each(fields.clone().filter_map(|field| unusable_version(field, cx)));
    if !unusable.is_empty() {
        return out.extend(unusable);
    }
    let Some(first) = fields.clone().next().filter(|first| first.is_blank() || first.text().is_some()) else { return };
    out.extend(fields.clone().find(|field| field.is_blank()).and_then(|blank| beside_default(first, blank, cx)));
    let differing = fields.filter(|field| field.text().is_some() && field.text() != first.text());
    out.extend(once_each(differing.map(|field| {
        Finding::error(field.span(), "the etcd clusters have different versions")
            .related(first.span(), if first.is_blank() { "this one sets none" } else { "the first one's version" })
            .note(CLUSTER_REFUSED)
            .help("set the same `version` on all of them, or on none")
    })));
}

/// kOps fills in its default where none is set, and then compares each version with the first.
fn beside_default(first: Field, blank: Field, cx: &Context) -> Option<Finding> {
    let is_other = !DEFAULTS.contains(&first.text()?) && cx.kops().is_in("1.36.2..1.36.3");
    let severity = if is_other { Severity::Error } else { Severity::Warning };
    let finding = Finding::new(severity, first.span(), "only some of the etcd clusters set a `version`")
        .related(blank.span(), "this one gets kOps's default")
        .note("`kops update cluster` stops whenever the two differ");
    Some(finding.help("set the same `version` on all of them, or on none"))
}

fn unusable_version(field: Field, cx: &Context) -> Option<Finding> {
    let written = field.text()?;
    let fault = |what: &str| {
        Finding::error(field.span(), format!("the etcd version {} {what}", code(written)))
            .help("remove `version` to get the one that kOps recommends")
    };
    let Some(version) = Version::parse(written).filter(|_| written.matches('.').count() >= 2) else {
        let is_suffixed = written.contains(['-', '+']);
        return (!is_suffixed).then(|| fault("is not of the form `3.5.21`").note(CLUSTER_REFUSED));
    };
    if version.major != 3 && (version.major != 2 || cx.kops().is_in("1.20..")) {
        return Some(fault("is not a release of etcd 3").note(CLUSTER_REFUSED));
    }
    let is_checked = cx.tool.feature_flag("SkipEtcdVersionCheck") != Some(true);
    (is_checked && !version.is_in(BUNDLED) && cx.kops().is_in("1.36.0..1.36.3")).then(|| {
        fault("does not come with kOps 1.36")
            .note("`kops update cluster` stops, unless the feature flag SkipEtcdVersionCheck is on")
    })
}

pub fn volume(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if cluster.cloud() != Some("aws") {
        return;
    }
    let mut found = Vec::new();
    for member in cluster.etcd_members() {
        let [kind, size, iops, throughput] =
            ["volumeType", "volumeSize", "volumeIops", "volumeThroughput"].map(|key| member.field.child(key));
        if [kind, size, iops, throughput].iter().all(|field| field.is_absent()) {
            continue;
        }
        let mut volume = describe::corrected_volume([kind, size, iops, throughput], cx);
        volume.size = Known::of(size, member.volume_size()).nonzero();
        found.extend(volume_faults(&volume));
    }
    for finding in &mut found {
        finding.notes = vec!["the member's volume cannot be created, so applying the cluster fails".into()];
    }
    out.extend(once_each(found));
}

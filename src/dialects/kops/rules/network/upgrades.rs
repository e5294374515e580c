//! Settings that work today and break with a later kOps release.

use super::{is_aws, uses_gossip};
use crate::dialects::kops::model::{FIRST_FIXED_RANGE, LAST_DERIVED_RANGE};
use crate::dialects::kops::rules::prelude::*;
use crate::version::Version;

/// The month in which kOps 1.28 came out. Timestamps sort as text.
const FIRST_FIXED_MONTH: &str = "2023-09";

pub fn service_range_default_moved(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let Some(object) = cluster.object.filter(|_| cluster.spec.child("serviceClusterIPRange").is_blank()) else {
        return;
    };
    let ranges = cluster.service_range(LAST_DERIVED_RANGE).zip(cluster.service_range(FIRST_FIXED_RANGE));
    let Some((old, new)) = ranges.filter(|(old, new)| old.net != new.net) else { return };
    let created = object.field().get("metadata.creationTimestamp");
    let is_old = created.text().map(|time| time < FIRST_FIXED_MONTH);
    if is_old == Some(false) || cx.kops().is_in("..1.27") {
        return;
    }
    let message = format!("kOps 1.28 moves this cluster's default Service range from {} to {}", old.net, new.net);
    let finding = match is_old {
        Some(_) => Finding::warning(old.field.span(), message).related(created.span(), "created before kOps 1.28"),
        None => Finding::advice(old.field.span(), message),
    };
    out.push(
        finding
            .note("in a cluster created before 1.28, existing Services and cluster DNS end up outside the range")
            .help("set `spec.serviceClusterIPRange` to the range that the cluster's Services use"),
    );
}

pub fn blocked_by_next_release(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    // Nothing then hints at the cluster's age.
    if cx.tool.assumption.is_some() && cluster.kubernetes().is_none() {
        return;
    }
    let faults = [classic_load_balancer(cluster), gossip(cluster), old_containerd(cluster)];
    for (field, subject, help) in faults.into_iter().flatten() {
        // Only 1.36 can do the migration, so that is when to hear of it.
        let severity = match cx.kops() {
            kops if kops.is_in("1.37..") => Severity::Error,
            kops if kops.is_in("1.36..") => Severity::Warning,
            _ => return,
        };
        out.push(
            Finding::new(severity, field.span(), format!("kOps 1.37 drops {subject}"))
                .note("its development branch refuses the Cluster, which has to be migrated with kOps 1.36 first")
                .help(help),
        );
    }
}

/// The field, what is dropped, and the remedy.
type Dropped<'a> = (Field<'a>, &'static str, &'static str);

fn classic_load_balancer<'a>(cluster: &Cluster<'a>) -> Option<Dropped<'a>> {
    let balancer = cluster.spec.get("api.loadBalancer");
    let class = balancer.child("class");
    let subject = match class.text() {
        Some("Classic") => "the Classic load balancer",
        None if class.is_blank() => "the Classic load balancer, which is the default `class`",
        _ => return None,
    };
    // Without DNS the class is refused already.
    let has_dns = cluster.spec.get("topology.dns.type").str() != Some("None");
    (is_aws(cluster) && balancer.is_set() && has_dns).then_some((class, subject, "move to `class: Network`"))
}

fn gossip<'a>(cluster: &Cluster<'a>) -> Option<Dropped<'a>> {
    if uses_gossip(cluster)? {
        let help = "move to `spec.topology.dns.type: None`";
        return Some((cluster.object?.name(), "gossip DNS, which a name ending in `.k8s.local` selects", help));
    }
    let settings = ["gossipConfig", "dnsControllerGossipConfig"].map(|key| cluster.spec.child(key));
    Some((settings.into_iter().find(|field| field.is_set())?, "the gossip settings", "remove them"))
}

fn old_containerd<'a>(cluster: &Cluster<'a>) -> Option<Dropped<'a>> {
    let field = cluster.spec.get("containerd.version");
    let is_old = Version::parse(field.str()?)? < Version::new(2, 1, 0);
    is_old.then_some((field, "containerd before 2.1", "remove `version` to get the one that kOps ships"))
}

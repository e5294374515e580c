//! A Cluster's network. Checks on single values are rows in `kops-constraints-network.tsv`.

mod capacity;
mod dns;
mod endpoints;
mod providers;
mod ranges;
mod routes;
mod subnets;
mod upgrades;

use super::prelude::*;
use super::{Rule, rules};

pub static RULES: &[Rule] = rules! { kops:
    "address-range-conflict" => Cluster(ranges::conflict),
    "subnet-cidr-invalid" => Cluster(subnets::cidr_invalid),
    "subnets-disagree" => Cluster(subnets::disagree),
    "no-route-out" => Cluster(routes::no_route_out),
    "route-inside-network" => Cluster(routes::inside_network),
    "address-capacity" => Cluster(capacity::addresses),
    "access-entry-invalid" => Cluster(endpoints::access_entry),
    "load-balancer-subnet" => Cluster(endpoints::load_balancer_subnet),
    "dns-type-unsupported" => Cluster(dns::type_unsupported),
    "cluster-dns-address" => Cluster(dns::address),
    "several-network-providers" => Cluster(providers::several),
    "cilium-etcd-missing" => Cluster(providers::cilium_etcd_missing),
    "service-range-default-moved" => Cluster(upgrades::service_range_default_moved),
    "blocked-by-next-release" => Cluster(upgrades::blocked_by_next_release),
};

fn is_aws(cluster: &Cluster) -> bool {
    cluster.cloud() == Some("aws")
}

/// Whether pods are known to get IPv4 addresses.
fn is_ipv4(cluster: &Cluster) -> bool {
    let range = cluster.spec.child("nonMasqueradeCIDR");
    range.is_absent() || range.str().is_some_and(|range| !range.contains(':'))
}

/// Whether the cluster finds its machines by gossip, which its name selects.
fn uses_gossip(cluster: &Cluster) -> Option<bool> {
    let has_gossip_name = cluster.name()?.trim_end_matches('.').ends_with(".k8s.local");
    Some(has_gossip_name && dns_type(cluster)? != "None")
}

fn dns_type<'a>(cluster: &Cluster<'a>) -> Option<&'a str> {
    let field = cluster.spec.get("topology.dns.type");
    if field.is_blank() { Some("Public") } else { field.str() }
}

//! How the ranges of the network, its subnets, pods and Services must lie to each other.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use crate::dialects::kops::model::{AddressRange, FIRST_FIXED_RANGE, cidr, overlap};
use crate::dialects::kops::rules::prelude::*;

const AWS_NETWORK: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(172, 20, 0, 0), 16));
const AZURE_NETWORK: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 16));

/// The network's main range, then its additional ones. `None` unless all are known.
pub fn network_ranges<'a>(cluster: &Cluster<'a>) -> Option<Vec<AddressRange<'a>>> {
    let field = cluster.spec.child("networkCIDR");
    let has_default = field.is_blank() && cluster.spec.child("networkID").is_blank();
    let main = match cluster.cloud() {
        Some("aws") if has_default => AddressRange { net: AWS_NETWORK, field },
        Some("azure") if has_default => AddressRange { net: AZURE_NETWORK, field },
        _ => exact(field)?,
    };
    let additional = cluster.spec.child("additionalNetworkCIDRs");
    if !additional.is_absent() && !additional.node()?.is_collection() {
        return None;
    }
    std::iter::once(Some(main)).chain(additional.items().map(exact)).collect()
}

/// A range written without host bits. Any other is reported as malformed, and says little about what was meant.
pub fn exact(field: Field<'_>) -> Option<AddressRange<'_>> {
    let net = field.str()?.parse::<IpNet>().ok().filter(|net| *net == net.trunc())?;
    Some(AddressRange { net, field })
}

pub fn conflict(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if cluster.cloud().is_none() {
        return;
    }
    let networks = network_ranges(cluster).filter(|_| cluster.cloud() != Some("gce"));
    // A fault in the non-masquerade range spreads to the ranges that are cut from it.
    let root = non_masquerade_fault(cluster, networks.as_deref().unwrap_or_default(), cx);
    let has_sound_defaults = root.is_none();
    out.extend(root);
    if has_sound_defaults {
        inside_non_masquerade(cluster, cx, out);
        out.extend(services_against_pods(cluster, cx));
    }
    out.extend(api_server_range(cluster, cx));
    let subnets = || cluster.subnets().filter_map(|subnet| exact(subnet.child("cidr")));
    if let Some(networks) = &networks {
        let strays: Vec<_> =
            subnets().filter(|subnet| !networks.iter().any(|network| network.net.contains(&subnet.net))).collect();
        out.extend(outside_network(&strays, subnets().count(), networks));
    }
    if has_sound_defaults {
        subnets_against_cluster_ranges(cluster, cx, out);
    }
}

fn outside_network(strays: &[AddressRange], subnets: usize, networks: &[AddressRange]) -> Vec<Finding> {
    let Some(main) = networks.first() else { return Vec::new() };
    let whole = text::list(networks.iter().map(|network| network.net), "and");
    let help = "choose subnet ranges inside `networkCIDR`, or on AWS list theirs in `additionalNetworkCIDRs`";
    if strays.len() > 1 && strays.len() == subnets {
        let finding = Finding::error(main.field.span(), format!("no subnet lies inside the network, {whole}"));
        let finding = strays.iter().fold(finding, |finding, stray| finding.related(stray.field.span(), "outside it"));
        return vec![finding.note(CLUSTER_REFUSED).help(help)];
    }
    let report = |stray: &AddressRange| {
        let finding = Finding::error(stray.field.span(), format!("{} lies outside the network, {whole}", stray.net));
        pointing_at(finding, main, "the network's range").note(CLUSTER_REFUSED).help(help)
    };
    strays.iter().map(report).collect()
}

fn pointing_at(finding: Finding, other: &AddressRange, label: &str) -> Finding {
    if other.field.is_set() { finding.related(other.field.span(), label) } else { finding }
}

/// kOps may replace the range with the network's under `amazonvpc`, and has no use for it under `gce`.
fn effective_non_masquerade<'a>(cluster: &Cluster<'a>) -> Option<AddressRange<'a>> {
    let networking = cluster.spec.child("networking");
    let is_kept = ["amazonvpc", "gce"].iter().all(|key| networking.child(key).is_absent());
    cluster.non_masquerade_range().filter(|range| is_kept && (range.field.is_blank() || exact(range.field).is_some()))
}

fn non_masquerade_fault(cluster: &Cluster, networks: &[AddressRange], cx: &Context) -> Option<Finding> {
    let range = effective_non_masquerade(cluster)?;
    if matches!(range.net, IpNet::V6(net) if net.prefix_len() > 0) && cx.kops().is_in("1.23..") {
        let finding = Finding::error(range.field.span(), "an IPv6 `nonMasqueradeCIDR` must be `::/0`");
        return Some(finding.note(CLUSTER_REFUSED).help("write `::/0`"));
    }
    let ipam = cluster.spec.get("networking.cilium.ipam");
    if cluster.pods_use_vpc_addresses()
        || (!ipam.is_absent() && ipam.str().is_none())
        || cluster.spec.get("networking.amazonvpc").is_unknown()
    {
        return None;
    }
    let (index, network) = networks.iter().enumerate().find(|(_, network)| overlap(network.net, range.net))?;
    if index > 0 && cx.kops().is_in("..1.27") {
        return None;
    }
    let message = format!("`nonMasqueradeCIDR`, {}, overlaps the network's range {}", range.net, network.net);
    let finding = if range.field.is_set() {
        pointing_at(Finding::error(range.field.span(), message), network, "the network's range")
    } else {
        Finding::error(network.field.span(), message)
    };
    Some(
        finding
            .note(CLUSTER_REFUSED)
            .help("give pods and Services a `nonMasqueradeCIDR` that the network does not use"),
    )
}

fn inside_non_masquerade(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    // Under `amazonvpc`, a written range stays when `networkCIDR` is written too.
    let stays = cluster.spec.get("networking.amazonvpc").is_set() && cluster.spec.child("networkCIDR").text().is_some();
    let kept = || exact(cluster.spec.child("nonMasqueradeCIDR")).filter(|_| stays && cx.kops().is_in("1.28.."));
    let Some(whole) = effective_non_masquerade(cluster).or_else(kept) else { return };
    let parts = [
        ("podCIDR", "1.28.."),
        ("kubeControllerManager.clusterCIDR", "1.12.."),
        ("serviceClusterIPRange", "1.12..1.28"),
    ];
    for (path, releases) in parts {
        let Some(part) = exact(cluster.spec.get(path)) else { continue };
        if !whole.net.contains(&part.net) && cx.kops().is_in(releases) {
            let message = format!("`{path}` lies outside `nonMasqueradeCIDR`, {}", whole.net);
            let finding = pointing_at(Finding::error(part.field.span(), message), &whole, "must contain it");
            out.push(finding.note(CLUSTER_REFUSED).help("choose a range inside `nonMasqueradeCIDR`, or widen that"));
        }
    }
}

/// `podCIDR` after defaults, which is what kOps compares even when the controller manager has its own range.
fn pod_cidr<'a>(cluster: &Cluster<'a>) -> Option<AddressRange<'a>> {
    if cluster.spec.get("kubeControllerManager.clusterCIDR").is_blank() {
        cluster.pod_range()
    } else {
        exact(cluster.spec.child("podCIDR"))
    }
}

fn services_against_pods(cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let services = exact(cluster.spec.child("serviceClusterIPRange"))?;
    effective_non_masquerade(cluster)?;
    let pods = pod_cidr(cluster).filter(|pods| overlap(pods.net, services.net))?;
    cx.kops().is_in("1.28.0..1.28.5").then(|| {
        let message = format!("the Service range overlaps the pod range, {}", pods.net);
        pointing_at(Finding::error(services.field.span(), message), &pods, "this determines the pod range")
            .note("kOps 1.28.0 to 1.28.4 refuse the Cluster")
            .help("use kOps 1.28.5 or later")
    })
}

fn api_server_range(cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let own = exact(cluster.spec.get("kubeAPIServer.serviceClusterIPRange"))?;
    // kOps compares the two before it fills in the cluster's default.
    if cluster.spec.child("serviceClusterIPRange").is_blank() && cx.kops().is_in("1.27..") {
        let finding = Finding::error(own.field.span(), "the API server has a Service range, but the cluster has none");
        return Some(finding.note(CLUSTER_REFUSED).help("move it to `spec.serviceClusterIPRange`"));
    }
    let services = cluster.service_range(cx.kops()).filter(|services| services.net != own.net)?;
    let message = format!("the API server's Service range differs from the cluster's, {}", services.net);
    let finding =
        pointing_at(Finding::error(own.field.span(), message), &services, "this determines the cluster's range");
    Some(finding.note(CLUSTER_REFUSED).help("set the range in `spec.serviceClusterIPRange` alone"))
}

fn subnets_against_cluster_ranges(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let pods = pod_cidr(cluster).filter(|_| cluster.spec.get("networking.amazonvpc").is_absent());
    for (users, range) in [("pod", pods), ("Service", cluster.service_range(FIRST_FIXED_RANGE))] {
        let Some(range) = range else { continue };
        let mut fields = cluster.subnets().flat_map(|subnet| [subnet.child("cidr"), subnet.child("ipv6CIDR")]);
        let clash = fields.find(|field| cidr(*field).is_some_and(|net| overlap(net, range.net)));
        let Some(subnet) = clash.filter(|_| cx.kops() >= FIRST_FIXED_RANGE) else { continue };
        let message = format!("the {users} range, {}, overlaps a subnet", range.net);
        let finding = if range.field.is_set() {
            Finding::error(range.field.span(), message).related(subnet.span(), "the subnet")
        } else {
            Finding::error(subnet.span(), message)
        };
        out.push(finding.note(CLUSTER_REFUSED).help(format!("keep the {users} range apart from the subnets")));
    }
}

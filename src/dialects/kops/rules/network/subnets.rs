//! What a cluster's subnets must have in common, and must not share.

use ipnet::IpNet;

use super::is_aws;
use super::ranges::{exact, network_ranges};
use crate::dialects::kops::model::{AddressRange, overlap};
use crate::dialects::kops::rules::prelude::*;

const HALF_BUILT: &str = "kOps accepts it, then AWS refuses the subnet and leaves the cluster half built";

pub fn cidr_invalid(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if !is_aws(cluster) {
        return;
    }
    let networks = network_ranges(cluster);
    let main = networks.as_ref().and_then(|networks| networks.first());
    out.extend(main.and_then(|main| left_without_range(cluster, main.net)).filter(|_| cx.kops().is_in("1.28..")));
    let ipv6 = cluster.subnets().filter_map(|subnet| inexact_ipv6(subnet.child("ipv6CIDR")));
    out.extend(ipv6.filter(|_| cx.kops().is_in("1.22..")));
    let is_inside = |range: &AddressRange| {
        networks.as_ref().is_none_or(|networks| networks.iter().any(|network| network.net.contains(&range.net)))
    };
    let created = cluster.subnets().filter(|subnet| subnet.child("id").is_blank());
    let mut earlier: Vec<AddressRange> = Vec::new();
    for range in created.filter_map(|subnet| exact(subnet.child("cidr"))).filter(is_inside) {
        if matches!(range.net, IpNet::V4(net) if !(16..=28).contains(&net.prefix_len())) {
            let message = format!("AWS has no subnets of size /{}", range.net.prefix_len());
            out.push(Finding::error(range.field.span(), message).note(HALF_BUILT).help("use a size from /16 to /28"));
        } else if let Some(other) = earlier.iter().find(|other| overlap(other.net, range.net)) {
            out.push(
                Finding::error(range.field.span(), format!("{} overlaps another subnet, {}", range.net, other.net))
                    .related(other.field.span(), "the other subnet")
                    .note(HALF_BUILT)
                    .help("give each subnet a range of its own"),
            );
        } else {
            earlier.push(range);
        }
    }
}

/// Text that does not even look like an IPv6 range is left to the table of constraints.
fn inexact_ipv6(field: Field) -> Option<Finding> {
    let written = field.text()?;
    let (address, length) = written.split_once('/')?;
    let looks_like_one = address.contains(':')
        && address.chars().all(|c| c.is_ascii_hexdigit() || matches!(c, ':' | '.'))
        && length.parse::<u32>().is_ok();
    let help = match written.parse::<IpNet>() {
        Ok(net) if net == net.trunc() => return None,
        Ok(net) => format!("did you mean `{}`?", net.trunc()),
        Err(_) => "write a range such as `2001:db8::/64`".into(),
    };
    looks_like_one
        .then(|| Finding::error(field.span(), "this is not an exact IPv6 range").note(CLUSTER_REFUSED).help(help))
}

/// kOps cuts the network into at most eight blocks, drops those that a written range touches, and hands out the rest:
/// one for all the utility subnets, and one for each other subnet.
fn left_without_range(cluster: &Cluster, network: IpNet) -> Option<Finding> {
    let (mut taken, mut open, mut large, mut has_utility) = (Vec::new(), Vec::new(), 0usize, false);
    for subnet in cluster.subnets() {
        let (kind, range) = (subnet.child("type").text()?, subnet.child("cidr"));
        if !subnet.child("id").is_blank() {
            return None;
        }
        if !range.is_blank() {
            let net = exact(range)?.net;
            if !network.contains(&net.addr()) {
                continue;
            }
            taken.push(net);
        } else if kind != "Private" || subnet.child("ipv6CIDR").is_blank() {
            open.push((subnet, kind));
        }
        has_utility |= kind == "Utility";
        large += usize::from(kind != "Utility");
    }
    let bits = (large + usize::from(has_utility)).next_power_of_two().min(8).ilog2() as u8;
    let blocks = network.subnets(network.prefix_len() + bits).ok()?;
    let free = blocks.filter(|block| !taken.iter().any(|net| overlap(*net, *block))).count();
    let needed = open.iter().filter(|(_, kind)| *kind != "Utility").count() + usize::from(has_utility);
    let (subnet, _) = open.last().filter(|_| free < needed)?;
    let finding = Finding::error(subnet.child("cidr").span(), "kOps finds no free range for this subnet").note(
        format!("it picks only whole /{} blocks of the network, and refuses the Cluster", network.prefix_len() + bits),
    );
    Some(finding.help("give the subnet a `cidr`"))
}

pub fn disagree(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    out.extend(mixed_ownership(cluster));
    out.extend(several_regions(cluster, cx));
    out.extend(several_scaleway_zones(cluster, cx));
}

fn several_scaleway_zones(cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let mut zones = cluster.subnets().map(|subnet| subnet.child("zone")).filter(|zone| zone.text().is_some());
    let first = zones.next().filter(|_| cluster.cloud() == Some("scaleway"))?;
    let other = zones.find(|zone| zone.text() != first.text())?;
    cx.kops().is_in("1.28..").then(|| {
        Finding::error(other.span(), "on Scaleway a cluster lies in one zone")
            .related(first.span(), "the first subnet's zone")
            .note(CLUSTER_REFUSED)
            .help("give every subnet the same zone")
    })
}

fn mixed_ownership(cluster: &Cluster) -> Option<Finding> {
    let ids = || cluster.subnets().map(|subnet| subnet.child("id"));
    let shared = ids().find(|id| id.text().is_some())?;
    let created = ids().find(|id| id.is_blank())?;
    Some(
        Finding::error(shared.span(), "some subnets have an `id` and others have none")
            .related(created.span(), "has no `id`")
            .note(CLUSTER_REFUSED)
            .help("give every subnet an `id`, or let kOps create them all"),
    )
}

pub fn several_regions(cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let cloud = cluster
        .cloud()
        .filter(|cloud| matches!(*cloud, "aws" | "gce" | "azure" | "digitalocean" | "linode" | "hetzner"))?;
    let mut regions = cluster.subnets().filter_map(|subnet| region(subnet, cloud));
    let (first_field, first) = regions.next()?;
    let (field, other) = regions.find(|(_, region)| *region != first)?;
    (matches!(cloud, "aws" | "gce" | "hetzner") || cx.kops().is_in("1.28..")).then(|| {
        Finding::error(field.span(), format!("the subnets lie in two regions, {} and {}", code(first), code(other)))
            .related(first_field.span(), "the first subnet's region")
            .note(CLUSTER_REFUSED)
            .help("keep all subnets in one region")
    })
}

/// On AWS, kOps takes the zone without its last letter.
fn region<'a>(subnet: Field<'a>, cloud: &str) -> Option<(Field<'a>, &'a str)> {
    if cloud == "hetzner" {
        let field = subnet.child("zone");
        return match field.text()? {
            "fsn1" | "nbg1" | "hel1" => Some((field, "eu-central")),
            "ash" => Some((field, "us-east")),
            "hil" => Some((field, "us-west")),
            _ => None,
        };
    }
    if cloud != "aws" {
        let field = subnet.child("region");
        return Some((field, field.text()?));
    }
    let field = subnet.child("zone");
    let zone = field.text().filter(|zone| zone.len() > 2)?;
    Some((field, zone.get(..zone.len() - 1)?))
}

//! How traffic leaves the subnets that kOps creates on AWS.

use super::ranges::{exact, network_ranges};
use super::subnets::several_regions;
use super::{is_aws, is_ipv4};
use crate::dialects::kops::rules::prelude::*;

const UPDATE_FAILS: &str = "kOps stores the Cluster, then `kops update cluster` fails";

fn is_private(subnet: Field) -> bool {
    matches!(subnet.child("type").str(), Some("Private" | "DualStack"))
}

fn is_public(subnet: Field) -> bool {
    matches!(subnet.child("type").str(), Some("Public" | "Utility"))
}

/// Whether kOps writes the subnet's route table.
fn has_managed_routes(subnet: Field) -> bool {
    subnet.child("id").is_blank() && setting(subnet, "egress").is_some_and(|egress| egress != "External")
}

/// The text, which is empty when the field is absent.
fn setting<'a>(subnet: Field<'a>, key: &str) -> Option<&'a str> {
    let field = subnet.child(key);
    if field.is_absent() { Some("") } else { field.str() }
}

pub fn no_route_out(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    if !is_aws(cluster) {
        return;
    }
    let is_readable =
        |subnet: Field| (is_private(subnet) || is_public(subnet)) && subnet.child("zone").text().is_some();
    // A zone of another region is a slip that `subnets-disagree` reports.
    let has_one_region = several_regions(cluster, cx).is_none();
    if has_one_region
        && cluster.subnets().all(is_readable)
        && cluster.subnets().all(|subnet| subnet.child("id").is_blank())
    {
        let private = || cluster.subnets().filter(|subnet| is_private(*subnet) && has_managed_routes(*subnet));
        for zone in text::distinct(private().filter_map(|subnet| subnet.child("zone").text())) {
            let members: Vec<_> = private().filter(|subnet| subnet.child("zone").str() == Some(zone)).collect();
            out.extend(
                utility_subnet(cluster, zone, &members).or_else(|| only_dual_stack(cluster, zone, &members, cx)),
            );
            out.extend(["egress", "publicIP"].iter().find_map(|key| mixed_setting(&members, key)));
        }
    }
    out.extend(cluster.groups.iter().filter(|group| cx.is_asg(group)).filter_map(|group| public_ip(cluster, group)));
}

fn utility_subnet(cluster: &Cluster, zone: &str, private: &[Field]) -> Option<Finding> {
    let needing = private.first()?.child("zone");
    let mut utility = cluster
        .subnets()
        .filter(|subnet| subnet.child("type").str() == Some("Utility") && subnet.child("zone").str() == Some(zone));
    let finding = match (utility.next(), utility.next()) {
        (None, _) => {
            Finding::error(needing.span(), format!("{} has a private subnet but no `Utility` one", code(zone)))
                .help("add a `Utility` subnet to the zone, or set `egress: External` and route the traffic yourself")
        }
        (Some(first), Some(second)) => {
            Finding::error(second.child("zone").span(), format!("{} has more than one `Utility` subnet", code(zone)))
                .related(first.child("zone").span(), "the first")
                .help("keep one for the zone's NAT gateway, and make the others `Public`")
        }
        (Some(_), None) => return None,
    };
    Some(finding.note(UPDATE_FAILS))
}

fn only_dual_stack(cluster: &Cluster, zone: &str, routed: &[Field], cx: &Context) -> Option<Finding> {
    let has_private = cluster
        .subnets()
        .any(|subnet| subnet.child("type").str() == Some("Private") && subnet.child("zone").str() == Some(zone));
    let kind = routed.first()?.child("type");
    (!has_private && !is_ipv4(cluster) && cx.kops().is_in("1.24..")).then(|| {
        Finding::error(kind.span(), format!("{} has a `DualStack` subnet but no `Private` one", code(zone)))
            .note(UPDATE_FAILS)
            .help("add a `Private` subnet to the zone")
    })
}

fn mixed_setting(private: &[Field], key: &str) -> Option<Finding> {
    let mut values = private.iter().filter_map(|subnet| Some((subnet.child(key), setting(*subnet, key)?)));
    let (first, expected) = values.next()?;
    let (other, _) = values.find(|(_, value)| *value != expected)?;
    let (written, beside) = if other.is_set() { (other, first) } else { (first, other) };
    Some(
        Finding::error(written.span(), format!("the private subnets of one zone differ in `{key}`"))
            .related(beside.span(), "in the same zone")
            .note(UPDATE_FAILS)
            .help(format!("give them the same `{key}`, since they share a route table")),
    )
}

fn public_ip(cluster: &Cluster, group: &Group) -> Option<Finding> {
    let field = group.spec.child("associatePublicIp");
    let wants_address = field.bool()?;
    let subnets: Vec<_> =
        group.spec.child("subnets").items().map(|name| cluster.subnet(name.text()?)).collect::<Option<_>>()?;
    let kind = subnets.first()?.child("type").span();
    if wants_address {
        return subnets.iter().all(|subnet| is_private(*subnet)).then(|| {
            Finding::advice(field.span(), "`associatePublicIp` has no effect in private subnets")
                .related(kind, "the subnet's type")
                .note("kOps gives these machines no public address")
                .help("remove it, or move the group to `Public` subnets")
        });
    }
    let has_other_source =
        !is_ipv4(cluster) || ["egressProxy", "assets"].iter().any(|key| !cluster.spec.child(key).is_blank());
    // A bastion downloads nothing, and is reached through its load balancer.
    let is_cut_off = !has_other_source
        && group.role.is_some_and(|role| role != Role::Bastion)
        && subnets.iter().all(|subnet| is_public(*subnet) && has_managed_routes(*subnet));
    is_cut_off.then(|| {
        Finding::warning(
            field.span(),
            "machines without a public address cannot reach the internet from a public subnet",
        )
        .related(kind, "has no NAT gateway")
        .note("new machines cannot download what they need, and never join the cluster")
        .help("move the group to `Private` subnets, or remove `associatePublicIp`")
    })
}

pub fn inside_network(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    for route in cluster.subnets().flat_map(|subnet| subnet.child("additionalRoutes").items()) {
        let Some(destination) = exact(route.child("cidr")).filter(|_| is_aws(cluster)) else { continue };
        let is_peering = route.child("target").str().is_some_and(|target| target.starts_with("pcx-"));
        let clash = network_ranges(cluster).into_iter().flatten().find(|network| {
            network.net == destination.net || (is_peering && network.net.contains(&destination.net.addr()))
        });
        if let Some(network) = clash {
            out.push(
                Finding::error(
                    destination.field.span(),
                    format!("this route's destination is inside the cluster's own network, {}", network.net),
                )
                .related(network.field.span(), "routed locally")
                .note(CLUSTER_REFUSED)
                .help("route a range outside the network"),
            );
        }
    }
}

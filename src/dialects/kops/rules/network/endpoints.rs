//! Who may reach the cluster, and where its API's load balancer stands.

use std::net::IpAddr;

use ipnet::IpNet;

use super::is_aws;
use crate::dialects::kops::model::cidr;
use crate::dialects::kops::rules::prelude::*;

pub fn access_entry(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    for key in ["sshAccess", "kubernetesApiAccess", "nodePortAccess"] {
        for entry in cluster.spec.child(key).items() {
            let Some(text) = entry.str() else { continue };
            if let Some((fault, help)) = access_fault(text, cluster, cx) {
                let message = format!("{} in `{key}` {fault}", code(text));
                out.push(Finding::error(entry.span(), message).note(CLUSTER_REFUSED).help(help));
            }
        }
    }
}

fn access_fault(entry: &str, cluster: &Cluster, cx: &Context) -> Option<(&'static str, String)> {
    if entry.starts_with("pl-") {
        let is_refused = cluster.cloud().is_some_and(|cloud| cloud != "aws") || cx.kops().is_in("..1.23");
        return is_refused
            .then(|| ("is a prefix list, which needs AWS and kOps 1.23", "list its ranges instead".into()));
    }
    match (entry.parse::<IpNet>(), entry.parse::<IpAddr>()) {
        (Ok(net), _) => (net != net.trunc() && cx.kops().is_in("1.18..")).then(|| {
            let help =
                format!("write `{}` for the range, or `{}` for one address", net.trunc(), IpNet::from(net.addr()));
            ("has bits set beyond its prefix", help)
        }),
        (_, Ok(address)) => Some(("is an address, not a range", format!("write `{}`", IpNet::from(address)))),
        _ => Some(("is not an address range", "write a range such as `203.0.113.0/24`".into())),
    }
}

pub fn load_balancer_subnet(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let balancer = cluster.spec.get("api.loadBalancer");
    let kind = balancer.child("type");
    let is_other = |subnet: Field| matches!(subnet.child("type").str(), Some("Public" | "Utility" | "DualStack"));
    let lacks_private = || cluster.subnets().next().is_some() && cluster.subnets().all(is_other);
    if kind.str() == Some("Internal") && lacks_private() && cx.kops().is_in("1.25..") {
        out.push(
            Finding::error(kind.span(), "an internal load balancer needs a `Private` subnet")
                .related(cluster.spec.child("subnets").key_span(), "none is private")
                .note(CLUSTER_REFUSED)
                .help("add a `Private` subnet, or write `type: Public`"),
        );
    }
    if is_aws(cluster) {
        out.extend(nowhere_public(cluster));
        out.extend(classic_by_default(cluster).filter(|_| cx.kops().is_in("1.28..1.37")));
        out.extend(balancer.child("subnets").items().filter_map(|placement| misplaced(placement, cluster)));
    }
}

fn nowhere_public(cluster: &Cluster) -> Option<Finding> {
    let balancer = cluster.spec.get("api.loadBalancer");
    // Without `egress`, the missing utility subnet has its own finding.
    let is_private = |subnet: Field| {
        matches!(subnet.child("type").str(), Some("Private" | "DualStack"))
            && (subnet.child("egress").str() == Some("External") || subnet.child("id").text().is_some())
    };
    let is_all_private = cluster.subnets().next().is_some() && cluster.subnets().all(is_private);
    let kind = balancer.child("type");
    (kind.str() == Some("Public") && balancer.child("subnets").is_blank() && is_all_private).then(|| {
        Finding::error(kind.span(), "a public load balancer needs a `Public` or `Utility` subnet")
            .related(cluster.spec.child("subnets").key_span(), "all are private")
            .note("`kops update cluster` fails")
            .help("add such a subnet, or write `type: Internal`")
    })
}

/// With no `api`, a control plane in a private subnet gets a Classic load balancer.
fn classic_by_default(cluster: &Cluster) -> Option<Finding> {
    let dns = cluster.spec.get("topology.dns.type");
    let is_chosen = ["api.dns", "api.loadBalancer"].iter().any(|path| !cluster.spec.get(path).is_absent());
    if is_chosen || dns.str() != Some("None") {
        return None;
    }
    let planes = cluster.groups.iter().filter(|group| group.role == Some(Role::ControlPlane));
    let mut subnets = planes.flat_map(|group| group.spec.child("subnets").items());
    subnets.find(|name| name.text().and_then(|name| cluster.subnet(name)?.child("type").str()) == Some("Private"))?;
    let finding = Finding::error(dns.span(), "a private control plane without DNS needs a Network load balancer");
    Some(finding.note("`kops update cluster` fails").help("add `api.loadBalancer` with `class: Network`"))
}

fn misplaced(placement: Field, cluster: &Cluster) -> Option<Finding> {
    let (field, subnets) = (placement.child("name"), cluster.spec.child("subnets"));
    let name = field.text()?;
    if subnets.lacks_item_named(name) {
        let names: Vec<_> = cluster.subnets().filter_map(|subnet| subnet.child("name").text()).collect();
        let finding = Finding::error(field.span(), format!("the Cluster has no subnet {}", code(name)));
        return Some(
            finding.related(subnets.key_span(), "its subnets").note(CLUSTER_REFUSED).help(text::suggest(name, &names)),
        );
    }
    let (address, range) = (placement.child("privateIPv4Address"), cluster.subnet(name)?.child("cidr"));
    let net = cidr(range)?;
    (!net.contains(&address.str()?.parse::<IpAddr>().ok()?)).then(|| {
        Finding::error(address.span(), format!("this address lies outside the subnet {}", code(name)))
            .related(range.span(), "the subnet's range")
            .note(CLUSTER_REFUSED)
            .help(format!("choose an address in {net}"))
    })
}

//! The names of the cluster's API, and the address of its own DNS service.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::{dns_type, uses_gossip};
use crate::dialects::kops::rules::prelude::*;

const NODE_LOCAL_ADDRESS: &str = "169.254.20.10";
/// Where the DNS Service stands in the Service range.
const SERVER_OFFSET: u32 = 10;

pub fn type_unsupported(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let (Some(cloud), Some(is_gossip)) = (cluster.cloud(), uses_gossip(cluster)) else { return };
    let provider = cluster.spec.get("externalDns.provider");
    if is_gossip && provider.str() == Some("external-dns") && cx.kops().is_in("1.22..") {
        out.push(
            Finding::error(provider.span(), "`external-dns` cannot serve a cluster whose name ends in `.k8s.local`")
                .note(CLUSTER_REFUSED)
                .help("remove `provider`: such a cluster has no hosted zone"),
        );
    }
    let Some(kind) = dns_type(cluster).map(|kind| if is_gossip { "gossip" } else { kind }) else { return };
    let is_missing = matches!(
        (cloud, kind),
        ("azure" | "hetzner", "Public" | "Private")
            | ("digitalocean" | "scaleway", "Private")
            | ("linode" | "metal", "Public" | "Private" | "gossip")
    );
    if is_missing && cx.kops().is_in("1.36..") {
        out.push(
            Finding::error(
                cluster.spec.get("topology.dns.type").span(),
                format!("kOps has no {kind} DNS on `{cloud}`"),
            )
            .related(cluster.spec.child("cloudProvider").span(), "the cloud")
            .note(CLUSTER_REFUSED)
            .help("set `spec.topology.dns.type: None`"),
        );
    }
}

pub fn address(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    out.extend(server_outside_range(cluster, cx));
    for key in ["kubelet", "masterKubelet"] {
        out.extend(kubelet_mismatch(cluster.spec.child(key).child("clusterDNS"), cluster, cx));
    }
}

fn server_outside_range(cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let field = cluster.spec.get("kubeDNS.serverIP");
    let server: IpAddr = field.str()?.parse().ok()?;
    let services = cluster.service_range(cx.kops()).filter(|services| !services.net.contains(&server))?;
    Some(
        Finding::error(
            field.span(),
            format!("the DNS server's address lies outside the Service range, {}", services.net),
        )
        .note(CLUSTER_REFUSED)
        .help("remove `serverIP` to get the range's tenth address, or choose one inside it"),
    )
}

fn server_address(cluster: &Cluster, cx: &Context) -> Option<String> {
    let field = cluster.spec.get("kubeDNS.serverIP");
    if !field.is_blank() {
        return field.str().map(String::from);
    }
    let IpNet::V4(services) = cluster.service_range(cx.kops())?.net else { return None };
    Some(Ipv4Addr::from(u32::from(services.network()).checked_add(SERVER_OFFSET)?).to_string())
}

fn kubelet_mismatch(field: Field, cluster: &Cluster, cx: &Context) -> Option<Finding> {
    let written = field.text()?;
    let cache = cluster.spec.get("kubeDNS.nodeLocalDNS");
    let has_cache = cache.child("enabled").bool_or(false)?;
    let local = cache.child("localIP");
    let local = if local.is_blank() { has_cache.then_some(NODE_LOCAL_ADDRESS) } else { Some(local.str()?) };
    let server = server_address(cluster, cx)?;
    if local == Some(written) || cx.kops().is_in("..1.22") {
        return None;
    }
    // With IPVS or Cilium the cache cannot take over the Service's address.
    let needs_local =
        cluster.spec.get("kubeProxy.proxyMode").str() == Some("ipvs") || cluster.spec.get("networking.cilium").is_set();
    if let Some(local) = local.filter(|_| has_cache && needs_local) {
        let message = format!("`clusterDNS` must be the node-local cache's address, {}", code(local));
        return Some(
            Finding::error(field.span(), message).note(CLUSTER_REFUSED).help("remove `clusterDNS`; kOps sets it"),
        );
    }
    if written == server || cx.tool.feature_flag("ExperimentalClusterDNS") == Some(true) {
        return None;
    }
    let severity = if cx.tool.knows_feature_flags() { Severity::Error } else { Severity::Warning };
    Some(
        Finding::new(
            severity,
            field.span(),
            format!("`clusterDNS` is not the DNS server's address, {}", code(&server)),
        )
        .note("kOps refuses the Cluster unless the feature flag `ExperimentalClusterDNS` is on")
        .help("remove `clusterDNS`, or name the flag in `--kops-feature-flags`"),
    )
}

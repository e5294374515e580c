//! The metadata service, and settings that may be absent but not empty.

use super::REFUSED;
use crate::dialects::kops::rules::prelude::*;

pub fn imds_unreachable(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let policies = ["additionalPolicies.node", "externalPolicies.node"].map(|path| cluster.spec.get(path));
    let Some(policy) = policies.into_iter().find(|policy| policy.is_set() && !policy.is_blank()) else { return };
    if cluster.spec.get("iam.useServiceAccountExternalPermissions").bool_or(false) != Some(false) {
        return;
    }
    let cilium = cluster.spec.get("networking.cilium");
    let has_tunnel = cilium.is_set()
        && cilium.child("ipam").is_blank()
        && (cilium.child("tunnel").is_blank() || matches!(cilium.child("tunnel").str(), Some("vxlan" | "geneve")));
    let needed = if has_tunnel { 3 } else { 2 };
    let required_by_default = cluster.kubernetes().is_some_and(|version| version.series() >= (1, 27));
    let is_cut_off = |group: &&Group| {
        let metadata = group.spec.child("instanceMetadata");
        let tokens = metadata.child("httpTokens");
        group.role == Some(Role::Node)
            && cx.is_asg(group)
            && (tokens.str() == Some("required") || (tokens.is_absent() && required_by_default))
            && metadata.child("httpPutResponseHopLimit").int_or(1).is_some_and(|hops| (1..needed).contains(&hops))
    };
    if let Some(group) = cluster.groups.iter().find(is_cut_off) {
        let hops = group.spec.get("instanceMetadata.httpPutResponseHopLimit");
        out.push(
            Finding::advice(policy.key_span(), "pods outside the host network cannot use this policy of the node role")
                .related(hops.span(), format!("this group requires tokens, and allows fewer than {needed} hops"))
                .note("such pods get no answer from the metadata service, and so no credentials")
                .help(format!("give them IAM roles of their own, or set `httpPutResponseHopLimit: {needed}`")),
        );
    }
}

pub fn empty_string(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let (spec, mut has_empty) = (object.spec(), false);
    // One walk costs less than the look-ups below.
    spec.node().into_iter().for_each(|spec| spec.walk(&mut |node| has_empty |= node.as_str() == Some("")));
    if !has_empty {
        return;
    }
    let mut check = |field: Field, releases| {
        if field.str() == Some("") && cx.kops().is_in(releases) {
            out.push(
                Finding::error(field.span(), "this may be left out, but not empty").note(REFUSED).help("remove it"),
            );
        }
    };
    let packages = spec.get("containerd.packages");
    let pairs = [("urlAmd64", "hashAmd64"), ("urlArm64", "hashArm64")];
    for (key, partner) in pairs.into_iter().flat_map(|(url, hash)| [(url, hash), (hash, url)]) {
        if packages.child(partner).is_absent() {
            check(packages.child(key), if object.kind == Some(Kind::Cluster) { "1.19.." } else { "1.24.." });
        }
    }
    if object.kind != Some(Kind::InstanceGroup) {
        check(spec.child("updatePolicy"), "1.12..");
        check(spec.get("assets.fileRepository"), "1.36..");
        spec.child("sysctlParameters").items().for_each(|item| check(item, "1.28.."));
        for path in ["additionalNetworkCIDRs", "kubeDNS.upstreamNameservers", "kubeProxy.ipvsExcludeCidrs"] {
            spec.get(path).items().for_each(|item| check(item, "1.12.."));
        }
        let [proxy, registry] = ["containerProxy", "containerRegistry"].map(|key| spec.child("assets").child(key));
        if proxy.is_set() && registry.is_set() {
            check(if proxy.is_blank() { proxy } else { registry }, "1.12..");
        }
        if cx.cluster.cloud() == Some("aws") {
            check(spec.get("cloudConfig.nodeTags"), "1.27..");
            check(spec.get("cloudConfig.nodeInstancePrefix"), "1.27..");
            if spec.get("cloudConfig.awsEBSCSIDriver.managed").bool_or(true) == Some(true) {
                check(spec.get("cloudConfig.awsEBSCSIDriver.version"), "1.36..");
            }
        }
        let pair = ["proxyClientCertFile", "proxyClientKeyFile"].map(|key| spec.child("kubeAPIServer").child(key));
        if pair.iter().any(|half| half.is_absent()) {
            pair.into_iter().for_each(|half| check(half, "1.12.."));
        }
        if cx.may_be_aws() {
            let balancer = spec.get("api.loadBalancer");
            check(balancer.child("securityGroupOverride"), "1.27..");
            check(spec.get("cloudConfig.nlbSecurityGroupMode"), "1.36..");
            if balancer.child("sslCertificate").is_blank() {
                check(balancer.child("sslPolicy"), "1.19..");
            }
            for key in ["allocationId", "privateIPv4Address"] {
                balancer.child("subnets").items().for_each(|item| check(item.child(key), "1.20.."));
            }
            balancer.child("additionalSecurityGroups").items().for_each(|item| check(item, "1.12.."));
        }
        return;
    }
    check(spec.child("updatePolicy"), "1.20..");
    check(spec.get("iam.profile"), "1.12..");
    spec.child("externalLoadBalancers").items().for_each(|item| check(item.child("targetGroupArn"), "1.19.."));
    spec.child("sysctlParameters").items().for_each(|item| check(item, "1.28.."));
    if cx.cluster.cloud() == Some("gce") {
        check(spec.child("gcpProvisioningModel"), "1.25..");
    }
    if cx.may_be_aws() {
        spec.child("externalLoadBalancers").items().for_each(|item| check(item.child("loadBalancerName"), "1.19.."));
        check(spec.get("instanceMetadata.httpTokens"), "1.19..");
        check(spec.child("cpuCredits"), "1.20..");
        check(spec.child("instanceInterruptionBehavior"), "1.18..");
        spec.get("mixedInstancesPolicy.instances").items().for_each(|item| check(item, "1.22.."));
        spec.child("additionalSecurityGroups").items().for_each(|item| check(item, "1.12.."));
    }
}

//! The addons that other settings need or exclude.

use super::prelude::*;
use super::{ONLY_CREATION, REFUSED, is_in_use};
use crate::syntax::{Value, placeholder, yaml};
use crate::version::Version;

const AGENT: &str = "eks-pod-identity-agent";
const FIRST_CNI_FOR_IPV6: Version = Version::new(1, 10, 0);

pub fn mismatch(cluster: &Cluster, out: &mut Vec<Finding>) {
    match cluster.is_on("autoModeConfig.enabled") {
        Some(true) => out.extend(needless_in_auto_mode(cluster)),
        Some(false) => out.extend([for_ipv6(cluster), agent(cluster), network(cluster)].into_iter().flatten()),
        None => {}
    }
}

fn needless_in_auto_mode(cluster: &Cluster) -> Option<Finding> {
    let other_nodes = ["nodeGroups", "managedNodeGroups", "fargateProfiles", "remoteNetworkConfig"];
    let addon = ["vpc-cni", "kube-proxy", "coredns"].into_iter().find_map(|name| cluster.addon(name))?;
    other_nodes.iter().all(|key| cluster.get(key).is_blank()).then(|| {
        Finding::warning(addon.child("name").span(), "a new Auto Mode cluster cannot have the core networking addons")
            .related(cluster.get("autoModeConfig.enabled").span(), "Auto Mode has its own")
            .note(ONLY_CREATION)
            .help("remove `vpc-cni`, `kube-proxy` and `coredns`, or add them later with `eksctl create addon`")
    })
}

fn for_ipv6(cluster: &Cluster) -> Option<Finding> {
    cluster.is_ipv6().filter(|&is_ipv6| is_ipv6)?;
    let fault = |message: &str, help: &str| {
        Some(Finding::error(cluster.get("kubernetesNetworkConfig.ipFamily").span(), message).note(REFUSED).help(help))
    };
    if !cluster.has_addon("coredns")? {
        return fault("IPv6 needs the addon `coredns`", "list `vpc-cni`, `coredns` and `kube-proxy` in `addons`");
    }
    let cni = cluster.addon("vpc-cni")?;
    let identities = [
        cluster.get("addonsConfig.autoApplyPodIdentityAssociations"),
        cni.child("useDefaultPodIdentityAssociations"),
        cni.child("podIdentityAssociations"),
    ];
    let lacks_identity = identities.iter().all(|field| field.is_blank() || field.bool() == Some(false));
    match cluster.has_addon(AGENT)? {
        false if !cluster.is_on("iam.withOIDC")? => {
            fault("IPv6 needs a role for `vpc-cni`", "set `iam.withOIDC: true`")
        }
        true if lacks_identity => fault(
            "IPv6 with the pod identity agent needs an association for `vpc-cni`",
            "set `useDefaultPodIdentityAssociations: true` on the addon",
        ),
        _ if Version::parse(cni.child("version").str()?)? < FIRST_CNI_FOR_IPV6 => {
            fault("IPv6 needs `vpc-cni` 1.10.0 or later", "raise the addon's `version`")
        }
        _ => None,
    }
}

fn agent(cluster: &Cluster) -> Option<Finding> {
    let of_addons = cluster.get("addons").items().flat_map(|addon| {
        let automatic = cluster.get("addonsConfig.autoApplyPodIdentityAssociations");
        [automatic, addon.child("useDefaultPodIdentityAssociations"), addon.child("podIdentityAssociations")]
    });
    let user = [cluster.get("iam.podIdentityAssociations")].into_iter().chain(of_addons).find(is_in_use)?;
    (!cluster.has_addon(AGENT)?).then(|| {
        Finding::warning(user.key_span(), format!("pod identities need the addon `{AGENT}`"))
            .note(ONLY_CREATION)
            .help(format!("add `- name: {AGENT}` to `addons`"))
    })
}

fn network(cluster: &Cluster) -> Option<Finding> {
    let switch = Some(cluster.get("addonsConfig.disableDefaultAddons")).filter(is_in_use)?;
    let users = [
        "nodeGroups",
        "managedNodeGroups",
        "fargateProfiles",
        "karpenter",
        "gitops.flux",
        "iam.serviceAccounts",
        "iam.podIdentityAssociations",
    ];
    let user = users.into_iter().map(|path| cluster.get(path)).find(is_in_use)?;
    (!cluster.has_addon("vpc-cni")?).then(|| {
        Finding::warning(switch.span(), format!("a new cluster without `vpc-cni` cannot have `{}`", user.key()))
            .related(user.key_span(), "this needs a network plug-in")
            .note(ONLY_CREATION)
            .help(
                "add `vpc-cni` to `addons`, or create the cluster without this, and add it once a network plug-in \
                is installed",
            )
    })
}

pub fn values_invalid(cluster: &Cluster, out: &mut Vec<Finding>) {
    for values in cluster.get("addons").items().map(|addon| addon.child("configurationValues")) {
        let Some(text) = values.text().filter(|text| placeholder::marks(text).next().is_none()) else { continue };
        if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
            continue;
        }
        let stream = yaml::parse(values.span().file, text, 0..text.len());
        let fault = match (stream.documents.first(), stream.error) {
            (None, Some(error)) if !error.is_limit => error.message,
            (Some(first), _) if !first.duplicates.is_empty() => "a key is set twice".to_owned(),
            (Some(first), _) if !matches!(first.root.value, Value::Map(_) | Value::Null | Value::Unknown) => {
                format!("it is {}", first.root.type_name())
            }
            _ => continue,
        };
        let message = format!("`configurationValues` is neither JSON nor a map in YAML: {fault}");
        let finding = Finding::warning(values.key_span(), message)
            .note("eksctl refuses the addon, and `eksctl create cluster` the whole file")
            .help("check the brackets, quotes and indentation inside the text");
        out.push(finding);
    }
}

//! Instance types that do not suit their group.

use super::LATE;
use crate::aws::{self, InstanceType};
use crate::dialects::eksctl::describe;
use crate::dialects::eksctl::rules::prelude::*;
use crate::group::Cni;
use crate::source::Span;

/// The smallest types hold this many pods, of which `aws-node` and `kube-proxy` are two.
const CRAMPED: u32 = 4;

/// The types that have facts, each with where it is written. The default type is placed at the group's name.
pub(super) fn known_types(group: &Group) -> Vec<(Span, InstanceType)> {
    match group.type_fields() {
        fields if fields.is_empty() => group
            .types()
            .into_iter()
            .flatten()
            .filter_map(|name| Some((group.span(), aws::instance_type(name)?)))
            .collect(),
        fields => {
            fields.into_iter().filter_map(|field| Some((field.span(), aws::instance_type(field.str()?)?))).collect()
        }
    }
}

pub fn efa_unsupported(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    if group.is_on("efaEnabled") != Some(true) || !group.get("launchTemplate").is_absent() {
        return;
    }
    let Some((span, facts)) = known_types(group).into_iter().find(|(_, facts)| !facts.supports_efa) else { return };
    let siblings = aws::instance_types()
        .filter_map(|(_, facts)| facts)
        .filter(|other| other.supports_efa && other.family() == facts.family());
    let example = siblings.min_by_key(|other| other.vcpus).map_or("c6in.32xlarge", |other| other.name);
    let label = if group.type_fields().is_empty() { "this group has the default type" } else { "the type" };
    out.push(
        Finding::error(group.get("efaEnabled").span(), format!("`{}` does not support EFA", facts.name))
            .related(span, label)
            .note(LATE)
            .help(format!("use only types that do, such as `{example}`, or remove `efaEnabled`")),
    );
}

pub fn pod_capacity(group: &Group, cluster: &Cluster, out: &mut Vec<Finding>) {
    if describe::cni(group, cluster) == Cni::Other {
        return;
    }
    let Some((span, facts)) = known_types(group).into_iter().min_by_key(|(_, facts)| facts.eni_pod_limit) else {
        return;
    };
    let (name, limit, most) = (facts.name, facts.eni_pod_limit, group.get("maxPodsPerNode"));
    let has_own_kubelet = ["overrideBootstrapCommand", "kubeletExtraConfig.maxPods", "launchTemplate"]
        .iter()
        .any(|path| !group.get(path).is_absent());
    if most.int_or(0) == Some(0) && limit <= CRAMPED && !has_own_kubelet {
        out.push(
            Finding::warning(span, format!("a `{name}` node holds only {limit} pods"))
                .note("`aws-node` and `kube-proxy` take two on every node, so other pods soon stay Pending")
                .help("use a larger size"),
        );
    }
}

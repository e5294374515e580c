//! GPU instance types and the NVIDIA add-on.

use super::is_on_aws;
use super::types::{facts, launches_only};
use crate::aws;
use crate::dialects::kops::rules::prelude::*;

fn has_gpu(field: Field) -> Option<bool> {
    if let Some(facts) = facts(field) {
        return Some(facts.gpu_maker.is_some());
    }
    // For a type without facts, the letters before the generation tell.
    let name = field.text().filter(|name| aws::is_instance_type(name))?;
    match name.split(|c: char| c.is_ascii_digit()).next()? {
        "g" | "gr" | "p" => Some(true),
        "a" | "c" | "i" | "m" | "r" | "t" | "x" => Some(false),
        _ => None,
    }
}

pub fn mixed(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let (main, instances) = (group.spec.child("machineType"), group.policy.child("instances"));
    if !instances.is_set() || !is_on_aws(group, cx) {
        return;
    }
    let is_default = main.is_blank() && !group.may_be_karpenter();
    let Some(expected) = (if is_default { Some(false) } else { has_gpu(main) }) else { return };
    let mut strays = instances.items().filter(|entry| has_gpu(*entry) == Some(!expected));
    let Some(first) = strays.next().filter(|_| cx.kops().is_in("1.22..")) else { return };
    let (own, other) = if expected { ("has no GPU", "has a GPU") } else { ("has a GPU", "has no GPU") };
    let name = code(first.str().unwrap_or_default());
    let finding = if is_default {
        Finding::error(first.span(), format!("{name} {own}, but the default `machineType` {other}"))
            .help("set `machineType` to one of the GPU types, and list no others")
    } else {
        Finding::error(first.span(), format!("{name} {own}, but `machineType` {other}"))
            .related(main.span(), format!("this {other}"))
            .help("keep types with and without GPUs in separate groups")
    };
    let finding = finding.note("`kops update cluster` refuses a group that mixes the two");
    out.push(strays.fold(finding, |finding, stray| finding.related(stray.span(), format!("this also {own}"))));
}

fn nvidia_switch<'a>(group: &Group<'a>) -> Option<Field<'a>> {
    Some(group.spec.get("containerd.nvidiaGPU.enabled")).filter(|enabled| enabled.bool() == Some(true))
}

pub fn nvidia_without_gpu(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(enabled) = nvidia_switch(group) else { return };
    if is_on_aws(group, cx) && launches_only(group, |facts| facts.gpu_maker != Some("NVIDIA")) {
        out.push(
            Finding::warning(enabled.span(), "NVIDIA support is on, but the group has no type with an NVIDIA GPU")
                .related(group.spec.child("machineType").span(), "the group's type")
                .note("kOps installs no driver, and pods that ask for a GPU cannot run on these nodes")
                .help("use a type such as `g6.xlarge`, or remove `nvidiaGPU`"),
        );
    }
}

pub fn nvidia_only_in_group(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let Some(enabled) = cluster.groups.iter().find_map(nvidia_switch) else { return };
    let block = cluster.spec.get("containerd.nvidiaGPU");
    let help = match cluster.cloud() {
        Some("aws") => "set `containerd.nvidiaGPU.enabled: true` in the Cluster; it affects only nodes with a GPU",
        Some("openstack") => "add `containerd.nvidiaGPU` to the Cluster, with `enabled: false`",
        _ => return,
    };
    if block.is_absent() && cx.kops().is_in("1.26..") {
        out.push(
            Finding::error(enabled.span(), "NVIDIA support in a group needs `containerd.nvidiaGPU` in the Cluster")
                .related(block.key_span(), "no `nvidiaGPU` here")
                .note("`kops update cluster` fails to render the NVIDIA add-on, which reads the Cluster's settings")
                .help(help),
        );
    }
}

//! The image that eksctl picks for a group.

use super::LATE;

use crate::aws::{Architecture, Hypervisor, InstanceType, architecture_of_type};
use crate::dialects::eksctl::rules::prelude::*;
use crate::table;
use crate::version::Releases;

const FAMILY_VERSIONS: &str = include_str!("../../../../../rules/data/eksctl-family-versions.tsv");
/// Missing from `pkg/utils/instance/instance_types.go` in eksctl 0.230.
const NEWER_ARM_FAMILIES: [&str; 7] = ["i9g", "i9ge", "r9g", "r9gd", "t9g", "x9g", "x9gd"];

pub fn family_unavailable(group: &Group, cluster: &Cluster, out: &mut Vec<Finding>) {
    if group.has_stock_image() {
        out.extend(not_built_for_version(group, cluster).or_else(|| not_built_for_type(group)));
    }
}

fn not_built_for_version(group: &Group, cluster: &Cluster) -> Option<Finding> {
    let (family, version) = (group.family()?, cluster.version()?);
    let [_, versions] = table::rows(FAMILY_VERSIONS).find(|[prefix, _]| family.name.starts_with(prefix))?;
    let versions = Releases(versions);
    if versions.contains(version) {
        return None;
    }
    let first = versions.first_after(version);
    // eksctl goes on to search for an Ubuntu image by name, which could find an early build.
    let severity = if family.os == OsFamily::Ubuntu && first.is_some() { Severity::Warning } else { Severity::Error };
    let message = format!("`{}` has no image for Kubernetes 1.{}", family.name, version.minor);
    let help = match first {
        Some(first) => format!("use an older family until the cluster is on 1.{}", first.minor),
        None => "use a newer family".to_owned(),
    };
    let finding = Finding::new(severity, group.get("amiFamily").span(), message);
    Some(finding.related(cluster.version_field().span(), "the version").note("the group cannot be created").help(help))
}

/// eksctl itself refuses these pairs in a self-managed group.
fn not_built_for_type(group: &Group) -> Option<Finding> {
    let (field, facts) = deciding_type(group).filter(|_| group.is_managed)?;
    let finding = match (group.os()?, facts.architecture?) {
        (OsFamily::Windows, Architecture::Arm64) => {
            Finding::error(field.span(), format!("`{}` is arm64, and Windows has no image for that", facts.name))
                .note(LATE)
                .help("use an x86_64 type")
        }
        (OsFamily::AmazonLinux2, Architecture::Arm64) if has_nvidia_gpu(&facts) => {
            Finding::warning(field.span(), "Amazon Linux 2 has no arm64 image with NVIDIA's drivers")
                .note("eksctl falls back to the plain image, so pods cannot use the GPU")
                .help("use `AmazonLinux2023` or `Bottlerocket`")
        }
        _ => return None,
    };
    Some(finding.related(group.get("amiFamily").span(), "the family"))
}

/// eksctl takes a type that is not in its own table for x86_64 without a GPU.
pub fn misjudged(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let Some(os) = group.os().filter(|os| group.has_stock_image() && *os != OsFamily::Windows) else { return };
    let Some((field, facts)) = deciding_type(group) else { return };
    let is_other = |name: &&str| architecture_of_type(name) != facts.architecture;
    if group.types().is_none_or(|names| names.iter().any(is_other)) {
        return;
    }
    let (name, is_arm) = (facts.name, facts.architecture == Some(Architecture::Arm64));
    let is_metal = facts.hypervisor == Hypervisor::Metal;
    let no_metal = "eksctl's table of instance types leaves out bare metal";
    let finding = if is_arm && is_metal {
        Finding::warning(field.span(), format!("eksctl picks an x86_64 image for `{name}`, which is arm64"))
            .note(format!("{no_metal}, so the group fails after the control plane is built"))
    } else if is_metal && has_nvidia_gpu(&facts) && os != OsFamily::Ubuntu {
        Finding::warning(field.span(), format!("eksctl picks an image without NVIDIA's drivers for `{name}`"))
            .note(format!("{no_metal}, so pods cannot use the GPUs"))
    } else if NEWER_ARM_FAMILIES.contains(&facts.family()) {
        Finding::advice(field.span(), format!("`{name}` needs an eksctl newer than 0.230"))
            .note("a release that does not know the type picks an x86_64 image, and the group fails")
    } else {
        return;
    };
    out.push(finding.help("name the image in `ami`, or list first a similar type that eksctl knows"));
}

/// The first type that eksctl knows to be accelerated, or else the first of all.
fn deciding_type<'a>(group: &Group<'a>) -> Option<(Field<'a>, InstanceType)> {
    let types = group.type_facts().filter(|_| group.type_list().is_known_in_full())?;
    let is_accelerated = |facts: &InstanceType| {
        facts.hypervisor != Hypervisor::Metal && (has_nvidia_gpu(facts) || facts.accelerator.is_some())
    };
    types.iter().find(|(_, facts)| is_accelerated(facts)).or(types.first()).copied()
}

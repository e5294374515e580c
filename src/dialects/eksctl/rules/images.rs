//! What eksctl refuses of `ami`, `amiFamily` and the settings that depend on them.

use super::REFUSED;
use super::prelude::*;
use crate::aws::{self, Architecture, InstanceType};
use crate::dialects::eksctl::model::AmiFamily;

const RETIRED_FAMILIES: &[&str] = &[
    "Ubuntu1804",
    "WindowsServer1909CoreContainer",
    "WindowsServer2004CoreContainer",
    "WindowsServer20H2CoreContainer",
];

pub fn family_refused(group: &Group, cluster: &Cluster, out: &mut Vec<Finding>) {
    let field = group.get("amiFamily");
    let Some(name) = field.text() else { return };
    let finding = match group.family() {
        None => Some(unknown_family(field, name)),
        Some(family) => (ended_family(group, family, cluster))
            .or_else(|| off_outposts(group, family, cluster))
            .or_else(|| unsupported_type(group, family)),
    };
    out.extend(finding);
}

fn unknown_family(field: Field, name: &str) -> Finding {
    // A later release of a known system may be newer than the list.
    let system = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_older =
        |known: AmiFamily| system(known.name) == system(name) && known.name.len() == name.len() && known.name < name;
    let may_be_new = !RETIRED_FAMILIES.contains(&name) && AmiFamily::all().any(is_older);
    let severity = if may_be_new { Severity::Warning } else { Severity::Error };
    let help = match text::nearest(name, AmiFamily::all().map(|family| family.name)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "name a family such as `AmazonLinux2023`, `Bottlerocket` or `Ubuntu2404`".to_owned(),
    };
    Finding::new(severity, field.span(), format!("eksctl has no AMI family {}", code(name))).note(REFUSED).help(help)
}

fn ended_family(group: &Group, family: AmiFamily, cluster: &Cluster) -> Option<Finding> {
    if family.os != OsFamily::AmazonLinux2 || (group.is_managed && !group.get("ami").is_blank()) {
        return None;
    }
    let version = cluster.version_field();
    let finding =
        Finding::error(group.get("amiFamily").span(), "eksctl refuses `AmazonLinux2` from Kubernetes 1.33 on")
            .help("use `AmazonLinux2023` or `Bottlerocket`, in a group with a new name");
    if version.is_blank() || matches!(version.str(), Some("auto" | "latest")) {
        let note = "no version is pinned, so `eksctl create cluster` picks a later one and stops";
        return Some(Finding { severity: Severity::Warning, ..finding }.note(note));
    }
    (cluster.version()?.minor > aws::LAST_AL2_MINOR)
        .then(|| finding.related(version.span(), "the cluster's version").note(REFUSED))
}

fn off_outposts(group: &Group, family: AmiFamily, cluster: &Cluster) -> Option<Finding> {
    let outpost = cluster.get("outpost.controlPlaneOutpostARN");
    (outpost.text().is_some() && !matches!(family.os, OsFamily::AmazonLinux2 | OsFamily::AmazonLinux2023)).then(|| {
        Finding::error(group.get("amiFamily").span(), format!("a cluster on Outposts cannot run `{}`", family.name))
            .related(outpost.span(), "the Outpost")
            .note(REFUSED)
            .help("use `AmazonLinux2023`")
    })
}

/// eksctl picks the image by the first accelerated type, or else the first.
fn unsupported_type(group: &Group, family: AmiFamily) -> Option<Finding> {
    let is_neuron = |facts: &InstanceType| facts.name.starts_with("inf") || facts.name.starts_with("trn");
    let types = group.type_facts()?;
    let (field, facts) = types.iter().find(|(_, facts)| is_neuron(facts) || has_nvidia_gpu(facts)).or(types.first())?;
    let needs_arm_image =
        !group.is_managed && group.has_custom_ami() == Some(false) && facts.architecture == Some(Architecture::Arm64);
    let is_refused = match family.os {
        OsFamily::Windows => is_neuron(facts) || needs_arm_image,
        OsFamily::Ubuntu => is_neuron(facts),
        OsFamily::AmazonLinux2 => needs_arm_image && has_nvidia_gpu(facts),
        OsFamily::AmazonLinux2023 | OsFamily::Bottlerocket | OsFamily::Custom => false,
    };
    is_refused.then(|| {
        Finding::error(field.span(), format!("`{}` has no image for `{}`", family.name, facts.name))
            .related(group.get("amiFamily").span(), "the family")
            .note(REFUSED)
            .help("use `AmazonLinux2023`, or another instance type")
    })
}

pub fn custom_ami(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let (ami, family) = (group.get("ami"), group.get("amiFamily"));
    // The other forms of a managed group's `ami` are refused whatever comes with them.
    let is_judged =
        !group.is_managed || (group.get("launchTemplate").is_absent() && group.has_custom_ami() != Some(false));
    if !is_judged || (ami.text().is_none() && ami.hole().is_none()) {
        return;
    }
    let (message, help) = match group.os() {
        _ if family.is_blank() => {
            ("`ami` needs `amiFamily`", "add the `amiFamily` that the image was built from, or remove `ami`")
        }
        Some(OsFamily::Windows) if group.is_managed => {
            ("a managed Windows group cannot have its own `ami`", "remove `ami`, or move the group to `nodeGroups`")
        }
        Some(OsFamily::AmazonLinux2 | OsFamily::Ubuntu) if group.get("overrideBootstrapCommand").is_absent() => (
            "`ami` needs `overrideBootstrapCommand` on this family",
            "add an `overrideBootstrapCommand` that runs `/etc/eks/bootstrap.sh`, or remove `ami`",
        ),
        _ => return,
    };
    let finding = Finding::error(ami.span(), message).note(REFUSED).help(help);
    out.push(if family.is_set() { finding.related(family.span(), "the family") } else { finding });
}

pub fn setting_not_for_family(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let Some(family) = group.family() else { return };
    let mut refuse = |key: &str, help: &str| {
        let (field, written) = (group.get(key), group.get("amiFamily"));
        if field.is_set() {
            let finding =
                Finding::error(field.key_span(), format!("`{key}` cannot be used with `{}` here", family.name));
            let finding = if written.is_set() { finding.related(written.span(), "the family") } else { finding };
            out.push(finding.note(REFUSED).help(help));
        }
    };
    let has_eks_image = group.get("ami").is_blank() && group.get("launchTemplate").is_absent();
    match family.os {
        OsFamily::Bottlerocket => {
            for key in ["preBootstrapCommands", "overrideBootstrapCommand", "kubeletExtraConfig"] {
                refuse(key, "remove it, and configure the node in `bottlerocket.settings`");
            }
        }
        OsFamily::Windows if group.is_managed => refuse("overrideBootstrapCommand", "use `preBootstrapCommands`"),
        OsFamily::Windows => refuse("kubeletExtraConfig", "remove it"),
        OsFamily::AmazonLinux2 | OsFamily::Ubuntu if group.is_managed && has_eks_image => {
            refuse("overrideBootstrapCommand", "name an image in `ami`, or use `preBootstrapCommands`");
        }
        _ => {}
    }
    if !group.is_managed && family.os != OsFamily::Bottlerocket {
        refuse("bottlerocket", "set `amiFamily: Bottlerocket`, or remove it");
    }
}

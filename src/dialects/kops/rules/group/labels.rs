//! Cloud labels that kOps keeps for itself.

use super::{REFUSED, is_group};
use crate::dialects::kops::describe::GROUP_TAG;
use crate::dialects::kops::rules::prelude::*;

const RESERVED_KEYS: [&str; 2] = ["Name", "KubernetesCluster"];
const RESERVED_PREFIXES: [&str; 3] = ["kubernetes.io/cluster/", "k8s.io/role/", "kops.k8s.io/"];

pub fn reserved(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for label in object.spec().child("cloudLabels").entries() {
        let key = label.key();
        if key == GROUP_TAG && is_group(object) {
            if let (Some(value), Some(name)) = (label.str(), object.name().text())
                && value != name
                && cx.kops().is_in("1.19..")
            {
                out.push(
                    Finding::error(label.span(), format!("{} must be the group's own name", code(key)))
                        .related(object.name().span(), "the group's name")
                        .note(REFUSED)
                        .help("remove the label; kOps sets it"),
                );
            }
        } else if (RESERVED_KEYS.contains(&key) || RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix)))
            && cx.kops().is_in("1.20..")
        {
            let (severity, note) = match is_group(object) {
                true => (Severity::Error, REFUSED),
                false => {
                    (Severity::Warning, "`kops create` takes it, but `kops replace` and `edit` refuse the Cluster")
                }
            };
            let message = format!("kOps keeps the cloud label {} for itself", code(key));
            out.push(Finding::new(severity, label.key_span(), message).note(note).help("remove or rename it"));
        }
    }
}

//! What rules of several folders ask, or say.

use std::collections::HashSet;

use super::prelude::*;

pub const CLUSTER_REFUSED: &str = "kOps refuses the Cluster";

/// Whether kOps calls the cloud itself, with no sign of Terraform in the settings or the Cluster.
pub fn is_direct(cx: &Context) -> bool {
    cx.is_direct() && terraform_hint(cx).is_none()
}

/// The Cluster's settings for the terraform target, when nobody named a target.
pub fn terraform_hint<'a>(cx: &Context<'a>) -> Option<Field<'a>> {
    Some(cx.cluster.spec.get("target.terraform")).filter(|hint| hint.is_set() && cx.tool.target.is_none())
}

/// Whether no script or file of the user's can change how the group's machines are set up.
pub fn has_plain_setup(group: &Group, cluster: &Cluster) -> bool {
    let is_plain = |spec: Field| ["additionalUserData", "hooks", "fileAssets"].iter().all(|k| spec.child(k).is_blank());
    is_plain(group.spec) && is_plain(cluster.spec)
}

/// Keeps the first finding at each place, since groups share the Cluster's settings.
pub fn once_per_place(findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let mut seen = HashSet::new();
    findings.into_iter().filter(move |finding| seen.insert(finding.span))
}

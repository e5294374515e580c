//! Terraform resources as policies see them, whether they are written out or made by the EKS module.

use std::rc::Rc;

use super::plan::{AUTO_SCALING_GROUP, MANAGED_GROUP, Plan};
use super::resource::Resource;
use crate::lint::{Subject, SubjectKind};
use crate::source::Sources;

const CLUSTER: &str = "aws_eks_cluster";

const KINDS: [&str; 5] = [
    "terraform/aws_eks_node_group",
    "terraform/aws_autoscaling_group",
    "terraform/aws_launch_template",
    "terraform/aws_launch_configuration",
    "terraform/aws_eks_cluster",
];

pub fn kinds() -> Vec<SubjectKind> {
    KINDS.map(|name| SubjectKind { name, shape: None, cluster_shape: None }).into()
}

pub fn of(plan: &Plan, sources: &Sources) -> Vec<Subject> {
    // With a file missing, a value may seem unset that is not.
    if !plan.syntax_errors.is_empty() {
        return Vec::new();
    }
    let tree = |resource: &Resource| resource.field().node().cloned();
    let mut clusters = plan.resources.values().filter(|resource| resource.kind == CLUSTER);
    let cluster = clusters.next().filter(|_| clusters.next().is_none());
    let subject = |(title, resource): (&String, &Rc<Resource>)| {
        Some(Subject {
            kind: KINDS.into_iter().find(|kind| kind.strip_prefix("terraform/") == Some(&resource.kind))?,
            title: title.clone(),
            cluster_name: sources.display(&plan.directory),
            root: tree(resource)?,
            anchor: resource.span,
            cluster: cluster.and_then(|cluster| tree(cluster)),
            old: resource.previous.as_deref().and_then(tree),
        })
    };
    let is_group = |resource: &Resource| matches!(&*resource.kind, MANAGED_GROUP | AUTO_SCALING_GROUP);
    let others = plan.resources.iter().filter(|(_, resource)| !is_group(resource));
    plan.groups.iter().map(|group| (&group.name, &group.resource)).chain(others).filter_map(subject).collect()
}

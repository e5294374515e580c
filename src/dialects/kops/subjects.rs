//! kOps objects as policies see them.

use std::collections::HashMap;

use super::edit::ClusterEdit;
use super::fields;
use super::manifest::{Kind, Object};
use super::model::Cluster;
use crate::dialect::{Subject, SubjectKind};
use crate::source::Sources;
use crate::syntax::{Node, Value};

fn name_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Cluster => "kops/Cluster",
        Kind::InstanceGroup => "kops/InstanceGroup",
        Kind::SshCredential => "kops/SSHCredential",
    }
}

pub fn kinds() -> Vec<SubjectKind> {
    let cluster_shape = fields::shape_of(Kind::Cluster.name());
    Kind::ALL
        .map(|kind| SubjectKind { name: name_of(kind), shape: fields::shape_of(kind.name()), cluster_shape })
        .into()
}

pub fn of<'a>(
    clusters: impl Iterator<Item = &'a Cluster<'a>>,
    edits: &[ClusterEdit],
    sources: &Sources,
) -> Vec<Subject> {
    let key = |object: &Object| {
        (&sources[object.file()].path, object.title(), object.cluster_label().text().map(str::to_owned))
    };
    let mut old = HashMap::new();
    for edit in edits {
        old.extend(edit.kept.iter().map(|group| (key(group.after.object), (group.before.object, group.old_cluster))));
        old.extend(edit.both().and_then(|(before, after)| Some((key(after.object?), (before.object?, before)))));
    }
    let subject = |object: &Object, cluster: &Cluster| {
        Some(Subject {
            environment: None,
            kind: name_of(object.kind?),
            title: object.title(),
            cluster_name: cluster.name().unwrap_or_default().to_owned(),
            home: None,
            root: tree(object, cluster)?,
            anchor: object.name().span(),
            cluster: cluster.object.and_then(|object| tree(object, cluster)),
            old: old.get(&key(object)).and_then(|&(object, cluster)| tree(object, cluster)),
        })
    };
    clusters.flat_map(|cluster| cluster.objects().filter_map(|object| subject(object, cluster))).collect()
}

/// In a step of an upgrade, a Cluster has the step's Kubernetes version.
fn tree(object: &Object, cluster: &Cluster) -> Option<Node> {
    let mut root = object.is_checkable.then(|| object.root.clone())?;
    if let Some(raised) = cluster.raised_kubernetes.filter(|_| object.kind == Some(Kind::Cluster)) {
        root.set(&["spec", "kubernetesVersion"], &Value::Str(raised.to_string().into()));
    }
    Some(root)
}

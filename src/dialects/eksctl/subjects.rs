//! A ClusterConfig and its groups, as policies see them.

use std::collections::HashMap;

use super::edit::written;
use super::fields;
use super::manifest::Content;
use super::matching;
use super::model::{Cluster, Group};
use crate::dialect::{Subject, SubjectKind};
use crate::manifest::Manifests;
use crate::source::Sources;

const CONFIG: &str = "eksctl/ClusterConfig";

fn group_kind(is_managed: bool) -> &'static str {
    if is_managed { "eksctl/ManagedNodeGroup" } else { "eksctl/NodeGroup" }
}

pub fn kinds() -> Vec<SubjectKind> {
    let groups = [false, true].map(|is_managed| (group_kind(is_managed), fields::group(is_managed)));
    let kinds = [(CONFIG, fields::config())].into_iter().chain(groups);
    kinds.map(|(name, shape)| SubjectKind { name, shape, cluster_shape: fields::config() }).collect()
}

pub fn of(manifests: &Manifests<Content>, sources: &Sources) -> Vec<Subject> {
    let [old, new] = manifests.both().map(matching::files);
    let mut subjects = Vec::new();
    for [before, after] in matching::pairs(&old, &new, sources) {
        for config in after.iter().flat_map(|file| &file.manifest.configs) {
            let cluster = Cluster::new(&config.document.root);
            let before = before.and_then(|file| file.cluster.as_ref()).filter(|old| old.name() == cluster.name());
            subjects.extend(of_cluster(&cluster, before, sources));
        }
    }
    subjects
}

fn of_cluster(cluster: &Cluster, before: Option<&Cluster>, sources: &Sources) -> Vec<Subject> {
    let Some(root) = cluster.root.node() else { return Vec::new() };
    let key = |group: &Group| (group.is_managed, written(group.get("name"), sources));
    let old: HashMap<_, _> = before.iter().flat_map(|old| &old.groups).map(|old| (key(old), old.field)).collect();
    let whole = || Subject {
        environment: None,
        kind: CONFIG,
        title: cluster.title(),
        cluster_name: cluster.name().unwrap_or_default().to_owned(),
        home: None,
        root: root.clone(),
        anchor: cluster.get("metadata.name").span(),
        cluster: Some(root.clone()),
        old: before.and_then(|old| old.root.node().cloned()),
    };
    let groups = cluster.groups.iter().filter_map(|group| {
        Some(Subject {
            kind: group_kind(group.is_managed),
            title: group.title(),
            root: group.field.node()?.clone(),
            anchor: group.span(),
            old: old.get(&key(group)).and_then(|old| old.node().cloned()),
            ..whole()
        })
    });
    groups.chain([whole()]).collect()
}

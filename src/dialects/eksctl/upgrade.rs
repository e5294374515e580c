//! The releases that a ClusterConfig records, and the same file as it would be with them raised.

use std::sync::Arc;

use super::manifest::{Config, Content, Manifest};
use super::model::Cluster;
use super::{edit, effects};
use crate::config::{Floors, Tool};
use crate::dialect::{Input, Release};
use crate::releases;
use crate::source::Sources;
use crate::syntax::Value;
use crate::text::shell_word;
use crate::version::Version;

pub fn releases(manifest: &Manifest, input: &Input) -> Vec<Release> {
    let Some(config) = manifest.configs.first() else { return Vec::new() };
    let cluster = Cluster::new(&config.root);
    let name = edit::written(cluster.get("metadata.name"), input.sources);
    let release = |tool, version, span, commands| Release {
        commands,
        ..Release::new("eksctl", name.clone(), tool, version, span)
    };
    let is_raised = cluster.version().and_then(|own| input.config.floors.raise(Tool::Kubernetes, own)).is_some();
    let commands = Vec::from_iter(is_raised.then(|| upgrade_command(manifest, input.sources)));
    let mut found = vec![release(Tool::Kubernetes, cluster.version(), cluster.version_field().span(), commands)];
    if cluster.get("karpenter").is_set() {
        // eksctl installs Karpenter with the cluster, and never upgrades it.
        let floor = cluster
            .karpenter()
            .map_or(input.config.floors.get(Tool::Karpenter), |own| input.config.floors.raise(Tool::Karpenter, own));
        let commands = floor.map(|to| releases::karpenter::helm_commands(to, "karpenter")).unwrap_or_default();
        found.push(release(Tool::Karpenter, cluster.karpenter(), cluster.get("karpenter.version").span(), commands));
    }
    found
}

fn upgrade_command(manifest: &Manifest, sources: &Sources) -> String {
    let file = sources.display(&sources[manifest.file].path);
    format!("eksctl {}", effects::UPGRADE.replace("{file}", &shell_word(&file)))
}

/// The floors of the base. A step goes up one minor, so a file that pins no version was at the one before.
pub fn base_floors(input: &Input) -> Floors {
    let floors = input.base_config.floors;
    match (floors.get(Tool::Kubernetes), input.config.floors.get(Tool::Kubernetes)) {
        (None, Some(next)) => floors.with(Tool::Kubernetes, Version { minor: next.minor.saturating_sub(1), ..next }),
        _ => floors,
    }
}

/// The tree itself is edited, so that rules, effects and policies all see the new versions where the old are written.
pub fn raise(manifest: &mut Arc<Manifest>, floors: Floors) {
    if floors == Floors::default() {
        return;
    }
    let mut configs = manifest.configs.clone();
    configs.iter_mut().for_each(|config| raise_config(config, floors));
    let mut branches = manifest.branches.clone();
    branches.iter_mut().for_each(|(_, branch)| raise(branch, floors));
    *manifest = Arc::new(Manifest {
        content: Content { configs, unrecognised: manifest.unrecognised.clone() },
        syntax_errors: manifest.syntax_errors.clone(),
        comments: manifest.comments.clone(),
        branches,
        ..**manifest
    });
}

fn raise_config(config: &mut Config, floors: Floors) {
    let cluster = Cluster::new(&config.root);
    // A file that pins no version, such as one of groups alone, follows the cluster.
    let kubernetes = cluster.version().map_or(floors.get(Tool::Kubernetes), |own| floors.raise(Tool::Kubernetes, own));
    let karpenter = cluster.karpenter().and_then(|own| floors.raise(Tool::Karpenter, own));
    let versions = [
        ("metadata", kubernetes.map(|version| format!("{}.{}", version.major, version.minor))),
        ("karpenter", karpenter.map(|version| version.to_string())),
    ];
    for (section, version) in versions {
        let Some(version) = version else { continue };
        for root in [&mut config.root, &mut config.document.root] {
            root.set(&[section, "version"], &Value::Str(version.as_str().into()));
        }
    }
}

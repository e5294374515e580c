//! The releases that pools and classes run on. They name none themselves, so the files around them are asked.

use std::collections::BTreeMap;

use super::installation;
use super::manifest::{Kind, Object};
use super::model::Pool;
use super::pairing::Fleet;
use crate::config::Tool;
use crate::dialect::{Input, Release};
use crate::releases;
use crate::source::{Sources, paths};
use crate::version::Version;

/// Each place where the repository records Karpenter or Kubernetes.
pub struct Records<'a> {
    input: &'a Input<'a>,
    installations: Vec<Release>,
}

/// What an edit, or a step of an upgrade, does to one tool.
#[derive(Clone, Copy)]
pub struct Move {
    pub tool: Tool,
    pub from: Option<Version>,
    pub to: Version,
}

impl<'a> Records<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let found = input.current.files.iter().flat_map(|&file| installation::read(file, input.sources));
        let release = |it: installation::Installation| Release {
            commands: Vec::from_iter(it.command.map(str::to_owned)),
            ..Release::new("karpenter", String::new(), Tool::Karpenter, it.version, it.span)
        };
        Self { input, installations: found.map(release).collect() }
    }

    /// The record of the object's cluster, or else the nearest of those that may be, unless two disagree.
    fn nearest(&self, tool: Tool, object: &Object, fleet: &Fleet) -> Option<&Release> {
        let (mut cluster, sources) = (fleet.cluster_of(object), self.input.sources);
        if cluster.is_empty() && tool == Tool::Karpenter {
            cluster.extend(self.nearest(Tool::Kubernetes, object, fleet).map(|host| host.cluster.as_str()));
        }
        let is_same_environment = |it: &Release| it.environment.is_some() && it.environment == object.environment;
        let may_serve = |it: &&Release| {
            is_same_environment(it) || it.cluster == cluster || cluster.is_empty() || it.cluster.is_empty()
        };
        let (directory, file) = (fleet.directory(object), &sources[sources.origin(object.root.span).file].path);
        let closeness = |record: &Release| {
            let shared = paths::shared_depth(&sources[sources.origin(record.span).file].path, directory);
            let is_named = !cluster.is_empty() && record.cluster == cluster;
            let is_filed_alike = record.is_named_by(object.environment.as_deref(), file, sources);
            (is_same_environment(record), is_named, shared, is_filed_alike)
        };
        let all = self.installations.iter().chain(self.input.releases).filter(|record| record.tool == tool);
        let candidates: Vec<_> = all.filter(may_serve).map(|record| (closeness(record), record)).collect();
        let best = candidates.iter().map(|&(closeness, _)| closeness).max()?;
        let nearest: Vec<_> = candidates.iter().filter(|(it, _)| *it == best).map(|&(_, record)| record).collect();
        let known = nearest.iter().copied().find(|record| record.version.is_some()).or(nearest.first().copied())?;
        nearest.iter().all(|record| record.version.is_none() || record.version == known.version).then_some(known)
    }

    /// The releases under each cluster's objects. Where those disagree, the oldest counts.
    pub fn releases(self, fleet: &Fleet) -> Vec<Release> {
        let mut found: BTreeMap<_, Release> = BTreeMap::new();
        let objects = fleet.manifests.iter().flat_map(|manifest| &manifest.objects);
        for object in objects.filter(|object| !object.is_patch && is_for_aws(object)) {
            // Karpenter joins the cluster that another dialect describes, unless their environments have other names.
            let cluster = self.nearest(Tool::Kubernetes, object, fleet);
            let host = cluster
                .filter(|it| it.environment.as_ref().zip(object.environment.as_ref()).is_none_or(|(a, b)| a == b));
            let own_version = cluster.filter(|_| host.is_none()).map(|record| (Tool::Kubernetes, Some(record)));
            for (tool, record) in
                own_version.into_iter().chain([(Tool::Karpenter, self.nearest(Tool::Karpenter, object, fleet))])
            {
                let release = Release {
                    dialect: host.map_or("karpenter", |host| host.dialect),
                    cluster: host.map_or_else(|| fleet.cluster_of(object), |host| host.cluster.clone()),
                    environment: host.map_or(&object.environment, |host| &host.environment).clone(),
                    tool,
                    version: record.and_then(|record| record.version),
                    edited_from: None,
                    root: record.and_then(|record| record.root.clone()),
                    span: record.map_or(object.name().span(), |record| record.span),
                    commands: self.commands(tool, record),
                };
                let key = (release.dialect, release.cluster.clone(), release.environment.clone(), tool);
                let age = |release: &Release| (release.version.is_none(), release.version);
                if found.get(&key).is_none_or(|known| age(&release) < age(known)) {
                    found.insert(key, release);
                }
            }
        }
        if found.is_empty() { named_by_file(self.installations, fleet.sources) } else { found.into_values().collect() }
    }

    /// Another dialect gives the commands for what it records.
    fn commands(&self, tool: Tool, record: Option<&Release>) -> Vec<String> {
        match (record, self.input.config.floors.get(tool)) {
            (Some(record), _) if record.dialect == "karpenter" => record.commands.clone(),
            (None, Some(to)) if tool == Tool::Karpenter => releases::karpenter::helm_commands(to, "kube-system"),
            _ => Vec::new(),
        }
    }

    /// What the edit, or this step of an upgrade, changes under the object.
    pub fn moves(&self, object: &Object, fleet: &Fleet) -> Vec<Move> {
        if !self.input.is_upgrade_step() {
            let tool = Tool::Kubernetes;
            let record = self.nearest(tool, object, fleet).filter(|_| is_for_aws(object));
            let edited = record.and_then(|record| record.edited_from.zip(record.version));
            return Vec::from_iter(edited.map(|(from, to)| Move { tool, from: Some(from), to }));
        }
        let of_tool = |tool| {
            let to = self.input.config.floors.get(tool)?;
            let recorded = self.nearest(tool, object, fleet).and_then(|record| record.version);
            let from = recorded.max(self.input.base_config.floors.get(tool));
            (from < Some(to) && is_for_aws(object)).then_some(Move { tool, from, to })
        };
        [Tool::Karpenter, Tool::Kubernetes].into_iter().filter_map(of_tool).collect()
    }
}

/// With no pool to name the cluster, the files tell several installations apart.
fn named_by_file(mut installations: Vec<Release>, sources: &Sources) -> Vec<Release> {
    if installations.len() > 1 {
        installations.iter_mut().for_each(|it| it.cluster = sources.display(&sources[it.span.file].path));
    }
    installations
}

/// EKS Auto Mode and the other providers have releases of their own.
fn is_for_aws(object: &Object) -> bool {
    Pool { object, class: None }.class_ref().child("kind").str().is_none_or(|kind| kind == Kind::Class.name())
}

//! The clusters of a root module, with what belongs to each.

use std::collections::HashSet;

use crate::dialects::terraform::cloud::{AKS_CLUSTER, Cloud, GKE_CLUSTER};
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::{Survey, aks, read};
use crate::dialects::terraform::value::Value;
use crate::dialects::terraform::{address, describe, effects};
use crate::source::Span;
use crate::version::Version;

pub struct Cluster {
    /// As in the ids of its groups.
    pub name: String,
    pub cloud: Cloud,
    pub span: Span,
    /// That of the control plane; where another root defines it, that of the newest group.
    pub version: Option<Value>,
    /// The versions of the groups that have one.
    pub group_versions: Vec<Value>,
    /// Of its resource, its groups, their templates and their module calls.
    addresses: HashSet<String>,
}

impl Cluster {
    pub fn owns(&self, name: &str) -> bool {
        address::prefixes(name).any(|around| self.addresses.contains(around))
    }

    fn add(&mut self, group: &Group) {
        self.group_versions.extend(kubernetes_version(&group.resource));
        self.addresses.extend([group.name.clone(), group.resource.address.clone()]);
        self.addresses.extend(describe::launcher(group).map(|template| template.address.clone()));
        self.addresses.extend(group.module.as_ref().map(|module| module.call.clone()));
    }
}

pub fn parsed(value: &Value) -> Option<Version> {
    Version::parse(&value.text().filter(|_| !value.is_sensitive)?)
}

/// The value that keeps a cluster or a group at a Kubernetes version, unless it is unknown or Terraform leaves it alone.
fn kubernetes_version(resource: &Resource) -> Option<Value> {
    let key = match (resource.kind.as_str(), Cloud::of(&resource.kind)) {
        (_, Cloud::Aws) => describe::version(resource).map(|_| "version")?,
        (AKS_CLUSTER, _) => aks::pool::cluster_version(resource).map(|_| "kubernetes_version")?,
        (GKE_CLUSTER, _) => "min_master_version",
        (_, Cloud::Aks) => "orchestrator_version",
        (_, Cloud::Gke) => "version",
    };
    resource.get(key).filter(|value| parsed(value).is_some() && !resource.lifecycle.ignores(key))
}

/// `root` stands for a name that is not known.
pub fn all(plan: &Plan, root: &str) -> Vec<Cluster> {
    let is_cluster = |resource: &&Resource| resource.kind == read::CLUSTER || resource.is_pool_cluster();
    let resources: Vec<&Resource> = plan.resources.values().map(|resource| &**resource).filter(is_cluster).collect();
    let mut clusters: Vec<Cluster> = resources.iter().map(|resource| defined(resource, plan, root)).collect();
    let survey = Survey::of(plan);
    for group in &plan.groups {
        let name = effects::id_of(group, root).cluster;
        let own = if group.cloud() == Cloud::Aws { survey.own_cluster(group) } else { group.cluster_resource(plan) };
        let by_resource = own.and_then(|own| resources.iter().position(|resource| resource.address == own.address));
        let is_only = group.cluster().is_none() && resources.len() == 1;
        match by_resource.or_else(|| clusters.iter().position(|cluster| cluster.name == name)).or(is_only.then_some(0))
        {
            Some(position) => clusters[position].add(group),
            // Nothing says that a bare Auto Scaling group holds Kubernetes nodes.
            None if group.cluster().is_none() && group.module.is_none() => {}
            None => {
                let (cloud, span) = (group.cloud(), group.resource.span);
                let (group_versions, addresses) = Default::default();
                let mut cluster = Cluster { name, cloud, span, version: None, group_versions, addresses };
                cluster.add(group);
                clusters.push(cluster);
            }
        }
    }
    for cluster in &mut clusters[resources.len()..] {
        cluster.version = cluster.group_versions.iter().max_by_key(|version| parsed(version)).cloned();
    }
    clusters
}

fn defined(resource: &Resource, plan: &Plan, root: &str) -> Cluster {
    let name = resource.get("name").filter(|name| !name.is_sensitive);
    let calls = plan.module_uses.iter().map(|call| &call.address);
    let call = calls.filter(|call| address::is_within(&resource.address, call));
    // The model of the GKE module keeps the version out of its cluster.
    let of_gke_module = || {
        let inputs = plan.module_inputs.get(resource.address.strip_suffix(&format!(".{GKE_CLUSTER}.primary"))?)?;
        inputs.get("kubernetes_version").filter(|version| parsed(version).is_some()).cloned()
    };
    Cluster {
        name: name.as_ref().and_then(Value::as_str).unwrap_or(root).to_owned(),
        cloud: Cloud::of(&resource.kind),
        span: resource.span,
        version: kubernetes_version(resource).or_else(of_gke_module),
        group_versions: Vec::new(),
        addresses: call.chain([&resource.address]).cloned().collect(),
    }
}

//! A plan with the indexes that spare each group a search through all the others.

use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use super::read::{self, CLUSTER};
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::effects::TEMPORARY_NAME;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::value::Value;

/// It derefs to the plan.
pub struct Survey<'a> {
    plan: &'a Plan,
    eks_clusters: Vec<&'a Rc<Resource>>,
    /// The first `aws_eks_addon` for the VPC CNI.
    pub vpc_cni: Option<&'a Resource>,
    /// By the address of each one's resource.
    by_address: HashMap<&'a str, &'a Group>,
    /// By the fingerprints of each one's name and temporary name.
    aks_pools: HashMap<u64, Vec<&'a Group>>,
}

impl Deref for Survey<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

impl<'a> Survey<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut aks_pools: HashMap<u64, Vec<&Group>> = HashMap::new();
        for pool in plan.groups_of(Cloud::Aks) {
            for name in ["name", TEMPORARY_NAME].into_iter().filter_map(|key| pool.resource.get(key)) {
                aks_pools.entry(name.fingerprint()).or_default().push(pool);
            }
        }
        let is_cni = |resource: &&Resource| {
            resource.kind == "aws_eks_addon" && resource.field().child("addon_name").str() == Some("vpc-cni")
        };
        Self {
            plan,
            eks_clusters: plan.resources.values().filter(|resource| resource.kind == CLUSTER).collect(),
            vpc_cni: plan.resources.values().map(|resource| &**resource).find(is_cni),
            by_address: plan.groups.iter().map(|group| (&*group.resource.address, group)).collect(),
            aks_pools,
        }
    }

    /// What `group`, of the next revision, was in this one.
    pub fn former_self(&self, group: &Group) -> Option<&'a Group> {
        self.by_address.get(&*group.resource.previous.as_ref()?.address).copied()
    }

    /// The AKS pools that have `name` as their `key`, which is `name` or [`TEMPORARY_NAME`], each with that value.
    pub fn aks_pools_with(&self, key: &str, name: &Value) -> impl Iterator<Item = (&'a Group, Value)> {
        let fingerprint = name.fingerprint();
        let pools = self.aks_pools.get(&fingerprint).into_iter().flatten();
        pools
            .filter_map(move |&pool| Some((pool, pool.resource.get(key).filter(|it| it.fingerprint() == fingerprint)?)))
    }

    /// The only EKS cluster that has this name.
    pub fn cluster_named(&self, name: &Value) -> Option<Rc<Resource>> {
        let has_name =
            |cluster: &Resource| cluster.get("name").is_some_and(|it| it.fingerprint() == name.fingerprint());
        let mut clusters = self.eks_clusters.iter().copied().filter(|cluster| has_name(cluster));
        clusters.next().filter(|_| clusters.next().is_none()).cloned()
    }

    /// The cluster that a managed group refers to or names.
    pub fn cluster(&self, group: &Group) -> Option<Rc<Resource>> {
        let name = group.resource.get("cluster_name")?;
        read::source_of_kind(&name, CLUSTER).or_else(|| self.cluster_named(&name))
    }

    /// The cluster that the group's module call makes, or else the one that the group names.
    pub fn own_cluster(&self, group: &Group) -> Option<Rc<Resource>> {
        group.module.as_ref().and_then(|module| module.cluster.clone()).or_else(|| self.cluster(group))
    }
}

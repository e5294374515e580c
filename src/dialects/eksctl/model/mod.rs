//! A ClusterConfig and its node groups, with eksctl's defaults. An answer is `None` when it is not certain.

mod family;
mod group;

pub use family::AmiFamily;
pub use group::{Group, Sizes, has_nvidia_gpu};

use crate::syntax::{Field, Node};
use crate::version::Version;

pub struct Cluster<'a> {
    pub root: Field<'a>,
    /// The entries of `nodeGroups`, then those of `managedNodeGroups`.
    pub groups: Vec<Group<'a>>,
}

impl<'a> Cluster<'a> {
    pub fn new(root: &'a Node) -> Self {
        let root = Field::new(root);
        let groups = |key, is_managed| {
            let entries = root.child(key).items().filter(|entry| entry.entries().next().is_some());
            entries.map(move |field| Group { field, is_managed })
        };
        Self { root, groups: groups("nodeGroups", false).chain(groups("managedNodeGroups", true)).collect() }
    }

    pub fn get(&self, path: &str) -> Field<'a> {
        self.root.get(path)
    }

    /// A switch that is off by default.
    pub fn is_on(&self, path: &str) -> Option<bool> {
        self.get(path).bool_or(false)
    }

    pub fn name(&self) -> Option<&'a str> {
        self.get("metadata.name").text()
    }

    pub fn title(&self) -> String {
        format!("ClusterConfig {}", self.name().unwrap_or_default())
    }

    pub fn region(&self) -> Option<&'a str> {
        self.get("metadata.region").text()
    }

    pub fn version_field(&self) -> Field<'a> {
        self.get("metadata.version")
    }

    /// The Kubernetes version, when it is pinned to a minor such as `1.34`.
    pub fn version(&self) -> Option<Version> {
        let minor = self.version_field().str()?.strip_prefix("1.")?;
        Some(Version::new(1, minor.parse().ok()?, 0))
    }

    /// Whether the file itself has the version. One that an upgrade supposes takes the place of `metadata`.
    pub fn pins_version(&self) -> bool {
        self.version().is_some() && self.version_field().key_span() != self.get("metadata").key_span()
    }

    /// The release of Karpenter that eksctl installs.
    pub fn karpenter(&self) -> Option<Version> {
        Version::parse(self.get("karpenter.version").str()?)
    }

    /// Whether eksctl creates the VPC.
    pub fn has_own_vpc(&self) -> Option<bool> {
        let given = ["vpc.id", "vpc.subnets.public", "vpc.subnets.private"].map(|path| self.get(path));
        match given.iter().any(|field| field.is_set() && !field.is_blank()) {
            true => Some(false),
            false => given.iter().all(|field| field.is_blank()).then_some(true),
        }
    }

    pub fn is_ipv6(&self) -> Option<bool> {
        let family = self.get("kubernetesNetworkConfig.ipFamily");
        if family.is_absent() { Some(false) } else { family.str().map(|name| name.eq_ignore_ascii_case("IPv6")) }
    }

    pub fn addon(&self, name: &str) -> Option<Field<'a>> {
        let is_named = |addon: &Field| addon.child("name").str().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.get("addons").items().find(is_named)
    }

    pub fn has_addon(&self, name: &str) -> Option<bool> {
        let addons = self.get("addons");
        let are_known = || addons.is_known_in_full() && addons.items().all(|addon| addon.child("name").is_set());
        if self.addon(name).is_some() { Some(true) } else { are_known().then_some(false) }
    }
}

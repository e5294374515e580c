//! A cluster and its groups, with the defaults that kOps gives them.

mod etcd;
mod network;
mod ranges;

use std::collections::HashSet;

pub use etcd::EtcdMember;
pub use ranges::{AddressRange, FIRST_FIXED_RANGE, LAST_DERIVED_RANGE, cidr, overlap};

use super::manifest::{Kind, Object};
use super::spotinst;
use crate::config::{Floors, Tool};
use crate::finding::GroupId;
use crate::source::{FileId, Sources, Span};
use crate::syntax::Field;
use crate::version::Version;

const CLOUDS: &str = "alicloud aws azure baremetal digitalocean gce hetzner linode metal openstack scaleway vsphere";

/// A Cluster object with its groups, or groups whose Cluster is not at hand.
pub struct Cluster<'a> {
    pub object: Option<&'a Object>,
    /// Unknown when there is no Cluster object.
    pub spec: Field<'a>,
    pub groups: Vec<Group<'a>>,
    pub credentials: Vec<&'a Object>,
    /// A file nearby could not be read, and may hold more groups.
    pub has_unreadable_files: bool,
    /// The file whose settings apply: the Cluster's, or else the first group's.
    pub file: FileId,
    /// The Kubernetes that a step of an upgrade supposes in place of the written one.
    pub raised_kubernetes: Option<Version>,
    /// Its labels or its `cloudConfig` suggest Spotinst.
    pub has_spotinst_sign: bool,
    // The rules of every group ask for these, so they are looked up once.
    cloud: Option<&'a str>,
    written_kubernetes: Option<Version>,
}

impl<'a> Cluster<'a> {
    pub fn new(object: &'a Object, floors: Floors) -> Self {
        let cluster = Self { object: Some(object), spec: object.spec(), ..Self::missing(object) };
        let written_kubernetes = cluster.kubernetes_field().str().and_then(Version::parse);
        let cloud_config = cluster.spec.child("cloudConfig");
        Self {
            raised_kubernetes: written_kubernetes.and_then(|written| floors.raise(Tool::Kubernetes, written)),
            has_spotinst_sign: spotinst::labels(cluster.labels()).next().is_some()
                || ["spotinstProduct", "spotinstOrientation"].iter().any(|key| cloud_config.child(key).is_set()),
            cloud: cluster.spec.child("cloudProvider").text(),
            written_kubernetes,
            ..cluster
        }
    }

    pub fn missing(first_member: &'a Object) -> Self {
        Self {
            object: None,
            spec: Field::unknown(first_member.field().span()),
            groups: Vec::new(),
            credentials: Vec::new(),
            has_unreadable_files: false,
            file: first_member.file(),
            raised_kubernetes: None,
            has_spotinst_sign: false,
            cloud: None,
            written_kubernetes: None,
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = &'a Object> {
        let groups = self.groups.iter().map(|group| group.object);
        self.object.into_iter().chain(groups).chain(self.credentials.iter().copied())
    }

    /// The groups that are checked. One that several branches of a template print is one group.
    pub fn counted_groups(&self, sources: &Sources) -> Vec<&Group<'a>> {
        let mut seen = HashSet::new();
        let groups = self.groups.iter().filter(|group| group.object.is_checkable);
        groups.filter(|group| !group.object.is_optional || seen.insert(group.object.written_name(sources))).collect()
    }

    /// The Cluster's name, or else the one that its groups' labels give.
    pub fn name(&self) -> Option<&'a str> {
        let own = self.object.and_then(|object| object.name().text());
        own.or_else(|| self.objects().find_map(|object| object.cluster_label().text()))
    }

    /// The Cluster's name, or else that of its first group.
    pub fn name_span(&self) -> Span {
        self.objects().next().map_or(self.spec.span(), |object| object.name().span())
    }

    /// The environment that its templates were rendered for.
    pub fn environment(&self, sources: &Sources) -> Option<String> {
        self.objects().find_map(|object| sources[object.file()].environment.clone())
    }

    /// Whether the groups at hand are likely all that the cluster has. Repositories often keep only some.
    pub fn has_all_groups(&self) -> bool {
        let has = |role| self.groups.iter().any(|group| group.role == Some(role));
        let is_readable = |group: &Group| group.name().is_some() && group.role.is_some();
        self.object.is_some()
            && !self.has_unreadable_files
            && has(Role::ControlPlane)
            && self.groups.iter().all(is_readable)
    }

    /// A Cluster with neither a name nor etcd is a part that some script completes, and so are its groups.
    pub fn is_fragment(&self) -> bool {
        self.object.is_some_and(|object| object.name().is_blank()) && self.spec.child("etcdClusters").is_absent()
    }

    pub fn id_of(&self, group: &Group) -> GroupId {
        GroupId::new(self.name().unwrap_or_default(), group.name().unwrap_or_default())
    }

    /// `spec.kubernetesVersion`, which has the same place in every API version.
    pub fn kubernetes_field(&self) -> Field<'a> {
        self.object.map_or(self.spec, |object| object.field().get("spec.kubernetesVersion"))
    }

    pub fn kubernetes(&self) -> Option<Version> {
        self.raised_kubernetes.or(self.written_kubernetes)
    }

    pub fn written_kubernetes(&self) -> Option<Version> {
        self.written_kubernetes
    }

    /// `metadata.labels`.
    pub fn labels(&self) -> Field<'a> {
        self.object.map_or(self.spec, |object| object.field().get("metadata.labels"))
    }

    /// Whether `cloudProvider` names a cloud that no kOps has had.
    pub fn has_unknown_cloud(&self) -> bool {
        self.cloud().is_some_and(|cloud| !CLOUDS.split(' ').any(|known| known == cloud))
    }

    /// Such as `aws` or `gce`.
    pub fn cloud(&self) -> Option<&'a str> {
        self.cloud
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    ControlPlane,
    ApiServer,
    Node,
    Bastion,
}

impl Role {
    /// `None` when it is missing, invalid or unknown, as in any object but a group.
    pub fn of(object: &Object) -> Option<Self> {
        match object.spec().child("role").str().filter(|_| object.kind == Some(Kind::InstanceGroup))? {
            "Master" | "ControlPlane" => Some(Self::ControlPlane),
            "APIServer" => Some(Self::ApiServer),
            "Node" => Some(Self::Node),
            "Bastion" => Some(Self::Bastion),
            _ => None,
        }
    }
}

pub struct Group<'a> {
    pub object: &'a Object,
    pub spec: Field<'a>,
    /// `spec.mixedInstancesPolicy`.
    pub policy: Field<'a>,
    pub role: Option<Role>,
    /// `metadata.labels` has a key of Spotinst's.
    pub has_spotinst_label: bool,
    // Many rules ask for these, so they are looked up once.
    is_karpenter: bool,
    may_be_karpenter: bool,
    min_size: Option<i64>,
    max_size: Option<i64>,
}

impl<'a> Group<'a> {
    pub fn new(object: &'a Object) -> Self {
        let spec = object.spec();
        let role = Role::of(object);
        let manager = spec.child("manager");
        let is_karpenter = manager.str() == Some("Karpenter");
        let may_be_karpenter = is_karpenter || manager.hole().is_some();
        let size = |key| match role {
            Some(Role::ControlPlane | Role::Bastion) => spec.child(key).int_or(1),
            Some(_) if !may_be_karpenter => spec.child(key).int_or(2),
            _ => spec.child(key).int(),
        };
        Self {
            object,
            spec,
            policy: spec.child("mixedInstancesPolicy"),
            role,
            has_spotinst_label: spotinst::labels(object.field().get("metadata.labels")).next().is_some(),
            is_karpenter,
            may_be_karpenter,
            min_size: size("minSize"),
            max_size: size("maxSize"),
        }
    }

    pub fn name(&self) -> Option<&'a str> {
        self.object.name().text()
    }

    /// `metadata.labels`.
    pub fn labels(&self) -> Field<'a> {
        self.object.field().get("metadata.labels")
    }

    pub fn is_karpenter(&self) -> bool {
        self.is_karpenter
    }

    pub fn may_be_karpenter(&self) -> bool {
        self.may_be_karpenter
    }

    /// After defaults. A Karpenter group has none.
    pub fn min_size(&self) -> Option<i64> {
        self.min_size
    }

    pub fn max_size(&self) -> Option<i64> {
        self.max_size
    }

    /// The field that makes the group run spot instances, if one does.
    pub fn spot_setting(&self) -> Option<Field<'a>> {
        if self.policy.is_absent() {
            return Some(self.spec.child("maxPrice")).filter(|price| price.text().is_some());
        }
        let share = self.policy.child("onDemandAboveBase");
        let base = self.policy.child("onDemandBase").int_or(0)?;
        (share.int()? < 100 && self.max_size().is_none_or(|max| base < max)).then_some(share)
    }

    /// Whether the image is Canonical's own, as kOps's default is.
    pub fn has_stock_ubuntu(&self) -> bool {
        let image = self.spec.child("image");
        image.is_blank() || image.text().is_some_and(crate::aws::is_stock_ubuntu)
    }
}

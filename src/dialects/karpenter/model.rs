//! Pools and classes as the rules see them.

use super::manifest::{AWS_GROUP, Kind, Object};
use crate::syntax::Field;

/// A v1 NodePool, of any provider.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub object: &'a Object,
    /// The EC2NodeClass that it names, when that is at hand and there is no doubt which it is.
    pub class: Option<Class<'a>>,
}

impl<'a> Pool<'a> {
    pub fn spec(&self) -> Field<'a> {
        self.object.spec()
    }

    /// `spec.template.spec`.
    pub fn node_spec(&self) -> Field<'a> {
        self.spec().get("template.spec")
    }

    /// The labels that its nodes get.
    pub fn labels(&self) -> Field<'a> {
        self.spec().get("template.metadata.labels")
    }

    pub fn requirements(&self) -> Field<'a> {
        self.node_spec().child("requirements")
    }

    /// The items of `taints` and `startupTaints`.
    pub fn taints(&self) -> impl Iterator<Item = Field<'a>> + Clone + use<'a> {
        self.node_spec().child("taints").items().chain(self.node_spec().child("startupTaints").items())
    }

    pub fn class_ref(&self) -> Field<'a> {
        self.node_spec().child("nodeClassRef")
    }

    /// Whether it is known to use an EC2NodeClass, and not EKS Auto Mode or another provider.
    pub fn is_aws(&self) -> bool {
        let part = |key| self.class_ref().child(key).str();
        part("group") == Some(AWS_GROUP) && part("kind") == Some(Kind::Class.name())
    }
}

/// A v1 EC2NodeClass.
#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub object: &'a Object,
}

/// Each `amiFamily` that an alias can name. The alias spells it in lower case.
pub const ALIASED_FAMILIES: [&str; 6] = ["AL2", "AL2023", "Bottlerocket", "Windows2019", "Windows2022", "Windows2025"];

impl<'a> Class<'a> {
    /// The cluster's name, which by convention is the discovery tag of its subnets.
    pub fn cluster(&self) -> Option<&'a str> {
        let mut terms = self.spec().child("subnetSelectorTerms").items();
        terms.find_map(|term| term.child("tags").child("karpenter.sh/discovery").text())
    }

    pub fn spec(&self) -> Field<'a> {
        self.object.spec()
    }

    /// The `alias` of the AMI term that has one, such as `al2023@latest`.
    pub fn alias(&self) -> Option<Field<'a>> {
        self.spec().child("amiSelectorTerms").items().map(|term| term.child("alias")).find(|alias| !alias.is_absent())
    }

    /// The alias's family, spelt as `amiFamily` spells it.
    pub fn alias_family(&self) -> Option<&'static str> {
        let (family, _) = self.alias()?.str()?.split_once('@')?;
        ALIASED_FAMILIES.into_iter().find(|known| known.to_ascii_lowercase() == family)
    }

    /// `amiFamily`, or else the alias's.
    pub fn family(&self) -> Option<&'a str> {
        let written = self.spec().child("amiFamily");
        if written.is_absent() { self.alias_family() } else { written.text() }
    }

    pub fn is_windows(&self) -> bool {
        self.family().is_some_and(|family| family.starts_with("Windows"))
    }
}

//! An entry of `nodeGroups` or `managedNodeGroups`.

use super::{AmiFamily, Os};
use crate::source::Span;
use crate::syntax::Field;

const DEFAULT_TYPE: &str = "m5.large";
const DEFAULT_SIZE: i64 = 2;

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub field: Field<'a>,
    pub is_managed: bool,
}

/// After defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    pub min: i64,
    pub max: i64,
    pub desired: i64,
}

impl<'a> Group<'a> {
    pub fn get(&self, path: &str) -> Field<'a> {
        self.field.get(path)
    }

    /// A switch that is off by default.
    pub fn is_on(&self, path: &str) -> Option<bool> {
        self.get(path).bool_or(false)
    }

    pub fn name(&self) -> Option<&'a str> {
        self.get("name").text()
    }

    /// What to underline for the group as a whole.
    pub fn span(&self) -> Span {
        self.get("name").span()
    }

    /// The list of types, whether or not it is written.
    pub fn type_list(&self) -> Field<'a> {
        self.get(if self.is_managed { "instanceTypes" } else { "instancesDistribution.instanceTypes" })
    }

    /// The instance types that are written: the list's, or else `instanceType`. Some may be unknown.
    pub fn type_fields(&self) -> Vec<Field<'a>> {
        let single = self.get("instanceType");
        match self.type_list() {
            list if !list.is_blank() => list.items().collect(),
            _ if single.is_blank() || single.str() == Some("mixed") => Vec::new(),
            _ => vec![single],
        }
    }

    /// Every instance type after defaults. `None` when a selector or a launch template supplies them.
    pub fn types(&self) -> Option<Vec<&'a str>> {
        let written = self.type_fields();
        if !written.is_empty() {
            return written.into_iter().map(Field::text).collect();
        }
        let sources = ["instanceType", "instanceTypes", "instancesDistribution", "instanceSelector", "launchTemplate"];
        sources.iter().all(|key| self.get(key).is_blank()).then(|| vec![DEFAULT_TYPE])
    }

    /// Whether `ami` names an image, where `auto` and `auto-ssm` only say how to find one.
    pub fn has_custom_ami(&self) -> Option<bool> {
        let ami = self.get("ami");
        if ami.is_blank() { Some(false) } else { ami.str().map(|ami| ami.starts_with("ami-")) }
    }

    /// `None` too for a name that eksctl refuses, and for an `ami` without a family.
    pub fn family(&self) -> Option<AmiFamily> {
        match self.get("amiFamily") {
            family if family.is_blank() => self.get("ami").is_blank().then_some(AmiFamily::DEFAULT),
            family => AmiFamily::named(family.str()?),
        }
    }

    pub fn os(&self) -> Option<Os> {
        self.family().map(|family| family.os)
    }

    pub fn sizes(&self) -> Option<Sizes> {
        let desired = self.get("desiredCapacity");
        let min = self.get("minSize").int_or(desired.int_or(DEFAULT_SIZE)?)?;
        let desired = desired.int_or(min)?;
        let max = self.get("maxSize").int_or(if self.is_managed && desired == 0 { 1 } else { desired })?;
        Some(Sizes { min, max, desired })
    }

    /// Giving a key turns SSH on, unless `allow` is false.
    pub fn has_ssh(&self) -> Option<bool> {
        let ssh = self.get("ssh");
        let keys = ["publicKeyName", "publicKeyPath", "publicKey"].map(|key| ssh.child(key));
        match ssh.child("allow") {
            allow if !allow.is_absent() => allow.bool(),
            _ if keys.iter().any(|key| key.text().is_some()) => Some(true),
            _ => keys.iter().all(|key| key.is_blank()).then_some(false),
        }
    }
}

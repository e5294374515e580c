//! An entry of `nodeGroups` or `managedNodeGroups`.

use super::AmiFamily;
use crate::aws::{self, InstanceType, OsFamily};
use crate::source::Span;
use crate::syntax::{Field, Value};

const DEFAULT_TYPE: &str = "m5.large";
const DEFAULT_SIZE: i64 = 2;

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub field: Field<'a>,
    pub is_managed: bool,
}

/// After defaults.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub min: i64,
    pub max: i64,
    pub desired: i64,
}

/// A taint in either of its forms. A part is empty when it is absent, and `None` when it is unknown.
pub struct Taint<'a> {
    pub key: Option<&'a str>,
    pub value: Option<&'a str>,
    pub effect: Option<&'a str>,
    /// Of the key, the value and the effect.
    pub spans: [Span; 3],
}

impl<'a> Group<'a> {
    pub fn kind(&self) -> &'static str {
        if self.is_managed { "ManagedNodeGroup" } else { "NodeGroup" }
    }

    pub fn list_key(&self) -> &'static str {
        if self.is_managed { "managedNodeGroups" } else { "nodeGroups" }
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind(), self.name().unwrap_or_default())
    }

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

    /// The types that are written, with their facts. `None` unless iglint has those of each.
    pub fn type_facts(&self) -> Option<Vec<(Field<'a>, InstanceType)>> {
        self.type_fields().into_iter().map(|field| Some((field, aws::instance_type(field.str()?)?))).collect()
    }

    /// Whether eksctl certainly chooses the image, by the family.
    pub fn has_stock_image(&self) -> bool {
        self.has_custom_ami() == Some(false) && self.get("launchTemplate").is_absent()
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

    pub fn os(&self) -> Option<OsFamily> {
        self.family().map(|family| family.os)
    }

    pub fn sizes(&self) -> Option<Sizes> {
        let desired = self.get("desiredCapacity");
        let min = self.get("minSize").int_or(desired.int_or(DEFAULT_SIZE)?)?;
        let desired = desired.int_or(min)?;
        let max = self.get("maxSize").int_or(if self.is_managed && desired == 0 { 1 } else { desired })?;
        Some(Sizes { min, max, desired })
    }

    /// A self-managed group may have a map of `key: value:Effect` in place of the list.
    pub fn taints(&self) -> Vec<Taint<'a>> {
        let listed = self.get("taints").items().map(|item| {
            let parts = ["key", "value", "effect"].map(|key| item.child(key));
            let [key, value, effect] = parts.map(|part| if part.is_absent() { Some("") } else { part.str() });
            Taint { key, value, effect, spans: parts.map(Field::span) }
        });
        let mapped = self.get("taints").entries().map(|entry| {
            let text = if entry.is_absent() { Some("") } else { entry.str() };
            let (value, effect) = text.map(|text| text.split_once(':').unwrap_or(("", text))).unzip();
            Taint { key: Some(entry.key()), value, effect, spans: [entry.key_span(), entry.span(), entry.span()] }
        });
        listed.chain(mapped).collect()
    }

    /// The part of `taints` that is in neither form.
    pub fn undecodable_taints(&self) -> Option<Field<'a>> {
        let taints = self.get("taints");
        let is_scalar = |field: &Field| field.node().is_some_and(|node| !node.is_collection());
        let is_not_text = |field: &Field| field.node().is_some_and(|node| !matches!(node.value, Value::Str(_)));
        Some(taints).filter(is_scalar).or_else(|| taints.entries().find(is_not_text))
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

pub fn has_nvidia_gpu(facts: &InstanceType) -> bool {
    facts.gpu_maker == Some("NVIDIA")
}

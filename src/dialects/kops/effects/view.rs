//! One revision's settings as one group sees them: after overrides and defaults.

use serde_json::Value as Json;

use super::settings::{CLUSTER, PRESENT, Setting, Settings};
use super::tables::{self, Route, Row};
use crate::dialects::kops::context::Context;
use crate::dialects::kops::model::{Cluster, Group, Role};

const CONTROL_PLANE_KUBELET: &str = "Cluster.masterKubelet";

/// Settings that can be written in several places, the strongest first. The tables use the first name.
const LAYERS: [&[&str]; 6] = [
    &["nodeLabels", "kubelet.nodeLabels", "Cluster.masterKubelet.nodeLabels", "Cluster.kubelet.nodeLabels"],
    &["kubelet", CONTROL_PLANE_KUBELET, "Cluster.kubelet"],
    &["containerd", "Cluster.containerd"],
    &["cloudLabels", "Cluster.cloudLabels"],
    &["updatePolicy", "Cluster.updatePolicy"],
    &["warmPool", "Cluster.warmPool"],
];

pub struct View<'a> {
    pub cluster: &'a Cluster<'a>,
    pub group: &'a Group<'a>,
    pub of_cluster: &'a Settings<'a>,
    pub of_group: Settings<'a>,
    /// Whether any group of the cluster runs Flatcar.
    pub has_flatcar: bool,
    pub cx: &'a Context<'a>,
}

impl<'a> View<'a> {
    pub fn settings_with(&self, key: &str) -> &Settings<'a> {
        if key.starts_with(CLUSTER) { self.of_cluster } else { &self.of_group }
    }

    /// What is written at exactly this key, if that place applies to the group.
    pub fn written(&self, key: &str) -> Option<&Setting<'a>> {
        let applies = !key.starts_with(CONTROL_PLANE_KUBELET) || self.group.role == Some(Role::ControlPlane);
        self.settings_with(key).get(key).filter(|_| applies)
    }

    /// The key that gives the group its value for `key`.
    pub fn source(&self, key: &str) -> Option<String> {
        places(key).into_iter().find(|place| self.written(place).is_some())
    }

    /// The value in force, or null.
    pub fn value(&self, key: &str) -> Json {
        let written = self.source(key).and_then(|place| self.written(&place)?.value.clone());
        written.unwrap_or_else(|| self.default(key))
    }

    pub fn default(&self, key: &str) -> Json {
        let default = tables::defaults(&table_key(key)).iter().find(|default| self.holds(default.when));
        match default.map(|default| &default.value) {
            Some(Json::String(text)) => self.fill_in(text).map_or(Json::Null, Json::from),
            other => other.cloned().unwrap_or_default(),
        }
    }

    /// A default's text with each `<name>` replaced, if all are known.
    fn fill_in(&self, text: &str) -> Option<String> {
        let placeholder = text.split_once('<').and_then(|(start, rest)| Some((start, rest.split_once('>')?)));
        let Some((start, (name, rest))) = placeholder else { return Some(text.to_owned()) };
        let value = match name {
            "cluster" => self.cluster.name()?.to_owned(),
            "kubernetes" => self.value("Cluster.kubernetesVersion").as_str()?.trim_start_matches('v').to_owned(),
            _ => self.value(name).as_str()?.to_owned(),
        };
        Some(format!("{start}{value}{}", self.fill_in(rest)?))
    }

    /// The row that says how `key` reaches the group, if it does.
    pub fn row(&self, key: &str) -> Option<&'static Row> {
        let has_no_kubelet = self.group.role == Some(Role::Bastion);
        let row = tables::rows(&table_key(key)).into_iter().find(|row| self.holds(row.when))?;
        (!has_no_kubelet || !matches!(row.route, Route::Boot | Route::AddOn)).then_some(row)
    }

    /// AWS, unless the Cluster says otherwise.
    pub fn cloud(&self) -> &'a str {
        self.cluster.cloud().unwrap_or("aws")
    }

    /// Whether every term of a table's condition is true.
    pub fn holds(&self, condition: &'static str) -> bool {
        condition.split_whitespace().all(|term| match term.strip_prefix('!') {
            Some(term) => !self.is_true(term),
            None => self.is_true(term),
        })
    }

    fn is_true(&self, term: &'static str) -> bool {
        let Some((name, choices)) = term.split_once('=') else {
            return match term {
                "gossip" => self.uses_gossip(),
                "ipv6" => self.value("Cluster.nonMasqueradeCIDR").as_str().is_some_and(|range| range.contains(':')),
                "flatcar" => self.has_flatcar,
                "pool" => self.holds("manager=Karpenter cloud=aws kops=1.36.."),
                _ => !matches!(self.value(term), Json::Null | Json::Bool(false)),
            };
        };
        choices.split('|').any(|choice| match name {
            "kops" => self.cx.kops().is_in(choice),
            "kubernetes" => self.cluster.kubernetes().unwrap_or(self.cx.kops()).is_in(choice),
            "cloud" => self.cloud() == choice,
            "flag" => self.cx.tool.feature_flag(choice) == Some(true),
            "is" => match self.group.role {
                Some(Role::ControlPlane) => matches!(choice, "control-plane" | "api"),
                Some(Role::ApiServer) => choice == "api",
                Some(Role::Bastion) => choice == "bastion",
                Some(Role::Node) | None => choice == "node",
            },
            _ => match self.value(name) {
                Json::String(text) => text == choice,
                other => choice.parse::<Json>().is_ok_and(|choice| choice == other),
            },
        })
    }

    fn uses_gossip(&self) -> bool {
        self.cluster.name().is_some_and(|name| name.ends_with(".k8s.local"))
            && self.value("Cluster.topology.dns.type") != "None"
    }
}

/// Every key that can set the same thing as `key`, the strongest first.
fn places(key: &str) -> Vec<String> {
    let below = |place: &&str| key.strip_prefix(place).filter(|s| s.is_empty() || s.starts_with('.') || *s == PRESENT);
    let layered = LAYERS.iter().find_map(|layers| Some((layers, layers.iter().find_map(below)?)));
    match layered {
        Some((layers, rest)) => layers.iter().map(|place| format!("{place}{rest}")).collect(),
        None => vec![key.to_owned()],
    }
}

pub fn table_key(key: &str) -> String {
    places(key).swap_remove(0)
}

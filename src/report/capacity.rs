//! Capacity and cost as `list` and `diff` both show them.

use serde_json::{Value, json};

use crate::aws::PRICE_BASIS;
use crate::finding::GroupId;
use crate::fleet::{Bounds, Capacity, Member, hundredths};

/// One of the four measures of a group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Nodes,
    Vcpus,
    Memory,
    Cost,
}

impl Figure {
    pub const ALL: [Self; 4] = [Self::Nodes, Self::Vcpus, Self::Memory, Self::Cost];

    pub fn of(self, capacity: &Capacity) -> Bounds {
        match self {
            Self::Nodes => capacity.nodes,
            Self::Vcpus => capacity.vcpus,
            Self::Memory => capacity.memory_gib,
            Self::Cost => capacity.monthly_usd,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::Vcpus => "vCPUs",
            Self::Memory => "memory",
            Self::Cost => "cost",
        }
    }

    /// "1,024", "0.5" or "$70".
    pub fn amount(self, value: f64) -> String {
        match self {
            Self::Cost => format!("${}", with_commas(value.round())),
            _ => with_commas(value),
        }
    }
}

/// The four keys, as the JSON of `list` and `diff` has them.
#[derive(serde::Serialize)]
pub struct Figures {
    nodes: Ends,
    vcpus: Ends,
    memory_gib: Ends,
    monthly_usd: Ends,
}

#[derive(serde::Serialize)]
struct Ends {
    min: Value,
    max: Value,
}

impl From<Capacity> for Figures {
    fn from(capacity: Capacity) -> Self {
        let ends = |Bounds { min, max }| Ends { min: number(min), max: number(max) };
        let [nodes, vcpus, memory_gib, monthly_usd] = Figure::ALL.map(|figure| ends(figure.of(&capacity)));
        Self { nodes, vcpus, memory_gib, monthly_usd }
    }
}

/// A whole number is printed without a fraction.
pub fn number(value: Option<f64>) -> Value {
    match value.map(hundredths) {
        Some(whole) if whole == whole as i64 as f64 => json!(whole as i64),
        other => json!(other),
    }
}

fn with_commas(value: f64) -> String {
    let mut text = hundredths(value).to_string();
    let sign = usize::from(text.starts_with('-'));
    let mut end = text.find('.').unwrap_or(text.len());
    while end > sign + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// The dialect, the cluster's name and the environment, which together tell one cluster from another.
pub type ClusterKey<'a> = (&'a str, &'a str, Option<&'a str>);

pub fn cluster_key<'a>(dialect: &'a str, id: &'a GroupId) -> ClusterKey<'a> {
    (dialect, &id.cluster, id.environment.as_deref())
}

pub fn is_spot(member: &Member) -> bool {
    member.spot.get().is_some_and(|spot| spot.value)
}

pub fn machine_types(member: &Member) -> Option<Vec<&str>> {
    member.machine_types.get().map(|types| types.value.iter().map(|name| name.value.as_str()).collect())
}

/// What every output that shows a cost says about it.
pub fn estimate_note() -> String {
    format!("Costs are estimates for the machines alone, from {PRICE_BASIS}.")
}

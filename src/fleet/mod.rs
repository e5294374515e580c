//! Every node group with its effective values, for `iglint list`, for capacity in `iglint diff` and for policies.

mod capacity;
mod fields;
mod machine;

pub use capacity::{Bounds, Capacity, hundredths};
use compact_str::CompactString;
pub use machine::Machine;

use crate::finding::GroupId;
use crate::group::{Known, Pair, Taint, Text};
use crate::source::Span;

/// One group in one environment, as it would run: with what it inherits, and with its tool's defaults.
pub struct Member {
    pub dialect: &'static str,
    /// The same as that of the group's `Impact`.
    pub id: GroupId,
    /// Where it is defined.
    pub span: Span,
    pub cloud: Cloud,
    /// As kOps spells it: `Node`, `ControlPlane`, `APIServer` or `Bastion`.
    pub role: Known<CompactString>,
    /// The version that its nodes run.
    pub kubernetes: Known<CompactString>,
    /// The image, or else the family or type of image, as the user names it.
    pub image: Known<CompactString>,
    /// Unset where the group chooses by requirements that name no types.
    pub machine_types: Known<Vec<Text>>,
    /// Whether any of its nodes may be spot machines.
    pub spot: Known<bool>,
    /// The fewest and the most nodes, over all zones.
    pub min: Known<i64>,
    pub max: Known<i64>,
    /// A Karpenter pool has these instead of a most.
    pub vcpu_limit: Known<f64>,
    pub memory_limit_gib: Known<f64>,
    /// Those on the group or on its instances.
    pub tags: Entries,
    pub instance_tags: Entries,
    pub labels: Entries,
    pub taints: Known<Vec<Taint>>,
    /// Whether the metadata service refuses requests without a token.
    pub imdsv2: Known<bool>,
    pub public_ip: Known<bool>,
    pub volumes: Known<Vec<Disk>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    Aws,
    Google,
    Other,
}

/// Tags or labels. Of two with one key, the later counts.
pub struct Entries {
    /// Where the user would add one.
    pub span: Span,
    pub items: Vec<Pair>,
    /// False if a value that is not known may add more.
    pub is_complete: bool,
}

pub struct Disk {
    pub span: Span,
    pub is_root: bool,
    pub kind: Known<CompactString>,
    pub size_gib: Known<i64>,
    pub encrypted: Known<bool>,
}

impl Member {
    /// A group of which nothing more is known.
    pub fn new(dialect: &'static str, id: GroupId, span: Span, cloud: Cloud) -> Self {
        let unknown = || Entries { span, items: Vec::new(), is_complete: false };
        Self {
            dialect,
            id,
            span,
            cloud,
            role: Known::Unset.or(span, "Node"),
            kubernetes: Known::Unknown,
            image: Known::Unknown,
            machine_types: Known::Unknown,
            spot: Known::Unknown,
            min: Known::Unknown,
            max: Known::Unknown,
            vcpu_limit: Known::Unset,
            memory_limit_gib: Known::Unset,
            tags: unknown(),
            instance_tags: unknown(),
            labels: unknown(),
            taints: Known::Unknown,
            imdsv2: Known::Unknown,
            public_ip: Known::Unknown,
            volumes: Known::Unknown,
        }
    }
}

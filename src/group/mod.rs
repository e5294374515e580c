//! A node group as every dialect describes it, and the checks that hold whichever tool makes it.

mod aws;
mod checks;
mod setting;
mod user_data;

pub use aws::{AwsGroup, Cni, GpuDriver, Image, MetadataTags, SpotCap, Tags, UserData, Volume};
pub use checks::{Check, pages, rules, volume_faults};
pub use setting::{Known, Pair, Setting, Text};
pub use user_data::{Boot, Form, Part};

use crate::version::Version;

/// What the tool would ask for, with its defaults. A setting that it drops is left out.
#[derive(Default)]
pub struct NodeGroup {
    pub kind: GroupKind,
    /// That of the nodes, where the group has a version of its own.
    pub kubernetes: Option<Setting<Version>>,
    /// That of the cluster.
    pub control_plane: Option<Setting<Version>>,
    pub min: Known<i64>,
    pub desired: Known<i64>,
    pub max: Known<i64>,
    pub machine_types: Vec<Text>,
    pub labels: Vec<Label>,
    pub taints: Vec<Taint>,
    /// `None` on another cloud, so that nothing about AWS is reported there.
    pub aws: Option<AwsGroup>,
    /// How the tool fails when the cloud refuses a setting.
    pub late_failure: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GroupKind {
    EksManaged,
    Karpenter,
    /// Machines that the tool runs without a managed service, as in an Auto Scaling group.
    SelfManaged,
    /// No group, but the settings that groups take from an EKS cluster. They are checked once, even with no group.
    EksCluster,
    /// The same for any other holder, such as a launch template.
    #[default]
    Shared,
}

pub struct Label {
    pub pair: Pair,
    /// What happens if it is malformed.
    pub consequence: &'static str,
}

/// A part is `None` when it is unknown.
pub struct Taint {
    pub key: Option<Text>,
    pub value: Option<Text>,
    /// As Kubernetes spells it.
    pub effect: Option<Text>,
    /// What happens if it is malformed.
    pub consequence: &'static str,
}

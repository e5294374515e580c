//! The eksctl rules. Each is a page in `rules/eksctl`, a function, and a line in [`RULES`].

mod addons;
mod constraints;
mod counts;
mod decoding;
mod edits;
mod fields;
mod groups;
mod iam;
mod images;
mod traps;

/// What most rules need.
mod prelude {
    pub(super) use crate::aws::OsFamily;
    pub(super) use crate::dialects::eksctl::model::{Cluster, Group, has_nvidia_gpu};
    pub(super) use crate::finding::{Finding, Severity};
    pub(super) use crate::syntax::Field;
    pub(super) use crate::text::{self, code};
}

use prelude::*;

use super::edit::ClusterEdit;
use super::manifest::{Config, Manifest};
use crate::finding::{page, rules};
use crate::impact::{Effect, EffectRules};
use crate::source::Sources;

const UNLOADABLE: &str = "eksctl cannot load the file, so every eksctl command that reads it fails";
pub const LATE: &str = "eksctl does not check this first, so `create cluster` fails after building the control plane";
pub const REFUSED: &str = "eksctl refuses the file before it creates anything";
const ONLY_CREATION: &str =
    "`eksctl create cluster` refuses the file; commands that work on an existing cluster accept it";

/// Whether a setting is written, and neither empty nor `false`.
fn is_in_use(field: &Field) -> bool {
    field.is_set() && !field.is_blank() && field.bool() != Some(false)
}

pub type Rule = crate::finding::Rule<Check>;

/// What a rule is called for.
pub enum Check {
    /// Each file.
    File(fn(&Manifest, &Sources, &mut Vec<Finding>)),
    /// Each ClusterConfig, with what decoding found.
    Document(fn(&Config, &Sources, &mut Vec<Finding>)),
    /// Each ClusterConfig.
    Cluster(fn(&Cluster, &mut Vec<Finding>)),
    /// Each node group, managed or not.
    Group(fn(&Group, &Cluster, &mut Vec<Finding>)),
    /// Each file that is edited, new or gone.
    Edit(fn(&ClusterEdit, &mut Vec<Finding>)),
}

/// What eksctl refuses, and then what it lets through.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [RULES, constraints::RULES, traps::RULES].into_iter().flatten()
}

/// The rules that report effects. They have no function of their own.
pub static EFFECT_RULES: &EffectRules = &[
    (Effect::Ignored, page!("eksctl/edit-ignored", Edit)),
    (Effect::Roll, page!("eksctl/nodes-roll", Edit)),
    (Effect::Destroy, page!("eksctl/group-removed", Edit)),
    (Effect::Unknown, page!("eksctl/effect-unknown", Edit)),
];

static RULES: &[Rule] = rules! { eksctl:
    "syntax" => File(decoding::syntax) as Syntax,
    "api-version" => File(decoding::api_version),
    "extra-document-ignored" => Document(decoding::extra_document),
    "duplicate-key" => Document(decoding::duplicate_key),
    "miscased-key-ignored" => Document(fields::miscased_key),
    "unknown-field" => Document(fields::unknown_field),
    "wrong-type" => Document(fields::wrong_type),

    "duplicate-name" => Cluster(groups::duplicate_name),
    "size-order" => Group(groups::size_order),
    "public-group-in-private-cluster" => Group(groups::public_in_private_cluster),
    "label-invalid" => Group(groups::label_reserved) as Shared,
    "taint-invalid" => Group(groups::taints_undecodable) as Shared,
    "outpost-mismatch" => Cluster(groups::outpost_mismatch),
    "ami-family-refused" => Group(images::family_refused),
    "custom-ami-incomplete" => Group(images::custom_ami),
    "setting-not-for-family" => Group(images::setting_not_for_family),
    "wrong-count" => Cluster(counts::wrong_count),
    "permissions-conflict" => Cluster(iam::conflict),
    "permissions-missing" => Cluster(iam::missing),
    "addon-mismatch" => Cluster(addons::mismatch),
    "addon-values-invalid" => Cluster(addons::values_invalid),

    "cluster-renamed" => Edit(edits::cluster_renamed),
    "group-renamed" => Edit(edits::group_renamed),
    "version-jump" => Edit(edits::version_jump),
    "authentication-mode-reverted" => Edit(edits::authentication_step_back),
};

//! The Terraform rules. Each is a page in `rules/terraform`, a function, and a line in [`RULES`].

mod access;
pub mod aks;
mod arguments;
mod field;
mod gke;
mod image;
mod mixed_instances;
mod module_call;
mod module_keys;
mod module_requirements;
mod network;
mod placement;
pub mod read;
mod replacement;
mod runner;
mod sizes;
mod spotinst;
mod survey;
mod syntax;
mod template;
mod template_version;
mod versions;

/// What most rules need.
mod prelude {
    pub(super) use super::{Context, Survey};
    pub(super) use crate::dialects::terraform::plan::{Group, Plan};
    pub(super) use crate::dialects::terraform::resource::{Action, Resource};
    pub(super) use crate::dialects::terraform::value::Value;
    pub(super) use crate::finding::{Finding, Severity};
    pub(super) use crate::text::{self, code};
}

use prelude::*;
pub use runner::check;
pub use survey::Survey;

use crate::finding::rules;
use crate::source::Sources;

pub type Rule = crate::finding::Rule<Check>;

/// What a rule is called for. A resource knows its own past and changes, so rules about edits are no other kind.
pub enum Check {
    /// Each node group on AWS, written out or made by the EKS module.
    Group(fn(&Group, &Context, &mut Vec<Finding>)),
    /// Each GKE node pool, also one inside its cluster.
    Gke(fn(&Group, &Context, &mut Vec<Finding>)),
    /// Each AKS node pool, also a cluster's `default_node_pool`.
    Aks(fn(&Group, &Context, &mut Vec<Finding>)),
    /// Each resource and data source.
    Resource(fn(&Resource, &Context, &mut Vec<Finding>)),
    /// Each root module.
    Root(fn(&Context, &mut Vec<Finding>)),
}

pub struct Context<'a> {
    pub plan: &'a Survey<'a>,
    pub sources: &'a Sources,
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [RULES, aks::RULES, gke::RULES].into_iter().flatten()
}

static RULES: &[Rule] = rules! { terraform:
    "syntax" => Root(syntax::invalid) as Syntax,
    "unknown-argument" => Resource(arguments::unknown),
    "value-not-allowed" => Resource(arguments::value_not_allowed),
    "fixed-name" => Group(replacement::fixed_name),
    "launch-configuration-not-replaceable" => Group(replacement::launch_configuration),
    "cni-not-ready" => Group(network::cni_not_ready),
    "cni-without-permissions" => Group(network::cni_without_permissions),
    "cluster-tag-twice" => Group(network::cluster_tag_twice),
    "hop-limit-lowered" => Group(network::hop_limit_lowered) as Edit,
    "ssh-open" => Group(access::open_ssh),
    "setting-beside-template" => Group(template::setting_beside_template),
    "instance-types-beside-template" => Group(template::types_beside_template),
    "template-setting-forbidden" => Group(template::forbidden_setting),
    "security-groups-beside-interfaces" => Resource(template::security_groups_twice),
    "template-version-stuck" => Group(template_version::stuck),
    "template-version-alias" => Group(template_version::alias),
    "custom-image-conflict" => Group(image::custom_image_conflict),
    "custom-image-without-bootstrap" => Group(image::no_bootstrap),
    "user-data-not-base64" => Resource(image::user_data_not_base64),
    "user-data-not-mime" => Group(image::user_data_not_mime),
    "image-not-pinned" => Group(image::floating),
    "size-order" => Group(sizes::order),
    "minimum-above-desired" => Group(sizes::minimum_above_desired) as Edit,
    "desired-size-fights-autoscaler" => Group(sizes::fights_autoscaler),
    "version-unquoted" => Resource(versions::unquoted),
    "amazon-linux-2-unavailable" => Group(versions::amazon_linux_2),
    "version-mismatch" => Group(versions::mismatch),
    "version-jump" => Resource(versions::cluster_jump) as Edit,
    "version-downgrade" => Group(versions::downgrade) as Edit,
    "requirements-with-prioritized" => Group(mixed_instances::prioritized),
    "mixed-instances-conflict" => Group(mixed_instances::conflict),
    "module-argument-refused" => Root(module_call::refused_arguments),
    "module-requirement-unmet" => Root(module_requirements::unmet),
    "module-key-ignored" => Root(module_keys::ignored),
    "module-user-data-dropped" => Root(module_keys::user_data_dropped),
    "module-depends-on" => Root(module_call::depends_on),
    "module-image-not-pinned" => Root(module_call::follows_newest_image),
    "spotinst-arguments-missing" => Resource(spotinst::missing_arguments),
};

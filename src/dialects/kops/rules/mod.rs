//! The kOps rules. Each is a page in `rules/kops`, a function, and a line in [`RULES`].

mod common;
mod constraints;
mod control_plane;
mod decoding;
mod edits;
mod fields;
mod group;
mod identity;
mod machine_type;
mod machines;
mod max_price;
mod network;
mod release_defects;
mod requirements;
mod scaling;
mod spotinst;
mod spotinst_labels;
mod template;
mod terraform_names;

pub use max_price::usable_price;

/// What most rules need.
mod prelude {
    pub(super) use super::common::*;
    pub(super) use crate::dialects::kops::context::Context;
    pub(super) use crate::dialects::kops::edit::{ClusterEdit, GroupEdit};
    pub(super) use crate::dialects::kops::manifest::{Kind, Manifest, Object};
    pub(super) use crate::dialects::kops::model::{Cluster, Group, Role};
    pub(super) use crate::finding::{Finding, Fix, Severity};
    pub(super) use crate::syntax::Field;
    pub(super) use crate::text::{self, code};
}

use prelude::*;

use crate::finding::{Page, page, rules};
use crate::impact::{Effect, EffectRules};
use crate::source::Sources;

pub type Rule = crate::finding::Rule<Check>;

/// What a rule is called for.
pub enum Check {
    /// Each file.
    File(fn(&Manifest, &Sources, &mut Vec<Finding>)),
    /// Each Cluster, InstanceGroup and SSHCredential.
    Object(fn(&Object, &Context, &mut Vec<Finding>)),
    /// Each InstanceGroup.
    Group(fn(&Group, &Context, &mut Vec<Finding>)),
    /// Each cluster with all its groups, even when the Cluster object is not at hand.
    Cluster(fn(&Cluster, &Context, &mut Vec<Finding>)),
    /// Each group that both revisions of an edited cluster have. The context holds the new cluster.
    GroupEdit(fn(&GroupEdit, &Context, &mut Vec<Finding>)),
    /// Each cluster that is edited, new or gone.
    ClusterEdit(fn(&ClusterEdit, &Context, &mut Vec<Finding>)),
}

/// Every rule: those listed here, and those of each folder that keeps a list of its own.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [RULES, constraints::RULES, network::RULES, control_plane::RULES, group::RULES, machines::RULES, scaling::RULES]
        .into_iter()
        .flatten()
}

/// The rules that report effects. They have no function of their own.
pub static EFFECT_RULES: &EffectRules =
    &[(Effect::Roll, page!("kops/nodes-roll", Edit)), (Effect::Unknown, page!("kops/effect-unknown", Edit))];

/// The renderer reports under this rule too.
pub static TEMPLATE_ERROR: Page = page!("kops/template-error", Ordinary);

static RULES: &[Rule] = rules! { kops:
    "syntax" => File(decoding::syntax) as Syntax,
    "separator-not-exact" => File(decoding::separator_not_exact),
    "empty-document" => File(decoding::empty_document),
    "duplicate-key" => File(decoding::duplicate_key),
    "accidental-octal" => Object(decoding::accidental_octal),

    "template-error" => File(template::syntax),
    "template-no-value" => File(template::no_value),
    "template-number-changed" => File(template::number_changed),

    "unknown-kind" => File(identity::unknown_kind),
    "api-version" => Object(identity::api_version),
    "cluster-label" => Object(identity::cluster_label),
    "terraform-name-collision" => Cluster(terraform_names::collision),
    "duplicate-group" => Cluster(identity::duplicate_group),

    "unknown-field" => Object(fields::unknown_field),
    "wrong-type" => Object(fields::wrong_type),
    "field-not-in-release" => Object(fields::not_in_release),

    "max-price-invalid" => Group(max_price::invalid),
    "max-price-empty" => Group(max_price::empty),
    "max-price-with-mixed-policy" => Group(max_price::with_mixed_policy),
    "max-price-with-launch-template" => Group(max_price::with_launch_template),

    "needs-update-loop" => Group(release_defects::needs_update_loop),
    "rolling-update-gives-up" => Cluster(release_defects::rolling_update_gives_up),

    "group-removed" => ClusterEdit(edits::removal::removed),
    "group-renamed" => ClusterEdit(edits::removal::renamed),
    "cluster-renamed" => ClusterEdit(edits::identity::cluster_renamed),
    "role-changed" => GroupEdit(edits::identity::role_changed),
    "manager-changed" => GroupEdit(edits::identity::manager_changed),
    "karpenter-mode-changed" => GroupEdit(edits::identity::karpenter_mode_changed),
    "etcd-member-removed" => ClusterEdit(edits::etcd::member_removed),
    "etcd-immutable-field" => ClusterEdit(edits::etcd::immutable_field),
    "etcd-zone-changed" => GroupEdit(edits::etcd::zone_changed),
    "cni-switched" => ClusterEdit(edits::network::cni_switched),
    "cluster-range-changed" => ClusterEdit(edits::network::range_changed),
    "network-immutable-field" => ClusterEdit(edits::network::immutable_field),
    "kubernetes-version-jump" => ClusterEdit(edits::upgrade::version_jump),
    "release-changes-default" => ClusterEdit(edits::kops_release::changes_default),
    "release-drops-program" => ClusterEdit(edits::kops_release::drops_program),
    "imds-default-flips" => ClusterEdit(edits::upgrade::imds_default_flips),
    "group-zone-dropped" => GroupEdit(edits::capacity::zone_dropped),
    "group-shrunk" => GroupEdit(edits::capacity::shrunk),
    "resize-ignored" => GroupEdit(edits::capacity::resize_ignored),
    "switch-to-requirements" => GroupEdit(edits::policy::switch_to_requirements),
    "removed-field-stays" => GroupEdit(edits::policy::removed_field_stays),
    "max-price-removed" => GroupEdit(edits::policy::max_price_removed),
    "policy-change-not-rolled" => GroupEdit(edits::policy::not_rolled),
    "edit-clears-max-lifetime" => GroupEdit(edits::policy::clears_max_lifetime),

    "machine-type-list" => Group(machine_type::list),

    "spotinst-with-terraform" => Cluster(spotinst::with_terraform),
    "spotinst-with-termination-handler" => Cluster(spotinst::with_termination_handler),
    "spotinst-unsupported" => Group(spotinst::unsupported),
    "spotinst-control-plane-on-spot" => Group(spotinst::control_plane_on_spot),
    "spotinst-two-default-groups" => Cluster(spotinst::two_default_groups),
    "spotinst-not-enabled" => Cluster(spotinst_labels::not_enabled),
    "spotinst-label-ignored" => Cluster(spotinst_labels::ignored),
    "spotinst-label-value" => Cluster(spotinst_labels::value),

    "requirements-with-prioritized" => Group(requirements::prioritized),
    "requirements-memory-unit" => Group(requirements::memory_unit),
    "requirements-cpu-fraction" => Group(requirements::cpu_fraction),
    "requirements-range" => Group(requirements::range),
    "requirements-ignored" => Group(requirements::ignored),
};

//! The kOps rules. Each is a page in `rules/kops`, a function, and a line in [`RULES`].

mod decoding;
mod fields;
mod identity;

/// What most rules need.
mod prelude {
    pub(super) use crate::kops::context::Context;
    pub(super) use crate::kops::manifest::{Kind, Manifest, Object};
    pub(super) use crate::kops::model::{Cluster, Group, Role};
    pub(super) use crate::lint::{Finding, Severity};
    pub(super) use crate::syntax::Field;
    pub(super) use crate::text::{self, code};
}

use prelude::*;

use crate::lint::{Page, page};
use crate::source::Sources;

pub struct Rule {
    pub page: Page,
    pub check: Check,
}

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
}

macro_rules! rules {
    ($($name:literal => $scope:ident($check:path),)*) => {
        &[$(Rule { page: page!(concat!("kops/", $name)), check: Check::$scope($check) },)*]
    };
}

pub static RULES: &[Rule] = rules! {
    "syntax" => File(decoding::syntax),
    "separator-not-exact" => File(decoding::separator_not_exact),
    "empty-document" => File(decoding::empty_document),
    "duplicate-key" => File(decoding::duplicate_key),
    "accidental-octal" => Object(decoding::accidental_octal),

    "unknown-kind" => File(identity::unknown_kind),
    "api-version" => Object(identity::api_version),
    "cluster-label" => Object(identity::cluster_label),
    "duplicate-group" => Cluster(identity::duplicate_group),

    "unknown-field" => Object(fields::unknown_field),
    "wrong-type" => Object(fields::wrong_type),
    "field-not-in-release" => Object(fields::not_in_release),
};

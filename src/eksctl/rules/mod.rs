//! The eksctl rules. Each is a page in `rules/eksctl`, a function, and a line in [`RULES`].

mod decoding;
mod traps;

/// What most rules need.
mod prelude {
    pub(super) use crate::eksctl::model::{Cluster, Group, Os};
    pub(super) use crate::lint::{Finding, Fix, Severity};
    pub(super) use crate::syntax::Field;
    pub(super) use crate::text::{self, code};
}

use prelude::*;

use super::manifest::Manifest;
use crate::lint::Page;
use crate::source::Sources;

pub struct Rule {
    pub page: Page,
    pub check: Check,
}

/// What a rule is called for.
pub enum Check {
    /// Each file.
    File(fn(&Manifest, &Sources, &mut Vec<Finding>)),
    /// Each ClusterConfig.
    Cluster(fn(&Cluster, &mut Vec<Finding>)),
    /// Each node group, managed or not.
    Group(fn(&Group, &Cluster, &mut Vec<Finding>)),
}

macro_rules! rules {
    ($($name:literal => $scope:ident($check:expr),)*) => {
        &[$($crate::eksctl::rules::Rule {
            page: $crate::lint::page!(concat!("eksctl/", $name)),
            check: $crate::eksctl::rules::Check::$scope($check),
        },)*]
    };
}
use rules;

/// What eksctl refuses, and then what it lets through.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [RULES, traps::RULES].into_iter().flatten()
}

static RULES: &[Rule] = rules! {
    "syntax" => File(decoding::syntax),
};

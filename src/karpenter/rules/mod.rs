//! The Karpenter rules. Each is a page in `rules/karpenter`, a function, and a line in [`RULES`].

mod decoding;
mod traps;

/// What most rules need.
mod prelude {
    pub(super) use super::Context;
    pub(super) use crate::karpenter::manifest::{Manifest, Object};
    pub(super) use crate::karpenter::model::{Class, Pool};
    pub(super) use crate::lint::{Finding, Severity};
    pub(super) use crate::syntax::Field;
    pub(super) use crate::text::{self, code};
}

use prelude::*;

use super::pairing::Fleet;
use crate::lint::Page;
use crate::source::Sources;

/// What a rule knows besides its subject.
pub struct Context<'a> {
    pub sources: &'a Sources,
    pub fleet: &'a Fleet<'a>,
}

pub struct Rule {
    pub page: Page,
    pub check: Check,
}

/// What a rule is called for.
pub enum Check {
    /// Each file.
    File(fn(&Manifest, &Context, &mut Vec<Finding>)),
    /// Each object in Karpenter's groups, of any kind and version.
    Object(fn(&Object, &Context, &mut Vec<Finding>)),
    /// Each v1 NodePool, of any provider: see [`Pool::is_aws`].
    Pool(fn(&Pool, &Context, &mut Vec<Finding>)),
    /// Each v1 EC2NodeClass.
    Class(fn(&Class, &Context, &mut Vec<Finding>)),
}

macro_rules! rules {
    ($($name:literal => $scope:ident($check:expr),)*) => {
        &[$($crate::karpenter::rules::Rule {
            page: $crate::lint::page!(concat!("karpenter/", $name)),
            check: $crate::karpenter::rules::Check::$scope($check),
        },)*]
    };
}
use rules;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().chain(traps::RULES)
}

const RULES: &[Rule] = rules! {
    "syntax" => File(decoding::syntax),
};

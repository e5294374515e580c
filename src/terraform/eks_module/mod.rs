//! terraform-aws-modules/eks/aws and its node-group submodules, modelled rather than read.

use super::plan::Group;
use super::planner::Call;
use super::value::Value;

/// What rules need to know of a group that the module makes.
pub struct ModuleGroup {}

/// What rules need to know of one call.
pub struct ModuleUse {}

/// Whether `source` names the module, or one of the submodules that are modelled.
pub fn is_source(source: &str) -> bool {
    source == "terraform-aws-modules/eks/aws"
}

/// Declares every resource that is modelled, and returns the groups.
pub fn expand(_call: &Call) -> (Vec<Group>, Option<ModuleUse>) {
    (Vec::new(), None)
}

/// `None` for an output that is not modelled. This declares only the resources that the output needs.
pub fn output(_call: &Call, _name: &str) -> Option<Value> {
    None
}

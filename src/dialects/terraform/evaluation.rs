//! One deployment, evaluated in the base and as it is now.

use super::deployments::{Before, Deployment};
use super::dormant::{self, Dormant};
use super::files::{self, Files};
use super::plan::Plan;
use super::planner::{self, Premises};
use super::root::Root;
use super::terragrunt::Outputs;
use crate::dialect::Input;

/// A root module in one revision, with its real plan.
pub struct Revision<'a> {
    pub root: Root,
    pub files: Files<'a>,
    pub plan: Plan,
}

impl<'a> Revision<'a> {
    /// With no plan of the base. `is_unedited` says that there is a base, and that it is taken to be the same.
    pub fn alone(root: Root, files: &Files<'a>, is_unedited: bool) -> Self {
        Self::new(root, files, Premises { is_unedited, ..Premises::default() })
    }

    fn new(root: Root, files: &Files<'a>, premises: Premises) -> Self {
        Self { plan: planner::plan_with(&root, files, premises), root, files: files.clone() }
    }
}

pub struct Evaluation<'a> {
    /// `None` if there is no base, if it is unclear what the base applied, or if it is the same as `new`.
    pub old: Option<Revision<'a>>,
    pub is_unedited: bool,
    pub new: Revision<'a>,
    pub dormant: Dormant,
    /// The plans in which the dormant groups were found.
    pub supposed: Vec<Plan>,
}

impl<'a> Evaluation<'a> {
    /// `ready` is the current revision on watched files, if the search for environments has evaluated it already.
    pub fn of(
        deployment: &Deployment,
        ready: Option<Revision<'a>>,
        current: &Files<'a>,
        base: Option<&Files<'a>>,
        input: &Input,
    ) -> Self {
        let Some(base) = base else {
            let evaluate = || Revision::alone(Root::load(&deployment.after, current, input.config), current, false);
            return Self::new(None, ready.unwrap_or_else(evaluate));
        };
        Self::unedited(deployment, ready, current, base, input)
            .unwrap_or_else(|| Self::edited(deployment, current, base, input))
    }

    fn new(old: Option<Revision<'a>>, new: Revision<'a>) -> Self {
        let (dormant, supposed) = dormant::find(old.as_ref(), &new);
        Self { old, is_unedited: false, new, dormant, supposed }
    }

    /// Most deployments read nothing that the edit touches, so their base needs no evaluation. `None` as soon as this
    /// one turns out to.
    fn unedited(
        deployment: &Deployment,
        ready: Option<Revision<'a>>,
        current: &Files<'a>,
        base: &Files,
        input: &Input,
    ) -> Option<Self> {
        if !has_same_config(input) || !matches!(&deployment.before, Before::Applied(old) if *old == deployment.after) {
            return None;
        }
        let new = ready.or_else(|| {
            let files = current.watched();
            let root = Root::load(&deployment.after, &files, input.config);
            // An edit is most often among the root's own files, and can then be seen before anything is evaluated.
            for path in files::configuration(files.list(&root.directory)) {
                files.read(&path);
            }
            files.agrees_with(base).then(|| Revision::alone(root, &files, true))
        })?;
        let evaluation = new.files.agrees_with(base).then(|| Self { is_unedited: true, ..Self::new(None, new) })?;
        evaluation.new.files.agrees_with(base).then_some(evaluation)
    }

    fn edited(deployment: &Deployment, current: &Files<'a>, base: &Files<'a>, input: &Input) -> Self {
        let old = match &deployment.before {
            Before::Applied(setup) => Some(Revision::alone(Root::load(setup, base, input.base_config), base, false)),
            Before::Absent => Some(Revision { root: Root::default(), files: base.clone(), plan: Plan::default() }),
            Before::Unclear => None,
        };
        let outputs = Outputs::after(old.as_ref().map(|old| &old.root));
        let mut root = Root::load_with(&deployment.after, current, input.config, outputs);
        old.iter().for_each(|old| root.doubt_moved_values(&old.root, base, current));
        let premises = Premises { base: old.as_ref().map(|old| &old.plan), ..Premises::default() };
        let new = Revision::new(root, current, premises);
        Self::new(old, new)
    }
}

/// The base has a config of its own only if the edit changes the file, or in a step of an upgrade.
pub fn has_same_config(input: &Input) -> bool {
    std::ptr::eq(input.config, input.base_config)
}

//! GKE and AKS pools that are lost or rolled through an edit of something else: their cluster, or another pool.

use std::rc::Rc;

use super::WHOLE_GROUP;
use super::causes::{add_remark, doubted};
use super::pools::{self, TEMPORARY_NAME};
use super::trail::Trail;
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::provider::Schema;
use crate::dialects::terraform::resource::{Action, Resource};
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::value::Verdict;
use crate::finding::{Finding, Severity};
use crate::impact::{Cause, Effect};
use crate::source::Sources;
use crate::text::code;
use crate::version::Version;

const REMOVE_DEFAULT: &str = "remove_default_node_pool";

/// The release of the google provider from which `deletion_protection` exists, and is on unless set.
const FIRST_PROTECTED: Version = Version::new(5, 0, 0);

/// Adds to the `causes` of a pool that runs already.
pub fn add(group: &Group, causes: &mut Vec<Cause>, plan: &Survey, sources: &Sources) {
    let Some(previous) = &group.resource.previous else { return };
    let is_replaced = group.resource.action == Action::Replace && !group.is_inline();
    if !is_replaced {
        causes.extend(taken_for_rotation(group, plan));
    }
    let Some(cluster) = group.cluster_resource(plan) else { return };
    if is_replaced {
        if cluster.action == Action::Replace && is_protected(&cluster, plan) {
            let remark = "this pool is deleted first, and then `deletion_protection` stops the apply, which leaves \
                          the cluster without these nodes";
            causes.iter_mut().for_each(|cause| add_remark(cause, remark));
        }
    } else if cluster.is_new() && previous.named_cluster().is_some() {
        let reason = "the cluster has a new address and no `moved` block, so it is deleted, and the pool with it";
        causes.push(Cause::new(Effect::Destroy, group.cloud().cluster_attribute(), cluster.span).because(reason));
    } else {
        let effect = if group.is_inline() { Effect::Replace } else { Effect::Destroy };
        causes.extend(with_cluster(&cluster, effect, plan, sources));
        causes.extend(network_policy(&cluster, sources));
    }
}

/// GKE re-creates the nodes of every pool when the cluster starts or stops enforcing network policies.
fn network_policy(cluster: &Resource, sources: &Sources) -> Option<Cause> {
    let mut changes = cluster.changes.iter().filter(|_| Cloud::of(&cluster.kind) == Cloud::Gke);
    let change = changes.find(|change| matches!(&*change.path, "network_policy" | "network_policy.enabled"))?;
    let mut cause = Trail::from_change(change, sources).cause(Effect::Roll, &change.path);
    if change.verdict == Verdict::Unsure {
        return Some(doubted(cause, change, Cloud::Gke));
    }
    let remark = "the plan shows only an update of the cluster, but GKE re-creates the nodes of every pool, in the \
                  next maintenance window if there is one";
    add_remark(&mut cause, remark);
    Some(cause)
}

/// Why a pool goes with `cluster`, if that is or may be replaced.
fn with_cluster(cluster: &Rc<Resource>, effect: Effect, plan: &Plan, sources: &Sources) -> Option<Cause> {
    let cloud = Cloud::of(&cluster.kind);
    let forcing = cluster.changes.iter().filter(|change| change.action == Action::Replace);
    let change = forcing.max_by_key(|change| change.verdict);
    let mut cause = match change {
        Some(change) if change.verdict == Verdict::Different => {
            let mut cause = Trail::from_change(change, sources).cause(effect, &change.path);
            add_remark(&mut cause, "this replaces the cluster");
            pools::note_assumption(&mut cause, Schema::of(&cluster.kind), change, cloud, plan);
            cause
        }
        _ if cluster.action == Action::Replace => {
            let cause = Cause::new(effect, cloud.cluster_attribute(), cluster.span);
            cause.because("the cluster is replaced")
        }
        _ => {
            let cause = Trail::from_change(change?, sources).cause(Effect::Replace, &change?.path);
            return Some(doubted(cause, change?, cloud));
        }
    };
    if effect == Effect::Destroy {
        let remark = "the plan does not show it, but the pool is deleted with the cluster, and only the next apply \
                      creates it again";
        add_remark(&mut cause, remark);
    }
    if is_protected(cluster, plan) {
        add_remark(&mut cause, "the apply fails as long as the cluster has `deletion_protection`");
    }
    Some(cause)
}

/// The provider asks the state, so turning the protection off in the same edit does not help.
fn is_protected(cluster: &Resource, plan: &Plan) -> bool {
    let by_default = !plan.is_saved && plan.provider_release(Cloud::Gke).is_at_least(FIRST_PROTECTED);
    let running = cluster.previous.as_ref().filter(|_| Cloud::of(&cluster.kind) == Cloud::Gke);
    running.is_some_and(|old| old.get("deletion_protection").map_or(by_default, |on| on.as_bool() == Some(true)))
}

/// A rotation ends by deleting whichever pool has the temporary name.
fn taken_for_rotation(group: &Group, plan: &Survey) -> Option<Cause> {
    let name = group.resource.get("name").filter(|_| group.cloud() == Cloud::Aks)?;
    let users = plan.aks_pools_with(TEMPORARY_NAME, &name);
    users.filter(|(other, _)| other.resource.action != Action::Replace).find_map(|(other, temporary)| {
        let is_neighbour = match group.cluster_resource(plan).zip(other.cluster_resource(plan)) {
            Some((own, theirs)) => own.address == theirs.address,
            None => group.shares_cluster_with(other),
        };
        let rotating = other.resource.changes.iter().filter(|change| pools::rotates(other, change, plan));
        let change = rotating.max_by_key(|change| change.verdict).filter(|_| is_neighbour)?;
        let (effect, verb) = match change.verdict {
            Verdict::Different => (Effect::Destroy, "rotates"),
            _ => (Effect::Unknown, "may rotate"),
        };
        let reason = format!(
            "{} {verb} for its {} and has this pool's name as `{TEMPORARY_NAME}`; the provider deletes the pool of \
             that name when it is done",
            code(&other.name),
            code(&change.path)
        );
        Some(Cause::new(effect, TEMPORARY_NAME, temporary.span).because(reason))
    })
}

/// The cluster that still stands for the one which held `group`, a pool of the base.
pub fn lasting_host<'a>(group: &Group, after: &'a Plan) -> Option<&'a Rc<Resource>> {
    let old = &group.resource.host.as_ref()?.cluster;
    after.resources.values().find(|new| new.previous.as_ref().is_some_and(|it| it.address == old.address))
}

/// What becomes of a pool that `cluster` no longer lists. Unless the provider acts, it keeps running.
pub fn unlisted(group: &Group, cluster: &Rc<Resource>, after: &Plan, sources: &Sources) -> Option<Cause> {
    if cluster.action == Action::Replace {
        let reason = "the pool is no longer defined, and its cluster is replaced";
        return Some(Cause::new(Effect::Destroy, WHOLE_GROUP, group.resource.span).because(reason));
    }
    let Some(change) = cluster.changes.iter().find(|change| change.path == REMOVE_DEFAULT) else {
        return with_cluster(cluster, Effect::Destroy, after, sources);
    };
    let effect = if change.after.is_known() { Effect::Destroy } else { Effect::Unknown };
    let mut cause = Trail::from_change(change, sources).cause(effect, REMOVE_DEFAULT);
    add_remark(
        &mut cause,
        "the plan shows an update of the cluster, but when this is on the provider deletes the pool",
    );
    Some(cause)
}

/// A removal that the plan does not show is an error, however it came about.
pub fn judge(finding: &mut Finding) {
    let help = match finding.field.as_str() {
        WHOLE_GROUP => return,
        TEMPORARY_NAME => "choose a temporary name that no pool of the cluster has",
        REMOVE_DEFAULT => {
            "add the new pool in one apply, run `kubectl drain NODE --ignore-daemonsets` on each node of \
             `default-pool`, and turn this on in the next apply"
        }
        _ => "undo the edit, or build a second cluster and move the workloads to it",
    };
    finding.severity = Severity::Error;
    finding.help = Some(help.to_owned());
}

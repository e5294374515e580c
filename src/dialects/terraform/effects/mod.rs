//! What the difference between two plans does to each group.

mod causes;
mod collateral;
mod entries;
mod existence;
mod group;
mod pools;
mod provider;
mod refused;
mod removal;
mod renames;
mod trail;
mod unseen;

use std::collections::{HashMap, HashSet};

use group::impact_of;
pub use group::{command_in, id_of, with_causes};
pub use pools::{TEMPORARY_NAME, nodes as pool_nodes, rotates};
use removal::Removals;
pub use unseen::edits as unseen_edits;

use super::plan::{Group, Plan};
use super::resource::Action;
use super::rules::Survey;
use super::{address, eks_module};
use crate::finding::{Finding, Page, page};
use crate::impact::{self, Effect, Impact};
use crate::source::Sources;

const REPLACED: Page = page!("terraform/group-replaced", Edit);
const ROLL: Page = page!("terraform/nodes-roll", Edit);
const REMOVED: Page = page!("terraform/group-removed", Edit);
pub const UNKNOWN: Page = page!("terraform/effect-unknown", Edit);
const RENAMED: Page = page!("terraform/renamed-without-moved", Edit);
const IGNORED: Page = page!("terraform/edit-never-sent", Edit);

pub static PAGES: &[Page] = &[REPLACED, ROLL, REMOVED, UNKNOWN, RENAMED, IGNORED];

/// The field of a cause that concerns a group as a whole.
pub const WHOLE_GROUP: &str = "address";

/// `after` was evaluated against `before`. Either is empty when the root module is new or gone.
pub fn compare(before: &Plan, after: &Plan, sources: &Sources) -> (Vec<Impact>, Vec<Finding>) {
    let impacts = impacts(before, after, sources);
    let is_destroyed = |impact: &&Impact| {
        impact.effect == Effect::Destroy && impact.causes.iter().any(|cause| cause.field == WHOLE_GROUP)
    };
    let gone: HashSet<&str> = impacts.iter().filter(is_destroyed).map(|impact| &*impact.id.name).collect();
    let destroyed: Vec<&Group> = before.groups.iter().filter(|group| gone.contains(&*group.name)).collect();
    let findings = report(&impacts, &destroyed, before, after, &sources.display(&after.directory));
    (impacts, findings)
}

pub fn impacts(before: &Plan, after: &Plan, sources: &Sources) -> Vec<Impact> {
    let root = sources.display(&after.directory);
    if let Some(impacts) = unseen::unreadable(before, after, &root, sources) {
        return impacts;
    }
    let (forwards, backwards): (Vec<_>, Vec<_>) =
        after.moves.iter().map(|(from, to)| ((&**from, &**to), (&**to, &**from))).unzip();
    let (before, after) = (&Survey::of(before), &Survey::of(after));
    let mut impacts = Vec::new();
    for group in &after.groups {
        let is_unmatched = group.resource.previous.is_none();
        let hiding = is_unmatched.then(|| unseen::hiding(group, before, after, &backwards)).flatten();
        impacts.push(match hiding.or_else(|| existence::edited(group, before, after)) {
            Some(cause) => group::with_causes(group, vec![cause], &root),
            None => {
                let mut impact =
                    impact_of(group, after, existence::are_instances_edited(group, before, after), &root, sources);
                if let Some(cause) = provider::moved(group, before, after, sources) {
                    impact = group::with_causes(group, [impact.causes, vec![cause]].concat(), &root);
                }
                let impact = eks_module::explained(impact, group, before, after);
                existence::qualified(impact, group, after)
            }
        });
    }
    let removals = Removals::new(before, after, sources);
    for group in departed(before, after) {
        impacts.push(match (unseen::hiding(group, after, before, &forwards), collateral::lasting_host(group, after)) {
            (Some(cause), _) => group::with_causes(group, vec![cause], &root),
            (None, Some(cluster)) => {
                group::with_causes(group, Vec::from_iter(collateral::unlisted(group, cluster, after, sources)), &root)
            }
            (None, None) => {
                let impact = eks_module::explained(removals.impact(group, &root), group, before, after);
                existence::qualified(impact, group, before)
            }
        });
    }
    impacts.retain(|impact| impact.effect != Effect::None);
    impacts.extend(unseen::changed_blind_spots(before, after, &impacts, &root, sources));
    impacts
}

/// The cluster of each group, by the group's name and by the address of its resource.
pub fn cluster_names<'a>(plan: &'a Plan, root: &str) -> HashMap<&'a str, String> {
    let names = plan.groups.iter().flat_map(|group| [(&*group.name, group), (&*group.resource.address, group)]);
    names.map(|(name, group)| (name, group::id_of(group, root).cluster)).collect()
}

/// The findings for `impacts`, in which a rename takes the place of the removal that it explains.
pub fn report(impacts: &[Impact], destroyed: &[&Group], before: &Plan, after: &Plan, root: &str) -> Vec<Finding> {
    let created: Vec<&Group> = after.groups.iter().filter(|group| group.resource.action == Action::Create).collect();
    let running: Vec<&Group> = destroyed.iter().copied().filter(|group| group.can_hold_nodes()).collect();
    let mut found = renames::findings(&running, created.clone(), before, after, root);
    let renamed: HashSet<_> = found.iter().flat_map(|finding| &finding.groups).collect();
    let is_renamed = |impact: &&Impact| impact.effect == Effect::Destroy && renamed.contains(&impact.id);
    let others: Vec<Impact> = impacts.iter().filter(|impact| !is_renamed(impact)).cloned().collect();
    found.extend(findings(&others));
    let by_name: HashMap<&str, &Group> = destroyed.iter().map(|&group| (&*group.name, group)).collect();
    for finding in found.iter_mut().filter(|finding| finding.rule == REMOVED.id) {
        let removed: Vec<&Group> = finding.groups.iter().filter_map(|id| by_name.get(&*id.name).copied()).collect();
        removal::judge(finding, &removed, &created);
        collateral::judge(finding);
    }
    found.iter_mut().for_each(pools::soften);
    found
}

/// One finding per edited place, however many attributes and groups it reaches.
pub fn findings(impacts: &[Impact]) -> Vec<Finding> {
    let mut impacts = impacts.to_vec();
    for impact in &mut impacts {
        let mut places = HashSet::new();
        impact.causes.retain(|cause| !refused::is_marked(cause) && places.insert((cause.span, cause.effect)));
    }
    let rules = [
        (Effect::Replace, REPLACED),
        (Effect::Roll, ROLL),
        (Effect::Destroy, REMOVED),
        (Effect::Unknown, UNKNOWN),
        (Effect::Ignored, IGNORED),
    ];
    impact::findings(&impacts, &rules)
}

/// The groups of the base that nothing succeeds, apart from those that a `removed` block leaves running.
fn departed<'a>(before: &'a Plan, after: &Plan) -> Vec<&'a Group> {
    let successors = after.resources.values().chain(after.groups.iter().map(|group| &group.resource));
    let kept: HashSet<&str> = successors.filter_map(|new| Some(&*new.previous.as_ref()?.address)).collect();
    let is_forgotten = |group: &Group| {
        let block = address::without_keys(&group.resource.address);
        after.forgotten.iter().any(|forgotten| address::is_within(&block, forgotten))
    };
    before.groups.iter().filter(|group| !kept.contains(&*group.resource.address) && !is_forgotten(group)).collect()
}

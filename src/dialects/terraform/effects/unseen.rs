//! The groups of which nothing can be said, because a file or a list of instances cannot be read.

use std::collections::HashSet;

use super::{WHOLE_GROUP, group};
use crate::dialect::UnseenEdit;
use crate::dialects::terraform::address;
use crate::dialects::terraform::plan::{ANY_KEY, AUTO_SCALING_GROUP, BlindSpot, Group, Plan};
use crate::dialects::terraform::value::{Verdict, blame, compare};
use crate::finding::GroupId;
use crate::impact::{Cause, Effect, Impact};
use crate::source::Sources;

/// `None` when both revisions parse. Otherwise any group may depend on what is missing.
pub fn unreadable(before: &Plan, after: &Plan, root: &str, sources: &Sources) -> Option<Vec<Impact>> {
    let error = after.syntax_errors.first().or(before.syntax_errors.first())?;
    let (fault, failure) = (error.span, if error.is_limit { "is not read" } else { "does not parse" });
    if before.texts(sources).eq(after.texts(sources)) {
        return Some(Vec::new());
    }
    let revision = if after.syntax_errors.is_empty() { " in the base" } else { "" };
    let name = sources.display(&sources[fault.file].path);
    let cause = Cause::new(Effect::Unknown, WHOLE_GROUP, fault).because(format!("{name} {failure}{revision}"));
    let current: HashSet<&str> = after.groups.iter().map(|group| &*group.name).collect();
    let old = before.groups.iter().filter(|old| !current.contains(&*old.name));
    let mut impacts: Vec<_> =
        after.groups.iter().chain(old).map(|g| group::with_causes(g, vec![cause.clone()], root)).collect();
    let may_have_groups = ["node_group", "node_pool", "worker_groups", AUTO_SCALING_GROUP]
        .iter()
        .any(|sign| sources[fault.file].text.contains(sign));
    if impacts.is_empty() && may_have_groups {
        impacts.push(unlisted(name, cause, root));
    }
    Some(impacts)
}

/// Why a group of the plan `own` may be in the plan `other` although it is not listed there, or may not exist at all.
///
/// `moves` lead from addresses in `own` to addresses in `other`.
pub fn hiding(group: &Group, other: &Plan, own: &Plan, moves: &[(&str, &str)]) -> Option<Cause> {
    let mut addresses = vec![group.name.clone(), group.resource.address.clone()];
    for _ in moves {
        let last = &addresses[addresses.len() - 1];
        let Some((from, to)) = moves.iter().find(|(from, _)| address::is_within(last, from)) else { break };
        addresses.push(format!("{to}{}", &last[from.len()..]));
    }
    let covers = |spot: &&BlindSpot| addresses.iter().any(|address| spot.covers(address));
    let own_spots = own.blind_spots.iter().filter(|_| group.name.contains(ANY_KEY));
    other.blind_spots.iter().chain(own_spots).find(covers).map(cause_of)
}

/// The edits among `impacts` that reach groups which cannot be listed or read.
pub fn edits(impacts: &[Impact], after: &Plan) -> Vec<UnseenEdit> {
    let (mut found, mut told) = (Vec::new(), HashSet::new());
    for impact in impacts {
        let is_around = |spot: &&BlindSpot| impact.id.name.contains(ANY_KEY) && spot.covers(&impact.id.name);
        let unlisted = after.blind_spots.iter().find(is_around).map(|spot| &spot.reason);
        for cause in impact.causes.iter().filter(|cause| cause.effect == Effect::Unknown) {
            let reason = cause.reason.as_ref().filter(|_| cause.field == WHOLE_GROUP).or(unlisted);
            let reason = reason.filter(|_| told.insert(cause.span));
            found.extend(reason.map(|reason| UnseenEdit { span: cause.span, reason: reason.clone() }));
        }
    }
    found
}

/// The blocks and calls whose groups cannot be listed and which the edit touches, unless `known` says so already.
pub fn changed_blind_spots(
    before: &Plan,
    after: &Plan,
    known: &[Impact],
    root: &str,
    sources: &Sources,
) -> Vec<Impact> {
    fn twin<'a>(spot: &BlindSpot, plan: &'a Plan) -> Option<&'a BlindSpot> {
        plan.blind_spots.iter().find(|other| other.address == spot.address)
    }
    let changed = after.blind_spots.iter().filter_map(|new| {
        let mut cause = cause_of(new);
        if let Some(old) = twin(new, before) {
            if compare(&old.value, &new.value) == Verdict::Same {
                return None;
            }
            let edit = blame(&old.value, &new.value, &|old, new| sources.text(old.span) != sources.text(new.span));
            cause.span = edit.after.site.filter(|_| !edit.after.is_sensitive).unwrap_or(new.span);
        }
        Some((new, cause))
    });
    let gone = before.blind_spots.iter().filter(|old| twin(old, after).is_none()).map(|old| (old, cause_of(old)));
    let is_told =
        |spot: &BlindSpot| known.iter().any(|impact| impact.effect == Effect::Unknown && spot.covers(&impact.id.name));
    let news = changed.chain(gone).filter(|(spot, _)| spot.has_groups && !is_told(spot));
    news.map(|(spot, cause)| {
        unlisted(if spot.address.is_empty() { root } else { &spot.address }.to_owned(), cause, root)
    })
    .collect()
}

fn cause_of(spot: &BlindSpot) -> Cause {
    Cause::new(Effect::Unknown, WHOLE_GROUP, spot.span).because(&spot.reason)
}

fn unlisted(name: String, cause: Cause, root: &str) -> Impact {
    group::applied_in(root, Impact::new("terraform", GroupId::new(root, name), cause.span, vec![cause]))
}

//! Groups that exist only under a condition which cannot be resolved.

use super::WHOLE_GROUP;
use super::causes::add_remark;
use crate::dialects::terraform::plan::{ANY_KEY, Group, Plan, unresolved};
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::value::Value;
use crate::impact::{Cause, Effect, Impact};
use crate::text::code;

fn conditions<'a>(group: &Group, plan: &'a Plan) -> Vec<&'a Value> {
    plan.conditions_around(&group.name).collect()
}

/// The blocks around `group` whose instances cannot be listed, if it stands for those.
fn unlisted<'a>(group: &Group, plan: &'a Plan) -> impl Iterator<Item = &'a Value> {
    let spots = plan.blind_spots.iter().filter(|spot| group.name.contains(ANY_KEY) && spot.covers(&group.name));
    spots.map(|spot| &spot.value)
}

pub fn are_instances_edited(group: &Group, before: &Plan, after: &Plan) -> bool {
    !unlisted(group, before).map(Value::fingerprint).eq(unlisted(group, after).map(Value::fingerprint))
}

/// Says so in each cause, if `group` may not exist in `plan`.
pub fn qualified(mut impact: Impact, group: &Group, plan: &Plan) -> Impact {
    if let Some(symbol) = conditions(group, plan).into_iter().chain(unlisted(group, plan)).find_map(Value::symbol) {
        let doubt = format!("if the group exists, which depends on {}", code(&symbol.name));
        impact.causes.iter_mut().for_each(|cause| add_remark(cause, &doubt));
    }
    impact
}

/// The doubt about a group of both revisions whose condition was edited.
pub fn edited(group: &Group, before: &Survey, after: &Plan) -> Option<Cause> {
    group.resource.previous.as_ref()?;
    let old = if before.conditions.is_empty() { Vec::new() } else { conditions(before.former_self(group)?, before) };
    let new = conditions(group, after);
    let is_same = old.iter().map(|value| value.fingerprint()).eq(new.iter().map(|value| value.fingerprint()));
    let condition = new.first().or(old.first()).filter(|_| !is_same)?;
    let span = new.first().map_or(group.resource.span, |condition| condition.span);
    let reason = format!("the edit may create or destroy the group, which depends on {}", unresolved(condition));
    Some(Cause::new(Effect::Unknown, WHOLE_GROUP, span).because(reason))
}

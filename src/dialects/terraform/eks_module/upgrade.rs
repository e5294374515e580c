//! Names the releases that are behind an effect, and the safe way across them.

use super::settings::Settings;
use super::tables::{self, Pinning, ReleaseChange};
use super::user_data::has_trait;
use super::{ModuleGroup, refusal, unmodelled};
use crate::dialects::terraform::effects::WHOLE_GROUP;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::resource::Action;
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::value::Value;
use crate::impact::{Cause, Effect, Impact, Shown};
use crate::text;
use crate::version::Version;

const PIN: &str = "set `name` to the name that the group has in EKS now, as `terraform state show` prints it";

const CLUSTER_GOES: &str = "the cluster itself is replaced, with everything that runs in it";

/// The changes of any release that would concern this group.
pub(super) fn relevant_changes(group: &Settings) -> Vec<&'static ReleaseChange> {
    let changes = tables::changes(group.kind, group.is_direct());
    changes.filter(|change| change.concerns(|name| has_trait(group, name))).collect()
}

/// The impact on `group`, with what only the module knows.
pub fn explained(mut impact: Impact, group: &Group, before: &Survey, after: &Survey) -> Impact {
    let Some(module) = &group.module else { return impact };
    let [old, new] = [before, after].map(|plan| plan.module_uses.iter().find(|call| call.address == module.call));
    // No plan succeeds with a refused argument, so a base that has one was never applied.
    let refused = [new, old].into_iter().flatten().flat_map(|call| &call.refused).find(|it| !it.is_supposed_mended);
    if let Some(argument) = refused.filter(|_| impact.effect != Effect::None) {
        let cause = Cause::new(Effect::Unknown, WHOLE_GROUP, argument.span).because(refusal(&module.call, argument));
        return Impact { effect: Effect::Unknown, causes: vec![cause], notes: Vec::new(), help: None, ..impact };
    }
    if impact.effect < Effect::Replace
        && refused.is_none()
        && let Some(former) = before.former_self(group).and_then(|old| old.module.as_ref())
    {
        if former.newest_image.is_some() && module.newest_image.is_none() {
            pin_replaces_newest(&mut impact, group);
        }
        let doubts = unmodelled::edits(&former.unmodelled, &module.unmodelled, group.resource.span);
        if !doubts.is_empty() {
            impact.causes.retain(|cause| cause.effect >= Effect::Unknown);
            impact.causes.extend(doubts);
            impact.effect = impact.effect.max(Effect::Unknown);
        }
        let is_edited =
            |pin: &&Value| former.idle_pin.as_ref().is_some_and(|old| old.fingerprint() != pin.fingerprint());
        if let Some(pin) = module.idle_pin.as_ref().filter(is_edited).filter(|_| impact.effect == Effect::None) {
            let cause = Cause::new(Effect::Ignored, "ami_release_version", pin.site.unwrap_or(pin.span));
            impact.causes.push(cause.because("the module reads it only with `use_latest_ami_release_version = false`"));
            impact.effect = Effect::Ignored;
            impact.commands.clear();
        }
    }
    let [from, to] = [old, new].map(|call| Some(call?.release.version));
    module.explain(from, to, &mut impact);
    let loses_cluster = module.cluster.as_ref().is_some_and(|cluster| cluster.action == Action::Replace);
    if loses_cluster && impact.effect == Effect::Replace {
        impact.notes = module.release.assumption.iter().cloned().chain([CLUSTER_GOES.to_owned()]).collect();
        impact.help = Some("undo the edit, or build a second cluster with it and move the workloads over".to_owned());
    }
    impact
}

/// A group that followed the newest image moves to the release that is now pinned.
fn pin_replaces_newest(impact: &mut Impact, group: &Group) {
    let is_pinned = group.resource.get("release_version").is_some_and(|release| release.is_known());
    for cause in impact.causes.iter_mut().filter(|cause| is_pinned && cause.field == "release_version") {
        cause.effect = Effect::Roll;
        cause.reason = Some("the nodes move to this release, unless it is the one that they run already".to_owned());
        impact.effect = impact.effect.max(Effect::Roll);
    }
    let gravest = impact.effect;
    impact.causes.retain(|cause| gravest != Effect::Roll || cause.effect >= Effect::Unknown);
}

impl ModuleGroup {
    /// `from` and `to` are the call's releases in the two revisions.
    fn explain(&self, from: Option<Version>, to: Option<Version>, impact: &mut Impact) {
        impact.notes.extend(self.release.assumption.clone().filter(|_| impact.effect != Effect::None));
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) else {
            // The version did not change, so a default came into play because a key was taken out.
            for cause in &mut impact.causes {
                cause.related.retain(|label| label.span != self.release.span);
                if cause.span == self.release.span {
                    cause.span = impact.span;
                }
            }
            return;
        };
        // Whether the newest image differs is moot when the upgrade rolls the nodes anyway.
        if impact.effect == Effect::Roll {
            impact.causes.retain(|cause| cause.effect != Effect::Unknown || cause.field != "release_version");
        }
        let crossed = |effect: Effect| {
            self.changes.iter().copied().filter(move |change| {
                change.lasts.contains(from) != change.lasts.contains(to) && change.effect == effect
            })
        };
        let describe = |change: &ReleaseChange| match change.lasts.contains(to) {
            true => format!("release {} of the module {}", change.release(), change.what),
            false => format!("this undoes release {} of the module, which {}", change.release(), change.what),
        };
        // A generated name or version follows from all that the releases change, so it speaks for the other causes.
        let is_generated = |cause: &Cause| cause.field == "node_group_name" || cause.field.ends_with(".version");
        let is_lead = |cause: &Cause| is_generated(cause) && cause.span == self.release.span;
        let lead = impact.causes.iter().position(|cause| is_lead(cause) && crossed(cause.effect).next().is_some());
        let lead_effect = lead.map(|position| {
            impact.causes[..=position].rotate_right(1);
            impact.causes[0].effect
        });
        let is_due =
            |cause: &Cause| cause.effect >= Effect::Roll && (is_lead(cause) || Some(cause.effect) != lead_effect);
        let mut is_behind_it = false;
        for cause in impact.causes.iter_mut().filter(|cause| is_due(cause)) {
            let reasons: Vec<String> = crossed(cause.effect).map(describe).collect();
            if !reasons.is_empty() && (cause.span == self.release.span || cause.effect == Effect::Destroy) {
                cause.reason = Some(reasons.join("; "));
                // The values behind it would only puzzle.
                if is_generated(cause) {
                    [cause.before, cause.after] = [from, to].map(|release| Shown::Text(format!("module {release}")));
                    cause.setting = None;
                }
                is_behind_it |= cause.effect == impact.effect;
            }
        }
        let ways = safe_ways(crossed(impact.effect).filter(|change| change.lasts.contains(to)));
        if is_behind_it && !ways.is_empty() {
            impact.help = Some(ways.join("; "));
        }
    }
}

/// The way across each change. Pinning the name once serves them all.
fn safe_ways<'a>(changes: impl Iterator<Item = &'a ReleaseChange>) -> Vec<String> {
    let mut is_pinned = false;
    let ways = changes.map(|change| {
        let pinning = change.pinning.filter(|_| !is_pinned);
        is_pinned |= pinning.is_some();
        match (change.help, pinning) {
            (help, None) => help.to_owned(),
            ("", Some(_)) => PIN.to_owned(),
            (help, Some(Pinning::And)) => format!("{help}, and {PIN}"),
            (help, Some(Pinning::Or)) => format!("{help}, or {PIN}"),
        }
    });
    text::distinct(ways.filter(|way| !way.is_empty()))
}

//! Names the releases that are behind an effect, and the safe way across them.

use super::ModuleGroup;
use super::settings::Settings;
use super::tables::{self, ReleaseChange};
use super::user_data::has_trait;
use crate::impact::{Effect, Impact, Shown};
use crate::terraform::plan::{Group, Plan};
use crate::text;
use crate::version::Version;

const PIN: &str = "set `name` to the name that the group has in EKS now, as `terraform state show` prints it";

/// The changes of any release that would concern this group.
pub(super) fn relevant_changes(group: &Settings) -> Vec<ReleaseChange> {
    let changes = tables::changes(group.kind, group.is_direct());
    changes.filter(|change| change.concerns(|name| has_trait(group, name))).collect()
}

/// The impact on `group`, with what only the module knows.
pub fn explained(mut impact: Impact, group: &Group, before: &Plan, after: &Plan) -> Impact {
    if let Some(module) = &group.module {
        let release =
            |plan: &Plan| Some(plan.module_uses.iter().find(|call| call.address == module.call)?.release.version);
        module.explain(release(before), release(after), &mut impact);
    }
    impact
}

impl ModuleGroup {
    /// `from` and `to` are the call's releases in the two revisions.
    fn explain(&self, from: Option<Version>, to: Option<Version>, impact: &mut Impact) {
        impact.notes.extend(self.release.assumption.clone().filter(|_| impact.effect != Effect::None));
        let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) else {
            // The version did not change, so a default came into play because a key was taken out.
            impact
                .causes
                .iter_mut()
                .filter(|cause| cause.span == self.release.span)
                .for_each(|cause| cause.span = impact.span);
            return;
        };
        // Whether the newest image differs is moot when the upgrade rolls the nodes anyway.
        if impact.effect == Effect::Roll {
            impact.causes.retain(|cause| cause.effect != Effect::Unknown || cause.field != "release_version");
        }
        let crossed = |effect: Effect| {
            self.changes.iter().filter(move |change| {
                change.lasts.contains(from) != change.lasts.contains(to) && change.effect() == effect
            })
        };
        let describe = |change: &ReleaseChange| match change.lasts.contains(to) {
            true => format!("release {} of the module {}", change.release(), change.what),
            false => format!("this undoes release {} of the module, which {}", change.release(), change.what),
        };
        let mut is_behind_it = false;
        for cause in impact.causes.iter_mut().filter(|cause| cause.effect >= Effect::Roll) {
            let reasons: Vec<String> = crossed(cause.effect).map(describe).collect();
            if !reasons.is_empty() && (cause.span == self.release.span || cause.effect == Effect::Destroy) {
                cause.reason = Some(reasons.join("; "));
                // These are generated, so the values behind them would only puzzle.
                if cause.field == "node_group_name" || cause.field.ends_with(".version") {
                    [cause.before, cause.after] = [from, to].map(|release| Shown::Text(format!("module {release}")));
                }
                is_behind_it |= cause.effect == impact.effect;
            }
        }
        let ways = crossed(impact.effect).filter(|change| change.lasts.contains(to) && !change.help.is_empty());
        let ways = text::distinct(ways.map(|change| change.help));
        if is_behind_it && !ways.is_empty() {
            impact.help = Some(ways.join("; ").replacen("PIN", PIN, 1).replace(", and PIN", "").replace("; PIN", ""));
        }
    }
}

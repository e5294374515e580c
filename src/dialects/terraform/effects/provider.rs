//! Edits that point a group's provider at another region, project or subscription.

use crate::dialects::terraform::plan::{Group, Plan};
use crate::dialects::terraform::value::{SelectionEdit, Value, Verdict, blame, compare};
use crate::impact::{Cause, Effect};
use crate::source::Sources;

/// A setting that is only added or removed is no edit, since it may have come from the environment.
pub fn moved(group: &Group, before: &Plan, after: &Plan, sources: &Sources) -> Option<Cause> {
    let old = before.provider_places.get(&group.resource.previous.as_ref()?.address)?;
    after.provider_places.get(&group.resource.address)?.iter().find_map(|(setting, new)| {
        let (_, old) = old.iter().find(|(own, old)| own == setting && differs(old, new))?;
        let edit = blame(old, new, &|old, new| sources.text(old.span) != sources.text(new.span)).after;
        let span = if edit.is_sensitive { new.site.unwrap_or(group.resource.span) } else { edit.span };
        let reason = format!(
            "its provider's `{setting}` is edited; if it now differs, Terraform may create the group anew, and either \
             destroy the old one or leave it running"
        );
        Some(Cause::new(Effect::Unknown, format!("provider.{setting}"), span).because(reason))
    })
}

/// Two unknown values also compare as unsure when only something beside them is edited, such as a module's other input.
fn differs(old: &Value, new: &Value) -> bool {
    match compare(old, new) {
        Verdict::Same => false,
        Verdict::Different => true,
        _ => {
            old.is_known()
                || new.is_known()
                || SelectionEdit::between(old, new).is_some_and(|it| !it.changed.is_empty())
        }
    }
}

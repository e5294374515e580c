//! An edit that Terraform refuses is never applied, so it is a fault to correct and no replacement to accept.

use crate::dialects::terraform::address::is_within;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::provider::{self, Guess};
use crate::dialects::terraform::resource::{Change, Resource};
use crate::impact::{Cause, Effect};
use crate::source::Span;

const REASON: &str = "this cannot be applied until the misspelt name or value that `iglint check` shows is corrected";

/// How far a change is followed through the resources that it comes from.
const DEPTH: u8 = 3;

/// A name or a value that is certainly wrong.
struct Fault {
    /// The dotted paths whose changes it explains.
    paths: Vec<String>,
    /// Where an edit of it is shown.
    spans: Vec<Span>,
}

fn faults(resource: &Resource, is_written: bool) -> Vec<Fault> {
    let values = provider::wrong_values(resource).filter(|wrong| !wrong.may_be_newer).map(|wrong| Fault {
        paths: vec![wrong.choice.path.to_owned()],
        spans: wrong.value.site.into_iter().chain([wrong.value.span]).collect(),
    });
    let names = is_written.then(|| provider::unknown_names(resource)).into_iter().flatten().filter_map(|unknown| {
        let Some(Guess::Misspelt(right)) = unknown.guess else { return None };
        let paths = [&unknown.name, right].map(|name| format!("{}{name}", unknown.holder)).into();
        Some(Fault { paths, spans: vec![unknown.span] })
    });
    values.chain(names).collect()
}

/// Whether `change` is nothing but a fault of `resource`, or of the resource that its value is read from.
fn is_faulty(resource: &Resource, change: &Change, is_written: bool, depth: u8) -> bool {
    let overlaps = |path: &String| is_within(path, &change.path) || is_within(&change.path, path);
    let is_all_faults = |source: &Resource| {
        !source.changes.is_empty()
            && source.changes.iter().all(|change| is_faulty(source, change, is_written, depth - 1))
    };
    let source =
        change.after.source().filter(|new| change.before.source().is_some_and(|old| old.identity == new.identity));
    faults(resource, is_written).iter().any(|fault| fault.paths.iter().any(overlaps))
        || (depth > 0 && source.is_some_and(|source| is_all_faults(source)))
}

/// Makes the effect unknown where a fault is the cause.
pub fn mark(group: &Group, causes: &mut [Cause]) {
    if causes.is_empty() {
        return;
    }
    let (resource, is_written) = (&group.resource, group.module.is_none());
    let template = resource.get("launch_template").and_then(|block| provider::template_in(&block));
    let cluster = group.module.as_ref().and_then(|module| module.cluster.as_ref());
    let involved = [resource].into_iter().chain(&template).chain(cluster);
    let spans: Vec<Span> = involved.flat_map(|one| faults(one, is_written)).flat_map(|fault| fault.spans).collect();
    for cause in causes {
        let change = resource.changes.iter().find(|change| change.path == cause.field);
        if spans.contains(&cause.span) || change.is_some_and(|change| is_faulty(resource, change, is_written, DEPTH)) {
            cause.effect = Effect::Unknown;
            cause.reason = Some(REASON.to_owned());
        }
    }
}

/// Such a cause needs no finding, since the fault has one.
pub fn is_marked(cause: &Cause) -> bool {
    cause.reason.as_deref() == Some(REASON)
}

//! The output of `iglint diff`, and the wording that its formats share.

pub mod capacity;
pub mod json;
pub mod markdown;
pub mod pretty;

use std::collections::HashSet;
use std::io::{self, Write};

pub(super) use markdown::tables;

use super::capacity::cluster_key;
use super::{Terminal, without_commands};
use crate::finding::GroupId;
use crate::impact::{Cause, Effect, Impact, Nodes};
use crate::lint::Outcome;
use crate::source::Sources;
use crate::text::{self, count};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DiffFormat {
    Pretty,
    Json,
    Markdown,
}

pub fn impacts(
    format: DiffFormat,
    outcome: &Outcome,
    sources: &Sources,
    terminal: Terminal,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        DiffFormat::Pretty => without_commands(out, &|out| pretty::write(outcome, sources, terminal, out)),
        DiffFormat::Json => json::write(outcome, sources, out),
        DiffFormat::Markdown => without_commands(out, &|out| markdown::write(outcome, sources, out)),
    }
}

/// The groups of each cluster, with a title.
fn clusters(impacts: &[Impact]) -> impl Iterator<Item = (String, &[Impact])> {
    impacts.chunk_by(|a, b| cluster_key(a.dialect, &a.id) == cluster_key(b.dialect, &b.id)).map(|groups| {
        let Impact { dialect, id, .. } = &groups[0];
        (if id.cluster.is_empty() { format!("({dialect})") } else { format!("{} ({dialect})", id.cluster) }, groups)
    })
}

/// "spec.machineType: m5.large → m6i.large", with the cause's own effect if that is milder than its group's.
fn describe(cause: &Cause, impact: &Impact) -> String {
    let field = cause.origin.as_ref().map_or(cause.field.clone(), |origin| format!("{origin} {}", cause.field));
    let text = match (cause.transition(), &cause.reason) {
        (Some(transition), _) => format!("{field}: {transition}"),
        (None, Some(reason)) => reason.clone(),
        (None, None) => field,
    };
    if cause.effect == impact.effect { text } else { format!("{text} ({})", cause.effect) }
}

/// "nodes.yaml:12".
fn place(cause: &Cause, sources: &Sources) -> String {
    format!("{}:{}", sources.title(cause.span.file), sources[cause.span.file].line_of(cause.span.start))
}

fn size(impact: &Impact) -> String {
    impact.nodes.map_or("?".to_owned(), |nodes| nodes.to_string())
}

/// Lines under a cluster's table: the roles that an edit outside the groups rolls, reasons, and assumptions.
fn remarks(groups: &[Impact], outcome: &Outcome) -> Vec<String> {
    let mut shared: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut reasons = Vec::new();
    for impact in groups {
        for cause in &impact.causes {
            let reason = cause.reason.as_ref().filter(|_| cause.transition().is_some());
            reasons.extend(reason.map(|reason| format!("{}: {reason}", cause.field)));
            if let (Some(origin), Some(role), Effect::Roll) = (&cause.origin, impact.role, cause.effect) {
                match shared.iter_mut().find(|(known, _)| known == origin) {
                    Some((_, roles)) => roles.push(role),
                    None => shared.push((origin, vec![role])),
                }
            }
        }
    }
    let roles = shared.into_iter().map(|(origin, roles)| {
        format!("the {origin} edit rolls these roles: {}", text::list(text::distinct(roles), "and"))
    });
    let accepted = groups.iter().filter(|impact| outcome.accepted.contains(&impact.id));
    let accepted = accepted.map(|impact| format!("the edit to {} is accepted", text::code(&impact.id.name)));
    let notes = groups.iter().flat_map(|impact| impact.notes.iter().cloned());
    text::distinct(roles.chain(reasons).chain(notes).chain(accepted))
}

fn helps(groups: &[Impact]) -> Vec<String> {
    text::distinct(groups.iter().filter_map(|impact| impact.help.clone()))
}

/// Each group's commands keep their order, and those that groups share are given once.
pub fn commands(groups: &[Impact]) -> Vec<&str> {
    let (mut merged, mut known) = (Vec::<&str>::new(), HashSet::new());
    for impact in groups {
        let mut next: Option<&str> = None;
        for command in impact.commands.iter().rev() {
            if known.insert(command.as_str()) {
                // From the end, where the shared commands are when each of many groups has one of its own.
                let position = next.and_then(|next| merged.iter().rposition(|other| *other == next));
                merged.insert(position.unwrap_or(merged.len()), command);
            }
            next = Some(command);
        }
    }
    merged
}

/// "2 groups roll, between 3 and 16 nodes. Checked 5 node groups."
fn sentence(outcome: &Outcome) -> String {
    let verbs = [
        (Effect::Destroy, "is removed", "are removed"),
        (Effect::Replace, "is re-created", "are re-created"),
        (Effect::Roll, "rolls", "roll"),
        (Effect::Unknown, "has an unknown effect", "have an unknown effect"),
        (Effect::Ignored, "has an edit that is never applied", "have edits that are never applied"),
        (Effect::Create, "is created", "are created"),
        (Effect::InPlace, "changes in place", "change in place"),
    ];
    let noun_of = |impact: &Impact| if impact.id.name == GroupId::WHOLE_CLUSTER { "cluster" } else { "group" };
    let clause = |noun: &str, (effect, one, many): (Effect, &str, &str)| {
        let is_counted = |impact: &&Impact| impact.effect == effect && noun_of(impact) == noun;
        let groups: Vec<&Impact> = outcome.impacts.iter().filter(is_counted).collect();
        let nodes = Nodes::total(groups.iter().copied()).filter(|_| effect >= Effect::Roll);
        let nodes = nodes.map(|nodes| format!(", {}", nodes.counted())).unwrap_or_default();
        let verb = if groups.len() == 1 { one } else { many };
        (!groups.is_empty()).then(|| format!("{} {verb}{nodes}", count(groups.len(), noun)))
    };
    let clauses = ["group", "cluster"].into_iter().flat_map(|noun| verbs.map(|verb| clause(noun, verb)));
    let mut sentences = Vec::from_iter(match clauses.flatten().collect::<Vec<_>>().join("; ") {
        clauses if !clauses.is_empty() => Some(clauses),
        _ if outcome.has_unseen_edits => None,
        _ if !outcome.unchecked.is_empty() => Some("No change to the groups that could be read".to_owned()),
        _ if outcome.files == 0 => return "No manifests found.".to_owned(),
        _ => Some("No group changes".to_owned()),
    });
    sentences.extend(outcome.has_unseen_edits.then(|| "An edit was not checked, so its effect is unknown".to_owned()));
    format!("{}. Checked {}.", sentences.join(". "), count(outcome.groups, "node group"))
}

//! `diff --format json`.

use std::io::{self, Write};

use serde::Serialize;

use super::capacity::Fleets;
use crate::impact::{Cause, Effect, Impact, Nodes, Shown};
use crate::lint::Outcome;
use crate::report::capacity::Figures;
use crate::report::json::{FORMAT_VERSION, UncheckedFile, print, unchecked_files};
use crate::source::{Origin, Sources};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    groups: Vec<Group<'a>>,
    unchecked: Vec<UncheckedFile<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    groups: usize,
    worst_effect: Effect,
    text: String,
}

#[derive(Serialize)]
pub struct Group<'a> {
    dialect: &'a str,
    cluster: &'a str,
    environment: Option<&'a str>,
    name: &'a str,
    role: Option<&'a str>,
    effect: Effect,
    accepted: bool,
    nodes: Option<Nodes>,
    capacity: Sides,
    causes: Vec<GroupCause<'a>>,
    commands: &'a [String],
    notes: &'a [String],
    help: Option<&'a str>,
}

/// A side on which the group does not exist is null.
#[derive(Serialize)]
struct Sides {
    before: Option<Figures>,
    after: Option<Figures>,
}

#[derive(Serialize)]
struct GroupCause<'a> {
    field: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    setting: Option<&'a str>,
    effect: Effect,
    origin: Option<&'a str>,
    reason: Option<&'a str>,
    file: String,
    line: usize,
    /// The file and line are the base's, as for a group that is gone.
    in_base: bool,
}

pub fn write(outcome: &Outcome, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let document = Document {
        version: FORMAT_VERSION,
        groups: groups(&outcome.impacts, &Fleets::new(outcome, sources), outcome, sources),
        unchecked: unchecked_files(&outcome.unchecked, sources),
        summary: Summary {
            groups: outcome.groups,
            worst_effect: outcome.worst_effect(),
            text: super::sentence(outcome),
        },
    };
    print(&document, out)
}

pub fn groups<'a>(impacts: &'a [Impact], fleets: &Fleets<'a>, outcome: &Outcome, sources: &Sources) -> Vec<Group<'a>> {
    impacts.iter().map(|impact| group(impact, fleets, outcome, sources)).collect()
}

fn group<'a>(impact: &'a Impact, fleets: &Fleets<'a>, outcome: &Outcome, sources: &Sources) -> Group<'a> {
    let [before, after] = fleets.sides(impact).map(|side| side.capacity().map(Figures::from));
    Group {
        dialect: impact.dialect,
        cluster: &impact.id.cluster,
        environment: impact.id.environment.as_deref(),
        name: &impact.id.name,
        role: impact.role,
        effect: impact.effect,
        accepted: outcome.accepted.contains(&impact.id),
        nodes: impact.nodes,
        capacity: Sides { before, after },
        causes: impact.causes.iter().map(|cause| group_cause(cause, sources)).collect(),
        commands: &impact.commands,
        notes: &impact.notes,
        help: impact.help.as_deref(),
    }
}

fn group_cause<'a>(cause: &'a Cause, sources: &Sources) -> GroupCause<'a> {
    let value = |shown: &'a Shown| match shown {
        Shown::Unset => None,
        Shown::Text(text) if !cause.is_hidden() => Some(text.as_str()),
        _ => Some("changed"),
    };
    GroupCause {
        field: &cause.field,
        before: value(&cause.before),
        after: value(&cause.after),
        setting: cause.setting.as_deref(),
        effect: cause.effect,
        origin: cause.origin.as_deref(),
        reason: cause.reason.as_deref(),
        file: sources.name(cause.span.file),
        line: sources[cause.span.file].line_of(cause.span.start),
        in_base: sources[cause.span.file].origin != Origin::Current,
    }
}

//! `--format sarif`: SARIF 2.1.0, within what GitHub's code scanning takes.

mod model;
mod rules;

use std::collections::HashMap;
use std::io::{self, Write};

use model::{
    ArtifactChange, ArtifactContent, ArtifactLocation, Driver, Fingerprints, Fix, Invocation, Level, Location, Log,
    Message, Notification, PhysicalLocation, Region, Replacement, Run, SarifResult, Tool,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha1::{Digest, Sha1};

use super::json::print;
use super::repository::Repository;
use super::{details, diagnostic};
use crate::finding::{Edit, Finding};
use crate::lint::Outcome;
use crate::source::{Sources, Unchecked};
use crate::text::inert;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning refuses a run with more.
const MOST_RESULTS: usize = 25_000;
const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Stands for a place in the base, since code scanning needs some region.
const TOP_OF_FILE: Region = Region { start_line: 1, start_column: 1, end_line: 1, end_column: 1 };

pub fn write(outcome: &Outcome, repository: &Repository, out: &mut dyn Write) -> io::Result<()> {
    let rules: Vec<_> = outcome.pages.iter().map(rules::from_page).collect();
    let mut seen = HashMap::new();
    let mut results = Vec::new();
    for finding in details::gravest_first(outcome).into_iter().take(MOST_RESULTS) {
        let rule_index = rules.iter().position(|rule| rule.id == finding.rule).unwrap_or_default();
        results.push(result(finding, rule_index, fingerprint(finding, repository.sources, &mut seen), repository));
    }
    let mut notifications: Vec<_> = outcome.unchecked.iter().map(|item| unchecked(item, repository)).collect();
    if outcome.findings.len() > MOST_RESULTS {
        let text = format!("only the gravest {MOST_RESULTS} of {} findings are listed", outcome.findings.len());
        notifications.push(Notification { level: Level::Warning, message: Message { text }, locations: Vec::new() });
    }
    let run = Run {
        tool: Tool { driver: Driver { name: "iglint", semantic_version: env!("CARGO_PKG_VERSION"), rules } },
        invocations: [Invocation { execution_successful: true, tool_execution_notifications: notifications }],
        column_kind: "unicodeCodePoints",
        results,
    };
    print(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] }, out)
}

/// A hash of the finding's identity, and its number among the findings of its file that share that identity.
fn fingerprint(finding: &Finding, sources: &Sources, seen: &mut HashMap<(String, String), usize>) -> String {
    let digest = Sha1::digest(finding.identity(sources));
    let hash: String = digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    let ordinal = seen.entry((sources.name(finding.span.file), hash.clone())).or_default();
    *ordinal += 1;
    format!("{hash}:{ordinal}")
}

fn result(finding: &Finding, rule_index: usize, fingerprint: String, repository: &Repository) -> SarifResult {
    let mut lines = vec![escape(&inert(&finding.message))];
    let primary = repository.location(finding.span);
    if primary.is_none() {
        lines.push(escape(&inert(&format!("at {}", repository.place(finding.span)))));
    }
    let mut related_locations = Vec::new();
    for label in &finding.related {
        let place = repository.place(label.span);
        let Some(found) = repository.location(label.span) else {
            lines.push(escape(&details::see(&place, &label.text)));
            continue;
        };
        // Code scanning shows a related location only where the message links to it.
        let id = related_locations.len() + 1;
        lines.push(details::see(&format!("[{}]({id})", escape(&place)), &escape(&label.text)));
        let place = location(&found.file, Some(region(&found)));
        related_locations.push(Location { id: Some(id), message: Some(message(&label.text)), ..place });
    }
    lines.extend(details::remarks(finding).iter().map(|remark| escape(remark)));
    SarifResult {
        rule_id: finding.rule.to_string(),
        rule_index,
        level: rules::level(finding.severity),
        message: Message { text: lines.join("\n") },
        locations: [location(&repository.file(finding.span), Some(primary.as_ref().map_or(TOP_OF_FILE, region)))],
        related_locations,
        partial_fingerprints: Fingerprints { identity: fingerprint },
        fixes: diagnostic::printable_fix(finding).and_then(|found| fix(found, repository)).into_iter().collect(),
    }
}

fn fix(fix: &crate::finding::Fix, repository: &Repository) -> Option<Fix> {
    let replacement = |edit: &Edit| {
        let deleted_region = region(&repository.location(edit.span)?);
        Some(Replacement { deleted_region, inserted_content: ArtifactContent { text: edit.text.clone() } })
    };
    let change = ArtifactChange {
        artifact_location: artifact(&repository.file(fix.edits.first()?.span)),
        replacements: fix.edits.iter().map(replacement).collect::<Option<_>>()?,
    };
    let caution = if fix.is_safe { "" } else { " (a suggestion: review it first)" };
    Some(Fix { description: message(&format!("{}{caution}", fix.title)), artifact_changes: [change] })
}

fn unchecked(item: &Unchecked, repository: &Repository) -> Notification {
    let file = repository.name(&item.path);
    let message = message(&format!("unchecked: {file}: {}", item.reason));
    Notification { level: Level::Warning, message, locations: vec![location(&file, None)] }
}

fn location(file: &str, region: Option<Region>) -> Location {
    Location {
        id: None,
        physical_location: PhysicalLocation { artifact_location: artifact(file), region },
        message: None,
    }
}

fn artifact(file: &str) -> ArtifactLocation {
    ArtifactLocation { uri: utf8_percent_encode(file, ENCODED_IN_URI).to_string() }
}

fn region(diagnostic::Location { start, end, .. }: &diagnostic::Location) -> Region {
    Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column }
}

fn message(text: &str) -> Message {
    Message { text: escape(&inert(text)) }
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

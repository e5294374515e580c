//! Findings as the protocol's diagnostics.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::editor::Editor;
use super::positions::Range;
use super::project::Project;
use crate::finding::{Finding, Label, Severity};
use crate::source::{Origin, Sources};
use crate::text;
use crate::workspace::{Checked, Failure};

/// By URI.
pub fn of_all<'a>(projects: impl Iterator<Item = &'a Project>, editor: &Editor) -> BTreeMap<String, Vec<Value>> {
    let (mut by_uri, mut seen) = (BTreeMap::<String, Vec<Value>>::new(), HashSet::new());
    for project in projects {
        let found: Vec<(String, Value)> = match &project.result {
            Some(Ok(Checked { sources, outcome, .. })) => {
                let place = |finding: &Finding| editor.uri(&sources[finding.span.file].path);
                outcome.findings.iter().map(|finding| (place(finding), of(finding, sources, editor))).collect()
            }
            Some(Err(failure)) => of_failure(failure, project, editor),
            None => Vec::new(),
        };
        // Two projects may reach one file.
        for (uri, diagnostic) in found.into_iter().filter(|found| seen.insert(found.clone())) {
            by_uri.entry(uri).or_default().push(diagnostic);
        }
    }
    for (uri, reason) in &editor.refusals {
        by_uri.entry(uri.clone()).or_default().push(notice(Range::default(), Severity::Advice, reason));
    }
    by_uri
}

pub fn of(finding: &Finding, sources: &Sources, editor: &Editor) -> Value {
    let is_current = |label: &&Label| sources[label.span.file].origin == Origin::Current;
    let related = finding.related.iter().filter(is_current).map(|Label { span, text }| {
        let location = json!({"uri": editor.uri(&sources[span.file].path), "range": editor.range(*span, sources)});
        json!({"location": location, "message": text})
    });
    let mut lines = vec![finding.message.clone()];
    lines.extend(finding.label.clone());
    if !finding.environments.is_empty() {
        lines.push(format!("in {}", text::list(&finding.environments, "and")));
    }
    lines.extend(finding.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    json!({
        "range": editor.range(finding.span, sources),
        "severity": level(finding.severity),
        "code": finding.rule,
        "source": "iglint",
        "message": lines.join("\n"),
        "relatedInformation": Vec::from_iter(related),
    })
}

/// At its cause, and on each open file, where silence would pass for a clean check.
fn of_failure(failure: &Failure, project: &Project, editor: &Editor) -> Vec<(String, Value)> {
    let message = format!("iglint cannot check anything until this is fixed: {failure}");
    let cause = failure.fatal.span.zip(failure.sources.as_deref());
    let mut places: BTreeMap<_, _> = project.open.keys().map(|path| (editor.uri(path), Range::default())).collect();
    places.extend(cause.map(|(span, sources)| (editor.uri(&sources[span.file].path), editor.range(span, sources))));
    places.into_iter().map(|(uri, range)| (uri, notice(range, Severity::Error, &message))).collect()
}

/// A diagnostic that no rule gives.
fn notice(range: Range, severity: Severity, message: &str) -> Value {
    json!({"range": range, "severity": level(severity), "source": "iglint", "message": message})
}

fn level(severity: Severity) -> u8 {
    match severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Advice => 3,
    }
}

//! What the formats without source excerpts say under a finding's message.

use std::cmp::Reverse;

use crate::finding::Finding;
use crate::lint::Outcome;
use crate::text::{self, inert};

/// For readers that keep only the first so many findings.
pub fn gravest_first(outcome: &Outcome) -> Vec<&Finding> {
    let mut findings: Vec<&Finding> = outcome.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}

/// The label, object, notes and help, each after its title. Any lines after an item's first are code to copy.
pub fn remarks(finding: &Finding) -> Vec<String> {
    let titled =
        |title: &str, text: &str| format!("{title}: {}", text.lines().map(inert).collect::<Vec<_>>().join("\n"));
    let label = finding.label.iter().map(|label| titled("here", &inert(label)));
    let object = (!finding.object.is_empty()).then(|| titled("in", &text::name(&finding.object)));
    let notes = finding.notes.iter().map(|note| titled("note", note));
    label.chain(object).chain(notes).chain(finding.help.iter().map(|help| titled("help", help))).collect()
}

/// Another place involved.
pub fn see(place: &str, label: &str) -> String {
    inert(&format!("see {place}: {label}"))
}

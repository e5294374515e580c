//! `--format json`.

use std::io::{self, Write};

use serde::Serialize;

use super::diagnostic::Diagnostic;
use crate::finding::Severity;
use crate::lint::Outcome;
use crate::source::{Sources, Unchecked};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Diagnostic>,
    unchecked: Vec<UncheckedFile<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
pub struct UncheckedFile<'a> {
    file: String,
    reason: &'a str,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    groups: usize,
    errors: usize,
    warnings: usize,
    advice: usize,
    ignored: usize,
}

pub fn write(outcome: &Outcome, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let document = Document {
        version: FORMAT_VERSION,
        findings: outcome.findings.iter().map(|finding| Diagnostic::new(finding, sources)).collect(),
        unchecked: unchecked_files(&outcome.unchecked, sources),
        summary: Summary {
            files: outcome.files,
            groups: outcome.groups,
            errors: outcome.count(Severity::Error),
            warnings: outcome.count(Severity::Warning),
            advice: outcome.count(Severity::Advice),
            ignored: outcome.ignored,
        },
    };
    print(&document, out)
}

pub fn print(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}

pub fn unchecked_files<'a>(unchecked: &'a [Unchecked], sources: &Sources) -> Vec<UncheckedFile<'a>> {
    unchecked.iter().map(|item| UncheckedFile { file: sources.display(&item.path), reason: &item.reason }).collect()
}

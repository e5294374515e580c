//! `--format concise`: a line per finding, in the shape that editors parse.

use std::io::{self, Write};

use super::diagnostic::Location;
use super::{Terminal, summary};
use crate::lint::Outcome;
use crate::source::Sources;
use crate::text::inert;

pub fn write(outcome: &Outcome, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    for finding in &outcome.findings {
        let Location { file, start, .. } = Location::new(finding.span, sources);
        let heading = summary::heading(finding.severity, &finding.rule, terminal);
        writeln!(out, "{}:{}:{}: {heading}: {}", inert(&file), start.line, start.column, inert(&finding.message))?;
    }
    summary::write(outcome, sources, terminal, out)
}

//! `--format pretty`: a heading as rustc writes it, source lines drawn by miette, then notes and help.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::diagnostic::Location;
use super::{Terminal, excerpt, summary, wrap};
use crate::finding::{Finding, Severity};
use crate::lint::{Outcome, Secrets};
use crate::source::{Fatal, Sources};
use crate::text::{self, code, inert};

const INDENT: &str = "        ";

pub fn write(outcome: &Outcome, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    for (first, others) in fold(&outcome.findings) {
        let mut text = render(first, &outcome.secrets, sources, terminal);
        if !others.is_empty() {
            footer(&mut text, "also", &format!("in {}:", text::count(others.len(), "more place")), terminal);
        }
        for other in others {
            let Location { file, start, .. } = Location::new(other.span, sources);
            let environments = named("environment", &other.environments);
            let whereabouts = Vec::from_iter(subject(other).into_iter().chain(environments)).join(", ");
            let place = inert(&format!("{file}:{}:{}  {whereabouts}", start.line, start.column));
            let _ = writeln!(text, "{}", terminal.hang(INDENT, &place, Style::new(), INDENT.len() + 2));
        }
        writeln!(out, "{text}")?;
    }
    summary::write(outcome, sources, terminal, out)
}

/// Each finding, with the later ones that say the same.
fn fold(findings: &[Finding]) -> Vec<(&Finding, Vec<&Finding>)> {
    let (mut folded, mut positions) = (Vec::<(&Finding, Vec<&Finding>)>::new(), HashMap::new());
    for finding in findings {
        // The last note names the environments, which the list of places does too.
        let notes = &finding.notes[..finding.notes.len().saturating_sub(usize::from(!finding.environments.is_empty()))];
        let fix = finding.fix.as_ref().map(|fix| (&fix.title, fix.is_safe));
        let key = (&finding.rule, finding.severity as u8, &finding.message, &finding.label, &finding.help, notes, fix);
        let position = *positions.entry(key).or_insert(folded.len());
        match folded.get_mut(position) {
            Some((_, others)) => others.push(finding),
            None => folded.push((finding, Vec::new())),
        }
    }
    folded
}

/// "InstanceGroup nodes, cluster `demo`".
fn subject(finding: &Finding) -> Option<String> {
    let clusters = [finding].into_iter().chain(&finding.repeats).filter_map(Finding::cluster_name);
    let own = finding.object.strip_prefix("Cluster ").or(finding.object.strip_prefix("ClusterConfig "));
    let clusters = clusters.filter(|&name| own != Some(name));
    let object = (!finding.object.is_empty()).then(|| text::name(&finding.object));
    let parts = Vec::from_iter(object.into_iter().chain(named("cluster", &text::distinct(clusters))));
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn named(noun: &str, names: &[impl AsRef<str>]) -> Option<String> {
    let listed = text::some_of(names.iter().map(|name| code(name.as_ref())).collect());
    (!names.is_empty()).then(|| format!("{noun}{} {listed}", if names.len() == 1 { "" } else { "s" }))
}

pub fn fatal(fatal: &Fatal, sources: &Sources, terminal: Terminal) -> String {
    let mut text = heading(Severity::Error, "", &fatal.message, terminal);
    if let Some(span) = fatal.span {
        text += &excerpt::draw(&[(span, None)], &Secrets::in_file(span.file, sources), sources, terminal);
    }
    fatal.help.iter().for_each(|help| footer(&mut text, "help", help, terminal));
    super::disarmed(&text)
}

pub fn render(finding: &Finding, secrets: &Secrets, sources: &Sources, terminal: Terminal) -> String {
    let related = finding.related.iter().map(|label| (label.span, Some(label.text.as_str())));
    let labels = Vec::from_iter([(finding.span, finding.label.as_deref())].into_iter().chain(related));
    let mut text = heading(finding.severity, &finding.rule, &finding.message, terminal);
    text += &excerpt::draw(&labels, secrets, sources, terminal);
    subject(finding).iter().for_each(|subject| footer(&mut text, "in", subject, terminal));
    finding.notes.iter().for_each(|note| footer(&mut text, "note", note, terminal));
    finding.help.iter().for_each(|help| footer(&mut text, "help", help, terminal));
    if let Some(fix) = &finding.fix {
        let how = if fix.is_safe { "--fix will" } else { "suggested, never applied:" };
        footer(&mut text, "fix", &format!("{how} {}", fix.title), terminal);
    }
    text
}

fn heading(severity: Severity, rule: &str, message: &str, terminal: Terminal) -> String {
    let lead = summary::heading(severity, rule, terminal) + ": ";
    terminal.hang(&lead, &inert(message), Style::new().bold(), 2) + "\n"
}

/// Wraps a sentence to the terminal. Text of several lines is code to copy, and is left as it is.
fn footer(text: &mut String, title: &str, body: &str, terminal: Terminal) {
    let _ = write!(text, "  {}: ", terminal.paint(AnsiColor::Cyan.on_default(), format_args!("{title:>4}")));
    let room = terminal.width.saturating_sub(INDENT.len()).max(40);
    let lines = body.lines().map(inert).enumerate().flat_map(|(index, line)| match index {
        0 => wrap::lines(&line, room, 0),
        _ => vec![line],
    });
    *text += &lines.collect::<Vec<_>>().join(&format!("\n{INDENT}"));
    text.push('\n');
}

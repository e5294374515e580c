//! `diff --format pretty`: a table per cluster.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::capacity::Fleets;
use crate::impact::{Effect, Impact};
use crate::lint::Outcome;
use crate::report::{Terminal, summary, wrap};
use crate::source::Sources;
use crate::text::{self, inert};

/// With less room than this beside the other columns, the causes go under their group.
const LEAST_CAUSE: usize = 40;

pub fn write(outcome: &Outcome, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let bold = Style::new().bold();
    let fleets = Fleets::new(outcome, sources);
    for (title, groups) in super::clusters(&outcome.impacts) {
        writeln!(out, "{}", terminal.paint(bold, inert(&title)))?;
        write_groups(groups, outcome, sources, terminal, out)?;
        let capacity = fleets.lines(groups);
        let capacity = capacity.iter().flat_map(|line| wrap::lines(line, terminal.room().saturating_sub(4), 0));
        write_list("capacity", &Vec::from_iter(capacity), terminal, out)?;
        write_list("to apply", &super::commands(groups), terminal, out)?;
        writeln!(out)?;
    }
    fleets
        .note(&outcome.impacts)
        .iter()
        .try_for_each(|note| writeln!(out, "{}", terminal.paragraph(Style::new(), note)))?;
    summary::write_unchecked(&outcome.unchecked, sources, terminal, out)?;
    writeln!(out, "{}", terminal.paragraph(bold, &super::sentence(outcome)))
}

/// The groups of one cluster, with the remarks on them.
pub fn write_groups(
    groups: &[Impact],
    outcome: &Outcome,
    sources: &Sources,
    terminal: Terminal,
    out: &mut dyn Write,
) -> io::Result<()> {
    table(groups, sources, terminal, out)?;
    for (heading, lines) in [("note", super::remarks(groups, outcome)), ("help", super::helps(groups))] {
        let heading = terminal.paint(AnsiColor::Cyan.on_default(), heading);
        for note in lines {
            // The lines after the first are code to copy.
            let mut lines = note.lines().map(inert);
            let first = lines.next().unwrap_or_default();
            writeln!(out, "{}", terminal.hang(&format!("  {heading}: "), &first, Style::new(), 8))?;
            lines.try_for_each(|line| writeln!(out, "        {line}"))?;
        }
    }
    Ok(())
}

/// No lines, no heading.
pub fn write_list(heading: &str, lines: &[impl AsRef<str>], terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out, "  {}:", terminal.paint(AnsiColor::Cyan.on_default(), heading))?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "    {}", inert(line.as_ref())))
}

fn table(groups: &[Impact], sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let dim = Style::new().dimmed();
    let name = |impact: &Impact| text::name(&impact.id.name);
    let widest = |cell: &dyn Fn(&Impact) -> String| groups.iter().map(|g| cell(g).chars().count()).fold(5, usize::max);
    let (names, sizes) = (widest(&name), widest(&super::size));
    let is_beside = names + sizes + 16 + LEAST_CAUSE <= terminal.room();
    let indent = if is_beside { names + sizes + 16 } else { 4 };
    let header =
        format!("{:names$}  {:8}  {:sizes$}  {}", "GROUP", "EFFECT", "NODES", if is_beside { "CAUSE" } else { "" });
    writeln!(out, "  {}", terminal.paint(dim, header.trim_end()))?;
    for impact in groups {
        let effect = terminal.paint(colour(impact.effect), format_args!("{:8}", impact.effect));
        let mut lead = format!("  {:names$}  {effect}  {:sizes$}  ", name(impact), super::size(impact));
        if !is_beside {
            writeln!(out, "{}", lead.trim_end())?;
            lead = " ".repeat(indent);
        }
        for cause in &impact.causes {
            let place = terminal.paint(dim, inert(&super::place(cause, sources)));
            let text = format!("{}  {place}", inert(&super::describe(cause, impact)));
            writeln!(out, "{}", terminal.hang(&lead, &text, Style::new(), indent + 2))?;
            lead = " ".repeat(indent);
        }
    }
    Ok(())
}

fn colour(effect: Effect) -> Style {
    match effect {
        Effect::Replace | Effect::Destroy => AnsiColor::Red.on_default().bold(),
        Effect::Roll | Effect::Ignored | Effect::Unknown => AnsiColor::Yellow.on_default(),
        Effect::None | Effect::InPlace | Effect::Create => AnsiColor::Green.on_default(),
    }
}

//! The list of rules, a rule's page, and the count of findings by rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use regex::Regex;

use super::{Terminal, summary, without_commands};
use crate::finding::Page;
use crate::lint::Outcome;
use crate::policy;
use crate::source::Sources;
use crate::text::inert;

/// With less room than this beside the ids, a summary goes under its id.
const LEAST_SUMMARY: usize = 50;

pub fn list(pages: &[Page], terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let width = pages.iter().map(|page| page.id.len()).max().unwrap_or(0);
    pages.iter().try_for_each(|page| {
        let mark = if policy::is_shipped(&page.id) { " (opt-in)" } else { "" };
        let summary = inert(page.summary()) + mark;
        let lead = format!("{:width$}  {:7}  ", page.id, page.severity());
        if lead.len() + LEAST_SUMMARY <= terminal.room() {
            return writeln!(out, "{}", terminal.hang(&lead, &summary, Style::new(), lead.len()));
        }
        writeln!(out, "{} ({})", terminal.paint(Style::new().bold(), &page.id), page.severity())?;
        writeln!(out, "{}", terminal.hang("    ", &summary, Style::new(), 4))
    })
}

/// A pipe gets the Markdown as it is.
pub fn page(page: &Page, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    if !terminal.is_screen {
        return out.write_all(page.text.as_bytes());
    }
    let (mut lines, mut is_code) = (page.text.lines().peekable(), false);
    while let Some(line) = lines.next() {
        let shown = if line.starts_with("```") {
            is_code = !is_code;
            continue;
        } else if is_code {
            terminal.paint(AnsiColor::Cyan.on_default(), format!("    {}", inert(line)).trim_end())
        } else if line.starts_with('#') {
            terminal.paragraph(Style::new().bold(), &prose(line.trim_start_matches(['#', ' '])))
        } else if line.is_empty() || line.starts_with('|') {
            inert(line)
        } else {
            let mut text = line.to_owned();
            while let Some(next) = lines.next_if(|next| !starts_block(next)) {
                text.extend([" ", next.trim_start()]);
            }
            terminal.hang("", &prose(&text), Style::new(), if line.starts_with("- ") { 2 } else { 0 })
        };
        writeln!(out, "{shown}")?;
    }
    Ok(())
}

fn starts_block(line: &str) -> bool {
    let is_numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
    line.is_empty() || is_numbered || ["#", "```", "|", "- "].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// Without the marks of links and emphasis. Backticks stay, as they do in findings.
fn prose(markdown: &str) -> String {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"`[^`]*`|\[([^\]]+)\]\(([^)]+)\)|\*\*").expect("a valid pattern"));
    inert(&MARKS.replace_all(markdown, |found: &regex::Captures| match found.get(1) {
        Some(title) => format!("{} ({})", title.as_str(), &found[2]),
        None if &found[0] == "**" => String::new(),
        None => found[0].to_owned(),
    }))
}

/// `--statistics`: the commonest first.
pub fn statistics(outcome: &Outcome, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let mut counts = BTreeMap::new();
    for finding in &outcome.findings {
        *counts.entry((Reverse(finding.severity), &*finding.rule)).or_insert(0_usize) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let width = counts.first().map_or(0, |(_, count)| count.to_string().len());
    without_commands(out, &|out| {
        for ((Reverse(severity), rule), count) in &counts {
            writeln!(out, "{count:width$}  {severity:7}  {}", inert(rule))?;
        }
        summary::write(outcome, sources, terminal, out)
    })
}

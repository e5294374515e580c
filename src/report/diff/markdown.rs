//! `diff --format markdown`, for a pull request or a job summary.

use std::io::{self, Write};

use crate::lint::Outcome;
use crate::report::markup::{self, escape};
use crate::source::Sources;

pub fn write(outcome: &Outcome, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    for (title, groups) in super::clusters(&outcome.impacts) {
        writeln!(out, "### {}\n\n| Group | Effect | Nodes | Cause |\n|---|---|---|---|", escape(&title))?;
        for impact in groups {
            let describe =
                |cause| escape(&format!("{}, at {}", super::describe(cause, impact), super::place(cause, sources)));
            let causes = impact.causes.iter().map(describe).collect::<Vec<_>>().join("<br>");
            writeln!(out, "| {} | {} | {} | {causes} |", escape(&impact.id.name), impact.effect, super::size(impact))?;
        }
        writeln!(out)?;
        markup::bullets([super::remarks(groups, outcome), super::helps(groups)].concat(), out)?;
        let commands = super::commands(groups);
        if !commands.is_empty() {
            writeln!(out, "To apply:\n\n{}", markup::code_block("sh", commands))?;
        }
    }
    markup::unchecked(&outcome.unchecked, sources, out)?;
    writeln!(out, "**{}**", super::sentence(outcome))
}

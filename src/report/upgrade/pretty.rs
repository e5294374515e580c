//! `upgrade --format pretty`: each cluster's steps, and then a line for each cluster.

use std::io::{self, Write};

use anstyle::Style;

use crate::lint::upgrade::{Step, Upgrade};
use crate::report::{Terminal, diff, pretty, summary};
use crate::source::Sources;
use crate::text::inert;

pub fn write(upgrade: &Upgrade, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let bold = Style::new().bold();
    let clusters = super::titled(upgrade, sources);
    for (title, cluster) in clusters.iter().filter(|(_, cluster)| !cluster.steps.is_empty()) {
        writeln!(out, "{}\n", terminal.paint(bold.underline(), inert(title)))?;
        for (index, step) in cluster.steps.iter().enumerate() {
            writeln!(out, "{}", terminal.paint(bold, super::heading(index, cluster)))?;
            write_step(step, sources, terminal, out)?;
        }
    }
    summary::write_unchecked(&upgrade.unchecked, sources, terminal, out)?;
    if upgrade.clusters.is_empty() {
        return writeln!(out, "{}", terminal.paint(bold, super::NO_CLUSTERS));
    }
    for (title, cluster) in &clusters {
        writeln!(out, "{}", terminal.paragraph(bold, &format!("{}: {}.", inert(title), super::verdict(cluster))))?;
    }
    writeln!(out, "{}", terminal.paragraph(Style::new(), super::NOT_LOOKED_AT))
}

fn write_step(step: &Step, sources: &Sources, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    for finding in step.blockers.iter().chain(&step.warnings) {
        writeln!(out, "{}", pretty::render(finding, &step.outcome.secrets, sources, terminal))?;
    }
    if !step.groups.is_empty() {
        diff::pretty::write_groups(&step.groups, &step.outcome, sources, terminal, out)?;
    }
    diff::pretty::write_list("to apply", &super::commands(step), terminal, out)?;
    writeln!(out)
}

//! `upgrade --format markdown`: a checklist for a ticket.

use std::io::{self, Write};

use crate::lint::upgrade::{Step, Upgrade};
use crate::report::markup::{self, escape};
use crate::report::repository::Repository;
use crate::report::{diff, markdown};
use crate::source::Sources;

pub fn write(upgrade: &Upgrade, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::new(sources, None);
    for (title, cluster) in super::titled(upgrade, sources) {
        writeln!(out, "## {}\n\n**Result: {}.**\n", escape(&title), super::verdict(cluster))?;
        for (index, step) in cluster.steps.iter().enumerate() {
            writeln!(out, "### {}\n", super::heading(index, cluster))?;
            write_step(step, &repository, out)?;
        }
    }
    markup::unchecked(&upgrade.unchecked, sources, out)?;
    writeln!(out, "{}", if upgrade.clusters.is_empty() { super::NO_CLUSTERS } else { super::NOT_LOOKED_AT })
}

fn write_step(step: &Step, repository: &Repository, out: &mut dyn Write) -> io::Result<()> {
    for (label, findings) in [("blocker", &step.blockers), ("warning", &step.warnings)] {
        let lead = format!("[ ] **{label}**");
        findings.iter().try_for_each(|finding| write!(out, "{}", markdown::item(&lead, finding, repository)))?;
    }
    writeln!(out, "- [ ] Move to {} {}", step.change.tool, step.change.destination())?;
    let commands = super::commands(step);
    if !commands.is_empty() {
        writeln!(out, "- [ ] Apply it:")?;
        markup::code_block("sh", commands).lines().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    writeln!(out)?;
    if !step.groups.is_empty() {
        write!(out, "{}", diff::markdown::table("", &step.groups, &step.outcome, repository.sources).concat())?;
    }
    Ok(())
}

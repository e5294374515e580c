//! The output of `iglint list`, and what its formats share.

mod data;
mod markdown;
mod pretty;
mod table;

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use super::capacity::{ClusterKey, cluster_key, estimate_note, is_spot};
use super::{Terminal, summary, without_commands};
use crate::finding::Severity;
use crate::fleet::{Capacity, Member};
use crate::lint::Outcome;
use crate::source::{Sources, Unchecked};
use crate::text::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InventoryFormat {
    Pretty,
    Json,
    Markdown,
    Csv,
}

/// Every group that a run saw, and what it could not see.
pub struct Inventory<'a> {
    /// By cluster and environment, and then by name.
    groups: Vec<Group<'a>>,
    unchecked: Vec<Unchecked>,
    sources: &'a Sources,
}

struct Group<'a> {
    member: &'a Member,
    capacity: Capacity,
    /// What the user wrote, for a group that is rendered.
    file: String,
    line: usize,
}

impl Group<'_> {
    fn cluster(&self) -> ClusterKey<'_> {
        cluster_key(self.member.dialect, &self.member.id)
    }
}

impl<'a> Inventory<'a> {
    pub fn new(outcome: &'a Outcome, sources: &'a Sources) -> Self {
        let group = |member: &'a Member| {
            let span = sources.origin(member.span);
            let (file, line) = (sources.name(span.file), sources[span.file].line_of(span.start));
            Group { member, capacity: member.capacity(), file, line }
        };
        let mut groups: Vec<Group> = outcome.members.iter().map(group).collect();
        groups.sort_by(|a, b| {
            (a.cluster(), &a.member.id.name, &a.file, a.line).cmp(&(b.cluster(), &b.member.id.name, &b.file, b.line))
        });
        Self { groups, unchecked: unchecked(outcome, sources), sources }
    }

    pub fn write(&self, format: InventoryFormat, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
        match format {
            InventoryFormat::Pretty => without_commands(out, &|out| pretty::write(self, terminal, out)),
            InventoryFormat::Markdown => without_commands(out, &|out| markdown::write(self, out)),
            InventoryFormat::Json => data::json(self, out),
            InventoryFormat::Csv => without_commands(out, &|out| data::csv(self, out)),
        }
    }

    /// For standard error, where the format has no place for them.
    pub fn unchecked_lines(&self) -> Vec<String> {
        let lines = summary::by_reason(&self.unchecked, self.sources).into_iter();
        lines.map(|line| super::disarmed(&format!("unchecked: {}", crate::text::inert(&line)))).collect()
    }

    /// The groups of each cluster and environment, with a title.
    fn clusters(&self) -> impl Iterator<Item = (String, &[Group<'a>])> {
        self.groups.chunk_by(|a, b| a.cluster() == b.cluster()).map(|groups| {
            let (dialect, cluster, environment) = groups[0].cluster();
            let cluster = if cluster.is_empty() { "Unnamed cluster" } else { cluster };
            let environment = environment.map(|name| format!(", environment {name}")).unwrap_or_default();
            (format!("{cluster} ({dialect}{environment})"), groups)
        })
    }

    /// "3 node groups in 1 cluster: 2 to 8 nodes, ...", then what a reader must know about those figures.
    fn closing(&self) -> Vec<String> {
        if self.groups.is_empty() {
            let sentence =
                if self.unchecked.is_empty() { "No node groups found." } else { "No node group could be read." };
            return vec![sentence.to_owned()];
        }
        let (groups, clusters) = (count(self.groups.len(), "node group"), count(self.clusters().count(), "cluster"));
        let mut lines = vec![format!("{groups} in {clusters}{}.", table::total_in_words(&self.groups))];
        lines.extend(table::left_out(&self.groups));
        let priced = || self.groups.iter().filter(|group| group.capacity.monthly_usd != Default::default());
        lines.extend(priced().next().map(|_| estimate_note()));
        if priced().any(|group| is_spot(group.member)) {
            lines.push("A spot group is priced as on-demand, so its cost is an upper bound.".to_owned());
        }
        lines
    }
}

/// `check` gives a finding for a file that it cannot parse or render. A list shows no findings, so it names the file.
fn unchecked(outcome: &Outcome, sources: &Sources) -> Vec<Unchecked> {
    let mut items = outcome.unchecked.clone();
    let mut listed: HashSet<&Path> = outcome.unchecked.iter().map(|item| &*item.path).collect();
    for finding in
        outcome.findings.iter().filter(|finding| hides_groups(&finding.rule) && finding.severity == Severity::Error)
    {
        let path = &sources[finding.span.file].path;
        if listed.insert(path) {
            let reason = "an error keeps it from being read, so groups may be missing; `iglint check` shows the error";
            items.push(Unchecked { path: path.clone(), reason: reason.into() });
        }
    }
    items
}

fn hides_groups(rule: &str) -> bool {
    ["/syntax", "/template-error", "/build-fails", "/api-version", "/unknown-kind"]
        .iter()
        .any(|name| rule.ends_with(name))
}

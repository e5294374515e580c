//! `upgrade --format json`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::rc::Rc;

use serde::Serialize;

use crate::config::Tool;
use crate::finding::Finding;
use crate::lint::Outcome;
use crate::lint::upgrade::{ClusterUpgrade, Step, Upgrade};
use crate::report::diagnostic::Diagnostic;
use crate::report::diff::capacity::Fleets;
use crate::report::diff::json::{Group, groups};
use crate::report::json::{FORMAT_VERSION, UncheckedFile, print, unchecked_files};
use crate::source::Sources;

/// Clusters share the run of a step, so its groups are indexed once.
type Runs<'a> = HashMap<*const Outcome, Fleets<'a>>;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    clusters: Vec<Cluster<'a>>,
    unchecked: Vec<UncheckedFile<'a>>,
}

#[derive(Serialize)]
struct Cluster<'a> {
    dialect: &'a str,
    cluster: &'a str,
    environment: Option<&'a str>,
    steps: Vec<ClusterStep<'a>>,
    summary: String,
}

#[derive(Serialize)]
struct ClusterStep<'a> {
    tool: Tool,
    from: Option<&'a str>,
    to: String,
    blockers: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    groups: Vec<Group<'a>>,
    commands: Vec<&'a str>,
}

pub fn write(upgrade: &Upgrade, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut runs = Runs::new();
    let document = Document {
        version: FORMAT_VERSION,
        clusters: upgrade.clusters.iter().map(|it| cluster(it, &mut runs, sources)).collect(),
        unchecked: unchecked_files(&upgrade.unchecked, sources),
    };
    print(&document, out)
}

fn cluster<'a>(cluster: &'a ClusterUpgrade, runs: &mut Runs<'a>, sources: &'a Sources) -> Cluster<'a> {
    Cluster {
        dialect: cluster.dialect,
        cluster: &cluster.name,
        environment: cluster.environment.as_deref(),
        steps: cluster.steps.iter().map(|it| step(it, runs, sources)).collect(),
        summary: super::verdict(cluster),
    }
}

fn step<'a>(step: &'a Step, runs: &mut Runs<'a>, sources: &'a Sources) -> ClusterStep<'a> {
    let diagnostics = |findings: &[Finding]| findings.iter().map(|finding| Diagnostic::new(finding, sources)).collect();
    let fleets = runs.entry(Rc::as_ptr(&step.outcome)).or_insert_with(|| Fleets::new(&step.outcome, sources));
    ClusterStep {
        tool: step.change.tool,
        from: step.change.from.as_deref(),
        to: step.change.destination(),
        blockers: diagnostics(&step.blockers),
        warnings: diagnostics(&step.warnings),
        groups: groups(&step.groups, fleets, &step.outcome, sources),
        commands: super::commands(step),
    }
}

//! The output of `iglint upgrade`, and the wording that its formats share.

mod json;
mod markdown;
mod pretty;

use std::collections::HashSet;
use std::io::{self, Write};

use super::{DiffFormat, Terminal, diff, without_commands};
use crate::lint::upgrade::{ClusterUpgrade, Step, Upgrade};
use crate::source::Sources;
use crate::text::count;

const NOT_LOOKED_AT: &str =
    "Not looked at: the APIs that your workloads use, add-ons, and what is inside custom images.";
const NO_CLUSTERS: &str = "No cluster was found.";

pub fn upgrade(
    format: DiffFormat,
    upgrade: &Upgrade,
    sources: &Sources,
    terminal: Terminal,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        DiffFormat::Pretty => without_commands(out, &|out| pretty::write(upgrade, sources, terminal, out)),
        DiffFormat::Json => json::write(upgrade, sources, out),
        DiffFormat::Markdown => without_commands(out, &|out| markdown::write(upgrade, sources, out)),
    }
}

/// Each cluster with a title such as "demo (terraform, prod.tfvars)". The file is named where the rest does not tell the
/// cluster from another.
fn titled<'a>(upgrade: &'a Upgrade, sources: &Sources) -> Vec<(String, &'a ClusterUpgrade)> {
    let title = |ClusterUpgrade { dialect, name, environment, .. }: &ClusterUpgrade, file: Option<String>| {
        let details = [Some((*dialect).to_owned()), environment.clone(), file];
        let name = if name.is_empty() { "unnamed cluster" } else { name };
        format!("{name} ({})", Vec::from_iter(details.into_iter().flatten()).join(", "))
    };
    let mut seen = HashSet::new();
    let short = upgrade.clusters.iter().map(|cluster| title(cluster, None));
    let shared: HashSet<String> = short.filter(|title| !seen.insert(title.clone())).collect();
    let clear = |cluster: &'a ClusterUpgrade| {
        let is_unclear = cluster.name.is_empty() || shared.contains(&title(cluster, None));
        (title(cluster, is_unclear.then(|| sources.name(cluster.span.file))), cluster)
    };
    upgrade.clusters.iter().map(clear).collect()
}

/// "Step 1 of 2: kOps 1.33.2 → 1.34.3".
fn heading(index: usize, cluster: &ClusterUpgrade) -> String {
    let change = &cluster.steps[index].change;
    let way = match &change.from {
        Some(from) => format!("{from} → {}", change.destination()),
        None => format!("to {} (no file records the release in use)", change.destination()),
    };
    format!("Step {} of {}: {} {way}", index + 1, cluster.steps.len(), change.tool)
}

/// Those of the tool, and then those of the groups.
fn commands(step: &Step) -> Vec<&str> {
    let own = step.commands.iter().map(String::as_str);
    let of_groups =
        diff::commands(&step.groups).into_iter().filter(|&it| step.commands.iter().all(|known| known != it));
    own.chain(of_groups).collect()
}

/// "2 blockers, the first at Kubernetes 1.33".
fn verdict(cluster: &ClusterUpgrade) -> String {
    let Some(last) = cluster.steps.last() else {
        return if cluster.is_complete { "nothing to upgrade" } else { "not checked" }.to_owned();
    };
    let release = |step: &Step| format!("{} {}", step.change.tool, step.change.destination());
    let blockers: usize = cluster.steps.iter().map(|step| step.blockers.len()).sum();
    let warnings: usize = cluster.steps.iter().map(|step| step.warnings.len()).sum();
    let state = match cluster.steps.iter().find(|step| !step.blockers.is_empty()) {
        Some(step) if blockers == 1 => format!("1 blocker, at {}", release(step)),
        Some(step) => format!("{blockers} blockers, the first at {}", release(step)),
        None => format!("ready for {}", release(last)),
    };
    let warnings = (warnings > 0).then(|| count(warnings, "warning"));
    let gap = (!cluster.is_complete).then(|| "a part of the upgrade was not checked".to_owned());
    Vec::from_iter([state].into_iter().chain(warnings).chain(gap)).join("; ")
}

//! What `iglint upgrade` needs of a root module: the releases that it runs, and its findings by cluster.

mod clusters;
mod supposed;

use std::collections::HashSet;

pub use supposed::Supposed;

use super::cloud::Cloud;
use super::plan::Plan;
use super::resource::Resource;
use super::rules::read;
use super::value::Value;
use crate::config::Tool;
use crate::dialect::{Analysis, Release};
use crate::finding::Finding;
use crate::source::{Sources, Span, Unchecked};
use crate::version::Version;

/// `command` gives the command line for some arguments of Terraform.
pub fn releases(plan: &Plan, supposed: &Supposed, root: &str, command: impl Fn(&str) -> String) -> Vec<Release> {
    let release = |cluster: String, tool, version: Option<Version>, span: Span| {
        let steps: &[&str] = if tool == Tool::EksModule { &["init -upgrade", "apply"] } else { &["apply"] };
        let commands = steps.iter().map(|arguments| command(arguments)).collect();
        // With a file missing, no step could be judged.
        let version = version.filter(|_| plan.syntax_errors.is_empty());
        let root = Some(plan.directory.to_path_buf());
        Release { root, commands, ..Release::new("terraform", cluster, tool, version, span) }
    };
    let of_value = |cluster, tool, value: Option<Value>, otherwise| {
        let version = value.as_ref().and_then(|value| supposed.written(value));
        release(cluster, tool, version, value.map_or(otherwise, |value| value.span))
    };
    let clusters = clusters::all(plan, root);
    let mut releases = Vec::new();
    for cluster in &clusters {
        releases.push(of_value(cluster.name.clone(), Tool::Kubernetes, cluster.version.clone(), cluster.span));
    }
    for call in plan.module_uses.iter().filter(|call| call.release.fork.is_none()) {
        let version = call.release.raised_from.unwrap_or(call.release.version);
        let owners = clusters.iter().filter(|cluster| cluster.owns(&call.address));
        releases
            .extend(owners.map(|owner| release(owner.name.clone(), Tool::EksModule, Some(version), call.release.span)));
    }
    for chart in plan.resources.values().filter(|resource| installs_karpenter(resource)) {
        let on_aws = clusters.iter().filter(|cluster| cluster.cloud == Cloud::Aws).map(|cluster| &*cluster.name);
        let (named, mut owners) = (cluster_name(chart), Vec::from_iter(on_aws));
        if owners.is_empty() || named.as_deref().is_some_and(|name| owners.contains(&name)) {
            owners = vec![named.as_deref().unwrap_or(root)];
        }
        let version = chart.get("version");
        releases
            .extend(owners.into_iter().map(|name| of_value(name.into(), Tool::Karpenter, version.clone(), chart.span)));
    }
    // The oldest of a cluster's module calls or charts is the one from which its steps start.
    releases.sort_by(|a, b| (&a.cluster, a.tool, a.version).cmp(&(&b.cluster, b.tool, b.version)));
    releases.dedup_by(|a, b| (&a.cluster, a.tool) == (&b.cluster, b.tool));
    releases
}

fn installs_karpenter(resource: &Resource) -> bool {
    let is_karpenter = |chart: Value| chart.as_str().is_some_and(|chart| chart.rsplit('/').next() == Some("karpenter"));
    // The version of a chart in the repository is not Karpenter's.
    let is_remote =
        || !read::lacks(resource, "repository") || resource.get("chart").is_some_and(|chart| chart.mentions("oci://"));
    resource.kind == "helm_release" && resource.get("chart").is_some_and(is_karpenter) && is_remote()
}

/// The chart's `clusterName`, which also finds a cluster that another root module defines.
fn cluster_name(chart: &Resource) -> Option<String> {
    const KEY: &str = "clusterName";
    let is_key =
        |entry: &Value| entry.get("name").is_some_and(|name| name.as_str().is_some_and(|it| it.ends_with(KEY)));
    let entry = read::blocks(chart, "set").into_iter().find(is_key);
    let of_set = entry.and_then(|entry| entry.get("value")).filter(|value| !value.is_sensitive);
    let in_text = |values: &Value| {
        let line = values.as_str().filter(|_| !values.is_sensitive)?.split_once(KEY)?.1.lines().next()?;
        let name = line.trim_start_matches(['"', ':', ' ', '\'']).split(['"', '\'', ' ', ',', '}']).next()?;
        (!name.is_empty()).then(|| name.to_owned())
    };
    of_set
        .and_then(|name| Some(name.as_str()?.to_owned()))
        .or_else(|| read::blocks(chart, "values").iter().find_map(in_text))
}

/// Steps are told cluster by cluster, so each finding and impact needs one. A finding that is about no cluster in
/// particular is repeated for all.
pub fn assign_clusters(analysis: &mut Analysis, plan: &Plan, root: &str) {
    let clusters = clusters::all(plan, root);
    let owners = |name: &str| Vec::from_iter(clusters.iter().filter(|cluster| cluster.owns(name)));
    for impact in &mut analysis.impacts {
        // A group that the step removes is no longer in the plan, but its module call is.
        if let [owner] = owners(&impact.id.name)[..] {
            impact.id.cluster.clone_from(&owner.name);
        }
    }
    let mut seen = HashSet::new();
    for finding in std::mem::take(&mut analysis.findings) {
        let objects = finding.groups.iter().map(|id| &id.name).chain([&finding.object]);
        let mut names = crate::text::distinct(objects.flat_map(|name| owners(name)).map(|owner| &owner.name));
        if names.is_empty() {
            names.extend(clusters.iter().map(|cluster| &cluster.name));
        }
        names.extend(names.is_empty().then_some(&finding.cluster));
        for name in names {
            let mut own = Finding { cluster: name.clone(), ..finding.clone() };
            own.groups.retain(|id| owners(&id.name).iter().all(|owner| owner.name == *name));
            own.groups.iter_mut().filter(|id| !owners(&id.name).is_empty()).for_each(|id| id.cluster.clone_from(name));
            if seen.insert((name.clone(), own.rule.clone(), own.severity as u8, own.span, own.message.clone())) {
                analysis.findings.push(own);
            }
        }
    }
}

/// What a step cannot foresee.
pub fn unchecked(plan: &Plan, supposed: &Supposed, sources: &Sources) -> Vec<Unchecked> {
    let at = |span: Span, reason| Unchecked { path: sources[span.file].path.clone(), reason };
    let forks = plan.module_uses.iter().filter(|call| call.release.fork.is_some());
    let forks = forks.filter(|_| supposed.floors.get(Tool::EksModule).is_some()).map(|call| {
        at(call.release.span, format!("{} calls a fork of the EKS module, so its upgrade is not checked", call.address))
    });
    let raised = supposed.floors.get(Tool::Kubernetes).map(|_| clusters::all(plan, "")).unwrap_or_default();
    let on_gke = raised.into_iter().filter(|cluster| cluster.cloud == Cloud::Gke).map(|cluster| {
        let reason = "GKE upgrades the pools that have `auto_upgrade` by itself, and the control plane may already \
                      be past `min_master_version`";
        at(cluster.span, reason.to_owned())
    });
    forks.chain(on_gke).collect()
}

//! Runs the rules.

use std::collections::HashSet;

use super::describe;
use super::edit::ClusterEdit;
use super::effects;
use super::manifest::Manifest;
use super::member;
use super::model::{Cluster, Group};
use super::rules::{self, Check, EFFECT_RULES, Rule};
use crate::dialect::{Analysis, Collector, Enabled, Owner};
use crate::finding::Finding;
use crate::impact;
use crate::source::{Sources, Span};

pub fn check(manifest: &Manifest, rules: &Enabled<Check>, sources: &Sources) -> Analysis {
    let is_unread = manifest.is_partial && manifest.configs.is_empty();
    let part = if is_unread { "this template" } else { "part of this template" };
    let gap = manifest.is_partial.then(|| format!("{part} cannot be read without its values; check the rendered file"));
    let mut found = findings(manifest, rules, sources);
    found.extend(manifest.check_branches(sources, |_, branch| findings(branch, rules, sources)));
    let groups = member::each_group(manifest, sources, |group, _| group.span());
    Analysis { findings: found, groups, ..manifest.coverage(is_unread, gap, sources) }
}

fn findings(manifest: &Manifest, rules: &Enabled<Check>, sources: &Sources) -> Vec<Finding> {
    let clusters: Vec<Cluster> = manifest.configs.iter().map(|config| Cluster::new(&config.root)).collect();
    let mut collector = Collector::default();
    for Rule { page, check } in &rules.own {
        if let Check::File(check) = check {
            collector.run(page, |_| None, |out| check(manifest, sources, out));
        }
        for (config, cluster) in manifest.configs.iter().zip(&clusters) {
            let check = |out: &mut _| match check {
                Check::Document(check) => check(config, sources, out),
                Check::Cluster(check) => check(cluster, out),
                Check::Group(check) => cluster.groups.iter().for_each(|group| check(group, cluster, out)),
                Check::File(_) | Check::Edit(_) => {}
            };
            collector.run(page, |span| owner(span, cluster), check);
        }
    }
    for cluster in clusters.iter().filter(|_| !rules.shared.is_empty()) {
        let groups = cluster.groups.iter().map(|group| describe::group(group, cluster));
        for group in groups.chain([describe::cluster(cluster)]) {
            for (page, check) in &rules.shared {
                collector.run(page, |span| owner(span, cluster), |out| check(&group, out));
            }
        }
    }
    collector.findings
}

/// Every rule runs here, since one that is switched off still stands in for the bare effect.
pub fn check_edit(edit: &ClusterEdit, sources: &Sources) -> Analysis {
    let (mut collector, owner) = (Collector::default(), |span| owner(span, edit.latest));
    for rule in rules::all() {
        if let Check::Edit(check) = rule.check {
            collector.run(&rule.page, owner, |out| check(edit, out));
        }
    }
    let impacts = effects::impacts(edit, sources);
    // A rule that speaks of a field, or of a group's going, says more than the bare effect does.
    let mut of_effects = impact::findings(&impacts, EFFECT_RULES);
    let spans: HashSet<_> = collector.findings.iter().map(|own| own.span).collect();
    let groups: HashSet<_> = collector.findings.iter().flat_map(|own| &own.groups).collect();
    of_effects.retain(|bare| !spans.contains(&bare.span) && !bare.groups.iter().any(|id| groups.contains(id)));
    of_effects.into_iter().for_each(|finding| collector.add(finding, owner));
    Analysis { findings: collector.findings, impacts, ..Analysis::default() }
}

/// The group that holds `span`, or else the cluster.
fn owner<'a>(span: Span, cluster: &Cluster<'a>) -> Option<Owner<'a>> {
    let group = cluster.groups.iter().find(|group| group.field.node().is_some_and(|node| node.span.contains(span)));
    Some(Owner {
        cluster: cluster.name().unwrap_or_default().to_owned(),
        home: None,
        title: group.map_or_else(|| cluster.title(), Group::title),
        root: group.map_or(cluster.root, |group| group.field).node(),
    })
}

//! Runs the rules.

use super::manifest::Manifest;
use super::model::Cluster;
use super::rules::{self, Check};
use crate::lint::Analysis;
use crate::source::Sources;

pub fn check(manifest: &Manifest, sources: &Sources) -> Analysis {
    let clusters: Vec<Cluster> = manifest.configs.iter().map(Cluster::new).collect();
    let mut findings = Vec::new();
    for rule in rules::all() {
        let mut found = Vec::new();
        match rule.check {
            Check::File(check) => check(manifest, sources, &mut found),
            Check::Cluster(check) => clusters.iter().for_each(|cluster| check(cluster, &mut found)),
            Check::Group(check) => {
                clusters.iter().for_each(|cluster| cluster.groups.iter().for_each(|g| check(g, cluster, &mut found)));
            }
        }
        findings.extend(found.into_iter().map(|finding| finding.of_rule(rule.page.id)));
    }
    Analysis { files: vec![manifest.file], findings, comments: manifest.comments.clone(), ..Analysis::default() }
}

//! Gathers releases into clusters, and says which cluster a finding or a group belongs to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use crate::config::Tool;
use crate::dialect::Release;
use crate::finding::{Finding, GroupId};
use crate::lint::{Outcome, repeats};
use crate::source::{Sources, Span};
use crate::version::Version;

pub struct Cluster<'a> {
    /// That of Kubernetes, if there is one. It gives the cluster its name.
    pub first: &'a Release,
    releases: Vec<&'a Release>,
    pub has_steps: bool,
}

impl Cluster<'_> {
    pub fn has(&self, tool: Tool) -> bool {
        self.releases.iter().any(|release| release.tool == tool)
    }

    /// The oldest, where the files record several.
    pub fn version(&self, tool: Tool) -> Option<Version> {
        self.releases.iter().filter(|release| release.tool == tool).filter_map(|release| release.version).min()
    }
}

/// One cluster's part of a run.
#[derive(Default)]
pub struct Share {
    pub findings: Vec<Finding>,
    /// Positions in the run's lists.
    pub impacts: Vec<usize>,
    pub releases: Vec<usize>,
}

/// What something says of its cluster.
pub struct Whereabouts<'a> {
    dialect: &'a str,
    cluster: &'a str,
    environment: Option<&'a str>,
    span: Span,
}

impl<'a> Whereabouts<'a> {
    pub fn of_group(dialect: &'a str, id: &'a GroupId, span: Span) -> Self {
        Self { dialect, cluster: &id.cluster, environment: id.environment.as_deref(), span }
    }

    fn of_release(release: &'a Release) -> Self {
        let Release { dialect, cluster, environment, span, .. } = release;
        Self { dialect, cluster, environment: environment.as_deref(), span: *span }
    }

    fn of_finding(finding: &'a Finding, environment: Option<&'a str>) -> Self {
        let dialect = finding.rule.split('/').next().unwrap_or_default();
        Self { dialect, cluster: finding.cluster_name().unwrap_or_default(), environment, span: finding.span }
    }
}

pub struct Clusters<'a> {
    pub all: Vec<Cluster<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    sources: &'a Sources,
}

impl<'a> Clusters<'a> {
    pub fn new(releases: &'a [Release], sources: &'a Sources) -> Self {
        let mut clusters = Self { all: Vec::new(), by_name: HashMap::new(), sources };
        let mut releases = Vec::from_iter(releases);
        releases.sort_by_key(|&it| {
            (it.tool != Tool::Kubernetes, it.dialect, &it.cluster, &it.environment, path(it.span, sources))
        });
        for release in releases {
            let mut homes = clusters.owners(&Whereabouts::of_release(release));
            homes.retain(|&index| clusters.is_part_of(release, clusters.all[index].first));
            homes.iter().for_each(|&index| clusters.all[index].releases.push(release));
            if homes.is_empty() {
                clusters.by_name.entry(&release.cluster).or_default().push(clusters.all.len());
                clusters.all.push(Cluster { first: release, releases: vec![release], has_steps: true });
            }
        }
        clusters
    }

    fn is_part_of(&self, release: &Release, first: &Release) -> bool {
        let is_namesake = release.cluster == first.cluster;
        let is_same = is_namesake && (release.dialect, &release.environment) == (first.dialect, &first.environment);
        let directory = |release: &Release| path(release.span, self.sources).parent();
        match release.tool {
            // Two directories may use the same name.
            Tool::Kubernetes => is_same && directory(release) == directory(first),
            // Karpenter runs in a cluster that another tool makes.
            Tool::Karpenter if first.tool == Tool::Kubernetes => is_same || is_namesake && !first.cluster.is_empty(),
            _ => is_same,
        }
    }

    /// The clusters that fit best: by name, then by dialect and environment, then by the nearest file, and last
    /// by the name of the directory.
    pub fn owners(&self, item: &Whereabouts) -> Vec<usize> {
        let fit = |cluster: &Cluster| {
            let own = Whereabouts::of_release(cluster.first);
            let (same_name, same_dialect) = (own.cluster == item.cluster, own.dialect == item.dialect);
            let is_possible = (same_name || same_dialect || own.cluster.is_empty() || item.cluster.is_empty())
                && own.environment.zip(item.environment).is_none_or(|(a, b)| a == b)
                // Pools that are not upgraded on their own may still block the cluster that runs them.
                && (cluster.has_steps || cluster.has(Tool::Kubernetes));
            is_possible.then(|| {
                let [a, b] = [own.span, item.span].map(|span| path(span, self.sources).components());
                let nearness = a.zip(b).take_while(|(a, b)| a == b).count();
                let is_filed_alike =
                    cluster.first.is_named_by(item.environment, path(item.span, self.sources), self.sources);
                (same_dialect, own.environment == item.environment, same_name, nearness, is_filed_alike)
            })
        };
        let best_of = |indices: &mut dyn Iterator<Item = usize>| {
            let fits: Vec<_> = indices.filter_map(|index| Some((fit(&self.all[index])?, index))).collect();
            let best = fits.iter().map(|&(fit, _)| fit).max()?;
            Some(fits.into_iter().filter_map(|(fit, index)| (fit == best).then_some(index)).collect())
        };
        let namesakes = self.by_name.get(item.cluster).filter(|_| !item.cluster.is_empty());
        best_of(&mut namesakes.into_iter().flatten().copied())
            .or_else(|| best_of(&mut (0..self.all.len())))
            .unwrap_or_default()
    }

    /// What each cluster has of a run.
    pub fn shares(&self, outcome: &Outcome) -> Vec<Share> {
        let mut shares: Vec<Share> = self.all.iter().map(|_| Share::default()).collect();
        for finding in &outcome.findings {
            self.divide(finding).into_iter().for_each(|(index, part)| shares[index].findings.push(part));
        }
        for (position, it) in outcome.impacts.iter().enumerate() {
            let owners = self.owners(&Whereabouts::of_group(it.dialect, &it.id, it.span));
            owners.into_iter().for_each(|index| shares[index].impacts.push(position));
        }
        for (position, release) in outcome.releases.iter().enumerate() {
            let owners = self.owners(&Whereabouts::of_release(release));
            owners.into_iter().for_each(|index| shares[index].releases.push(position));
        }
        shares
    }

    /// Of a finding that several clusters share, each gets only its own repeats.
    fn divide(&self, finding: &Finding) -> Vec<(usize, Finding)> {
        let owners = |finding: &Finding| -> BTreeSet<usize> {
            let environments = finding.environments.iter().map(|name| Some(&**name));
            let places = environments.chain(finding.environments.is_empty().then_some(None));
            places.flat_map(|environment| self.owners(&Whereabouts::of_finding(finding, environment))).collect()
        };
        let whole = owners(finding);
        let mut repeats: BTreeMap<usize, Vec<Finding>> = whole.iter().map(|&index| (index, Vec::new())).collect();
        for repeat in &finding.repeats {
            owners(repeat).into_iter().for_each(|index| repeats.entry(index).or_default().push(repeat.clone()));
        }
        let is_configured = finding.repeats.iter().map(|repeat| repeat.severity).max() != Some(finding.severity);
        let part = |(index, own): (usize, Vec<Finding>)| {
            if own.is_empty() || own.len() == finding.repeats.len() {
                return whole.contains(&index).then(|| (index, finding.clone()));
            }
            let merged = repeats::merge(own)?;
            Some((index, if is_configured { Finding { severity: finding.severity, ..merged } } else { merged }))
        };
        repeats.into_iter().filter_map(part).collect()
    }
}

/// The file in which the user wrote it.
pub fn path(span: Span, sources: &Sources) -> &Path {
    &sources[sources.origin(span).file].path
}

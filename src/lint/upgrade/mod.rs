//! An upgrade: each cluster's steps, and what each brings. A step is a run with the versions raised, compared with the
//! step before, so every rule and policy that reads a version takes part.

mod clusters;
mod news;
mod route;
mod target;

use std::collections::HashMap;
use std::rc::Rc;

use clusters::{Cluster, Clusters, Share, Whereabouts};
use news::Seen;
pub use route::Move;
use route::Route;
pub use target::{Target, Targets};

use super::Outcome;
use crate::config::Floors;
use crate::finding::{Finding, Severity};
use crate::impact::Impact;
use crate::source::{Sources, Span, Unchecked};
use crate::text;

pub struct Upgrade {
    pub clusters: Vec<ClusterUpgrade>,
    pub unchecked: Vec<Unchecked>,
}

/// One cluster in one environment.
pub struct ClusterUpgrade {
    pub dialect: &'static str,
    /// Empty when it is not known.
    pub name: String,
    pub environment: Option<String>,
    /// Where its version is written, or else what defines it.
    pub span: Span,
    pub steps: Vec<Step>,
    /// False if a part of the way to the target could not be planned.
    pub is_complete: bool,
}

pub struct Step {
    pub change: Move,
    pub blockers: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub groups: Vec<Impact>,
    /// What raises the tool itself. The groups have their own.
    pub commands: Vec<String>,
    /// The whole run, which other clusters may share.
    pub outcome: Rc<Outcome>,
}

impl Upgrade {
    /// `today` is the run with no floors. `run` compares the files under two floors, the earlier first.
    pub fn new(today: &Outcome, targets: &Targets, sources: &Sources, run: impl Fn(Floors, Floors) -> Outcome) -> Self {
        let mut clusters = Clusters::new(&today.releases, sources);
        let mut unchecked = today.unchecked.clone();
        let mut remark = |span: Span, reason: String| {
            unchecked.push(Unchecked { path: clusters::path(span, sources).to_owned(), reason });
        };
        for finding in today.findings.iter().filter(|finding| finding.is_syntax_error()) {
            remark(finding.span, "it does not parse; `iglint check` says why".to_owned());
        }
        for member in &today.members {
            if clusters.owners(&Whereabouts::of_group(member.dialect, &member.id, member.span)).is_empty() {
                remark(member.span, "no file gives the version of the cluster that its groups belong to".to_owned());
            }
        }
        let routes: Vec<Route> = clusters.all.iter().map(|cluster| Route::new(cluster, targets)).collect();
        for (cluster, route) in clusters.all.iter_mut().zip(&routes) {
            route.gaps.iter().for_each(|gap| remark(cluster.first.span, gap.clone()));
            cluster.has_steps = !route.moves.is_empty();
        }

        let mut runs: HashMap<(Floors, Floors), (Vec<Share>, Rc<Outcome>)> = HashMap::new();
        let mut shares_today = clusters.shares(today);
        let follow = |(index, route): (usize, Route)| {
            let mut seen = Seen::new(sources);
            seen.news(std::mem::take(&mut shares_today[index].findings));
            let mut floors = Floors::default();
            let take = |change: Move| {
                let before = floors;
                floors = floors.with(change.tool, change.to);
                let (shares, outcome) = runs.entry((before, floors)).or_insert_with(|| {
                    let outcome = run(before, floors);
                    (clusters.shares(&outcome), Rc::new(outcome))
                });
                Step::new(change, outcome.clone(), &shares[index], &mut seen)
            };
            let Cluster { first, .. } = &clusters.all[index];
            ClusterUpgrade {
                dialect: first.dialect,
                name: first.cluster.clone(),
                environment: first.environment.clone(),
                span: sources.origin(first.span),
                is_complete: route.gaps.is_empty(),
                steps: route.moves.into_iter().map(take).collect(),
            }
        };
        let clusters = routes.into_iter().enumerate().map(follow).collect();
        unchecked.extend(runs.values().flat_map(|(_, outcome)| outcome.unchecked.iter().cloned()));
        unchecked.sort();
        unchecked.dedup();
        Self { clusters, unchecked }
    }

    pub fn is_blocked(&self) -> bool {
        self.clusters.iter().flat_map(|cluster| &cluster.steps).any(|step| !step.blockers.is_empty())
    }
}

impl Step {
    fn new(change: Move, outcome: Rc<Outcome>, share: &Share, seen: &mut Seen) -> Self {
        let news = seen.news(share.findings.clone());
        let (blockers, warnings) = news.into_iter().partition(|finding| finding.severity == Severity::Error);
        let groups = share.impacts.iter().map(|&at| &outcome.impacts[at]);
        let releases = share.releases.iter().map(|&at| &outcome.releases[at]).filter(|it| it.tool == change.tool);
        let commands =
            text::distinct(releases.map(|release| &release.commands)).into_iter().flatten().cloned().collect();
        Self { change, blockers, warnings, groups: groups.cloned().collect(), commands, outcome }
    }
}

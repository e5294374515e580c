//! One run: every dialect analyses the files, then the settings and comments decide what is reported.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;

use super::accept::Acceptance;
use super::comments::Comments;
use super::scope::Scope;
use super::{Catalogue, Secrets, baseline, coverage, embedded, environments, repeats, source_map, spelling, suppress};
use crate::dialect::{Analysis, Environment, Input, Release};
use crate::finding::{Finding, GroupId, Page, Severity};
use crate::fleet::Member;
use crate::impact::{Effect, Impact};
use crate::source::{Sources, Unchecked};
use crate::{parallel, policy};

#[derive(Default)]
pub struct Outcome {
    /// In the order of file, position and rule.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    pub files: usize,
    /// How many node groups were evaluated, counted once for each environment.
    pub groups: usize,
    /// Those groups with their values, if they were asked for.
    pub members: Vec<Member>,
    pub base_members: Vec<Member>,
    /// What each cluster runs, if the groups were asked for.
    pub releases: Vec<Release>,
    /// Whether an edit that bears on node groups was not checked.
    pub has_unseen_edits: bool,
    /// Whether `--environment` is given and matches none.
    pub lacks_environment: bool,
    pub secrets: Secrets,
    /// How many findings a comment silenced.
    pub ignored: usize,
    /// The groups that the edit affects, by cluster and then gravest first.
    pub impacts: Vec<Impact>,
    pub accepted: HashSet<GroupId>,
    /// Of every rule that the run knew.
    pub pages: Vec<Page>,
    /// In a run that is narrowed to some files: those, and the files that are checked together with them.
    pub reached: Vec<PathBuf>,
}

impl Outcome {
    /// The gravest effect on any group, accepted or not.
    pub fn worst_effect(&self) -> Effect {
        let unseen = self.has_unseen_edits.then_some(Effect::Unknown);
        self.impacts.iter().map(|impact| impact.effect).chain(unseen).max().unwrap_or_default()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub fn run(catalogue: &Catalogue, input: &Input) -> Outcome {
    let sources = input.sources;
    let mut analysis = analyse(catalogue, input);
    let scope = Scope::new(input, &analysis);
    coverage::account(&mut analysis, input, &|path| scope.has_path(path));
    scope.narrow(&mut analysis);
    parallel::drop_aside(input.current.files.len(), std::mem::take(&mut analysis.spent));
    let comments = Comments::new(&analysis, &scope, sources);
    let environments = std::mem::take(&mut analysis.environments);
    let lacks_environment = input.config.environment.is_some() && environments.is_empty();
    let mut outcome =
        Outcome { lacks_environment, reached: scope.reached(), ..as_written(analysis, &environments, sources) };

    let acceptance = Acceptance::new(input, &comments, &environments, &outcome.impacts);
    acceptance.apply(&mut outcome.findings);
    let accepted = outcome.impacts.iter().filter(|impact| acceptance.covers(&impact.id, impact.span));
    outcome.accepted = accepted.map(|impact| impact.id.clone()).collect();
    let Outcome { impacts, accepted, members, base_members, .. } = &outcome;
    let edit = policy::Edit { impacts, accepted, members, base_members };
    outcome.findings.extend(policy::check_edit(&catalogue.policies, &edit, input));

    repeats::sort_and_dedup(&mut outcome.findings, sources);
    outcome.pages = catalogue.pages();
    outcome.ignored = suppress::apply(input, &outcome.pages, &comments, &outcome.unchecked, &mut outcome.findings);
    outcome.findings.retain_mut(|finding| apply_settings(input, finding));
    repeats::sort_and_dedup(&mut outcome.findings, sources);
    hide_known(catalogue, input, &mut outcome.findings);
    repeats::drop_consequences(&mut outcome.findings);
    environments::name(&mut outcome.findings, &mut outcome.impacts);
    outcome
}

/// Everything that the dialects and the policies find, in the environments asked for.
fn analyse(catalogue: &Catalogue, input: &Input) -> Analysis {
    let mut analysis = catalogue.dialects.iter().fold(Analysis::default(), |so_far, dialect| {
        let own = dialect.analyse(&Input { rendered: &so_far.rendered, releases: &so_far.releases, ..*input });
        so_far.merge(own)
    });
    analysis.findings.extend(policy::check(&catalogue.policies, &analysis.subjects, input));
    environments::assign_rendered(&mut analysis, input.sources);
    analysis.findings.extend(policy::check_groups(&catalogue.policies, &analysis, input));
    if let Some(part) = &input.config.environment {
        environments::keep_only(&mut analysis, part);
    }
    analysis
}

/// Takes the secrets out of the findings and the effects, and moves them to the text that the user wrote.
fn as_written(analysis: Analysis, environments: &[Environment], sources: &Sources) -> Outcome {
    let Analysis { mut findings, mut impacts, .. } = analysis;
    let secrets = Secrets::remove_from(&mut findings, &mut impacts, &analysis.sensitive, sources);
    findings.iter_mut().for_each(|finding| embedded::label_line(finding, &secrets, sources));
    let mut impacts = source_map::impacts(impacts, sources);
    impacts.sort_by_cached_key(|impact| {
        let GroupId { cluster, name, environment } = impact.id.clone();
        (impact.dialect, cluster, environment, Reverse(impact.effect), name)
    });
    let mut findings = repeats::gather(findings, &impacts, &secrets, sources);
    findings.iter_mut().for_each(|finding| spelling::suggest_fix(finding, &secrets, sources));
    Outcome {
        findings,
        unchecked: analysis.unchecked,
        files: analysis.files.len(),
        groups: analysis.groups.len() + environments.iter().map(|environment| environment.groups.len()).sum::<usize>(),
        members: analysis.members,
        base_members: analysis.base_members,
        releases: analysis.releases,
        has_unseen_edits: !analysis.unseen_edits.is_empty(),
        secrets,
        impacts,
        ..Outcome::default()
    }
}

/// Gives the finding its configured severity, and says whether its rule is on.
fn apply_settings(input: &Input, finding: &mut Finding) -> bool {
    let places = [finding.span].into_iter().chain(finding.used_at);
    let settings: Vec<_> = places.map(|place| input.config.settings_for(&input.sources[place.file].path)).collect();
    let severity = settings.iter().find_map(|settings| settings.severity_of(&finding.rule, &finding.field));
    finding.severity = severity.unwrap_or(finding.severity);
    settings.iter().all(|settings| settings.is_enabled_for(&finding.rule, &finding.field))
}

/// For `--only-new`: checks the base by its own config, and hides what it has too.
fn hide_known(catalogue: &Catalogue, input: &Input, findings: &mut Vec<Finding>) {
    if let Some(base) = input.base.filter(|_| input.config.only_new && !findings.is_empty()) {
        let of_base =
            Input { config: input.base_config, current: base, base: None, is_base: true, touched: None, ..*input };
        baseline::hide_known(findings, &run(catalogue, &of_base).findings, input.sources);
    }
}

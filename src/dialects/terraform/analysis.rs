//! Turns the evaluation of each deployment into findings, effects and the lists that the run needs.

use std::collections::HashSet;
use std::path::Path;

use super::deployments::{Before, Deployment, Search, Setup};
use super::dormant::Dormant;
use super::evaluation::{Evaluation, Revision};
use super::files::{self, Files};
use super::plan::Plan;
use super::plan_file::{self, PlanFile};
use super::root::Root;
use super::{ecs, effects, manifests, members, planner, remote, rules, sensitive, subjects, terragrunt, upgrade};
use crate::dialect::{Analysis, Input, Unit, UnseenEdit};
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::syntax::hcl;
use crate::{parallel, text};

pub fn of_all<'a>(
    search: &Search<'a>,
    current: &Files<'a>,
    base: Option<&Files<'a>>,
    input: &Input,
) -> Vec<(Analysis, Dormant)> {
    let analyse = |deployment: &Deployment, ready: Option<Revision<'a>>| {
        of_deployment(deployment, Evaluation::of(deployment, ready, current, base, input), current, input)
    };
    let analyse_each = |all: &[Deployment]| parallel::map(all, |one| analyse(one, None));
    let of_root = |root| match search.deployments(root) {
        (only, ready @ Some(_)) => vec![analyse(&only[0], ready)],
        (all, None) => analyse_each(&all),
    };
    let of_roots = parallel::map(&search.roots, of_root);
    of_roots.into_iter().flatten().chain(analyse_each(&search.units)).collect()
}

fn of_deployment(
    deployment: &Deployment,
    evaluation: Evaluation,
    current: &Files,
    input: &Input,
) -> (Analysis, Dormant) {
    let sources = input.sources;
    let Evaluation { old, is_unedited, new, mut dormant, supposed } = evaluation;
    let mut unseen_edits = old.as_ref().map(|old| new.root.unseen_edits(&old.root, sources)).unwrap_or_default();
    if let (Before::Unclear, Some(&file)) = (&deployment.before, new.root.value_files.last()) {
        let reason = "this variables file did not exist before the edit; if its groups are already running, read \
                      `terraform plan` before you apply it";
        unseen_edits.push(UnseenEdit { span: Span::new(file, 0..0), reason: reason.to_owned() });
    }
    let own_values = match deployment.after.is_unit {
        true => new.root.value_files.iter().map(|&file| sources[file].path.clone()).collect(),
        false => deployment.after.variable_files().cloned().collect(),
    };
    let (before, after) = (old.map(|old| old.plan), new.plan);
    let (mut impacts, mut findings) =
        before.as_ref().map(|before| effects::compare(before, &after, sources)).unwrap_or_default();
    unseen_edits.extend(effects::unseen_edits(&impacts, &after));
    // The run tells of these edits, so the rule would repeat it. A team that gave the rule a severity relies on it.
    let told: HashSet<Span> = unseen_edits.iter().map(|edit| edit.span).collect();
    findings.retain(|finding| {
        let is_rated =
            || input.config.settings_for(&sources[finding.span.file].path).severity_of(&finding.rule, "").is_some();
        finding.rule != effects::UNKNOWN.id || !told.contains(&finding.span) || is_rated()
    });
    findings.extend(rules::check(&after, input.config, sources));
    remote::spare_installed(&mut findings, sources);
    let plans = || before.iter().chain([&after]).chain(&supposed);
    ecs::soften(&mut findings, plans());
    let tool = if after.files.iter().any(|&file| files::is_tofu(&sources[file].path)) { "tofu" } else { "terraform" };
    let applied = deployment.after.with_shared_variables(current, input.config);
    let completed = |command: &str| applied.complete(&command.replacen("terraform", tool, 1));
    for command in impacts.iter_mut().chain(&mut dormant.impacts).flat_map(|impact| &mut impact.commands) {
        *command = completed(command);
    }
    let in_base = before.as_ref().or(is_unedited.then_some(&after));
    let manifests = manifests::render(in_base, &after, &deployment.after, sources);
    let unit = Unit {
        files: plans().flat_map(|plan| plan.files.iter().copied()).collect(),
        reads: plans().flat_map(|plan| plan.reads.iter().cloned()).collect(),
    };
    dormant.environment.clone_from(&deployment.after.environment);
    let files = text::distinct(after.files.iter().chain(supposed.iter().flat_map(|plan| &plan.files)).copied());
    let base_files = text::distinct(before.iter().flat_map(|plan| &plan.files).chain(&dormant.base_files).copied());
    let own_comments = comments(&files, sources);
    let base_comments = if is_unedited { own_comments.clone() } else { comments(&base_files, sources) };
    let root = sources.display(&after.directory);
    let wanted_base = in_base.filter(|_| input.wants_members);
    let releases = input.wants_releases().then(|| {
        let command = |arguments: &str| completed(&effects::command_in(&root, arguments));
        let of = |plan| upgrade::releases(plan, &new.root.supposed, &root, command);
        let (mut releases, old) = (of(&after), before.as_ref().map(of).unwrap_or_default());
        crate::dialect::Release::compare(&mut releases, &old, sources);
        releases
    });
    let mut analysis = Analysis {
        releases: releases.unwrap_or_default(),
        members: if input.wants_members { members::of(&after, &root, sources) } else { Vec::new() },
        base_members: wanted_base.map(|before| members::of_base(before, &after, &root, sources)).unwrap_or_default(),
        unseen_edits,
        sensitive: sensitive::variables(&unit.files, current),
        units: vec![unit],
        groups: after.listed_groups().collect(),
        inputs: plans().flat_map(|plan| plan.inputs(sources)).collect(),
        subjects: if input.has_policies() { subjects::of(&after, sources) } else { Vec::new() },
        findings,
        impacts,
        comments: own_comments,
        base_comments,
        unchecked: [after.unchecked.clone(), upgrade::unchecked(&after, &new.root.supposed, sources)].concat(),
        files,
        ..Analysis::default()
    }
    .merge(manifests);
    // A root that was asked for is reported on with its local modules, wherever they lie.
    if input.current.covers(&deployment.after.directory) {
        let paths = analysis.files.iter().map(|&file| &sources[file].path);
        let outside =
            paths.filter(|path| !input.current.covers(path) && current.mapped_directory_around(path).is_none());
        analysis.given.extend(outside.cloned());
    }
    if after.is_for_upgrade {
        upgrade::assign_clusters(&mut analysis, &after, &root);
    }
    if deployment.after.is_unit {
        terragrunt::drop_call_name(&mut analysis);
    }
    match &deployment.after.environment {
        Some(name) => (analysis.in_environment(name, own_values), dormant),
        None => (analysis, dormant),
    }
}

/// The source is checked as it stands, and the effects are those of the saved plan.
pub fn with_plan(
    file: &PlanFile,
    directories: &[(&Path, bool)],
    current: &Files,
    base: Option<&Files>,
    input: &Input,
) -> Analysis {
    // A plan is of one environment, and does not say of which.
    let evaluate = |&(directory, is_unit): &(&Path, bool)| {
        planner::plan(&Root::load(&Setup { is_unit, ..Setup::plain(directory) }, current, input.config), current)
    };
    let plans: Vec<Plan> = directories.iter().map(evaluate).collect();
    let mut analysis = plan_file::analyse(file, &plans, input);
    analysis.given.push(file.path.clone());
    let files: Vec<FileId> = plans.iter().flat_map(|plan| plan.files.iter().copied()).collect();
    analysis.sensitive = sensitive::variables(&files, current);
    for plan in plans {
        let mut findings = rules::check(&plan, input.config, input.sources);
        ecs::soften(&mut findings, [&plan]);
        remote::spare_installed(&mut findings, input.sources);
        analysis.findings.extend(findings);
        if input.has_policies() {
            analysis.subjects.extend(subjects::of(&plan, input.sources));
        }
        analysis.comments.extend(comments(&plan.files, input.sources));
        // Without a base, no accept comment is known to be new.
        let old_self = |&id: &FileId| base.map_or(Some(id), |base| base.read(&input.sources[id].path));
        let old_files: Vec<FileId> = plan.files.iter().filter_map(old_self).collect();
        analysis.base_comments.extend(comments(&old_files, input.sources));
        analysis.groups.extend(plan.listed_groups());
        analysis.inputs.extend(plan.inputs(input.sources));
        analysis.unchecked.extend(plan.unchecked);
        analysis.files.extend(plan.files);
    }
    analysis
}

/// The comments that speak to iglint. One inside a block of code that is commented out does not.
fn comments(files: &[FileId], sources: &Sources) -> Vec<Span> {
    let has_any = |file: &SourceFile| file.text.contains("iglint:") && !files::has_ending(&file.path, &[".json"]);
    let is_directive = |comment: &Span| match sources.text(*comment).strip_prefix("/*") {
        Some(text) => text.trim_start_matches(|c: char| c == '*' || c.is_whitespace()).starts_with("iglint:"),
        None => sources.text(*comment).contains("iglint:"),
    };
    let files = files.iter().filter(|&&file| has_any(&sources[file]));
    files.flat_map(|&file| hcl::comments(file, &sources[file].text)).filter(is_directive).collect()
}

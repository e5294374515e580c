//! Karpenter's NodePool and EC2NodeClass.

mod budget;
mod catalogue;
mod describe;
mod edit;
mod effects;
mod fields;
mod gather;
mod installation;
mod kustomize;
mod manifest;
mod member;
mod model;
mod pairing;
mod requirement;
mod rules;
mod runner;
mod schedule;
mod selection;
mod subjects;
mod upgrade;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::dialect::{Analysis, Dialect, Input, SubjectKind, UnseenEdit, escalate_if_still_defined};
use crate::finding::{Finding, Page};
use crate::manifest::Manifests;
use crate::source::SourceFile;
use edit::PoolEdit;
use manifest::{Content, Object};
use pairing::Fleet;
use runner::Enabled;

const NO_POOLS: &str =
    "iglint found no NodePool that uses this class; if the pools are in another directory, check both together";

pub struct Karpenter;

impl Dialect for Karpenter {
    fn pages(&self) -> Vec<Page> {
        let of_effects = rules::EFFECT_RULES.iter().map(|(_, page)| page.clone());
        rules::all().map(|rule| rule.page.clone()).chain(of_effects).collect()
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        subjects::kinds()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::FAMILY.is_mentioned(&file.text) || installation::is_mentioned(file)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let sources = input.sources;
        let manifests = gather::manifests(input);
        let [old_fleet, fleet] = manifests.both().map(|manifests| Fleet::new(manifests, sources));
        let rules = Enabled::new("karpenter", rules::all(), input.config);
        let mut analysis =
            Analysis::of_each(&manifests.after, |it| runner::check_manifest(it, &fleet, &rules, input.config.floors));
        if input.touched.is_some() {
            analysis.units = fleet.units().chain(old_fleet.units()).collect();
        }
        if input.wants_members {
            [analysis.base_members, analysis.members] = [&old_fleet, &fleet].map(member::all);
            analysis.releases = upgrade::Records::new(input).releases(&fleet);
        }
        if input.has_policies() {
            analysis.subjects = subjects::of(&old_fleet, &fleet);
        }
        match input.base {
            Some(_) => with_edits(analysis, &manifests, &rules, input),
            None => analysis,
        }
    }
}

/// Adds what the edit does to `analysis`, which is that of the current revision.
fn with_edits(mut analysis: Analysis, manifests: &Manifests<Content>, rules: &Enabled, input: &Input) -> Analysis {
    let sources = input.sources;
    analysis = analysis.merge(manifests.base_coverage(sources));
    let is_raised = input.is_upgrade_step() || input.releases.iter().any(|release| release.edited_from.is_some());
    let [old, new] = manifests.both();
    let is_unedited = old.len() == new.len() && old.iter().zip(new).all(|(old, new)| Arc::ptr_eq(old, new));
    if is_unedited && (new.is_empty() || !is_raised) {
        return analysis;
    }
    let compared = manifests.with_edited_branches(sources);
    let [before, after] = compared.both().map(|manifests| Fleet::new(manifests, sources));
    let edits = edit::edits(&before, &after);
    let records = is_raised.then(|| upgrade::Records::new(input));
    let mut of_edits = runner::check_edits(&edits, &after, rules, records.as_ref());
    let unseen =
        |class: &Object| UnseenEdit { span: sources.origin(class.spec().key_span()), reason: NO_POOLS.to_owned() };
    of_edits.unseen_edits.extend(edit::edited_without_pools(&before, &after).into_iter().map(unseen));
    escalate_removals(&edits, &before, &mut of_edits.findings, input);

    // Where the edit removed a class, that is the one cause of the dangling reference.
    let is_on = |f: &Finding| input.config.settings_for(&sources[f.span.file].path).is_enabled(&f.rule);
    let is_removal = |finding: &&Finding| finding.rule == "karpenter/class-removed" && is_on(finding);
    let removals: HashSet<_> = of_edits.findings.iter().filter(is_removal).map(|finding| finding.span).collect();
    analysis.findings.retain(|f| f.rule != "karpenter/class-ref-dangling" || !removals.contains(&f.span));
    analysis.merge(of_edits)
}

/// Removing a pool that a template still defines is an error, unless a CPU limit of zero had retired it.
fn escalate_removals(edits: &[PoolEdit], before: &Fleet, findings: &mut [Finding], input: &Input) {
    // The objects of a rendering with holes lie in a copy of its text.
    let mut reads_of = HashMap::new();
    for manifest in before.manifests {
        let Some(reads) = input.rendered.reads.get(&manifest.file) else { continue };
        reads_of.extend(manifest.objects.iter().map(|object| (object.file(), reads)));
    }
    for pool in edits.iter().filter(|edit| edit.after.is_none()).filter_map(|edit| Some(edit.before?.object)) {
        let is_retired = member::amount(pool.spec().get("limits.cpu")) == Some(0.0);
        let Some(reads) = reads_of.get(&pool.file()).filter(|_| !is_retired) else { continue };
        let is_own = |it: &&mut Finding| pool.root.span.contains(it.span) && it.rule == "karpenter/pool-removed";
        for finding in findings.iter_mut().filter(is_own) {
            escalate_if_still_defined(finding, pool.name().span(), reads, input);
        }
    }
}

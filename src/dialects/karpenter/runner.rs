//! Runs the rules.

use std::collections::HashMap;

use super::describe;
use super::edit::PoolEdit;
use super::effects;
use super::manifest::{Kind, Manifest, Object};
use super::member;
use super::model::Class;
use super::pairing::Fleet;
use super::rules::{self, Check, Context};
use super::upgrade::Records;
use crate::config::{Floors, Tool};
use crate::dialect::{self, Analysis, Collector, Owner};
use crate::finding::Finding;
use crate::impact::{self, Effect, Impact};
use crate::syntax::placeholder;

/// For how many pools besides the first a finding says how fast they roll.
const OTHER_PACES: usize = 3;

pub type Enabled = dialect::Enabled<Check>;

pub fn check_manifest<'a>(manifest: &'a Manifest, fleet: &'a Fleet<'a>, rules: &Enabled, floors: Floors) -> Analysis {
    let sources = fleet.sources;
    let cx = Context { sources, fleet, floors };
    let unread = "part of this template cannot be read without its values; check the rendered manifest";
    let has = |test: fn(&Object) -> bool| manifest.objects.iter().any(test);
    let reasons = [
        manifest.is_partial.then_some(unread),
        has(|object| object.is_patch).then_some("this patch is not merged; check the output of `kustomize build`"),
        has(|object| object.shape.is_none() && rules::has_older_api(object))
            .then_some("the fields of objects older than v1beta1 are not checked"),
        has(|object| object.kind.is_none() && object.shape.is_some())
            .then_some("v1beta1 objects are checked only for the names and types of their fields"),
        (floors.get(Tool::Kubernetes).is_some()
            && has(|object| object.kind == Some(Kind::Class) && Class { object }.alias().is_none()))
        .then_some(
            "an EC2NodeClass without an `alias` keeps its current images; change `amiSelectorTerms` to select \
             images for the new Kubernetes version",
        ),
    ];
    let is_unread = manifest.objects.is_empty() && manifest.syntax_errors.is_empty();
    let mut analysis = manifest.coverage(is_unread, reasons.into_iter().flatten().map(str::to_owned), sources);
    analysis.findings = findings(manifest, rules, &cx);
    analysis.findings.extend(manifest.check_branches(sources, |_, branch| findings(branch, rules, &cx)));
    analysis.groups = member::pools(manifest).iter().map(|pool| pool.name().span()).collect();
    analysis
}

fn findings(manifest: &Manifest, rules: &Enabled, cx: &Context) -> Vec<Finding> {
    let mut collector = Collector::default();
    for rule in &rules.own {
        if let Check::File(check) = rule.check {
            collector.run(&rule.page, |_| None, |out| check(manifest, cx, out));
        }
    }
    for object in &manifest.objects {
        let pool = (object.kind == Some(Kind::Pool)).then(|| cx.fleet.pool(object));
        let class = (object.kind == Some(Kind::Class)).then_some(Class { object });
        let mut run = |page, check: &dyn Fn(&mut Vec<Finding>)| {
            collector.run(
                page,
                |_| Some(owner(object, cx.fleet)),
                |found| {
                    check(found);
                    found.retain(|finding| !placeholder::is_bare_word(cx.sources.text(finding.span)));
                },
            );
        };
        for rule in &rules.own {
            run(&rule.page, &|found| match (&rule.check, &pool, &class) {
                (Check::Object(check), ..) => check(object, cx, found),
                (Check::Pool(check), Some(pool), _) => check(pool, cx, found),
                (Check::Class(check), _, Some(class)) => check(class, cx, found),
                _ => {}
            });
        }
        if let Some(group) =
            pool.as_ref().map(describe::pool).or_else(|| class.map(|class| describe::class(&class, cx.floors)))
        {
            rules.shared.iter().for_each(|(page, check)| run(page, &|found| check(&group, found)));
        }
    }
    collector.findings
}

pub fn check_edits(edits: &[PoolEdit], fleet: &Fleet, rules: &Enabled, records: Option<&Records>) -> Analysis {
    let cx = Context { sources: fleet.sources, fleet, floors: Floors::default() };
    let (mut collector, mut impacts, mut reported) = (Collector::default(), Vec::new(), Vec::new());
    for edit in edits {
        for rule in &rules.own {
            let (Check::Edit(check), Some(pool)) = (&rule.check, edit.after) else { continue };
            collector.run(&rule.page, |_| Some(owner(pool.object, fleet)), |out| check(edit, &cx, out));
        }
        let moves =
            records.zip(edit.after).map(|(records, pool)| records.moves(pool.object, fleet)).unwrap_or_default();
        let impact = effects::impact(edit, &moves, cx.sources).filter(|impact| impact.effect != Effect::None);
        // A rename has a rule of its own.
        let is_renamed = edit.after.is_none() && edit.namesake.is_some();
        reported.extend(impact.clone().filter(|_| !is_renamed));
        impacts.extend(impact);
    }
    let mut objects: HashMap<_, Vec<_>> = HashMap::new();
    for pool in edits.iter().filter_map(|edit| edit.after.or(edit.before)) {
        for object in [Some(pool.object), pool.class.map(|class| class.object)].into_iter().flatten() {
            objects.entry((effects::id_of(&pool), object.file())).or_default().push(object);
        }
    }
    let by_id: HashMap<_, &Impact> = reported.iter().map(|impact| (&impact.id, impact)).collect();
    for mut finding in impact::findings(&reported, rules::EFFECT_RULES) {
        // Each pool that a class edit reaches has its own pace.
        let others = finding.groups.iter().skip(1).take(OTHER_PACES).filter_map(|id| by_id.get(id));
        finding.notes.extend(others.flat_map(|impact| impact.notes.iter().cloned()));
        let in_file = finding.groups.first().and_then(|id| objects.get(&(id.clone(), finding.span.file)));
        let object = in_file.into_iter().flatten().find(|object| object.root.span.contains(finding.span));
        collector.add(finding, |_| Some(owner(object?, fleet)));
    }
    Analysis { findings: collector.findings, impacts, ..Analysis::default() }
}

fn owner<'a>(object: &'a Object, fleet: &Fleet) -> Owner<'a> {
    Owner {
        cluster: fleet.cluster_of(object),
        home: Some(fleet.home_of(object)),
        title: object.title(),
        root: Some(&object.root),
    }
}

//! Runs the rules, and accounts for an assumed kOps version on their behalf.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::context::Context;
use super::describe;
use super::edit::ClusterEdit;
use super::manifest::{Manifest, Object};
use super::model::Cluster;
use super::rules::{Check, EFFECT_RULES};
use super::tool::{Assumption, Tool};
use super::{effects, pairing};
use crate::config::Floors;
use crate::dialect::{Analysis, Collector, Enabled, Owner};
use crate::finding::{Finding, Label, Page, Severity};
use crate::group::NodeGroup;
use crate::impact;
use crate::source::{FileId, Sources, Span};
use crate::syntax::placeholder;

/// Checks a file, and each branch if it is a template. `all` may hold the Cluster that a branch needs.
pub fn check_manifest(
    manifest: &Manifest,
    rules: &Enabled<Check>,
    all: &[Arc<Manifest>],
    floors: Floors,
    tool: impl Fn(&Cluster) -> Tool,
    sources: &Sources,
) -> Analysis {
    let path = &sources[manifest.file].path;
    let is_around =
        |other: &&Arc<Manifest>| other.file != manifest.file && path.starts_with(sources[other.file].directory());
    let mut findings = check_file(manifest, rules, sources);
    findings.extend(manifest.check_branches(sources, |text, branch| {
        let manifests: Vec<_> = std::iter::once(branch).chain(all.iter().filter(is_around)).cloned().collect();
        let mut found = check_file(branch, rules, sources);
        for cluster in pairing::pair(&manifests, floors, sources) {
            if cluster.objects().any(|object| placeholder::comes_from(object.root.span, text, sources)) {
                found.extend(check_cluster(&cluster, &tool(&cluster), rules, sources).findings);
            }
        }
        found
    }));
    Analysis { findings, ..coverage(manifest, sources) }
}

fn coverage(manifest: &Manifest, sources: &Sources) -> Analysis {
    let partial = manifest.is_partial.then(|| {
        let is_go = sources[manifest.file].text.contains("{{") && !sources[manifest.file].text.contains("{%");
        let remedy = if is_go { "give them with --values" } else { "check the rendered manifest" };
        let part = if manifest.objects.is_empty() { "this template" } else { "part of this template" };
        format!("{part} cannot be read without its values; {remedy}")
    });
    let others = manifest.objects.iter().filter(|object| object.kind.is_some() && !object.is_checkable);
    let others = others.map(|object| {
        format!("the fields of {} are not checked, since it is neither v1alpha2 nor v1alpha3", object.title())
    });
    let is_unread = manifest.is_partial && manifest.objects.is_empty() && manifest.syntax_errors.is_empty();
    manifest.coverage(is_unread, partial.into_iter().chain(others), sources)
}

fn check_file(manifest: &Manifest, rules: &Enabled<Check>, sources: &Sources) -> Vec<Finding> {
    let mut collector = Collector::default();
    for rule in &rules.own {
        if let Check::File(check) = rule.check {
            collector.run(&rule.page, |span| owner(span, &manifest.objects, None), |out| check(manifest, sources, out));
        }
    }
    collector.findings
}

pub fn check_cluster(cluster: &Cluster, tool: &Tool, rules: &Enabled<Check>, sources: &Sources) -> Analysis {
    let mut runner = Runner::new(cluster, None, tool, sources);
    // An object at a time, so that it stays in the processor's cache however many there are.
    let others = cluster.object.iter().chain(&cluster.credentials).map(|&object| (object, None));
    for (object, group) in others.chain(cluster.groups.iter().map(|group| (group.object, Some(group)))) {
        for rule in &rules.own {
            match (&rule.check, group.filter(|_| object.is_checkable)) {
                (Check::Object(check), _) => runner.run(&rule.page, Some(object), &|cx, out| check(object, cx, out)),
                (Check::Group(check), Some(group)) => {
                    runner.run(&rule.page, Some(object), &|cx, out| check(group, cx, out))
                }
                _ => {}
            }
        }
        if let Some(group) = group.filter(|_| object.is_checkable) {
            runner.run_shared(rules, Some(object), &|cx| describe::group(group, cx));
        }
    }
    runner.run_shared(rules, None, &describe::cluster);
    for rule in &rules.own {
        if let Check::Cluster(check) = rule.check {
            runner.run(&rule.page, None, &|cx, out| check(cluster, cx, out));
        }
    }
    let groups = cluster.counted_groups(sources).iter().map(|group| group.object.name().span()).collect();
    Analysis { findings: runner.collector.findings, groups, ..Analysis::default() }
}

/// `cluster` is the edit's latest revision.
pub fn check_edit(
    edit: &ClusterEdit,
    cluster: &Cluster,
    tool: &Tool,
    rules: &Enabled<Check>,
    sources: &Sources,
) -> Analysis {
    let mut runner = Runner::new(cluster, edit.before, tool, sources);
    for rule in &rules.own {
        match rule.check {
            Check::GroupEdit(check) => {
                for group in &edit.kept {
                    runner.run(&rule.page, Some(group.after.object), &|cx, out| check(group, cx, out));
                }
            }
            Check::ClusterEdit(check) => runner.run(&rule.page, None, &|cx, out| check(edit, cx, out)),
            Check::File(_) | Check::Object(_) | Check::Group(_) | Check::Cluster(_) => {}
        }
    }
    let impacts = effects::impacts(edit, &runner.cx);
    for finding in impact::findings(&impacts, EFFECT_RULES) {
        runner.collector.add(finding, |span| owner(span, runner.objects.at(span), cluster.name()));
    }
    Analysis { findings: runner.collector.findings, impacts, ..Analysis::default() }
}

struct Runner<'a> {
    cx: Context<'a>,
    objects: Objects<'a>,
    /// The objects that a template may not print.
    optional: Vec<Span>,
    collector: Collector,
}

impl<'a> Runner<'a> {
    fn new(cluster: &'a Cluster<'a>, before: Option<&'a Cluster<'a>>, tool: &'a Tool, sources: &'a Sources) -> Self {
        let optional = cluster.objects().filter(|object| object.is_optional).map(|object| object.root.span).collect();
        let objects = Objects { clusters: [Some(cluster), before], by_file: OnceCell::new() };
        Self {
            cx: Context::new(cluster, tool, tool.version, sources),
            objects,
            optional,
            collector: Collector::default(),
        }
    }

    fn run_shared(
        &mut self,
        rules: &Enabled<Check>,
        subject: Option<&Object>,
        describe: &dyn Fn(&Context) -> NodeGroup,
    ) {
        if rules.shared.is_empty() {
            return;
        }
        let group = describe(&self.cx);
        self.cx.take_version_was_read();
        for (page, check) in &rules.shared {
            let mut found = Vec::new();
            check(&group, &mut found);
            // A finding may hold for only some releases, each of which describes the group in its own way.
            if !found.is_empty() {
                self.run(page, subject, &|cx, out| check(&describe(cx), out));
            }
        }
    }

    fn run(&mut self, page: &Page, subject: Option<&Object>, check: &dyn Fn(&Context, &mut Vec<Finding>)) {
        let (cx, mut found) = (&self.cx, Vec::new());
        check(cx, &mut found);
        let depends_on_version = cx.take_version_was_read();
        if found.is_empty() {
            return;
        }
        if let Some(assumption) = cx.tool.assumption.as_ref().filter(|_| depends_on_version) {
            soften(&mut found, assumption, cx, check);
        }
        found.retain(|finding| !placeholder::is_bare_word(cx.sources.text(finding.span)));
        found.retain(|finding| !joins_alternatives(finding, &self.optional));
        let owner = |span| owner(span, subject.into_iter().chain(self.objects.at(span)), cx.cluster.name());
        found.into_iter().for_each(|finding| self.collector.add(finding.of_rule(page), owner));
    }
}

/// Whether the finding needs two objects that a template may never print together.
fn joins_alternatives(finding: &Finding, optional: &[Span]) -> bool {
    optional.iter().filter(|object| finding.places().any(|span| object.contains(span))).count() > 1
}

/// Caps at a warning each finding that some possible release would not give, and says what was assumed.
fn soften(found: &mut [Finding], assumption: &Assumption, cx: &Context, check: &dyn Fn(&Context, &mut Vec<Finding>)) {
    let mut holds_everywhere = vec![true; found.len()];
    // Nothing hints at the release of a template whose Kubernetes version is a hole.
    let is_blind =
        cx.cluster.kubernetes_field().is_unknown() && cx.cluster.objects().any(|object| object.is_unrendered);
    let mut caps = vec![Severity::Warning; found.len()];
    for version in assumption.candidates() {
        let mut other = Vec::new();
        check(&Context::new(cx.cluster, cx.tool, version, cx.sources), &mut other);
        other.sort_by_key(|finding| finding.severity);
        let worst: HashMap<Span, Severity> = other.iter().map(|finding| (finding.span, finding.severity)).collect();
        for ((finding, holds), cap) in found.iter().zip(&mut holds_everywhere).zip(&mut caps) {
            if is_blind && !worst.contains_key(&finding.span) {
                *cap = Severity::Advice;
            }
            *holds &= worst.get(&finding.span) >= Some(&finding.severity);
        }
    }
    for ((finding, cap), _) in found.iter_mut().zip(caps).zip(holds_everywhere).filter(|(_, holds)| !holds) {
        let assumed = cx.tool.version;
        finding.severity = finding.severity.min(cap);
        finding.notes.push(format!("kOps {assumed} is assumed; set --kops-version, or kops-version in .iglint.yaml"));
        let kubernetes = cx.cluster.kubernetes_field().span();
        let is_labelled = finding.span == kubernetes || finding.related.iter().any(|label| label.span == kubernetes);
        if cx.cluster.kubernetes().is_some() && !is_labelled {
            let text = format!("this suggests kOps {}.{}", assumed.major, assumed.minor);
            finding.related.push(Label { span: kubernetes, text });
        }
    }
}

/// A cluster's objects in both revisions.
struct Objects<'a> {
    clusters: [Option<&'a Cluster<'a>>; 2],
    /// In the order written. It is filled for the first finding.
    by_file: OnceCell<HashMap<FileId, Vec<&'a Object>>>,
}

impl<'a> Objects<'a> {
    /// The last that starts at or before `span`.
    fn at(&self, span: Span) -> Option<&'a Object> {
        let by_file = self.by_file.get_or_init(|| {
            let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
            for object in self.clusters.into_iter().flatten().flat_map(Cluster::objects) {
                by_file.entry(object.file()).or_default().push(object);
            }
            by_file.values_mut().for_each(|objects| objects.sort_unstable_by_key(|object| object.root.span.start));
            by_file
        });
        let in_file = by_file.get(&span.file)?;
        in_file[..in_file.partition_point(|object| object.root.span.start <= span.start)].last().copied()
    }
}

fn owner<'a>(span: Span, objects: impl IntoIterator<Item = &'a Object>, cluster: Option<&str>) -> Option<Owner<'a>> {
    let object = objects.into_iter().find(|object| object.root.span.contains(span))?;
    let label = object.cluster_label().text();
    // Fingerprints go by the label alone.
    let home = label.is_none().then(String::new);
    Some(Owner {
        cluster: label.or(cluster).unwrap_or_default().to_owned(),
        home,
        title: object.title(),
        root: Some(&object.root),
    })
}

//! Runs the rules, and accounts for an assumed kOps version on their behalf.

use std::collections::HashMap;

use super::context::Context;
use super::manifest::{Manifest, Object};
use super::model::Cluster;
use super::rules::{Check, RULES, Rule};
use super::tool::{Assumption, Tool};
use crate::lint::{Analysis, Finding, Input, Label, Severity};
use crate::source::{Sources, Span, Unchecked};

pub fn check_manifest(manifest: &Manifest, sources: &Sources) -> Analysis {
    let mut analysis = Analysis { comments: manifest.comments.clone(), ..Analysis::default() };
    let mut skip = |reason: String| {
        analysis.unchecked.push(Unchecked { path: sources[manifest.file].path.clone(), reason });
    };
    if manifest.is_template {
        skip("it is a template; check the rendered manifest instead".to_owned());
        return analysis;
    }
    manifest.syntax_errors.iter().filter(|error| error.is_limit).for_each(|error| skip(error.message.clone()));
    for object in manifest.objects.iter().filter(|object| object.kind.is_some() && !object.is_checkable) {
        skip(format!("the fields of {} are not checked, since it is not v1alpha2", object.title()));
    }
    analysis.files.push(manifest.file);
    for rule in RULES {
        if let Check::File(check) = rule.check {
            let mut found = Vec::new();
            check(manifest, sources, &mut found);
            analysis.findings.extend(found.into_iter().map(|finding| attribute(finding, rule, &manifest.objects)));
        }
    }
    analysis
}

pub fn check_cluster(cluster: &Cluster, tool: &Tool, input: &Input) -> Vec<Finding> {
    let cx = Context::new(cluster, tool, tool.version, input.sources);
    let mut findings = Vec::new();
    let mut run = |rule: &Rule, subject: Option<&Object>, check: &dyn Fn(&Context, &mut Vec<Finding>)| {
        let mut found = Vec::new();
        check(&cx, &mut found);
        if let (true, false, Some(assumption)) = (cx.take_version_was_read(), found.is_empty(), &tool.assumption) {
            soften(&mut found, assumption, &cx, check);
        }
        let attributed = |finding| attribute(finding, rule, subject.into_iter().chain(cluster.objects()));
        findings.extend(found.into_iter().map(attributed));
    };
    for rule in RULES {
        match rule.check {
            Check::File(_) => {}
            Check::Object(check) => {
                cluster.objects().for_each(|object| run(rule, Some(object), &|cx, out| check(object, cx, out)));
            }
            Check::Group(check) => {
                for group in cluster.groups.iter().filter(|group| group.object.is_checkable) {
                    run(rule, Some(group.object), &|cx, out| check(group, cx, out));
                }
            }
            Check::Cluster(check) => run(rule, None, &|cx, out| check(cluster, cx, out)),
        }
    }
    findings
}

/// Caps at a warning each finding that some possible release would not give, and says what was assumed.
fn soften(found: &mut [Finding], assumption: &Assumption, cx: &Context, check: &dyn Fn(&Context, &mut Vec<Finding>)) {
    let mut holds_everywhere = vec![true; found.len()];
    for version in assumption.candidates() {
        let mut other = Vec::new();
        check(&Context::new(cx.cluster, cx.tool, version, cx.sources), &mut other);
        other.sort_by_key(|finding| finding.severity);
        let worst: HashMap<Span, Severity> = other.iter().map(|finding| (finding.span, finding.severity)).collect();
        for (finding, holds) in found.iter().zip(&mut holds_everywhere) {
            *holds &= worst.get(&finding.span) >= Some(&finding.severity);
        }
    }
    for (finding, _) in found.iter_mut().zip(holds_everywhere).filter(|(_, holds)| !holds) {
        let assumed = cx.tool.version;
        finding.severity = finding.severity.min(Severity::Warning);
        finding.notes.push(format!("kOps {assumed} is assumed; set --kops-version, or kops-version in .iglint.yaml"));
        let kubernetes = cx.cluster.kubernetes_field().span();
        let is_labelled = finding.span == kubernetes || finding.related.iter().any(|label| label.span == kubernetes);
        if cx.cluster.kubernetes().is_some() && !is_labelled {
            let text = format!("this suggests kOps {}.{}", assumed.major, assumed.minor);
            finding.related.push(Label { span: kubernetes, text });
        }
    }
}

/// Names the rule, and the object and field that the finding underlines.
fn attribute<'a>(finding: Finding, rule: &Rule, objects: impl IntoIterator<Item = &'a Object>) -> Finding {
    let mut finding = finding.of_rule(rule.page.id);
    if let Some(object) = objects.into_iter().find(|object| object.root.span.contains(finding.span)) {
        finding.object = object.title();
        finding.field = object.root.path_to(finding.span);
    }
    finding
}

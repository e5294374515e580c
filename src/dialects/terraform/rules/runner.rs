//! Runs the rules.

use std::borrow::Cow;
use std::collections::HashSet;

use super::prelude::*;
use super::{Check, field, module_call, placement, read, versions};
use crate::config::Config;
use crate::dialect::{Collector, Enabled, Owner};
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::{describe, effects};
use crate::finding::{Page, Role};
use crate::group::NodeGroup;
use crate::source::{Sources, Span};

pub fn check(plan: &Plan, config: &Config, sources: &Sources) -> Vec<Finding> {
    let rules = Enabled::new("terraform", super::all(), config);
    let cx = Context { plan: &Survey::of(plan), sources };
    let root = sources.display(&plan.directory);
    let mut runner = Runner { cx: &cx, root: &root, collector: Collector::default(), seen: HashSet::new() };
    // With a file missing, a value may seem unset that is not.
    let is_whole = plan.syntax_errors.is_empty();
    let own = rules.own.iter().filter(|rule| is_whole || rule.page.role == Role::Syntax);
    runner.run_own(&Vec::from_iter(own.map(|rule| (&rule.page, &rule.check))));
    if is_whole && !rules.shared.is_empty() {
        runner.run_shared(&rules);
    }
    let mut findings = runner.collector.findings;
    let clusters = effects::cluster_names(plan, &root);
    for finding in &mut findings {
        finding.cluster = clusters.get(&*finding.object).cloned().unwrap_or_default();
    }
    findings
}

/// A group or a resource, with the name under which it is reported.
type Subject<'a> = (&'a str, &'a Resource);

struct Runner<'a> {
    cx: &'a Context<'a>,
    /// The root module's directory, as it is shown.
    root: &'a str,
    collector: Collector,
    /// The rule, severity, place, message and object of each finding so far.
    seen: HashSet<(Cow<'static, str>, u8, Span, String, String)>,
}

impl Runner<'_> {
    /// Each subject gets all its rules in turn, while its values are in the processor's cache.
    fn run_own(&mut self, rules: &[(&Page, &Check)]) {
        let cx = self.cx;
        for &(page, check) in rules {
            if let Check::Root(check) = check {
                self.run(page, None, &|out| check(cx, out));
            }
        }
        for resource in cx.plan.resources.values() {
            for &(page, check) in rules {
                if let Check::Resource(check) = check {
                    self.run(page, Some((&resource.address, resource)), &|out| check(resource, cx, out));
                }
            }
        }
        for group in &cx.plan.groups {
            let cloud = group.cloud();
            for &(page, check) in rules {
                if let (Cloud::Aws, Check::Group(check))
                | (Cloud::Gke, Check::Gke(check))
                | (Cloud::Aks, Check::Aks(check)) = (cloud, check)
                {
                    self.run(page, Some((&group.name, &group.resource)), &|out| check(group, cx, out));
                }
            }
        }
    }

    /// The rules that all dialects have. What groups share comes first, so that a fault in a template is the template's.
    fn run_shared(&mut self, rules: &Enabled<Check>) {
        let Context { plan, sources } = *self.cx;
        let mut run = |subject: Subject, described: &NodeGroup, group: Option<&Group>| {
            for &(page, check) in &rules.shared {
                self.run(page, Some(subject), &|out| {
                    check(described, out);
                    // A skew that exists is a warning. An edit that upgrades the cluster in spite of it is an error.
                    let is_skew = !out.is_empty() && page.id == versions::SKEW;
                    if is_skew && group.is_some_and(|group| versions::is_cluster_raised(group, plan)) {
                        out.iter_mut().for_each(|finding| finding.severity = Severity::Error);
                    }
                });
            }
        };
        // The EKS module makes a template for one group, and at that group's place.
        let with_template =
            plan.groups.iter().filter(|group| group.module.is_some() && read::template(group).is_some());
        let owned: HashSet<Span> = with_template.map(|group| group.resource.span).collect();
        for resource in plan.resources.values().filter(|it| it.kind != read::TEMPLATE || !owned.contains(&it.span)) {
            if let Some(described) = describe::shared(resource) {
                run((&resource.address, resource), &described, None);
            }
        }
        for group in &plan.groups {
            run((&group.name, &group.resource), &describe::group(group, plan, sources), Some(group));
        }
    }

    fn run(&mut self, page: &Page, subject: Option<Subject>, check: &dyn Fn(&mut Vec<Finding>)) {
        let (plan, mut found) = (self.cx.plan, Vec::new());
        check(&mut found);
        for mut finding in found {
            if let Some((name, resource)) = subject {
                finding = Finding { object: name.to_owned(), ..placement::at_written_text(finding, resource, plan) };
            }
            // The instances of one block, and the groups that share a template, repeat each other's faults.
            if !self.is_new(page, &finding, &finding.message) {
                continue;
            }
            if page.id != module_call::REFUSED {
                finding.field = field::at(finding.span, &finding.object, subject.map(|(_, resource)| resource), plan);
            }
            // Too many default tags are one fault, whatever total each resource comes to.
            if finding.field != field::DEFAULT_TAGS || self.is_new(page, &finding, "") {
                let owner = Owner { home: Some(self.root.to_owned()), ..Owner::default() };
                self.collector.add(finding.of_rule(page), |_| Some(owner));
            }
        }
    }

    fn is_new(&mut self, page: &Page, finding: &Finding, message: &str) -> bool {
        // An upgrade tells each cluster's findings apart.
        let object = if self.cx.plan.is_for_upgrade { finding.object.clone() } else { String::new() };
        self.seen.insert((page.id.clone(), finding.severity as u8, finding.span, message.to_owned(), object))
    }
}

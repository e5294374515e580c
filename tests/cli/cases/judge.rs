//! What it takes for each kind of case to pass.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::case::{Case, RECORDED_KOPS};
use super::report::{GroupEffect, Severity, check, diff};

/// A miss says what went wrong.
pub type Verdict = Result<(), String>;

#[derive(Deserialize)]
pub struct BugReport {
    file: String,
    lines: (usize, usize),
    at_least: Severity,
    args: Vec<String>,
    /// For a fault whose remedy is another flag, such as a newer kOps.
    good_args: Option<Vec<String>>,
}

/// `bad/` is flagged at the stated lines, and `good/` is not. `before/`, if there is one, is the base of both.
pub fn bug_report(case: &Case<BugReport>) -> Verdict {
    let BugReport { file, lines, at_least, args, good_args } = &case.expected;
    let project = case.project();
    let base = project.path().join("before").is_dir().then_some("before");
    let bad = check(&project, "bad", base, args)?;
    let good = check(&project, "good", base, good_args.as_ref().unwrap_or(args))?;

    let hits = bad.rules(|found| found.severity >= *at_least && found.points_at(file, *lines));
    if hits.is_empty() {
        return Err(format!("no {at_least:?} at {file}:{}", lines.0));
    }
    if hits.is_subset(&good.rules_at_least(Severity::Advice)) {
        return Err(format!("{hits:?} also fires on good/"));
    }
    // An old report may use a version that is itself an error today, on both sides.
    let unrelated = &bad.rules_at_least(*at_least) - &hits;
    no_false_alarm(&good.rules_at_least(Severity::Error) - &unrelated)
}

#[derive(Deserialize)]
pub struct AcceptedEdit {
    #[serde(default)]
    trap: bool,
}

/// What kOps accepts gives no error, unless it is a trap, which must be flagged.
pub fn accepted_edit(case: &Case<AcceptedEdit>) -> Verdict {
    let report = check(&case.project(), "after", None, &[])?;
    if !case.expected.trap {
        no_false_alarm(report.rules_at_least(Severity::Error))
    } else if report.rules_at_least(Severity::Warning).is_empty() {
        Err("the trap is not flagged".to_owned())
    } else {
        Ok(())
    }
}

#[derive(Deserialize)]
pub struct RecordedEffects {
    effects: BTreeMap<String, String>,
}

/// Every group has the recorded effect, and no other group is named.
pub fn effects(case: &Case<RecordedEffects>) -> Verdict {
    let groups = diff(&case.project())?.groups;
    let found: BTreeMap<_, _> = groups.into_iter().map(|group| (group.name, group.effect)).collect();
    let mut expected = case.expected.effects.clone();
    expected.retain(|_, effect| effect != "none");
    if found == expected { Ok(()) } else { Err(format!("{found:?}, expected {expected:?}")) }
}

#[derive(Deserialize)]
pub struct RecordedPlan {
    groups: Vec<PlannedGroup>,
    /// Set where the apply would not do what the plan says.
    pub caveat: Option<String>,
}

#[derive(Deserialize)]
struct PlannedGroup {
    name: String,
    effect: String,
    causes: BTreeSet<String>,
}

/// Every group has the effect that Terraform planned, through the same attributes.
pub fn plan(case: &Case<RecordedPlan>) -> Verdict {
    compare_with_plan(case, str::to_owned)
}

/// The same for GKE and AKS. Where a whole block comes or goes, the record lists each attribute inside it.
pub fn pool_plan(case: &Case<RecordedPlan>) -> Verdict {
    let blocks = ["node_config.taint", "node_pool"];
    compare_with_plan(case, |field| {
        blocks.into_iter().find(|block| field.starts_with(block)).unwrap_or(field).to_owned()
    })
}

fn compare_with_plan(case: &Case<RecordedPlan>, named: impl Fn(&str) -> String) -> Verdict {
    let counted = |effect: &str, fields: Vec<&String>| -> BTreeSet<String> {
        fields.into_iter().filter(|_| !["create", "destroy"].contains(&effect)).map(|field| named(field)).collect()
    };
    let fields = |group: &GroupEffect| counted(&group.effect, group.causes.iter().map(|cause| &cause.field).collect());
    let groups = diff(&case.project())?.groups;
    let found: BTreeMap<_, _> = groups.iter().map(|group| (&group.name, (&group.effect, fields(group)))).collect();
    let changed = case.expected.groups.iter().filter(|group| group.effect != "none");
    let expected: BTreeMap<_, _> = changed
        .map(|group| (&group.name, (&group.effect, counted(&group.effect, group.causes.iter().collect()))))
        .collect();
    if found == expected { Ok(()) } else { Err(format!("{found:?}, expected {expected:?}")) }
}

#[derive(Deserialize)]
pub struct Template {
    args: Vec<String>,
    fault_line: Option<Vec<usize>>,
}

/// The fault is flagged on its line of the template, and a sound template gives no error.
pub fn template(case: &Case<Template>) -> Verdict {
    let args = [vec![format!("--kops-version={RECORDED_KOPS}")], case.expected.args.clone()].concat();
    let report = check(&case.project(), "template.yaml", None, &args)?;
    let Some(lines) = &case.expected.fault_line else { return no_false_alarm(report.rules_at_least(Severity::Error)) };
    let lines = (lines[0], lines[lines.len() - 1]);
    let hits = report.rules(|found| found.severity >= Severity::Warning && found.points_at("template.yaml", lines));
    if hits.is_empty() { Err(format!("nothing at line {}", lines.0)) } else { Ok(()) }
}

/// What kOps rejects gives an error.
pub fn rejected_edit(case: &Case<serde::de::IgnoredAny>) -> Verdict {
    let report = check(&case.project(), "after", None, &[])?;
    if report.rules_at_least(Severity::Error).is_empty() { Err("no error".to_owned()) } else { Ok(()) }
}

fn no_false_alarm(rules: BTreeSet<&str>) -> Verdict {
    if rules.is_empty() { Ok(()) } else { Err(format!("false alarm: {rules:?}")) }
}

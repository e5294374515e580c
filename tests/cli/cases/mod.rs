//! The recorded cases in `tests/cases`, a test per set. The README there says where each expectation comes from.

mod case;
mod judge;
mod report;

use std::panic::{AssertUnwindSafe, catch_unwind};

use case::{Case, folders, kops_edits};
use judge::Verdict;

use crate::support::in_parallel;

#[test]
fn headline() {
    run(folders("headline", "about.json"), judge::bug_report, &[]);
}

#[test]
fn reports() {
    // 01 blames a price beside a mixed policy, but that kOps release keeps such a price off the launch template.
    run(folders("reports", "about.json"), judge::bug_report, &["01-max-price-with-mixed-policy"]);
}

#[test]
fn kops_rejected() {
    run(kops_edits(|edit| edit["kops"] == "rejected"), judge::rejected_edit, &[]);
}

#[test]
fn kops_accepted() {
    run(kops_edits(|edit| edit["kops"] == "accepted"), judge::accepted_edit, &[]);
}

#[test]
fn kops_effects() {
    // 156 records that a custom instance profile on nodes spares the control plane. In kOps's source the profile's
    // role joins the kops-controller add-on, which asks for a rolling update of the control plane.
    run(kops_edits(|edit| edit["effects"].is_object()), judge::effects, &["156"]);
}

#[test]
fn kops_templates() {
    run(folders("kops-templates", "expected.json"), judge::template, &[]);
}

#[test]
fn terraform() {
    let mut cases = folders::<judge::RecordedPlan>("terraform", "expected.json");
    cases.retain(|case| case.expected.caveat.is_none());
    run(cases, judge::plan, &[]);
}

#[test]
fn terraform_clouds() {
    run(folders("terraform-clouds", "expected.json"), judge::pool_plan, &[]);
}

/// Every case must pass, except the `pending` ones, which must fail so that the list only shrinks.
fn run<E: Sync>(cases: Vec<Case<E>>, judge: fn(&Case<E>) -> Verdict, pending: &[&str]) {
    assert!(!cases.is_empty(), "the set has no cases");
    for id in pending {
        assert!(cases.iter().any(|case| case.id == *id), "the pending case {id} does not exist");
    }
    let faults = in_parallel(&cases, |case| {
        // A crash fails its own case, by name, and the others still run.
        let verdict = catch_unwind(AssertUnwindSafe(|| judge(case))).unwrap_or_else(|_| Err("it crashed".to_owned()));
        match (verdict, pending.contains(&case.id.as_str())) {
            (Err(miss), false) => vec![format!("{} ({}): {miss}", case.id, case.title)],
            (Ok(()), true) => vec![format!("{} no longer fails: take it off the pending list", case.id)],
            _ => Vec::new(),
        }
    });
    assert!(faults.is_empty(), "{} of {} cases:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

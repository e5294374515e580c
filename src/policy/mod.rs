//! Users' own rules: a path that selects fields, and a CEL expression or a JSON Schema that each must satisfy.
//!
//! docs/policies.md describes the format. Nothing here knows a dialect.

mod examples;
mod expression;
mod failure;
mod fleet;
mod functions;
mod json_schema;
mod judge;
mod load;
mod message;
mod meter;
mod path;
mod read;
mod reads;
mod shipped;

use examples::Example;
use expression::Expression;
pub use fleet::Edit;
use json_schema::JsonSchema;
pub use load::load;
use message::Message;
use path::Path;
pub use shipped::{is_shipped, shipped_ids};

use crate::dialect::{Analysis, Input, Subject};
use crate::finding::{Finding, Page, Severity};
use crate::parallel;
use crate::source::Span;

pub struct Policy {
    /// Made from the policy's file, for `explain`.
    pub page: Page,
    id_span: Span,
    severity: Severity,
    checks: Vec<Check>,
    /// A shipped policy that is on only where `select` names it.
    needs_selecting: bool,
}

struct Check {
    kinds: Vec<&'static str>,
    select: Path,
    when: Option<Expression>,
    is_required: bool,
    assert: Option<Expression>,
    schema: Option<JsonSchema>,
    message: Message,
    help: Option<Message>,
    examples: Vec<Example>,
}

fn names_kind(policies: &[Policy], kind: &str) -> bool {
    policies.iter().flat_map(|policy| &policy.checks).any(|check| check.kinds.contains(&kind))
}

/// Whether any policy reads the groups' effective values.
pub fn wants_members(policies: &[Policy]) -> bool {
    names_kind(policies, fleet::NODE_GROUP) || names_kind(policies, fleet::CHANGE)
}

/// The policies on `NodeGroup`. Each member must have its environment.
pub fn check_groups(policies: &[Policy], analysis: &Analysis, input: &Input) -> Vec<Finding> {
    if !names_kind(policies, fleet::NODE_GROUP) {
        return Vec::new();
    }
    check(policies, &fleet::groups(&analysis.members, &analysis.base_members, input.sources), input)
}

/// The policies on `Change`.
pub fn check_edit(policies: &[Policy], edit: &Edit, input: &Input) -> Vec<Finding> {
    if !names_kind(policies, fleet::CHANGE) {
        return Vec::new();
    }
    check(policies, &fleet::changes(edit, input.sources), input)
}

pub fn check(policies: &[Policy], subjects: &[Subject], input: &Input) -> Vec<Finding> {
    let check_subject = |subject: &Subject| {
        let settings = input.config.settings_for(&input.sources[subject.anchor.file].path);
        let is_on = |policy: &&Policy| {
            settings.is_enabled(&policy.page.id) && (settings.select.is_some() || !policy.needs_selecting)
        };
        let mut findings = Vec::new();
        for policy in policies.iter().filter(is_on) {
            for check in policy.checks.iter().filter(|check| check.kinds.contains(&subject.kind)) {
                findings.extend(judge::verdicts(check, subject).into_iter().map(|verdict| {
                    let mut finding = verdict.into_finding(policy);
                    match subject.kind {
                        fleet::NODE_GROUP | fleet::CHANGE => fleet::place(&mut finding, check, subject),
                        _ => finding.field = subject.root.path_to(finding.span),
                    }
                    subject.environment.iter().for_each(|name| finding.set_environment(name));
                    Finding {
                        object: subject.title.clone(),
                        cluster: subject.cluster_name.clone(),
                        home: subject.home.clone(),
                        ..finding
                    }
                }));
            }
        }
        findings
    };
    parallel::map(subjects, check_subject).into_iter().flatten().collect()
}

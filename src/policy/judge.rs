//! Runs one check on one object.

use super::expression::{Bindings, Outcome};
use super::failure::Failure;
use super::path::Match;
use super::reads::Variable;
use super::{Check, Expression, Policy};
use crate::dialect::Subject;
use crate::finding::{Finding, Severity};
use crate::impact;
use crate::source::Span;
use crate::syntax::Field;
use crate::text::code;

pub enum Verdict {
    /// The policy's severity and id are still to be set.
    Violated(Box<Finding>),
    /// An expression could not be evaluated for the field at `span`.
    Failed { failure: Failure, span: Span },
}

impl Verdict {
    pub fn into_finding(self, policy: &Policy) -> Finding {
        let finding = match self {
            Self::Violated(finding) => Finding { severity: policy.severity, ..*finding },
            Self::Failed { failure: Failure { cause, help, expression }, span } => {
                let message = format!("the policy cannot be evaluated here: {cause}");
                Finding::new(policy.severity.max(Severity::Warning), span, message)
                    .related(expression, "in this expression")
                    .help(help)
            }
        };
        finding.of_rule(&policy.page)
    }
}

impl Check {
    fn conditions(&self) -> impl Iterator<Item = &Expression> {
        self.when.iter().chain(&self.assert)
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.conditions().chain(self.message.expressions()).chain(self.help.iter().flat_map(|help| help.expressions()))
    }

    fn uses(&self, variable: Variable) -> bool {
        self.conditions().any(|expression| expression.uses(variable))
    }

    pub fn is_about_edits(&self) -> bool {
        self.uses(Variable::OldValue) || self.uses(Variable::OldObject)
    }
}

pub fn verdicts(check: &Check, subject: &Subject) -> Vec<Verdict> {
    let object = Field::anchored(&subject.root, subject.anchor);
    let [old_object, cluster] =
        [&subject.old, &subject.cluster].map(|node| node.as_ref().map_or(Field::unknown(subject.anchor), Field::new));
    if check.is_about_edits() && (subject.old.is_none() || impact::same_value(object, old_object)) {
        return Vec::new();
    }
    let is_due = |Match { field, old }: &Match| {
        let is_edited = || old.is_set() && !impact::same_value(*field, *old);
        (field.is_set() || (field.is_absent() && check.is_required)) && (!check.uses(Variable::OldValue) || is_edited())
    };
    let matches = check.select.select(object, old_object).into_iter().filter(is_due);
    matches.flat_map(|found| judge(check, found, &[found.field, found.old, object, old_object, cluster])).collect()
}

fn judge(check: &Check, Match { field, old }: Match, bindings: &Bindings) -> Vec<Verdict> {
    let violated = |span: Span, label: Option<String>| {
        let mut finding = Finding::error(span, check.message.fill(bindings));
        finding.help = check.help.as_ref().map(|help| help.fill(bindings));
        finding.label = label;
        if check.uses(Variable::OldValue) {
            finding = finding.related(old.span(), "the old value");
        }
        Verdict::Violated(Box::new(finding))
    };
    let failed = |failure| vec![Verdict::Failed { failure, span: field.span() }];
    match check.when.as_ref().map(|when| when.holds(bindings)) {
        None | Some(Outcome::Known(true)) => {}
        Some(Outcome::Failed(failure)) => return failed(failure),
        Some(_) => return Vec::new(),
    }
    if field.is_absent() {
        let name = check.select.last_key().map_or("this".to_owned(), code);
        return vec![violated(field.span(), Some(format!("{name} is not set")))];
    }
    match check.assert.as_ref().map(|assert| assert.holds(bindings)) {
        Some(Outcome::Known(false)) => vec![violated(field.span(), None)],
        Some(Outcome::Failed(failure)) => failed(failure),
        _ => {
            let faults = check.schema.iter().flat_map(|schema| schema.faults(field));
            faults.map(|(span, cause)| violated(span, Some(cause))).collect()
        }
    }
}

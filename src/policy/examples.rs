//! A policy's examples, which `iglint test` runs.

use super::judge::{self, Verdict};
use super::{Check, Policy};
use crate::config::strict::{self, Strict};
use crate::dialect::{Subject, SubjectKind};
use crate::finding::{Finding, Severity};
use crate::schema::{Mismatch, Problem, Shape};
use crate::source::Fatal;
use crate::syntax::{Field, Node};
use crate::text::{self, code};

pub struct Example {
    is_bad: bool,
    subject: Subject,
    /// A key that the kind lacks, with which a good example would pass whatever the policy said.
    stray_key: Option<Mismatch>,
}

/// An example is an object, or a map of `object` and, as needed, `old` and `cluster`.
pub fn read(examples: Field, kinds: &[SubjectKind], strict: Strict) -> Result<Vec<Example>, Fatal> {
    strict.check_keys(examples, &["bad", "good"])?;
    let mut read = Vec::new();
    for (key, is_bad) in [("bad", true), ("good", false)] {
        for item in strict::list(examples.child(key))? {
            let is_wrapped = item.child("object").is_set();
            if is_wrapped {
                strict.check_keys(item, &["object", "old", "cluster"])?;
            }
            let object = if is_wrapped { item.child("object") } else { item };
            strict::check_map(object)?;
            let root = object.node().ok_or_else(|| Fatal::new("this example is empty").at(item.span()))?.clone();
            let [old, cluster] = ["old", "cluster"].map(|key| item.child(key).node().filter(|_| is_wrapped).cloned());
            let stray_key = stray_key(&root, kinds.iter().filter_map(|kind| kind.shape));
            let (title, cluster_name) = Default::default();
            let subject = Subject {
                environment: None,
                kind: "",
                title,
                cluster_name,
                home: None,
                anchor: root.span,
                root,
                cluster,
                old,
            };
            read.push(Example { is_bad, subject, stray_key });
        }
    }
    Ok(read)
}

/// `None` if the object fits any of the shapes.
fn stray_key(object: &Node, shapes: impl Iterator<Item = &'static Shape>) -> Option<Mismatch> {
    let first_in = |shape: &'static Shape| shape.compare(object).into_iter().find(|m| m.problem == Problem::UnknownKey);
    shapes.map(first_in).collect::<Option<Vec<_>>>()?.into_iter().next()
}

impl Policy {
    pub fn example_count(&self) -> usize {
        self.checks.iter().map(|check| check.examples.len()).sum()
    }

    /// A finding for each example that does not do what it says.
    pub fn failed_examples(&self) -> Vec<Finding> {
        let examples = self.checks.iter().flat_map(|check| check.examples.iter().map(move |example| (check, example)));
        examples.filter_map(|(check, example)| self.fault(check, example)).collect()
    }

    fn fault(&self, check: &Check, example: &Example) -> Option<Finding> {
        if let Some(Mismatch { shape, key, key_span, .. }) = &example.stray_key {
            let names = shape.children().iter().map(|child| child.name);
            let mut finding = Finding::error(*key_span, format!("this kind has no field {} here", code(key)));
            finding.help = text::nearest(key, names).map(|near| format!("did you mean `{near}`?"));
            return Some(finding.of_rule(&self.page));
        }
        let verdicts = judge::verdicts(check, &example.subject);
        let worst = verdicts.into_iter().max_by_key(|verdict| matches!(verdict, Verdict::Failed { .. }));
        let finding = match (worst, example.is_bad) {
            (Some(failed @ Verdict::Failed { .. }), _) => failed.into_finding(self),
            (Some(Verdict::Violated(found)), false) => {
                Finding::error(found.span, "this good example breaks the policy").label(found.message)
            }
            (None, true) => Finding::error(example.subject.anchor, "this bad example passes the policy")
                .note("a field that is absent is skipped unless `required` is set")
                .help("if the policy reads `oldSelf` or `cluster`, write `{object: …, old: …, cluster: …}`"),
            _ => return None,
        };
        Some(Finding { severity: Severity::Error, ..finding }.of_rule(&self.page))
    }
}

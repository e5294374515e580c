//! Gathers findings, and stamps each with what its rule's function does not say.

use crate::finding::{Finding, Page};
use crate::source::Span;
use crate::syntax::Node;

/// The object that a finding is about.
#[derive(Default)]
pub struct Owner<'a> {
    /// Empty when it is not known.
    pub cluster: String,
    /// See [`Finding::home`].
    pub home: Option<String>,
    /// Such as "InstanceGroup nodes". Empty where the rule names the object itself.
    pub title: String,
    /// Where the path of the finding's field starts.
    pub root: Option<&'a Node>,
}

#[derive(Default)]
pub struct Collector {
    pub findings: Vec<Finding>,
}

impl Collector {
    /// Keeps what `check` finds. `owner` is asked about each finding's place, so a silent rule costs nothing.
    pub fn run<'a>(
        &mut self,
        page: &Page,
        owner: impl Fn(Span) -> Option<Owner<'a>>,
        check: impl FnOnce(&mut Vec<Finding>),
    ) {
        let mut found = Vec::new();
        check(&mut found);
        for finding in found {
            self.add(finding.of_rule(page), &owner);
        }
    }

    /// Keeps a finding that has its rule already, as that of an effect does.
    pub fn add<'a>(&mut self, mut finding: Finding, owner: impl FnOnce(Span) -> Option<Owner<'a>>) {
        if let Some(Owner { cluster, home, title, root }) = owner(finding.span) {
            let field = root.map_or(finding.field, |root| root.path_to(finding.span));
            let object = if title.is_empty() { finding.object } else { title };
            finding = Finding { cluster, home, object, field, ..finding };
        }
        self.findings.push(finding);
    }
}

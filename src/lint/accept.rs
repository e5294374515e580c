//! `--accept` and the accept comment: the groups whose replacement is intended.

use std::collections::HashMap;
use std::path::Path;

use super::directive::Directive;
use super::{Finding, Input, Severity};
use crate::impact::GroupId;
use crate::source::Span;

pub struct Acceptance<'a> {
    input: &'a Input<'a>,
    /// Comments that this edit adds: a group's name, and the comment's directory.
    added: Vec<(&'a str, &'a Path)>,
    /// Comments that the base had too.
    stale: Vec<(&'a str, Span)>,
}

impl<'a> Acceptance<'a> {
    pub fn new(input: &'a Input<'a>, comments: &[Span], base_comments: &[Span]) -> Self {
        let sources = input.sources;
        let accepts = |comments: &[Span]| {
            let directives = comments.iter().filter_map(|&comment| Directive::parse(comment, sources));
            directives.filter(|directive| directive.verb == "accept").collect::<Vec<_>>()
        };
        // Moving or re-indenting a comment does not renew it; a new reason does.
        let wording = |directive: &Directive| {
            let text = sources.text(directive.span.to(directive.comment));
            text.split_whitespace().collect::<String>()
        };
        let mut old: HashMap<String, Vec<&Path>> = HashMap::new();
        for directive in accepts(base_comments) {
            old.entry(wording(&directive)).or_default().push(&sources[directive.span.file].path);
        }
        // Comments that stayed in their file claim their old selves first, so that a copy elsewhere is the new one.
        let mut current = accepts(comments);
        current.sort_by_cached_key(|directive| {
            let path = &*sources[directive.span.file].path;
            !old.get(&wording(directive)).is_some_and(|paths| paths.contains(&path))
        });
        let mut acceptance = Self { input, added: Vec::new(), stale: Vec::new() };
        for directive in current {
            if old.get_mut(&wording(&directive)).and_then(Vec::pop).is_some() {
                acceptance.stale.extend(directive.names);
            } else {
                let directory = sources[directive.span.file].directory();
                acceptance.added.extend(directive.names.iter().map(|&(name, _)| (name, directory)));
            }
        }
        acceptance
    }

    /// A comment reaches the groups in, above and below its directory, so not another cluster's of the same name.
    pub fn covers(&self, group: &GroupId, place: Span) -> bool {
        let here = self.input.sources[place.file].directory();
        let is_near = |directory: &Path| here.starts_with(directory) || directory.starts_with(here);
        self.input.config.accept.iter().any(|name| group.is_called(name))
            || self.added.iter().any(|&(name, directory)| group.is_called(name) && is_near(directory))
    }

    /// Drops the findings whose groups are all accepted, and tells the others how to accept.
    pub fn apply(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let Some(open) = finding.groups.iter().find(|group| !self.covers(group, finding.span)).cloned() else {
                return finding.groups.is_empty();
            };
            if finding.severity > Severity::Advice {
                let name = crate::text::inert(&open.name);
                finding.notes.push(format!(
                    "if this is intended, add the comment `# iglint: accept[{name}] reason` in the same edit, or use --accept"
                ));
                if let Some(&(_, span)) = self.stale.iter().find(|(name, _)| open.is_called(name)) {
                    finding.related.push(super::Label { span, text: "this accepted an earlier edit".to_owned() });
                }
            }
            true
        });
    }
}

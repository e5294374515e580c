//! `--accept` and the accept comment: the groups whose replacement is intended.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::comments::Comments;
use super::directive::Directive;
use crate::dialect::{Environment, Input};
use crate::finding::{Finding, GroupId, Label, Severity};
use crate::impact::Impact;
use crate::source::{Sources, Span};
use crate::text;

pub struct Acceptance<'a> {
    input: &'a Input<'a>,
    /// From the comments that this edit adds.
    added: Mentions<'a>,
    /// From the comments that the base had too.
    stale: Mentions<'a>,
}

/// By the name as it is written, and by the cluster. A comment in the file of an edited group of that name means that
/// group's cluster, and any other means every cluster.
#[derive(Default)]
struct Mentions<'a>(HashMap<(String, Option<String>), Vec<Mention<'a>>>);

impl Mentions<'_> {
    fn find(&self, group: &GroupId, place: Span, sources: &Sources) -> Option<Span> {
        let keys =
            group.names().into_iter().flat_map(|name| [(name.clone(), Some(group.cluster.clone())), (name, None)]);
        let mut named = keys.filter_map(|key| self.0.get(&key)).flatten();
        named.find(|mention| mention.reaches(group, place, sources)).map(|mention| mention.span)
    }
}

/// A group's name in an accept comment.
struct Mention<'a> {
    span: Span,
    /// The environments that read the comment's file for its values. If there are any, it means those.
    environments: Vec<&'a str>,
}

impl Mention<'_> {
    /// A comment reaches the groups in, above and below its directory, so not another cluster's of the same name.
    fn reaches(&self, group: &GroupId, place: Span, sources: &Sources) -> bool {
        let (here, there) = (sources[self.span.file].directory(), sources[place.file].directory());
        match &group.environment {
            Some(name) if !self.environments.is_empty() => self.environments.contains(&&**name),
            _ => here.starts_with(there) || there.starts_with(here),
        }
    }
}

impl<'a> Acceptance<'a> {
    pub fn new(input: &'a Input<'a>, comments: &Comments, environments: &'a [Environment], impacts: &[Impact]) -> Self {
        let sources = input.sources;
        let path = |span: Span| &*sources[span.file].path;
        let accepts = |comments: &[Span]| {
            let directives = comments.iter().filter_map(|&comment| Directive::parse(comment, sources));
            directives.filter(|directive| directive.verb == "accept").collect::<Vec<_>>()
        };
        // Moving or re-indenting a comment does not renew it; a new reason does.
        let wording = |directive: &Directive| {
            let text = sources.text(directive.span.to(directive.comment));
            text.split_whitespace().collect::<String>()
        };
        let mut old: HashMap<String, usize> = HashMap::new();
        let mut old_places = HashSet::new();
        for directive in accepts(&comments.base) {
            *old.entry(wording(&directive)).or_default() += 1;
            old_places.insert((wording(&directive), path(directive.span)));
        }
        // Comments that stayed in their file claim their old selves first, so that a copy elsewhere is the new one.
        let (stayed, others): (Vec<_>, Vec<_>) = accepts(&comments.current)
            .into_iter()
            .partition(|directive| old_places.contains(&(wording(directive), path(directive.span))));
        let mut acceptance = Self { input, added: Mentions::default(), stale: Mentions::default() };
        if stayed.is_empty() && others.is_empty() {
            return acceptance;
        }
        let mut edited: HashMap<(&Path, String), Vec<Option<String>>> = HashMap::new();
        for impact in impacts {
            for name in impact.id.names() {
                edited.entry((path(impact.span), name)).or_default().push(Some(impact.id.cluster.clone()));
            }
        }
        let mut readers: HashMap<&Path, Vec<&str>> = HashMap::new();
        for environment in environments {
            environment.values.iter().for_each(|values| readers.entry(values).or_default().push(&environment.name));
        }
        for directive in stayed.into_iter().chain(others) {
            let unclaimed = old.get_mut(&wording(&directive)).filter(|count| **count > 0);
            let is_stale = unclaimed.map(|count| *count -= 1).is_some();
            let mentions = if is_stale { &mut acceptance.stale } else { &mut acceptance.added };
            for (name, span) in directive.names {
                for cluster in edited.get(&(path(span), name.to_owned())).map_or(&[None][..], Vec::as_slice) {
                    let environments = readers.get(path(span)).cloned().unwrap_or_default();
                    mentions
                        .0
                        .entry((name.to_owned(), cluster.clone()))
                        .or_default()
                        .push(Mention { span, environments });
                }
            }
        }
        acceptance
    }

    pub fn covers(&self, group: &GroupId, place: Span) -> bool {
        self.input.config.accept.iter().any(|name| group.is_called(name))
            || self.added.find(group, place, self.input.sources).is_some()
    }

    /// Drops the findings whose groups are all accepted, and tells the others how to accept.
    pub fn apply(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let open: Vec<&GroupId> = finding.groups.iter().filter(|group| !self.covers(group, finding.span)).collect();
            if open.is_empty() {
                return finding.groups.is_empty();
            }
            finding.environments.retain(|name| open.iter().any(|group| group.environment.as_ref() == Some(name)));
            if finding.severity > Severity::Advice {
                let names = text::distinct(open.iter().map(|group| text::inert(&group.name))).join(", ");
                finding.notes.push(format!(
                    "if this is intended, add the comment `# iglint: accept[{names}] reason` in the same edit, \
                     or use --accept"
                ));
                let stale = open.iter().find_map(|group| self.stale.find(group, finding.span, self.input.sources));
                if let Some(span) = stale {
                    finding.related.push(Label {
                        span,
                        text: "this comment accepted an earlier edit, and does not cover this one".to_owned(),
                    });
                }
            }
            true
        });
    }
}

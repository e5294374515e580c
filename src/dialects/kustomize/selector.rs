//! A patch's `target`, or a replacement's `source`, `select` or `reject`.

use regex::{Regex, RegexBuilder};

use super::budget::Budget;
use super::object::Object;
use super::tree;
use crate::syntax::Field;

/// The most that a compiled pattern takes, and the steps that compiling one counts for.
const COMPILED_BYTES: usize = 1 << 20;
const COMPILING_STEPS: usize = 10_000;

/// A regular expression. Nearly all are plain names, for which compiling one would be most of the cost of a build.
pub enum Pattern<'a> {
    /// Only its dots have a meaning.
    Plain {
        text: &'a str,
        is_whole: bool,
    },
    Compiled(Regex),
}

impl<'a> Pattern<'a> {
    /// `None` when it is no regular expression. Unless it `is_whole`, it may match any part of a text.
    pub fn new(text: &'a str, is_whole: bool, budget: &Budget) -> Option<Self> {
        if (1..=u8::MAX.into()).contains(&text.len())
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_./:".contains(&it))
        {
            return Some(Self::Plain { text, is_whole });
        }
        let source = if is_whole { &format!("^(?:{text})$") } else { text };
        let compile = || RegexBuilder::new(source).size_limit(COMPILED_BYTES).build().ok();
        budget.step(COMPILING_STEPS + 10 * text.len()).then(compile)?.map(Self::Compiled)
    }

    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::Compiled(regex) => regex.is_match(subject),
            Self::Plain { text, is_whole } => {
                let is_it = |part: &[u8]| text.bytes().zip(part).all(|(wanted, &own)| wanted == own || wanted == b'.');
                (!is_whole || subject.len() == text.len()) && subject.as_bytes().windows(text.len()).any(is_it)
            }
        }
    }
}

pub struct Selector<'a> {
    field: Field<'a>,
    patterns: [Option<Pattern<'a>>; 5],
    budget: &'a Budget,
    /// The steps that trying it on an object counts for.
    size: usize,
}

impl<'a> Selector<'a> {
    /// `None` when a pattern is no regular expression.
    pub fn new(field: Field<'a>, budget: &'a Budget) -> Option<Self> {
        let patterns = ["group", "version", "kind", "name", "namespace"]
            .map(|key| field.child(key).text().map(|text| Pattern::new(text, true, budget)));
        let size = field.node().map_or(1, |node| budget.size(node, 0));
        let is_valid = patterns.iter().flatten().all(Option::is_some);
        is_valid.then(|| Self { field, patterns: patterns.map(Option::flatten), budget, size })
    }

    pub fn selects(&self, object: &Object) -> bool {
        let fits = |at: usize, text: &str| self.patterns[at].as_ref().is_none_or(|pattern| pattern.matches(text));
        let (group, version) = object.group_and_version();
        let has = |selector: &str, path: &str| {
            let selector = self.field.child(selector).text().unwrap_or_default();
            requirements(selector).all(|requirement| meets(Field::new(&object.root).get(path), requirement))
        };
        self.budget.step(self.size + object.former_names.len())
            && fits(0, group)
            && fits(1, version)
            && fits(2, object.kind())
            && object.names().any(|name| fits(3, name))
            && (fits(4, object.text("metadata.namespace")) || fits(4, "default"))
            && has("labelSelector", "metadata.labels")
            && has("annotationSelector", "metadata.annotations")
    }
}

/// Splits a label selector at the commas outside brackets.
fn requirements(selector: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let parts = selector.split(move |c| {
        is_inside = c == '(' || is_inside && c != ')';
        c == ',' && !is_inside
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

fn meets(labels: Field, requirement: &str) -> bool {
    let value = |key: &str| labels.child(key.trim()).node().and_then(tree::text_of);
    let is_among = |key: &str, values: &str| {
        let mut values = values.trim().trim_matches(['(', ')']).split(',');
        value(key).is_some_and(|own| values.any(|value| value.trim() == own))
    };
    for (operator, is_wanted) in [("!=", false), ("==", true), ("=", true), (" notin", false), (" in", true)] {
        if let Some((key, values)) = requirement.split_once(operator) {
            return is_among(key, values) == is_wanted;
        }
    }
    requirement.strip_prefix('!').map_or_else(|| value(requirement).is_some(), |key| value(key).is_none())
}

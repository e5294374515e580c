//! Compares a tree with its shape, once, for all the rules that need to know.

use std::collections::HashSet;

use compact_str::CompactString;

use super::{Mask, Shape, Type};
use crate::source::Span;
use crate::syntax::units::{self, Quantity};
use crate::syntax::{Entry, Node, Style, Value};

#[derive(Clone, Debug)]
pub struct Mismatch {
    /// For an unknown key, the shape of the map that holds it.
    pub shape: &'static Shape,
    pub key: CompactString,
    pub key_span: Span,
    pub value: Node,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    UnknownKey,
    WrongType,
    /// The field is not in every release.
    ReleaseBound,
}

#[derive(Default)]
struct Found {
    mismatches: Vec<Mismatch>,
    /// The keys without a value in maps of strings.
    bare_keys: Vec<Span>,
}

impl Shape {
    pub fn compare(&'static self, root: &Node) -> Vec<Mismatch> {
        self.find(root).mismatches
    }

    /// The same, for a tool that decodes the file itself. To Go, null in a map of strings is the empty string, so a
    /// label without a value is set. `root` is changed to match.
    pub fn decode(&'static self, root: &mut Node) -> Vec<Mismatch> {
        let Found { mismatches, bare_keys } = self.find(root);
        if !bare_keys.is_empty() {
            *root = Mask { emptied: HashSet::from_iter(bare_keys), ..Mask::default() }.apply(root);
        }
        mismatches
    }

    fn find(&'static self, root: &Node) -> Found {
        let mut found = Found::default();
        self.visit("", root.span, root, &mut found);
        found
    }

    fn visit(&'static self, key: &str, key_span: Span, node: &Node, found: &mut Found) {
        let mismatch = |shape, key: &str, key_span, value: &Node, problem| Mismatch {
            shape,
            key: key.into(),
            key_span,
            value: value.clone(),
            problem,
        };
        let at_entry =
            |shape, entry: &Entry, problem| mismatch(shape, &entry.key, entry.key_span, &entry.value, problem);
        if !self.value_type.accepts(node) {
            found.mismatches.push(mismatch(self, key, key_span, node, Problem::WrongType));
        } else if self.value_type == Type::Object {
            for entry in node.entries().iter().filter(|entry| !entry.is_hole()) {
                let Some(child) = self.child(&entry.key) else {
                    found.mismatches.push(at_entry(self, entry, Problem::UnknownKey));
                    continue;
                };
                if child.releases != self.releases && !matches!(entry.value.value, Value::Null | Value::Unknown) {
                    found.mismatches.push(at_entry(child, entry, Problem::ReleaseBound));
                }
                child.visit(&entry.key, entry.key_span, &entry.value, found);
            }
        } else if let Some(element) = self.element() {
            node.items().iter().for_each(|item| element.visit(key, key_span, item, found));
            for entry in node.entries().iter().filter(|entry| !entry.is_hole()) {
                if element.value_type == Type::String && matches!(entry.value.value, Value::Null) {
                    found.bare_keys.push(entry.key_span);
                }
                element.visit(&entry.key, entry.key_span, &entry.value, found);
            }
        }
    }
}

impl Type {
    /// Null is accepted everywhere.
    pub fn accepts(self, node: &Node) -> bool {
        match (self, &node.value) {
            (Self::Object | Self::Map | Self::List | Self::Bool | Self::Int { .. } | Self::Float, Value::Unknown) => {
                !matches!(node.style, Style::TextHole(_))
            }
            (_, Value::Null | Value::Unknown) | (Self::Any, _) => true,
            (_, Value::Float(number)) if !number.is_finite() => false,
            (Self::Object | Self::Map, Value::Map(_))
            | (Self::List, Value::List(_))
            | (Self::String | Self::IntOrString, Value::Str(_))
            | (Self::Bool, Value::Bool(_))
            | (Self::Float, Value::Int(_) | Value::Float(_)) => true,
            (Self::Int { min, max }, _) => node.as_int().is_some_and(|number| (min..=max).contains(&number)),
            (Self::IntOrString, _) => node.as_int().is_some_and(|number| i32::try_from(number).is_ok()),
            (Self::Duration, Value::Str(text)) => units::duration_seconds(text).is_some(),
            (Self::Time, Value::Str(text)) => units::is_timestamp(text),
            (Self::Quantity, _) => Quantity::of(node).is_some(),
            _ => false,
        }
    }
}

//! Gives the rules a tree as its tool reads it. What has a finding already is hidden, so that it gets no second one.

use std::collections::{HashMap, HashSet};

use super::Mismatch;
use crate::source::Span;
use crate::syntax::{Entry, Node, Style, Value};
use crate::text;

/// Changes to a tree, by the span of the key or the value. None adds a key that its map has already.
#[derive(Default)]
pub struct Mask {
    /// Keys that are read as the field that they stand for.
    pub renamed: HashMap<Span, &'static str>,
    /// Keys that stay, while the field that they stand for becomes unknown.
    pub misspelt: HashMap<Span, &'static str>,
    /// Values that become unknown.
    pub unknown: HashSet<Span>,
    /// Keys whose value becomes the empty string.
    pub emptied: HashSet<Span>,
}

impl Mask {
    pub fn apply(&self, node: &Node) -> Node {
        let value = match &node.value {
            _ if self.is_empty() => node.value.clone(),
            _ if self.unknown.contains(&node.span) => Value::Unknown,
            Value::Map(_) => Value::Map(self.entries(node).into()),
            Value::List(items) => Value::List(items.iter().map(|item| self.apply(item)).collect()),
            scalar => scalar.clone(),
        };
        Node { value, ..*node }
    }

    fn is_empty(&self) -> bool {
        self.renamed.is_empty() && self.misspelt.is_empty() && self.unknown.is_empty() && self.emptied.is_empty()
    }

    fn entries(&self, map: &Node) -> Vec<Entry> {
        let masked = |entry: &Entry| {
            let meant = self.renamed.get(&entry.key_span).filter(|&name| map.entry(name).is_none());
            let key = meant.map_or_else(|| entry.key.clone(), |&name| name.into());
            let value = match self.emptied.contains(&entry.key_span) {
                true => Node { value: Value::Str("".into()), style: Style::Indirect, ..entry.value },
                false => self.apply(&entry.value),
            };
            Entry::new(key, entry.key_span, value)
        };
        let mut entries: Vec<_> = map.entries().iter().map(masked).collect();
        for &Entry { key_span, .. } in map.entries() {
            if let Some(&meant) = self.misspelt.get(&key_span).filter(|&name| entries.iter().all(|e| e.key != *name)) {
                entries.push(Entry::new(meant.into(), key_span, Node::new(Value::Unknown, key_span)));
            }
        }
        entries
    }
}

impl Mismatch {
    /// Where an unknown key is written, and the field that it is a misspelling of.
    pub fn meant_key(&self) -> Option<(Span, &'static str)> {
        Some((self.key_span, text::nearest(&self.key, self.shape.children().iter().map(|child| child.name))?))
    }
}

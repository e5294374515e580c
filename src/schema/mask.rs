//! Hides from the rules what has a finding already, so that it gets no second one.

use std::collections::{HashMap, HashSet};

use super::Mismatch;
use crate::source::Span;
use crate::syntax::{Entry, Node, Value};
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
}

impl Mask {
    pub fn apply(&self, node: &Node) -> Node {
        let value = match &node.value {
            _ if self.renamed.is_empty() && self.misspelt.is_empty() && self.unknown.is_empty() => node.value.clone(),
            _ if self.unknown.contains(&node.span) => Value::Unknown,
            Value::Map(_) => Value::Map(self.entries(node).into()),
            Value::List(items) => Value::List(items.iter().map(|item| self.apply(item)).collect()),
            scalar => scalar.clone(),
        };
        Node { value, ..*node }
    }

    fn entries(&self, map: &Node) -> Vec<Entry> {
        let masked = |entry: &Entry| {
            let meant = self.renamed.get(&entry.key_span).filter(|&name| map.entry(name).is_none());
            let key = meant.map_or_else(|| entry.key.clone(), |&name| name.into());
            Entry::new(key, entry.key_span, self.apply(&entry.value))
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

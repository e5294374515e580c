//! Builds the tree from parser events.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use compact_str::{CompactString, ToCompactString};
use granit_parser::{Event, ScalarStyle, StructureStyle, Tag};

use super::{Document, DuplicateKey, MAX_DEPTH, SyntaxError, scalar};
use crate::source::{HOLE, Span};
use crate::syntax::{Entry, Node, Style, Value};

/// How many nodes the aliases of one file may stand for.
const MAX_ALIASED_NODES: usize = 250_000;
/// This much text counts as one more node, since whatever walks the tree may copy it.
const NODE_BYTES: usize = 64;

/// Above this many keys, a hash map finds repeats faster than a scan.
const SCANNED_KEYS: usize = 32;

/// The size of a node once its aliases are expanded.
#[derive(Clone, Copy)]
struct Extent {
    nodes: usize,
    depth: usize,
}

const SCALAR: Extent = Extent { nodes: 1, depth: 0 };

/// A collection whose children are `Builder::pending[first_child..]`.
struct Open {
    first_child: usize,
    span: Span,
    is_flow: bool,
    anchor: usize,
    extent: Extent,
}

pub struct Builder<'a> {
    text: &'a str,
    pending: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, (Node, Extent)>,
    aliased_nodes: &'a mut usize,
    duplicates: Vec<DuplicateKey>,
    overrides: Vec<DuplicateKey>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, aliased_nodes: &'a mut usize) -> Self {
        let (pending, open) = (Vec::with_capacity(48), Vec::with_capacity(8));
        let (duplicates, overrides) = (Vec::new(), Vec::new());
        Self { text, pending, open, anchors: HashMap::new(), aliased_nodes, duplicates, overrides }
    }

    pub fn finish(&mut self, marker: Option<Span>) -> Option<Document> {
        self.anchors.clear();
        let [duplicates, overrides] = [&mut self.duplicates, &mut self.overrides].map(std::mem::take);
        Some(Document { root: self.pending.pop()?, marker, duplicates, overrides })
    }

    pub fn push(&mut self, event: Event<'_>, span: Span) -> Result<(), SyntaxError> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let node = self.scalar(&value, style, tag.as_deref(), span);
                self.add(node, anchor_id, Extent { nodes: 1 + value.len() / NODE_BYTES, ..SCALAR })
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            Event::SequenceStart { style, anchor_id, .. } | Event::MappingStart { style, anchor_id, .. } => {
                let (first_child, is_flow) = (self.pending.len(), matches!(style, StructureStyle::Flow));
                self.open.push(Open { first_child, span, is_flow, anchor: anchor_id, extent: SCALAR });
                Ok(())
            }
            Event::SequenceEnd { .. } => self.close(span, false),
            Event::MappingEnd { .. } => self.close(span, true),
            _ => Ok(()),
        }
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>, mut span: Span) -> Node {
        let mut style = match style {
            ScalarStyle::Plain { .. } => Style::Plain,
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => Style::Quoted,
            _ => {
                span.end = span.start + self.text.get(span.range()).unwrap_or_default().trim_end().len() as u32;
                Style::Block
            }
        };
        if !text.is_ascii() && text.contains(HOLE) {
            return hole(text, style != Style::Plain && tag.is_none(), span);
        }
        let value = match tag.map(|tag| tag.core_suffix()) {
            None if style == Style::Plain => scalar::resolve(text),
            Some(Some("int" | "float" | "bool" | "null")) => scalar::resolve(text),
            _ if style == Style::Plain && span.start == span.end => Value::Str(CompactString::default()),
            _ => Value::Str(text.into()),
        };
        if tag.is_some() {
            style = Style::Indirect;
        }
        Node { value, span, style }
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        let Some((node, extent)) = self.anchors.get(&anchor).cloned() else {
            return Err(SyntaxError::new("this alias refers to the value that it is part of", span));
        };
        *self.aliased_nodes += extent.nodes;
        if *self.aliased_nodes > MAX_ALIASED_NODES {
            let message = format!("aliases expand to more than the limit of {MAX_ALIASED_NODES} values");
            return Err(SyntaxError::limit(message, span));
        }
        let style = if matches!(node.value, Value::Unknown) { node.style } else { Style::Indirect };
        self.add(Node { value: node.value, span, style }, 0, extent)
    }

    fn add(&mut self, node: Node, anchor: usize, extent: Extent) -> Result<(), SyntaxError> {
        if extent.depth + self.open.len() > MAX_DEPTH {
            return Err(super::too_deep(node.span));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.extent.nodes += extent.nodes;
            parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        self.pending.push(node);
        Ok(())
    }

    fn close(&mut self, end: Span, is_map: bool) -> Result<(), SyntaxError> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        // The parser ends a block collection after any comments that follow it.
        let last_written = self.pending[open.first_child..].iter().rfind(|child| child.span.start < child.span.end);
        let span = open.span.to(if open.is_flow { end } else { last_written.map_or(open.span, |child| child.span) });
        let mut children = self.pending.drain(open.first_child..);
        let value = if is_map {
            let mut map = MapBuilder::with_capacity(children.len() / 2);
            while let (Some(key), Some(value)) = (children.next(), children.next()) {
                map.add(key, value, self.text, &mut self.duplicates)?;
            }
            drop(children);
            self.overrides.append(&mut map.overrides);
            Value::Map(map.entries.into())
        } else {
            Value::List(children.collect())
        };
        self.add(Node::new(value, span), open.anchor, open.extent)
    }
}

fn hole(text: &str, is_text: bool, span: Span) -> Node {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let [a, b, c, ..] = hasher.finish().to_le_bytes();
    Node {
        value: Value::Unknown,
        span,
        style: if is_text { Style::TextHole([a, b, c]) } else { Style::Hole([a, b, c]) },
    }
}

struct MapBuilder {
    entries: Vec<Entry>,
    /// Filled only once there are more than `SCANNED_KEYS` entries.
    index: HashMap<CompactString, usize>,
    /// The keys that merges brought in, which may be overridden without being duplicates.
    merged: HashSet<Span>,
    overrides: Vec<DuplicateKey>,
    holes: usize,
}

impl MapBuilder {
    fn with_capacity(capacity: usize) -> Self {
        let (index, merged, overrides) = Default::default();
        Self { entries: Vec::with_capacity(capacity), index, merged, overrides, holes: 0 }
    }

    fn add(&mut self, key: Node, value: Node, text: &str, found: &mut Vec<DuplicateKey>) -> Result<(), SyntaxError> {
        let name = match key.value {
            Value::Str(name) if name == "<<" && key.style == Style::Plain => {
                return self.merge(&value);
            }
            Value::Str(name) => name,
            Value::Unknown => {
                let name = text.get(key.span.range()).filter(|name| name.contains(HOLE));
                self.open(name.map_or(HOLE.to_compact_string(), Into::into), key.span, value);
                return Ok(());
            }
            Value::Bool(name) => name.to_compact_string(),
            Value::Int(name) => name.to_compact_string(),
            Value::Float(name) => name.to_string().into(),
            _ => {
                return Err(SyntaxError::new(format!("a key cannot be {}", key.type_name()), key.span));
            }
        };
        let new_text = text.get(value.span.range());
        let replaced = self.insert(Entry::new(name, key.span, value));
        if let Some(old) = replaced {
            let found = if self.merged.contains(&old.key_span) { &mut self.overrides } else { found };
            let same_value = text.get(old.value.span.range()) == new_text;
            found.push(DuplicateKey { key: old.key, first: old.key_span, second: key.span, same_value });
        }
        Ok(())
    }

    /// Adds an entry whose key has a hole. Two of them are not known to be equal, so both are kept.
    fn open(&mut self, key: CompactString, key_span: Span, value: Node) {
        let key = compact_str::format_compact!("{HOLE}{}{}", key.strip_prefix(HOLE).unwrap_or(&key), self.holes);
        self.holes += 1;
        self.entries.push(Entry::new(key, key_span, value));
    }

    fn merge(&mut self, value: &Node) -> Result<(), SyntaxError> {
        let maps = if matches!(value.value, Value::List(_)) { value.items() } else { std::slice::from_ref(value) };
        // The first of several maps wins, so it goes in last.
        for map in maps.iter().rev() {
            if matches!(map.value, Value::Unknown) {
                self.open(HOLE.to_compact_string(), map.span, map.clone());
            } else if !matches!(map.value, Value::Map(_)) {
                return Err(SyntaxError::new("`<<` needs a map or a list of maps", map.span));
            }
            for entry in map.entries() {
                self.merged.insert(entry.key_span);
                if let Some(old) = self.insert(entry.clone()) {
                    let (key, first) = (old.key, old.key_span);
                    self.overrides.push(DuplicateKey { key, first, second: map.span, same_value: false });
                }
            }
        }
        Ok(())
    }

    fn insert(&mut self, entry: Entry) -> Option<Entry> {
        let position = if self.entries.len() <= SCANNED_KEYS {
            self.entries.iter().position(|old| old.key == entry.key)
        } else {
            let unindexed = self.entries.iter().enumerate().skip(self.index.len());
            self.index.extend(unindexed.map(|(position, old)| (old.key.clone(), position)));
            self.index.get(&entry.key).copied()
        };
        match position {
            Some(position) => Some(std::mem::replace(&mut self.entries[position], entry)),
            None => {
                self.entries.push(entry);
                None
            }
        }
    }
}

//! Values with byte spans.

use std::fmt::Write;
use std::sync::Arc;

use compact_str::CompactString;

use crate::source::{HOLE, Span};

/// Cloning is cheap, so an alias shares its anchor's children.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    pub style: Style,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(CompactString),
    List(Arc<[Node]>),
    /// Keys are unique.
    Map(Arc<[Entry]>),
    /// A template hole or an unresolved expression: neither missing nor wrong.
    Unknown,
}

/// How a value was written, which decides whether its text may be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    Block,
    /// Through an alias or a tag, so the text alone does not give the value.
    Indirect,
    /// With a template's hole in it, so the value is unknown.
    Hole(Digest),
    /// The same in quotes or in a block, so the value is some string.
    TextHole(Digest),
}

/// Tells apart the texts of two scalars with holes.
pub type Digest = [u8; 3];

/// Stands for a key in a search, so that passing over another key costs one comparison. Different keys may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyHash(u32);

impl KeyHash {
    const OF_HOLE: Self = Self(0);

    #[inline]
    pub fn of(key: &str) -> Self {
        let bytes = key.as_bytes();
        let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) else { return Self(1) };
        if !first.is_ascii() && key.starts_with(HOLE) {
            return Self::OF_HOLE;
        }
        let sample = u32::from_le_bytes([first, last, bytes[bytes.len() / 2], bytes.len() as u8]);
        Self(sample.wrapping_mul(0x9e37_79b1) | 1)
    }

    /// Its place in a set of 64 bits. A hole may be any key.
    #[inline]
    pub fn bits(self) -> u64 {
        if self == Self::OF_HOLE { u64::MAX } else { 1 << (self.0 >> 26) }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// To change it, make a [new](Entry::new) entry.
    pub key: CompactString,
    pub key_span: Span,
    pub value: Node,
    hash: KeyHash,
}

impl Entry {
    pub fn new(key: CompactString, key_span: Span, value: Node) -> Self {
        Self { hash: KeyHash::of(&key), key, key_span, value }
    }

    pub fn with_value(&self, value: Node) -> Self {
        Self { key: self.key.clone(), value, ..*self }
    }

    #[inline]
    pub fn hash(&self) -> KeyHash {
        self.hash
    }

    /// Whether the key has a hole, so that the entry may stand for any others. Such a key is given a leading
    /// [`HOLE`], since every look-up that finds nothing asks this of each entry.
    #[inline]
    pub fn is_hole(&self) -> bool {
        self.hash == KeyHash::OF_HOLE
    }
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span, style: Style::Plain }
    }

    /// Writes a value below maps that exist. It keeps the old value's place, or else takes that of the map's key.
    pub fn set(&mut self, path: &[&str], value: &Value) {
        self.set_below(self.span, path, value);
    }

    fn set_below(&mut self, anchor: Span, path: &[&str], value: &Value) {
        let Some((&key, rest)) = path.split_first() else { return *self = Self::new(value.clone(), self.span) };
        let Value::Map(entries) = &mut self.value else { return };
        let mut edited = entries.to_vec();
        match edited.iter_mut().find(|entry| entry.key == key) {
            Some(entry) => entry.value.set_below(entry.key_span, rest, value),
            None if rest.is_empty() => edited.push(Entry::new(key.into(), anchor, Self::new(value.clone(), anchor))),
            None => {}
        }
        *entries = edited.into();
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// An integer, or a whole float such as `2.0`, which JSON does not tell apart.
    pub fn as_int(&self) -> Option<i64> {
        match self.value {
            Value::Int(number) => Some(number),
            Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
            _ => None,
        }
    }

    #[inline]
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    #[inline]
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    #[inline]
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let hash = KeyHash::of(key);
        self.entries().iter().find(|entry| entry.hash == hash && entry.key == key)
    }

    /// Whether this is a map that may have more keys than it shows, or a list that may have other items.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.entries().iter().any(Entry::is_hole)
            || self.items().iter().any(|item| matches!(item.value, Value::Unknown))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.value, Value::List(_) | Value::Map(_))
    }

    /// "a string", "a list".
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Unknown if matches!(self.style, Style::TextHole(_)) => "a string",
            Value::Unknown => "an unknown value",
        }
    }

    /// Calls `visit` on this node and on everything below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.items().iter().for_each(|item| item.walk(visit));
        self.entries().iter().for_each(|entry| entry.value.walk(visit));
    }

    /// The path, such as `spec.volumes[0].size`, of the innermost field that holds `span`.
    pub fn path_to(&self, span: Span) -> String {
        let mut path = String::new();
        let mut node = self;
        loop {
            if let Some((_, entry)) = holder(node.entries(), span, |entry| entry.key_span.to(entry.value.span)) {
                let _ = write!(path, "{}{}", if path.is_empty() { "" } else { "." }, entry.key);
                node = &entry.value;
            } else if let Some((index, item)) = holder(node.items(), span, |item| item.span) {
                let _ = write!(path, "[{index}]");
                node = item;
            } else {
                return path;
            }
        }
    }
}

/// The child that holds `span`, and its position. Children are mostly in the order written, so many are bisected first.
fn holder<T>(children: &[T], span: Span, extent: impl Fn(&T) -> Span) -> Option<(usize, &T)> {
    const SCANNED: usize = 64;
    let likely = (children.len() > SCANNED).then(|| children.partition_point(|child| extent(child).end <= span.start));
    let mut candidates = likely.into_iter().chain(0..children.len()).filter_map(|at| Some((at, children.get(at)?)));
    candidates.find(|(_, child)| extent(child).contains(span))
}

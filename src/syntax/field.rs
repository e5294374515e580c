//! The cursor through which rules read a tree.

use super::{Entry, KeyHash, Node, Style, Value};
use crate::source::Span;
use crate::text;

/// A place in a tree that is set, absent or unknown.
///
/// Every question is answered only when the answer is certain: for an unknown field, [`Field::is_set`] and
/// [`Field::is_absent`] are both false. A value of the wrong type reads as `None` and what lies below it as
/// unknown, so that one cause gives one finding.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    state: State<'a>,
    key: &'a str,
    /// The field's key, or else the nearest one above it that is written.
    anchor: Span,
    /// The [bits](KeyHash::bits) of every key that it may have.
    keys: u64,
}

#[derive(Clone, Copy, Debug)]
enum State<'a> {
    Written(&'a Node),
    Absent,
    Unknown,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn new(node: &'a Node) -> Self {
        let anchor = node.entries().first().map_or(node.span, |first| first.key_span.to(scalar_span(first)));
        Self { state: State::Written(node), key: "", anchor, keys: ANY_KEY }
    }

    /// A root whose absent fields are reported at `anchor`.
    pub fn anchored(node: &'a Node, anchor: Span) -> Self {
        Self { state: State::Written(node), key: "", anchor, keys: ANY_KEY }
    }

    pub fn unknown(anchor: Span) -> Self {
        Self { state: State::Unknown, key: "", anchor, keys: ANY_KEY }
    }

    pub fn absent(anchor: Span) -> Self {
        Self { state: State::Absent, key: "", anchor, keys: ANY_KEY }
    }

    #[inline]
    fn of_entry(entry: &'a Entry) -> Self {
        Self { state: State::Written(&entry.value), key: &entry.key, anchor: entry.key_span, keys: ANY_KEY }
    }

    /// The same field, but quicker to say which keys it lacks. This pays for a map that many rules look into.
    pub fn indexed(self) -> Self {
        let State::Written(Node { value: Value::Map(entries), .. }) = self.state else { return self };
        Self { keys: entries.iter().fold(0, |keys, entry| keys | entry.hash().bits()), ..self }
    }

    /// False only if the key is certain to be absent.
    #[inline]
    pub fn may_have(self, key: KeyHash) -> bool {
        self.keys & key.bits() != 0
    }

    /// Follows a dotted path.
    pub fn get(self, path: &str) -> Self {
        let mut field = self;
        for key in text::split(path, b'.') {
            field = field.child(key);
            if !matches!(field.state, State::Written(_)) {
                break;
            }
        }
        field
    }

    /// Follows one key, which may hold dots. Most keys are literals and absent, which inlining settles without a call.
    #[inline]
    pub fn child(self, key: &str) -> Self {
        let hash = KeyHash::of(key);
        let state = match self.state {
            _ if !self.may_have(hash) => State::Absent,
            State::Written(node) => match search(node, key, hash) {
                Ok(entry) => return Self::of_entry(entry),
                Err(state) => state,
            },
            other => other,
        };
        Self { state, key: "", anchor: self.anchor, keys: ANY_KEY }
    }

    /// The node, unless it is absent, null or unknown.
    #[inline]
    pub fn node(self) -> Option<&'a Node> {
        match self.state {
            State::Written(node) if !matches!(node.value, Value::Null | Value::Unknown) => Some(node),
            _ => None,
        }
    }

    #[inline]
    pub fn is_set(self) -> bool {
        self.node().is_some()
    }

    /// Missing or null.
    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self.state, State::Absent | State::Written(Node { value: Value::Null, .. }))
    }

    pub fn is_unknown(self) -> bool {
        !self.is_set() && !self.is_absent()
    }

    /// The scalar, when a template's hole is in it.
    pub fn hole(self) -> Option<&'a Node> {
        match self.state {
            State::Written(node) if matches!(node.style, Style::Hole(_) | Style::TextHole(_)) => Some(node),
            _ => None,
        }
    }

    /// Absent, or an empty string, list or map.
    pub fn is_blank(self) -> bool {
        self.is_absent()
            || self.node().is_some_and(|node| match &node.value {
                Value::Str(text) => text.is_empty(),
                Value::List(items) => items.is_empty(),
                Value::Map(entries) => entries.is_empty(),
                _ => false,
            })
    }

    #[inline]
    pub fn str(self) -> Option<&'a str> {
        self.node()?.as_str()
    }

    /// A string that is not empty. Go programs cannot tell an empty string from an absent one.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    pub fn int(self) -> Option<i64> {
        self.node()?.as_int()
    }

    /// The integer, or `default` when the field is absent.
    pub fn int_or(self, default: i64) -> Option<i64> {
        if self.is_absent() { Some(default) } else { self.int() }
    }

    pub fn bool(self) -> Option<bool> {
        match self.node()?.value {
            Value::Bool(value) => Some(value),
            _ => None,
        }
    }

    /// The boolean, or `default` when the field is absent.
    pub fn bool_or(self, default: bool) -> Option<bool> {
        if self.is_absent() { Some(default) } else { self.bool() }
    }

    pub fn items(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.node().map_or(&[][..], Node::items).iter().map(Field::new)
    }

    /// The item of a list whose `name` is this.
    pub fn item_named(self, name: &str) -> Option<Field<'a>> {
        self.items().find(|item| item.child("name").str() == Some(name))
    }

    /// Whether a list has items, and each one is known to have another `name`.
    pub fn lacks_item_named(self, name: &str) -> bool {
        let mut names = self.items().map(|item| item.child("name").text()).peekable();
        names.peek().is_some() && names.all(|own| own.is_some_and(|own| own != name))
    }

    /// Whether [`Field::items`] and [`Field::entries`] give all that there is. Ask before counting them, or
    /// concluding that one is missing.
    pub fn is_known_in_full(self) -> bool {
        self.is_absent() || self.node().is_some_and(|node| !node.is_open())
    }

    /// The fields of a map whose keys are known; see [`Field::key`].
    pub fn entries(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.node().map_or(&[][..], Node::entries).iter().filter(|entry| !entry.is_hole()).map(Field::of_entry)
    }

    /// The fields that [`Field::entries`] leaves out.
    pub fn hole_entries(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.node().map_or(&[][..], Node::entries).iter().filter(|entry| entry.is_hole()).map(Field::of_entry)
    }

    /// The key under which the field is written; empty for a list item or an absent field.
    pub fn key(self) -> &'a str {
        self.key
    }

    /// What to underline for the value: a scalar itself, and otherwise the key.
    pub fn span(self) -> Span {
        self.node().filter(|node| !node.is_collection()).or(self.hole()).map_or(self.anchor, |node| node.span)
    }

    /// The key, or for an absent field the nearest key above it.
    pub fn key_span(self) -> Span {
        self.anchor
    }
}

const ANY_KEY: u64 = u64::MAX;

/// The entry, or else whether it is absent or unknown.
#[inline(never)]
fn search<'a>(node: &'a Node, key: &str, hash: KeyHash) -> Result<&'a Entry, State<'static>> {
    match &node.value {
        Value::Map(entries) => match entries.iter().find(|entry| entry.hash() == hash && entry.key == key) {
            Some(entry) => Ok(entry),
            None if entries.iter().any(Entry::is_hole) => Err(State::Unknown),
            None => Err(State::Absent),
        },
        Value::Null => Err(State::Absent),
        _ => Err(State::Unknown),
    }
}

#[inline]
fn scalar_span(entry: &Entry) -> Span {
    if entry.value.is_collection() { entry.key_span } else { entry.value.span }
}

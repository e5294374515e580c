//! What a template computes with: Go's types, and one more for what cannot be known.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::RenderError;
use super::limits::{self, Budget, ITEM_BYTES};
use crate::source::{Draft, PieceKind, Span};

#[derive(Clone)]
pub struct Value {
    pub data: Data,
    /// The place in a values file that this is, or was computed from.
    pub supplier: Option<Span>,
    /// Tells apart values that are not known: a digest of the path in the values, or of what it was computed from.
    pub mark: u64,
    /// It is a blank that others may fill, or was computed from one. It decides blocks as it is, but is not printed.
    pub is_guess: bool,
}

#[derive(Clone)]
pub enum Data {
    Nil,
    Bool(bool),
    /// Go's `int`. Functions that want one refuse an `int64`.
    Int(i64),
    Int64(i64),
    Float(f64),
    /// It has pieces only when it was put together, as by `include` or `toYaml`.
    Str(Rc<Draft>),
    List(Rc<List>),
    Dict(Rc<Dict>),
    Unknown,
}

pub struct List {
    pub items: Vec<Value>,
    /// Go's name for the type of the items.
    pub item_type: &'static str,
}

/// Shared, since `set` and `merge` change a map for all who hold it.
pub struct Dict {
    pub entries: RefCell<BTreeMap<Rc<str>, Value>>,
    pub item_type: &'static str,
    /// It was changed in a way that we could not follow.
    pub is_unknown: Cell<bool>,
}

pub const ANY: &str = "interface {}";

impl Data {
    pub fn list(item_type: &'static str, items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Rc::new(List { items: items.into_iter().collect(), item_type }))
    }

    pub fn dict(entries: impl IntoIterator<Item = (Rc<str>, Value)>) -> Self {
        Self::Dict(Dict::new(ANY, entries))
    }

    pub fn supplied_by(self, supplier: Option<Span>) -> Value {
        Value { data: self, supplier, mark: 0, is_guess: false }
    }

    pub fn is_unknown(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::Str(text) => text.pieces.iter().any(|piece| piece.kind == PieceKind::Hole),
            Self::Dict(dict) => dict.is_unknown.get(),
            _ => false,
        }
    }

    /// Whether `if` takes it, when that is known.
    pub fn truth(&self) -> Option<bool> {
        (!self.is_unknown()).then(|| match self {
            Self::Nil | Self::Unknown => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) | Self::Int64(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.text.is_empty(),
            Self::List(list) => !list.items.is_empty(),
            Self::Dict(dict) => !dict.entries.borrow().is_empty(),
        })
    }

    /// As `%T` prints it.
    pub fn go_type(&self) -> String {
        match self {
            Self::Nil => "<nil>".to_owned(),
            Self::List(list) => format!("[]{}", list.item_type),
            Self::Dict(dict) => format!("map[string]{}", dict.item_type),
            _ => self.go_kind().to_owned(),
        }
    }

    pub fn go_kind(&self) -> &'static str {
        match self {
            Self::Nil | Self::Unknown => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Int64(_) => "int64",
            Self::Float(_) => "float64",
            Self::Str(_) => "string",
            Self::List(_) => "slice",
            Self::Dict(_) => "map",
        }
    }

    /// "a string", "a list".
    pub fn description(&self) -> &'static str {
        match self {
            Self::Nil => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Int64(_) => "a 64-bit integer",
            Self::Float(_) => "a float",
            Self::Str(_) => "a string",
            Self::List(_) => "a list",
            Self::Dict(_) => "a map",
            Self::Unknown => "an unknown value",
        }
    }

    /// Without what its items hold.
    pub fn own_size(&self) -> usize {
        match self {
            Self::Str(text) => text.text.len() + text.pieces.len() * ITEM_BYTES,
            Self::List(list) => list.items.len() * ITEM_BYTES,
            Self::Dict(dict) => dict.entries.borrow().len() * ITEM_BYTES,
            _ => 0,
        }
    }

    /// Whether all of it is known. Call this before any recursion into a value: it bounds the size and the depth.
    pub fn survey(&self, budget: &Budget, at: Span) -> Result<bool, RenderError> {
        let mut size = 0;
        let is_known = self.measure(&mut size, 0, at)?;
        budget.spend(size, at).map(|()| is_known)
    }

    fn measure(&self, size: &mut usize, depth: usize, at: Span) -> Result<bool, RenderError> {
        *size += self.own_size();
        limits::check_value_depth(depth, at)?;
        limits::check_value_size(*size, at)?;
        let mut is_known = !self.is_unknown();
        match self {
            Self::List(list) => {
                for item in &list.items {
                    is_known &= item.data.measure(size, depth + 1, at)?;
                }
            }
            Self::Dict(dict) => {
                for (key, item) in dict.entries.borrow().iter() {
                    *size += key.len();
                    is_known &= item.data.measure(size, depth + 1, at)?;
                }
            }
            _ => {}
        }
        Ok(is_known)
    }
}

impl Dict {
    pub fn new(item_type: &'static str, entries: impl IntoIterator<Item = (Rc<str>, Value)>) -> Rc<Self> {
        Self::of(item_type, entries.into_iter().collect())
    }

    /// Apart from `new`, since collecting into a tree compiles a sort for each type of iterator.
    fn of(item_type: &'static str, entries: Vec<(Rc<str>, Value)>) -> Rc<Self> {
        Rc::new(Self { entries: RefCell::new(entries.into_iter().collect()), item_type, is_unknown: Cell::new(false) })
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.entries.borrow().get(key).cloned()
    }

    /// The entries as they are now, sorted by key.
    pub fn snapshot(&self) -> Vec<(Rc<str>, Value)> {
        self.entries.borrow().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

impl Drop for List {
    fn drop(&mut self) {
        release(std::mem::take(&mut self.items));
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        release(self.entries.take().into_values().collect());
    }
}

/// A loop can nest values far deeper than a recursive drop has stack for.
fn release(mut pending: Vec<Value>) {
    while let Some(value) = pending.pop() {
        match value.data {
            Data::List(list) => {
                pending.extend(Rc::into_inner(list).into_iter().flat_map(|mut list| std::mem::take(&mut list.items)))
            }
            Data::Dict(dict) => {
                pending.extend(Rc::into_inner(dict).into_iter().flat_map(|dict| dict.entries.take().into_values()))
            }
            _ => {}
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        data.supplied_by(None)
    }
}

impl From<bool> for Data {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Data {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<String> for Data {
    fn from(text: String) -> Self {
        Self::Str(Rc::new(Draft { text, pieces: Vec::new() }))
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

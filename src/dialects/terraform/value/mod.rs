//! Terraform values. Each remembers where it came from, and one that cannot be known is a [`Symbol`].

mod abridge;
mod access;
mod blame;
mod compare;
mod lower;
mod order;
mod partial;
mod selection;
mod symbol;

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub use blame::blame;
use compact_str::{CompactString, ToCompactString};
pub use compare::{Verdict, compare};
pub use partial::{PartialMap, Possible, switched_count};
pub use selection::{SelectionEdit, WORKSPACE};
pub use symbol::Symbol;

use super::resource::Resource;
use crate::source::Span;

pub type Map = BTreeMap<CompactString, Value>;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Value {
    kind: Kind,
    /// The expression that made the value.
    pub span: Span,
    /// The name of the attribute or key that last held it.
    pub site: Option<Span>,
    /// It, or a part of it, is marked sensitive or came from a file, and is never printed.
    pub is_sensitive: bool,
    /// It is sensitive as a whole, so each of its parts is too.
    is_marked: bool,
    trace: Option<Rc<Trace>>,
    /// Equal for values that a provider would take as equal: `"40"` and `40`, a null key and an absent one.
    fingerprint: u64,
    /// The size with shared parts counted each time, which bounds the work of any walk.
    weight: u32,
    depth: u16,
    is_known: bool,
    /// It is a list or a map, as opposed to the tuple or object that brackets and braces make.
    pub is_typed: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(f64),
    Str(Rc<str>),
    List(Rc<[Value]>),
    /// Sorted, without repeats.
    Set(Rc<[Value]>),
    /// An object or a map. A nested block is a list of these.
    Map(Rc<Map>),
    /// A whole resource or data source, whose attributes are looked up on demand.
    Resource(Rc<Resource>),
    Symbol(Rc<Symbol>),
}

/// How a value came about, for finding the edit that changed it.
#[derive(Debug)]
struct Trace {
    inputs: Vec<Value>,
    reason: Option<String>,
}

impl Value {
    pub fn new(kind: Kind, span: Span) -> Self {
        let mut hasher = DefaultHasher::new();
        let (mut weight, mut depth, mut is_known, mut is_sensitive) = (1u32, 0, true, false);
        let mut absorb = |part: &Value, hasher: &mut DefaultHasher| {
            part.fingerprint.hash(hasher);
            weight = weight.saturating_add(part.weight);
            depth = depth.max(part.depth.saturating_add(1));
            is_known &= part.is_known;
            is_sensitive |= part.is_sensitive;
        };
        match &kind {
            Kind::Null => {}
            Kind::Bool(value) => value.to_compact_string().as_str().hash(&mut hasher),
            Kind::Number(value) => number_text(*value).as_str().hash(&mut hasher),
            Kind::Str(text) => text.hash(&mut hasher),
            Kind::List(items) | Kind::Set(items) => {
                b'['.hash(&mut hasher);
                items.iter().for_each(|item| absorb(item, &mut hasher));
            }
            Kind::Map(map) => {
                b'{'.hash(&mut hasher);
                for (key, value) in map.iter().filter(|(_, value)| !value.is_null()) {
                    key.hash(&mut hasher);
                    absorb(value, &mut hasher);
                }
            }
            Kind::Resource(resource) => (b'r', &resource.identity, resource.config.fingerprint).hash(&mut hasher),
            Kind::Symbol(symbol) => {
                (b's', &symbol.operation, symbol.is_pending).hash(&mut hasher);
                symbol.inputs.iter().for_each(|input| absorb(input, &mut hasher));
            }
        }
        match &kind {
            Kind::Str(text) => weight = u32::try_from(text.len() / 16 + 1).unwrap_or(u32::MAX),
            Kind::Symbol(_) | Kind::Resource(_) => is_known = false,
            _ => {}
        }
        Self {
            kind,
            span,
            site: None,
            is_sensitive,
            is_marked: false,
            trace: None,
            fingerprint: hasher.finish(),
            weight,
            depth,
            is_known,
            is_typed: false,
        }
    }

    pub fn null(span: Span) -> Self {
        Self::new(Kind::Null, span)
    }

    pub fn bool(value: bool, span: Span) -> Self {
        Self::new(Kind::Bool(value), span)
    }

    pub fn number(value: f64, span: Span) -> Self {
        // Adding zero turns -0 into 0.
        Self::new(Kind::Number(value + 0.0), span)
    }

    pub fn string(text: &str, span: Span) -> Self {
        Self::new(Kind::Str(text.into()), span)
    }

    // These three have many callers, so each hands over at once to code that is not generic.
    pub fn list(items: impl IntoIterator<Item = Value>, span: Span) -> Self {
        Self::of_list(Vec::from_iter(items), span)
    }

    pub fn set(items: impl IntoIterator<Item = Value>, span: Span) -> Self {
        Self::of_set(Vec::from_iter(items), span)
    }

    pub fn map<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Value)>, span: Span) -> Self {
        let mut map = Map::new();
        for (key, value) in entries {
            map.insert(key.into(), value);
        }
        Self::of_map(map, span)
    }

    fn of_list(items: Vec<Value>, span: Span) -> Self {
        Self::new(Kind::List(items.into()), span)
    }

    /// Ordered as Terraform iterates a set: numbers by size, strings by their bytes.
    fn of_set(mut items: Vec<Value>, span: Span) -> Self {
        items.sort_by(Value::order);
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.fingerprint));
        Self::new(Kind::Set(items.into()), span)
    }

    pub fn of_map(map: Map, span: Span) -> Self {
        Self::new(Kind::Map(Rc::new(map)), span)
    }

    /// Joins pieces into a string. With an unknown piece, the result still differs when only its text does.
    pub fn concatenate(pieces: Vec<Value>, span: Span) -> Self {
        let (mut merged, mut text) = (Vec::new(), String::new());
        for piece in &pieces {
            match (piece.text(), &piece.kind) {
                (Some(known), _) => text += &known,
                (None, Kind::Symbol(inner)) if inner.operation == "concatenate" => {
                    for part in &inner.inputs {
                        match part.as_str() {
                            Some(known) => text += known,
                            None => merged.extend([Self::string(&std::mem::take(&mut text), span), part.clone()]),
                        }
                    }
                }
                (None, _) => merged.extend([Self::string(&std::mem::take(&mut text), span), piece.clone()]),
            }
        }
        let last = Self::string(&text, span);
        let result = match merged.as_slice() {
            [] => last,
            [first, only] if first.as_str() == Some("") && text.is_empty() => only.clone(),
            _ => Symbol::new("concatenate", merged.into_iter().chain([last]).collect()).injective().at(span),
        };
        result.derived_from(pieces)
    }

    /// Records the values that this one was computed from, and takes on their sensitivity.
    pub fn derived_from(self, inputs: Vec<Value>) -> Self {
        self.sensitive_if(inputs.iter().any(|input| input.is_sensitive)).chosen_by(inputs)
    }

    /// Records the values that selected this one, such as a condition or a key.
    pub fn chosen_by(mut self, mut inputs: Vec<Value>) -> Self {
        const MOST_INPUTS: usize = 64;
        let earlier = self.trace.take();
        let reason = earlier.as_ref().and_then(|trace| trace.reason.clone());
        inputs.extend(earlier.iter().flat_map(|trace| trace.inputs.iter().take(MOST_INPUTS).cloned()));
        self.trace = Some(Rc::new(Trace { inputs, reason }));
        self
    }

    /// Says why the value is what it is, such as the module release that made it the default.
    pub fn because(mut self, reason: impl Into<String>) -> Self {
        let inputs = self.trace.take().map(|trace| trace.inputs.clone()).unwrap_or_default();
        self.trace = Some(Rc::new(Trace { inputs, reason: Some(reason.into()) }));
        self
    }

    pub fn typed(self) -> Self {
        Self { is_typed: true, ..self }
    }

    pub fn held_at(self, site: Span) -> Self {
        Self { site: Some(site), ..self }
    }

    pub fn sensitive_if(self, is_sensitive: bool) -> Self {
        Self { is_sensitive: self.is_sensitive || is_sensitive, is_marked: self.is_marked || is_sensitive, ..self }
    }

    /// Other content with this value's origin, as after a conversion of type.
    pub fn converted(&self, other: Value) -> Self {
        Self { span: self.span, site: self.site, trace: self.trace.clone(), ..other }.sensitive_if(self.is_marked)
    }
}

fn number_text(number: f64) -> CompactString {
    // Whole numbers are by far the most common, and much faster to print as integers.
    let whole = number as i32;
    if f64::from(whole) == number { whole.to_compact_string() } else { number.to_string().into() }
}

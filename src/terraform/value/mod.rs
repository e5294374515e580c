//! Terraform values. Each remembers where it came from, and one that cannot be known is a [`Symbol`].

mod blame;
mod compare;
mod lower;
mod order;
mod partial;
mod selection;

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub use blame::blame;
use compact_str::{CompactString, ToCompactString};
pub use compare::{Verdict, compare};
pub use partial::{PartialMap, Possible};
pub use selection::{SelectionEdit, WORKSPACE};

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

/// A value that the source does not give. Two symbols made the same way from the same inputs are the same value.
#[derive(Debug)]
pub struct Symbol {
    /// What a message calls it, such as `var.subnets`.
    pub name: Rc<str>,
    operation: CompactString,
    inputs: Vec<Value>,
    /// Different inputs certainly give a different result.
    is_injective: bool,
    /// Terraform's plan says "known after apply", so whatever holds the value counts as changed.
    pub is_pending: bool,
    /// Set when the value is exactly this attribute of a resource.
    pub attribute_of: Option<(Rc<Resource>, CompactString)>,
}

impl Symbol {
    /// The result of `operation` on `inputs`. It is named after the first unknown input, or else after the operation.
    pub fn new(operation: &str, inputs: Vec<Value>) -> Self {
        let unknowns = || inputs.iter().filter_map(Value::first_symbol);
        let name = unknowns().next().map_or_else(|| operation.into(), |symbol| symbol.name.clone());
        let is_pending = inputs.iter().any(Value::is_pending);
        Self { name, operation: operation.into(), inputs, is_injective: false, is_pending, attribute_of: None }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn injective(self) -> Self {
        Self { is_injective: true, ..self }
    }

    pub fn pending(self, is_pending: bool) -> Self {
        Self { is_pending, ..self }
    }

    pub fn operation(&self) -> &str {
        &self.operation
    }

    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    pub fn at(self, span: Span) -> Value {
        Value::new(Kind::Symbol(Rc::new(self)), span)
    }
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
            Kind::Number(value) => value.to_string().as_str().hash(&mut hasher),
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

    pub fn list(items: impl IntoIterator<Item = Value>, span: Span) -> Self {
        Self::new(Kind::List(items.into_iter().collect()), span)
    }

    /// Ordered as Terraform iterates a set: numbers by size, strings by their bytes.
    pub fn set(items: impl IntoIterator<Item = Value>, span: Span) -> Self {
        let mut items: Vec<Value> = items.into_iter().collect();
        items.sort_by(Value::order);
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.fingerprint));
        Self::new(Kind::Set(items.into()), span)
    }

    pub fn map<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Value)>, span: Span) -> Self {
        Self::new(Kind::Map(Rc::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())), span)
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

    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Whether the value is too large or too deep to work with.
    pub fn is_oversized(&self) -> bool {
        self.weight > super::limits::VALUE_SIZE || self.depth > super::limits::VALUE_DEPTH
    }

    pub fn weight(&self) -> u32 {
        self.weight
    }

    /// Whether there is no symbol anywhere inside.
    pub fn is_known(&self) -> bool {
        self.is_known
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Null, or an empty string or collection, all of which providers take as unset.
    pub fn is_blank(&self) -> bool {
        self.is_null()
            || self.as_str() == Some("")
            || self.items().is_some_and(<[_]>::is_empty)
            || self.entries().is_some_and(|map| map.values().all(Value::is_null))
    }

    /// Whether it, or a part of it, is known only after apply.
    pub fn is_pending(&self) -> bool {
        match &self.kind {
            Kind::Symbol(symbol) => symbol.is_pending,
            _ => !self.is_known && self.children().any(Value::is_pending),
        }
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        if let Kind::Symbol(symbol) = &self.kind { Some(symbol) } else { None }
    }

    pub fn first_symbol(&self) -> Option<&Symbol> {
        self.symbol().or_else(|| self.children().filter(|child| !child.is_known).find_map(Value::first_symbol))
    }

    /// The resource and the attribute that this value is a plain reference to.
    pub fn reference(&self) -> Option<(&Rc<Resource>, &str)> {
        self.symbol()?.attribute_of.as_ref().map(|(resource, attribute)| (resource, attribute.as_str()))
    }

    /// The resource that this value was read from, also when the attribute is one that its configuration sets.
    pub fn source(&self) -> Option<&Rc<Resource>> {
        self.reference().map(|(resource, _)| resource).or_else(|| {
            let inputs = &self.trace.as_ref()?.inputs;
            inputs
                .iter()
                .find_map(|input| if let Kind::Resource(resource) = &input.kind { Some(resource) } else { None })
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::Str(text) = &self.kind { Some(text) } else { None }
    }

    /// A string, or a number or boolean converted to one.
    pub fn text(&self) -> Option<CompactString> {
        match &self.kind {
            Kind::Str(text) => Some(CompactString::new(text)),
            Kind::Number(number) => Some(number.to_string().into()),
            Kind::Bool(value) => Some(value.to_compact_string()),
            _ => None,
        }
    }

    /// A number, or a string converted to one.
    pub fn as_number(&self) -> Option<f64> {
        match &self.kind {
            Kind::Number(number) => Some(*number),
            Kind::Str(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        self.as_number().filter(|number| number.fract() == 0.0).map(|number| number as i64)
    }

    /// A boolean, or a string converted to one.
    pub fn as_bool(&self) -> Option<bool> {
        match &self.kind {
            Kind::Bool(value) => Some(*value),
            Kind::Str(text) if matches!(&**text, "0" | "1") => Some(&**text == "1"),
            Kind::Str(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The elements of a list or a set.
    pub fn items(&self) -> Option<&[Value]> {
        if let Kind::List(items) | Kind::Set(items) = &self.kind { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&Map> {
        if let Kind::Map(map) = &self.kind { Some(map) } else { None }
    }

    fn children(&self) -> impl Iterator<Item = &Value> {
        self.items().into_iter().flatten().chain(self.entries().into_iter().flat_map(Map::values))
    }

    /// `self.KEY`, as Terraform evaluates it; `None` when there certainly is no such attribute.
    pub fn attribute(&self, key: &str) -> Option<Value> {
        match &self.kind {
            Kind::Map(map) => map.get(key).map(|value| self.part(value)),
            Kind::Resource(resource) => Some(resource.attribute(key, self.span).chosen_by(vec![self.clone()])),
            Kind::Symbol(symbol) => {
                let operation = Symbol::new(&format!(".{key}"), vec![self.clone()]);
                let name =
                    if symbol.name.len() < 80 { format!("{}.{key}", symbol.name) } else { symbol.name.to_string() };
                Some(operation.named(&name).at(self.span))
            }
            _ => None,
        }
    }

    /// One of this collection's elements, which is sensitive if the whole was marked so.
    pub fn part(&self, element: &Value) -> Value {
        element.clone().sensitive_if(self.is_marked)
    }

    /// Follows a dotted path in a configuration, entering the first of a list of blocks. `None` when unset or null.
    pub fn get(&self, path: &str) -> Option<Value> {
        path.split('.').try_fold(self.clone(), |value, key| {
            let block = value.items().map_or(Some(&value), <[_]>::first)?;
            block.attribute(key).filter(|found| !found.is_null())
        })
    }
}

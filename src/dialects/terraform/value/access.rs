//! Questions about a value, and its parts.

use std::collections::HashSet;
use std::rc::Rc;

use compact_str::{CompactString, ToCompactString};

use super::abridge::ABRIDGED;
use super::{Kind, Map, Symbol, Value};
use crate::dialects::terraform::limits;
use crate::dialects::terraform::resource::Resource;

impl Value {
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Whether the value is too large or too deep to work with.
    pub(super) fn is_oversized(&self) -> bool {
        self.weight > limits::VALUE_SIZE || self.depth > limits::VALUE_DEPTH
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

    /// The operations of all the symbols inside, which for a variable is its address. `None` if some are forgotten.
    pub fn unknowns(&self) -> Option<HashSet<CompactString>> {
        let (mut waiting, mut seen, mut found) = (vec![self], HashSet::new(), HashSet::new());
        while let Some(value) = waiting.pop() {
            found.extend(value.symbol().map(|symbol| symbol.operation.clone()));
            let parts = value.children().chain(value.symbol().into_iter().flat_map(Symbol::inputs));
            waiting.extend(parts.filter(|part| !part.is_known && seen.insert(part.fingerprint)));
        }
        (!found.contains(ABRIDGED)).then_some(found)
    }

    /// The resource and the attribute that this value is a plain reference to.
    pub fn reference(&self) -> Option<(&Rc<Resource>, &str)> {
        self.symbol()?.attribute_of.as_ref().map(|(resource, attribute)| (resource, attribute.as_str()))
    }

    /// The resource that this value was read from, also when the attribute is one that its configuration sets.
    pub fn source(&self) -> Option<&Rc<Resource>> {
        self.reference().map(|(resource, _)| resource).or_else(|| {
            self.computed_from()
                .iter()
                .find_map(|input| if let Kind::Resource(resource) = &input.kind { Some(resource) } else { None })
        })
    }

    /// The values that chose it, and then those that it was computed from.
    pub fn computed_from(&self) -> &[Value] {
        self.trace.as_ref().map_or(&[], |trace| &trace.inputs)
    }

    /// The items of the list whose length this number is.
    pub fn counted_items(&self) -> Option<&[Value]> {
        let mut lists = self.computed_from().iter().filter_map(Value::items);
        lists.find(|items| self.as_int() == i64::try_from(items.len()).ok())
    }

    /// Whether `word` is in this string, or in one that it was directly computed from.
    pub fn mentions(&self, word: &str) -> bool {
        fn search(value: &Value, word: &str, depth: u8) -> bool {
            let mut inputs = value.computed_from().iter();
            value.as_str().is_some_and(|text| text.contains(word))
                || (depth > 0 && inputs.any(|input| search(input, word, depth - 1)))
        }
        search(self, word, 2)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Kind::Str(text) = &self.kind { Some(text) } else { None }
    }

    /// A string, or a number or boolean converted to one.
    pub fn text(&self) -> Option<CompactString> {
        match &self.kind {
            Kind::Str(text) => Some(CompactString::new(text)),
            Kind::Number(number) => Some(super::number_text(*number)),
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

    pub(super) fn children(&self) -> impl Iterator<Item = &Value> {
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
        let step = |value: &Value, key| {
            let block = value.items().map_or(Some(value), <[_]>::first)?;
            block.attribute(key).filter(|found| !found.is_null())
        };
        let mut keys = path.split('.');
        let first = step(self, keys.next()?)?;
        keys.try_fold(first, |value, key| step(&value, key))
    }
}

//! Keeps unknown values small. Each holds all that it was computed from, which a few loops multiply many times over.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Kind, Map, Symbol, Value};
use crate::dialects::terraform::limits;

/// The operation of a symbol that has forgotten its inputs.
pub(super) const ABRIDGED: &str = "abridged";

/// The content and the weight of each abridged part, by the address of its original.
type Done = HashMap<*const (), (Kind, u32)>;

impl Value {
    /// The same value, whose unknown parts forget their inputs if they are too large. `None` if that is not enough.
    ///
    /// The fingerprint stays, so an edit to a forgotten input still shows.
    pub fn within_limits(self) -> Option<Self> {
        // The keys of a map are listed through these two, so they are kept for as long as they can be.
        let is_swollen = self.weight > limits::UNKNOWN_SIZE
            && self.symbol().is_some_and(|symbol| !["merge", "?:"].contains(&symbol.operation()));
        if !is_swollen && !self.is_oversized() {
            return Some(self);
        }
        if self.depth > limits::VALUE_DEPTH {
            return None;
        }
        Some(self.abridged(&mut HashMap::new())).filter(|value| !value.is_oversized())
    }

    /// A part that is shared stays so, or a value that doubles at each step would fill the memory.
    fn abridged(&self, done: &mut Done) -> Self {
        let address = match &self.kind {
            _ if self.is_known => return self.clone(),
            Kind::Symbol(symbol) => Rc::as_ptr(symbol).cast(),
            Kind::List(items) | Kind::Set(items) => Rc::as_ptr(items).cast(),
            Kind::Map(map) => Rc::as_ptr(map).cast(),
            _ => return self.clone(),
        };
        let (kind, weight) = done.get(&address).cloned().unwrap_or_else(|| {
            let Self { kind, weight, .. } = Self::new(self.abridged_kind(done), self.span);
            done.insert(address, (kind.clone(), weight));
            (kind, weight)
        });
        Self { kind, weight, ..self.clone() }
    }

    fn abridged_kind(&self, done: &mut Done) -> Kind {
        match &self.kind {
            Kind::Symbol(symbol) => {
                let bare = Symbol::new(ABRIDGED, Vec::new()).named(&symbol.name).pending(symbol.is_pending);
                Kind::Symbol(Rc::new(Symbol { attribute_of: symbol.attribute_of.clone(), ..bare }))
            }
            Kind::List(items) => Kind::List(items.iter().map(|item| item.abridged(done)).collect()),
            Kind::Set(items) => Kind::Set(items.iter().map(|item| item.abridged(done)).collect()),
            Kind::Map(map) => {
                let mut map = Map::clone(map);
                map.values_mut().for_each(|value| *value = value.abridged(done));
                Kind::Map(Rc::new(map))
            }
            other => other.clone(),
        }
    }
}

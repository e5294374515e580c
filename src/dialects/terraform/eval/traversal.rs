//! Attribute access, indexing and splats.

use super::Evaluator;
use crate::dialects::terraform::functions::{self, Evaluated, Failure};
use crate::dialects::terraform::limits;
use crate::dialects::terraform::value::{Kind, Symbol, Value};
use crate::source::Span;
use crate::syntax::hcl::Step;

/// The operation of a symbol for instances that all exist or all do not. Its inputs are the condition and their list.
pub const SWITCHED_INSTANCES: &str = "switched instances";

impl Evaluator<'_> {
    pub(super) fn traverse(&self, mut value: Value, steps: &[Step], span: Span) -> Evaluated {
        if steps.len() > limits::VALUE_DEPTH.into() {
            return Err(self.budget.exceed("the size of a value"));
        }
        let mut position = 0;
        while let Some(step) = steps.get(position) {
            position += 1;
            value = match step {
                Step::Attribute(name) => attribute(&value, name)?,
                Step::Index(key) => index(self.indexed(&value), self.evaluate(key)?, span)?,
                Step::Splat { is_full } => {
                    let rest = &steps[position..];
                    let count = rest.iter().take_while(|step| *is_full || matches!(step, Step::Attribute(_))).count();
                    position += count;
                    self.splat(value, &rest[..count], span)?
                }
            };
        }
        // An unknown value has no text of its own, so it stands where it is used.
        if value.symbol().is_some() && !steps.is_empty() && value.site.is_none() {
            value.span = span;
        }
        Ok(value)
    }

    /// An index into no instances would fail, so wherever it is evaluated, they exist.
    fn indexed<'v>(&self, collection: &'v Value) -> &'v Value {
        match collection.symbol().map(|symbol| (symbol.operation(), symbol.inputs())) {
            Some((SWITCHED_INSTANCES, [_, instances])) if !self.is_tentative => instances,
            _ => collection,
        }
    }

    fn splat(&self, value: Value, steps: &[Step], span: Span) -> Evaluated {
        let elements = match value.kind() {
            Kind::Null => Vec::new(),
            Kind::List(items) | Kind::Set(items) => items.iter().map(|item| value.part(item)).collect(),
            Kind::Symbol(_) => return Ok(Symbol::new("splat", vec![self.traverse(value, steps, span)?]).at(span)),
            _ => vec![value],
        };
        self.budget.spend(elements.len() as u64)?;
        let results: Result<Vec<_>, _> = elements.into_iter().map(|item| self.traverse(item, steps, span)).collect();
        Ok(Value::list(results?, span))
    }
}

fn attribute(value: &Value, name: &str) -> Evaluated {
    let through_merge = value.symbol().and_then(|symbol| functions::known_key(symbol, name));
    through_merge.or_else(|| value.attribute(name)).ok_or(Failure)
}

fn index(collection: &Value, key: Value, span: Span) -> Evaluated {
    let element = match (collection.kind(), key.kind()) {
        (Kind::Null, _) | (_, Kind::Null) => None,
        (_, Kind::Symbol(_)) | (Kind::Symbol(_), Kind::Number(_)) => {
            return Ok(Symbol::new("index", vec![collection.clone(), key]).at(span));
        }
        (Kind::List(items), _) => {
            key.as_int().and_then(|index| items.get(usize::try_from(index).ok()?)).map(|item| collection.part(item))
        }
        _ => key.text().and_then(|name| attribute(collection, &name).ok()),
    };
    element.map(|element| element.chosen_by(vec![key])).ok_or(Failure)
}

//! What the AWS and random providers make of a configuration: which changes count, and what references yield.

use std::rc::Rc;

use super::resource::{Action, Change, Lifecycle, Resource};
use super::value::{Symbol, Value, Verdict, compare};
use crate::source::Span;

/// The attributes of `config` that differ from those of the resource in the base.
pub fn changes(previous: &Resource, config: &Value, _lifecycle: &Lifecycle) -> Vec<Change> {
    let verdict = compare(&previous.config, config);
    let change = Change {
        path: String::new(),
        before: previous.config.clone(),
        after: config.clone(),
        action: Action::Update,
        verdict,
    };
    if verdict == Verdict::Same { Vec::new() } else { vec![change] }
}

/// A configured value, or a symbol for a computed one.
pub fn attribute(resource: &Rc<Resource>, name: &str, span: Span) -> Value {
    resource.config.attribute(name).filter(|value| !value.is_null()).unwrap_or_else(|| {
        let mut symbol = Symbol::new(name, vec![Value::string(&resource.identity, span)]);
        symbol.attribute_of = Some((resource.clone(), name.into()));
        symbol.named(&format!("{}.{name}", resource.address)).pending(resource.action >= Action::Replace).at(span)
    })
}

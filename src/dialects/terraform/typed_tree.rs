//! A resource's configuration with the provider's types, as a plan would show it.

use compact_str::ToCompactString;

use crate::schema::{Shape, Type};
use crate::source::Span;
use crate::syntax::{Entry, Node, Value};

/// Where a missing attribute is unknown rather than unset, because the EKS module's model leaves it out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    Nowhere,
    AtTheTop,
    Throughout,
}

pub fn of(node: &Node, shape: &Shape, gaps: Gaps) -> Node {
    let below = if gaps == Gaps::Throughout { gaps } else { Gaps::Nowhere };
    let typed_entry = |entry: &Entry, shape: Option<&Shape>| {
        entry.with_value(shape.map_or_else(|| entry.value.clone(), |shape| of(&entry.value, shape, below)))
    };
    let value = match (shape.value_type, &node.value, shape.element()) {
        (Type::Object, Value::Map(entries), _) => {
            let written = entries.iter().map(|entry| typed_entry(entry, shape.child(&entry.key)));
            // Without its entry, an unset attribute is reported on its block, not where the null came from.
            let written = written.filter(|entry| !matches!(entry.value.value, Value::Null));
            let left_out =
                shape.children().iter().filter(|child| gaps != Gaps::Nowhere && node.entry(child.name).is_none());
            let unknown =
                |child: &Shape| Entry::new(child.name.into(), node.span, Node::new(Value::Unknown, node.span));
            Value::Map(written.chain(left_out.map(unknown)).collect())
        }
        (Type::Map, Value::Map(entries), element) => {
            Value::Map(entries.iter().map(|entry| typed_entry(entry, element)).collect())
        }
        (Type::List, Value::List(items), Some(block)) if items.is_empty() && block.value_type == Type::Object => {
            Value::Null
        }
        (Type::List, Value::List(items), Some(item)) => Value::List(items.iter().map(|n| of(n, item, below)).collect()),
        // The module takes a map for a single block.
        (Type::List, Value::Map(_), Some(block)) => Value::List([of(node, block, below)].into()),
        _ => converted(&node.value, shape).unwrap_or_else(|| node.value.clone()),
    };
    Node { value, span: node.span, style: node.style }
}

/// Terraform converts between text and the other scalars wherever the provider asks for it.
fn converted(value: &Value, shape: &Shape) -> Option<Value> {
    // The provider declares a boolean that may be unset as a string.
    let is_attribute = !shape.name.is_empty();
    Some(match (shape.value_type, value) {
        (Type::Bool | Type::String, Value::Str(text)) if is_attribute => Value::Bool(text.parse().ok()?),
        (Type::Float, Value::Str(text)) => {
            text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok()?
        }
        (Type::String, Value::Bool(flag)) if !is_attribute => Value::Str(flag.to_compact_string()),
        (Type::String, Value::Int(number)) => Value::Str(number.to_compact_string()),
        (Type::String, Value::Float(number)) => Value::Str(number.to_string().into()),
        _ => return None,
    })
}

/// The same tree, with whatever stands at `from` standing at `to`.
pub fn relocated(node: &Node, from: Span, to: Span) -> Node {
    let place = |span| if span == from { to } else { span };
    let entry = |entry: &Entry| Entry::new(entry.key.clone(), place(entry.key_span), relocated(&entry.value, from, to));
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(|item| relocated(item, from, to)).collect()),
        Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
        scalar => scalar.clone(),
    };
    Node { value, span: place(node.span), style: node.style }
}

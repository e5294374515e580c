//! Lowers a value to the tree that rules and policies read.

use super::{Kind, Value};
use crate::syntax::{self, Entry, Node, Style};

impl Value {
    /// Symbols become unknown, and so does what is sensitive, so that no message can quote it.
    pub fn to_node(&self) -> Node {
        let lower = |child: &Value| self.part(child).to_node();
        let value = match &self.kind {
            Kind::List(items) | Kind::Set(items) => syntax::Value::List(items.iter().map(lower).collect()),
            Kind::Map(map) => {
                let entry = |(key, value): (&_, &Value)| {
                    Entry::new(Clone::clone(key), value.site.unwrap_or(value.span), lower(value))
                };
                syntax::Value::Map(map.iter().map(entry).collect())
            }
            Kind::Null => syntax::Value::Null,
            _ if self.is_sensitive => syntax::Value::Unknown,
            Kind::Bool(value) => syntax::Value::Bool(*value),
            Kind::Number(number) => self.as_int().map_or(syntax::Value::Float(*number), syntax::Value::Int),
            Kind::Str(text) => syntax::Value::Str((**text).into()),
            Kind::Resource(_) | Kind::Symbol(_) => syntax::Value::Unknown,
        };
        Node { value, span: self.span, style: Style::Indirect }
    }
}

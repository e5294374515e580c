//! A policy's message, in which `{{ EXPRESSION }}` stands for a value.

use cel::Value;

use super::expression::{Bindings, Expression, Outcome};
use crate::source::{Fatal, Sources, Span};
use crate::text;

pub struct Message {
    /// Each piece of text, and the expression after it.
    parts: Vec<(String, Expression)>,
    end: String,
}

impl Message {
    pub fn parse(text: &str, span: Span, sources: &Sources) -> Result<Self, Fatal> {
        let (mut parts, mut rest) = (Vec::new(), text.trim());
        while let Some((before, after)) = rest.split_once("{{") {
            let unclosed = || Fatal::new("a `{{` here is never closed").at(span).help("add `}}` after the expression");
            let (source, after) = after.split_once("}}").ok_or_else(unclosed)?;
            parts.push((before.to_owned(), Expression::compile(source, span, sources)?));
            rest = after;
        }
        Ok(Self { parts, end: rest.to_owned() })
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.parts.iter().map(|(_, expression)| expression)
    }

    /// A value that cannot be worked out shows as `?`, since the finding is still true.
    pub fn fill(&self, bindings: &Bindings) -> String {
        let filled = self.parts.iter().map(|(before, expression)| match expression.evaluate(bindings) {
            Outcome::Known(value) => format!("{before}{}", text::one_line(&show(&value))),
            _ => format!("{before}?"),
        });
        text::inert(&(filled.collect::<String>() + &self.end).replace('\n', " "))
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_string(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(value) => value.to_string(),
        Value::List(items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        Value::Null => "unset".to_owned(),
        other => format!("a {}", other.type_of()),
    }
}

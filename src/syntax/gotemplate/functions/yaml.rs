//! YAML, as Helm writes and reads it. Long lines are not folded, which changes no value.

use std::sync::LazyLock;

use regex::Regex;

use super::writer::Writer;
use super::{Call, Outcome, Stop, json};
use crate::source::{PieceKind, Span};
use crate::syntax::gotemplate::format;
use crate::syntax::gotemplate::value::{ANY, Data, Value};
use crate::syntax::{self, Node, yaml};

/// Dates and numbers in base 60, which are strings to us but are written in quotes.
static AMBIGUOUS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^([-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ][0-9:.Z+-]+)?)$")
        .ok()
});

pub fn encode(call: &Call, indents_lists: bool) -> Outcome {
    let value = call.value(0)?;
    value.data.survey(&call.run.budget, call.span)?;
    let mut yaml = Yaml { writer: Writer::new(call), indents_lists };
    yaml.value(value, 0)?;
    yaml.writer.finish()
}

struct Yaml<'a> {
    writer: Writer<'a>,
    indents_lists: bool,
}

impl Yaml<'_> {
    /// `indent` is that of the value's lines after its first.
    fn value(&mut self, value: &Value, indent: usize) -> Result<(), Stop> {
        match &value.data {
            // A script with a hole in it is still worth reading.
            Data::Str(text) if text.text.contains('\n') && !value.is_withheld() => {
                self.string(&text.text, value, indent)
            }
            data if data.is_unknown() || value.is_withheld() => self.writer.hole(value),
            Data::Str(text) => self.string(&text.text, value, indent),
            Data::List(list) if list.items.is_empty() => self.writer.supplied("[]", value),
            Data::Dict(_) if value.data.is_blank() => self.writer.supplied("{}", value),
            Data::List(list) => list.items.iter().enumerate().try_for_each(|(index, item)| {
                if index > 0 {
                    self.writer.new_line(indent)?;
                }
                self.writer.layout("- ")?;
                self.value(item, indent + 2)
            }),
            Data::Dict(dict) => {
                let mut entries = dict.snapshot();
                entries.sort_by_cached_key(|(key, _)| natural_order(key));
                entries.iter().enumerate().try_for_each(|(index, (key, item))| {
                    if index > 0 {
                        self.writer.new_line(indent)?;
                    }
                    self.entry(key, item, indent)
                })
            }
            Data::Float(number) if number.fract() != 0.0 => self.writer.supplied(&format::float(*number), value),
            data => self.writer.supplied(&json::scalar(data)?, value),
        }
    }

    fn entry(&mut self, key: &str, item: &Value, indent: usize) -> Result<(), Stop> {
        self.writer.supplied(&one_line(key), item)?;
        self.writer.layout(":")?;
        let inner = if matches!(item.data, Data::List(_)) && !self.indents_lists { indent } else { indent + 2 };
        if matches!(item.data, Data::List(_) | Data::Dict(_)) && item.data.truth() == Some(true) {
            self.writer.new_line(inner)?;
        } else {
            self.writer.layout(" ")?;
        }
        self.value(item, inner)
    }

    fn string(&mut self, text: &str, value: &Value, indent: usize) -> Result<(), Stop> {
        let has_trailing_space = text.ends_with(' ') || text.contains(" \n");
        if !text.contains('\n') || has_trailing_space || text.chars().any(|c| c != '\n' && needs_escape(c)) {
            return self.writer.supplied(&one_line(text), value);
        }
        let body = text.strip_suffix('\n');
        let chomping = body.map_or("-", |body| if body.is_empty() || body.ends_with('\n') { "+" } else { "" });
        let width = if text.starts_with([' ', '\n']) { "2" } else { "" };
        self.writer.supplied(&format!("|{width}{chomping}"), value)?;
        body.unwrap_or(text).split('\n').try_for_each(|line| {
            self.writer.new_line(if line.is_empty() { 0 } else { indent.max(2) })?;
            self.writer.supplied(line, value)
        })
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn one_line(text: &str) -> String {
    let is_other_type = !matches!(yaml::resolve(text), syntax::Value::Str(_))
        || AMBIGUOUS.as_ref().is_some_and(|pattern| pattern.is_match(text));
    if is_other_type || text.contains(needs_escape) {
        return format::quoted(text);
    }
    let has_indicator = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if has_indicator { format!("'{}'", text.replace('\'', "''")) } else { text.to_owned() }
}

/// Runs of digits count as numbers, and letters come last.
fn natural_order(key: &str) -> Vec<(bool, u64, usize, char)> {
    let characters = Vec::from_iter(key.chars());
    let runs = characters.chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    let rank = |run: &[char]| match String::from_iter(run).parse() {
        Ok(number) => (false, number, run.len(), run[0]),
        Err(_) => (run[0].is_alphabetic(), 0, 0, run[0]),
    };
    runs.map(rank).collect()
}

/// The first document. Helm puts the text of Go's error in the place of a bad one, which is left unknown.
pub fn decode(call: &Call) -> Result<Value, Stop> {
    let (text, pieces) = (call.string(0)?, &call.draft(0)?.pieces);
    let stream = yaml::parse(call.span.file, text, 0..text.len());
    let fallback = call.supplier();
    let supplier = |span: Span| {
        let first = pieces.partition_point(|piece| piece.output.end <= span.range().start);
        let mut within = pieces.iter().skip(first).take_while(|piece| piece.output.start < span.range().end).take(3);
        let own = within.find_map(|piece| match piece.kind {
            PieceKind::Action { supplier } => supplier,
            _ => None,
        });
        if pieces.is_empty() { fallback } else { own }
    };
    let value = match stream.documents.first() {
        Some(document) => from_node(&document.root, &supplier),
        None if stream.error.is_some() => return Err(Stop::Unknown),
        None => Data::Nil.into(),
    };
    call.survey(&value.data).map(|()| value)
}

fn from_node(node: &Node, supplier: &dyn Fn(Span) -> Option<Span>) -> Value {
    let data = match &node.value {
        syntax::Value::Null => Data::Nil,
        syntax::Value::Bool(flag) => Data::Bool(*flag),
        syntax::Value::Int(number) => Data::Float(*number as f64),
        syntax::Value::Float(number) => Data::Float(*number),
        syntax::Value::Str(text) => text.as_str().into(),
        syntax::Value::List(items) => Data::list(ANY, items.iter().map(|item| from_node(item, supplier))),
        syntax::Value::Map(entries) => {
            Data::dict(entries.iter().map(|entry| (entry.key.as_str().into(), from_node(&entry.value, supplier))))
        }
        syntax::Value::Unknown => Data::Unknown,
    };
    data.supplied_by(supplier(node.span))
}

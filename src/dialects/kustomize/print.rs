//! Writes objects as YAML whose every key and value leads back to where it was written.

use super::budget::Budget;
use super::object::Object;
use super::tree;
use crate::source::{Draft, PieceKind, Sources, Span};
use crate::syntax::{Node, Style, Value, yaml};

pub fn documents(objects: &[Object], budget: &Budget, sources: &Sources) -> Draft {
    let mut printer = Printer { draft: Draft::default(), budget, sources };
    for Object { root, .. } in objects {
        printer.layout("---\n", root.span);
        printer.collection(root, 0, false);
    }
    printer.draft
}

struct Printer<'a> {
    draft: Draft,
    budget: &'a Budget,
    sources: &'a Sources,
}

impl Printer<'_> {
    fn push(&mut self, text: &str, source: Span) {
        if !text.is_empty() && self.budget.allows_output(self.draft.text.len() + text.len()) {
            self.draft.push(text, source, PieceKind::Literal);
        }
    }

    fn layout(&mut self, text: &str, near: Span) {
        self.push(text, Span { end: near.start, ..near });
    }

    /// `follows_dash` says that the first line has been started.
    fn collection(&mut self, node: &Node, indent: usize, follows_dash: bool) {
        let margin = |position: usize| " ".repeat(if follows_dash && position == 0 { 0 } else { indent });
        for (position, entry) in node.entries().iter().enumerate() {
            self.layout(&margin(position), entry.key_span);
            self.push(&quoted_if_needed(&entry.key), entry.key_span);
            self.layout(":", entry.key_span);
            self.value(&entry.value, indent + 2, false);
        }
        for (position, item) in node.items().iter().enumerate() {
            self.layout(&format!("{}-", margin(position)), item.span);
            self.value(item, indent + 2, true);
        }
    }

    fn value(&mut self, node: &Node, indent: usize, is_item: bool) {
        if self.budget.is_spent() {
            return;
        }
        if !node.entries().is_empty() || !node.items().is_empty() {
            self.layout(if is_item { " " } else { "\n" }, node.span);
            return self.collection(node, indent, is_item);
        }
        self.layout(" ", node.span);
        if let Some(text) = node.as_str().filter(|text| suits_a_block(text)) {
            self.layout(if text.ends_with('\n') { "|\n" } else { "|-\n" }, node.span);
            for (line, span) in tree::lines(text, node.span, self.sources) {
                self.layout(&" ".repeat(indent), span);
                self.push(line, span);
                self.layout("\n", Span { start: span.end, ..span });
            }
            return;
        }
        let written = self.sources.text(node.span);
        let is_copied = matches!(node.style, Style::Plain | Style::Quoted) && !written.contains('\n');
        let text = match &node.value {
            Value::Map(_) => "{}".to_owned(),
            Value::List(_) => "[]".to_owned(),
            Value::Null => "null".to_owned(),
            Value::Unknown => "${unknown}".to_owned(),
            _ if is_copied && !written.is_empty() => written.to_owned(),
            Value::Str(text) => quoted_if_needed(text),
            _ => tree::text_of(node).unwrap_or_default(),
        };
        self.push(&text, node.span);
        self.layout("\n", Span { start: node.span.end, ..node.span });
    }
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
        && !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t')
}

fn quoted_if_needed(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '$')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./@${}".contains(c))
        && matches!(yaml::resolve(text), Value::Str(_));
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

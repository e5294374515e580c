//! Edits of a tree. Each node keeps the place where it was written, in whichever file.

use std::sync::Arc;

use super::budget::Budget;
use crate::source::{Sources, Span};
use crate::syntax::{Entry, Node, Style, Value};

/// The longest path that a patch or a replacement may follow.
pub const MAX_PATH: usize = 100;
/// How many lines of a string may be missing from its source, as escapes make them, before the search is given up.
const MAX_MISSES: usize = 100;

/// A value that is not the text at `span`, but comes from it.
pub fn computed(value: Value, span: Span) -> Node {
    Node { value, span, style: Style::Indirect }
}

pub fn string(text: &str, span: Span) -> Node {
    computed(Value::Str(text.into()), span)
}

pub fn empty_map(span: Span) -> Node {
    Node::new(Value::Map(Arc::new([])), span)
}

pub fn is_map(node: &Node) -> bool {
    matches!(node.value, Value::Map(_))
}

pub fn is_list(node: &Node) -> bool {
    matches!(node.value, Value::List(_))
}

/// A scalar as text.
pub fn text_of(node: &Node) -> Option<String> {
    match &node.value {
        Value::Str(text) => Some(text.to_string()),
        Value::Bool(value) => Some(value.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Float(number) => Some(format!("{number:?}")),
        _ => None,
    }
}

pub fn items_mut(node: &mut Node) -> &mut [Node] {
    match &mut node.value {
        Value::List(items) => Arc::make_mut(items),
        _ => &mut [],
    }
}

pub fn entries_mut(node: &mut Node) -> &mut [Entry] {
    match &mut node.value {
        Value::Map(entries) => Arc::make_mut(entries),
        _ => &mut [],
    }
}

pub fn child_mut<'a>(node: &'a mut Node, key: &str) -> Option<&'a mut Node> {
    entries_mut(node).iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.value)
}

/// Makes `node` a map if it is none.
pub fn set(node: &mut Node, key: &str, key_span: Span, value: Node, budget: &Budget) {
    if !(budget.step(node.entries().len()) && budget.add_text(key) && budget.add(&value)) {
        return;
    }
    let new = Entry::new(key.into(), key_span, value);
    match entries_mut(node).iter_mut().find(|entry| entry.key == key) {
        Some(entry) => *entry = new,
        None => node.value = Value::Map(node.entries().iter().cloned().chain([new]).collect()),
    }
}

pub fn remove(node: &mut Node, key: &str) -> Option<Node> {
    let removed = node.entry(key)?.value.clone();
    node.value = Value::Map(node.entries().iter().filter(|entry| entry.key != key).cloned().collect());
    Some(removed)
}

pub fn edit_list<T>(node: &mut Node, edit: impl FnOnce(&mut Vec<Node>) -> T) -> T {
    let mut items = node.items().to_vec();
    let result = edit(&mut items);
    node.value = Value::List(items.into());
    result
}

/// Visits what a field spec's path leads to, through every item of a list. Missing keys are made at `create`.
pub fn visit(node: &mut Node, path: &[&str], create: Option<Span>, budget: &Budget, action: &mut dyn FnMut(&mut Node)) {
    if !budget.step(1 + node.entries().len()) {
        return;
    }
    let Some((key, rest)) = path.split_first() else { return action(node) };
    if is_list(node) {
        return items_mut(node).iter_mut().for_each(|item| visit(item, path, create, budget, action));
    }
    let may_grow = is_map(node) || matches!(node.value, Value::Null);
    if let Some(span) = create.filter(|_| may_grow && !key.ends_with("[]") && node.entry(key).is_none()) {
        set(node, key, span, empty_map(span), budget);
    }
    if let Some(child) = child_mut(node, key.trim_end_matches("[]")) {
        visit(child, rest, create, budget, action);
    }
}

pub fn for_each_scalar(node: &mut Node, action: &mut dyn FnMut(&mut Node)) {
    if !node.is_collection() {
        return action(node);
    }
    items_mut(node).iter_mut().for_each(|item| for_each_scalar(item, action));
    entries_mut(node).iter_mut().for_each(|entry| for_each_scalar(&mut entry.value, action));
}

/// Kustomize reads objects as YAML 1.2, in which `yes` and `off` are strings.
pub fn with_words_as_strings(node: &Node, sources: &Sources) -> Node {
    let mut node = node.clone();
    for_each_scalar(&mut node, &mut |scalar| {
        let written = sources.text(scalar.span);
        let is_word = !["true", "false"].iter().any(|word| written.eq_ignore_ascii_case(word));
        if matches!(scalar.value, Value::Bool(_)) && scalar.style == Style::Plain && is_word {
            *scalar = string(written, scalar.span);
        }
    });
    node
}

/// Each line of a string, and where it was written as far as that can be told.
pub fn lines<'a>(text: &'a str, span: Span, sources: &Sources) -> Vec<(&'a str, Span)> {
    let (written, start, mut from, mut misses) = (sources.text(span), span.range().start, 0, 0);
    let place = |line: &'a str| {
        let Some(offset) = (misses < MAX_MISSES).then(|| written[from..].find(line)).flatten() else {
            misses += 1;
            return (line, span);
        };
        from += offset + line.len();
        (line, Span::new(span.file, start + from - line.len()..start + from))
    };
    text.split_terminator('\n').map(place).collect()
}

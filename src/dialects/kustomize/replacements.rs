//! `replacements`, which copy a field of one object into others.

use std::path::Path;
use std::sync::Arc;

use super::budget::Budget;
use super::build::{Builder, Layer};
use super::object::Object;
use super::selector::{Pattern, Selector};
use super::tree;
use crate::finding::Finding;
use crate::source::Span;
use crate::syntax::{Field, Node, Value, yaml};
use crate::text::code;

const DEFAULT_PATH: &str = "metadata.name";

impl Builder<'_> {
    pub fn replace(&mut self, entry: Field, directory: &Path, layer: &mut Layer) {
        if !entry.child("path").is_set() {
            return self.copy(entry, layer);
        }
        let Some(file) = self.open(directory, entry.child("path")) else { return };
        for root in self.documents(file).unwrap_or_default() {
            let all = if tree::is_list(&root) { root.items() } else { std::slice::from_ref(&root) };
            all.iter().for_each(|replacement| self.copy(Field::new(replacement), layer));
        }
    }

    fn copy(&mut self, replacement: Field, layer: &mut Layer) {
        let (source, budget) = (replacement.child("source"), self.budget);
        if budget.is_spent() {
            return;
        }
        let found =
            replacement.child("sourceValue").node().cloned().or_else(|| source_value(source, &layer.objects, budget));
        let value = found.clone().unwrap_or(tree::computed(Value::Unknown, source.span()));
        for target in replacement.child("targets").items().take_while(|_| !budget.is_spent()) {
            let Some(selector) = Selector::new(target.child("select"), budget) else { continue };
            let rejects: Vec<_> = target.child("reject").items().filter_map(|it| Selector::new(it, budget)).collect();
            let is_chosen = |it: &&mut Object| selector.selects(it) && !rejects.iter().any(|reject| reject.selects(it));
            let options = target.child("options");
            let mut paths: Vec<_> =
                target.child("fieldPaths").items().filter_map(|it| Some((it.str()?, it.span()))).collect();
            paths.extend(paths.is_empty().then_some((DEFAULT_PATH, target.span())));
            let texts = Vec::from_iter(paths.iter().map(|(path, _)| split(path)));
            let routes = Vec::from_iter(texts.iter().map(|texts| steps(texts, budget)));
            for object in layer.objects.iter_mut().filter(is_chosen) {
                if found.is_none() && object.is_karpenter() {
                    self.gap(source.span().file, "the source of a replacement cannot be read, so its value is unknown");
                }
                for (&(path, span), route) in paths.iter().zip(&routes) {
                    let create = options.child("create").bool().unwrap_or(false).then_some(span);
                    let mut write = |node: &mut Node| {
                        *node = replaced(node, &value, options);
                        budget.add(node);
                    };
                    let count = object.edit(|root| follow(root, route, create, budget, &mut write));
                    if count == 0 && object.is_karpenter() {
                        let message = format!("{} has no field {}", code(&object.title()), code(path));
                        let help = "correct the path, or set `options: {create: true}` on this target";
                        self.fail(Finding::error(span, message).help(help));
                    }
                }
            }
        }
    }
}

fn source_value(source: Field, objects: &[Object], budget: &Budget) -> Option<Node> {
    let selector = Selector::new(source, budget)?;
    let mut root = objects.iter().find(|object| selector.selects(object))?.root.clone();
    let mut found = None;
    let path = split(source.child("fieldPath").text().unwrap_or(DEFAULT_PATH));
    follow(&mut root, &steps(&path, budget), None, budget, &mut |node| {
        found = found.take().or_else(|| Some(node.clone()))
    });
    let found = found.filter(|found| budget.step_through(found))?;
    let Some(delimiter) = source.get("options.delimiter").text() else { return Some(found) };
    let index = usize::try_from(source.get("options.index").int_or(0)?).ok()?;
    Some(tree::string(tree::text_of(&found)?.split(delimiter).nth(index)?, found.span))
}

/// A string stays a string. Anything else takes the type that the new text has.
fn replaced(old: &Node, value: &Node, options: Field) -> Node {
    let Some(mut text) = tree::text_of(value) else { return value.clone() };
    if let Some(delimiter) = options.child("delimiter").text() {
        let whole = tree::text_of(old).unwrap_or_default();
        let mut parts: Vec<&str> = whole.split(delimiter).collect();
        match usize::try_from(options.child("index").int().unwrap_or(0)) {
            Ok(index) if index < parts.len() => parts[index] = &text,
            Ok(_) => parts.push(&text),
            Err(_) => parts.insert(0, &text),
        }
        text = parts.join(delimiter);
    }
    match yaml::resolve(&text) {
        Value::Bool(_) if !["true", "false"].contains(&&*text.to_lowercase()) => tree::string(&text, value.span),
        typed if old.as_str().is_none() => tree::computed(typed, value.span),
        _ => tree::string(&text, value.span),
    }
}

/// Splits at the dots that are neither in brackets nor escaped.
fn split(path: &str) -> Vec<String> {
    let (mut is_inside, mut previous) = (false, '.');
    let parts = path.split(|c| {
        is_inside = c == '[' && previous == '.' || is_inside && c != ']';
        let is_end = c == '.' && !is_inside && previous != '\\';
        previous = c;
        is_end
    });
    parts.filter(|part| !part.is_empty()).take(tree::MAX_PATH).map(|part| part.replace("\\.", ".")).collect()
}

/// One part of a path.
struct Step<'a> {
    /// Without brackets.
    text: &'a str,
    /// The key and the value in `[key=value]`.
    condition: Option<(&'a str, &'a str)>,
    /// Kustomize takes that value for a regular expression, which may match any part.
    pattern: Option<Pattern<'a>>,
}

fn steps<'a>(parts: &'a [String], budget: &Budget) -> Vec<Step<'a>> {
    let step = |part: &'a String| {
        let inner = part.strip_prefix('[').and_then(|part| part.strip_suffix(']'));
        let condition = inner.and_then(|inner| inner.split_once('='));
        let pattern = condition.and_then(|(_, value)| Pattern::new(value, false, budget));
        Step { text: inner.unwrap_or(part), condition, pattern }
    };
    parts.iter().map(step).collect()
}

/// Visits each field that `path` names, and counts them. Missing ones are made at `create`.
fn follow(
    node: &mut Node,
    path: &[Step],
    create: Option<Span>,
    budget: &Budget,
    action: &mut dyn FnMut(&mut Node),
) -> usize {
    if !budget.step(1 + node.entries().len() + node.items().len()) {
        return 0;
    }
    let Some((step, rest)) = path.split_first() else {
        action(node);
        return 1;
    };
    let (condition, index) = (step.condition, step.text.parse::<usize>().ok());
    let is_null = matches!(node.value, Value::Null);
    if is_null && create.is_some() && (condition.is_some() || index.is_some()) {
        node.value = Value::List(Arc::new([]));
    }
    if !tree::is_list(node) {
        let key = step.text;
        if let Some(span) = create.filter(|_| (is_null || tree::is_map(node)) && node.entry(key).is_none()) {
            tree::set(node, key, span, tree::computed(Value::Null, span), budget);
        }
        return tree::child_mut(node, key).map_or(0, |child| follow(child, rest, create, budget, action));
    }
    let is_chosen = |at: usize, item: &Node| match condition.zip(step.pattern.as_ref()) {
        Some(((key, _), pattern)) => {
            let own = if key.is_empty() { Some(item) } else { item.entry(key).map(|entry| &entry.value) };
            own.and_then(tree::text_of).is_some_and(|own| pattern.matches(&own))
        }
        None => step.text == "*" || index == Some(at),
    };
    if let Some(span) = create.filter(|_| !node.items().iter().enumerate().any(|(at, item)| is_chosen(at, item))) {
        let mut item = tree::computed(Value::Null, span);
        match condition {
            Some(("", value)) => item = tree::string(value, span),
            Some((key, value)) => tree::set(&mut item, key, span, tree::string(value, span), budget),
            None if index == Some(node.items().len()) => {}
            None => return 0,
        }
        budget.add(&item);
        tree::edit_list(node, |items| items.push(item));
    }
    let chosen = tree::items_mut(node).iter_mut().enumerate().filter(|(at, item)| is_chosen(*at, item));
    chosen.map(|(_, item)| follow(item, rest, create, budget, action)).sum()
}

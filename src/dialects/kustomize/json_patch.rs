//! The operations of RFC 6902, as kustomize applies them.

use super::budget::Budget;
use super::tree;
use crate::source::Span;
use crate::syntax::{Field, Node, Value};
use crate::text::code;

/// The fields that tell the items of Karpenter's lists apart.
const ITEM_NAMES: [&str; 2] = ["key", "deviceName"];

/// The item of a list that an operation reached by its index.
pub struct Hit {
    /// The operation's `path`, and where it is written.
    pub path: String,
    pub span: Span,
    pub item: String,
    pub item_span: Span,
    /// The name of each item of the list.
    pub list: Vec<Option<String>>,
}

fn steps(pointer: Field) -> Result<Vec<String>, String> {
    let path = pointer.str().and_then(|path| path.strip_prefix('/')).ok_or("its path must start with `/`")?;
    let steps: Vec<_> = path.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
    if steps.len() > tree::MAX_PATH { Err("its path is too long".to_owned()) } else { Ok(steps) }
}

/// A negative index counts from the end.
fn index(step: &str, length: usize) -> Option<usize> {
    let at: isize = step.parse().ok()?;
    usize::try_from(at).ok().or(length.checked_add_signed(at)).filter(|&at| at < length)
}

fn missing(node: &Node, step: &str) -> String {
    match &node.value {
        Value::List(items) => format!("a list of {} has no item {}", items.len(), code(step)),
        _ => format!("there is no {}", code(step)),
    }
}

fn child<'a>(node: &'a Node, step: &str) -> Option<&'a Node> {
    let item = index(step, node.items().len()).and_then(|at| node.items().get(at));
    item.or_else(|| Some(&node.entry(step)?.value))
}

fn get<'a>(root: &'a Node, steps: &[String]) -> Result<&'a Node, String> {
    steps.iter().try_fold(root, |node, step| child(node, step).ok_or_else(|| missing(node, step)))
}

fn parent<'a, 's>(root: &'a mut Node, steps: &'s [String]) -> Result<(&'a mut Node, &'s str), String> {
    let (last, above) = steps.split_last().ok_or("its path is empty")?;
    let node = above.iter().try_fold(root, |node, step| {
        let reason = missing(node, step);
        match index(step, node.items().len()) {
            Some(at) => tree::items_mut(node).get_mut(at),
            None => tree::child_mut(node, step),
        }
        .ok_or(reason)
    })?;
    if node.is_collection() {
        Ok((node, last))
    } else {
        Err(format!("{} cannot hold {}", node.type_name(), code(last)))
    }
}

fn put(
    root: &mut Node,
    steps: &[String],
    span: Span,
    value: Node,
    inserts: bool,
    budget: &Budget,
) -> Result<(), String> {
    let (node, step) = parent(root, steps)?;
    if tree::is_map(node) {
        // What is said of a list or a map is shown at its key, so that stands at the value.
        let first = value.entries().first().and_then(|entry| entry.key.chars().next()).map_or(1, char::len_utf8);
        let span =
            if value.is_collection() { Span { end: value.span.start + first as u32, ..value.span } } else { span };
        tree::set(node, step, span, value, budget);
        return Ok(());
    }
    let length = node.items().len();
    let at = if inserts && step == "-" { Some(length) } else { index(step, length + usize::from(inserts)) };
    let at = at.ok_or_else(|| missing(node, step))?;
    if budget.add(&value) {
        tree::edit_list(node, |items| if inserts { items.insert(at, value) } else { items[at] = value });
    }
    Ok(())
}

fn take(root: &mut Node, steps: &[String]) -> Result<Node, String> {
    let (node, step) = parent(root, steps)?;
    match index(step, node.items().len()) {
        Some(at) => Ok(tree::edit_list(node, |items| items.remove(at))),
        None => tree::remove(node, step).ok_or_else(|| missing(node, step)),
    }
}

fn equal(a: &Node, b: &Node) -> bool {
    (a.type_name(), tree::text_of(a), a.items().len(), a.entries().len())
        == (b.type_name(), tree::text_of(b), b.items().len(), b.entries().len())
        && a.items().iter().zip(b.items()).all(|(a, b)| equal(a, b))
        && a.entries().iter().all(|own| b.entry(&own.key).is_some_and(|other| equal(&own.value, &other.value)))
}

/// The error says why kustomize stops.
pub fn apply(root: &mut Node, operation: &Node, budget: &Budget) -> Result<(), String> {
    let field = Field::new(operation);
    let (path, span) = (steps(field.child("path"))?, field.child("path").span());
    let value = operation.entry("value").map_or(tree::computed(Value::Null, span), |entry| entry.value.clone());
    match field.child("op").str().unwrap_or_default() {
        "add" => put(root, &path, span, value, true, budget),
        "replace" => put(root, &path, span, value, false, budget),
        "remove" => take(root, &path).map(drop),
        "test" if get(root, &path).map_or(matches!(value.value, Value::Null), |own| equal(own, &value)) => Ok(()),
        "test" => Err("the value is not the one that it tests for".to_owned()),
        name @ ("move" | "copy") => {
            let from = steps(field.child("from"))?;
            let value = if name == "move" { take(root, &from)? } else { get(root, &from)?.clone() };
            put(root, &path, span, value, true, budget)
        }
        other => Err(format!("{} is not a JSON patch operation", code(other))),
    }
}

/// The named item that `operation` is about to change.
pub fn hit(root: &Node, operation: &Node) -> Option<Hit> {
    let (pointer, name) = (Field::new(operation).child("path"), Field::new(operation).child("op").str()?);
    let path = steps(pointer).ok().filter(|_| name != "test")?;
    // These put a new item before the one at the index.
    let changed = &path[..path.len() - usize::from(!["replace", "remove"].contains(&name))];
    (0..changed.len()).find_map(|depth| {
        let list = get(root, &changed[..depth]).ok().filter(|node| tree::is_list(node))?;
        let item = item_name(child(list, &changed[depth])?)?;
        Some(Hit {
            path: pointer.str()?.to_owned(),
            span: pointer.span(),
            item: item.str()?.to_owned(),
            item_span: item.span(),
            list: list.items().iter().map(|item| item_name(item)?.str().map(str::to_owned)).collect(),
        })
    })
}

fn item_name(item: &Node) -> Option<Field<'_>> {
    ITEM_NAMES.iter().map(|key| Field::new(item).child(key)).find(|name| name.is_set())
}

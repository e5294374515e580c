//! Moves a v1alpha3 object's fields to their v1alpha2 places, keeping their spans, so that one model serves both.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::fields;
use crate::source::HOLE;
use crate::syntax::{Entry, Node, Style, Value};

struct Moves {
    /// By v1alpha3 path: the v1alpha2 path, empty where there is none, and the note.
    rows: HashMap<&'static str, (&'static str, &'static str)>,
}

static MOVES: LazyLock<Moves> =
    LazyLock::new(|| Moves { rows: fields::v1alpha3_rows().map(|[new, old, note]| (new, (old, note))).collect() });

pub fn to_v1alpha2(root: &Node, kind: &str) -> Node {
    let mut converted = with_value(root, Value::Map([].into()));
    MOVES.copy_entries(root, kind, kind, kind, &mut converted);
    let mut has_holes = false;
    root.walk(&mut |node| has_holes |= node.is_open() || matches!(node.style, Style::Hole(_)));
    if has_holes { opened(&converted) } else { converted }
}

/// A hole may hold fields that v1alpha2 keeps in any other map.
fn opened(node: &Node) -> Node {
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(opened).collect()),
        Value::Map(entries) => {
            let hole = Entry::new(HOLE.to_string().into(), node.span, with_value(node, Value::Null));
            let known = entries.iter().map(|entry| entry.with_value(opened(&entry.value)));
            Value::Map(known.chain([hole]).collect())
        }
        _ => return node.clone(),
    };
    Node { value, ..*node }
}

impl Moves {
    /// Copies the entries of `node`, which is at `from`, into `target`, whose own v1alpha2 path is `base`.
    fn copy_entries(&self, node: &Node, from: &str, to: &str, base: &str, target: &mut Node) {
        for entry in node.entries() {
            let from = format!("{from}.{}", entry.key);
            let (to, note) = self
                .rows
                .get(from.as_str())
                .map_or((format!("{to}.{}", entry.key), ""), |&(to, note)| (to.to_owned(), note));
            let mut place = |path: &str, value: Node| {
                if let Some(keys) = path.strip_prefix(base).and_then(|rest| rest.strip_prefix('.')) {
                    insert(target, keys, entry.with_value(value));
                }
            };
            let has_moves_below =
                self.rows.keys().any(|path| path.strip_prefix(&from).is_some_and(|rest| rest.starts_with(['.', '['])));
            if let Some(cloud) = from.strip_prefix("Cluster.spec.cloudProvider.").filter(|rest| !rest.contains('.'))
                && !matches!(entry.value.value, Value::Null)
            {
                let name = if cloud == "do" { "digitalocean" } else { cloud };
                place(
                    "Cluster.spec.cloudProvider",
                    Node { span: entry.key_span, ..with_value(&entry.value, Value::Str(name.into())) },
                );
            }
            match &entry.value.value {
                _ if to == "Cluster.spec.cloudProvider" => self.copy_entries(&entry.value, &from, "", base, target),
                Value::Map(_) if has_moves_below => {
                    place(&to, with_value(&entry.value, Value::Map([].into())));
                    self.copy_entries(&entry.value, &from, &to, base, target);
                }
                Value::List(items) if has_moves_below => {
                    let item = |item: &Node| self.convert_item(item, &format!("{from}[]"), &format!("{to}[]"));
                    place(&to, with_value(&entry.value, Value::List(items.iter().map(item).collect())));
                }
                _ => place(&to, convert_value(&entry.value, &from, note)),
            }
        }
    }

    fn convert_item(&self, item: &Node, from: &str, to: &str) -> Node {
        if !matches!(item.value, Value::Map(_)) {
            return item.clone();
        }
        let mut converted = with_value(item, Value::Map([].into()));
        self.copy_entries(item, from, to, to, &mut converted);
        converted
    }
}

/// A value made here has no text of its own that a fix could edit.
fn with_value(node: &Node, value: Value) -> Node {
    Node { value, span: node.span, style: Style::Indirect }
}

fn convert_value(node: &Node, path: &str, note: &str) -> Node {
    let value = match (path.rsplit('.').next().unwrap_or_default(), &node.value) {
        (_, Value::Bool(value)) if note == "inverted" => Value::Bool(!value),
        _ if note != "special" => return node.clone(),
        ("additionalPolicies" | "externalPolicies", Value::Map(roles)) => {
            let rename = |role: &Entry| match role.key.as_str() {
                "control-plane" => Entry::new("master".into(), role.key_span, role.value.clone()),
                _ => role.clone(),
            };
            Value::Map(roles.iter().map(rename).collect())
        }
        ("groupsClaims", Value::List(claims)) => {
            Value::Str(claims.iter().filter_map(Node::as_str).collect::<Vec<_>>().join(",").into())
        }
        ("requiredClaims", Value::Map(claims)) => {
            let pair = |claim: &Entry| {
                Value::Str(format!("{}={}", claim.key, claim.value.as_str().unwrap_or_default()).into())
            };
            Value::List(claims.iter().map(|claim| with_value(&claim.value, pair(claim))).collect())
        }
        // v1alpha2 says these in ways that its own rules would misjudge.
        ("enabled", _) => Value::Unknown,
        ("provider", Value::Str(provider)) if provider == "none" => Value::Unknown,
        _ => return node.clone(),
    };
    with_value(node, value)
}

/// Puts `entry` at the dotted `path`, making the maps on the way. A map that is already there stays.
fn insert(target: &mut Node, path: &str, entry: Entry) {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let mut entries = target.entries().to_vec();
    let position = entries.iter().position(|known| known.key == key).unwrap_or_else(|| {
        let value = if rest.is_some() { with_value(&entry.value, Value::Map([].into())) } else { entry.value.clone() };
        entries.push(Entry::new(key.into(), entry.key_span, value));
        entries.len() - 1
    });
    if let Some(rest) = rest {
        insert(&mut entries[position].value, rest, entry);
    }
    target.value = Value::Map(entries.into());
}

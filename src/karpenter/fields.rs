//! The fields of the v1 kinds.

use std::sync::LazyLock;

use super::manifest::Kind;
use crate::schema::{Mismatch, Problem, Shape};
use crate::syntax::{Entry, Node, Value};
use crate::text;

pub static KINDS: LazyLock<Shape> =
    LazyLock::new(|| Shape::parse(include_str!("../../rules/data/karpenter-fields.tsv")));

pub fn shape_of(kind: Kind) -> Option<&'static Shape> {
    KINDS.child(kind.name())
}

/// The unknown keys and wrong types. A manifest does not name its release, so the newest is assumed.
pub fn compare(kind: Kind, root: &Node) -> Vec<Mismatch> {
    let mut mismatches = shape_of(kind).map(|shape| shape.compare(root)).unwrap_or_default();
    // Unlike the integers of Kubernetes' own kinds, a limit may pass 32 bits.
    let is_large_limit = |m: &Mismatch| m.shape.path == "NodePool.spec.limits{}" && m.value.as_int().is_some();
    mismatches.retain(|mismatch| mismatch.problem != Problem::ReleaseBound && !is_large_limit(mismatch));
    mismatches
}

/// The field that an unknown key is a misspelling of.
pub fn meant_key(mismatch: &Mismatch) -> Option<&'static str> {
    let names = mismatch.shape.children.iter().map(|child| child.name);
    text::nearest(&mismatch.key, names).filter(|_| mismatch.problem == Problem::UnknownKey)
}

/// Makes each misspelt field unknown, so that it is not also reported as missing.
pub fn with_misspelt_unknown(node: &Node, mismatches: &[Mismatch]) -> Node {
    let start = mismatches.partition_point(|mismatch| mismatch.key_span.start < node.span.start);
    let end = mismatches.partition_point(|mismatch| mismatch.key_span.start < node.span.end);
    let Some(inside) = mismatches.get(start..end).filter(|inside| !inside.is_empty()) else { return node.clone() };
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(|item| with_misspelt_unknown(item, inside)).collect()),
        Value::Map(entries) => {
            let mut mended = Vec::new();
            for entry in entries.iter() {
                mended.push(Entry { value: with_misspelt_unknown(&entry.value, inside), ..entry.clone() });
                let position = inside.binary_search_by_key(&entry.key_span.start, |mismatch| mismatch.key_span.start);
                let meant = position.ok().and_then(|position| meant_key(inside.get(position)?));
                let is_new = |key: &&str| node.entry(key).is_none() && mended.iter().all(|entry| entry.key != *key);
                if let Some(key) = meant.filter(is_new) {
                    let value = Node::new(Value::Unknown, entry.key_span);
                    mended.push(Entry { key: key.into(), key_span: entry.key_span, value });
                }
            }
            Value::Map(mended.into())
        }
        _ => return node.clone(),
    };
    Node { value, ..node.clone() }
}

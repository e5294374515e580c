//! Strategic merge. Kustomize has no schema for Karpenter's kinds, so it replaces every list whole.

use super::budget::Budget;
use super::tree;
use crate::syntax::{Field, Node, Value};

const DIRECTIVE: &str = "$patch";

pub fn deletes(patch: &Node) -> bool {
    matches!(patch.value, Value::Null) || Field::new(patch).child(DIRECTIVE).str() == Some("delete")
}

/// The object keeps what identifies it, unless the patch's `options` say otherwise.
pub fn into_object(root: &mut Node, patch: &Node, options: Field, budget: &Budget) {
    let allows = |option| options.child(option).bool() == Some(true);
    let mut patch = patch.clone();
    tree::remove(&mut patch, DIRECTIVE);
    tree::remove(&mut patch, "apiVersion");
    if !allows("allowKindChange") {
        tree::remove(&mut patch, "kind");
    }
    if let Some(metadata) = tree::child_mut(&mut patch, "metadata") {
        tree::remove(metadata, "namespace");
        if !allows("allowNameChange") {
            tree::remove(metadata, "name");
        }
    }
    merge(root, &patch, budget);
}

fn merge(node: &mut Node, patch: &Node, budget: &Budget) {
    for entry in patch.entries().iter().filter(|entry| entry.key != DIRECTIVE) {
        let value = &entry.value;
        if !budget.step(1 + node.entries().len()) {
            return;
        }
        if deletes(value) {
            tree::remove(node, &entry.key);
            continue;
        }
        let merges = tree::is_map(value) && Field::new(value).child(DIRECTIVE).str() != Some("replace");
        match tree::child_mut(node, &entry.key).filter(|old| merges && tree::is_map(old)) {
            Some(old) => merge(old, value, budget),
            None => tree::set(node, &entry.key, entry.key_span, without_directives(value, budget), budget),
        }
    }
}

fn without_directives(value: &Node, budget: &Budget) -> Node {
    let mut clean = value.clone();
    if tree::is_map(value) {
        clean = tree::empty_map(value.span);
        merge(&mut clean, value, budget);
    } else if tree::is_list(value) {
        let is_directive = |item: &Node| item.entries().len() == 1 && item.entry(DIRECTIVE).is_some();
        tree::edit_list(&mut clean, |items| items.retain(|item| !is_directive(item)));
    }
    clean
}

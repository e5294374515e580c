//! Flux's `postBuild`. A variable that it does not give stays a placeholder, which later reads as unknown.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::budget::Budget;
use super::tree;
use crate::syntax::{Entry, Field, Node, Style, yaml};

/// `${name}` or `${name:=default}`. A second `$` in front escapes it.
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\$\{(\w+)(?::?[=-]([^{}]*))?\}").expect("the pattern is valid"));

pub fn apply(root: &mut Node, post_build: Field, budget: &Budget) {
    let metadata = Field::new(root).child("metadata");
    let switch = |key| metadata.child(key).child("kustomize.toolkit.fluxcd.io/substitute").str();
    if !post_build.is_set() || ["labels", "annotations"].map(switch).contains(&Some("disabled")) {
        return;
    }
    tree::for_each_scalar(root, &mut |node| {
        let mut span = node.span;
        let Some(text) =
            node.as_str().and_then(|text| substituted(text, post_build, budget, &mut |value| span = value.span))
        else {
            return;
        };
        // Flux edits kustomize's output, which has dropped any quotes that the placeholder did not need.
        *node = match node.style == Style::Block || text.contains('\n') {
            true => tree::string(&text, span),
            false => match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
                Some(inner) => tree::string(inner, span),
                // It may be YAML of any shape, such as a list.
                None if text.starts_with(['[', '{', '\'']) => {
                    tree::string(&format!("${{value_{}}}", digest(&text)), span)
                }
                None => tree::computed(yaml::resolve(&text), span),
            },
        };
    });
    substitute_keys(root, post_build, budget);
}

fn digest(text: &str) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(text))
}

fn substitute_keys(node: &mut Node, post_build: Field, budget: &Budget) {
    tree::items_mut(node).iter_mut().for_each(|item| substitute_keys(item, post_build, budget));
    for entry in tree::entries_mut(node) {
        if let Some(key) = substituted(&entry.key, post_build, budget, &mut |_| {}) {
            *entry = Entry::new(key.into(), entry.key_span, entry.value.clone());
        }
        substitute_keys(&mut entry.value, post_build, budget);
    }
}

/// `None` when nothing changes. `used` is told of each value.
fn substituted(text: &str, post_build: Field, budget: &Budget, used: &mut dyn FnMut(&Node)) -> Option<String> {
    let new = VARIABLE.replace_all(text, |found: &Captures| {
        let variables = post_build.child("substitute").node().filter(|all| budget.step(all.entries().len()));
        let given = variables.and_then(|all| Field::new(all).child(&found[2]).node()).filter(|value| budget.add(value));
        let default = found.get(3).filter(|_| post_build.child("substituteFrom").is_blank());
        let value =
            || given.inspect(|value| used(value)).and_then(tree::text_of).or(default.map(|it| it.as_str().to_owned()));
        found[1].is_empty().then(value).flatten().unwrap_or_else(|| found[0].to_owned())
    });
    (new != text).then(|| new.into_owned())
}

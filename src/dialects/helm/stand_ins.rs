//! Defaults such as `CHANGE_ME` are unknown where values that cannot be read may replace them.

use super::chart::Layer;
use super::deployment::Deployment;
use crate::source::Sources;
use crate::syntax::{Node, Value};

const WORDS: [&str; 9] =
    ["changeme", "replaceme", "overrideme", "setme", "fillme", "placeholder", "todo", "tbd", "overridden"];

/// Values that make those defaults unknown.
pub fn hidden(deployment: &Deployment, sources: &Sources) -> Option<Layer> {
    if deployment.gaps.is_empty() && !deployment.rests_on_defaults() {
        return None;
    }
    hide(deployment.chart.default_tree(sources)?).map(Layer::Tree)
}

fn hide(node: &Node) -> Option<Node> {
    if node.as_str().is_some_and(is_stand_in) {
        return Some(Node::new(Value::Unknown, node.span));
    }
    let entries = Vec::from_iter(node.entries().iter().filter_map(|it| Some(it.with_value(hide(&it.value)?))));
    (!entries.is_empty()).then(|| Node::new(Value::Map(entries.into()), node.span))
}

fn is_stand_in(text: &str) -> bool {
    let word = crate::text::fold(text);
    let bracketed = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    WORDS.contains(&&*word) || bracketed.is_some_and(|name| !name.contains(['<', '\n']))
}

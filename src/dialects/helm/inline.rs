//! The values that an Application or a HelmRelease holds itself.

use super::chart::Layer;
use super::deployment::Deployment;
use crate::manifest::gitops::{Deployer, Tool};
use crate::source::{Sources, Span};
use crate::syntax::{Entry, Field, Node, Style, Value, yaml};
use crate::text::may_be_template;

const UNREADABLE: &str = "some of the values that it holds cannot be read, and are not known";
const MOST_KEYS: usize = 32;

/// A string, with any holes as they are written.
pub fn written(field: Field, sources: &Sources) -> Option<String> {
    Some(crate::manifest::written(field, sources)?.trim_matches(['"', '\'']).to_owned())
}

/// Adds them in the order in which they apply. `is_generated` says that actions in them are not meant for the chart.
pub fn add(deployment: &mut Deployment, deployer: &Deployer, source: Field, is_generated: bool, sources: &Sources) {
    let (helm, path) = (source.child("helm"), &sources[deployer.root.span.file].path);
    let values = match deployer.tool {
        Tool::HelmRelease => deployer.spec().child("values"),
        // Argo CD reads only one of the two.
        _ if helm.child("valuesObject").is_absent() => helm.child("values"),
        _ => helm.child("valuesObject"),
    };
    let tree = match values.node() {
        Some(node) if node.as_str().is_some() => parse(node, &mut deployment.comments, sources),
        node => node.cloned(),
    };
    match tree {
        Some(tree) => deployment.layers.push(Layer::Tree(copy(&tree, is_generated, &|span| sources.origin(span)))),
        None if values.is_absent() || values.is_blank() => {}
        None => deployment.add_gap(path, UNREADABLE),
    }
    for item in helm.child("parameters").items() {
        match parameter(item, is_generated, sources) {
            Some(layer) => deployment.layers.push(layer),
            None => deployment.add_gap(path, UNREADABLE),
        }
    }
}

/// YAML in a string. A block is read where it stands, so that each value has its own line.
fn parse(node: &Node, comments: &mut Vec<Span>, sources: &Sources) -> Option<Node> {
    let root = |stream: yaml::Stream| stream.error.is_none().then(|| stream.documents.into_iter().next())?;
    let (file, text) = (node.span.file, node.as_str()?);
    let whole = root(yaml::parse(file, text, 0..text.len()))?.root;
    let line = sources.whole_line(node.span).range();
    let start = if sources.text(node.span).starts_with('|') { line.end } else { line.start };
    if node.style == Style::Block && start < node.span.range().end {
        let stream = yaml::parse(file, &sources[file].text, start..node.span.range().end);
        comments.extend(&stream.comments);
        let keys = |node: &Node| Vec::from_iter(node.entries().iter().map(|entry| entry.key.clone()));
        if let Some(document) = root(stream).filter(|document| keys(&document.root) == keys(&whole)) {
            return Some(document.root);
        }
    }
    Some(copy(&whole, false, &|_| node.span))
}

/// The same tree at other places. With `has_holes`, a string that holds an action is unknown.
fn copy(node: &Node, has_holes: bool, place: &dyn Fn(Span) -> Span) -> Node {
    let inner = |node| copy(node, has_holes, place);
    let value = match &node.value {
        Value::Str(text) if has_holes && text.contains("{{") => Value::Unknown,
        Value::List(items) => Value::List(items.iter().map(inner).collect()),
        Value::Map(entries) => {
            let known = entries.iter().filter(|entry| !entry.is_hole());
            let copied = known.map(|it| Entry::new(it.key.clone(), place(it.key_span), inner(&it.value)));
            Value::Map(copied.collect())
        }
        other => other.clone(),
    };
    Node::new(value, place(node.span))
}

/// What `--set` would leave a string is given as a tree, which keeps its place.
fn parameter(item: Field, is_generated: bool, sources: &Sources) -> Option<Layer> {
    let (name, value) = (item.child("name").str().filter(|name| !may_be_template(name))?, item.child("value"));
    let is_string = item.child("forceString").bool() == Some(true);
    let text = value.str().or_else(|| value.is_set().then(|| sources.text(value.span())));
    let text = text.filter(|text| !(is_generated && may_be_template(text) || text.contains("$ARGOCD_")));
    let is_typed = |text: &str| {
        text.starts_with('{')
            || !is_string && (text.parse::<i64>().is_ok() || ["true", "false", "null"].contains(&text))
    };
    if name.contains(['[', '\\']) || text.is_some_and(is_typed) {
        let text = text.map(|text| if text.starts_with('{') { text.to_owned() } else { text.replace(',', "\\,") })?;
        return Some(Layer::Set { text: format!("{name}={text}"), is_string });
    }
    let span = sources.origin(value.span());
    let leaf = Node::new(text.map_or(Value::Unknown, |text| Value::Str(text.into())), span);
    let nest = |value, key: &str| Node::new(Value::Map([Entry::new(key.into(), span, value)].into()), span);
    (name.split('.').count() <= MOST_KEYS).then(|| Layer::Tree(name.rsplit('.').fold(leaf, nest)))
}

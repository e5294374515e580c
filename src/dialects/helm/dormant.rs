//! Turns on the pools that a chart's defaults keep off, where nothing shows the values that it is deployed with.

use std::collections::HashSet;

use super::chart::{Chart, Layer, Rendering};
use crate::source::Sources;
use crate::syntax::{Entry, Field, Node, Value, yaml};

const SWITCHES: [&str; 3] = ["enabled", "enable", "create"];
/// How many keys may lead to a switch.
pub const MOST_LEVELS: usize = 4;

/// Values that turn on each switch within `levels` keys of the top, if a template of pools or classes names those keys.
pub fn switched_on(chart: &Chart, levels: usize, sources: &Sources) -> Option<Layer> {
    let readers = chart.output_files();
    let is_read = |key: &str| {
        let forms = [format!(".{key}"), format!("\"{key}\"")];
        readers.iter().any(|&file| forms.iter().any(|form| sources[file].text.contains(form)))
    };
    turn_on(chart.default_tree(sources)?, levels, &is_read).map(Layer::Tree)
}

/// Whether two objects have one name. Their switches are then not meant to be on together.
pub fn has_alternatives(rendering: &Rendering) -> bool {
    let parsed = rendering.outputs.iter().map(|(file, draft)| yaml::parse(*file, &draft.text, 0..draft.text.len()));
    let identities = parsed.flat_map(|stream| stream.documents).filter_map(|document| {
        let root = Field::new(&document.root);
        Some((root.child("kind").str()?.to_owned(), root.get("metadata.name").str()?.to_owned()))
    });
    let mut seen = HashSet::new();
    identities.filter(|(_, name)| !name.contains("${")).any(|identity| !seen.insert(identity))
}

fn turn_on(map: &Node, levels: usize, is_read: &dyn Fn(&str) -> bool) -> Option<Node> {
    let below = levels.checked_sub(1)?;
    let turned = |entry: &Entry| {
        let value = match entry.value.value {
            Value::Bool(false) if SWITCHES.contains(&&*entry.key) => Node::new(Value::Bool(true), entry.value.span),
            _ => turn_on(&entry.value, below, is_read)?,
        };
        is_read(&entry.key).then(|| entry.with_value(value))
    };
    let entries = Vec::from_iter(map.entries().iter().filter_map(turned));
    (!entries.is_empty()).then(|| Node::new(Value::Map(entries.into()), map.span))
}

//! Bottlerocket's settings, which are TOML.

use toml_edit::{Document, Item, TableLike};

use super::holes::certain_start;
use super::{Passage, Place, Reader, Topic};
use crate::finding::Severity;
use crate::group::GroupKind;
use crate::source::{HOLE, Span};
use crate::syntax::{Entry, Field, Node, Value};

/// The table and the keys that every release of the EKS module writes, on lines that come before the user's.
const TEMPLATE: &str = "[settings.kubernetes]\ncluster-name = ''\napi-server = ''\ncluster-certificate = ''\n";

pub fn is_settings(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|line| line.starts_with("[settings"))
}

/// As a tree whose spans are in the text after its first `skipped` bytes.
fn table(table: &dyn TableLike, span: Span, skipped: usize) -> Node {
    let entry = |(name, item): (&str, &Item)| {
        let start = table.key(name).and_then(|key| key.span()).map_or(0, |at| at.start.saturating_sub(skipped));
        let key_span = Span::new(span.file, start..start);
        Entry::new(name.into(), key_span, node(item, key_span, skipped))
    };
    Node::new(Value::Map(table.iter().map(entry).collect()), span)
}

fn node(item: &Item, span: Span, skipped: usize) -> Node {
    if let Some(inner) = item.as_table_like() {
        return table(inner, span, skipped);
    }
    let scalar = (item.as_str().map(|text| Value::Str(text.into())))
        .or(item.as_bool().map(Value::Bool))
        .or(item.as_integer().map(Value::Int))
        .or(item.as_float().map(Value::Float));
    let list = (item.is_array() || item.is_array_of_tables()).then(|| Value::List([].into()));
    Node::new(scalar.or(list).unwrap_or(Value::Unknown), span)
}

impl Reader<'_> {
    pub(super) fn toml(&mut self, passage: Passage, follows_template: bool) {
        // A hole without quotes is no TOML, so a key whose value has one is left out.
        let is_open = |line: &str| line.split_once('=').is_some_and(|(_, value)| value.contains(HOLE));
        let known = certain_start(passage.text).lines().map(|line| if is_open(line) { "" } else { line });
        let own = Vec::from_iter(known).join("\n");
        let (is_whole, passage) = (!passage.text.contains(HOLE), Passage { text: &own, ..passage });
        let prefix = if follows_template { TEMPLATE } else { "" };
        let error = match Document::parse(format!("{prefix}{own}")) {
            Ok(document) => {
                let root = table(document.as_table(), Span::new(passage.span.file, 0..0), prefix.len());
                self.fields(Field::new(&root), "Bottlerocket", Some(passage));
                return self.node_labels(Field::new(&root).child("settings"), Some(passage));
            }
            Err(error) => error,
        };
        let place = passage.at(error.span().map_or(0, |at| at.start.saturating_sub(prefix.len())));
        if error.message().contains("recursion") {
            return self.refuse(place, "its TOML is nested more than 80 levels deep");
        }
        let (message, help) = if follows_template && Document::parse(&own).is_ok() {
            (
                "this repeats a table or a key that the module has already written",
                "the text continues the module's `[settings.kubernetes]`: put that table's keys first, with no header, \
                 and leave out the cluster's name, address and certificate",
            )
        } else if is_whole && self.group.kind != GroupKind::Karpenter {
            // For Karpenter, `user-data-wrong-format` says this.
            (
                "Bottlerocket's user data must be TOML",
                "write each table and key once, with strings in quotes; Bottlerocket runs no script",
            )
        } else {
            return;
        };
        let finding = place.finding(Severity::Error, message).note("the settings cannot be read, so no node joins");
        self.report(Topic::Format, finding.help(help));
    }

    pub(super) fn settings(&mut self, settings: Field, within: Option<Passage>) {
        self.fields(settings, "Bottlerocket.settings", within);
        self.node_labels(settings, within);
    }

    fn node_labels(&mut self, settings: Field, within: Option<Passage>) {
        for label in settings.get("kubernetes.node-labels").entries() {
            let value = label.str().unwrap_or_default();
            self.label(label.key(), value, Place::of(label, within), Severity::Error);
        }
    }
}

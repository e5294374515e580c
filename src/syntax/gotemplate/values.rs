//! The values that a template is given, merged as kOps merges them.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::assignments;
use super::value::{ANY, Data, Value};
use crate::source::Span;
use crate::syntax::{self, Node};

/// Later calls win, so give the files first, then `--set`, then `--set-string`.
#[derive(Clone, Debug, Default)]
pub struct Values {
    root: Settings,
    /// As with `--fail-on-missing=false`: a key that the values lack has no value.
    pub allows_missing_keys: bool,
    /// The places where a missing key is known to be read, and counts as unknown.
    pub excused: Vec<Span>,
}

pub(super) type Settings = BTreeMap<CompactString, Setting>;

/// Unlike a `Value`, it can be shared between threads, and no template can change it.
#[derive(Clone, Debug, Default)]
pub(super) struct Setting {
    pub content: Content,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Content {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(CompactString),
    List(Vec<Setting>),
    Map(Settings),
    Unknown,
}

impl Values {
    /// Adds a values file. Maps are merged, and anything else is replaced.
    pub fn merge_tree(&mut self, root: &Node) {
        merge(&mut self.root, root);
    }

    /// Applies one `--set`, or one `--set-string`.
    pub fn set(&mut self, assignments: &str, as_string: bool) -> Result<(), String> {
        assignments::apply(assignments, as_string, &mut self.root)
    }

    /// Makes a top-level key unknown, unless it holds a string.
    pub fn default_to_unknown(&mut self, key: &str) {
        let setting = self.root.entry(key.into()).or_default();
        if !matches!(setting.content, Content::Str(_)) {
            *setting = Content::Unknown.into();
        }
    }

    pub(super) fn to_value(&self) -> Value {
        to_dict(&self.root).into()
    }
}

fn merge(settings: &mut Settings, map: &Node) {
    for entry in map.entries() {
        let setting = settings.entry(entry.key.clone()).or_default();
        match (&mut setting.content, &entry.value.value) {
            (Content::Map(earlier), syntax::Value::Map(_)) => merge(earlier, &entry.value),
            _ => *setting = Setting::read(&entry.value),
        }
        // A key with nothing after it has no text of its own, and the first line of a map is about something else.
        let is_scalar = !matches!(setting.content, Content::Map(_) | Content::List(_));
        setting.span = setting.span.filter(|span| is_scalar && !span.range().is_empty()).or(Some(entry.key_span));
    }
}

fn to_dict(settings: &Settings) -> Data {
    Data::dict(settings.iter().map(|(key, setting)| (key.as_str().into(), setting.to_value())))
}

impl Setting {
    fn read(node: &Node) -> Self {
        let content = match &node.value {
            syntax::Value::Null => Content::Null,
            syntax::Value::Bool(flag) => Content::Bool(*flag),
            // The file passes through JSON, which has one type of number.
            syntax::Value::Int(number) => Content::Float(*number as f64),
            syntax::Value::Float(number) => Content::Float(*number),
            syntax::Value::Str(text) => Content::Str(text.clone()),
            syntax::Value::List(items) => Content::List(items.iter().map(Self::read).collect()),
            syntax::Value::Map(_) => {
                let mut settings = Settings::new();
                merge(&mut settings, node);
                Content::Map(settings)
            }
            syntax::Value::Unknown => Content::Unknown,
        };
        Self { content, span: Some(node.span) }
    }

    fn to_value(&self) -> Value {
        let data = match &self.content {
            Content::Null => Data::Nil,
            Content::Bool(flag) => Data::Bool(*flag),
            Content::Int(number) => Data::Int64(*number),
            Content::Float(number) => Data::Float(*number),
            Content::Str(text) => text.as_str().into(),
            Content::List(items) => Data::list(ANY, items.iter().map(Self::to_value)),
            Content::Map(settings) => to_dict(settings),
            Content::Unknown => Data::Unknown,
        };
        data.supplied_by(self.span)
    }
}

impl From<Content> for Setting {
    fn from(content: Content) -> Self {
        Self { content, span: None }
    }
}

//! The values that a template is given, merged as kOps and Helm merge them.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::assignments;
use super::unknown::digest;
use super::value::{ANY, Data, Value};
use crate::source::Span;
use crate::syntax::{self, Node};

const TEXT_BYTES: usize = 64;

/// Later calls win, so give the files first, then `--set`, then `--set-string`.
#[derive(Clone, Default)]
pub struct Values {
    root: Settings,
    /// As with `--fail-on-missing=false`: a key that the values lack has no value.
    pub allows_missing_keys: bool,
    /// The places where a missing key is known to be read, and counts as unknown.
    pub excused: Vec<Span>,
    /// The sum of the indexes that `set` has been given. Each may have made a list that long.
    indexed: usize,
}

pub(super) type Settings = BTreeMap<CompactString, Setting>;

/// Unlike a `Value`, it can be shared between threads, and no template can change it.
#[derive(Clone, Default)]
pub(super) struct Setting {
    pub content: Content,
    pub span: Option<Span>,
}

#[derive(Clone, Default)]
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
        assignments::apply(assignments, as_string, &mut self.root, &mut self.indexed)
    }

    /// How many values it holds, at any depth. 64 bytes of text count as one more.
    pub fn count(&self) -> usize {
        count(&self.root)
    }

    /// Makes a top-level key unknown, unless it holds a string.
    pub fn default_to_unknown(&mut self, key: &str) {
        let setting = self.root.entry(key.into()).or_default();
        if !matches!(setting.content, Content::Str(_)) {
            *setting = Content::Unknown.into();
        }
    }

    /// Lays `self` over a chart's defaults. A null deletes a default, unless it is meant for one of `subcharts`.
    pub fn fill_from(&mut self, defaults: &Self, subcharts: &[&str]) {
        fill(&mut self.root, &defaults.root, &|key| subcharts.contains(&key), false);
    }

    /// Lays `other` over `self`.
    pub fn overlay(&mut self, other: &Self) {
        let earlier = std::mem::replace(&mut self.root, other.root.clone());
        fill(&mut self.root, &earlier, &|_| true, true);
    }

    /// The map at a path with dots, or an empty one.
    pub fn part(&self, path: &str) -> Self {
        match self.find(path) {
            Some(Content::Map(root)) => Self { root: root.clone(), ..Self::default() },
            _ => Self::default(),
        }
    }

    /// Makes `part` the map under `key`, unless what is there is unknown.
    pub fn put(&mut self, key: &str, part: Self) {
        let setting = self.root.entry(key.into()).or_default();
        if !matches!(setting.content, Content::Unknown) {
            setting.content = Content::Map(part.root);
        }
    }

    /// The boolean at a path with dots.
    pub fn flag(&self, path: &str) -> Option<bool> {
        if let Content::Bool(flag) = self.find(path)? { Some(*flag) } else { None }
    }

    fn find(&self, path: &str) -> Option<&Content> {
        let mut keys = path.split('.');
        keys.next().and_then(|first| self.root.get(first)).and_then(|first| {
            keys.try_fold(&first.content, |content, key| match content {
                Content::Map(settings) => Some(&settings.get(key)?.content),
                _ => None,
            })
        })
    }

    /// With `is_open`, others may fill what is blank.
    pub(super) fn to_value(&self, is_open: bool) -> Value {
        to_dict(&self.root, 0, is_open).into()
    }
}

fn count(settings: &Settings) -> usize {
    settings.iter().map(|(key, setting)| key.len() / TEXT_BYTES + setting.count()).sum()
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

fn fill(settings: &mut Settings, defaults: &Settings, hands_on: &dyn Fn(&str) -> bool, keeps_nulls: bool) {
    for (key, default) in defaults {
        match (settings.get_mut(key).map(|setting| &mut setting.content), &default.content) {
            (Some(Content::Null), _) if !keeps_nulls => drop(settings.remove(key)),
            (Some(Content::Map(own)), Content::Map(inner)) => {
                fill(own, inner, &|_| false, keeps_nulls || hands_on(key))
            }
            (Some(_), _) | (None, Content::Null) => {}
            (None, Content::Map(inner)) => {
                let mut own = Settings::new();
                fill(&mut own, inner, &|_| false, false);
                settings.insert(key.clone(), Setting { content: Content::Map(own), span: default.span });
            }
            (None, _) => drop(settings.insert(key.clone(), default.clone())),
        }
    }
}

fn to_dict(settings: &Settings, mark: u64, is_open: bool) -> Data {
    let entry = |(key, setting): (&CompactString, &Setting)| {
        (key.as_str().into(), setting.to_value(digest((mark, key.as_str())), is_open))
    };
    Data::dict(settings.iter().map(entry))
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

    fn count(&self) -> usize {
        1 + match &self.content {
            Content::Str(text) => text.len() / TEXT_BYTES,
            Content::List(items) => items.iter().map(Self::count).sum(),
            Content::Map(settings) => count(settings),
            _ => 0,
        }
    }

    fn to_value(&self, mark: u64, is_open: bool) -> Value {
        let data = match &self.content {
            Content::Null => Data::Nil,
            Content::Bool(flag) => Data::Bool(*flag),
            Content::Int(number) => Data::Int64(*number),
            Content::Float(number) => Data::Float(*number),
            Content::Str(text) => text.as_str().into(),
            Content::List(items) => {
                Data::list(ANY, items.iter().enumerate().map(|(at, item)| item.to_value(digest((mark, at)), is_open)))
            }
            Content::Map(settings) => to_dict(settings, mark, is_open),
            Content::Unknown => Data::Unknown,
        };
        Value { is_guess: is_open && data.is_blank(), data, supplier: self.span, mark }
    }
}

impl From<Content> for Setting {
    fn from(content: Content) -> Self {
        Self { content, span: None }
    }
}

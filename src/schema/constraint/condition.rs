//! The conditions of a row, such as `.type=Private & !Cluster.spec.egressProxy`.

use compact_str::{CompactString, ToCompactString};

use super::{Facts, Place};
use crate::syntax::{Field, Value};
use crate::text::{self, code};

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub path: &'static str,
    /// Separated by `|`. Without them, the term asks whether the field is set.
    values: Option<&'static str>,
    is_negated: bool,
}

pub fn terms(conditions: &'static str) -> impl Iterator<Item = Term> {
    text::split(conditions, b'&').map(str::trim_ascii).filter(|term| !term.is_empty()).map(|term| {
        match term.split_once('=') {
            Some((path, values)) => {
                Term { path: path.trim_end_matches('!'), values: Some(values), is_negated: path.ends_with('!') }
            }
            None => Term { path: term.trim_start_matches('!'), values: None, is_negated: term.starts_with('!') },
        }
    })
}

/// A scalar as a row spells it.
pub fn spelling(field: Field) -> Option<CompactString> {
    match &field.node()?.value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(value) => Some(value.to_compact_string()),
        _ => field.int().map(|number| number.to_compact_string()),
    }
}

/// Absent, or an empty string or list. An empty map is set, since `cilium: {}` chooses a network.
pub fn is_unset(field: Field) -> bool {
    field.is_blank() && !field.node().is_some_and(|node| matches!(node.value, Value::Map(_)))
}

impl Term {
    /// `None` for a bare word.
    pub fn field<'a>(&self, place: &Place<'a, '_>, facts: &dyn Facts<'a>) -> Option<Field<'a>> {
        let path = self.path.trim_start_matches('.');
        match self.path.len() - path.len() {
            0 if path == "@" => Some(place.field),
            0 => path.split_once('.').map(|(kind, path)| facts.object(kind).get(path)),
            dots => Some(std::iter::successors(place.holder, |above| above.holder).nth(dots - 1)?.field.get(path)),
        }
    }

    /// `None` when it depends on something unknown.
    pub fn holds<'a>(&self, place: &Place<'a, '_>, facts: &dyn Facts<'a>) -> Option<bool> {
        let is_met = match (self.field(place, facts), self.values) {
            (None, _) => facts.word(self.path)?,
            (Some(field), Some("\"\"")) if is_unset(field) => field.str().is_some(),
            (Some(field), _) if is_unset(field) => false,
            (Some(field), None) => field.node().map(|_| true)?,
            (Some(field), Some(values)) => {
                let written = spelling(field)?;
                text::split(values, b'|').any(|value| value == written)
            }
        };
        Some(is_met != self.is_negated)
    }

    /// Whether it is `@=VALUES`.
    pub fn names_own_value(&self) -> bool {
        self.path == "@" && self.values.is_some() && !self.is_negated
    }

    pub fn name(&self) -> String {
        let path = self.path.trim_start_matches('.');
        match path.split_once(".spec.") {
            Some((kind, path)) => format!("the {kind}'s {}", code(path)),
            None => code(path),
        }
    }

    /// "`type` to be `Private`".
    pub fn wish(&self) -> String {
        let values = self.values.map(|values| text::list(values.split('|').map(code), "or"));
        let state = values.unwrap_or_else(|| "set".to_owned());
        format!("{} {}to be {state}", self.name(), if self.is_negated { "not " } else { "" })
    }

    /// "`type` is `Private`", for a term that holds.
    pub fn fact(&self, field: Option<Field>) -> String {
        match (field.and_then(spelling).filter(|_| self.values.is_some()), field) {
            (Some(value), _) => format!("{} is {}", self.name(), code(&value)),
            (None, Some(field)) => format!("{} is {}set", self.name(), if is_unset(field) { "not " } else { "" }),
            (None, None) => format!("{}{} applies", if self.is_negated { "no " } else { "" }, self.name()),
        }
    }
}

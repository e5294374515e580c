//! Reads settings so that what is unknown or sensitive never passes for unset.

use compact_str::{CompactString, format_compact};

use crate::dialects::terraform::rules::read::{self, block_fields, nested};
use crate::dialects::terraform::value::{PartialMap, Value};
use crate::fleet::Entries;
use crate::group::{Known, Pair, Setting, Taint, Text};
use crate::source::Span;
use crate::syntax::Field;
use crate::version::Version;

/// Like [`nested`], but an empty list of blocks sets nothing.
pub fn setting<'a>(holder: Field<'a>, path: &str) -> Field<'a> {
    path.split('.').fold(holder, |field, key| if field.is_blank() { field } else { nested(field, key) })
}

/// Terraform converts a string to the boolean that it holds.
pub fn flag(field: Field) -> Known<bool> {
    Known::of(field, field.bool().or_else(|| field.str()?.parse::<bool>().ok()))
}

/// Whether a string is `word`.
pub fn equals(field: Field, word: &str) -> Known<bool> {
    Known::of(field, field.text().map(|text| text == word))
}

pub fn known<T>(setting: Option<Setting<T>>) -> Known<T> {
    setting.map_or(Known::Unknown, Known::Is)
}

/// The first that is true; or else false, if all are.
pub fn any(flags: impl IntoIterator<Item = Known<bool>>) -> Known<bool> {
    let rank = |flag: &Known<bool>| flag.get().map_or(1, |flag| if flag.value { 0 } else { 2 });
    flags.into_iter().min_by_key(rank).map_or(Known::Unknown, Known::or_unknown)
}

pub fn minor(version: Option<Setting<Version>>) -> Known<CompactString> {
    known(version.map(|at| Text::at(at.span, format_compact!("{}.{}", at.value.major, at.value.minor))))
}

/// Unknown unless every one is known.
pub fn machine_types<'a>(fields: impl IntoIterator<Item = Field<'a>>) -> Known<Vec<Text>> {
    let types: Option<Vec<Text>> = fields.into_iter().map(Text::text).collect();
    known(types.and_then(|types| Some(Setting::at(types.first()?.span, types))))
}

pub fn one_type(name: Known<CompactString>) -> Known<Vec<Text>> {
    known(name.get().map(|name| Setting { is_default: name.is_default, ..Setting::at(name.span, vec![name.clone()]) }))
}

/// Whether all the blocks, or items, can be listed.
pub fn is_listed(field: Field) -> bool {
    !field.is_unknown() && block_fields(field).all(|block| !block.is_unknown())
}

pub fn taints(written: Field, taints: Vec<Taint>) -> Known<Vec<Taint>> {
    known(is_listed(written).then(|| Setting::at(written.key_span(), taints)))
}

/// The entries that `map` certainly has. Without a map, one would be added at `holder`.
pub fn entries(map: Option<Value>, holder: Span) -> Entries {
    let span = map.as_ref().map_or(holder, read::key_span);
    let mut entries = Entries { span, items: Vec::new(), is_complete: true };
    let Some(map) = map else { return entries };
    // The keys of a map that is sensitive as a whole are secret too.
    if map.part(&Value::null(span)).is_sensitive {
        return Entries { is_complete: false, ..entries };
    }
    let partial = PartialMap::of(&map);
    entries.is_complete = partial.rest.is_empty();
    for (key, entry) in partial.entries.into_iter().filter(|(_, entry)| !entry.value.is_null()) {
        match entry.condition {
            Some(_) => entries.is_complete = false,
            None => {
                let key = Text::at(read::key_span(&entry.value), key);
                entries.items.push(Pair { key, value: text(&entry.value) });
            }
        }
    }
    entries
}

pub fn text(value: &Value) -> Option<Text> {
    Some(Text::at(value.span, value.text().filter(|_| !value.is_sensitive)?))
}

/// `later` with the entries of `earlier` beneath its own.
pub fn over(mut later: Entries, earlier: &Entries) -> Entries {
    let mut items = earlier.items.clone();
    if !later.is_complete {
        items.iter_mut().for_each(|overridable| overridable.value = None);
    }
    items.append(&mut later.items);
    Entries { span: later.span, items, is_complete: later.is_complete && earlier.is_complete }
}

//! Functions that read and build maps.

use super::arguments::{Call, Outcome, Stop, entries, is_opaque, text};
use crate::dialects::terraform::value::{Kind, Map, Symbol, Value};

/// The value at `key` of an unknown `merge`, when nothing unknown comes later to override it.
pub fn known_key(symbol: &Symbol, key: &str) -> Option<Value> {
    if symbol.operation() != "merge" {
        return None;
    }
    let last =
        symbol.inputs().iter().rfind(|input| input.entries().map_or(!input.is_null(), |map| map.contains_key(key)))?;
    certain_entry(last, key)
}

fn certain_entry(map: &Value, key: &str) -> Option<Value> {
    match map.symbol() {
        Some(symbol) => known_key(symbol, key).map(|value| map.part(&value)),
        None => map.attribute(key),
    }
}

pub fn lookup(call: &Call) -> Outcome {
    let (map, key) = (call.argument(0)?, call.text(1)?);
    let found = match certain_entry(map, &key) {
        // The resource's type may have no such attribute, and then the default applies.
        Some(found) if matches!(map.kind(), Kind::Resource(_)) && is_opaque(&found) && call.arguments.len() > 2 => {
            return Err(Stop::Unknown);
        }
        Some(found) => found,
        None => entries(map).and(call.arguments.get(2).cloned().ok_or(Stop::Invalid))?,
    };
    Ok(found.chosen_by(vec![call.argument(1)?.clone()]))
}

pub fn merge(call: &Call) -> Outcome {
    let mut merged = Map::new();
    for map in call.arguments.iter().filter(|map| !map.is_null()) {
        merged.extend(entries(map)?.iter().map(|(key, value)| (key.clone(), map.part(value))));
    }
    Ok(Value::of_map(merged, call.span))
}

pub fn keys(call: &Call) -> Outcome {
    let map = call.argument(0)?;
    Ok(call
        .list(entries(map)?.iter().map(|(key, value)| map.part(&Value::string(key, value.site.unwrap_or(call.span))))))
}

pub fn values(call: &Call) -> Outcome {
    let map = call.argument(0)?;
    Ok(call.list(entries(map)?.values().map(|value| map.part(value))))
}

pub fn zipmap(call: &Call) -> Outcome {
    zip(call, call.items(0)?, call.items(1)?)
}

/// `map(key, value, ...)`, which Terraform had until 0.15.
pub fn from_pairs(call: &Call) -> Outcome {
    let every_other = |first| call.arguments.iter().skip(first).step_by(2).cloned().collect();
    zip(call, every_other(0), every_other(1))
}

fn zip(call: &Call, keys: Vec<Value>, values: Vec<Value>) -> Outcome {
    if keys.len() != values.len() {
        return Err(Stop::Invalid);
    }
    let pairs: Outcome<Vec<_>> = keys.iter().zip(values).map(|(key, value)| Ok((text(key)?, value))).collect();
    Ok(Value::map(pairs?, call.span).sensitive_if(keys.iter().any(|key| key.is_sensitive)))
}

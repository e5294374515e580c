//! Conversions between types.

use super::arguments::{Call, Outcome, Stop, entries, is_opaque, items, number, text};
use crate::dialects::terraform::value::Value;

pub fn convert(call: &Call) -> Outcome {
    let (value, span) = (call.argument(0)?, call.span);
    let converted = match call.name {
        _ if value.is_null() => return Ok(value.clone()),
        // These change the type but not the content, so a reference stays a reference.
        "tolist" | "tomap" | "tostring" if is_opaque(value) => return Ok(value.clone()),
        _ if is_opaque(value) => return Err(Stop::Unknown),
        "tobool" => Value::bool(value.as_bool().ok_or(Stop::Invalid)?, span),
        "tonumber" => Value::number(number(value)?, span),
        "tostring" => Value::string(&text(value)?, span),
        "tolist" => Value::list(unify(items(value)?), span).typed(),
        "toset" => Value::set(unify(items(value)?), span),
        _ => {
            let map = entries(value)?;
            Value::map(map.keys().cloned().zip(unify(map.values().cloned().collect())), span).typed()
        }
    };
    Ok(value.converted(converted))
}

/// The elements of a list share one type, so a string among them makes strings of the rest.
pub fn unify(items: Vec<Value>) -> Vec<Value> {
    if items.iter().any(|item| item.as_str().is_some()) { items.into_iter().map(stringify).collect() } else { items }
}

/// Turns a number or a boolean into a string, and leaves anything else.
pub fn stringify(value: Value) -> Value {
    if value.as_str().is_some() {
        return value;
    }
    value.text().map(|text| value.converted(Value::string(&text, value.span))).unwrap_or(value)
}

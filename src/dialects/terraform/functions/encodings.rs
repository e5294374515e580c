//! JSON, YAML, CSV, Base64 and URLs.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::arguments::{Call, Outcome, Stop, check_known, check_length, check_size};
use crate::dialects::terraform::value::{Kind, Value};
use crate::source::Span;
use crate::syntax::{self, Node, yaml};

pub fn base64encode(call: &Call) -> Outcome {
    call.computed_text(&BASE64_STANDARD.encode(call.text(0)?))
}

pub fn base64decode(call: &Call) -> Outcome {
    let bytes = BASE64_STANDARD.decode(call.text(0)?.replace(['\r', '\n'], ""));
    let text = bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok());
    call.computed_text(&text.ok_or(Stop::Invalid)?)
}

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Terraform escapes the characters that mean something in HTML.
pub fn json(value: &Value) -> Outcome<String> {
    let mut text = String::new();
    write_json(value, &mut text)?;
    let escape = |text: String, special: char| text.replace(special, &format!("\\u{:04x}", u32::from(special)));
    Ok(['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(text, escape))
}

fn write_json(value: &Value, out: &mut String) -> Outcome<()> {
    check_known([value])?;
    match value.kind() {
        Kind::List(items) | Kind::Set(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                *out += if index == 0 { "" } else { "," };
                write_json(item, out)?;
            }
            out.push(']');
        }
        Kind::Map(map) => {
            out.push('{');
            for (index, (key, item)) in map.iter().enumerate() {
                out.extend([if index == 0 { "" } else { "," }, &quote(key), ":"]);
                write_json(item, out)?;
            }
            out.push('}');
        }
        Kind::Str(text) => *out += &quote(text),
        _ => *out += value.text().as_deref().unwrap_or("null"),
    }
    check_length(out.len())
}

pub fn jsondecode(call: &Call) -> Outcome {
    let text = call.text(0)?;
    check_size(text.matches(',').count())?;
    match serde_json::from_str(&text) {
        Ok(decoded) => call.computed(from_json(&decoded, call.span)),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(Stop::Unknown),
        Err(_) => Err(Stop::Invalid),
    }
}

fn from_json(json: &serde_json::Value, span: Span) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::Null => Value::null(span),
        Json::Bool(value) => Value::bool(*value, span),
        Json::Number(number) => Value::number(number.as_f64().unwrap_or_default(), span),
        Json::String(text) => Value::string(text, span),
        Json::Array(items) => Value::list(items.iter().map(|item| from_json(item, span)), span),
        Json::Object(map) => Value::map(map.iter().map(|(key, item)| (key.as_str(), from_json(item, span))), span),
    }
}

pub fn yamldecode(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let stream = yaml::parse(call.span.file, &text, 0..text.len());
    match (stream.error, stream.documents.as_slice()) {
        (None, [only]) => call.computed(from_yaml(&only.root, &text, call.span, &mut 0)?),
        // Versions differ on what an empty text gives.
        (None, []) => Err(Stop::Unknown),
        (Some(error), _) if error.is_limit => Err(Stop::Unknown),
        _ => Err(Stop::Invalid),
    }
}

/// `size` counts what has been built, which aliases can make far more than the text.
fn from_yaml(node: &Node, source: &str, span: Span, size: &mut usize) -> Outcome {
    *size += 1 + node.as_str().map_or(0, |text| text.len() / 16);
    check_size(*size)?;
    Ok(match &node.value {
        syntax::Value::Null => Value::null(span),
        syntax::Value::Bool(value) => Value::bool(*value, span),
        // Here a leading zero does not make a number octal.
        syntax::Value::Int(number) => {
            let decimal = source.get(node.span.range()).and_then(|digits| digits.parse().ok());
            Value::number(decimal.unwrap_or(*number) as f64, span)
        }
        syntax::Value::Float(number) if number.is_finite() => Value::number(*number, span),
        syntax::Value::Str(text) => Value::string(text, span),
        syntax::Value::List(items) => Value::list(
            items.iter().map(|item| from_yaml(item, source, span, size)).collect::<Outcome<Vec<_>>>()?,
            span,
        ),
        syntax::Value::Map(entries) => {
            let pairs =
                entries.iter().map(|entry| Ok((entry.key.clone(), from_yaml(&entry.value, source, span, size)?)));
            Value::map(pairs.collect::<Outcome<Vec<_>>>()?, span)
        }
        syntax::Value::Float(_) | syntax::Value::Unknown => return Err(Stop::Unknown),
    })
}

/// The same document as Terraform's, but a long or multi-line string stays on one quoted line and no `...` ends it.
pub fn yamlencode(call: &Call) -> Outcome {
    let mut text = String::new();
    write_yaml(call.argument(0)?, 0, &mut text)?;
    call.computed_text(&text)
}

/// Writes from the middle of a line; further lines start at `indent`.
fn write_yaml(value: &Value, indent: usize, out: &mut String) -> Outcome<()> {
    let margin = |index| " ".repeat(if index == 0 { 0 } else { indent });
    match value.kind() {
        Kind::List(items) | Kind::Set(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([&margin(index), "- "]);
                write_yaml(item, indent + 2, out)?;
            }
        }
        Kind::Map(map) if !map.is_empty() => {
            for (index, (key, item)) in map.iter().enumerate() {
                let inner = if item.entries().is_some() { indent + 2 } else { indent };
                let is_block = item.entries().is_some_and(|map| !map.is_empty())
                    || item.items().is_some_and(|items| !items.is_empty());
                let gap = if is_block { format!("\n{}", " ".repeat(inner)) } else { " ".into() };
                out.extend([&margin(index), &quote(key), ":", &gap]);
                write_yaml(item, inner, out)?;
            }
        }
        _ => {
            write_json(value, out)?;
            out.push('\n');
        }
    }
    Ok(())
}

pub fn urlencode(call: &Call) -> Outcome {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    call.computed_text(&utf8_percent_encode(&call.text(0)?, ESCAPED).to_string().replace(' ', "+"))
}

/// Encodings other than Unicode's stay unknown.
pub fn textencodebase64(call: &Call) -> Outcome {
    let text = call.text(0)?;
    let bytes: Vec<u8> = match &*call.text(1)?.to_ascii_uppercase() {
        "UTF-8" => return base64encode(call),
        "UTF-16LE" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "UTF-16BE" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => return Err(Stop::Unknown),
    };
    call.computed_text(&BASE64_STANDARD.encode(bytes))
}

pub fn textdecodebase64(call: &Call) -> Outcome {
    let unit = match &*call.text(1)?.to_ascii_uppercase() {
        "UTF-8" => return base64decode(call),
        "UTF-16LE" => u16::from_le_bytes,
        "UTF-16BE" => u16::from_be_bytes,
        _ => return Err(Stop::Unknown),
    };
    let bytes = BASE64_STANDARD.decode(call.text(0)?.replace(['\r', '\n'], "")).unwrap_or_else(|_| vec![0]);
    let (pairs, rest) = bytes.as_chunks();
    let text = String::from_utf16(&Vec::from_iter(pairs.iter().copied().map(unit))).ok().filter(|_| rest.is_empty());
    call.computed_text(&text.ok_or(Stop::Invalid)?)
}

pub fn csvdecode(call: &Call) -> Outcome {
    let text = call.text(0)?.replace("\r\n", "\n");
    check_size(text.matches([',', '\n']).count())?;
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().map_err(|_| Stop::Invalid)?.clone();
    if names.is_empty() || names.iter().collect::<HashSet<_>>().len() < names.len() {
        return Err(Stop::Invalid);
    }
    // Each row repeats the names.
    check_length(names.as_slice().len().saturating_mul(text.lines().count()))?;
    let row = |fields: csv::StringRecord| {
        Value::map(names.iter().zip(fields.iter().map(|field| Value::string(field, call.span))), call.span)
    };
    let rows: Result<Vec<_>, _> = reader.records().map(|fields| fields.map(row)).collect();
    call.computed(call.list(rows.map_err(|_| Stop::Invalid)?).typed())
}

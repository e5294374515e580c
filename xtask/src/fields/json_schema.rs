//! Flattens a JSON Schema into paths and types.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{FieldType, Fields};

/// No real path is this long, so a longer one means that a definition contains itself.
const LONGEST_PATH: usize = 500;

/// The fields of `kind`. Those at the `unchecked` paths take any value, whatever the schema says.
pub fn flatten(document: &Value, kind: &str, unchecked: &[&str]) -> Result<Fields> {
    let mut fields = Fields::new();
    let mut pending = vec![(kind.to_owned(), document)];
    while let Some((path, schema)) = pending.pop() {
        ensure!(path.len() < LONGEST_PATH, "{path} is recursive");
        let schema = resolve(document, schema).with_context(|| format!("at {path}"))?;
        let is_unchecked = path.split_once('.').is_some_and(|(_, within)| unchecked.contains(&within));
        let field_type =
            if is_unchecked { FieldType::Any } else { type_of(schema).with_context(|| format!("at {path}"))? };
        match field_type {
            FieldType::List => pending.push((format!("{path}[]"), &schema["items"])),
            FieldType::Map => pending.push((format!("{path}{{}}"), &schema["additionalProperties"])),
            FieldType::Object => {
                let properties = schema["properties"].as_object().into_iter().flatten();
                pending.extend(properties.map(|(name, property)| (format!("{path}.{name}"), property)));
            }
            _ => {}
        }
        fields.insert(path, field_type);
    }
    Ok(fields)
}

fn resolve<'a>(document: &'a Value, mut schema: &'a Value) -> Result<&'a Value> {
    let mut followed = Vec::new();
    while let Some(reference) = schema["$ref"].as_str() {
        ensure!(!followed.contains(&reference), "{reference} refers to itself");
        followed.push(reference);
        schema =
            document.pointer(reference.trim_start_matches('#')).with_context(|| format!("{reference} is missing"))?;
    }
    Ok(schema)
}

fn type_of(schema: &Value) -> Result<FieldType> {
    if schema["x-kubernetes-int-or-string"] == true {
        return Ok(FieldType::IntOrString);
    }
    if schema["x-kubernetes-preserve-unknown-fields"] == true {
        return Ok(FieldType::Any);
    }
    let has = |keyword| schema.get(keyword).is_some();
    Ok(match schema["type"].as_str() {
        // Alternatives that declare the type may also declare more fields.
        None if has("oneOf") || has("anyOf") => FieldType::Any,
        None | Some("object") if has("properties") => FieldType::Object,
        None => FieldType::Any,
        Some("object") => FieldType::Map,
        Some("array") => FieldType::List,
        Some("string") if schema["format"] == "date-time" => FieldType::Time,
        Some("string") => FieldType::String,
        Some("boolean") => FieldType::Bool,
        Some("integer") => FieldType::Int { bits: if schema["format"] == "int32" { 32 } else { 64 } },
        Some("number") => FieldType::Float,
        Some(other) => bail!("unknown type {other}"),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn follows_references_into_lists_and_maps() {
        let schema = json!({
            "properties": {
                "groups": {"type": "array", "items": {"$ref": "#/definitions/Group"}},
                "free": {"type": "object"},
                "own": {"$ref": "#/definitions/Group"},
            },
            "definitions": {"Group": {"properties": {"size": {"type": "integer", "format": "int32"}}}},
        });
        let fields = flatten(&schema, "K", &["own"]).unwrap();
        let rows: Vec<_> = fields.iter().map(|(path, field_type)| format!("{path} {field_type}")).collect();
        let expected =
            "K object, K.free map, K.free{} any, K.groups list, K.groups[] object, K.groups[].size int32, K.own any";
        assert_eq!(rows.join(", "), expected);
    }

    #[test]
    fn refuses_a_schema_without_end() {
        assert!(flatten(&json!({"$ref": "#"}), "K", &[]).is_err());
        assert!(flatten(&json!({"properties": {"again": {"$ref": "#"}}}), "K", &[]).is_err());
    }
}

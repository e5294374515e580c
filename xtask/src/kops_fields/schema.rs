//! Expands Go declarations into one entry for each path of a manifest.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::go_source::{Declaration, Declarations, StructField};
use crate::fields::FieldType;

/// Fields by path. A parent's path is a prefix of its children's, so it sorts before them.
pub type Schema = BTreeMap<String, Field>;

pub struct Field {
    pub field_type: FieldType,
    /// Empty for a kind.
    pub parent: String,
    /// The struct field's name, or `[]` or `{}`; API versions share it where their keys differ.
    pub go_name: String,
}

/// Old releases nest `gossipConfig.secondary` without end. Deeper levels are given as `any`.
const RECURSION_LIMIT: usize = 2;

pub fn expand(declarations: &Declarations, package: &str, kinds: &[&str]) -> Result<Schema> {
    let mut expansion = Expansion { declarations, schema: Schema::new(), enclosing: Vec::new() };
    for kind in kinds {
        expansion.add(Place { parent: "", step: kind, go_name: kind }, package, kind)?;
    }
    Ok(expansion.schema)
}

#[derive(Clone, Copy)]
struct Place<'a> {
    parent: &'a str,
    /// What the path adds to the parent's: `.key`, `[]` or `{}`.
    step: &'a str,
    go_name: &'a str,
}

struct Expansion<'a> {
    declarations: &'a Declarations,
    schema: Schema,
    /// The structs that are being expanded, outermost first.
    enclosing: Vec<String>,
}

impl<'a> Expansion<'a> {
    /// Adds a value of `go_type`, as spelt in `package`, and everything below it.
    fn add(&mut self, place: Place, package: &str, go_type: &str) -> Result<()> {
        let go_type = go_type.trim_start_matches('*');
        let (home, name) = go_type.split_once('.').unwrap_or((package, go_type));
        let qualified = format!("{home}.{name}");

        if let Some(leaf) = FieldType::of_go_leaf(go_type).or(FieldType::of_go_leaf(&qualified)) {
            return self.insert(place, leaf).map(drop);
        }
        if let Some((container, step, element)) = as_container(go_type) {
            let parent = &self.insert(place, container)?;
            return self.add(Place { parent, step, go_name: step }, package, element);
        }
        match self.declarations.get(&qualified) {
            Some(Declaration::Named(underlying)) => self.add(place, home, underlying),
            Some(Declaration::Struct(fields)) => {
                let depth = self.enclosing.iter().filter(|name| **name == qualified).count();
                if depth == RECURSION_LIMIT {
                    return self.insert(place, FieldType::Any).map(drop);
                }
                let path = self.insert(place, FieldType::Object)?;
                self.enclosing.push(qualified.clone());
                self.add_fields(&path, home, fields)?;
                self.enclosing.pop();
                Ok(())
            }
            None => bail!("{}{} has the unknown type {qualified}", place.parent, place.step),
        }
    }

    fn add_fields(&mut self, parent: &str, package: &str, fields: &[StructField]) -> Result<()> {
        for StructField { go_name, go_type, json_key } in fields {
            if let Some(key) = json_key {
                self.add(Place { parent, step: &format!(".{key}"), go_name }, package, go_type)?;
            } else {
                let go_type = go_type.trim_start_matches('*');
                let (home, name) = go_type.split_once('.').unwrap_or((package, go_type));
                let embedded = self
                    .struct_fields(&format!("{home}.{name}"))
                    .with_context(|| format!("{parent} embeds {go_type}, which is no known struct"))?;
                self.add_fields(parent, home, embedded)?;
            }
        }
        Ok(())
    }

    fn struct_fields(&self, qualified_name: &str) -> Option<&'a [StructField]> {
        match self.declarations.get(qualified_name)? {
            Declaration::Struct(fields) => Some(fields),
            Declaration::Named(_) => None,
        }
    }

    /// Returns the new entry's path.
    fn insert(&mut self, place: Place, field_type: FieldType) -> Result<String> {
        let path = format!("{}{}", place.parent, place.step);
        let field = Field { field_type, parent: place.parent.to_owned(), go_name: place.go_name.to_owned() };
        ensure!(self.schema.insert(path.clone(), field).is_none(), "{path} is declared twice");
        Ok(path)
    }
}

/// For a slice or a map: its type, the step to its elements, and their Go type.
fn as_container(go_type: &str) -> Option<(FieldType, &'static str, &str)> {
    if let Some(element) = go_type.strip_prefix("[]") {
        return Some((FieldType::List, "[]", element));
    }
    let (_key, value) = go_type.strip_prefix("map[")?.split_once(']')?;
    Some((FieldType::Map, "{}", value))
}

/// The schema of a kind `K` that is declared in `source`.
#[cfg(test)]
pub fn from_source(source: &str) -> Result<Schema> {
    let mut declarations = Declarations::default();
    declarations.add_file("api", source);
    expand(&declarations, "api", &["K"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_containers_named_types_and_embedded_structs() {
        let source = r#"
type Colour string
type Marker struct{}
type Header struct {
	ID []byte `json:"id"`
}
type K struct {
	Header `json:",inline"`
	Marker *Marker `json:"marker"`
	Palettes map[string][]Colour `json:"palettes"`
	Waits []*metav1.Duration `json:"waits"`
}"#;
        let schema = from_source(source).unwrap();
        let rows: Vec<_> = schema.iter().map(|(path, field)| format!("{path} {}", field.field_type)).collect();
        let expected = [
            "K object",
            "K.id bytes",
            "K.marker object",
            "K.palettes map",
            "K.palettes{} list",
            "K.palettes{}[] string",
            "K.waits list",
            "K.waits[] duration",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn refuses_unknown_types() {
        assert!(from_source("type K struct {\n\tA other.Thing\n}").is_err());
    }

    #[test]
    fn cuts_recursion_short() {
        let schema = from_source("type K struct {\n\tNext *K\n}").unwrap();
        assert_eq!(schema["K.Next.Next"].field_type, FieldType::Any);
    }
}

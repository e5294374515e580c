//! Reads type declarations from Go source, line by line, relying on gofmt's layout.

use std::collections::HashMap;

pub enum Declaration {
    Struct(Vec<StructField>),
    /// A name for another type, such as `type Role string`.
    Named(String),
}

pub struct StructField {
    pub go_name: String,
    pub go_type: String,
    /// `None` for an embedded struct whose fields are decoded as its parent's.
    pub json_key: Option<String>,
}

#[derive(Default)]
pub struct Declarations(HashMap<String, Declaration>);

impl Declarations {
    /// Looks up a name of the form `package.Type`.
    pub fn get(&self, qualified_name: &str) -> Option<&Declaration> {
        self.0.get(qualified_name)
    }

    pub fn add_file(&mut self, package: &str, source: &str) {
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            let Some((name, definition)) =
                line.strip_prefix("type ").and_then(|rest| without_comment(rest).split_once(' '))
            else {
                continue;
            };
            let declaration = match definition.trim_start_matches("= ") {
                "struct{}" => Declaration::Struct(Vec::new()),
                "struct {" => {
                    let body = lines.by_ref().take_while(|line| !line.starts_with('}'));
                    Declaration::Struct(body.filter_map(decoded_field).collect())
                }
                other => Declaration::Named(other.to_owned()),
            };
            self.0.insert(format!("{package}.{name}"), declaration);
        }
    }
}

/// The field on a line of a struct, unless there is none or the JSON decoder skips it.
fn decoded_field(line: &str) -> Option<StructField> {
    let code = without_comment(line);
    let (declaration, tags) = code.split_once('`').unwrap_or((code, ""));
    let (go_name, go_type, embedded) = match declaration.trim().split_once(char::is_whitespace) {
        Some((name, go_type)) => (name, go_type.trim(), false),
        None => (declaration.trim().rsplit(['.', '*']).next()?, declaration.trim(), true),
    };
    let json_tag = tags.split_once("json:\"").and_then(|(_, rest)| rest.split('"').next());
    if json_tag == Some("-") || !go_name.starts_with(char::is_uppercase) {
        return None;
    }
    let json_key = match json_tag.and_then(|tag| tag.split(',').next()) {
        None | Some("") if embedded => None,
        None | Some("") => Some(go_name.to_owned()),
        Some(key) => Some(key.to_owned()),
    };
    Some(StructField { go_name: go_name.to_owned(), go_type: go_type.to_owned(), json_key })
}

fn without_comment(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code).trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_key_that_the_decoder_uses() {
        let key = |line| decoded_field(line).map(|field| field.json_key);
        let named = |key: &str| Some(Some(key.to_owned()));
        assert_eq!(key("\tSize  *int32 `json:\"size,omitempty\" flag:\"s\"` // GB"), named("size"));
        assert_eq!(key("\tSize int32"), named("Size"));
        assert_eq!(key("\tSize int32 `json:\",omitempty\"`"), named("Size"));
        assert_eq!(key("\tother.Header `json:\"header\"`"), named("header"));
        assert_eq!(key("\tother.Header `json:\",inline\"`"), Some(None));
        for skipped in ["", "\t// Old int `json:\"old\"`", "\tA int `json:\"-\"`", "\tcache int"] {
            assert_eq!(key(skipped), None, "{skipped}");
        }
    }
}

//! Evaluates one expression for tests. Every `var.NAME` is unknown.

use std::path::PathBuf;

use super::{Budget, Environment, Evaluator, FileContent};
use crate::dialects::terraform::functions::Failure;
use crate::dialects::terraform::value::{Kind, Symbol, Value};
use crate::source::{Sources, Span};
use crate::syntax::hcl::{self, Step};

struct Empty;

impl Environment for Empty {
    fn resolve(&self, name: &str, _: &[Step], span: Span) -> Result<(Value, usize), Failure> {
        if name == "var" { Ok((Symbol::new(name, Vec::new()).at(span), 0)) } else { Err(Failure) }
    }

    fn read_file(&self, _: &str) -> FileContent<'_> {
        FileContent::Missing
    }

    fn list_files(&self, _: &str, _: usize) -> Option<Vec<PathBuf>> {
        None
    }
}

/// The value as compact JSON, with `"?"` for a symbol.
pub fn evaluate(source: &str) -> Result<String, String> {
    let text = format!("result = {source}\n");
    let (sources, file) = Sources::with_text(&text);
    let body = hcl::parse(file, &text).map_err(|error| error.message)?;
    let value = Evaluator::new(&Empty, &Budget::default(), &sources).evaluate(&body.attributes[0].value);
    value.map(|value| json(&value).to_string()).map_err(|Failure| "it fails".to_owned())
}

fn json(value: &Value) -> serde_json::Value {
    match value.kind() {
        Kind::Null => serde_json::Value::Null,
        Kind::Bool(value) => (*value).into(),
        Kind::Number(number) => value.as_int().map_or((*number).into(), Into::into),
        Kind::Str(text) => (**text).into(),
        Kind::List(items) | Kind::Set(items) => items.iter().map(json).collect(),
        Kind::Map(map) => map.iter().map(|(key, value)| (key.to_string(), json(value))).collect(),
        Kind::Resource(_) | Kind::Symbol(_) => "?".into(),
    }
}

#[test]
fn evaluates_the_language() {
    for (source, expected) in [
        ("1 + 2 * 3 - 4 / 2", "5"),
        ("!true || 1 < 2 && 1 != \"1\"", "true"),
        ("{a = 1, a = 2, \"b\" = 3, \"b\" = 4}", r#"{"a":2,"b":4}"#),
        ("false && var.x", "false"),
        ("var.x ? 1 : 1", "1"),
        ("[for i, v in [\"a\", \"b\"] : \"${i}${v}\" if v != \"a\"]", r#"["1b"]"#),
        ("{for v in [1, 2] : \"k\" => v...}", r#"{"k":[1,2]}"#),
        ("[{a = 1}, {a = var.x}][*].a", r#"[1,"?"]"#),
        ("try({a = var.x, b = 2}.b, 3)", "2"),
        ("try({}.b, 3)", "3"),
        ("\"a ${~1~} %{ if true ~} b%{ endif }$${c}\"", r#""a1b${c}""#),
        ("<<-T\n  a\n   ${1}\n  T", r#""a\n 1\n""#),
    ] {
        assert_eq!(evaluate(source).as_deref(), Ok(expected), "{source}");
    }
    assert!(evaluate("1 + null").is_err());
}

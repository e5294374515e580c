//! Converts a variable's value to its declared type, filling in `optional()` defaults.

use super::Evaluator;
use crate::dialects::terraform::value::{Kind, Map, Value};
use crate::syntax::hcl::{Expr, ExprKind};

/// A value that does not fit is left as it is: Terraform's own error is the clearer one.
pub fn convert(value: Value, to: &Expr, evaluator: &Evaluator) -> Value {
    let span = value.span;
    let converted = match (&to.kind, value.kind()) {
        (_, Kind::Null | Kind::Symbol(_) | Kind::Resource(_)) => None,
        (ExprKind::Reference(name, _), _) => match name.as_str() {
            "string" => value.text().map(|text| Value::string(&text, span)),
            "number" => value.as_number().map(|number| Value::number(number, span)),
            "bool" => value.as_bool().map(|boolean| Value::bool(boolean, span)),
            _ => None,
        },
        (ExprKind::Call { name, arguments, .. }, _) => {
            arguments.first().and_then(|of| collection(&value, name, of, evaluator))
        }
        _ => None,
    };
    converted.map(|converted| value.converted(converted)).unwrap_or(value)
}

fn collection(value: &Value, kind: &str, of: &Expr, evaluator: &Evaluator) -> Option<Value> {
    let element = |item: &Value| convert(item.clone(), of, evaluator);
    Some(match (kind, &of.kind) {
        ("list", _) => Value::list(value.items()?.iter().map(element), value.span).typed(),
        ("set", _) => Value::set(value.items()?.iter().map(element), value.span),
        ("map", _) => {
            Value::map(value.entries()?.iter().map(|(key, item)| (key.clone(), element(item))), value.span).typed()
        }
        ("object", ExprKind::Object(attributes)) => object(value, value.entries()?, attributes, evaluator),
        _ => return None,
    })
}

fn object<'a>(whole: &Value, given: &Map, attributes: &'a [(Expr, Expr)], evaluator: &Evaluator) -> Value {
    let attribute = |(name, to): &'a (Expr, Expr)| {
        let (key, to, default) = match &to.kind {
            ExprKind::Call { name: function, arguments, .. } if function == "optional" => {
                (name, arguments.first()?, arguments.get(1))
            }
            _ => (name, to, None),
        };
        let name = key.as_literal()?;
        let written = given.get(name).filter(|value| !value.is_null()).cloned();
        let value = written.or_else(|| Some(evaluator.value(default?).held_at(key.span)));
        Some((name, convert(value.unwrap_or_else(|| Value::null(whole.span)), to, evaluator)))
    };
    Value::map(attributes.iter().filter_map(attribute), whole.span)
}

/// Whether `-var` takes its text as it is, rather than as an expression.
pub fn is_primitive(declared: Option<&Expr>) -> bool {
    declared.is_none_or(
        |to| matches!(&to.kind, ExprKind::Reference(name, _) if ["string", "number", "bool"].contains(&name.as_str())),
    )
}

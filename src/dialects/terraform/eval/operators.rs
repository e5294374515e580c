//! Operators and conditionals.

use super::Evaluator;
use crate::dialects::terraform::functions::{Evaluated, Failure, stringify};
use crate::dialects::terraform::value::{Kind, Symbol, Value, Verdict, compare};
use crate::source::Span;
use crate::syntax::hcl::{Expr, ExprKind};

impl Evaluator<'_> {
    pub(super) fn operation(&self, operator: &str, operands: &[Expr], span: Span) -> Evaluated {
        let results: Vec<Evaluated> = operands.iter().map(|operand| self.evaluate(operand)).collect();
        if let "&&" | "||" = operator {
            // One side can settle it, whatever becomes of the other.
            let settles = operator == "||";
            if results.iter().flatten().any(|value| value.as_bool() == Some(settles)) {
                return Ok(Value::bool(settles, span).derived_from(results.into_iter().flatten().collect()));
            }
        }
        let values: Vec<Value> = results.into_iter().collect::<Result<_, _>>()?;
        // A list never equals a tuple, nor a map an object, so `var.zones == []` is false even when it is empty.
        let is_literal = |operand: &Expr| matches!(operand.kind, ExprKind::List(_) | ExprKind::Object(_));
        let differ_in_type = operands.iter().any(is_literal) && values.iter().any(|value| value.is_typed);
        let result = match (operator, values.as_slice()) {
            ("==" | "!=", _) if differ_in_type => Some(Value::bool(operator == "!=", span)),
            ("==" | "!=", [a, b]) => equal(a, b).map(|is_equal| Value::bool(is_equal == (operator == "=="), span)),
            _ if values.iter().any(|value| value.symbol().is_some()) => None,
            _ => Some(apply(operator, &values, span).ok_or(Failure)?),
        };
        Ok(result.unwrap_or_else(|| Symbol::new(operator, values.clone()).at(span)).derived_from(values))
    }

    pub(super) fn conditional(&self, [condition, yes, no]: &[Expr; 3], span: Span) -> Evaluated {
        let condition = self.evaluate(condition)?;
        match condition.as_bool() {
            Some(is_true) => {
                let (taken, other) = if is_true { (yes, no) } else { (no, yes) };
                let value = self.evaluate(taken)?;
                // Both branches have one type.
                let is_text = matches!(other.kind, ExprKind::Str(_) | ExprKind::Template(_));
                Ok(if is_text { stringify(value) } else { value }.chosen_by(vec![condition]))
            }
            None if condition.symbol().is_some() => Ok(match (self.value(yes), self.value(no)) {
                (yes, no) if yes.fingerprint() == no.fingerprint() => yes,
                (yes, no) => {
                    // A pending value in a branch that may not be taken proves nothing.
                    let is_pending = condition.is_pending();
                    Symbol::new("?:", vec![condition, yes, no]).pending(is_pending).at(span)
                }
            }),
            None => Err(Failure),
        }
    }
}

/// Unlike a provider, `==` converts nothing. `None` when it depends on an unknown.
fn equal(a: &Value, b: &Value) -> Option<bool> {
    match (a.kind(), b.kind()) {
        (Kind::Symbol(_), Kind::Null) | (Kind::Null, Kind::Symbol(_)) => {
            (!a.is_pending() && !b.is_pending() && compare(a, b) == Verdict::Different).then_some(false)
        }
        (Kind::Symbol(_), _) | (_, Kind::Symbol(_)) => None,
        (x, y) if std::mem::discriminant(x) != std::mem::discriminant(y) => Some(false),
        _ if a.is_known() && b.is_known() => Some(a.is_identical(b)),
        _ => (a.is_blank() != b.is_blank()).then_some(false),
    }
}

/// Terraform's numbers are far more precise than ours, so `50 * 1.1` must be 55 and not a little more.
fn without_noise(number: f64) -> f64 {
    if number.fract() == 0.0 {
        return number;
    }
    let short = format!("{number:.11e}").parse().unwrap_or(number);
    if (short - number).abs() <= number.abs() * 4.0 * f64::EPSILON { short } else { number }
}

fn apply(operator: &str, values: &[Value], span: Span) -> Option<Value> {
    let boolean = |value| Some(Value::bool(value, span));
    let number = |value: f64| value.is_finite().then(|| Value::number(without_noise(value), span));
    match (operator, values) {
        ("!", [only]) => boolean(!only.as_bool()?),
        ("-", [only]) => number(-only.as_number()?),
        ("&&", [a, b]) => boolean(a.as_bool()? & b.as_bool()?),
        ("||", [a, b]) => boolean(a.as_bool()? | b.as_bool()?),
        (_, [a, b]) => {
            let (a, b) = (a.as_number()?, b.as_number()?);
            match operator {
                "<" => boolean(a < b),
                "<=" => boolean(a <= b),
                ">" => boolean(a > b),
                ">=" => boolean(a >= b),
                "+" => number(a + b),
                "-" => number(a - b),
                "*" => number(a * b),
                "/" => number(a / b),
                _ if b == 0.0 => number(a),
                _ => number(a % b),
            }
        }
        _ => None,
    }
}

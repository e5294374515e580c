//! Why an expression could not be evaluated, in a policy author's words.

use cel::{ExecutionError, Value};

use crate::source::Span;
use crate::text::{self, code};

const CONVERT: &str = "correct the value, or convert it with `int(…)`, `double(…)` or `string(…)`";
const GUARD: &str = "correct the value, or leave it out with `when`";

pub struct Failure {
    pub cause: String,
    pub help: &'static str,
    pub expression: Span,
}

impl Failure {
    pub fn of(error: &ExecutionError, expression: Span) -> Self {
        let (cause, help) = match error {
            ExecutionError::NoSuchKey(key) => {
                (format!("{} is not set", code(key)), "if it may be absent, read it as in `self.?name.orValue(0)`")
            }
            ExecutionError::IndexOutOfBounds(_) => ("the list has no such item".to_owned(), "check its `size()` first"),
            ExecutionError::UnsupportedBinaryOperator(_, left, right) => {
                (format!("there is no arithmetic between {} and {}", left.type_of(), right.type_of()), CONVERT)
            }
            ExecutionError::ValuesNotComparable(left, right) => {
                (format!("{} cannot be compared with {}", left.type_of(), right.type_of()), CONVERT)
            }
            ExecutionError::UnexpectedType { want, .. } if want.contains("String") => {
                ("a function that takes text is given something else".to_owned(), CONVERT)
            }
            ExecutionError::NoSuchOverload(_) | ExecutionError::UnexpectedType { .. } => (error.to_string(), CONVERT),
            ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
                ("it divides by zero".to_owned(), GUARD)
            }
            ExecutionError::FunctionError { message, .. } => (message.clone(), GUARD),
            _ => (error.to_string(), GUARD),
        };
        Self { cause: text::one_line(&cause), help, expression }
    }

    pub fn not_a_condition(value: &Value, expression: Span) -> Self {
        let cause = format!("it gives {}, not true or false", value.type_of());
        Self { cause, help: "compare it with something, as in `self <= 50`", expression }
    }
}

//! Terraform's built-in functions. Those that need more than their arguments' values (`try`, `can`, and the ones
//! that read files) are in the evaluator.

use super::value::Value;
use crate::source::Span;

/// Terraform would stop with an error here. `try` and `can` catch it.
#[derive(Debug)]
pub struct Failure(pub String);

pub type Evaluated = Result<Value, Failure>;

/// `span` is the whole call.
pub fn call(name: &str, arguments: Vec<Value>, span: Span) -> Evaluated {
    Ok(super::value::Symbol::new(name, arguments).at(span))
}
pub fn known_key(_: &super::value::Symbol, _: &str) -> Option<Value> {
    None
}

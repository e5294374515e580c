//! Why a file could not be parsed.

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    /// The text may be valid, but is past one of iglint's limits.
    pub is_limit: bool,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, is_limit: false }
    }

    pub fn limit(message: String, span: Span) -> Self {
        Self { message, span, is_limit: true }
    }
}

//! A change to the text that would remove a finding.

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Fix {
    /// Such as "quote the value".
    pub title: String,
    /// In one file, in order, and not overlapping.
    pub edits: Vec<Edit>,
    /// There is one right answer, so `--fix` applies it. Any other fix is only shown.
    pub is_safe: bool,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    /// What takes the place of `span`.
    pub text: String,
}

impl Fix {
    pub fn safe(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { title: title.into(), edits: vec![Edit { span, text: text.into() }], is_safe: true }
    }

    /// For an edit that could change running nodes, or that is a guess.
    pub fn suggestion(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { is_safe: false, ..Self::safe(title, span, text) }
    }
}

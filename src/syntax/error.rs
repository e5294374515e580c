//! Why a file could not be parsed.

use crate::source::{Sources, Span, Unchecked};

/// A part of a parser's message, and what to do about it. The first that matches counts.
const REMEDIES: [(&str, &str); 9] = [
    ("UTF-8", "save the file as UTF-8"),
    ("merge conflict", "keep one side of the conflict, and remove the lines that mark it"),
    ("only in JSON", "write the character itself"),
    ("needs quotes", "put the value in quotes"),
    ("anchor's name", "rename the anchor, and each alias of it"),
    ("only spaces", "replace the tab with spaces, or remove it"),
    ("JSON", "quote every key and string and drop comments and trailing commas, or write block YAML"),
    ("anchor", "define the anchor above, in the same document: anchors do not cross a `---`"),
    ("quoted twice", "remove the outer quotes, since the template prints its own"),
];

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

    /// No finding is given for a fault in the base, so the file is listed instead.
    pub fn in_base(&self, sources: &Sources) -> Unchecked {
        let reason = "its base revision cannot be read, so the edit is not compared".to_owned();
        Unchecked { path: sources[self.span.file].path.clone(), reason }
    }

    pub fn remedy(&self, sources: &Sources) -> &'static str {
        let line = sources.text(sources.line(self.span));
        if let Some((_, remedy)) = REMEDIES.iter().find(|(part, _)| self.message.contains(part)) {
            remedy
        } else if line.trim_start_matches(' ').starts_with('\t') {
            "indent with spaces, not tabs"
        } else if line.contains("\"\"") {
            "use one pair of quotes"
        } else {
            "check the indentation, quotes and brackets on this line and the one before"
        }
    }
}

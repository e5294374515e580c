//! Text made from a template, and the way from each of its bytes back to what the user wrote.

use std::ops::Range;

use super::{SourceFile, Span};

/// Stands in the text for a value that is not known. It is a private-use character, and plain to YAML.
pub const HOLE: char = '\u{F8FF}';

/// A run of rendered bytes with one origin.
#[derive(Clone, Debug)]
pub struct Piece {
    pub output: Range<usize>,
    /// In the template, or in a snippet.
    pub source: Span,
    pub kind: PieceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    /// A copy of `source`, byte for byte.
    Literal,
    /// What an action printed, with the place in a values file that supplied it.
    Action { supplier: Option<Span> },
    /// Text that stands for something unknown.
    Hole,
}

/// Rendered text while it is being written. The pieces cover it, in order.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub pieces: Vec<Piece>,
}

impl Draft {
    pub fn push(&mut self, text: &str, source: Span, kind: PieceKind) {
        let start = self.text.len();
        self.text += text;
        self.pieces.push(Piece { output: start..self.text.len(), source, kind });
    }

    /// A file with the template's path, so that it has the template's settings and neighbours.
    pub fn into_file(self, template: &SourceFile) -> SourceFile {
        SourceFile::rendered(template, self.text, self.pieces)
    }
}

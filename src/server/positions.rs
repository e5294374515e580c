//! Lines and columns as the editor counts them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::source::SourceFile;

/// Both numbers count from 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    pub fn shares_a_line_with(self, other: Self) -> bool {
        self.start.line <= other.end.line && other.start.line <= self.end.line
    }
}

/// The unit of a column.
#[derive(Clone, Copy, Default)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The editor's favourite. One that offers none counts in UTF-16.
    pub fn choose(offered: &Value) -> Self {
        let named = |name: &Value| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| *name == it.name());
        offered.as_array().into_iter().flatten().find_map(named).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, c: char) -> u32 {
        match self {
            Self::Utf8 => c.len_utf8() as u32,
            Self::Utf16 => c.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    pub fn position(self, file: &SourceFile, offset: usize) -> Position {
        let crate::source::Position { line, column } = file.position(offset as u32);
        let before = file.text.get(file.line_range(line).start..offset).unwrap_or_default();
        // A file on one long line may have many findings, so ASCII is not counted again for each.
        let is_ascii = before.len() == column - 1;
        let character = if is_ascii { before.len() as u32 } else { before.chars().map(|c| self.width(c)).sum() };
        Position { line: line as u32 - 1, character }
    }

    pub fn range(self, file: &SourceFile, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(file, bytes.start), end: self.position(file, bytes.end) }
    }

    /// A position past the end of its line means that end.
    pub fn offset(self, file: &SourceFile, position: Position) -> usize {
        let (line, mut column) = (file.line_range(position.line as usize + 1), 0);
        let found = file.text[line.clone()].char_indices().find(|&(_, c)| {
            column += self.width(c);
            column > position.character
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    }
}

//! Turns the holes that fill a line into YAML, judging by the indentation of their neighbours.

use super::lines::Line;
use crate::source::{Draft, HOLE, Piece, PieceKind, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Text,
    /// A hole alone on its line, which may be anything.
    Gap,
    Item,
    Entry,
}

impl Shape {
    pub fn of(line: &str) -> Self {
        let content = content(line);
        if content == "-" || content.starts_with("- ") {
            Self::Item
        } else if (content.ends_with(':') || content.contains(": ")) && !content.starts_with(['{', '[']) {
            Self::Entry
        } else {
            Self::Text
        }
    }
}

/// A line without its blanks and its comment.
fn content(line: &str) -> &str {
    line.split(" #").next().unwrap_or_default().trim()
}

pub fn is_significant(line: &str) -> bool {
    line.trim_start().chars().next().is_some_and(|first| first != '#')
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A list or a map. A list may have the indentation of the map that holds it, and still counts as deeper.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Level {
    indent: usize,
    is_list: bool,
}

/// What the lines so far have left open.
#[derive(Default)]
struct Layout {
    draft: Draft,
    levels: Vec<Level>,
    /// The last line ends before its value.
    awaits_value: bool,
    /// A block of text has begun, and lasts while lines are indented more than the innermost level.
    is_in_text: bool,
    text_indent: Option<usize>,
    has_api_version: bool,
}

pub fn arrange(lines: &[Line], whole: Span) -> Draft {
    let mut following = vec![None; lines.len()];
    for index in (1..lines.len()).rev() {
        let line = &lines[index];
        let is_firm = is_significant(&line.draft.text) && shape_of(line) != Shape::Gap;
        following[index - 1] = if is_firm { Some(line) } else { following[index] };
    }
    let mut layout = Layout::default();
    let mut source = Span { end: whole.start, ..whole };
    for (line, next) in lines.iter().zip(following) {
        source =
            line.draft.pieces.iter().rfind(|piece| piece.kind == PieceKind::Hole).map_or(source, |piece| piece.source);
        let (indent, name) = (indent_of(&line.draft.text), content(&line.draft.text).trim_matches(['"', '\'']));
        match shape_of(line) {
            Shape::Gap => layout.fill_gap(indent, name, source, next),
            shape @ (Shape::Item | Shape::Entry) if line.stands_for.is_some() => {
                layout.add_to(Level { indent, is_list: shape == Shape::Item }, name, source, next);
            }
            _ => layout.copy(line, source),
        }
    }
    layout.draft
}

fn shape_of(line: &Line) -> Shape {
    let Draft { text, pieces } = &line.draft;
    let written = || pieces.iter().filter(|piece| !text[piece.output.clone()].trim().is_empty());
    let is_comment = |piece: &Piece| text[piece.output.clone()].trim_start().starts_with('#');
    let is_gap = text.contains(HOLE)
        && is_significant(text)
        && written().find(|piece| piece.kind != PieceKind::Hole).is_none_or(is_comment);
    line.stands_for.unwrap_or(if is_gap { Shape::Gap } else { Shape::of(text) })
}

fn level_of(line: &Line) -> Level {
    Level { indent: indent_of(&line.draft.text), is_list: shape_of(line) == Shape::Item }
}

impl Layout {
    fn copy(&mut self, line: &Line, last_hole: Span) {
        for piece in line.draft.pieces.iter().filter(|piece| !piece.output.is_empty()) {
            self.draft.push(&line.draft.text[piece.output.clone()], piece.source, piece.kind);
        }
        match line.end {
            Some(end) => self.draft.push("\n", end, PieceKind::Literal),
            None if line.draft.text.is_empty() => {}
            None => self.draft.push("\n", last_hole, PieceKind::Hole),
        }
        self.follow(&line.draft.text);
    }

    fn invent(&mut self, indent: usize, text: &str, source: Span) {
        let line = format!("{}{text}\n", " ".repeat(indent));
        self.draft.push(&line, source, PieceKind::Hole);
        self.follow(&line);
    }

    fn follow(&mut self, line: &str) {
        let mut indent = indent_of(line);
        let is_text = self.is_in_text && self.levels.last().is_some_and(|level| indent > level.indent);
        if is_text && !line.trim().is_empty() {
            self.text_indent.get_or_insert(indent);
        }
        if is_text || !is_significant(line) {
            return;
        }
        self.text_indent = None;
        if line.starts_with("---") {
            self.levels.clear();
            self.has_api_version = false;
        }
        self.has_api_version |= line.starts_with("apiVersion:");
        let mut rest = content(line);
        while let shape @ (Shape::Item | Shape::Entry) = Shape::of(rest) {
            let level = Level { indent, is_list: shape == Shape::Item };
            self.levels.truncate(self.levels.partition_point(|open| *open < level));
            self.levels.push(level);
            if !level.is_list || self.levels.len() > MAX_LEVELS {
                break;
            }
            let inner = rest[1..].trim_start();
            indent += rest.len() - inner.len();
            rest = inner;
        }
        let last_word = rest.rsplit(' ').next().unwrap_or_default();
        self.awaits_value = rest.is_empty() || rest.ends_with(':') || last_word.starts_with('&');
        self.is_in_text = last_word.starts_with(['|', '>']) && last_word.len() <= 3;
    }

    fn add_to(&mut self, level: Level, name: &str, source: Span, next: Option<&Line>) {
        if !level.is_list {
            return self.invent(level.indent, &format!("{name}:"), source);
        }
        self.invent(level.indent, &format!("- {name}"), source);
        // The hole may have begun the item that the next line goes on with.
        if next.is_some_and(|next| level_of(next).indent > level.indent) {
            self.invent(level.indent, &format!("- {name}:"), source);
        }
    }

    fn fill_gap(&mut self, column: usize, name: &str, source: Span, next: Option<&Line>) {
        let next = next.filter(|next| !next.draft.text.starts_with("---"));
        let (below, innermost) = (next.map(level_of), self.levels.last().copied());
        let child = next.filter(|_| below > innermost);
        let inside = innermost.map_or(0, |level| level.indent + 2);
        if self.is_in_text || self.awaits_value || innermost.is_none() {
            match child {
                Some(child) if self.is_in_text || shape_of(child) == Shape::Text => {
                    return self.invent(self.text_indent.unwrap_or(level_of(child).indent), name, source);
                }
                Some(child) => return self.add_to(level_of(child), name, source, next),
                None if self.is_in_text => self.invent(self.text_indent.unwrap_or(inside), name, source),
                None => self.invent(inside, name, source),
            }
            if column >= inside {
                return;
            }
        } else if let Some(child) = child.filter(|child| shape_of(child) != Shape::Text) {
            // Only the hole can have given the next line a parent.
            return self.add_to(innermost.unwrap_or(level_of(child)), name, source, next);
        }
        let mut reached: Vec<Level> = self.levels.iter().copied().filter(|&level| Some(level) >= below).collect();
        if column > 0 && reached.iter().any(|level| level.indent == column) {
            reached.retain(|level| level.indent == column);
        }
        for level in reached.into_iter().rev() {
            self.add_to(level, name, source, next);
        }
        if self.has_api_version && next.is_some_and(|next| next.draft.text.starts_with("apiVersion:")) {
            self.invent(0, "---", source);
        }
    }
}

/// Deeper than any manifest; it bounds the work on a line of dashes.
const MAX_LEVELS: usize = 40;

//! Writes a template's parts as lines, with a hole for each block that is not taken.

use std::cmp::Reverse;
use std::ops::Range;

use super::layout::{self, Shape};
use super::parts::{Block, Branch, Hole, Part};
use crate::source::{Draft, FileId, HOLE, PieceKind, Span};

#[derive(Default)]
pub struct Line {
    /// Without the line end.
    pub draft: Draft,
    /// The line feed, when the template has it.
    pub end: Option<Span>,
    /// The line stands for those of a block, which have this shape.
    pub stands_for: Option<Shape>,
}

pub struct Writer<'a> {
    file: FileId,
    text: &'a str,
    /// The branches to take, with those around them.
    taken: &'a [Range<usize>],
    /// A value that starts with `\"` shows that the text passes through a shell, which eats bare quotes.
    is_shell_quoted: bool,
    lines: Vec<Line>,
    line: Line,
}

impl<'a> Writer<'a> {
    pub fn lines(file: FileId, text: &'a str, parts: &[Part], taken: &'a [Range<usize>]) -> Vec<Line> {
        let escapes =
            |line: &str| line.split_once(": \\\"").is_some_and(|(key, _)| !key.contains(['"', '\'', ':', '=']));
        let is_shell_quoted = text.lines().any(escapes);
        let mut writer = Self { file, text, taken, is_shell_quoted, lines: Vec::new(), line: Line::default() };
        writer.parts(parts);
        writer.lines.push(writer.line);
        writer.lines
    }

    fn parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Text(range) => self.text(range.clone()),
                Part::Hole(hole) => self.hole(hole),
                Part::Block(block) if block.holds_documents() => self.documents(block),
                Part::Block(block) => {
                    let holds = |branch: &&Branch| {
                        self.taken
                            .iter()
                            .any(|taken| branch.range.start <= taken.start && taken.end <= branch.range.end)
                    };
                    let taken = block.branches.iter().find(holds);
                    let Some(branch) = taken else {
                        self.outline(block, &block.hole);
                        continue;
                    };
                    self.parts(&branch.parts);
                    // A loop may go round again. An edit of its text shows in the turn that was just written.
                    if block.is_loop {
                        self.outline(block, &Hole { name: block.head.clone(), ..block.hole.clone() });
                    }
                }
            }
        }
    }

    fn text(&mut self, range: Range<usize>) {
        let (mut start, is_shell_quoted) = (range.start, self.is_shell_quoted);
        for line in self.text[range].split_inclusive('\n') {
            let content = line.trim_end_matches(['\n', '\r']);
            let mut at = start;
            for run in content.split_inclusive(|c| c == '"' && is_shell_quoted) {
                let kept = if is_shell_quoted { run.trim_end_matches('"') } else { run };
                let escaped = kept.strip_suffix('\\').filter(|_| kept.len() < run.len());
                self.copy(at..at + escaped.unwrap_or(kept).len());
                at += run.len();
                if escaped.is_some() {
                    self.copy(at - 1..at);
                }
            }
            start += line.len();
            if line.ends_with('\n') {
                self.line.end = Some(Span::new(self.file, start - 1..start));
                self.break_line();
            }
        }
    }

    fn copy(&mut self, range: Range<usize>) {
        self.line.draft.push(&self.text[range.clone()], Span::new(self.file, range), PieceKind::Literal);
    }

    fn invent(&mut self, text: &str, hole: &Hole) {
        let written = &self.text[hole.range.clone()];
        let start = hole.range.end - written.trim_start().len();
        self.line.draft.push(text, Span::new(self.file, start..start + written.trim().len()), PieceKind::Hole);
    }

    fn break_line(&mut self) {
        self.lines.push(std::mem::take(&mut self.line));
    }

    fn is_line_blank(&self) -> bool {
        self.line.draft.text.trim_start().is_empty()
    }

    fn hole(&mut self, hole: &Hole) {
        if hole.indentation.starts_with('\n') {
            self.break_line();
        } else if self.is_line_blank() {
            self.join_previous_value(hole);
        }
        let blanks = if self.is_line_blank() { hole.indentation.trim_start_matches('\n') } else { "" };
        self.invent(&format!("{blanks}{0}{1}{0}", hole.quote, hole.name), hole);
    }

    /// A tag that trims the line break before it may lengthen the value there.
    fn join_previous_value(&mut self, hole: &Hole) {
        let trims = self.text[hole.range.clone()].starts_with("{{-");
        let is_open = |line: &&mut Line| line.draft.text.ends_with(|c: char| c.is_alphanumeric() || "./".contains(c));
        if let Some(previous) = self.lines.last_mut().filter(is_open).filter(|_| trims) {
            previous.draft.push(&hole.name, Span::new(self.file, hole.range.clone()), PieceKind::Hole);
        }
    }

    /// Every branch is written once, as documents of its own.
    fn documents(&mut self, block: &Block) {
        for branch in &block.branches {
            let first = branch.flat.lines().find(|line| line.starts_with("---") || line.starts_with("apiVersion:"));
            if !self.is_line_blank() {
                self.break_line();
            }
            self.line = Line::default();
            if first.is_some_and(|line| !line.starts_with("---")) {
                self.invent("---", &block.hole);
                self.break_line();
            }
            self.parts(&branch.parts);
        }
    }

    /// Writes a hole in each value, list and map that the block may add to.
    fn outline(&mut self, block: &Block, hole: &Hole) {
        let starts_line = self.is_line_blank();
        let margin = if starts_line { self.line.draft.text.clone() } else { String::new() };
        let (mut places, mut is_inline) = (Vec::new(), false);
        for branch in &block.branches {
            let (first, rest) = branch.flat.split_once('\n').unwrap_or((&branch.flat, ""));
            is_inline |= !starts_line && !first.trim().is_empty();
            let first = if starts_line { format!("{margin}{first}") } else { String::new() };
            places.extend(outermost(std::iter::once(first.as_str()).chain(rest.lines())));
        }
        places.sort_by_key(|&(indent, shape)| (Reverse(indent), shape));
        places.dedup();
        let last_line = block.branches.iter().find_map(|branch| Some(branch.flat.rsplit_once('\n')?.1));
        if last_line.is_none() && starts_line && matches!(places[..], [(_, Shape::Text | Shape::Gap)]) {
            return self.hole(hole);
        }
        if is_inline {
            self.invent(&hole.name, hole);
        }
        if last_line.is_none() && places.is_empty() {
            return;
        }
        for (indent, shape) in places {
            self.break_line();
            self.invent(&format!("{}{}", " ".repeat(indent), hole.name), hole);
            self.line.stands_for = Some(shape);
        }
        self.break_line();
        if let Some(blanks) = last_line.filter(|blanks| !blanks.is_empty() && blanks.trim().is_empty()) {
            self.invent(blanks, hole);
        }
    }
}

/// The indentation and shape of the lines that are not below an earlier one.
fn outermost<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(usize, Shape)> {
    let mut places = Vec::new();
    let mut parent = None;
    for line in lines.filter(|line| layout::is_significant(line)).take_while(|line| !line.starts_with("---")) {
        let indent = layout::indent_of(line);
        let is_gap = line.trim_start().starts_with(HOLE) && Shape::of(line) == Shape::Text;
        let shape = if is_gap { Shape::Gap } else { Shape::of(line) };
        let is_below = parent.is_some_and(|(above, above_shape)| {
            // A hole at the margin is indented by what fills it.
            indent > above || (indent == above && above_shape == Shape::Entry) || (is_gap && indent == 0)
        });
        if !is_below {
            places.push((indent, shape));
            parent = if is_gap { parent } else { Some((indent, shape)) };
        }
    }
    places
}

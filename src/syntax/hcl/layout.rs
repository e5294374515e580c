//! The white space of templates: strip markers, and the margin of a `<<-` heredoc.

use hcl_edit::template::{Element, HeredocTemplate};

use super::native::markers;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Outside quotes, a strip marker reaches no further than the nearest line.
    is_by_line: bool,
    /// The margin that the parser took off, which it does only outside directives.
    removed: usize,
    /// The margin that Terraform takes off, after stripping.
    margin: usize,
    is_outermost: bool,
}

impl Layout {
    pub const FILE: Self = Self { is_by_line: true, removed: 0, margin: 0, is_outermost: true };
    pub const QUOTED: Self = Self { is_by_line: false, ..Self::FILE };

    pub fn of(heredoc: &HeredocTemplate) -> Self {
        let removed = heredoc.indent().unwrap_or(0);
        // A line that starts with `%{~` loses its indentation, and so leaves no common margin.
        let is_flush = |element: &Element| {
            let (opening, closing) = markers(element);
            matches!(element, Element::Directive(_)) && (opening.strip_start() || closing.strip_start())
        };
        Self { removed, margin: if heredoc.template.iter().any(is_flush) { 0 } else { removed }, ..Self::FILE }
    }

    pub fn inside_directive(self) -> Self {
        Self { removed: 0, is_outermost: false, ..self }
    }

    /// `is_first` says that nothing comes before `text` in its template.
    pub fn literal(self, text: &str, is_first: bool, strips_start: bool, strips_end: bool) -> String {
        if self.removed == 0 && self.margin == 0 && !strips_start && !strips_end {
            return text.to_owned();
        }
        let mut lines: Vec<&str> = text.split_inclusive(|character| self.is_by_line && character == '\n').collect();
        // An indented directive follows an empty last line, whose margin is gone.
        if self.removed > 0 && strips_end && text.ends_with('\n') {
            lines.push("");
        }
        let (mut result, mut follows_break) = (String::new(), is_first && self.is_outermost);
        for (index, line) in lines.iter().enumerate() {
            let was_indented = (index > 0 || is_first) && *line != "\n";
            let written = " ".repeat(if was_indented { self.removed } else { 0 }) + line;
            let line = if strips_start && index == 0 { written.trim_start() } else { &written };
            let line = if strips_end && index + 1 == lines.len() { line.trim_end() } else { line };
            let indentation = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            result += &line[if follows_break { indentation.min(self.margin) } else { 0 }..];
            follows_break = line.ends_with('\n');
        }
        result
    }
}

//! Draws the source lines of one finding, made safe for miette and for a terminal.
//!
//! Only labelled lines are shown, with their secrets masked. Long lines are clipped, because miette
//! panics on a label far into one.

use miette::{GraphicalReportHandler, GraphicalTheme};
use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Terminal;
use crate::lint::{MASK, Secrets};
use crate::source::{Sources, Span};
use crate::text;

/// How many bytes are shown before a label, and how many from its start.
const BEFORE: usize = 100;
const AFTER: usize = 160;
/// Nobody reads more, and laying them out takes quadratic time.
const MOST_LABELS: usize = 50;

/// The labelled lines of one file, the first label's first.
type Excerpt = Vec<Line>;

#[derive(Debug, thiserror::Error)]
#[error("")]
struct Line {
    name: String,
    /// Counted from 0, as miette does.
    number: usize,
    /// The column, from 0, of the first label.
    column: usize,
    /// The part of the file that is shown.
    window: Span,
    is_clipped: bool,
    text: String,
    labels: Vec<LabeledSpan>,
}

/// A box for each file. The first label is the primary one.
pub fn draw(labels: &[(Span, Option<&str>)], secrets: &Secrets, sources: &Sources, terminal: Terminal) -> String {
    excerpts(labels, secrets, sources).iter().flat_map(|it| joined(it, terminal)).map(|row| row + "\n").collect()
}

fn excerpts(labels: &[(Span, Option<&str>)], secrets: &Secrets, sources: &Sources) -> Vec<Excerpt> {
    let mut lines: Vec<Line> = Vec::new();
    for (span, label) in text::distinct(labels.iter().copied().take(MOST_LABELS)) {
        let start = Span { end: span.start, ..span };
        let index = lines.iter().position(|line| line.window.contains(start)).unwrap_or_else(|| {
            lines.push(Line::around(span, secrets, sources));
            lines.len() - 1
        });
        let line = &mut lines[index];
        let shown_up_to = |end: u32| {
            let before = Span { end: end.clamp(line.window.start, line.window.end), ..line.window };
            shown(before, line.is_clipped, secrets, sources).len()
        };
        // A label that starts inside a secret underlines its whole mask.
        let start = secrets.within(start).first().map_or(span.start, |secret| secret.start);
        let range = shown_up_to(start)..shown_up_to(span.end);
        line.labels.push(LabeledSpan::new_with_span(label.map(text::inert), range));
    }
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for line in lines {
        match excerpts.iter_mut().find(|excerpt| excerpt[0].name == line.name) {
            Some(excerpt) => excerpt.push(line),
            None => excerpts.push(vec![line]),
        }
    }
    excerpts
}

fn shown(part: Span, is_clipped: bool, secrets: &Secrets, sources: &Sources) -> String {
    let (mut masked, mut rest) = (String::new(), part);
    for secret in secrets.within(part).iter().filter(|secret| part.start < part.end && secret.start < part.end) {
        masked.extend([sources.text(Span { end: secret.start, ..rest }), MASK]);
        rest.start = secret.end;
    }
    let visible =
        masked.chars().chain(sources.text(rest).chars()).map(|c| if c == '\t' { c } else { text::visible(c) });
    is_clipped.then_some('…').into_iter().chain(visible).collect()
}

/// The boxes of one file's lines as one box, under the first label's heading. `⋮` stands for the lines between.
fn joined(excerpt: &Excerpt, terminal: Terminal) -> Vec<String> {
    let digits = |line: &Line| (line.number + 1).to_string().len();
    let gutter = excerpt.iter().map(digits).max().unwrap_or(0);
    let (mut bodies, mut frame) = (Vec::new(), None);
    for line in excerpt {
        let rows: Vec<String> =
            boxed(line, terminal).iter().map(|row| " ".repeat(gutter - digits(line)) + row).collect();
        if let [top, body @ .., bottom] = &rows[..] {
            frame.get_or_insert_with(|| (top.clone(), bottom.clone()));
            bodies.push((line.number, body.to_vec()));
        }
    }
    let Some((top, bottom)) = frame else { return Vec::new() };
    bodies.sort_by_key(|&(number, _)| number);
    let (mut rows, mut previous) = (vec![top], None);
    for (number, body) in bodies {
        if previous.replace(number).is_some_and(|previous| number > previous + 1) {
            rows.push(format!(" {:gutter$} ⋮", ""));
        }
        rows.extend(body);
    }
    rows.push(bottom);
    rows
}

/// miette's box, without the heading that it puts above it.
fn boxed(line: &Line, terminal: Terminal) -> Vec<String> {
    let theme = if terminal.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_links(false);
    let _ = handler.render_report(&mut text, line);
    text.lines().skip_while(|row| !row.contains('╭')).map(|row| row.trim_end().to_owned()).collect()
}

impl Line {
    fn around(span: Span, secrets: &Secrets, sources: &Sources) -> Self {
        let file = &sources[span.file];
        let position = file.position(span.start);
        let (line, start) = (file.line_range(position.line), span.start as usize);
        let from = file.text.floor_char_boundary(start.saturating_sub(BEFORE).max(line.start));
        let to = file.text.floor_char_boundary((start + AFTER).min(line.end)).max(from);
        let (is_clipped, window) = (from > line.start, Span::new(span.file, from..to));
        let text = shown(window, is_clipped, secrets, sources) + if to < line.end { "…\n" } else { "\n" };
        let name = text::inert(&sources.title(span.file));
        Self {
            name,
            number: position.line - 1,
            column: position.column - 1,
            window,
            is_clipped,
            text,
            labels: Vec::new(),
        }
    }
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (name, whole) = (self.name.clone(), SourceSpan::from(0..self.text.len()));
        Ok(Box::new(MietteSpanContents::new_named(name, self.text.as_bytes(), whole, self.number, self.column, 1)))
    }
}

impl miette::Diagnostic for Line {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

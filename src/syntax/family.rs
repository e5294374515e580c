//! Tells the YAML files of one tool from all others, and its plain manifests from its templates.

use std::ops::Range;

use super::placeholder::{self, Sketch, Template};
use super::{Node, Style, SyntaxError, yaml};
use crate::source::{Encoding, FileId, SourceFile, Sources, Span};

pub struct Family {
    /// What an `apiVersion` starts with, such as `eksctl.io/`.
    pub groups: &'static [&'static str],
    /// Fields that hold scripts or other programs' files, where template syntax is only text.
    pub embedded_text: &'static [&'static str],
}

/// A file's documents. A plain manifest is a template with no holes and no branches.
pub struct Reading {
    pub content: Template,
    pub is_template: bool,
}

impl Family {
    /// A quick test for an `apiVersion` in one of the groups.
    pub fn is_mentioned(&self, text: &str) -> bool {
        self.api_version_lines(text).next().is_some()
    }

    /// What precedes `apiVersion` on each line that names one of the groups.
    fn api_version_lines<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        memchr::memchr_iter(b'V', text.as_bytes()).filter_map(|at| {
            let before = text[..at].strip_suffix("api")?;
            let value = text[at..]
                .strip_prefix("Version")?
                .trim_start_matches(['"', '\'', ':', ' ', '\u{a0}', '\t', '\r', '\n']);
            self.groups.iter().any(|group| value.starts_with(group)).then_some(before)
        })
    }

    /// Reads an ordinary YAML stream. `None` when the file is something else; else the caller picks its documents.
    pub fn read(&self, file: FileId, sources: &Sources) -> Option<Reading> {
        let source = &sources[file];
        if !self.is_mentioned(&source.text) {
            return None;
        }
        let yaml::Stream { documents, comments, error } = yaml::parse(file, &source.text, 0..source.text.len());
        if error.is_some() && !self.opens_like_a_manifest(&source.text) {
            return None;
        }
        let mut embedded = Vec::new();
        documents.iter().for_each(|document| self.collect_embedded_text(&document.root, source, &mut embedded));
        if has_placeholder(&source.text, &embedded, error.is_none()) {
            return Some(Reading { content: Template::read(file, sources), is_template: true });
        }
        let errors = error.into_iter().chain(invalid_byte(file, source)).collect();
        let main = Sketch { documents, comments, errors, is_partial: false };
        Some(Reading { content: Template { main, branches: Vec::new(), optional: Vec::new() }, is_template: false })
    }

    /// Tells a broken manifest from prose or a script that quotes one.
    pub fn opens_like_a_manifest(&self, text: &str) -> bool {
        let first = text.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let first = first.unwrap_or_default().trim_start();
        let is_key = |word: &str| word.trim_matches(['"', '\'']).chars().all(|c| c.is_ascii_alphanumeric());
        let starts_yaml = first.starts_with(['{', '%', '$']) || first.starts_with("---");
        let is_top_level = |before: &str| {
            let before = before.trim_end_matches(['"', '\'']);
            before.is_empty() || before.ends_with('\n') || (first.starts_with('{') && !first.starts_with("{{"))
        };
        !text.starts_with("#!")
            && !self.api_version_lines(text).next().is_some_and(|before| before.contains('\0'))
            && (starts_yaml || first.split_once(':').is_some_and(|(key, _)| is_key(key)))
            && self.api_version_lines(text).any(is_top_level)
    }

    pub fn collect_embedded_text(&self, root: &Node, source: &SourceFile, spans: &mut Vec<Span>) {
        if placeholder::marks(source.text.get(root.span.range()).unwrap_or_default()).next().is_none() {
            return;
        }
        root.walk(&mut |node| {
            spans.extend((node.style == Style::Block).then_some(node.span));
            let embedded = node.entries().iter().filter(|entry| self.embedded_text.contains(&entry.key.as_str()));
            spans.extend(embedded.map(|entry| entry.value.span));
        });
    }
}

pub fn invalid_byte(file: FileId, source: &SourceFile) -> Option<SyntaxError> {
    let Encoding::Invalid { at } = source.encoding else { return None };
    let span = Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8());
    Some(SyntaxError::new("this byte is not UTF-8", span))
}

/// Whether template syntax stands outside comments and embedded text.
pub fn has_placeholder(text: &str, embedded: &[Span], is_parsed: bool) -> bool {
    let mut embedded = embedded.to_vec();
    embedded.sort_unstable_by_key(|span| span.start);
    let (mut embedded, mut embedded_end) = (embedded.into_iter().peekable(), 0);
    let mut line = Line::default();
    placeholder::marks(text).any(|at| {
        while let Some(span) = embedded.next_if(|span| span.range().start <= at) {
            embedded_end = embedded_end.max(span.range().end);
        }
        if at < embedded_end {
            return false;
        }
        if !line.range.contains(&at) {
            line = Line::around(at, text);
        }
        // Without a tree, a bare `$NAME` is more likely part of a script than a placeholder.
        let rest = &text[at..line.range.end];
        let is_alone = at == line.code_start && !rest.trim_end().contains([' ', '/']);
        let is_bare =
            rest.starts_with('$') && !rest.starts_with("${") || rest.starts_with("<<") && line.last_close < at;
        at < line.comment_start && (is_parsed || is_alone || !is_bare)
    })
}

/// Offsets in the text, found once for all the marks of a line.
#[derive(Default)]
struct Line {
    range: Range<usize>,
    code_start: usize,
    comment_start: usize,
    /// Of the last `>>`, or 0.
    last_close: usize,
}

impl Line {
    fn around(at: usize, text: &str) -> Self {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].split('\n').next().unwrap_or_default();
        let (end, code) = (start + line.len(), line.trim_start());
        let comment = if code.starts_with('#') { Some(0) } else { line.find(" #") };
        Self {
            range: start..end,
            code_start: end - code.len(),
            comment_start: comment.map_or(end, |at| start + at),
            last_close: line.rfind(">>").map_or(0, |at| start + at),
        }
    }
}

//! Tells the YAML files of one tool from all others, and its plain manifests from its templates.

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
            let value = text[at..].strip_prefix("Version")?.trim_start_matches(['"', '\'', ':', ' ', '\t', '\r', '\n']);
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
            && !text.contains('\0')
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
    placeholder::marks(text).any(|at| {
        let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        let in_comment = line.trim_start().starts_with('#') || line.contains(" #");
        // Without a tree, a bare `$NAME` is more likely part of a script than a placeholder.
        let rest = text[at..].lines().next().unwrap_or_default();
        let is_alone = line.trim().is_empty() && !rest.trim_end().contains([' ', '/']);
        let is_bare =
            rest.starts_with('$') && !rest.starts_with("${") || rest.starts_with("<<") && !rest.contains(">>");
        let is_weak = !is_parsed && !is_alone && is_bare;
        !in_comment && !is_weak && !embedded.iter().any(|span| span.range().contains(&at))
    })
}

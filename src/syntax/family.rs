//! Tells the YAML files of one tool from all others, and its plain manifests from its templates.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::placeholder::{self, Template, TemplateReading};
use super::{Field, Node, Style, SyntaxError, yaml};
use crate::source::{Encoding, FileId, Snapshot, SourceFile, Sources, Span, is_yaml};
use crate::text::code;

/// How many comments, anchors and tags may stand between a key and its value, and how long each may be.
const MAX_PRELUDES: usize = 16;
const MAX_PRELUDE_BYTES: usize = 400;
const MARKER_LENGTH: usize = 7;

static API_VERSION: LazyLock<Finder> = LazyLock::new(|| Finder::new("apiVersion"));
static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("kind"));

pub struct Family {
    /// What an `apiVersion` has before its slash, such as `eksctl.io`.
    pub groups: &'static [&'static str],
    /// The kinds that bear on node groups, each with words that tell it from other tools' kinds of that name.
    pub kinds: &'static [(&'static str, &'static [&'static str])],
    /// Fields that hold scripts or other programs' files, where template syntax is only text.
    pub embedded_text: &'static [&'static str],
}

/// A file's documents. A plain manifest is a template with no holes and no branches.
pub struct Reading {
    pub content: Template,
    pub is_template: bool,
}

impl Family {
    /// A quick test for an `apiVersion` in one of the groups, or else for a kind that has lost it.
    pub fn is_mentioned(&self, text: &str) -> bool {
        self.api_version_lines(text).next().is_some() || self.has_top_level_kind(text)
    }

    /// What precedes `apiVersion` on each line that names one of the groups.
    fn api_version_lines<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let is_in = |value: &str, group: &str| {
            value.strip_prefix(group).is_some_and(|rest| rest.starts_with('/') || rest.starts_with("\\/"))
        };
        let lines = values_of(&API_VERSION, text);
        lines.filter(move |(_, value)| self.groups.iter().any(|group| is_in(value, group))).map(|(before, _)| before)
    }

    /// What precedes `kind` on each line that names one of the kinds, with that kind's marks.
    fn kind_lines<'a>(&self, text: &'a str) -> impl Iterator<Item = (&'a str, &'static [&'static str])> {
        values_of(&KIND, text).filter_map(|(before, value)| {
            let word = value.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
            self.kinds.iter().find(|(kind, _)| *kind == word).map(|&(_, marks)| (before, marks))
        })
    }

    fn has_top_level_kind(&self, text: &str) -> bool {
        let mut top_level = self.kind_lines(text).filter(|(before, _)| before.is_empty() || before.ends_with('\n'));
        // Each kind's marks are looked for once, however many documents there are.
        let mut tried = HashSet::new();
        top_level.any(|(_, marks)| tried.insert(marks) && marks.iter().any(|mark| text.contains(mark)))
    }

    /// Reads an ordinary YAML stream. `None` when the file is something else; else the caller picks its documents.
    pub fn read(&self, file: FileId, sources: &Sources) -> Option<Reading> {
        let source = &sources[file];
        if !self.is_mentioned(&source.text) {
            return None;
        }
        let plain = |main| Reading {
            content: Template { main, branches: Vec::new(), optional: Vec::new() },
            is_template: false,
        };
        let unread = |error| plain(TemplateReading { errors: vec![error], ..TemplateReading::default() });
        if let Some(conflict) = self.conflict(file, source) {
            return Some(unread(conflict));
        }
        let yaml::Stream { documents, comments, error, refusal } =
            yaml::parse(file, &source.text, 0..source.text.len());
        if error.is_some() && !self.opens_like_a_manifest(&source.text) {
            return self.behind_other_text(file, source).map(unread);
        }
        let mut embedded = Vec::new();
        documents.iter().for_each(|document| self.collect_embedded_text(&document.root, source, &mut embedded));
        if has_placeholder(&source.text, &embedded, error.is_none()) {
            return Some(Reading { content: Template::read(file, sources), is_template: true });
        }
        let errors = error.or(refusal).into_iter().chain(invalid_byte(file, source)).collect();
        Some(plain(TemplateReading { documents, comments, errors, is_partial: false }))
    }

    /// Tells a broken manifest from prose or a script that quotes one.
    pub fn opens_like_a_manifest(&self, text: &str) -> bool {
        let is_content =
            |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#') && !is_conflict_marker(line);
        let line = text.lines().find(is_content).unwrap_or_default();
        let first = line.trim_start();
        let is_key = |word: &str| word.trim_matches(['"', '\'']).chars().all(|c| c.is_ascii_alphanumeric());
        let starts_yaml = first.starts_with(['{', '%', '$']) || first.starts_with("---");
        // A manifest may be indented as a whole.
        let top = text.lines().filter(is_content).find(|line| !line.starts_with("---")).unwrap_or_default();
        let margin = &top[..top.len() - top.trim_start().len()];
        let is_top_level = |before: &str| {
            let before = before.trim_end_matches(['"', '\'']);
            let before = before.strip_suffix(margin).unwrap_or(before);
            before.is_empty() || before.ends_with('\n') || (first.starts_with('{') && !first.starts_with("{{"))
        };
        !text.starts_with("#!")
            && !self.api_version_lines(text).next().is_some_and(|before| before.contains('\0'))
            && (starts_yaml || first.split_once(':').is_some_and(|(key, _)| is_key(key)))
            && (self.api_version_lines(text).any(is_top_level) || self.has_top_level_kind(text))
    }

    /// Markers may happen to parse, and in a template they would pass for text that only its values can mend.
    pub fn conflict(&self, file: FileId, source: &SourceFile) -> Option<SyntaxError> {
        let text = &source.text;
        let mut runs =
            memchr::memchr2_iter(b'<', b'>', text.as_bytes()).filter(|&at| at == 0 || text[..at].ends_with('\n'));
        let at = runs.find(|&at| is_conflict_marker(&text[at..]))?;
        let error = SyntaxError::new("it has an unresolved merge conflict", Span::new(file, at..at + MARKER_LENGTH));
        self.opens_like_a_manifest(text).then_some(error)
    }

    /// For a file that does not parse and opens like something else. Named as YAML, it may be a manifest all the same.
    pub fn behind_other_text(&self, file: FileId, source: &SourceFile) -> Option<SyntaxError> {
        let has_manifest = self.api_version_lines(&source.text).any(|before| before.ends_with('\n'));
        let reason = "it is not YAML, though it has a manifest's `apiVersion`; remove the text around the manifest";
        (is_yaml(&source.path) && has_manifest && !source.text.contains('\0'))
            .then(|| SyntaxError::limit(reason.to_owned(), Span::new(file, 0..0)))
    }

    /// Why a document that looks like one of the kinds is not read: its `apiVersion` does not say that it is one.
    pub fn unrecognised(&self, root: &Node, sources: &Sources) -> Option<SyntaxError> {
        let [version, kind] = ["apiVersion", "kind"].map(|key| Field::new(root).child(key));
        if version.str().and_then(|text| text.split_once('/')).is_some_and(|(group, _)| self.groups.contains(&group)) {
            return None;
        }
        let is_headless = version.is_absent() && kind.is_absent() && Field::new(root).get("metadata.name").is_set();
        let mut kinds = self.kinds.iter().filter(|(name, _)| is_headless || kind.str() == Some(name));
        let (name, _) = kinds.find(|(_, marks)| marks.iter().any(|mark| sources.text(root.span).contains(mark)))?;
        let cause = match version.str() {
            _ if version.is_unknown() => {
                "the template's values decide its `apiVersion`; check the rendered file".into()
            }
            Some(other) => format!("its `apiVersion` is {}", code(other)),
            None => "it has no `apiVersion`".to_owned(),
        };
        Some(SyntaxError::limit(format!("what looks like a {name} is not checked: {cause}"), kind.span()))
    }

    /// The files that hold a manifest in the `other` revision and none that is `recognised` in `snapshot`, where they
    /// were neither deleted, nor emptied, nor left to other objects. They may hold the same groups still.
    pub fn recognised_only_in(
        &self,
        other: impl Iterator<Item = FileId>,
        recognised: impl Iterator<Item = FileId>,
        snapshot: &Snapshot,
        sources: &Sources,
    ) -> Vec<SyntaxError> {
        let recognised: HashSet<_> = recognised.map(|file| sources[file].path.as_os_str()).collect();
        let reason = |known: &SourceFile| {
            let file = match snapshot.revision.read(&known.path) {
                Ok(file) => file.filter(|file| file.text != known.text && !self.holds_no_object(&file.text))?,
                Err(_) => SourceFile::new(known.path.clone(), Vec::new()),
            };
            let reason =
                "it is recognised as a manifest only before the edit or only after it, so the edit is not compared";
            Some(SyntaxError::limit(reason.to_owned(), Span::new(sources.add(file), 0..0)))
        };
        other
            .map(|file| &sources[file])
            .filter(|file| !recognised.contains(file.path.as_os_str()))
            .filter_map(reason)
            .collect()
    }

    fn holds_no_object(&self, text: &str) -> bool {
        let is_blank = |line: &str| line.is_empty() || line == "---" || line.starts_with('#');
        let code: Vec<_> = text.lines().map(str::trim).filter(|line| !is_blank(line)).collect();
        let code = code.join("\n");
        let has_others = [&API_VERSION, &KIND].iter().all(|key| values_of(key, &code).next().is_some());
        code.is_empty() || (has_others && self.kind_lines(&code).next().is_none())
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

/// For each `key`, the text before it and the text from its value on, past any quote, comment, anchor or tag.
fn values_of<'a>(key: &'static Finder, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    key.find_iter(text.as_bytes()).map(move |at| {
        let mut value = &text[at + key.needle().len()..];
        for _ in 0..MAX_PRELUDES {
            value = value.trim_start_matches(['"', '\'', ':', ' ', '\u{a0}', '\t', '\r', '\n']);
            let ends: &[char] = match value.bytes().next() {
                Some(b'#') => &['\n'],
                Some(b'&' | b'!' | b'|' | b'>') => &[' ', '\n'],
                _ => break,
            };
            value = &value[value[..value.floor_char_boundary(MAX_PRELUDE_BYTES)].find(ends).unwrap_or(0)..];
        }
        (&text[..at], value)
    })
}

fn is_conflict_marker(line: &str) -> bool {
    let rest = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().find_map(|marker| line.strip_prefix(marker));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\r', '\n']))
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

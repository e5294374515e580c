//! YAML and JSON, read as `sigs.k8s.io/yaml` reads them: YAML 1.1 scalars, positional merge keys, and the last
//! of two equal keys winning. This is the only module that knows the parser crate.

mod builder;
mod mend;
mod refusal;
mod scalar;
mod simple;

use std::ops::Range;

use compact_str::CompactString;
use granit_parser::{ErrorKind, Event, Options, Parser, ScanError};

use super::{Node, SyntaxError};
use crate::source::{FileId, Span};
use builder::Builder;
use refusal::Refusals;
pub use scalar::{is_accidental_octal, resolve};

/// The deepest nesting read, aliases included.
const MAX_DEPTH: usize = 200;

/// The documents of a stream, as far as it could be read.
#[derive(Debug, Default)]
pub struct Stream {
    pub documents: Vec<Document>,
    /// The comments that mention iglint.
    pub comments: Vec<Span>,
    pub error: Option<SyntaxError>,
    /// The first text that is sound YAML, and so is in `documents`, but that Go's parser refuses.
    pub refusal: Option<SyntaxError>,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub root: Node,
    /// The `---` that opens the document, if there is one.
    pub marker: Option<Span>,
    pub duplicates: Vec<DuplicateKey>,
    /// The keys that a map has twice because of `<<`, which only a strict reader refuses.
    pub overrides: Vec<DuplicateKey>,
}

#[derive(Clone, Debug)]
pub struct DuplicateKey {
    pub key: CompactString,
    pub first: Span,
    pub second: Span,
    pub same_value: bool,
}

impl DuplicateKey {
    /// Whether it is a second `apiVersion` or `kind` of `root`. Two objects that lack a separator repeat every
    /// top-level key, which is one mistake.
    pub fn opens_second_object(&self, root: &Node) -> bool {
        matches!(&*self.key, "apiVersion" | "kind") && root.entries().iter().any(|entry| entry.key_span == self.second)
    }
}

/// Parses `text[range]`, giving spans in the whole of `text`.
pub fn parse(file: FileId, text: &str, range: Range<usize>) -> Stream {
    parse_part(file, text, range, &mut Expansion::default())
}

/// What the aliases of a file have stood for so far.
#[derive(Clone, Copy, Default)]
pub struct Expansion(usize);

/// The same for one of several parts of a file, which share the limit on aliases.
pub fn parse_part(file: FileId, text: &str, range: Range<usize>, expansion: &mut Expansion) -> Stream {
    if !text[range.clone()].contains("iglint:")
        && let Some(documents) = simple::documents(file, text, range.clone())
    {
        return Stream { documents, ..Stream::default() };
    }
    let before = *expansion;
    let stream = lower(file, text, range.clone(), None, expansion);
    let is_refused = stream.error.as_ref().is_some_and(|error| !error.is_limit);
    let Some(mended) = is_refused.then(|| mend::mend(&text[range.clone()])).flatten() else { return stream };

    *expansion = before;
    let mut stream = lower(file, text, range.clone(), Some(&mended.text), expansion);
    let blanked = mended.comments.iter().map(|at| range.start + at.start..range.start + at.end);
    stream.comments.extend(blanked.filter(|at| text[at.clone()].contains("iglint:")).map(|at| Span::new(file, at)));
    stream.comments.sort_by_key(|comment| comment.start);
    if let Some(error) = stream.error.as_mut().filter(|_| !mended.is_complete) {
        *error = SyntaxError::limit(format!("it has too many YAML syntax errors: {}", error.message), error.span);
    }
    stream
}

fn events(text: &str) -> impl Iterator<Item = Result<(Event<'_>, granit_parser::Span), ScanError>> {
    let mut options = Options::default();
    options.emit_comments = text.contains("iglint:");
    options.max_buffered_comment_events = usize::MAX;
    // Go's parser adds no line feed to a block scalar that the input cuts short.
    options.block_scalar_eof_without_line_feed = true;
    options.bom_inside_document_as_content = true;
    Parser::new_from_str_with_options(text, options)
}

/// `mended` is read in the place of `text[range]`.
fn lower(file: FileId, text: &str, range: Range<usize>, mended: Option<&str>, expansion: &mut Expansion) -> Stream {
    let mut stream = Stream::default();
    let mut builder = Builder::new(text, &mut expansion.0);
    let mut marker = None;
    // Go's tools hand text that starts with a brace to a JSON parser.
    let is_yaml = !text[range.clone()].trim_start().starts_with('{');
    let mut refusals = is_yaml.then(|| Refusals::new(file, text, range.start));
    for parsed in events(mended.unwrap_or(&text[range.clone()])) {
        let step = parsed.map_err(|error| scan_error(&error, file, text, &range)).and_then(|(mut event, span)| {
            if let (Event::Scalar { value, .. }, Some(_)) = (&mut event, mended) {
                *value = value.replace(mend::APOSTROPHE, "'").into();
            }
            let (bytes, column) = (span.byte_range().unwrap_or(0..0), span.start.col());
            let span = Span::new(file, range.start + bytes.start..range.start + bytes.end);
            refusals.iter_mut().for_each(|refusals| refusals.push(&event, span, column));
            match event {
                Event::Comment { value, .. } if value.contains("iglint:") => stream.comments.push(span),
                Event::DocumentStart { explicit, .. } => marker = explicit.then_some(span),
                Event::DocumentEnd { .. } => stream.documents.extend(builder.finish(marker)),
                event => builder.push(event, span)?,
            }
            Ok(())
        });
        if let Err(error) = step {
            stream.error = Some(error);
            break;
        }
    }
    stream.refusal = refusals.and_then(|refusals| refusals.first);
    stream
}

fn scan_error(error: &ScanError, file: FileId, text: &str, range: &Range<usize>) -> SyntaxError {
    let offset = error.marker().byte_offset().map_or(range.end, |offset| range.start + offset);
    // An error at the very end is shown on the last thing written.
    let written = range.start + text[range.clone()].trim_end().len();
    let start = text.floor_char_boundary(offset.min(written.saturating_sub(1)).max(range.start));
    let span = Span::new(file, start..text.ceil_char_boundary(start + 1));
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(span),
        _ => SyntaxError::new(error.info(), span),
    }
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::limit(format!("nesting is deeper than the limit of {MAX_DEPTH} levels"), span)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;
    use crate::syntax::Field;

    fn read(text: &str) -> Stream {
        parse(Sources::with_text(text).1, text, 0..text.len())
    }

    #[test]
    fn a_merge_key_acts_where_it_stands() {
        let stream = read("a: &a {x: 1, y: 1}\nb: &b {x: 2, z: 2}\nc:\n  x: 0\n  <<: [*a, *b]\n  z: 3\n");
        let merged = Field::new(&stream.documents[0].root).get("c");
        assert_eq!(["x", "true", "z"].map(|key| merged.get(key).int()), [Some(1), Some(1), Some(3)]);
        assert!(stream.documents[0].duplicates.is_empty());
    }

    #[test]
    fn the_last_of_two_keys_wins() {
        let stream = read("a: 1\nb: 2\na: 3\n");
        assert_eq!(Field::new(&stream.documents[0].root).get("a").int(), Some(3));
        assert_eq!(stream.documents[0].duplicates[0].second.range(), 10..11);
    }

    #[test]
    fn holes_are_neither_present_nor_missing() {
        let stream = read(&"a: x?\nb: {?: 1, ?: 1}\nc: [1, ?]\nd: {<<: ?}\n".replace('?', "\u{F8FF}"));
        let root = Field::new(&stream.documents[0].root);
        for path in ["a", "b.x", "d.x"] {
            assert!(!root.get(path).is_set() && !root.get(path).is_absent(), "{path}");
        }
        assert!(root.get("e").is_absent() && !root.get("b").is_blank() && !root.get("c").is_known_in_full());
        assert_eq!(root.get("b").entries().count(), 0);
        assert!(stream.documents[0].duplicates.is_empty());
    }

    #[test]
    fn spans_end_with_the_value() {
        let text = "é:\n  b: \"x\"  # why\n  c: |\n    text\n\n# after\nd:\n";
        let stream = read(text);
        let map = &stream.documents[0].root.entries()[0].value;
        assert_eq!(&text[map.entries()[0].value.span.range()], "\"x\"");
        assert!(text[map.span.range()].ends_with("text"));
    }

    #[test]
    fn a_blank_block_keeps_its_line_feeds() {
        let stream = read("a: |+\n\nb: !!str\n");
        assert_eq!(
            ["a", "b"].map(|key| stream.documents[0].root.entry(key).unwrap().value.as_str()),
            [Some("\n"), Some("")]
        );
    }

    #[test]
    fn a_byte_order_mark_inside_a_document_is_text() {
        assert_eq!(read("a: \u{feff}b\n").documents[0].root.entries()[0].value.as_str(), Some("\u{feff}b"));
    }

    #[test]
    fn alias_expansion_is_bounded() {
        let mut text = String::from("l0: &l0 [x, x, x, x, x, x, x, x]\n");
        for level in 1..12 {
            text += &format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(8));
        }
        assert!(read(&text).error.unwrap().is_limit);
    }

    #[test]
    fn nesting_is_bounded() {
        assert!(read(&"[".repeat(100_000)).error.unwrap().is_limit);
    }

    #[test]
    fn only_real_comments_are_collected() {
        let text = "a: |\n  # iglint: no\nb: 1 # iglint: yes\n";
        let comments: Vec<_> = read(text).comments.iter().map(|span| &text[span.range()]).collect();
        assert_eq!(comments, ["# iglint: yes"]);
    }
}

//! A quick reading of the YAML that most manifests are written in: block maps and lists of one-line scalars.
//!
//! The full parser takes most of the time of a large run. This gives the same tree, or nothing: at any other syntax, and
//! at anything that could be a fault, the text is left to the full parser.

use std::ops::Range;

use super::{Document, scalar};
use crate::source::{FileId, Span};
use crate::syntax::{Entry, KeyHash, Node, Style, Value};

const MAX_DEPTH: usize = 32;
/// Repeated keys are looked for one by one.
const MAX_KEYS: usize = 128;
const MAX_KEY_BYTES: usize = 256;

pub fn documents(file: FileId, text: &str, range: Range<usize>) -> Option<Vec<Document>> {
    let is_printable = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n');
    // With no early exit, this is compiled to vector instructions.
    if !text[range.clone()].bytes().fold(true, |so_far, byte| so_far & is_printable(byte)) {
        return None;
    }
    let (text, at) = (&text[..range.end], range.start);
    let (entries, items) = (Vec::with_capacity(24), Vec::new());
    let mut reader = Reader { file, text, at, line_start: at, entries, items };
    reader.skip_to_content();
    let mut documents = Vec::new();
    while !reader.rest().is_empty() {
        let marker = reader.marker();
        if reader.column() != Some(0) {
            return None;
        }
        documents.push(Document { root: reader.map(0)?, marker, duplicates: Vec::new(), overrides: Vec::new() });
    }
    Some(documents)
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    /// Between two nodes, this is where the next starts.
    at: usize,
    line_start: usize,
    /// The children so far of every open collection.
    entries: Vec<Entry>,
    items: Vec<Node>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn rest_of_line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    fn skip_spaces(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| byte == b' ').count();
    }

    fn is_at_line_end(&self) -> bool {
        matches!(self.rest(), [] | [b'\n' | b'#', ..])
    }

    /// Past blanks, comments and line ends.
    fn skip_to_content(&mut self) {
        loop {
            self.skip_spaces();
            match self.rest() {
                [b'#', ..] => self.at += self.rest_of_line().len(),
                [b'\n', ..] => (self.at, self.line_start) = (self.at + 1, self.at + 1),
                _ => return,
            }
        }
    }

    /// `None` at the end of a document.
    fn column(&self) -> Option<usize> {
        let column = self.at - self.line_start;
        let is_end = self.rest().is_empty() || column == 0 && self.rest().starts_with(b"---\n");
        (!is_end).then_some(column)
    }

    fn marker(&mut self) -> Option<Span> {
        self.column().is_none().then(|| {
            let span = self.take(3);
            self.skip_to_content();
            span
        })
    }

    fn take(&mut self, length: usize) -> Span {
        self.at += length;
        Span::new(self.file, self.at - length..self.at)
    }

    fn is_at_item(&self) -> bool {
        matches!(self.rest(), [b'-', b' ', ..])
    }

    /// The length of the key here, if there is one.
    fn key_length(&self) -> Option<usize> {
        let rest = self.rest();
        let length =
            rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-'..=b'/' | b'_'))?;
        let is_key = rest[0].is_ascii_alphanumeric() && matches!(rest[length..], [b':', b' ' | b'\n', ..]);
        (is_key && length <= MAX_KEY_BYTES).then_some(length)
    }

    fn map(&mut self, depth: usize) -> Option<Node> {
        let (column, first) = (self.column().filter(|_| depth < MAX_DEPTH)?, self.entries.len());
        while self.column() >= Some(column) {
            let key_span = self.take(self.key_length().filter(|_| self.column() == Some(column))?);
            let Value::Str(key) = scalar::resolve(&self.text[key_span.range()]) else { return None };
            let (siblings, hash) = (&self.entries[first..], KeyHash::of(&key));
            if siblings.len() == MAX_KEYS || siblings.iter().any(|entry| entry.hash() == hash && entry.key == key) {
                return None;
            }
            self.at += 1;
            self.skip_spaces();
            let value = if self.is_at_line_end() { self.block(column, depth + 1)? } else { self.scalar()? };
            self.entries.push(Entry::new(key, key_span, value));
        }
        let span = self.entries.get(first)?.key_span.to(self.entries.last()?.value.span);
        Some(Node::new(Value::Map(self.entries.drain(first..).collect()), span))
    }

    /// What lies below a key that stands at `margin`.
    fn block(&mut self, margin: usize, depth: usize) -> Option<Node> {
        self.skip_to_content();
        let column = self.column()?;
        match self.is_at_item() {
            true if column >= margin => self.list(column, column == margin, depth),
            false if column > margin => self.map(depth),
            _ => None,
        }
    }

    fn list(&mut self, column: usize, is_under_its_key: bool, depth: usize) -> Option<Node> {
        let (dash, first) = (self.take(0), self.items.len());
        while self.column() == Some(column) && self.is_at_item() {
            self.at += 1;
            self.skip_spaces();
            let item = if self.key_length().is_some() { self.map(depth + 1)? } else { self.scalar()? };
            self.items.push(item);
        }
        // The full parser starts a list that is not indented at its first item.
        let start = if is_under_its_key { self.items.get(first)?.span } else { dash };
        let span = start.to(self.items.last()?.span);
        Some(Node::new(Value::List(self.items.drain(first..).collect()), span))
    }

    /// If it continues on the next line, the map around it refuses that line as indented too far.
    fn scalar(&mut self) -> Option<Node> {
        let (line, text) = (self.rest_of_line(), &self.text[self.at..]);
        let (length, value, style) = match *line {
            [b'{', b'}', ..] => (2, Value::Map(Default::default()), Style::Plain),
            [b'[', b']', ..] => (2, Value::List(Default::default()), Style::Plain),
            [quote @ (b'"' | b'\''), ref inside @ ..] => {
                let end = memchr::memchr2(quote, b'\\', inside).filter(|&end| inside[end] == quote)?;
                (end + 2, Value::Str(text[1..=end].into()), Style::Quoted)
            }
            [b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'/', ..] => {
                let comment = memchr::memchr_iter(b'#', line).find(|&at| line[at - 1] == b' ');
                let word = line[..comment.unwrap_or(line.len())].trim_ascii_end();
                if memchr::memchr_iter(b':', word).any(|at| word.get(at + 1).is_none_or(|&next| next == b' ')) {
                    return None;
                }
                (word.len(), scalar::resolve(&text[..word.len()]), Style::Plain)
            }
            _ => return None,
        };
        let span = self.take(length);
        let is_apart = matches!(self.rest(), [] | [b' ' | b'\n', ..]);
        self.skip_spaces();
        let is_last = is_apart && self.is_at_line_end();
        self.skip_to_content();
        is_last.then_some(Node { value, span, style })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::{Expansion, lower};
    use crate::source::Sources;

    /// Says whether the quick reading took the text.
    fn assert_same_tree(text: &str) -> bool {
        let file = Sources::with_text(text).1;
        let Some(quick) = super::documents(file, text, 0..text.len()) else { return false };
        let full = lower(file, text, 0..text.len(), None, &mut Expansion::default());
        assert!(full.error.is_none() && full.refusal.is_none(), "{text:?}");
        assert_eq!(format!("{quick:?}"), format!("{:?}", full.documents), "{text:?}");
        true
    }

    #[test]
    fn reads_an_ordinary_manifest() {
        assert!(assert_same_tree(include_str!("../../../tests/cases/kops/base.yaml")));
        assert!(assert_same_tree("# a\n---\na:   # b\n  -   b: 'c'  # d\n      e: {}\n\n  - f#g h:i\nj: []"));
    }

    /// Mostly sound lines, so that a fair share of the texts is taken.
    fn line() -> impl Strategy<Value = String> {
        prop_oneof![
            8 => "(  ){0,2}(- )?[a-h]:( [a1]| 'a'| [{][}])?",
            2 => "(  ){0,2}- [a1]",
            2 => " {0,3}(- {1,2})?[ay1][-./]?:( {1,2}[a1'\"#][a1 :#'\"\\\\,{}\\[\\]&*?-]{0,5})?",
            1 => " {0,3}(|# a|---|--- |[.]{3}|-|- |- - a|a|a #)",
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(3000) })]

        #[test]
        fn gives_the_full_parsers_tree_or_nothing(lines in prop::collection::vec(line(), 0..4), end in "\n?") {
            for start in ["", "z:\n", "z:\n- w:\n", "z:\n  w: 1\n"] {
                assert_same_tree(&format!("{start}{}{end}", lines.join("\n")));
            }
        }
    }
}

//! Go's parser refuses some text that YAML 1.2 allows. This follows the events, and finds the first such place.

use granit_parser::{Event, ScalarStyle, StructureStyle};

use crate::source::{FileId, Span};
use crate::syntax::SyntaxError;

const TAB: &str = "there is a tab where YAML allows only spaces";

/// What the text since the last token follows.
#[derive(Clone, Copy)]
enum Last {
    /// A plain scalar reads on to the next token, and takes a tab from this column on.
    Plain {
        margin: usize,
    },
    /// The start of the text, or a block scalar.
    LineStart,
    Other,
}

pub struct Refusals<'a> {
    file: FileId,
    text: &'a str,
    last: Last,
    /// Where the last token ends.
    end: usize,
    /// The column of each open block collection.
    columns: Vec<usize>,
    brackets: usize,
    pub first: Option<SyntaxError>,
}

impl<'a> Refusals<'a> {
    pub fn new(file: FileId, text: &'a str, start: usize) -> Self {
        Self { file, text, last: Last::LineStart, end: start, columns: Vec::new(), brackets: 0, first: None }
    }

    pub fn push(&mut self, event: &Event, span: Span, column: usize) {
        match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if self.is_implied(value, span) => {}
            Event::Scalar { value, style, .. } => self.scalar(value, style, span),
            Event::Alias { .. } => {
                self.token(span, Last::Other);
                self.anchor(span.range().start);
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => match style {
                StructureStyle::Flow => {
                    self.token(span, Last::Other);
                    self.brackets += 1;
                }
                // The start of a list may lie past its dash.
                _ if matches!(event, Event::SequenceStart { .. }) => {
                    let line = self.text.get(..span.range().start).and_then(|text| text.rsplit('\n').next());
                    self.columns.push(line.unwrap_or_default().bytes().take_while(|&byte| byte == b' ').count());
                }
                _ => self.columns.push(column),
            },
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } if self.brackets > 0 => {
                if matches!(self.text.get(span.range()), Some("]" | "}")) {
                    self.token(span, Last::Other);
                }
                self.brackets -= 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => drop(self.columns.pop()),
            Event::StreamEnd { .. } => self.token(span, Last::Other),
            _ => {}
        }
    }

    /// A value that is left out has no text of its own.
    fn is_implied(&self, value: &str, span: Span) -> bool {
        value.is_empty() || (value == "~" && self.text.get(span.range()) != Some("~"))
    }

    fn refuse(&mut self, at: usize, message: &str) {
        let span = Span::new(self.file, at..self.text.ceil_char_boundary(at + 1));
        self.first.get_or_insert_with(|| SyntaxError::new(message, span));
    }

    fn scalar(&mut self, value: &str, style: &ScalarStyle, span: Span) {
        let (start, written) = (span.range().start, self.text.get(span.range()).unwrap_or_default());
        match style {
            ScalarStyle::Plain { .. } => {
                let margin = self.columns.last().map_or(0, |column| column + 1);
                self.token(span, Last::Plain { margin });
                self.margins(start, written, margin);
                if self.brackets > 0 && written.starts_with(':') {
                    self.refuse(start, "between brackets, a value that starts with `:` needs quotes");
                } else if self.brackets > 0
                    && let Some(at) = written.rfind('?').filter(|&at| at > 0)
                {
                    self.refuse(start + at, "between brackets, a value with `?` needs quotes");
                }
            }
            ScalarStyle::DoubleQuoted { .. } => {
                self.token(span, Last::Other);
                self.escapes(start, written);
            }
            ScalarStyle::SingleQuoted { .. } => self.token(span, Last::Other),
            _ => {
                self.block_start(value, span);
                self.token(span, Last::LineStart);
            }
        }
    }

    /// Checks each line but the first of the `text` at `start`, as far as the column `margin`.
    fn margins(&mut self, start: usize, text: &str, margin: usize) {
        for (end, _) in text.match_indices('\n') {
            let mut blanks = text[end + 1..].bytes().take(margin).take_while(|&byte| byte != b'\n');
            if let Some(column) = blanks.position(|byte| byte == b'\t') {
                self.refuse(start + end + 1 + column, TAB);
            }
        }
    }

    /// A block's first line sets its indentation, unless its header has a digit for that.
    fn block_start(&mut self, value: &str, span: Span) {
        if !value.trim_start_matches('\n').starts_with('\t') {
            return;
        }
        let written = self.text.get(self.end..span.range().end).unwrap_or_default();
        let Some((header, body)) = written.split_once(['|', '>']).and_then(|(_, rest)| rest.split_once('\n')) else {
            return;
        };
        let content = body.trim_start_matches([' ', '\r', '\n']);
        if content.starts_with('\t') && !header.contains(|c: char| c.is_ascii_digit()) {
            self.refuse(span.range().end - content.len(), TAB);
        }
    }

    fn escapes(&mut self, start: usize, quoted: &str) {
        let mut next = 0;
        for at in memchr::memchr_iter(b'\\', quoted.as_bytes()) {
            match &quoted.as_bytes()[at + 1..] {
                _ if at < next => continue,
                [b'/', ..] => self.refuse(start + at, "the escape `\\/` is allowed only in JSON"),
                [b'u', b'd' | b'D', b'8'..=b'f', ..] => {
                    self.refuse(start + at, "a surrogate pair escape is allowed only in JSON")
                }
                _ => {}
            }
            next = at + 2;
        }
    }

    /// Checks the name after the `&` or `*` at `at`.
    fn anchor(&mut self, at: usize) {
        let name = self.text.get(at + 1..).unwrap_or_default();
        let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if rest.starts_with(|c: char| !c.is_ascii_whitespace() && !"?:,]}%@`".contains(c)) {
            self.refuse(self.text.len() - rest.len(), "an anchor's name may hold only letters, digits, `-` and `_`");
        }
    }

    fn token(&mut self, span: Span, kind: Last) {
        let gap = self.text.get(self.end..span.range().start).unwrap_or_default();
        if gap.bytes().any(|byte| matches!(byte, b'\t' | b'&')) {
            self.gap(gap);
        }
        (self.end, self.last) = (self.end.max(span.range().end), kind);
    }

    /// Between two tokens stand blanks, comments, indicators, anchors and tags. Outside brackets, a tab is refused
    /// wherever a key could start.
    fn gap(&mut self, gap: &str) {
        let (mut rest, mut may_be_key) = (gap, matches!(self.last, Last::LineStart));
        if let Last::Plain { margin } = self.last {
            rest = gap.trim_start_matches([' ', '\t', '\r', '\n']);
            let blanks = &gap[..gap.len() - rest.len()];
            may_be_key = blanks.contains('\n');
            self.margins(self.end, blanks, margin);
        }
        while let Some(first) = rest.chars().next() {
            let at = self.end + gap.len() - rest.len();
            let length = match first {
                '#' | '%' | '|' | '>' => rest.find('\n'),
                '&' | '!' => rest.find(|c: char| c.is_ascii_whitespace()),
                '-' if rest.starts_with("---") => Some(3),
                _ => Some(first.len_utf8()),
            };
            match first {
                '\t' if may_be_key && self.brackets == 0 => self.refuse(at, TAB),
                '|' | '>' => return,
                '&' => self.anchor(at),
                _ => {}
            }
            may_be_key = match first {
                ' ' | '\t' | '\r' | '#' => may_be_key,
                '-' => length == Some(1),
                _ => matches!(first, '\n' | '?'),
            };
            rest = &rest[length.unwrap_or(rest.len())..];
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::source::Sources;
    use crate::syntax::yaml::parse;

    fn refused(text: &str) -> Option<&str> {
        let stream = parse(Sources::with_text(text).1, text, 0..text.len());
        assert!(stream.error.is_none(), "{text:?}: {:?}", stream.error);
        stream.refusal.map(|error| &text[error.span.range()])
    }

    #[test]
    fn points_at_what_go_refuses() {
        for (text, place) in [
            ("a: [b]\n\t\nc: d\n", "\t"),
            ("a: 'b'\n  \t# c\n", "\t"),
            ("a:\n  b: c\n  \t\n  d: e\n", "\t"),
            ("a:\n-\tb\n", "\t"),
            ("a: |\n  \tb\n", "\t"),
            ("\t\na: b\n", "\t"),
            ("a: [0.0.0.0/0, ::/0]\n", ":"),
            ("a: {b: http://c?d}\n", "?"),
            ("a: &b.c d\n", "."),
            ("a: \"b\\/c\"\n", "\\"),
            ("a: \"\\ud83d\\ude00\"\n", "\\"),
        ] {
            assert_eq!(refused(text), Some(place), "{text:?}");
        }
    }

    #[test]
    fn passes_what_go_reads() {
        for text in [
            "a: \tb\t# c\td & e.f\n",
            "a: b\n \t\nc:\n- d\n \t\ne: |2\n  \tf\n",
            "a: [\n \tb,\n \t'c'\t]\t\n",
            "a: |\t\n  b\n  \tc\n  \t\nd: e\n",
            "a:\n- ::/0\n- b?\n- [fd00::/8, '::/0', \"c?\"]\n",
            "a: &b-c_1 d\ne: [*b-c_1]\nf: g&h.i\n",
            "a: ['\\/', \"\\\\/\"]\n",
            "{\n\t\"a\": \"b\\/c\"\n}\n\t\n",
        ] {
            assert_eq!(refused(text), None, "{text:?}");
        }
    }
}

//! Go's parser takes some text that YAML forbids. This rewrites it for a strict parser, and moves no byte.

use std::ops::Range;

use granit_parser::{ErrorKind, ScanError};

/// Each repair costs one more reading of the text.
const MAX_REPAIRS: usize = 100;
const MAX_BYTES_READ: usize = 32 << 20;

/// Stands for the escape `\'`. It has the same length, and Unicode leaves it unassigned.
pub const APOSTROPHE: &str = "\u{378}";

pub struct Mended {
    pub text: String,
    /// The comments that were blanked.
    pub comments: Vec<Range<usize>>,
    /// False if it gave up with repairs still to make.
    pub is_complete: bool,
}

/// `None` when there is nothing to repair.
pub fn mend(text: &str) -> Option<Mended> {
    let mut mended = Mended { text: text.to_owned(), comments: Vec::new(), is_complete: false };
    for repairs in 0..MAX_REPAIRS.min(2 + MAX_BYTES_READ / text.len().max(1)) {
        let error = super::events(&mended.text).find_map(Result::err);
        if error.and_then(|error| mended.repair(&error)).is_none() {
            return (repairs > 0).then_some(Mended { is_complete: true, ..mended });
        }
    }
    Some(mended)
}

impl Mended {
    fn repair(&mut self, error: &ScanError) -> Option<()> {
        let at = error.marker().byte_offset()?;
        let (before, after) = self.text.split_at_checked(at)?;
        let (start, new) = match error.kind() {
            // `"a"# comment`, and a comment after an empty block.
            ErrorKind::CommentNotSeparated | ErrorKind::InvalidBlockScalarIndent if after.starts_with('#') => {
                let length = after.find(['\r', '\n']).unwrap_or(after.len());
                self.comments.push(at..at + length);
                (at, " ".repeat(length))
            }
            ErrorKind::SimpleKeyExpected if after.starts_with(['|', '>']) => join_block_to_key(before)?,
            ErrorKind::TabInBlockIndentation => untab_flow_lines(&self.text, at)?,
            ErrorKind::UnknownQuotedScalarEscape => (at + escaped_apostrophe(after)?, APOSTROPHE.to_owned()),
            _ => return None,
        };
        self.text.replace_range(start..start + new.len(), &new);
        Some(())
    }
}

/// A `|` may stand directly below its key or dash.
fn join_block_to_key(before: &str) -> Option<(usize, String)> {
    let key = before.trim_end_matches([' ', '\r', '\n']);
    let line = key.lines().next_back()?;
    let gap = before.len() - key.len();
    (gap > 0 && line.ends_with([':', '-']) && !line.contains('#')).then(|| (key.len(), " ".repeat(gap)))
}

/// Tabs may indent the lines between brackets, as in pasted JSON.
fn untab_flow_lines(text: &str, at: usize) -> Option<(usize, String)> {
    let start = text[..at].rfind('\n')? + 1;
    let is_in_flow = text[..start].trim_end().ends_with(['[', '{', ',']) || text[at..].starts_with([']', '}']);
    let untabbed = text[start..].split_inclusive('\n').map_while(|line| {
        let content = line.trim_start_matches([' ', '\t']);
        let margin = &line[..line.len() - content.len()];
        margin.contains('\t').then(|| " ".repeat(margin.len()) + content)
    });
    is_in_flow.then(|| (start, untabbed.collect::<String>())).filter(|(_, new)| !new.is_empty())
}

/// The offset of the first `\'` in the double-quoted scalar that starts `text`.
fn escaped_apostrophe(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'"') => return None,
            (at, b'\\') if bytes.next()?.1 == b'\'' => return Some(at),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::source::Sources;
    use crate::syntax::yaml::{Stream, parse};

    fn read(text: &str) -> Stream {
        parse(Sources::with_text(text).1, text, 0..text.len())
    }

    #[test]
    fn reads_what_go_reads() {
        for (text, expected) in [
            ("a: \"b\"# é\nc: 'd'#", &["b", "d"][..]),
            ("a: [#x\n  b,#y\r\n  c]#z\n", &["b", "c"]),
            ("a: |#x\n  b\n", &["b\n"]),
            ("a: |\n    \n  # x\nb: c\n", &["", "c"]),
            ("a:\n|\n  b\nc:\n-\n>-\n  d\n", &["b\n", "d"]),
            ("a:\n- {\n\t\"b\": [\n\t\t\"c\td\"\n\t]\n}\ne: |\n  f\n  \tg\n", &["c\td", "f\n\tg\n"]),
            (r#"a: ["\\'", "\"it\'s\'", '\']"#, &[r"\'", "\"it's'", r"\"]),
        ] {
            let (stream, mut strings) = (read(text), Vec::new());
            assert!(stream.error.is_none(), "{text:?}: {:?}", stream.error);
            stream.documents[0].root.walk(&mut |node| strings.extend(node.as_str()));
            assert_eq!(strings, expected, "{text:?}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["a:\n\tb: c\n", "a: 1\n|\n  b\n", "a: \"\\q\"\nb: \"\\'\"\n", "a: [b]#c\nd: ]\n"] {
            assert!(read(text).error.is_some_and(|error| !error.is_limit), "{text:?}");
        }
    }

    #[test]
    fn a_blanked_comment_still_speaks_to_iglint() {
        let text = "a: 'b'# iglint: one\nc: d # iglint: two\n";
        let comments: Vec<_> = read(text).comments.iter().map(|span| &text[span.range()]).collect();
        assert_eq!(comments, ["# iglint: one", "# iglint: two"]);
    }

    #[test]
    fn repairs_are_bounded() {
        assert!(read(&"- 'a'#\n".repeat(10_000)).error.unwrap().is_limit);
    }
}

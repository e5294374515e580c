//! Tells code from strings, heredocs and comments. The parser keeps no place for a comment, and needs a whole file.

use std::ops::Range;

#[derive(Default)]
pub struct Scan {
    pub comments: Vec<Range<usize>>,
    /// Each closed heredoc's opening marker, and where its closing one starts.
    pub heredocs: Vec<(Range<usize>, usize)>,
    /// Each brace of code with its partner, and the `=` signs that lie directly between them.
    pub braces: Vec<(Range<usize>, Vec<usize>)>,
}

#[derive(Clone)]
enum Inside {
    /// Code, up to a closing brace.
    Braces,
    Quotes,
    Heredoc(Range<usize>),
}

pub fn scan(text: &str) -> Scan {
    let (mut found, mut open, mut at) = (Scan::default(), Vec::new(), 0);
    let bytes = text.as_bytes();
    // For each open brace, where it is and its signs so far.
    let mut signs: Vec<(usize, Vec<usize>)> = Vec::new();
    let line_end = |from: usize| memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |length| from + length);
    while at < bytes.len() {
        let inside = open.last().cloned().unwrap_or(Inside::Braces);
        let is_code = matches!(inside, Inside::Braces);
        let mut next = at + 1;
        match (&inside, &bytes[at..]) {
            (Inside::Braces, [b'#', ..] | [b'/', b'/', ..]) => {
                next = line_end(at);
                found.comments.push(at..at + text[at..next].trim_end_matches('\r').len());
            }
            (Inside::Braces, [b'/', b'*', ..]) => {
                next = text[at + 2..].find("*/").map_or(bytes.len(), |length| at + length + 4);
                found.comments.push(at..next);
            }
            (Inside::Braces, [b'<', b'<', rest @ ..]) => {
                let start = at + 2 + usize::from(rest.starts_with(b"-"));
                let length = text[start..].find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(0);
                next = start + length;
                open.extend((length > 0).then_some(Inside::Heredoc(start..next)));
            }
            (Inside::Braces, [b'"', ..]) => open.push(Inside::Quotes),
            (Inside::Braces, [b'{', ..]) => {
                open.push(Inside::Braces);
                signs.push((at, Vec::new()));
            }
            (Inside::Braces, [b'}', ..]) => {
                open.pop();
                found.braces.extend(signs.pop().map(|(start, own)| (start..at, own)));
            }
            (Inside::Braces, [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..]) => next += 1,
            (Inside::Braces, [b'=', ..]) => signs.last_mut().into_iter().for_each(|(_, own)| own.push(at)),
            // A string that is left open ends with its line.
            (Inside::Quotes, [b'"' | b'\n', ..]) => drop(open.pop()),
            (Inside::Quotes, [b'\\', ..]) => next += 1,
            (_, [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) if !is_code => next += 2,
            (_, [b'$' | b'%', b'{', ..]) if !is_code => {
                open.push(Inside::Braces);
                signs.push((next, Vec::new()));
                next += 1;
            }
            (Inside::Heredoc(marker), [b'\n', ..]) => {
                let line = &text[next..line_end(next)];
                if line.trim() == &text[marker.clone()] {
                    found.heredocs.push((marker.clone(), next + line.len() - line.trim_start().len()));
                    open.pop();
                }
            }
            _ => {}
        }
        at = next;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comments(text: &str) -> Vec<&str> {
        scan(text).comments.into_iter().map(|comment| &text[comment]).collect()
    }

    #[test]
    fn finds_each_form_of_comment() {
        assert_eq!(comments("a = 1 # é\r\n// b\nc = /* d\n# e */ 2 /* f"), ["# é", "// b", "/* d\n# e */", "/* f"]);
    }

    #[test]
    fn text_holds_no_comment() {
        assert_eq!(comments(r##"a = "\" # ${f("#", {})} // $${ \é" # b"##), ["# b"]);
        assert_eq!(comments("a = <<-E\n  # b\n  E)\n  \" ${c /* d */}\n  E\n# e"), ["/* d */", "# e"]);
    }
}

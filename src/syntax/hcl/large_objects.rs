//! The parser compares each key of an object with all those before it. So a large object is handed to it as a list of
//! keys and values in turn, written over the text in place, which keeps every offset.

use std::ops::Range;

use super::scan::scan;

/// Below this, the comparisons take no time worth saving.
const FEWEST_KEYS: usize = 500;

/// The text with its large objects written as lists, and where those start. `None` when it has none.
pub fn as_lists(text: &str) -> Option<(String, Vec<usize>)> {
    if memchr::memchr_iter(b'=', text.as_bytes()).count() < FEWEST_KEYS {
        return None;
    }
    let found = scan(text);
    let (mut bytes, mut starts) = (text.as_bytes().to_vec(), Vec::new());
    for (braces, signs) in found.braces.iter().filter(|(_, signs)| signs.len() >= FEWEST_KEYS) {
        // A block's braces follow its type or a label.
        let is_object = code_before(braces.start, text, &found.comments).ends_with(['=', '(', ',', '[']);
        let margins = signs.iter().map(|&sign| margin_of_key(sign, text)).collect::<Option<Vec<_>>>();
        let Some(margins) = margins.filter(|_| is_object) else { continue };
        for (&sign, margin) in signs.iter().zip(margins) {
            bytes[sign] = b',';
            if !code_before(margin, text, &found.comments).ends_with(['{', ',']) {
                bytes[margin] = b',';
            }
        }
        (bytes[braces.start], bytes[braces.end]) = (b'[', b']');
        starts.push(braces.start);
    }
    Some((String::from_utf8(bytes).ok().filter(|_| !starts.is_empty())?, starts))
}

/// The start of the line of `sign`, if only indentation and a plain key come before it.
fn margin_of_key(sign: usize, text: &str) -> Option<usize> {
    let start = text[..sign].rfind('\n')? + 1;
    let key = text[start..sign].strip_prefix([' ', '\t'])?.trim();
    let is_name = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let is_quoted = key.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).is_some_and(|it| !it.contains('"'));
    (is_quoted || is_name && !["true", "false", "null"].contains(&key)).then_some(start)
}

/// The text before `at`, less the blanks and comments that it ends with.
fn code_before<'a>(at: usize, text: &'a str, comments: &[Range<usize>]) -> &'a str {
    let mut code = text[..at].trim_end();
    for comment in comments[..comments.partition_point(|comment| comment.start < at)].iter().rev() {
        if comment.end < code.len() {
            break;
        }
        code = text[..comment.start].trim_end();
    }
    code
}

#[test]
fn a_large_object_is_read_as_a_small_one_is() {
    let entries = [
        "a = 1",
        "\"b-${c}\" = d >= 1 ? [e] : { f = 2 }, # g,",
        "# h = i\n  j = <<E\nk = l,\nE",
        "m-n = {for o in p : o => o} // q",
        "r = \"s = ${t == 1}\",",
    ];
    let text =
        |count| format!("v = {{\n{}}}\n", String::from_iter((0..count).map(|at| format!("  {}\n", entries[at % 5]))));
    let read = |text: &str| {
        let body = super::native::parse(crate::source::Sources::with_text(text).1, text).unwrap();
        let super::ExprKind::Object(read) = &body.attributes[0].value.kind else { panic!("it is no object") };
        (read.len(), format!("{:?}", &read[..entries.len()]))
    };
    assert!(as_lists(&text(FEWEST_KEYS)).is_some());
    assert_eq!(read(&text(FEWEST_KEYS)), (FEWEST_KEYS, read(&text(entries.len())).1));
    assert!(as_lists(&text(FEWEST_KEYS).replacen("v =", "locals", 1)).is_none());
}

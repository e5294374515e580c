//! Markers that belong to no template language: `sed`, a build tool or the reader replaces them.

/// Shorter names are more likely escapes, such as `%EF%`.
const SHORTEST_NAME: usize = 3;
const LONGEST_NAME: usize = 80;

/// The offsets at which a tag or a marker of any kind could start.
pub fn openers(text: &str) -> impl Iterator<Item = usize> {
    let is_opener = |&(_, byte): &(usize, u8)| matches!(byte, b'{' | b'$' | b'<' | b'_' | b'@' | b'%' | b'(');
    // Most files have none, which these searches find out far sooner.
    let firsts = [*b"{$<", *b"_@%", *b"((("].map(|[a, b, c]| memchr::memchr3(a, b, c, text.as_bytes()));
    let first = firsts.into_iter().flatten().min().unwrap_or(text.len());
    (first..).zip(text[first..].bytes()).filter(is_opener).map(|(at, _)| at)
}

/// The length of the marker that `text` starts with.
pub fn length(text: &str) -> Option<usize> {
    let in_capitals = |name: &str| name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    let in_words = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-. ".contains(c));
    let (opener, closer, is_name): (_, _, fn(&str) -> bool) = match text.as_bytes() {
        [b'<', b'%', b'=', ..] => ("<%=", "%>", |code| !code.contains('\n')),
        [b'_', b'_', b'A'..=b'Z', ..] => ("__", "__", in_capitals),
        [b'@', b'A'..=b'Z', ..] => ("@", "@", in_capitals),
        [b'%', b'A'..=b'Z', ..] => ("%", "%", in_capitals),
        [b'$', b'(', b'A'..=b'Z', ..] => ("$(", ")", in_capitals),
        [b'(', b'(', first, ..] if first.is_ascii_alphabetic() => ("((", "))", in_words),
        // What Go prints for a missing value is the mark of a fault, not of a template.
        _ if text.starts_with("<no value>") || text.starts_with("<nil>") => return None,
        [b'<', first, ..] if first.is_ascii_alphabetic() => ("<", ">", in_words),
        _ => return None,
    };
    let (name, _) = text[opener.len()..text.floor_char_boundary(LONGEST_NAME)].split_once(closer)?;
    (name.len() >= SHORTEST_NAME && is_name(name)).then_some(opener.len() + name.len() + closer.len())
}

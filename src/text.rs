//! Wording shared by messages: suggestions, lists, counts and quoted values.

use std::collections::HashSet;
use std::fmt::Display;
use std::hash::Hash;

const LONGEST_QUOTE: usize = 80;
const LONGEST_NAME: usize = 250;
const LISTED_ITEMS: usize = 5;

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word);
    let tolerance = match word.len() {
        0..=3 => 0,
        4..=7 => 1,
        8..=14 => 2,
        _ => 3,
    };
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let folded = fold(candidate);
            let comparable = folded.len().abs_diff(word.len()) <= tolerance;
            comparable.then(|| (strsim::osa_distance(&word, &folded), candidate))
        })
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Case and word separators are the commonest slips, so they cost nothing.
pub fn fold(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, '-' | '_' | ' ')).map(|c| c.to_ascii_lowercase()).collect()
}

/// "did you mean `a`?" when one of `allowed` is close, and otherwise the whole choice.
pub fn suggest(word: &str, allowed: &[&str]) -> String {
    match nearest(word, allowed.iter().copied()) {
        Some(near) => format!("did you mean {}?", code(near)),
        None => format!("use {}", list(allowed.iter().map(|name| code(name)), "or")),
    }
}

/// A user's value in backticks, on one line and of bounded length.
pub fn code(value: &str) -> String {
    format!("`{}`", one_line(if value.is_empty() { "\"\"" } else { value }))
}

pub fn one_line(value: &str) -> String {
    clipped(value, LONGEST_QUOTE)
}

/// The same for a group's name. Addresses in Terraform are long, and often differ only at their ends.
pub fn name(value: &str) -> String {
    clipped(value, LONGEST_NAME)
}

fn clipped(value: &str, longest: usize) -> String {
    let mut shown: String = value.chars().take(longest).map(visible).collect();
    if value.chars().nth(longest).is_some() {
        shown.push('…');
    }
    shown
}

/// Text that cannot move the cursor, start a line or reorder what is around it.
pub fn inert(text: &str) -> String {
    text.chars().map(visible).collect()
}

/// Replaces a control character with a picture of it, one for one so that columns stay put.
pub fn visible(c: char) -> char {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// "a, b and c".
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// "a, b, c and 4 more".
pub fn some_of(items: Vec<String>) -> String {
    first_of(items, LISTED_ITEMS, "more")
}

/// Names `shown` items and counts the others as `rest`. A single other is named too, since that is no longer.
pub fn first_of(mut items: Vec<String>, shown: usize, rest: &str) -> String {
    if items.len() > shown + 1 {
        let others = items.drain(shown..).count();
        items.push(format!("{others} {rest}"));
    }
    list(items, "and")
}

/// `str::split` at an ASCII byte, without its cost of setting up a search: the parts here are a few bytes long.
#[inline]
pub fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(|byte| byte == separator);
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// Drops repeats, and keeps the order.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// One word of a shell command, quoted unless it is plainly safe.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._/=:@+,-".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Whether this is a word such as `CLUSTER_NAME`, which a script replaces before the file is used.
pub fn is_stand_in(word: &str) -> bool {
    let is_shouted =
        word.contains(|c: char| c.is_ascii_uppercase()) && !word.contains(|c: char| c.is_ascii_lowercase());
    is_shouted && word.contains('_')
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether another tool may fill in parts of this file before it is parsed.
pub fn may_be_template(text: &str) -> bool {
    ["{{", "{%", "${", "%{", "<%"].iter().any(|opening| text.contains(opening))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_words() {
        let fields = ["maxPrice", "maxSize", "taints", "iam"];
        assert_eq!(nearest("max_price", fields), Some("maxPrice"));
        assert_eq!(nearest("taint", fields), Some("taints"));
        assert_eq!(nearest("ami", fields), None);
        assert_eq!(nearest("preemptible", fields), None);
    }

    #[test]
    fn quoted_values_stay_on_one_line() {
        assert_eq!(code("a\n\x1b[2J"), "`a␊␛[2J`");
        assert_eq!(code(&"x".repeat(500)).chars().count(), LONGEST_QUOTE + 3);
    }
}

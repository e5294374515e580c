//! The runs of user data that a template or the shell fills in later.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::HOLE;
use crate::syntax::placeholder;

static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{.*?\}\}|\{%.*?%\}|[$%]\{.*?\}|\$\(.*\)|`.*`|(?-u:\$[\w@*]+|<[\w-]+>)")
        .expect("the pattern is valid")
});

/// The text with a [`HOLE`] for each such run, and with its lines where they were.
pub fn marked(text: &str) -> String {
    let text = SUBSTITUTION.replace_all(text, HOLE.to_string());
    let mark = |line: &str| match placeholder::marks(line).next().and_then(|at| line.get(..at)) {
        Some(before) => format!("{before}{HOLE}\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(mark).collect()
}

/// The text before the first line that starts with a hole. Such a hole may be many lines, and change what the rest means.
pub fn certain_start(text: &str) -> &str {
    let certain = text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with(HOLE));
    &text[..certain.map(str::len).sum()]
}

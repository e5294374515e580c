//! Functions on text.

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{Call, Outcome, check_length, check_size, text, total_weight};
use super::lists::chain;
use crate::dialects::terraform::value::Value;

/// A string or a symbol that can stand inside a longer string.
fn piece(value: &Value) -> Outcome {
    if value.symbol().is_none() {
        text(value)?;
    }
    Ok(value.clone())
}

pub fn join(call: &Call) -> Outcome {
    let separator = piece(call.argument(0)?)?;
    let items = chain(&call.arguments[1..])?;
    check_size(total_weight(&items).saturating_add(items.len().saturating_mul(separator.weight() as usize)))?;
    let mut pieces = Vec::new();
    for item in &items {
        pieces.extend([separator.clone(), piece(item)?]);
    }
    // The pieces of two revisions do not pair up when an element is added, but the arguments do.
    call.computed(Value::concatenate(pieces.into_iter().skip(1).collect(), call.span))
}

pub fn split(call: &Call) -> Outcome {
    let (separator, text) = (call.text(0)?, call.text(1)?);
    let parts = || text.split(&*separator).filter(|part| !separator.is_empty() || !part.is_empty());
    check_size(parts().count())?;
    call.computed(call.list(parts().map(|part| Value::string(part, call.span))))
}

pub fn substr(call: &Call) -> Outcome {
    let (text, offset, length) = (call.text(0)?, call.int(1)?, call.int(2)?);
    let offset = if offset < 0 { offset + text.graphemes(true).count() as i64 } else { offset };
    let rest = text.graphemes(true).skip(usize::try_from(offset).unwrap_or(0));
    call.computed_text(&rest.take(usize::try_from(length).unwrap_or(usize::MAX)).collect::<String>())
}

pub fn indent(call: &Call) -> Outcome {
    let (width, text) = (call.count(0)?, call.text(1)?);
    check_length(width.saturating_mul(text.matches('\n').count().max(1)))?;
    call.computed_text(&text.replace('\n', &format!("\n{}", " ".repeat(width))))
}

pub fn trim(call: &Call) -> Outcome {
    let (text, unwanted) = (call.text(0)?, call.text(1)?);
    call.computed_text(match call.name {
        "trimprefix" => text.strip_prefix(&*unwanted).unwrap_or(&text),
        "trimsuffix" => text.strip_suffix(&*unwanted).unwrap_or(&text),
        _ => {
            let unwanted: std::collections::HashSet<char> = unwanted.chars().collect();
            text.trim_matches(|character| unwanted.contains(&character))
        }
    })
}

/// Terraform maps one character to one, so `ß` has no upper case.
pub fn recase<I: ExactSizeIterator<Item = char>>(text: &str, convert: fn(char) -> I) -> String {
    let one = |character| Some(convert(character)).filter(|all| all.len() == 1).and_then(|mut all| all.next());
    text.chars().map(|character| one(character).unwrap_or(character)).collect()
}

pub fn title(text: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    let capitalise = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        recase(first, char::to_uppercase) + rest
    };
    text.split_inclusive(ends_word).map(capitalise).collect()
}

pub fn basename(path: &str) -> &str {
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" })
}

pub fn dirname(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut names = Vec::new();
    for name in path.rsplit_once('/').map_or("", |(directory, _)| directory).split('/') {
        match name {
            "" | "." => {}
            ".." if is_absolute || names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    match (is_absolute, names.join("/")) {
        (true, directory) => format!("/{directory}"),
        (false, directory) if directory.is_empty() => ".".into(),
        (false, directory) => directory,
    }
}

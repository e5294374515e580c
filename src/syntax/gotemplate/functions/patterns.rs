//! Regular expressions. A pattern that the regex crate refuses may be valid in Go, so it gives an unknown value.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use super::{Call, Family, Outcome, Stop, exactly};
use crate::syntax::gotemplate::limits::ITEM_BYTES;

/// The most that a compiled pattern takes, and what compiling one counts for.
const COMPILED_BYTES: usize = 256 << 10;

pub const FUNCTIONS: Family = &[
    ("regexMatch mustRegexMatch", exactly(2, |call| call.give(regex(call)?.is_match(call.string(1)?)))),
    (
        "regexFind mustRegexFind",
        exactly(2, |call| call.give(regex(call)?.find(call.string(1)?).map_or("", |found| found.as_str()))),
    ),
    ("regexFindAll mustRegexFindAll", exactly(3, find_all)),
    ("regexReplaceAll mustRegexReplaceAll", exactly(3, |call| replace(call, call.string(2)?))),
    (
        "regexReplaceAllLiteral mustRegexReplaceAllLiteral",
        exactly(3, |call| replace(call, &call.string(2)?.replace('$', "$$"))),
    ),
    ("regexSplit mustRegexSplit", exactly(3, split)),
    ("regexQuoteMeta", exactly(1, quote)),
];

/// The patterns compiled so far.
#[derive(Default)]
pub struct Patterns(RefCell<HashMap<String, Option<Rc<Regex>>>>);

fn regex(call: &Call) -> Result<Rc<Regex>, Stop> {
    let pattern = call.string(0)?;
    call.spend(pattern.len().saturating_mul(call.string(1)?.len()) / 8)?;
    let mut compiled = call.run.patterns.0.borrow_mut();
    if !compiled.contains_key(pattern) {
        call.spend(COMPILED_BYTES + pattern.len() * ITEM_BYTES)?;
        let regex = RegexBuilder::new(&translate(pattern)).size_limit(COMPILED_BYTES).nest_limit(32).build();
        compiled.insert(pattern.to_owned(), regex.ok().map(Rc::new));
    }
    compiled.get(pattern).cloned().flatten().ok_or(Stop::Unknown)
}

/// In Go, these classes hold only ASCII, and `\<` is a plain character.
fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            Some('d') => translated += "[0-9]",
            Some('D') => translated += "[^0-9]",
            Some('w') => translated += "[0-9A-Za-z_]",
            Some('W') => translated += "[^0-9A-Za-z_]",
            Some('s') => translated += r"[\t\n\f\r ]",
            Some('S') => translated += r"[^\t\n\f\r ]",
            Some(angle @ ('<' | '>')) => translated.push(angle),
            escaped => translated.extend([c].into_iter().chain(escaped)),
        }
    }
    translated
}

/// A negative count means all.
fn most(call: &Call) -> Result<usize, Stop> {
    Ok(usize::try_from(call.int(2)?).unwrap_or(usize::MAX))
}

/// Each search may read to the end of the text, so each is paid for.
fn pay_for_search(call: &Call, text: &str) -> Result<(), Stop> {
    call.spend(ITEM_BYTES + text.len() / 8)
}

fn find_all(call: &Call) -> Outcome {
    let (regex, text) = (regex(call)?, call.string(1)?);
    let found =
        regex.find_iter(text).take(most(call)?).map(|found| pay_for_search(call, text).map(|()| found.as_str()));
    call.give_strings(found.collect::<Result<Vec<_>, Stop>>()?)
}

fn replace(call: &Call, replacement: &str) -> Outcome {
    let (regex, text) = (regex(call)?, call.string(1)?);
    let references = replacement.matches('$').count();
    let (mut output, mut copied) = (String::new(), 0);
    for captures in regex.captures_iter(text) {
        let found = captures.get_match();
        pay_for_search(call, text)?;
        call.spend(replacement.len())?;
        call.reserve(references.saturating_mul(found.len()).saturating_add(output.len()))?;
        output += text.get(copied..found.start()).unwrap_or_default();
        captures.expand(replacement, &mut output);
        copied = found.end();
    }
    call.give(output + text.get(copied..).unwrap_or_default())
}

/// An empty match at either end of the text makes no empty part.
fn split(call: &Call) -> Outcome {
    let (regex, text, most) = (regex(call)?, call.string(1)?, most(call)?);
    let (mut parts, mut start) = (Vec::new(), 0);
    let cuts = regex.find_iter(text).filter(|found| found.end() > 0 && found.start() < text.len());
    for found in cuts.take(most.saturating_sub(1)) {
        pay_for_search(call, text)?;
        parts.extend(text.get(start..found.start()));
        start = found.end();
    }
    parts.extend(text.get(start..).filter(|_| most > 0));
    call.give_strings(parts)
}

fn quote(call: &Call) -> Outcome {
    let escaped =
        call.string(0)?.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]));
    call.give(String::from_iter(escaped))
}

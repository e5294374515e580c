//! Functions that search text, with regular expressions in RE2's syntax.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::arguments::{Call, Outcome, Stop, check_length, check_size};
use crate::dialects::terraform::value::Value;

const LARGEST_PROGRAM: usize = 1 << 20;
const MOST_CACHED: usize = 32;

thread_local! {
    /// A loop uses one pattern many times, and compiling costs far more than matching. A clone of a `Regex` would
    /// start its search's cache anew.
    static COMPILED: RefCell<HashMap<String, Option<Rc<Regex>>>> = RefCell::default();
}

/// A pattern that does not compile here may yet be valid RE2, so it is unknown and not an error.
fn compile(pattern: &str) -> Outcome<Rc<Regex>> {
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MOST_CACHED {
            compiled.clear();
        }
        let build = || RegexBuilder::new(&translate(pattern)).size_limit(LARGEST_PROGRAM).build().ok().map(Rc::new);
        compiled.entry(pattern.to_owned()).or_insert_with(build).clone().ok_or(Stop::Unknown)
    })
}

/// RE2's shorthand classes are ASCII, and its classes neither nest nor intersect.
fn translate(pattern: &str) -> String {
    let (mut translated, mut is_in_class) = (String::new(), false);
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(class @ ('d' | 'D' | 'w' | 'W' | 's' | 'S' | 'b' | 'B')) => translated += ascii_class(class),
                Some(literal @ ('<' | '>')) => translated.push(literal),
                other => translated.extend(['\\'].into_iter().chain(other)),
            },
            '[' if is_in_class && characters.as_str().starts_with(':') => {
                translated.push('[');
                translated.extend(characters.by_ref().take_while(|next| *next != ']').chain([']']));
            }
            '[' | '&' | '~' if is_in_class => translated.extend(['\\', character]),
            _ => {
                is_in_class = character == '[' || is_in_class && character != ']';
                translated.push(character);
            }
        }
    }
    translated
}

fn ascii_class(letter: char) -> &'static str {
    match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[[:word:]]",
        'W' => "[^[:word:]]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' => r"(?-u:\b)",
        _ => r"(?-u:\B)",
    }
}

/// The matched text, a list of the groups, or a map of the named groups.
fn matched(call: &Call, regex: &Regex, found: &Captures) -> Outcome {
    check_length(found.get_match().len().saturating_mul(found.len()))?;
    let group =
        |index| found.get(index).map_or(Value::null(call.span), |group| Value::string(group.as_str(), call.span));
    let groups = (1..found.len()).map(group);
    match regex.capture_names().flatten().count() {
        0 if found.len() == 1 => Ok(group(0)),
        0 => Ok(call.list(groups)),
        named if named + 1 == found.len() => Ok(Value::map(regex.capture_names().flatten().zip(groups), call.span)),
        _ => Err(Stop::Invalid),
    }
}

pub fn regex(call: &Call) -> Outcome {
    let (regex, text) = (compile(&call.text(0)?)?, call.text(1)?);
    call.computed(matched(call, &regex, &regex.captures(&text).ok_or(Stop::Invalid)?)?)
}

pub fn regexall(call: &Call) -> Outcome {
    let (regex, text) = (compile(&call.text(0)?)?, call.text(1)?);
    let (mut all, mut size) = (Vec::new(), 0);
    for found in regex.captures_iter(&text) {
        let value = matched(call, &regex, &found)?;
        size += value.weight() as usize;
        check_size(size)?;
        all.push(value);
    }
    call.computed(call.list(all))
}

pub fn replace(call: &Call) -> Outcome {
    let (text, wanted, replacement) = (call.text(0)?, call.text(1)?, call.text(2)?);
    let Some(pattern) = wanted.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        check_length(text.matches(&*wanted).count().saturating_mul(replacement.len()))?;
        return call.computed_text(&text.replace(&*wanted, &replacement));
    };
    let references = replacement.matches('$').count();
    let (mut result, mut copied, mut most_added) = (String::new(), 0, 0usize);
    for found in compile(pattern)?.captures_iter(&text) {
        let whole = found.get_match();
        most_added =
            most_added.saturating_add(references.saturating_mul(whole.len())).saturating_add(replacement.len());
        check_length(most_added)?;
        result += &text[copied..whole.start()];
        found.expand(&replacement, &mut result);
        copied = whole.end();
    }
    call.computed_text(&(result + &text[copied..]))
}

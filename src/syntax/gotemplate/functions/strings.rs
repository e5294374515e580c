//! Functions on text.

use super::{Call, Family, Outcome, Stop, at_least, exactly};
use crate::syntax::gotemplate::value::{Data, Dict, Value};
use crate::syntax::gotemplate::{format, printf};

pub const FUNCTIONS: Family = &[
    ("print", at_least(0, |call| call.give(print(call)?))),
    ("println", at_least(0, |call| call.give(call.each(0, Call::printed)?.join(" ") + "\n"))),
    ("printf", at_least(1, |call| call.give(printf::printf(call)?))),
    ("hello", exactly(0, |call| call.give("Hello!"))),
    ("toString", exactly(1, |call| call.give(call.printed(0)?))),
    ("quote", at_least(0, |call| spaced(call, format::quoted))),
    ("squote", at_least(0, |call| spaced(call, |text| format!("'{text}'")))),
    ("cat", at_least(0, |call| spaced(call, str::to_owned))),
    ("upper", exactly(1, |call| call.give(String::from_iter(call.string(0)?.chars().map(upper))))),
    ("lower", exactly(1, |call| call.give(String::from_iter(call.string(0)?.chars().map(lower))))),
    ("title", exactly(1, |call| recase_words(call, |c| !c.is_alphanumeric() && c != '_', upper))),
    ("untitle", exactly(1, |call| recase_words(call, char::is_whitespace, lower))),
    ("snakecase", exactly(1, |call| call.give(words(call)?.join("_")))),
    ("kebabcase", exactly(1, |call| call.give(words(call)?.join("-")))),
    ("camelcase", exactly(1, camel_case)),
    ("nospace", exactly(1, |call| call.give(call.string(0)?.replace(char::is_whitespace, "")))),
    ("trimAll trimall", exactly(2, trim_all)),
    (
        "trimPrefix",
        exactly(2, |call| call.give(call.string(1)?.strip_prefix(call.string(0)?).unwrap_or(call.string(1)?))),
    ),
    (
        "trimSuffix",
        exactly(2, |call| call.give(call.string(1)?.strip_suffix(call.string(0)?).unwrap_or(call.string(1)?))),
    ),
    ("contains", exactly(2, |call| call.give(call.string(1)?.contains(call.string(0)?)))),
    ("hasPrefix", exactly(2, |call| call.give(call.string(1)?.starts_with(call.string(0)?)))),
    ("hasSuffix", exactly(2, |call| call.give(call.string(1)?.ends_with(call.string(0)?)))),
    ("replace", exactly(3, replace)),
    ("repeat", exactly(2, repeat)),
    ("trunc", exactly(2, truncate)),
    ("substr", exactly(3, substring)),
    ("plural", exactly(3, |call| call.give(call.string(usize::from(call.int(2)? != 1))?))),
    ("splitList", exactly(2, |call| call.give(Data::list("string", split(call, 1, -1)?)))),
    ("split", exactly(2, |call| numbered(call, split(call, 1, -1)?))),
    ("splitn", exactly(3, |call| numbered(call, split(call, 2, call.int(1)?)?))),
    ("join", exactly(2, join)),
    ("toStrings", exactly(1, |call| call.give_strings(texts(call, 0)?))),
    ("sortAlpha", exactly(1, sort)),
    ("base", exactly(1, base)),
    ("dir", exactly(1, |call| call.give(clean(call.string(0)?.trim_end_matches(|c| c != '/'))))),
    ("clean", exactly(1, |call| call.give(clean(call.string(0)?)))),
    ("ext", exactly(1, extension)),
    ("isAbs", exactly(1, |call| call.give(call.string(0)?.starts_with('/')))),
];

/// Go puts a space between two arguments only when neither is a string.
pub fn print(call: &Call) -> Result<String, Stop> {
    let mut output = String::new();
    let mut follows_string = true;
    for data in call.each(0, Call::whole)? {
        let is_string = matches!(data, Data::Str(_));
        output += if is_string || follows_string { "" } else { " " };
        output += &format::plain(data);
        follows_string = is_string;
    }
    Ok(output)
}

fn spaced(call: &Call, show: fn(&str) -> String) -> Outcome {
    let present = call.each(0, Call::whole)?.into_iter().filter(|data| !matches!(data, Data::Nil));
    call.give(Vec::from_iter(present.map(|data| show(&format::plain(data)))).join(" "))
}

/// Go maps one character to one character.
fn upper(c: char) -> char {
    let mut mapped = c.to_uppercase();
    mapped.next().filter(|_| mapped.next().is_none()).unwrap_or(c)
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn recase_words(call: &Call, separates: fn(char) -> bool, recase: fn(char) -> char) -> Outcome {
    let text = call.string(0)?;
    let pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    call.give(String::from_iter(pairs.map(|(before, c)| if separates(before) { recase(c) } else { c })))
}

/// The lower-cased words of a name. Sprig has its own ways with digits and runs of capitals, which are left unknown.
fn words(call: &Call) -> Result<Vec<String>, Stop> {
    let mut words = Vec::new();
    for part in call.string(0)?.split(['_', '-', ' ']) {
        let marked =
            String::from_iter(part.chars().flat_map(|c| c.is_ascii_uppercase().then_some(' ').into_iter().chain([c])));
        let found = Vec::from_iter(marked.strip_prefix(' ').unwrap_or(&marked).split(' ').map(str::to_ascii_lowercase));
        if found.iter().any(|word| word.len() < 2 || !word.bytes().all(|byte| byte.is_ascii_lowercase())) {
            return Err(Stop::Unknown);
        }
        words.extend(found);
    }
    Ok(words)
}

fn camel_case(call: &Call) -> Outcome {
    let words = words(call)?;
    let letters = words.iter().flat_map(|word| word.char_indices().map(|(at, c)| if at == 0 { upper(c) } else { c }));
    call.give(String::from_iter(letters))
}

fn trim_all(call: &Call) -> Outcome {
    let unwanted: std::collections::HashSet<char> = call.string(0)?.chars().collect();
    call.give(call.string(1)?.trim_matches(|c| unwanted.contains(&c)))
}

fn replace(call: &Call) -> Outcome {
    let (old, new, text) = (call.string(0)?, call.string(1)?, call.string(2)?);
    call.reserve(text.matches(old).count().saturating_mul(new.len()))?;
    call.give(text.replace(old, new))
}

fn repeat(call: &Call) -> Outcome {
    let count =
        usize::try_from(call.int(0)?).map_err(|_| call.fail("is given a negative count", "give it 0 or more"))?;
    call.reserve(count.saturating_mul(call.string(1)?.len()))?;
    call.give(call.string(1)?.repeat(count))
}

/// Go counts bytes. Half of a character is left unknown.
fn bytes_of(call: &Call, text: &str, start: i64, end: i64) -> Outcome {
    if start < 0 || start > end || end > text.len() as i64 {
        return Err(call.fail("reaches outside its text", "check the positions against the length of the text"));
    }
    call.give(text.get(start as usize..end as usize).ok_or(Stop::Unknown)?)
}

fn truncate(call: &Call) -> Outcome {
    let (count, text) = (call.int(0)?, call.string(1)?);
    let length = text.len() as i64;
    if count < 0 {
        bytes_of(call, text, (length + count).max(0), length)
    } else {
        bytes_of(call, text, 0, count.min(length))
    }
}

fn substring(call: &Call) -> Outcome {
    let (start, end, text) = (call.int(0)?, call.int(1)?, call.string(2)?);
    let length = text.len() as i64;
    bytes_of(call, text, start.max(0), if start >= 0 && !(0..=length).contains(&end) { length } else { end })
}

fn split(call: &Call, subject: usize, most: i64) -> Result<Vec<Value>, Stop> {
    let (separator, text) = (call.string(0)?, call.string(subject)?);
    match (separator, usize::try_from(most)) {
        ("", Ok(_)) => Err(Stop::Unknown),
        ("", Err(_)) => call.items(text.chars().map(String::from)),
        (_, most) => call.items(text.splitn(most.unwrap_or(usize::MAX), separator)),
    }
}

fn numbered(call: &Call, parts: Vec<Value>) -> Outcome {
    let entries = parts.into_iter().enumerate().map(|(index, part)| (format!("_{index}").into(), part));
    call.give(Data::Dict(Dict::new("string", entries)))
}

/// The items of a list as text, without its nulls. Anything else counts as a list of one.
fn texts(call: &Call, index: usize) -> Result<Vec<String>, Stop> {
    let items = match call.whole(index)? {
        Data::List(list) => list.items.as_slice(),
        _ => std::slice::from_ref(call.value(index)?),
    };
    Ok(items.iter().filter(|item| !matches!(item.data, Data::Nil)).map(|item| format::plain(&item.data)).collect())
}

fn join(call: &Call) -> Outcome {
    let (separator, texts) = (call.string(0)?, texts(call, 1)?);
    call.reserve(separator.len().saturating_mul(texts.len()))?;
    call.give(texts.join(separator))
}

fn sort(call: &Call) -> Outcome {
    let mut texts = if matches!(call.data(0)?, Data::List(_)) { texts(call, 0)? } else { vec![call.printed(0)?] };
    texts.sort_unstable();
    call.give_strings(texts)
}

fn base(call: &Call) -> Outcome {
    let path = call.string(0)?;
    call.give(path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" }))
}

fn extension(call: &Call) -> Outcome {
    let name = call.string(0)?.rsplit('/').next().unwrap_or_default();
    call.give(name.rfind('.').and_then(|dot| name.get(dot..)).unwrap_or_default())
}

fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() && !is_absolute {
            parts.push(part);
        }
    }
    match parts.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}

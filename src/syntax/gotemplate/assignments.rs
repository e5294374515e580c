//! Helm's syntax for `--set`: `a.b=1,c[0].d=x,e={y,z}`.

use std::str::Chars;

use super::values::{Content, Setting, Settings};
use crate::text::code;

/// Helm's own bound.
const MAX_INDEX: usize = 65_536;
/// All indexes, added up.
const MAX_INDEXED: usize = 1_000_000;
/// Keys and indexes in one name.
const MAX_PARTS: usize = 64;

enum Part {
    Key(String),
    Index(usize),
}

pub fn apply(assignments: &str, as_string: bool, root: &mut Settings, indexed: &mut usize) -> Result<(), String> {
    let mut reader = Reader { chars: assignments.chars(), as_string };
    while !reader.chars.as_str().is_empty() {
        let (first, rest) = reader.name()?;
        let value = reader.value()?;
        *indexed += rest.iter().map(|part| if let Part::Index(index) = part { *index } else { 0 }).sum::<usize>();
        if *indexed > MAX_INDEXED {
            return Err(format!("the indexes add up to more than the limit of {MAX_INDEXED}"));
        }
        if !first.is_empty() {
            let conflict = || format!("{} already holds another type of value", code(&first));
            let is_new = !root.contains_key(first.as_str());
            *place(root.entry(first.as_str().into()).or_default(), is_new, &rest).ok_or_else(conflict)? = value.into();
        }
    }
    Ok(())
}

/// Walks down from `setting`, making the maps and lists that are not there yet.
fn place<'a>(mut setting: &'a mut Setting, mut is_new: bool, parts: &[Part]) -> Option<&'a mut Setting> {
    let mut is_item = false;
    for part in parts {
        match (part, &setting.content) {
            (Part::Key(_), Content::Map(_)) | (Part::Index(_), Content::List(_)) => {}
            (Part::Key(_), _) if is_new || is_item => *setting = Content::Map(Settings::new()).into(),
            (Part::Index(_), _) if is_new => *setting = Content::List(Vec::new()).into(),
            _ => return None,
        }
        is_item = matches!(part, Part::Index(_));
        setting = match (part, &mut setting.content) {
            (Part::Key(key), Content::Map(settings)) => {
                is_new = !settings.contains_key(key.as_str());
                settings.entry(key.as_str().into()).or_default()
            }
            (&Part::Index(index), Content::List(items)) => {
                items.resize(items.len().max(index + 1), Setting::default());
                let item = items.get_mut(index)?;
                is_new = matches!(item.content, Content::Null);
                item
            }
            _ => return None,
        };
    }
    Some(setting)
}

struct Reader<'a> {
    chars: Chars<'a>,
    as_string: bool,
}

impl Reader<'_> {
    /// The text before the first of `stops` that has no backslash, and that stop.
    fn until(&mut self, stops: &str) -> (String, Option<char>) {
        let mut text = String::new();
        loop {
            match self.chars.next() {
                Some('\\') => text.extend(self.chars.next()),
                Some(c) if !stops.contains(c) => text.push(c),
                stop => return (text, stop),
            }
        }
    }

    fn eat(&mut self, c: char) -> bool {
        self.chars.as_str().starts_with(c) && self.chars.next().is_some()
    }

    fn name(&mut self) -> Result<(String, Vec<Part>), String> {
        let (first, mut stop) = self.until("=[,.");
        let mut parts = Vec::new();
        while parts.len() < MAX_PARTS {
            let (text, next) = match stop {
                Some('=') => return Ok((first, parts)),
                Some('.') => self.until("=[,."),
                Some('[') => self.until("]"),
                _ => {
                    return Err(format!(
                        "{} has no value: write KEY=VALUE, and a comma in a value as `\\,`",
                        code(&first)
                    ));
                }
            };
            if stop == Some('.') {
                parts.push(Part::Key(text));
                stop = next;
            } else {
                let index = text.parse().ok().filter(|&index| index <= MAX_INDEX);
                parts.push(Part::Index(
                    index.ok_or_else(|| format!("{} is not an index from 0 to {MAX_INDEX}", code(&text)))?,
                ));
                stop = self.chars.next();
            }
        }
        Err(format!("{} has over the limit of {MAX_PARTS} parts", code(&first)))
    }

    fn value(&mut self) -> Result<Content, String> {
        if !self.eat('{') {
            let (text, _) = self.until(",");
            return Ok(self.typed(&text));
        }
        let mut items = Vec::new();
        loop {
            let (text, stop) = self.until(",}");
            items.push(self.typed(&text).into());
            if stop.ok_or("a list that starts with `{` must end with `}`")? == '}' {
                self.eat(',');
                return Ok(Content::List(items));
            }
        }
    }

    fn typed(&self, text: &str) -> Content {
        match (text.to_ascii_lowercase().as_str(), text.parse()) {
            _ if self.as_string => Content::Str(text.into()),
            ("true", _) => Content::Bool(true),
            ("false", _) => Content::Bool(false),
            ("null", _) => Content::Null,
            (_, Ok(number)) if text == "0" || !text.starts_with('0') => Content::Int(number),
            _ => Content::Str(text.into()),
        }
    }
}

//! JSON, as Go writes and reads it.

use super::{Call, Family, Stop, exactly};
use crate::source::Span;
use crate::syntax::gotemplate::format;
use crate::syntax::gotemplate::value::{ANY, Data, Value};

pub const FUNCTIONS: Family = &[
    ("toJson mustToJson", exactly(1, |call| call.give(escape_html(&encode(call, false)?)))),
    ("toPrettyJson mustToPrettyJson", exactly(1, |call| call.give(escape_html(&encode(call, true)?)))),
    ("toRawJson mustToRawJson", exactly(1, |call| call.give(encode(call, false)?))),
    ("fromJson", exactly(1, |call| decode(call)?.map_or_else(|| call.give(Data::Nil), Ok))),
    (
        "mustFromJson",
        exactly(1, |call| decode(call)?.ok_or_else(|| call.fail("is given text that is not JSON", "correct the text"))),
    ),
];

fn encode(call: &Call, is_pretty: bool) -> Result<String, Stop> {
    let mut writer = Writer { call, is_pretty, output: String::new() };
    writer.value(call.whole(0)?, 0)?;
    Ok(writer.output.replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029"))
}

fn escape_html(json: &str) -> String {
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}

struct Writer<'a> {
    call: &'a Call<'a>,
    is_pretty: bool,
    output: String,
}

impl Writer<'_> {
    fn value(&mut self, data: &Data, depth: usize) -> Result<(), Stop> {
        match data {
            Data::Nil => self.output += "null",
            Data::Float(number) if !number.is_finite() => return Err(Stop::Unknown),
            Data::Float(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => {
                self.output += &number.to_string()
            }
            Data::Float(number) => self.output += &format::float(*number).replace("e-0", "e-"),
            Data::Str(text) => self.string(&text.text),
            Data::List(list) => self.collection(['[', ']'], list.items.iter().map(|item| (None, item)), depth)?,
            Data::Dict(dict) => {
                self.collection(['{', '}'], dict.snapshot().iter().map(|(key, item)| (Some(&**key), item)), depth)?
            }
            _ => self.output += &format::plain(data),
        }
        self.call.reserve(self.output.len())
    }

    fn string(&mut self, text: &str) {
        self.output += &serde_json::Value::from(text).to_string();
    }

    fn collection<'v>(
        &mut self,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<&'v str>, &'v Value)>,
        depth: usize,
    ) -> Result<(), Stop> {
        self.output.push(open);
        let mut is_empty = true;
        for (key, item) in members {
            self.output += if is_empty { "" } else { "," };
            is_empty = false;
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.string(key);
                self.output += if self.is_pretty { ": " } else { ":" };
            }
            self.value(&item.data, depth + 1)?;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.output.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.is_pretty {
            self.output.push('\n');
            self.output += &"  ".repeat(depth);
        }
    }
}

fn decode(call: &Call) -> Result<Option<Value>, Stop> {
    let text = call.string(0)?;
    let Ok(json) = serde_json::from_str(text) else {
        // Go reads deeper nesting than serde_json builds.
        return if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() { Err(Stop::Unknown) } else { Ok(None) };
    };
    let value = from_json(json, call.supplier());
    call.survey(&value.data).map(|()| Some(value))
}

fn from_json(json: serde_json::Value, supplier: Option<Span>) -> Value {
    use serde_json::Value as Json;
    let data = match json {
        Json::Null => Data::Nil,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number.as_f64().map_or(Data::Unknown, Data::Float),
        Json::String(text) => text.into(),
        Json::Array(items) => Data::list(ANY, items.into_iter().map(|item| from_json(item, supplier))),
        Json::Object(members) => {
            Data::dict(members.into_iter().map(|(key, item)| (key.into(), from_json(item, supplier))))
        }
    };
    data.supplied_by(supplier)
}

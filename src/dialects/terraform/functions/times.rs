//! Functions on timestamps.

use chrono::{DateTime, Datelike, FixedOffset, SecondsFormat, TimeDelta};

use super::arguments::{Call, Outcome, Stop, check_length};
use crate::syntax::units::duration_seconds;

fn timestamp(call: &Call, index: usize) -> Outcome<DateTime<FixedOffset>> {
    let text = call.text(index)?;
    let time = DateTime::parse_from_rfc3339(&text).ok().filter(|_| !text.contains([' ', 't', 'z']));
    time.ok_or(Stop::Invalid)
}

pub fn timecmp(call: &Call) -> Outcome {
    call.computed_number((timestamp(call, 0)?.cmp(&timestamp(call, 1)?) as i8).into())
}

pub fn timeadd(call: &Call) -> Outcome {
    let seconds = duration_seconds(&call.text(1)?).ok_or(Stop::Invalid)?;
    let sum = timestamp(call, 0)?.checked_add_signed(TimeDelta::nanoseconds((seconds * 1e9).round() as i64));
    let sum = sum.filter(|sum| (0..=9999).contains(&sum.year())).ok_or(Stop::Unknown)?;
    call.computed_text(&sum.to_rfc3339_opts(SecondsFormat::Secs, true))
}

pub fn formatdate(call: &Call) -> Outcome {
    let (layout, time) = (call.text(0)?, timestamp(call, 1)?);
    check_length(layout.len() * 6)?;
    let (mut rest, mut out, mut is_quoted) = (layout.as_str(), String::new(), false);
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        if rest.starts_with("''") {
            out.push('\'');
            taken = 2;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if is_quoted || !first.is_ascii_alphabetic() {
            out.push(first);
        } else {
            taken = rest.len() - rest.trim_start_matches(first).len();
            out += &time.format(directive(&rest[..taken], time.offset().local_minus_utc() == 0)?).to_string();
        }
        rest = &rest[taken..];
    }
    if is_quoted { Err(Stop::Invalid) } else { call.computed_text(&out) }
}

/// What chrono calls a run of letters in a layout.
fn directive(letters: &str, is_utc: bool) -> Outcome<&'static str> {
    Ok(match letters {
        "YYYY" => "%Y",
        "YY" => "%y",
        "MMMM" => "%B",
        "MMM" => "%b",
        "MM" => "%m",
        "M" => "%-m",
        "DD" => "%d",
        "D" => "%-d",
        "EEEE" => "%A",
        "EEE" => "%a",
        "hh" => "%H",
        "h" => "%-H",
        "HH" => "%I",
        "H" => "%-I",
        "AA" => "%p",
        "aa" => "%P",
        "mm" => "%M",
        "m" => "%-M",
        "ss" => "%S",
        "s" => "%-S",
        "ZZZ" if is_utc => "UTC",
        "Z" if is_utc => "Z",
        "ZZZZZ" | "Z" => "%:z",
        "ZZZZ" | "ZZZ" => "%z",
        _ => return Err(Stop::Invalid),
    })
}

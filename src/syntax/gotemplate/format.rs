//! Values as Go prints them by default.

use std::fmt::Write;

use super::value::Data;

/// `%v`, of a value that has been surveyed.
pub fn plain(data: &Data) -> String {
    match data {
        Data::Nil | Data::Unknown => "<nil>".to_owned(),
        Data::Bool(flag) => flag.to_string(),
        Data::Int(number) | Data::Int64(number) => number.to_string(),
        Data::Float(number) => float(*number),
        Data::Str(text) => text.text.clone(),
        Data::List(list) => format!("[{}]", Vec::from_iter(list.items.iter().map(|item| plain(&item.data))).join(" ")),
        Data::Dict(dict) => {
            let entries =
                Vec::from_iter(dict.entries.borrow().iter().map(|(key, item)| format!("{key}:{}", plain(&item.data))));
            format!("map[{}]", entries.join(" "))
        }
    }
}

/// The fewest digits that identify the number, with an exponent below 0.0001 and from a million up.
pub fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "+Inf".to_owned(),
        f64::NEG_INFINITY => "-Inf".to_owned(),
        _ if number == 0.0 || number.is_nan() || (1e-4..1e6).contains(&number.abs()) => number.to_string(),
        _ => widen_exponent(&format!("{number:e}")),
    }
}

/// Rust's `1e6` as Go's `1e+06`.
pub fn widen_exponent(scientific: &str) -> String {
    let (digits, exponent) = split_exponent(scientific);
    format!("{digits}e{exponent:+03}")
}

pub fn split_exponent(scientific: &str) -> (&str, i32) {
    scientific.split_once('e').map_or((scientific, 0), |(digits, exponent)| (digits, exponent.parse().unwrap_or(0)))
}

/// `%q`.
pub fn quoted(text: &str) -> String {
    let mut output = String::from('"');
    for c in text.chars() {
        let code = u32::from(c);
        let _ = match c {
            '"' | '\\' => write!(output, "\\{c}"),
            '\x07'..='\r' => write!(output, "\\{}", "abtnvfr".chars().nth(code as usize - 7).unwrap_or(c)),
            '\0'..='\x1f' | '\x7f' => write!(output, "\\x{code:02x}"),
            _ if is_invisible(c) => write!(output, "\\u{code:04x}"),
            _ => output.write_char(c),
        };
    }
    output + "\""
}

fn is_invisible(c: char) -> bool {
    let is_formatting = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    c != ' ' && (c.is_control() || c.is_whitespace() || is_formatting || ('\u{e000}'..='\u{f8ff}').contains(&c))
}

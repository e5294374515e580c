//! `format` and `formatlist`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{Call, Outcome, Stop, check_known, check_size, int, mismatch, number, text};
use super::encodings::json;
use crate::dialects::terraform::value::{Symbol, Value};
use crate::source::Span;

/// Flags, width, precision, the argument's position, and the letter.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%([-+# 0]*)([0-9]*)(?:\.([0-9]*))?(?:\[([0-9]+)\])?([a-zA-Z%]?)").expect("the pattern is valid")
});

/// A width or a precision above this leaves the result unknown.
const WIDEST: usize = 4096;

struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    letter: &'a str,
}

pub fn format(call: &Call) -> Outcome {
    call.computed(render(&call.text(0)?, &call.arguments[1..], call.span)?)
}

pub fn formatlist(call: &Call) -> Outcome {
    let (template, arguments) = (call.text(0)?, &call.arguments[1..]);
    // A symbol may be a list, which would set the length.
    let mut lengths = arguments.iter().filter_map(Value::items).map(<[_]>::len);
    let count = lengths.next().unwrap_or(1);
    if arguments.iter().any(|argument| argument.symbol().is_some()) {
        return Err(Stop::Unknown);
    } else if lengths.any(|length| length != count) {
        return Err(Stop::Invalid);
    }
    let (mut lines, mut size) = (Vec::new(), 0);
    for index in 0..count {
        let cell = |argument: &Value| argument.part(argument.items().map_or(argument, |items| &items[index]));
        let row: Vec<Value> = call.arguments.iter().map(cell).collect();
        let line = render(&template, &row[1..], call.span)?;
        size += line.weight() as usize + row.len() + template.len() / 16;
        check_size(size)?;
        lines.push(line.derived_from(row));
    }
    Ok(call.list(lines))
}

fn render(template: &str, arguments: &[Value], span: Span) -> Outcome {
    let (mut pieces, mut size, mut copied, mut next, mut used) = (Vec::new(), 0, 0, 0usize, 0);
    for found in VERB.captures_iter(template) {
        let (whole, verb) = (found.get_match(), Verb::new(&found)?);
        pieces.push(Value::string(&template[copied..whole.start()], span));
        copied = whole.end();
        let piece = if verb.letter == "%" {
            Value::string("%", span)
        } else {
            next = found.get(4).map_or(next + 1, |position| position.as_str().parse().unwrap_or(0));
            used = used.max(next);
            let argument = arguments.get(next.wrapping_sub(1)).ok_or(Stop::Invalid)?;
            match verb.apply(argument) {
                Ok(text) => Value::string(&text, span),
                Err(Stop::Unknown) if verb.is_plain() && argument.symbol().is_some() => argument.clone(),
                Err(Stop::Unknown) => Symbol::new(whole.as_str(), vec![argument.clone()]).at(span),
                Err(invalid) => return Err(invalid),
            }
        };
        size += piece.weight() as usize + 1;
        check_size(size)?;
        pieces.push(piece);
    }
    if used < arguments.len() {
        return Err(Stop::Invalid);
    }
    pieces.push(Value::string(&template[copied..], span));
    Ok(Value::concatenate(pieces, span))
}

impl<'a> Verb<'a> {
    fn new(found: &Captures<'a>) -> Outcome<Self> {
        let group = |index| found.get(index).map(|group| group.as_str());
        let size = |digits: &str| match digits {
            "" => Ok(0),
            _ => digits.parse().ok().filter(|size| *size <= WIDEST).ok_or(Stop::Unknown),
        };
        let [flags, width, letter] = [1, 2, 5].map(|index| group(index).unwrap_or_default());
        Ok(Self { flags, width: size(width)?, precision: group(3).map(size).transpose()?, letter })
    }

    /// Whether it does what an interpolation does.
    fn is_plain(&self) -> bool {
        matches!(self.letter, "s" | "v" | "d") && self.flags.is_empty() && self.width == 0 && self.precision.is_none()
    }

    fn apply(&self, value: &Value) -> Outcome<String> {
        check_known([value])?;
        let shortened =
            || Ok(text(value)?.graphemes(true).take(self.precision.unwrap_or(usize::MAX)).collect::<String>());
        let text = match self.letter {
            "v" if self.flags.contains('#') || value.text().is_none() => json(value)?,
            "v" => text(value)?.into(),
            "s" => shortened()?,
            "q" => json(&Value::string(&shortened()?, value.span))?,
            "t" => value.as_bool().ok_or_else(|| mismatch(value))?.to_string(),
            "d" | "b" | "o" | "x" | "X" | "f" => return self.numeral(value),
            "e" | "E" | "g" | "G" => return Err(Stop::Unknown),
            _ => return Err(Stop::Invalid),
        };
        Ok(self.pad("", &text))
    }

    fn numeral(&self, value: &Value) -> Outcome<String> {
        let number = number(value)?;
        if self.flags.contains('#') || number.abs() >= i64::MAX as f64 {
            return Err(Stop::Unknown);
        }
        let (magnitude, least) = (|| int(value).map(i64::unsigned_abs), self.precision.unwrap_or(0));
        let digits = match self.letter {
            "f" => format!("{:.*}", self.precision.unwrap_or(6), number.abs()),
            "b" => format!("{:0least$b}", magnitude()?),
            "o" => format!("{:0least$o}", magnitude()?),
            "x" => format!("{:0least$x}", magnitude()?),
            "X" => format!("{:0least$X}", magnitude()?),
            _ => format!("{:0least$}", magnitude()?),
        };
        let positive = ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or_default();
        Ok(self.pad(if number < 0.0 { "-" } else { positive }, &digits))
    }

    fn pad(&self, sign: &str, text: &str) -> String {
        let missing = self.width.saturating_sub(sign.len() + text.graphemes(true).take(self.width).count());
        if self.flags.contains('-') {
            [sign, text, &" ".repeat(missing)].concat()
        } else if self.flags.contains('0') {
            [sign, &"0".repeat(missing), text].concat()
        } else {
            [&" ".repeat(missing), sign, text].concat()
        }
    }
}

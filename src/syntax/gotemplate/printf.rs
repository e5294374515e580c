//! Go's `printf`, with the complaints that it writes into its result. Rare forms give an unknown value.

use std::iter::Peekable;
use std::str::Chars;

use super::format;
use super::functions::{Call, Stop};
use super::value::Data;

/// Rust formats no more decimals than fit in 16 bits.
const MAX_DECIMALS: usize = 1000;

pub fn printf(call: &Call) -> Result<String, Stop> {
    let mut chars = call.string(0)?.chars().peekable();
    let arguments = call.each(1, Call::whole)?;
    let mut printer = Printer { call, output: String::new() };
    let (mut next, mut is_reordered) = (0, false);
    while let Some(c) = chars.next() {
        if c != '%' {
            printer.output.push(c);
            continue;
        }
        let mut directive = Directive::read(&mut chars);
        if chars.next_if_eq(&'[').is_some() {
            let position = digits(&mut chars).filter(|position| (1..=arguments.len()).contains(position));
            next = chars.next_if_eq(&']').and(position).ok_or(Stop::Unknown)? - 1;
            is_reordered = true;
        }
        match (chars.next(), arguments.get(next)) {
            (None, _) => printer.write("%!(NOVERB)")?,
            (Some('%'), _) => printer.write("%")?,
            (Some('*' | '.' | '0'..='9'), _) => return Err(Stop::Unknown),
            (Some(verb), None) => printer.write(&format!("%!{verb}(MISSING)"))?,
            (Some(verb), Some(argument)) => {
                directive.verb = verb;
                printer.argument(argument, &directive)?;
                next += 1;
            }
        }
    }
    let extra = Vec::from_iter(arguments.iter().skip(next).map(|data| with_type(data, &format::plain(data))));
    if !is_reordered && !extra.is_empty() {
        printer.write(&format!("%!(EXTRA {})", extra.join(", ")))?;
    }
    Ok(printer.output)
}

#[derive(Clone)]
struct Directive {
    flags: String,
    width: usize,
    precision: Option<usize>,
    verb: char,
}

impl Directive {
    fn read(chars: &mut Peekable<Chars>) -> Self {
        let flags = std::iter::from_fn(|| chars.next_if(|&c| "+-# 0".contains(c))).collect();
        let width = digits(chars).unwrap_or(0);
        let precision = chars.next_if_eq(&'.').map(|_| digits(chars).unwrap_or(0));
        Self { flags, width, precision, verb: 'v' }
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has('+') && self.verb != 'v' => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    fn pad(&self, sign: &str, text: &str, allows_zeros: bool) -> String {
        let gap = self.width.saturating_sub(sign.len() + text.chars().count());
        if self.has('-') {
            [sign, text, &" ".repeat(gap)].concat()
        } else if self.has('0') && allows_zeros {
            [sign, &"0".repeat(gap), text].concat()
        } else {
            [&" ".repeat(gap), sign, text].concat()
        }
    }

    /// `None` when the verb does not suit the type.
    fn scalar(&self, data: &Data) -> Option<String> {
        match (data, self.verb) {
            (Data::Nil | Data::Bool(_), 'v') | (Data::Bool(_), 't') => Some(self.pad("", &format::plain(data), true)),
            (Data::Int(number) | Data::Int64(number), _) => self.integer(*number),
            (Data::Float(number), _) => self.float(*number),
            (Data::Str(text), _) => self.string(&text.text),
            _ => None,
        }
    }

    fn integer(&self, number: i64) -> Option<String> {
        let size = number.unsigned_abs();
        let character = u32::try_from(number).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let digits = match self.verb {
            'v' | 'd' => size.to_string(),
            'b' => format!("{size:b}"),
            'o' => format!("{size:o}"),
            'x' => format!("{size:x}"),
            'X' => format!("{size:X}"),
            'c' => return Some(self.pad("", &character.to_string(), true)),
            _ => return None,
        };
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        Some(self.pad(self.sign(number < 0), &(zeros + &digits), self.precision.is_none()))
    }

    fn float(&self, number: f64) -> Option<String> {
        let (size, decimals) = (number.abs(), self.precision.unwrap_or(6));
        let digits = match (self.verb.to_ascii_lowercase(), self.precision) {
            ('f', _) => format!("{size:.decimals$}"),
            ('e', _) => format::widen_exponent(&format!("{size:.decimals$e}")),
            ('v' | 'g', None) => format::float(size),
            ('v' | 'g', Some(significant)) => general(size, significant.max(1)),
            _ => return None,
        };
        let digits = if self.verb.is_uppercase() { digits.to_uppercase() } else { digits };
        Some(self.pad(self.sign(number.is_sign_negative()), &digits, true))
    }

    fn string(&self, text: &str) -> Option<String> {
        let most = self.precision.unwrap_or(usize::MAX);
        let shown = match self.verb {
            'v' | 's' => text.chars().take(most).collect(),
            'q' => format::quoted(&String::from_iter(text.chars().take(most))),
            'x' => text.bytes().take(most).map(|byte| format!("{byte:02x}")).collect(),
            'X' => text.bytes().take(most).map(|byte| format!("{byte:02X}")).collect(),
            _ => return None,
        };
        Some(self.pad("", &shown, true))
    }

    fn is_rare(&self, data: &Data) -> bool {
        self.has('#')
            || match data {
                Data::Int(_) | Data::Int64(_) => "qUO".contains(self.verb) || self.precision == Some(0),
                Data::Float(number) => {
                    "bxX".contains(self.verb) || !number.is_finite() || self.precision > Some(MAX_DECIMALS)
                }
                Data::Str(_) => self.has(' ') || self.has('+') && self.verb == 'q',
                _ => self.verb == 'p',
            }
    }
}

fn digits(chars: &mut Peekable<Chars>) -> Option<usize> {
    let digits = String::from_iter(std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)));
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// `%g` with a precision.
fn general(size: f64, significant: usize) -> String {
    let scientific = format!("{size:.*e}", significant - 1);
    let (digits, exponent) = format::split_exponent(&scientific);
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    if exponent < -4 || exponent >= significant as i32 {
        return format!("{}e{exponent:+03}", trimmed(digits));
    }
    trimmed(&format!("{size:.*}", (significant as i32 - 1 - exponent) as usize))
}

fn with_type(data: &Data, shown: &str) -> String {
    if matches!(data, Data::Nil) { "<nil>".to_owned() } else { format!("{}={shown}", data.go_type()) }
}

struct Printer<'a> {
    call: &'a Call<'a>,
    output: String,
}

impl Printer<'_> {
    fn write(&mut self, text: &str) -> Result<(), Stop> {
        self.call.reserve(self.output.len() + text.len())?;
        self.output += text;
        Ok(())
    }

    fn argument(&mut self, data: &Data, directive: &Directive) -> Result<(), Stop> {
        self.call.reserve(directive.width.max(directive.precision.unwrap_or(0)))?;
        self.call.spend(data.own_size() + directive.flags.len())?;
        match data {
            _ if directive.is_rare(data) => Err(Stop::Unknown),
            _ if directive.verb == 'T' => self.write(&directive.pad("", &data.go_type(), true)),
            Data::List(list) => {
                self.write("[")?;
                for (index, item) in list.items.iter().enumerate() {
                    self.write(if index == 0 { "" } else { " " })?;
                    self.item(&item.data, directive)?;
                }
                self.write("]")
            }
            Data::Dict(dict) => {
                self.write("map[")?;
                for (index, (key, item)) in dict.snapshot().iter().enumerate() {
                    self.write(if index == 0 { "" } else { " " })?;
                    self.argument(&Data::from(&**key), directive)?;
                    self.write(":")?;
                    self.item(&item.data, directive)?;
                }
                self.write("]")
            }
            _ => self.write(&directive.scalar(data).unwrap_or_else(|| {
                let shown = Directive { verb: 'v', ..directive.clone() }.scalar(data).unwrap_or_default();
                format!("%!{}({})", directive.verb, with_type(data, &shown))
            })),
        }
    }

    fn item(&mut self, data: &Data, directive: &Directive) -> Result<(), Stop> {
        if matches!(data, Data::Nil) { self.write("<nil>") } else { self.argument(data, directive) }
    }
}

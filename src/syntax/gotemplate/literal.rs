//! Go's spelling of numbers and strings.

use super::value::Data;

/// An integer with an optional sign, a prefix for its base and `_` between digits.
pub fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    if unsigned.starts_with('_') || unsigned.ends_with('_') || unsigned.contains("__") || unsigned.contains(['+', '-'])
    {
        return None;
    }
    let prefixed = |(prefix, base)| Some((unsigned.strip_prefix(prefix).filter(|rest: &&str| !rest.is_empty())?, base));
    let bases = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)];
    let (digits, base) = bases.into_iter().find_map(prefixed).unwrap_or((&unsigned, 10));
    let size = i128::from_str_radix(&digits.replace('_', ""), base).ok()?;
    (if text.starts_with('-') { -size } else { size }).try_into().ok()
}

pub fn number(text: &str) -> Option<Data> {
    if let Some(whole) = integer(text) {
        return Some(Data::Int(whole));
    }
    let is_imaginary = text.strip_suffix('i').is_some_and(|size| size.parse::<f64>().is_ok());
    let is_hexadecimal_float = text.contains(['x', 'X']) && text.contains(['p', 'P']);
    if is_imaginary || is_hexadecimal_float {
        return Some(Data::Unknown);
    }
    let float: f64 = text.replace('_', "").parse().ok()?;
    (text.contains(['.', 'e', 'E']) && float.is_finite()).then_some(Data::Float(float))
}

/// The text between any of Go's three quotes.
pub fn unquote(quoted: &str) -> Option<String> {
    let mut chars = quoted.chars();
    let quote = chars.next()?;
    chars.next_back()?;
    if quote == '`' {
        return Some(chars.as_str().replace('\r', ""));
    }
    let mut bytes = Vec::new();
    while let Some(mut c) = chars.next() {
        if c == '\\' {
            let letter = chars.next()?;
            let mut digits =
                |count, base| (0..count).try_fold(0, |sum, _| Some(sum * base + chars.next()?.to_digit(base)?));
            c = match letter {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                'u' => char::from_u32(digits(4, 16)?)?,
                'U' => char::from_u32(digits(8, 16)?)?,
                'x' | '0'..='7' => {
                    let byte = match letter.to_digit(8) {
                        Some(high) => high * 64 + digits(2, 8)?,
                        None => digits(2, 16)?,
                    };
                    bytes.push(u8::try_from(byte).ok()?);
                    continue;
                }
                _ if letter == '\\' || letter == quote => letter,
                _ => return None,
            };
        }
        bytes.extend(c.encode_utf8(&mut [0; 4]).bytes());
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

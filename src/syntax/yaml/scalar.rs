//! The types of plain scalars in YAML 1.1, as Go's parser resolves them.

use crate::syntax::Value;

pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Value::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Value::Bool(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => number(text).unwrap_or_else(|| Value::Str(text.into())),
    }
}

fn number(text: &str) -> Option<Value> {
    let could_be_digit = |byte: u8| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte);
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) || !text.bytes().all(could_be_digit) {
        return None;
    }
    let digits = text.replace('_', "");
    integer(&digits).or_else(|| digits.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    Some(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
}

/// Whether a leading zero makes `text` another number than it looks.
pub fn is_accidental_octal(text: &str) -> bool {
    matches!((resolve(text), text.replace('_', "").parse::<i64>()), (Value::Int(read), Ok(meant)) if read != meant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_as_yaml_1_1() {
        for (text, expected) in [
            ("on", "Bool(true)"),
            ("n", "Bool(false)"),
            ("0644", "Int(420)"),
            ("0x1F", "Int(31)"),
            ("1_000", "Int(1000)"),
            ("089", "Float(89.0)"),
            ("1.30", "Float(1.3)"),
            (".5", "Float(0.5)"),
            ("1e3", "Float(1000.0)"),
        ] {
            assert_eq!(format!("{:?}", resolve(text)), expected);
        }
        for text in ["tRue", "1.30.2", "1:30", "2024-01-31", "50%", "-", "+inf", "1e999", "0x"] {
            assert!(matches!(resolve(text), Value::Str(_)), "{text}");
        }
    }

    #[test]
    fn an_octal_is_accidental_when_it_changes_the_number() {
        assert_eq!(["0100", "007", "0o100", "100"].map(is_accidental_octal), [true, false, false, false]);
    }
}

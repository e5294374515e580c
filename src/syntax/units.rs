//! Go durations, Kubernetes quantities and timestamps.

use super::{Node, Value};

/// The seconds in a Go duration such as `1h30m`.
pub fn duration_seconds(text: &str) -> Option<f64> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let mut total = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, next) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1e-9,
            "us" | "µs" | "μs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        total += number.parse::<f64>().ok()? * scale;
        rest = next;
        if rest.is_empty() {
            // Go counts nanoseconds in 64 bits.
            return (total < i64::MAX as f64 / 1e9).then_some(sign * total);
        }
    }
}

fn is_numeric(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

/// A Kubernetes quantity such as `500m` or `4Gi`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    /// In the base unit: cores or bytes.
    pub amount: f64,
    pub suffix: &'static str,
}

const SUFFIXES: [(&str, f64); 16] = [
    ("", 1.0),
    ("n", 1e-9),
    ("u", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
    ("E", 1e18),
    ("Ki", (1u64 << 10) as f64),
    ("Mi", (1u64 << 20) as f64),
    ("Gi", (1u64 << 30) as f64),
    ("Ti", (1u64 << 40) as f64),
    ("Pi", (1u64 << 50) as f64),
    ("Ei", (1u64 << 60) as f64),
];

impl Quantity {
    pub fn of(node: &Node) -> Option<Self> {
        match &node.value {
            Value::Int(number) => Some(Self { amount: *number as f64, suffix: "" }),
            Value::Float(number) => Some(Self { amount: *number, suffix: "" }),
            Value::Str(text) => Self::parse(text),
            _ => None,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (number, suffix) = split_number(text);
        let number: f64 = number.parse().ok()?;
        match SUFFIXES.iter().find(|(name, _)| *name == suffix) {
            // Dividing keeps `2000m` exactly 2.
            Some(&(suffix, scale)) if scale < 1.0 => Some(Self { amount: number / scale.recip().round(), suffix }),
            Some(&(suffix, scale)) => Some(Self { amount: number * scale, suffix }),
            None => Some(Self { amount: text.parse().ok()?, suffix: "" }),
        }
    }
}

/// Cuts `4Gi` into `4` and `Gi`.
pub fn split_number(text: &str) -> (&str, &str) {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    text.split_at(text.len() - unsigned.trim_start_matches(is_numeric).len())
}

/// Whether `text` has the shape of an RFC 3339 time, such as `2024-03-01T10:00:00Z`.
pub fn is_timestamp(text: &str) -> bool {
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '9' } else { c }).collect();
    shape.strip_prefix("9999-99-99T99:99:99").is_some_and(|rest| {
        let zone = rest.strip_prefix(".9").map_or(rest, |fraction| fraction.trim_start_matches('9'));
        matches!(zone, "Z" | "+99:99" | "-99:99")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_follow_go() {
        assert_eq!(duration_seconds("1h30m"), Some(5400.0));
        assert_eq!(duration_seconds("0"), Some(0.0));
        assert_eq!(duration_seconds("-.5s"), Some(-0.5));
        for bad in ["", "7d", "10", "1h30", "h", "10 minutes", "9999999h"] {
            assert_eq!(duration_seconds(bad), None, "{bad}");
        }
    }

    #[test]
    fn quantities_follow_kubernetes() {
        let amount = |text| Quantity::parse(text).map(|quantity| quantity.amount);
        assert_eq!(amount("2000m"), Some(2.0));
        assert_eq!(amount("4Gi"), Some(4_294_967_296.0));
        assert_eq!(amount("1e3"), Some(1000.0));
        for bad in ["", "4GB", "4g", "4K", "4 Gi", "inf"] {
            assert_eq!(amount(bad), None, "{bad}");
        }
    }

    #[test]
    fn timestamps_need_a_zone() {
        assert!(is_timestamp("2024-03-01T10:00:00.25+01:00"));
        assert!(!is_timestamp("2024-03-01T10:00:00"));
    }
}

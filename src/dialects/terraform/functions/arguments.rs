//! Reads a call's arguments as the types that a function needs, and gives results their origin.

use compact_str::CompactString;

use crate::dialects::terraform::limits;
use crate::dialects::terraform::value::{Map, Value};
use crate::source::Span;

/// Why a function gives no value.
pub enum Stop {
    /// The source does not give the result, or it is too large to build.
    Unknown,
    /// Terraform refuses these arguments.
    Invalid,
}

pub type Outcome<T = Value> = Result<T, Stop>;

pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub span: Span,
}

impl Call<'_> {
    pub fn argument(&self, index: usize) -> Outcome<&Value> {
        self.arguments.get(index).ok_or(Stop::Invalid)
    }

    pub fn text(&self, index: usize) -> Outcome<CompactString> {
        text(self.argument(index)?)
    }

    pub fn number(&self, index: usize) -> Outcome<f64> {
        number(self.argument(index)?)
    }

    pub fn int(&self, index: usize) -> Outcome<i64> {
        int(self.argument(index)?)
    }

    pub fn count(&self, index: usize) -> Outcome<usize> {
        usize::try_from(self.int(index)?).map_err(|_| Stop::Invalid)
    }

    pub fn items(&self, index: usize) -> Outcome<Vec<Value>> {
        items(self.argument(index)?)
    }

    pub fn list(&self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::list(items, self.span)
    }

    /// Marks `result` as computed from all the arguments.
    pub fn computed(&self, result: Value) -> Outcome {
        Ok(result.derived_from(self.arguments.to_vec()))
    }

    pub fn computed_text(&self, text: &str) -> Outcome {
        check_length(text.len())?;
        self.computed(Value::string(text, self.span))
    }

    pub fn computed_bool(&self, value: bool) -> Outcome {
        self.computed(Value::bool(value, self.span))
    }

    pub fn computed_number(&self, number: f64) -> Outcome {
        if number.is_finite() { self.computed(Value::number(number, self.span)) } else { Err(Stop::Unknown) }
    }
}

/// A symbol or a resource: not even its length or its keys are known.
pub fn is_opaque(value: &Value) -> bool {
    !value.is_known() && value.items().is_none() && value.entries().is_none()
}

/// Why `value` does not have the type that is needed.
pub fn mismatch(value: &Value) -> Stop {
    if is_opaque(value) { Stop::Unknown } else { Stop::Invalid }
}

pub fn text(value: &Value) -> Outcome<CompactString> {
    value.text().ok_or_else(|| mismatch(value))
}

pub fn number(value: &Value) -> Outcome<f64> {
    value.as_number().ok_or_else(|| mismatch(value))
}

pub fn int(value: &Value) -> Outcome<i64> {
    value.as_int().ok_or_else(|| mismatch(value))
}

pub fn elements(value: &Value) -> Outcome<&[Value]> {
    value.items().ok_or_else(|| mismatch(value))
}

/// The elements, each as sensitive as the whole.
pub fn items(value: &Value) -> Outcome<Vec<Value>> {
    Ok(elements(value)?.iter().map(|item| value.part(item)).collect())
}

pub fn entries(value: &Value) -> Outcome<&Map> {
    value.entries().ok_or_else(|| mismatch(value))
}

pub fn check_known<'a>(values: impl IntoIterator<Item = &'a Value>) -> Outcome<()> {
    if values.into_iter().all(Value::is_known) { Ok(()) } else { Err(Stop::Unknown) }
}

/// Call before building a value of this many parts.
pub fn check_size(parts: usize) -> Outcome<()> {
    if parts <= limits::VALUE_SIZE as usize { Ok(()) } else { Err(Stop::Unknown) }
}

/// Call before building a string of this many bytes.
pub fn check_length(bytes: usize) -> Outcome<()> {
    check_size(bytes / 16 + 1)
}

pub fn total_weight(values: &[Value]) -> usize {
    values.iter().fold(0, |sum, value| sum.saturating_add(value.weight() as usize))
}

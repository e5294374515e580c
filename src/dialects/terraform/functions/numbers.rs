//! Numeric functions.

use std::num::IntErrorKind;

use super::arguments::{Call, Outcome, Stop, elements, number};
use crate::dialects::terraform::value::Value;

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

fn numbers(values: &[Value]) -> Outcome<Vec<f64>> {
    values.iter().map(number).collect()
}

fn reduce(call: &Call, values: &[Value], combine: fn(f64, f64) -> f64) -> Outcome {
    call.computed_number(numbers(values)?.into_iter().reduce(combine).ok_or(Stop::Invalid)?)
}

pub fn extreme(call: &Call, pick: fn(f64, f64) -> f64) -> Outcome {
    reduce(call, call.arguments, pick)
}

pub fn sum(call: &Call) -> Outcome {
    reduce(call, elements(call.argument(0)?)?, |a, b| a + b)
}

pub fn parseint(call: &Call) -> Outcome {
    let base = match call.int(1)? {
        base @ 2..=36 => base as u32,
        37..=62 => return Err(Stop::Unknown),
        _ => return Err(Stop::Invalid),
    };
    match i64::from_str_radix(&call.text(0)?, base) {
        Ok(number) if number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => call.computed_number(number as f64),
        Err(error) if matches!(error.kind(), IntErrorKind::Empty | IntErrorKind::InvalidDigit) => Err(Stop::Invalid),
        _ => Err(Stop::Unknown),
    }
}

pub fn range(call: &Call) -> Outcome {
    let towards = |start: f64, end: f64| (start, end, if end < start { -1.0 } else { 1.0 });
    let (start, end, step) = match *numbers(call.arguments)? {
        [end] => towards(0.0, end),
        [start, end] => towards(start, end),
        [start, end, step] => (start, end, step),
        _ => return Err(Stop::Invalid),
    };
    let count = ((end - start) / step).ceil();
    if !(0.0..=LONGEST_RANGE as f64).contains(&count) {
        return Err(Stop::Invalid);
    }
    call.computed(call.list((0..count as usize).map(|index| Value::number(start + step * index as f64, call.span))))
}

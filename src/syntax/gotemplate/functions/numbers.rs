//! Conversions, arithmetic and counting.

use super::{Call, Family, Outcome, Stop, at_least, exactly};
use crate::syntax::gotemplate::value::{Data, Value};
use crate::syntax::gotemplate::{format, literal};

pub const FUNCTIONS: Family = &[
    ("int", exactly(1, |call| call.give(Data::Int(integer(call, 0)?)))),
    ("int64", exactly(1, |call| call.give(Data::Int64(integer(call, 0)?)))),
    ("float64", exactly(1, |call| call.give(float(call, 0)?))),
    ("atoi", exactly(1, |call| call.give(Data::Int(call.string(0)?.parse().unwrap_or(0))))),
    ("toDecimal", exactly(1, |call| call.give(Data::Int64(i64::from_str_radix(&call.printed(0)?, 8).unwrap_or(0))))),
    ("add1", exactly(1, |call| call.give(Data::Int64(integer(call, 0)?.wrapping_add(1))))),
    ("add", at_least(0, |call| integers(call, i64::wrapping_add))),
    ("sub", exactly(2, |call| integers(call, i64::wrapping_sub))),
    ("mul", at_least(1, |call| integers(call, i64::wrapping_mul))),
    ("div", exactly(2, |call| divide(call, i64::wrapping_div))),
    ("mod", exactly(2, |call| divide(call, i64::wrapping_rem))),
    ("max biggest", at_least(1, |call| integers(call, i64::max))),
    ("min", at_least(1, |call| integers(call, i64::min))),
    ("add1f", exactly(1, |call| decimals(call, vec![float(call, 0)?, 1.0], Decimal::plus))),
    ("addf", at_least(0, |call| decimals(call, call.each(0, float)?, Decimal::plus))),
    ("subf", at_least(1, |call| decimals(call, call.each(0, float)?, Decimal::minus))),
    ("mulf", at_least(1, |call| decimals(call, call.each(0, float)?, Decimal::times))),
    ("divf", at_least(1, divide_decimals)),
    ("maxf", at_least(1, |call| call.give(call.each(0, float)?.into_iter().fold(f64::NEG_INFINITY, f64::max)))),
    ("minf", at_least(1, |call| call.give(call.each(0, float)?.into_iter().fold(f64::INFINITY, f64::min)))),
    ("ceil", exactly(1, |call| call.give(float(call, 0)?.ceil()))),
    ("floor", exactly(1, |call| call.give(float(call, 0)?.floor()))),
    ("round", at_least(2, round)),
    ("until", exactly(1, |call| call.give(Data::list("int", steps(call, 0, call.int(0)?, call.int(0)?.signum())?)))),
    (
        "untilStep",
        exactly(3, |call| call.give(Data::list("int", steps(call, call.int(0)?, call.int(1)?, call.int(2)?)?))),
    ),
    ("seq", at_least(0, sequence)),
];

/// Sprig converts anything, and gives 0 for what is not a number.
pub fn integer(call: &Call, index: usize) -> Result<i64, Stop> {
    Ok(match *call.data(index)? {
        Data::Int(number) | Data::Int64(number) => number,
        Data::Float(number) if number.abs() < i64::MAX as f64 => number as i64,
        // Go leaves the overflow to the processor.
        Data::Float(_) => return Err(Stop::Unknown),
        Data::Bool(flag) => flag.into(),
        Data::Str(_) => {
            let text = call.string(index)?;
            let decimal =
                text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|byte| byte.is_ascii_digit()));
            literal::integer(decimal.map_or(text, |(whole, _)| whole)).unwrap_or(0)
        }
        _ => 0,
    })
}

fn float(call: &Call, index: usize) -> Result<f64, Stop> {
    match *call.data(index)? {
        Data::Float(number) => Ok(number),
        Data::Str(_) => Ok(call.string(index)?.parse().unwrap_or(0.0)),
        _ => integer(call, index).map(|number| number as f64),
    }
}

fn integers(call: &Call, combine: fn(i64, i64) -> i64) -> Outcome {
    call.give(Data::Int64(call.each(0, integer)?.into_iter().reduce(combine).unwrap_or(0)))
}

fn by_zero(call: &Call) -> Stop {
    call.fail("divides by zero", "guard it with `if`; what is not a number counts as 0")
}

fn divide(call: &Call, combine: fn(i64, i64) -> i64) -> Outcome {
    if integer(call, 1)? == 0 { Err(by_zero(call)) } else { integers(call, combine) }
}

fn divide_decimals(call: &Call) -> Outcome {
    if call.each(1, float)?.contains(&0.0) {
        Err(by_zero(call))
    } else {
        decimals(call, call.each(0, float)?, Decimal::over)
    }
}

fn round(call: &Call) -> Outcome {
    let scale = 10f64.powf(call.int(1)? as f64);
    let threshold = if call.arguments.len() > 2 { float(call, 2)? } else { 0.5 };
    let scaled = float(call, 0)? * scale;
    call.give(if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale)
}

fn steps(call: &Call, start: i64, stop: i64, step: i64) -> Result<Vec<Value>, Stop> {
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    call.items(numbers.take_while(|&number| step > 0 && number < stop || step < 0 && number > stop).map(Data::Int))
}

fn sequence(call: &Call) -> Outcome {
    let (start, step, end) = match *call.each(0, Call::int)? {
        [end] => (1, None, end),
        [start, end] => (start, None, end),
        [start, step, end] => (start, Some(step), end),
        _ => return call.give(""),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = steps(call, start, end.saturating_add(direction), step.unwrap_or(direction))?;
    call.spend(numbers.len() * size_of::<Value>())?;
    call.give(Vec::from_iter(numbers.iter().map(|number| format::plain(&number.data))).join(" "))
}

/// Sprig does this arithmetic in decimal, so 0.1 and 0.2 make 0.3. What overflows here is left unknown.
fn decimals(call: &Call, numbers: Vec<f64>, combine: fn(Decimal, Decimal) -> Option<Decimal>) -> Outcome {
    let result = numbers.into_iter().map(Decimal::new).reduce(|left, right| combine(left?, right?));
    let Decimal { digits, exponent } = result.unwrap_or(Decimal::new(0.0)).ok_or(Stop::Unknown)?;
    call.give(format!("{digits}e{exponent}").parse::<f64>().map_err(|_| Stop::Unknown)?)
}

#[derive(Clone, Copy)]
struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    const QUOTIENT_PLACES: i32 = 16;

    fn new(number: f64) -> Option<Self> {
        let scientific = format!("{number:e}");
        let (digits, exponent) = format::split_exponent(&scientific);
        let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        Some(Self { digits: digits.replace('.', "").parse().ok()?, exponent: exponent - places })
    }

    /// Both numbers' digits at the smaller exponent.
    fn aligned(self, other: Self) -> Option<(i128, i128, i32)> {
        let exponent = self.exponent.min(other.exponent);
        let scaled = |number: Self| number.digits.checked_mul(10i128.checked_pow(number.exponent.abs_diff(exponent))?);
        Some((scaled(self)?, scaled(other)?, exponent))
    }

    fn plus(self, other: Self) -> Option<Self> {
        let (left, right, exponent) = self.aligned(other)?;
        Some(Self { digits: left.checked_add(right)?, exponent })
    }

    fn minus(self, other: Self) -> Option<Self> {
        self.plus(Self { digits: other.digits.checked_neg()?, ..other })
    }

    fn times(self, other: Self) -> Option<Self> {
        Some(Self {
            digits: self.digits.checked_mul(other.digits)?,
            exponent: self.exponent.checked_add(other.exponent)?,
        })
    }

    fn over(self, other: Self) -> Option<Self> {
        let (left, right, _) = Self { exponent: self.exponent + Self::QUOTIENT_PLACES + 1, ..self }.aligned(other)?;
        let tenths = left.checked_div(right)?;
        Some(Self { digits: tenths.checked_add(5 * tenths.signum())? / 10, exponent: -Self::QUOTIENT_PLACES })
    }
}

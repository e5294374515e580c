//! Comparisons, defaults and types.

use std::cmp::Ordering;

use super::{Body, Call, Family, Function, Outcome, Stop, at_least, choosing, exactly};
use crate::syntax::gotemplate::RenderError;
use crate::syntax::gotemplate::value::Data;
use crate::text::code;

pub const FUNCTIONS: Family = &[
    ("not empty", exactly(1, |call| call.give(!call.truth(0)?))),
    ("eq", at_least(2, equals_any)),
    ("ne", exactly(2, |call| call.give(!equals(call, 1)?))),
    ("lt", exactly(2, |call| call.give(order(call)?.is_lt()))),
    ("le", exactly(2, |call| call.give(order(call)?.is_le()))),
    ("gt", exactly(2, |call| call.give(order(call)?.is_gt()))),
    ("ge", exactly(2, |call| call.give(order(call)?.is_ge()))),
    (
        "default",
        choosing(at_least(1, |call| call.value(usize::from(call.arguments.len() > 1 && call.truth(1)?)).cloned())),
    ),
    ("coalesce", choosing(at_least(0, coalesce))),
    ("all", at_least(0, |call| call.give(!call.each(0, Call::truth)?.contains(&false)))),
    ("any", at_least(0, |call| call.give(call.each(0, Call::truth)?.contains(&true)))),
    ("ternary", choosing(exactly(3, ternary))),
    ("fail", Function { fewest: 1, most: 1, body: Body::Fail(fail) }),
    ("typeOf", exactly(1, |call| call.give(call.data(0)?.go_type()))),
    ("typeIs typeIsLike", exactly(2, |call| call.give(call.string(0)? == call.data(1)?.go_type()))),
    ("kindOf", exactly(1, |call| call.give(call.data(0)?.go_kind()))),
    ("kindIs", exactly(2, |call| call.give(call.string(0)? == call.data(1)?.go_kind()))),
    ("deepEqual", exactly(2, |call| call.give(same(call.whole(0)?, call.whole(1)?)))),
];

/// Equal in type and content. Both must have been surveyed.
pub fn same(left: &Data, right: &Data) -> bool {
    match (left, right) {
        (Data::Nil, Data::Nil) => true,
        (Data::Bool(left), Data::Bool(right)) => left == right,
        (Data::Int(left), Data::Int(right)) | (Data::Int64(left), Data::Int64(right)) => left == right,
        (Data::Float(left), Data::Float(right)) => left == right,
        (Data::Str(left), Data::Str(right)) => left.text == right.text,
        (Data::List(left), Data::List(right)) => {
            (left.item_type, left.items.len()) == (right.item_type, right.items.len())
                && left.items.iter().zip(&right.items).all(|(left, right)| same(&left.data, &right.data))
        }
        (Data::Dict(left), Data::Dict(right)) => {
            let (ours, theirs) = (left.entries.borrow(), right.entries.borrow());
            (left.item_type, ours.len()) == (right.item_type, theirs.len())
                && ours.iter().zip(&*theirs).all(|(left, right)| left.0 == right.0 && same(&left.1.data, &right.1.data))
        }
        _ => false,
    }
}

fn equals_any(call: &Call) -> Outcome {
    for other in 1..call.arguments.len() {
        if equals(call, other)? {
            return call.give(true);
        }
    }
    call.give(false)
}

fn equals(call: &Call, other: usize) -> Result<bool, Stop> {
    match (call.data(0)?, call.data(other)?) {
        (Data::Nil, data) | (data, Data::Nil) => Ok(matches!(data, Data::Nil)),
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        _ => compare(call, other).map(Ordering::is_eq),
    }
}

fn order(call: &Call) -> Result<Ordering, Stop> {
    compare(call, 1)
}

fn compare(call: &Call, other: usize) -> Result<Ordering, Stop> {
    match (call.data(0)?, call.data(other)?) {
        (Data::Int(left) | Data::Int64(left), Data::Int(right) | Data::Int64(right)) => Ok(left.cmp(right)),
        (Data::Float(left), Data::Float(right)) => left.partial_cmp(right).ok_or(Stop::Unknown),
        (Data::Str(_), Data::Str(_)) => Ok(call.string(0)?.cmp(call.string(other)?)),
        _ => Err(incomparable(call, other)?.into()),
    }
}

fn incomparable(call: &Call, other: usize) -> Result<RenderError, Stop> {
    let sides = [call.argument(0)?, call.argument(other)?];
    let [left, right] = sides.map(|side| &side.value.data);
    let converted = |converter: &str, needs_it: fn(&Data) -> bool| {
        let [left, right] = sides.map(|side| match call.run.sources.text(side.span) {
            written if !needs_it(&side.value.data) => written.to_owned(),
            written if written.contains(' ') && !written.starts_with(['(', '"']) => {
                format!("({written} | {converter})")
            }
            written => format!("({converter} {written})"),
        });
        format!("write {}", code(&format!("{} {left} {right}", call.name)))
    };
    let either = |test: fn(&Data) -> bool| test(left) || test(right);
    let help = if either(|data| matches!(data, Data::List(_) | Data::Dict(_))) {
        "compare lists and maps with `deepEqual`, or look into them with `has` or `len`".to_owned()
    } else if either(|data| matches!(data, Data::Float(number) if number.fract() != 0.0)) {
        converted("float64", |data| !matches!(data, Data::Float(_)))
    } else if either(|data| matches!(data, Data::Int(_) | Data::Int64(_))) {
        converted("int", |data| !matches!(data, Data::Int(_) | Data::Int64(_)))
    } else {
        converted("toString", |data| !matches!(data, Data::Str(_)))
    };
    let message = format!("`{}` cannot compare {} with {}", call.name, left.description(), right.description());
    Ok(sides.iter().fold(RenderError::failed(call.span, message).help(help), |error, side| {
        let label = match &side.value.data {
            Data::Float(_) => "every number in a values file is a float".to_owned(),
            data => format!("this gives {}", data.description()),
        };
        error.related(side.value.supplier, label)
    }))
}

fn coalesce(call: &Call) -> Outcome {
    for index in 0..call.arguments.len() {
        if call.truth(index)? {
            return call.value(index).cloned();
        }
    }
    call.give(Data::Nil)
}

fn ternary(call: &Call) -> Outcome {
    match call.data(2)? {
        Data::Bool(condition) => call.value(usize::from(!condition)).cloned(),
        _ => Err(call.mistyped(2, "a boolean", Some("empty | not"))),
    }
}

fn fail(call: &Call) -> Outcome {
    let reason = call.string(0).map(|reason| format!(": {}", code(reason))).unwrap_or_default();
    Err(call.fail(&format!("stops the template{reason}"), "change the values so that this line is not reached"))
}

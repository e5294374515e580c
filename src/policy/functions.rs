//! The functions that a policy can call.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::{Context, Env, ExecutionError, Value, extensions};

use super::meter;
use crate::aws;
use crate::syntax::units::{self, Quantity};
use crate::text::code;
use crate::version::Version;

/// The message of the error that stands for an unknown value.
const UNKNOWN: &str = "unknown";

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    "quantity", "seconds", "version", "instanceType", "sum",
    "size", "contains", "startsWith", "endsWith", "matches", "int", "uint", "double", "string", "bool", "bytes", "dyn",
    "type", "hasValue", "value", "or", "orValue", "of", "none", "ofNonZeroValue",
    "charAt", "indexOf", "lastIndexOf", "join", "lowerAscii", "upperAscii", "replace", "split", "substring", "trim",
    "format", "distinct", "flatten", "reverse", "slice", "sort",
];

pub const INSTANCE_FACTS: [&str; 8] =
    ["family", "size", "vcpus", "memory", "architecture", "gpus", "burstable", "currentGeneration"];

pub static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib().with_optional_support(true);
    let added = environment.add_extension(extensions::strings).and(environment.add_extension(extensions::lists));
    assert!(added.is_ok() || !cfg!(test));
    Arc::new(environment)
});

pub static ROOT: LazyLock<Context<'static, 'static>> = LazyLock::new(|| {
    let mut context = Context::with_env(ENVIRONMENT.clone());
    let added = [
        context.add_function("quantity", quantity),
        context.add_function("seconds", seconds),
        context.add_function("version", version),
        context.add_function("instanceType", instance_type),
        context.add_function("sum", sum),
        context.add_function(meter::COUNT, meter::count),
        context.add_function(meter::WEIGH, meter::weigh()),
        context.add_function(meter::EXPAND, meter::expand),
    ];
    // A later cel may have a function of one of these names, which must not stop a user's run.
    assert!(added.iter().all(Result::is_ok) || !cfg!(test));
    context
});

type Outcome = Result<Value, ExecutionError>;

pub fn is_unknown(error: &ExecutionError) -> bool {
    matches!(error, ExecutionError::FunctionError { message, .. } if message == UNKNOWN)
}

fn refuse(function: &str, text: &str, wanted: &str) -> ExecutionError {
    ExecutionError::function_error(function, format!("{} is not {wanted}", code(text)))
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

/// Whole amounts are integers, since CEL does no arithmetic across types.
fn amount(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < i64::MAX as f64 { Value::Int(number as i64) } else { number.into() }
}

fn quantity(value: Value) -> Outcome {
    let parsed = match &value {
        Value::String(text) => Quantity::parse(text).ok_or_else(|| refuse("quantity", text, "a quantity"))?.amount,
        other => {
            number(other).ok_or_else(|| ExecutionError::function_error("quantity", "it takes text or a number"))?
        }
    };
    Ok(amount(parsed))
}

fn seconds(text: Arc<String>) -> Outcome {
    units::duration_seconds(&text).map(amount).ok_or_else(|| refuse("seconds", &text, "a duration"))
}

/// A number that sorts as versions do.
fn version(text: Arc<String>) -> Outcome {
    let version = Version::parse(&text).ok_or_else(|| refuse("version", &text, "a version"))?;
    let parts = [version.major, version.minor, version.patch];
    Ok(Value::Int(parts.iter().fold(0, |sum, &part| sum * 1000 + i64::from(part.min(999)))))
}

fn instance_type(name: Arc<String>) -> Outcome {
    // It may be newer than the table, or belong to another cloud.
    let Some(known) = aws::instance_type(&name) else {
        return Err(ExecutionError::function_error("instanceType", UNKNOWN));
    };
    let facts: [Value; 8] = [
        known.family().into(),
        known.size().into(),
        Value::Int(known.vcpus.into()),
        Value::Int(i64::from(known.memory_mib) << 20),
        known.architecture.map_or("", aws::Architecture::label).into(),
        Value::Int(known.gpus.into()),
        known.is_burstable.into(),
        known.is_current_generation.into(),
    ];
    Ok(INSTANCE_FACTS.into_iter().zip(facts).collect::<HashMap<_, _>>().into())
}

fn sum(list: Value) -> Outcome {
    let total = if let Value::List(items) = &list { items.iter().map(number).sum() } else { None };
    total.map(amount).ok_or_else(|| ExecutionError::function_error("sum", "it takes a list of numbers"))
}

#[test]
fn every_listed_function_exists() {
    // The evaluator refuses a second function of a name that it has.
    let is_built_in = |name: &str| Context::with_env(ENVIRONMENT.clone()).add_function(name, || true).is_err();
    let is_missing = |name: &&&str| !is_built_in(name) && !is_built_in(&format!("optional.{name}"));
    assert_eq!(NAMES.iter().filter(is_missing).collect::<Vec<_>>(), NAMES[..5].iter().collect::<Vec<_>>());
}

//! Functions that compare elements with each other.

use std::collections::HashSet;

use super::arguments::{Call, Outcome, Stop, check_known, check_size, elements, items, total_weight};
use super::conversions::unify;
use super::lists::chain;
use crate::dialects::terraform::value::{Kind, Value};

pub fn contains(call: &Call) -> Outcome {
    let (items, wanted) = (elements(call.argument(0)?)?, call.argument(1)?);
    let is_found = items.iter().any(|item| item.is_identical(wanted));
    if !is_found && !items.is_empty() {
        check_known(call.arguments)?;
    }
    call.computed_bool(is_found)
}

pub fn index(call: &Call) -> Outcome {
    let wanted = call.argument(1)?;
    for (index, item) in elements(call.argument(0)?)?.iter().enumerate() {
        if item.is_identical(wanted) {
            return call.computed_number(index as f64);
        }
        check_known([item, wanted])?;
    }
    Err(Stop::Invalid)
}

pub fn distinct(call: &Call) -> Outcome {
    let (mut items, mut seen) = (unify(call.items(0)?), HashSet::new());
    items.retain(|item| seen.insert(item.fingerprint()));
    if items.len() > 1 {
        check_known(&items)?;
    }
    Ok(call.list(items))
}

pub fn union(call: &Call) -> Outcome {
    Ok(Value::set(unify(chain(call.arguments)?), call.span))
}

/// The elements of the first set that are in all the others, or else in none of them.
pub fn filter(call: &Call, keeps_shared: bool) -> Outcome {
    check_known(call.arguments)?;
    let mut kept = unify(chain(call.arguments)?);
    kept.truncate(elements(call.argument(0)?)?.len());
    for other in &call.arguments[1..] {
        let members: HashSet<u64> = elements(other)?.iter().map(Value::fingerprint).collect();
        kept.retain(|item| members.contains(&item.fingerprint()) == keeps_shared);
    }
    Ok(Value::set(kept, call.span))
}

pub fn product(call: &Call) -> Outcome {
    call.argument(1)?;
    check_size(total_weight(call.arguments))?;
    let factors = call.arguments.iter().map(|list| items(list).map(unify)).collect::<Outcome<Vec<_>>>()?;
    let count = factors.iter().fold(1, |count: usize, factor| count.saturating_mul(factor.len()));
    let share = |factor: &Vec<Value>| total_weight(factor).saturating_mul(count / factor.len().max(1));
    check_size(factors.iter().map(share).fold(count, usize::saturating_add))?;
    let row = |number: usize| {
        let mut period = count;
        call.list(factors.iter().map(|factor| {
            period /= factor.len();
            factor[number / period % factor.len()].clone()
        }))
    };
    let rows = (0..count).map(row);
    if !call.arguments.iter().any(|factor| matches!(factor.kind(), Kind::Set(_))) {
        return Ok(call.list(rows));
    }
    Ok(Value::set(rows, call.span))
}

//! Functions that select from lists and rearrange them. Elements keep their own origin.

use unicode_segmentation::UnicodeSegmentation;

use super::arguments::{Call, Outcome, Stop, check_size, elements, is_opaque, items, mismatch, text, total_weight};
use super::conversions::{stringify, unify};
use crate::dialects::terraform::value::{Kind, Symbol, Value};

pub fn length(call: &Call) -> Outcome {
    let value = call.argument(0)?;
    let length = match value.kind() {
        Kind::Str(text) => text.graphemes(true).count(),
        Kind::Map(map) => map.len(),
        // An unknown element may repeat another.
        Kind::Set(items) if items.len() > 1 && !value.is_known() => return Err(Stop::Unknown),
        _ => elements(value)?.len(),
    };
    Ok(value.part(&Value::number(length as f64, call.span)).chosen_by(vec![value.clone()]))
}

pub fn element(call: &Call) -> Outcome {
    let list = call.argument(0)?;
    let (Kind::List(items), index) = (list.kind(), call.int(1)?) else { return Err(mismatch(list)) };
    let index = index.checked_rem_euclid(items.len() as i64).ok_or(Stop::Invalid)?;
    Ok(list.part(&items[index as usize]).chosen_by(vec![call.argument(1)?.clone()]))
}

pub fn one(call: &Call) -> Outcome {
    let list = call.argument(0)?;
    match elements(list)? {
        [] => call.computed(Value::null(call.span)),
        [only] => Ok(list.part(only)),
        _ if matches!(list.kind(), Kind::Set(_)) && !list.is_known() => Err(Stop::Unknown),
        _ => Err(Stop::Invalid),
    }
}

pub fn slice(call: &Call) -> Outcome {
    let items = call.items(0)?;
    let part = items.get(call.count(1)?..call.count(2)?).ok_or(Stop::Invalid)?;
    Ok(call.list(part.iter().cloned()).chosen_by(call.arguments[1..].to_vec()))
}

pub fn chunklist(call: &Call) -> Outcome {
    let (items, size) = (unify(call.items(0)?), call.count(1)?);
    let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
    Ok(call.list(chunks.map(|chunk| call.list(chunk.iter().cloned()))).chosen_by(call.arguments[1..].to_vec()))
}

/// The elements of all the arguments.
pub fn chain(lists: &[Value]) -> Outcome<Vec<Value>> {
    check_size(total_weight(lists))?;
    Ok(lists.iter().map(items).collect::<Outcome<Vec<_>>>()?.concat())
}

pub fn concat(call: &Call) -> Outcome {
    Ok(call.list(chain(call.arguments)?))
}

pub fn flatten(call: &Call) -> Outcome {
    let (mut flat, mut waiting) = (Vec::new(), call.items(0)?);
    while let Some(item) = waiting.pop() {
        match item.items() {
            Some(_) => waiting.extend(items(&item)?),
            None if item.symbol().is_some_and(|symbol| !is_certainly_text(symbol)) => return Err(Stop::Unknown),
            None => flat.push(item),
        }
    }
    Ok(call.list(flat.into_iter().rev()))
}

/// Whether the symbol is a string that is not empty.
fn is_certainly_text(symbol: &Symbol) -> bool {
    let has_text = || symbol.inputs().iter().any(|piece| piece.as_str().is_some_and(|text| !text.is_empty()));
    let is_identifier = |(_, attribute): &(_, compact_str::CompactString)| matches!(attribute.as_str(), "id" | "arn");
    symbol.attribute_of.as_ref().is_some_and(is_identifier) || symbol.operation() == "concatenate" && has_text()
}

/// Whether it is neither null nor the empty string.
fn is_present(value: &Value) -> Outcome<bool> {
    match value.symbol() {
        Some(symbol) if !is_certainly_text(symbol) => Err(Stop::Unknown),
        _ => Ok(!value.is_null() && value.as_str() != Some("")),
    }
}

pub fn compact(call: &Call) -> Outcome {
    let mut kept = Vec::new();
    for item in call.items(0)? {
        if is_present(&item)? {
            kept.push(stringify(item));
        }
    }
    Ok(call.list(kept))
}

pub fn coalesce(call: &Call) -> Outcome {
    first_that(call, &unify(call.arguments.to_vec()), is_present)
}

pub fn coalescelist(call: &Call) -> Outcome {
    first_that(call, call.arguments, |list| Ok(!elements(list)?.is_empty()))
}

fn first_that(call: &Call, candidates: &[Value], is_taken: fn(&Value) -> Outcome<bool>) -> Outcome {
    for (index, candidate) in candidates.iter().enumerate() {
        match is_taken(candidate) {
            Ok(false) => {}
            Ok(true) => return Ok(candidate.clone()),
            Err(Stop::Unknown) => {
                // A pending value that may not be reached proves nothing.
                let symbol = Symbol::new(call.name, candidates[index..].to_vec());
                return Ok(symbol.pending(candidate.is_pending()).at(call.span));
            }
            Err(invalid) => return Err(invalid),
        }
    }
    Err(Stop::Invalid)
}

pub fn sort(call: &Call) -> Outcome {
    let keyed = call.items(0)?.into_iter().map(|item| Ok((text(&item)?, stringify(item))));
    let mut keyed = keyed.collect::<Outcome<Vec<_>>>()?;
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(call.list(keyed.into_iter().map(|(_, item)| item)))
}

/// `anytrue` and `alltrue`: one element that is `decisive` settles the result.
pub fn quantify(call: &Call, decisive: bool) -> Outcome {
    let items = call.items(0)?;
    let truth = |item: &Value| if item.is_null() { Some(false) } else { item.as_bool() };
    if items.iter().any(|item| truth(item).is_none() && !is_opaque(item)) {
        Err(Stop::Invalid)
    } else if items.iter().any(|item| truth(item) == Some(decisive)) {
        call.computed_bool(decisive)
    } else if items.iter().any(is_opaque) {
        Err(Stop::Unknown)
    } else {
        call.computed_bool(!decisive)
    }
}

//! Functions on maps. `set`, `unset` and the merges change their first argument.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Call, Family, Outcome, Stop, at_least, choosing, exactly};
use crate::source::HOLE;
use crate::syntax::gotemplate::limits::{self, ITEM_BYTES};
use crate::syntax::gotemplate::value::{Data, Dict, Value};

pub const FUNCTIONS: Family = &[
    ("dict", at_least(0, dict)),
    ("get", choosing(exactly(2, get))),
    ("hasKey", exactly(2, |call| call.give(call.dict(0)?.get(call.string(1)?).is_some()))),
    ("dig", choosing(at_least(3, dig))),
    ("pluck", at_least(1, pluck)),
    // Go gives these two in any order, so sorted is one of the right answers.
    ("keys", at_least(0, |call| call.give_strings(call.each(0, entries)?.iter().flatten().map(|(key, _)| &**key)))),
    ("values", exactly(1, |call| call.give_list(entries(call, 0)?.into_iter().map(|(_, value)| value)))),
    ("pick", at_least(1, |call| select(call, true))),
    ("omit", at_least(1, |call| select(call, false))),
    ("set", exactly(3, |call| change(call, set))),
    (
        "unset",
        exactly(2, |call| {
            change(call, |call, dict| call.string(1).map(|key| drop(dict.entries.borrow_mut().remove(key))))
        }),
    ),
    ("merge mustMerge", at_least(1, |call| change(call, |call, dict| merge_all(call, dict, false)))),
    ("mergeOverwrite mustMergeOverwrite", at_least(1, |call| change(call, |call, dict| merge_all(call, dict, true)))),
    ("deepCopy mustDeepCopy", exactly(1, deep_copy)),
];

fn entries(call: &Call, index: usize) -> Result<Vec<(Rc<str>, Value)>, Stop> {
    snapshot(call, &*call.dict(index)?)
}

fn snapshot(call: &Call, dict: &Dict) -> Result<Vec<(Rc<str>, Value)>, Stop> {
    let entries = dict.snapshot();
    call.spend(entries.iter().map(|(key, _)| key.len() + ITEM_BYTES).sum()).map(|()| entries)
}

fn dict(call: &Call) -> Outcome {
    let value = |index| call.value(index).cloned().unwrap_or(Data::from("").into());
    let entries = (0..call.arguments.len()).step_by(2).map(|index| Ok((call.printed(index)?.into(), value(index + 1))));
    call.give(Data::dict(entries.collect::<Result<Vec<_>, Stop>>()?))
}

fn get(call: &Call) -> Outcome {
    let absent = Value { is_guess: call.run.is_open, ..Data::from("").into() };
    Ok(call.dict(0)?.get(call.string(1)?).unwrap_or(absent))
}

fn dig(call: &Call) -> Outcome {
    let default = call.arguments.len() - 2;
    let mut found = call.value(default + 1)?.clone();
    for key in 0..default {
        let next = match &found.data {
            data if data.is_unknown() => return Err(Stop::Unknown),
            Data::Dict(dict) => dict.get(call.string(key)?),
            data => {
                let problem = format!("cannot look inside {}", data.description());
                return Err(call.fail(
                    &problem,
                    "give the keys, then the default, then the map; each key but the last must hold a map",
                ));
            }
        };
        let Some(next) = next else { return call.value(default).cloned() };
        found = next;
    }
    Ok(found)
}

fn pluck(call: &Call) -> Outcome {
    let key = call.string(0)?;
    call.give_list(call.each(1, Call::dict)?.iter().filter_map(|dict| dict.get(key)))
}

fn select(call: &Call, keeps_named: bool) -> Outcome {
    let named: HashSet<&str> = call.each(1, Call::string)?.into_iter().collect();
    call.give(Data::dict(entries(call, 0)?.into_iter().filter(|(key, _)| named.contains(&**key) == keeps_named)))
}

/// After a change that is not known, nothing about the map is.
fn change(call: &Call, apply: fn(&Call, &Dict) -> Result<(), Stop>) -> Outcome {
    let dict = call.dict(0)?;
    call.run.changes.update(|count| count + 1);
    let outcome = apply(call, &dict);
    if let Err(Stop::Unknown) = outcome {
        forget(call, &dict)?;
    }
    outcome?;
    Ok(Data::Dict(dict).supplied_by(call.value(0)?.supplier))
}

/// The entry that is added makes the map's fingerprint follow the call's arguments.
fn forget(call: &Call, dict: &Dict) -> Result<(), Stop> {
    let cause = call.unknown()?;
    dict.entries.borrow_mut().insert(HOLE.to_string().into(), cause);
    dict.is_unknown.set(true);
    Ok(())
}

fn set(call: &Call, dict: &Dict) -> Result<(), Stop> {
    dict.entries.borrow_mut().insert(call.string(1)?.into(), call.value(2)?.clone());
    Ok(())
}

fn merge_all(call: &Call, target: &Dict, overwrites: bool) -> Result<(), Stop> {
    call.each(1, Call::dict)?.iter().try_for_each(|source| merge(call, target, source, overwrites, 0))
}

/// Without `overwrites`, a key is still replaced when its value is empty, as `false` and `0` are.
fn merge(call: &Call, target: &Dict, source: &Dict, overwrites: bool, depth: usize) -> Result<(), Stop> {
    limits::check_value_depth(depth, call.span)?;
    target.is_unknown.set(target.is_unknown.get() || source.is_unknown.get());
    for (key, new) in snapshot(call, source)? {
        let old = target.get(&key).map_or(Data::Nil, |old| old.data);
        let merged = match (&old, &new.data) {
            (Data::Dict(old), Data::Dict(new)) => {
                merge(call, old, new, overwrites, depth + 1)?;
                continue;
            }
            (Data::Dict(old), Data::Unknown) => {
                forget(call, old)?;
                continue;
            }
            (Data::Unknown, Data::Dict(_)) => call.unknown()?,
            _ if overwrites => new,
            (_, Data::Nil) => continue,
            _ => match old.truth() {
                Some(true) => continue,
                Some(false) => new,
                None => call.unknown()?,
            },
        };
        target.entries.borrow_mut().insert(key, merged);
    }
    Ok(())
}

fn deep_copy(call: &Call) -> Outcome {
    call.data(0)?.survey(&call.run.budget, call.span)?;
    Ok(copy(call.value(0)?))
}

fn copy(value: &Value) -> Value {
    let data = match &value.data {
        Data::List(list) => Data::list(list.item_type, list.items.iter().map(copy)),
        Data::Dict(dict) => {
            let new = Dict::new(dict.item_type, dict.snapshot().into_iter().map(|(key, item)| (key, copy(&item))));
            new.is_unknown.set(dict.is_unknown.get());
            Data::Dict(new)
        }
        data => data.clone(),
    };
    Value { data, ..*value }
}

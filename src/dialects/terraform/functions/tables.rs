//! Functions that read collections as the columns of a table.

use std::collections::{BTreeMap, HashSet};

use super::arguments::{Call, Outcome, Stop, check_known, check_size, elements, entries, text, total_weight};
use crate::dialects::terraform::value::Value;

pub fn transpose(call: &Call) -> Outcome {
    check_size(total_weight(call.arguments))?;
    let mut holders: BTreeMap<_, Vec<Value>> = BTreeMap::new();
    for (key, list) in entries(call.argument(0)?)? {
        let key = Value::string(key, call.span);
        for item in elements(list)? {
            holders.entry(text(item)?).or_default().push(key.clone());
        }
    }
    let lists = holders.into_iter().map(|(item, keys)| (item, call.list(keys).typed()));
    call.computed(Value::map(lists, call.span).typed())
}

pub fn matchkeys(call: &Call) -> Outcome {
    let (values, keys, wanted) = (call.items(0)?, call.items(1)?, call.items(2)?);
    check_known(keys.iter().chain(&wanted))?;
    if values.len() != keys.len() {
        return Err(Stop::Invalid);
    }
    let wanted: HashSet<u64> = wanted.iter().map(Value::fingerprint).collect();
    let kept = values.into_iter().zip(keys).filter(|(_, key)| wanted.contains(&key.fingerprint()));
    call.computed(call.list(kept.map(|(value, _)| value)).typed())
}

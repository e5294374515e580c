//! Follows a changed value back to the edit that changed it.

use std::rc::Rc;

use super::{Kind, Value};
use crate::terraform::resource::Resource;

/// How many steps back are taken.
const LONGEST_SEARCH: usize = 64;

#[derive(Debug)]
pub struct Blame {
    /// The values at the place of the edit.
    pub before: Value,
    pub after: Value,
    /// The outermost reason given on the way; see [`Value::because`].
    pub reason: Option<String>,
    /// Set when the trail ends at another resource, whose own changes are the cause.
    pub resource: Option<Rc<Resource>>,
}

/// `is_edited` says whether the source text of two values differs. The trail ends at the innermost pair for which it does.
pub fn blame(before: &Value, after: &Value, is_edited: &dyn Fn(&Value, &Value) -> bool) -> Blame {
    let mut blame = Blame { before: before.clone(), after: after.clone(), reason: None, resource: None };
    let (mut old, mut new) = (before.clone(), after.clone());
    let mut has_found_edit = false;
    for _ in 0..LONGEST_SEARCH {
        let reason = |value: &Value| value.trace.as_ref()?.reason.clone();
        blame.reason = blame.reason.or_else(|| reason(&new)).or_else(|| reason(&old));
        let is_edit = is_edited(&old, &new);
        if is_edit || !has_found_edit {
            (blame.before, blame.after) = (old.clone(), new.clone());
            has_found_edit |= is_edit;
        }
        if let Some((resource, _)) = new.reference().filter(|(resource, _)| resource.is_changing()) {
            blame.resource = Some(resource.clone());
            break;
        }
        match step_back(&old, &new, is_edit) {
            Some(pair) => (old, new) = pair,
            None => break,
        }
    }
    blame
}

/// The first pair of parts, or else of inputs, that differ.
fn step_back(old: &Value, new: &Value, is_edit: bool) -> Option<(Value, Value)> {
    let of_parts = || match (&old.kind, &new.kind) {
        (Kind::List(old) | Kind::Set(old), Kind::List(new) | Kind::Set(new)) => first_difference(old, new),
        (Kind::Map(old), Kind::Map(new)) => new.iter().find_map(|(key, new)| differing(old.get(key)?, new)),
        (Kind::Symbol(old), Kind::Symbol(new)) if old.operation == new.operation => {
            first_difference(&old.inputs, &new.inputs)
        }
        _ => None,
    };
    let of_inputs = || first_difference(&old.trace.as_ref()?.inputs, &new.trace.as_ref()?.inputs);
    // A list written out on one line is itself the best thing to show.
    let is_literal_list = is_edit && new.is_known && new.items().is_some() && new.trace.is_none();
    let is_inside = |(_, part): &(Value, Value)| new.span.contains(part.span) && part.entries().is_none();
    of_inputs().or_else(|| of_parts().filter(|pair| !(is_literal_list && is_inside(pair))))
}

fn first_difference(old: &[Value], new: &[Value]) -> Option<(Value, Value)> {
    old.iter().zip(new).filter(|_| old.len() == new.len()).find_map(|(old, new)| differing(old, new))
}

fn differing(old: &Value, new: &Value) -> Option<(Value, Value)> {
    let is_whole_resource = matches!(new.kind, Kind::Resource(_));
    (old.fingerprint != new.fingerprint && !is_whole_resource).then(|| (old.clone(), new.clone()))
}

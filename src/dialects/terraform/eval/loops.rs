//! `for` expressions, and the pairs of key and value that every kind of loop goes through.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::{Evaluator, key_text};
use crate::dialects::terraform::functions::{Evaluated, Failure};
use crate::dialects::terraform::value::{Kind, PartialMap, Possible, Symbol, Value};
use crate::source::Span;
use crate::syntax::hcl::{Expr, For};

/// The keys and values of a collection. An unknown one yields a single pair, which stands for any of its elements.
pub fn elements(collection: &Value) -> Option<Vec<(Value, Value)>> {
    let span = collection.span;
    Some(match collection.kind() {
        Kind::List(items) => {
            let pair = |(index, item): (usize, &Value)| (Value::number(index as f64, item.span), collection.part(item));
            items.iter().enumerate().map(pair).collect()
        }
        Kind::Set(items) => items.iter().map(|item| (collection.part(item), collection.part(item))).collect(),
        Kind::Map(map) => {
            let pair = |(key, value): (&CompactString, &Value)| {
                (collection.part(&Value::string(key, value.site.unwrap_or(span))), collection.part(value))
            };
            map.iter().map(pair).collect()
        }
        Kind::Symbol(_) => {
            let any = |part| Symbol::new(part, vec![collection.clone()]).at(span);
            vec![(any("any key"), any("any value"))]
        }
        _ => return None,
    })
}

/// One turn of a loop.
struct Turn {
    condition: Option<Value>,
    key: Option<Value>,
    value: Value,
}

impl Evaluator<'_> {
    pub(super) fn comprehension(&self, each: &For, span: Span) -> Evaluated {
        let collection = self.evaluate(&each.collection)?;
        if let Some(map) = self.over_partial_map(each, &collection, span) {
            return Ok(map);
        }
        let mut turns = Vec::new();
        let elements = elements(&collection).ok_or(Failure)?;
        self.budget.spend(elements.len() as u64)?;
        for (key, value) in elements {
            turns.extend(self.turn_with(each, key, value)?);
        }
        let is_unknown = |part: &Option<Value>| part.as_ref().is_some_and(|part| part.symbol().is_some());
        if collection.symbol().is_some()
            || turns.iter().any(|turn| is_unknown(&turn.condition) || is_unknown(&turn.key))
        {
            if let Some(map) = conditional_map(each, &turns, span).filter(|_| collection.symbol().is_none()) {
                return Ok(map);
            }
            let parts = turns.into_iter().flat_map(|turn| [turn.condition, turn.key, Some(turn.value)]).flatten();
            let inputs = Some(collection).filter(|collection| collection.symbol().is_some()).into_iter().chain(parts);
            return Ok(Symbol::new("for", inputs.collect()).at(span));
        }
        if each.key.is_none() {
            return Ok(Value::list(turns.into_iter().map(|turn| turn.value), span));
        }
        let mut groups: BTreeMap<CompactString, Vec<Value>> = BTreeMap::new();
        for Turn { key, value, .. } in turns {
            let Some((name, key)) = key.as_ref().map(key_text).transpose()?.flatten().zip(key) else { continue };
            groups.entry(name).or_default().push(value.held_at(key.span));
        }
        let entry = |(name, mut values): (CompactString, Vec<Value>)| match values.len() {
            _ if each.is_grouping => Ok((name, Value::list(values, span))),
            1 => Ok((name, values.remove(0))),
            _ => Err(Failure),
        };
        Ok(Value::map(groups.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?, span))
    }

    /// `None` unless `collection` is unknown only in which of its entries exist.
    fn over_partial_map(&self, each: &For, collection: &Value, span: Span) -> Option<Value> {
        let partial = collection.symbol().map(|_| PartialMap::of(collection)).filter(|map| map.rest.is_empty())?;
        let mut turns = Vec::new();
        for (key, Possible { value, condition }) in partial.entries {
            let key = Value::string(&key, value.site.unwrap_or(span));
            let Some(mut turn) = self.turn_with(each, key, value).ok()? else { continue };
            turn.condition = match (condition, turn.condition.filter(|own| !own.is_known())) {
                (Some(exists), Some(own)) => Some(Symbol::new("&&", vec![exists, own]).at(span)),
                (exists, own) => exists.or(own),
            };
            turns.push(turn);
        }
        conditional_map(each, &turns, span)
    }

    fn turn_with(&self, each: &For, key: Value, value: Value) -> Result<Option<Turn>, Failure> {
        let key_name = each.key_name.as_deref().unwrap_or_default();
        self.with(key_name, key, |outer| outer.with(&each.value_name, value, |inner| inner.turn(each)))
    }

    /// `None` when the condition leaves the element out.
    fn turn(&self, each: &For) -> Result<Option<Turn>, Failure> {
        let condition = each.condition.as_ref().map(|condition| self.evaluate(condition)).transpose()?;
        let is_certain = match condition.as_ref().map(Value::as_bool) {
            Some(Some(false)) => return Ok(None),
            Some(None) if condition.as_ref().is_some_and(Value::is_known) => {
                return Err(Failure);
            }
            Some(None) => false,
            _ => true,
        };
        // An element that may be left out may well be one for which the rest fails.
        let evaluate = |expr: &Expr| if is_certain { self.evaluate(expr) } else { Ok(self.value(expr)) };
        let key = each.key.as_ref().map(evaluate).transpose()?;
        Ok(Some(Turn { condition, key, value: evaluate(&each.value)? }))
    }
}

/// The map of `turns` as a merge of conditionals, so that its keys can still be listed. `None` if a key is unknown.
fn conditional_map(each: &For, turns: &[Turn], span: Span) -> Option<Value> {
    let part = |turn: &Turn| {
        let key = turn.key.as_ref().filter(|_| !each.is_grouping)?;
        let entry = Value::map([(key.text()?, turn.value.clone().held_at(key.span))], span);
        Some(match turn.condition.clone().filter(|condition| !condition.is_known()) {
            Some(condition) => Symbol::new("?:", vec![condition, entry, Value::null(span)]).at(span),
            None => entry,
        })
    };
    each.key.as_ref()?;
    Some(Symbol::new("merge", turns.iter().map(part).collect::<Option<_>>()?).at(span))
}

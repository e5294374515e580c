//! Paths into an object, such as `spec.volumes[*].size`.

use crate::schema::{Shape, Type};
use crate::syntax::{Field, Value};
use crate::text::{self, code};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
    /// Each item of a list, or each value of a map.
    Each,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(pub Vec<Step>);

/// A selected field, which may be absent or unknown.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub field: Field<'a>,
    /// The same field in the base.
    pub old: Field<'a>,
}

/// What is wrong with a path, and the key to underline.
pub struct PathFault {
    pub key: String,
    pub message: String,
    pub help: String,
}

impl Path {
    pub fn parse(text: &str) -> Option<Self> {
        let (mut steps, mut rest) = (Vec::new(), text.trim().trim_start_matches('$'));
        while !rest.is_empty() && rest != "." {
            let (step, after) = if let Some(inner) = rest.strip_prefix('[') {
                match inner.chars().next()? {
                    quote @ ('"' | '\'') => {
                        let (key, after) = inner[1..].split_once(quote)?;
                        (Step::Key(key.to_owned()), after.strip_prefix(']')?)
                    }
                    '*' => (Step::Each, inner.strip_prefix("*]")?),
                    _ => inner.split_once(']').and_then(|(at, after)| Some((Step::Index(at.parse().ok()?), after)))?,
                }
            } else {
                let name = rest.strip_prefix('.').or(steps.is_empty().then_some(rest))?;
                match name.split_at(name.find(['.', '[']).unwrap_or(name.len())) {
                    ("", _) => return None,
                    ("*", after) => (Step::Each, after),
                    (key, after) => (Step::Key(key.to_owned()), after),
                }
            };
            steps.push(step);
            rest = after;
        }
        Some(Self(steps))
    }

    pub fn last_key(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None })
    }

    pub fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }

    pub fn select<'a>(&self, field: Field<'a>, old: Field<'a>) -> Vec<Match<'a>> {
        self.0.iter().fold(vec![Match { field, old }], |found, step| {
            found.into_iter().flat_map(|parent| parent.follow(step)).collect()
        })
    }

    /// The shape at the end of the path; `None` where the table says nothing of what lies below.
    pub fn resolve(&self, mut shape: &'static Shape) -> Result<Option<&'static Shape>, PathFault> {
        for step in &self.0 {
            let place = code(if shape.field_path().is_empty() { shape.name } else { shape.field_path() });
            let key = if let Step::Key(key) = step { key.as_str() } else { shape.name };
            let fault = |message, help| Err(PathFault { key: key.to_owned(), message, help });
            let next = match (shape.value_type, step) {
                (Type::Any, _) | (Type::Object, Step::Each) => None,
                (Type::Object, Step::Key(key)) => match shape.child(key) {
                    None => {
                        let near = text::nearest(key, shape.children().iter().map(|child| child.name));
                        let names = || text::some_of(shape.children().iter().map(|child| code(child.name)).collect());
                        let help =
                            near.map_or_else(|| format!("it has {}", names()), |n| format!("did you mean `{n}`?"));
                        return fault(format!("{place} has no field {}", code(key)), help);
                    }
                    child => child,
                },
                (Type::Map, Step::Key(_) | Step::Each) | (Type::List, Step::Index(_) | Step::Each) => shape.element(),
                (Type::List, _) => {
                    let help = "reach its items with `[0]`, with `[*]` in `select`, or with `all` in CEL".to_owned();
                    return fault(format!("{place} is a list"), help);
                }
                (Type::Object | Type::Map, _) => {
                    return fault(format!("{place} is not a list"), "name a key".to_owned());
                }
                _ => return fault(format!("{place} has no nested fields"), "end the path there".to_owned()),
            };
            let Some(next) = next else { return Ok(None) };
            shape = next;
        }
        Ok(Some(shape))
    }
}

impl<'a> Match<'a> {
    fn follow(self, step: &Step) -> Vec<Self> {
        let Self { field, old } = self;
        let is_map = field.node().is_some_and(|node| matches!(node.value, Value::Map(_)));
        let unknown = |field: Field<'a>| Field::unknown(field.span());
        match step {
            Step::Key(key) => vec![Self { field: field.child(key), old: old.child(key) }],
            Step::Index(at) => {
                let item = |list: Field<'a>| match list.node().map(|node| &node.value) {
                    Some(Value::List(_)) if list.is_known_in_full() => {
                        list.items().nth(*at).unwrap_or(Field::absent(list.key_span()))
                    }
                    _ if list.is_absent() => list,
                    _ => unknown(list),
                };
                vec![Self { field: item(field), old: item(old) }]
            }
            Step::Each if is_map => field.entries().map(|field| Self { field, old: old.child(field.key()) }).collect(),
            // Items with a name are followed across revisions by it, and others by their position.
            Step::Each => {
                let pair = |(at, field): (usize, Field<'a>)| {
                    let same = field.child("name").str().map_or_else(|| old.items().nth(at), |n| old.item_named(n));
                    Self { field, old: same.unwrap_or(unknown(field)) }
                };
                field.items().enumerate().map(pair).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_keys_indexes_and_wildcards() {
        let key = |name: &str| Step::Key(name.to_owned());
        let steps = vec![key("a"), Step::Each, key("b.c/d"), Step::Index(2), Step::Each];
        assert_eq!(Path::parse("a[*]['b.c/d'][2].*"), Some(Path(steps)));
        assert_eq!(Path::parse("."), Some(Path::default()));
        for wrong in ["a..b", "a[", "a[x]", "a[*]b", "a['b]", "a[é]"] {
            assert_eq!(Path::parse(wrong), None, "{wrong}");
        }
    }
}

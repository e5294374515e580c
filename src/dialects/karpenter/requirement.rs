//! A pool's requirements and template labels, which Karpenter reads as one list of conditions on a node's labels.

use std::collections::BTreeSet;

use super::model::Pool;
use crate::source::Span;
use crate::syntax::Field;

const RENAMED_KEYS: [(&str, &str); 5] = [
    ("beta.kubernetes.io/arch", "kubernetes.io/arch"),
    ("beta.kubernetes.io/os", "kubernetes.io/os"),
    ("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"),
    ("failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"),
    ("failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"),
];

#[derive(Debug, PartialEq)]
pub enum Test<'a> {
    In(BTreeSet<&'a str>),
    NotIn(BTreeSet<&'a str>),
    Exists,
    DoesNotExist,
    AtLeast(i64),
    AtMost(i64),
}

impl<'a> Test<'a> {
    fn read(operator: &str, values: Field<'a>) -> Option<Self> {
        let set = || {
            let set: BTreeSet<&str> = values.items().map(Field::str).collect::<Option<_>>()?;
            (values.is_known_in_full() && !set.is_empty()).then_some(set)
        };
        let bound = || set().filter(|set| set.len() == 1)?.iter().next()?.parse::<u32>().ok().map(i64::from);
        Some(match operator {
            "In" => Self::In(set()?),
            "NotIn" => Self::NotIn(set()?),
            "Exists" => Self::Exists,
            "DoesNotExist" => Self::DoesNotExist,
            "Gt" => Self::AtLeast(bound()? + 1),
            "Gte" => Self::AtLeast(bound()?),
            "Lt" => Self::AtMost(bound()? - 1),
            "Lte" => Self::AtMost(bound()?),
            _ => return None,
        })
    }

    pub fn allows(&self, value: &str) -> bool {
        match self {
            Self::In(values) => values.contains(value),
            Self::NotIn(values) => !values.contains(value),
            Self::Exists => true,
            Self::DoesNotExist => false,
            Self::AtLeast(least) => value.parse().is_ok_and(|number: i64| number >= *least),
            Self::AtMost(most) => value.parse().is_ok_and(|number: i64| number <= *most),
        }
    }

    pub fn needs_label(&self) -> bool {
        !matches!(self, Self::NotIn(_) | Self::DoesNotExist)
    }
}

pub struct Requirement<'a> {
    /// The current name of the label.
    pub key: &'a str,
    pub key_span: Span,
    pub operator: Option<&'a str>,
    /// The values that are known strings, each with its place.
    pub values: Vec<(&'a str, Span)>,
    /// `None` if a part is unknown, or is one that the API server rejects.
    pub test: Option<Test<'a>>,
    /// The item of `requirements`; `None` for a template label.
    pub item: Option<Field<'a>>,
}

impl<'a> Requirement<'a> {
    /// Template labels, then requirements, without those whose key is unknown.
    pub fn all_of(pool: &Pool<'a>) -> Vec<Self> {
        pool.labels().entries().map(Self::of_label).chain(Self::listed_in(pool.requirements())).collect()
    }

    pub fn listed_in(requirements: Field<'a>) -> impl Iterator<Item = Self> {
        requirements.items().filter_map(|item| {
            let (key, operator, values) = (item.child("key"), item.child("operator").str(), item.child("values"));
            Some(Self {
                key: current_name(key.text()?),
                key_span: key.span(),
                operator,
                values: values.items().filter_map(placed).collect(),
                test: operator.and_then(|operator| Test::read(operator, values)),
                item: Some(item),
            })
        })
    }

    pub fn of_label(label: Field<'a>) -> Self {
        Self {
            key: current_name(label.key()),
            key_span: label.key_span(),
            operator: Some("In"),
            values: placed(label).into_iter().collect(),
            test: label.str().map(|value| Test::In(BTreeSet::from([value]))),
            item: None,
        }
    }

    /// Whether it is an `In` whose values are all known.
    pub fn is_in(&self) -> bool {
        matches!(self.test, Some(Test::In(_)))
    }

    /// True also when that cannot be told.
    pub fn may_allow(&self, value: &str) -> bool {
        self.test.as_ref().is_none_or(|test| test.allows(value))
    }
}

fn placed(value: Field<'_>) -> Option<(&str, Span)> {
    Some((value.str()?, value.span()))
}

fn current_name(key: &str) -> &str {
    RENAMED_KEYS.iter().find(|(old, _)| *old == key).map_or(key, |(_, new)| new)
}

/// Whether tests on one key need the label and leave it no value.
pub fn contradict(tests: &[&Test]) -> bool {
    let (mut least, mut most) = (i64::MIN, i64::MAX);
    for test in tests {
        match test {
            Test::In(values) => return !values.iter().any(|value| tests.iter().all(|test| test.allows(value))),
            Test::DoesNotExist => return tests.iter().any(|test| test.needs_label()),
            Test::AtLeast(bound) => least = least.max(*bound),
            Test::AtMost(bound) => most = most.min(*bound),
            Test::NotIn(_) | Test::Exists => {}
        }
    }
    least > most
}

#[cfg(test)]
mod tests {
    use super::Test::{AtLeast, AtMost, DoesNotExist, Exists, In, NotIn};
    use super::*;

    #[test]
    fn tests_contradict_when_no_value_is_left() {
        let set = |values: &[&'static str]| values.iter().copied().collect::<BTreeSet<_>>();
        for (first, second, expected) in [
            (In(set(&["a", "b"])), In(set(&["b"])), false),
            (In(set(&["a"])), In(set(&["A"])), true),
            (NotIn(set(&["a"])), In(set(&["a"])), true),
            (AtLeast(5), AtMost(5), false),
            (AtLeast(5), AtMost(4), true),
            (AtLeast(5), In(set(&["4", "x"])), true),
            (Exists, DoesNotExist, true),
            (NotIn(set(&["a"])), DoesNotExist, false),
        ] {
            assert_eq!(contradict(&[&first, &second]), expected, "{first:?} {second:?}");
            assert_eq!(contradict(&[&second, &first]), expected, "{second:?} {first:?}");
        }
    }
}

//! `semverCompare`. Its ranges differ from Cargo's and Terraform's in their treatment of partial versions.

use std::cmp::Ordering;

use super::{Call, Family, Outcome, Stop, exactly};
use crate::text::code;

pub const FUNCTIONS: Family = &[("semverCompare", exactly(2, compare))];

const OPERATOR_CHARACTERS: [char; 6] = ['=', '!', '<', '>', '~', '^'];

fn compare(call: &Call) -> Outcome {
    let (ranges, text) = (call.string(0)?, call.string(1)?);
    let version = Version::parse(text).filter(|version| !version.has_wildcard).ok_or_else(|| {
        call.fail(
            &format!("cannot read {} as a version", code(text)),
            "give the range first, then a version such as `1.30.2`",
        )
    })?;
    let alternatives: Option<Vec<bool>> = ranges.split("||").map(|range| is_in_range(&version, range)).collect();
    call.give(alternatives.ok_or(Stop::Unknown)?.contains(&true))
}

fn is_in_range(version: &Version, range: &str) -> Option<bool> {
    let mut rest = range.trim();
    let mut conditions = Vec::new();
    while !rest.is_empty() {
        let (operator, after) = rest.split_at(rest.find(|c| !OPERATOR_CHARACTERS.contains(&c))?);
        let (bound, after) = after.trim_start().split_once([' ', ',']).unwrap_or((after.trim_start(), ""));
        rest = after.trim_start_matches([' ', ',']);
        match (bound, conditions.last_mut()) {
            ("-", Some((lower @ "", _))) => {
                *lower = ">=";
                let (upper, after) = rest.split_once([' ', ',']).unwrap_or((rest, ""));
                conditions.push(("<=", Version::parse(upper)?));
                rest = after.trim_start_matches([' ', ',']);
            }
            _ => conditions.push((operator, Version::parse(bound)?)),
        }
    }
    // A pre-release matches only a range that names one.
    let is_eligible =
        version.pre_release.is_empty() || conditions.iter().any(|(_, bound)| !bound.pre_release.is_empty());
    let results: Option<Vec<bool>> =
        conditions.iter().map(|(operator, bound)| version.satisfies(operator, bound)).collect();
    results.filter(|results| !results.is_empty()).map(|results| is_eligible && !results.contains(&false))
}

struct Version<'a> {
    numbers: [u64; 3],
    /// How many of the numbers were written.
    written: usize,
    has_wildcard: bool,
    pre_release: Vec<Identifier<'a>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u64),
    Word(&'a str),
}

impl<'a> Version<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let (core, pre_release) = text.split_once('-').unwrap_or((text, ""));
        let parts = Vec::from_iter(core.splitn(3, '.'));
        let written = parts.iter().take_while(|part| !matches!(**part, "x" | "X" | "*")).count();
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(&parts).take(written) {
            *number = part.parse().ok()?;
        }
        let identifier = |word: &'a str| word.parse().map_or(Identifier::Word(word), Identifier::Number);
        let pre_release = pre_release.split_terminator('.').map(identifier).collect();
        Some(Self { numbers, written, has_wildcard: written < parts.len(), pre_release })
    }

    fn order(&self, other: &Self) -> Ordering {
        (self.numbers, self.pre_release.is_empty(), &self.pre_release).cmp(&(
            other.numbers,
            other.pre_release.is_empty(),
            &other.pre_release,
        ))
    }

    /// `None` for a condition that we do not follow.
    fn satisfies(&self, operator: &str, bound: &Self) -> Option<bool> {
        let order = self.order(bound);
        let leading = |count: usize| self.numbers.iter().take(count).cmp(bound.numbers.iter().take(count));
        // A partial version stands for all that start with it.
        let loose = if bound.written == 3 { order } else { leading(bound.written) };
        Some(match operator {
            "" | "=" => order.is_ge() && loose.is_eq(),
            ">=" | "=>" => order.is_ge(),
            "<" => order.is_lt(),
            _ if bound.written == 0 => return None,
            "!=" => loose.is_ne() || bound.written == 2 && self.pre_release != bound.pre_release,
            ">" => loose.is_gt(),
            "<=" | "=<" => loose.is_le(),
            "~" | "~>" => {
                order.is_ge()
                    && (bound.written == 3 && bound.numbers == [0; 3] || leading(bound.written.min(2)).is_eq())
            }
            "^" => {
                let zeros = bound.numbers.iter().take_while(|&&number| number == 0).count();
                order.is_ge() && leading(bound.written.min(zeros + 1)).is_eq()
            }
            _ => return None,
        })
    }
}

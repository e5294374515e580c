//! One row of a table of constraints.

use std::sync::OnceLock;

use regex_lite::Regex;

use super::condition::{Term, terms};
use crate::syntax::units;
use crate::version::Releases;

/// The kinds of check. A dialect reports each under a rule of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    NotAllowed,
    OutOfRange,
    Malformed,
    Required,
    Needs,
    Conflict,
    Unsupported,
    Ignored,
    Duplicate,
}

#[derive(Debug)]
pub struct Row {
    pub(super) check: Check,
    pub(super) when: Vec<Term>,
    /// The releases of the tool that make this check.
    pub releases: Releases,
    pub kubernetes: Releases,
    pub(super) note: &'static str,
    pub(super) help: &'static str,
    pub(super) is_warning: bool,
}

impl Row {
    /// Takes the columns after the path. Panics on an unknown check or a malformed argument.
    pub(super) fn parse([name, argument, when, releases, kubernetes, note, help]: [&'static str; 7]) -> Self {
        let check = Check::parse(name.trim_end_matches('?'), argument)
            .unwrap_or_else(|| panic!("a table has the malformed check `{name} {argument}`"));
        let is_warning = name.ends_with('?') || matches!(check, Check::Ignored);
        let when = terms(when).collect();
        Self { check, when, releases: Releases(releases), kubernetes: Releases(kubernetes), note, help, is_warning }
    }
}

#[derive(Debug)]
pub enum Check {
    /// Values separated by `|`.
    OneOf(&'static str),
    NoneOf(&'static str),
    Range {
        low: Option<Bound>,
        high: Option<Bound>,
    },
    Format(Format),
    Required,
    /// Conditions, written like those of `when`.
    Needs(&'static str),
    Excludes(&'static str),
    Unsupported,
    Ignored,
    Unique,
}

impl Check {
    fn parse(name: &str, argument: &'static str) -> Option<Self> {
        Some(match (name, argument) {
            ("required", "") => Self::Required,
            ("unsupported", "") => Self::Unsupported,
            ("ignored", "") => Self::Ignored,
            ("unique", "") => Self::Unique,
            (_, "") => return None,
            ("one-of", _) => Self::OneOf(argument),
            ("none-of", _) => Self::NoneOf(argument),
            ("needs", _) => Self::Needs(argument),
            ("excludes", _) => Self::Excludes(argument),
            ("format", _) => Self::Format(Format::parse(argument)?),
            ("range", _) => {
                let (low, high) = argument.split_once("..")?;
                let bound =
                    |text: &'static str| if text.is_empty() { Some(None) } else { Bound::parse(text).map(Some) };
                Self::Range { low: bound(low)?, high: bound(high)? }
            }
            _ => return None,
        })
    }

    pub fn category(&self) -> Category {
        match self {
            Self::OneOf(_) | Self::NoneOf(_) => Category::NotAllowed,
            Self::Range { .. } => Category::OutOfRange,
            Self::Format(_) => Category::Malformed,
            Self::Required => Category::Required,
            Self::Needs(_) => Category::Needs,
            Self::Excludes(_) => Category::Conflict,
            Self::Unsupported => Category::Unsupported,
            Self::Ignored => Category::Ignored,
            Self::Unique => Category::Duplicate,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub text: &'static str,
    /// In seconds, for a duration.
    pub amount: f64,
}

impl Bound {
    fn parse(text: &'static str) -> Option<Self> {
        Some(Self { text, amount: text.parse().ok().or_else(|| units::duration_seconds(text))? })
    }
}

#[derive(Debug)]
pub enum Format {
    Cidr { allows_host_bits: bool },
    Ip,
    Ports,
    Url,
    Arn,
    Pattern(Pattern),
}

impl Format {
    fn parse(argument: &'static str) -> Option<Self> {
        Some(match argument {
            "cidr" => Self::Cidr { allows_host_bits: false },
            "loose-cidr" => Self::Cidr { allows_host_bits: true },
            "ip" => Self::Ip,
            "ports" => Self::Ports,
            "url" => Self::Url,
            "arn" => Self::Arn,
            _ => {
                let (source, words) = argument.strip_prefix('/')?.split_once("/ ")?;
                Self::Pattern(Pattern { source, words, compiled: OnceLock::new() })
            }
        })
    }
}

#[derive(Debug)]
pub struct Pattern {
    source: &'static str,
    /// What it asks for.
    pub words: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// Compiled on first use, since most runs need few. regex would take longer to compile one than a whole run takes.
    pub fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(self.source).ok()).as_ref()
    }
}

#[test]
fn a_malformed_check_is_refused() {
    for (name, argument) in [("oneof", "a"), ("one-of", ""), ("unique", "a"), ("range", "1..x"), ("format", "cdir")] {
        assert!(Check::parse(name, argument).is_none(), "{name} {argument}");
    }
}

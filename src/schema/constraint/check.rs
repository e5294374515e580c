//! Applies one row to one field, and words the finding.

use std::net::IpAddr;

use ipnet::IpNet;

use super::condition::{Term, is_unset, spelling, terms};
use super::row::{Bound, Check, Format};
use super::{Facts, Place, Row};
use crate::finding::{Finding, Fix, Severity};
use crate::syntax::{Field, units};
use crate::text::{self, code};

pub fn finding<'a>(row: &Row, place: &Place<'a, '_>, facts: &dyn Facts<'a>) -> Option<Finding> {
    let is_unset = is_unset(place.field) && !(facts.checks_empty_text() && place.field.str().is_some());
    let is_wanted = if matches!(row.check, Check::Required) { is_unset } else { place.field.is_set() && !is_unset };
    if !is_wanted || !row.when.iter().all(|term| term.holds(place, facts) == Some(true)) {
        return None;
    }
    let mut finding = fault(row, place, facts)?;
    finding = row.when.iter().fold(finding, |finding, term| with_label(finding, term, place, facts));
    if row.is_warning {
        finding.severity = Severity::Warning;
    }
    finding.notes.extend((!row.note.is_empty()).then(|| row.note.to_owned()));
    facts.qualify(row, if row.help.is_empty() { finding } else { finding.help(row.help) })
}

fn fault<'a>(row: &Row, place: &Place<'a, '_>, facts: &dyn Facts<'a>) -> Option<Finding> {
    let field = place.field;
    let name = || if place.is_item { format!("an entry of `{}`", place.key) } else { format!("`{}`", place.key) };
    // A row that holds for some values only is about the value, not the key.
    let setting = || match spelling(field).filter(|_| place.is_item || row.when.iter().any(Term::names_own_value)) {
        Some(value) if place.is_item => (field.span(), format!("{} in `{}`", code(&value), place.key)),
        Some(value) => (field.span(), code(&format!("{}: {value}", place.key))),
        None => (field.key_span(), name()),
    };
    Some(match &row.check {
        Check::OneOf(values) => {
            let listed = || text::split(values, b'|');
            let value = spelling(field).filter(|value| !listed().any(|allowed| allowed == value))?;
            let near = text::nearest(&value, listed()).filter(|_| field.str().is_some());
            Finding::error(field.span(), format!("{} cannot be {}", name(), code(&value)))
                .help(text::suggest(&value, &listed().collect::<Vec<_>>()))
                .fix(near.map(|near| Fix::suggestion(format!("write `{near}`"), field.span(), format!("\"{near}\""))))
        }
        Check::NoneOf(values) => {
            let value = spelling(field).filter(|value| text::split(values, b'|').any(|refused| refused == value))?;
            Finding::error(field.span(), format!("{} cannot be {}", name(), code(&value))).help("remove or change it")
        }
        Check::Range { low, high } => {
            let (bounds, nearest) = range_fault(*low, *high, field)?;
            Finding::error(field.span(), format!("{} must be {bounds}", name()))
                .help(format!("the nearest valid value is `{nearest}`"))
        }
        Check::Format(format) => {
            let (wanted, help) = format_fault(format, field.str()?)?;
            Finding::error(field.span(), format!("{} must be {wanted}", name())).help(help)
        }
        Check::Required => {
            Finding::error(field.span(), format!("{} is missing", name())).help(format!("add `{}`", place.key))
        }
        Check::Needs(conditions) => {
            let unmet = terms(conditions).find(|term| term.holds(place, facts) == Some(false))?;
            let (span, subject) = setting();
            let finding = Finding::error(span, format!("{subject} needs {}", unmet.wish()));
            with_label(finding, &unmet, place, facts).help(format!("set {} accordingly, or remove this", unmet.name()))
        }
        Check::Excludes(conditions) => {
            let all_hold = terms(conditions).all(|term| term.holds(place, facts) == Some(true));
            let (span, subject) = all_hold.then(setting)?;
            let causes = text::list(terms(conditions).map(|term| term.fact(term.field(place, facts))), "and");
            let finding = Finding::error(span, format!("{subject} cannot be used when {causes}"));
            terms(conditions)
                .fold(finding, |finding, term| with_label(finding, &term, place, facts))
                .help("keep one of the two")
        }
        Check::Unique => {
            let (value, first) = (spelling(field)?, first_equal(place)?);
            Finding::error(field.span(), format!("{} repeats {}", name(), code(&value)))
                .related(first.span(), "first here")
                .help("remove or change one of them")
        }
        check @ (Check::Ignored | Check::Unsupported) => {
            let (span, subject) = setting();
            let fate = if matches!(check, Check::Ignored) { "has no effect" } else { "is not supported" };
            Finding::error(span, format!("{subject} {fate}")).help("remove it")
        }
    })
}

fn with_label<'a>(finding: Finding, term: &Term, place: &Place<'a, '_>, facts: &dyn Facts<'a>) -> Finding {
    match term.field(place, facts).filter(|field| field.is_set() && term.path != "@") {
        Some(field) => finding.related(field.span(), term.fact(Some(field))),
        None => finding,
    }
}

/// An earlier item of the list, or the same key of an earlier item, with this field's value.
fn first_equal<'a>(place: &Place<'a, '_>) -> Option<Field<'a>> {
    let fellows = place.list?.items().map(|item| if place.is_item { item } else { item.child(place.key) });
    let is_equal = |other: &Field| (other.str(), other.int()) == (place.field.str(), place.field.int());
    fellows.take_while(|other| other.span() != place.field.span()).find(is_equal)
}

/// The bounds in words, and the one that is passed.
fn range_fault(low: Option<Bound>, high: Option<Bound>, field: Field) -> Option<(String, &'static str)> {
    let value = field.int().map(|number| number as f64).or_else(|| units::duration_seconds(field.str()?))?;
    let passed = low.filter(|low| value < low.amount).or(high.filter(|high| value > high.amount))?;
    let words = match (low, high) {
        (Some(low), Some(high)) => format!("from {} to {}", low.text, high.text),
        (Some(_), None) => format!("at least {}", passed.text),
        (None, _) => format!("at most {}", passed.text),
    };
    Some((words, passed.text))
}

/// One port, `FIRST-LAST` or `FIRST+OFFSET`.
fn is_port_range(text: &str) -> bool {
    let (first, rest) = text.split_once(['-', '+']).unwrap_or((text, text));
    let (Ok(first), Ok(rest)) = (first.parse::<u16>(), rest.parse::<u16>()) else { return text.is_empty() };
    if text.contains('+') { first.checked_add(rest).is_some() } else { first <= rest }
}

/// What the text must be, and the remedy.
fn format_fault(format: &Format, text: &str) -> Option<(&'static str, String)> {
    let unless =
        |is_valid: bool, wanted, example: &str| (!is_valid).then(|| (wanted, format!("write it as in `{example}`")));
    match format {
        Format::Cidr { allows_host_bits } => {
            let meant = match text.parse::<IpNet>() {
                Ok(range) if range == range.trunc() || *allows_host_bits => return None,
                Ok(range) => range.trunc(),
                Err(_) => match text.parse::<IpAddr>() {
                    Ok(address) => address.into(),
                    Err(_) => return unless(false, "a CIDR range", "203.0.113.0/24"),
                },
            };
            Some(("a CIDR range, with a prefix length and no host bits", format!("did you mean `{meant}`?")))
        }
        Format::Ip => unless(text.parse::<IpAddr>().is_ok(), "an IP address", "203.0.113.7"),
        Format::Ports => unless(is_port_range(text.trim()), "a rising range of ports up to 65535", "30000-32767"),
        Format::Url => {
            let is_url = text.split_once("://").is_some_and(|(scheme, rest)| !scheme.is_empty() && !rest.is_empty());
            unless(is_url, "a URL", "https://example.com/path")
        }
        Format::Arn => unless(
            text.starts_with("arn:") && text.matches(':').count() >= 5,
            "an ARN",
            "arn:aws:iam::123456789012:role/name",
        ),
        Format::Pattern(pattern) => {
            (!pattern.regex()?.is_match(text)).then(|| (pattern.words, format!("write {}", pattern.words)))
        }
    }
}

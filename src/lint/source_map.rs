//! Moves what was found in rendered text to the template that the user wrote.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::Secrets;
use crate::finding::{Finding, Fix, Label};
use crate::impact::Impact;
use crate::source::{HOLE, PieceKind, Sources, Span, is_yaml};
use crate::text::{self, code};

pub fn relocate(mut finding: Finding, secrets: &Secrets, sources: &Sources) -> Finding {
    if finding.places().all(|span| sources[span.file].pieces.is_none()) {
        return finding;
    }
    let mut suppliers = text::distinct(finding.places().flat_map(|span| sources.suppliers(span)));
    let is_deployed = !finding.environments.is_empty() || sources[finding.span.file].placement.is_some();
    let old = finding.related.iter().find(|label| label.text == "the old value").map(|label| label.span);
    let edited = || edited_value(finding.span, old?, sources);
    let value = sources.sole_supplier(finding.span).or_else(edited).filter(|_| is_deployed);
    let printed = printed(finding.span, sources).filter(|_| secrets.within(finding.span).is_empty());
    finding.notes.splice(0..0, printed);
    finding.span = sources.origin(finding.span);
    finding.related.iter_mut().for_each(|label| label.span = sources.origin(label.span));
    // The environment's value is what its author edited, and must edit again.
    if let Some(value) = value {
        finding.related.insert(0, Label { span: finding.span, text: "used here".to_owned() });
        finding.used_at = Some(std::mem::replace(&mut finding.span, value));
        suppliers.retain(|&supplier| supplier != value);
    }
    finding.related.extend(suppliers.into_iter().map(|span| Label { span, text: "supplied here".to_owned() }));
    finding.fix = finding.fix.and_then(|fix| literal_fix(fix, sources));
    finding
}

fn printed(span: Span, sources: &Sources) -> Option<String> {
    let has_action = sources.pieces(span).iter().any(|piece| matches!(piece.kind, PieceKind::Action { .. }));
    match sources.text(span) {
        text if !has_action || text.contains(HOLE) => None,
        "" => Some("this renders as nothing".to_owned()),
        // Later lines may hold other values, which no label shows.
        text if text.trim_end().contains('\n') => {
            Some(format!("this renders as several lines, from {}", code(text.lines().next().unwrap_or_default())))
        }
        text => Some(format!("this renders as {}", code(text))),
    }
}

/// Only the template's own text can be edited; what an action prints cannot.
fn literal_fix(mut fix: Fix, sources: &Sources) -> Option<Fix> {
    for edit in &mut fix.edits {
        let origin = sources.origin(edit.span);
        let is_literal = sources.pieces(edit.span).iter().all(|piece| piece.kind == PieceKind::Literal);
        let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        let is_in_string = sources.before(origin).contains(['"', '\'']);
        let words = [sources.text(edit.span), &edit.text].map(|text| text.trim_matches('"'));
        // What another dialect rendered may not have been written as YAML, or not with this layout.
        let swaps_a_word = is_yaml(&sources[origin.file].path) && !is_in_string && words.into_iter().all(is_word);
        let is_foreign = sources[edit.span.file].placement.is_some() && !swaps_a_word;
        if is_foreign || !is_literal || sources.text(origin) != sources.text(edit.span) || edit.text.contains(HOLE) {
            return None;
        }
        edit.span = origin;
    }
    Some(fix)
}

/// A cause whose value a values file changed points at that file, since the template's line is as it was.
pub fn impacts(impacts: Vec<Impact>, sources: &Sources) -> Vec<Impact> {
    let mut traced: Vec<Impact> = Vec::with_capacity(impacts.len());
    let mut positions = HashMap::new();
    for mut impact in impacts {
        impact.span = sources.origin(impact.span);
        for cause in &mut impact.causes {
            let place = |span, other| edited_place(span, other, sources);
            (cause.span, cause.old_span) =
                (place(cause.span, cause.old_span), cause.old_span.map(|old| place(old, Some(cause.span))));
            cause.related.iter_mut().for_each(|label| label.span = sources.origin(label.span));
        }
        // A plain group beside a templated Cluster is judged once for each environment.
        match positions.entry((impact.id.clone(), impact.span)) {
            Entry::Vacant(free) => drop(free.insert(traced.len())),
            Entry::Occupied(taken) => {
                let known = &mut traced[*taken.get()];
                if impact.effect > known.effect {
                    *known = impact;
                }
                continue;
            }
        }
        traced.push(impact);
    }
    traced
}

/// Of the template's text and the values in it, the one that the `other` revision does not have.
fn edited_place(span: Span, other: Option<Span>, sources: &Sources) -> Span {
    if let Some(value) = other.and_then(|other| edited_value(span, other, sources)) {
        return value;
    }
    let origin = sources.origin(span);
    if other.is_some_and(|other| sources.text(sources.origin(other)) != sources.text(origin)) {
        return origin;
    }
    let known: HashSet<&str> =
        other.iter().flat_map(|&other| sources.suppliers(other)).map(|s| sources.text(s)).collect();
    sources.suppliers(span).find(|&supplier| !known.contains(sources.text(supplier))).unwrap_or(origin)
}

/// Of the values in a list or a map that another dialect rendered, the one that the `other` revision does not have.
/// Where one was only taken away, its neighbour in the edited file stands for it.
fn edited_value(span: Span, other: Span, sources: &Sources) -> Option<Span> {
    sources[span.file].placement.as_ref()?;
    let [own, others] = [span, other].map(|span| Vec::from_iter(sources.suppliers(with_block(span, sources))));
    let is_edited = |value: &&Span| others.iter().all(|other| other.file != value.file);
    let is_new = |value: &&Span| others.iter().all(|&other| sources.text(other) != sources.text(**value));
    let is_shorter = own.len() < others.len();
    own.iter().filter(is_edited).find(is_new).or_else(|| own.iter().find(is_edited).filter(|_| is_shorter)).copied()
}

/// A list or a map is underlined by its key. This is the key with its value.
fn with_block(key: Span, sources: &Sources) -> Span {
    let (line, column) = (sources.whole_line(key), sources.before(key).len());
    if !sources.text(Span { start: key.end, ..line }).starts_with(':') {
        return key;
    }
    let is_inside = |line: &&str| {
        let indent = line.len() - line.trim_start().len();
        line.trim().is_empty() || indent > column || indent == column && line.trim_start().starts_with("- ")
    };
    let below = sources[key.file].text[line.range().end..].split_inclusive('\n').take_while(is_inside);
    Span::new(key.file, key.range().start..line.range().end + below.map(str::len).sum::<usize>())
}

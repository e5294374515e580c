//! One cause gives one finding, however many loops and environments repeat it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Secrets, source_map};
use crate::finding::{Finding, Role, Severity};
use crate::impact::Impact;
use crate::source::Sources;
use crate::text;

/// How many repeats of a finding keep their own label and message.
const SHOWN_REPEATS: usize = 3;

/// Moves each finding to the text that the user wrote, and merges those that meet there.
pub fn gather(findings: Vec<Finding>, impacts: &[Impact], secrets: &Secrets, sources: &Sources) -> Vec<Finding> {
    let mut single = Vec::with_capacity(findings.len());
    let mut repeats: Vec<Vec<Finding>> = Vec::new();
    let (mut positions, mut ordinals) = (HashMap::new(), HashMap::new());
    for finding in findings {
        let is_rendered = finding.places().any(|span| sources[span.file].pieces.is_some());
        if !is_rendered && finding.environments.is_empty() {
            single.push(finding);
            continue;
        }
        // One action may print several faults, and those are no repeats of each other.
        let first_piece = sources.pieces(finding.span).first().map(|piece| piece.output.start);
        let finding = source_map::relocate(finding, secrets, sources);
        let key = (finding.span, finding.rule.clone(), (!is_rendered).then(|| finding.object.clone()));
        let ordinal = ordinals.entry((finding.environments.clone(), first_piece, key.clone())).or_insert(0);
        *ordinal += 1;
        let position = *positions.entry((key, *ordinal)).or_insert_with(|| {
            repeats.push(Vec::new());
            repeats.len() - 1
        });
        repeats[position].push(finding);
    }
    // Of equally grave repeats, the one that takes the most nodes is shown.
    let sizes: HashMap<_, _> = impacts.iter().filter_map(|impact| Some((&impact.id, impact.nodes?.max))).collect();
    for same in &mut repeats {
        same.sort_by_key(|repeat| Reverse(repeat.groups.iter().filter_map(|group| sizes.get(group).copied()).max()));
    }
    single.extend(repeats.into_iter().filter_map(merge));
    single
}

pub fn merge(mut repeats: Vec<Finding>) -> Option<Finding> {
    repeats.sort_by_key(|repeat| Reverse(repeat.severity));
    let objects = text::distinct(repeats.iter().map(|repeat| text::name(&repeat.object)));
    let environments = text::distinct(repeats.iter().flat_map(|repeat| repeat.environments.iter().cloned()));
    let all = if repeats.len() > 1 { repeats.clone() } else { Vec::new() };
    let mut repeats = repeats.into_iter();
    let mut merged = Finding { repeats: all, environments, ..repeats.next()? };
    for (position, repeat) in repeats.enumerate() {
        merged.groups.extend(repeat.groups);
        if position >= SHOWN_REPEATS {
            continue;
        }
        let also = format!("also: {}", repeat.message);
        if repeat.message != merged.message && !merged.notes.contains(&also) {
            merged.notes.push(also);
        }
        for label in repeat.related {
            if merged.related.iter().all(|known| known.span != label.span) {
                merged.related.push(label);
            }
        }
    }
    if objects.len() > 1 {
        merged.notes.push(format!("this applies to {}", text::some_of(objects)));
    }
    Some(merged)
}

/// An error in an environment's values is enough, without advice for each group that the effect on it is unknown.
pub fn drop_consequences(findings: &mut Vec<Finding>) {
    let is_about_values = |it: &&Finding| it.object.is_empty() && it.groups.is_empty() && !it.environments.is_empty();
    let errors = findings.iter().filter(|it| it.severity == Severity::Error).filter(is_about_values);
    let faults: HashSet<_> = errors.map(|error| error.span).collect();
    let stops_rendering = |it: &&Finding| it.role == Role::Rendering;
    let broken: HashSet<_> = findings.iter().filter(stops_rendering).flat_map(|it| it.environments.clone()).collect();
    findings.retain(|it| {
        let is_in_broken = !it.environments.is_empty() && it.environments.iter().all(|name| broken.contains(name));
        let follows = it.related.iter().any(|label| faults.contains(&label.span))
            || is_in_broken && it.rule.ends_with("/effect-unknown");
        it.severity > Severity::Advice || !follows
    });
}

/// Sorts by place. A value that is used twice, as through an alias, is still one mistake.
pub fn sort_and_dedup(findings: &mut Vec<Finding>, sources: &Sources) {
    let place = |finding: &Finding| (sources[finding.span.file].path.as_os_str(), finding.span.start, finding.span.end);
    findings.sort_by(|a, b| (place(a), &a.rule, &a.message).cmp(&(place(b), &b.rule, &b.message)));
    findings.iter_mut().for_each(|finding| finding.notes = text::distinct(finding.notes.drain(..)));
    findings.dedup_by(|next, kept| {
        let is_same = (place(next), &next.rule, &next.message) == (place(kept), &kept.rule, &kept.message);
        if is_same {
            kept.environments = text::distinct(kept.environments.drain(..).chain(next.environments.drain(..)));
        }
        is_same
    });
}

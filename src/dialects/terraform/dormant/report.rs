//! Adds what holds for the dormant groups to what was found of the real ones.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::{Dormant, Group, place};
use crate::dialect::{Analysis, UnseenEdit};
use crate::dialects::terraform::files::Files;
use crate::dialects::terraform::{address, discovery, effects};
use crate::finding::Severity;
use crate::source::{Span, Unchecked};

/// Reports on the dormant groups of every root in `analysis`, and the groups in `called` modules that no plan reached.
pub fn report(dormant: Vec<Dormant>, called: &BTreeSet<PathBuf>, analysis: &mut Analysis, files: &Files) {
    let sources = files.sources;
    let read: HashSet<&PathBuf> = analysis.inputs.iter().collect();
    let modules = called.iter().flat_map(|directory| files.tracked_configuration(directory)).map(|id| &sources[id]);
    let unreached = modules.filter(|file| !read.contains(&file.path) && discovery::defines_groups(&file.text));
    let reason = "every call of its module is turned off by `count` or `for_each`, so its groups are not checked";
    analysis.unchecked.extend(unreached.map(|file| Unchecked { path: file.path.clone(), reason: reason.to_owned() }));

    let of_environments: HashSet<Span> =
        analysis.environments.iter().flat_map(|environment| &environment.groups).copied().collect();
    let evaluated: HashSet<Span> = analysis.groups.iter().copied().collect();
    let mut told: HashSet<Span> = analysis.unseen_edits.iter().map(|edit| edit.span).collect();
    let real_findings: HashMap<_, usize> =
        analysis.findings.iter().enumerate().rev().map(|(position, finding)| (place(finding), position)).collect();
    for Dormant { groups, mut impacts, findings: faults, environment, .. } in dormant {
        // A group that an environment or another caller turns on was judged there.
        let (judged, groups): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| {
            group.is_up_to_caller && evaluated.contains(&group.span) || of_environments.contains(&group.span)
        });
        let judged: HashSet<&str> = judged.iter().map(|group| &*group.name).collect();
        let is_open = |name: &str| !groups.is_empty() && !address::prefixes(name).any(|outer| judged.contains(outer));
        impacts.retain(|impact| is_open(&impact.id.name));
        let mut findings = effects::findings(&impacts);
        let mut places: HashSet<_> = findings.iter().map(place).collect();
        for mut fault in faults.into_iter().filter(|fault| is_open(&fault.object)) {
            if places.insert(place(&fault)) {
                fault.notes.push(
                    "a variable's default turns this off, so the finding matters only once you turn it on".to_owned(),
                );
                findings.push(fault);
            }
        }
        // As far as the source shows, nothing fails and no node runs, so the commit is not held up.
        findings.iter_mut().for_each(|finding| finding.severity = finding.severity.min(Severity::Warning));
        if let Some(name) = &environment {
            findings.iter_mut().for_each(|finding| finding.set_environment(name));
            impacts.iter_mut().for_each(|impact| impact.id.environment = Some(name.clone()));
        }
        for finding in findings {
            match real_findings.get(&place(&finding)) {
                Some(&real) => analysis.findings[real].groups.extend(finding.groups),
                None => analysis.findings.push(finding),
            }
        }
        analysis.impacts.extend(impacts);
        for Group { span, reason, is_listed, edits, .. } in groups {
            let edits = edits.into_iter().filter(|&edit| told.insert(edit));
            analysis.unseen_edits.extend(edits.map(|span| UnseenEdit { span, reason: reason.clone() }));
            analysis.unchecked.extend(is_listed.then(|| Unchecked { path: sources[span.file].path.clone(), reason }));
        }
    }
}

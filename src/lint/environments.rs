//! Which environment each finding, effect and group belongs to.

use std::collections::{HashMap, HashSet};

use crate::dialect::Analysis;
use crate::finding::Finding;
use crate::impact::Impact;
use crate::source::{Sources, Span};
use crate::text::{self, code};

/// What lies in a rendered file holds in the environment that it was rendered for.
pub fn assign_rendered(analysis: &mut Analysis, sources: &Sources) {
    for finding in analysis.findings.iter_mut().filter(|finding| finding.environments.is_empty()) {
        let name = finding.places().find_map(|span| sources[span.file].environment.as_ref());
        name.into_iter().for_each(|name| finding.set_environment(name));
    }
    for impact in analysis.impacts.iter_mut().filter(|impact| impact.id.environment.is_none()) {
        impact.id.environment.clone_from(&sources[impact.span.file].environment);
    }
    let members = analysis.members.iter_mut().chain(&mut analysis.base_members);
    for member in members.filter(|member| member.id.environment.is_none()) {
        member.id.environment.clone_from(&sources[member.span.file].environment);
    }
    for release in analysis.releases.iter_mut().filter(|release| release.environment.is_none()) {
        release.environment.clone_from(&sources[release.span.file].environment);
    }
    let mut groups: HashMap<&str, Vec<Span>> = HashMap::new();
    let names: HashSet<&String> = analysis.environments.iter().map(|environment| &environment.name).collect();
    analysis.groups.retain(|&group| {
        let name = sources[group.file].environment.as_ref().filter(|name| names.contains(name));
        name.map(|name| groups.entry(name).or_default().push(group)).is_none()
    });
    for environment in &mut analysis.environments {
        environment.groups.extend(groups.remove(&*environment.name).unwrap_or_default());
    }
}

/// For `--environment`: keeps what holds in an environment whose name contains `part`.
pub fn keep_only(analysis: &mut Analysis, part: &str) {
    let is_kept = |name: &String| name.contains(part);
    // A file that does not parse, and an edit that was not seen, may belong to any.
    analysis.findings.retain(|finding| {
        finding.environments.iter().any(is_kept) || finding.environments.is_empty() && finding.is_syntax_error()
    });
    analysis.impacts.retain(|impact| impact.id.environment.iter().any(is_kept));
    analysis.environments.retain(|environment| is_kept(&environment.name));
    analysis.members.retain(|member| member.id.environment.iter().any(is_kept));
    analysis.releases.retain(|release| release.environment.iter().any(is_kept));
    analysis.groups.clear();
}

/// Says in words where each finding and effect holds.
pub fn name(findings: &mut [Finding], impacts: &mut [Impact]) {
    for finding in findings.iter_mut().filter(|finding| !finding.environments.is_empty()) {
        let noun = if finding.environments.len() == 1 { "environment" } else { "environments" };
        let names = text::some_of(finding.environments.iter().map(|name| code(name)).collect());
        finding.notes.push(format!("found in the {noun} {names}"));
    }
    for impact in impacts {
        impact.notes.extend(impact.id.environment.as_deref().map(|name| format!("in the environment {}", code(name))));
    }
}

//! Inline ignores: silencing findings, and reporting comments that are malformed or silence nothing.

use std::collections::{HashMap, HashSet};

use super::comments::Comments;
use super::directive::{Directive, Scopes};
use super::unknown_rule_help;
use crate::dialect::Input;
use crate::finding::{Finding, Fix, Page, Role, covers, current_id, names_rule, page};
use crate::policy;
use crate::source::{FileId, Span, Unchecked};
use crate::text::{self, code};

const INVALID: Page = page!("iglint/invalid-comment", Ordinary);
const UNUSED: Page = page!("iglint/unused-ignore", Ordinary);
pub const PAGES: [Page; 2] = [INVALID, UNUSED];

struct Ignore<'a> {
    rule: &'a str,
    /// The name as it is written, when that is `RULE:FIELD`.
    with_field: Option<&'a str>,
    is_about_edits: bool,
    name_span: Span,
    scope: Span,
    removal: Span,
    is_used: bool,
}

/// Removes the silenced findings, adds findings about the comments, and returns how many it removed.
/// An ignore in a template is never called unused, since other values may need it.
pub fn apply(
    input: &Input,
    pages: &[Page],
    comments: &Comments,
    unchecked: &[Unchecked],
    findings: &mut Vec<Finding>,
) -> usize {
    if comments.in_scope.is_empty() {
        return 0;
    }
    let mut ignores = Vec::new();
    let roles: HashMap<&str, Role> = pages.iter().map(|page| (&*page.id, page.role)).collect();
    let mut scopes = Scopes::default();
    for directive in comments.in_scope.iter().filter_map(|&comment| Directive::parse(comment, input.sources)) {
        if !matches!(directive.verb, "ignore" | "accept") || directive.names.is_empty() {
            findings.push(malformed(&directive));
        }
        if directive.verb != "ignore" {
            continue;
        }
        let scope = scopes.of(directive.comment, &input.sources[directive.span.file]);
        for (position, &(rule, name_span)) in directive.names.iter().enumerate() {
            let (name, rule) = (rule, current_id(rule.split(':').next().unwrap_or(rule)));
            if let Some(&role) = roles.get(rule) {
                ignores.push(Ignore {
                    rule,
                    with_field: name.contains(':').then_some(name),
                    is_about_edits: role == Role::Edit,
                    name_span,
                    scope,
                    removal: directive.removal(position, input.sources),
                    is_used: false,
                });
            } else if !may_be_unloaded_policy(rule, pages) {
                let finding = Finding::warning(name_span, format!("there is no rule {}", code(rule)));
                findings.push(finding.help(unknown_rule_help(rule, pages)).of_rule(&INVALID));
            }
        }
    }

    let unparsed = &unparsed_files(findings) | &comments.templates;
    let silenced = silence(&mut ignores, findings);

    let idle = ignores
        .iter()
        .filter(|ignore| !unparsed.contains(&ignore.scope.file) && could_have_been_used(ignore, input, unchecked));
    let mut unused: Vec<Finding> = idle.map(unused).collect();
    silence(&mut ignores, &mut unused);
    findings.extend(unused);
    silenced
}

/// Policies may be given to some runs only, so an id from a team that this run does not know is no mistake.
fn may_be_unloaded_policy(rule: &str, pages: &[Page]) -> bool {
    let teams = pages.iter().filter_map(|page| page.id.split('/').next());
    match rule.split_once('/') {
        Some(("policy", _)) => policy::shipped_ids().any(|id| id == rule),
        Some((team, _)) => text::nearest(team, teams).is_none(),
        None => false,
    }
}

/// A syntax error hides what the other rules would have found.
fn unparsed_files(findings: &[Finding]) -> HashSet<FileId> {
    let errors = findings.iter().filter(|finding| finding.is_syntax_error());
    errors.map(|finding| finding.span.file).collect()
}

/// Removes the findings that start in the scope of an ignore for their rule, and says how many those were.
fn silence(ignores: &mut [Ignore], findings: &mut Vec<Finding>) -> usize {
    let mut starts: HashMap<FileId, Vec<(u32, usize)>> = HashMap::new();
    for (position, finding) in findings.iter().enumerate() {
        for span in [finding.span].into_iter().chain(finding.used_at) {
            starts.entry(span.file).or_default().push((span.start, position));
        }
    }
    starts.values_mut().for_each(|in_file| in_file.sort_unstable());
    let mut is_silenced = vec![false; findings.len()];
    for ignore in ignores {
        let in_file = starts.get(&ignore.scope.file).map_or(&[][..], Vec::as_slice);
        let from_scope = &in_file[in_file.partition_point(|&(start, _)| start < ignore.scope.start)..];
        for &(_, position) in from_scope.iter().take_while(|&&(start, _)| start <= ignore.scope.end) {
            let Finding { rule, field, .. } = &findings[position];
            if covers(ignore.rule, rule) && ignore.with_field.is_none_or(|name| names_rule(name, rule, Some(field))) {
                (ignore.is_used, is_silenced[position]) = (true, true);
            }
        }
    }
    let mut verdicts = is_silenced.iter();
    findings.retain(|_| verdicts.next() == Some(&false));
    is_silenced.len() - findings.len()
}

/// An ignore is not idle just because its rule is off or waits for an edit, or its file was not fully read.
fn could_have_been_used(ignore: &Ignore, input: &Input, unchecked: &[Unchecked]) -> bool {
    let path = &input.sources[ignore.scope.file].path;
    !ignore.is_used
        && ignore.rule != UNUSED.id
        && !ignore.is_about_edits
        && input.config.settings_for(path).is_enabled(ignore.rule)
        && unchecked.binary_search_by(|item| item.path.cmp(path)).is_err()
}

fn malformed(directive: &Directive) -> Finding {
    Finding::warning(directive.span, "iglint does not understand this comment")
        .help("write `# iglint: ignore[RULE] reason` or `# iglint: accept[GROUP] reason`")
        .of_rule(&INVALID)
}

fn unused(ignore: &Ignore) -> Finding {
    Finding::warning(ignore.name_span, format!("`{}` reports nothing here", ignore.rule))
        .help("remove the comment, or move it onto or above the line that it is meant for")
        .fix(Fix::safe("remove the ignore", ignore.removal, ""))
        .of_rule(&UNUSED)
}

//! Groups that only a variable's default keeps off. Values that iglint was not given may well turn them on.
//!
//! They are found by evaluating the root again with its defaults in doubt. A group of that plan which the real one
//! lacks is dormant. The rules judge it there, since whoever turns it on may set any other variable too. Its edits
//! are found by comparing two plans that doubt only the variables which switch it.

mod report;

use std::collections::{HashMap, HashSet};

use compact_str::CompactString;
pub use report::report;

use super::address::{self, Addresses};
use super::evaluation::Revision;
use super::plan::{ANY_KEY, Plan};
use super::planner::{self, Premises};
use super::root::Doubt;
use super::value::Value;
use super::{ecs, effects, rules};
use crate::finding::Finding;
use crate::impact::{Effect, Impact};
use crate::source::{FileId, Span};

impl Revision<'_> {
    fn suppose(&self, doubt: Doubt, doubted: Option<&HashSet<CompactString>>, base: Option<&Plan>) -> Plan {
        let premises = Premises { base, doubt: Some(doubt), doubted, ..Premises::default() };
        planner::plan_with(&self.root, &self.files, premises)
    }

    /// Most roots have none, and evaluating the groups alone is enough to tell.
    fn has_dormant_groups(&self, doubt: Doubt) -> bool {
        let premises = Premises { doubt: Some(doubt), wants_only_groups: true, ..Premises::default() };
        !of_plan(&planner::plan_with(&self.root, &self.files, premises), &self.plan).is_empty()
    }
}

/// What holds for the dormant groups of one deployment, if they exist.
#[derive(Default)]
pub struct Dormant {
    groups: Vec<Group>,
    pub impacts: Vec<Impact>,
    findings: Vec<Finding>,
    /// The files of the base that were read for them.
    pub base_files: Vec<FileId>,
    pub environment: Option<String>,
}

struct Group {
    name: String,
    span: Span,
    reason: String,
    /// The caller of its module decides, so another root may turn it on.
    is_up_to_caller: bool,
    /// False when only the base defines it, or when the groups inside it are listed instead.
    is_listed: bool,
    /// The edits whose effect on it cannot be told.
    edits: Vec<Span>,
}

impl Group {
    fn new(name: &str, span: Span, switch: Option<&Value>) -> Self {
        let variable = switch.and_then(Value::first_symbol).map(|symbol| &*symbol.name);
        let name = name.trim_end_matches(ANY_KEY);
        let reason = match variable {
            Some(variable) if variable.starts_with("module.") => return Self::uncalled(name, span),
            Some(variable) if variable.starts_with("var.") => {
                format!("the default of var.{}", variable.split('.').nth(1).unwrap_or_default())
            }
            _ => "the variables' defaults".to_owned(),
        };
        let block = name.trim_end_matches("[0]");
        let reason = format!("{block} makes no group with {reason}; give the values in use with --var or --var-file");
        Self { name: name.to_owned(), span, reason, is_up_to_caller: false, is_listed: true, edits: Vec::new() }
    }

    fn uncalled(name: &str, span: Span) -> Self {
        let reason = format!("{name} makes no group with the inputs that its module is given");
        Self { name: name.to_owned(), span, reason, is_up_to_caller: true, is_listed: true, edits: Vec::new() }
    }
}

/// The dormant groups of a root, and the plans in which they were found.
pub fn find(before: Option<&Revision>, after: &Revision) -> (Dormant, Vec<Plan>) {
    let sources = after.files.sources;
    let real: Vec<&Plan> = before.into_iter().chain([after]).map(|revision| &revision.plan).collect();
    if real.iter().any(|plan| !plan.syntax_errors.is_empty()) {
        return Default::default();
    }
    let (mut found, mut plans) = (Dormant::default(), Vec::new());
    for doubt in [Doubt::Scalars, Doubt::Blanks] {
        if !real.iter().any(|plan| plan.may_hide_groups(doubt))
            || ![after].into_iter().chain(before).any(|revision| revision.has_dormant_groups(doubt))
        {
            continue;
        }
        let supposed = after.suppose(doubt, None, None);
        let mut fresh = of_plan(&supposed, &after.plan);
        if !fresh.is_empty() {
            found.findings.extend(faults(&supposed, doubt, after));
        }
        if let Some(before) = before {
            let old = before.suppose(doubt, None, None);
            found.base_files.extend(&old.files);
            if !old.texts(sources).eq(supposed.texts(sources)) {
                fresh.extend(of_plan(&old, &before.plan).into_iter().map(|group| Group { is_listed: false, ..group }));
                found.add_impacts(impacts(&fresh, doubt, [before, after], old, &supposed), &mut fresh);
            }
        }
        plans.extend((!fresh.is_empty()).then_some(supposed));
        found.groups.extend(fresh);
    }
    let explained: HashSet<Span> = found.groups.iter().map(|group| group.span).collect();
    let idle = after.plan.idle.iter().filter(|(_, span)| !explained.contains(span));
    found.groups.extend(idle.map(|(name, span)| Group::uncalled(name, *span)));
    (found, plans)
}

/// What the edit does to the dormant `groups`. `old` and `supposed` are the plans in which they were found.
fn impacts(groups: &[Group], doubt: Doubt, [before, after]: [&Revision; 2], old: Plan, supposed: &Plan) -> Vec<Impact> {
    let compared = |only| {
        let old = before.suppose(doubt, Some(only), None);
        [after.suppose(doubt, Some(only), Some(&old)), old]
    };
    let has_all = |plans: &[Plan; 2]| {
        let live = live(&[&plans[0], &plans[1]]);
        groups.iter().all(|group| live.overlap(&group.name))
    };
    let only = switches(groups, [&old, supposed]);
    let narrow = only.as_ref().map(compared).filter(has_all);
    let [new, old] = narrow.unwrap_or_else(|| [after.suppose(doubt, None, Some(&old)), old]);
    let mut impacts = effects::impacts(&old, &new, after.files.sources);
    // What the edit itself turns on or off is in the real plans.
    let real = live(&[&before.plan, &after.plan]);
    impacts.retain(|impact| !real.overlap(&impact.id.name));
    impacts
}

impl Dormant {
    fn add_impacts(&mut self, mut impacts: Vec<Impact>, groups: &mut [Group]) {
        // A wider doubt finds the same groups again.
        let told = Addresses::new(&mut self.impacts.iter().map(|told| &*told.id.name));
        impacts.retain(|new| !told.overlap(&new.id.name));
        let positions: HashMap<String, usize> =
            groups.iter().enumerate().rev().map(|(position, group)| (group.name.clone(), position)).collect();
        for impact in impacts {
            let Some(&owner) = address::prefixes(&impact.id.name).filter_map(|name| positions.get(name)).min() else {
                continue;
            };
            match impact.effect {
                Effect::Create | Effect::Destroy | Effect::Unknown => {
                    groups[owner].edits.extend(impact.causes.iter().map(|cause| cause.span));
                }
                _ => self.impacts.push(impact),
            }
        }
    }
}

/// What the rules find in the part of `supposed` that the real plan lacks.
fn faults(supposed: &Plan, doubt: Doubt, real: &Revision) -> Vec<Finding> {
    let (real_names, own_names, live) = (names(&real.plan), names(supposed), live(&[&real.plan]));
    let is_real = |name: &str| match name.contains(ANY_KEY) {
        true => real.plan.resources.keys().any(|other| address::overlap(name, other)) || live.overlap(name),
        false => real_names.contains(name),
    };
    let mut findings = rules::check(supposed, real.files.config, real.files.sources);
    findings.retain(|finding| !is_real(&finding.object));
    // An empty default is often there only to be filled by whoever turns the group on.
    let is_own = |finding: &Finding| own_names.contains(&*finding.object);
    if doubt < Doubt::Blanks && supposed.defaults.contains(&Doubt::Blanks) && findings.iter().any(is_own) {
        let wider = real.suppose(Doubt::Blanks, None, None);
        let sure = rules::check(&wider, real.files.config, real.files.sources);
        let (sure, wider_names): (HashSet<_>, _) = (sure.iter().map(place).collect(), names(&wider));
        findings.retain(|finding| !wider_names.contains(&*finding.object) || sure.contains(&place(finding)));
    }
    ecs::soften(&mut findings, [supposed]);
    findings
}

/// Of its resources and groups.
fn names(plan: &Plan) -> HashSet<&str> {
    plan.resources.keys().chain(plan.groups.iter().map(|group| &group.name)).map(String::as_str).collect()
}

/// Two findings with the same rule and span count as one.
fn place(finding: &Finding) -> (String, Span) {
    (finding.rule.to_string(), finding.span)
}

/// The unknowns that decide whether `groups` exist. `None` if they cannot all be named.
fn switches(groups: &[Group], plans: [&Plan; 2]) -> Option<HashSet<CompactString>> {
    let spots = plans.iter().flat_map(|plan| &plan.blind_spots).map(|spot| (&spot.address, &spot.value));
    let dormant = Addresses::new(&mut groups.iter().map(|group| &*group.name));
    let mut deciding = plans.iter().flat_map(|plan| &plan.conditions).chain(spots);
    deciding.try_fold(HashSet::new(), |mut found, (name, value)| {
        if dormant.overlap(name) {
            found.extend(value.unknowns()?);
        }
        Some(found)
    })
}

/// What `supposed` has of groups, and `real` lacks.
fn of_plan(supposed: &Plan, real: &Plan) -> Vec<Group> {
    let live = live(&[real]);
    let spots = supposed.blind_spots.iter().filter(|spot| spot.has_groups && !spot.address.is_empty());
    let switch = |name: &str| {
        let around = || supposed.blind_spots.iter().find(|spot| address::is_within(name, &spot.address));
        supposed.conditions_around(name).next().or_else(|| Some(&around()?.value))
    };
    let groups = supposed.groups.iter().filter(|group| !live.overlap(&group.name));
    let mut found: Vec<Group> =
        groups.map(|group| Group::new(&group.name, group.resource.span, switch(&group.name))).collect();
    for spot in spots.filter(|spot| !live.overlap(&spot.address)) {
        let inner = found.iter().find(|dormant| spot.covers(&dormant.name)).map(|dormant| dormant.span);
        let dormant = Group::new(&spot.address, inner.unwrap_or(spot.span), switch(&spot.address));
        found.push(Group { is_listed: inner.is_none(), ..dormant });
    }
    found
}

/// The groups that the plans have, and the places where they say already that they cannot list them.
fn live<'a>(plans: &[&'a Plan]) -> Addresses<'a> {
    let spots =
        plans.iter().flat_map(|plan| &plan.blind_spots).filter(|spot| spot.has_groups).map(|spot| &*spot.address);
    Addresses::new(&mut plans.iter().flat_map(|plan| &plan.groups).map(|group| &*group.name).chain(spots))
}

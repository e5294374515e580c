//! What an edit adds to each group's and each cluster's capacity and cost.

use std::collections::{HashMap, HashSet};

use crate::finding::GroupId;
use crate::fleet::{Bounds, Capacity, Member, hundredths};
use crate::impact::{Effect, Impact};
use crate::lint::Outcome;
use crate::report::capacity::{ClusterKey, Figure, cluster_key, estimate_note, is_spot, machine_types};
use crate::source::{Sources, Span};
use crate::text::{self, code};

/// One revision's groups, by cluster and name. Under no name are also those that the other revision lacks and that no
/// impact names: the other halves of renames.
type Index<'a> = HashMap<(ClusterKey<'a>, Option<&'a str>), Vec<&'a Member>>;

/// The groups of both revisions, the base first.
pub struct Fleets<'a> {
    sides: [Index<'a>; 2],
    sources: &'a Sources,
}

/// A group in one revision.
#[derive(Clone, Copy)]
pub enum Side<'a> {
    Absent,
    Unknown,
    Is(&'a Member),
}

impl<'a> Side<'a> {
    /// `None` where the group does not exist.
    pub fn capacity(self) -> Option<Capacity> {
        match self {
            Self::Absent => None,
            Self::Unknown => Some(Capacity::default()),
            Self::Is(member) => Some(member.capacity()),
        }
    }

    fn member(self) -> Option<&'a Member> {
        if let Self::Is(member) = self { Some(member) } else { None }
    }
}

impl<'a> Fleets<'a> {
    pub fn new(outcome: &'a Outcome, sources: &'a Sources) -> Self {
        let revisions = [&outcome.base_members, &outcome.members];
        let key = |dialect: &'a str, id: &'a GroupId| (cluster_key(dialect, id), Some(&*id.name));
        let mut sides = revisions.map(|members| {
            let mut side = Index::new();
            members.iter().for_each(|member| side.entry(key(member.dialect, &member.id)).or_default().push(member));
            side
        });
        let edited: HashSet<&GroupId> = outcome.impacts.iter().map(|impact| &impact.id).collect();
        for (own, other) in [(0, 1), (1, 0)] {
            for member in revisions[own].iter().filter(|member| !edited.contains(&member.id)) {
                let (cluster, name) = key(member.dialect, &member.id);
                if !sides[other].contains_key(&(cluster, name)) {
                    sides[own].entry((cluster, None)).or_default().push(member);
                }
            }
        }
        Self { sides, sources }
    }

    /// The group before and after the edit.
    pub fn sides(&self, impact: &'a Impact) -> [Side<'a>; 2] {
        [(0, Effect::Create), (1, Effect::Destroy)].map(|(side, absent)| {
            match impact.effect == absent || impact.id.name == GroupId::WHOLE_CLUSTER {
                true => Side::Absent,
                false => self.find(impact, &self.sides[side]).map_or(Side::Unknown, Side::Is),
            }
        })
    }

    fn find(&self, impact: &'a Impact, side: &Index<'a>) -> Option<&'a Member> {
        let cluster = cluster_key(impact.dialect, &impact.id);
        // A group that the edit renames has another name on one side.
        let renamed = || side.get(&(cluster, None)).filter(|_| impact.effect == Effect::Replace);
        let mut found = side.get(&(cluster, Some(&*impact.id.name))).or_else(renamed)?.clone();
        // Two directories may use the same names. The nearest definition is meant, and a tie is not guessed.
        let path = |span: Span| &self.sources[self.sources.origin(span).file].path;
        if found.len() > 1 {
            found.retain(|member| path(member.span).parent() == path(impact.span).parent());
        }
        if found.len() > 1 {
            found.retain(|member| path(member.span) == path(impact.span));
        }
        if let [only] = found[..] { Some(only) } else { None }
    }

    /// A line for each group of one cluster whose capacity changes, and their total if there are several.
    pub fn lines(&self, groups: &'a [Impact]) -> Vec<String> {
        let shifts: Vec<Shift> = groups.iter().filter_map(|impact| Shift::new(impact, self.sides(impact))).collect();
        let mut lines: Vec<String> = shifts.iter().map(Shift::line).collect();
        lines.extend((shifts.len() > 1).then(|| total(&shifts)));
        lines
    }

    /// Where the prices come from, if any line has one.
    pub fn note(&self, impacts: &'a [Impact]) -> Option<String> {
        let mut shifts = impacts.iter().filter_map(|impact| Shift::new(impact, self.sides(impact)));
        shifts.any(|shift| shift.at_max[Figure::Cost as usize].is_some()).then(estimate_note)
    }
}

/// The change in each figure, where it is known.
type Deltas = [Option<f64>; 4];

/// How one group's capacity changes.
struct Shift<'a> {
    impact: &'a Impact,
    at_min: Deltas,
    at_max: Deltas,
    is_spot: bool,
}

impl<'a> Shift<'a> {
    /// `None` if the edit leaves the size and the machine types alone, or if nothing is known of either side.
    fn new(impact: &'a Impact, sides: [Side; 2]) -> Option<Self> {
        let (capacities, members) = (sides.map(Side::capacity), sides.map(Side::member));
        let [old_types, new_types] = members.map(|member| member.and_then(machine_types));
        let deltas = |end: fn(Bounds) -> Option<f64>| {
            Figure::ALL.map(|figure| {
                let [before, after] = capacities.map(|side| side.map_or(Some(0.0), |side| end(figure.of(&side))));
                Some(hundredths(after? - before?))
            })
        };
        let (at_min, at_max) = (deltas(|bounds| bounds.min), deltas(|bounds| bounds.max));
        let is_same = capacities[0] == capacities[1] && (old_types == new_types || !at_max.contains(&None));
        let is_spot = members.into_iter().flatten().any(is_spot);
        (!is_same).then_some(Self { impact, at_min, at_max, is_spot })
    }

    fn line(&self) -> String {
        let (deltas, size) =
            if is_at_min(&self.at_min, &self.at_max) { (&self.at_min, "minimum") } else { (&self.at_max, "maximum") };
        let mut clauses = Vec::from_iter(describe(deltas, size, self.is_spot));
        let unknown = Figure::ALL.into_iter().filter(|&figure| deltas[figure as usize].is_none()).map(Figure::noun);
        if deltas.contains(&None) {
            clauses.push(format!("the change in {} is not known", text::list(unknown, "and")));
        }
        if self.impact.causes.iter().any(|cause| cause.effect == Effect::Ignored) {
            clauses.push("this counts the edit that the tool ignores".to_owned());
        }
        format!("{}: {}", text::name(&self.impact.id.name), clauses.join("; "))
    }
}

fn total(shifts: &[Shift]) -> String {
    let sum = |deltas: fn(&Shift) -> Deltas| {
        let known = |figure: Figure| shifts.iter().filter_map(move |shift| deltas(shift)[figure as usize]);
        Figure::ALL.map(|figure| known(figure).reduce(|a, b| a + b).map(hundredths))
    };
    let (at_min, at_max) = (sum(|shift| shift.at_min), sum(|shift| shift.at_max));
    let is_min = is_at_min(&at_min, &at_max);
    let (deltas, size) = if is_min { (at_min, "minimum") } else { (at_max, "maximum") };
    let Some(known) = describe(&deltas, size, shifts.iter().any(|shift| shift.is_spot)) else {
        return "the cluster in total: the change is not known".to_owned();
    };
    let partial = shifts.iter().filter(|shift| if is_min { shift.at_min } else { shift.at_max }.contains(&None));
    let names: Vec<String> = partial.map(|shift| code(&shift.impact.id.name)).collect();
    match names.is_empty() {
        true => format!("the cluster in total: {known}"),
        false => {
            format!("the cluster in total: {known}; this leaves out what is not known of {}", text::some_of(names))
        }
    }
}

/// A change is told at maximum size, unless only the minimum moves.
fn is_at_min(at_min: &Deltas, at_max: &Deltas) -> bool {
    let moves = |deltas: &Deltas| deltas.iter().flatten().any(|delta| *delta != 0.0);
    moves(at_min) && !moves(at_max)
}

/// "+64 vCPU, +256 GiB, about +$2,200 a month at maximum size". `None` if no figure is known.
fn describe(deltas: &Deltas, size: &str, is_spot: bool) -> Option<String> {
    let known: Vec<(Figure, f64)> =
        Figure::ALL.into_iter().filter_map(|figure| Some((figure, deltas[figure as usize]?))).collect();
    let changed: Vec<(Figure, f64)> = known.iter().copied().filter(|(_, delta)| *delta != 0.0).collect();
    if changed.is_empty() {
        let nouns = text::list(known.iter().map(|(figure, _)| figure.noun()), "and");
        return (!known.is_empty()).then(|| format!("the same {nouns} at {size} size"));
    }
    let has_cost = changed.iter().any(|(figure, _)| *figure == Figure::Cost);
    let bound = if is_spot && has_cost { " (an upper bound: spot is priced as on-demand)" } else { "" };
    let parts: Vec<String> = changed.into_iter().map(|(figure, delta)| signed(figure, delta)).collect();
    Some(format!("{} at {size} size{bound}", parts.join(", ")))
}

fn signed(figure: Figure, delta: f64) -> String {
    let (sign, size) = (if delta < 0.0 { '-' } else { '+' }, delta.abs());
    match figure {
        Figure::Nodes => format!("{sign}{} node{}", figure.amount(size), if size == 1.0 { "" } else { "s" }),
        Figure::Vcpus => format!("{sign}{} vCPU", figure.amount(size)),
        Figure::Memory => format!("{sign}{} GiB", figure.amount(size)),
        Figure::Cost => {
            // More than two digits would claim a precision that an estimate lacks.
            let step = 10f64.powf(size.log10().floor() - 1.0).max(1.0);
            format!("about {sign}{} a month", figure.amount((size / step).round() * step))
        }
    }
}

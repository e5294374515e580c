//! Which instance types a pool's requirements leave. What cannot be judged narrows nothing, so the set errs large.

use super::catalogue::{Label, Machine, Value, closed_values, machines};
use super::requirement::{Requirement, Test};
use crate::kubernetes::label_value_fault;

/// The API server takes 100 requirements and 100 labels.
pub const MOST_REQUIREMENTS: usize = 200;
/// The memory of the smallest type. A lower figure was meant as GiB.
const LEAST_MEMORY_MIB: u32 = 512;

/// A requirement that the table can judge.
#[derive(Clone, Copy)]
pub struct Filter<'r, 'a> {
    pub requirement: &'r Requirement<'a>,
    pub label: Label,
    test: &'r Test<'a>,
    /// Beside a `NotIn` on its key, a bound or `Exists` no longer demands the label.
    admits_absence: bool,
}

impl Filter<'_, '_> {
    fn admits(&self, machine: &Machine) -> bool {
        match machine.value(self.label) {
            Value::Is(value) => self.test.allows(value),
            Value::Absent => self.admits_absence,
            Value::Present => *self.test != Test::DoesNotExist,
            Value::Unknown => true,
        }
    }

    fn lists(&self, label: Label) -> bool {
        self.label == label && self.requirement.is_in()
    }
}

pub struct Selection<'r, 'a> {
    /// Each filter that removed a type, in order, with the number that it left.
    pub steps: Vec<(Filter<'r, 'a>, usize)>,
    pub candidates: Vec<&'static Machine>,
    /// What the last step started from.
    pub last_candidates: Vec<&'static Machine>,
    filters: Vec<Filter<'r, 'a>>,
    universe: Vec<&'static Machine>,
}

impl<'r, 'a> Selection<'r, 'a> {
    pub fn new(requirements: &'r [Requirement<'a>]) -> Self {
        let requirements = requirements.get(..MOST_REQUIREMENTS).unwrap_or(requirements);
        let filters: Vec<Filter> = requirements.iter().filter_map(|one| filter(one, requirements)).collect();
        let universe = universe(&filters);
        let (mut steps, mut candidates, mut last_candidates) = (Vec::new(), universe.clone(), Vec::new());
        for filter in &filters {
            let left: Vec<_> = candidates.iter().copied().filter(|machine| filter.admits(machine)).collect();
            if left.len() < candidates.len() {
                steps.push((*filter, left.len()));
                last_candidates = std::mem::replace(&mut candidates, left);
            }
        }
        Self { steps, candidates, last_candidates, filters, universe }
    }

    /// When no type is left: steps that leave none together, and of which each is needed for that.
    pub fn conflict(&self) -> Vec<Filter<'r, 'a>> {
        let mut needed: Vec<Filter> = self.steps.iter().map(|(filter, _)| *filter).collect();
        for index in (0..needed.len()).rev() {
            let dropped = needed.remove(index);
            if self.universe.iter().any(|machine| needed.iter().all(|filter| filter.admits(machine))) {
                needed.insert(index, dropped);
            }
        }
        needed
    }

    /// Whether no type newer than the table could be a candidate with another value of `label`.
    pub fn is_final_for(&self, label: Label) -> bool {
        let pins = |pinned| self.filters.iter().filter(move |filter| filter.lists(pinned));
        let has_all_sizes = |filter: &Filter| {
            let members = Vec::from_iter(self.universe.iter().filter(|machine| filter.admits(machine)));
            let mut families = members.chunk_by(|a, b| a.text(Label::Family) == b.text(Label::Family));
            families.all(|family| family[0].is_superseded())
        };
        let grows = label.varies_with_size() || label == Label::Type;
        pins(Label::Type).next().is_some() || pins(Label::Family).any(|filter| !grows || has_all_sizes(filter))
    }
}

fn filter<'r, 'a>(requirement: &'r Requirement<'a>, all: &[Requirement]) -> Option<Filter<'r, 'a>> {
    let (label, test) = (Label::of(requirement.key)?, requirement.test.as_ref()?);
    if is_faulty(requirement) || lists_unknown_name(requirement) {
        return None;
    }
    let is_exclusion = |other: &Requirement| other.key == requirement.key && other.operator == Some("NotIn");
    let admits_absence = !test.needs_label() || (!requirement.is_in() && all.iter().any(is_exclusion));
    Some(Filter { requirement, label, test, admits_absence })
}

/// Whether it asks for something that may be newer than the table, and so have any properties.
pub fn lists_unknown_name(requirement: &Requirement) -> bool {
    let label = Label::of(requirement.key).filter(|label| label.holds_names() && requirement.operator == Some("In"));
    label.is_some_and(|label| requirement.values.iter().any(|(value, _)| !label.values().contains(value)))
}

/// Whether a value is wrong in itself. That is reported, and not what follows from it.
pub fn is_faulty(requirement: &Requirement) -> bool {
    let closed = closed_values(requirement.key).filter(|_| requirement.is_in());
    requirement.values.iter().any(|(value, _)| {
        label_value_fault(value).is_some()
            || closed.is_some_and(|closed| !closed.contains(value))
            || is_memory_in_gib(requirement, value)
    })
}

pub fn is_memory_in_gib(requirement: &Requirement, value: &str) -> bool {
    // `Gt 511` is a way to write "512 or more".
    requirement.key == Label::Memory.key()
        && value.parse().is_ok_and(|mib: u32| (1..LEAST_MEMORY_MIB - 1).contains(&mib))
}

/// A type without facts passes most filters, so it counts only when the pool asks for its like by name.
fn universe(filters: &[Filter]) -> Vec<&'static Machine> {
    let is_asked_for = |machine: &Machine| {
        let by = |label| filters.iter().any(|filter| filter.lists(label) && filter.admits(machine));

        by(Label::Type) || by(Label::Family) || (by(Label::Category) && !machine.is_family_described)
    };
    machines().iter().filter(|machine| machine.facts.is_some() || is_asked_for(machine)).collect()
}

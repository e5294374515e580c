//! The cells and the totals of the tables that people read.

use super::Group;
use crate::fleet::Bounds;
use crate::report::capacity::{Figure, is_spot, machine_types};
use crate::text::{self, count};

const UNKNOWN: &str = "?";
const NAMED_TYPES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Name,
    Role,
    Kubernetes,
    Types,
    Figure(Figure),
    Place,
}

impl Column {
    pub const ALL: [Self; 9] = [
        Self::Name,
        Self::Role,
        Self::Kubernetes,
        Self::Types,
        Self::Figure(Figure::Nodes),
        Self::Figure(Figure::Vcpus),
        Self::Figure(Figure::Memory),
        Self::Figure(Figure::Cost),
        Self::Place,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "Group",
            Self::Role => "Role",
            Self::Kubernetes => "Kubernetes",
            Self::Types => "Machines",
            Self::Figure(Figure::Nodes) => "Nodes",
            Self::Figure(Figure::Vcpus) => "vCPU",
            Self::Figure(Figure::Memory) => "GiB",
            Self::Figure(Figure::Cost) => "A month",
            Self::Place => "Defined at",
        }
    }

    /// A cell for each group, then the total.
    pub(super) fn cells(self, groups: &[Group]) -> Vec<String> {
        let total = match self {
            Self::Name => "total".to_owned(),
            Self::Figure(figure) => {
                range(figure, sum(figure, groups), "-") + if is_partial(figure, groups) { "+" } else { "" }
            }
            _ => String::new(),
        };
        let total = total.replace("?+", UNKNOWN);
        groups.iter().map(|group| self.cell(group)).chain((groups.len() > 1).then_some(total)).collect()
    }

    fn cell(self, group: &Group) -> String {
        let member = group.member;
        match self {
            Self::Name => text::name(&member.id.name),
            Self::Role => text::one_line(member.role.get().map_or(UNKNOWN, |role| &role.value)),
            Self::Kubernetes => text::one_line(member.kubernetes.get().map_or(UNKNOWN, |version| &version.value)),
            Self::Types => {
                let types = match machine_types(member).filter(|names| !names.is_empty()) {
                    Some(names) => text::first_of(names.into_iter().map(text::one_line).collect(), NAMED_TYPES, "more"),
                    None if member.machine_types.is_unset() => "by requirements".to_owned(),
                    None => UNKNOWN.to_owned(),
                };
                if is_spot(member) { types + " (spot)" } else { types }
            }
            Self::Figure(figure) => range(figure, figure.of(&group.capacity), "-"),
            Self::Place => text::inert(&format!("{}:{}", group.file, group.line)),
        }
    }
}

/// "2-8", "2-?", or "2" where both ends are the same.
fn range(figure: Figure, bounds: Bounds, separator: &str) -> String {
    let [min, max] = [bounds.min, bounds.max].map(|end| end.map_or(UNKNOWN.to_owned(), |end| figure.amount(end)));
    if min == max { min } else { format!("{min}{separator}{max}") }
}

/// What is known. A group without a known maximum still has at least its minimum, which keeps the ends in order.
fn sum(figure: Figure, groups: &[Group]) -> Bounds {
    let all = || groups.iter().map(|group| figure.of(&group.capacity));
    let min = all().filter_map(|bounds| bounds.min).reduce(|a, b| a + b);
    let max = all().any(|bounds| bounds.max.is_some()).then(|| all().filter_map(|b| b.max.or(b.min)).sum());
    Bounds { min, max }
}

fn is_partial(figure: Figure, groups: &[Group]) -> bool {
    groups.iter().map(|group| figure.of(&group.capacity)).any(|bounds| bounds.min.is_none() || bounds.max.is_none())
}

/// ": 2 to 8 nodes, 4 to 16 vCPU, 16 to 64 GiB, about $140 to $561 a month".
pub(super) fn total_in_words(groups: &[Group]) -> String {
    let words = |figure: Figure| {
        let amount = match sum(figure, groups) {
            Bounds { min: None, max: None } => return None,
            Bounds { min: Some(min), max: None } => format!("{} or more", figure.amount(min)),
            bounds => range(figure, bounds, " to "),
        };
        Some(match figure {
            Figure::Nodes if amount == "1" => "1 node".to_owned(),
            Figure::Nodes => format!("{amount} nodes"),
            Figure::Vcpus => format!("{amount} vCPU"),
            Figure::Memory => format!("{amount} GiB"),
            Figure::Cost => format!("about {amount} a month"),
        })
    };
    let parts: Vec<String> = Figure::ALL.into_iter().filter_map(words).collect();
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

/// Says so if a total leaves out an unknown.
pub(super) fn left_out(groups: &[Group]) -> Option<String> {
    let lacks = |group: &&Group| Figure::ALL.into_iter().any(|figure| is_partial(figure, std::slice::from_ref(*group)));
    let partial = groups.iter().filter(lacks).count();
    (partial > 0).then(|| {
        let groups = count(partial, "group");
        format!("The totals leave out what is not known or has no limit (?) in {groups}; a + marks such a total.")
    })
}

//! How much a group can run, and what that costs.

use super::Member;
use super::machine::Machine;
use crate::group::Known;

/// An end is `None` when it is not known, or when there is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Capacity {
    pub nodes: Bounds,
    pub vcpus: Bounds,
    pub memory_gib: Bounds,
    pub monthly_usd: Bounds,
}

impl Member {
    /// Each figure runs from the fewest nodes of the type with least of it to the most nodes of the type with most.
    pub fn capacity(&self) -> Capacity {
        let types = self.machine_types.get().into_iter().flat_map(|types| &types.value);
        let mut machines: Vec<Machine> = types.map(|name| Machine::of(self.cloud, &name.value)).collect();
        if machines.is_empty() {
            machines.push(Machine::default());
        }
        let bounds = |each: fn(&Machine) -> Option<f64>| {
            let total = |nodes: Option<f64>, machine: &Machine| Some(hundredths(nodes? * each(machine)?));
            Bounds {
                min: extreme(machines.iter().map(|machine| total(count(&self.min), machine)), f64::min),
                max: extreme(machines.iter().map(|machine| total(self.most_nodes(machine), machine)), f64::max),
            }
        };
        // A pool's own limit needs no types. Only a number of nodes can lower it.
        let limited = |bounds: Bounds, limit: &Known<f64>| match limit.get() {
            Some(limit) if bounds.max.is_none() || count(&self.max).is_none() => {
                Bounds { max: Some(limit.value), ..bounds }
            }
            _ => bounds,
        };
        let nodes = bounds(|_| Some(1.0));
        Capacity {
            nodes: Bounds { max: nodes.max.or(count(&self.max)), ..nodes },
            vcpus: limited(bounds(|machine| machine.vcpus), &self.vcpu_limit),
            memory_gib: limited(bounds(|machine| machine.memory_gib), &self.memory_limit_gib),
            monthly_usd: bounds(|machine| machine.monthly_usd),
        }
    }

    /// How many such machines fit within the group's maximum and its limits.
    fn most_nodes(&self, machine: &Machine) -> Option<f64> {
        let limits = [(&self.vcpu_limit, machine.vcpus), (&self.memory_limit_gib, machine.memory_gib)];
        let set = limits.into_iter().filter(|(limit, _)| !limit.is_unset());
        let fitting = set.map(|(limit, each)| Some((limit.get()?.value / each?).floor()));
        extreme(fitting.chain(count(&self.max).map(Some)), f64::min)
    }
}

/// A negative size is a mistake that a rule reports.
fn count(nodes: &Known<i64>) -> Option<f64> {
    nodes.get().filter(|nodes| nodes.value >= 0).map(|nodes| nodes.value as f64)
}

/// The least or the most of `figures`, if all are known.
fn extreme(figures: impl Iterator<Item = Option<f64>>, pick: fn(f64, f64) -> f64) -> Option<f64> {
    figures.reduce(|one, other| Some(pick(one?, other?)))?
}

pub fn hundredths(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::GroupId;
    use crate::fleet::Cloud;
    use crate::group::Text;
    use crate::source::{Sources, Span};

    /// Nodes, vCPUs, memory and cost, each as `min..max`.
    fn figures(cloud: Cloud, types: &[&str], sizes: [Option<i64>; 2], limits: [Option<f64>; 2]) -> String {
        let span = Span::new(Sources::with_text("").1, 0..0);
        let mut member = Member::new("test", GroupId::default(), span, cloud);
        member.machine_types = Known::Unset.or(span, Vec::from_iter(types.iter().map(|&name| Text::at(span, name))));
        [member.min, member.max] = sizes.map(|size| size.map_or(Known::Unset, |size| Known::Unset.or(span, size)));
        [member.vcpu_limit, member.memory_limit_gib] =
            limits.map(|limit| limit.map_or(Known::Unset, |limit| Known::Unset.or(span, limit)));
        let Capacity { nodes, vcpus, memory_gib, monthly_usd } = member.capacity();
        let show = |end: Option<f64>| end.map_or("?".to_owned(), |end| end.to_string());
        [nodes, vcpus, memory_gib, monthly_usd].map(|ends| format!("{}..{}", show(ends.min), show(ends.max))).join(" ")
    }

    #[test]
    fn each_figure_takes_its_own_least_and_most_type() {
        let group = |cloud, types| figures(cloud, types, [Some(1), Some(4)], [None; 2]);
        assert_eq!(group(Cloud::Aws, &["m6i.large"]), "1..4 2..8 8..32 70.08..280.32");
        assert_eq!(group(Cloud::Aws, &["c5.xlarge", "r5.large"]), "1..4 2..16 8..64 91.98..496.4");
        assert_eq!(group(Cloud::Aws, &["m6i.large", "m14i.large"]), "1..4 ?..? ?..? ?..?");
        assert_eq!(group(Cloud::Google, &["n2-standard-4"]), "1..4 4..16 16..64 ?..?");
        assert_eq!(group(Cloud::Other, &["m6i.large"]), "1..4 ?..? ?..? ?..?");
    }

    #[test]
    fn a_pool_ends_at_its_limits() {
        let pool = |types, most, limits| figures(Cloud::Aws, types, [Some(0), most], limits);
        let types = &["m6i.large", "m6i.xlarge"][..];
        assert_eq!(pool(types, None, [Some(64.0), None]), "0..32 0..64 0..256 0..2242.56");
        assert_eq!(pool(types, Some(2), [Some(64.0), None]), "0..2 0..8 0..32 0..280.32");
        assert_eq!(pool(types, None, [None; 2]), "0..? 0..? 0..? 0..?");
        assert_eq!(pool(&[], None, [Some(64.0), Some(100.0)]), "0..? ?..64 ?..100 ?..?");
    }
}

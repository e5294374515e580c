//! The table of EC2 instance types, searched in place.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::Architecture;
use crate::{table, text};

const TABLE: &str = include_str!("../../rules/data/ec2-instance-types.tsv");

type Row = [&'static str; 15];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypervisor {
    Nitro,
    Xen,
    Metal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceType {
    pub name: &'static str,
    /// `None` for Macs, which run no node image.
    pub architecture: Option<Architecture>,
    pub vcpus: u32,
    pub memory_mib: u32,
    /// 0 for a share of one GPU, which still has a maker.
    pub gpus: u32,
    pub gpu_maker: Option<&'static str>,
    pub hypervisor: Hypervisor,
    pub is_burstable: bool,
    pub supports_spot: bool,
    pub is_current_generation: bool,
    pub cpu_maker: &'static str,
    pub local_storage_gb: u32,
    /// The name of a machine-learning chip that is not a GPU.
    pub accelerator: Option<&'static str>,
    /// The most pods under the VPC CNI without prefix delegation.
    pub eni_pod_limit: u32,
    pub supports_efa: bool,
}

impl InstanceType {
    fn parse(row: Row) -> Option<Self> {
        let [name, architecture, vcpus, memory, gpus, gpu_maker, hypervisor, rest @ ..] = row;
        let [burstable, spot, current, cpu_maker, storage, accelerator, pods, efa] = rest;
        let optional = |text: &'static str| (!text.is_empty()).then_some(text);
        Some(Self {
            name,
            architecture: match architecture {
                "x86_64" => Some(Architecture::X86_64),
                "arm64" => Some(Architecture::Arm64),
                _ => None,
            },
            vcpus: vcpus.parse().ok()?,
            memory_mib: memory.parse().ok()?,
            gpus: gpus.parse().ok()?,
            gpu_maker: optional(gpu_maker),
            hypervisor: match hypervisor {
                "nitro" => Hypervisor::Nitro,
                "xen" => Hypervisor::Xen,
                "metal" => Hypervisor::Metal,
                _ => return None,
            },
            is_burstable: burstable == "yes",
            supports_spot: spot == "yes",
            // The source also denies it to a few Nitro families, such as r7g, whose elders it calls current.
            is_current_generation: current == "yes" || hypervisor != "xen",
            cpu_maker,
            local_storage_gb: storage.parse().ok()?,
            accelerator: optional(accelerator),
            eni_pod_limit: pods.parse().ok()?,
            supports_efa: efa == "yes",
        })
    }

    pub fn family(&self) -> &'static str {
        family_of(self.name)
    }

    pub fn size(&self) -> &'static str {
        self.name.split_once('.').map_or("", |(_, size)| size)
    }
}

/// `None` also for a legal name that has no facts.
pub fn instance_type(name: &str) -> Option<InstanceType> {
    look_up(name)?
}

/// Whether the name is legal. A few have no facts: mostly retired types, or very new ones.
pub fn is_instance_type(name: &str) -> bool {
    look_up(name).is_some()
}

/// The type that `name` is most likely a misspelling of: one of its own family, if that exists.
pub fn nearest_instance_type(name: &str) -> Option<&'static str> {
    /// Each name with the set of its characters.
    static NAMES: LazyLock<Vec<(&str, u64)>> =
        LazyLock::new(|| table::rows(TABLE).map(|[name]| (name, characters(name))).collect());
    const MOST_SLIPS: u32 = 2;
    if siblings(name).next().is_some() {
        return text::nearest(name, siblings(name));
    }
    // A slip brings in at most one character and loses at most one. That rules out most names, and costs far less
    // than their edit distance.
    let own = characters(name);
    let is_close = |other: u64| (own & !other).count_ones().max((other & !own).count_ones()) <= MOST_SLIPS;
    text::nearest(name, NAMES.iter().filter(|&&(_, other)| is_close(other)).map(|&(name, _)| name))
}

/// A bit for each letter and digit, whatever its case.
fn characters(name: &str) -> u64 {
    name.chars().filter_map(|c| c.to_digit(36)).fold(0, |set, index| set | 1 << index)
}

/// Every legal name in order, with its facts if the table has them.
pub fn instance_types() -> impl Iterator<Item = (&'static str, Option<InstanceType>)> {
    table::rows(TABLE).map(|row: Row| (row[0], InstanceType::parse(row)))
}

/// The architecture of a type that exists. Without facts, its family may still tell.
pub fn architecture_of_type(name: &str) -> Option<Architecture> {
    match look_up(name)?.or_else(|| family_rows(name).find_map(InstanceType::parse)) {
        Some(facts) => facts.architecture,
        None => is_graviton(family_of(name)).then_some(Architecture::Arm64),
    }
}

/// The legal names in the family of `name`.
pub fn siblings(name: &str) -> impl Iterator<Item = &'static str> {
    family_rows(name).map(|[name, ..]| name)
}

/// Whether a type or a family has NVIDIA GPUs. The name tells, since the table has no facts on the older ones.
pub fn is_nvidia(name: &str) -> bool {
    let series = name.split(|c: char| c.is_ascii_digit()).next();
    matches!(series, Some("g" | "gr" | "p")) && family_of(name) != "g4ad" && siblings(name).next().is_some()
}

/// Whether a type or a family has Kepler GPUs, which NVIDIA's drivers dropped after the 470 series.
pub fn is_kepler(name: &str) -> bool {
    matches!(family_of(name), "g2" | "p2")
}

fn is_graviton(family: &str) -> bool {
    let generation = family.trim_start_matches(|c: char| !c.is_ascii_digit());
    family == "a1" || generation.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('g')
}

fn family_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(family, _)| family)
}

/// The outer `None` is for a name that is not legal.
fn look_up(name: &str) -> Option<Option<InstanceType>> {
    thread_local! {
        /// Several rules ask about each type, and a fleet uses few.
        static FOUND: RefCell<HashMap<&'static str, Option<InstanceType>>> = RefCell::default();
    }
    FOUND.with_borrow_mut(|found| {
        found.get(name).copied().or_else(|| {
            let row: Row = table::find(TABLE, name)?;
            Some(*found.entry(row[0]).or_insert(InstanceType::parse(row)))
        })
    })
}

fn family_rows(name: &str) -> impl Iterator<Item = Row> {
    let prefix = format!("{}.", family_of(name));
    table::rows(table::tail_from(TABLE, &prefix)).take_while(move |row: &Row| row[0].starts_with(&prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(name: &str) -> InstanceType {
        instance_type(name).unwrap()
    }

    #[test]
    fn the_search_finds_every_row() {
        for [name, architecture] in table::rows(TABLE) {
            assert!(is_instance_type(name));
            assert_eq!(instance_type(name).map(|facts| facts.name), (!architecture.is_empty()).then_some(name));
        }
    }

    #[test]
    fn facts_match_the_published_ones() {
        let gpu = facts("g4dn.xlarge");
        assert_eq!((gpu.vcpus, gpu.memory_mib, gpu.gpus, gpu.gpu_maker), (4, 16384, 1, Some("NVIDIA")));
        assert_eq!((gpu.family(), gpu.size(), gpu.local_storage_gb), ("g4dn", "xlarge", 125));
        assert_eq!(["t3.micro", "m5.large", "p5.48xlarge"].map(|name| facts(name).eni_pod_limit), [4, 29, 100]);
        assert_eq!(facts("m5.metal").hypervisor, Hypervisor::Metal);
        assert_eq!(facts("inf1.xlarge").accelerator, Some("Inferentia"));
        assert!(facts("t2.nano").is_burstable && !facts("t2.nano").supports_spot);
    }

    #[test]
    fn unknown_names_get_the_nearest() {
        for name in ["m5.lage", "M5.large", "m5large", "n5.lagre"] {
            assert!(nearest_instance_type(name).is_some_and(|near| near.ends_with("5.large")), "{name}");
        }
        for name in ["", ".", "#", "zzzz", "é\n\t"] {
            assert_eq!((is_instance_type(name), nearest_instance_type(name)), (false, None));
        }
    }

    #[test]
    fn architecture_follows_the_family_where_facts_lack() {
        let (arm, x86) = (Some(Architecture::Arm64), Some(Architecture::X86_64));
        assert_eq!(["m7g.large", "a1.large", "i3.metal"].map(architecture_of_type), [arm, arm, x86]);
        assert_eq!(["mac2.metal", "p6e-gb200.36xlarge", "m7g.lage"].map(architecture_of_type), [None; 3]);
    }
}

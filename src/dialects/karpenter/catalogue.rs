//! The labels that Karpenter's AWS provider gives each instance type.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use compact_str::{CompactString, ToCompactString};

use crate::aws::{self, Hypervisor, InstanceType};

pub const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub const OS: &str = "kubernetes.io/os";

/// A label whose value follows from the instance type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Type,
    Family,
    Category,
    Generation,
    Size,
    Flex,
    Arch,
    Cpu,
    Memory,
    CpuMaker,
    Hypervisor,
    LocalNvme,
    GpuName,
    GpuMaker,
    GpuCount,
    GpuMemory,
    AcceleratorName,
    AcceleratorMaker,
    AcceleratorCount,
}

/// In the order of [`Label`].
pub const LABELS: [(Label, &str); 19] = [
    (Label::Type, "node.kubernetes.io/instance-type"),
    (Label::Family, "karpenter.k8s.aws/instance-family"),
    (Label::Category, "karpenter.k8s.aws/instance-category"),
    (Label::Generation, "karpenter.k8s.aws/instance-generation"),
    (Label::Size, "karpenter.k8s.aws/instance-size"),
    (Label::Flex, "karpenter.k8s.aws/instance-capability-flex"),
    (Label::Arch, "kubernetes.io/arch"),
    (Label::Cpu, "karpenter.k8s.aws/instance-cpu"),
    (Label::Memory, "karpenter.k8s.aws/instance-memory"),
    (Label::CpuMaker, "karpenter.k8s.aws/instance-cpu-manufacturer"),
    (Label::Hypervisor, "karpenter.k8s.aws/instance-hypervisor"),
    (Label::LocalNvme, "karpenter.k8s.aws/instance-local-nvme"),
    (Label::GpuName, "karpenter.k8s.aws/instance-gpu-name"),
    (Label::GpuMaker, "karpenter.k8s.aws/instance-gpu-manufacturer"),
    (Label::GpuCount, "karpenter.k8s.aws/instance-gpu-count"),
    (Label::GpuMemory, "karpenter.k8s.aws/instance-gpu-memory"),
    (Label::AcceleratorName, "karpenter.k8s.aws/instance-accelerator-name"),
    (Label::AcceleratorMaker, "karpenter.k8s.aws/instance-accelerator-manufacturer"),
    (Label::AcceleratorCount, "karpenter.k8s.aws/instance-accelerator-count"),
];

impl Label {
    pub fn of(key: &str) -> Option<Self> {
        LABELS.iter().find(|(_, known)| *known == key).map(|(label, _)| *label)
    }

    pub fn key(self) -> &'static str {
        LABELS[self as usize].1
    }

    /// Whether its values are names, to which AWS adds, and not numbers.
    pub fn holds_names(self) -> bool {
        use Label::*;
        matches!(
            self,
            Type | Family
                | Category
                | Size
                | Flex
                | CpuMaker
                | Hypervisor
                | GpuMaker
                | AcceleratorName
                | AcceleratorMaker
        )
    }

    /// Whether the types of one family can differ in it.
    pub fn varies_with_size(self) -> bool {
        use Label::*;
        matches!(self, Size | Cpu | Memory | Hypervisor | LocalNvme | GpuCount | GpuMemory | AcceleratorCount)
    }

    /// Whether every type has it.
    pub fn is_universal(self) -> bool {
        self as usize <= Label::Hypervisor as usize
    }

    /// The values that the table's types have.
    pub fn values(self) -> &'static BTreeSet<&'static str> {
        static VALUES: [OnceLock<BTreeSet<&str>>; LABELS.len()] = [const { OnceLock::new() }; LABELS.len()];
        VALUES[self as usize].get_or_init(|| machines().iter().filter_map(|machine| machine.text(self)).collect())
    }
}

/// The values of a key to which no instance type can add.
pub fn closed_values(key: &str) -> Option<&'static [&'static str]> {
    match key {
        CAPACITY_TYPE => Some(&["on-demand", "spot", "reserved"]),
        OS => Some(&["linux", "windows"]),
        "kubernetes.io/arch" => Some(&["amd64", "arm64"]),
        "karpenter.k8s.aws/instance-tenancy" => Some(&["default", "dedicated"]),
        _ => None,
    }
}

#[derive(PartialEq)]
pub enum Value {
    Is(CompactString),
    Absent,
    /// Present, with a value that the table does not hold.
    Present,
    Unknown,
}

/// An instance type as Karpenter sees it.
pub struct Machine {
    pub name: &'static str,
    pub facts: Option<InstanceType>,
    /// Whether the table has facts for any type of its family.
    pub is_family_described: bool,
    /// In [`machines`].
    position: usize,
}

impl Machine {
    pub fn value(&self, label: Label) -> &'static Value {
        // A pool asks about few of the labels, so each is worked out on first use.
        static COLUMNS: [OnceLock<Vec<Value>>; LABELS.len()] = [const { OnceLock::new() }; LABELS.len()];
        let column = || machines().iter().map(|machine| machine.work_out(label)).collect();
        &COLUMNS[label as usize].get_or_init(column)[self.position]
    }

    fn work_out(&self, label: Label) -> Value {
        match (value_of_name(label, self.name), &self.facts) {
            (Some(text), _) => Value::Is(text.into()),
            (None, Some(facts)) => value_of_facts(label, facts),
            (None, None) if label == Label::Arch => {
                aws::architecture_of_type(self.name).map_or(Value::Unknown, |it| Value::Is(it.label().into()))
            }
            (None, None) => Value::Unknown,
        }
    }

    pub fn text(&self, label: Label) -> Option<&'static str> {
        match self.value(label) {
            Value::Is(text) => Some(text),
            _ => None,
        }
    }

    /// Whether a later generation of its category exists, so that its family will get no new sizes.
    pub fn is_superseded(&self) -> bool {
        let generation = |machine: &Self| machine.text(Label::Generation)?.parse::<u32>().ok();
        let mut category = machines().iter().filter(|other| other.text(Label::Category) == self.text(Label::Category));
        category.any(|other| generation(other) > generation(self))
    }
}

/// Every type in the table but the Macs, which Karpenter does not list.
pub fn machines() -> &'static [Machine] {
    static MACHINES: LazyLock<Vec<Machine>> = LazyLock::new(|| {
        let listed = aws::instance_types().filter(|(name, _)| !name.starts_with("mac"));
        let machine = |(position, (name, facts))| Machine { name, facts, is_family_described: false, position };
        let mut machines: Vec<Machine> = listed.enumerate().map(machine).collect();
        let family_of = |machine: &Machine| machine.name.split('.').next();
        for family in machines.chunk_by_mut(|a, b| family_of(a) == family_of(b)) {
            let is_described = family.iter().any(|machine| machine.facts.is_some());
            family.iter_mut().for_each(|machine| machine.is_family_described = is_described);
        }
        machines
    });
    &MACHINES
}

fn value_of_name(label: Label, name: &'static str) -> Option<&'static str> {
    let (family, size) = name.split_once('.')?;
    let (category, rest) = family.split_at_checked(family.find(|c: char| !c.is_ascii_lowercase())?)?;
    match label {
        Label::Type => Some(name),
        Label::Family => Some(family),
        Label::Category => Some(category),
        // In `u-6tb1`, the generation follows the memory.
        Label::Generation => match rest.strip_prefix('-') {
            Some(rest) => Some(rest.split_once("tb")?.1),
            None => rest.split(|c: char| !c.is_ascii_digit()).next(),
        },
        Label::Size => Some(size),
        Label::Flex => Some(if family.contains("-flex") { "true" } else { "false" }),
        _ => None,
    }
}

fn value_of_facts(label: Label, facts: &InstanceType) -> Value {
    let word = |text: &str| Value::Is(text.to_ascii_lowercase().replace(' ', "-").into());
    let number = |number: u32| Value::Is(number.to_compact_string());
    match label {
        Label::Arch => facts.architecture.map_or(Value::Unknown, |architecture| word(architecture.label())),
        Label::Cpu => number(facts.vcpus),
        Label::Memory => number(facts.memory_mib),
        Label::CpuMaker => word(facts.cpu_maker),
        Label::Hypervisor => word(match facts.hypervisor {
            Hypervisor::Nitro => "nitro",
            Hypervisor::Xen => "xen",
            Hypervisor::Metal => "",
        }),
        Label::LocalNvme if facts.local_storage_gb == 0 => Value::Absent,
        // Only some Xen types attach their disks by NVMe.
        Label::LocalNvme if facts.hypervisor != Hypervisor::Xen => number(facts.local_storage_gb),
        Label::GpuMaker => facts.gpu_maker.map_or(Value::Absent, word),
        Label::GpuCount if facts.gpus > 0 => number(facts.gpus),
        Label::GpuName | Label::GpuCount | Label::GpuMemory => {
            facts.gpu_maker.map_or(Value::Absent, |_| Value::Present)
        }
        Label::AcceleratorName => facts.accelerator.map_or(Value::Absent, word),
        Label::AcceleratorMaker => match facts.accelerator {
            Some(name) if name.starts_with("Qualcomm") => word("qualcomm"),
            other => other.map_or(Value::Absent, |_| word("aws")),
        },
        Label::AcceleratorCount => facts.accelerator.map_or(Value::Absent, |_| Value::Present),
        _ => Value::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_listed_in_order() {
        assert!(LABELS.iter().enumerate().all(|(index, (label, _))| *label as usize == index));
    }

    #[test]
    fn labels_follow_from_the_name_and_the_facts() {
        for (name, label, expected) in [
            ("u-6tb1.56xlarge", Label::Category, Some("u")),
            ("u-6tb1.56xlarge", Label::Generation, Some("1")),
            ("u7i-12tb.224xlarge", Label::Generation, Some("7")),
            ("im4gn.large", Label::Category, Some("im")),
            ("c7i-flex.large", Label::Flex, Some("true")),
            ("m5.metal", Label::Hypervisor, Some("")),
            ("g5g.xlarge", Label::GpuMaker, Some("nvidia")),
            ("inf2.xlarge", Label::AcceleratorName, Some("inferentia2")),
            ("m5d.large", Label::LocalNvme, Some("75")),
            ("m5.large", Label::LocalNvme, None),
        ] {
            let machine = machines().iter().find(|machine| machine.name == name).unwrap();
            assert_eq!(machine.text(label), expected, "{name} {label:?}");
        }
        assert!(!Label::Category.values().contains("mac"));
    }
}

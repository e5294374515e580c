//! The sizes and speeds that EBS allows.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::table;

const LIMITS: &str = include_str!("../../rules/data/ebs-limits.tsv");

/// The names that images give their root volume.
pub const ROOT_DEVICES: [&str; 2] = ["/dev/xvda", "/dev/sda1"];

#[derive(Clone)]
pub struct VolumeLimits {
    pub size: RangeInclusive<i64>,
    /// `None` if the type does not take the setting.
    pub iops: Option<RangeInclusive<i64>>,
    pub throughput: Option<RangeInclusive<i64>>,
    pub most_iops_per_gib: Option<i64>,
    pub least_iops_per_mib: Option<i64>,
    pub can_boot: bool,
    /// EC2 has no default for them.
    pub needs_iops: bool,
}

pub fn volume_types() -> Vec<&'static str> {
    table::rows(LIMITS).map(|[kind]| kind).collect()
}

pub fn volume_limits(kind: &str) -> Option<VolumeLimits> {
    static ALL: LazyLock<Vec<(&str, Option<VolumeLimits>)>> =
        LazyLock::new(|| table::rows(LIMITS).map(|row| (row[0], parse(row))).collect());
    ALL.iter().find(|(own, _)| *own == kind)?.1.clone()
}

fn parse([kind, size, iops, per_gib, throughput, per_mib, boots]: [&str; 7]) -> Option<VolumeLimits> {
    let range = |text: &str| {
        let (least, most) = text.split_once("..")?;
        Some(least.parse().ok()?..=most.parse().ok()?)
    };
    Some(VolumeLimits {
        size: range(size)?,
        iops: range(iops),
        throughput: range(throughput),
        most_iops_per_gib: per_gib.parse().ok(),
        least_iops_per_mib: per_mib.parse().ok(),
        can_boot: boots == "yes",
        needs_iops: matches!(kind, "io1" | "io2"),
    })
}

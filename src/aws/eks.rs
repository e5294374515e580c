//! The Kubernetes versions that EKS supports, its limits on managed groups, and the API of its Auto Mode.

use crate::table;
use crate::version::Version;

const SUPPORT: &str = include_str!("../../rules/data/eks-versions.tsv");

/// Of a label or a taint. Kubernetes counts only the part after the prefix; EKS counts it all.
pub const LONGEST_MANAGED_KEY: usize = 63;
pub const MOST_MANAGED_TYPES: usize = 20;
pub const MOST_MANAGED_TAINTS: usize = 50;

pub enum Support {
    Ended,
    Extended {
        until: &'static str,
    },
    /// Also a version that is newer than the table.
    Standard,
}

pub fn eks_support(version: Version) -> Support {
    let reaches = |[minor, ..]: &[&str; 3]| Version::parse(minor).is_some_and(|row| version.series() <= row.series());
    match table::rows(SUPPORT).find(reaches) {
        Some([_, "ended", _]) => Support::Ended,
        Some([_, "extended", until]) => Support::Extended { until },
        _ => Support::Standard,
    }
}

pub fn oldest_standard_version() -> &'static str {
    table::rows(SUPPORT).find(|[_, stage]| *stage == "standard").map_or("", |[minor, _]| minor)
}

pub fn newest_eks_version() -> &'static str {
    table::rows(SUPPORT).last().map_or("", |[minor]| minor)
}

/// The Kubernetes version and the date of an Amazon Linux release such as `1.31.4-20250116`.
pub fn amazon_linux_release(release: &str) -> Option<(Version, u32)> {
    let (version, date) = release.split_once('-').filter(|(_, date)| date.len() == 8 && date.starts_with("20"))?;
    Some((Version::parse(version)?, date.parse().ok()?))
}

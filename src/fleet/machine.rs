//! The size and price of one machine.

use super::Cloud;
use crate::{aws, table};

const GCE_TYPES: &str = include_str!("../../rules/data/gce-machine-types.tsv");
const HOURS_A_MONTH: f64 = 730.0;
const MIB_A_GIB: f64 = 1024.0;

#[derive(Clone, Copy, Default)]
pub struct Machine {
    pub vcpus: Option<f64>,
    pub memory_gib: Option<f64>,
    pub monthly_usd: Option<f64>,
}

impl Machine {
    pub fn of(cloud: Cloud, name: &str) -> Self {
        let (size, hourly_usd) = match cloud {
            Cloud::Aws => (ec2_size(name), aws::on_demand_price(name)),
            Cloud::Google => (gce_size(name), None),
            Cloud::Other => return Self::default(),
        };
        let (vcpus, memory_gib) = size.unzip();
        Self { vcpus, memory_gib, monthly_usd: hourly_usd.map(|price| price * HOURS_A_MONTH) }
    }
}

fn ec2_size(name: &str) -> Option<(f64, f64)> {
    let facts = aws::instance_type(name)?;
    Some((facts.vcpus.into(), f64::from(facts.memory_mib) / MIB_A_GIB))
}

fn gce_size(name: &str) -> Option<(f64, f64)> {
    let listed = table::find(GCE_TYPES, name).map(|[_, vcpus, memory]| (table::word(vcpus), table::word(memory)));
    listed.or_else(|| gce_custom_size(name))
}

/// A custom type is named `[SERIES-]custom-VCPUS-MIB[-ext]`.
fn gce_custom_size(name: &str) -> Option<(f64, f64)> {
    let (series, size) = name.strip_suffix("-ext").unwrap_or(name).split_once("custom-")?;
    let (vcpus, memory_mib) = size.split_once('-')?;
    let number = |text: &str| text.parse::<u32>().ok().filter(|&number| number > 0).map(f64::from);
    let vcpus = match (series, vcpus) {
        ("e2-", "micro" | "small" | "medium") => gce_size(&format!("e2-{vcpus}"))?.0,
        _ => number(vcpus)?,
    };
    Some((vcpus, number(memory_mib)? / MIB_A_GIB))
}

#[test]
fn gce_types_are_looked_up_or_computed() {
    assert!(table::rows(GCE_TYPES).all(|[name]| gce_size(name).is_some()));
    for name in ["n2-standard-4", "n2-custom-4-16384", "custom-4-16384", "n2d-custom-4-16384-ext"] {
        assert_eq!(gce_size(name), Some((4.0, 16.0)), "{name}");
    }
    assert_eq!(gce_size("e2-custom-small-3072"), Some((0.5, 3.0)));
    for name in ["", "n2-standard-5", "n2-custom-4", "custom-0-1024", "custom-inf-1024", "n2-custom-small-1024"] {
        assert_eq!(gce_size(name), None, "{name}");
    }
}

//! What AWS offers and refuses, for every dialect. Checks name a field by its key, so each dialect's spelling shows.

mod allocation;
mod architecture;
mod eks;
mod image;
mod instance_types;
mod prices;
mod tags;
#[cfg(test)]
pub mod testing;
mod volume;
mod zone;

pub use allocation::{Market, check_prioritized, check_spot_pools, check_strategy};
pub use architecture::Architecture;
pub use eks::{LONGEST_MANAGED_KEY, MOST_MANAGED_TAINTS, MOST_MANAGED_TYPES, Support};
pub use eks::{amazon_linux_release, eks_support, newest_eks_version, oldest_standard_version};
pub use image::{AL2_BOOTSTRAP_SCRIPT, AMAZON_LINUX_GIB, BOTTLEROCKET_DATA_GIB, LAST_AL2_MINOR, OsFamily, UBUNTU_GIB};
pub use image::{ami_type, architecture_of_image, is_ami, is_stock_ubuntu, os_of_parameter, relies_on_al2_bootstrap};
pub use image::{lacks_nvidia_driver, os_of_image};
pub use instance_types::{Hypervisor, InstanceType, architecture_of_type, instance_type, instance_types, siblings};
pub use instance_types::{is_instance_type, is_kepler, is_nvidia, nearest_instance_type};
pub use prices::{PRICE_BASIS, on_demand_price};
pub use tags::{CLUSTER_TAG, MOST_TAGS, fits_metadata, tag_key_fault, tag_value_fault};
pub use volume::{ROOT_DEVICES, VolumeLimits, volume_limits, volume_types};
pub use zone::{is_region, region_of_zone};

use crate::syntax::Field;
use crate::text::code;

/// In bytes, before Base64.
pub const MOST_USER_DATA: usize = 16_384;
/// Of the instance metadata service.
pub const HOP_LIMITS: std::ops::RangeInclusive<i64> = 1..=64;

/// A field's key for a message, or `otherwise` for a list item, which has none.
fn name_of(field: Field, otherwise: &str) -> String {
    if field.key().is_empty() { otherwise.to_owned() } else { code(field.key()) }
}

//! What AWS offers and refuses, for every dialect. Checks name a field by its key, so each dialect's spelling shows.

mod allocation;
mod architecture;
mod image;
mod instance_checks;
mod instance_types;
mod tags;
#[cfg(test)]
mod testing;
mod volume;
mod zone;

pub use allocation::{Market, check_prioritized, check_spot_pools, check_strategy};
pub use architecture::Architecture;
pub use image::{AL2_BOOTSTRAP_SCRIPT, AMAZON_LINUX_GIB, OsFamily, ami_type, architecture_of_image};
pub use instance_checks::{check_architectures, check_instance_type};
pub use instance_types::{Hypervisor, InstanceType, Lookup, architecture_of_type, instance_type, instance_types};
pub use tags::{check_tag_count, check_tags, tag_key_fault};
pub use volume::{Volume, VolumeDefaults, VolumeLimits, check_volume, volume_limits};
pub use zone::{is_region, region_of_zone};

use crate::syntax::Field;
use crate::text::code;

/// A field's key for a message, or `otherwise` for a list item, which has none.
fn name_of(field: Field, otherwise: &str) -> String {
    if field.key().is_empty() { otherwise.to_owned() } else { code(field.key()) }
}

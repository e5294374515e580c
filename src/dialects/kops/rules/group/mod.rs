//! What a group's machines are called, how many there are, where they run and how they are set up.

mod clouds;
mod containerd;
mod hooks;
mod labels;
mod machine_setup;
mod rolling_update;
mod shape;
mod tags;
mod taints;

use super::prelude::*;
use super::{Rule, rules};
use crate::dialects::kops::describe::REFUSED;

pub static RULES: &[Rule] = rules! { kops:
    "group-name-invalid" => Group(shape::name),
    "group-size" => Group(shape::size),
    "group-subnets" => Group(shape::subnets),
    "api-server-role" => Group(shape::api_server_role),
    "wrong-for-cloud" => Group(clouds::wrong_for_cloud),

    "taint-invalid" => Object(taints::malformed) as Shared,
    "all-workers-tainted" => Cluster(taints::all_workers_tainted),
    "cloud-label-reserved" => Object(labels::reserved),
    "tag-invalid" => Cluster(tags::invalid) as Shared,

    "rolling-update-invalid" => Object(rolling_update::invalid),
    "rolling-update-drains-everything" => Group(rolling_update::drains_everything),
    "surge-not-available" => Cluster(rolling_update::surge_not_available),
    "rolling-update-disabled" => Object(rolling_update::disabled),

    "hook-invalid" => Object(hooks::invalid),
    "hook-disabled-inverted" => Group(hooks::disabled_inverted),
    "role-matches-nothing" => Object(hooks::role_matches_nothing),
    "containerd-setting-moved" => Object(containerd::setting_moved),
    "containerd-version" => Object(containerd::version),
    "imds-unreachable-from-pods" => Cluster(machine_setup::imds_unreachable),
    "empty-string-refused" => Object(machine_setup::empty_string),
};

const UPDATE_FAILS: &str = "`kops update cluster` fails, which holds up every other change to the cluster";

fn is_group(object: &Object) -> bool {
    object.kind == Some(Kind::InstanceGroup)
}

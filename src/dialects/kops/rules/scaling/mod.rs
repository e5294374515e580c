//! How a group gets and loses machines: spot, warm pools, lifetimes, the cluster autoscaler and Karpenter.

mod autoscaler;
mod karpenter;
mod lifetime;
mod mixed_policy;
mod processes;
mod spot_options;
mod warm_pool;

use super::prelude::*;
use super::{Rule, rules};

pub static RULES: &[Rule] = rules! { kops:
    "spot-settings-without-spot" => Group(mixed_policy::without_spot),
    "spot-pools" => Group(mixed_policy::spot_pools),
    "allocation-strategy" => Group(mixed_policy::strategies),
    "mixed-policy-instances" => Group(mixed_policy::instances),
    "on-demand-base-above-max" => Group(mixed_policy::base_above_max),
    "spot-option-unusable" => Group(spot_options::unusable),

    "max-lifetime-too-short" => Group(lifetime::too_short),
    "max-lifetime-cleared" => Group(lifetime::cleared),
    "max-lifetime-on-control-plane" => Cluster(lifetime::on_control_plane),
    "capacity-rebalance-never-settles" => Group(lifetime::rebalance_never_settles),
    "suspended-process" => Group(processes::suspended),

    "warm-pool-conflict" => Group(warm_pool::conflict),
    "warm-pool-size" => Cluster(warm_pool::size),
    "warm-pool-hook-timeout" => Cluster(warm_pool::hook_timeout),

    "autoscaler-mixed-sizes" => Group(autoscaler::mixed_sizes),
    "autoscaler-zone-rebalance" => Group(autoscaler::zone_rebalance),
    "autoscaler-taint-hidden" => Group(autoscaler::taint_hidden),
    "autoscaler-priority-ignored" => Cluster(autoscaler::priority_ignored),
    "group-never-scales" => Group(autoscaler::never_scales),

    "unknown-manager" => Group(karpenter::unknown_manager),
    "karpenter-not-enabled" => Group(karpenter::not_enabled),
    "karpenter-group-refused" => Group(karpenter::refused),
    "karpenter-size" => Group(karpenter::size),
    "karpenter-field-ignored" => Group(karpenter::field_ignored),
    "karpenter-with-autoscaler" => Group(karpenter::with_autoscaler),
};

const AWS_REFUSES: &str = "kOps accepts it, and AWS then refuses to create or update the Auto Scaling group";
const UPDATE_STOPS: &str = "kOps stores the group, and then `kops update cluster` refuses to run";

/// Whether the group is known to be left to the cloud's own scaling groups.
fn has_cloud_manager(group: &Group) -> bool {
    let manager = group.spec.child("manager");
    manager.is_blank() || manager.str() == Some("CloudGroup")
}

fn is_asg(group: &Group, cx: &Context) -> bool {
    has_cloud_manager(group) && cx.is_asg(group)
}

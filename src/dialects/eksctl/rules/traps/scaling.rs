//! Sizes, Spot and the Cluster Autoscaler.

use super::LATE;

use crate::aws::{self, Market};
use crate::dialects::eksctl::rules::prelude::*;
use crate::kubernetes::{DISCOVERY_TAG, TEMPLATE_TAG};

const ON_DEMAND_SHARE: &str = "instancesDistribution.onDemandPercentageAboveBaseCapacity";

/// eksctl itself checks the order of a managed group's sizes.
pub fn self_managed_order(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let [min, desired, max] = ["minSize", "desiredCapacity", "maxSize"].map(|key| group.get(key));
    let Some(sizes) = group.sizes().filter(|sizes| sizes.min.min(sizes.desired).min(sizes.max) >= 0) else { return };
    if group.is_managed || (sizes.min <= sizes.desired && sizes.desired <= sizes.max) {
        return;
    }
    let (low, high) =
        if sizes.desired < sizes.min { (desired, min) } else { (max, if desired.is_set() { desired } else { min }) };
    let finding = if high.is_set() {
        Finding::error(low.span(), format!("`{}` is below `{}`", low.key(), high.key()))
            .related(high.span(), "the larger")
    } else {
        Finding::error(low.span(), format!("`maxSize` is below `minSize`, which is {} by default", sizes.min))
    };
    out.push(finding.note(LATE).help("write all three sizes, with `minSize` ≤ `desiredCapacity` ≤ `maxSize`"));
}

pub fn spot_settings_without_spot(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let mix = group.get("instancesDistribution");
    let settings = ["maxPrice", "spotAllocationStrategy", "spotInstancePools"].map(|key| mix.child(key));
    let Some(setting) = settings.into_iter().find(|setting| setting.is_set()) else { return };
    if !group.is_managed && group.get(ON_DEMAND_SHARE).is_absent() {
        out.push(
            Finding::warning(setting.key_span(), format!("`{}` is set, but the group uses no Spot", setting.key()))
                .note("`onDemandPercentageAboveBaseCapacity` is 100 by default, so every node is On-Demand")
                .help("set `onDemandPercentageAboveBaseCapacity`; 0 means all Spot"),
        );
    }
}

pub fn spot_rejected(group: &Group, _: &Cluster, out: &mut Vec<Finding>) {
    let mix = group.get("instancesDistribution");
    let (strategy, pools) = (mix.child("spotAllocationStrategy"), mix.child("spotInstancePools"));
    // eksctl itself refuses the other faults of these two fields.
    match strategy.str() {
        Some("diversified") => aws::check_strategy(Market::Spot, strategy, out),
        Some("price-capacity-optimized") if pools.int().is_some_and(|count| (1..=20).contains(&count)) => {
            aws::check_spot_pools(pools, strategy, out);
        }
        _ => {}
    }
    let switch = group.get(if group.is_managed { "spot" } else { ON_DEMAND_SHARE });
    let is_all_spot = if group.is_managed { switch.bool() == Some(true) } else { switch.int() == Some(0) };
    let Some(names) = group.types().filter(|_| is_all_spot && group.type_list().is_known_in_full()) else { return };
    if names.iter().all(|name| aws::instance_type(name).is_some_and(|facts| !facts.supports_spot)) {
        let names = text::some_of(names.into_iter().map(code).collect());
        out.push(
            Finding::warning(switch.span(), format!("AWS does not sell {names} as Spot"))
                .note("the group cannot launch a Spot node")
                .help("add a type that is sold as Spot, or use On-Demand"),
        );
    }
}

pub fn from_zero_untagged(group: &Group, cluster: &Cluster, out: &mut Vec<Finding>) {
    let maps = [group.get("tags"), cluster.get("metadata.tags")];
    let has_tag = |key: &str| maps.iter().any(|tags| tags.child(key).is_set());
    let is_autoscaled = group.is_on("iam.withAddonPolicies.autoScaler") == Some(true) || has_tag(DISCOVERY_TAG);
    let can_be_empty = group.sizes().is_some_and(|sizes| sizes.min == 0 && sizes.max > 0);
    if group.is_managed || !is_autoscaled || !can_be_empty || group.is_on("propagateASGTags") != Some(false) {
        return;
    }
    let taints = group.get("taints");
    let labels = group.get("labels").entries().map(|label| ("label", label.key(), label.key_span()));
    let listed =
        taints.items().map(|taint| taint.child("key")).filter_map(|key| Some(("taint", key.text()?, key.span())));
    let mapped = taints.entries().map(|taint| ("taint", taint.key(), taint.key_span()));
    // eksctl sets its own labels, which `--dry-run` writes out.
    let mut untagged = labels.chain(listed).chain(mapped).filter(|(kind, key, _)| {
        let tag = format!("{TEMPLATE_TAG}/{kind}/{key}");
        !key.starts_with("alpha.eksctl.io/") && maps.iter().all(|tags| tags.child(&tag).is_absent())
    });
    let Some((kind, key, span)) = untagged.next() else { return };
    // Whoever has tagged some labels has probably picked those that pods select.
    let is_selective = maps.iter().flat_map(|tags| tags.entries()).any(|tag| tag.key().starts_with(TEMPLATE_TAG));
    let severity = if is_selective { Severity::Advice } else { Severity::Warning };
    let value = if kind == "taint" { "`VALUE:EFFECT`" } else { "the label's value" };
    let finding = Finding::new(
        severity,
        span,
        format!("the Cluster Autoscaler cannot see this {kind} while the group is empty"),
    )
    .note("with no node to look at, the autoscaler relies on the group's tags, and misjudges which pods would fit")
    .help(format!("add the tag `{TEMPLATE_TAG}/{kind}/{}`, set to {value}", text::one_line(key)));
    out.push(untagged.fold(finding, |finding, (kind, _, span)| finding.related(span, format!("nor this {kind}"))));
}

//! `spec.mixedInstancesPolicy`: its strategies, and its split between on-demand and spot instances.

use super::{AWS_REFUSES, UPDATE_STOPS, is_asg};
use crate::aws::{self, Market};
use crate::dialects::kops::rules::prelude::*;

const MOST_TYPES: usize = 40;

/// The spot strategies that kOps lets through, and in which releases.
const SPOT_STRATEGIES: [(&str, &str); 7] = [
    ("price-capacity-optimized", "1.25.3.."),
    ("capacity-optimized", "1.16.."),
    ("capacity-optimized-prioritized", "1.23.."),
    ("lowest-price", "1.14.."),
    ("diversified", "1.14.."),
    ("LowestPrice", "1.12..1.14"),
    ("Diversified", "1.12..1.14"),
];

pub fn without_spot(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !group.policy.is_set() || !is_asg(group, cx) {
        return;
    }
    let [share, base] = ["onDemandAboveBase", "onDemandBase"].map(|key| group.policy.child(key));
    if share.int().is_some_and(|share| (0..100).contains(&share)) {
        let fills_group = base.int().is_some_and(|base| base > 0 && Some(base) == group.max_size());
        if fills_group && group.role == Some(Role::Node) {
            out.push(
                Finding::warning(
                    base.span(),
                    "`onDemandBase` fills the group, which leaves no room for spot instances",
                )
                .related(share.span(), "this percentage applies only to instances beyond `onDemandBase`")
                .note("every instance is on-demand, at the full price")
                .help("lower `onDemandBase` or raise `maxSize`"),
            );
        }
        return;
    }
    let settings = [
        group.spec.child("maxPrice"),
        group.policy.child("spotAllocationStrategy"),
        group.policy.child("spotInstancePools"),
    ];
    let is_given = |field: &Field| field.text().is_some() || field.int().is_some_and(|count| count > 0);
    let Some(setting) = settings.into_iter().find(is_given) else { return };
    // A misspelt or misplaced share is reported as an unknown field.
    let mut keys = group.policy.entries().chain(group.spec.entries()).map(Field::key);
    let message = format!("{} has no effect, since the group runs no spot instances", code(setting.key()));
    let finding = if share.int() == Some(100) {
        Finding::advice(setting.span(), message).related(share.span(), "100% on-demand")
    } else if share.is_absent() && !keys.any(|key| key != share.key() && key.to_lowercase().contains("abovebase")) {
        Finding::warning(setting.span(), message).related(group.policy.key_span(), "this has no `onDemandAboveBase`")
    } else {
        return;
    };
    out.push(
        finding
            .note("a mixed policy is all on-demand, at the full price, unless `onDemandAboveBase` is below 100")
            .help("for spot instances, set `mixedInstancesPolicy.onDemandAboveBase: 0`"),
    );
}

pub fn spot_pools(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let pools = group.policy.child("spotInstancePools");
    if pools.is_set() && is_asg(group, cx) {
        aws::check_spot_pools(pools, group.policy.child("spotAllocationStrategy"), out);
    }
}

pub fn strategies(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if group.policy.is_set() && cx.may_be_aws() {
        spot_strategy(group, cx, out);
        on_demand_strategy(group, cx, out);
    }
}

fn spot_strategy(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let strategy = group.policy.child("spotAllocationStrategy");
    let Some(name) = strategy.str() else { return };
    let kops = cx.kops();
    let known = SPOT_STRATEGIES.iter().filter(|(_, releases)| kops.is_in(releases)).map(|&(name, _)| name);
    if SPOT_STRATEGIES.iter().any(|&(own, releases)| own == name && kops.is_in(releases)) {
        if name == "diversified" && is_asg(group, cx) {
            aws::check_strategy(Market::Spot, strategy, out);
        }
        return;
    }
    let usable: Vec<_> = known.filter(|known| !known.eq_ignore_ascii_case("diversified")).collect();
    let finding = if Market::Spot.strategies().contains(&name) {
        Finding::error(strategy.span(), format!("kOps {kops} does not know the strategy {}", code(name)))
            .help(format!("use a newer kOps, or {}", text::list(usable.into_iter().map(code), "or")))
    } else {
        Finding::error(strategy.span(), format!("{} is not a spot allocation strategy", code(name)))
            .help(text::suggest(name, &usable))
    };
    out.push(finding.note("kOps refuses the group"));
}

fn on_demand_strategy(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let strategy = group.policy.child("onDemandAllocationStrategy");
    let Some(name) = strategy.text().filter(|&name| name != "prioritized" && is_asg(group, cx)) else { return };
    let is_default = name == "lowest-price" && !group.policy.child("instanceRequirements").is_absent();
    if !is_direct(cx) || cx.kops().is_in("1.36..") {
        aws::check_strategy(Market::OnDemand, strategy, out);
    } else if !is_default {
        let allowed = Market::OnDemand.strategies();
        out.push(
            Finding::warning(strategy.span(), format!("kOps {} never sends `onDemandAllocationStrategy`", cx.kops()))
                .note("the group keeps AWS's default strategy, and every plan shows this field as a change")
                .help(if allowed.contains(&name) {
                    "use kOps 1.36 or later, or remove it and put the cheapest types first".to_owned()
                } else {
                    format!("remove it; AWS knows only {}", text::list(allowed.iter().copied().map(code), "and"))
                }),
        );
    }
}

pub fn instances(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !group.policy.is_set() || !is_asg(group, cx) {
        return;
    }
    let [types, requirements] = ["instances", "instanceRequirements"].map(|key| group.policy.child(key));
    let count = types.items().count();
    let is_counted = types.is_blank() || (count > 0 && types.items().all(Field::is_set));
    if count > 0 && requirements.is_set() && is_direct(cx) && cx.kops().is_in("1.24..") {
        out.push(
            Finding::error(requirements.key_span(), "a policy cannot have both `instances` and `instanceRequirements`")
                .related(types.key_span(), "the types are listed here")
                .note(AWS_REFUSES)
                .help("keep one of the two"),
        );
    } else if count > MOST_TYPES && is_counted {
        out.push(
            Finding::error(types.key_span(), format!("`instances` lists {count} types, and AWS allows {MOST_TYPES}"))
                .note(AWS_REFUSES)
                .help("shorten the list, or split the group"),
        );
    } else if count < 2 && is_counted && cx.kops().is_in("1.12..1.18") {
        out.push(
            Finding::error(types.key_span(), format!("kOps {} needs two or more types in `instances`", cx.kops()))
                .note("kOps refuses the group")
                .help("list another type, or use kOps 1.18 or later"),
        );
    }
}

pub fn base_above_max(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let field = group.policy.child("onDemandBase");
    let Some(base) = field.int().filter(|&base| base > 0 && cx.may_be_aws()) else { return };
    let max_size = group.spec.child("maxSize");
    let has_no_default = group.is_karpenter() && max_size.is_absent() && cx.kops().is_in("1.36..");
    let Some(max) = group.max_size().or(has_no_default.then_some(0)).filter(|&max| base > max) else { return };
    let label = if max_size.is_set() {
        "the most instances".to_owned()
    } else {
        format!("`maxSize` is not set, so it defaults to {max}")
    };
    out.push(
        Finding::error(field.span(), format!("`onDemandBase` is {base}, but `maxSize` is {max}"))
            .related(max_size.span(), label)
            .note(UPDATE_STOPS)
            .help("lower `onDemandBase` or raise `maxSize`"),
    );
}

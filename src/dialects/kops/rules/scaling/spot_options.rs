//! The options of a spot request, which kOps offers and an Auto Scaling group cannot use.

use super::is_asg;
use crate::dialects::kops::rules::prelude::*;

pub fn unusable(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let [behavior, duration, price] =
        ["instanceInterruptionBehavior", "spotDurationInMinutes", "maxPrice"].map(|key| group.spec.child(key));
    // Other values are refused by kOps itself.
    let options = [
        matches!(behavior.str(), Some("terminate" | "stop" | "hibernate")).then_some(behavior),
        matches!(duration.int(), Some(60 | 120 | 180 | 240 | 300 | 360)).then_some(duration),
    ];
    for option in options.into_iter().flatten().filter(|_| is_asg(group, cx) && cx.kops().is_in("1.19..")) {
        let key = code(option.key());
        let finding = if group.policy.is_set() || price.is_blank() {
            let reason = if group.policy.is_set() { "with a mixed instances policy" } else { "without `maxPrice`" };
            Finding::warning(option.span(), format!("{key} has no effect {reason}")).note(if is_direct(cx) {
                "kOps never finds it in the launch template, so every update marks all the nodes `NeedsUpdate`"
            } else {
                "kOps writes it only into a launch template that has a spot price"
            })
        } else if group.policy.is_absent() && price.text().is_some() && option.str() != Some("terminate") {
            Finding::error(option.span(), format!("an Auto Scaling group cannot use this {key}"))
                .related(price.span(), "this makes the launch template a spot request")
                .note("Auto Scaling takes only one-time spot requests that have no duration and end by terminating")
        } else {
            continue;
        };
        out.push(finding.help(format!("remove {key}")));
    }
}

//! What AKS asks of a pool that runs its own pods, such as CoreDNS.

use super::pool;
use super::sizes::PODS_PER_NODE;
use crate::dialects::terraform::rules::prelude::*;
use crate::group::Setting;

const FEWEST_PODS: i64 = 30;

pub fn unfit(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    let mode = pool::set_to(resource, "mode", "System");
    if mode.is_none() && !group.is_inline() {
        return;
    }
    let kinds = [pool::spot(resource), pool::set_to(resource, "os_type", "Windows")];
    let of_kind = kinds.into_iter().flatten().next().map(|kind| {
        Finding::error(kind.span(), format!("a system pool cannot be a {} pool", kind.str().unwrap_or_default()))
            .help("set `mode = \"User\"`, and keep a regular Linux pool for the system's pods")
    });
    out.extend(of_kind.or_else(|| too_few_pods(resource)).map(|finding| {
        let finding = mode.into_iter().fold(finding, |finding, mode| finding.related(mode.span(), "a system pool"));
        finding.note("the plan passes, and AKS refuses the pool")
    }));
}

fn too_few_pods(pool: &Resource) -> Option<Finding> {
    let nodes =
        pool::applied_count(pool, if pool::autoscaling(pool)?.value { "max_count" } else { "node_count" }).nonzero();
    let pods = pool::applied_count(pool, "max_pods");
    let Setting { value: pods, span, .. } = pods.get().filter(|pods| PODS_PER_NODE.contains(&pods.value))?;
    let nodes = nodes.get()?;
    let room = pods.saturating_mul(nodes.value);
    (1..FEWEST_PODS).contains(&room).then(|| {
        Finding::error(*span, format!("this system pool has room for {room} pods, and AKS needs {FEWEST_PODS}"))
            .related(nodes.span, "the number of nodes")
            .help(format!("raise `{}`, or set `max_pods` to {FEWEST_PODS} or more", nodes.key))
    })
}

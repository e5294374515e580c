//! Taints that keep a node from joining, or the cluster's DNS from running.

use std::collections::HashMap;

use super::{REFUSED, is_group};
use crate::dialects::kops::describe::NEVER_JOINS;
use crate::dialects::kops::rules::prelude::*;
use crate::kubernetes::Taint;

pub fn malformed(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let paths =
        if is_group(object) { ["taints", "kubelet.taints"] } else { ["kubelet.taints", "masterKubelet.taints"] };
    let spec = object.spec();
    for path in paths {
        let is_validated = || path == "taints" && cx.kops().is_in("1.22.4..");
        let mut seen: HashMap<(&str, &str), Field> = HashMap::new();
        for item in spec.get(path).items() {
            let Some(written) = item.str() else { continue };
            let (finding, kops_sees_it) = match Taint::parse(written) {
                Err(fault) => (fault.at(item.span()), has_extra_separator(written)),
                Ok(taint) => {
                    let Some(earlier) = seen.insert((taint.key, taint.effect), item) else { continue };
                    let is_identical = earlier.str() == Some(written);
                    // Where it does not refuse them, kOps merges identical entries.
                    if is_identical && !is_validated() {
                        continue;
                    }
                    let message = format!("a second taint has the key {} and the same effect", code(taint.key));
                    let finding = Finding::error(item.span(), message).related(earlier.span(), "the first");
                    (finding.help("remove one of them"), is_identical)
                }
            };
            if kops_sees_it && is_validated() {
                out.push(finding.note(REFUSED));
            } else if Role::of(object) != Some(Role::Bastion) {
                out.push(finding.note(NEVER_JOINS));
            }
        }
    }
}

fn has_extra_separator(taint: &str) -> bool {
    taint.split_once(':').is_some_and(|(pair, effect)| effect.contains(':') || pair.matches('=').count() > 1)
}

pub fn all_workers_tainted(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let workers = cluster.groups.iter().filter(|group| group.role == Some(Role::Node) && group.max_size() != Some(0));
    let Some(taints) = workers.map(repelling_taint).collect::<Option<Vec<_>>>() else { return };
    let Some((first, others)) = taints.split_first() else { return };
    if !cluster.has_all_groups()
        || !cluster.spec.get("kubeDNS.tolerations").is_blank()
        || cluster.spec.get("karpenter.enabled").bool_or(false) != Some(false)
    {
        return;
    }
    let finding =
        Finding::warning(first.span(), "every worker group has a taint that the cluster's DNS pods do not tolerate")
            .note("its pods stay pending, so the cluster never validates and rolling updates stop")
            .help("keep one group untainted, or set `kubeDNS.tolerations` on the Cluster");
    out.push(others.iter().take(3).fold(finding, |finding, other| finding.related(other.span(), "tainted too")));
}

/// The add-ons tolerate `CriticalAddonsOnly`, and the agent that a start-up taint waits for removes it.
fn repelling_taint<'a>(group: &Group<'a>) -> Option<Field<'a>> {
    group.spec.child("taints").items().find(|item| {
        item.str().and_then(|text| Taint::parse(text).ok()).is_some_and(|taint| {
            let is_temporary = ["not-ready", "startup"].iter().any(|mark| taint.key.contains(mark));
            taint.effect != "PreferNoSchedule" && taint.key != "CriticalAddonsOnly" && !is_temporary
        })
    })
}

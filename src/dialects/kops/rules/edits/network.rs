//! Edits to the network under a running cluster.

use super::{acceptable_for, changed, revisions};
use crate::dialects::kops::model::{AddressRange, LAST_DERIVED_RANGE, cidr, overlap};
use crate::dialects::kops::rules::prelude::*;

pub fn cni_switched(edit: &ClusterEdit, _: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = revisions(edit) else { return };
    let providers = before.network_provider().zip(after.network_provider());
    let Some((old, new)) = providers.filter(|(old, new)| old.name != new.name) else { return };
    let disruptive = "plan for downtime and delete the old provider by hand, or move the workloads to a new cluster";
    let (severity, note, help) = match (old.name, new.name) {
        ("kubenet", _) => (
            Severity::Advice,
            "kOps supports leaving kubenet; each node switches when it is replaced",
            "roll the whole cluster right after the update",
        ),
        ("cni" | "external", _) | (_, "cni" | "external") => (
            Severity::Warning,
            "the old plugin stays installed, and clashes with the new one unless they are the same",
            disruptive,
        ),
        _ => (
            Severity::Error,
            "kOps leaves the old provider running, and pods on old and new nodes usually cannot reach each other",
            disruptive,
        ),
    };
    let message = format!("this edit switches the network provider from `{}` to `{}`", old.name, new.name);
    let finding =
        Finding::new(severity, new.field.key_span(), message).related(old.field.key_span(), "the old provider");
    out.push(acceptable_for(finding.note(note).help(help), after, edit.kept.iter().map(|group| group.after)));
}

pub fn range_changed(edit: &ClusterEdit, cx: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = revisions(edit) else { return };
    let has_pod_range = [before, after]
        .iter()
        .all(|cluster| !cluster.pods_use_vpc_addresses() && !cluster.spec.get("networking.amazonvpc").is_unknown());
    let pods = before.pod_range().zip(after.pod_range()).filter(|_| has_pod_range);
    // A cluster keeps the default of the release that created it, so writing that out is no change.
    let original = before.service_range(LAST_DERIVED_RANGE).map(|range| range.net);
    let services = before.service_range(cx.kops()).zip(after.service_range(cx.kops()));
    let services = services.filter(|(_, new)| Some(new.net) != original);
    let mut moves: Vec<(&str, AddressRange, AddressRange)> = [("pod", pods), ("Service", services)]
        .into_iter()
        .filter_map(|(users, ranges)| {
            ranges.filter(|(old, new)| old.net != new.net).map(|(old, new)| (users, old, new))
        })
        .collect();
    // Both ranges may follow from one field.
    moves.dedup_by_key(|(_, _, new)| new.field.span());
    for (users, old, new) in moves {
        let (severity, verb, note) = if new.net.contains(&old.net) {
            (
                Severity::Warning,
                "widens",
                "addresses in use stay valid, but what is already running keeps the old range",
            )
        } else {
            (
                Severity::Error,
                if old.net.contains(&new.net) { "narrows" } else { "moves" },
                "kOps accepts it, but nodes and Services keep their addresses, so routing and DNS break",
            )
        };
        let finding = Finding::new(
            severity,
            new.field.span(),
            format!("this edit {verb} the {users} range from {} to {}", old.net, new.net),
        );
        let finding = if old.field.is_set() { finding.related(old.field.span(), "the old value") } else { finding };
        out.push(finding.note(note).help("keep the range; another one needs a new cluster"));
    }
}

pub fn immutable_field(edit: &ClusterEdit, cx: &Context, out: &mut Vec<Finding>) {
    let Some((before, after)) = revisions(edit) else { return };
    if let Some((old, new)) = difference(before.spec, after.spec, "cloudProvider") {
        return out.push(
            changed(Severity::Error, old, new, "a cluster cannot move to another cloud")
                .note("the machines and the etcd volumes stay in the old cloud, where kOps no longer looks")
                .help("create a new cluster, and move the workloads"),
        );
    }
    if after.cloud() != Some("aws") {
        return;
    }
    let refused = |owner: &str, (old, new): (Field, Field)| {
        let note = if is_direct(cx) {
            "AWS does not allow this to change after creation, so `kops update cluster` fails until the edit is undone"
        } else {
            "AWS does not allow this to change after creation, so Terraform plans to replace it and what depends on it"
        };
        changed(Severity::Error, old, new, format!("`{}` of {owner} cannot change", new.key())).note(note)
    };
    // The subnets follow the VPC, and are not reported again.
    if let Some(fields) = ["networkID", "networkCIDR"].iter().find_map(|key| difference(before.spec, after.spec, key)) {
        let help = "keep the VPC; for more addresses, add `additionalNetworkCIDRs` and new subnets";
        return out.push(refused("an existing cluster", fields).help(help));
    }
    for new in after.subnets() {
        let Some(name) = new.child("name").text() else { continue };
        let Some(old) = before.subnet(name) else {
            out.extend(collision(new, before, after));
            continue;
        };
        let Some(fields) = ["cidr", "zone", "ipv6CIDR"].iter().find_map(|key| difference(old, new, key)) else {
            continue;
        };
        let finding = if old.child("id").text() == new.child("id").text() {
            refused(&format!("the existing subnet {}", code(name)), fields)
        } else {
            changed(
                Severity::Warning,
                old.child("id"),
                new.child("id"),
                format!("{} now names another subnet", code(name)),
            )
            .note("every group and load balancer that uses the name moves in one update")
        };
        out.push(finding.help("add a subnet with a new name and a free range, then move the groups to it"));
    }
}

/// A value that both revisions give, and give differently. Filling in a value is no change.
fn difference<'a>(before: Field<'a>, after: Field<'a>, key: &str) -> Option<(Field<'a>, Field<'a>)> {
    let (old, new) = (before.child(key), after.child(key));
    let differs = match key {
        "cidr" | "networkCIDR" => cidr(old)? != cidr(new)?,
        // It may be an index into the VPC's block, such as `/64#1`, which cannot be compared with a CIDR.
        "ipv6CIDR" if !(old.text()?.starts_with('/') && new.text()?.starts_with('/')) => cidr(old)? != cidr(new)?,
        _ => old.text()? != new.text()?,
    };
    differs.then_some((old, new))
}

/// A new subnet that kOps would create over the range of one that the edit drops.
fn collision(new: Field, before: &Cluster, after: &Cluster) -> Option<Finding> {
    let range = cidr(new.child("cidr")).filter(|_| new.child("id").is_blank())?;
    let is_dropped = |name: &str| after.spec.child("subnets").lacks_item_named(name);
    let old = before.subnets().find(|old| {
        cidr(old.child("cidr")).is_some_and(|old| overlap(old, range))
            && old.child("name").text().is_some_and(is_dropped)
    })?;
    Some(
        changed(Severity::Error, old.child("name"), new.child("name"), "a subnet cannot be renamed")
            .note("a new name is a new subnet, which AWS refuses while the old one holds the range")
            .help("keep the old name, or give the new subnet a free range"),
    )
}

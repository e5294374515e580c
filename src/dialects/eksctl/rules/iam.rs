//! The ways of giving permissions that exclude each other, and the entries that have none.

use super::prelude::*;
use super::{REFUSED, is_in_use};

const ADDON_SOURCES: [&str; 4] = ["serviceAccountRoleARN", "attachPolicyARNs", "attachPolicy", "wellKnownPolicies"];
const ASSOCIATION_SOURCES: [&str; 4] = ["roleARN", "permissionPolicyARNs", "permissionPolicy", "wellKnownPolicies"];
const ACCOUNT_SOURCES: [&str; 4] = ["attachPolicyARNs", "attachPolicy", "wellKnownPolicies", "attachRoleARN"];

/// The field if it is in use. A block of switches is represented by the first that is on.
fn in_use<'a>(holder: Field<'a>, key: &str) -> Option<Field<'a>> {
    let field = holder.child(key);
    match key {
        "wellKnownPolicies" | "withAddonPolicies" => field.entries().find(|switch| switch.bool() == Some(true)),
        _ => Some(field).filter(is_in_use),
    }
}

fn first_in_use<'a>(holder: Field<'a>, keys: &[&str]) -> Option<Field<'a>> {
    keys.iter().find_map(|key| in_use(holder, key))
}

fn associations<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    let holders = cluster.get("addons").items().chain([cluster.get("iam")]);
    holders.flat_map(|holder| holder.child("podIdentityAssociations").items())
}

pub fn conflict(cluster: &Cluster, out: &mut Vec<Finding>) {
    let mut report = |one: Option<Field>, other: Option<Field>, help: &str| {
        let Some((one, other)) = one.zip(other) else { return };
        let message = format!("{} cannot be used with {}", code(other.key()), code(one.key()));
        out.push(
            Finding::error(other.key_span(), message).related(one.key_span(), "set here").note(REFUSED).help(help),
        );
    };
    let on_the_role = "put the permissions on the existing role, or let eksctl create the role";
    for group in &cluster.groups {
        let iam = group.get("iam");
        let existing =
            in_use(iam, "instanceRoleARN").or(in_use(iam, "instanceProfileARN").filter(|_| !group.is_managed));
        let of_new_role = [
            "instanceRoleName",
            "attachPolicy",
            "attachPolicyARNs",
            "instanceRolePermissionsBoundary",
            "withAddonPolicies",
        ];
        report(existing, first_in_use(iam, &of_new_role), on_the_role);
        let help = "pods cannot reach the node's role: give them an IAM role of their own, or remove `disablePodIMDS`";
        report(in_use(group.field, "disablePodIMDS"), in_use(iam, "withAddonPolicies"), help);
    }
    for addon in cluster.get("addons").items() {
        let keys = ["useDefaultPodIdentityAssociations", "podIdentityAssociations"].into_iter().chain(ADDON_SOURCES);
        let mut sources = keys.filter_map(|key| in_use(addon, key));
        report(sources.next(), sources.next(), "give the addon its permissions in one way");
        for association in addon.child("podIdentityAssociations").items() {
            let help = "set `useDefaultPodIdentityAssociations` on the addon instead";
            report(Some(addon.child("podIdentityAssociations")), in_use(association, "wellKnownPolicies"), help);
        }
    }
    for association in associations(cluster) {
        report(in_use(association, "roleARN"), first_in_use(association, &ASSOCIATION_SOURCES[1..]), on_the_role);
    }
}

pub fn missing(cluster: &Cluster, out: &mut Vec<Finding>) {
    let accounts = cluster.get("iam.serviceAccounts").items().map(|entry| (entry, "service account", ACCOUNT_SOURCES));
    let associations = associations(cluster).map(|entry| (entry, "association", ASSOCIATION_SOURCES));
    for (entry, noun, keys) in accounts.chain(associations) {
        let is_off = |key: &&str| {
            let field = entry.child(key);
            let are_off =
                || field.is_known_in_full() && field.entries().all(|switch| switch.bool_or(false) == Some(false));
            if *key == "wellKnownPolicies" { are_off() } else { field.is_blank() }
        };
        if entry.is_set() && keys.iter().all(is_off) {
            out.push(
                Finding::error(entry.span(), format!("this {noun} has neither a role nor a policy"))
                    .note(REFUSED)
                    .help(format!("add {}", text::list(keys.map(code), "or"))),
            );
        }
    }
}

//! The changes that eksctl can see: writing out a default is none, and nor is a key that it drops.

use crate::impact::{self, Change, Shown};
use crate::schema::{Shape, Type};
use crate::syntax::{Field, Value};

/// The defaults that are not empty, false or 0, and do not depend on other fields.
const DEFAULTS: &[(&str, &str)] = &[
    ("accessConfig.authenticationMode", "API_AND_CONFIG_MAP"),
    ("accessConfig.bootstrapClusterCreatorAdminPermissions", "true"),
    ("disableIMDSv1", "true"),
    ("iam.vpcResourceControllerPolicy", "true"),
    ("instancesDistribution.onDemandPercentageAboveBaseCapacity", "100"),
    ("kubernetesNetworkConfig.ipFamily", "IPv4"),
    ("securityGroups.withLocal", "true"),
    ("securityGroups.withShared", "true"),
    ("volumeIOPS", "3000"),
    ("volumeSize", "80"),
    ("volumeThroughput", "125"),
    ("volumeType", "gp3"),
    ("vpc.cidr", "192.168.0.0/16"),
    ("vpc.clusterEndpoints.publicAccess", "true"),
    ("vpc.manageSharedNodeSecurityGroupRules", "true"),
    ("vpc.nat.gateway", "Single"),
    ("vpc.publicAccessCIDRs", "[0.0.0.0/0]"),
];

/// The lists whose order matters.
const SEQUENCES: &[&str] = &["preBootstrapCommands", "instanceTypes"];

pub fn changes<'a>(before: Field<'a>, after: Field<'a>, shape: Option<&Shape>) -> Vec<Change<'a>> {
    let mut changes = impact::changes(before, after);
    changes.retain(|change| {
        shape.and_then(|shape| is_fixed_field(shape, &change.path)).is_some_and(|f| is_real(change, f))
    });
    changes
}

/// Whether the path ends at a field of the table, and not at a key of the user's. `None` when eksctl drops it.
fn is_fixed_field(shape: &Shape, path: &[&str]) -> Option<bool> {
    match path.split_first() {
        Some((key, rest)) if shape.value_type == Type::Object => is_fixed_field(shape.child(key)?, rest),
        rest => Some(rest.is_none()),
    }
}

/// Whether the change is more than another way to write the same.
fn is_real(change: &Change, has_default: bool) -> bool {
    let Change { before, after, .. } = *change;
    let path = change.path.join(".");
    let is_default = |field: Field| match DEFAULTS.iter().find(|(own, _)| *own == path) {
        _ if field.is_blank() => true,
        Some((_, default)) => matches!(Shown::of(field), Shown::Text(text) if text.eq_ignore_ascii_case(default)),
        None => field.bool() == Some(false) || field.int() == Some(0),
    };
    let is_scalar = |field: Field| field.node().is_some_and(|node| !node.is_collection());
    let is_requoted = is_scalar(before)
        && is_scalar(after)
        && Shown::of(before) != Shown::Hidden
        && Shown::of(before) == Shown::of(after);
    let is_set = change.path.last().is_some_and(|key| !SEQUENCES.contains(key));
    !(is_requoted
        || (has_default && is_default(before) && is_default(after))
        || (is_set && has_same_items(before, after)))
}

fn has_same_items(before: Field, after: Field) -> bool {
    let sorted = |list: Field| {
        list.node().filter(|node| matches!(node.value, Value::List(_)))?;
        let mut items = list.items().map(|item| item.str().map(str::to_owned)).collect::<Option<Vec<_>>>()?;
        items.sort_unstable();
        Some(items)
    };
    sorted(before).is_some_and(|items| Some(items) == sorted(after))
}

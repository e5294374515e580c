//! The keys and types of a ClusterConfig, and what is left of a tree once they have been compared.

use std::sync::LazyLock;

use crate::schema::{Mask, Mismatch, Problem, Shape};
use crate::syntax::{Field, Node};

pub const TABLE: &str = include_str!("../../../rules/data/eksctl-fields.tsv");

static KINDS: LazyLock<Shape> = LazyLock::new(|| Shape::parse(TABLE));
static LENIENT: LazyLock<Shape> =
    LazyLock::new(|| Shape::parse(include_str!("../../../rules/data/eksctl-fields-lenient.tsv")));

pub fn config() -> Option<&'static Shape> {
    KINDS.child("ClusterConfig")
}

pub fn group(is_managed: bool) -> Option<&'static Shape> {
    config()?.child(if is_managed { "managedNodeGroups" } else { "nodeGroups" })?.element()
}

/// The field that an unknown key equals when case is ignored.
pub fn recased(mismatch: &Mismatch) -> Option<&'static str> {
    names(mismatch.shape).find(|name| name.eq_ignore_ascii_case(&mismatch.key))
}

fn names(shape: &'static Shape) -> impl Iterator<Item = &'static str> {
    shape.children().iter().map(|child| child.name)
}

/// The tree that rules see, and its mismatches. What has a finding already is unknown there, so it gets no second one.
pub fn decode(written: &mut Node) -> (Node, Vec<Mismatch>) {
    let mut mismatches = config().map(|shape| shape.decode(written)).unwrap_or_default();
    mismatches.retain(|mismatch| mismatch.problem != Problem::ReleaseBound || is_removed(mismatch.shape));
    let mut mask = Mask::default();
    for (shape, node) in lenient_places(Field::new(written)) {
        for entry in node.entries() {
            let name = names(shape).find(|name| name.eq_ignore_ascii_case(&entry.key) && *name != entry.key);
            mask.renamed.extend(name.map(|name| (entry.key_span, name)));
        }
        mismatches.extend(shape.compare(&mask.apply(node)));
    }
    for mismatch in &mismatches {
        if mismatch.problem == Problem::UnknownKey {
            mask.renamed.extend(mismatch.meant_key());
        }
        mask.unknown.insert(mismatch.value.span);
    }
    (mask.apply(written), mismatches)
}

fn is_removed(shape: &Shape) -> bool {
    shape.releases.end().is_some()
}

/// The values that have a decoder of their own, which ignores the case of keys.
fn lenient_places(root: Field<'_>) -> Vec<(&'static Shape, &Node)> {
    let subnets = ["vpc.subnets.public", "vpc.subnets.private"].into_iter().flat_map(|path| root.get(path).entries());
    let taints = root.child("nodeGroups").items().flat_map(|group| group.child("taints").items());
    let places = (subnets.map(|subnet| ("Subnet", subnet)))
        .chain(taints.map(|taint| ("Taint", taint)))
        .chain(root.child("identityProviders").items().map(|provider| ("IdentityProvider", provider)));
    places.filter_map(|(kind, field)| LENIENT.child(kind).zip(field.node())).collect()
}

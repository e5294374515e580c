//! Which groups Spotinst runs in place of an Auto Scaling group.

use super::context::Context;
use super::model::{Group, Role};
use crate::syntax::Field;

pub const LABEL_PREFIX: &str = "spotinst.io/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Elastigroup,
    Ocean,
    /// The feature flags were not given, and the manifests show signs of Spotinst.
    Presumed,
}

/// Only the feature flags decide. Without them, a sign of Spotinst makes Auto Scaling rules hold back.
pub fn product(group: &Group, cx: &Context) -> Option<Product> {
    if !cx.tool.knows_feature_flags() {
        return has_sign(group, cx).then_some(Product::Presumed);
    }
    let is_on = |flag| cx.tool.feature_flag(flag) == Some(true);
    if !is_on("Spotinst") || (is_on("SpotinstHybrid") && !is_selected(group)) {
        return None;
    }
    let is_ocean = is_on("SpotinstOcean") && group.role == Some(Role::Node);
    Some(if is_ocean { Product::Ocean } else { Product::Elastigroup })
}

pub fn labels(labels: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    labels.entries().filter(|label| label.key().starts_with(LABEL_PREFIX))
}

/// Go's `strconv.ParseBool`.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "TRUE" | "true" | "True" => Some(true),
        "0" | "f" | "F" | "FALSE" | "false" | "False" => Some(false),
        _ => None,
    }
}

fn is_selected(group: &Group) -> bool {
    let label = ["spotinst.io/hybrid", "spotinst.io/managed"]
        .iter()
        .find_map(|key| group.labels().child(key).str());
    label.and_then(parse_bool) == Some(true)
}

fn has_sign(group: &Group, cx: &Context) -> bool {
    let cloud_config = cx.cluster.spec.child("cloudConfig");
    labels(group.labels()).next().is_some()
        || ["spotinstProduct", "spotinstOrientation"]
            .iter()
            .any(|key| cloud_config.child(key).is_set())
        || cx
            .cluster
            .object
            .is_some_and(|object| labels(object.field().get("metadata.labels")).next().is_some())
}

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
        return (group.has_spotinst_label || cx.cluster.has_spotinst_sign).then_some(Product::Presumed);
    }
    let is_on = |flag| cx.tool.feature_flag(flag) == Some(true);
    if !is_on("Spotinst") || (is_on("SpotinstHybrid") && !selector(group).is_some_and(is_true)) {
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

/// The label by which a group of a hybrid cluster opts in or out.
pub fn selector<'a>(group: &Group<'a>) -> Option<Field<'a>> {
    let labels = ["spotinst.io/hybrid", "spotinst.io/managed"].map(|key| group.labels().child(key));
    labels.into_iter().find(|label| label.is_set())
}

/// The label that makes the group the Ocean's default, if it is true.
pub fn default_mark<'a>(group: &Group<'a>) -> Option<Field<'a>> {
    Some(group.labels().child("spotinst.io/ocean-default-launchspec")).filter(|label| is_true(*label))
}

fn is_true(label: Field) -> bool {
    label.str().and_then(parse_bool) == Some(true)
}

//! The fields of each kOps kind.

use std::sync::LazyLock;

use crate::schema::Shape;
use crate::table;

static V1ALPHA2: LazyLock<Shape> = LazyLock::new(|| Shape::parse(include_str!("../../../rules/data/kops-fields.tsv")));

#[cfg(test)]
pub fn kinds() -> &'static Shape {
    &V1ALPHA2
}

static V1ALPHA3: LazyLock<Shape> =
    LazyLock::new(|| Shape::parse(include_str!("../../../rules/data/kops-fields-v1alpha3.tsv")));

pub fn shape_of(kind: &str) -> Option<&'static Shape> {
    V1ALPHA2.child(kind)
}

/// The fields that an object of this API version is written with.
pub fn layout_of(kind: &str, api_version: &str) -> Option<&'static Shape> {
    match api_version {
        "v1alpha2" => shape_of(kind),
        "v1alpha3" => V1ALPHA3.child(kind),
        _ => None,
    }
}

/// A v1alpha3 path, the v1alpha2 path of the same field, and how its value converts.
pub fn v1alpha3_rows() -> impl Iterator<Item = [&'static str; 3]> {
    table::rows(include_str!("../../../rules/data/kops-v1alpha3-names.tsv"))
}

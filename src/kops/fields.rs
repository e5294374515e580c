//! The fields of each kOps kind.

use std::sync::LazyLock;

use crate::schema::Shape;
use crate::table;

static V1ALPHA2: LazyLock<Shape> = LazyLock::new(|| Shape::parse(include_str!("../../rules/data/kops-fields.tsv")));

#[cfg(test)]
pub fn kinds() -> &'static Shape {
    &V1ALPHA2
}

pub fn shape_of(kind: &str) -> Option<&'static Shape> {
    V1ALPHA2.child(kind)
}

/// Pairs of a v1alpha3 path and the v1alpha2 path of the same field, where the two differ.
pub fn v1alpha3_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = table::rows(include_str!("../../rules/data/kops-v1alpha3-names.tsv"));
    rows.map(|[new, old]| (new, old)).filter(|(new, old)| !old.is_empty() && new != old)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_hangs_directly_under_its_parent() {
        fn check(parent: &Shape) {
            for child in &parent.children {
                let step = &child.path[parent.path.len()..];
                assert!(step == "[]" || step == "{}" || step.trim_start_matches('.') == child.name, "{}", child.path);
                check(child);
            }
        }
        check(&V1ALPHA2);
        assert_eq!(V1ALPHA2.children.len(), 3);
    }
}

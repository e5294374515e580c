//! Merges the schemas of many releases into one row for each field.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{FieldType, Fields, Release, stable_tags};
use crate::git::Repository;

/// Reads each release from `oldest` on. The fields that the default branch adds count as those of the next minor
/// release; what it removes or changes does not count yet.
pub fn read(
    repository: &mut Repository,
    oldest: Release,
    fields_at: impl Fn(&mut Repository, &str) -> Result<Fields>,
) -> Result<Vec<(Release, Fields)>> {
    let tags = stable_tags(repository.tags()?, oldest);
    let mut read_one = |revision: &str| fields_at(repository, revision).with_context(|| format!("reading {revision}"));
    let mut schemas = Vec::new();
    for (release, tag) in tags {
        schemas.push((release, read_one(&tag)?));
    }
    let (Release(major, minor, _), released) = schemas.last().cloned().context("the clone has no release tags")?;
    let mut next = read_one("HEAD")?;
    next.extend(released);
    schemas.push((Release(major, minor + 1, 0), next));
    Ok(schemas)
}

/// Names the releases that [`read`] found.
pub fn coverage(schemas: &[(Release, Fields)]) -> String {
    match schemas {
        [(oldest, _), .., (next, _)] => format!("Releases from {oldest} on; {next} stands for the default branch."),
        _ => String::new(),
    }
}

/// `schemas` must be in ascending order of release.
pub fn rows(schemas: &[(Release, Fields)]) -> Vec<Vec<String>> {
    let mut newest_types = BTreeMap::new();
    for (_, schema) in schemas {
        newest_types.extend(schema.iter().map(|(path, field_type)| (path, *field_type)));
    }
    newest_types.into_iter().map(|(path, newest)| row(schemas, path, newest)).collect()
}

fn row(schemas: &[(Release, Fields)], path: &str, newest: FieldType) -> Vec<String> {
    let presence = schemas.iter().map(|(release, schema)| (*release, schema.contains_key(path)));
    let older = schemas
        .iter()
        .filter_map(|(_, schema)| schema.get(path).copied())
        .filter(|older| !newest.covers(*older))
        .reduce(|widest, next| if widest.covers(next) { widest } else { next });
    let mut row = vec![path.to_owned(), newest.to_string(), ranges(presence)];
    row.extend(older.map(|older| older.to_string()));
    row
}

/// Half-open ranges, with no bound where a range reaches the first or the last release.
fn ranges(presence: impl Iterator<Item = (Release, bool)>) -> String {
    let mut ranges = Vec::new();
    let mut start = None;
    for (index, (release, present)) in presence.enumerate() {
        if present {
            start.get_or_insert(if index == 0 { String::new() } else { release.to_string() });
        } else if let Some(start) = start.take() {
            ranges.push(format!("{start}..{release}"));
        }
    }
    ranges.extend(start.filter(|start| !start.is_empty()).map(|start| format!("{start}..")));
    ranges.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The row of a field that has these types in 1.0.0, 1.1.0 and so on; `-` is absence.
    fn row_after(go_types: &str) -> String {
        let schema = |go_type| Fields::from_iter(FieldType::of_go_leaf(go_type).map(|found| ("K.a".to_owned(), found)));
        let releases = (0..).map(|minor| Release(1, minor, 0));
        let schemas: Vec<_> = releases.zip(go_types.split(' ').map(schema)).collect();
        rows(&schemas)[0][1..].join("|")
    }

    #[test]
    fn records_additions_removals_and_backports() {
        assert_eq!(row_after("bool bool"), "bool|");
        assert_eq!(row_after("- bool"), "bool|1.1.0..");
        assert_eq!(row_after("bool -"), "bool|..1.1.0");
        assert_eq!(row_after("- bool - bool"), "bool|1.1.0..1.2.0 1.3.0..");
    }

    #[test]
    fn gives_an_older_type_only_if_it_accepted_more() {
        assert_eq!(row_after("int32 int64"), "int64|");
        assert_eq!(row_after("float32 resource.Quantity"), "quantity|");
        assert_eq!(row_after("int64 int32 int16"), "int16||int64");
        assert_eq!(row_after("string metav1.Duration"), "duration||string");
    }
}

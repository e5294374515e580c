//! What the generators of field tables share.

mod field_type;
pub mod history;
pub mod json_schema;
mod release;

use std::collections::BTreeMap;

pub use field_type::FieldType;
pub use release::{Release, stable_tags};

/// The type at each path, in one release.
pub type Fields = BTreeMap<String, FieldType>;

pub const COLUMNS: &str = "\
Columns: path, type, releases, older type (optional).
In a path, [] is a list's element and {} a map's value.
Releases are half-open ranges, or empty for every release examined.
An older type is given where an earlier release accepted values that the type rejects.";

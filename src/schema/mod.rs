//! Field tables: which keys a kind has, their types, and the releases that know them.

pub mod constraint;
mod explain;
mod mask;
mod walk;

use std::sync::OnceLock;

pub use explain::{misplaced_key, requoting, respelling, wrong_type};
pub use mask::Mask;
pub use walk::{Mismatch, Problem};

use crate::syntax::KeyHash;
use crate::table;
use crate::version::Releases;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Object,
    List,
    Map,
    String,
    Bool,
    Int { min: i64, max: i64 },
    Float,
    Duration,
    Quantity,
    IntOrString,
    Time,
    Any,
}

impl Type {
    fn parse(name: &str) -> Self {
        let int = |min: i64, max: i64| Self::Int { min, max };
        match name {
            "object" => Self::Object,
            "list" => Self::List,
            "map" => Self::Map,
            "string" | "bytes" => Self::String,
            "bool" => Self::Bool,
            "uint8" => int(0, u8::MAX.into()),
            "int16" => int(i16::MIN.into(), i16::MAX.into()),
            "int32" => int(i32::MIN.into(), i32::MAX.into()),
            "uint32" => int(0, u32::MAX.into()),
            "int64" => int(i64::MIN, i64::MAX),
            "float" => Self::Float,
            "duration" => Self::Duration,
            "quantity" => Self::Quantity,
            "int-or-string" => Self::IntOrString,
            "time" => Self::Time,
            "any" => Self::Any,
            _ => panic!("a field table has the unknown type `{name}`"),
        }
    }
}

/// One row of a field table.
#[derive(Debug)]
pub struct Shape {
    /// Such as `InstanceGroup.spec.volumes[].size`, where `[]` is a list's item and `{}` a map's value.
    pub path: &'static str,
    /// The last key of the path; empty for a list's item or a map's value.
    pub name: &'static str,
    pub value_type: Type,
    /// A laxer type that earlier releases had.
    pub older_type: Option<Type>,
    pub releases: Releases,
    /// The table after this row.
    rest: &'static str,
    /// Read on first use, since a run needs few of a table's thousands of rows.
    children: OnceLock<Children>,
}

#[derive(Debug, Default)]
struct Children {
    shapes: Vec<Shape>,
    /// Of their names. A search reads these alone, which lie close together.
    hashes: Vec<KeyHash>,
}

impl Shape {
    /// Takes a table of `path, type, releases, older type` rows, sorted by path, with a row for each parent.
    /// The result's children are the kinds.
    pub fn parse(table: &'static str) -> Self {
        Self::of_row(["", "object", "", ""], "", table)
    }

    fn of_row([path, value_type, releases, older]: [&'static str; 4], name: &'static str, rest: &'static str) -> Self {
        Self {
            path,
            name,
            value_type: Type::parse(value_type),
            older_type: (!older.is_empty()).then(|| Type::parse(older)),
            releases: Releases(releases),
            rest,
            children: OnceLock::new(),
        }
    }

    fn below(&self) -> &Children {
        self.children.get_or_init(|| self.read_children())
    }

    fn read_children(&self) -> Children {
        let mut children = Children::default();
        let mut table = self.rest;
        // In sorted rows, those that start with this path follow it.
        while let Some((row, rest)) = table::lines(table).next().filter(|(row, _)| row.starts_with(self.path)) {
            table = rest;
            let [path] = table::columns(row);
            let step = &path[self.path.len()..];
            let key = if self.path.is_empty() { Some(step) } else { step.strip_prefix('.') };
            let name = match key.map(|key| (key, memchr::memchr3(b'.', b'[', b'{', key.as_bytes()))) {
                Some((key, None)) => key,
                Some((key, Some(end))) => {
                    table = table::tail_after(rest, &path[..=path.len() - key.len() + end]);
                    continue;
                }
                None if matches!(step, "[]" | "{}") => "",
                None => continue,
            };
            children.hashes.push(KeyHash::of(name));
            children.shapes.push(Self::of_row(table::columns(row), name, rest));
        }
        children
    }

    pub fn children(&self) -> &[Shape] {
        &self.below().shapes
    }

    pub fn child(&self, name: &str) -> Option<&Shape> {
        let (Children { shapes, hashes }, wanted) = (self.below(), KeyHash::of(name));
        (0..hashes.len()).find(|&at| hashes[at] == wanted && shapes[at].name == name).map(|at| &shapes[at])
    }

    /// The shape of a list's items or of a map's values.
    pub fn element(&self) -> Option<&Shape> {
        self.child("")
    }

    /// The path as users write it, without the kind.
    pub fn field_path(&self) -> &'static str {
        self.path.split_once('.').map_or("", |(_, path)| path).trim_end_matches(['[', ']', '{', '}'])
    }

    /// Collects every field called `name` below this one, ignoring case.
    fn find_named<'a>(&'a self, name: &str, found: &mut Vec<&'a Shape>) {
        for child in self.children() {
            if child.name.eq_ignore_ascii_case(name) {
                found.push(child);
            }
            child.find_named(name, found);
        }
    }
}

#[test]
fn every_row_of_every_table_is_reached() {
    fn count(shape: &Shape) -> usize {
        shape.children().iter().map(|child| 1 + count(child)).sum()
    }
    let names = "eksctl-fields eksctl-fields-lenient karpenter-fields karpenter-fields-v1beta1 kops-fields \
                 kops-fields-v1alpha3 kubernetes-metadata terraform-fields";
    for name in names.split(' ') {
        let text = std::fs::read_to_string(format!("{}/rules/data/{name}.tsv", env!("CARGO_MANIFEST_DIR")));
        let text: &'static str = text.unwrap().leak();
        assert_eq!(count(&Shape::parse(text)), table::rows::<1>(text).count(), "{name}");
    }
}

//! Field tables: which keys a kind has, their types, and the releases that know them.

pub mod constraint;
mod explain;
mod mask;
mod walk;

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
    pub children: Vec<Shape>,
    /// Of the children's names. A search reads these alone, which lie close together.
    hashes: Vec<KeyHash>,
}

impl Shape {
    /// Reads a table of `path, type, releases, older type` rows, sorted by path.
    /// The result's children are the kinds.
    pub fn parse(table: &'static str) -> Self {
        let mut root = Self::of_row(["", "object", "", ""]);
        table::rows(table).for_each(|row| root.adopt(Self::of_row(row)));
        root
    }

    fn of_row([path, value_type, releases, older_type]: [&'static str; 4]) -> Self {
        Self {
            path,
            name: match path.bytes().rposition(|byte| matches!(byte, b'.' | b']' | b'}')) {
                Some(before) => &path[before + 1..],
                None => path,
            },
            value_type: Type::parse(value_type),
            older_type: (!older_type.is_empty()).then(|| Type::parse(older_type)),
            releases: Releases(releases),
            children: Vec::new(),
            hashes: Vec::new(),
        }
    }

    fn adopt(&mut self, shape: Self) {
        // In sorted rows, a parent is among the last few siblings: those that share its first letters.
        let depth = self.path.len() + 1;
        let initial = |path: &'static str| path.as_bytes().get(depth);
        let is_parent = |other: &&mut Self| {
            matches!(shape.path.as_bytes().get(other.path.len()), Some(b'.' | b'[' | b'{'))
                && shape.path.starts_with(other.path)
        };
        let mut recent = self.children.iter_mut().rev().take_while(|other| initial(other.path) == initial(shape.path));
        match recent.find(is_parent) {
            Some(parent) => parent.adopt(shape),
            None => {
                self.hashes.push(KeyHash::of(shape.name));
                self.children.push(shape);
            }
        }
    }

    pub fn child(&self, name: &str) -> Option<&Shape> {
        let wanted = KeyHash::of(name);
        let mut children = self.hashes.iter().zip(&self.children);
        children.find(|&(&hash, child)| hash == wanted && child.name == name).map(|(_, child)| child)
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
        for child in &self.children {
            if child.name.eq_ignore_ascii_case(name) {
                found.push(child);
            }
            child.find_named(name, found);
        }
    }
}

//! The types that the tables name.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Object,
    List,
    Map,
    String,
    Bool,
    Int { bits: u8 },
    Uint { bits: u8 },
    Float,
    Duration,
    Quantity,
    IntOrString,
    Time,
    Bytes,
    Any,
}

impl FieldType {
    /// Go's own types, and those whose custom decoder makes their declaration irrelevant.
    pub fn of_go_leaf(name: &str) -> Option<Self> {
        Some(match name {
            "string" | "types.UID" => Self::String,
            "bool" => Self::Bool,
            "int8" => Self::Int { bits: 8 },
            "int16" => Self::Int { bits: 16 },
            "int32" => Self::Int { bits: 32 },
            "int64" | "int" => Self::Int { bits: 64 },
            "uint8" => Self::Uint { bits: 8 },
            "uint16" => Self::Uint { bits: 16 },
            "uint32" => Self::Uint { bits: 32 },
            "uint64" | "uint" => Self::Uint { bits: 64 },
            "float32" | "float64" => Self::Float,
            "[]byte" => Self::Bytes,
            "metav1.Duration" => Self::Duration,
            "metav1.Time" => Self::Time,
            "resource.Quantity" => Self::Quantity,
            "intstr.IntOrString" => Self::IntOrString,
            "metav1.Fields" | "metav1.FieldsV1" => Self::Any,
            _ => return None,
        })
    }

    /// Whether every value of `other` is also a value of this type.
    pub fn covers(self, other: Self) -> bool {
        use FieldType::*;
        match (self, other) {
            (Int { bits }, Int { bits: other }) | (Uint { bits }, Uint { bits: other }) => bits >= other,
            (Int { bits }, Uint { bits: other }) => bits > other,
            (IntOrString, Int { bits }) => bits <= 32,
            (Any, _)
            | (Float | Quantity, Int { .. } | Uint { .. } | Float)
            | (String | IntOrString, String | Duration | Time | Bytes) => true,
            _ => self == other,
        }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Int { bits } => return write!(formatter, "int{bits}"),
            Self::Uint { bits } => return write!(formatter, "uint{bits}"),
            Self::Object => "object",
            Self::List => "list",
            Self::Map => "map",
            Self::String => "string",
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Duration => "duration",
            Self::Quantity => "quantity",
            Self::IntOrString => "int-or-string",
            Self::Time => "time",
            Self::Bytes => "bytes",
            Self::Any => "any",
        })
    }
}

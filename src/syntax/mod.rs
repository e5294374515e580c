//! Parsers, and the one tree that they all produce.

mod field;
pub mod placeholder;
mod tree;
pub mod units;
pub mod yaml;

pub use field::Field;
pub use tree::{Entry, Node, Style, Value};

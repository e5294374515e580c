//! Parsers, and the one tree that they all produce.

mod error;
pub mod family;
mod field;
pub mod gotemplate;
pub mod hcl;
pub mod placeholder;
pub mod secret;
mod tree;
pub mod units;
pub mod yaml;

pub use error::SyntaxError;
pub use field::Field;
pub use tree::{Digest, Entry, KeyHash, Node, Style, Value};

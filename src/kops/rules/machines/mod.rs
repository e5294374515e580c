//! Placeholder.

use super::Rule;

pub static RULES: &[Rule] = &[];

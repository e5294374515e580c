//! What eksctl accepts, but fails later or does not do what was meant.

use super::{Rule, rules};

pub static RULES: &[Rule] = rules! {};

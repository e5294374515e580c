//! What the API server admits, and Karpenter then cannot use.

use super::{Rule, rules};

pub const RULES: &[Rule] = rules! {};

//! What the difference between two plans does to each group.

use super::plan::Plan;
use crate::impact::Impact;
use crate::lint::Finding;
use crate::source::Sources;

/// `after` was evaluated against `before`. Either is empty when the root module is new or gone.
pub fn compare(_before: &Plan, _after: &Plan, _sources: &Sources) -> (Vec<Impact>, Vec<Finding>) {
    (Vec::new(), Vec::new())
}
pub static PAGES: &[crate::lint::Page] = &[];

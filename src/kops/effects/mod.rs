//! What an edit does to each group's nodes.

use super::context::Context;
use super::edit::ClusterEdit;
use crate::impact::Impact;

pub fn impacts(edit: &ClusterEdit, cx: &Context) -> Vec<Impact> {
    let _ = (edit, cx);
    Vec::new()
}

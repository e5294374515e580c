//! What the providers make of a configuration: which changes count, and what references yield.

mod attributes;
mod choices;
mod default_tags;
mod defaults;
mod difference;
mod names;
mod pools;
mod schema;

use std::rc::Rc;
use std::sync::LazyLock;

pub use attributes::{attribute, moves_version};
pub use choices::wrong_values;
pub use default_tags::{ALL_TAGS, with_default_tags};
pub use defaults::{DEFAULT_INSTANCE_TYPE, FIRST_WITH_AL2023, SERVICE_RANGE};
pub use difference::changes;
pub use names::{Guess, unknown_names};
pub use pools::is_reimage;
pub use schema::{Consequence, Schema, consequence};

use super::resource::Resource;
use super::value::Value;
use crate::schema::Shape;

/// The arguments and blocks of the resources that iglint knows.
pub static FIELDS: LazyLock<Shape> =
    LazyLock::new(|| Shape::parse(include_str!("../../../../rules/data/terraform-fields.tsv")));

pub const LAUNCH_TEMPLATE: &str = "aws_launch_template";

/// The attributes by which a block can name a launch template, in pairs.
const TEMPLATE_KEYS: [[&str; 2]; 2] = [["id", "name"], ["launch_template_id", "launch_template_name"]];

/// The launch template of this configuration that `block` names.
pub fn template_in(block: &Value) -> Option<Rc<Resource>> {
    let named = |key: &&str| block.get(key)?.source().filter(|source| source.kind == LAUNCH_TEMPLATE).cloned();
    TEMPLATE_KEYS.as_flattened().iter().find_map(named)
}

/// The items of a list, or else the value itself: JSON and the EKS module may write a single block bare.
pub fn each(value: &Value) -> Vec<Value> {
    value.items().map_or_else(|| vec![value.clone()], |items| items.iter().map(|item| value.part(item)).collect())
}

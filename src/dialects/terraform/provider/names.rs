//! Arguments and blocks that a resource does not have.

use super::{FIELDS, each};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::value::Value;
use crate::schema::{Shape, Type};
use crate::source::Span;
use crate::text;

/// What Terraform itself reads in any resource.
const META: [&str; 7] = ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];

/// What the JSON syntax allows in any block.
const JSON_KEYS: [&str; 2] = ["//", "dynamic"];

pub struct UnknownName {
    pub name: String,
    /// The dotted path of the block that holds it, with a dot at the end; empty at the top.
    pub holder: String,
    pub span: Span,
    pub guess: Option<Guess>,
}

pub enum Guess {
    /// The name that was meant.
    Misspelt(&'static str),
    /// The block, directly inside this one, that has such an argument.
    BelongsIn(&'static str),
}

/// Only for a resource that is written out: the model of the EKS module passes on keys that the module drops.
pub fn unknown_names(resource: &Resource) -> Vec<UnknownName> {
    let mut found = Vec::new();
    // Most resources are of other kinds, and need not load the table.
    if let Some(shape) =
        super::schema::Schema::of(&resource.kind).is_modelled().then(|| FIELDS.child(&resource.kind)).flatten()
    {
        visit(&resource.config, shape, "", &mut found);
    }
    found
}

fn block_of(shape: &Shape) -> Option<&Shape> {
    Some(shape.element().unwrap_or(shape)).filter(|block| block.value_type == Type::Object)
}

fn visit(block: &Value, shape: &'static Shape, holder: &str, found: &mut Vec<UnknownName>) {
    let meta: &[&str] = if holder.is_empty() { &META } else { &[] };
    for (name, value) in block.entries().into_iter().flatten() {
        let name = name.as_str();
        if let Some(known) = shape.child(name) {
            if let Some(inner) = block_of(known) {
                each(value).iter().for_each(|item| visit(item, inner, &format!("{holder}{name}."), found));
            }
        } else if !meta.contains(&name) && !JSON_KEYS.contains(&name) {
            let names = shape.children().iter().map(|child| child.name).chain(meta.iter().copied());
            let home = || {
                shape.children().iter().find(|child| block_of(child).is_some_and(|inner| inner.child(name).is_some()))
            };
            let guess =
                text::nearest(name, names).map(Guess::Misspelt).or_else(|| Some(Guess::BelongsIn(home()?.name)));
            let span = value.site.unwrap_or(value.span);
            found.push(UnknownName { name: name.to_owned(), holder: holder.to_owned(), span, guess });
        }
    }
}

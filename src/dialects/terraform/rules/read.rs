//! Answers that rules need about resources, given only when they are certain.

use std::rc::Rc;

use super::prelude::*;
pub use crate::dialects::terraform::provider::LAUNCH_TEMPLATE as TEMPLATE;
use crate::dialects::terraform::value::Kind;
use crate::group::Setting;
use crate::source::Span;
use crate::syntax::Field;

pub const CONFIGURATION: &str = "aws_launch_configuration";
pub const CLUSTER: &str = "aws_eks_cluster";
pub const OVERRIDES: &str = "mixed_instances_policy.launch_template.override";
const MIXED_TEMPLATE: &str = "mixed_instances_policy.launch_template.launch_template_specification";

/// A value that is certainly not blank. An unresolved variable may be null; a resource's attribute is not.
pub fn given(resource: &Resource, path: &str) -> Option<Value> {
    resource.get(path).filter(is_given)
}

pub fn is_given(value: &Value) -> bool {
    match value.symbol() {
        Some(symbol) => symbol.attribute_of.is_some() || symbol.operation() == "concatenate",
        None => !value.is_blank(),
    }
}

/// Whether a value is certainly absent or blank.
pub fn lacks(resource: &Resource, path: &str) -> bool {
    resource.get(path).is_none_or(|value| value.is_blank())
}

/// A whole number that may be shown in a message.
pub fn count(resource: &Resource, path: &str) -> Option<Setting<i64>> {
    let value = resource.get(path).filter(|value| !value.is_sensitive)?;
    Some(Setting::at(value.span, value.as_int()?))
}

/// The paths of the minimum, the desired and the maximum size of a group on AWS.
pub fn size_paths(group: &Group) -> [&'static str; 3] {
    match group.is_managed() {
        true => ["scaling_config.min_size", "scaling_config.desired_size", "scaling_config.max_size"],
        false => ["min_size", "desired_capacity", "max_size"],
    }
}

/// The key or block header that holds a value.
pub fn key_span(value: &Value) -> Span {
    value.site.unwrap_or(value.span)
}

/// The blocks of one kind; none when they cannot be listed.
pub fn blocks(resource: &Resource, path: &str) -> Vec<Value> {
    resource.get(path).map_or_else(Vec::new, |value| match value.kind() {
        Kind::Map(_) => vec![value],
        _ => value.items().unwrap_or_default().to_vec(),
    })
}

/// Follows a dotted path, entering the first of each list of blocks.
pub fn nested<'a>(field: Field<'a>, path: &str) -> Field<'a> {
    path.split('.').fold(field, |field, key| field.items().next().unwrap_or(field).child(key))
}

/// Like [`blocks`]. A `.tf.json` file may give a lone block as a map.
pub fn block_fields(field: Field<'_>) -> impl Iterator<Item = Field<'_>> + Clone {
    field.items().chain(field.entries().next().map(|_| field))
}

/// Whether applying the plan certainly creates the resource, at first or anew.
pub fn is_new(resource: &Resource) -> bool {
    resource.action >= Action::Replace
}

/// How a group names its launch template.
pub struct TemplateUse {
    /// The block that names it.
    pub span: Span,
    pub version: Option<Value>,
    /// The path of the version, for `ignore_changes`.
    pub version_path: String,
    /// `None` when it is defined elsewhere.
    pub template: Option<Rc<Resource>>,
}

pub fn template_use(group: &Group) -> Option<TemplateUse> {
    [("launch_template", ""), (MIXED_TEMPLATE, "launch_template_")].into_iter().find_map(|(path, prefix)| {
        let block = given(&group.resource, path)?;
        let named_by = |key| source_of_kind(&block.get(&format!("{prefix}{key}"))?, TEMPLATE);
        Some(TemplateUse {
            span: key_span(&block),
            version: block.get("version").filter(|version| !version.is_blank()),
            version_path: format!("{path}.version"),
            template: named_by("id").or_else(|| named_by("name")),
        })
    })
}

/// The group's template, unless the group pins a number, behind which there may be other settings.
pub fn template(group: &Group) -> Option<Rc<Resource>> {
    let TemplateUse { version, template, .. } = template_use(group)?;
    template.filter(|template| is_new(template) || version.and_then(|version| version.as_int()).is_none())
}

pub fn managed_template(group: &Group) -> Option<Rc<Resource>> {
    template(group).filter(|_| group.is_managed())
}

/// Whether EKS certainly picks the image of a managed group.
pub fn has_eks_image(group: &Group) -> bool {
    let is_left_to_eks = || template(group).is_some_and(|template| lacks(&template, "image_id"));
    group.is_managed() && (lacks(&group.resource, "launch_template") || is_left_to_eks())
}

pub fn source_of_kind(value: &Value, kind: &str) -> Option<Rc<Resource>> {
    value.source().filter(|source| source.kind == kind).cloned()
}

/// For what the provider refuses only when it creates the resource.
pub fn when_created(resource: &Resource) -> Severity {
    if is_new(resource) { Severity::Error } else { Severity::Warning }
}

/// Whether the value at `place` is one that the EKS module supplies by itself.
pub fn is_module_default(group: &Group, place: Span) -> bool {
    group.module.as_ref().is_some_and(|module| module.release.span == place)
}

//! A group's image, and the user data that it boots with.

use super::prelude::*;
use super::read::{self, TEMPLATE, given, key_span, lacks};
use crate::aws::{self, OsFamily};
use crate::dialects::terraform::describe::boot;
use crate::syntax::Field;

pub fn custom_image_conflict(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Some(image) = read::managed_template(group).and_then(|template| given(&template, "image_id")) else { return };
    let settings =
        [("ami_type", "an AMI type"), ("release_version", "an AMI release"), ("version", "a Kubernetes version")];
    let mut conflicts = settings.into_iter().filter_map(|(key, what)| {
        let is_custom = |value: &Value| key == "ami_type" && value.as_str().is_none_or(|name| name == "CUSTOM");
        Some((key_span(&given(&group.resource, key).filter(|value| !is_custom(value))?), what))
    });
    let Some((span, what)) = conflicts.next() else { return };
    let finding = Finding::error(span, format!("a group whose launch template names an image cannot have {what}"))
        .related(key_span(&image), "the image")
        .note("EKS refuses to create or update the group")
        .help(match group.module {
            Some(_) => "tell the module of the image with `ami_id`, or remove `image_id` from the template",
            None => "remove it from the group, or remove `image_id` and let EKS pick the image",
        });
    out.push(conflicts.fold(finding, |finding, (span, what)| finding.related(span, format!("nor {what}"))));
}

pub fn no_bootstrap(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let never_joins = |template: &Resource| lacks(template, "user_data") || boot::never_joins(template);
    let Some(template) = read::managed_template(group).filter(|template| never_joins(template)) else { return };
    out.extend(given(&template, "image_id").map(|image| {
        Finding::warning(key_span(&image), "nothing tells nodes with this image how to join the cluster")
            .note("EKS adds no user data to a custom image, so the group fails unless the image joins by itself")
            .help(match group.module {
                Some(_) if boot::is_from_cloud_posse(&template) => {
                    "remove `ami_image_id`, or give user data that joins the cluster in `userdata_override_base64`"
                }
                Some(_) => "have the module write user data; from version 18, set `enable_bootstrap_user_data = true`",
                None => "give the template `user_data` with a `NodeConfig` or a call of the bootstrap script",
            })
    }));
}

pub fn user_data_not_base64(template: &Resource, _: &Context, out: &mut Vec<Finding>) {
    let Some(data) = template.get("user_data").filter(|_| template.kind == TEMPLATE) else { return };
    let is_stray = |c: char| !c.is_ascii_alphanumeric() && !c.is_ascii_whitespace() && !"+/=".contains(c);
    if data.as_str().is_some_and(|text| text.contains(is_stray)) {
        out.push(
            Finding::error(key_span(&data), "the user data of a launch template must be in base64")
                .note("EC2 refuses the template")
                .help("wrap it in `base64encode(...)`, or read it with `filebase64(...)`"),
        );
    }
}

pub fn user_data_not_mime(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Some(data) = read::template(group).and_then(|template| template.get("user_data")) else { return };
    let ami_type = group.resource.field().child("ami_type");
    let os = ami_type.str().and_then(aws::ami_type).map(|known| known.os);
    let is_amazon_linux = ami_type.is_blank() || matches!(os, Some(OsFamily::AmazonLinux2 | OsFamily::AmazonLinux2023));
    let is_plain = |text: String| !text.trim().is_empty() && !text.to_ascii_lowercase().contains("multipart/");
    if is_amazon_linux && read::has_eks_image(group) && boot::decoded(&data).is_some_and(is_plain) {
        out.push(
            Finding::error(
                key_span(&data),
                "user data for an Amazon Linux managed group must be a MIME multi-part document",
            )
            .related(group.resource.span, "EKS picks this group's image")
            .note("EKS cannot add its own part, and the group fails")
            .help("build it with a `cloudinit_config` data source that has `gzip = false`"),
        );
    }
}

/// The EKS module follows new images by default, so its groups are left alone.
pub fn floating(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    if group.module.is_some() || !(group.is_managed() || given(resource, "instance_refresh").is_some()) {
        return;
    }
    let followed = |owner: &Resource, key| owner.get(key).filter(|_| !owner.lifecycle.ignores(key));
    let of_template = || {
        let usage = read::template_use(group).filter(|usage| !resource.lifecycle.ignores(&usage.version_path))?;
        usage.version?.reference().filter(|(_, attribute)| *attribute == "latest_version")?;
        followed(&*usage.template?, "image_id")
    };
    let Some(image) = followed(resource, "release_version").or_else(of_template) else { return };
    out.extend(image.source().filter(|source| gives_newest(source)).map(|source| {
        Finding::advice(key_span(&image), "these nodes roll whenever a new image is published")
            .related(source.span, "this looks up the newest image")
            .note("the next apply replaces them, whatever it was meant to change")
            .help("pin the image or the release, if nodes should be replaced only when you edit the files")
    }));
}

fn gives_newest(source: &Resource) -> bool {
    let config = source.field();
    match source.kind.as_str() {
        "data.aws_ami" => {
            let pattern = |filter: Field| {
                filter.child("values").items().filter_map(|value| value.str()).any(|value| value.ends_with('*'))
            };
            config.child("most_recent").bool() == Some(true) && read::block_fields(config.child("filter")).any(pattern)
        }
        "data.aws_ssm_parameter" => {
            config.child("name").str().is_some_and(|name| name.contains("/recommended") || name.contains("/latest/"))
        }
        _ => false,
    }
}

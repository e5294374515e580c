//! A group's minimum, desired and maximum sizes.

use super::prelude::*;
use super::read;
use crate::group::Setting;
use crate::kubernetes::AUTOSCALER_TAGS;
use crate::source::Span;

type Size = Setting<i64>;

/// Each is `None` when it is unset or unknown.
struct Sizes {
    min: Option<Size>,
    desired: Option<Size>,
    max: Option<Size>,
    ignores_desired: bool,
}

fn sizes(group: &Group, resource: &Resource) -> Sizes {
    let paths = read::size_paths(group);
    let [min, desired, max] = paths.map(|path| read::count(resource, path));
    // The provider creates an Auto Scaling group with a desired size of 0 as if it had none.
    let desired = desired.filter(|size| group.is_managed() || size.value != 0);
    Sizes { min, desired, max, ignores_desired: resource.lifecycle.ignores(paths[1]) }
}

pub fn order(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Sizes { min, desired, max, ignores_desired } = sizes(group, &group.resource);
    let exceeds = |(low, low_name): (Option<&Size>, &str), (high, high_name): (Option<&Size>, &str)| {
        let (low, high) = low.zip(high).filter(|(low, high)| low.value > high.value)?;
        let message = format!("the {low_name} size, {}, is above the {high_name} size, {}", low.value, high.value);
        let finding = Finding::error(low.span, message).related(high.span, format!("the {high_name} size"));
        Some(finding.help("set the sizes so that minimum <= desired <= maximum"))
    };
    let (min, desired, max) = ((min.as_ref(), "minimum"), (desired.as_ref(), "desired"), (max.as_ref(), "maximum"));
    let refused = "AWS refuses to create or update the group";
    if let Some(finding) = exceeds(min, max) {
        return out.push(finding.note(refused));
    }
    let Some(finding) = exceeds(min, desired).or_else(|| exceeds(desired, max)) else { return };
    if !ignores_desired || read::is_new(&group.resource) {
        out.push(finding.note(refused));
    } else if raised_minimum(group).is_none() {
        let note = "the desired size of a running group is ignored, but creating or replacing the group fails";
        out.push(Finding { severity: Severity::Warning, ..finding.note(note) });
    }
}

/// The new minimum and the old desired size, if the edit lifts the one above the other.
fn raised_minimum(group: &Group) -> Option<(Size, Size)> {
    let resource = &group.resource;
    let (old, new) = (sizes(group, resource.previous.as_ref()?), sizes(group, resource));
    let (min, desired) = (new.min?, old.desired?);
    let is_applied =
        group.is_managed() && !read::is_new(resource) && !resource.lifecycle.ignores("scaling_config.min_size");
    let is_valid = new.max.is_none_or(|max| min.value <= max.value);
    (is_applied && is_valid && new.ignores_desired && min.value > desired.value.max(old.min?.value))
        .then_some((min, desired))
}

pub fn minimum_above_desired(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    out.extend(raised_minimum(group).map(|(min, desired)| {
        Finding::warning(min.span, format!("this update fails unless the group already has {} nodes", min.value))
            .related(desired.span, format!("the desired size was {}", desired.value))
            .note("Terraform ignores edits to this group's desired size, and EKS refuses a minimum above the live one")
            .help("raise the desired size first, with `aws eks update-nodegroup-config`")
    }));
}

pub fn fights_autoscaler(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Sizes { min: Some(min), desired: Some(desired), max: Some(max), ignores_desired: false } =
        sizes(group, &group.resource)
    else {
        return;
    };
    let Some(tag) = autoscaler_tag(&group.resource).filter(|_| group.module.is_none() && min.value < max.value) else {
        return;
    };
    out.push(
        Finding::warning(
            desired.span,
            format!("each apply puts this autoscaled group back to a size of {}", desired.value),
        )
        .related(tag, "Cluster Autoscaler manages the group")
        .note("the nodes above that size are terminated without regard to disruption budgets")
        .help(match group.is_managed() {
            true => "add `lifecycle { ignore_changes = [scaling_config[0].desired_size] }`",
            false => "remove `desired_capacity`, or list it in `ignore_changes`",
        }),
    );
}

fn autoscaler_tag(group: &Resource) -> Option<Span> {
    let config = group.field();
    let in_map = config.child("tags").entries().map(|tag| (tag.key(), tag, tag.key_span()));
    let in_blocks = read::block_fields(config.child("tag")).chain(config.child("tags").items());
    let in_blocks =
        in_blocks.filter_map(|tag| Some((tag.child("key").str()?, tag.child("value"), tag.child("key").span())));
    let mut tags = in_map.chain(in_blocks).filter(|(key, ..)| key.starts_with(AUTOSCALER_TAGS));
    let is_off = tags.clone().any(|(key, value, _)| {
        key.ends_with("/disabled")
            || (key.ends_with("/enabled") && (value.str() == Some("false") || value.bool() == Some(false)))
    });
    tags.next().filter(|_| !is_off).map(|(.., span)| span)
}

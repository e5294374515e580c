//! The EC2 instance types of a group.

use super::is_on_aws;
use crate::aws::{self, Architecture, Hypervisor, InstanceType};
use crate::dialects::kops::rules::prelude::*;
use crate::source::Span;

const ZONE_WITHOUT_NITRO: &str = "us-east-1e";

/// `machineType`, then the policy's types.
fn written<'a>(group: &Group<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    std::iter::once(group.spec.child("machineType")).chain(group.policy.child("instances").items())
}

/// The fields whose types are launched: an Auto Scaling group's list overrides `machineType`.
fn launched<'a>(group: &Group<'a>) -> impl Iterator<Item = Field<'a>> + use<'a> {
    written(group).skip(usize::from(!group.policy.child("instances").is_blank()))
}

pub fn facts(field: Field) -> Option<InstanceType> {
    aws::instance_type(field.text()?)
}

/// Whether every type that the group can launch is known to pass `test`.
pub fn launches_only(group: &Group, test: impl Fn(InstanceType) -> bool) -> bool {
    let passes = |field| facts(field).is_some_and(&test);
    let mut types = launched(group).peekable();
    group.policy.child("instanceRequirements").is_absent() && types.peek().is_some() && types.all(passes)
}

pub fn architecture(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    if !is_on_aws(group, cx) {
        return;
    }
    let image = group.spec.child("image");
    let image = image.text().and_then(aws::architecture_of_image).map(|architecture| (architecture, image.span()));
    out.extend(image.and_then(|(architecture, span)| unfit_for_image(group, architecture, span, cx)));
}

/// A Mac boots no Linux image, and before 1.26 kOps's default type is x86-64 whatever the image.
fn unfit_for_image(group: &Group, architecture: Architecture, image: Span, cx: &Context) -> Option<Finding> {
    let main = group.spec.child("machineType");
    let finding = if main.is_blank() && architecture == Architecture::Arm64 {
        (cx.is_asg(group) && group.role.is_some() && cx.kops().is_in("1.20..1.26")).then(|| {
            Finding::error(image, "the image is arm64, but the default `machineType` is x86_64")
                .help("set `machineType` to an arm64 type, such as `t4g.medium`")
        })?
    } else {
        let mac = written(group).find(|field| field.text().is_some_and(is_mac))?;
        Finding::error(mac.span(), "a Mac type cannot boot a Linux image")
            .related(image, "the image")
            .help("use another instance type")
    };
    Some(finding.note("`kops update cluster` refuses the group"))
}

fn is_mac(name: &str) -> bool {
    name.starts_with("mac") && aws::instance_type(name).is_some_and(|facts| facts.architecture.is_none())
}

pub fn entry_list(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    for entry in group.policy.child("instances").items() {
        if entry.text().is_some_and(|text| text.contains(',')) && cx.is_asg(group) {
            out.push(
                Finding::error(entry.span(), "an entry of `instances` must be one instance type")
                    .note("kOps sends the whole text to AWS as one type, and AWS refuses the group")
                    .help("give each type a list item of its own"),
            );
        }
    }
}

pub fn cpu_credits(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let credits = group.spec.child("cpuCredits");
    if matches!(credits.str(), Some("standard" | "unlimited"))
        && is_on_aws(group, cx)
        && launches_only(group, |facts| !facts.is_burstable)
    {
        let finding = Finding::warning(credits.key_span(), "`cpuCredits` is set, but the group has no burstable type")
            .note("only the T families earn and spend CPU credits")
            .help("remove it, or use a type such as `t3.large`");
        out.push(
            launched(group).take(1).fold(finding, |finding, first| finding.related(first.span(), "not burstable")),
        );
    }
}

pub fn zone(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    for name in group.spec.child("subnets").items() {
        let Some(zone) = name.text().and_then(|name| cx.cluster.subnet(name)).map(|subnet| subnet.child("zone")) else {
            continue;
        };
        if zone.str() == Some(ZONE_WITHOUT_NITRO)
            && cx.is_asg(group)
            && launches_only(group, |facts| facts.hypervisor == Hypervisor::Nitro)
        {
            out.push(
                Finding::advice(name.span(), format!("`{ZONE_WITHOUT_NITRO}` may offer none of this group's types"))
                    .related(zone.span(), "the subnet's zone")
                    .note("in many accounts this zone has no Nitro types, and launches there fail")
                    .help("check with `aws ec2 describe-instance-type-offerings`, or leave the subnet out"),
            );
        }
    }
}

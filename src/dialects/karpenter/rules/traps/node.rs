//! What a pool or a class may hold, and a node may not.

use crate::dialects::karpenter::manifest::Kind;
use crate::dialects::karpenter::rules::constraints::annotation_faults;
use crate::dialects::karpenter::rules::prelude::*;
use crate::kubernetes::{is_dns_name, label_value_fault};
use crate::syntax::units::duration_seconds;

/// The kubelet's own thresholds for removing images, in percent of the disk.
const DEFAULT_HIGH: i64 = 85;
const DEFAULT_LOW: i64 = 80;

pub fn cannot_carry(object: &Object, _: &Context, out: &mut Vec<Finding>) {
    let label = match object.kind {
        Some(Kind::Pool) => "karpenter.sh/nodepool",
        Some(Kind::Class) => "karpenter.k8s.aws/ec2nodeclass",
        None => return,
    };
    if let Some(name) = object.name().str().filter(|name| is_dns_name(name) && label_value_fault(name).is_some()) {
        out.push(
            Finding::error(
                object.name().span(),
                format!("the name has {} characters, too many for a label", name.len()),
            )
            .note(format!("each node gets the name as its `{label}` label, so no node can be created"))
            .help("shorten the name to 63 characters"),
        );
    }
    let pool = Pool { object, class: None };
    let of_taints = pool.taints().map(|taint| taint.child("value")).filter_map(|value| {
        Some(label_value_fault(value.text().filter(|text| fits_key_pattern(text))?)?.at(value.span()))
    });
    let faults = of_taints.chain(annotation_faults(pool.spec().get("template.metadata")));
    out.extend(faults.map(|finding| {
        finding.note("the pool is stored, but Kubernetes refuses every node that Karpenter makes from it")
    }));
}

/// The CRD's pattern for a key, and for a taint's value too: there may be a prefix, and the length is not limited.
pub fn fits_key_pattern(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let has_valid_characters = name.chars().all(|c| is_plain(c) || "-_.".contains(c));
    is_dns_name(prefix) && has_valid_characters && name.starts_with(is_plain) && name.ends_with(is_plain)
}

pub fn kubelet_unusable(class: &Class, _: &Context, out: &mut Vec<Finding>) {
    let kubelet = class.spec().child("kubelet");
    for period in kubelet.child("evictionSoftGracePeriod").entries() {
        let Some(text) = period.str() else { continue };
        let (fault, note) = match duration_seconds(text) {
            None => ("is not a duration", "the API server stores the class, and Karpenter then cannot read it"),
            Some(seconds) if seconds < 0.0 => ("is negative", "the kubelet does not start, so no node joins"),
            Some(_) => continue,
        };
        let finding = Finding::error(period.span(), format!("the grace period {} {fault}", code(text))).note(note);
        out.push(finding.help("write it as in `90s` or `1m30s`; there is no unit for days"));
    }
    out.extend(lone_threshold(class, kubelet));
}

/// The API server compares the two thresholds only when both are written.
fn lone_threshold(class: &Class, kubelet: Field) -> Option<Finding> {
    let keys = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"];
    let [high, low] = keys.map(|key| kubelet.child(key));
    let (written, message, help) = match (high.int(), low.int()) {
        (Some(0..=DEFAULT_LOW), _) if low.is_absent() => (
            high,
            format!("the high threshold is not above the low one, which is {DEFAULT_LOW} by default"),
            format!("set `{}` to a lower value", keys[1]),
        ),
        (_, Some(DEFAULT_HIGH..=100)) if high.is_absent() => (
            low,
            format!("the low threshold is not below the high one, which is {DEFAULT_HIGH} by default"),
            format!("set `{}` to a higher value", keys[0]),
        ),
        _ => return None,
    };
    // User data may set the other threshold, and the `Custom` family passes neither on.
    let data = class.spec().child("userData");
    let is_left_alone =
        data.is_absent() || data.str().is_some_and(|text| !text.to_lowercase().replace('-', "").contains("imagegc"));
    (is_left_alone && class.family()? != "Custom").then(|| {
        Finding::warning(written.span(), message).note("the kubelet does not start, so no node joins").help(help)
    })
}

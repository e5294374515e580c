//! Nodes that have less room for pods than their settings promise.

use std::sync::LazyLock;

use regex::Regex;

use crate::aws::{BOTTLEROCKET_DATA_GIB, OsFamily, instance_type};
use crate::finding::{Finding, Severity};
use crate::group::{AwsGroup, Cni, NodeGroup, Setting};

pub fn above_addresses(group: &NodeGroup, out: &mut Vec<Finding>) {
    let Some(aws) = group.aws.as_ref().filter(|aws| !aws.is_assumed) else { return };
    let severity = match aws.cni {
        Cni::Vpc => Severity::Warning,
        Cni::Presumed => Severity::Advice,
        Cni::Other => return,
    };
    let Some(most) = aws.max_pods.get().cloned().or_else(|| limit_in_user_data(aws)) else { return };
    let limits = group.machine_types.iter().filter_map(|name| Some((name, instance_type(&name.value)?.eni_pod_limit)));
    let smallest = limits.min_by_key(|(_, limit)| *limit);
    out.extend(smallest.filter(|(_, limit)| most.value > i64::from(*limit)).map(|(name, limit)| {
        Finding::new(severity, most.span, format!("`{}` has IP addresses for only {limit} pods", name.value))
            .related(name.span, "the instance type")
            .note("with the VPC CNI in its default mode, further pods are scheduled but never start")
            .help(format!(
                "lower the limit from {} to {limit}, or set `ENABLE_PREFIX_DELEGATION` for the VPC CNI",
                most.value
            ))
    }));
}

/// As a flag of the kubelet, a key of its configuration, or a setting of Bottlerocket.
fn limit_in_user_data(aws: &AwsGroup) -> Option<Setting<i64>> {
    static LIMIT: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[^#\n]*(?:--max-pods[= ]|\bmaxPods"?: *|\bmax-pods"? *= *)([0-9]+)\b"#).ok()
    });
    aws.user_data.iter().flat_map(|data| &data.scripts).rev().find_map(|script| {
        let count: i64 = LIMIT.as_ref()?.captures_iter(&script.value).last()?.get(1)?.as_str().parse().ok()?;
        Some(Setting::at(script.span, count))
    })
}

pub fn bottlerocket_disk(group: &NodeGroup, out: &mut Vec<Finding>) {
    let Some(aws) = &group.aws else { return };
    let Some(os) = aws.image.os.as_ref().filter(|os| os.value == OsFamily::Bottlerocket) else { return };
    let [volume] = &aws.volumes[..] else { return };
    let size = volume.size.get().filter(|size| volume.is_root && size.value > BOTTLEROCKET_DATA_GIB);
    out.extend(size.map(|size| {
        Finding::warning(size.span, "this sizes Bottlerocket's system disk, and pods get none of it")
            .related(os.span, "the image")
            .note(format!(
                "pods and images are stored on `/dev/xvdb`, which stays at about {BOTTLEROCKET_DATA_GIB} GiB"
            ))
            .help("give the size to the device `/dev/xvdb`")
    }));
}

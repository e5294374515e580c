//! Rolling updates that go wrong on certain kOps releases, however correct the manifest is.

use super::prelude::*;
use crate::dialects::kops::spotinst;

// `1.14.0-rc.1` was never tagged: it stands for the point between the last beta and 1.14.0.
const LOOPS_ON_DIRECT: &str =
    "1.12..1.14.0-rc.1 1.15..1.15.0-beta.1 1.15.1..1.16 1.16.0-beta.1..1.16.1 1.18..1.18.0-alpha.3";
const LOOPS_ON_TERRAFORM: &str = "1.14.0-rc.1..1.15 1.15.0-beta.1..1.15.1 1.16..1.16.0-beta.1 1.17..1.17.0-beta.2";
/// Spares a current release the reading of those long lists.
const LAST_LOOPING: (u32, u32) = (1, 18);

pub fn needs_update_loop(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let (releases, when) = if cx.is_direct() {
        (LOOPS_ON_DIRECT, "kOps compares each instance with a launch template version that it never resolves")
    } else {
        (
            LOOPS_ON_TERRAFORM,
            "kOps compares each instance with the default launch template version, which Terraform leaves at 1",
        )
    };
    if !group.policy.is_set() || !cx.is_asg(group) || cx.kops().series() > LAST_LOOPING || !cx.kops().is_in(releases) {
        return;
    }
    let message = format!("kOps {} leaves a group with a mixed instances policy in `NeedsUpdate`", cx.kops());
    out.push(
        Finding::warning(group.policy.key_span(), message)
            .label("every rolling update replaces these nodes again")
            .note(when)
            .help("use kOps 1.16.1 or a later release, and no pre-release"),
    );
}

pub fn rolling_update_gives_up(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let mut workers = cluster.groups.iter().filter(|group| group.role == Some(Role::Node));
    let Some((field, label)) = workers.find_map(|group| source_of_churn(group, cx)) else { return };
    if !cx.kops().is_in("1.16.0-alpha.2..1.18.0-beta.1") {
        return;
    }
    let message = format!("kOps {} abandons a rolling update if a node is joining or leaving", cx.kops());
    out.push(
        Finding::advice(field.span(), message)
            .label(label)
            .note("before each group it validates the cluster once, and does not wait or retry")
            .help("use kOps 1.18.0 or later, or run `kops rolling-update cluster` again until it finishes"),
    );
}

/// The setting that lets the group's machines come and go on their own.
fn source_of_churn<'a>(group: &Group<'a>, cx: &Context) -> Option<(Field<'a>, &'static str)> {
    let spot = match spotinst::product(group, cx) {
        Some(_) => spotinst::labels(group.labels()).next(),
        None => group.spot_setting().filter(|_| cx.may_be_aws()),
    };
    spot.map(|field| (field, "spot instances come and go at any time")).or_else(|| {
        (group.max_size()? > group.min_size()?)
            .then(|| (group.spec.child("maxSize"), "an autoscaler can resize this group at any time"))
    })
}

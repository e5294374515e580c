//! `spec.maxInstanceLifetime`, and the settings that make kOps clear it.

use super::{UPDATE_STOPS, is_asg};
use crate::dialects::kops::rules::prelude::*;
use crate::syntax::units::duration_seconds;

const DAY: f64 = 86_400.0;

/// The lifetime and its whole seconds, unless it is off.
fn lifetime<'a>(group: &Group<'a>) -> Option<(Field<'a>, f64)> {
    let field = group.spec.child("maxInstanceLifetime");
    let seconds = duration_seconds(field.str()?)?.trunc();
    (seconds != 0.0).then_some((field, seconds))
}

fn in_force<'a>(group: &Group<'a>, cx: &Context) -> Option<Field<'a>> {
    let (field, seconds) = lifetime(group)?;
    (seconds >= DAY && is_asg(group, cx) && cx.kops().is_in("1.24..")).then_some(field)
}

pub fn too_short(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some((field, seconds)) = lifetime(group) else { return };
    if seconds < DAY && cx.may_be_aws() && cx.kops().is_in("1.24..") {
        out.push(
            Finding::error(field.span(), "`maxInstanceLifetime` must be at least one day")
                .note(UPDATE_STOPS)
                .help("use `24h` or more, or remove it"),
        );
    }
}

pub fn cleared(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(field) = in_force(group, cx).filter(|_| is_direct(cx)) else { return };
    let causes = [group.spec.child("capacityRebalance"), group.policy.child("instanceRequirements")];
    let Some(cause) = causes.into_iter().find(|cause| cause.is_set()) else { return };
    out.push(
        Finding::warning(field.span(), "every other update turns `maxInstanceLifetime` off")
            .related(cause.key_span(), "kOps sees this as a change on every run")
            .note("when kOps updates an Auto Scaling group, it sends 0 for a lifetime that has not changed")
            .help(format!("remove {}, or use the terraform target", code(cause.key()))),
    );
}

pub fn on_control_plane(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let groups = cluster.groups.iter().filter(|group| group.role == Some(Role::ControlPlane));
    let mut lifetimes = groups.filter_map(|group| in_force(group, cx));
    let (Some(first), Some(second)) = (lifetimes.next(), lifetimes.next()) else { return };
    out.push(
        Finding::advice(first.span(), "several control-plane machines can expire together")
            .related(second.span(), "another control-plane group")
            .note("AWS replaces each group's machine when its own lifetime ends, whether or not etcd keeps its quorum")
            .help("remove the lifetime here, and renew these machines with `kops rolling-update cluster --force`"),
    );
}

pub fn rebalance_never_settles(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let field = group.spec.child("capacityRebalance");
    // `true` is there for a reason, and its owner could do nothing about the noise.
    let is_needless = field.bool() == Some(false) && in_force(group, cx).is_none();
    if is_needless && is_direct(cx) && is_asg(group, cx) && cx.kops().is_in("1.26..") {
        out.push(
            Finding::advice(field.span(), "`capacityRebalance` shows as a change in every plan")
                .note("kOps never reads it back from AWS, so a check for drift always fails; no node is replaced")
                .help("remove it once it has been applied, since AWS's default is `false`"),
        );
    }
}

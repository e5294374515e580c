//! Warm pools, set on a group or as the Cluster's default.

use std::ops::RangeInclusive;

use super::{UPDATE_STOPS, is_asg};
use crate::dialects::kops::rules::prelude::*;

const HOOK_SECONDS: RangeInclusive<i64> = 30..=7200;
/// The number of stopped instances from which an unbounded pool is worth a word.
const LARGE_POOL: i64 = 20;

/// A group's pool, with the Cluster's defaults under it.
#[derive(Clone, Copy)]
struct Pool<'a> {
    own: Field<'a>,
    defaults: Option<Field<'a>>,
}

impl<'a> Pool<'a> {
    fn of(group: &Group<'a>, cx: &Context<'a>) -> Option<Self> {
        let own = group.spec.child("warmPool");
        let inherits = matches!(group.role?, Role::Node | Role::ApiServer);
        let defaults = Some(cx.cluster.spec.child("warmPool")).filter(|pool| inherits && !pool.is_absent());
        let is_written = own.is_set() || (own.is_absent() && defaults.is_some_and(Field::is_set));
        (is_written && cx.may_be_aws() && cx.kops().is_in("1.21..")).then_some(Self { own, defaults })
    }

    fn field(self) -> Field<'a> {
        self.defaults.filter(|_| self.own.is_absent()).unwrap_or(self.own)
    }

    fn setting(self, key: &str) -> Field<'a> {
        let own = self.own.child(key);
        // kOps cannot tell these values from absent ones.
        let inherits = own.is_absent() || own.bool() == Some(false) || (key == "minSize" && own.int() == Some(0));
        self.defaults.map(|pool| pool.child(key)).filter(|default| inherits && !default.is_absent()).unwrap_or(own)
    }

    /// A `maxSize` of 0 turns the pool off. A Cluster that is not at hand is taken not to do that.
    fn is_on(self, cx: &Context) -> bool {
        let max = if cx.cluster.object.is_some() { self.setting("maxSize") } else { self.own.child("maxSize") };
        max.int_or(1).is_some_and(|max| max != 0)
    }
}

pub fn conflict(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(pool) = Pool::of(group, cx).filter(|pool| pool.is_on(cx)) else { return };
    let [role, price] = ["role", "maxPrice"].map(|key| group.spec.child(key));
    let spot = group.spot_setting().filter(|_| is_asg(group, cx));
    let (other, message, note) = if matches!(group.role, Some(Role::ControlPlane | Role::Bastion)) {
        (role, "only a `Node` or `APIServer` group can have a warm pool".to_owned(), UPDATE_STOPS)
    } else if price.str().is_some() {
        (price, "a group with `maxPrice` cannot have a warm pool".to_owned(), UPDATE_STOPS)
    } else if group.policy.is_set() && cx.kops().is_in("1.21..1.34.2") {
        let message = format!("kOps {} allows no warm pool on a group with a mixed instances policy", cx.kops());
        (group.policy, message, UPDATE_STOPS)
    } else if let Some(share) = spot {
        let note = "AWS refuses the pool, and kOps only says that it is waiting for the group until it times out";
        (share, "a group with spot instances cannot have a warm pool".to_owned(), note)
    } else {
        return;
    };
    let finding = if pool.own.is_set() {
        Finding::error(pool.own.key_span(), message).related(other.span(), "this rules out a pool")
    } else {
        Finding::error(other.span(), message).related(pool.field().key_span(), "the group inherits this pool")
    };
    let defaults = pool.defaults.filter(|defaults| defaults.is_set());
    out.push(finding.note(note).help(match defaults.map(|defaults| defaults.child("minSize").int_or(0)) {
        None => "remove `warmPool` from this group",
        Some(Some(0)) => "turn the pool off for this group with `warmPool: {maxSize: 0}`",
        Some(_) => "move `warmPool` from the Cluster to the groups that can use it",
    }));
}

pub fn size(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let defaults = cluster.spec.child("warmPool");
    if let Some(finding) = inverted(defaults.child("minSize"), defaults.child("maxSize")) {
        out.extend(cx.may_be_aws().then(|| finding.note(CLUSTER_REFUSED)));
        return;
    }
    for group in &cluster.groups {
        // `warm-pool-conflict` reports a pool on any other role.
        let may_have_pool = matches!(group.role, Some(Role::Node | Role::ApiServer));
        let Some(pool) = Pool::of(group, cx) else { continue };
        match inverted(pool.setting("minSize"), pool.setting("maxSize")) {
            Some(finding) => out.push(finding.note(UPDATE_STOPS)),
            None if may_have_pool && pool.is_on(cx) && is_asg(group, cx) => out.extend(odd_size(pool, group)),
            None => {}
        }
    }
}

fn inverted(min: Field, max: Field) -> Option<Finding> {
    let (low, high) = (min.int()?, max.int()?);
    (high >= 0 && low > high).then(|| {
        Finding::error(max.span(), format!("the warm pool's `maxSize` is below its `minSize` of {low}"))
            .related(min.span(), "the minimum")
            .help("raise `maxSize` or lower `minSize`; a group's `minSize` of 0 does not override the Cluster's")
    })
}

fn odd_size(pool: Pool, group: &Group) -> Option<Finding> {
    let max = pool.setting("maxSize");
    let (running, most) = (group.min_size()?, group.max_size().filter(|&most| most > 0)?);
    let limit = max.int_or(most).filter(|&limit| limit > 0)?;
    let spare = limit.saturating_sub(running);
    if spare <= 0 && pool.own.is_set() && pool.setting("minSize").int_or(0)? == 0 && running <= most {
        Some(
            Finding::warning(if max.is_set() { max } else { pool.own }.span(), "this warm pool is always empty")
                .related(group.spec.child("minSize").span(), format!("the group runs at least {running}"))
                .note(format!("the pool's limit of {limit} counts the running instances too"))
                .help(format!("give the pool a `minSize`, or a `maxSize` above {running}")),
        )
    } else if spare >= LARGE_POOL && max.is_absent() {
        Some(
            Finding::advice(group.spec.child("maxSize").span(), format!("the warm pool keeps up to {spare} instances"))
                .related(pool.field().key_span(), "this has no `maxSize`")
                .note("AWS fills the pool up to the group's `maxSize`, and bills each stopped instance's disks")
                .help("give the pool a `maxSize`"),
        )
    } else {
        None
    }
}

pub fn hook_timeout(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let pools = cluster.groups.iter().filter_map(|group| Pool::of(group, cx).filter(|_| is_asg(group, cx)));
    let hooked = pools.filter(|pool| pool.is_on(cx) && pool.setting("enableLifecycleHook").bool() == Some(true));
    let timeouts = hooked.map(|pool| pool.setting("lifecycleHookTimeout"));
    let faults = timeouts.filter(|timeout| timeout.int().is_some_and(|seconds| !HOOK_SECONDS.contains(&seconds)));
    out.extend(text::distinct(faults.map(Field::span)).into_iter().map(|span| {
        let (least, most) = HOOK_SECONDS.into_inner();
        Finding::error(span, format!("`lifecycleHookTimeout` must be from {least} to {most} seconds"))
            .note("kOps accepts it, and AWS then refuses the lifecycle hook")
            .help("use a time in that range, or remove it to get 600")
    }));
}

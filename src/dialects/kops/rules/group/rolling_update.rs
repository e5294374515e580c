//! How many machines a rolling update replaces at once.

use super::REFUSED;
use crate::dialects::kops::rules::prelude::*;

#[derive(Clone, Copy)]
enum Amount {
    Count(i64),
    Percent(i64),
}

impl Amount {
    fn read(field: Field) -> Option<Self> {
        field.int().map(Self::Count).or_else(|| field.str()?.strip_suffix('%')?.parse().ok().map(Self::Percent))
    }

    fn number(self) -> i64 {
        let (Self::Count(number) | Self::Percent(number)) = self;
        number
    }

    fn covers(self, machines: i64) -> bool {
        match self {
            Self::Count(count) => count >= machines,
            Self::Percent(percent) => percent >= 100,
        }
    }
}

/// The group's own setting, or else the Cluster's.
fn effective<'a>(group: &Group<'a>, cluster: &Cluster<'a>, key: &str) -> Field<'a> {
    let own = group.spec.child("rollingUpdate").child(key);
    if own.is_absent() { cluster.spec.child("rollingUpdate").child(key) } else { own }
}

pub fn invalid(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let settings = object.spec().child("rollingUpdate");
    if !settings.is_set() || !cx.kops().is_in("1.18..") {
        return;
    }
    let (surge, unavailable) = (settings.child("maxSurge"), settings.child("maxUnavailable"));
    let mut refuse = |finding: Finding| out.push(finding.note(REFUSED));
    for field in [surge, unavailable] {
        let is_valid = match (Amount::read(field), field.str()) {
            (Some(amount), _) => amount.number() >= 0,
            (None, Some(text)) => text.parse::<u32>().is_ok() && cx.kops().is_in("..1.23"),
            (None, None) => true,
        };
        if !is_valid {
            let message = format!("{} must be a count or a percentage, and not negative", code(field.key()));
            refuse(
                Finding::error(field.span(), message)
                    .help("write a number without quotes, or a percentage such as `25%`"),
            );
        }
    }
    let is_control_plane = Role::of(object) == Some(Role::ControlPlane);
    match (Amount::read(surge).map(Amount::number), Amount::read(unavailable)) {
        (Some(1..), _) if is_control_plane => {
            refuse(Finding::error(surge.span(), "a control-plane group cannot surge").help("remove `maxSurge`"));
        }
        (Some(0), Some(Amount::Count(0) | Amount::Percent(0))) => refuse(
            Finding::error(surge.span(), "`maxSurge` and `maxUnavailable` cannot both be zero")
                .related(unavailable.span(), "zero too")
                .help("raise one of them"),
        ),
        (Some(0), Some(Amount::Percent(1..100))) => refuse(
            Finding::error(surge.span(), "`maxSurge` cannot be zero beside a `maxUnavailable` below 100%")
                .related(
                    unavailable.span(),
                    "kOps validates this percentage against a group of one machine, where it rounds down to zero",
                )
                .help("write `maxUnavailable` as a count"),
        ),
        _ => {}
    }
}

pub fn drains_everything(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let field = effective(group, cx.cluster, "maxUnavailable");
    let (Some(amount), Some(min @ 2..), Some(max)) = (Amount::read(field), group.min_size(), group.max_size()) else {
        return;
    };
    let surge = effective(group, cx.cluster, "maxSurge");
    let may_have_spares = !surge.is_absent() && Amount::read(surge).is_none_or(|surge| surge.covers(max));
    if group.role != Some(Role::Node) || !amount.covers(min) || (may_have_spares && cx.is_asg(group)) {
        return;
    }
    let severity = if group.spec.child("taints").is_blank() { Severity::Warning } else { Severity::Advice };
    let size = group.spec.child("minSize");
    out.push(
        Finding::new(
            severity,
            size.span(),
            format!("a rolling update may drain all {min} nodes of this group together"),
        )
        .related(field.span(), "this many may be unavailable")
        .note("only disruption budgets keep its pods running")
        .help("lower `rollingUpdate.maxUnavailable`, and use `maxSurge` for speed"),
    );
}

pub fn surge_not_available(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let mut found = Vec::new();
    for group in cluster.groups.iter().filter(|group| group.role == Some(Role::Node)) {
        let (surge, unavailable) = (effective(group, cluster, "maxSurge"), effective(group, cluster, "maxUnavailable"));
        let cannot_surge =
            || (!cx.may_be_aws() && cx.kops().is_in("1.21..")) || (group.is_karpenter() && cx.kops().is_in("1.25.2.."));
        let number = |field| Amount::read(field).map(Amount::number);
        // Two zeros in one object are refused outright.
        let is_own = |key| group.spec.child("rollingUpdate").child(key).is_set();
        let is_zero_apart = number(surge) == Some(0) && is_own("maxSurge") != is_own("maxUnavailable");
        let finding = if number(surge).is_some_and(|surge| surge > 0) && cannot_surge() {
            let place = if group.is_karpenter() { "in a Karpenter group" } else { "on this cloud" };
            Finding::warning(surge.span(), format!("kOps starts no spare nodes {place}"))
                .note("the surge still adds to the number of nodes that are drained at once")
                .help("leave out `maxSurge`, and choose the pace with `maxUnavailable`")
        } else if unavailable.int() == Some(0) && (is_zero_apart || (surge.is_absent() && cannot_surge())) {
            Finding::warning(unavailable.span(), "with no surge, kOps cannot honour `maxUnavailable: 0`")
                .note("kOps drains one node at a time, before its replacement exists")
                .help("set `maxUnavailable: 1`, or on an Auto Scaling group raise `maxSurge`")
        } else {
            continue;
        };
        found.push(finding);
    }
    out.extend(once_per_place(found));
}

pub fn disabled(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let field = object.spec().get("rollingUpdate.drainAndTerminate");
    if field.bool() != Some(false) {
        return;
    }
    let inherits = |group: &&Group| {
        group.role == Some(Role::ControlPlane) && group.spec.get("rollingUpdate.drainAndTerminate").is_absent()
    };
    let heirs = if object.kind == Some(Kind::Cluster) { &cx.cluster.groups[..] } else { &[] };
    let finding = match heirs.iter().find(inherits) {
        Some(group) => Finding::warning(field.span(), "rolling updates replace no machine, even in the control plane")
            .related(group.object.name().span(), "this group inherits the setting"),
        None => Finding::advice(field.span(), "rolling updates do not replace these machines"),
    };
    out.push(
        finding
            .note("the command still succeeds and taints the old nodes; a surge still detaches them from their group")
            .help("remove this, unless something else replaces them; then also set `maxSurge: 0`"),
    );
}

//! Reservations that the kubelet enforces on a cgroup that nothing creates.

use crate::dialects::kops::rules::prelude::*;

const RESERVATIONS: [(&str, &str); 2] =
    [("kube-reserved", "kubeReservedCgroup"), ("system-reserved", "systemReservedCgroup")];
/// Node setup creates the cgroups that these name.
const CREATED: [&str; 3] = ["kubeletCgroups", "runtimeCgroups", "systemCgroups"];

pub fn missing(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let mut found = Vec::new();
    for group in cluster.groups.iter().filter(|group| group.role != Some(Role::Bastion)) {
        found.extend(RESERVATIONS.iter().filter_map(|(name, key)| unenforceable(name, key, group, cluster)));
    }
    out.extend(once_per_place(found));
}

fn unenforceable<'a>(
    reservation: &str,
    key: &'static str,
    group: &Group<'a>,
    cluster: &Cluster<'a>,
) -> Option<Finding> {
    let master = (group.role == Some(Role::ControlPlane)).then(|| cluster.spec.child("masterKubelet"));
    let blocks = [Some(group.spec.child("kubelet")), master, Some(cluster.spec.child("kubelet"))];
    let setting =
        |key: &'static str| blocks.iter().flatten().map(|block| block.child(key)).find(|field| !field.is_blank());
    let enforced = setting("enforceNodeAllocatable")?;
    enforced.text()?.split(',').find(|entry| entry.trim() == reservation)?;
    let help = format!("remove `{reservation}` from `enforceNodeAllocatable`, or set `{key}` to a cgroup that exists");
    let Some(cgroup) = setting(key) else {
        let finding = Finding::warning(enforced.span(), format!("enforcing `{reservation}` needs `{key}`"));
        return Some(finding.note("the kubelet exits at start, so new machines never join").help(help));
    };
    let name = bare(cgroup.text()?);
    let is_created =
        CREATED.into_iter().filter_map(setting).any(|other| other.text().is_none_or(|path| bare(path) == name));
    let may_exist = is_created || matches!(name, "" | "system" | "user");
    (!may_exist && group.has_stock_ubuntu() && has_plain_setup(group, cluster)).then(|| {
        Finding::warning(cgroup.span(), "nothing creates this cgroup")
            .related(enforced.span(), "the kubelet must enforce a reservation on it")
            .note("neither kOps nor the kubelet creates it, so the kubelet exits at start and new machines never join")
            .help(help)
    })
}

/// The outermost cgroup of a path, without systemd's suffix.
fn bare(path: &str) -> &str {
    path.trim_start_matches('/').split('/').next().unwrap_or_default().trim_end_matches(".slice")
}

//! Settings that kOps hands to Kubernetes components, which then refuse to start.

use crate::dialects::kops::rules::prelude::*;
use crate::kubernetes::{UNKNOWN_FLAGS, removed_gate};
use crate::syntax::units::duration_seconds;
use crate::version::Version;

const CLUSTER_BLOCKS: [(&str, &str); 6] = [
    ("kubelet", "kubelet"),
    ("masterKubelet", "kubelet"),
    ("kubeAPIServer", "kube-apiserver"),
    ("kubeControllerManager", "kube-controller-manager"),
    ("kubeScheduler", "kube-scheduler"),
    ("kubeProxy", "kube-proxy"),
];

/// The settings of one component.
struct Block<'a> {
    program: &'static str,
    field: Field<'a>,
    is_in_group: bool,
}

impl Block<'_> {
    fn exits(&self) -> String {
        format!("{} exits at start on every machine made after the update", self.program)
    }
}

/// Those that are written, of components that run.
fn blocks<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = Block<'a>> {
    let own =
        CLUSTER_BLOCKS.map(|(key, program)| Block { program, field: cluster.spec.child(key), is_in_group: false });
    let groups = cluster.groups.iter().filter(|group| group.role != Some(Role::Bastion));
    let groups =
        groups.map(|group| Block { program: "kubelet", field: group.spec.child("kubelet"), is_in_group: true });
    let runs = |block: &Block| block.field.is_set() && block.field.child("enabled").bool_or(true) == Some(true);
    own.into_iter().chain(groups).filter(runs)
}

fn severity(is_confirmed: bool) -> Severity {
    if is_confirmed { Severity::Error } else { Severity::Warning }
}

fn has_reached(cluster: &Cluster, bound: Version) -> bool {
    cluster.kubernetes().is_some_and(|own| own.series() >= bound.series())
}

pub fn gate_removed(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    for block in blocks(cluster) {
        for gate in block.field.child("featureGates").entries() {
            let Some(removal) = removed_gate(gate.key()).filter(|it| has_reached(cluster, it.since)) else { continue };
            let (name, minor) = (gate.key(), removal.since.minor);
            let message = format!("the feature gate `{name}` does not exist in Kubernetes 1.{minor} and later");
            out.push(
                Finding::new(severity(removal.is_confirmed), gate.key_span(), message)
                    .related(cluster.kubernetes_field().span(), "the cluster's version")
                    .note(block.exits())
                    .help("remove the gate, whatever its value"),
            );
        }
    }
}

pub fn flag_unknown(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    for block in blocks(cluster) {
        for field in block.field.entries().filter(|field| field.is_set() && !field.is_blank()) {
            let mut rows = UNKNOWN_FLAGS.iter().filter(|row| row.field == field.key() && row.program == block.program);
            let is_refused = |by: &'static str| !block.is_in_group && !by.is_empty() && cx.kops().is_in(by);
            let Some(row) = rows.find(|row| {
                row.since.is_none_or(|since| has_reached(cluster, since))
                    && cx.kops().is_in(row.passed_by)
                    && !is_refused(row.refused_by)
            }) else {
                continue;
            };
            let (start, program) = (format!("`{}` becomes `--{}`", row.field, row.flag), row.program);
            let finding =
                |message| Finding::new(severity(row.is_confirmed), field.key_span(), message).note(block.exits());
            out.push(match row.since {
                None => finding(format!("{start}, a flag that {program} does not have"))
                    .help("remove it, or use a kOps release that writes it to the kubelet's configuration file"),
                Some(Version { minor, .. }) => {
                    finding(format!("{start}, which {program} does not have in Kubernetes 1.{minor} and later"))
                        .related(cluster.kubernetes_field().span(), "the cluster's version")
                        .help("remove it")
                }
            });
        }
    }
    for plugin in cluster.spec.get("kubeAPIServer.enableAdmissionPlugins").items() {
        if plugin.str() == Some("SecurityContextDeny") && has_reached(cluster, Version::new(1, 30, 0)) {
            out.push(
                Finding::error(plugin.span(), "Kubernetes 1.30 removed the admission plugin `SecurityContextDeny`")
                    .related(cluster.kubernetes_field().span(), "the cluster's version")
                    .note("kube-apiserver exits at start on a plugin that it does not know")
                    .help("remove it, and use Pod Security admission"),
            );
        }
    }
}

pub fn shutdown_periods(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    for block in blocks(cluster) {
        let [whole, part] = ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods"].map(|k| block.field.child(k));
        let seconds = |field: Field| field.str().and_then(duration_seconds);
        if seconds(part).zip(seconds(whole)).is_some_and(|(part, whole)| part > whole) {
            out.push(
                Finding::error(part.span(), "critical pods get more time than the whole shutdown has")
                    .related(whole.span(), "this total includes the time for critical pods")
                    .note(if block.is_in_group { block.exits() } else { CLUSTER_REFUSED.to_owned() })
                    .help("raise `shutdownGracePeriod`, or lower this"),
            );
        }
    }
}

//! The Cluster's name and Kubernetes version.

use crate::dialects::kops::rules::prelude::*;
use crate::kubernetes::is_dns_name;
use crate::releases::kops::RELEASES;

pub fn name(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let Some(object) = cluster.object else { return };
    let field = object.name();
    let refusal = |message: String| Finding::error(field.span(), message).note(CLUSTER_REFUSED);
    if field.is_blank() {
        let severity = if cluster.is_fragment() { Severity::Advice } else { Severity::Error };
        let finding = Finding::new(severity, field.span(), "the Cluster has no name");
        return out.push(finding.note("kOps refuses the Cluster as it is written").help("set `metadata.name`"));
    }
    let Some(name) = field.text().filter(|name| !text::is_stand_in(name)) else { return };
    if !is_dns_name(name) {
        return out.push(refusal(format!("the cluster's name {} is not a DNS name", code(name))).help(
            "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends of each part",
        ));
    }
    if name.contains('.') {
        return;
    }
    let may_be = |field: Field, value| !field.is_absent() && field.str().is_none_or(|own| own == value);
    let management = object.field().get("metadata.annotations").child("kops.kubernetes.io/management");
    let needs_no_domain = may_be(management, "imported")
        || (may_be(cluster.spec.get("topology.dns.type"), "None") && cx.kops().is_in("1.34.."));
    if !needs_no_domain {
        let help = format!("add your DNS zone, or use {}", code(&format!("{name}.k8s.local")));
        out.push(refusal(format!("the cluster's name {} has no domain", code(name))).help(help));
    }
}

pub fn kubernetes_version(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let Some(kubernetes) = cluster.kubernetes() else { return };
    let (kops, span) = (cx.kops(), cluster.kubernetes_field().span());
    let is_assumed = cx.tool.assumption.is_some();
    if kubernetes.series() > kops.series() {
        if !is_assumed && kops.is_in("1.18..") {
            // kOps finds its limit by raising its own minor version, and keeps its patch number.
            let limit = (kops.major, kops.minor.saturating_add(1), kops.patch);
            let (severity, note) = if (kubernetes.major, kubernetes.minor, kubernetes.patch) >= limit {
                (Severity::Error, "`kops update cluster` stops, unless KOPS_RUN_TOO_NEW_VERSION is set")
            } else {
                (Severity::Warning, "kOps does not support it, though its own check lets this patch release through")
            };
            out.push(
                Finding::new(severity, span, format!("Kubernetes {kubernetes} is too new for kOps {kops}"))
                    .note(note)
                    .help(format!("upgrade kOps to {}.{} first", kubernetes.major, kubernetes.minor)),
            );
        }
        return;
    }
    let release = RELEASES.iter().find(|release| release.version.series() == kops.series());
    let floor = release.and_then(|release| release.oldest_kubernetes);
    let Some(oldest) = floor.filter(|oldest| kubernetes.series() < oldest.series()) else { return };
    let severity = if is_assumed { Severity::Warning } else { Severity::Error };
    let mut finding = Finding::new(severity, span, format!("Kubernetes {kubernetes} is too old for kOps {kops}"))
        .note(format!("`kops update cluster` stops on anything below {}.{}", oldest.major, oldest.minor));
    if is_assumed {
        finding = finding.note("the cluster has fields that older releases of kOps do not know");
    }
    out.push(match RELEASES.iter().rfind(|release| release.can_run(kubernetes)) {
        Some(last) => finding.help(format!("upgrade one minor version at a time, starting with kOps {}", last.version)),
        None => finding.help("use a newer Kubernetes version"),
    });
}

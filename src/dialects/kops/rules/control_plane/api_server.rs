//! How the API server authorizes and audits requests.

use crate::dialects::kops::rules::prelude::*;

const MODES: [&str; 6] = ["ABAC", "AlwaysAllow", "AlwaysDeny", "Node", "RBAC", "Webhook"];
const RBAC_BY_DEFAULT: &str = "1.36..";

fn chooses_no_authorization(cluster: &Cluster) -> bool {
    let authorization = cluster.spec.child("authorization");
    authorization.child("rbac").is_absent() && authorization.child("alwaysAllow").is_absent()
}

pub fn authorization_omitted(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let is_fragment = cluster.spec.child("etcdClusters").is_absent();
    if is_fragment
        || !chooses_no_authorization(cluster)
        || !cluster.spec.get("kubeAPIServer.authorizationMode").is_absent()
    {
        return;
    }
    let span = cluster.spec.get("authorization.rbac").key_span();
    let finding = if cx.kops().is_in(RBAC_BY_DEFAULT) {
        Finding::advice(span, "no authorization mode is chosen, and kOps 1.36 changed the default to RBAC")
            .note("if an older kOps made the cluster, `kops replace` switches the mode and can lock workloads out")
    } else {
        Finding::warning(span, "no authorization mode is chosen, so every authenticated caller may do anything")
            .note("the default is `AlwaysAllow`; from kOps 1.36 the same file means RBAC")
    };
    out.push(finding.help("write `rbac: {}` under `authorization`; the braces are needed"));
}

pub fn authorization_mode(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let server = cluster.spec.child("kubeAPIServer");
    let field = server.child("authorizationMode");
    let Some(modes) = field.str() else { return };
    let refusal = |message: String| Finding::error(field.span(), message).note(CLUSTER_REFUSED);
    if modes.contains("Webhook") && server.child("authorizationWebhookConfigFile").is_absent() {
        out.push(
            refusal("the mode `Webhook` needs `authorizationWebhookConfigFile`".into())
                .help("set it to the path of the webhook's kubeconfig on the control plane"),
        );
    }
    let uses_rbac = cluster.spec.get("authorization.rbac").is_set()
        || (chooses_no_authorization(cluster) && cx.kops().is_in(RBAC_BY_DEFAULT));
    if !uses_rbac || !cx.kops().is_in("1.19.2..") {
        return;
    }
    if let Some(mode) = modes.split(',').find(|mode| !MODES.contains(mode)) {
        let message = format!("{} is not an authorization mode", code(mode));
        return out.push(refusal(message).help(text::suggest(mode, &MODES)));
    }
    let lacks = |needed: &&str| !modes.split(',').any(|mode| mode == *needed);
    let missing: Vec<String> = ["Node", "RBAC"].into_iter().filter(lacks).map(code).collect();
    let needs_both = cluster.cloud() == Some("aws") && cluster.kubernetes().is_some_and(|own| own.is_in("1.19.."));
    if needs_both && !missing.is_empty() {
        let message = format!("on AWS, `authorizationMode` must include {}", text::list(missing, "and"));
        out.push(refusal(message).help("start the list with `Node,RBAC`, or remove the field"));
    }
}

fn directory(path: &str) -> Option<&std::path::Path> {
    std::path::Path::new(path).parent().filter(|_| !path.contains(".."))
}

pub fn audit_webhook_directory(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let server = cluster.spec.child("kubeAPIServer");
    let (webhook, policy) = (server.child("auditWebhookConfigFile"), server.child("auditPolicyFile"));
    let Some((own, wanted)) = webhook.text().and_then(directory).zip(policy.text().and_then(directory)) else { return };
    if own != wanted && cx.kops().is_in("1.26.6..") {
        out.push(
            Finding::error(webhook.span(), "the audit webhook's file is not in the audit policy's directory")
                .related(policy.span(), "the audit policy")
                .note(CLUSTER_REFUSED)
                .help(format!("move the file to {}", code(&wanted.to_string_lossy()))),
        );
    }
}

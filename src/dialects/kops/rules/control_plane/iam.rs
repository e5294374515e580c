//! The IAM permissions of machines and service accounts.

use serde_json::Value;

use super::STOPS;
use crate::dialects::kops::rules::prelude::*;

const MOST_POLICY_BYTES: usize = 10_240;

pub fn policy(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let inline = cluster.spec.child("additionalPolicies").entries();
    out.extend(inline.clone().filter_map(|policy| unknown_role(policy, cx)));
    for policy in cluster.spec.child("externalPolicies").entries() {
        out.extend(unknown_role(policy, cx).filter(|_| cx.kops().is_in("1.19..")));
    }
    out.extend(inline.filter_map(|policy| match bad_statements(policy, true) {
        Some(finding) => Some(finding.note(CLUSTER_REFUSED)),
        None => bad_size(policy).filter(|_| is_attached(policy.key(), cluster) && cx.kops().is_in("1.23..")),
    }));
    out.extend(profile_of_two_roles(cluster));
    for account in cluster.spec.get("iam.serviceAccountExternalPermissions").items() {
        let policy = account.get("aws.inlinePolicy");
        if cluster.cloud() == Some("aws") && policy.text().is_some() {
            let size = || bad_size(policy).filter(|_| cx.kops().is_in("1.23.."));
            out.extend(bad_statements(policy, false).map(|finding| finding.note(STOPS)).or_else(size));
        }
    }
}

fn unknown_role(policy: Field, cx: &Context) -> Option<Finding> {
    const ROLES: [(&str, &str); 5] =
        [("master", ""), ("node", ""), ("bastion", ""), ("apiserver", "1.21.."), ("control-plane", "1.26..")];
    let key = policy.key();
    let is_known = |&(_, releases): &(&str, &'static str)| releases.is_empty() || cx.kops().is_in(releases);
    if !policy.is_set() || ROLES.iter().any(|role| role.0 == key && is_known(role)) {
        return None;
    }
    let roles: Vec<&str> = ROLES.into_iter().filter(is_known).map(|(role, _)| role).collect();
    let finding = Finding::error(policy.key_span(), format!("{} is not a role that can have policies", code(key)));
    Some(finding.note(CLUSTER_REFUSED).help(text::suggest(key, &roles)))
}

fn bad_statements(policy: Field, checks_effects: bool) -> Option<Finding> {
    let fault = |message: String| Finding::error(policy.key_span(), message);
    let statements = match serde_json::from_str(policy.str()?) {
        Ok(Value::Array(statements)) => statements,
        Ok(Value::Null) => return None,
        Ok(_) => {
            let finding = fault("the policy must be a JSON list of statements".into());
            return Some(finding.help("keep only the list, without `Version` and `Statement` around it"));
        }
        Err(error) => {
            let finding = fault(format!("the policy is not valid JSON: {error}"));
            return Some(finding.help("write a JSON list of statements; positions count from the start of the policy"));
        }
    };
    if let Some((key, wanted)) = statements.iter().find_map(mistyped) {
        let finding = fault(format!("{} in the policy must be {wanted}", code(key)));
        return Some(finding.help(
            "kOps supports only part of IAM's policy syntax; attach a policy that needs more in `externalPolicies`",
        ));
    }
    // Go matches the names of JSON fields in any case.
    let has_effect = |statement: &Value| {
        let mut fields = statement.as_object().into_iter().flatten();
        fields.any(|(key, value)| key.eq_ignore_ascii_case("Effect") && (value == "Allow" || value == "Deny"))
    };
    let number = statements.iter().position(|statement| checks_effects && !has_effect(statement))? + 1;
    let finding = fault(format!("statement {number} of the policy has no valid `Effect`"));
    Some(finding.help("set `Effect` to `Allow` or `Deny`, with the capital"))
}

/// A key of the statement whose value kOps cannot decode, and what it wants there.
fn mistyped(statement: &Value) -> Option<(&str, &'static str)> {
    statement.as_object()?.iter().filter(|(_, value)| !value.is_null()).find_map(|(key, value)| {
        let wanted = match key.to_ascii_lowercase().as_str() {
            "action" | "resource" if !value.is_string() && !value.is_array() => "a string or a list",
            "condition" | "principal" if !value.is_object() => "an object",
            _ => return None,
        };
        Some((key.as_str(), wanted))
    })
}

/// Whether kOps makes an IAM role for machines of this role.
fn is_attached(key: &str, cluster: &Cluster) -> bool {
    let role = match key {
        "master" | "control-plane" => Role::ControlPlane,
        "apiserver" => Role::ApiServer,
        "bastion" => Role::Bastion,
        "node" => Role::Node,
        _ => return false,
    };
    let uses_it = |group: &Group| group.role == Some(role) && group.spec.get("iam.profile").is_absent();
    cluster.cloud() == Some("aws") && cluster.groups.iter().any(uses_it)
}

fn bad_size(policy: Field) -> Option<Finding> {
    let statements: Option<Vec<Value>> = serde_json::from_str(policy.str()?).ok()?;
    let statements = statements.unwrap_or_default();
    // kOps drops other keys, such as `Sid`, and counts no white space.
    let is_kept = |key: &str| ["Action", "Condition", "Effect", "Resource"].contains(&key);
    let kept = statements.iter().filter_map(Value::as_object).flatten().filter(|(key, _)| is_kept(key));
    let bytes: usize = kept.map(|(key, value)| key.len() + value.to_string().replace(' ', "").len()).sum();
    let (message, help) = match bytes {
        _ if statements.is_empty() => ("the policy has no statement".into(), "remove it"),
        ..=MOST_POLICY_BYTES => return None,
        _ => (format!("the policy is longer than {MOST_POLICY_BYTES} bytes"), "move a part to `externalPolicies`"),
    };
    Some(Finding::error(policy.key_span(), message).note(STOPS).help(help))
}

fn profile_of_two_roles(cluster: &Cluster) -> Option<Finding> {
    let mut first_users = std::collections::HashMap::new();
    cluster.groups.iter().filter(|_| cluster.cloud() == Some("aws")).find_map(|group| {
        let (profile, role) = (group.spec.get("iam.profile"), group.role?);
        let (first, first_role) = *first_users.entry(profile.text()?).or_insert((profile, role));
        (first_role != role).then(|| {
            Finding::error(profile.span(), "groups of different roles share this instance profile")
                .related(first.span(), "also used here")
                .note(STOPS)
                .help("give each role a profile of its own")
        })
    })
}

/// Whether kOps itself makes a role for this service account of `kube-system`.
fn is_add_on_account(name: &str, spec: Field) -> bool {
    let is = |path, default| spec.get(path).bool_or(default) == Some(true);
    is("iam.useServiceAccountExternalPermissions", false)
        && match name {
            "aws-cloud-controller-manager" => true,
            "aws-load-balancer-controller" => is("awsLoadBalancerController.enabled", false),
            "aws-node-termination-handler" => is("nodeTerminationHandler.enabled", false),
            "cluster-autoscaler" => is("clusterAutoscaler.enabled", false),
            "ebs-csi-controller-sa" => is("cloudConfig.awsEBSCSIDriver.managed", true),
            "external-dns" => spec.get("externalDns.provider").str() == Some("external-dns"),
            "karpenter" => is("karpenter.enabled", false),
            _ => false,
        }
}

pub fn duplicate_service_account(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let mut seen = std::collections::HashMap::new();
    for account in cluster.spec.get("iam.serviceAccountExternalPermissions").items() {
        let field = account.child("name");
        let Some((namespace, name)) = account.child("namespace").text().zip(field.text()) else { continue };
        if let Some(earlier) = seen.insert((namespace, name), field.span()) {
            let message = format!("the service account {} is listed twice", code(&format!("{namespace}/{name}")));
            out.push(
                Finding::error(field.span(), message)
                    .related(earlier, "also listed here")
                    .note(CLUSTER_REFUSED)
                    .help("merge the permissions into one entry"),
            );
        } else if namespace == "kube-system"
            && cluster.cloud() == Some("aws")
            && is_add_on_account(name, cluster.spec)
            && cx.kops().is_in("1.29..")
        {
            out.push(
                Finding::error(field.span(), format!("kOps already makes a role for its add-on's {}", code(name)))
                    .note("`kops update cluster` crashes on the second role of that name")
                    .help("remove this entry"),
            );
        }
    }
}

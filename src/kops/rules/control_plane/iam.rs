//! The IAM permissions of machines and service accounts.

use serde_json::Value;

use crate::kops::rules::prelude::*;

const REFUSED: &str = "kOps refuses the Cluster";

pub fn policy(cluster: &Cluster, cx: &Context, out: &mut Vec<Finding>) {
    let inline = cluster.spec.child("additionalPolicies").entries();
    out.extend(inline.clone().filter_map(|policy| unknown_role(policy, cx)));
    for policy in cluster.spec.child("externalPolicies").entries() {
        out.extend(unknown_role(policy, cx).filter(|_| cx.kops().is_in("1.19..")));
    }
    out.extend(inline.filter_map(|policy| bad_statements(policy, true)).map(|finding| finding.note(REFUSED)));
    for account in cluster.spec.get("iam.serviceAccountExternalPermissions").items() {
        let policy = account.get("aws.inlinePolicy");
        if cluster.cloud() == Some("aws") && policy.text().is_some() {
            out.extend(bad_statements(policy, false).map(|finding| finding.note("`kops update cluster` stops")));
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
    Some(finding.note(REFUSED).help(text::suggest(key, &roles)))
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
    // Go matches the names of JSON fields in any case.
    let has_effect = |statement: &Value| {
        let mut fields = statement.as_object().into_iter().flatten();
        fields.any(|(key, value)| key.eq_ignore_ascii_case("Effect") && (value == "Allow" || value == "Deny"))
    };
    let number = statements.iter().position(|statement| checks_effects && !has_effect(statement))? + 1;
    let finding = fault(format!("statement {number} of the policy has no valid `Effect`"));
    Some(finding.help("set `Effect` to `Allow` or `Deny`, with the capital"))
}

pub fn duplicate_service_account(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let mut seen = std::collections::HashMap::new();
    for account in cluster.spec.get("iam.serviceAccountExternalPermissions").items() {
        let field = account.child("name");
        let Some((namespace, name)) = account.child("namespace").text().zip(field.text()) else { continue };
        if let Some(earlier) = seen.insert((namespace, name), field.span()) {
            let message = format!("the service account {} is listed twice", code(&format!("{namespace}/{name}")));
            out.push(
                Finding::error(field.span(), message)
                    .related(earlier, "also listed here")
                    .note(REFUSED)
                    .help("merge the permissions into one entry"),
            );
        }
    }
}

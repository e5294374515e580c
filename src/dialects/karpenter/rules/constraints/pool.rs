//! The NodePool's constraints that no row can say.

use super::refusal;
use crate::dialects::karpenter::rules::prelude::*;
use crate::kubernetes::label_key_fault;

/// The finding for a key that the CRD's pattern refuses. That sets no limit on the length of either part.
fn key_fault(field: Field) -> Option<Finding> {
    let key = field.text().filter(|key| key.split('/').all(|part| part.len() <= 63))?;
    Some(label_key_fault(key)?.at(field.span()).note(super::REFUSED))
}

pub fn malformed(pool: &Pool, out: &mut Vec<Finding>) {
    out.extend(pool.taints().chain(pool.requirements().items()).filter_map(|item| key_fault(item.child("key"))));
}

pub fn required(pool: &Pool, out: &mut Vec<Finding>) {
    let class_ref = pool.class_ref();
    // v1beta1's `apiVersion` in the place of `group` has a finding of its own.
    let lacks =
        |key: &str| class_ref.child(key).is_absent() && (key == "kind" || class_ref.child("apiVersion").is_absent());
    let (keys, lines): (Vec<_>, Vec<_>) = [("group", "karpenter.k8s.aws"), ("kind", "EC2NodeClass")]
        .into_iter()
        .filter(|(key, _)| class_ref.is_set() && lacks(key))
        .map(|(key, value)| (code(key), format!("`{key}: {value}`")))
        .unzip();
    if !keys.is_empty() {
        let message = format!("`nodeClassRef` needs {}", text::list(keys, "and"));
        out.push(refusal(class_ref.span(), message, format!("for an EC2NodeClass, add {}", text::list(lines, "and"))));
    }
    if pool.node_spec().is_set() && pool.requirements().is_absent() {
        let help = "add it; `requirements: []` allows every machine";
        out.push(refusal(pool.requirements().span(), "`requirements` is missing", help));
    }
}

pub fn conflict(pool: &Pool, out: &mut Vec<Finding>) {
    let replicas = pool.spec().child("replicas");
    let limits = pool.spec().child("limits").entries().filter(|limit| limit.key() != "nodes" && limit.is_set());
    out.extend(limits.filter(|_| replicas.is_set()).take(1).map(|limit| {
        refusal(limit.key_span(), "a pool with `replicas` can limit only `nodes`", "remove the other limits")
            .related(replicas.span(), "`replicas` is set")
    }));
}

pub fn requirement_malformed(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    out.extend(pool.requirements().items().filter_map(requirement_fault));
}

fn requirement_fault(requirement: Field) -> Option<Finding> {
    let [operator, values, least] = ["operator", "values", "minValues"].map(|key| requirement.child(key));
    let is_list = values.items().next().is_some() || (values.is_blank() && values.str().is_none());
    let count = (is_list && values.is_known_in_full()).then(|| values.items().count())?;
    match operator.str()? {
        "In" if count == 0 => {
            Some(refusal(operator.span(), "`In` needs at least one value", "list them in `values`, or use `Exists`"))
        }
        "In" => least.int().filter(|&least| least > count as i64 && least <= 50).map(|wanted| {
            let message = format!("`minValues` is {wanted}, but `values` has only {count}");
            refusal(least.span(), message, "lower it, or list more values")
        }),
        name @ ("Gt" | "Lt" | "Gte" | "Lte") => {
            let is_wrong = |value: &Field| value.str().is_some_and(|text| !text.parse::<i64>().is_ok_and(|n| n >= 0));
            let span = if count == 1 { values.items().find(is_wrong)?.span() } else { values.span() };
            let message = format!("`{name}` needs exactly one value, a whole number that is not negative");
            Some(refusal(span, message, "write it as in `values: [\"4\"]`, with no unit; memory is in MiB"))
        }
        _ => None,
    }
}

//! Keys and types, against the field table.

use super::prelude::*;
use crate::finding::Fix;
use crate::schema::{self, Mismatch, Problem};

const PRUNED: &str = "kubectl refuses the object; a tool that does not ask for strict validation drops the field";

/// The keys of v1beta1 that v1 lacks: the map that held each, the key, and the remedy.
const MOVED: [(&str, &str, &str); 3] = [
    ("NodePool.spec.disruption", "expireAfter", "move it to `spec.template.spec`; without it nodes expire after 720h"),
    ("NodePool.spec.template.spec", "kubelet", "move it to the `spec` of the EC2NodeClass"),
    ("NodePool.spec.template.spec.nodeClassRef", "apiVersion", "write `group`, without the version"),
];

fn mismatches(object: &Object, problem: Problem) -> impl Iterator<Item = &Mismatch> {
    object.mismatches.iter().filter(move |mismatch| mismatch.problem == problem)
}

fn move_of(mismatch: &Mismatch) -> Option<&'static str> {
    MOVED.iter().find(|(holder, key, _)| *holder == mismatch.shape.path && *key == mismatch.key).map(|row| row.2)
}

pub fn unknown_field(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let Some(kind) = object.shape else { return };
    let is_directive = |mismatch: &Mismatch| object.is_patch && mismatch.key.starts_with('$');
    for mismatch in mismatches(object, Problem::UnknownKey).filter(|m| move_of(m).is_none() && !is_directive(m)) {
        let place = mismatch.holder(kind.name);
        let guess = schema::misplaced_key(mismatch, kind);
        // Releases after 1.14 pass any kubelet setting on.
        let is_certain = guess.is_some() && (mismatch.shape.name != "kubelet" || object.kind.is_none());
        let otherwise = match object.kind {
            Some(_) => "remove it, unless it is newer than Karpenter 1.14",
            None => "remove it, or move the object to `v1` if the field is from there",
        };
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        out.push(
            Finding::new(severity, mismatch.key_span, format!("{place} has no field {}", code(&mismatch.key)))
                .note(PRUNED)
                .fix(schema::respelling(mismatch, cx.sources))
                .help(guess.unwrap_or_else(|| otherwise.to_owned())),
        );
    }
}

pub fn wrong_type(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for mismatch in mismatches(object, Problem::WrongType) {
        let finding = schema::wrong_type(mismatch, cx.sources);
        let finding = finding.note("the API server does not convert between types, and refuses the object");
        out.push(match mismatch.shape.path {
            _ if Field::new(&mismatch.value).is_absent() => finding.help("remove the empty item, or fill it in"),
            "NodePool.spec.limits{}" => finding.help("write a whole number, or a quantity such as `500m` or `64Gi`"),
            // Quotes alone would only lead to the next refusal.
            "EC2NodeClass.spec.blockDeviceMappings[].ebs.volumeSize" => {
                Finding { fix: None, ..finding }.help("write the size with its unit, as in `100Gi`")
            }
            _ => finding,
        });
    }
}

pub fn v1beta1_field(object: &Object, _: &Context, out: &mut Vec<Finding>) {
    for (mismatch, help) in mismatches(object, Problem::UnknownKey).filter_map(|m| Some((m, move_of(m)?))) {
        let message = format!("{} belonged here in v1beta1, but not in v1", code(&mismatch.key));
        out.push(Finding::error(mismatch.key_span, message).note(PRUNED).help(help));
    }
    let gone = |path, value| {
        let field = object.spec().get(path);
        let finding = Finding::error(field.span(), format!("`{value}` is a value of v1beta1, and not of v1"));
        (object.kind.is_some() && field.str() == Some(value)).then(|| finding.note(super::REFUSED))
    };
    out.extend(gone("disruption.consolidationPolicy", "WhenUnderutilized").map(|finding| {
        let fix = Fix::safe("use the new name", finding.span, "WhenEmptyOrUnderutilized");
        finding.help("write `WhenEmptyOrUnderutilized`").fix(fix)
    }));
    let ubuntu = "use `AL2` or `Custom`, and select the Ubuntu image in `amiSelectorTerms`";
    out.extend(gone("amiFamily", "Ubuntu").map(|finding| finding.help(ubuntu)));
}

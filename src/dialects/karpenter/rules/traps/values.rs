//! Values of requirements, labels and taints that the API server does not look into.

use std::collections::HashMap;

use super::node::fits_key_pattern;
use super::unsatisfiable::LAUNCHES_NOTHING;
use crate::aws;
use crate::dialects::karpenter::catalogue::{Label, closed_values};
use crate::dialects::karpenter::requirement::Requirement;
use crate::dialects::karpenter::rules::prelude::*;
use crate::dialects::karpenter::selection::is_memory_in_gib;
use crate::finding::Fix;
use crate::kubernetes::{label_key_fault, label_value_fault};
use crate::source::Span;

const SKIPPED: &str = "the pool is stored, but Karpenter marks it as failing validation and launches nothing from it";
/// How EC2, EKS and `uname` spell the values of the closed keys.
const SYNONYMS: [(&str, &str); 4] = [("x86_64", "amd64"), ("x86", "amd64"), ("aarch64", "arm64"), ("arm", "arm64")];
/// The makers of GPUs in types for which the table has no facts.
const RARE_GPU_MAKERS: [&str; 2] = ["amd", "habana"];

fn well_formed<'a>(requirement: &Requirement<'a>) -> Vec<(&'a str, Span)> {
    requirement.values.iter().copied().filter(|(value, _)| label_value_fault(value).is_none()).collect()
}

fn effect_of_stray(requirement: &Requirement) -> Option<&'static str> {
    match requirement.operator? {
        "In" => Some("the value selects nothing"),
        "NotIn" => Some("the value excludes nothing"),
        _ => None,
    }
}

pub fn invalid(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    for requirement in Requirement::all_of(pool).iter().filter(|_| pool.is_aws()) {
        out.extend(memory_in_gib(requirement).or_else(|| region_as_zone(requirement)));
        let Some((allowed, effect)) = closed_values(requirement.key).zip(effect_of_stray(requirement)) else {
            continue;
        };
        let is_fatal = requirement.is_in() && !allowed.iter().any(|value| requirement.may_allow(value));
        for (value, span) in well_formed(requirement).into_iter().filter(|(value, _)| !allowed.contains(value)) {
            let message = format!("{} is not a value of {}", code(value), code(requirement.key));
            let finding = if is_fatal {
                Finding::error(span, message).note(LAUNCHES_NOTHING)
            } else {
                Finding::warning(span, message).note(effect)
            };
            let synonym =
                SYNONYMS.iter().find(|(other, own)| other.eq_ignore_ascii_case(value) && allowed.contains(own));
            out.push(finding.help(text::suggest(synonym.map_or(value, |(_, own)| own), allowed)));
        }
    }
}

fn region_as_zone(requirement: &Requirement) -> Option<Finding> {
    let effect = effect_of_stray(requirement).filter(|_| requirement.key == "topology.kubernetes.io/zone")?;
    let (value, span) = well_formed(requirement).into_iter().find(|(value, _)| aws::is_region(value))?;
    let finding = Finding::warning(span, format!("{} is a region, not a zone", code(value))).note(effect);
    Some(finding.help(format!("name its zones, such as {}", code(&format!("{value}a")))))
}

fn memory_in_gib(requirement: &Requirement) -> Option<Finding> {
    let (value, span) = requirement.values.iter().find(|(value, _)| is_memory_in_gib(requirement, value))?;
    let mib = value.parse::<u32>().ok()? * 1024;
    let effect = match requirement.operator? {
        "Gt" | "Gte" | "NotIn" => {
            "every instance type has more memory than this, so the requirement excludes none of them"
        }
        _ => "no instance type has so little memory, so the requirement matches none of them",
    };
    let finding = Finding::warning(*span, format!("`instance-memory` is in MiB, so this means {value} MiB"))
        .note(effect)
        .help(format!("for {value} GiB, write `\"{mib}\"`"));
    Some(finding.fix(Fix::suggestion("write it in MiB", *span, format!("\"{mib}\""))))
}

pub fn unknown(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    for requirement in Requirement::all_of(pool).iter().filter(|_| pool.is_aws()) {
        let Some((label, effect)) = Label::of(requirement.key).zip(effect_of_stray(requirement)) else { continue };
        for (value, span) in well_formed(requirement).into_iter().filter(|(value, _)| is_stray(label, value)) {
            let message = format!("no known instance type has {} as its {}", code(value), code(label.key()));
            let finding = Finding::warning(span, message);
            if let Some(help) = certain_remedy(label, value) {
                out.push(finding.note(effect).help(help));
            } else if requirement.operator == Some("In") {
                // Only here: to exclude a name that does not exist is harmless.
                let near = text::nearest(value, label.values().iter().copied());
                let help = near.map(|near| format!("did you mean {}?", code(near)));
                out.push(
                    finding
                        .note(format!("unless it is newer than this release of iglint, {effect}"))
                        .help(help.unwrap_or_else(|| "compare it with `aws ec2 describe-instance-types`".to_owned())),
                );
            }
        }
    }
}

fn is_stray(label: Label, value: &str) -> bool {
    match label {
        Label::GpuName => value.contains(|c: char| c.is_ascii_uppercase()),
        Label::GpuMaker if RARE_GPU_MAKERS.contains(&value) => false,
        _ => label.holds_names() && !label.values().contains(value),
    }
}

/// For a value that no newer type can explain.
fn certain_remedy(label: Label, value: &str) -> Option<String> {
    let lower = value.to_ascii_lowercase();
    if lower != value && !is_stray(label, &lower) {
        return Some(format!("write it in lower case: {}", code(&lower)));
    }
    let parts_of_name = [Label::Type, Label::Family, Label::Category, Label::Size];
    let owner = parts_of_name.into_iter().find(|other| other.values().contains(value));
    let owner = owner.filter(|_| parts_of_name.contains(&label))?;
    Some(format!("{} is a value of `{}`: use that key for it", code(value), owner.key()))
}

pub fn runtime_validation(pool: &Pool, _: &Context, out: &mut Vec<Finding>) {
    for requirement in Requirement::listed_in(pool.requirements()) {
        // The API server checks the numbers of the other operators.
        let values = requirement.values.iter().filter(|_| effect_of_stray(&requirement).is_some());
        for (value, span) in values {
            let Some(fault) = label_value_fault(value) else { continue };
            let finding = fault.at(*span).note(SKIPPED);
            out.push(if value.contains(['*', ',']) {
                finding.help("list each value as an item of its own; there are no wildcards")
            } else {
                finding
            });
        }
    }
    let label_keys = pool.labels().entries().map(|label| (label.key(), label.key_span()));

    let keys = pool.requirements().items().chain(pool.taints()).map(|item| item.child("key"));
    // The API server's pattern catches every fault of these keys but their length.
    let long_keys = keys.filter_map(|key| Some((key.text()?, key.span()))).filter(|(key, _)| fits_key_pattern(key));
    for (key, span) in label_keys.chain(long_keys) {
        out.extend(label_key_fault(key).map(|fault| fault.at(span).note(SKIPPED)));
    }
    let mut seen = HashMap::new();
    for taint in pool.taints() {
        let key = taint.child("key");
        let Some((name, effect)) = key.text().zip(taint.child("effect").text()) else { continue };
        if let Some(first) = seen.insert((name, effect), key.span()) {
            out.push(
                Finding::error(key.span(), format!("the taint {} is given twice with {}", code(name), code(effect)))
                    .related(first, "also here")
                    .note(SKIPPED)
                    .help("keep one: in `taints` if it stays, or in `startupTaints` if something removes it"),
            );
        }
    }
}

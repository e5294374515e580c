//! Keys and types, against the field table.

use super::prelude::*;
use crate::dialects::kops::fields;
use crate::releases::kops as releases;
use crate::schema::{self, Mismatch, Problem};

/// Names from other tools, and the InstanceGroup field that does the same.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("instanceType", "machineType"),
    ("instanceTypes", "mixedInstancesPolicy.instances"),
    ("ami", "image"),
    ("labels", "nodeLabels"),
    ("tags", "cloudLabels"),
    ("volumeSize", "rootVolumeSize"),
    ("volumeType", "rootVolumeType"),
    ("diskSize", "rootVolumeSize"),
    ("spotPrice", "maxPrice"),
    ("preemptible", "gcpProvisioningModel"),
];

/// Fields that once took any text, and the releases that parse them. Source: pkg/apis/kops/v1alpha2 at each tag.
const PARSED_IN: &[(&[&str], &str)] = &[
    (&["cpuLimit", "cpuRequest", "memoryLimit", "memoryRequest"], "1.23.."),
    (&["discoveryPollInterval"], "1.24.1.."),
    (&["imageMaximumGCAge", "imageMinimumGCAge"], "1.33.."),
];

fn mismatches(object: &Object, problem: Problem) -> impl Iterator<Item = &Mismatch> {
    object.mismatches.iter().filter(move |mismatch| mismatch.problem == problem)
}

pub fn unknown_field(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for mismatch in mismatches(object, Problem::UnknownKey).filter(|mismatch| !is_scaffolding(mismatch, cx)) {
        let Some(kind) = object.kind.and_then(|kind| fields::layout_of(kind.name(), object.api_version())) else {
            return;
        };
        let guess = other_layout_name(mismatch, object).or_else(|| foreign_name(mismatch));
        let guess = guess.or_else(|| schema::misplaced_key(mismatch, kind));
        let place = mismatch.holder(kind.name);
        // A release newer than the table may have added a field with a similar name.
        let is_certain = guess.is_some() && cx.tool.version.series() <= releases::newest().series();
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        out.push(
            Finding::new(severity, mismatch.key_span, format!("{place} has no field {}", code(&mismatch.key)))
                .label("kOps drops this without a warning")
                .fix(schema::respelling(mismatch, cx.sources))
                .help(
                    guess.unwrap_or_else(|| format!("remove it, unless it is newer than kOps {}", releases::newest())),
                ),
        );
    }
}

/// A top-level key that exists only to hold anchors, or the `status` of an export.
fn is_scaffolding(mismatch: &Mismatch, cx: &Context) -> bool {
    let holds_anchor = || cx.sources.text(mismatch.key_span.to(mismatch.value.span)).contains(" &");
    mismatch.shape.field_path().is_empty() && (mismatch.key == "status" || holds_anchor())
}

/// The remedy for a key that the other API version has.
fn other_layout_name(mismatch: &Mismatch, object: &Object) -> Option<String> {
    let path = format!("{}.{}", mismatch.shape.path, mismatch.key);
    let children = mismatch.value.entries().iter().map(|entry| format!("{path}.{}", entry.key));
    let written: Vec<String> = children.chain([path.clone()]).collect();
    let is_new = object.api_version() == "v1alpha3";
    let pairs = fields::v1alpha3_rows().map(|[new, old, _]| if is_new { (old, new) } else { (new, old) });
    let meant = pairs.filter(|(other, own)| other != own && written.iter().any(|path| path == other));
    let meant: Vec<String> = meant.filter_map(|(_, own)| own.split_once('.')).map(|(_, path)| code(path)).collect();
    let other = if is_new { "v1alpha2" } else { "v1alpha3" };
    (!meant.is_empty()).then(|| format!("that is {other}'s name; did you mean {}?", text::list(meant, "and")))
}

fn foreign_name(mismatch: &Mismatch) -> Option<String> {
    let (_, name) = FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == mismatch.key)?;
    (mismatch.shape.path == "InstanceGroup.spec").then(|| format!("did you mean `{name}`?"))
}

pub fn wrong_type(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for mismatch in mismatches(object, Problem::WrongType) {
        let shape = mismatch.shape;
        // A scalar price has its own rule, and a release that lacks the field never looks at its value.
        let is_price = shape.path == "InstanceGroup.spec.maxPrice" && !mismatch.value.is_collection();
        if is_price || (shape.releases.end().is_some() && !shape.releases.contains(cx.kops())) {
            continue;
        }
        let mut finding = schema::wrong_type(mismatch, cx.sources);
        let key = shape.path.rsplit('.').next().unwrap_or_default();
        let is_parsed = || PARSED_IN.iter().any(|(keys, releases)| keys.contains(&key) && cx.kops().is_in(releases));
        if shape.older_type.is_some_and(|older| older.accepts(&mismatch.value)) && !is_parsed() {
            finding.severity = Severity::Warning;
            out.push(finding.note("current kOps releases refuse the whole file; older ones took any text here"));
        } else {
            out.push(finding.note("kOps does not convert between types, and refuses the whole file"));
        }
    }
}

pub fn not_in_release(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let mut reported = None;
    for mismatch in mismatches(object, Problem::ReleaseBound) {
        let (releases, kops) = (mismatch.shape.releases, cx.kops());
        let is_inside_reported = reported.is_some_and(|outer: &Mismatch| outer.value.span.contains(mismatch.key_span));
        if releases.contains(kops) || is_inside_reported {
            continue;
        }
        reported = Some(mismatch);
        let (label, help) = match (releases.first_after(kops), releases.end()) {
            (Some(first), _) => (format!("added in kOps {first}"), format!("use kOps {first} or later, or remove it")),
            (None, Some(end)) => (format!("removed in kOps {end}"), "remove it".to_owned()),
            (None, None) => continue,
        };
        let message = format!("kOps {kops} does not know {}, and drops it without a warning", code(&mismatch.key));
        out.push(Finding::warning(mismatch.key_span, message).label(label).help(help));
    }
}

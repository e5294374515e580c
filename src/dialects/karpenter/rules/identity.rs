//! What an object is, and what it is called.

use std::collections::HashMap;

use super::migration;
use super::prelude::*;
use crate::config::Tool;
use crate::dialects::karpenter::manifest::{AWS_GROUP, CORE_GROUP, Kind};
use crate::kubernetes::is_dns_name;
use crate::releases;
use crate::version::Version;

/// The versions that are gone, and the first release without each.
const REMOVED: [(&str, &str); 3] = [("v1alpha1", "0.33"), ("v1alpha5", "0.33"), ("v1beta1", "1.1")];

/// Each kind, the v1 kind that stands for it, and that one's group.
const KINDS: [(&str, &str, &str); 6] = [
    ("NodePool", "NodePool", CORE_GROUP),
    ("Provisioner", "NodePool", CORE_GROUP),
    ("NodeClaim", "NodeClaim", CORE_GROUP),
    ("Machine", "NodeClaim", CORE_GROUP),
    ("EC2NodeClass", "EC2NodeClass", AWS_GROUP),
    ("AWSNodeTemplate", "EC2NodeClass", AWS_GROUP),
];

fn removed_in(object: &Object) -> Option<&'static str> {
    let (_, version) = object.field().child("apiVersion").str()?.split_once('/')?;
    REMOVED.iter().find(|(old, _)| *old == version).map(|&(_, release)| release)
}

pub fn has_older_api(object: &Object) -> bool {
    removed_in(object).is_some() && KINDS.iter().any(|(kind, ..)| *kind == object.kind_name())
}

pub fn api_version(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let [api, kind] = ["apiVersion", "kind"].map(|key| object.field().child(key));
    let (Some(written), Some(name), None) = (api.str(), kind.text(), object.kind) else { return };
    let refusal = "the API server knows no such kind in this version, and refuses the object";
    let Some(&(_, successor, group)) = KINDS.iter().find(|(own, ..)| *own == name) else {
        // Karpenter has other kinds, so only a slip is reported.
        let meant = text::nearest(name, Kind::ALL.map(Kind::name)).or((name == "NodeClass").then_some("EC2NodeClass"));
        let finding = Finding::error(kind.span(), format!("Karpenter has no kind {}", code(name))).note(refusal);
        return out.extend(meant.map(|meant| finding.help(format!("did you mean `{meant}`?"))));
    };
    let current = format!("{group}/v1");
    let move_to = format!("use `{successor}` in `{current}`");
    out.push(match removed_in(object).filter(|_| written.starts_with(&format!("{group}/"))) {
        Some(_) if is_fallback(object, &current, cx) => return,
        Some(release) if Version::parse(release) <= supposed_release(cx) => {
            let last = if release == "1.1" { "1.0, which serves both versions" } else { ALPHA_WAY };
            let finding = Finding::error(api.span(), format!("Karpenter {release} and later refuse {}", code(written)));
            migration::explain(object, finding).help(format!("{move_to}; apply it while Karpenter is at {last}"))
        }
        Some(release) => Finding::warning(api.span(), format!("{} was removed in Karpenter {release}", code(written)))
            .note("later releases refuse the object, and no earlier one supports Kubernetes 1.32 or later")
            .help(format!("{move_to}{}", main_changes(name))),
        None if written == current && name == successor => return,
        None => {
            let may_be_newer = name == successor && written.starts_with(&format!("{group}/v2"));
            let severity = if may_be_newer { Severity::Warning } else { Severity::Error };
            Finding::new(severity, api.span(), format!("{} has no `{name}`", code(written))).note(refusal).help(move_to)
        }
    });
}

const ALPHA_WAY: &str = "1.0, after converting it to v1beta1 with `karpenter-convert` at 0.32";

/// The oldest Karpenter that a step of an upgrade allows.
fn supposed_release(cx: &Context) -> Option<Version> {
    cx.floors.get(Tool::Karpenter).max(cx.floors.get(Tool::Kubernetes).and_then(releases::karpenter::oldest_for))
}

/// Whether a template prints the object in a branch that is meant for older releases.
fn is_fallback(object: &Object, current: &str, cx: &Context) -> bool {
    let template = &cx.sources[cx.sources.origin(object.root.span).file].text;
    let is_current =
        |line: &str| line.contains("apiVersion") && line.trim_end_matches(['"', '\'', ' ']).ends_with(current);
    let tests_release = || ["semverCompare", ".Capabilities."].iter().any(|test| template.contains(test));
    object.is_conditional && (tests_release() || template.lines().any(is_current))
}

fn main_changes(kind: &str) -> &'static str {
    match kind {
        "NodePool" => {
            ": `expireAfter` moves to `template.spec`, `kubelet` to the class, and `nodeClassRef` needs `group`"
        }
        "Provisioner" => ": node settings move to `template`, and the `ttlSeconds` fields become durations",
        "EC2NodeClass" => ", which requires `amiSelectorTerms` and lowers the metadata hop limit to 1",
        "AWSNodeTemplate" => ", where each selector is a list of terms, and `role` or `instanceProfile` is required",
        _ => "",
    }
}

pub fn name_invalid(object: &Object, _: &Context, out: &mut Vec<Finding>) {
    let name = object.name();
    let message = match name.str() {
        _ if object.kind.is_none() => return,
        _ if name.is_blank() && object.field().get("metadata.generateName").is_absent() => {
            format!("this {} has no name", object.kind_name())
        }
        Some(text) if !text.is_empty() && !is_dns_name(text) => format!("{} is not a valid name", code(text)),
        None if name.is_set() => "`name` must be a string".to_owned(),
        _ => return,
    };
    out.push(
        Finding::error(name.span(), message)
            .note(super::REFUSED)
            .help("set `metadata.name` to lower-case letters, digits, `-` and `.`, with a letter or digit at each end"),
    );
}

pub fn duplicate_name(manifest: &Manifest, cx: &Context, out: &mut Vec<Finding>) {
    let mut seen = HashMap::new();
    // A template may print only one of the two.
    let is_plain = |object: &&Object| cx.sources[object.file()].pieces.is_none();
    for object in manifest.objects.iter().filter(|object| !object.is_patch).filter(is_plain) {
        let Some(key) = object.kind.zip(object.name().text()) else { continue };
        if let Some(first) = seen.insert(key, object.name().span()) {
            out.push(
                Finding::warning(object.name().span(), format!("{} {} is defined twice", key.0.name(), code(key.1)))
                    .related(first, "first here")
                    .note("this kind is cluster-scoped, so applying the second overwrites the first")
                    .help("rename one, or remove it"),
            );
        }
    }
}

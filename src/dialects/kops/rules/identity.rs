//! What an object is, and which cluster it belongs to.

use std::collections::HashMap;

use super::prelude::*;
use crate::source::Sources;

/// Kinds of the kOps API group that are not written by hand or not read by `kops create -f`.
const OTHER_KINDS: &[&str] = &["Keyset", "Host", "Federation"];

pub fn unknown_kind(manifest: &Manifest, _: &Sources, out: &mut Vec<Finding>) {
    for object in manifest.objects.iter().filter(|object| object.kind.is_none()) {
        let kind = object.field().child("kind");
        let names = Kind::ALL.map(Kind::name);
        if kind.is_blank() {
            // Patches and fragments have no kind either, but those have no name.
            if object.name().is_set() {
                let finding = Finding::error(kind.span(), "this kOps object has no `kind`");
                out.push(finding.help(text::suggest("", &names)));
            }
        } else if let Some(name) = kind.str().filter(|name| !OTHER_KINDS.contains(name) && !name.ends_with("List")) {
            let severity = if text::nearest(name, names).is_some() { Severity::Error } else { Severity::Warning };
            let finding = Finding::new(severity, kind.span(), format!("kOps has no kind {}", code(name)));
            out.push(finding.help(text::suggest(name, &names)));
        }
    }
}

pub fn api_version(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let field = object.field().child("apiVersion");
    let is_accepted = match (object.api_version(), field.str().is_some_and(|text| text.starts_with("kops/"))) {
        ("v1alpha2", _) => true,
        ("v1alpha1", _) => cx.kops().is_in("..1.18"),
        ("v1alpha3", false) => cx.kops().is_in("1.25..1.26 1.29.."),
        _ => false,
    };
    if !is_accepted {
        let message = format!("kOps {} does not read {}", cx.kops(), code(field.str().unwrap_or_default()));
        let help = "use `kops.k8s.io/v1alpha2`; `kops get -o yaml` prints an existing object in that layout";
        out.push(Finding::error(field.span(), message).help(help));
    }
}

pub fn cluster_label(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let label = object.cluster_label();
    let cluster_name = cx.cluster.object.map(Object::name);
    // A nameless Cluster is completed by some other tool, and a state store's own files need no label.
    let is_stored = || cx.sources[object.file()].directory().ends_with("instancegroup");
    let name = cluster_name.and_then(Field::text);
    let is_right = name.is_some() && label.text() == name;
    if is_right || object.kind == Some(Kind::Cluster) || cluster_name.is_some_and(Field::is_blank) || is_stored() {
        return;
    }
    if label.is_blank() {
        let metadata = object.field().child("metadata");
        let wanted = format!("kops.k8s.io/cluster: {}", name.unwrap_or("<the cluster's name>"));
        out.push(
            Finding::error(
                metadata.key_span(),
                format!("{} does not name its cluster", text::one_line(&object.title())),
            )
            .note("`kops create -f` and `replace -f` refuse it, even if you pass --name")
            .help(format!("add {} under `metadata.labels`", code(&wanted))),
        );
    } else if let (Some(written), Some(name), Some(cluster_name)) = (label.text(), name, cluster_name)
        && written != name
    {
        // One file is applied as a whole; a directory may serve several clusters.
        let in_one_file = cx.cluster.file == object.file();
        let severity = if in_one_file { Severity::Error } else { Severity::Warning };
        out.push(
            Finding::new(
                severity,
                label.span(),
                format!("the label names {}, not the Cluster beside it", code(written)),
            )
            .related(cluster_name.span(), "the Cluster's name")
            .note("kOps fails with \"cluster not found\", or adds the object to that other cluster")
            .help(format!("did you mean {}?", code(name))),
        );
    }
}

pub fn duplicate_group(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let mut seen: HashMap<&str, &Object> = HashMap::new();
    for group in cluster.groups.iter().filter(|group| !group.object.is_dropped) {
        let Some(name) = group.name() else { continue };
        let Some(earlier) = seen.insert(name, group.object) else { continue };
        // Two files may be alternatives that are never applied together.
        let in_one_file = earlier.file() == group.object.file();
        if !in_one_file && (earlier.is_unrendered || group.object.is_unrendered) {
            continue;
        }
        let severity = if in_one_file { Severity::Error } else { Severity::Warning };
        // Files read for context come last, and the finding must land in one that was asked for.
        let (here, other) = if in_one_file { (group.object, earlier) } else { (earlier, group.object) };
        out.push(
            Finding::new(severity, here.name().span(), format!("the group {} is defined twice", code(name)))
                .related(other.name().span(), "also defined here")
                .note("`kops create -f` fails at the second; with `replace -f` the one applied last wins")
                .help("rename or remove one of them"),
        );
    }
}

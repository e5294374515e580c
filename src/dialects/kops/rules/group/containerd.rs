//! containerd settings that kOps refuses or trips over.

use super::{REFUSED, UPDATE_FAILS};
use crate::dialects::kops::rules::prelude::*;
use crate::version::Version;

const OLD_PLUGIN: &str = "io.containerd.grpc.v1.cri";
/// Parts of the keys that version 3 of containerd's configuration leaves under that plugin.
const STILL_THERE: [&str; 2] = ["stream", "disable_tcp_service"];

pub fn setting_moved(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let own = object.spec().child("containerd");
    let is_moved = |key: &str| key.contains(OLD_PLUGIN) && !STILL_THERE.iter().any(|part| key.contains(part));
    let moved: Vec<Field> = own.child("configAdditions").entries().filter(|entry| is_moved(entry.key())).collect();
    if moved.is_empty() {
        return;
    }
    let shared = cx.cluster.spec.child("containerd");
    let is_generated = [own, shared].iter().all(|block| block.child("configOverride").is_absent());
    let has_version_3 = match [own, shared].map(|block| block.child("version")).into_iter().find(|it| !it.is_blank()) {
        Some(pinned) => pinned.text().and_then(Version::parse).is_some_and(|version| version.major >= 2),
        None => cx.cluster.kubernetes().is_some_and(|version| version.is_in("1.32..")),
    };
    if !is_generated || !has_version_3 || !cx.kops().is_in("1.36..") {
        return;
    }
    out.extend(moved.into_iter().map(|entry| {
        Finding::warning(entry.key_span(), format!("containerd no longer reads this setting under `{OLD_PLUGIN}`"))
            .note("kOps 1.36 writes version 3 of containerd's configuration, and adds the key as it stands")
            .help(
                "move it to `io.containerd.cri.v1.images` if it is about images, registries or snapshots, \
                 and otherwise to `io.containerd.cri.v1.runtime`",
            )
    }));
}

pub fn version(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let before = out.len();
    validation(object, cx, out);
    let spec = object.spec();
    // Only the Cluster's block decides what the machines download.
    let is_installed = object.kind == Some(Kind::Cluster)
        && spec.get("containerd.skipInstall").bool_or(false) == Some(false)
        && (spec.child("containerRuntime").is_blank() || spec.child("containerRuntime").str() == Some("containerd"));
    if out.len() == before && is_installed {
        out.extend(missing_download(spec.child("containerd"), cx).map(|finding| finding.note(UPDATE_FAILS)));
    }
}

fn missing_download(containerd: Field, cx: &Context) -> Option<Finding> {
    let (field, runc) = (containerd.child("version"), containerd.child("runc"));
    let pinned = field.text().and_then(Version::parse);
    if let Some(old) = pinned.filter(|pinned| pinned.series() < (1, 6)) {
        let is_gone = cx.kops().is_in(if old.series() < (1, 4) { "1.28.." } else { "1.36.." });
        return (is_gone && containerd.child("packages").is_absent()).then(|| {
            Finding::error(field.span(), format!("kOps has no download for containerd {old}"))
                .help("remove `version` to get the default")
        });
    }
    let own = runc.child("version");
    if !runc.child("packages").is_absent() {
        return None;
    }
    if own.is_blank() {
        return (pinned.is_some() && cx.kops().is_in("1.25..")).then(|| {
            Finding::error(field.span(), "a containerd `version` needs a `runc.version` beside it")
                .help("add `runc: {version: ...}`; kOps chooses a runc only when it chooses containerd too")
        });
    }
    let is_usable = Version::parse(own.text()?).is_some_and(|own| own.series() >= (1, 1));
    (!is_usable && cx.kops().is_in("1.25..") && (pinned.is_some() || cx.kops().is_in("1.29.."))).then(|| {
        Finding::error(own.span(), "this is not a runc version of 1.1.0 or later").help("write one such as `1.3.5`")
    })
}

fn validation(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    let containerd = object.spec().child("containerd");
    let is_group = object.kind == Some(Kind::InstanceGroup);
    if !containerd.is_set() || !cx.kops().is_in(if is_group { "1.24.." } else { "1.19.." }) {
        return;
    }
    let (field, nri) = (containerd.child("version"), containerd.get("nri.enabled"));
    let uses_nri = nri.bool() == Some(true) && cx.kops().is_in("1.29..");
    let Some(written) = field.str() else {
        if uses_nri && field.is_absent() {
            out.push(
                Finding::error(nri.span(), "NRI needs a `version` in the same `containerd` block")
                    .note("kOps crashes while validating the object")
                    .help("add `version`, 1.7.0 or later"),
            );
        }
        return;
    };
    let refused = |message: &str, help| Finding::error(field.span(), message).note(REFUSED).help(help);
    let digits = written.trim().trim_start_matches('v');
    let Some(version) = Version::parse(digits) else {
        // kOps also reads a lone major number.
        if digits.parse::<u32>().is_err() {
            out.push(refused("this is not a containerd version", "write one such as `1.7.28`"));
        }
        return;
    };
    if version < Version::new(1, 3, 4) {
        out.push(refused("kOps needs containerd 1.3.4 or later", "remove `version` to get the default"));
    } else if uses_nri && (version < Version::new(1, 7, 0) || digits != written || digits.matches('.').count() < 2) {
        let help = "write all three numbers, without a `v`";
        out.push(
            refused("NRI needs an exact containerd version, 1.7.0 or later", help).related(nri.span(), "NRI is on"),
        );
    }
}

//! Hooks and file assets that are refused, or that do not reach the machines meant.

use super::{REFUSED, is_group};
use crate::dialects::kops::rules::prelude::*;

/// Whether kOps reads this object's `disabled` as "enabled": it flips the value only when converting a Cluster.
fn is_inverted(object: &Object, cx: &Context) -> bool {
    is_group(object) && object.api_version() == "v1alpha2" && cx.kops().is_in("1.23..")
}

pub fn invalid(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for hook in object.spec().child("hooks").items().filter(|hook| hook.is_set()) {
        let disabled = hook.child("disabled");
        let runs = disabled.is_absent() || disabled.bool().is_some_and(|value| value == is_inverted(object, cx));
        // A hook that runs against its author's wish is reported as inverted.
        if runs && disabled.bool() != Some(true) {
            out.extend(fault(hook).map(|finding| finding.note(REFUSED)));
        }
    }
}

fn fault(hook: Field) -> Option<Finding> {
    let (container, manifest, raw) =
        (hook.child("execContainer"), hook.child("manifest"), hook.child("useRawManifest"));
    if container.is_absent() && manifest.is_blank() {
        return Some(
            Finding::error(hook.span(), "this hook has nothing to run").help("add `manifest` or `execContainer`"),
        );
    }
    let extras = [container, hook.child("before"), hook.child("requires")];
    if let Some(extra) = extras.into_iter().find(|extra| extra.is_set()).filter(|_| raw.bool() == Some(true)) {
        return Some(
            Finding::error(extra.key_span(), format!("a hook with a raw manifest cannot have {}", code(extra.key())))
                .related(raw.span(), "the manifest is used as the complete systemd unit")
                .help("put the setting in the manifest, or remove `useRawManifest`"),
        );
    }
    (container.is_set() && container.child("image").is_blank())
        .then(|| Finding::error(container.key_span(), "this hook's container has no image").help("add `image`"))
}

pub fn disabled_inverted(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    for hook in group.spec.child("hooks").items() {
        let field = hook.child("disabled");
        let Some(disabled) = field.bool().filter(|_| is_inverted(group.object, cx)) else { continue };
        let finding = if !disabled {
            Finding::warning(field.span(), "on a group, `disabled: false` turns the hook off")
                .note("the unit is stopped and never installed")
                .help("remove `disabled`")
        } else if fault(hook).is_some() {
            Finding::error(field.span(), "on a group, `disabled: true` leaves the hook on, and this one cannot run")
                .note(REFUSED)
                .help("to turn a unit off, move the hook to the Cluster and limit it with `roles`")
        } else {
            Finding::warning(field.span(), "on a group, `disabled: true` leaves the hook on")
                .note("the unit is installed and runs")
                .help("remove the hook, or move it to the Cluster and limit it with `roles`")
        };
        out.push(finding.label("from 1.23, kOps inverts the meaning of this field on a group"));
    }
}

pub fn role_matches_nothing(object: &Object, cx: &Context, out: &mut Vec<Finding>) {
    for key in ["fileAssets", "hooks"] {
        for roles in object.spec().child(key).items().map(|item| item.child("roles")).filter(|roles| roles.is_set()) {
            let control_plane = if cx.kops().is_in("1.26..") { "ControlPlane" } else { "Master" };
            let known = [control_plane, "Node", "Bastion", "APIServer"];
            let may_list = |role| roles.items().any(|item| item.str().is_none_or(|own| own == role));
            for item in roles.items() {
                let Some(role) = item.str().filter(|role| !known.contains(role)) else { continue };
                let meant = match role.to_ascii_lowercase().as_str() {
                    "master" | "controlplane" | "control-plane" => Some(control_plane),
                    _ => text::nearest(role, known),
                };
                // A group's own list matters only for that group's role.
                let is_for_others = is_group(object)
                    && (meant == Some(control_plane)) != (Role::of(object) == Some(Role::ControlPlane));
                if (key == "hooks" && role == "Master") || meant.is_some_and(may_list) || is_for_others {
                    continue;
                }
                out.push(
                    Finding::warning(
                        item.span(),
                        format!("in {}, the role {} matches no machine", code(key), code(role)),
                    )
                    .note("kOps gives no warning, and the machines that you meant do not get it")
                    .help(meant.map_or_else(|| text::suggest(role, &known), |role| format!("write {}", code(role)))),
                );
            }
        }
    }
}

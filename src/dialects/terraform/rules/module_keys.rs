//! Keys that the EKS module accepts and then drops without a word.

use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::dialects::terraform::eks_module::{Certainty, Fate, Format, Release, WrittenKey};

const CORRECTION: &str = "correcting it may roll or replace the group, which `iglint diff` shows";

/// Each key that none of the groups which it is written for has a use for.
fn dropped(plan: &Plan) -> Vec<(&Group, &Release, &WrittenKey)> {
    let modules = plan.groups.iter().filter_map(|group| Some((group, group.module.as_ref()?)));
    let mut keys: Vec<_> =
        modules.flat_map(|(group, module)| module.keys.iter().map(move |key| (group, &module.release, key))).collect();
    let mut settled: HashSet<_> =
        keys.iter().filter(|(.., key)| key.fate == Fate::Read).map(|(.., key)| key.span).collect();
    keys.retain(|(_, release, key)| release.certainty != Certainty::Guessed && settled.insert(key.span));
    keys
}

fn about(group: &Group, release: &Release, key: &WrittenKey, message: String) -> Finding {
    let label = match release.certainty {
        Certainty::Exact => format!("the module's release is {}", release.version),
        _ => format!("taken to be {}, the newest known release that fits", release.version),
    };
    let finding = Finding::warning(key.span, message).related(release.span, label);
    Finding { object: group.name.clone(), ..finding }
}

pub fn ignored(cx: &Context, out: &mut Vec<Finding>) {
    let mut read_by_user = HashMap::new();
    for (group, release, key) in dropped(cx.plan) {
        let name = code(&key.name);
        let finding = |message| about(group, release, key, message);
        let finding = match key.fate {
            Fate::Unread { instead: None, .. } if release.may_be_newer() => continue,
            Fate::Unread { instead, read_from } => {
                let help = match (instead, read_from) {
                    (Some(right), _) => format!("use {}; {CORRECTION}", code(right)),
                    (None, Some(later)) => format!("upgrade the module to {later} or later, or remove the key"),
                    (None, None) => "remove it; this release has no such key here".to_owned(),
                };
                finding(format!("the module ignores {name} in {}", code(key.holder))).note(outcome(group, instead)).help(help)
            }
            Fate::NeedsTemplate => finding(format!("{name} has no effect without the module's own launch template"))
                .note("the module only writes it into a template that this group does not use")
                .help("set it in the template that the group uses, or have the module create one, which replaces the group"),
            Fate::HiddenByTemplate => finding(format!("{name} has no effect on a group with a launch template"))
                .note("the nodes get the template's disk, or else the image's own, which is 20 GiB on Amazon Linux")
                .help("set `ebs.volume_size` in the template's `block_device_mappings`, which rolls the nodes"),
            Fate::HiddenByNewest => finding(format!("{name} has no effect unless `use_latest_ami_release_version` is false"))
                .note("the module gives the group the newest image instead, and from release 21 it does so by default")
                .help("set `use_latest_ami_release_version = false` beside it, which rolls the nodes if they run another image"),
            Fate::Read | Fate::WrongFormat(_) | Fate::NeedsBootstrap => continue,
        };
        if key.fate == Fate::HiddenByNewest
            || !*read_by_user.entry(&*key.name).or_insert_with(|| is_read_by_user(cx, &key.name))
        {
            out.push(finding);
        }
    }
}

/// What the group gets in place of the key's value.
fn outcome(group: &Group, instead: Option<&str>) -> String {
    let types = group.resource.field().child("instance_types");
    match types.items().filter_map(|item| item.str()).next().filter(|_| instead == Some("instance_types")) {
        Some(used) => format!("Terraform accepts the key without a message, and the nodes are {}", code(used)),
        None => "Terraform accepts the key without a message, and the module's default applies".to_owned(),
    }
}

/// Whether some expression seems to take `key` out of a map, which may be why it is there.
fn is_read_by_user(cx: &Context, key: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    cx.plan.files.iter().map(|&file| &cx.sources[file].text).any(|text| {
        text.match_indices(key).any(|(start, _)| {
            let (before, after) = (&text[..start], &text[start + key.len()..]);
            let is_attribute =
                before.strip_suffix('.').is_some_and(|owner| !owner.ends_with("var") && !owner.ends_with("local"));
            let is_argument =
                before.ends_with('"') && after.strip_prefix('"').is_some_and(|rest| rest.starts_with([']', ',', ')']));
            is_attribute && !after.starts_with(is_word) || is_argument
        })
    })
}

pub fn user_data_dropped(cx: &Context, out: &mut Vec<Finding>) {
    for (group, release, key) in dropped(cx.plan) {
        let (why, help) = match key.fate {
            Fate::WrongFormat(Format::Al2023) => (
                "the module ignores it on Amazon Linux 2023",
                "move scripts and kubelet settings to `cloudinit_pre_nodeadm`",
            ),
            Fate::WrongFormat(Format::Bottlerocket) => {
                ("the module ignores it on Bottlerocket", "write Bottlerocket settings in `bootstrap_extra_args`")
            }
            Fate::WrongFormat(_) => (
                "the module reads it only when it is told that the nodes run Amazon Linux 2023",
                "set `ami_type` to an AL2023 type (before 20.9.0, `platform = \"al2023\"`), or use `pre_bootstrap_user_data`",
            ),
            Fate::NeedsBootstrap => (
                "the module reads it only with `enable_bootstrap_user_data = true`",
                "with a custom `ami_id`, switch that on; otherwise use `pre_bootstrap_user_data`, or `cloudinit_pre_nodeadm` on AL2023",
            ),
            _ => continue,
        };
        let finding =
            about(group, release, key, format!("{} never reaches the nodes", code(&key.name))).note(why).help(help);
        out.push(finding);
    }
}

//! The AMIs that a class selects.

use crate::aws::LAST_AL2_MINOR;
use crate::config::Tool;
use crate::dialects::karpenter::rules::prelude::*;

const LONGEST_ALIAS: usize = 30;
const DRIFTS: &str = "each new image drifts every node of the pools that use this class, with no edit and no test";

fn pinned_example(family: &str) -> &'static str {
    match family {
        "AL2" => "`al2@vYYYYMMDD`",
        "AL2023" => "`al2023@vYYYYMMDD`",
        _ => "`bottlerocket@vX.Y.Z`",
    }
}

/// The alias, its family and its version.
fn alias_of<'a>(class: &Class<'a>) -> Option<(Field<'a>, &'static str, &'a str)> {
    let alias = class.alias()?;
    Some((alias, class.alias_family()?, alias.str()?.split_once('@')?.1))
}

pub fn floats(class: &Class, _: &Context, out: &mut Vec<Finding>) {
    // Windows takes no other version, and AL2 gets no more releases.
    if let Some((alias, family @ ("AL2023" | "Bottlerocket"), "latest")) = alias_of(class) {
        out.push(Finding::advice(alias.span(), "`@latest` follows each release of the AMI").note(DRIFTS).help(
            format!(
                "pin a release, as in {}, and change it when you want to upgrade the nodes",
                pinned_example(family)
            ),
        ));
    }
    for term in class.spec().child("amiSelectorTerms").items() {
        let (name, parameter) = (term.child("name"), term.child("ssmParameter"));
        let is_moving = |path: &str| path.split('/').any(|part| ["recommended", "latest", "current"].contains(&part));
        let floating = if parameter.str().is_some_and(|path| path.starts_with("/aws/service/") && is_moving(path)) {
            Finding::advice(parameter.span(), "this parameter follows each release of the AMI")
        } else if name.str().is_some_and(has_open_version) {
            Finding::advice(name.span(), "this name selects the newest AMI that matches")
        } else if has_only_open_tags(term) {
            Finding::advice(term.child("tags").key_span(), "these tags select the newest AMI that has them")
        } else {
            continue;
        };
        out.push(floating.note(DRIFTS).help("name one release, and change it when you want to upgrade the nodes"));
    }
}

/// A wildcard beside a release's date stands for something else, such as the architecture.
fn has_open_version(name: &str) -> bool {
    let has_date = name.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 8);
    name.ends_with('*') && !has_date && !name.contains("-v1.")
}

/// A digit in a tag's value may name a release.
fn has_only_open_tags(term: Field) -> bool {
    let tags = term.child("tags");
    let is_open = |tag: Field| tag.str().is_some_and(|value| !value.contains(|c: char| c.is_ascii_digit()));
    let is_alone = ["name", "id", "alias", "ssmParameter"].iter().all(|key| term.child(key).is_absent());
    is_alone && tags.is_known_in_full() && tags.entries().next().is_some() && tags.entries().all(is_open)
}

pub fn alias_unresolvable(class: &Class, cx: &Context, out: &mut Vec<Finding>) {
    let Some((alias, family, version)) = alias_of(class) else { return };
    // The API server refuses a longer alias, and any version of Windows but `latest`.
    if family.starts_with("Windows") || alias.str().is_some_and(|text| text.len() > LONGEST_ALIAS) {
        return;
    }
    if family == "AL2" && cx.floors.get(Tool::Kubernetes).is_some_and(|floor| floor.minor > LAST_AL2_MINOR) {
        return out.push(
            Finding::error(alias.span(), format!("Amazon Linux 2 has no image after Kubernetes 1.{LAST_AL2_MINOR}"))
                .note("Karpenter refuses the alias, so the class and its pools launch no more nodes")
                .help("first move to an `al2023` or `bottlerocket` alias, which replaces every node"),
        );
    }
    if version.contains('@') {
        return out.push(
            Finding::error(alias.span(), "the alias has more than one `@`")
                .note("Karpenter's controller exits when it reads the class, which stops every pool")
                .help("write `family@version`"),
        );
    }
    let is_legal = ["", "latest"].contains(&version) || is_release(family, version);
    if !is_legal && !text::is_stand_in(version) {
        out.push(
            Finding::error(alias.span(), format!("{} is not the name of a release of {family}", code(version)))
                .note("Karpenter finds no AMI, so the class and its pools never become ready")
                .help(format!("write {}", pinned_example(family))),
        );
    }
}

/// `v20260101`, or for Bottlerocket `v1.2.3`, where the `v` is optional and a suffix may follow.
fn is_release(family: &str, version: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if family != "Bottlerocket" {
        return version.strip_prefix('v').is_some_and(|date| date.len() == 8 && is_number(date));
    }
    let (release, suffix) = version.split_once('-').unzip();
    let numbers = release.unwrap_or(version).trim_start_matches('v').split('.');
    suffix != Some("") && numbers.clone().count() == 3 && numbers.into_iter().all(is_number)
}

//! What a newer Kubernetes or Karpenter does to a pool whose files stay as they are.

use crate::config::Tool;
use crate::dialects::karpenter::edit::{ClassEdit, PoolEdit};
use crate::dialects::karpenter::model::{Class, Pool};
use crate::dialects::karpenter::upgrade::Move;
use crate::impact::{Cause, Effect, Shown};
use crate::version::Version;

const ALIAS: &str = "an alias selects the image for the cluster's version, so every node drifts once the control plane \
                     is upgraded";
const PINNED: &str = "; check that the pinned release has an image for the new version, or no node can launch";
const UNSEEN: &str = "the nodes drift if the pool's class selects its image by the cluster's version, as an alias does";

pub fn causes(edit: &PoolEdit, step: Move) -> Vec<Cause> {
    let Some(pool) = edit.before.and(edit.after) else { return Vec::new() };
    let is_kubernetes = step.tool == Tool::Kubernetes;
    let (field, causes) = match is_kubernetes {
        true => ("Kubernetes", of_kubernetes(&pool, &edit.classes)),
        false => ("Karpenter", Vec::from_iter(of_karpenter(&pool, step))),
    };
    let shown = |it: Version| Shown::Text(if is_kubernetes { format!("1.{}", it.minor) } else { it.to_string() });
    let (before, after) = (step.from.map_or(Shown::Hidden, shown), shown(step.to));
    let named = |cause| Cause { field: field.to_owned(), before: before.clone(), after: after.clone(), ..cause };
    causes.into_iter().map(named).collect()
}

fn of_kubernetes(pool: &Pool, classes: &[ClassEdit]) -> Vec<Cause> {
    let unseen = || Cause::new(Effect::Unknown, "", pool.object.name().span()).because(UNSEEN);
    let of_class = |edit: &ClassEdit| {
        let ClassEdit::Kept { after: object, .. } = *edit else { return Some(unseen()) };
        let class = Class { object };
        let Some(alias) = class.alias() else {
            return (!class.spec().child("amiSelectorTerms").is_known_in_full()).then(unseen);
        };
        let is_pinned = alias.str().is_some_and(|alias| !alias.ends_with("@latest"));
        let reason = format!("{ALIAS}{}", if is_pinned { PINNED } else { "" });
        let is_written = alias.is_set() || alias.hole().is_some();
        Some(if is_written { Cause::new(Effect::Roll, "", alias.span()).because(reason) } else { unseen() })
    };
    if classes.is_empty() { vec![unseen()] } else { classes.iter().filter_map(of_class).collect() }
}

/// From Karpenter's upgrade guide.
fn of_karpenter(pool: &Pool, step: Move) -> Option<Cause> {
    let crosses = |series| step.from.is_none_or(|from| from.series() < series) && step.to.series() >= series;
    let (effect, reason) = if crosses((0, 33)) && pool.object.kind_name() == "Provisioner" {
        (Effect::Roll, "a NodePool does not adopt a Provisioner's nodes, so each is replaced")
    } else if crosses((0, 33)) && step.from.is_some() {
        (
            Effect::Unknown,
            "Karpenter 0.33 switches drift on, so nodes that differ from their pool or class are replaced",
        )
    } else if crosses((1, 12)) {
        (
            Effect::Unknown,
            "the release notes of Karpenter 1.12 say that existing nodes drift, though its code seems to prevent that",
        )
    } else {
        return None;
    };
    Some(Cause::new(effect, "", pool.object.name().span()).because(reason))
}

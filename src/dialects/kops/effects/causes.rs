//! Finds the changed fields that reach a group, and what each does to it.

use std::collections::BTreeSet;

use super::derived;
use super::settings::{CLUSTER, PRESENT, Settings};
use super::tables::Route;
use super::view::View;
use crate::dialects::kops::context::Context;
use crate::dialects::kops::edit::GroupEdit;
use crate::dialects::kops::manifest::{Kind, Object};
use crate::dialects::kops::model::{Cluster, Group, Role};
use crate::dialects::kops::upgrade::KopsChange;
use crate::impact::{self, Cause, Change, Effect, Shown};
use crate::source::HOLE;
use crate::syntax::Field;

const KUBERNETES: &str = "Cluster.kubernetesVersion";
/// Keys below which nothing is printed.
const PRIVATE_KEYS: [&str; 7] =
    ["additionalUserData", "hooks", "fileAssets", "configOverride", "configAdditions", "env", "webhookURL"];
/// Parts of such keys, in lower case.
const PRIVATE_WORDS: [&str; 4] = ["password", "secret", "privatekey", "credential"];

/// Two revisions of a cluster.
pub struct Comparison<'a> {
    clusters: [&'a Cluster<'a>; 2],
    settings: [Settings<'a>; 2],
    changed: Vec<String>,
    has_flatcar: [bool; 2],
    /// The image that brings Flatcar to the cluster, or was the last of it.
    flatcar_change: Option<Field<'a>>,
    profile_change: Option<Cause>,
    cx: &'a Context<'a>,
}

impl<'a> Comparison<'a> {
    pub fn new(before: &'a Cluster<'a>, after: &'a Cluster<'a>, cx: &'a Context<'a>) -> Self {
        // A Cluster that only one revision has, or can decode, stands for both.
        let clusters = match (before.spec.is_set(), after.spec.is_set()) {
            (true, false) => [before, before],
            (false, true) => [after, after],
            _ => [before, after],
        };
        let settings = clusters.map(|cluster| {
            let mut settings = Settings::decode(Kind::Cluster, cluster.spec, cx.kops());
            if let Some(raised) = cluster.raised_kubernetes {
                settings.suppose(KUBERNETES, raised.to_string().into());
            }
            settings
        });
        Self {
            clusters,
            changed: settings[0].differences(&settings[1]),
            settings,
            has_flatcar: clusters.map(|cluster| flatcar_image(cluster).is_some()),
            flatcar_change: flatcar_image(before).xor(flatcar_image(after)),
            profile_change: node_profile_change(before, after),
            cx,
        }
    }

    pub fn causes(&self, edit: &GroupEdit<'a>) -> Vec<Cause> {
        let of_cluster = edit.old_cluster.object.zip(self.cx.cluster.object).and_then(|(a, b)| undecodable(a, b));
        let mut causes: Vec<Cause> = of_cluster.map(from_cluster).into_iter().collect();
        if let Some(cause) = undecodable(edit.before.object, edit.after.object) {
            causes.push(cause);
            return causes;
        }
        let is_cluster_same = self.changed.is_empty() && self.flatcar_change.is_none() && self.profile_change.is_none();
        if is_cluster_same && impact::same_value(edit.before.spec, edit.after.spec) {
            return causes;
        }
        let views = [self.view(0, edit.before), self.view(1, edit.after)];
        let own = views[0].of_group.differences(&views[1].of_group);
        let found: Vec<_> =
            own.iter().chain(&self.changed).filter_map(|key| Some((key, cause(key, &views)?))).collect();
        // An object that comes or goes stands for its fields.
        let objects: Vec<_> =
            found.iter().filter_map(|(key, c)| Some((key.strip_suffix(PRESENT)?, c.effect))).collect();
        let is_covered = |key: &str, effect| {
            objects
                .iter()
                .any(|&(object, own)| own >= effect && key.strip_prefix(object).is_some_and(|s| s.starts_with('.')))
        };
        causes.extend(found.iter().filter(|(key, c)| !is_covered(key, c.effect)).map(|(_, cause)| cause.clone()));
        if edit.after.role == Some(Role::ControlPlane) && views[1].holds("cloud=aws kops=1.21..") {
            causes.extend(self.profile_change.clone());
        }
        let key = "kubelet.volumePluginDirectory";
        if let Some(image) = self.flatcar_change
            && !own.iter().any(|key| key == "image")
            && views.iter().all(|v| v.row(key).is_some() && v.source(key).is_none())
        {
            causes.push(flatcar_cause(image, &views[1]));
        }
        causes
    }

    fn view<'s>(&'s self, side: usize, group: &'a Group<'a>) -> View<'s> {
        let of_group = Settings::decode(Kind::InstanceGroup, group.spec, self.cx.kops());
        let (cluster, has_flatcar) = (self.clusters[side], self.has_flatcar[side]);
        View { cluster, group, of_cluster: &self.settings[side], of_group, has_flatcar, cx: self.cx }
    }
}

fn undecodable(before: &Object, after: &Object) -> Option<Cause> {
    let [old, new] = [before, after].map(|object| object.field().child("spec"));
    let reason = match (
        before.is_checkable && after.is_checkable,
        [old, new].map(|spec| spec.child("").is_absent() || spec.hole_entries().next().is_some()),
    ) {
        (true, [true, true]) => return None,
        (true, _) => "`spec` is not a map",
        (false, _) => "effects are known only for v1alpha2 and v1alpha3",
    };
    (!impact::same_value(old, new)).then(|| Cause::new(Effect::Unknown, "spec", new.key_span()).because(reason))
}

fn cause(key: &str, views: &[View; 2]) -> Option<Cause> {
    let (effect, reason) = judge(key, views)?;
    let [before, after] = views.each_ref().map(|view| view.settings_with(key).field(key));
    let change = Change { path: Vec::new(), before, after };
    let field = format!("spec.{}", key.trim_start_matches(CLUSTER).trim_end_matches(PRESENT));
    let field = field.split(HOLE).next().unwrap_or_default().trim_end_matches(['.', '[']).to_owned();
    let is_hidden = key.split('.').any(is_private_key) || holds_private(before) || holds_private(after);
    let mut cause = if is_hidden { change.hidden_cause(&field, effect) } else { change.cause(&field, effect) };
    cause.reason = reason.map(str::to_owned);
    for (shown, view) in [&mut cause.before, &mut cause.after].into_iter().zip(views) {
        if let Some(raised) = view.cluster.raised_kubernetes.filter(|_| key == KUBERNETES) {
            *shown = Shown::Text(raised.to_string());
        }
    }
    Some(if key.starts_with(CLUSTER) { from_cluster(cause) } else { cause })
}

/// A machine's user data names the release of kOps's node setup, which a bastion does not run.
pub fn of_kops(change: KopsChange, group: &Group, cluster: &Cluster) -> Option<Cause> {
    let (effect, reason) = match cluster.cloud() {
        _ if group.role == Some(Role::Bastion) => return None,
        Some("openstack" | "azure" | "digitalocean") => (
            Effect::InPlace,
            "on this cloud a new kOps release does not mark any machine as outdated, unless an add-on such as \
             Cilium asks for it; `kops rolling-update cluster --force` replaces them",
        ),
        _ => (Effect::Roll, "each release of kOps gives the machines new user data"),
    };
    let before = if change.is_from_assumed { "(unknown)".to_owned() } else { change.from.to_string() };
    let (before, after) = (Shown::Text(before), Shown::Text(change.to.to_string()));
    Some(Cause { before, after, ..Cause::new(effect, "kops-version", change.span).because(reason) })
}

fn from_cluster(cause: Cause) -> Cause {
    Cause { origin: Some("Cluster".to_owned()), ..cause }
}

fn judge(key: &str, views: &[View; 2]) -> Option<(Effect, Option<&'static str>)> {
    let [before, after] = views;
    let row = after.row(key).filter(|row| row.route != Route::Nowhere).or(before.row(key));
    let undecoded = views.iter().filter_map(|view| view.written(key)).filter(|setting| setting.value.is_none());
    if key.contains(HOLE) || undecoded.clone().any(|setting| has_hole(setting.field)) {
        return Some((Effect::Unknown, Some("it depends on the template's values")));
    }
    if undecoded.count() > 0 {
        return Some((Effect::Unknown, Some("kOps cannot decode one of the two values")));
    }
    if after.cloud() == "openstack" && !key.ends_with(PRESENT) {
        return Some((Effect::Roll, Some("on OpenStack, every edit of a spec marks its machines for replacement")));
    }
    let is_overridden = views.iter().all(|view| view.source(key).is_none_or(|source| source != key));
    // Taints add up rather than override.
    if is_overridden && !key.ends_with(".taints") {
        return None;
    }
    let differs = |effect: &Effect| derived::reading(before, key, *effect) != derived::reading(after, key, *effect);
    let effect = [Effect::Roll, Effect::InPlace].into_iter().find(differs)?;
    let route = row.map(|row| row.route);
    Some(match effect {
        _ if key == "associatePublicIp" && !after.cluster.spec.is_set() => (
            Effect::Unknown,
            Some("this setting matters only in a public subnet, and the Cluster is not in the files that were checked"),
        ),
        _ if key == "subnets" && !after.cluster.spec.is_set() => (
            Effect::Unknown,
            Some(
                "a move between public and private subnets replaces the nodes, and the Cluster is not in the files \
                 that were checked",
            ),
        ),
        Effect::Roll if route != Some(Route::AddOn) && after.holds("cloud=azure|digitalocean") => {
            (Effect::InPlace, Some("on this cloud kOps marks no machine as outdated; only new ones get the change"))
        }
        _ if route == Some(Route::AddOn) && row.is_some_and(|row| row.reason.is_empty()) => {
            (effect, Some("the add-on asks for a rolling update when its manifest changes"))
        }
        _ => (
            effect,
            derived::reason(after, key, effect).or(row.map(|row| row.reason).filter(|reason| !reason.is_empty())),
        ),
    })
}

fn has_hole(field: Field) -> bool {
    !field.is_known_in_full() || field.items().chain(field.entries()).any(has_hole)
}

fn is_private_key(key: &str) -> bool {
    let lower = key.to_lowercase();
    PRIVATE_KEYS.contains(&key) || PRIVATE_WORDS.iter().any(|word| lower.contains(word))
}

/// Whether the value has a private key in it, or an address with a password.
fn holds_private(field: Field) -> bool {
    let is_login = |text: &str| {
        text.rsplit("://")
            .next()
            .and_then(|s| s.split('/').next()?.split_once('@'))
            .is_some_and(|(user, _)| user.contains(':'))
    };
    field.str().is_some_and(is_login)
        || field.items().any(holds_private)
        || field.entries().any(|entry| is_private_key(entry.key()) || holds_private(entry))
}

/// kops-controller lists the IAM roles that nodes may join with, and asks for a rolling update when the list changes.
fn node_profile_change(before: &Cluster, after: &Cluster) -> Option<Cause> {
    fn profiles<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = Field<'a>> {
        let joining = cluster.groups.iter().filter(|group| matches!(group.role, Some(Role::Node | Role::ApiServer)));
        joining.map(|group| group.spec.get("iam.profile"))
    }
    let [old, new] = [before, after].map(|cluster| profiles(cluster).filter_map(Field::text).collect::<BTreeSet<_>>());
    let profile = *new.difference(&old).chain(old.difference(&new)).next()?;
    let field = profiles(after).chain(profiles(before)).find(|field| field.text() == Some(profile))?;
    let reason = "kops-controller lists the nodes' IAM roles, and asks for a rolling update when they change";
    Some(Cause::new(Effect::Roll, "spec.iam.profile", field.span()).because(reason))
}

/// The first group on Flatcar, or the last to leave it, changes a default of every kubelet.
fn flatcar_cause(image: Field, view: &View) -> Cause {
    let effect = if view.holds("cloud=azure|digitalocean") { Effect::InPlace } else { Effect::Roll };
    let reason = "while any group runs Flatcar, kOps gives every kubelet another `volumePluginDirectory`";
    Cause::new(effect, "spec.image", image.span()).because(reason)
}

/// The first image that kOps takes for Flatcar, which it does by the name alone.
fn flatcar_image<'a>(cluster: &Cluster<'a>) -> Option<Field<'a>> {
    let mut images = cluster.groups.iter().map(|group| group.spec.child("image"));
    images.find(|image| image.str().is_some_and(|name| name.to_lowercase().contains("flatcar")))
}

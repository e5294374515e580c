//! What an edit does to each group, and which command applies it. eksctl has no `apply`, so often none does.

mod cluster;
mod defaults;
mod group;
mod table;

pub use cluster::UPGRADE;

use super::edit::{self, ClusterEdit, Doubt};
use super::model::{Cluster, Group};
use crate::finding::{GroupId, Label};
use crate::impact::{Cause, Effect, Impact, Nodes};
use crate::source::{Sources, Span};

use crate::text::{self, shell_word};

const CREATE_CLUSTER: &str = "create cluster -f {file}";
const CREATE_GROUP: &str = "create nodegroup -f {file} --include {name}";
/// `-f --only-missing` would also delete the groups that other files or tools define.
const DELETE_GROUP: &str = "delete nodegroup {group}";
const RECREATION: &str =
    "give the group a new name, run `eksctl create nodegroup -f`, and then `eksctl delete nodegroup` for the old one";

/// A cause, and the commands that apply it, with the placeholders of `rules/data/eksctl-effects.tsv`.
struct Step {
    cause: Cause,
    commands: Vec<String>,
}

impl Step {
    fn new(cause: Cause, commands: &[&str]) -> Self {
        Self { cause, commands: commands.iter().map(|&command| command.to_owned()).collect() }
    }
}

pub fn impacts(edit: &ClusterEdit, sources: &Sources) -> Vec<Impact> {
    let of_group = |group: &Group, cluster, steps| {
        let name = edit::written(group.get("name"), sources);
        let mut impact = impact(name, group.span(), cluster, steps, edit, sources);
        impact.role = Some(if group.is_managed { "managed" } else { "self-managed" });
        impact.nodes = group.sizes().map(|sizes| Nodes { min: sizes.min, max: sizes.max });
        impact.help = match impact.effect {
            Effect::Ignored => Some(RECREATION.into()),
            Effect::Destroy => {
                Some("`eksctl delete nodegroup` drains and deletes the group; until then it keeps running".into())
            }
            _ => None,
        };
        impact
    };
    let whole = |group: &Group, effect, reason: &str| Cause::new(effect, "name", group.span()).because(reason);
    let mut impacts = Vec::new();
    if let Some((before, after)) = edit.both() {
        let steps = cluster::steps(before, after, sources);
        let impact =
            impact(GroupId::WHOLE_CLUSTER.to_owned(), after.get("metadata.name").span(), after, steps, edit, sources);
        impacts.push(Impact { role: Some("control plane"), nodes: Some(Nodes::default()), ..impact });
    }
    for &[before, after] in &edit.kept {
        let mut steps = group::steps(before, after);
        steps.extend(edit.both().and_then(|clusters| group::upgrade(after, clusters, &steps)));
        impacts.push(of_group(after, edit.latest, steps));
    }
    for group in &edit.added {
        let (reason, command) = match edit.is_new_cluster {
            true => ("the cluster is new", CREATE_CLUSTER),
            false => ("the group is new", CREATE_GROUP),
        };
        impacts.push(of_group(group, edit.latest, vec![Step::new(whole(group, Effect::Create, reason), &[command])]));
    }
    for group in &edit.removed {
        let step = Step::new(whole(group, Effect::Destroy, "the group is no longer defined"), &[DELETE_GROUP]);
        impacts.push(of_group(group, edit.before.unwrap_or(edit.latest), vec![step]));
    }
    for &(group, doubt, span) in &edit.unmatched {
        let (reason, label) = match doubt {
            Doubt::Unreadable => (
                "a file that may define this group cannot be read, either before or after the edit",
                "this cannot be read",
            ),
            Doubt::Template => (
                "which groups exist depends on template values that iglint does not have",
                "this depends on the template's values",
            ),
            Doubt::Variant => {
                ("another file defines this group differently", "eksctl skips the group if this one already exists")
            }
        };
        let mut cause = whole(group, Effect::Unknown, reason);
        cause.related.push(Label { span, text: label.to_owned() });
        impacts.push(of_group(group, edit.latest, vec![Step::new(cause, &[])]));
    }
    impacts.retain(|impact| impact.effect != Effect::None);
    order_commands(&mut impacts);
    impacts
}

fn impact(
    name: String,
    span: Span,
    cluster: &Cluster,
    steps: Vec<Step>,
    edit: &ClusterEdit,
    sources: &Sources,
) -> Impact {
    let written = |path| edit::written(cluster.get(path), sources);
    let id = GroupId::new(written("metadata.name"), name);
    let values = [
        ("{file}", sources.display(&sources[edit.file].path)),
        ("{cluster}", id.cluster.clone()),
        ("{region}", written("metadata.region")),
        ("{name}", id.name.clone()),
    ];
    let fill = |word: &str| {
        match values.iter().find(|(placeholder, _)| *placeholder == word) {
            // Joined to its flag, a value cannot be taken for another flag.
            Some((_, value)) if value.starts_with('-') => format!("={}", shell_word(value)),
            // The file leaves it out, for a pipeline to fill in.
            Some((placeholder, value)) if value.is_empty() => {
                format!(" {}", placeholder.trim_matches(['{', '}']).to_uppercase())
            }
            Some((_, value)) => format!(" {}", shell_word(value)),
            None => format!(" {word}"),
        }
    };
    let commands = steps.iter().flat_map(|step| &step.commands).map(|command| {
        let command = command.replace("{group}", "--cluster {cluster} --region {region} --name {name}");
        format!("eksctl{}", command.split(' ').map(fill).collect::<String>())
    });
    let commands = text::distinct(commands);
    Impact { commands, ..Impact::new("eksctl", id, span, steps.into_iter().map(|step| step.cause).collect()) }
}

/// New groups come before old ones are deleted, so that pods have somewhere to go.
fn order_commands(impacts: &mut [Impact]) {
    let created = impacts.iter().filter(|impact| impact.effect == Effect::Create);
    let creations = text::distinct(created.flat_map(|impact| impact.commands.iter().cloned()));
    let first_removed =
        impacts.iter_mut().filter(|impact| impact.effect == Effect::Destroy).min_by(|a, b| a.id.cmp(&b.id));
    if let Some(removed) = first_removed {
        removed.commands.splice(..0, creations);
    }
}

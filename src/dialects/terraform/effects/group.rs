//! The impact on one group: its causes, its size, and what to do about them.

use super::{WHOLE_GROUP, causes, pools};
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::resource::Action;
use crate::dialects::terraform::rules::{Survey, read};
use crate::finding::GroupId;
use crate::impact::{Cause, Effect, Impact, Nodes};
use crate::source::Sources;
use crate::text;

/// What the plan does to a group that it keeps or creates. `root` is the root module's directory, as it is shown.
///
/// `are_instances_edited` says that the group stands for unlisted instances, and that the edit changes what makes them.
pub fn impact_of(group: &Group, plan: &Survey, are_instances_edited: bool, root: &str, sources: &Sources) -> Impact {
    let mut causes = match group.resource.action {
        Action::Create => {
            vec![Cause::new(Effect::Create, WHOLE_GROUP, group.resource.span).because("the group is new")]
        }
        _ => causes::of(group, plan, sources),
    };
    if are_instances_edited {
        for cause in causes.iter_mut().filter(|cause| cause.effect >= Effect::Roll) {
            let verb = if cause.effect == Effect::Roll { "rolls" } else { "re-creates" };
            cause.reason = Some(format!(
                "this {verb} each group that it applies to, but iglint cannot tell which groups `count` or \
                 `for_each` creates"
            ));
            cause.effect = Effect::Unknown;
        }
    }
    // Milder changes come along with the gravest. A doubt still matters unless the group is replaced anyway.
    let gravest = causes.iter().map(|cause| cause.effect).max().unwrap_or_default();
    causes.retain(|cause| {
        cause.effect == gravest
            || (cause.effect == Effect::Ignored && gravest < Effect::Replace)
            || (cause.effect == Effect::Unknown && gravest < Effect::Replace)
    });
    with_causes(group, causes, root)
}

pub fn with_causes(group: &Group, causes: Vec<Cause>, root: &str) -> Impact {
    let mut impact = applied_in(root, Impact::new("terraform", id_of(group, root), group.resource.span, causes));
    // The nodes at stake are those that run now.
    let running = group.resource.previous.as_ref().filter(|_| impact.effect >= Effect::Roll).unwrap_or(&group.resource);
    if group.cloud() != Cloud::Aws {
        impact.nodes = pools::nodes(running);
        pools::advise(&mut impact, group);
        return impact;
    }
    let [min, _, max] = read::size_paths(group).map(|path| Some(read::count(running, path)?.value));
    impact.nodes = Nodes::new(min, max);
    if impact.effect == Effect::Replace {
        let (note, help) = order_of_replacement(group);
        impact.notes.push(note);
        impact.help = Some(help);
    }
    impact
}

pub fn applied_in(root: &str, mut impact: Impact) -> Impact {
    impact.commands.push(command_in(root, "apply"));
    impact
}

pub fn command_in(root: &str, arguments: &str) -> String {
    match root {
        "" | "." => format!("terraform {arguments}"),
        _ => format!("terraform {} {arguments}", text::shell_word(&format!("-chdir={root}"))),
    }
}

pub fn id_of(group: &Group, root: &str) -> GroupId {
    GroupId::new(cluster_of(group).unwrap_or_else(|| root.to_owned()), group.name.clone())
}

fn cluster_of(group: &Group) -> Option<String> {
    group.cluster().filter(|name| !name.is_sensitive)?.as_str().map(str::to_owned)
}

/// The attribute that holds the group's name in its cloud.
pub fn name_attribute(group: &Group) -> &'static str {
    if group.is_managed() { "node_group_name" } else { "name" }
}

/// What happens between the old group and the new, and the safe way across.
fn order_of_replacement(group: &Group) -> (String, String) {
    let (resource, name) = (&group.resource, name_attribute(group));
    let keeps_name = resource.get(name).is_some_and(|name| !name.is_blank())
        && !resource.changes.iter().any(|change| change.path == name || change.path == "cluster_name");
    let side_by_side =
        "add a second group, run `kubectl drain NODE --ignore-daemonsets` on each old node, then remove this group";
    if resource.lifecycle.create_before_destroy.is_none() {
        let note = "Terraform deletes the old group first, so all its nodes are gone before a new one starts";
        (note.to_owned(), format!("{side_by_side}; or use `{name}_prefix` with `create_before_destroy`"))
    } else if keeps_name {
        let note = "the apply will fail: `create_before_destroy` makes the new group first, and the old one still \
            has its name";
        (note.to_owned(), "give the group another name in the same edit, or a name prefix instead".to_owned())
    } else {
        let note = "Terraform creates the new group first, then deletes the old one with all its nodes at once";
        (note.to_owned(), format!("to go at your own pace, {side_by_side}"))
    }
}

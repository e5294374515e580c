//! Traps that show only between two revisions. All assume that the old revision was applied.

pub mod capacity;
pub mod etcd;
pub mod identity;
pub mod kops_release;
pub mod network;
pub mod policy;
pub mod removal;
pub mod upgrade;

use super::prelude::*;
use crate::impact::Shown;

/// The Cluster before and after. A renamed one is another cluster, and has nothing to compare.
fn revisions<'a>(edit: &ClusterEdit<'a>) -> Option<(&'a Cluster<'a>, &'a Cluster<'a>)> {
    edit.both().filter(|_| !edit.is_renamed())
}

/// Whether one and the same Auto Scaling group serves both revisions.
fn keeps_asg(edit: &GroupEdit, cx: &Context) -> bool {
    edit.before.role == edit.after.role && cx.is_asg(edit.after) && cx.for_cluster(edit.old_cluster).is_asg(edit.before)
}

/// A finding on the new value, with the old one as its second label.
fn changed(severity: Severity, before: Field, after: Field, message: impl Into<String>) -> Finding {
    let finding = Finding::new(severity, after.span(), message);
    match Shown::of(before) {
        Shown::Text(old) => finding.label(format!("was {}", code(&old))).related(before.span(), "the old value"),
        Shown::Unset => finding.label("was not set"),
        Shown::Hidden => finding,
    }
}

/// Lets the finding be accepted, by accepting all of these groups.
fn acceptable_for<'a>(finding: Finding, cluster: &Cluster, groups: impl Iterator<Item = &'a Group<'a>>) -> Finding {
    groups.fold(finding, |finding, group| finding.acceptable(cluster.id_of(group)))
}

fn title(group: &Group) -> String {
    code(group.name().unwrap_or_default())
}

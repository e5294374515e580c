//! The temporary pool through which the provider re-creates a pool, while the plan shows an update.

use super::pool;
use crate::dialects::terraform::effects::{self, TEMPORARY_NAME};
use crate::dialects::terraform::provider::Schema;
use crate::dialects::terraform::resource::Change;
use crate::dialects::terraform::rules::prelude::*;
use crate::dialects::terraform::rules::read;
use crate::dialects::terraform::value::Verdict;
use crate::source::Span;

/// The first change that certainly makes the provider rotate the pool.
fn rotating_change<'a>(group: &'a Group, plan: &Plan) -> Option<&'a Change> {
    let is_rotating = |change: &&Change| change.verdict == Verdict::Different && effects::rotates(group, change, plan);
    let is_kept = !read::is_new(&group.resource) && !group.cluster_resource(plan).is_some_and(|it| read::is_new(&it));
    group.resource.changes.iter().find(is_rotating).filter(|_| is_kept)
}

fn place(change: &Change, pool: &Resource) -> Span {
    if change.after.is_null() { pool.span } else { change.after.span }
}

/// A valid name that no pool of the cluster has or rotates through.
fn free_name(group: &Group, plan: &Survey) -> String {
    let is_free = |name: &String| {
        let name = Value::string(name, group.resource.span);
        let mut holders = ["name", TEMPORARY_NAME].into_iter().flat_map(|key| plan.aks_pools_with(key, &name));
        !holders.any(|(other, _)| other.name == group.name || pool::is_sibling(group, other, plan))
    };
    let kept = if pool::set_to(&group.resource, "os_type", "Windows").is_some() { 2 } else { 8 };
    let stem: String = group.resource.field().child("name").text().unwrap_or("pool").chars().take(kept).collect();
    let numbered = (2..10).map(|number| format!("{stem}tmp{number}"));
    let mut candidates = [format!("{stem}tmp")].into_iter().chain(numbered);
    candidates.find(is_free).unwrap_or_else(|| "rotate".to_owned())
}

pub fn name_missing(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &group.resource;
    let has_no_name = pool::applied(resource, TEMPORARY_NAME).is_blank();
    let Some(change) = rotating_change(group, cx.plan).filter(|_| has_no_name) else { return };
    let message = format!("this edit of `{}` fails during the apply without `{TEMPORARY_NAME}`", change.path);
    let name = free_name(group, cx.plan);
    let finding = Finding::error(place(change, resource), message)
        .note("the plan shows an update, but the provider has to re-create the pool through a temporary one")
        .note("a rotation deletes all the pool's nodes at once, and its pods move twice")
        .help(format!("add `{TEMPORARY_NAME} = \"{name}\"` to the pool"));
    let release = cx.plan.provider_release(group.cloud());
    let since = Schema::for_resource(resource).attribute(&change.path).since;
    out.push(match since.filter(|&since| release.is_assumed_at_least(since)) {
        Some(since) => Finding { severity: Severity::Warning, ..finding }.note(format!(
            "this assumes azurerm {since} or later, as earlier releases replace the {}; commit .terraform.lock.hcl \
             so that iglint knows which release you use",
            if group.is_inline() { "cluster" } else { "pool" }
        )),
        None => finding,
    });
}

pub fn name_taken(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let field = pool::applied(&group.resource, TEMPORARY_NAME);
    let Some(temporary) = read::given(&group.resource, TEMPORARY_NAME).filter(|_| !field.is_blank()) else { return };
    let own_name = group.resource.get("name").filter(|name| name.fingerprint() == temporary.fingerprint());
    let shown = field.text().map_or_else(|| "the temporary name".to_owned(), code);
    let siblings_with =
        |key| cx.plan.aks_pools_with(key, &temporary).filter(|(other, _)| pool::is_sibling(group, other, cx.plan));
    let change = rotating_change(group, cx.plan);
    // Terraform updates stand-alone pools side by side, after their cluster.
    let rotates_now = |other: &Group| !other.is_inline() && rotating_change(other, cx.plan).is_some();
    let severity = if change.is_some() { Severity::Error } else { Severity::Warning };
    let finding = if let Some(name) = own_name {
        Finding::new(severity, temporary.span, format!("a rotation deletes this pool, because {shown} is its own name"))
            .related(name.span, "the pool's name")
            .note("the provider ends a rotation by deleting the pool with the temporary name, and the apply succeeds")
    } else if let Some((_, name)) = siblings_with("name").next() {
        Finding::new(severity, temporary.span, format!("a rotation deletes another pool, because {shown} is its name"))
            .related(name.span, "this pool is deleted")
            .note("the provider mistakes it for the temporary pool and deletes it at the end, which no plan shows")
    } else if rotates_now(group) && siblings_with(TEMPORARY_NAME).any(|(other, _)| rotates_now(other)) {
        Finding::warning(temporary.span, format!("this edit rotates several pools through {shown} at the same time"))
            .note("they share one temporary pool, and the first to finish deletes it")
    } else {
        return;
    };
    let finding = match change {
        Some(change) => finding.related(place(change, &group.resource), "this edit rotates the pool"),
        None => finding.note("an edit of a setting such as `vm_size` starts a rotation"),
    };
    out.push(
        finding.help(format!("use a name that no other pool has or uses, such as `{}`", free_name(group, cx.plan))),
    );
}

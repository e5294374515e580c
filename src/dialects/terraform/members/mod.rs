//! Each group with its effective values, as a [`Member`] of the fleet.

mod aws;
mod disks;
mod pools;
mod values;

use std::collections::HashMap;

use super::cloud::Cloud;
use super::plan::{Group, Plan};
use super::rules::Survey;
use super::{describe, effects};
use crate::finding::GroupId;
use crate::fleet::{self, Member};
use crate::group::Known;
use crate::source::Sources;

/// `root` is the root module's directory, as it is shown.
pub fn of(plan: &Plan, root: &str, sources: &Sources) -> Vec<Member> {
    let survey = Survey::of(plan);
    plan.listed().map(|group| member(group, &survey, effects::id_of(group, root), sources)).collect()
}

/// The groups of `before`. One that lives on in `after` has the id that it has there, as its impact does.
pub fn of_base(before: &Plan, after: &Plan, root: &str, sources: &Sources) -> Vec<Member> {
    let successors: HashMap<&str, &Group> =
        after.groups.iter().filter_map(|new| Some((&*new.resource.previous.as_ref()?.address, new))).collect();
    let id = |old: &Group| effects::id_of(successors.get(&*old.resource.address).copied().unwrap_or(old), root);
    let survey = Survey::of(before);
    before.listed().map(|old| member(old, &survey, id(old), sources)).collect()
}

/// A saved plan does not link a group to its launch template, so the source tells what that sets.
pub fn add_template_values(planned: &mut Member, written: Member) {
    fn fill<T>(own: &mut Known<T>, other: Known<T>) {
        if matches!(own, Known::Unknown) {
            *own = other;
        }
    }
    fill(&mut planned.imdsv2, written.imdsv2);
    fill(&mut planned.public_ip, written.public_ip);
    fill(&mut planned.volumes, written.volumes);
}

fn member(group: &Group, plan: &Survey, id: GroupId, sources: &Sources) -> Member {
    let cloud = match group.cloud() {
        Cloud::Aws => fleet::Cloud::Aws,
        Cloud::Gke => fleet::Cloud::Google,
        Cloud::Aks => fleet::Cloud::Other,
    };
    let blank = Member::new("terraform", id, group.resource.span, cloud);
    // With a file missing, a value may seem unset that is not.
    if !plan.syntax_errors.is_empty() {
        return blank;
    }
    let described = describe::group(group, plan, sources);
    match group.cloud() {
        Cloud::Aws => aws::complete(blank, described, group, plan),
        Cloud::Gke => pools::on_gke(blank, described, group, plan),
        Cloud::Aks => pools::on_aks(blank, described, group),
    }
}

//! Pairs each environment with itself in the base.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::discover::{Discovery, Plan};
use super::environment::Built;
use super::files::Files;

pub struct Revision<'a> {
    pub files: Files<'a>,
    pub found: Discovery,
}

pub struct Pair {
    pub name: String,
    pub plan: Plan,
    pub before: Option<Built>,
    pub after: Option<Built>,
}

/// The environments that bear on nodes in either revision, of those that `is_wanted`.
pub fn pairs(old: Option<&Revision>, new: &Revision, is_wanted: &dyn Fn(&Plan) -> bool) -> Vec<Pair> {
    let all = old.into_iter().chain([new]).flat_map(|side| side.found.plans.iter().map(move |plan| (plan, side)));
    let bearing = all.filter(|((_, plan), side)| plan.bears(&side.files) && is_wanted(plan));
    let mut plans = BTreeMap::new();
    plans.extend(bearing.map(|(named, _)| named));
    let pair = |(name, plan): (&String, &Plan)| {
        let build = |side: &Revision| side.found.plans.get(name)?.build(&side.files);
        Pair { name: name.clone(), plan: plan.clone(), before: old.and_then(build), after: build(new) }
    };
    let (mut kept, mut gone): (Vec<_>, Vec<_>) = plans.into_iter().map(pair).partition(|pair| pair.after.is_some());
    let Some(old) = old else { return kept };

    let [used_before, used_after] = [
        consumed(kept.iter().chain(&gone).filter_map(|pair| pair.before.as_ref())),
        consumed(kept.iter().filter_map(|pair| pair.after.as_ref())),
    ];
    // A renamed overlay, or a kustomization that is now the base of new ones, is what those were before.
    let mut succeeded = BTreeSet::new();
    for pair in kept.iter_mut().filter(|pair| pair.before.is_none()) {
        let Some(after) = &pair.after else { continue };
        let shared = |other: &&Pair| {
            other.before.as_ref().map_or(0, |it| it.record.reads.intersection(&after.record.reads).count())
        };
        let namesakes = gone.iter().filter(|other| other.plan.directory.file_name() == pair.plan.directory.file_name());
        let likest =
            namesakes.max_by_key(shared).or_else(|| gone.iter().max_by_key(shared).filter(|it| shared(it) > 0));
        pair.before = match likest {
            Some(former) => {
                succeeded.insert(former.name.clone());
                former.plan.build(&old.files)
            }
            None => Built::bare(&(&after.record.resources - &used_before), &old.files),
        };
    }
    // One that has become a part of another, or whose files now stand alone, has not lost its pools.
    gone.retain(|pair| {
        let stands_alone = |path: &PathBuf| !used_after.contains(path) && new.files.read(path).is_some();
        !succeeded.contains(&pair.name)
            && !new.found.included.contains(&pair.plan.directory)
            && new.files.kustomization_in(&pair.plan.directory).is_none()
            && pair.before.as_ref().is_some_and(|before| {
                let mut own = before.record.resources.iter().filter(|path| path.starts_with(&pair.plan.directory));
                !own.any(stands_alone)
            })
    });
    kept.extend(gone);
    kept
}

fn consumed<'a>(builds: impl Iterator<Item = &'a Built>) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    paths.extend(builds.flat_map(|built| &built.record.consumed).cloned());
    paths
}

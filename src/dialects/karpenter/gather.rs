//! Chooses the directories that may hold the classes, or the pools, of the manifests that were asked for.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::manifest::Content;
use super::model::Pool;
use super::pairing::Fleet;
use crate::dialect::Input;
use crate::manifest::{Loader, Manifests, Side};
use crate::source::{Snapshot, SourceFile};

/// The names of the directories that hold what several environments use.
const SHARED: [&str; 3] = ["base", "common", "shared"];

pub fn manifests(input: &Input) -> Manifests<Content> {
    let mut loader = Loader::new(input);
    loader.for_each_side(drop_repeats);
    let homes: BTreeSet<&Path> = loader.sides().flat_map(Side::files).map(SourceFile::directory).collect();
    for reach in [own_directories, neighbours] {
        let wanted: BTreeSet<PathBuf> = loader.sides().flat_map(|side| reach(side, &homes)).collect();
        loader.for_each_side(|side| side.read_directories(&wanted));
    }
    loader.finish()
}

/// A file that links lead to counts once in each directory that has manifests of its own.
fn drop_repeats(side: &mut Side<Content>) {
    let Side { snapshot, sources, .. } = *side;
    let linked: HashSet<PathBuf> =
        snapshot.links.iter().filter_map(|link| snapshot.revision.link_target(link)).collect();
    let own = side.files().filter(|file| !linked.contains(&file.path) && !snapshot.links.contains(&file.path));
    let homes: HashSet<&Path> = own.map(SourceFile::directory).collect();
    side.drop_repeats(|file| homes.get(sources[file].directory()));
}

/// `directory` and those directly in it.
fn with_children(directory: &Path, snapshot: &Snapshot) -> Vec<PathBuf> {
    if snapshot.covers(directory) {
        return Vec::new();
    }
    let children = snapshot.revision.list(directory).into_iter().filter(|entry| entry.is_directory);
    children.map(|entry| entry.path).chain([directory.to_owned()]).collect()
}

fn own_directories(side: &Side<Content>, homes: &BTreeSet<&Path>) -> Vec<PathBuf> {
    homes.iter().flat_map(|home| with_children(home, side.snapshot)).collect()
}

/// The directories around each home that lacks a pool's class, or has classes and no pools.
fn neighbours(side: &Side<Content>, homes: &BTreeSet<&Path>) -> Vec<PathBuf> {
    let fleet = Fleet::new(&side.manifests, side.sources);
    let is_unpaired =
        |pool: &Pool| fleet.candidates(pool).is_empty() && (pool.is_aws() || fleet.opaque_candidates(pool).is_empty());
    let unpaired = fleet.all_pools().filter(|&object| is_unpaired(&Pool { object, class: None }));
    let with_pools: HashSet<&Path> = fleet.all_pools().map(|pool| fleet.directory(pool)).collect();
    let apart = fleet.all_classes().filter(|class| !with_pools.contains(fleet.directory(class)));
    let lacking = unpaired.chain(apart).map(|object| fleet.directory(object)).filter(|home| homes.contains(home));
    let parents: BTreeSet<&Path> = lacking.filter_map(|home| side.snapshot.ancestors(home).nth(1)).collect();
    let grandparents = parents.iter().filter_map(|parent| side.snapshot.ancestors(parent).nth(1));
    let shared = grandparents.flat_map(|above| SHARED.map(|name| above.join(name)));
    parents.iter().flat_map(|parent| with_children(parent, side.snapshot)).chain(shared).collect()
}

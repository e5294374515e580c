//! Chooses the directories that complete the clusters of the manifests that were asked for.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::manifest::{Content, Kind};
use crate::dialect::Input;
use crate::manifest::{Loader, Manifests, Side};
use crate::parallel;

/// How many directories above a group its Cluster is looked for.
const LEVELS_ABOVE: usize = 3;

/// How many directories below a Cluster its groups are looked for.
const LEVELS_BELOW: usize = 2;

/// `fed` are the directories of the templates whose values were asked for.
pub fn manifests(input: &Input, fed: &BTreeSet<PathBuf>) -> Manifests<Content> {
    let mut loader = Loader::new(input);
    loader.for_each_side(|side| {
        side.read_directories(fed);
        add_context(side);
        drop_repeats(side);
    });
    loader.finish()
}

fn add_context(side: &mut Side<Content>) {
    let snapshot = side.snapshot;
    let places = places(0, side);
    let homes: HashSet<&Path> = with(Kind::Cluster, &places).collect();
    let apart: BTreeSet<&Path> = with(Kind::InstanceGroup, &places).filter(|it| !homes.contains(it)).collect();
    let mut wanted: BTreeSet<&Path> = homes.iter().copied().filter(|home| !snapshot.covers(home)).collect();
    let mut search = Search { side, homes };
    for directory in apart {
        let mut above = snapshot.ancestors(directory).take(1 + LEVELS_ABOVE);
        wanted.extend(above.find(|above| search.homes.contains(above) || search.read(above)));
    }
    wanted.into_iter().for_each(|home| search.read_below(home, LEVELS_BELOW));
}

/// A file that links lead to counts once for each Cluster that it lies beside or below.
fn drop_repeats(side: &mut Side<Content>) {
    let Side { snapshot, sources, .. } = *side;
    if snapshot.links.is_empty() {
        return;
    }
    let homes: HashSet<&Path> = with(Kind::Cluster, &places(0, side)).collect();
    side.drop_repeats(|file| {
        snapshot.ancestors(sources[file].directory()).take(1 + LEVELS_ABOVE).find(|above| homes.contains(above))
    });
}

/// The kinds in each directory, among the manifests from position `first` on.
fn places<'a>(first: usize, side: &Side<'a, Content>) -> Vec<(Kind, &'a Path)> {
    let sources = side.sources;
    let batches = parallel::map_batches(&side.manifests[first..], |batch| {
        let objects = batch.iter().flat_map(|manifest| manifest.objects.iter().map(|object| (manifest.file, object)));
        let mut places = Vec::from_iter(objects.filter_map(|(file, it)| Some((it.kind?, sources[file].directory()))));
        places.dedup_by_key(|&mut (kind, directory)| (kind, directory.as_os_str()));
        places
    });
    batches.concat()
}

fn with<'a>(kind: Kind, places: &[(Kind, &'a Path)]) -> impl Iterator<Item = &'a Path> {
    places.iter().filter(move |place| place.0 == kind).map(|place| place.1)
}

struct Search<'s, 'a> {
    side: &'s mut Side<'a, Content>,
    /// The directories that hold a Cluster.
    homes: HashSet<&'a Path>,
}

impl Search<'_, '_> {
    /// Reads the files directly in a directory that was not asked for, and says whether a Cluster is among them.
    fn read(&mut self, directory: &Path) -> bool {
        let known = self.side.manifests.len();
        self.side.read_directories([directory]);
        self.homes.extend(with(Kind::Cluster, &places(known, self.side)));
        !self.side.snapshot.covers(directory) && self.homes.contains(directory)
    }

    /// Adds a Cluster's own directory, and those below it that do not belong to another Cluster.
    fn read_below(&mut self, directory: &Path, levels: usize) {
        self.read(directory);
        if levels == 0 || self.side.snapshot.covers(directory) {
            return;
        }
        for entry in self.side.snapshot.revision.list(directory).into_iter().filter(|entry| entry.is_directory) {
            if !self.read(&entry.path) {
                self.read_below(&entry.path, levels - 1);
            }
        }
    }
}

//! Decides which Cluster each group belongs to: by label, then by file, then by directory.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::manifest::{Kind, Manifest, Object};
use super::model::{Cluster, Group};
use crate::config::Floors;
use crate::source::{FileId, Sources};
use crate::{parallel, text};

pub fn pair<'a>(manifests: &'a [Arc<Manifest>], floors: Floors, sources: &'a Sources) -> Vec<Cluster<'a>> {
    let objects = || manifests.iter().flat_map(|manifest| &manifest.objects).filter(|object| object.kind.is_some());
    let directory_of = |object: &Object| sources[object.file()].directory();
    let mut homes: Vec<&Object> = objects().filter(|object| object.kind == Some(Kind::Cluster)).collect();
    // In a state store, kOps writes the Cluster of `config` a second time, with its defaults filled in.
    let is_called = |object: &Object, name| sources[object.file()].path.ends_with(name);
    let stores: HashSet<&Path> = homes.iter().filter(|o| is_called(o, "config")).map(|o| directory_of(o)).collect();
    let is_completed =
        |object: &Object| ["cluster-completed.spec", "cluster.spec"].iter().any(|n| is_called(object, n));
    homes.retain(|object| !(stores.contains(directory_of(object)) && is_completed(object)));
    // A template often lies beside its own output, so the two kinds meet only where a label says so.
    let is_of_template = |object: &Object| object.is_unrendered || object.has_found_values;
    let [mut plain, mut unrendered] = [(); 2].map(|()| {
        let (by_name, by_directory, by_file) = Default::default();
        Index { sources, homes: &homes, by_name, by_directory, by_file }
    });
    let mut clusters = Vec::new();
    for &object in &homes {
        let index = if is_of_template(object) { &mut unrendered } else { &mut plain };
        index.by_directory.entry(directory_of(object)).or_default().push(clusters.len());
        index.by_name.entry(object.name().text()).or_default().push((directory_of(object), clusters.len()));
        index.by_file.entry((object.name().text(), object.file())).or_default().push(clusters.len());
        clusters.push(Cluster::new(object, floors));
    }
    plain.by_name.values_mut().chain(unrendered.by_name.values_mut()).for_each(|named| named.sort_unstable());

    let identity = |object: &'a Object| (object.cluster_label().text(), object.name().text());
    let rendered: HashSet<_> = objects().filter(|object| object.has_found_values).map(identity).collect();
    let twins: HashSet<_> = objects()
        .filter(|o| !rendered.is_empty() && !is_of_template(o))
        .map(identity)
        .filter(|it| rendered.contains(it))
        .collect();
    let mut without_cluster: HashMap<(Option<&str>, &Path, bool), usize> = HashMap::new();
    let members = Vec::from_iter(objects().filter(|object| object.kind != Some(Kind::Cluster)));
    let place = |&object: &&'a Object| {
        // A group that is both a template and its output counts once in a cluster.
        let is_twin = !twins.is_empty() && !object.is_unrendered && twins.contains(&identity(object));
        let home = match is_of_template(object) {
            true => unrendered.cluster_of(object).or_else(|| plain.by_label(object).filter(|_| !is_twin)),
            false => plain.cluster_of(object).or_else(|| unrendered.by_label(object).filter(|_| !is_twin)),
        };
        (object, home, (object.kind == Some(Kind::InstanceGroup)).then(|| Group::new(object)))
    };
    let placed = parallel::map_batches(&members, |batch| Vec::from_iter(batch.iter().map(place)));
    for (object, home, group) in placed.into_iter().flatten() {
        let position = home.unwrap_or_else(|| {
            let place = (object.cluster_label().text(), directory_of(object), object.has_found_values);
            *without_cluster.entry(place).or_insert_with(|| {
                clusters.push(Cluster::missing(object));
                clusters.len() - 1
            })
        });
        match group {
            Some(group) => clusters[position].groups.push(group),
            None => clusters[position].credentials.push(object),
        }
    }

    let mut clusters = join_strays(clusters);

    let unreadable = manifests.iter().filter(|manifest| manifest.is_template || !manifest.syntax_errors.is_empty());
    let hiding: HashSet<&Path> =
        unreadable.flat_map(|manifest| sources[manifest.file].directory().ancestors().take(3)).collect();
    // Where values were found, a group with no Cluster may belong to a neighbour in a way that they do not show.
    let strays = clusters.iter().filter(|cluster| cluster.object.is_none() && !rendered.is_empty());
    let strays: HashSet<(&Path, bool)> = strays
        .flat_map(|cluster| cluster.objects())
        .flat_map(|object| directory_of(object).ancestors().take(3).map(|above| (above, object.has_found_values)))
        .collect();
    for cluster in clusters.iter_mut().filter(|_| !hiding.is_empty() || !strays.is_empty()) {
        let is_near = cluster.objects().any(|object| {
            hiding.contains(directory_of(object)) || strays.contains(&(directory_of(object), !object.has_found_values))
        });
        cluster.has_unreadable_files = is_near;
    }
    clusters
}

/// Groups that name the same absent Cluster belong together across directories, unless their names clash.
fn join_strays(clusters: Vec<Cluster<'_>>) -> Vec<Cluster<'_>> {
    let mut joined: Vec<Cluster> = Vec::with_capacity(clusters.len());
    let mut by_label: HashMap<&str, (usize, HashSet<Option<&str>>)> = HashMap::new();
    for cluster in clusters {
        if let Some(label) = cluster.name().filter(|_| cluster.object.is_none()) {
            let (position, names) = by_label.entry(label).or_insert_with(|| (joined.len(), HashSet::new()));
            if cluster.groups.iter().all(|group| !names.contains(&group.name())) {
                names.extend(cluster.groups.iter().map(Group::name));
                if let Some(first) = joined.get_mut(*position) {
                    first.groups.extend(cluster.groups);
                    first.credentials.extend(cluster.credentials);
                    continue;
                }
            }
        }
        joined.push(cluster);
    }
    joined
}

struct Index<'a> {
    sources: &'a Sources,
    homes: &'a [&'a Object],
    /// Sorted by directory, so that those below one directory stand together.
    by_name: HashMap<Option<&'a str>, Vec<(&'a Path, usize)>>,
    /// By name and file.
    by_file: HashMap<(Option<&'a str>, FileId), Vec<usize>>,
    by_directory: HashMap<&'a Path, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn cluster_of(&self, member: &'a Object) -> Option<usize> {
        let label = member.cluster_label().text();
        match self.by_name.get(&label).filter(|_| label.is_some()) {
            Some(named) => self.closest(member, named),
            None => self.by_place(member, label),
        }
    }

    fn by_label(&self, member: &'a Object) -> Option<usize> {
        self.closest(member, self.by_name.get(&Some(member.cluster_label().text()?))?)
    }

    /// Of several Clusters with one name, the one in the same file, or else alone in being nearest.
    fn closest(&self, member: &'a Object, named: &[(&Path, usize)]) -> Option<usize> {
        if let [(_, only)] = named {
            return Some(*only);
        }
        if let Some(in_file) = self.by_file.get(&(member.cluster_label().text(), member.file())) {
            let after = in_file.partition_point(|&at| self.homes[at].root.span.start < member.root.span.start);
            return in_file[..after].last().copied().or_else(|| only(in_file.iter().copied()));
        }
        self.sources[member.file()].directory().ancestors().find_map(|above| {
            let from_here = &named[named.partition_point(|&(directory, _)| directory < above)..];
            let &(first, _) = from_here.first().filter(|(directory, _)| directory.starts_with(above))?;
            // One in the directory itself is nearer than those below it.
            let is_as_near =
                |directory: &Path| if first == above { directory == above } else { directory.starts_with(above) };
            Some(only(from_here.iter().take_while(|(directory, _)| is_as_near(directory)).map(|&(_, at)| at)))
        })?
    }

    /// A label that names no Cluster at hand may name one kept elsewhere, so a neighbour of another name is taken
    /// only when it shares the file or the label looks like a slip.
    fn by_place(&self, member: &Object, label: Option<&str>) -> Option<usize> {
        let directory = self.sources[member.file()].directory();
        let nearby = directory.ancestors().find_map(|directory| self.by_directory.get(directory))?;
        let in_file = nearby.iter().copied().filter(|&position| self.homes[position].file() == member.file());
        only(in_file).or_else(|| {
            let position = only(nearby.iter().copied())?;
            match (label, self.homes[position].name().text()) {
                (Some(label), Some(name)) if !is_slip(label, name) => None,
                _ => Some(position),
            }
        })
    }
}

/// Names that differ in a digit are siblings, such as `prod-1` and `prod-2`.
fn is_slip(label: &str, name: &str) -> bool {
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    digits(label) == digits(name) && text::nearest(label, [name]).is_some() && strsim::osa_distance(label, name) == 1
}

fn only(mut positions: impl Iterator<Item = usize>) -> Option<usize> {
    positions.next().filter(|_| positions.next().is_none())
}

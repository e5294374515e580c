//! Finds each pool's class. A repository may hold one name for several clusters, so the nearest file wins.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::manifest::{self, Kind, Manifest, Object};
use super::model::{Class, Pool};
use crate::dialect::Unit;
use crate::source::{FileId, Sources};

/// Past this many equally near classes, they are other clusters' and not one pool's environments.
const MOST_CANDIDATES: usize = 16;

/// A Provisioner's class.
const NODE_TEMPLATE: &str = "AWSNodeTemplate";

/// Some classes, under each file and each directory that holds them.
type Places<'a> = HashMap<&'a Path, Vec<&'a Object>>;

/// The objects of one revision.
pub struct Fleet<'a> {
    pub sources: &'a Sources,
    pub manifests: &'a [Arc<Manifest>],
    /// The v1 classes, by name.
    classes: HashMap<&'a str, Places<'a>>,
    /// Those and the [opaque](Fleet::opaque_classes) ones, by kind and name.
    of_any_api: HashMap<&'a str, HashMap<&'a str, Places<'a>>>,
    classes_by_directory: HashMap<&'a Path, Vec<&'a Object>>,
    /// Each pool's directory, kind and name.
    pools: HashSet<(&'a Path, &'a str, &'a str)>,
    /// The one file that has each kind and name, or `None` if several do.
    homes: HashMap<(&'a str, &'a str), Option<FileId>>,
    /// The class names that pools give.
    references: HashSet<String>,
    /// The files that could not be read in full, and their directories.
    unreadable: HashSet<&'a Path>,
}

impl<'a> Fleet<'a> {
    pub fn new(manifests: &'a [Arc<Manifest>], sources: &'a Sources) -> Self {
        let (classes, of_any_api, classes_by_directory, pools, homes, references) = Default::default();
        let is_incomplete = |file: FileId| sources[file].placement.as_ref().is_some_and(|it| it.is_incomplete);
        let unreadable = manifests.iter().filter(|manifest| manifest.hides_objects() || is_incomplete(manifest.file));
        let unreadable = unreadable.flat_map(|manifest| sources[manifest.file].place().ancestors().take(2)).collect();
        let mut fleet = Self {
            sources,
            manifests,
            classes,
            of_any_api,
            classes_by_directory,
            pools,
            homes,
            references,
            unreadable,
        };
        for manifest in manifests {
            for object in manifest.objects.iter().filter(|object| !object.is_patch) {
                let home = fleet.homes.entry((object.kind_name(), &object.written_name)).or_insert(Some(manifest.file));
                *home = home.filter(|&file| file == manifest.file);
            }
        }
        let place = |class: &'a Object, by_name: &mut HashMap<&'a str, Places<'a>>| {
            let places = by_name.entry(&class.written_name).or_default();
            sources[class.file()].place().ancestors().for_each(|place| places.entry(place).or_default().push(class));
        };
        for class in fleet.objects(Kind::Class) {
            place(class, &mut fleet.classes);
            fleet.classes_by_directory.entry(fleet.directory(class)).or_default().push(class);
        }
        for class in fleet.all_classes() {
            place(class, fleet.of_any_api.entry(class.kind_name()).or_default());
        }
        for object in fleet.all_pools() {
            fleet.pools.insert((fleet.directory(object), object.kind_name(), &object.written_name));
            fleet.references.extend(fleet.class_name(&Pool { object, class: None }));
        }
        fleet
    }

    /// The v1 objects of a kind, without patches.
    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &'a Object> + use<'a> {
        let all = self.manifests.iter().flat_map(|manifest| &manifest.objects);
        all.filter(move |object| object.kind == Some(kind) && !object.is_patch)
    }

    /// Of any API version.
    pub fn all_pools(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.manifests.iter().flat_map(|manifest| &manifest.objects).filter(|object| object.is_pool())
    }

    /// The classes of which iglint can tell only whether they change: those of an API before v1, or another provider's.
    pub fn opaque_classes(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        let is_older =
            |it: &&Object| it.kind.is_none() && [Kind::Class.name(), NODE_TEMPLATE].contains(&it.kind_name());
        self.manifests.iter().flat_map(move |it| it.objects.iter().filter(is_older).chain(&it.other_classes))
    }

    pub fn all_classes(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.objects(Kind::Class).chain(self.opaque_classes())
    }

    pub fn path(&self, object: &Object) -> &'a Path {
        self.sources[object.file()].place()
    }

    pub fn directory(&self, object: &Object) -> &'a Path {
        let path = self.path(object);
        path.parent().unwrap_or(path)
    }

    /// That of a class, or of a pool's class. Empty when it is not known.
    pub fn cluster_of(&self, object: &Object) -> String {
        let class = if object.kind == Some(Kind::Class) { Some(Class { object }) } else { self.pool(object).class };
        class.and_then(|class| class.cluster()).unwrap_or_default().to_owned()
    }

    /// A manifest may name no cluster, so its file stands for one where other files have an object of the same name.
    pub fn home_of(&self, object: &Object) -> String {
        let is_shared = self.homes.get(&(object.kind_name(), object.written_name.as_str())) == Some(&None);
        if is_shared { self.sources.display(&self.sources[object.file()].path) } else { String::new() }
    }

    /// Whether a file, or some file directly in a directory, may hold objects that could not be read.
    pub fn is_unreadable(&self, path: &Path) -> bool {
        self.unreadable.contains(path)
    }

    pub fn classes_beside(&self, object: &Object) -> &[&'a Object] {
        self.classes_by_directory.get(self.directory(object)).map_or(&[], Vec::as_slice)
    }

    pub fn is_used(&self, class: &Object) -> bool {
        self.references.contains(&class.written_name)
    }

    pub fn class_name(&self, pool: &Pool) -> Option<String> {
        manifest::written(pool.class_ref().child("name"), self.sources).filter(|_| pool.is_aws())
    }

    pub fn pool(&self, object: &'a Object) -> Pool<'a> {
        let class = match self.candidates(&Pool { object, class: None }).as_slice() {
            &[object] => Some(Class { object }),
            _ => None,
        };
        Pool { object, class }
    }

    /// The nearest classes of the name that the pool gives. There are several when each environment has its own.
    pub fn candidates(&self, pool: &Pool) -> Vec<&'a Object> {
        self.nearest(pool, self.places(pool))
    }

    /// The same where the pool or the class is not in v1, or else those of [other environments](Fleet::classes_elsewhere).
    pub fn opaque_candidates(&self, pool: &Pool) -> Vec<&'a Object> {
        let (kind, reference) = match pool.class_ref() {
            reference if reference.is_absent() => (NODE_TEMPLATE, pool.spec().child("providerRef")),
            reference => (reference.child("kind").str().unwrap_or(Kind::Class.name()), reference),
        };
        let named = |classes: &'_ HashMap<&'a str, Places<'a>>| {
            let places = classes.get(&*manifest::written(reference.child("name"), self.sources)?);
            let nearest = self.nearest(pool, places);
            Some(if nearest.is_empty() { self.elsewhere(pool, places?) } else { nearest })
        };
        let mut found = self.of_any_api.get(kind).and_then(named).unwrap_or_default();
        found.retain(|class| class.kind.is_none() || !pool.is_aws());
        found
    }

    fn places(&self, pool: &Pool) -> Option<&Places<'a>> {
        self.classes.get(&*self.class_name(pool)?)
    }

    fn nearest(&self, pool: &Pool, places: Option<&Places<'a>>) -> Vec<&'a Object> {
        let mut around = self.path(pool.object).ancestors();
        let within = |place| {
            let classes = places?.get(place)?.iter().copied().filter(|class| class.may_meet(pool.object));
            Some((place, classes.take(MOST_CANDIDATES + 1).collect::<Vec<_>>())).filter(|(_, found)| !found.is_empty())
        };
        let Some((place, nearest)) = around.find_map(within) else {
            return Vec::new();
        };
        let home = self.directory(pool.object);
        // A directory with its own pool of this name is another cluster's.
        let may_serve = |class: &&Object| {
            let there = self.directory(class);
            there == home || !self.pools.contains(&(there, pool.object.kind_name(), pool.object.written_name.as_str()))
        };
        let nearest = nearest.iter().copied().filter(|_| nearest.len() <= MOST_CANDIDATES).filter(may_serve);
        let (direct, below): (Vec<_>, Vec<_>) = nearest.partition(|class| self.directory(class) == place);
        if direct.is_empty() { below } else { direct }
    }

    /// The classes of other environments that may serve a pool whose own has none. A cluster is often fed by several
    /// charts or overlays, so those count whose environment is named most like the pool's.
    pub fn classes_elsewhere(&self, pool: &Pool) -> Vec<&'a Object> {
        self.places(pool).map(|places| self.elsewhere(pool, places)).unwrap_or_default()
    }

    fn elsewhere(&self, pool: &Pool, places: &Places<'a>) -> Vec<&'a Object> {
        let words = |object: &Object| -> HashSet<String> {
            let name = object.environment.as_deref().unwrap_or_default();
            name.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect()
        };
        let own = words(pool.object);
        let likeness = |class: &&Object| words(class).intersection(&own).count();
        let nearest = self.path(pool.object).ancestors().find_map(|place| places.get(place));
        let others = || nearest.into_iter().flatten().copied().filter(|class| !class.may_meet(pool.object));
        let best = others().map(|class| likeness(&class)).max();
        others().filter(|class| Some(likeness(class)) == best).take(MOST_CANDIDATES).collect()
    }

    /// Each pool with its class.
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.all_pools().map(|object| {
            let pool = Pool { object, class: None };
            let classes = [self.candidates(&pool), self.opaque_candidates(&pool)].concat();
            Unit { files: classes.into_iter().chain([object]).map(Object::file).collect(), reads: Vec::new() }
        })
    }
}

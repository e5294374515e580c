//! Finds each pool's class. A repository may hold one name for several clusters, so the nearest file wins.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::manifest::{self, Kind, Manifest, Object};
use super::model::{Class, Pool};
use crate::source::Sources;

/// The objects of one revision.
pub struct Fleet<'a> {
    pub sources: &'a Sources,
    pub manifests: &'a [Arc<Manifest>],
    /// The classes of each name in each file, and at or below each directory.
    classes: HashMap<&'a str, HashMap<&'a Path, Vec<&'a Object>>>,
}

impl<'a> Fleet<'a> {
    pub fn new(manifests: &'a [Arc<Manifest>], sources: &'a Sources) -> Self {
        let mut fleet = Self { sources, manifests, classes: HashMap::new() };
        for class in fleet.objects(Kind::Class) {
            let places = fleet.classes.entry(&class.written_name).or_default();
            sources[class.file()].path.ancestors().for_each(|place| places.entry(place).or_default().push(class));
        }
        fleet
    }

    pub fn objects(&self, kind: Kind) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.manifests.iter().flat_map(|manifest| &manifest.objects).filter(move |object| object.kind == Some(kind))
    }

    pub fn pool(&self, object: &'a Object) -> Pool<'a> {
        let pool = Pool { object, class: None };
        let class = match self.candidates(&pool) {
            &[object] => Some(Class { object }),
            _ => None,
        };
        Pool { object, class }
    }

    /// The nearest classes of the name that the pool gives.
    pub fn candidates(&self, pool: &Pool) -> &[&'a Object] {
        let name = manifest::written(pool.class_ref().child("name"), self.sources).filter(|_| pool.is_aws());
        let places = name.and_then(|name| self.classes.get(name.as_str()));
        let mut around = self.sources[pool.object.file()].path.ancestors();
        places.and_then(|places| around.find_map(|place| places.get(place))).map_or(&[], Vec::as_slice)
    }
}

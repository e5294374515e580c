//! Matches the pools and classes of two revisions.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use super::effects::canonical;
use super::manifest::{Kind, Object};
use super::model::Pool;
use super::pairing::Fleet;
use crate::impact::same_value;
use crate::source::{Sources, Span};

/// One pool, of any API version, in both revisions.
#[derive(Default)]
pub struct PoolEdit<'a> {
    pub before: Option<Pool<'a>>,
    pub after: Option<Pool<'a>>,
    /// For a pool that is new or gone, the same pool under its other name.
    pub namesake: Option<&'a Object>,
    /// The revision that lacks the pool could not read its file.
    pub is_hidden: bool,
    /// Empty when the pool names another class than it did.
    pub classes: Vec<ClassEdit<'a>>,
}

/// What became of a class that a pool names in both revisions.
pub enum ClassEdit<'a> {
    Kept {
        before: &'a Object,
        after: &'a Object,
    },
    Removed(&'a Object),
    /// One revision has it, and the other could not read its file.
    Hidden(&'a Object),
    /// It is in another environment, which may or may not be deployed to the pool's cluster.
    Elsewhere {
        before: &'a Object,
        after: &'a Object,
    },
    /// Its `spec` is edited, and either it is [opaque](Fleet::opaque_classes) or the pool is older than v1.
    OpaqueEdited(&'a Object),
    /// One that is gone, or has moved to v1.
    OpaqueGone(&'a Object),
}

pub struct Matching<'a> {
    /// Each current object, with its old self.
    pub current: Vec<(Option<&'a Object>, &'a Object)>,
    pub removed: Vec<&'a Object>,
}

impl<'a> Matching<'a> {
    /// Objects of one name match in the same file first, then in the same directory, then anywhere.
    pub fn new(
        old: impl Iterator<Item = &'a Object>,
        new: impl Iterator<Item = &'a Object>,
        sources: &'a Sources,
    ) -> Self {
        let mut matching = Self { current: new.map(|object| (None, object)).collect(), removed: old.collect() };
        for level in [0, 1, usize::MAX] {
            let key = |object: &'a Object| {
                // A Provisioner may become the NodePool of its name.
                let kind = (!object.is_pool()).then(|| object.kind_name());
                (kind, &object.written_name, sources[object.file()].place().ancestors().nth(level))
            };
            let mut waiting: HashMap<_, VecDeque<&Object>> = HashMap::new();
            matching.removed.iter().for_each(|&object| waiting.entry(key(object)).or_default().push_back(object));
            let mut taken = HashSet::new();
            for (before, after) in matching.current.iter_mut().filter(|(before, _)| before.is_none()) {
                *before = waiting
                    .get_mut(&key(after))
                    .and_then(|namesakes| namesakes.remove(namesakes.iter().position(|old| old.may_meet(after))?));
                taken.extend(before.map(identity));
            }
            matching.removed.retain(|object| !taken.contains(&identity(object)));
        }
        matching
    }

    /// Each renamed object's other self. A rename is a directory's only removal, with its only addition in the same
    /// file or an addition of the same `spec`.
    fn renames(&self, fleet: &Fleet) -> HashMap<Span, &'a Object> {
        let mut by_directory: HashMap<&Path, [Vec<&Object>; 2]> = HashMap::new();
        let added = self.current.iter().filter(|(before, _)| before.is_none()).map(|&(_, after)| (1, after));
        for (side, object) in self.removed.iter().map(|&object| (0, object)).chain(added) {
            by_directory.entry(fleet.directory(object)).or_default()[side].push(object);
        }
        let mut renames = HashMap::new();
        for [removed, added] in by_directory.into_values().filter(|[removed, _]| !removed.is_empty()) {
            let is_swap = matches!((&*removed, &*added), ([old], [new]) if fleet.path(old) == fleet.path(new));
            let likeness = |object: &Object| (!is_swap).then(|| canonical("spec", object.spec()));
            let mut waiting: HashMap<_, VecDeque<&Object>> = HashMap::new();
            added.into_iter().for_each(|new| waiting.entry(likeness(new)).or_default().push_back(new));
            for old in removed {
                if let Some(new) = waiting.get_mut(&likeness(old)).and_then(VecDeque::pop_front) {
                    renames.extend([(identity(old), new), (identity(new), old)]);
                }
            }
        }
        renames
    }
}

fn identity(object: &Object) -> Span {
    object.root.span
}

pub fn edits<'a>(old: &Fleet<'a>, new: &Fleet<'a>) -> Vec<PoolEdit<'a>> {
    let pools = Matching::new(old.all_pools(), new.all_pools(), new.sources);
    let classes = Matching::new(old.objects(Kind::Class), new.objects(Kind::Class), new.sources);
    let opaque = Matching::new(old.opaque_classes(), new.opaque_classes(), new.sources);
    let kept = classes.current.iter().chain(&opaque.current);
    let successors: HashMap<Span, &Object> =
        kept.filter_map(|&(before, after)| Some((identity(before?), after))).collect();
    let [old_faults, new_faults] = [[old, new], [new, old]].map(|[own, other]| edited_faults(own, other));
    // An object may also have moved into or out of a file that cannot be read.
    let hides = |fleet: &Fleet, faults: &[&str], object: &Object| {
        fleet.is_unreadable(fleet.path(object))
            || faults.iter().any(|text| text.contains(&object.written_name) && text.contains(object.kind_name()))
    };
    let class_edits = |before: &Pool, after: &Pool| -> Vec<ClassEdit<'a>> {
        if old.class_name(before) != new.class_name(after) {
            return Vec::new();
        }
        let now = new.candidates(after);
        let fate = |before: &'a Object| match successors.get(&identity(before)) {
            // A nearer class of the same name may have taken its place.
            Some(_) if now.len() == 1 => ClassEdit::Kept { before, after: now[0] },
            Some(after) => ClassEdit::Kept { before, after },
            None if hides(new, &new_faults, before) => ClassEdit::Hidden(before),
            None => ClassEdit::Removed(before),
        };
        let revealed = now.iter().copied().filter(|class| hides(old, &old_faults, class));
        let known: Vec<_> = old.candidates(before).into_iter().map(fate).collect();
        if !known.is_empty() {
            return known;
        }
        let elsewhere = old
            .classes_elsewhere(before)
            .into_iter()
            .filter_map(|before| Some(ClassEdit::Elsewhere { before, after: successors.get(&identity(before))? }));
        let opaque_now = new.opaque_candidates(after);
        let opaque_fate = |before: &'a Object| {
            let after = match (successors.get(&identity(before)), opaque_now.as_slice()) {
                (Some(_), &[nearest]) | (Some(&nearest), _) => nearest,
                (None, _) if hides(new, &new_faults, before) => return Some(ClassEdit::Hidden(before)),
                (None, _) => return Some(ClassEdit::OpaqueGone(before)),
            };
            (!same_value(before.spec(), after.spec())).then_some(ClassEdit::OpaqueEdited(after))
        };
        let opaque = old.opaque_candidates(before).into_iter().filter_map(opaque_fate);
        revealed.map(ClassEdit::Hidden).chain(elsewhere).chain(opaque).collect()
    };
    let renames = pools.renames(new);
    let alone = |object: &Object, other: &Fleet, faults: &[&str]| PoolEdit {
        namesake: renames.get(&identity(object)).copied(),
        is_hidden: hides(other, faults, object)
            || [Some(&object), renames.get(&identity(object))]
                .into_iter()
                .flatten()
                .any(|it| it.is_unnamed(new.sources)),
        ..PoolEdit::default()
    };
    let current = pools.current.iter().map(|&(before, object)| match (before.map(|o| old.pool(o)), new.pool(object)) {
        (Some(before), after) => {
            let classes = class_edits(&before, &after);
            PoolEdit { before: Some(before), after: Some(after), classes, ..PoolEdit::default() }
        }
        (None, after) => PoolEdit { after: Some(after), ..alone(object, old, &old_faults) },
    });
    let removed = pools
        .removed
        .iter()
        .map(|&object| PoolEdit { before: Some(old.pool(object)), ..alone(object, new, &new_faults) });
    current.chain(removed).collect()
}

/// The classes whose `spec` is edited, where no pool was found at all. Their pools are defined somewhere else.
pub fn edited_without_pools<'a>(old: &Fleet<'a>, new: &Fleet<'a>) -> Vec<&'a Object> {
    if old.all_pools().chain(new.all_pools()).next().is_some() {
        return Vec::new();
    }
    let classes = Matching::new(old.all_classes(), new.all_classes(), new.sources).current.into_iter();
    classes.filter_map(|(before, after)| (!same_value(before?.spec(), after.spec())).then_some(after)).collect()
}

/// The text of each file that cannot be read in full, and that the other revision does not have as it is.
fn edited_faults<'a>(own: &Fleet<'a>, other: &Fleet) -> Vec<&'a str> {
    let shared: HashSet<_> = other.manifests.iter().map(|manifest| manifest.file).collect();
    let edited = own.manifests.iter().filter(|manifest| !shared.contains(&manifest.file) && manifest.hides_objects());
    edited.map(|manifest| &*own.sources[manifest.file].text).collect()
}

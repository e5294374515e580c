//! What an edit does to one cluster in one environment, as the object that a policy reads.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::{CHANGE, FIGURES, group, map, number, subject, text, whereabouts};
use crate::dialect::Subject;
use crate::finding::GroupId;
use crate::fleet::{Cloud, Member};
use crate::impact::{Effect, Impact};
use crate::source::{Sources, Span};
use crate::syntax::{Entry, Node, Value};

pub struct Edit<'a> {
    /// With their causes in the text that the user wrote.
    pub impacts: &'a [Impact],
    pub accepted: &'a HashSet<GroupId>,
    pub members: &'a [Member],
    pub base_members: &'a [Member],
}

/// A cluster's name and environment, and the tool if it has no name.
type ClusterKey<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// The members of one revision.
#[derive(Default)]
struct Roster<'a> {
    by_id: HashMap<&'a GroupId, Vec<&'a Member>>,
    by_cluster: HashMap<ClusterKey<'a>, Vec<&'a Member>>,
}

impl<'a> Roster<'a> {
    fn new(members: &'a [Member]) -> Self {
        let mut roster = Self::default();
        for member in members {
            roster.by_id.entry(&member.id).or_default().push(member);
            roster.by_cluster.entry(cluster_of(member.dialect, &member.id)).or_default().push(member);
        }
        roster
    }

    fn member_of(&self, impact: &Impact, sources: &Sources) -> Option<&'a Member> {
        group::nearest(self.by_id.get(&impact.id)?.iter().copied(), impact.span, sources)
    }

    fn in_cluster_of(&self, impact: &'a Impact) -> Vec<&'a Member> {
        self.by_cluster.get(&cluster_of(impact.dialect, &impact.id)).cloned().unwrap_or_default()
    }
}

/// Each of the [`FIGURES`] at maximum size, if it is known.
type Size = [Option<f64>; 4];

/// A group that the edit affects.
struct Affected<'a> {
    impact: &'a Impact,
    /// As the edit leaves it, or as it was if it is gone.
    member: Option<&'a Member>,
    before: Size,
    after: Size,
}

pub fn changes(edit: &Edit, sources: &Sources) -> Vec<Subject> {
    let mut clusters: BTreeMap<_, Vec<&Impact>> = BTreeMap::new();
    for impact in edit.impacts {
        clusters.entry(cluster_of(impact.dialect, &impact.id)).or_default().push(impact);
    }
    let rosters = [Roster::new(edit.base_members), Roster::new(edit.members)];
    clusters.values().filter_map(|impacts| change(impacts, &rosters, edit, sources)).collect()
}

/// Tools share a cluster only by naming it.
fn cluster_of<'a>(dialect: &'a str, id: &'a GroupId) -> ClusterKey<'a> {
    (&id.cluster, id.environment.as_deref(), id.cluster.is_empty().then_some(dialect))
}

fn size(member: &Member) -> Size {
    group::figures(member).map(|bounds| bounds.max)
}

fn edited_place(impact: &Impact) -> Span {
    impact.causes.first().map_or(impact.span, |cause| cause.span)
}

/// `rosters` are the base's and the current one.
fn change<'a>(impacts: &[&'a Impact], rosters: &[Roster<'a>; 2], edit: &Edit, sources: &Sources) -> Option<Subject> {
    let first = impacts.first()?;
    let groups = impacts.iter().filter(|impact| impact.id.name != GroupId::WHOLE_CLUSTER);
    let mut groups: Vec<_> = groups.map(|impact| Affected::new(impact, rosters, sources)).collect();
    groups.sort_by_key(|group| Reverse((group.impact.effect, group.before[0].map(|nodes| nodes as i64))));
    let anchor = edited_place(groups.first().map_or(first, |group| group.impact));

    let sum = |share: &dyn Fn(&Affected, usize) -> Option<f64>| {
        let figure = |at| total(groups.iter().map(|group| (edited_place(group.impact), share(group, at))), anchor);
        map(anchor, FIGURES.into_iter().enumerate().map(|(at, name)| (name, figure(at))))
    };
    let before = sizes_before(first, &groups, rosters, sources);
    let whole = |(at, name): (usize, _)| (name, number(anchor, before.iter().map(|size| size[at]).sum()));
    let objects = groups.iter().map(|group| group.object(edit, sources)).collect();
    let fields = [
        ("groups", Node::new(Value::List(objects), anchor)),
        ("total", map(anchor, FIGURES.into_iter().enumerate().map(whole))),
        ("replaced", sum(&|group, at| group.share(&[Effect::Replace, Effect::Destroy], at))),
        ("rolled", sum(&|group, at| group.share(&[Effect::Roll], at))),
        ("added", sum(&|group, at| group.excess(group.after[at], group.before[at]))),
        ("removed", sum(&|group, at| group.excess(group.before[at], group.after[at]))),
    ];
    let root = map(anchor, whereabouts(anchor, &first.id).into_iter().chain(fields));
    let title = format!("cluster {}", first.id.cluster).trim_end().to_owned();
    Some(subject(CHANGE, title, &first.id, root))
}

/// Of every group that the cluster had.
fn sizes_before<'a>(any: &'a Impact, affected: &[Affected], rosters: &[Roster<'a>; 2], sources: &Sources) -> Vec<Size> {
    let (old_members, new_members) = (rosters[0].in_cluster_of(any), rosters[1].in_cluster_of(any));
    let olds = || old_members.iter().copied();
    let mut listed: HashSet<_> = olds().map(|old| &old.id).collect();
    // The base may be listed only where it differs.
    let unlisted = affected.iter().filter(|group| listed.insert(&group.impact.id));
    let mut sizes: Vec<Size> = unlisted.map(|group| group.before).collect();
    let unchanged = new_members.iter().copied().filter(|member| !listed.contains(&member.id));
    let mut seen = HashSet::new();
    sizes.extend(olds().chain(unchanged).filter(|one| seen.insert((&one.id, sources.origin(one.span)))).map(size));
    sizes
}

/// The sum, placed on the edit that gives the most of it. One edit may reach several groups.
fn total(shares: impl Iterator<Item = (Span, Option<f64>)>, otherwise: Span) -> Node {
    let mut edits: Vec<(Span, f64)> = Vec::new();
    let mut positions: HashMap<Span, usize> = HashMap::new();
    for (place, share) in shares {
        let Some(share) = share else { return number(otherwise, None) };
        let position = *positions.entry(place).or_insert(edits.len());
        match edits.get_mut(position) {
            Some((_, sum)) => *sum += share,
            None => edits.push((place, share)),
        }
    }
    let most = edits.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    number(most.map_or(otherwise, |&(place, _)| place), Some(edits.iter().map(|(_, share)| share).sum()))
}

impl<'a> Affected<'a> {
    fn new(impact: &'a Impact, rosters: &[Roster<'a>; 2], sources: &Sources) -> Self {
        let side = |roster: &Roster<'a>, missing: Effect| {
            if impact.effect == missing {
                return (None, [Some(0.0); 4]);
            }
            let member = roster.member_of(impact, sources);
            (member, member.map_or([None; 4], size))
        };
        let ((old, before), (new, after)) = (side(&rosters[0], Effect::Create), side(&rosters[1], Effect::Destroy));
        Self { impact, member: if impact.effect == Effect::Destroy { old } else { new }, before, after }
    }

    /// Its size before the edit, if the effect is one of these. An unknown effect may be.
    fn share(&self, effects: &[Effect], figure: usize) -> Option<f64> {
        match self.impact.effect {
            Effect::Unknown => None,
            effect if effects.contains(&effect) => self.before[figure],
            _ => Some(0.0),
        }
    }

    /// By how much one of its sizes is over the other.
    fn excess(&self, size: Option<f64>, other: Option<f64>) -> Option<f64> {
        if self.impact.effect == Effect::Ignored || size == Some(0.0) {
            return Some(0.0);
        }
        Some((size? - other?).max(0.0))
    }

    fn object(&self, edit: &Edit, sources: &Sources) -> Node {
        let (impact, place) = (self.impact, edited_place(self.impact));
        let unknown = Member::new(impact.dialect, impact.id.clone(), impact.span, Cloud::Other);
        let mut fields = group::fields(self.member.unwrap_or(&unknown), impact.span, sources);
        fields.push(("effect", text(place, &impact.effect.to_string())));
        fields.push(("accepted", Node::new(Value::Bool(edit.accepted.contains(&impact.id)), place)));
        moved(&map(place, fields), place)
    }
}

/// Whichever field a policy selects, the finding is about the edit.
fn moved(node: &Node, place: Span) -> Node {
    let entry = |entry: &Entry| Entry::new(entry.key.clone(), place, moved(&entry.value, place));
    let value = match &node.value {
        Value::List(items) => Value::List(items.iter().map(|item| moved(item, place)).collect()),
        Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
        scalar => scalar.clone(),
    };
    Node::new(value, place)
}

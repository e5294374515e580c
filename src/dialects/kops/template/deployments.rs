//! The environments that were found for the templates, matched across the revisions and dealt into passes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discovery::{self, Environments, Found};
use super::nearby::Nearby;
use crate::dialect::{Input, UnseenEdit};
use crate::dialects::kops::manifest::Manifest;
use crate::manifest::Sides;
use crate::source::{FileId, Snapshot, SourceFile, Span};

const FIRST: &str = "the template had no values file before this edit, so iglint cannot tell what it was rendered with";
const GONE: &str = "this file of values is gone; its cluster stays until `kops delete cluster` is run";

/// One environment of one template.
pub struct Deployment {
    pub name: String,
    /// `None` where it does not exist.
    pub before: Option<Found>,
    pub after: Option<Found>,
    /// Environments of unrelated templates are checked in one pass.
    pub pass: usize,
}

#[derive(Default)]
pub struct Deployments {
    pub of_template: BTreeMap<PathBuf, Vec<Deployment>>,
    pub unseen_edits: Vec<UnseenEdit>,
    /// The files that may be templates, in the base and in the current revision.
    pub templates: [Vec<FileId>; 2],
}

pub struct Search<'a> {
    input: &'a Input<'a>,
    nearby: Sides<Nearby<'a>>,
    /// The directories of the templates that read a path that was asked for.
    pub fed: BTreeSet<PathBuf>,
}

impl<'a> Search<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let around = |snapshot| Nearby::new(snapshot, input.sources);
        let nearby = Sides { before: input.base.map(around), after: around(input.current) };
        let mut fed = discovery::homes_near_roots(&nearby.after);
        fed.retain(|home| {
            let found = find(&[home], &nearby.after, input);
            let is_given_one = |template: &Path| {
                let settings = &input.config.settings_for(template).template;
                let layers = settings.layers(None).chain(settings.environments.iter().map(|(_, own)| own));
                layers.flat_map(|layer| &layer.values).any(|path| input.current.covers(path))
            };
            found.values().flatten().flat_map(Found::reads).any(|path| input.current.covers(path))
                || nearby.after.directory(home).templates.iter().any(|template| is_given_one(&template.path))
        });
        Self { input, nearby, fed }
    }

    pub fn deployments(&self, manifests: &Sides<Vec<Arc<Manifest>>>) -> Deployments {
        let input = self.input;
        let before = input.base.zip(manifests.before.as_ref()).map(|(base, own)| super::candidates(input, base, own));
        let templates = [before.unwrap_or_default(), super::candidates(input, input.current, &manifests.after)];
        let written =
            templates.iter().flatten().map(|&file| &input.sources[file]).filter(|it| !it.text.contains(".Values"));
        let written = written.filter(|file| is_open(&file.path, input)).map(|file| file.directory());
        let homes = crate::text::distinct(written.chain(self.fed.iter().map(PathBuf::as_path)));
        let new = find(&homes, &self.nearby.after, input);
        let old = self.nearby.before.as_ref().map(|nearby| find(&homes, nearby, input));
        let mut old = old.unwrap_or_default();
        let mut all = Deployments { templates, ..Deployments::default() };
        for (template, new) in new {
            let own = all.pair(&template, old.remove(&template).unwrap_or_default(), new, input);
            all.of_template.insert(template, own);
        }
        // A template that is gone takes its environments with it.
        for (template, old) in old.into_iter().filter(|(path, _)| input.current.context_file(path).is_none()) {
            all.of_template
                .insert(template, old.into_iter().map(|old| Deployment::new(Some(old), None, input)).collect());
        }
        all.deal();
        all
    }
}

/// Flags and the config win.
fn is_open(template: &Path, input: &Input) -> bool {
    let settings = input.config.settings_for(template);
    settings.discover != Some(false) && !settings.template.has_values()
}

fn find(homes: &[&Path], nearby: &Nearby, input: &Input) -> Environments {
    let mut all = Environments::new();
    all.extend(homes.iter().flat_map(|home| discovery::find(home, nearby)));
    all.retain(|template, _| is_open(template, input));
    for (template, environments) in &mut all {
        let given = &input.config.settings_for(template).template.snippets;
        environments.iter_mut().filter(|_| !given.is_empty()).for_each(|found| found.snippets.clone_from(given));
    }
    let snippets: HashSet<PathBuf> = all.values().flatten().flat_map(|found| found.snippets.clone()).collect();
    all.retain(|template, _| !template.ancestors().any(|path| snippets.contains(path)));
    all
}

impl Deployment {
    fn new(before: Option<Found>, after: Option<Found>, input: &Input) -> Self {
        let name = after.as_ref().or(before.as_ref()).map(|found| input.sources.display(&found.own));
        Self { name: name.unwrap_or_default(), before, after, pass: 0 }
    }

    pub fn reads(&self) -> impl Iterator<Item = &PathBuf> {
        self.after.iter().chain(&self.before).flat_map(Found::reads)
    }
}

impl Deployments {
    /// By name, and failing that by likeness, so that renaming a file of values does not make its groups new.
    fn pair(&mut self, template: &Path, old: Vec<Found>, new: Vec<Found>, input: &Input) -> Vec<Deployment> {
        let mut own: Vec<_> = new.into_iter().map(|found| Deployment::new(None, Some(found), input)).collect();
        let Some(base) = input.base.filter(|base| base.context_file(template).is_some()) else { return own };
        // Both are in one order, so a match is mostly at the front.
        let (had_none, mut old) = (old.is_empty(), VecDeque::from(old));
        let alike =
            |old: &Found, new: &Found, percent| are_alike([(base, &old.own), (input.current, &new.own)], percent);
        type IsSame<'t> = &'t dyn Fn(&Found, &Found) -> bool;
        let tests: [IsSame; 5] = [
            &|old, new| old.own == new.own,
            // Environments resemble each other, so the closest likeness goes first.
            &|old, new| alike(old, new, 100),
            &|old, new| alike(old, new, 80),
            &|old, new| alike(old, new, 50),
            // A lone file has become the shared one, or the reverse.
            &|old, new| new.shared.contains(&old.own) || old.shared.contains(&new.own),
        ];
        for is_same in tests {
            for Deployment { before, after, .. } in own.iter_mut().filter(|it| it.before.is_none()) {
                let position = old.iter().position(|old| after.as_ref().is_some_and(|new| is_same(old, new)));
                *before = position.and_then(|position| old.remove(position));
            }
        }
        for Deployment { before, after, .. } in own.iter_mut().filter(|it| it.before.is_none()) {
            let Some(new) = after.as_ref().filter(|new| had_none || base.context_file(&new.own).is_some()) else {
                continue;
            };
            // The file was not taken for values in the base, but may have been in use.
            *before = Some(new.clone());
            self.name_edit(input.current, &new.own, FIRST, input);
        }
        for gone in old.iter().filter(|gone| input.current.context_file(&gone.own).is_none()) {
            self.name_edit(base, &gone.own, GONE, input);
        }
        own
    }

    fn name_edit(&mut self, side: &Snapshot, path: &Path, reason: &str, input: &Input) {
        let is_changed = input.base.is_some_and(|base| base.changed.contains(path));
        let is_named = || self.unseen_edits.iter().any(|edit| input.sources[edit.span.file].path.as_os_str() == path);
        if let Some(file) = side.context_file(path).filter(|_| is_changed && !is_named()) {
            // No line is shown, since any may hold a secret.
            let span = Span::new(input.sources.add(SourceFile::new(file.path, Vec::new())), 0..0);
            self.unseen_edits.push(UnseenEdit { span, reason: reason.to_owned() });
        }
    }

    /// Gives each environment the first pass in which the directories of its templates have no other.
    fn deal(&mut self) {
        let mut by_name: BTreeMap<String, Vec<(Option<&Path>, &mut usize)>> = BTreeMap::new();
        for (template, own) in &mut self.of_template {
            for Deployment { name, pass, .. } in own {
                by_name.entry(name.clone()).or_default().push((template.parent(), pass));
            }
        }
        let mut next_free: HashMap<Option<&Path>, usize> = HashMap::new();
        for members in by_name.into_values() {
            let free = members.iter().filter_map(|(home, _)| next_free.get(home).copied()).max().unwrap_or(0);
            for (home, pass) in members {
                *pass = free;
                next_free.insert(home, free + 1);
            }
        }
    }
}

/// Whether the old file is gone, and the new one keeps its cluster's name and `percent` of its lines.
fn are_alike([(base, old), (current, new)]: [(&Snapshot, &PathBuf); 2], percent: usize) -> bool {
    if current.context_file(old).is_some() {
        return false;
    }
    let (Some(before), Some(after)) = (base.context_file(old), current.context_file(new)) else { return false };
    let lines: HashSet<&str> = before.text.lines().collect();
    let kept = after.text.lines().filter(|line| lines.contains(line)).count();
    let mut names = after.text.lines().filter(|line| line.starts_with("clusterName:"));
    names.all(|line| lines.contains(line)) && 100 * kept >= percent * after.text.lines().count()
}

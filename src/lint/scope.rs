//! What a run reports on. A dialect reads more than that, for context.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::dialect::{Analysis, Input, Release};
use crate::source::FileId;

pub struct Scope<'a> {
    input: &'a Input<'a>,
    listed: HashSet<FileId>,
    given: HashSet<PathBuf>,
    /// In a hook's run: the files that the commit touches, and those that are checked together with them.
    reached: Option<HashSet<&'a Path>>,
    /// The environments that read a file of values that was asked for.
    environments: HashSet<String>,
}

impl<'a> Scope<'a> {
    pub fn new(input: &'a Input<'a>, analysis: &Analysis) -> Self {
        let listed = input.current.files.iter().copied().collect();
        let reached = input.touched.map(|touched| touched.reach(&analysis.units, input));
        let scope = Self {
            input,
            listed,
            given: analysis.given.iter().cloned().collect(),
            reached,
            environments: HashSet::new(),
        };
        let fed = analysis
            .environments
            .iter()
            .filter(|environment| environment.values.iter().any(|path| scope.has_path(path)));
        Self { environments: fed.map(|environment| environment.name.clone()).collect(), ..scope }
    }

    pub fn has_path(&self, path: &Path) -> bool {
        (self.input.current.covers(path) || self.given.contains(path)) && self.is_reached(path)
    }

    pub fn has_file(&self, file: FileId) -> bool {
        let path = &self.input.sources[file].path;
        self.listed.contains(&file) && self.is_reached(path) || self.has_path(path)
    }

    pub fn reached(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.reached.iter().flatten().map(|path| path.to_path_buf()).collect();
        paths.sort();
        paths
    }

    fn is_reached(&self, path: &Path) -> bool {
        self.reached.as_ref().is_none_or(|reached| reached.contains(path))
    }

    /// Drops what lies outside. The comments stay, since one elsewhere may accept an edit inside.
    pub fn narrow(&self, analysis: &mut Analysis) {
        let is_fed = |name: &String| self.environments.contains(name);
        let mut counted = HashSet::new();
        analysis.files.retain(|&file| self.has_file(file) && counted.insert(self.input.sources[file].path.as_os_str()));
        analysis.findings.retain(|finding| self.has_file(finding.span.file) || finding.environments.iter().any(is_fed));
        analysis.impacts.retain(|impact| {
            let is_inside = self.has_file(impact.span.file) || impact.id.environment.iter().any(is_fed);
            impact.causes.iter().any(|cause| is_inside || self.has_file(cause.span.file))
        });
        let edited: HashSet<_> = analysis.impacts.iter().map(|impact| &impact.id).collect();
        analysis.members.retain(|member| {
            self.has_file(member.span.file) || member.id.environment.iter().any(is_fed) || edited.contains(&member.id)
        });
        // A cluster's releases stay together, though one may be pinned in a file further up.
        let cluster = |release: &Release| (release.dialect, release.cluster.clone(), release.environment.clone());
        let inside =
            analysis.releases.iter().filter(|it| self.has_file(it.span.file) || it.environment.iter().any(is_fed));
        let of_members =
            analysis.members.iter().map(|it| (it.dialect, it.id.cluster.clone(), it.id.environment.clone()));
        let clusters: HashSet<_> = inside.map(cluster).chain(of_members).collect();
        analysis.releases.retain(|release| clusters.contains(&cluster(release)));
        analysis.groups.retain(|group| self.has_file(group.file));
        for environment in analysis.environments.iter_mut().filter(|environment| !is_fed(&environment.name)) {
            environment.groups.retain(|group| self.has_file(group.file));
        }
        analysis.unchecked.retain(|item| self.has_path(&item.path));
        let revisions = [Some(self.input.current), self.input.base].into_iter().flatten();
        analysis.unchecked.extend(revisions.flat_map(|revision| revision.unreadable.iter().cloned()));
        analysis.unchecked.sort();
        analysis.unchecked.dedup();
    }
}

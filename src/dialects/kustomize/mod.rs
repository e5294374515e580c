//! Kustomize: builds each environment on our own tree, and hands Karpenter's objects to their dialect.

mod budget;
mod build;
mod discover;
mod edits;
mod environment;
mod files;
mod generators;
mod json_patch;
mod merge;
mod metadata;
mod object;
mod patches;
mod print;
mod replacements;
mod revisions;
mod selector;
mod substitute;
mod tree;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::dialect::{Analysis, Dialect, Environment, Input, SubjectKind, Unit};
use crate::finding::{Page, page};
use crate::source::{SourceFile, Span, Unchecked};
use crate::text;
use files::Files;
use revisions::{Pair, Revision};

const BUILD_FAILS: Page = page!("kustomize/build-fails", Rendering);
const PATCH_UNUSED: Page = page!("kustomize/patch-matches-nothing", Ordinary);
const INDEX_MOVED: Page = page!("kustomize/patch-index-moved", Edit);

pub struct Kustomize;

impl Dialect for Kustomize {
    fn pages(&self) -> Vec<Page> {
        vec![BUILD_FAILS, INDEX_MOVED, PATCH_UNUSED]
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        Vec::new()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        discover::is_clue(file)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let directory = |root: &'_ PathBuf| {
            let file = input.current.claimed(root, input.sources);
            file.map(|file| input.sources[file].directory())
        };
        let starts = text::distinct(input.current.roots.iter().map(|root| directory(root).unwrap_or(root)));
        let above = text::distinct(starts.iter().flat_map(|start| input.current.ancestors(start)));
        let mut boundaries = BTreeSet::new();
        boundaries.extend(starts.into_iter().map(|start| boundary(start, input)));
        let is_outermost = |inner: &&&Path| !inner.ancestors().skip(1).any(|above| boundaries.contains(above));
        let each = boundaries.iter().filter(is_outermost).map(|boundary| analyse_within(boundary, &above, input));
        each.fold(Analysis::default(), Analysis::merge)
    }
}

/// What no build may leave: the repository, or outside git the working directory or the directory given.
fn boundary<'a>(start: &'a Path, input: &Input<'a>) -> &'a Path {
    let working = Some(input.sources.working_directory()).filter(|working| start.starts_with(working));
    start.ancestors().find(|above| input.current.revision.is_root(above)).or(working).unwrap_or(start)
}

fn analyse_within(boundary: &Path, above: &[&Path], input: &Input) -> Analysis {
    let revision = |snapshot| {
        let files = Files::new(snapshot, boundary, input.sources);
        Revision { found: discover::discover(&files, above), files }
    };
    let (old, new) = (input.base.map(revision), revision(input.current));
    let is_wanted = |plan: &discover::Plan| {
        input.config.settings_for(&plan.directory.join(files::FILE_NAMES[0])).discover != Some(false)
    };
    let pairs = revisions::pairs(old.as_ref(), &new, &is_wanted);

    // A component's patch need not match in every overlay that uses it.
    let current = pairs.iter().filter_map(|pair| pair.after.as_ref());
    let used: HashSet<Span> = current.flat_map(|built| &built.record.used_targets).copied().collect();
    let mut analysis =
        pairs.iter().map(|pair| hand_over(pair, &new.files, input)).fold(Analysis::default(), Analysis::merge);
    analysis.findings.retain(|it| it.rule != PATCH_UNUSED.id || !used.contains(&input.sources.origin(it.span)));

    new.found.drop_bare(&mut analysis.rendered.templates, &new.files);
    analysis.unseen_edits.extend(old.iter().flat_map(|old| edits::redirections(old, &new, &pairs)));
    analysis
}

/// One environment's renderings, and what was found while they were built.
fn hand_over(pair: &Pair, files: &Files, input: &Input) -> Analysis {
    let sources = input.sources;
    let builds = || pair.before.iter().chain(&pair.after);
    let mut reads = Vec::from_iter(builds().flat_map(|built| &built.record.reads).cloned());
    reads.sort();
    reads.dedup();
    let is_edited = |path: &Path| input.base.is_some_and(|base| base.changed.contains(path));
    let mut analysis = Analysis { inputs: reads.clone(), ..Analysis::default() };
    analysis.rendered.templates = builds().flat_map(|built| &built.record.consumed).cloned().collect();

    // Classes that are deployed on their own serve the pools of other environments, as plain files do.
    let name = builds().any(|built| built.has_pools).then_some(&*pair.name);
    if let Some(after) = &pair.after {
        let record = &after.record;
        analysis.rendered.after.push(sources.add(after.file(&pair.plan, name, sources)));
        analysis.files.extend(record.consumed.iter().filter_map(|path| files.read(path)));
        analysis.rendered.templates.retain(|path| !record.broken.contains(path));
        analysis.comments.clone_from(&record.comments);
        analysis.unchecked.clone_from(&record.unchecked);
        analysis.unread_values.extend(input.base.iter().flat_map(|base| after.edited_variables(&base.changed, files)));
        analysis.findings.clone_from(&record.findings);
        analysis.findings.extend(pair.before.iter().flat_map(|it| edits::moved_indexes(&it.record, record, sources)));
        analysis.findings.iter_mut().for_each(|finding| finding.set_environment(&pair.name));
        if name.is_none() && reads.iter().any(|path| input.current.covers(path)) {
            analysis.given.push(sources[after.home].path.clone());
        }
    }
    if let Some(before) = &pair.before {
        let file = before.file(&pair.plan, name, sources);
        let mut same = analysis.rendered.after.iter().copied();
        let same = same.find(|&new| (&sources[new].text, &sources[new].placement) == (&file.text, &file.placement));
        analysis.rendered.before.push(same.unwrap_or_else(|| sources.add(file)));
        analysis.base_comments.clone_from(&before.record.comments);
        if pair.after.is_some() {
            analysis.rendered.reads.extend(analysis.rendered.before.iter().map(|&file| (file, reads.clone())));
            // An edit that removes what could not be evaluated is as unseen as one that adds it.
            let was_unseen = before.record.unchecked.iter().filter(|old| is_edited(&old.path));
            let gone: Vec<_> =
                was_unseen.filter(|old| analysis.unchecked.iter().all(|new| new.path != old.path)).collect();
            analysis.unchecked.extend(gone.into_iter().map(|old| Unchecked {
                path: old.path.clone(),
                reason: format!("in the base revision, {}", old.reason),
            }));
        }
    }
    if let Some(reason) = builds().filter_map(|built| built.refusal.as_ref()).next_back() {
        let edited = reads.iter().filter(|path| is_edited(path));
        analysis.unchecked.extend(edited.map(|path| Unchecked { path: path.clone(), reason: reason.clone() }));
    }
    let rendered = analysis.rendered.before.iter().chain(&analysis.rendered.after);
    analysis.units.push(Unit { files: rendered.chain(&analysis.files).copied().collect(), reads: reads.clone() });
    analysis.environments.push(Environment { name: pair.name.clone(), values: reads, groups: Vec::new() });
    analysis
}

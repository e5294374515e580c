//! Renders each deployment in both revisions, and says what could not be seen.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::chart::{Layer, Parsed, Rendering};
use super::deployment::{Deployment, Evidence};
use super::guarded::Guarded;
use super::{TEMPLATE_ERROR, dormant, stand_ins};
use crate::dialect::{Analysis, Environment, Input, Unit};
use crate::finding::{Finding, Label};
use crate::manifest::match_uniquely;
use crate::source::{Draft, FileId, Placement, Sources, Span, Unchecked};
use crate::syntax::gotemplate::{RenderError, RenderErrorKind};
use crate::syntax::yaml;
use crate::text;

const GONE: &str = "the chart is no longer deployed with this file; iglint cannot tell whether its pools are deleted";
const FIRST: &str = "iglint cannot tell whether this is a new deployment of the chart, or the one that runs";
const CLASSES_ALONE: &str =
    "it changes a node class whose NodePools are deployed from somewhere else; check both rendered outputs together";
const GUARDED: &str = "it changes a pool or a class that is rendered only with a value that no file sets; give all the \
                       chart's values with --values";
const HIDDEN: &str =
    "its pools or classes are rendered only with a value that no file sets; give all the chart's values with --values";
const NOT_RENDERED: &str =
    "iglint cannot render the chart with this file both before and after the edit; check the output of `helm template`";

pub fn both_revisions(before: &[Deployment], after: &[Deployment], input: &Input) -> Analysis {
    let sources = input.sources;
    let mut run =
        Run { input, parsed: Parsed::new(sources), analysis: Analysis::default(), guarded: Guarded::default() };
    let bare = directories(before.iter().filter(|old| old.evidence == Evidence::Defaults));
    let kept = &directories(before.iter()) & &directories(after.iter());
    for pair in pairs(before, after, &kept, sources) {
        match pair {
            [Some(old), None] if kept.contains(old.directory) => run.name_edits(old.values.last(), GONE),
            [None, Some(new)] if bare.contains(new.directory) => {
                run.name_edits(new.values.last(), FIRST);
                run.add([Some(new), Some(new)]);
            }
            pair => run.add(pair),
        }
    }
    let (hidden, mut edited) = std::mem::take(&mut run.guarded).finish(&run.analysis.rendered.templates, sources);
    edited.retain(|&file| !hidden.contains(&*sources[file].path));
    run.name_edits(&edited, GUARDED);
    run.analysis
        .unchecked
        .extend(hidden.into_iter().map(|path| Unchecked { path: path.into(), reason: HIDDEN.into() }));
    // A template that no deployment rendered is read as it stands, and the run judges edits to its values by their keys.
    let mut analysis = run.analysis;
    for deployment in before.iter().chain(after) {
        if deployment.chart.templates().iter().all(|path| analysis.rendered.templates.contains(path)) {
            analysis.inputs.extend(paths_of(deployment.files(), sources));
        }
    }
    analysis.comments = comments(after, sources);
    analysis.base_comments = comments(before, sources);
    analysis
}

fn directories<'a>(deployments: impl Iterator<Item = &'a Deployment<'a>>) -> HashSet<&'a Path> {
    deployments.map(|deployment| deployment.directory).collect()
}

/// A deployment is still itself when its chart or its file moves, or an Application takes over its file of values.
/// `kept` are the directories of the charts that both revisions have.
fn pairs<'a, 'd>(
    before: &'a [Deployment<'d>],
    after: &'a [Deployment<'d>],
    kept: &HashSet<&Path>,
    sources: &Sources,
) -> Vec<[Option<&'a Deployment<'d>>; 2]> {
    let key = |chart: &Path, own: &str| Some((chart.to_owned(), own.to_owned()));
    let own_file = |it: &Deployment| it.values.last().map(|&file| &sources[file]);
    let by_name = |it: &'a Deployment| key(it.directory, it.environment.as_deref().unwrap_or_default());
    let by_release = |it: &'a Deployment| key(it.directory, it.release.name.as_ref()?);
    let by_content = |it: &'a Deployment| key(it.directory, &own_file(it)?.text);
    let by_values = |it: &'a Deployment| {
        let file = it.values.iter().rev().nth(usize::from(it.evidence == Evidence::Deployer))?;
        key(it.directory, sources[*file].path.to_str()?)
    };
    let by_moved_file = |it: &'a Deployment| {
        let path = own_file(it).map_or(Path::new(""), |file| &file.path);
        key(Path::new(""), path.strip_prefix(it.directory).unwrap_or(path).to_str()?)
            .filter(|_| !kept.contains(it.directory))
    };
    match_uniquely(before, after, &[&by_name, &by_release, &by_content, &by_values, &by_moved_file])
}

fn paths_of(files: Vec<FileId>, sources: &Sources) -> impl Iterator<Item = PathBuf> {
    files.into_iter().map(|file| sources[file].path.clone())
}

/// Those that mention iglint in files of values. A template's own come out with its text.
fn comments(deployments: &[Deployment], sources: &Sources) -> Vec<Span> {
    let defaults = deployments.iter().flat_map(|it| it.chart.file_ids());
    let defaults = defaults.filter(|&file| sources[file].path.ends_with("values.yaml"));
    let files = text::distinct(defaults.chain(deployments.iter().flat_map(|it| it.values.iter().copied())));
    let texts = files.into_iter().map(|file| (file, &sources[file].text)).filter(|(_, text)| text.contains("iglint"));
    let inline = deployments.iter().flat_map(|it| it.comments.iter().copied());
    texts.flat_map(|(file, text)| yaml::parse(file, text, 0..text.len()).comments).chain(inline).collect()
}

fn has_kind(draft: &Draft, kinds: &[&str]) -> bool {
    let mut own = draft.text.lines().filter_map(|line| line.strip_prefix("kind:"));
    own.any(|kind| kinds.iter().any(|wanted| kind.contains(wanted)))
}

fn has_objects(draft: &Draft) -> bool {
    draft.text.contains("apiVersion")
}

/// The old output and the new. Where only its defaults are known and they yield nothing, its switches are turned on.
fn render(pair: [Option<&Deployment>; 2], parsed: &Parsed) -> [Option<Rendering>; 2] {
    let sources = parsed.sources;
    let with_switches = |levels| {
        pair.map(|deployment| {
            let Deployment { chart, layers, release, is_complete, .. } = deployment?;
            let switches = dormant::switched_on(chart, levels, sources);
            let layers = Vec::from_iter(
                switches.into_iter().chain(stand_ins::hidden(deployment?, sources)).chain(layers.iter().cloned()),
            );
            Some(chart.render(&layers, release, *is_complete, parsed))
        })
    };
    let is_dormant = |renderings: &[Option<Rendering>; 2]| {
        let is_blank = |it: &Rendering| it.errors.is_empty() && !it.outputs.iter().any(|(_, draft)| has_objects(draft));
        renderings.iter().flatten().all(is_blank)
    };
    let as_written = with_switches(0);
    if !is_dormant(&as_written) || pair.iter().flatten().any(|it| !it.rests_on_defaults()) {
        return as_written;
    }
    // The fewest switches that make the most templates yield something.
    let yielding = |woken: &[Option<Rendering>; 2]| {
        woken.iter().flatten().flat_map(|it| &it.outputs).filter(|(_, draft)| has_objects(draft)).count()
    };
    let woken = (1..=dormant::MOST_LEVELS).rev().map(with_switches).filter(|woken| !is_dormant(woken));
    let woken = woken.filter(|woken| !woken.iter().flatten().any(dormant::has_alternatives));
    woken.max_by_key(yielding).unwrap_or(as_written)
}

struct Run<'a> {
    input: &'a Input<'a>,
    parsed: Parsed<'a>,
    analysis: Analysis,
    guarded: Guarded,
}

impl Run<'_> {
    /// Lists those of `files` that were edited as unchecked, which makes each an edit that was not checked.
    fn name_edits<'f>(&mut self, files: impl IntoIterator<Item = &'f FileId>, reason: &str) {
        let paths = files.into_iter().map(|&file| &self.input.sources[file].path);
        let edited = paths.filter(|path| self.input.base.is_some_and(|base| base.changed.contains(*path)));
        self.analysis.unchecked.extend(edited.map(|path| Unchecked { path: path.clone(), reason: reason.to_owned() }));
    }

    fn add(&mut self, pair @ [old, new]: [Option<&Deployment>; 2]) {
        let sources = self.input.sources;
        let Some(own) = new.or(old) else { return };
        let is_same = old.zip(new).is_some_and(|(old, new)| is_unchanged(old, new));
        let [before, after] = render([old.filter(|_| !is_same), new], &self.parsed);
        let files = Vec::from_iter(pair.iter().flatten().flat_map(|deployment| deployment.files()));
        let is_reported = |error: &RenderError| new.is_some_and(|new| is_certain(error, new));
        let has_errors = |side: &Option<Rendering>| side.as_ref().is_some_and(|it| !it.errors.is_empty());
        let fails = has_errors(&before) || after.iter().flat_map(|it| &it.errors).any(|error| !is_reported(error));
        // Its templates are then read as they stand, and only an edit to a key that they read is named.
        let never_renders = own.evidence == Evidence::Defaults && has_errors(&before) && has_errors(&after);
        if fails && !never_renders {
            self.name_edits(&files, NOT_RENDERED);
        }
        if own.environment.is_some() && changes_classes_alone(before.as_ref(), after.as_ref()) {
            self.name_edits(&files, CLASSES_ALONE);
        }
        let is_edited = old.is_some() && !is_same;
        let probes = [(old, &before), (new, &after)].map(|(deployment, rendering)| {
            let (Deployment { chart, layers, release, is_complete, .. }, rendering) =
                deployment.zip(rendering.as_ref())?;
            let may_tell = is_edited || rendering.outputs.iter().any(|(_, draft)| !has_objects(draft));
            (may_tell && !is_complete).then(|| chart.probe(layers, release, &self.parsed))
        });
        self.guarded.add([before.as_ref(), after.as_ref()], &probes, if is_edited { &files } else { &[] });

        let placed_after = self.place(after.as_ref(), new, own, &[]);
        let placed_before =
            if is_same { placed_after.clone() } else { self.place(before.as_ref(), old, own, &placed_after) };
        for error in after.into_iter().flat_map(|rendering| rendering.errors) {
            self.report(error, own);
        }
        let analysis = &mut self.analysis;
        let reads = Vec::from_iter(paths_of(text::distinct(files), sources));
        if new.is_some() {
            analysis.rendered.reads.extend(placed_before.iter().map(|&file| (file, reads.clone())));
        }
        analysis.units.push(Unit { files: [&*placed_before, &placed_after].concat(), reads: reads.clone() });
        analysis.rendered.before.extend(placed_before);
        analysis.rendered.after.extend(placed_after);
        analysis.unchecked.extend(new.iter().flat_map(|new| new.gaps.iter().cloned()));
        match own.environment.clone() {
            Some(name) => analysis.environments.push(Environment { name, values: reads, groups: Vec::new() }),
            // Without a name, nothing else leads from a file of values to the templates.
            None if reads.iter().any(|path| self.input.current.covers(path)) => analysis.given.extend(reads),
            None => {}
        }
    }

    /// Makes files of the outputs of `deployment`, placed and named as `current` is. Those in `known` are used again.
    fn place(
        &mut self,
        rendering: Option<&Rendering>,
        deployment: Option<&Deployment>,
        current: &Deployment,
        known: &[FileId],
    ) -> Vec<FileId> {
        let sources = self.input.sources;
        let Some((Rendering { outputs, errors }, deployment)) = rendering.zip(deployment) else { return Vec::new() };
        let is_incomplete = !errors.is_empty();
        let is_settled = |draft: &Draft| has_objects(draft) || !deployment.rests_on_defaults();
        let settled = outputs.iter().filter(|(_, draft)| is_settled(draft));
        self.analysis.rendered.templates.extend(settled.map(|(template, _)| sources[*template].path.clone()));

        // An empty file says that there may be more, where nothing else is rendered.
        let more = errors.first().map(|error| (sources.origin(error.span).file, Draft::default()));
        let place = |(template, draft): (FileId, Draft)| {
            let mut file = draft.into_file(&sources[template]);
            file.environment.clone_from(&current.environment);
            file.placement = Some(Placement::new(current.directory, current.environment.as_deref(), is_incomplete));
            let is_same = |id: &FileId| {
                let new = &sources[*id];
                (&new.text, &new.path, &new.placement) == (&file.text, &file.path, &file.placement)
            };
            known.iter().copied().find(is_same).unwrap_or_else(|| sources.add(file))
        };
        outputs.iter().filter(|(_, draft)| has_objects(draft)).cloned().chain(more).map(place).collect()
    }

    fn report(&mut self, error: RenderError, deployment: &Deployment) {
        let sources = self.input.sources;
        if !is_certain(&error, deployment) {
            let place =
                format!("{}:{}", sources.name(error.span.file), sources[error.span.file].line_of(error.span.start));
            let reason = match error.kind {
                RenderErrorKind::Limit => {
                    format!(
                        "iglint gives up on the chart at {place}: {}; check the output of `helm template`",
                        error.message
                    )
                }
                _ => format!(
                    "the chart stops at {place} with the values that iglint found; give all its values with --values"
                ),
            };
            let file = deployment.values.last().copied().unwrap_or(error.span.file);
            return self.analysis.unchecked.push(Unchecked { path: sources[file].path.clone(), reason });
        }
        let help =
            error.help.unwrap_or_else(|| "correct this template expression, or the values that it reads".to_owned());
        let mut finding = Finding::error(error.span, error.message).of_rule(&TEMPLATE_ERROR).help(help);
        finding.related = error.related.into_iter().map(|(span, text)| Label { span, text }).collect();
        deployment.environment.iter().for_each(|name| finding.set_environment(name));
        self.analysis.findings.push(finding.note("Helm stops here, and deploys nothing of the chart"));
    }
}

/// All values come from files, but for those that the settings set.
fn is_unchanged(old: &Deployment, new: &Deployment) -> bool {
    let is_same = |layers: (&Layer, &Layer)| match layers {
        (Layer::Set { text: a, is_string: b }, Layer::Set { text, is_string }) => (a, b) == (text, is_string),
        (old, new) => matches!((old, new), (Layer::File(_), Layer::File(_))),
    };
    let has_same_settings = (old.evidence, old.layers.len()) == (new.evidence, new.layers.len())
        && old.layers.iter().zip(&new.layers).all(is_same);
    old.files() == new.files() && (new.evidence != Evidence::Settings || has_same_settings)
}

/// Whether Helm stops too.
fn is_certain(error: &RenderError, deployment: &Deployment) -> bool {
    match error.kind {
        RenderErrorKind::Limit | RenderErrorKind::Undecided => false,
        // No further value mends text that does not parse.
        RenderErrorKind::Syntax => true,
        _ => deployment.is_complete,
    }
}

/// No pool of another environment is paired with such a class, so the edit would seem to change nothing.
fn changes_classes_alone(before: Option<&Rendering>, after: Option<&Rendering>) -> bool {
    let Some((before, after)) = before.zip(after) else { return false };
    let has_pools = after.outputs.iter().any(|(_, draft)| has_kind(draft, &["NodePool", "Provisioner"]));
    let [old, new] = [before, after].map(|rendering| -> HashSet<&str> {
        let classes = rendering.outputs.iter().filter(|(_, draft)| has_kind(draft, &["NodeClass"]));
        classes.map(|(_, draft)| &*draft.text).collect()
    });
    !has_pools && !old.is_subset(&new) && !before.outputs.iter().any(|(_, draft)| has_kind(draft, &["NodePool"]))
}

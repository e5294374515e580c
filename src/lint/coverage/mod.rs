//! Silence means checked: names the node groups that were not evaluated, and the edits that were not seen.

mod callers;
mod forms;
mod mentions;
mod values;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use callers::Callers;
use mentions::Mentions;
use values::Readers;

use crate::dialect::{Analysis, Input, UnseenEdit};
use crate::finding::{Finding, GroupId, Page, Severity, page};
use crate::impact::{Effect, Impact};
use crate::parallel;
use crate::source::{FileId, Snapshot, SourceFile, Sources, Span, Unchecked};

pub const EDIT_NOT_CHECKED: Page = page!("iglint/edit-not-checked", Edit);

pub fn claims(file: &SourceFile) -> bool {
    forms::reason(file).is_some()
}

/// Adds to `analysis` what no dialect accounted for. `is_asked` says whether the run reports on a path.
pub fn account(analysis: &mut Analysis, input: &Input, is_asked: &dyn Fn(&Path) -> bool) {
    let sources = input.sources;
    let unevaluated: Vec<(FileId, &str)> = parallel::filter_map(&input.current.files, |&file| {
        Some((file, forms::reason_despite(&sources[file], &analysis.rendered.after, sources)?))
    });
    if let Some(base) = input.base {
        let seen = Seen::new(analysis, &unevaluated, input, base);
        let changed = base.changed.iter().filter(|path| is_asked(path));
        let unseen: Vec<UnseenEdit> = changed.filter_map(|path| seen.unseen_edit(path)).collect();
        let hidden = seen.groups_out_of_sight(analysis, &unseen);
        doubt(analysis, &hidden);
        let unvouched =
            |line: Span| Span { start: line.start + values::unvouched_from(sources.text(line)) as u32, ..line };
        analysis
            .sensitive
            .texts
            .extend(unseen.iter().map(|edit| unvouched(edit.span)).filter(|text| text.start < text.end));
        analysis.unseen_edits.extend(unseen);
    }
    analysis.unseen_edits.retain(|edit| is_asked(&sources[edit.span.file].path));
    let listed = |file: FileId, reason: &str| Unchecked { path: sources[file].path.clone(), reason: reason.to_owned() };
    analysis.unchecked.extend(unevaluated.iter().map(|&(file, reason)| listed(file, reason)));

    let broken = broken_files(&analysis.findings, sources);
    let mut named: HashSet<_> = analysis.unchecked.iter().map(|item| item.path.clone()).collect();
    for edit in &analysis.unseen_edits {
        let path = &sources[edit.span.file].path;
        if named.insert(path.clone()) {
            analysis.unchecked.push(listed(edit.span.file, &edit.reason));
        }
        // A syntax error has said it already.
        if !broken.contains(&**path) {
            analysis.findings.push(finding(edit));
        }
    }
}

fn finding(edit: &UnseenEdit) -> Finding {
    Finding::advice(edit.span, "this edit may affect node groups, and iglint did not check it")
        .help(&edit.reason)
        .note("it may roll, re-create or remove nodes")
        .of_rule(&EDIT_NOT_CHECKED)
}

fn broken_files<'a>(findings: &[Finding], sources: &'a Sources) -> HashSet<&'a Path> {
    findings
        .iter()
        .filter(|finding| finding.is_syntax_error())
        .map(|finding| &*sources[finding.span.file].path)
        .collect()
}

/// What the dialects made of each file.
struct Seen<'a> {
    input: &'a Input<'a>,
    base: &'a Snapshot<'a>,
    evaluated: HashSet<&'a Path>,
    rendered_before: &'a [FileId],
    broken: HashSet<&'a Path>,
    /// Why a file was not evaluated, or could not be read in one revision.
    reasons: HashMap<&'a Path, &'a str>,
    readers: Readers<'a>,
    mentions: Mentions<'a>,
    callers: OnceCell<Callers<'a>>,
}

impl<'a> Seen<'a> {
    fn new(
        analysis: &'a Analysis,
        unevaluated: &[(FileId, &'static str)],
        input: &'a Input,
        base: &'a Snapshot,
    ) -> Self {
        let sources = input.sources;
        let path = |&file: &FileId| &*sources[file].path;
        let old_files = analysis.impacts.iter().map(|impact| path(&impact.span.file));
        let inputs = analysis.inputs.iter().map(|path| &**path);
        let evaluated: HashSet<&Path> = analysis.files.iter().map(path).chain(inputs).chain(old_files).collect();
        // Within a Terraform root, the evaluator knows which edits reach what it could not see.
        let is_whole_file = |item: &&Unchecked| !(evaluated.contains(&*item.path) && is_terraform(&item.path));
        let listed =
            analysis.unchecked.iter().filter(is_whole_file).chain(&input.current.unreadable).chain(&base.unreadable);
        let listed = listed.chain(&analysis.unread_values);
        let mut reasons: HashMap<&Path, &str> = listed.map(|item| (&*item.path, &*item.reason)).collect();
        reasons.extend(unevaluated.iter().map(|(file, reason)| (path(file), *reason)));
        let others = analysis.files.iter().chain(unevaluated.iter().map(|(file, _)| file));
        // A chart's manifest reads as a plain one when all its actions are inside user data.
        let of_charts = analysis
            .files
            .iter()
            .filter(|&&file| [".Values.", ".Files."].iter().any(|mark| sources[file].text.contains(mark)));
        let rendered = analysis.rendered.templates.iter().filter_map(|path| input.current.claimed(path, sources));
        let readers = Readers {
            templates: analysis.unrendered.iter().chain(of_charts).map(|&file| &sources[file]).collect(),
            rendered: rendered.map(|file| &sources[file]).collect(),
            others: others.map(|&file| &sources[file]).collect(),
        };
        let programs =
            unevaluated.iter().map(|&(file, _)| &sources[file]).filter(|file| forms::is_script_or_program(&file.path));
        let mentions = Mentions::new(&Vec::from_iter(programs), &readers.others);
        Self {
            mentions,
            callers: OnceCell::new(),
            input,
            base,
            evaluated,
            rendered_before: &analysis.rendered.before,
            broken: broken_files(&analysis.findings, sources),
            reasons,
            readers,
        }
    }

    fn unseen_edit(&self, path: &Path) -> Option<UnseenEdit> {
        let known = self.reasons.get(path).copied();
        let was_claimed = || self.base.claimed(path, self.input.sources).is_some();
        let may_hold_values = !self.evaluated.contains(path) && self.readers.may_read(path);
        let is_mentionable = may_hold_values || self.mentions.is_included(path);
        if known.is_none() && !is_mentionable && !was_claimed() {
            return None;
        }
        let [old, new] = [self.base, self.input.current].map(|side| side.context_file(path));
        let texts = [&old, &new].map(|file| file.as_ref().map_or("", |file| &*file.text));
        let beside = |path: &Path| self.input.current.context_file(path);
        let callers = || self.callers.get_or_init(|| Callers::new(&self.readers.templates, self.input.current));
        let reason = known
            .or_else(|| forms::reason_despite(old.as_ref()?, self.rendered_before, self.input.sources))
            .or_else(|| is_terraform(path).then(|| callers().reason(path, texts))?)
            .or_else(|| may_hold_values.then(|| values::reason(path, texts, &self.readers, &beside))?)
            .or_else(|| is_mentionable.then(|| self.mentions.reason(path, texts))?)?;
        let reason = reason.to_owned();
        // What a link leads to may lie outside the repository, and is not for a log.
        let is_link = self.input.current.revision.link_target(path).is_some_and(|target| target != path);
        let shown = |file: Option<SourceFile>| {
            file.filter(|_| !is_link).unwrap_or_else(|| SourceFile::new(path.to_owned(), Vec::new()))
        };
        let (file, line) = values::edited_line([old, new].map(shown));
        Some(UnseenEdit { span: Span::new(self.input.sources.add(file), line), reason })
    }

    /// The groups that seem to come or go only because one revision of them could not be seen.
    fn groups_out_of_sight(&self, analysis: &Analysis, unseen: &[UnseenEdit]) -> HashSet<GroupId> {
        let sources = self.input.sources;
        // A misspelt key at the top of a ClusterConfig hides the groups under it.
        let at_the_top = |finding: &&Finding| {
            finding.groups.is_empty()
                && !matches!(&*finding.field, "" | "metadata")
                && finding.severity == Severity::Error
                && !finding.field.contains(['.', '['])
        };
        let misspelt: HashSet<&Path> =
            analysis.findings.iter().filter(at_the_top).map(|finding| &*sources[finding.span.file].path).collect();
        let is_unreadable = |path: &Path| {
            let mut unreadable = self.input.current.unreadable.iter().chain(&self.base.unreadable);
            self.broken.contains(path) || unreadable.any(|item| path.starts_with(&item.path))
        };
        let names = |text: &str, name: &str| values::words(text).any(|word| word == name);
        let has_moved_there = |impact: &Impact, edit: &UnseenEdit| {
            let file = &sources[edit.span.file];
            let was_there = || self.base.context_file(&file.path).is_some_and(|old| names(&old.text, &impact.id.name));
            impact.effect == Effect::Destroy && names(&file.text, &impact.id.name) && !was_there()
        };
        let comes_or_goes =
            analysis.impacts.iter().filter(|impact| matches!(impact.effect, Effect::Create | Effect::Destroy));
        let hidden = comes_or_goes.filter(|impact| {
            let path = &*sources[impact.span.file].path;
            is_unreadable(path)
                || impact.dialect == "eksctl" && misspelt.contains(path)
                || unseen.iter().any(|edit| has_moved_there(impact, edit))
        });
        hidden.map(|impact| impact.id.clone()).collect()
    }
}

fn is_terraform(path: &Path) -> bool {
    path.to_string_lossy()
        .trim_end_matches(".json")
        .rsplit('.')
        .next()
        .is_some_and(|ending| ending.starts_with("tf") || ending == "tofu")
}

/// Takes back what was said of these groups, with the commands that would delete them.
fn doubt(analysis: &mut Analysis, hidden: &HashSet<GroupId>) {
    for impact in analysis.impacts.iter_mut().filter(|impact| hidden.contains(&impact.id)) {
        (impact.effect, impact.commands, impact.notes, impact.help) = (Effect::Unknown, Vec::new(), Vec::new(), None);
        for cause in &mut impact.causes {
            cause.effect = Effect::Unknown;
            cause.reason = Some(
                "iglint can read the group only before the edit or only after it, so it cannot compare the two"
                    .to_owned(),
            );
        }
    }
    analysis
        .findings
        .retain(|finding| finding.groups.is_empty() || !finding.groups.iter().all(|id| hidden.contains(id)));
}

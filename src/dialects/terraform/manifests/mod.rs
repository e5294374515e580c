//! Karpenter's objects in `kubectl_manifest` and `kubernetes_manifest`, rendered for the dialect that knows them.

mod object;
mod template;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::address;
use super::deployments::Setup;
use super::files::{self, Files};
use super::plan::{ANY_KEY, Plan};
use super::resource::Resource;
use super::value::Value;
use crate::dialect::{Analysis, Rendered, Unit, UnseenEdit};
use crate::kubernetes::karpenter::{APIS, may_hold_other_class};
use crate::source::{Draft, FileId, Placement, SourceFile, Sources, Unchecked, paths};

/// Each kind of resource, and the argument that holds its object.
const HOLDERS: [(&str, &str); 3] =
    [("kubectl_manifest", "yaml_body"), ("kubernetes_manifest", "manifest"), ("k8s_manifest", "content")];

fn names_the_api(text: &str) -> bool {
    APIS.iter().any(|api| text.contains(api)) || may_hold_other_class(text)
}

/// Whether the text of a file of configuration may apply objects of any kind.
pub fn has_holder(text: &str) -> bool {
    text.contains("_manifest") && HOLDERS.iter().any(|(kind, _)| text.contains(kind))
}

/// Whether the objects that such a file applies may be Karpenter's.
pub fn may_be_karpenter(file: &SourceFile, files: &Files) -> bool {
    let is_template = |written: &str| {
        let path = paths::normalise(&file.directory().join(written.rsplit("}/").next().unwrap_or(written)));
        files.is_inside(&path, &files.boundary(file.directory()))
            && files.read(&path).is_some_and(|id| names_the_api(&files.sources[id].text))
    };
    let mut arguments = file.text.split("file(").skip(1).filter_map(|rest| rest.split('"').nth(1));
    let words = format!("{} {}", file.path.display(), file.text).to_lowercase().replace(['-', '_'], "");
    ["karpenter", "nodepool", "nodeclass"].iter().any(|word| words.contains(word)) || arguments.any(is_template)
}

/// One instance of a resource that applies an object.
struct Applied<'a> {
    resource: &'a Resource,
    body: Value,
    /// `None` when the body cannot be worked out. The file is the one that holds its text.
    draft: Option<(Draft, FileId)>,
    /// The unknown values that decide whether it exists.
    switches: Vec<u64>,
}

impl Applied<'_> {
    fn is_karpenter(&self) -> bool {
        self.draft.as_ref().map_or_else(|| mentions_the_api(&self.body), |(draft, _)| has_api_version(&draft.text))
    }

    /// What cannot be seen of it, in a form that changes when that may.
    fn unseen(&self) -> Option<(&[u64], Option<u64>)> {
        let body = self.draft.is_none().then(|| self.body.fingerprint());
        (body.is_some() || !self.switches.is_empty() && self.is_karpenter()).then_some((&self.switches, body))
    }
}

fn has_api_version(text: &str) -> bool {
    text.lines().any(|line| line.contains("apiVersion") && names_the_api(line)) || may_hold_other_class(text)
}

fn mentions_the_api(value: &Value) -> bool {
    let inputs = value.symbol().map(|symbol| symbol.inputs()).or(value.items()).unwrap_or_default();
    value.as_str().is_some_and(names_the_api)
        || inputs.iter().chain(value.entries().into_iter().flat_map(|map| map.values())).any(mentions_the_api)
}

fn applied<'a>(plan: &'a Plan, sources: &Sources) -> Vec<Applied<'a>> {
    let templates: Vec<FileId> =
        plan.read_files.iter().copied().filter(|&file| names_the_api(&sources[file].text)).collect();
    let of_resource = |resource: &'a Resource| {
        let (_, argument) = HOLDERS.iter().find(|(kind, _)| resource.kind == kind)?;
        let body = resource.get(argument)?;
        let spots =
            plan.blind_spots.iter().filter(|spot| resource.address.contains(ANY_KEY) && spot.covers(&resource.address));
        let switches = spots.map(|spot| &spot.value).chain(plan.conditions_around(&resource.address));
        let draft = draft(&body, *argument == "manifest", resource.span.file, &templates, sources);
        Some(Applied { resource, draft, body, switches: switches.map(Value::fingerprint).collect() })
    };
    plan.resources.values().filter_map(|resource| of_resource(resource)).collect()
}

/// `is_typed` says that the provider converts each value to the type of its field.
fn draft(
    body: &Value,
    is_typed: bool,
    home: FileId,
    templates: &[FileId],
    sources: &Sources,
) -> Option<(Draft, FileId)> {
    const WRAPPERS: [&str; 6] = ["yamlencode", "jsonencode", "yamldecode", "jsondecode", "trimspace", "chomp"];
    let wrapped = match body.symbol() {
        Some(symbol) => symbol.inputs().first().filter(|_| WRAPPERS.contains(&symbol.operation())),
        None => {
            let function = sources.text(body.span).split('(').next().unwrap_or_default().trim();
            body.computed_from().last().filter(|_| WRAPPERS.contains(&function))
        }
    };
    if let Some(inner) = wrapped {
        return draft(inner, is_typed && inner.entries().is_some(), home, templates, sources);
    }
    if let Some(draft) = object::draft(body, is_typed) {
        return Some((draft, home));
    }
    let text = text::Text::of(body);
    if !text.text.contains("apiVersion") {
        return None;
    }
    Some(if names_the_api(&text.text) {
        template::trace(&text, body.span, templates, sources)
    } else {
        (Draft::default(), home)
    })
}

/// The objects of one deployment. `before` is `None` when there is no base, or it is unclear what the base applied.
pub fn render(before: Option<&Plan>, after: &Plan, setup: &Setup, sources: &Sources) -> Analysis {
    let plans = [before, Some(after)];
    let sides = plans.map(|plan| plan.map(|plan| applied(plan, sources)).unwrap_or_default());
    let mut analysis = Analysis::default();
    let Some(any) = sides.iter().flatten().find(|one| one.is_karpenter()) else { return analysis };
    let (mut rendered, mut by_text) = (Rendered::default(), HashMap::<&str, Vec<FileId>>::new());
    for side in [1, 0] {
        let is_broken =
            |plan: &Plan| !plan.syntax_errors.is_empty() || plan.blind_spots.iter().any(|spot| spot.address.is_empty());
        let mut is_incomplete = plans[side].is_none_or(is_broken);
        let of_other_side: HashSet<_> = sides[1 - side].iter().map(Applied::unseen).collect();
        for one in sides[side].iter().filter(|one| one.unseen().is_some()) {
            let is_edited = !of_other_side.contains(&one.unseen());
            is_incomplete |= is_edited || one.is_karpenter();
            if one.is_karpenter() {
                report_unseen(one, side == 1, is_edited && before.is_some(), &mut analysis, sources);
            }
        }
        let drafts = sides[side]
            .iter()
            .filter(|one| one.is_karpenter())
            .filter_map(|one| Some((one.draft.clone()?, side == 0 && is_declared(one.resource, after, sources))));
        // An empty file says that there may be more, where nothing else is rendered.
        let more = is_incomplete.then(|| ((Draft::default(), any.resource.span.file), false));
        for ((draft, home), is_still_declared) in drafts.chain(more) {
            let mut file = draft.into_file(&sources[home]);
            file.environment.clone_from(&setup.environment);
            file.placement = Some(Placement::new(&setup.directory, setup.environment.as_deref(), is_incomplete));
            if !is_configuration(&file.path) {
                rendered.templates.insert(file.path.clone());
            }
            let is_same = |id: &FileId| {
                side == 0 && (&sources[*id].path, &sources[*id].placement) == (&file.path, &file.placement)
            };
            let same = by_text.get(&*file.text).and_then(|twins| twins.iter().copied().find(is_same));
            let id = same.unwrap_or_else(|| sources.add(file));
            if side == 1 {
                by_text.entry(&sources[id].text).or_default().push(id);
            }
            if is_still_declared {
                let files = plans.iter().flatten().flat_map(|plan| plan.files.iter().chain(&plan.read_files));
                let paths = files.map(|&file| sources[file].path.clone());
                rendered.reads.insert(id, paths.chain(after.reads.iter().cloned()).collect());
            }
            if side == 0 { &mut rendered.before } else { &mut rendered.after }.push(id);
        }
    }
    let written = plans.iter().flatten().flat_map(|plan| &plan.files);
    let files = written.chain(&rendered.before).chain(&rendered.after).copied().collect();
    analysis.units.push(Unit { files, reads: after.reads.clone() });
    Analysis { rendered, ..analysis }
}

/// Whether `plan` still has the block of a resource of the base, even if it yields no instance.
fn is_declared(resource: &Resource, plan: &Plan, sources: &Sources) -> bool {
    let (path, header) = (&sources[resource.span.file].path, sources.text(sources.line(resource.span)).trim());
    let mut files = plan.files.iter().map(|&file| &sources[file]).filter(|file| file.path == *path);
    files.any(|file| file.text.lines().any(|line| line.trim() == header))
}

fn is_configuration(path: &Path) -> bool {
    files::is_configuration(path) || files::is_values(path)
}

fn report_unseen(one: &Applied, is_current: bool, is_edited: bool, analysis: &mut Analysis, sources: &Sources) {
    let (span, name) = (one.resource.span, address::without_keys(&one.resource.address));
    let reason = match one.draft {
        Some(_) => format!(
            "the instances of {name} depend on a value that is not known; a variable can be set with --var or --var-file"
        ),
        None => format!("the manifest of {name} depends on {}", super::plan::unresolved(&one.body)),
    };
    if is_edited && analysis.unseen_edits.iter().all(|edit| edit.reason != reason) {
        analysis.unseen_edits.push(UnseenEdit { span, reason: reason.clone() });
    }
    if is_current {
        analysis.unchecked.push(Unchecked { path: sources[span.file].path.clone(), reason });
    }
}

//! Tells from their text which templates can yield a pool or a class, so that no other is rendered.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Chart;
use crate::kubernetes::karpenter::may_hold_other_class;
use crate::source::{FileId, Sources};
use crate::syntax::gotemplate::helm::Role;

type Pattern = LazyLock<Option<Regex>>;

/// The `kind` or the `apiVersion` of one of Karpenter's objects, in YAML, JSON or a `dict`.
static OBJECT: Pattern = LazyLock::new(|| {
    let kind =
        r#"kind(?:"?:|" )[^\n]*(?-u:\b)(?:NodePool|(?:EC2|AKS|GCE)?NodeClass|Provisioner|AWSNodeTemplate)(?-u:\b)"#;
    Regex::new(&format!(r#"{kind}|apiVersion(?:"?:|" )[^\n]*karpenter\.(?:sh|k8s\.aws)/"#)).ok()
});
static DEFINITION: Pattern = LazyLock::new(|| Regex::new(r#"\{\{-?[ \t\r\n]*define[ ]+"([^"]*)""#).ok());
/// A call that changes the values for the templates after it.
static CHANGE: Pattern =
    LazyLock::new(|| Regex::new(r"(?:set|[mM]erge|[mM]ergeOverwrite) +\(?(?:\$[A-Za-z]*)?\.Values").ok());

fn matches(pattern: &Pattern, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

fn holds_object(text: &str) -> bool {
    matches(&OBJECT, text) && !text.contains("kind: CustomResourceDefinition")
}

/// Whether any template can yield one.
pub fn assign_roles(chart: &mut Chart, values: &[FileId], sources: &Sources) -> bool {
    let text = |file: FileId| sources[file].text.as_str();
    let is_telling = |&file: &FileId| text(file).contains("karpenter") || may_hold_other_class(text(file));
    if !chart.file_ids().iter().chain(values).any(is_telling) {
        return false;
    }
    let templates = chart.gather(&|chart| chart.templates.iter().map(|template| text(template.file)).collect());
    let definitions = Vec::from_iter(templates.into_iter().flat_map(definitions));
    let yielding = reaching(&definitions, holds_object);
    let changing = reaching(&definitions, |text| matches(&CHANGE, text));
    let data =
        chart.gather(&|chart| chart.other_files.iter().filter_map(|(_, file)| *file).chain(chart.defaults).collect());
    let data_holds_objects = crate::text::distinct(data).iter().chain(values).any(|&file| holds_object(text(file)));

    assign(chart, &|file| {
        let text = text(file);
        // A template that names no kind of its own prints whole objects from the values or from files.
        let passes_objects_on = || {
            !text.lines().any(|line| line.starts_with("kind:") && !line.contains("{{"))
                && ["toYaml", "tpl ", ".Files", "kind:"].iter().any(|word| text.contains(word))
        };
        if holds_object(text) || calls(text, &yielding) || data_holds_objects && passes_objects_on() {
            Role::Output
        } else if matches(&CHANGE, text) || calls(text, &changing) {
            Role::Effects
        } else {
            Role::Definitions
        }
    });
    !chart.templates().is_empty()
}

fn assign(chart: &mut Chart, role_of: &dyn Fn(FileId) -> Role) {
    let is_library = super::text_of(&chart.metadata, "type") == Some("library");
    for template in chart.templates.iter_mut().filter(|_| !is_library) {
        let name = template.name.rsplit('/').next().unwrap_or_default();
        if !name.starts_with('_') && name != "NOTES.txt" {
            template.role = role_of(template.file);
        }
    }
    chart.subcharts.iter_mut().for_each(|subchart| assign(&mut subchart.chart, role_of));
}

/// The name of each `define`, and the text up to the next.
fn definitions(text: &str) -> Vec<(&str, &str)> {
    let found = DEFINITION.iter().flat_map(|pattern| pattern.captures_iter(text));
    let names = Vec::from_iter(found.filter_map(|captures| captures.get(1)));
    let ends = names.iter().skip(1).map(|name| name.start()).chain([text.len()]);
    names.iter().zip(ends).map(|(name, end)| (name.as_str(), &text[name.end()..end])).collect()
}

/// Whether one of `names` stands in quotes in `text`.
fn calls(text: &str, names: &HashSet<&str>) -> bool {
    !names.is_empty() && text.split('"').any(|part| names.contains(part))
}

/// The names of the definitions whose text passes `test`, and of those that call them.
fn reaching<'a>(definitions: &[(&'a str, &str)], test: fn(&str) -> bool) -> HashSet<&'a str> {
    /// Definitions that call one another. Each level costs a pass over all.
    const MAX_LEVELS: usize = 16;
    let (mut latest, mut rest): (Vec<&(&str, &str)>, Vec<_>) = definitions.iter().partition(|(_, text)| test(text));
    let mut names = HashSet::new();
    for _ in 0..MAX_LEVELS {
        if latest.is_empty() {
            break;
        }
        names.extend(latest.iter().map(|(name, _)| *name));
        (latest, rest) = rest.into_iter().partition(|(_, text)| calls(text, &names));
    }
    names
}

//! Tells whether an edit to a file that nothing evaluated bears on node groups: variables, values and patches.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crate::kubernetes::karpenter::OTHER_CLASSES;
use crate::source::{SourceFile, paths};
use crate::text;

/// How the keys that hold groups end, in lower case and without separators.
const GROUP_KEYS: &[&str] =
    &["nodegroup", "nodepool", "workergroup", "instancegroup", "nodeclass", "nodeclasse", "provisioner", "agentpool"];
/// Applications have node pools too, but only machines have these settings.
const MACHINE_WORDS: &[&str] = &[
    "instancetype",
    "instancefamily",
    "instancecategory",
    "machinetype",
    "vmsize",
    "capacitytype",
    "amifamily",
    "amiselector",
    "expireafter",
    "consolidat",
];
const TEMPLATE_ENDINGS: &[&str] = &["tpl", "tftpl", "tmpl", "gotmpl"];
const LONGEST_SETTING: usize = 80;
const KINDS: &[&str] = &["NodePool", "EC2NodeClass", "Provisioner", "InstanceGroup", "ClusterConfig"];

const VARIABLES: &str = "iglint did not evaluate the node groups with these variables; give the file with --var-file";
const UNITS: &str = "no Terragrunt unit that iglint evaluated reads this file; give a plan with --plan";
const TERRAGRUNT: &str =
    "iglint does not evaluate Terragrunt's stacks or its JSON; read `terragrunt plan` before you apply an edit";
const CHART: &str = "iglint did not render the node groups with this file; check the output of `helm template`";
const VALUES: &str = "iglint did not render the node groups with these values; \
                      give the file with --values, or check the rendered manifests";
const PATCHES: &str = "iglint did not build this kustomization; check the output of `kustomize build`";

/// The files that define node groups, and so may read a file of values.
pub struct Readers<'a> {
    /// Templates that were read without their values.
    pub templates: Vec<&'a SourceFile>,
    /// Those that were rendered, with every plain file of values that was found for them.
    pub rendered: Vec<&'a SourceFile>,
    /// Every other file that was checked, or that holds groups that were not.
    pub others: Vec<&'a SourceFile>,
}

impl Readers<'_> {
    /// Whether a template reads the file as it is, as Helm's `.Files.Get` does.
    fn embed(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut near =
            self.templates.iter().filter(|file| file.directory().parent().is_some_and(|chart| path.starts_with(chart)));
        near.any(|file| file.text.contains(".Files") && file.text.contains(&format!("{name}\"")))
    }

    /// Whether the file is worth reading.
    pub fn may_read(&self, path: &Path) -> bool {
        paths::has_extension(path, &["tfvars", "hcl", "yaml", "yml", "json"])
            || paths::has_extension(path, TEMPLATE_ENDINGS)
            || self.embed(path)
    }
}

/// Why the edit from `old` to `new` is not checked, if it bears on node groups. `beside` reads a neighbouring file.
pub fn reason(
    path: &Path,
    texts: [&str; 2],
    readers: &Readers,
    beside: &dyn Fn(&Path) -> Option<SourceFile>,
) -> Option<&'static str> {
    let (name, directory) = (path.file_name()?.to_str()?, path.parent()?);
    if readers.embed(path) {
        return Some(CHART);
    }
    let texts = texts.map(spread);
    let [old, new] = [&*texts[0], &*texts[1]];
    let edits = edited_sections(old, new);
    let holds_groups = || edits.iter().any(|(_, lines)| holds_groups(lines));
    let home = |marks: &[&str]| {
        directory.ancestors().take(3).find(|above| marks.iter().any(|mark| beside(&above.join(mark)).is_some()))
    };
    // Neither is evaluated, and nothing in them tells which module a value reaches.
    if ["terragrunt.stack.hcl", "terragrunt.hcl.json"].contains(&name) {
        let has_groups = readers.others.iter().any(|file| super::is_terraform(&file.path));
        return (holds_groups() || has_groups && !edits.is_empty()).then_some(TERRAGRUNT);
    }
    if name.contains(".tfvars") || name.ends_with(".hcl") {
        // Terragrunt's variables are one level down. A unit that was not evaluated deploys no groups.
        let is_shared = name.ends_with(".hcl") && name != "terragrunt.hcl";
        let inner = edits.iter().flat_map(|(_, lines)| lines).filter(|line| old.contains(*line) != new.contains(*line));
        let inner = inner.filter_map(|line| key_of(line)).filter(|_| is_shared);
        let keys: Vec<&str> = edits.iter().map(|&(key, _)| key).chain(inner).collect();
        // Variables in or under another root module are that one's.
        let root = home(&["main.tf", "variables.tf"]);
        let mut code = readers.others.iter().filter(|file| root.is_none_or(|root| file.path.starts_with(root)));
        let is_read = code.any(|file| keys.iter().any(|key| has_word(&file.text, &format!("var.{key}"))));
        return (holds_groups() || is_read).then_some(if name.ends_with(".hcl") { UNITS } else { VARIABLES });
    }
    if name.starts_with("kustomization.") {
        let lists_groups = |line: &&str| {
            let target = paths::normalise(&directory.join(line.trim_start_matches(['-', ' '])));
            let is_edited = old.contains(line) != new.contains(line);
            is_edited && target != directory && readers.others.iter().any(|file| file.path.starts_with(&target))
        };
        let bears = edits.iter().any(|(_, lines)| names_a_kind(lines) || lines.iter().any(lists_groups));
        return bears.then_some(PATCHES);
    }
    if !edits.is_empty() && is_patch(name, directory, beside) {
        return Some(PATCHES);
    }
    let is_manifest = |text: &str| text.lines().any(|line| line.starts_with("apiVersion:"));
    // Otherwise it is a template of values.
    if name.ends_with(".tpl") && [old, new].into_iter().any(|text| text.contains("define \"") || is_manifest(text)) {
        let defined = new.split("define \"").skip(1).filter_map(|rest| rest.split('"').next());
        let is_included = |name: &str| readers.templates.iter().any(|file| file.text.contains(&format!("\"{name}\"")));
        return defined.into_iter().any(is_included).then_some(CHART);
    }
    let embeds_groups = || edits.iter().any(|(_, lines)| names_a_kind(lines) && has_machine_words(lines));
    let chart = home(&["Chart.yaml"]);
    let is_of_machines = paths::has_extension(path, TEMPLATE_ENDINGS) && has_machine_words(&[new]);
    let rendered = if is_of_machines { &*readers.rendered } else { &[] };
    let templates = || {
        readers.templates.iter().chain(rendered).filter(|file| chart.is_none_or(|chart| file.path.starts_with(chart)))
    };
    let is_read = |key: &str| {
        templates().any(|file| has_word(&file.text, &format!(".{key}")) || file.text.contains(&format!(" \"{key}\"")))
    };
    // Outside a chart, a file that shares a key or two with a template may be any tool's.
    let is_written_for_them = || {
        let keys = sections(new).into_keys().filter(|key| !key.is_empty());
        let (read, unread): (Vec<_>, Vec<_>) = keys.partition(|key| is_read(key));
        chart.is_some() || read.len() >= unread.len() && read != ["name"]
    };
    let feeds_templates = || !is_manifest(new) && edits.iter().any(|&(key, _)| is_read(key)) && is_written_for_them();
    (holds_groups() || embeds_groups() || feeds_templates()).then_some(if chart.is_some() { CHART } else { VALUES })
}

/// The number of the first line of `file` that `other` lacks and that passes `test`.
fn first_own_line(file: &SourceFile, other: &SourceFile, test: fn(&str) -> bool) -> Option<usize> {
    let known: HashSet<&str> = other.text.lines().collect();
    Some(1 + file.text.lines().position(|line| !line.trim().is_empty() && !known.contains(line) && test(line))?)
}

/// The revision and the line that best show an edit: a machine's setting that is new, one that is gone, or any line.
pub fn edited_line([old, new]: [SourceFile; 2]) -> (SourceFile, Range<usize>) {
    let tests: [fn(&str) -> bool; 2] = [sets_a_machine, |_| true];
    let found = tests.into_iter().find_map(|test| {
        let in_new = first_own_line(&new, &old, test).map(|number| (true, number));
        in_new.or_else(|| first_own_line(&old, &new, test).map(|number| (false, number)))
    });
    let (is_new, number) = found.unwrap_or((true, 1));
    let file = if is_new { new } else { old };
    let line = file.line_range(number);
    let start = line.end - file.text[line.clone()].trim_start().len();
    (file, start..line.end)
}

/// JSON may be written on one line. This gives each value a line of its own, and leaves other text as it is.
pub fn spread(text: &str) -> Cow<'_, str> {
    serde_json::from_str::<serde_json::Value>(text).map_or(text.into(), |value| format!("{value:#}").into())
}

/// Without comments and blank lines.
pub fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '/']))
}

/// The lines that `is_wanted` picks, and those of the lists, maps and blocks that they open.
pub fn settings<'a>(text: &'a str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let mut open = None;
    let belongs = |line: &&str| {
        let key = line.trim_start_matches([' ', '\t', '-']);
        // A list's dashes may stand right below its key, so depth is counted after them.
        let depth = line.len() - key.len();
        open = open.filter(|&of_key| depth > of_key).or_else(|| is_wanted(key).then_some(depth));
        open.is_some()
    };
    code_lines(text).filter(belongs).map(|line| line.trim().trim_end_matches(',')).collect()
}

pub fn sets_a_machine(line: &str) -> bool {
    key_of(line).is_some_and(|key| has_machine_words(&[key]))
}

/// Where the part of an edited line starts that may be secret. Nobody evaluated its file, so nobody knows.
pub fn unvouched_from(line: &str) -> usize {
    let after_key = line.find([':', '=']).filter(|_| key_of(line).is_some());
    match after_key {
        Some(_) if sets_a_machine(line) && line.len() < LONGEST_SETTING => line.find(['#', ';']).unwrap_or(line.len()),
        Some(sign) => line.len() - line[sign + 1..].trim_start().len(),
        None => 0,
    }
}

/// Each top-level key whose lines differ, with the lines of both revisions. Comments and blank lines do not count.
fn edited_sections<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, Vec<&'a str>)> {
    let (old, new) = (sections(old), sections(new));
    let keys = text::distinct(old.keys().chain(new.keys()).copied());
    let edited = keys.into_iter().filter(|key| old.get(key) != new.get(key));
    edited.map(|key| (key, [old.get(key), new.get(key)].into_iter().flatten().flatten().copied().collect())).collect()
}

fn sections(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let top = text.lines().filter(|line| key_of(line).is_some()).map(indent).min().unwrap_or(0);
    let (mut sections, mut key) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in code_lines(text) {
        key = key_of(line).filter(|_| indent(line) == top).unwrap_or(key);
        sections.entry(key).or_default().push(line.trim());
    }
    sections
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Names of groups and files, and references such as `var.size`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
}

pub fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once([':', '='])?.0.trim().trim_matches(['"', '\'']);
    (!key.is_empty() && key.chars().all(|c| is_word_part(c) || c == '-')).then_some(key)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn has_word(text: &str, word: &str) -> bool {
    word.ends_with(is_word_part)
        && text.match_indices(word).any(|(at, _)| !text[at + word.len()..].starts_with(is_word_part))
}

/// A key such as `nodeGroups` that opens a list or a map of machines.
fn holds_groups(lines: &[&str]) -> bool {
    let opens_groups = |line: &&str| {
        let opens =
            line.split_once([':', '=']).is_some_and(|(_, value)| value.is_empty() || value.contains(['{', '[']));
        let key = key_of(line).map(text::fold).unwrap_or_default();
        opens && GROUP_KEYS.iter().any(|ending| key.trim_end_matches('s').ends_with(ending))
    };
    lines.iter().any(opens_groups) && has_machine_words(lines)
}

fn has_machine_words(lines: &[&str]) -> bool {
    let is_size = |line: &str| ["minsize", "maxsize"].iter().any(|word| line.trim_start_matches('"').starts_with(word));
    lines
        .iter()
        .map(|line| text::fold(line))
        .any(|line| is_size(&line) || MACHINE_WORDS.iter().any(|word| line.contains(word)))
}

fn names_a_kind(lines: &[&str]) -> bool {
    let mut of_kinds = lines.iter().filter(|line| line.contains("kind: "));
    let kinds = || KINDS.iter().copied().chain(OTHER_CLASSES.map(|(kind, _)| kind));
    of_kinds.any(|line| kinds().any(|kind| has_word(line, &format!("kind: {kind}"))))
}

/// Whether a kustomization here or one level up applies the file to node groups.
fn is_patch(name: &str, directory: &Path, beside: &dyn Fn(&Path) -> Option<SourceFile>) -> bool {
    let files = directory
        .ancestors()
        .take(2)
        .flat_map(|above| ["yaml", "yml"].map(|ending| above.join("kustomization").with_extension(ending)));
    files.filter_map(|path| beside(&path)).any(|file| {
        file.text.split("- ").any(|item| item.contains(name) && names_a_kind(&item.lines().collect::<Vec<_>>()))
    })
}

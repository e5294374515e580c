//! Terraform that renders a template of node groups for another tool to apply, such as into a `local_file`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::values::{code_lines, indent, key_of, settings, words};
use crate::source::{Snapshot, SourceFile, paths};

const REASON: &str = "iglint did not render the template of node groups that this file names or gives values to; \
                      check its output";
/// How many directories, from a template's own upwards, are searched for its callers.
const REACH: usize = 3;

/// A module that renders templates.
struct Caller {
    directory: PathBuf,
    /// The variables and locals that their values are made of.
    inputs: HashSet<String>,
}

pub struct Callers<'a> {
    /// The templates' file names.
    names: BTreeSet<&'a str>,
    modules: Vec<Caller>,
}

impl<'a> Callers<'a> {
    pub fn new(templates: &[&'a SourceFile], snapshot: &Snapshot) -> Self {
        let names = templates.iter().filter_map(|file| file.path.file_name()?.to_str()).collect();
        let mut all = Self { names, modules: Vec::new() };
        let of_terraform = templates.iter().filter(|file| file.text.contains("${"));
        let near: BTreeSet<&Path> =
            of_terraform.flat_map(|file| snapshot.ancestors(file.directory()).take(REACH)).collect();
        all.modules = near.into_iter().filter_map(|directory| all.caller(directory, snapshot)).collect();
        all
    }

    fn caller(&self, directory: &Path, snapshot: &Snapshot) -> Option<Caller> {
        let entries = snapshot.revision.list(directory).into_iter();
        let code = entries.filter(|entry| paths::has_extension(&entry.path, &["tf", "tofu"]));
        let texts = Vec::from_iter(code.filter_map(|entry| Some(snapshot.context_file(&entry.path)?.text)));
        let code = texts.join("\n");
        let mut waiting = Vec::from_iter(self.renderings(&code).into_iter().flatten().flat_map(references));
        let mut inputs = HashSet::new();
        while let Some((is_local, name)) = waiting.pop() {
            if inputs.insert(name.to_owned()) && is_local {
                waiting.extend(settings(&code, &|line| key_of(line) == Some(name)).into_iter().flat_map(references));
            }
        }
        (!inputs.is_empty()).then(|| Caller { directory: directory.to_owned(), inputs })
    }

    /// The blocks that name a template. Of `locals`, only the local that does.
    fn renderings<'t>(&self, text: &'t str) -> Vec<Vec<&'t str>> {
        let names_one = |text: &str| text.split(['"', '/']).any(|word| self.names.contains(word));
        let naming = blocks(text).filter(|block| names_one(block));
        let part =
            |block| if is_kind(block, "locals") { local_with(block, &names_one) } else { code_lines(block).collect() };
        naming.map(part).collect()
    }

    /// Why the edit of a file of Terraform's code or variables is not checked, if it reaches a template.
    pub fn reason(&self, path: &Path, [old, new]: [&str; 2]) -> Option<&'static str> {
        let is_fed = |caller: &Caller| caller.values_in(path, old) != caller.values_in(path, new);
        (self.renderings(old) != self.renderings(new) || self.modules.iter().any(is_fed)).then_some(REASON)
    }
}

impl Caller {
    /// The lines of a file that give the inputs their values.
    fn values_in<'t>(&self, path: &Path, text: &'t str) -> Vec<&'t str> {
        let home = path.parent().unwrap_or(path);
        let inputs = |text| settings(text, &|line| key_of(line).is_some_and(|key| self.inputs.contains(key)));
        if paths::has_extension(path, &["tfvars"]) {
            let is_near = home.starts_with(&self.directory) || self.directory.starts_with(home);
            return if is_near { inputs(text) } else { Vec::new() };
        }
        let is_own = home == self.directory;
        let values = |block: &'t str| {
            let label = code_lines(block).next().and_then(|header| header.split('"').nth(1)).unwrap_or_default();
            let is_source = |word| paths::normalise(&home.join(word)) == self.directory;
            let is_call =
                || is_kind(block, "module") && block.split('"').filter(|it| it.starts_with('.')).any(is_source);
            match is_own && is_kind(block, "variable") && self.inputs.contains(label) {
                true => settings(block, &|line| key_of(line) == Some("default") || line.contains("{ default")),
                false if is_own && is_kind(block, "locals") || is_call() => inputs(block),
                false => Vec::new(),
            }
        };
        blocks(text).flat_map(values).collect()
    }
}

/// The top-level blocks, as `terraform fmt` lays them out.
fn blocks(text: &str) -> impl Iterator<Item = &str> {
    let is_header = |line: &str| line.starts_with(|c: char| c.is_ascii_alphabetic()) && key_of(line).is_none();
    let starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts = starts.filter(|&at| text[at..].lines().next().is_some_and(is_header));
    let bounds = Vec::from_iter([0].into_iter().chain(starts).chain([text.len()]));
    (1..bounds.len()).map(move |at| &text[bounds[at - 1]..bounds[at]])
}

/// The lines of the locals in `block` that have a line which passes `test`.
fn local_with<'t>(block: &'t str, test: &dyn Fn(&str) -> bool) -> Vec<&'t str> {
    let lines = Vec::from_iter(code_lines(block).skip(1));
    let top = lines.first().map_or(0, |first| indent(first));
    let locals = lines.chunk_by(|_, line| indent(line) > top || key_of(line).is_none() && indent(line) == top);
    locals.filter(|local| local.iter().any(|line| test(line))).flatten().copied().collect()
}

fn is_kind(block: &str, kind: &str) -> bool {
    block.split(' ').next() == Some(kind)
}

/// The name after each `var.` and `local.`, and whether it is a local.
fn references(code: &str) -> impl Iterator<Item = (bool, &str)> {
    words(code).filter_map(|word| {
        let mut parts = word.split('.');
        let kind = parts.next().filter(|kind| ["var", "local"].contains(kind))?;
        Some((kind == "local", parts.next()?))
    })
}

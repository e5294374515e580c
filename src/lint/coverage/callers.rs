//! Terraform that renders a template of node groups for another tool to apply, such as into a `local_file`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::values::{key_of, settings};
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
        let mut waiting = Vec::from_iter(self.rendering_blocks(&code).flat_map(references));
        let mut inputs = HashSet::new();
        while let Some((is_local, name)) = waiting.pop() {
            if inputs.insert(name.to_owned()) && is_local {
                waiting.extend(settings(&code, &|line| key_of(line) == Some(name)).into_iter().flat_map(references));
            }
        }
        (!inputs.is_empty()).then(|| Caller { directory: directory.to_owned(), inputs })
    }

    fn rendering_blocks<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        text.split("\n}").filter(|block| self.names.iter().any(|name| block.contains(name)))
    }

    /// Why the edit of a file of Terraform's code or variables is not checked, if it reaches a template.
    pub fn reason(&self, path: &Path, [old, new]: [&str; 2]) -> Option<&'static str> {
        let is_fed = |Caller { directory, inputs }: &Caller| {
            let is_called = || directory.file_name().is_some_and(|it| new.contains(&format!("/{}\"", it.display())));
            let is_input = |line: &str| {
                let declared = line.strip_prefix("variable ").and_then(|rest| rest.split('"').nth(1));
                declared.or_else(|| key_of(line)).is_some_and(|name| inputs.contains(name))
            };
            let is_above =
                paths::has_extension(path, &["tfvars"]) && path.parent().is_some_and(|it| directory.starts_with(it));
            (path.starts_with(directory) || is_above || is_called())
                && settings(old, &is_input) != settings(new, &is_input)
        };
        (self.rendering_blocks(old).ne(self.rendering_blocks(new)) || self.modules.iter().any(is_fed)).then_some(REASON)
    }
}

/// The name after each `var.` and `local.`, and whether it is a local.
fn references(code: &str) -> impl Iterator<Item = (bool, &str)> {
    code.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).filter_map(|word| {
        let mut parts = word.split('.');
        let kind = parts.next().filter(|kind| ["var", "local"].contains(kind))?;
        Some((kind == "local", parts.next()?))
    })
}

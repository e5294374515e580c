//! Finds the workspaces that a root module names: the keys of a table that `terraform.workspace` indexes, the
//! strings that it is compared with, and the files that it picks.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::Setup;
use crate::config::TerraformVariable;
use crate::dialects::terraform::files::Files;
use crate::dialects::terraform::plan::Plan;
use crate::dialects::terraform::value::{Value, WORKSPACE};
use crate::source::paths;

/// Stands for every workspace that the source does not name.
const OTHERS: &str = "default";

#[derive(Default)]
struct Named {
    names: BTreeSet<String>,
    /// A table has no entry for any other workspace, so no other can be applied.
    is_complete: bool,
    visited: HashSet<u64>,
}

pub fn may_matter(directory: &Path, files: &Files) -> bool {
    files.tracked_configuration(directory).any(|file| files.sources[file].text.contains(WORKSPACE))
}

/// One setup for each workspace. With files of variables, each keeps its name and gets the workspace that it is named
/// after. `plan` is the root's with the workspace unknown.
pub fn setups(plain: &Setup, of_files: Vec<Setup>, plan: &Plan, files: &Files) -> Vec<Setup> {
    let names = of_paths(&plain.directory, files);
    let mut named = Named { is_complete: !names.is_empty(), names, ..Named::default() };
    let configs = plan.resources.values().map(|resource| &resource.config);
    let spots = plan.blind_spots.iter().filter(|spot| spot.has_groups).map(|spot| &spot.value);
    configs.chain(spots).chain(plan.conditions.values()).for_each(|value| named.visit(value));
    let in_workspace = |mut setup: Setup, name: &str| {
        setup.variables.push(TerraformVariable::Inline { name: WORKSPACE.to_owned(), text: name.to_owned() });
        setup
    };
    if !of_files.is_empty() {
        let namesake = |setup: &Setup| {
            let mut parts = setup.environment.as_deref()?.rsplit('/').take(2).filter_map(|part| part.split('.').next());
            parts.find(|part| named.names.contains(*part)).map(str::to_owned)
        };
        let with_namesake = |setup: Setup| match namesake(&setup) {
            Some(name) => in_workspace(setup, &name),
            None => setup,
        };
        return of_files.into_iter().map(with_namesake).collect();
    }
    if !named.is_complete && !named.names.is_empty() {
        named.names.insert(OTHERS.to_owned());
    }
    named
        .names
        .iter()
        .map(|name| in_workspace(Setup { environment: Some(name.clone()), ..plain.clone() }, name))
        .collect()
}

/// The workspaces that have a file where the source reads one by the workspace's name, as `cfg/prod.yaml` is.
fn of_paths(directory: &Path, files: &Files) -> BTreeSet<String> {
    let mark = format!("${{{WORKSPACE}}}");
    let own = files.tracked_configuration(directory).map(|file| &files.sources[file].text);
    let pieces = own.filter(|text| text.contains(&mark)).flat_map(|text| text.split('"'));
    let strings = pieces.filter(|text| text.contains(&mark)).filter_map(|text| text.split_once(&mark));
    let mut names = BTreeSet::new();
    for (before, after) in strings.filter(|(_, after)| after.contains('.')) {
        let before = before.trim_start_matches("${path.module}/").trim_start_matches("${path.root}/");
        let (parent, prefix) = before.rsplit_once('/').unwrap_or(("", before));
        let (suffix, below) = after.split_once('/').unwrap_or((after, ""));
        let parent = paths::normalise(&directory.join(parent));
        if !files.is_inside(&parent, &files.boundary(directory)) {
            continue;
        }
        let entries = if below.is_empty() { files.list_everything(&parent) } else { files.subdirectories(&parent) };
        let fitting = entries.iter().filter(|entry| below.is_empty() || files.read(&entry.join(below)).is_some());
        names.extend(fitting.filter_map(|entry| {
            Some(entry.file_name()?.to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?.to_owned())
        }));
    }
    names
}

impl Named {
    fn visit(&mut self, value: &Value) {
        if value.is_known() || !self.visited.insert(value.fingerprint()) {
            return;
        }
        let is_workspace = |value: &Value| value.symbol().is_some_and(|symbol| symbol.operation() == WORKSPACE);
        let strings =
            |values: &[Value]| values.iter().filter_map(|value| Some(value.as_str()?.to_owned())).collect::<Vec<_>>();
        match value.symbol().map(|symbol| (symbol.operation(), symbol.inputs())) {
            Some((operation @ ("index" | "lookup"), [table, key, default @ ..])) if is_workspace(key) => {
                self.names
                    .extend(table.entries().into_iter().flat_map(|entries| entries.keys()).map(ToString::to_string));
                self.is_complete |= table.entries().is_some() && (operation == "index" || default.is_empty());
            }
            Some(("==" | "!=", operands)) if operands.iter().any(is_workspace) => self.names.extend(strings(operands)),
            Some(("contains", [list, item])) if is_workspace(item) => {
                self.names.extend(strings(list.items().unwrap_or_default()))
            }
            _ => {}
        }
        let inputs = value.symbol().map_or(&[][..], |symbol| symbol.inputs());
        let entries = value.entries().into_iter().flat_map(|entries| entries.values());
        inputs.iter().chain(value.items().unwrap_or_default()).chain(entries).for_each(|part| self.visit(part));
    }
}

//! The files that code names, and that iglint did not follow it to: a script's settings, and data at a computed path.

use std::collections::HashSet;
use std::path::Path;

use super::values::{edited_lines, sets_a_machine};
use crate::source::{SourceFile, paths};

const SCRIPT: &str = "a script or program that defines node groups reads this file, and iglint does not run it; \
                      look at what it would do before you run it";
const COMPUTED: &str = "Terraform or Terragrunt may read this file, by a path that iglint cannot work out; \
                        set the path's variables with --var, or give a plan with --plan";

const DATA_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
/// How a shell script or a Makefile takes in another.
const INCLUSIONS: [&str; 4] = [".", "source", "include", "-include"];
/// The interpolations that iglint always knows.
const KNOWN_PLACES: [&str; 4] = ["path.", "get_terragrunt_dir", "get_parent_terragrunt_dir", "get_repo_root"];

#[derive(Default)]
pub struct Mentions<'a> {
    /// The name of each file that a script includes, with the script's directory and with the one above.
    included: HashSet<(&'a Path, &'a str)>,
    /// The names of the files of data in scripts and programs.
    data: HashSet<&'a str>,
    /// What follows the last interpolation in each computed path, such as `/settings.yaml` or `.yaml`.
    path_ends: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    /// `programs` define groups and are not run. `evaluated` are the files that were checked.
    pub fn new(programs: &[&'a SourceFile], evaluated: &[&'a SourceFile]) -> Self {
        let mut all = Self::default();
        for file in programs {
            for name in file.text.lines().filter_map(included_name) {
                all.included.extend(file.directory().ancestors().take(2).map(|near| (near, name)));
            }
            let words = file.text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
            all.data.extend(words.filter(|word| DATA_ENDINGS.iter().any(|ending| word.ends_with(ending))));
        }
        let code = evaluated.iter().filter(|file| paths::has_extension(&file.path, &["tf", "tofu", "hcl"]));
        all.path_ends.extend(code.flat_map(|file| file.text.split("file(\"").skip(1)).filter_map(computed_end));
        all
    }

    pub fn is_included(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.included.contains(&(above, name(path))))
    }

    /// Why the edit of a file that nothing evaluated is not checked. Code names many files that have nothing to do
    /// with nodes, so in a file of data the edit itself must be of a machine's setting.
    pub fn reason(&self, path: &Path, texts: [&str; 2]) -> Option<&'static str> {
        let lines = edited_lines(texts);
        let is_of_machines = lines.iter().any(|line| sets_a_machine(line.trim_start_matches("- ")));
        if !lines.is_empty() && self.is_included(path) || is_of_machines && self.data.contains(name(path)) {
            return Some(SCRIPT);
        }
        let whole = paths::with_slashes(path);
        let is_named = || whole.char_indices().any(|(at, _)| self.path_ends.contains(&whole[at..]));
        (is_of_machines && is_named()).then_some(COMPUTED)
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn included_name(line: &str) -> Option<&str> {
    let (command, argument) = line.trim().split_once(' ')?;
    let last = argument.split(" #").next()?.rsplit('/').next()?;
    INCLUSIONS.contains(&command).then(|| last.trim_matches(['"', '\'', ' ', ';']))
}

/// `rest` is the text from the start of a path on. `None` unless it is that of data, and may be unknown.
fn computed_end(rest: &str) -> Option<&str> {
    let line = rest.lines().next()?;
    let end = DATA_ENDINGS.iter().filter_map(|ending| Some(line.find(&format!("{ending}\""))? + ending.len())).min()?;
    let mut interpolations = line[..end].split("${").skip(1);
    let is_computed = interpolations.any(|inside| !KNOWN_PLACES.iter().any(|known| inside.starts_with(known)));
    line[..end].rsplit('}').next()?.rsplit("..").next().filter(|_| is_computed)
}

//! The files that code names, and that iglint did not follow it to: a script's settings, and data at a computed path.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::values::{code_lines, sets_a_machine, settings, spread, words};
use crate::source::{SourceFile, paths};

const SCRIPT: &str = "a script or program that defines node groups may read this file, and iglint does not run it; \
                      look at what it would do before you run it";
const COMPUTED: &str = "Terraform or Terragrunt may read this file, by a path that iglint cannot work out; \
                        set the path's variables with --var, or give a plan with --plan";

const DATA_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
/// The interpolations that iglint always knows.
const KNOWN_PLACES: [&str; 4] = ["path.", "get_terragrunt_dir", "get_parent_terragrunt_dir", "get_repo_root"];

type Pattern = LazyLock<Option<Regex>>;

/// What a shell, make, Terraform or `format` fills in.
static VARIABLE: Pattern = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}|\$\([^)]*\)+|\$\w+|%[sv]").ok());
/// A shell's or a Makefile's command that takes in other files, up to its end.
static INCLUSION: Pattern =
    LazyLock::new(|| Regex::new(r"(?:^|[;&|{]|\bthen|\belse)\s*(?:\.|source|-?include)\s+([^;&|#]+)").ok());

/// A path as code writes it, with `*` for each variable.
#[derive(PartialEq, Eq, Hash)]
struct Mention<'a> {
    /// Its components after the last `..`, without the variables that it starts with.
    parts: Vec<String>,
    /// The code's directory. The path may start there, or in any above it.
    home: &'a Path,
    /// If its start is not known, it may also start anywhere in this directory.
    reach: Option<&'a Path>,
}

impl<'a> Mention<'a> {
    fn new(starred: &str, home: &'a Path, reach: Option<&'a Path>) -> Self {
        let starred = starred.replace(['"', '\''], "");
        let mut parts: Vec<&str> = starred.rsplit('/').take_while(|&part| part != "..").collect();
        parts.retain(|&part| !matches!(part, "" | "."));
        while parts.last() == Some(&"*") {
            parts.pop();
        }
        Self { parts: parts.into_iter().rev().map(str::to_owned).collect(), home, reach }
    }

    fn fits(&self, path: &Path) -> bool {
        let mut start = path;
        for part in self.parts.iter().rev() {
            match start.parent().filter(|_| fits_name(part, name(start))) {
                Some(above) => start = above,
                None => return false,
            }
        }
        !self.parts.is_empty() && (self.home.starts_with(start) || self.reach.is_some_and(|it| start.starts_with(it)))
    }
}

#[derive(Default)]
pub struct Mentions<'a> {
    included: HashSet<Mention<'a>>,
    /// The names of the files of data in scripts and programs.
    data: HashSet<&'a str>,
    computed: HashSet<Mention<'a>>,
}

impl<'a> Mentions<'a> {
    /// `programs` define groups and are not run. `evaluated` are the files that were checked.
    pub fn new(programs: &[&'a SourceFile], evaluated: &[&'a SourceFile]) -> Self {
        let mut all = Self::default();
        for file in programs {
            let (home, moves) = (file.directory(), code_lines(&file.text).any(|it| it.trim_start().starts_with("cd ")));
            for path in code_lines(&file.text).flat_map(included_paths) {
                let is_adrift = moves || path.trim_start_matches('"').starts_with("*/");
                all.included.insert(Mention::new(&path, home, is_adrift.then(|| home.parent().unwrap_or(home))));
            }
            all.data.extend(words(&file.text).filter(|word| DATA_ENDINGS.iter().any(|ending| word.ends_with(ending))));
        }
        let code = evaluated.iter().filter(|file| paths::has_extension(&file.path, &["tf", "tofu", "hcl"]));
        for file in code.filter(|file| file.text.contains("file(\"") || file.text.contains("decode(")) {
            for path in file.text.lines().filter_map(computed_path) {
                // A module's path may start in any root that calls it, but a bare `*.yaml` would fit every file.
                let reach = path.trim_start_matches("./").contains('/').then(|| file.path.ancestors().last()).flatten();
                all.computed.insert(Mention::new(&path, file.directory(), reach));
            }
        }
        all
    }

    pub fn is_included(&self, path: &Path) -> bool {
        self.included.iter().any(|included| included.fits(path))
    }

    /// Why the edit of a file that nothing evaluated is not checked. Code names many files that have nothing to do
    /// with nodes, so in a file of data the edit itself must be of a machine's setting.
    pub fn reason(&self, path: &Path, texts: [&str; 2]) -> Option<&'static str> {
        if self.is_included(path) && code_lines(texts[0]).map(str::trim).ne(code_lines(texts[1]).map(str::trim)) {
            return Some(SCRIPT);
        }
        let is_computed = || self.computed.iter().any(|computed| computed.fits(path));
        let reason = if self.data.contains(name(path)) { SCRIPT } else { is_computed().then_some(COMPUTED)? };
        let [old, new] = texts.map(spread);
        (settings(&old, &sets_a_machine) != settings(&new, &sets_a_machine)).then_some(reason)
    }
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Only the text before the first star and after the last is compared.
fn fits_name(starred: &str, name: &str) -> bool {
    match starred.split_once('*').zip(starred.rsplit_once('*')) {
        Some(((first, _), (_, last))) => name.strip_prefix(first).is_some_and(|rest| rest.ends_with(last)),
        None => starred == name,
    }
}

fn included_paths(line: &str) -> Vec<String> {
    let Some((inclusion, variable)) = INCLUSION.as_ref().zip(VARIABLE.as_ref()) else { return Vec::new() };
    // A variable may hold spaces and any sign, as `$(dirname "$0")` does.
    let line = variable.replace_all(line, "*");
    let arguments = inclusion.captures_iter(&line).filter_map(|found| found.get(1));
    arguments.flat_map(|found| found.as_str().split_whitespace()).map(str::to_owned).collect()
}

/// The path of a file of data in a line of HCL, if a part of it may be unknown.
fn computed_path(line: &str) -> Option<String> {
    let end = DATA_ENDINGS.iter().filter_map(|ending| Some(line.find(&format!("{ending}\""))? + ending.len())).min()?;
    let is_known = |found: &str| KNOWN_PLACES.iter().any(|known| found.trim_start_matches("${").starts_with(known));
    let mark = |found: &Captures| if is_known(&found[0]) { "." } else { "*" };
    let starred = VARIABLE.as_ref()?.replace_all(&line[..end], mark);
    starred.rsplit('"').next().filter(|path| path.contains('*')).map(str::to_owned)
}

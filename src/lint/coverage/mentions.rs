//! The files that code names, and that iglint did not follow it to: a script's settings, and data at a computed path.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::values::{code_lines, sets_a_machine, settings, spread};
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

/// The literal parts of a path, between which anything may stand. It has no `.` or `..`, and no leading slash.
#[derive(PartialEq, Eq, Hash)]
struct PartialPath(Vec<String>);

impl PartialPath {
    fn new(written: &str) -> Self {
        let starred = VARIABLE.as_ref().map_or(written.into(), |variable| variable.replace_all(written, "*"));
        let starred = starred.replace(['"', '\''], "");
        let mut parts: Vec<&str> = starred.rsplit('/').take_while(|&part| part != "..").collect();
        parts.retain(|&part| !matches!(part, "" | "."));
        // A variable at the start names a directory that the caller guesses.
        while parts.len() > 1 && parts.last() == Some(&"*") {
            parts.pop();
        }
        parts.reverse();
        Self(parts.join("/").split('*').map(str::to_owned).collect())
    }

    fn fits(&self, path: &str) -> bool {
        match self.0.as_slice() {
            [first, middle @ .., last] => {
                let between = path.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
                let after = |rest, piece: &String| str::split_once(rest, piece.as_str()).map(|(_, rest)| rest);
                let is_blank = self.0.iter().all(String::is_empty);
                !is_blank && between.and_then(|rest| middle.iter().try_fold(rest, after)).is_some()
            }
            whole => whole == [path],
        }
    }
}

#[derive(Default)]
pub struct Mentions<'a> {
    /// What scripts include, each with the script's directory.
    included: HashSet<(&'a Path, PartialPath)>,
    /// The names of the files of data in scripts and programs.
    data: HashSet<&'a str>,
    computed: HashSet<PartialPath>,
}

impl<'a> Mentions<'a> {
    /// `programs` define groups and are not run. `evaluated` are the files that were checked.
    pub fn new(programs: &[&'a SourceFile], evaluated: &[&'a SourceFile]) -> Self {
        let mut all = Self::default();
        for file in programs {
            all.included.extend(code_lines(&file.text).flat_map(included_paths).map(|path| (file.directory(), path)));
            let words = file.text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
            all.data.extend(words.filter(|word| DATA_ENDINGS.iter().any(|ending| word.ends_with(ending))));
        }
        let code = evaluated.iter().filter(|file| paths::has_extension(&file.path, &["tf", "tofu", "hcl"]));
        all.computed.extend(code.flat_map(|file| file.text.lines()).filter_map(computed_path));
        all
    }

    /// A script may be run from its own directory or from any above it.
    pub fn is_included(&self, path: &Path) -> bool {
        self.included.iter().any(|(home, included)| {
            let mut relative = home.ancestors().filter_map(|start| path.strip_prefix(start).ok());
            relative.any(|relative| included.fits(&paths::with_slashes(relative)))
        })
    }

    /// Why the edit of a file that nothing evaluated is not checked. Code names many files that have nothing to do
    /// with nodes, so in a file of data the edit itself must be of a machine's setting.
    pub fn reason(&self, path: &Path, texts: [&str; 2]) -> Option<&'static str> {
        if self.is_included(path) && code_lines(texts[0]).map(str::trim).ne(code_lines(texts[1]).map(str::trim)) {
            return Some(SCRIPT);
        }
        let whole = paths::with_slashes(path);
        let mut tails = whole.match_indices('/').map(|(at, _)| &whole[at + 1..]).chain([&*whole]);
        let reason = match path.file_name().and_then(|name| name.to_str()) {
            Some(name) if self.data.contains(name) => SCRIPT,
            _ if tails.any(|tail| self.computed.iter().any(|computed| computed.fits(tail))) => COMPUTED,
            _ => return None,
        };
        let [old, new] = texts.map(spread);
        (settings(&old, &sets_a_machine) != settings(&new, &sets_a_machine)).then_some(reason)
    }
}

fn included_paths(line: &str) -> Vec<PartialPath> {
    let Some((inclusion, variable)) = INCLUSION.as_ref().zip(VARIABLE.as_ref()) else { return Vec::new() };
    // A variable may hold spaces and any sign, as `$(dirname "$0")` does.
    let line = variable.replace_all(line, "*");
    let arguments = inclusion.captures_iter(&line).filter_map(|found| found.get(1));
    arguments.flat_map(|found| found.as_str().split_whitespace()).map(PartialPath::new).collect()
}

/// The path of a file of data in a line of HCL, if a part of it may be unknown.
fn computed_path(line: &str) -> Option<PartialPath> {
    let end = DATA_ENDINGS.iter().filter_map(|ending| Some(line.find(&format!("{ending}\""))? + ending.len())).min()?;
    let variable = VARIABLE.as_ref()?;
    let is_known = |found: &str| KNOWN_PLACES.iter().any(|known| found.trim_start_matches("${").starts_with(known));
    let marked =
        variable.replace_all(&line[..end], |found: &regex_lite::Captures| if is_known(&found[0]) { "." } else { "*" });
    marked.rsplit('"').next().filter(|path| path.contains('*')).map(PartialPath::new)
}

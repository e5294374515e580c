//! Runs iglint on a case and reads its JSON.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::Project;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Advice,
    Warning,
    Error,
}

pub struct Report {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
pub struct Finding {
    rule: String,
    pub severity: Severity,
    #[serde(flatten)]
    place: Place,
    related: Vec<Place>,
}

#[derive(Deserialize)]
struct Place {
    file: PathBuf,
    start: Position,
    end: Position,
}

#[derive(Deserialize)]
struct Position {
    line: usize,
}

impl Report {
    /// The rules that gave a wanted finding.
    pub fn rules(&self, is_wanted: impl Fn(&Finding) -> bool) -> BTreeSet<&str> {
        let wanted = self.findings.iter().filter(|finding| is_wanted(finding));
        wanted.map(|finding| finding.rule.as_str()).collect()
    }

    pub fn rules_at_least(&self, severity: Severity) -> BTreeSet<&str> {
        self.rules(|finding| finding.severity >= severity)
    }
}

impl Finding {
    /// Whether any of its labels touches these lines of a file of that name.
    pub fn points_at(&self, file: &str, (first, last): (usize, usize)) -> bool {
        self.related
            .iter()
            .chain([&self.place])
            .any(|place| place.file.ends_with(file) && place.start.line <= last && place.end.line >= first)
    }
}

pub fn check(project: &Project, path: &str, base: Option<&str>, flags: &[String]) -> Result<Report, String> {
    let mut args = vec![path];
    args.extend(base.map_or(vec!["--no-base"], |base| vec!["--base", base]));
    args.extend(flags.iter().map(String::as_str));
    Ok(Report { findings: read(project.findings(&args).into())? })
}

#[derive(Deserialize)]
pub struct Diff {
    pub groups: Vec<GroupEffect>,
}

#[derive(Deserialize)]
pub struct GroupEffect {
    pub name: String,
    pub effect: String,
    pub causes: Vec<Cause>,
}

#[derive(Deserialize)]
pub struct Cause {
    pub field: String,
}

/// Compares `after/` with `before/`.
pub fn diff(project: &Project) -> Result<Diff, String> {
    read(project.json("diff", &["after", "--base", "before"]))
}

fn read<T: DeserializeOwned>(json: Value) -> Result<T, String> {
    serde_json::from_value(json).map_err(|error| format!("the output breaks the JSON contract: {error}"))
}

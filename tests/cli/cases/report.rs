//! Runs the binary on a case and reads its JSON. A crash or a hang fails that case, not the whole set.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::support::Project;

const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Advice,
    Warning,
    Error,
}

#[derive(Deserialize)]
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

pub fn check(project: &Project, path: &str, base: Option<&str>, flags: &[impl AsRef<str>]) -> Result<Report, String> {
    let mut args = vec!["check", path];
    args.extend(base.map_or(vec!["--no-base"], |base| vec!["--base", base]));
    args.extend(flags.iter().map(AsRef::as_ref));
    run(project, &args)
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
pub fn diff(project: &Project, flags: &[&str]) -> Result<Diff, String> {
    run(project, &[&["diff", "after", "--base", "before"], flags].concat())
}

fn run<T: DeserializeOwned>(project: &Project, args: &[&str]) -> Result<T, String> {
    // Files, unlike pipes, need no reader while this thread watches the clock.
    let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    let mut command = project.iglint();
    command.args(args).args(["--format", "json"]);
    command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
    let (mut child, start) = (command.spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < TIME_LIMIT {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    let status = child.wait().unwrap();
    if !matches!(status.code(), Some(0 | 1)) {
        let complaint = fs::read_to_string(&stderr).unwrap();
        return Err(format!("{status} after {:.1?}: {complaint}", start.elapsed()));
    }
    serde_json::from_slice(&fs::read(&stdout).unwrap())
        .map_err(|error| format!("the output breaks the JSON contract: {error}"))
}

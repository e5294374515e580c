//! Loads the cases, and lays each one out for a run.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::{BASE, Project, repository_root};

/// The release that gave the recorded results.
pub const RECORDED_KOPS: &str = "1.36.2";

pub struct Case<E> {
    pub id: String,
    pub title: String,
    pub expected: E,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl<E> Case<E> {
    /// A copy outside this repository, whose config and history must not reach the run.
    pub fn project(&self) -> Project {
        let project = Project::new();
        self.files.iter().for_each(|(path, bytes)| project.write(path.to_str().unwrap(), bytes));
        project
    }
}

fn set_directory(set: &str) -> PathBuf {
    repository_root().join("tests/cases").join(set)
}

/// A case per folder of `set`, whose file `marker` holds what is expected.
pub fn folders<E: DeserializeOwned>(set: &str, marker: &str) -> Vec<Case<E>> {
    let entries = fs::read_dir(set_directory(set)).unwrap().map(|entry| entry.unwrap().path());
    let load = |folder: PathBuf| {
        let record: Value = serde_json::from_slice(&fs::read(folder.join(marker)).unwrap()).unwrap();
        Case {
            id: folder.file_name().unwrap().to_str().unwrap().to_owned(),
            title: record["summary"].as_str().unwrap_or_default().to_owned(),
            expected: serde_json::from_value(record).unwrap(),
            files: files_under(&folder),
        }
    };
    entries.filter(|path| path.is_dir()).map(load).collect()
}

fn files_under(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    walk.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .map(|path| (path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).unwrap()))
        .collect()
}

/// The wanted edits of the healthy cluster, each as `before/cluster.yaml` and `after/cluster.yaml`.
pub fn kops_edits<E: DeserializeOwned>(is_wanted: fn(&Value) -> bool) -> Vec<Case<E>> {
    let records = fs::read_to_string(set_directory("kops").join("cases.jsonl")).unwrap();
    let load = |record: Value| Case {
        id: record["id"].to_string(),
        title: record["edit"].as_str().unwrap().to_owned(),
        files: vec![
            (".iglint.yaml".into(), format!("kops-version: {RECORDED_KOPS}\n").into()),
            ("before/cluster.yaml".into(), BASE.into()),
            ("after/cluster.yaml".into(), edited_base(&record["lines"]).into()),
        ],
        expected: serde_json::from_value(record).unwrap(),
    };
    let records = records.lines().map(|line| serde_json::from_str(line).unwrap());
    records.filter(is_wanted).map(load).collect()
}

fn edited_base(splices: &Value) -> String {
    let splices: Vec<(usize, usize, String)> = serde_json::from_value(splices.clone()).unwrap();
    let mut lines: Vec<&str> = BASE.split_inclusive('\n').collect();
    // Last first, so that the line numbers of the others stay true.
    for (from, to, text) in splices.iter().rev() {
        lines.splice(*from..*to, [text.as_str()]);
    }
    lines.concat()
}

//! Runs the examples on every rule's page. docs/adding-a-rule.md describes the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{BASE, Project, in_parallel, repository_root};

const SEVERITIES: [&str; 3] = ["advice", "warning", "error"];

/// The files of one revision: a healthy kOps cluster with fragments laid over it, and whole files.
#[derive(Clone, Default)]
struct Revision {
    objects: Vec<String>,
    files: BTreeMap<String, String>,
}

impl Revision {
    /// `target` is `Cluster`, `InstanceGroup [NAME]` or a file name.
    fn add(&mut self, target: &str, body: &str) {
        let (kind, name) = match target.split_once(' ').unwrap_or((target, "nodes")) {
            ("Cluster", _) => ("Cluster", "demo.example.com"),
            ("InstanceGroup", name) => ("InstanceGroup", name),
            _ => return drop(self.files.insert(target.to_owned(), body.to_owned())),
        };
        // An image of no known system, so that examples can name any kOps release.
        let base = BASE.replace("ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server", "linux-amd64");
        if self.objects.is_empty() {
            self.objects = base.split("---\n").take(3).map(str::to_owned).collect();
        }
        let header = format!("kind: {kind}\nmetadata:\n  name: {name}\n");
        let position = self.objects.iter().position(|object| object.contains(&header)).unwrap_or_else(|| {
            let nodes = base.split("---\n").nth(2).unwrap();
            self.objects.push(nodes.replace("name: nodes", &format!("name: {name}")));
            self.objects.len() - 1
        });
        self.objects[position] = overlay(&self.objects[position], body);
        if body.trim() == "# removed" {
            self.objects.remove(position);
        }
    }

    fn write(&self, project: &Project, directory: &str) {
        fs::create_dir_all(project.path().join(directory)).unwrap();
        if !self.objects.is_empty() {
            project.write(&format!("{directory}/manifest.yaml"), self.objects.join("---\n"));
        }
        self.files.iter().for_each(|(name, text)| project.write(&format!("{directory}/{name}"), text));
    }
}

/// Replaces each key under `metadata` and `spec` that the fragment has.
fn overlay(object: &str, fragment: &str) -> String {
    let mut merged = blocks(object, 0);
    for (key, block) in blocks(fragment, 0) {
        let block = match (key.as_str(), merged.iter().find(|(old, _)| *old == key)) {
            ("metadata" | "spec", Some((_, old))) => {
                let children = |block: &str| blocks(block.split_once('\n').unwrap().1, 2);
                let mut inner = children(old);
                children(&block).into_iter().for_each(|(key, block)| replace(&mut inner, key, block));
                format!("{key}:\n{}", inner.into_iter().map(|(_, block)| block).collect::<String>())
            }
            _ => block,
        };
        replace(&mut merged, key, block);
    }
    merged.into_iter().map(|(_, block)| block).collect()
}

fn replace(blocks: &mut Vec<(String, String)>, key: String, block: String) {
    match blocks.iter_mut().find(|(old, _)| *old == key) {
        Some(old) => old.1 = block,
        None => blocks.push((key, block)),
    }
}

/// Each key at `indent`, with its lines and the comments above it.
fn blocks(text: &str, indent: usize) -> Vec<(String, String)> {
    let (mut blocks, mut comments) = (Vec::<(String, String)>::new(), String::new());
    for line in text.split_inclusive('\n') {
        match line.chars().nth(indent).filter(|_| line.starts_with(&" ".repeat(indent))) {
            Some('#') => comments += line,
            Some(first) if first.is_alphabetic() => {
                blocks.push((line.split(':').next().unwrap().trim().to_owned(), std::mem::take(&mut comments) + line));
            }
            _ => blocks.last_mut().unwrap().1 += &(std::mem::take(&mut comments) + line),
        }
    }
    blocks
}

/// Runs one `## Bad` or `## Good` section.
fn run_example(section: &str) -> Vec<Value> {
    let (mut before, mut after, mut args) = (None::<Revision>, Revision::default(), Vec::new());
    for block in section.split("\n```").skip(1).step_by(2) {
        let (_language, content) = block.split_once('\n').unwrap();
        if let Some(flags) = content.strip_prefix("iglint check") {
            args.extend(flags.split_whitespace());
            continue;
        }
        let (header, body) = content.split_once('\n').unwrap_or((content, ""));
        let (header, body) = (header.strip_prefix("# ").expect("a block starts with `# TARGET`"), format!("{body}\n"));
        if let Some(target) = header.strip_prefix("before: ") {
            before.get_or_insert_with(|| after.clone()).add(target, &body);
            if after.objects.is_empty() && !target.contains('.') {
                after.add("Cluster", "");
            }
        } else if let Some(target) = header.strip_prefix("after: ") {
            let before = before.get_or_insert_with(|| after.clone());
            if before.objects.is_empty() && !target.contains('.') {
                before.add("Cluster", "");
            }
            after.add(target, &body);
        } else {
            before.iter_mut().chain([&mut after]).for_each(|revision| revision.add(header, &body));
        }
    }
    let project = Project::new();
    after.write(&project, ".");
    match before {
        Some(before) => {
            before.write(&project, "../before");
            args.extend(["--base", "../before"]);
        }
        None => args.push("--no-base"),
    }
    project.findings(&args)
}

fn faults_of_page(rule: &Rule) -> Vec<String> {
    let (id, severity, page) = (rule.id.as_str(), rule.severity.as_str(), rule.page());
    let mut faults = Vec::new();
    let sections = |title: &'static str| page.split("\n## ").filter(move |section| section.starts_with(title));
    let name = id.split_once('/').unwrap().1;
    // The examples of a shared page are in several dialects.
    let is_shared = page.starts_with(&format!("# {name}\n\n"));
    let is_own = |f: &Value| f["rule"] == id || is_shared && f["rule"].as_str().unwrap().ends_with(&format!("/{name}"));
    if !(is_shared || page.starts_with(&format!("# {id}\n\n"))) || !page.contains(&format!("\n\nSeverity: {severity}"))
    {
        faults.push("the page must start with the id, a summary line and `Severity: `".to_owned());
    }
    let missing = ["Why", "Bad", "Good", "Sources"].into_iter().filter(|title| sections(title).next().is_none());
    faults.extend(missing.map(|title| format!("no `## {title}` section")));

    let rank = |severity: &str| SEVERITIES.iter().position(|known| *known == severity);
    let title = |section: &str| section.lines().next().unwrap().to_owned();
    for section in sections("Bad") {
        let findings = run_example(section);
        let own = findings.iter().filter(|finding| is_own(finding));
        match own.clone().map(|finding| rank(finding["severity"].as_str().unwrap())).max() {
            None => {
                faults.push(format!("`{}` is not reported; got {:#}", title(section), Value::from(findings.clone())))
            }
            Some(worst) if worst > rank(severity) => faults.push(format!("`{}` exceeds {severity}", title(section))),
            Some(_) => faults.extend(own.filter(|f| f["help"].is_null()).map(|f| format!("no help: {}", f["message"]))),
        }
    }
    for section in sections("Good") {
        let wrong = run_example(section).into_iter().filter(|f| is_own(f) || f["severity"] == "error");
        faults.extend(wrong.map(|f| format!("`{}` gives {}: {}", title(section), f["rule"], f["message"])));
    }
    faults.into_iter().map(|fault| format!("{id}: {fault}")).collect()
}

#[derive(Deserialize)]
struct Rule {
    id: String,
    severity: String,
    summary: String,
    opt_in: bool,
}

impl Rule {
    /// Such as `kops/syntax`, or `group/size-order` for a page that dialects share.
    fn page_name(&self) -> String {
        let shared = format!("group/{}", self.id.split_once('/').unwrap().1);
        if page_path(&shared).exists() { shared } else { self.id.clone() }
    }

    fn page(&self) -> String {
        fs::read_to_string(page_path(&self.page_name())).unwrap()
    }
}

fn page_path(name: &str) -> PathBuf {
    repository_root().join(format!("rules/{name}.md"))
}

fn listed_rules() -> Vec<Rule> {
    let rules = Vec::<Rule>::deserialize(&Project::new().json("rules", &[])["rules"]).unwrap();
    rules.into_iter().filter(|rule| !rule.opt_in).collect()
}

/// `PAGE=kops/max-price cargo test pages` runs only the pages with that prefix.
#[test]
fn every_example_does_what_its_page_says() {
    let (prefix, mut seen) = (std::env::var("PAGE").unwrap_or_default(), BTreeSet::new());
    let mut rules = listed_rules();
    rules.retain(|rule| rule.id.starts_with(&prefix) && seen.insert(rule.page_name()));
    let faults = in_parallel(&rules, faults_of_page);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_rule_is_built_with_its_own_page() {
    for rule in listed_rules() {
        let lines = format!("\n\n{}\n\nSeverity: {}", rule.summary, rule.severity);
        assert!(rule.page().contains(&lines), "{}: {lines}", rule.id);
    }
}

#[test]
fn every_page_belongs_to_one_rule() {
    let mut pages = Vec::new();
    for directory in fs::read_dir(repository_root().join("rules")).unwrap().map(Result::unwrap) {
        let dialect = directory.file_name().into_string().unwrap();
        let files = fs::read_dir(directory.path()).into_iter().flatten().filter(|_| dialect != "data");
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        pages.extend(names.filter_map(|name| Some(format!("{dialect}/{}", name.strip_suffix(".md")?))));
    }
    pages.sort();
    assert_eq!(pages, Vec::from_iter(listed_rules().iter().map(Rule::page_name).collect::<BTreeSet<_>>()));
}

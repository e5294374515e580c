//! Finds the values and the snippets that were written for a template, and how they combine.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::layers::{Layers, PLAIN_WORDS, combine, is_above, rank};
use super::nearby::{self, Directory, Names, Nearby};
use crate::dialect::{is_sample, name_words};
use crate::source::{SourceFile, paths};

/// How many directories above a template its values are looked for, and above values their template.
const UP: usize = 2;
const UP_FROM_VALUES: usize = 3;

/// Keys that the values of any tool may have.
const COMMON_KEYS: &[&str] =
    &["name", "clustername", "cluster", "region", "awsregion", "image", "version", "env", "environment", "labels"];
/// Keys that give away a chart's values, unless the template reads them.
const HELM_KEYS: &[&str] = &[
    "replicaCount",
    "nameOverride",
    "fullnameOverride",
    "serviceAccount",
    "podAnnotations",
    "nodeSelector",
    "tolerations",
    "resources",
    "ingress",
    "extraArgs",
    "autoDiscovery",
];
/// Words in the path of another tool's values.
const FOREIGN_WORDS: &[&str] = &["addon", "addons", "chart", "charts", "helm", "helmfile", "apps", "workflows"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static ACTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{.*?\}\}"));
/// The first key of `.a.b`, `$.a` or `$root.a`, and a key in quotes.
static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\.([A-Za-z0-9_]+)[A-Za-z0-9_.]*|"([A-Za-z0-9_-]+)""#));
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:include|template) +"([^"]+)""#));
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(index|get|hasKey) +(?:\.|\$\.?) +"([^"]+)""#));

/// The top-level keys that are read as in `index . "key" | default 1`, and never tested with `hasKey`.
pub fn defaulted_keys<'a>(texts: &[&'a str]) -> Vec<&'a str> {
    let (mut defaulted, mut tested) = (Vec::new(), HashSet::new());
    for action in texts.iter().flat_map(|&text| ACTION.find_iter(text)).map(|action| action.as_str()) {
        for (_, [function, key]) in LOOKUP.captures_iter(action).map(|lookup| lookup.extract()) {
            tested.extend((function == "hasKey").then_some(key));
            defaulted.extend(action.contains("default ").then_some(key));
        }
    }
    defaulted.retain(|key| !tested.contains(key));
    defaulted
}

/// What a template is rendered with in one environment.
#[derive(Clone)]
pub struct Found {
    /// The file that the environment is named after.
    pub own: PathBuf,
    /// The files under it. Later ones win.
    pub shared: Vec<PathBuf>,
    /// Files that may or may not be given with it.
    pub possible: Vec<PathBuf>,
    pub snippets: Vec<PathBuf>,
}

impl Found {
    pub fn values(&self) -> impl Iterator<Item = &PathBuf> {
        self.shared.iter().chain([&self.own])
    }

    pub fn reads(&self) -> impl Iterator<Item = &PathBuf> {
        self.values().chain(&self.snippets)
    }
}

/// The environments of each template that has any.
pub type Environments = BTreeMap<PathBuf, Vec<Found>>;

/// The directories of the templates that the paths asked for may feed from outside.
pub fn homes_near_roots(nearby: &Nearby) -> BTreeSet<PathBuf> {
    let snapshot = nearby.snapshot;
    let mut starts = Vec::new();
    for root in &snapshot.roots {
        let is_snippet = root.to_string_lossy().contains("snippet");
        let beside = |file: &SourceFile| root.parent().filter(|_| is_snippet || nearby::keys(file).is_some());
        let has_data = || nearby.tree(root).directories.iter().any(|directory| !directory.data.is_empty());
        starts.extend(match nearby.claimed(root) {
            Some(file) => beside(file),
            None if snapshot.revision.is_root(root) => None,
            None => match snapshot.context_file(root) {
                Some(file) => beside(&file),
                None => Some(&**root).filter(|_| is_snippet || has_data()),
            },
        });
    }
    let (mut homes, mut seen) = (BTreeSet::new(), HashSet::new());
    for part in crate::text::distinct(starts).into_iter().flat_map(|start| nearby.around(start, UP_FROM_VALUES)) {
        let unseen = part.directories.iter().filter(|directory| seen.insert(Rc::as_ptr(directory)));
        homes.extend(unseen.filter_map(|directory| Some(directory.templates.first()?.directory().to_owned())));
    }
    homes
}

/// The templates in one directory are rendered together, so a file is judged by what they read between them.
pub fn find(home: &Path, nearby: &Nearby) -> Environments {
    let own = nearby.directory(home);
    if own.templates.is_empty() {
        return Environments::new();
    }
    let parts = nearby.around(home, UP);
    let around: Vec<&Directory> =
        parts.iter().flat_map(|part| &part.directories).map(|directory| &**directory).collect();
    let mut readers: Vec<Reader> = own.templates.iter().map(|file| Reader::new(file, &around, nearby)).collect();
    let snippets: HashSet<PathBuf> = readers.iter().flat_map(|reader| reader.snippets.clone()).collect();
    readers.retain(|reader| reader.has_manifests && !snippets.contains(reader.path));
    let mut names = Names::new();
    names.extend(readers.iter().flat_map(|reader| reader.names.iter().cloned()));

    // A branch that has a template of its own keeps its values.
    let is_taken = |directory: &Rc<Directory>| directory.templates.iter().any(|file| !snippets.contains(&file.path));
    let free = parts.iter().filter(|part| !(part.is_branch && part.directories.iter().any(is_taken)));
    let data = free.flat_map(|part| &part.directories).flat_map(|directory| &directory.data);
    let mut files: Vec<_> =
        data.filter(|(path, keys)| !snippets.contains(path) && fits(path, keys, home, &names)).collect();
    // A file that only names its cluster counts when it goes over one that says more.
    let is_telling =
        |keys: &Names| keys.intersection(&names).any(|key| !COMMON_KEYS.contains(&&*crate::text::fold(key)));
    let telling = Layers::new(&Vec::from_iter(files.iter().copied().filter(|(_, keys)| is_telling(keys))), home);
    files.retain(|(path, keys)| {
        is_telling(keys) || keys.is_subset(&names) && (path.parent() == Some(home) || !telling.under(path).is_empty())
    });
    // Values that lie with another cluster's template, higher up, are that one's when this has its own.
    if files.iter().any(|(path, _)| path.starts_with(home) && rank(path) > 0) {
        let has_cluster = |above: &&Path| nearby.directory(above).templates.iter().any(|file| has_cluster(&file.text));
        if nearby.snapshot.ancestors(home).skip(1).take(UP).any(|above| has_cluster(&above)) {
            files.retain(|(path, _)| path.starts_with(home) || rank(path) < 2 && is_above(path, home));
        }
    }

    let mut all = Environments::new();
    for (found, keys) in combine(&files, home) {
        for reader in owners(&readers, &telling_words(&found.own, home), keys) {
            let found = Found { snippets: reader.snippets.clone(), ..found.clone() };
            all.entry(reader.path.to_owned()).or_default().push(found);
        }
    }
    all
}

/// The words in a path that may say which cluster it is for.
fn telling_words(path: &Path, home: &Path) -> Names {
    let parts = path.iter().skip(paths::shared_depth(path, home)).filter_map(|part| part.to_str());
    let mut words = Names::new();
    words.extend(parts.flat_map(name_words).filter(|word| !PLAIN_WORDS.contains(word)).map(str::to_owned));
    words
}

/// The templates that are rendered with a file of values. Of several templates of a Cluster, only one is: the one that
/// the file is named after, or else the one that reads most of it. A template of groups yields only to one that the
/// file is named after.
fn owners<'r>(readers: &'r [Reader], words: &Names, keys: &Names) -> Vec<&'r Reader<'r>> {
    let best = |has_cluster: bool| {
        let (mut best, mut most) = (Vec::new(), (0, 0));
        for reader in readers.iter().filter(|reader| reader.has_cluster == has_cluster) {
            let read = if has_cluster { keys.intersection(&reader.names).count() } else { 0 };
            let fit = (words.intersection(&reader.words).count(), read);
            if fit > most {
                (best, most) = (Vec::new(), fit);
            }
            best.extend((fit == most).then_some(reader));
        }
        best
    };
    let (mut owners, clusters) = (best(false), best(true));
    owners.extend(clusters.first().filter(|_| clusters.len() == 1));
    owners
}

/// A template, together with its snippets.
struct Reader<'a> {
    path: &'a Path,
    /// Those of its name.
    words: Names,
    snippets: Vec<PathBuf>,
    /// The keys that it may read from the top of its values.
    names: Names,
    has_manifests: bool,
    has_cluster: bool,
}

impl<'a> Reader<'a> {
    fn new(template: &'a SourceFile, around: &[&Directory], nearby: &Nearby) -> Self {
        let (words, snippets, names) = (telling_words(&template.path, template.directory()), Vec::new(), Names::new());
        let mut reader =
            Self { path: &template.path, words, snippets, names, has_manifests: false, has_cluster: false };
        let (mut texts, mut included) = (vec![template.text.clone()], Names::new());
        while let Some(text) = texts.pop() {
            reader.has_manifests |= super::manifest::mentions_kops(&text);
            reader.has_cluster |= has_cluster(&text);
            for action in ACTION.find_iter(&text).map(|action| action.as_str()) {
                let keys = KEY.captures_iter(action).filter_map(|key| key.get(1).or(key.get(2)));
                reader.names.extend(keys.map(|key| key.as_str().to_owned()));
                for name in INCLUDE.captures_iter(action).filter(|name| included.insert(name[1].to_owned())) {
                    let snippet = snippet(&name[1], around, nearby).filter(|file| file.path != template.path);
                    if let Some(file) = snippet.filter(|file| !reader.snippets.contains(&file.path)) {
                        texts.push(file.text);
                        reader.snippets.push(file.path);
                    }
                }
            }
        }
        reader
    }
}

fn has_cluster(text: &str) -> bool {
    text.lines().any(|line| line.trim_end() == "kind: Cluster")
}

/// The nearest file of this name, or else a file among the snippets that defines it.
fn snippet(name: &str, around: &[&Directory], nearby: &Nearby) -> Option<SourceFile> {
    let files = || around.iter().flat_map(|directory| &directory.files);
    let read = |path: &PathBuf| nearby.snapshot.context_file(path);
    let is_snippet = |path: &&PathBuf| path.iter().rev().take(3).any(|part| part.to_string_lossy().contains("snippet"));
    let definition = format!("define \"{name}\"");
    let named = files().filter(|path| path.file_name().is_some_and(|own| own == name)).find_map(read);
    named.or_else(|| files().filter(is_snippet).filter_map(read).find(|file| file.text.contains(&definition)))
}

/// The farther away a file is, the more of what it sets must be read.
fn fits(path: &Path, keys: &Names, home: &Path, names: &Names) -> bool {
    let shared_depth = paths::shared_depth(path, home);
    let own_parts: Vec<&str> = path.iter().skip(shared_depth).filter_map(|part| part.to_str()).collect();
    let words = || own_parts.iter().flat_map(|part| name_words(part));
    let is_foreign = words().any(|word| FOREIGN_WORDS.contains(&word))
        || keys.difference(names).any(|key| HELM_KEYS.contains(&key.as_str()));
    let percent_needed = match home.components().count() - shared_depth {
        0 | 1 if own_parts.len() == 1 && words().any(|word| word == "values") => 1,
        0 | 1 => 50,
        _ => 80,
    };
    !is_foreign && !is_sample(&own_parts) && 100 * keys.intersection(names).count() >= percent_needed * keys.len()
}

//! Finds the environments of one revision: the kustomizations that no other includes, and what Argo CD or Flux deploys.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::budget::MAX_DEPTH;
use super::files::{self, Files, INCLUDE_KEYS, Target};
use crate::manifest::gitops::{self, Tool};
use crate::parallel;
use crate::source::{FileId, SourceFile, Span, is_yaml};
use crate::syntax::{Field, Node};

const SAMPLES: [&str; 7] = ["example", "examples", "samples", "tests", "testdata", "fixtures", "ci"];
const SHARED: [&str; 4] = ["base", "bases", "common", "shared"];
/// What Argo CD or Flux may add to a build.
const ADDITIONS: [&str; 7] =
    ["patches", "components", "namePrefix", "nameSuffix", "postBuild", "patchesStrategicMerge", "patchesJson6902"];

/// One source of an Argo CD Application or a Flux Kustomization.
#[derive(Clone)]
pub struct Deployment {
    pub file: PathBuf,
    pub name: String,
    pub directory: PathBuf,
    pub path_span: Span,
    /// The map that holds its own patches and variables, if it has any.
    pub additions: Option<Node>,
    is_recursive: bool,
}

/// One environment, before it is built.
#[derive(Clone)]
pub struct Plan {
    pub directory: PathBuf,
    pub deployment: Option<Deployment>,
}

#[derive(Default)]
pub struct Discovery {
    pub plans: BTreeMap<String, Plan>,
    pub deployments: Vec<Deployment>,
    /// The directories of the kustomizations that another includes.
    pub included: HashSet<PathBuf>,
}

impl Deployment {
    /// What is applied: the directory's kustomization, or else its manifests.
    pub fn contents(&self, files: &Files) -> Vec<Target> {
        contents(&self.directory, if self.is_recursive { MAX_DEPTH } else { 0 }, files)
    }
}

impl Discovery {
    /// Takes out of `paths` the files that Argo CD or Flux applies as they stand.
    pub fn drop_bare(&self, paths: &mut HashSet<PathBuf>, files: &Files) {
        let mut is_recursive: HashMap<&Path, bool> = HashMap::new();
        for one in self.deployments.iter().filter(|one| one.additions.is_none()) {
            *is_recursive.entry(&one.directory).or_default() |= one.is_recursive;
        }
        paths.retain(|path| {
            let above = || path.ancestors().skip(1);
            let reaches = |(up, directory)| is_recursive.get(directory).is_some_and(|&recurses| recurses || up == 0);
            let up = above().enumerate().position(reaches);
            up.is_none_or(|up| above().take(1 + up).any(|directory| files.kustomization_in(directory).is_some()))
        });
    }
}

fn contents(directory: &Path, depth: usize, files: &Files) -> Vec<Target> {
    if let Some(file) = files.kustomization_in(directory) {
        return vec![Target::Kustomization(file)];
    }
    let mut targets = Vec::new();
    for entry in files.list(directory) {
        if entry.is_directory && depth > 0 {
            targets.extend(contents(&entry.path, depth - 1, files));
        } else if is_yaml(&entry.path) {
            targets.extend(files.read(&entry.path).map(Target::File));
        }
    }
    targets
}

pub fn is_clue(file: &SourceFile) -> bool {
    files::is_kustomization(&file.path) || gitops::is_mentioned(&file.text)
}

/// The kustomizations and deployers that were asked for, and the YAML files of the rest of the repository, where their
/// overlays may be. `above` are the directories at and above the paths asked for.
fn candidates(files: &Files, above: &[&Path]) -> BTreeSet<PathBuf> {
    let (snapshot, mut found) = (files.snapshot, BTreeSet::new());
    let sources = files.sources;
    let asked = parallel::filter_map(&snapshot.files, |&file| Some(&sources[file]).filter(|file| is_clue(file)));
    found.extend(asked.iter().map(|file| file.path.clone()).filter(|path| path.starts_with(files.boundary)));
    // A kustomization among the paths asked for has been found by now.
    let is_near = || above.iter().any(|it| !snapshot.covers(it) && files.kustomization_in(it).is_some());
    if !found.iter().any(|path| files::is_kustomization(path)) && !is_near() {
        return found;
    }
    let outside = snapshot.search(&[files.boundary], &|directory| !snapshot.covers(directory));
    found.extend(outside.into_iter().filter(|path| is_yaml(path) || files::is_kustomization(path)));
    found
}

/// A sample that is named as the path to check is taken for real.
fn is_sample(path: &Path, roots: &HashSet<&Path>, boundary: &Path) -> bool {
    let mut inside = path.ancestors().take_while(|&above| above != boundary && !roots.contains(above));
    inside.any(|above| SAMPLES.iter().any(|sample| above.ends_with(sample)))
}

/// A component, or a base that only lists its files for overlays that are kept elsewhere.
fn is_part(file: FileId, files: &Files) -> bool {
    let Some(root) = files.root(file) else { return false };
    let only_lists =
        root.entries().iter().all(|it| ["apiVersion", "kind"].contains(&&*it.key) || INCLUDE_KEYS.contains(&&*it.key));
    Field::new(&root).child("kind").str() == Some("Component")
        || only_lists && SHARED.iter().any(|name| files.sources[file].directory().ends_with(name))
}

fn deployments(file: FileId, files: &Files) -> Vec<Deployment> {
    let source = &files.sources[file];
    let mut found = Vec::new();
    for deployer in gitops::read(file, files.sources).iter().filter(|deployer| deployer.tool != Tool::HelmRelease) {
        for field in deployer.sources() {
            let places = deployer.path(field).map(|path| gitops::places(path, source.directory(), files.snapshot));
            let exists = |path: &PathBuf| files.kustomization_in(path).is_some() || !files.list(path).is_empty();
            let Some(directory) = places.into_iter().flatten().find(exists) else { continue };
            let is_flux = deployer.tool == Tool::Kustomization;
            let additions = if is_flux { field } else { field.child("kustomize") };
            found.push(Deployment {
                file: source.path.clone(),
                name: deployer.name().str().unwrap_or_default().to_owned(),
                directory,
                path_span: field.child("path").span(),
                additions: additions
                    .node()
                    .filter(|_| ADDITIONS.iter().any(|key| !additions.child(key).is_blank()))
                    .cloned(),
                is_recursive: is_flux || field.get("directory.recurse").bool() == Some(true),
            });
        }
    }
    found
}

pub fn discover(files: &Files, above: &[&Path]) -> Discovery {
    let (sources, mut paths) = (files.sources, candidates(files, above));
    if paths.is_empty() {
        return Discovery::default();
    }
    let roots = files.snapshot.roots.iter().map(PathBuf::as_path).collect();
    paths.retain(|path| !is_sample(path, &roots, files.boundary));
    let all: Vec<FileId> =
        paths.iter().filter(|path| files::is_kustomization(path)).filter_map(|path| files.read(path)).collect();
    let directory = |file: FileId| sources[file].directory().to_owned();
    let inner = |file: FileId| {
        files
            .includes(file)
            .into_iter()
            .filter_map(|it| if let Target::Kustomization(file) = it { Some(file) } else { None })
    };
    let included: HashSet<PathBuf> = all.iter().flat_map(|&file| inner(file)).map(directory).collect();

    // Those that include each other have no top, so the first that is still out of reach stands for one.
    let (tops, others): (Vec<_>, Vec<_>) = all.iter().partition(|&&file| !included.contains(&directory(file)));
    let (mut plans, mut reached) = (BTreeMap::new(), HashSet::new());
    for top in tops.into_iter().chain(others) {
        if !reached.contains(&top) && !is_part(top, files) {
            plans.insert(sources.display(&directory(top)), Plan { directory: directory(top), deployment: None });
        }
        let mut waiting = vec![top];
        while let Some(file) = waiting.pop() {
            waiting.extend(reached.insert(file).then(|| inner(file)).into_iter().flatten());
        }
    }

    let matters = all.iter().any(|&file| files.reach(file).bears)
        || files.snapshot.files.iter().any(|&file| files::holds_objects(&sources[file].text));
    let deployers = paths
        .iter()
        .filter(|path| matters && is_yaml(path))
        .filter_map(|path| files.read_if(path, gitops::is_mentioned));
    let deployments: Vec<_> = deployers.flat_map(|file| deployments(file, files)).collect();
    let mut by_directory: BTreeMap<&Path, Vec<&Deployment>> = BTreeMap::new();
    deployments.iter().for_each(|one| by_directory.entry(&one.directory).or_default().push(one));
    let mut with_additions: HashMap<&Path, usize> = HashMap::new();
    deployments
        .iter()
        .filter(|it| it.additions.is_some())
        .for_each(|it| *with_additions.entry(&it.file).or_default() += 1);
    for (&directory, group) in &by_directory {
        let plan =
            |deployment: Option<&Deployment>| Plan { directory: directory.to_owned(), deployment: deployment.cloned() };
        let own_name = sources.display(directory);
        plans.remove(&own_name);
        for &one in group {
            let shares_file = with_additions.get(&*one.file) > Some(&1);
            match &one.additions {
                None if files.kustomization_in(directory).is_none() => None,
                None => plans.insert(own_name.clone(), plan(None)),
                Some(_) if group.len() == 1 => plans.insert(own_name.clone(), plan(Some(one))),
                Some(_) if shares_file => {
                    plans.insert(format!("{}#{}", sources.display(&one.file), one.name), plan(Some(one)))
                }
                Some(_) => plans.insert(sources.display(&one.file), plan(Some(one))),
            };
        }
    }
    // A kustomization below a directory that is deployed with additions is a part of that environment.
    let whole =
        deployments.iter().filter(|one| one.additions.is_some() && files.kustomization_in(&one.directory).is_none());
    for target in whole.flat_map(|one| one.contents(files)) {
        let Target::Kustomization(file) = target else { continue };
        if !by_directory.contains_key(sources[file].directory()) {
            plans.remove(&sources.display(&directory(file)));
        }
    }
    Discovery { plans, deployments, included }
}

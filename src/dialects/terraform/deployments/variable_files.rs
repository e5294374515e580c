//! Finds the files of variables that Terraform loads only with `-var-file`, and the root module that each is for.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Setup;
use crate::config::TerraformVariable;
use crate::dialect::{Input, is_sample, name_words};
use crate::dialects::terraform::files::{self, Files};
use crate::source::paths;

/// The names of a file that every environment reads, alone or before a word such as `vars`.
const SHARED_NAMES: &[&str] = &["shared", "global", "globals", "default", "defaults", "base", "all"];
/// These start such a name, whatever follows.
const SHARED_STARTS: &[&str] = &["common", "secret", "secrets"];
const FILLERS: &[&str] = &["vars", "variables", "values", "config", "tfvars", "json", "auto"];
const SHARED_DIRECTORIES: &[&str] = &["common", "shared", "global"];

/// How far a search for context climbs above a path that was asked for, and how far it descends from there.
const UP: usize = 2;
const DOWN: usize = 4;
const MOST_DIRECTORIES: usize = 2000;

type Names = HashSet<String>;

/// The directories where a root's variables or a file's root may lie, around the paths asked for that hold Terraform.
pub fn neighbourhood(files: &Files, input: &Input) -> Vec<PathBuf> {
    let asked_files: HashSet<&Path> = files.asked_for().collect();
    let holders: HashSet<&Path> = files.directories().flat_map(Path::ancestors).collect();
    let top = |asked: &PathBuf| {
        let directory = if asked_files.contains(&**asked) { asked.parent()? } else { *holders.get(&**asked)? };
        let boundary = files.boundary(directory);
        directory.ancestors().take(UP + 1).take_while(|above| above.starts_with(&boundary)).last().map(Path::to_owned)
    };
    let (mut level, mut found) = (BTreeSet::new(), BTreeSet::new());
    level.extend(input.current.roots.iter().filter_map(top));
    for depth in 0..=DOWN {
        for directory in std::mem::take(&mut level) {
            let is_new =
                found.len() < MOST_DIRECTORIES && !input.current.covers(&directory) && found.insert(directory.clone());
            if is_new && depth < DOWN {
                level.extend(files.subdirectories(&directory));
            }
        }
    }
    Vec::from_iter(found)
}

/// The files of variables of each root.
pub struct Owners(HashMap<PathBuf, Vec<PathBuf>>);

/// What is read of a module, and only once a file may be for it.
#[derive(Default)]
struct Module {
    declared: OnceCell<Names>,
    makes_something: OnceCell<bool>,
}

impl Owners {
    pub fn new(roots: &[&PathBuf], nearby: &[&Path], files: &Files) -> Self {
        let mut owned: HashMap<PathBuf, Vec<PathBuf>> = roots.iter().map(|&root| (root.clone(), Vec::new())).collect();
        let (mut directories, mut modules, mut candidates) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
        directories.extend(files.directories().chain(nearby.iter().copied()).filter(|_| !roots.is_empty()));
        for directory in directories {
            let mut tracked = files.tracked(directory);
            let is_module = tracked.iter().any(|path| files::is_configuration(path));
            modules.extend(is_module.then(|| (directory, Module::default())));
            tracked.retain(|path| files::is_values(path) && !(is_module && files::is_automatic_values(path)));
            candidates.extend(tracked);
        }
        for path in candidates {
            let enclosing = path.ancestors().find(|above| {
                modules.get(above).is_some_and(|it| *it.makes_something.get_or_init(|| makes_something(above, files)))
            });
            let top = enclosing.unwrap_or(Path::new(""));
            let rivals = || modules.range(top..).take_while(|(directory, _)| directory.starts_with(top));
            let keys = OnceCell::new();
            let fit = |(&directory, module): (&&Path, &Module)| {
                let declared = module.declared.get_or_init(|| declared_in(directory, files));
                Fit::of(&path, keys.get_or_init(|| keys_of(&path, files)), directory, declared, enclosing)
            };
            // Only if one of ours fits is it worth reading the other modules.
            if !rivals().any(|rival| owned.contains_key(*rival.0) && fit(rival).is_some()) {
                continue;
            }
            let fits: Vec<(&Path, Fit)> = rivals().filter_map(|rival| Some((*rival.0, fit(rival)?))).collect();
            let best = fits.iter().map(|(_, fit)| fit).max();
            for (module, _) in fits.iter().filter(|(_, fit)| Some(fit) == best || is_shared(&path)) {
                owned.get_mut(*module).into_iter().for_each(|own| own.push(path.clone()));
            }
        }
        Self(owned)
    }

    pub fn files_of(&self, root: &Path) -> &[PathBuf] {
        self.0.get(root).map_or(&[], Vec::as_slice)
    }
}

/// How well a file suits a module. The greatest is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_named_after: bool,
    variables_set: usize,
    shared_depth: usize,
}

impl Fit {
    fn of(path: &Path, keys: &Names, module: &Path, declared: &Names, enclosing: Option<&Path>) -> Option<Self> {
        let (variables_set, shared_depth) = (keys.intersection(declared).count(), paths::shared_depth(path, module));
        let own_parts: Vec<&str> = path.iter().skip(shared_depth).filter_map(|part| part.to_str()).collect();
        let name = module.file_name().and_then(|name| name.to_str()).filter(|_| !path.starts_with(module));
        let is_named_after = own_parts.iter().any(|part| part.split('.').next() == name);
        // The farther away a file is, the more of what it sets must be the module's.
        let is_near = module.components().count() - shared_depth <= UP;
        let percent_needed = match (enclosing == Some(module) || is_shared(path) && is_near, is_named_after || is_near)
        {
            (true, _) => 0,
            (false, true) => 50,
            (false, false) => 80,
        };
        let fits = variables_set > 0 && 100 * variables_set >= percent_needed * keys.len()
            || keys.is_empty() && path.starts_with(module);
        (fits && !is_sample(&own_parts)).then_some(Self { is_named_after, variables_set, shared_depth })
    }
}

struct Values<'a> {
    path: &'a PathBuf,
    keys: Names,
}

/// An environment for each of a root's `own` files, over those that all share.
pub fn setups(plain: &Setup, own: &[PathBuf], files: &Files) -> Vec<Setup> {
    let own = own.iter().map(|path| Values { path, keys: keys_of(path, files) });
    let (mut shared, mut single): (Vec<_>, Vec<_>) = own.partition(|file| is_shared(file.path));
    shared.sort_by_key(|file| file.path.components().count());
    let is_over = |layer: &Path, path: &Path| {
        let directory = layer.parent().unwrap_or(layer);
        path.starts_with(directory)
            || SHARED_DIRECTORIES.iter().any(|name| directory.ends_with(name))
            || directory == plain.directory
    };
    // A shared file that no environment needs is one itself, as `default.tfvars` may be beside `prod.tfvars`.
    let is_needed =
        |layer: &Values| single.iter().any(|file| is_over(layer.path, file.path) && !layer.keys.is_subset(&file.keys));
    let (shared, mut unneeded): (Vec<_>, Vec<_>) = shared.into_iter().partition(is_needed);
    unneeded.retain(|file| {
        single.iter().any(|other| is_over(file.path, other.path))
            || !shared.iter().any(|layer| serves_other_roots(file.path, layer.path, files))
    });
    single.extend(unneeded);
    // Files that set the same variables are alternatives. Those that set none in common may be given together.
    let is_everywhere = |key: &String| single.iter().all(|file| file.keys.contains(key));
    let are_alternatives = single.first().is_some_and(|first| first.keys.iter().any(is_everywhere));
    let setup = |Values { path, keys }: &Values| {
        let layers = shared.iter().map(|layer| layer.path).filter(|layer| is_over(layer, path));
        let others = if are_alternatives || keys.is_empty() { &[] } else { &single[..] };
        Setup {
            environment: Some(files.sources.display(path)),
            variables: layers.chain([*path]).cloned().map(TerraformVariable::File).collect(),
            possible_files: others.iter().filter(|it| it.keys.is_disjoint(keys)).map(|it| it.path.clone()).collect(),
            ..plain.clone()
        }
    };
    single.iter().map(setup).collect()
}

/// Whether `path`, such as `test/common.tfvars`, is the counterpart of the `layer` `prod/common.tfvars` in a directory
/// where only other roots have files of their own.
fn serves_other_roots(path: &Path, layer: &Path, files: &Files) -> bool {
    let is_counterpart = path.file_name() == layer.file_name() && path.ancestors().nth(2) == layer.ancestors().nth(2);
    let beside = || files.tracked(path.parent().unwrap_or(path));
    is_counterpart && beside().iter().any(|other| files::is_values(other) && !is_shared(other))
}

fn is_shared(path: &Path) -> bool {
    let mut names = path.iter().rev().filter_map(|name| name.to_str());
    let mut own = name_words(names.next().unwrap_or_default());
    let first = own.next().unwrap_or_default();
    SHARED_STARTS.contains(&first)
        || SHARED_NAMES.contains(&first) && own.all(|word| FILLERS.contains(&word))
        || names.next().is_some_and(|directory| SHARED_DIRECTORIES.contains(&directory))
}

/// The variables that a file sets. One that does not parse is read by its lines, so that its fault is reported.
fn keys_of(path: &Path, files: &Files) -> Names {
    let Some(file) = files.read(path) else { return Names::new() };
    match files.parse(file) {
        Ok(body) => body.attributes.iter().map(|attribute| attribute.name.to_string()).collect(),
        Err(_) => {
            let top_level = files.sources[file].text.lines().filter(|line| line.starts_with(char::is_alphabetic));
            top_level.filter_map(|line| Some(line.split_once('=')?.0.trim().to_owned())).collect()
        }
    }
}

/// A directory may hold only declarations, which the modules beside it link to.
fn makes_something(directory: &Path, files: &Files) -> bool {
    files.tracked_configuration(directory).any(|file| {
        ["resource \"", "module \"", "\"resource\":", "\"module\":"]
            .iter()
            .any(|sign| files.sources[file].text.contains(sign))
    })
}

fn declared_in(module: &Path, files: &Files) -> Names {
    let bodies = files
        .tracked_configuration(module)
        .filter(|&file| files.sources[file].text.contains("variable"))
        .filter_map(|file| files.parse(file).ok());
    bodies
        .flat_map(|body| {
            body.blocks_of("variable").filter_map(|block| Some(block.labels.first()?.to_string())).collect::<Vec<_>>()
        })
        .collect()
}

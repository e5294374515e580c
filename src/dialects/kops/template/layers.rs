//! Which files of values are laid under which, as their names and places say.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::discovery::Found;
use super::nearby::Names;
use crate::dialect::name_words;
use crate::source::paths;

/// Words in a file's name that do not say which cluster it is for.
pub const PLAIN_WORDS: &[&str] =
    &["values", "vars", "kops", "cluster", "template", "tmpl", "tpl", "gotmpl", "yaml", "yml", "json"];
/// Words in the name of a file that every environment reads.
const SHARED_WORDS: &[&str] =
    &["common", "shared", "global", "globals", "default", "defaults", "base", "all", "secret", "secrets"];

fn is_shared_name(word: &str) -> bool {
    SHARED_WORDS.contains(&word)
}

/// In one directory, `common.yaml` goes under `values.yaml`, and that under `prod.yaml`.
pub fn rank(path: &Path) -> u8 {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut own = name_words(&name).filter(|word| !PLAIN_WORDS.contains(word));
    match own.next() {
        Some(word) if is_shared_name(word) && own.all(is_shared_name) => 0,
        None => 1,
        Some(_) => 2,
    }
}

pub fn is_above(file: &Path, path: &Path) -> bool {
    file.parent().is_some_and(|directory| path.starts_with(directory))
}

/// The files of a template in `home` that may lie under others.
pub struct Layers<'a> {
    home: &'a Path,
    /// By the highest directory that they reach, with their positions among all files.
    by_reach: HashMap<&'a Path, Vec<(usize, &'a Path)>>,
}

impl<'a> Layers<'a> {
    pub fn new(files: &[&'a (PathBuf, Names)], home: &'a Path) -> Self {
        let mut layers = Self { home, by_reach: HashMap::new() };
        for (at, (path, _)) in files.iter().enumerate() {
            let up = if layers.is_common(path) { Some(2) } else { (rank(path) < 2).then_some(1) };
            if let Some(reach) = up.and_then(|up| path.ancestors().nth(up)) {
                layers.by_reach.entry(reach).or_default().push((at, path));
            }
        }
        layers
    }

    /// Those that the environment of `path` shares, in the order in which they apply.
    pub fn under(&self, path: &Path) -> Vec<(usize, &'a Path)> {
        let reaches = path.ancestors().chain(Some(self.home).filter(|home| !path.starts_with(home)));
        let near = reaches.filter_map(|reach| self.by_reach.get(reach)).flatten().copied();
        let mut layers = Vec::from_iter(near.filter(|(_, layer)| self.is_under(layer, path)));
        layers.sort_unstable_by_key(|&(at, layer)| (paths::shared_depth(layer, path), rank(layer), at));
        layers
    }

    /// Whether the file is in a directory such as `common`, beside those of the environments.
    fn is_common(&self, path: &Path) -> bool {
        let name = path.parent().and_then(|directory| directory.file_name()?.to_str());
        name.is_some_and(is_shared_name) && !is_above(path, self.home)
    }

    fn is_under(&self, layer: &Path, path: &Path) -> bool {
        let Some(directory) = layer.parent().filter(|_| path.parent() != layer.parent()) else {
            return rank(layer) < rank(path);
        };
        let is_apart = !self.is_common(path) && !is_above(path, layer);
        rank(layer) < 2 && (is_above(layer, path) || directory == self.home && is_apart)
            || self.is_common(layer) && is_apart && is_above(directory, path)
    }
}

/// An environment for each file that lies under no other, with that file's keys.
pub fn combine<'a>(files: &[&'a (PathBuf, Names)], home: &Path) -> Vec<(Found, &'a Names)> {
    let layers = Layers::new(files, home);
    let stacks = Vec::from_iter(files.iter().map(|(path, _)| layers.under(path)));
    let mut is_top = vec![true; files.len()];
    stacks.iter().flatten().for_each(|&(at, _)| is_top[at] = false);
    let tops = || (0..files.len()).filter(|&at| is_top[at]).map(|at| (files[at], &stacks[at]));

    // Files that set the same keys are alternatives. Those that set none in common may be given together.
    let mut neighbours: HashMap<&Path, BTreeMap<&Names, Vec<&PathBuf>>> = HashMap::new();
    let directory = |path: &'a Path| path.parent().unwrap_or(path);
    tops().for_each(|((path, keys), _)| {
        neighbours.entry(directory(path)).or_default().entry(keys).or_default().push(path)
    });
    let mut environments = Vec::new();
    for ((own, keys), stack) in tops() {
        let apart = neighbours.get(directory(own)).into_iter().flatten().filter(|(other, _)| other.is_disjoint(keys));
        let found = Found {
            own: own.clone(),
            shared: stack.iter().map(|(_, layer)| layer.to_path_buf()).collect(),
            possible: apart.flat_map(|(_, paths)| paths).map(|&path| path.clone()).collect(),
            snippets: Vec::new(),
        };
        environments.push((found, keys));
    }
    environments
}

//! The config's `overrides`, arranged so that a path is matched only against those that could apply to it.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::Path;

use ignore::gitignore::Gitignore;

use super::Settings;
use crate::source::paths;

#[derive(Clone, Default)]
pub struct Overrides {
    /// In the order written.
    pub settings: Vec<Settings>,
    /// The `select` entries of them all.
    pub selected: BTreeSet<String>,
    patterns: Vec<Gitignore>,
    /// The overrides that can match only a path with a file or directory of this name.
    by_name: HashMap<OsString, Vec<usize>>,
    others: Vec<usize>,
}

impl Overrides {
    /// `written` are the lines that `patterns` was built from.
    pub fn push(&mut self, written: &[&str], patterns: Gitignore, settings: Settings) {
        let position = self.settings.len();
        for pattern in written.iter().filter(|pattern| !pattern.starts_with('!')) {
            let is_literal = |part: &&str| !matches!(*part, "" | ".") && !part.contains(['*', '?', ' ']);
            let parts = pattern.split('/').take_while(|part| !part.contains(['[', '{', '\\'])).filter(is_literal);
            // The name that the fewest others share narrows the search most.
            let sharers = |name: &&str| self.by_name.get(std::ffi::OsStr::new(name)).map_or(0, Vec::len);
            match parts.min_by_key(sharers) {
                Some(name) => self.by_name.entry(name.into()).or_default().push(position),
                None => self.others.push(position),
            }
        }
        self.selected.extend(settings.select.iter().flatten().cloned());
        self.patterns.push(patterns);
        self.settings.push(settings);
    }

    /// In the order written.
    pub fn matching(&self, path: &Path) -> Vec<&Settings> {
        if self.settings.is_empty() {
            return Vec::new();
        }
        let mut positions = self.others.clone();
        positions.extend(path.iter().filter_map(|name| self.by_name.get(name)).flatten());
        positions.sort_unstable();
        positions.dedup();
        positions.retain(|&position| paths::matches(&self.patterns[position], path, false));
        positions.into_iter().map(|position| &self.settings[position]).collect()
    }
}

#[test]
fn the_index_finds_what_trying_every_pattern_would() {
    let written = ["a/b/**", "b", "/a/*.yaml", "*.yml", "{a/b,c}/d.yaml", "[ab]/c/", "a/**/d.yaml", "a/b ", "a\\ b/"];
    let mut overrides = Overrides::default();
    for pattern in written {
        let patterns = ignore::gitignore::GitignoreBuilder::new("/top").add_line(None, pattern).unwrap().build();
        overrides.push(&[pattern], patterns.unwrap(), Settings::default());
    }
    for path in ["a/b/d.yaml", "c/d.yaml", "b/c/e.yml", "a/e.yaml", "a b/e", "e"].map(|it| Path::new("/top").join(it)) {
        let expected = overrides.patterns.iter().filter(|patterns| paths::matches(patterns, &path, false)).count();
        assert_eq!(overrides.matching(&path).len(), expected, "{path:?}");
    }
}

//! Sorts the files around a template into other templates, files of values and the rest. Each is read once.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::source::paths::has_extension;
use crate::source::{Snapshot, SourceFile, Sources};

/// How far one search descends, and how many files it looks at before it stops descending.
const DOWN: usize = 3;
const MOST_FILES: usize = 2000;

const DATA_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];
const TEMPLATE_ENDINGS: [&str; 6] = ["tmpl", "tpl", "gotmpl", "template", "gotpl", "in"];

pub type Names = BTreeSet<String>;

#[derive(Default)]
pub struct Directory {
    pub files: Vec<PathBuf>,
    pub templates: Vec<SourceFile>,
    /// The files that may hold values, with their top-level keys.
    pub data: Vec<(PathBuf, Names)>,
    /// Each directory in it, with its tree once a search has needed that.
    below: Vec<(PathBuf, OnceCell<Rc<Part>>)>,
}

/// A directory on the way up from a template, alone; or the tree that branches off from one, highest first.
pub struct Part {
    pub directories: Vec<Rc<Directory>>,
    pub is_branch: bool,
    /// Of files and directories.
    size: usize,
}

pub struct Nearby<'a> {
    pub snapshot: &'a Snapshot<'a>,
    sources: &'a Sources,
    directories: RefCell<HashMap<PathBuf, Rc<Directory>>>,
}

impl<'a> Nearby<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, sources: &'a Sources) -> Self {
        Self { snapshot, sources, directories: RefCell::default() }
    }

    /// The file, if the run has read it already.
    pub fn claimed(&self, path: &Path) -> Option<&'a SourceFile> {
        self.snapshot.claimed(path, self.sources).map(|file| &self.sources[file])
    }

    pub fn directory(&self, path: &Path) -> Rc<Directory> {
        self.directories.borrow_mut().entry(path.to_owned()).or_insert_with(|| Rc::new(self.read(path))).clone()
    }

    /// `top` and the directories below it.
    pub fn tree(&self, top: &Path) -> Part {
        let (mut found, mut level, mut size) = (Vec::new(), vec![top.to_owned()], 0);
        for _ in 0..DOWN {
            let start = found.len();
            for path in level {
                if size < MOST_FILES {
                    let directory = self.directory(&path);
                    size += 1 + directory.files.len();
                    found.push(directory);
                }
            }
            level =
                found[start..].iter().flat_map(|directory| &directory.below).map(|(path, _)| path.clone()).collect();
        }
        Part { directories: found, is_branch: true, size }
    }

    /// `home` and the `up` directories above it, and the trees that branch off them. The nearest come first.
    pub fn around(&self, home: &Path, up: usize) -> Vec<Rc<Part>> {
        let (mut parts, mut size, mut previous) = (Vec::new(), 0, home);
        for above in self.snapshot.ancestors(home).take(1 + up).take_while(|above| self.may_search(above)) {
            let directory = self.directory(above);
            parts.push(Rc::new(Part { directories: vec![directory.clone()], is_branch: false, size: 0 }));
            for (branch, tree) in
                directory.below.iter().filter(|(branch, _)| branch.as_os_str() != previous.as_os_str())
            {
                if size >= MOST_FILES {
                    break;
                }
                let tree = tree.get_or_init(|| Rc::new(self.tree(branch)));
                size += tree.size;
                parts.push(tree.clone());
            }
            previous = above;
        }
        parts
    }

    /// Outside a repository nothing marks the project's top, so a search ends just above where the user pointed.
    fn may_search(&self, directory: &Path) -> bool {
        let mut starts = self.snapshot.roots.iter().map(PathBuf::as_path).chain([self.sources.working_directory()]);
        directory.ancestors().any(|above| self.snapshot.revision.is_root(above))
            || starts.any(|start| directory.starts_with(start.parent().unwrap_or(start)))
    }

    fn read(&self, path: &Path) -> Directory {
        let entries = self.snapshot.revision.list(path);
        let mut directory = Directory::default();
        // What a chart holds is Helm's.
        let is_foreign = entries.iter().any(|entry| entry.path.ends_with("Chart.yaml"));
        for entry in entries.into_iter().filter(|_| !is_foreign) {
            match entry.is_directory {
                true => directory.below.push((entry.path, OnceCell::new())),
                false => directory.files.push(entry.path),
            }
        }
        for path in directory.files.iter().filter(|path| is_data(path) || has_extension(path, &TEMPLATE_ENDINGS)) {
            let claimed = self.claimed(path);
            let other = claimed.is_none().then(|| self.snapshot.context_file(path)).flatten();
            let Some(file) = claimed.or(other.as_ref()) else { continue };
            if super::is_candidate(&file.text) && !file.text.contains(".Values") {
                directory.templates.push(SourceFile::new(path.clone(), file.text.clone().into()));
            } else {
                directory.data.extend(keys(file).map(|keys| (path.clone(), keys)));
            }
        }
        directory
    }
}

fn is_data(path: &Path) -> bool {
    // A tool's settings, such as `.iglint.yaml`, are no values.
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    has_extension(path, &DATA_ENDINGS) && !is_hidden
}

/// The top-level keys of what may be a file of values. YAML is read by its lines, so that a fault does not hide it.
pub fn keys(file: &SourceFile) -> Option<Names> {
    if !is_data(&file.path) || file.text.contains("apiVersion") && file.text.contains("\nkind:") {
        return None;
    }
    let mut keys = Names::new();
    match serde_json::from_str::<HashMap<String, serde::de::IgnoredAny>>(&file.text) {
        Ok(map) => keys.extend(map.into_keys()),
        Err(_) => {
            let top_level = file.text.lines().filter(|line| line.starts_with(|c: char| c.is_alphabetic() || c == '"'));
            keys.extend(top_level.filter_map(|line| Some(line.split_once(':')?.0.trim_matches(['"', ' ']).to_owned())));
        }
    }
    (!keys.is_empty() && !keys.contains("apiVersion")).then_some(keys)
}

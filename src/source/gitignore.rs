//! The patterns by which git ignores files: each `.gitignore`, the repository's `info/exclude`, and the user's own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::reading::read_regular;

static USER_EXCLUDES: LazyLock<Option<PathBuf>> = LazyLock::new(gitconfig_excludes_path);

/// The patterns in force in one directory, the nearest first.
#[derive(Clone, Default)]
pub struct Patterns(Option<Arc<(Gitignore, Patterns)>>);

impl Patterns {
    pub fn ignore(&self, path: &Path, is_directory: bool) -> bool {
        let Some((own, outer)) = self.0.as_deref() else { return false };
        let found = own.matched(path, is_directory);
        if found.is_none() { outer.ignore(path, is_directory) } else { found.is_ignore() }
    }

    /// Those in force one level down, in `directory`. `has` says whether it holds an entry of some name.
    pub fn enter(&self, directory: &Path, has: &dyn Fn(&str) -> bool) -> Self {
        let outer = match has(".git") {
            // A `.gitignore` above a repository does not apply inside it.
            true => {
                Self::of_user(directory).with_file(&shared_git_directory(directory).join("info/exclude"), directory)
            }
            false => self.clone(),
        };
        if has(".gitignore") { outer.with_file(&directory.join(".gitignore"), directory) } else { outer }
    }

    fn of_user(top: &Path) -> Self {
        USER_EXCLUDES.iter().fold(Self::default(), |none, file| none.with_file(file, top))
    }

    /// A FIFO is passed over, since opening it would block.
    fn with_file(self, file: &Path, directory: &Path) -> Self {
        if !file.is_file() {
            return self;
        }
        let mut builder = GitignoreBuilder::new(directory);
        // As in git, a malformed line matches nothing.
        drop(builder.add(file));
        match builder.build() {
            Ok(own) if !own.is_empty() => Self(Some(Arc::new((own, self)))),
            _ => self,
        }
    }
}

/// In a linked work tree or a submodule, `.git` is a file that says where the repository is kept.
fn shared_git_directory(top: &Path) -> PathBuf {
    let follow = |from: PathBuf, pointer: &Path| {
        let text = String::from_utf8(read_regular(pointer).ok()??).ok()?;
        Some(from.join(text.trim().trim_start_matches("gitdir: ")))
    };
    let own = follow(top.to_owned(), &top.join(".git")).unwrap_or_else(|| top.join(".git"));
    follow(own.clone(), &own.join("commondir")).unwrap_or(own)
}

/// The patterns of each directory asked about, so that every file of them is read once.
#[derive(Clone, Default)]
pub struct Gitignores(Arc<Mutex<HashMap<PathBuf, Patterns>>>);

impl Gitignores {
    pub fn of(&self, directory: &Path) -> Patterns {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(patterns) = known().get(directory) {
            return patterns.clone();
        }
        let is_top = directory.join(".git").exists();
        let outer = match directory.parent() {
            Some(parent) if !is_top => self.of(parent),
            _ => Patterns::default(),
        };
        let patterns = outer.enter(directory, &|name| name != ".git" || is_top);
        known().insert(directory.to_owned(), patterns.clone());
        patterns
    }
}

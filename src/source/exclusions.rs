//! What a walk passes over.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;

use super::paths;

const SKIPPED_DIRECTORIES: &[&str] = &[".git", ".terraform", ".terragrunt-cache", "node_modules"];

/// Prose, binary formats, and languages in which nobody defines node groups.
const SKIPPED_ENDINGS: &[&str] = &[
    "a", "adoc", "bats", "bin", "c", "class", "css", "diff", "dll", "exe", "gif", "groovy", "gz", "h", "html", "ico",
    "ipynb", "jar", "jpeg", "jpg", "jsonl", "log", "markdown", "md", "mdx", "mp4", "o", "orig", "patch", "pdf", "png",
    "ps1", "pyc", "rb", "rej", "rlib", "rs", "rst", "snap", "so", "svg", "swp", "tar", "tfstate", "tgz", "tsx", "webp",
    "woff", "woff2", "xml", "zip", "zsh",
];

/// A program may define node groups, but a manifest quoted in one is not a manifest.
const PROGRAM_ENDINGS: &[&str] = &["bash", "cs", "go", "java", "js", "jsonnet", "libsonnet", "mjs", "py", "sh", "ts"];

/// Where other people's programs, and built ones, are kept.
const LIBRARY_DIRECTORIES: &[&str] = &["cdk.out", "dist", "site-packages", "third_party", "vendor"];
const GENERATED_ENDINGS: &[&str] = &[".bundle.js", ".d.ts", ".min.js", ".min.mjs", ".pb.go"];

pub fn is_program(path: &Path) -> bool {
    paths::has_extension(path, PROGRAM_ENDINGS)
}

pub fn is_yaml(path: &Path) -> bool {
    paths::has_extension(path, &["yaml", "yml"])
}

fn is_one_of(part: Option<&OsStr>, names: &[&str]) -> bool {
    part.and_then(OsStr::to_str).is_some_and(|part| names.contains(&part))
}

#[derive(Clone, Default)]
pub struct Exclusions {
    /// From the config.
    pub patterns: Option<Gitignore>,
    /// From `--exclude`.
    pub named: Vec<PathBuf>,
    /// The directory that holds the other revision.
    pub hidden: Option<PathBuf>,
    /// What is on disk but not in the commit being made. Unlike the others, it is not passed over in the base.
    pub untracked: Arc<HashSet<PathBuf>>,
}

impl Exclusions {
    /// Whether a listing of a directory leaves `path` out.
    pub fn skips(&self, path: &Path, is_directory: bool) -> bool {
        (!is_directory && is_program(path)) || self.always_skips(path, is_directory)
    }

    /// Unlike a listing, a walk from `root` reads the repository's own programs.
    pub fn skips_in_walk(&self, root: &Path, path: &Path, is_directory: bool) -> bool {
        let is_borrowed = || {
            let name = path.as_os_str().as_encoded_bytes();
            GENERATED_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
                || path.strip_prefix(root).unwrap_or(path).iter().any(|part| is_one_of(Some(part), LIBRARY_DIRECTORIES))
        };
        (!is_directory && is_program(path) && is_borrowed()) || self.always_skips(path, is_directory)
    }

    /// Whether a walk from `root` would come to the file at `path`, were it not for `.gitignore`.
    pub fn reaches(&self, root: &Path, path: &Path) -> bool {
        let mut steps = path.ancestors().take_while(|&step| step != root);
        path.starts_with(root) && !steps.any(|step| self.skips_in_walk(root, step, step != path))
    }

    fn always_skips(&self, path: &Path, is_directory: bool) -> bool {
        let by_name = match is_directory {
            true => is_one_of(path.file_name(), SKIPPED_DIRECTORIES),
            false => paths::has_extension(path, SKIPPED_ENDINGS),
        };
        by_name
            || self.hidden.iter().chain(&self.named).any(|other| other == path)
            || self.configured(path, is_directory)
    }

    pub fn is_untracked(&self, path: &Path) -> bool {
        self.untracked.contains(path)
    }

    pub fn configured(&self, path: &Path, is_directory: bool) -> bool {
        self.patterns.as_ref().is_some_and(|patterns| paths::matches(patterns, path, is_directory))
    }
}

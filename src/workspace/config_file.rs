//! Finds the config of each revision.

use std::path::{Path, PathBuf};

use super::Inherited;
use super::base::Revisions;
use super::paths::{cannot_read, existing};
use crate::config::{self, Config};
use crate::source::git::{self, Commit, WorkTree};
use crate::source::{Disk, Exclusions, Fatal, Origin, Revision, Sources};
use crate::text::code;

/// The config is the nearest one above all the paths, or failing that above the working directory.
fn places<'a>(roots: &'a [PathBuf], sources: &'a Sources) -> impl Iterator<Item = PathBuf> + 'a {
    let first = roots.first().map_or(sources.working_directory(), PathBuf::as_path);
    let shared = first.ancestors().filter(|above| roots.iter().all(|root| root.starts_with(above)));
    shared.chain(sources.working_directory().ancestors()).map(|directory| directory.join(config::FILE_NAME))
}

pub fn load_config(given: Option<&Path>, roots: &[PathBuf], sources: &Sources) -> Result<Config, Fatal> {
    let given = given.map(|path| existing(path, sources)).transpose()?;
    let Some(path) = given.or_else(|| places(roots, sources).find(|path| path.is_file())) else {
        return Ok(Config::default());
    };
    match Disk::default().read(&path) {
        Ok(Some(file)) => config::read(sources.add(file), true, sources),
        Ok(None) => Err(Fatal::new(format!("{} does not exist", code(&sources.display(&path))))),
        Err(error) => Err(cannot_read(Path::new(&sources.display(&path)), &error)),
    }
}

/// The commit's own, or else the one on disk.
pub fn config_in_commit(revision: &str, roots: &[PathBuf], sources: &Sources) -> Result<Config, Fatal> {
    let tree = roots.iter().find_map(|root| git::work_tree(root)).map(|top| WorkTree { top, index: None });
    let commit = tree.map(|tree| Commit::open(tree, revision, Origin::Current, Exclusions::default())).transpose()?;
    match commit.and_then(|commit| places(roots, sources).find_map(|path| commit.read(&path).ok()?)) {
        Some(file) => config::read(sources.add(file), false, sources),
        None => load_config(None, roots, sources),
    }
}

/// `None` when today's config stands in: the base has the same, one that is refused, or none, since adopting iglint
/// describes a deployment and does not change it.
pub fn base_config(
    current: &Config,
    roots: &[PathBuf],
    revisions: &Revisions,
    inherited: &Inherited,
    sources: &Sources,
) -> Option<Config> {
    let base = revisions.base.as_ref().ok()?;
    let file = match current.file.map(|file| &sources[file]) {
        Some(now) if now.path.is_file() || revisions.current.revision.is_commit() => {
            base.context_file(&now.path).filter(|old| old.text != now.text)?
        }
        // A pipe can be read only once.
        Some(_) => return None,
        None => places(roots, sources).find_map(|path| base.context_file(&path))?,
    };
    let mut config = config::read(sources.add(file), false, sources).ok()?.into_base_of(current);
    config.set_default_feature_flags(inherited.kops_feature_flags.as_deref());
    Some(config)
}

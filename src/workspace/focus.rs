//! Spares a hook the clusters that its commit cannot reach, where a search for their names can tell.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::base::Reader;
use crate::dialect::Touched;
use crate::lint::Catalogue;
use crate::parallel;
use crate::source::git::{self, Commit, WorkTree};
use crate::source::paths::Subtrees;
use crate::source::{Origin, Revision, SourceFile, Sources};

/// A commit of more files is rare, and costs a run of git for each.
const MOST_TOUCHED: usize = 20;

/// The parts of `root` that bear on the `touched` files: their directories, and each that holds a file which names
/// one of them or their clusters. `None` unless every one of them names its clusters, in both revisions.
pub fn roots(root: &Path, touched: &Touched, reader: &Reader, catalogue: &Catalogue) -> Option<Vec<PathBuf>> {
    let Touched(touched) = touched;
    if touched.is_empty() || touched.len() > MOST_TOUCHED || !touched.iter().all(|path| path.starts_with(root)) {
        return None;
    }
    let tree = WorkTree { top: git::work_tree(root)?, index: None };
    let names_now = cluster_names(touched, &reader.disk, catalogue)?;
    let names = LazyLock::new(|| {
        let base = Commit::open(tree, "HEAD", Origin::Current, Default::default()).ok()?;
        Some(&names_now | &cluster_names(touched, &base, catalogue)?)
    });

    // The directory of a deleted file may be gone too.
    let home = |path: &PathBuf| path.ancestors().skip(1).find(|above| above.is_dir()).map(Path::to_owned);
    let mut directories: Vec<PathBuf> = touched.iter().filter_map(home).collect();
    let file_names: Vec<&str> = touched.iter().map(|path| path.file_name()?.to_str()).collect::<Option<_>>()?;
    let is_related = |file: &SourceFile| {
        let is_named = names.iter().flatten().any(|word| file.text.contains(word));
        let may_read_one = || file_names.iter().any(|name| file.text.contains(name));
        // What a template prints is not in its text.
        (is_named || may_read_one() || file.text.contains("{{")) && catalogue.claims(file)
    };
    // git reads the base while the walk lists the files.
    let (names, related) =
        parallel::beside(|| LazyLock::force(&names), || reader.disk.find(&[root.to_owned()], &is_related));
    names.as_ref()?;
    directories.extend(related.iter().filter_map(home));
    // A directory that is asked for is read whatever excludes it, and as a part of its own repository.
    let is_walked =
        |directory: &PathBuf| reader.disk.is_walked(root, directory) && git::work_tree(directory) == Some(tree.top);
    directories.iter().all(is_walked).then(|| Subtrees::new(&directories).into_tops())
}

fn cluster_names(
    files: &BTreeSet<PathBuf>,
    revision: &dyn Revision,
    catalogue: &Catalogue,
) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for path in files {
        let Some(file) = revision.read(path).ok()? else { continue };
        let sources = Sources::new(path);
        let file = sources.add(file);
        names.extend(catalogue.dialects.iter().find_map(|dialect| dialect.cluster_names(file, &sources))?);
    }
    Some(names)
}

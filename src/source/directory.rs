//! Another directory as the base: it stands for the one path given, so its files take that path's names.
//! What lies outside that path is the same in both revisions.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use super::git::ObjectId;
use super::reading::read_regular;
use super::walk::Found;
use super::{
    Claim, Disk, Entry, Exclusions, FileId, Origin, Revision, Snapshot, SourceFile, Sources, Tracked, Unchecked, paths,
};

pub struct BaseDirectory {
    /// The path given.
    path: PathBuf,
    /// What stands for it.
    base: PathBuf,
    /// The files as they are now. Its exclusions apply to the names that the base's files take.
    current: Disk,
    disk: Disk,
}

impl BaseDirectory {
    pub fn new(path: PathBuf, base: PathBuf, now: &Disk) -> Self {
        // A file is compared with the file of its name.
        let path = if base.is_dir() && !path.is_dir() { path.with_file_name("").components().collect() } else { path };
        let hidden =
            Exclusions { hidden: Some(path.clone()).filter(|path| !base.starts_with(path)), ..Exclusions::default() };
        let current = Disk { overlay: Default::default(), ..now.clone() };
        let (tracked, from, to) = (now.tracked.clone(), path.clone(), base.clone());
        let tracked = Tracked::new(move || tracked.files().iter().map(|file| moved(file, &from, &to)).collect());
        Self { path, base, current, disk: Disk { exclusions: hidden, tracked, ..Disk::default() } }
    }

    /// The same paths as `current`, in the base. An unchanged file keeps its id.
    pub fn snapshot(self, current: &Snapshot, sources: &Sources, claim: Claim) -> Snapshot<'static> {
        let roots: Vec<PathBuf> = current.roots.iter().map(|root| self.real(root)).collect();
        let Found { paths: found, links, mut unreadable, .. } = self.disk.search(&roots);
        let links = links.iter().map(|real| self.named(real)).collect();
        let claimed: HashMap<&Path, FileId> = current.files.iter().map(|&id| (&*sources[id].path, id)).collect();
        let mut files = Vec::new();
        let mut changed: BTreeSet<PathBuf> = current.fingerprints.keys().map(PathBuf::from).collect();
        for path in
            found.iter().map(|real| self.named(real)).filter(|path| !self.current.exclusions.configured(path, false))
        {
            let file = self.read(&path);
            let fingerprint = read_regular(&self.real(&path)).ok().flatten().map(|bytes| ObjectId::of_blob(&bytes));
            match fingerprint.as_ref() == current.fingerprints.get(path.as_os_str()) {
                true => changed.remove(&path),
                false => changed.insert(path.clone()),
            };
            match file {
                // It is left out of both revisions, since its absence from one would be taken for a removal.
                _ if current.unreadable.iter().any(|item| path.starts_with(&item.path)) => {}
                Ok(file) => files.extend(file.filter(claim).map(|file| {
                    let same = claimed.get(&*path).copied().filter(|&now| sources[now].text == file.text);
                    same.unwrap_or_else(|| sources.add(file))
                })),
                Err(error) if claimed.contains_key(&*path) => {
                    files.extend(claimed.get(&*path));
                    unreadable.push(Unchecked {
                        path,
                        reason: format!("it cannot be read as it was before the edit: {error}"),
                    });
                }
                Err(_) => {}
            }
        }
        Snapshot { unreadable, changed, links, ..Snapshot::new(files, current.roots.clone(), Box::new(self)) }
    }

    fn real(&self, path: &Path) -> PathBuf {
        moved(path, &self.path, &self.base)
    }

    fn named(&self, real: &Path) -> PathBuf {
        paths::normalise(&self.path.join(paths::relative(real, &self.base)))
    }
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from).map_or(path.to_owned(), |inside| paths::normalise(&to.join(inside)))
}

impl Revision for BaseDirectory {
    fn read(&self, path: &Path) -> io::Result<Option<SourceFile>> {
        let real = self.real(path);
        Ok(self.disk.read(&real)?.map(|file| file.renamed(path.to_owned()).with_origin(Origin::Directory(real))))
    }

    fn list(&self, directory: &Path) -> Vec<Entry> {
        if !directory.starts_with(&self.path) {
            return self.current.list(directory);
        }
        let entries = self.disk.list(&self.real(directory)).into_iter();
        let entries = entries.map(|entry| Entry { path: self.named(&entry.path), ..entry });
        entries.filter(|entry| !self.current.exclusions.configured(&entry.path, entry.is_directory)).collect()
    }

    fn list_everything(&self, directory: &Path) -> Vec<PathBuf> {
        if !directory.starts_with(&self.path) {
            return self.current.list_everything(directory);
        }
        self.disk.list_everything(&self.real(directory)).iter().map(|real| self.named(real)).collect()
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        let target = self.disk.link_target(&self.real(path))?;
        Some(if target.starts_with(&self.base) { self.named(&target) } else { target })
    }

    fn is_root(&self, directory: &Path) -> bool {
        self.current.is_root(directory)
    }
}

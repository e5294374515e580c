//! The snapshot of a commit: on its own, or as the base of another.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::objects::{EntryKind, TreeEntry, download_missing};
use super::{Commit, ObjectId, conversion, work_tree};
use crate::source::{Claim, Disk, FileId, Revision, Snapshot, Sources, Unchecked};

/// Each batch may cost two runs of git.
const FETCHED_AT_ONCE: usize = 200;

/// A file to fetch: its path, the file that a link there leads to, and that file's content.
type Wanted<'a> = (&'a Path, PathBuf, ObjectId);

impl Commit {
    /// The commit as the current revision.
    pub fn snapshot(self, roots: Vec<PathBuf>, sources: &Sources, claim: Claim) -> io::Result<Snapshot<'static>> {
        let mut files = self.files(&roots)?;
        files.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        files.dedup_by(|a, b| a.0 == b.0);
        let (mut wanted, mut fingerprints) = (Vec::new(), HashMap::new());
        for (path, entry) in &files {
            let blob = self.wanted(path, *entry)?;
            fingerprints.insert(path.into(), blob.as_ref().map_or(entry.id, |&(_, _, id)| id));
            wanted.extend(blob);
        }
        let (mut kept, mut unreadable) = (Vec::new(), Vec::new());
        self.fetch(&wanted, |path, _, content| match content {
            Ok(bytes) => kept.extend(Some(self.source_file(path, bytes)).filter(claim).map(|f| sources.add(f))),
            Err(error) if claim(&self.source_file(path, Vec::new())) => {
                unreadable.push(Unchecked::unreadable(path, &error));
            }
            Err(_) => {}
        })?;
        let links = links(&files);
        Ok(Snapshot { unreadable, fingerprints, links, ..Snapshot::new(kept, roots, Box::new(self)) })
    }

    /// The same paths as `current` in this commit, given its `files`. An unchanged file is not read, and keeps its id.
    pub fn base_of(
        self,
        current: &Snapshot,
        files: &[(PathBuf, TreeEntry)],
        sources: &Sources,
        claim: Claim,
    ) -> io::Result<Snapshot<'static>> {
        let mut comparison = Comparison {
            commit: &self,
            current,
            sources,
            claim,
            claimed: current.files.iter().map(|&id| (sources[id].path.as_os_str(), id)).collect(),
            kept: Vec::with_capacity(current.files.len()),
            changed: BTreeSet::new(),
            unreadable: Vec::new(),
        };
        comparison.compare(files)?;
        comparison.find_added(files);
        comparison.name_left_out()?;
        let Comparison { mut kept, changed, unreadable, .. } = comparison;
        kept.sort_by_cached_key(|&file| sources[file].path.as_os_str());
        kept.dedup();
        let links = links(files);
        Ok(Snapshot { unreadable, changed, links, ..Snapshot::new(kept, current.roots.clone(), Box::new(self)) })
    }

    fn wanted<'a>(&self, path: &'a Path, entry: TreeEntry) -> io::Result<Option<Wanted<'a>>> {
        Ok(match entry.kind {
            EntryKind::File => Some((path, path.to_owned(), entry.id)),
            _ => self.blob(path)?.map(|(real, id)| (path, real, id)),
        })
    }

    /// Hands each file to `take`, a batch at a time, so that those it does not keep are never all in memory.
    fn fetch(&self, wanted: &[Wanted], mut take: impl FnMut(&Path, ObjectId, io::Result<Vec<u8>>)) -> io::Result<()> {
        if wanted.len() > 1 {
            download_missing(&self.root, &Vec::from_iter(wanted.iter().map(|&(_, _, id)| id)));
        }
        for batch in wanted.chunks(FETCHED_AT_ONCE) {
            let contents = self.contents(&Vec::from_iter(batch.iter().map(|(_, real, id)| (&**real, *id))))?;
            batch.iter().zip(contents).for_each(|(&(path, _, id), content)| take(path, id, content));
        }
        Ok(())
    }
}

fn links(files: &[(PathBuf, TreeEntry)]) -> HashSet<PathBuf> {
    files.iter().filter(|(_, entry)| entry.kind == EntryKind::Link).map(|(path, _)| path.clone()).collect()
}

struct Comparison<'a> {
    commit: &'a Commit,
    current: &'a Snapshot<'a>,
    sources: &'a Sources,
    claim: Claim<'a>,
    claimed: HashMap<&'a OsStr, FileId>,
    kept: Vec<FileId>,
    changed: BTreeSet<PathBuf>,
    unreadable: Vec<Unchecked>,
}

impl Comparison<'_> {
    fn compare(&mut self, files: &[(PathBuf, TreeEntry)]) -> io::Result<()> {
        let mut wanted = Vec::new();
        for (path, entry) in files {
            let fingerprint = self.fingerprint(path);
            if entry.kind == EntryKind::Submodule {
                self.compare_closed_submodule(path, entry.id);
            } else if fingerprint == Some(entry.id) {
                self.keep_current(path);
            } else if !self.commit.recorded.left_out.contains_key(path) {
                match self.commit.wanted(path, *entry)? {
                    Some((_, _, id)) if fingerprint == Some(id) => self.keep_current(path),
                    Some(blob) => wanted.push(blob),
                    None if self.leads_to_a_walked_file(path) => drop(self.changed.insert(path.clone())),
                    // What a link out of the repository pointed at has no history.
                    None => self.keep_current(path),
                }
            }
        }
        self.commit.fetch(&wanted, |path, id, content| self.compare_file(path, id, content))
    }

    fn compare_file(&mut self, path: &Path, id: ObjectId, content: io::Result<Vec<u8>>) {
        let (now, fingerprint) = (self.claimed.get(path.as_os_str()).copied(), self.fingerprint(path));
        let (bytes, fault) = content.map_or_else(|error| (Vec::new(), Some(error)), |bytes| (bytes, None));
        if fault.is_none() && fingerprint == Some(ObjectId::of_blob(&bytes)) {
            return self.keep_current(path);
        }
        let file = self.commit.source_file(path, bytes);
        let is_claimed = (self.claim)(&file);
        if fingerprint.is_none() && self.is_passed_over(path) {
            // It is left out of both revisions, since its absence from one would be taken for a removal.
            let is_listed = self.current.unreadable.iter().any(|item| item.path == path);
            if (is_claimed || is_listed) && self.stored_id(path) != Some(id) {
                self.changed.insert(path.to_owned());
                if !is_listed {
                    self.give_up(path, "cannot be read now, or git ignores it".into());
                }
            }
            return;
        }
        self.changed.insert(path.to_owned());
        // A filter that works one way only leaves a base that nothing recognises.
        let is_garbled = || now.is_some() && !is_claimed && self.is_converted(path);
        match fault.or_else(|| is_garbled().then(|| io::Error::other("a git filter rewrote it"))) {
            Some(error) if is_claimed || now.is_some() => {
                self.give_up(path, format!("it cannot be read as it was before the edit: {error}"));
                self.keep_current(path);
            }
            Some(_) => {}
            None => {
                let same = now.filter(|&now| self.sources[now].text == file.text);
                self.kept.extend(same.or_else(|| is_claimed.then(|| self.sources.add(file))));
            }
        }
    }

    /// A submodule that is not checked out, or that lacks the old commit. Its files count as unchanged.
    fn compare_closed_submodule(&mut self, path: &Path, old: ObjectId) {
        let files = || self.current.files.iter().map(|&file| (file, &self.sources[file]));
        let inside: Vec<FileId> = files().filter(|(_, file)| file.path.starts_with(path)).map(|(id, _)| id).collect();
        let recorded = self.commit.recorded.submodules.get(path).copied().or(self.fingerprint(path));
        if recorded != Some(old) || path.join(".git").exists() {
            let name = format!("/{}", path.file_name().unwrap_or_default().to_string_lossy());
            if !inside.is_empty() || files().any(|(_, file)| file.text.contains(&name)) {
                let reason = "this submodule moved, and its old commit is not here; run `git submodule update \
                    --init`, without `--depth`";
                self.give_up(path, reason.into());
            }
            self.changed.insert(path.to_owned());
        }
        self.kept.extend(inside);
    }

    fn find_added(&mut self, files: &[(PathBuf, TreeEntry)]) {
        let (commit, current) = (self.commit, self.current);
        let committed: HashSet<&OsStr> = files.iter().map(|(path, _)| path.as_os_str()).collect();
        let is_foreign = |path: &Path| work_tree(path) != Some(&commit.top_of(path));
        let unread = current.unreadable.iter().map(|item| &*item.path).filter(|path| is_readable_file(path));
        for path in current.fingerprints.keys().map(Path::new).chain(unread) {
            match committed.contains(path.as_os_str()) {
                true => {}
                // Another repository's files have no history here, so they count as unchanged.
                false if is_foreign(path) => self.keep_current(path),
                false => drop(self.changed.insert(path.to_owned())),
            }
        }
        for root in current.roots.iter().filter(|root| work_tree(root).is_some() && is_foreign(root)) {
            self.give_up(root, "its edits are not seen, since it is in another repository; check it on its own".into());
        }
        for (path, &id) in commit.recorded.submodules.iter().filter(|(path, _)| current.covers(path)) {
            if commit.entry(path).is_ok_and(|old| old.is_none_or(|old| old.id != id)) {
                self.changed.insert(path.clone());
            }
        }
    }

    /// Names the edits that lie outside a sparse checkout.
    fn name_left_out(&mut self) -> io::Result<()> {
        let (commit, current) = (self.commit, self.current);
        let root_of = |path: &Path| current.covered.holder(path);
        let (mut versions, mut roots) = (Vec::new(), BTreeSet::new());
        for (path, &id) in &commit.recorded.left_out {
            let Some(root) = root_of(path).filter(|root| commit.exclusions.reaches(root, path)) else { continue };
            roots.insert(root);
            let old = commit.entry(path)?.filter(|old| !old.kind.holds_files()).map(|old| old.id);
            if old != Some(id) {
                self.changed.insert(path.clone());
                versions.extend(old.into_iter().chain([id]).map(|id| (&**path, id)));
            }
        }
        for (&(path, _), content) in versions.iter().zip(commit.contents(&versions)?) {
            if (self.claim)(&commit.source_file(path, content.unwrap_or_default())) {
                self.give_up(path, "it is outside the sparse checkout; add it with `git sparse-checkout add`".into());
            }
        }
        for root in roots.into_iter().filter(|_| !current.files.is_empty()) {
            self.give_up(root, "files outside the sparse checkout are not read".into());
        }
        Ok(())
    }

    fn fingerprint(&self, path: &Path) -> Option<ObjectId> {
        self.current.fingerprints.get(path.as_os_str()).copied()
    }

    fn keep_current(&mut self, path: &Path) {
        self.kept.extend(self.claimed.get(path.as_os_str()));
    }

    fn give_up(&mut self, path: &Path, reason: String) {
        self.unreadable.push(Unchecked { path: path.to_owned(), reason });
    }

    fn leads_to_a_walked_file(&self, path: &Path) -> bool {
        self.current.revision.link_target(path).is_some_and(|target| self.fingerprint(&target).is_some())
    }

    /// Whether a file that the walk did not read may still be on disk.
    fn is_passed_over(&self, path: &Path) -> bool {
        let is_moved = || path.parent().is_some_and(|parent| dunce::canonicalize(parent).is_ok_and(|to| to != parent));
        let may_be_there = || match path.metadata() {
            Ok(metadata) => !metadata.is_dir() && !is_moved(),
            Err(error) => path.is_symlink() || !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        };
        self.commit.is_beside_disk() && !self.commit.exclusions.is_untracked(path) && may_be_there()
    }

    /// The name that git would give the file on disk.
    fn stored_id(&self, path: &Path) -> Option<ObjectId> {
        let is_readable = self.commit.is_beside_disk() && is_readable_file(path);
        is_readable.then(|| conversion::stored_ids(&self.commit.top_of(path), &[path]).pop())?
    }

    /// Whether git changes more than the line ends when it stores the file on disk.
    fn is_converted(&self, path: &Path) -> bool {
        let Some((id, file)) = self.stored_id(path).zip(Disk::default().read(path).ok().flatten()) else {
            return false;
        };
        [file.text.replace("\r\n", "\n"), file.text.clone()].iter().all(|text| !id.names(&file.encode(text)))
    }
}

fn is_readable_file(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok()
}

//! Path arithmetic that never touches the disk.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, is_separator};

use ignore::gitignore::Gitignore;

/// Resolves `.` and `..` in an absolute path.
pub fn normalise(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// The way from the directory `from` to `path`.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let shared = shared_depth(path, from);
    if shared == 0 {
        return path.to_owned();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let result: PathBuf = up.chain(path.components().skip(shared)).collect();
    if result.as_os_str().is_empty() { PathBuf::from(".") } else { result }
}

/// How many leading components two paths have in common.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// Whether `path`, or a directory above it, matches patterns written as in `.gitignore`.
pub fn matches(patterns: &Gitignore, path: &Path, is_directory: bool) -> bool {
    let inside = path.strip_prefix(patterns.path()).ok().filter(|inside| !inside.as_os_str().is_empty());
    inside.is_some_and(|inside| patterns.matched_path_or_any_parents(inside, is_directory).is_ignore())
}

/// Files and directories, with all that lies below them.
pub struct Subtrees(Vec<PathBuf>);

impl Subtrees {
    pub fn new(tops: &[PathBuf]) -> Self {
        let mut tops = tops.to_vec();
        tops.sort();
        tops.dedup_by(|inner, outer| inner.starts_with(outer));
        Self(tops)
    }

    /// The outermost top at or above `path`.
    pub fn holder(&self, path: &Path) -> Option<&Path> {
        let after = self.0.partition_point(|top| top.as_path() <= path);
        self.0[..after].last().map(PathBuf::as_path).filter(|top| path.starts_with(top))
    }

    /// None lies below another.
    pub fn into_tops(self) -> Vec<PathBuf> {
        self.0
    }
}

/// Whether the file's name ends in a dot and one of `endings`. Every file is asked this many times, and
/// [`Path::extension`] parses the path each time.
pub fn has_extension(path: &Path, endings: &[&str]) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let Some(dot) = bytes.iter().rposition(|&byte| byte == b'.') else { return false };
    let (stem, own) = (&bytes[..dot], &bytes[dot + 1..]);
    stem.last().is_some_and(|&byte| !is_separator(byte.into()))
        && endings.iter().any(|ending| ending.as_bytes().first() == own.first() && ending.as_bytes() == own)
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtree_holds_whole_names_only() {
        let subtrees = Subtrees::new(&["/a/b/c", "/a/b", "/a/b-c", "/d"].map(PathBuf::from));
        let holder = |path| subtrees.holder(Path::new(path)).and_then(Path::to_str);
        assert_eq!(["/a/b/d", "/a/b-c/e", "/d"].map(holder), ["/a/b", "/a/b-c", "/d"].map(Some));
        assert_eq!(["/a", "/a/bc", "/e"].map(holder), [None; 3]);
    }

    #[test]
    fn an_extension_is_what_the_standard_library_takes_it_for() {
        for path in ["/a/b.yaml", "/a/.yaml", "/a/.b.yaml", "/a.yaml/b", "/a/b.c.yaml", "/a/byaml", "/a/b.yaml.j2"] {
            let path = Path::new(path);
            assert_eq!(has_extension(path, &["yaml"]), path.extension().is_some_and(|it| it == "yaml"), "{path:?}");
        }
    }

    #[test]
    fn relative_paths_may_climb() {
        let path = normalise(Path::new("/a/b/../c/./d"));
        assert_eq!(relative(&path, Path::new("/a/b")), Path::new("../c/d"));
        assert_eq!(relative(&path, &path), Path::new("."));
    }
}

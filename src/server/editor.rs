//! What the editor has open, what it can do, and its names for files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::positions::{Encoding, Range};
use crate::config;
use crate::source::{MAX_FILE_BYTES, Origin, SourceFile, Sources, Span, paths};
use crate::workspace::{Checked, paths::absolute};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The text of open files, by path.
pub type Buffers = BTreeMap<PathBuf, Arc<SourceFile>>;

#[derive(Default)]
pub struct Editor {
    pub encoding: Encoding,
    pub can_watch: bool,
    pub can_refresh_hints: bool,
    /// From each folder's real path to the editor's, which may lead through a link.
    folders: BTreeMap<PathBuf, PathBuf>,
    pub documents: BTreeMap<PathBuf, Document>,
    /// Why each of the other open files is not checked, by URI.
    pub refusals: BTreeMap<String, String>,
    pub has_new_refusals: bool,
}

pub struct Document {
    uri: String,
    pub version: Option<i64>,
    pub file: Arc<SourceFile>,
}

impl Editor {
    /// From the parameters of `initialize`. `directory` stands in where they name no folder.
    pub fn new(params: &Value, directory: &Path) -> Self {
        let (capabilities, workspace) = (&params["capabilities"], &params["capabilities"]["workspace"]);
        let mut editor = Self {
            encoding: Encoding::choose(&capabilities["general"]["positionEncodings"]),
            can_watch: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            can_refresh_hints: workspace["inlayHint"]["refreshSupport"] == true,
            ..Self::default()
        };
        editor.change_folders(&params["workspaceFolders"], &Value::Null);
        if editor.folders.is_empty() {
            // The directory may be a whole home, so it counts only inside a repository.
            let fallback = || crate::source::git::work_tree(directory).map(|_| directory.to_owned());
            let root = params["rootUri"].as_str().and_then(path_of).or_else(fallback);
            editor.folders.extend(root.map(|root| (real(&root), root)));
        }
        editor
    }

    pub fn change_folders(&mut self, added: &Value, removed: &Value) {
        let paths = |list: &Value| -> Vec<PathBuf> {
            list.as_array().into_iter().flatten().filter_map(|folder| path_of(folder["uri"].as_str()?)).collect()
        };
        let removed = paths(removed);
        self.folders.retain(|_, path| !removed.contains(path));
        self.folders.extend(paths(added).into_iter().map(|path| (real(&path), path)));
    }

    /// `None` for a buffer that stands for no file.
    pub fn write(&mut self, document: &Value, text: &Value) -> Option<()> {
        let (uri, text) = (document["uri"].as_str()?, text.as_str()?);
        let path = self.document(uri).map(|(path, _)| path.clone()).or_else(|| Some(real(&path_of(uri)?)))?;
        self.close(document);
        if let Some(reason) = refusal(&path, text) {
            self.refusals.insert(uri.to_owned(), format!("iglint does not check `{}`: {reason}", path.display()));
            self.has_new_refusals = true;
        } else {
            let (file, version) = (Arc::new(SourceFile::new(path.clone(), text.into())), document["version"].as_i64());
            self.documents.insert(path, Document { uri: uri.to_owned(), version, file });
        }
        Some(())
    }

    pub fn close(&mut self, document: &Value) -> Option<()> {
        let uri = document["uri"].as_str()?;
        self.has_new_refusals |= self.refusals.remove(uri).is_some();
        self.documents.retain(|_, document| document.uri != uri);
        Some(())
    }

    pub fn document(&self, uri: &str) -> Option<(&PathBuf, &Document)> {
        self.documents.iter().find(|(_, document)| document.uri == uri)
    }

    /// The open files by what is checked for them: the nearest directory inside their folder that has a config or is
    /// the top of a repository, or else that folder. A file outside every folder is its own root.
    pub fn roots(&self) -> BTreeMap<PathBuf, Buffers> {
        let mut roots = BTreeMap::<PathBuf, Buffers>::new();
        for (path, document) in &self.documents {
            let is_inside = self.folders.keys().any(|folder| path.starts_with(folder));
            let is_root = |above: &&Path| {
                self.folders.contains_key(*above)
                    || above.join(config::FILE_NAME).is_file()
                    || above.join(".git").exists()
            };
            let root = path.ancestors().find(is_root).filter(|_| is_inside).unwrap_or(path);
            roots.entry(root.to_owned()).or_default().insert(path.clone(), document.file.clone());
        }
        roots
    }

    pub fn uri(&self, path: &Path) -> String {
        if let Some(document) = self.documents.get(path) {
            return document.uri.clone();
        }
        let spelt = self.folders.iter().find_map(|(real, spelt)| Some(spelt.join(path.strip_prefix(real).ok()?)));
        let path = paths::with_slashes(spelt.as_deref().unwrap_or(path));
        format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
    }

    /// Text that only the base has is shown at the top of its file.
    pub fn range(&self, span: Span, sources: &Sources) -> Range {
        let file = &sources[span.file];
        if file.origin == Origin::Current { self.encoding.range(file, span.range()) } else { Range::default() }
    }
}

/// An open file, and the last check of it.
pub struct View<'a> {
    pub editor: &'a Editor,
    pub checked: &'a Checked,
    pub file: &'a SourceFile,
}

impl View<'_> {
    /// `None` for a place in another file.
    pub fn range(&self, span: Span) -> Option<Range> {
        let sources = &self.checked.sources;
        (sources[span.file].path == self.file.path).then(|| self.editor.range(span, sources))
    }

    pub fn is_current(&self, span: Span) -> bool {
        self.checked.sources[span.file].origin == Origin::Current
    }
}

/// Checking a directory as a file of its own would walk all that is below it.
fn refusal(path: &Path, text: &str) -> Option<String> {
    match text.len() as u64 > MAX_FILE_BYTES {
        true => Some(format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)),
        false => path.is_dir().then(|| "it is a directory".to_owned()),
    }
}

fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let path = if cfg!(windows) { path.trim_start_matches('/') } else { &*path };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

/// The path as a check spells it.
fn real(path: &Path) -> PathBuf {
    absolute(path, &Sources::new(path))
}

#[test]
#[cfg(unix)]
fn only_a_local_file_has_a_path() {
    for uri in ["file:///a%20b", "file://localhost/a%20b", "file:/a b"] {
        assert_eq!(path_of(uri), Some("/a b".into()), "{uri}");
    }
    for uri in ["", "untitled:1", "git:/a", "file://host/a", "file:a", "file:///%ff"] {
        assert_eq!(path_of(uri), None, "{uri}");
    }
}

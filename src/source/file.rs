//! The text of every file in a run, and positions in it.

use std::ops::{Index, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::encoding::{self, Encoding};
use super::{Piece, Placement, paths};

/// The most text that is read to find a column.
const BLOCK_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Files are far below 4 GiB (see `MAX_FILE_BYTES`), so offsets always fit.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of `other`, if that comes later in the same file.
    pub fn to(self, other: Span) -> Span {
        if self.file == other.file { Span { end: self.end.max(other.end), ..self } } else { self }
    }
}

/// A place in a file. Both numbers count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where a file's text came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Current,
    /// The base, in the git revision of this name.
    Commit(Arc<str>),
    /// The base, from this file in another directory.
    Directory(PathBuf),
}

#[derive(Debug)]
pub struct SourceFile {
    /// Absolute and normalised. A file of the base has the path that it would have now.
    pub path: PathBuf,
    /// Without a byte order mark.
    pub text: String,
    pub encoding: Encoding,
    pub origin: Origin,
    /// Where each part of the text comes from, when it was rendered from the template at `path`.
    pub pieces: Option<Box<[Piece]>>,
    /// The name of the values that it was rendered with.
    pub environment: Option<String>,
    /// Set when another dialect rendered it.
    pub placement: Option<Placement>,
    line_starts: OnceLock<Vec<u32>>,
    /// How many characters precede each block of the text. Only very long lines need it.
    block_starts: OnceLock<Box<[usize]>>,
}

impl SourceFile {
    pub fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        let (text, encoding) = encoding::decode(bytes);
        Self {
            path,
            text,
            encoding,
            origin: Origin::Current,
            pieces: None,
            environment: None,
            placement: None,
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        }
    }

    pub(super) fn rendered(template: &SourceFile, text: String, pieces: Vec<Piece>) -> Self {
        let (path, origin, pieces) = (template.path.clone(), template.origin.clone(), Some(pieces.into()));
        Self {
            path,
            text,
            encoding: Encoding::Utf8,
            origin,
            pieces,
            environment: template.environment.clone(),
            placement: template.placement.clone(),
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        }
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub fn renamed(self, path: PathBuf) -> Self {
        Self { path, ..self }
    }

    /// The bytes that would hold `text` in this file.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        encoding::encode(text, self.encoding)
    }

    /// How the file's lines end.
    pub fn line_end(&self) -> &'static str {
        if self.text[self.line_range(1).end..].starts_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// The path by which its objects find their neighbours, and themselves in the other revision.
    pub fn place(&self) -> &Path {
        self.placement.as_ref().map_or(&self.path, |placement| &placement.path)
    }

    pub fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_of(offset);
        let before = self.text.get(self.line_range(line).start..offset as usize).unwrap_or_default();
        if before.len() <= BLOCK_BYTES {
            return Position { line, column: before.chars().count() + 1 };
        }
        let end = offset as usize;
        Position { line, column: self.characters_before(end) - self.characters_before(end - before.len()) + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |from, to| {
            self.text[self.text.floor_char_boundary(from)..self.text.floor_char_boundary(to)].chars().count()
        };
        let block_starts = self.block_starts.get_or_init(|| {
            let sizes = (0..=self.text.len()).step_by(BLOCK_BYTES).map(|from| count(from, from + BLOCK_BYTES));
            sizes.scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect()
        });
        block_starts[offset / BLOCK_BYTES] + count(offset - offset % BLOCK_BYTES, offset)
    }

    pub fn line_of(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&start| start as usize);
        let (start, next) = (start_of(line.saturating_sub(1)), start_of(line));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

/// All files of a run. Threads add to it as they read, so the order of ids means nothing.
pub struct Sources {
    files: boxcar::Vec<SourceFile>,
    working_directory: PathBuf,
    counter: Arc<AtomicUsize>,
}

impl Sources {
    pub fn new(working_directory: &Path) -> Self {
        Self { files: boxcar::Vec::new(), working_directory: working_directory.to_owned(), counter: Arc::default() }
    }

    /// Counts each file that is added, for another thread to watch.
    pub fn counted_in(self, counter: Arc<AtomicUsize>) -> Self {
        Self { counter, ..self }
    }

    pub fn add(&self, file: SourceFile) -> FileId {
        self.counter.fetch_add(1, Ordering::Relaxed);
        FileId(self.files.push(file) as u32)
    }

    /// Of every file that has been read, with repeats.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(_, file)| &*file.path)
    }

    pub fn text(&self, span: Span) -> &str {
        self[span.file].text.get(span.range()).unwrap_or_default()
    }

    /// The line on which `span` starts, without its line end.
    pub fn line(&self, span: Span) -> Span {
        let file = &self[span.file];
        Span::new(span.file, file.line_range(file.line_of(span.start)))
    }

    /// The same, with its line end.
    pub fn whole_line(&self, span: Span) -> Span {
        let file = &self[span.file];
        let line = file.line_of(span.start);
        Span::new(span.file, file.line_range(line).start..file.line_range(line + 1).start)
    }

    /// The text between the start of the line and `span`.
    pub fn before(&self, span: Span) -> &str {
        self.text(Span { end: span.start, ..self.line(span) })
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    /// A file's name as users see it.
    pub fn name(&self, file: FileId) -> String {
        match &self[file].origin {
            Origin::Directory(real) => self.display(real),
            _ => self.display(&self[file].path),
        }
    }

    /// The name, with the git revision in front as `git show` takes it.
    pub fn title(&self, file: FileId) -> String {
        match &self[file].origin {
            Origin::Commit(revision) => format!("{revision}:{}", self.name(file)),
            _ => self.name(file),
        }
    }

    /// A path relative to the working directory, with forward slashes.
    pub fn display(&self, path: &Path) -> String {
        paths::with_slashes(&paths::relative(path, &self.working_directory))
    }
}

impl Index<FileId> for Sources {
    type Output = SourceFile;

    #[inline]
    fn index(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }
}

#[cfg(test)]
impl Sources {
    pub fn with_text(text: &str) -> (Self, FileId) {
        let sources = Self::new(Path::new("/"));
        let file = sources.add(SourceFile::new("/test".into(), text.into()));
        (sources, file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_the_byte_order_mark() {
        let file = SourceFile::new("/f".into(), "\u{feff}é: x\r\nb: y".into());
        assert_eq!(file.position(4), Position { line: 1, column: 4 });
        assert_eq!(file.position(10), Position { line: 2, column: 4 });
        assert_eq!(&file.text[file.line_range(1)], "é: x");
    }
}

//! Reads objects through one `git cat-file --batch` process. Revisions travel on its input, never as arguments.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::command::{complaint, git, os_string};
use crate::source::MAX_FILE_BYTES;

/// Requests up to this size fit any pipe, so they can be written before reading without blocking.
const PIPE_BYTES: usize = 4096;

/// A SHA-1 or SHA-256 object name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    fn new(raw: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        bytes.get_mut(..raw.len())?.copy_from_slice(raw);
        Some(Self { bytes, length: raw.len() as u8 })
    }

    pub(super) fn from_hex(text: &[u8]) -> Option<Self> {
        let bytes = text.chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
        Self::new(&bytes.collect::<Option<Vec<u8>>>().filter(|bytes| !bytes.is_empty())?)
    }

    /// The name that git would give a file. In a SHA-256 repository none matches, and files are compared by content.
    pub fn of_blob(content: &[u8]) -> Self {
        Self::digest::<Sha1>(content)
    }

    /// Whether this is the name of `content`.
    pub(super) fn names(self, content: &[u8]) -> bool {
        self == if self.length == 32 { Self::digest::<Sha256>(content) } else { Self::of_blob(content) }
    }

    fn digest<D: Digest>(content: &[u8]) -> Self {
        let digest = D::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize();
        let mut bytes = [0; 32];
        bytes[..digest.len()].copy_from_slice(&digest);
        Self { bytes, length: digest.len() as u8 }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.bytes[..self.length.into()].iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Link,
    Tree,
    Submodule,
}

impl EntryKind {
    pub fn holds_files(self) -> bool {
        matches!(self, Self::Tree | Self::Submodule)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TreeEntry {
    pub kind: EntryKind,
    pub id: ObjectId,
}

struct Object {
    /// `None` when it is larger than any file that iglint reads.
    content: Option<Vec<u8>>,
    id_length: usize,
}

pub struct Store {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Store {
    pub fn start(root: &Path) -> io::Result<Self> {
        let mut command = git(root);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { child, output })
    }

    /// `None` when there is no such revision.
    pub fn root_tree(&mut self, revision: &str) -> io::Result<Option<Vec<(OsString, TreeEntry)>>> {
        if revision.is_empty() || revision.contains(char::is_control) {
            return Ok(None);
        }
        self.request(&format!("{revision}^{{tree}}\n"), 1)?.pop().flatten().map(parse_tree).transpose()
    }

    pub fn trees(&mut self, ids: &[ObjectId]) -> io::Result<Vec<Vec<(OsString, TreeEntry)>>> {
        let missing = || io::Error::other("a directory is missing from this clone");
        self.objects(ids)?.into_iter().map(|object| parse_tree(object.ok_or_else(missing)?)).collect()
    }

    /// `None` for a file that is too large, or that this clone lacks.
    pub fn blobs(&mut self, ids: &[ObjectId]) -> io::Result<Vec<Option<Vec<u8>>>> {
        Ok(self.objects(ids)?.into_iter().map(|object| object?.content).collect())
    }

    fn objects(&mut self, ids: &[ObjectId]) -> io::Result<Vec<Option<Object>>> {
        self.request(&lines(ids), ids.len())
    }

    fn request(&mut self, lines: &str, count: usize) -> io::Result<Vec<Option<Object>>> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut read_all = || (0..count).map(|_| read_object(&mut self.output)).collect::<io::Result<Vec<_>>>();
        let result = if lines.len() <= PIPE_BYTES {
            input.write_all(lines.as_bytes()).and_then(|()| read_all())
        } else {
            std::thread::scope(|scope| {
                scope.spawn(|| input.write_all(lines.as_bytes()));
                read_all()
            })
        };
        result.map_err(|error| self.complaint().unwrap_or(error))
    }

    /// What git said before it gave up.
    fn complaint(&mut self) -> Option<io::Error> {
        drop(self.child.stdin.take());
        let mut text = Vec::new();
        self.child.stderr.take()?.read_to_end(&mut text).ok()?;
        complaint(&text)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A partial clone would download each missing object when it is read. Packing them has git ask for all at once.
pub fn download_missing(top: &Path, ids: &[ObjectId]) {
    let promisors =
        git(top).args(["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"]).output();
    if !promisors.is_ok_and(|output| output.status.success()) {
        return;
    }
    let mut command = git(top);
    command.args(["pack-objects", "--stdout", "--quiet", "--window=0", "--compression=0"]);
    // What is still missing afterwards is reported when it is read.
    if let Ok(mut child) = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        drop(child.stdin.take().map(|mut input| input.write_all(lines(ids).as_bytes())));
        drop(child.wait());
    }
}

fn lines(ids: &[ObjectId]) -> String {
    ids.iter().map(|id| format!("{id}\n")).collect()
}

/// Reads `ID TYPE SIZE`, then the content; or `NAME missing`.
fn read_object(output: &mut impl BufRead) -> io::Result<Option<Object>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut words = header.split_whitespace();
    let (id, size) = (words.next(), words.next_back().and_then(|size| size.parse::<u64>().ok()));
    let Some((id, size)) = id.zip(size) else { return Ok(None) };
    let content = if size > MAX_FILE_BYTES {
        io::copy(&mut output.take(size), &mut io::sink())?;
        None
    } else {
        let mut content = vec![0; size as usize];
        output.read_exact(&mut content)?;
        Some(content)
    };
    output.read_exact(&mut [0])?;
    Ok(Some(Object { content, id_length: id.len() / 2 }))
}

/// A tree is a run of `MODE NAME\0ID`.
fn parse_tree(object: Object) -> io::Result<Vec<(OsString, TreeEntry)>> {
    let malformed = || io::Error::other("a tree is malformed or too large");
    let content = object.content.ok_or_else(malformed)?;
    let (mut entries, mut rest) = (Vec::new(), content.as_slice());
    while let Some((space, end)) = memchr::memchr(b' ', rest).zip(memchr::memchr(0, rest)) {
        let kind = match &rest[..space] {
            b"40000" | b"040000" => EntryKind::Tree,
            b"120000" => EntryKind::Link,
            b"160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        let (id, next) = rest[end + 1..].split_at_checked(object.id_length).ok_or_else(malformed)?;
        let name = os_string(rest.get(space + 1..end).ok_or_else(malformed)?);
        entries.push((name, TreeEntry { kind, id: ObjectId::new(id).ok_or_else(malformed)? }));
        rest = next;
    }
    Ok(entries)
}

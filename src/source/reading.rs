//! Reading one file's bytes, without blocking on a FIFO or filling the memory.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::Unchecked;

pub const MAX_FILE_BYTES: u64 = 16 << 20;

const PIPE_WAIT: Duration = Duration::from_secs(1);

/// `None` when there is no such file.
pub(super) fn read_regular(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // Asking first keeps a FIFO from blocking the open.
    let size = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        Ok(_) if is_inherited_pipe(path) => 0,
        Ok(_) => return Err(not_regular()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
    };
    read_bounded(File::open(path)?, size).map(Some)
}

/// For a file that a walk has seen to be regular. Most fit the first read, which saves asking for their size.
pub(super) fn read_walked(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut start) = (File::open(path)?, [0; 4096]);
    match file.read(&mut start)? {
        // A read of a regular file falls short only at its end.
        count if count < start.len() => Ok(start[..count].to_vec()),
        _ => read_regular(path).map(Option::unwrap_or_default),
    }
}

/// What a pipe that the user names gives. `None` for a file or a directory, and for a FIFO that nothing writes to.
pub fn drain_pipe(path: &Path) -> Option<io::Result<Vec<u8>>> {
    fs::metadata(path).ok().filter(|metadata| !metadata.is_file() && !metadata.is_dir())?;
    let ((sender, receiver), path) = (mpsc::channel(), path.to_owned());
    std::thread::spawn(move || sender.send(File::open(path)));
    Some(receiver.recv_timeout(PIPE_WAIT).ok()?.and_then(|pipe| read_bounded(pipe, 0)))
}

/// A shell's `<(command)`, which unlike a FIFO lying in a directory always has a writer.
fn is_inherited_pipe(path: &Path) -> bool {
    path.parent().is_some_and(holds_descriptors)
}

/// A pipe has no neighbours, and the system's files around it may never end.
pub(super) fn holds_descriptors(directory: &Path) -> bool {
    directory == "/dev/fd" || directory == Path::new(&format!("/proc/{}/fd", std::process::id()))
}

/// Fails as reading would, for a file or a directory that the user names as input to others. It drains no pipe.
pub fn check_readable(path: &Path) -> Result<(), Unchecked> {
    let check = || match fs::metadata(path)? {
        metadata if metadata.is_dir() => fs::read_dir(path)?.collect(),
        metadata if metadata.len() > MAX_FILE_BYTES => Err(too_large()),
        metadata if metadata.is_file() => File::open(path).map(|_| Vec::new()),
        _ if is_inherited_pipe(path) || path == Path::new("/dev/null") => Ok(Vec::new()),
        _ => Err(not_regular()),
    };
    let entries: Vec<fs::DirEntry> = check().map_err(|error| Unchecked::unreadable(path, &error))?;
    let is_read = |entry: &&fs::DirEntry| entry.path().is_file() || entry.file_type().is_ok_and(|kind| kind.is_dir());
    entries.iter().filter(is_read).try_for_each(|entry| check_readable(&entry.path()))
}

fn too_large() -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
}

fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file")
}

pub fn read_bounded(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    if expected_size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

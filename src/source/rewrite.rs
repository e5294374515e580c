//! Replaces a file's content in one step, so that a failure leaves it whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Writes through links, and keeps the file's permissions. Refuses when the file no longer holds `expected`.
pub fn rewrite(path: &Path, expected: &[u8], content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    if !metadata.is_file() || fs::read(&target)? != expected {
        return Err(io::Error::other("it changed while iglint was running"));
    }
    let mut copy = tempfile::Builder::new().prefix(".iglint-").suffix(".swp").tempfile_in(target.with_file_name(""))?;
    copy.write_all(content)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and anyone else already owns what they could replace.
        let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.as_file().sync_all()?;
    copy.persist(&target).map(drop).map_err(|failure| failure.error)
}

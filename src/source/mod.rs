//! Finding files and reading them. Nothing here knows what a file means.

mod disk;
mod encoding;
mod file;
pub mod paths;
mod snapshot;

pub use disk::{Disk, Exclusions, Stdin};
pub use encoding::Encoding;
pub use file::{FileId, Position, SourceFile, Sources, Span};
pub use snapshot::{Claim, Entry, Revision, Snapshot, Unchecked};

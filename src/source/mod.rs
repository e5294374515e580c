//! Finding files and reading them. Nothing here knows what a file means.

mod directory;
mod disk;
mod encoding;
mod exclusions;
mod fatal;
mod file;
pub mod git;
mod gitignore;
mod overlay;
pub mod paths;
mod reading;
mod rendering;
mod rewrite;
mod snapshot;
mod walk;

pub use directory::BaseDirectory;
pub use disk::{Disk, Tracked};
pub use encoding::Encoding;
pub use exclusions::{Exclusions, is_program, is_yaml};
pub use fatal::Fatal;
pub use file::{FileId, Origin, Position, SourceFile, Sources, Span};
pub use overlay::Overlay;
pub use reading::{MAX_FILE_BYTES, check_readable, drain_pipe, read_bounded};
pub use rendering::{Draft, HOLE, Piece, PieceKind, Placement};
pub use rewrite::rewrite;
pub use snapshot::{Claim, Entry, Revision, Snapshot, Unchecked};

//! What git knows of the files. Nothing here changes the index, a reference or the work tree.

mod command;
mod commit;
mod conversion;
mod objects;
mod snapshot;
mod work_tree;

use std::path::Path;

pub use commit::Commit;
pub use conversion::check_restored;
pub use objects::ObjectId;
pub use work_tree::{Recorded, WorkTree};

/// The top of the work tree that holds `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

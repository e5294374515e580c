//! What the engine asks of a family of files, and what it gets back.

mod analysis;
mod collector;
mod environment;
mod input;
mod naming;
mod release;
mod removal;
mod rendered;
mod selection;
mod subject;
mod unit;

pub use analysis::{Analysis, Sensitive, UnseenEdit};
pub use collector::{Collector, Owner};
pub use environment::Environment;
pub use input::Input;
pub use naming::{is_sample, name_words};
pub use release::Release;
pub use removal::escalate_if_still_defined;
pub use rendered::Rendered;
pub use selection::Enabled;
pub use subject::{Subject, SubjectKind};
pub use unit::{Touched, Unit};

use crate::finding::Page;
use crate::source::{FileId, SourceFile, Sources};

/// A family of files, such as kOps manifests.
pub trait Dialect: Sync {
    fn pages(&self) -> Vec<Page>;

    /// What policies can apply to.
    fn kinds(&self) -> Vec<SubjectKind>;

    /// A quick test that may say yes too often, but never no wrongly.
    fn claims(&self, file: &SourceFile) -> bool;

    fn analyse(&self, input: &Input) -> Analysis;

    /// The clusters of a file that is certain to bear on no others, and whose other files name them or lie around them.
    fn cluster_names(&self, _: FileId, _: &Sources) -> Option<Vec<String>> {
        None
    }
}

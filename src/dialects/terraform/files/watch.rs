//! Tells whether an edit can have changed an evaluation, without evaluating the base.
//!
//! An evaluation depends only on what it asks of its files. So if the base gives the same answers, it would come out
//! the same there.

use std::path::Path;
use std::sync::Arc;

use super::Files;
use super::memo::lock;

/// The methods of [`Files`] whose answers depend on the revision.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Read,
    Tracked,
    List,
    ListEverything,
    Subdirectories,
}

impl Files<'_> {
    /// The same files, which note what they and their clones are asked.
    pub fn watched(&self) -> Self {
        Self { asked: Some(Arc::default()), ..self.clone() }
    }

    pub(super) fn note(&self, question: Question, path: &Path) {
        if let Some(asked) = &self.asked {
            lock(asked).insert((question, path.to_owned()));
        }
    }

    /// Whether `other` gives the same answers to all that these files, which are watched, were asked.
    pub fn agrees_with(&self, other: &Files) -> bool {
        let Some(asked) = &self.asked else { return false };
        let (own, mut asked) = (Self { asked: None, ..self.clone() }, lock(asked));
        let agrees = asked.iter().all(|(question, path)| match question {
            Question::Read => match [&own, other].map(|files| files.read(path)) {
                [Some(a), Some(b)] if a != b => {
                    let (a, b) = (&self.sources[a], &self.sources[b]);
                    a.text == b.text && a.encoding == b.encoding
                }
                [a, b] => a == b,
            },
            Question::Tracked => own.tracked(path) == other.tracked(path),
            Question::List => own.list(path) == other.list(path),
            Question::ListEverything => own.list_everything(path) == other.list_everything(path),
            Question::Subdirectories => own.subdirectories(path) == other.subdirectories(path),
        });
        if agrees {
            asked.clear();
        }
        agrees
    }
}

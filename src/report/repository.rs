//! Places as a code host sees them: from the top of its checkout, and in today's files only.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::diagnostic::Location;
use crate::source::{FileId, Origin, Sources, Span, paths};

pub struct Repository<'a> {
    pub sources: &'a Sources,
    top: PathBuf,
    /// Finding a name asks the file system, and a file may have many findings.
    names: RefCell<HashMap<FileId, String>>,
}

impl<'a> Repository<'a> {
    /// Without a `checkout`, the top is the working directory.
    pub fn new(sources: &'a Sources, checkout: Option<&Path>) -> Self {
        Self { sources, top: checkout.unwrap_or(sources.working_directory()).to_owned(), names: RefCell::default() }
    }

    /// GitHub shows nothing on a symbolic link, so one that stays in the checkout is followed.
    pub fn name(&self, path: &Path) -> String {
        let target = dunce::canonicalize(path).ok().filter(|target| target.starts_with(&self.top));
        paths::with_slashes(&paths::relative(target.as_deref().unwrap_or(path), &self.top))
    }

    pub fn file(&self, span: Span) -> String {
        self.names.borrow_mut().entry(span.file).or_insert_with(|| self.name(&self.sources[span.file].path)).clone()
    }

    /// `None` for text in the base, whose line numbers mean nothing today.
    pub fn location(&self, span: Span) -> Option<Location> {
        let is_current = self.sources[span.file].origin == Origin::Current;
        is_current.then(|| Location { file: self.file(span), ..Location::new(span, self.sources) })
    }

    /// "nodes.yaml:12", or "nodes.yaml:12 in the base".
    pub fn place(&self, span: Span) -> String {
        let file = &self.sources[span.file];
        let side = if file.origin == Origin::Current { "" } else { " in the base" };
        format!("{}:{}{side}", self.file(span), file.line_of(span.start))
    }
}

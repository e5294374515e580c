//! What the YAML dialects share: loading files in both revisions, a template's branches, and matching across an edit.

pub mod gitops;
mod loader;
mod matching;
mod sides;

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

pub use loader::{Loader, Side};
pub use matching::{Pair, match_uniquely};
pub use sides::{Manifests, Sides};

use crate::dialect::Analysis;
use crate::finding::Finding;
use crate::source::{FileId, Snapshot, Sources, Span, Unchecked};
use crate::syntax::family::{Family, Reading};
use crate::syntax::placeholder::{self, Template, TemplateReading};
use crate::syntax::{Field, SyntaxError};

/// What a dialect makes of one file: its objects, and the faults that only its tool has.
pub trait Format: Default + Send + Sync {
    const FAMILY: Family;

    /// Whether it reads what other dialects have [rendered](crate::dialect::Rendered).
    const TAKES_RENDERED: bool = false;

    /// Whether a file that was not asked for is left out when links make it the same as one that has been read.
    const SKIPS_LINKED_CONTEXT: bool = false;

    /// Takes the documents out of `reading`, and adds to its errors those that they show.
    fn decode(reading: &mut TemplateReading, branches: Branches, sources: &Sources) -> Self;

    fn is_empty(&self) -> bool;

    /// `None` when the file turns out to be something else.
    fn read(file: FileId, sources: &Sources) -> Option<Manifest<Self>> {
        let Reading { content, is_template } = Self::FAMILY.read(file, sources)?;
        let manifest = Manifest::<Self>::new(file, content, is_template, sources);
        (manifest.is_partial || !manifest.syntax_errors.is_empty() || !manifest.is_empty()).then_some(manifest)
    }

    /// Adds to a manifest what the files around it say.
    fn complete(_: &mut Manifest<Self>, _: &Snapshot, _: &Sources) {}

    /// Whether a file that was not asked for is worth opening.
    fn may_be_context(_: &Path) -> bool {
        true
    }

    /// Whether the new revision of a template is read again, with its edited branches taken.
    fn takes_edited_branches(after: &Manifest<Self>) -> bool {
        after.is_template
    }
}

/// Which parts of a template's text a reading rests on. A plain file has none.
#[derive(Clone, Copy, Default)]
pub struct Branches<'a> {
    /// The documents that may be absent or repeated.
    pub optional: &'a [Span],
    /// The one branch that is taken, so that it can be checked.
    pub checked: Option<Span>,
    /// The branches that are taken because an edit changed them.
    pub edited: &'a [Span],
}

/// One file, or one reading of a template. It derefs to its `content`.
pub struct Manifest<F> {
    pub file: FileId,
    pub content: F,
    pub syntax_errors: Vec<SyntaxError>,
    pub comments: Vec<Span>,
    /// A template that is read without its values, and so may hold more than its `content`.
    pub is_template: bool,
    /// Some document of the template could not be read.
    pub is_partial: bool,
    /// The text of each of the template's branches, and the manifest in which it is taken.
    pub branches: Vec<(Span, Arc<Self>)>,
}

impl<F> Deref for Manifest<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.content
    }
}

impl<F: Format> Manifest<F> {
    pub fn new(file: FileId, template: Template, is_template: bool, sources: &Sources) -> Self {
        let Template { main, branches, optional } = template;
        let decode = |reading, checked| {
            let branches = Branches { optional: &optional, checked, edited: &[] };
            Self { is_template, ..Self::decode(file, reading, branches, sources) }
        };
        let branches = branches.into_iter().map(|(text, reading)| (text, Arc::new(decode(reading, Some(text)))));
        Self { branches: branches.collect(), ..decode(main, None) }
    }

    fn decode(file: FileId, mut reading: TemplateReading, branches: Branches, sources: &Sources) -> Self {
        let content = F::decode(&mut reading, branches, sources);
        let TemplateReading { comments, errors: syntax_errors, is_partial, .. } = reading;
        Self { file, content, syntax_errors, comments, is_template: true, is_partial, branches: Vec::new() }
    }

    pub fn empty(file: FileId) -> Self {
        let (content, syntax_errors, comments, branches) = Default::default();
        Self { file, content, syntax_errors, comments, is_template: false, is_partial: false, branches }
    }

    /// A file that could not be read or rendered, and so may hold any object.
    pub fn unread(reason: SyntaxError) -> Self {
        let file = reason.span.file;
        Self { syntax_errors: vec![reason], ..Self::empty(file) }
    }

    /// This one, and each in which a branch of the template is taken.
    pub fn readings(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.branches.iter().map(|(_, branch)| &**branch))
    }

    /// The comments of all its readings.
    fn all_comments(&self) -> impl Iterator<Item = Span> {
        self.readings().flat_map(|reading| &reading.comments).copied()
    }

    /// Of what `check` finds with each branch taken, that which lies in the text of the branch.
    pub fn check_branches(&self, sources: &Sources, check: impl Fn(Span, &Arc<Self>) -> Vec<Finding>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (text, branch) in &self.branches {
            let is_own = |finding: &Finding| placeholder::comes_from(finding.span, *text, sources);
            findings.extend(check(*text, branch).into_iter().filter(is_own));
        }
        findings
    }

    /// How much of the file was read. `gaps` are the dialect's own reasons why a part of it is not checked.
    pub fn coverage(&self, is_unread: bool, gaps: impl IntoIterator<Item = String>, sources: &Sources) -> Analysis {
        let source = &sources[self.file];
        let limits = self.syntax_errors.iter().filter(|error| error.is_limit).map(|error| error.message.clone());
        Analysis {
            unchecked: limits.chain(gaps).map(|reason| Unchecked { path: source.path.clone(), reason }).collect(),
            files: Vec::from_iter((!is_unread).then_some(self.file)),
            unrendered: Vec::from_iter((self.is_template && source.pieces.is_none()).then_some(self.file)),
            comments: self.all_comments().collect(),
            ..Analysis::default()
        }
    }
}

/// Whether `span` was printed by one of these parts of a template.
pub fn comes_from_any(span: Span, parts: &[Span], sources: &Sources) -> bool {
    parts.iter().any(|&part| placeholder::comes_from(span, part, sources))
}

/// A string that is not empty, with any holes as the template writes them.
pub fn written(field: Field, sources: &Sources) -> Option<String> {
    field.text().map(str::to_owned).or_else(|| Some(placeholder::as_written(field.hole()?.span, sources)))
}

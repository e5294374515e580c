//! What a dialect hands back to the run.

use std::path::PathBuf;

use super::{Environment, Release, Rendered, Subject, Unit};
use crate::finding::Finding;
use crate::fleet::Member;
use crate::impact::Impact;
use crate::parallel;
use crate::source::{FileId, Span, Unchecked};

/// An edit that bears on node groups, and whose effect the dialect could not work out.
pub struct UnseenEdit {
    /// The edited text.
    pub span: Span,
    /// Why, and what would let iglint see it.
    pub reason: String,
}

/// The secrets that their keys do not give away.
#[derive(Default)]
pub struct Sensitive {
    /// Of Terraform's sensitive variables.
    pub names: Vec<String>,
    /// Values, or their keys.
    pub places: Vec<Span>,
    /// Text to mask as it stands.
    pub texts: Vec<Span>,
}

/// What a dialect found. It may include files read only for context; the run drops those.
#[derive(Default)]
pub struct Analysis {
    /// The files that held something of the dialect's, and were checked.
    pub files: Vec<FileId>,
    /// The other files whose content was evaluated, in either revision: values, snippets, scripts and version pins.
    pub inputs: Vec<PathBuf>,
    /// The files that the user gave the dialect apart from the paths, and that are reported on like those.
    pub given: Vec<PathBuf>,
    /// The templates of node groups that were read without their values.
    pub unrendered: Vec<FileId>,
    /// Where each evaluated node group is defined, once for each environment.
    pub groups: Vec<Span>,
    /// Each of those groups with its values. Left empty unless the run [wants them](Input::wants_members).
    pub members: Vec<Member>,
    /// The same in the base, for at least every cluster that the edit affects.
    pub base_members: Vec<Member>,
    /// Filled if [`Input::wants_releases`](super::Input::wants_releases).
    pub releases: Vec<Release>,
    pub environments: Vec<Environment>,
    /// For the dialects that come later.
    pub rendered: Rendered,
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    pub unseen_edits: Vec<UnseenEdit>,
    /// Edited files that may give values to groups and were not read for those, whatever else read them.
    pub unread_values: Vec<Unchecked>,
    pub sensitive: Sensitive,
    /// The comments that mention iglint.
    pub comments: Vec<Span>,
    /// The same, in the base.
    pub base_comments: Vec<Span>,
    pub impacts: Vec<Impact>,
    /// Those of both revisions. A file in none is a unit of its own.
    pub units: Vec<Unit>,
    /// Left empty unless the run [has policies](Input::has_policies).
    pub subjects: Vec<Subject>,
    /// What is no longer needed, but slow to free. The run frees it once no other work waits for a core.
    pub spent: Vec<Box<dyn Send + Sync>>,
}

impl FromIterator<Self> for Analysis {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), Self::merge)
    }
}

impl Analysis {
    /// What `analyse` makes of all the items, on every core.
    pub fn of_each<'a, T: Sync>(items: &'a [T], analyse: impl Fn(&'a T) -> Self + Sync) -> Self {
        Self::from_iter(parallel::map(items, analyse))
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.inputs.extend(other.inputs);
        self.given.extend(other.given);
        self.unrendered.extend(other.unrendered);
        self.groups.extend(other.groups);
        self.members.extend(other.members);
        self.base_members.extend(other.base_members);
        self.releases.extend(other.releases);
        self.unseen_edits.extend(other.unseen_edits);
        self.unread_values.extend(other.unread_values);
        self.environments.extend(other.environments);
        self.rendered.extend(other.rendered);
        self.findings.extend(other.findings);
        self.unchecked.extend(other.unchecked);
        self.sensitive.names.extend(other.sensitive.names);
        self.sensitive.places.extend(other.sensitive.places);
        self.sensitive.texts.extend(other.sensitive.texts);
        self.comments.extend(other.comments);
        self.base_comments.extend(other.base_comments);
        self.impacts.extend(other.impacts);
        self.units.extend(other.units);
        self.subjects.extend(other.subjects);
        self.spent.extend(other.spent);
        self
    }
}

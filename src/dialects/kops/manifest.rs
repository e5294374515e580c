//! Reads one file as `kops create -f` does: cut into sections, of which only the first document counts.

use std::ops::Range;

use super::{fields, v1alpha3};
use crate::manifest::{self, Branches, Format};
use crate::schema::{Mismatch, Problem};
use crate::source::{Encoding, FileId, SourceFile, Sources, Span};
use crate::syntax::family::{self, Family};
use crate::syntax::placeholder::{Template, TemplateReading};
use crate::syntax::yaml::{self, Document, DuplicateKey};
use crate::syntax::{Field, Node, SyntaxError};

pub const FAMILY: Family = Family {
    groups: &["kops.k8s.io", "kops"],
    kinds: &[("InstanceGroup", &["machineType", "kops.k8s.io/"]), ("Cluster", &["etcdClusters"])],
    embedded_text: &[
        "content",
        "manifest",
        "execContainer",
        "configOverride",
        "configAdditions",
        "annotations",
        "externalCoreFile",
        "identityMappings",
    ],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cluster,
    InstanceGroup,
    SshCredential,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Cluster, Kind::InstanceGroup, Kind::SshCredential];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "Cluster",
            Self::InstanceGroup => "InstanceGroup",
            Self::SshCredential => "SSHCredential",
        }
    }
}

/// A document whose `apiVersion` is in a kOps group.
#[derive(Debug)]
pub struct Object {
    pub root: Node,
    /// `None` for a kind that `kops create -f` does not take.
    pub kind: Option<Kind>,
    /// Whether `root` has v1alpha2's layout, the one that rules know. A v1alpha3 object is converted to it.
    pub is_checkable: bool,
    pub mismatches: Vec<Mismatch>,
    pub duplicates: Vec<DuplicateKey>,
    /// The object follows a separator that kOps does not cut at, so kOps never reads it.
    pub is_dropped: bool,
    /// Read from a template without its values.
    pub is_unrendered: bool,
    /// Rendered with values that nobody named, so the files around it may be its output.
    pub has_found_values: bool,
    /// In a template's branch or loop, so that there may be none of it, or several.
    pub is_optional: bool,
    /// It was read as if the values took a branch that has been edited.
    pub assumes_branch: bool,
}

impl Object {
    pub fn recognise(document: Document, is_dropped: bool) -> Option<Self> {
        let root = Field::new(&document.root);
        let (group, version) = root.child("apiVersion").str()?.split_once('/')?;
        if !matches!(group, "kops.k8s.io" | "kops") {
            return None;
        }
        let kind = Kind::ALL.into_iter().find(|kind| root.child("kind").str() == Some(kind.name()));
        let shape = kind.and_then(|kind| fields::layout_of(kind.name(), version));
        let to_convert = kind.and_then(|kind| fields::shape_of(kind.name())).filter(|_| version == "v1alpha3");
        let Document { mut root, duplicates, .. } = document;
        let mut mismatches = shape.map(|shape| shape.decode(&mut root)).unwrap_or_default();
        if let Some(v1alpha2) = to_convert {
            root = v1alpha3::to_v1alpha2(&root, v1alpha2.name);
            // Only v1alpha2's table knows in which release each field came.
            mismatches.extend(v1alpha2.compare(&root).into_iter().filter(|m| m.problem == Problem::ReleaseBound));
        }
        Some(Self {
            root,
            kind,
            is_checkable: shape.is_some(),
            mismatches,
            duplicates,
            is_dropped,
            is_unrendered: false,
            has_found_values: false,
            is_optional: false,
            assumes_branch: false,
        })
    }

    pub fn field(&self) -> Field<'_> {
        Field::new(&self.root)
    }

    pub fn file(&self) -> FileId {
        self.root.span.file
    }

    /// Such as `v1alpha2`.
    pub fn api_version(&self) -> &str {
        self.field().child("apiVersion").str().and_then(|text| text.split('/').nth(1)).unwrap_or_default()
    }

    pub fn name(&self) -> Field<'_> {
        self.field().child("metadata").child("name")
    }

    pub fn cluster_label(&self) -> Field<'_> {
        self.field().child("metadata").child("labels").child("kops.k8s.io/cluster")
    }

    /// An unknown field when the layout is not one that rules know.
    pub fn spec(&self) -> Field<'_> {
        if self.is_checkable { self.field().child("spec").indexed() } else { Field::unknown(self.field().span()) }
    }

    /// The name, with any holes as the template writes them.
    pub fn written_name(&self, sources: &Sources) -> Option<String> {
        manifest::written(self.name(), sources)
    }

    /// "InstanceGroup nodes".
    pub fn title(&self) -> String {
        let kind = self.kind.map_or("object", Kind::name);
        self.name().text().map_or(kind.to_owned(), |name| format!("{kind} {name}"))
    }
}

/// Something in the way a file is cut that makes kOps skip an object or stop.
#[derive(Debug)]
pub enum SeparatorFault {
    /// A `---` that kOps does not cut at, and the first line of the document after it.
    Inexact { separator: Span, dropped: Span },
    /// An exact separator with nothing but blanks and comments on one side.
    EmptySection { separator: Span, is_last: bool },
}

pub type Manifest = manifest::Manifest<Content>;

#[derive(Default)]
pub struct Content {
    pub objects: Vec<Object>,
    pub separator_faults: Vec<SeparatorFault>,
    /// A template's holes at the margin, which may print whole documents: each one's identity, and its place.
    pub document_holes: Vec<(String, Span)>,
}

pub fn mentions_kops(text: &str) -> bool {
    FAMILY.is_mentioned(text)
}

impl Format for Content {
    const FAMILY: Family = FAMILY;
    const SKIPS_LINKED_CONTEXT: bool = true;

    /// Only for a template, since `read` cuts a plain file in kOps's own way.
    fn decode(reading: &mut TemplateReading, branches: Branches, sources: &Sources) -> Self {
        let TemplateReading { documents, errors, is_partial, .. } = reading;
        errors.extend(documents.iter().filter_map(|document| FAMILY.unrecognised(&document.root, sources)));
        let roots = documents.iter().map(|document| Field::new(&document.root));
        let holes = roots.flat_map(|root| root.hole_entries().chain(root.hole().map(|_| root)).map(Field::key_span));
        let document_holes = holes.map(|span| (sources.text(span).to_owned(), span)).collect();
        let recognise = |document| {
            let object = Object::recognise(document, false)?;
            let version = object.field().child("apiVersion").key_span();
            let is_optional = manifest::comes_from_any(version, branches.optional, sources);
            let assumes_branch = manifest::comes_from_any(object.root.span, branches.edited, sources);
            Some(Object { is_unrendered: true, is_optional, assumes_branch, ..object })
        };
        let objects: Vec<Object> = documents.drain(..).filter_map(recognise).collect();
        let has_kind = |object: &Object| object.kind.is_some() || !object.field().child("kind").is_unknown();
        *is_partial |= !objects.iter().all(has_kind) || (objects.is_empty() && errors.is_empty());
        Self { objects, document_holes, separator_faults: Vec::new() }
    }

    fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    fn takes_edited_branches(after: &Manifest) -> bool {
        !after.branches.is_empty()
    }

    fn read(file: FileId, sources: &Sources) -> Option<Manifest> {
        let source = &sources[file];
        if !mentions_kops(&source.text) {
            return None;
        }
        if let Some(conflict) = FAMILY.conflict(file, source) {
            return Some(Manifest::unread(conflict));
        }
        let mut manifest = Manifest::empty(file);
        let (mut embedded, mut expansion) = (Vec::new(), yaml::Expansion::default());
        let sections = sections(source);
        manifest.content.objects.reserve_exact(sections.len());
        for (index, section) in sections.iter().enumerate() {
            let separator = |after: &Range<usize>| {
                let start = after.end + source.text[after.end..].find('-').unwrap_or(0);
                Span::new(file, start..start + 3)
            };
            if !manifest.read_section(sources, section.clone(), &mut embedded, &mut expansion) && sections.len() > 1 {
                let is_last = index + 1 == sections.len();
                let separator = separator(&sections[index - usize::from(is_last)]);
                manifest.content.separator_faults.push(SeparatorFault::EmptySection { separator, is_last });
            }
        }
        if manifest.is_empty() && !FAMILY.opens_like_a_manifest(&source.text) {
            return FAMILY
                .behind_other_text(file, source)
                .filter(|_| !manifest.syntax_errors.is_empty())
                .map(Manifest::unread);
        }
        if manifest.is_empty() && manifest.syntax_errors.is_empty() {
            return None;
        }
        // Rendered text is a template still if it is meant for `envsubst` next.
        let may_be_template = source.pieces.is_none() || source.text.contains("${");
        if may_be_template && family::has_placeholder(&source.text, &embedded, manifest.syntax_errors.is_empty()) {
            return Some(Manifest::unrendered(file, sources));
        }
        manifest.syntax_errors.extend(family::invalid_byte(file, source));
        Some(manifest)
    }
}

impl Manifest {
    /// The template as it is read without values.
    pub fn unrendered(file: FileId, sources: &Sources) -> Self {
        Self::new(file, Template::read(file, sources), true, sources)
    }

    /// Returns whether the section holds anything.
    fn read_section(
        &mut self,
        sources: &Sources,
        section: Range<usize>,
        embedded: &mut Vec<Span>,
        expansion: &mut yaml::Expansion,
    ) -> bool {
        let source = &sources[self.file];
        let stream = yaml::parse_part(self.file, &source.text, section.clone(), expansion);
        let has_content = stream.error.is_some() || stream.documents.iter().any(|d| !Field::new(&d.root).is_absent());
        self.comments.extend(stream.comments);
        let json_error = || stream.documents.first().and_then(|first| not_strict_json(first, source, section));
        self.syntax_errors.extend(stream.error.or(stream.refusal).or_else(json_error));
        for (index, document) in stream.documents.into_iter().enumerate() {
            if index > 0 && Field::new(&document.root).is_set() {
                let dropped = Field::new(&document.root).span();
                let separator = document.marker.unwrap_or(dropped);
                self.content.separator_faults.push(SeparatorFault::Inexact { separator, dropped });
            }
            FAMILY.collect_embedded_text(&document.root, source, embedded);
            self.syntax_errors.extend(FAMILY.unrecognised(&document.root, sources));
            self.content.objects.extend(Object::recognise(document, index > 0));
        }
        has_content
    }
}

/// kOps cuts at each line feed, `---`, line feed, after turning CRLF into LF. It works on bytes, so it finds no
/// cut in UTF-16.
fn sections(source: &SourceFile) -> Vec<Range<usize>> {
    let text = source.text.as_str();
    let (mut sections, mut start) = (Vec::new(), 0);
    if !matches!(source.encoding, Encoding::Utf16 { .. }) {
        let dashes = memchr::memchr_iter(b'\n', text.as_bytes()).filter(|&at| text[at..].starts_with("\n---"));
        for at in dashes {
            let rest = &text[at + 4..];
            if let Some(next) = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")).filter(|_| at >= start) {
                sections.push(start..at - usize::from(text[start..at].ends_with('\r')));
                start = text.len() - next.len();
            }
        }
    }
    sections.push(start..text.len());
    sections
}

/// kOps reads a section that starts with `{` as JSON, never as a YAML flow mapping.
fn not_strict_json(document: &Document, source: &SourceFile, section: Range<usize>) -> Option<SyntaxError> {
    let text = &source.text[section.clone()];
    let has_mark = section.start == 0 && source.encoding != Encoding::Utf8;
    if has_mark || !text.trim_start().starts_with('{') {
        return None;
    }
    let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
    let line = source.line_range(source.line_of(section.start as u32) + error.line().saturating_sub(1));
    let at = source.text.floor_char_boundary((line.start + error.column().saturating_sub(1)).min(line.end));
    let span = Span::new(document.root.span.file, at..source.text.ceil_char_boundary(at + 1));
    let cause = error.to_string();
    let cause = cause.split(" at line").next().unwrap_or_default();
    Some(SyntaxError::new(format!("an object that starts with `{{` must be strict JSON: {cause}"), span))
}

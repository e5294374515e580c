//! Reads one file as `kubectl apply -f` does, and keeps Karpenter's objects.

use std::path::Path;

use super::{fields, kustomize};
pub use crate::kubernetes::karpenter::{AWS_GROUP, CORE_GROUP};
use crate::kubernetes::karpenter::{GROUPS, OTHER_CLASSES, is_other_class};
use crate::manifest::{self, Branches, Format};
use crate::schema::{Mismatch, Shape};
use crate::source::{FileId, Snapshot, Sources};
use crate::syntax::family::Family;
use crate::syntax::placeholder::TemplateReading;
use crate::syntax::yaml::{Document, DuplicateKey};
use crate::syntax::{Field, Node};
use crate::text;

pub const FAMILY: Family = Family {
    groups: &GROUPS,
    kinds: &[
        ("NodePool", &["nodeClassRef"]),
        ("EC2NodeClass", &["SelectorTerms"]),
        (OTHER_CLASSES[0].0, &[OTHER_CLASSES[0].1]),
        (OTHER_CLASSES[1].0, &[OTHER_CLASSES[1].1]),
        (OTHER_CLASSES[2].0, &[OTHER_CLASSES[2].1]),
    ],
    embedded_text: &["userData", "annotations"],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Pool,
    Class,
}

impl Kind {
    pub const ALL: [Kind; 2] = [Kind::Pool, Kind::Class];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pool => "NodePool",
            Self::Class => "EC2NodeClass",
        }
    }

    pub fn group(self) -> &'static str {
        match self {
            Self::Pool => CORE_GROUP,
            Self::Class => AWS_GROUP,
        }
    }
}

/// A document, or an item of a List, whose `apiVersion` is in one of Karpenter's groups; or another provider's class.
pub struct Object {
    pub root: Node,
    /// `None` unless it is a v1 NodePool or EC2NodeClass, whose layout the rules know.
    pub kind: Option<Kind>,
    /// The fields of its kind, in v1 or v1beta1.
    pub shape: Option<&'static Shape>,
    /// The name, with any holes as the template writes them.
    pub written_name: String,
    /// The one that it was rendered for.
    pub environment: Option<String>,
    pub duplicates: Vec<DuplicateKey>,
    pub mismatches: Vec<Mismatch>,
    /// Kustomize merges it into another object, so it defines none itself.
    pub is_patch: bool,
    /// It was read as if the values took a branch that has been edited.
    pub assumes_branch: bool,
    /// A template prints its `apiVersion` only for some values.
    pub is_conditional: bool,
}

impl Object {
    fn recognise(root: &Node, duplicates: &[DuplicateKey], branches: Branches, sources: &Sources) -> Option<Self> {
        let field = Field::new(root);
        let (group, version) = field.child("apiVersion").str()?.split_once('/')?;
        if !is_of_other_provider(field) && !GROUPS.contains(&group) {
            return None;
        }
        let is_it = |kind: &Kind| field.child("kind").str() == Some(kind.name()) && group == kind.group();
        let kind = Kind::ALL.into_iter().find(is_it);
        let conditional = branches.checked.as_ref().map_or(branches.optional, std::slice::from_ref);
        let is_conditional = manifest::comes_from_any(field.child("apiVersion").span(), conditional, sources);
        let shape = kind.and_then(|kind| match version {
            "v1" => fields::shape_of(kind),
            // A template that chooses the version may choose the fields to go with it.
            "v1beta1" if !is_conditional => fields::BETA_KINDS.child(kind.name()),
            _ => None,
        });
        let kind = kind.filter(|_| version == "v1");
        let mismatches = shape.map(|shape| fields::compare(shape, root)).unwrap_or_default();
        Some(Self {
            root: if kind.is_some() { fields::with_faults_unknown(root, &mismatches) } else { root.clone() },
            kind,
            shape,
            mismatches,
            environment: sources[root.span.file].environment.clone(),
            is_patch: false,
            assumes_branch: !branches.edited.is_empty(),
            is_conditional,
            written_name: written(field.get("metadata.name"), sources).unwrap_or_default(),
            duplicates: duplicates.iter().filter(|key| root.span.contains(key.second)).cloned().collect(),
        })
    }

    pub fn field(&self) -> Field<'_> {
        Field::new(&self.root)
    }

    pub fn file(&self) -> FileId {
        self.root.span.file
    }

    /// Whether the two may be in one cluster. A plain file serves every environment.
    pub fn may_meet(&self, other: &Self) -> bool {
        self.environment.is_none() || other.environment.is_none() || self.environment == other.environment
    }

    pub fn name(&self) -> Field<'_> {
        self.field().get("metadata.name")
    }

    /// Whether it was rendered with a name that is not known, and so may come out as any other.
    pub fn is_unnamed(&self, sources: &Sources) -> bool {
        self.name().is_unknown() && sources[self.file()].placement.is_some()
    }

    pub fn spec(&self) -> Field<'_> {
        self.field().child("spec")
    }

    /// The kind as written, which may be an older one such as `Provisioner`.
    pub fn kind_name(&self) -> &str {
        self.field().child("kind").text().unwrap_or("object")
    }

    /// Whether it defines a group of nodes, in any API version.
    pub fn is_pool(&self) -> bool {
        !self.is_patch && matches!(self.kind_name(), "NodePool" | "Provisioner")
    }

    /// Whether its kind is missing, a hole or a slip, so that it may be a pool or a class.
    fn has_lost_kind(&self) -> bool {
        let names = Kind::ALL.map(Kind::name);
        let kind = self.field().child("kind").text();
        kind.is_none_or(|kind| !names.contains(&kind) && text::nearest(kind, names).is_some())
    }

    /// "NodePool default".
    pub fn title(&self) -> String {
        format!("{} {}", self.kind_name(), self.written_name).trim_end().to_owned()
    }
}

fn is_of_other_provider(root: Field) -> bool {
    root.child("kind").str().zip(root.child("apiVersion").str()).is_some_and(|(kind, api)| is_other_class(kind, api))
}

/// A string, with any holes as the template writes them, but for the quotes around them.
pub fn written(field: Field, sources: &Sources) -> Option<String> {
    let text = manifest::written(field, sources)?;
    Some(if field.text().is_some() { text } else { text.trim_matches(['"', '\'']).to_owned() })
}

pub type Manifest = manifest::Manifest<Content>;

#[derive(Default)]
pub struct Content {
    pub objects: Vec<Object>,
    /// Those of Auto Mode and of other clouds, which no rule knows. They are kept only to tell that an edit changes one.
    pub other_classes: Vec<Object>,
}

impl Format for Content {
    const FAMILY: Family = FAMILY;
    const TAKES_RENDERED: bool = true;

    fn decode(reading: &mut TemplateReading, branches: Branches, sources: &Sources) -> Self {
        let mut content = Self::default();
        for Document { root, duplicates, .. } in &reading.documents {
            for root in members(root) {
                match Object::recognise(root, duplicates, branches, sources) {
                    Some(class) if is_of_other_provider(class.field()) => content.other_classes.push(class),
                    Some(object) => content.objects.push(object),
                    None => reading.errors.extend(FAMILY.unrecognised(root, sources)),
                }
            }
        }
        content
    }

    fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.other_classes.is_empty()
    }

    fn complete(manifest: &mut Manifest, snapshot: &Snapshot, sources: &Sources) {
        kustomize::open_fragments(manifest, snapshot, sources);
    }

    /// Such as `pool.yaml` or `pool.yml.tpl`.
    fn may_be_context(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.split('.').skip(1).any(|part| matches!(part, "yaml" | "yml" | "json" | "tpl" | "tftpl" | "tmpl"))
    }
}

impl Manifest {
    /// Whether the file may hold objects that could not be read.
    pub fn hides_objects(&self) -> bool {
        self.is_partial || !self.syntax_errors.is_empty() || self.objects.iter().any(Object::has_lost_kind)
    }
}

/// The items of a List, or else the document itself.
fn members(root: &Node) -> &[Node] {
    let is_list = Field::new(root).child("kind").str().is_some_and(|kind| kind.ends_with("List"));
    root.entry("items").filter(|_| is_list).map_or(std::slice::from_ref(root), |items| items.value.items())
}

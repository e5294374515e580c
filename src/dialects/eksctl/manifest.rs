//! A file, as eksctl reads it.

use super::fields;
use crate::manifest::{self, Branches, Format};
use crate::schema::Mismatch;
use crate::source::{Sources, Span};
use crate::syntax::family::Family;
use crate::syntax::placeholder::TemplateReading;
use crate::syntax::yaml::Document;
use crate::syntax::{Field, Node};
use crate::text;

pub const FAMILY: Family = Family {
    groups: &["eksctl.io"],
    kinds: &[(KIND, &["nodeGroups", "managedNodeGroups"])],
    embedded_text: &["preBootstrapCommands", "overrideBootstrapCommand", "configurationValues"],
};

pub const API_VERSION: &str = "eksctl.io/v1alpha5";
pub const KIND: &str = "ClusterConfig";

pub type Manifest = manifest::Manifest<Content>;

#[derive(Default)]
pub struct Content {
    /// eksctl reads only the first, but the others are checked too.
    pub configs: Vec<Config>,
    /// The documents in eksctl's API group that it does not recognise.
    pub unrecognised: Vec<Node>,
}

/// A ClusterConfig document.
#[derive(Clone)]
pub struct Config {
    /// As it is written.
    pub document: Document,
    /// As rules see it; see [`fields::decode`].
    pub root: Node,
    pub mismatches: Vec<Mismatch>,
    /// An earlier document, which eksctl reads instead.
    pub hidden_by: Option<Span>,
}

impl Format for Content {
    const FAMILY: Family = FAMILY;

    fn decode(reading: &mut TemplateReading, branches: Branches, sources: &Sources) -> Self {
        let (mut configs, mut unrecognised, mut first) = (Vec::new(), Vec::new(), None);
        let TemplateReading { documents, errors, .. } = reading;
        for mut document in documents.drain(..) {
            let root = Field::new(&document.root);
            let (version, kind) = (root.child("apiVersion"), root.child("kind"));
            let is_optional = manifest::comes_from_any(version.key_span(), branches.optional, sources);
            let hidden_by = first;
            first = first.or((!is_optional && !version.is_unknown()).then(|| kind.span()));
            if version.str() == Some(API_VERSION) && (kind.str() == Some(KIND) || kind.is_unknown()) {
                let (root, mismatches) = fields::decode(&mut document.root);
                configs.push(Config { document, root, mismatches, hidden_by });
            } else if version.str().is_some_and(|version| version.starts_with("eksctl.io/"))
                && kind.str().is_none_or(|kind| text::nearest(kind, [KIND, "Cluster"]).is_some())
            {
                unrecognised.push(document.root);
            } else {
                errors.extend(FAMILY.unrecognised(&document.root, sources));
            }
        }
        // eksctl stops parsing after the first document.
        if let Some(config) = configs.first().filter(|config| config.hidden_by.is_none()) {
            let (text, end) = (&sources[config.root.span.file].text, config.root.span.range().end);
            let end = ["\n---", "\n..."].iter().filter_map(|marker| Some(end + text[end..].find(marker)?)).min();
            let is_read = |span: Span| end.is_none_or(|end| span.range().start < end);
            errors.retain(|e| e.is_limit || is_read(e.span) || configs.iter().any(|c| c.root.span.contains(e.span)));
        }
        Self { configs, unrecognised }
    }

    fn is_empty(&self) -> bool {
        self.configs.is_empty() && self.unrecognised.is_empty()
    }
}

impl Manifest {
    /// Where reading fails, when that hides the ClusterConfig.
    pub fn fault(&self) -> Option<Span> {
        let unread = self.is_partial.then(|| Span::new(self.file, 0..0));
        let other = self.unrecognised.first().map(|root| Field::new(root).span());
        self.syntax_errors.first().map(|error| error.span).or(unread).or(other).filter(|_| self.configs.is_empty())
    }
}

//! A file, as eksctl reads it.

use crate::source::{FileId, Sources, Span};
use crate::syntax::family::Family;
use crate::syntax::{Field, Node, SyntaxError};

pub static FAMILY: Family = Family {
    groups: &["eksctl.io/"],
    embedded_text: &["preBootstrapCommands", "overrideBootstrapCommand", "configurationValues"],
};

pub struct Manifest {
    pub file: FileId,
    pub configs: Vec<Node>,
    pub syntax_errors: Vec<SyntaxError>,
    pub comments: Vec<Span>,
}

impl Manifest {
    pub fn read(file: FileId, sources: &Sources) -> Option<Self> {
        let main = FAMILY.read(file, sources)?.content.main;
        let is_config = |root: &Node| Field::new(root).child("kind").str() == Some("ClusterConfig");
        let configs = main.documents.into_iter().map(|document| document.root).filter(is_config).collect();
        Some(Self { file, configs, syntax_errors: main.errors, comments: main.comments })
    }
}

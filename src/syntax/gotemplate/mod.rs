//! Go's `text/template`, as `kops toolbox template` runs it.

use crate::source::{Draft, FileId, Sources, Span};
use crate::syntax::Node;

#[derive(Clone, Debug, Default)]
pub struct Values {}

impl Values {
    pub fn merge_tree(&mut self, _root: &Node) {}

    pub fn set(&mut self, _assignments: &str, _as_string: bool) -> Result<(), String> {
        Ok(())
    }

    pub fn default_to_unknown(&mut self, _key: &str) {}
}

#[derive(Clone, Debug)]
pub struct RenderError {
    pub kind: RenderErrorKind,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub related: Vec<(Span, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenderErrorKind {
    Syntax,
    UnknownFunction,
    MissingKey,
    Failed,
    Limit,
    Undecided,
}

pub fn render(
    _template: FileId,
    _snippets: &[FileId],
    _values: &Values,
    _sources: &Sources,
) -> Result<Draft, RenderError> {
    Ok(Draft::default())
}

pub fn check_syntax(_template: FileId, _sources: &Sources) -> Option<RenderError> {
    None
}

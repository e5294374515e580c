//! An object while it is being built.

use super::tree;
use crate::kubernetes::karpenter::{GROUPS, is_other_class};
use crate::source::Span;
use crate::syntax::{Field, Node};

pub const KINDS: [&str; 2] = ["NodePool", "EC2NodeClass"];

pub struct Object {
    pub root: Node,
    /// Patches and references may still use these.
    pub former_names: Vec<String>,
    /// The prefixes and suffixes that it has been given, which tell copies of one base apart.
    pub affixes: Vec<String>,
}

impl Object {
    pub fn new(root: Node) -> Self {
        Self { root, former_names: Vec::new(), affixes: Vec::new() }
    }

    pub fn text(&self, path: &str) -> &str {
        Field::new(&self.root).get(path).str().unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.text("kind")
    }

    pub fn name(&self) -> &str {
        self.text("metadata.name")
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind(), self.name())
    }

    /// What no two objects of a build may share.
    pub fn identity(&self) -> String {
        ["metadata.name", "kind", "apiVersion", "metadata.namespace"].map(|path| self.text(path)).join("\n")
    }

    pub fn name_span(&self) -> Span {
        Field::new(&self.root).get("metadata.name").span()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.former_names.iter().map(String::as_str).chain([self.name()])
    }

    pub fn group_and_version(&self) -> (&str, &str) {
        let written = self.text("apiVersion");
        written.split_once('/').unwrap_or(("", written))
    }

    pub fn is_karpenter(&self) -> bool {
        let (group, _) = self.group_and_version();
        GROUPS.contains(&group) || is_other_class(self.kind(), self.text("apiVersion"))
    }

    /// Whether it only serves the build, and is left out of the output.
    pub fn is_local(&self) -> bool {
        let mark = Field::new(&self.root).get("metadata.annotations").child("config.kubernetes.io/local-config");
        mark.node().and_then(tree::text_of).is_some_and(|value| value != "false")
    }

    /// Makes an edit that may rename it.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Node) -> T) -> T {
        let name = self.name().to_owned();
        let result = edit(&mut self.root);
        if name != self.name() {
            self.former_names.push(name);
        }
        result
    }

    /// Whether it has the group, version and kind that `spec` gives, if it gives any.
    pub fn is_of(&self, spec: Field) -> bool {
        let (group, version) = self.group_and_version();
        let own = [("group", group), ("version", version), ("kind", self.kind())];
        own.iter().all(|(key, own)| spec.child(key).text().is_none_or(|wanted| wanted == *own))
    }
}

//! What Argo CD and Flux deploy, as their objects say it. Callers decide which paths are in this repository.

use std::path::{Path, PathBuf};

use crate::source::{FileId, Snapshot, Sources, paths};
use crate::syntax::placeholder::Template;
use crate::syntax::{Field, Node, yaml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Application,
    /// Its generators fill in the Application that it holds.
    ApplicationSet,
    HelmRelease,
    /// Flux's, which names a directory.
    Kustomization,
}

/// One object that deploys something. What a template or a generator fills in is unknown.
#[derive(Clone, Debug)]
pub struct Deployer {
    pub tool: Tool,
    pub root: Node,
}

/// A quick test that may say yes too often.
pub fn is_mentioned(text: &str) -> bool {
    let is_flux = || ["helm.toolkit.fluxcd.io/", "kustomize.toolkit.fluxcd.io/"].iter().any(|it| text.contains(it));
    text.contains("argoproj.io/v1") && text.contains("Application") || text.contains("fluxcd") && is_flux()
}

/// The objects in one file.
pub fn read(file: FileId, sources: &Sources) -> Vec<Deployer> {
    let text = &sources[file].text;
    if !is_mentioned(text) {
        return Vec::new();
    }
    let stream = yaml::parse(file, text, 0..text.len());
    // Actions outside quotes make the file a template. Those inside are only text.
    let is_template = stream.error.is_some() || text.contains(": {{");
    let documents = if is_template { Template::read(file, sources).main.documents } else { stream.documents };
    let members = |root: Node| root.entry("items").map_or_else(|| vec![root.clone()], |it| it.value.items().to_vec());
    documents.into_iter().flat_map(|document| members(document.root)).filter_map(Deployer::recognise).collect()
}

impl Deployer {
    fn recognise(root: Node) -> Option<Self> {
        let field = Field::new(&root);
        let tool = match (field.child("apiVersion").str()?.split('/').next()?, field.child("kind").str()?) {
            ("argoproj.io", "Application") => Tool::Application,
            ("argoproj.io", "ApplicationSet") => Tool::ApplicationSet,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Tool::HelmRelease,
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Tool::Kustomization,
            _ => return None,
        };
        Some(Self { tool, root })
    }

    pub fn name(&self) -> Field<'_> {
        Field::new(&self.root).get("metadata.name")
    }

    /// For an ApplicationSet, that of the Application in it.
    pub fn spec(&self) -> Field<'_> {
        Field::new(&self.root).get(if self.tool == Tool::ApplicationSet { "spec.template.spec" } else { "spec" })
    }

    /// Each thing that it deploys: a source of Argo CD, the `chart.spec` of a HelmRelease, or a Kustomization's `spec`.
    pub fn sources(&self) -> Vec<Field<'_>> {
        let spec = self.spec();
        match self.tool {
            Tool::HelmRelease => vec![spec.get("chart.spec")],
            Tool::Kustomization => vec![spec],
            _ if spec.child("sources").items().next().is_some() => spec.child("sources").items().collect(),
            _ => vec![spec.child("source")],
        }
    }

    /// The directory that one of its sources names, from the top of a git repository.
    pub fn path<'a>(&self, source: Field<'a>) -> Option<&'a str> {
        match self.tool {
            Tool::HelmRelease if source.get("sourceRef.kind").str() == Some("HelmRepository") => None,
            Tool::HelmRelease => source.child("chart").str(),
            // These name a chart or an image in a registry, and no directory of a git repository.
            _ if source.child("chart").str().is_some_and(|name| !name.is_empty()) => None,
            _ if source.child("repoURL").str().is_some_and(|address| address.starts_with("oci://")) => None,
            _ => source.child("path").str(),
        }
    }
}

/// Where `written`, a path from the top of a repository, may lead from an object in `directory`. Outside git the top is
/// not known, so each directory above is tried, the highest first.
pub fn places(written: &str, directory: &Path, snapshot: &Snapshot) -> Vec<PathBuf> {
    let place = |top: &Path| Some(paths::normalise(&top.join(written.trim_start_matches('/'))));
    let tops = Vec::from_iter(snapshot.ancestors(directory));
    tops.into_iter().rev().filter_map(|top| place(top).filter(|path| path.starts_with(top))).collect()
}

//! The files that say which release of Karpenter's chart is installed: Flux, Argo CD, helmfile and `Chart.yaml`.

use crate::manifest::gitops::{self, Tool};
use crate::releases;
use crate::source::{FileId, SourceFile, Sources, Span, paths};
use crate::syntax::placeholder::Template;
use crate::syntax::{Field, yaml};
use crate::version::Version;

const CHART: &str = "karpenter";

pub struct Installation {
    pub version: Option<Version>,
    pub span: Span,
    /// What applies an edit of the version. Flux and Argo CD need no command.
    pub command: Option<&'static str>,
}

/// A quick test that may say yes too often.
pub fn is_mentioned(file: &SourceFile) -> bool {
    let has = |word: &str| memchr::memmem::find(file.text.as_bytes(), word.as_bytes()).is_some();
    paths::has_extension(&file.path, &["yaml", "yml", "gotmpl"])
        && has(CHART)
        && (gitops::is_mentioned(&file.text) || ["OCIRepository", "releases:", "dependencies:"].into_iter().any(has))
}

pub fn read(file: FileId, sources: &Sources) -> Vec<Installation> {
    let source = &sources[file];
    if !is_mentioned(source) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut add = |version: Field, command| {
        if !version.is_absent() {
            found.push(Installation { version: version.str().and_then(release), span: version.span(), command });
        }
    };
    for deployer in gitops::read(file, sources) {
        for source in deployer.sources() {
            let chart = source.child("chart");
            // A patch of a HelmRelease gives the version alone.
            let is_patch = chart.is_absent() && deployer.name().str() == Some(CHART);
            match deployer.tool {
                Tool::HelmRelease if is_chart(chart) || is_patch => add(source.child("version"), None),
                Tool::Application | Tool::ApplicationSet if is_chart(chart) || is_image(source.child("repoURL")) => {
                    add(source.child("targetRevision"), None);
                }
                _ => {}
            }
        }
    }
    let stream = yaml::parse(file, &source.text, 0..source.text.len());
    let is_template = stream.error.is_some() || source.text.contains("{{");
    for document in if is_template { Template::read(file, sources).main.documents } else { stream.documents } {
        let root = Field::new(&document.root);
        if root.child("kind").str() == Some("OCIRepository") && is_image(root.get("spec.url")) {
            let range = root.get("spec.ref.semver");
            add(if range.is_absent() { root.get("spec.ref.tag") } else { range }, None);
        }
        for release in root.child("releases").items() {
            if is_chart(release.child("chart")) && release.child("installed").bool() != Some(false) {
                add(release.child("version"), Some("helmfile apply"));
            }
        }
        if source.path.ends_with("Chart.yaml") {
            let dependencies = root.child("dependencies").items().filter(|it| is_chart(it.child("name")));
            // A chart beside this one has version numbers of its own.
            let is_local =
                |it: &Field| it.child("repository").str().is_none_or(|at| at.is_empty() || at.starts_with("file:"));
            dependencies.filter(|it| !is_local(it)).for_each(|it| add(it.child("version"), None));
        }
    }
    found
}

/// `karpenter`, in any repository but not in a directory.
fn is_chart(name: Field) -> bool {
    name.str().is_some_and(|name| name.rsplit('/').next() == Some(CHART) && !name.starts_with(['.', '/']))
}

fn is_image(address: Field) -> bool {
    address.str().is_some_and(|address| address.starts_with("oci://") && address.ends_with("/karpenter/karpenter"))
}

/// A range within one minor, such as `1.8.x` or `~1.8.0`, installs its latest patch. A wider one does not tell.
fn release(written: &str) -> Option<Version> {
    let minor = written.strip_prefix('~').or_else(|| written.strip_suffix(".x")).or_else(|| written.strip_suffix(".*"));
    match minor {
        Some(minor) => releases::karpenter::latest_of(Version::parse(minor)?.series()),
        None => Version::parse(written.trim_start_matches('=')),
    }
}

//! The releases that a cluster runs, from which `iglint upgrade` plans its steps.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::config::Tool;
use crate::source::{Sources, Span};
use crate::version::Version;

/// One tool of one cluster in one environment.
pub struct Release {
    pub dialect: &'static str,
    /// As in the ids of its groups, and in its findings. Empty when it is not known.
    pub cluster: String,
    pub environment: Option<String>,
    pub tool: Tool,
    /// As the files have it, whatever the floors. `None` where no file records it, or the value is not known.
    pub version: Option<Version>,
    /// What the base has instead, if it has another minor.
    pub edited_from: Option<Version>,
    /// The directory of its root module, which may be far from where the version is written.
    pub root: Option<PathBuf>,
    /// Where the version is written, or else what defines the cluster.
    pub span: Span,
    /// In a step that raises this tool: what carries it out, in order, before the commands of the step's groups.
    pub commands: Vec<String>,
}

impl Release {
    pub fn new(dialect: &'static str, cluster: String, tool: Tool, version: Option<Version>, span: Span) -> Self {
        let (environment, edited_from, root, commands) = Default::default();
        Self { dialect, cluster, environment, tool, version, edited_from, root, span, commands }
    }

    /// Sets each `edited_from` by the base's release in the same place, or else by its first of that cluster.
    pub fn compare(releases: &mut [Self], base: &[Self], sources: &Sources) {
        let keys = |release: &Self| {
            let place = (&sources[sources.origin(release.span).file].path, &sources[release.span.file].environment);
            [Some(place), None].map(|place| (release.tool, release.cluster.clone(), place))
        };
        let known: HashMap<_, _> = base.iter().rev().flat_map(|old| keys(old).map(|key| (key, old.version))).collect();
        for release in releases {
            let old = keys(release).iter().find_map(|key| known.get(key)).copied().flatten();
            release.edited_from = old.filter(|old| release.version.is_some_and(|now| now.series() != old.series()));
        }
    }

    /// Whether something in another tree is filed under the name of this cluster's directory, as `k8s/staging/pools`
    /// is for `terraform/staging`. An environment counts instead of the file, which other environments may share.
    pub fn is_named_by(&self, environment: Option<&str>, file: &Path, sources: &Sources) -> bool {
        let directory = self.root.as_deref().unwrap_or_else(|| sources[sources.origin(self.span).file].directory());
        let shared = file.iter().zip(directory).take_while(|(a, b)| a == b).count();
        directory.iter().skip(shared).last().is_some_and(|name| match environment {
            Some(environment) => Path::new(environment).iter().any(|part| part == name),
            None => file.iter().skip(shared).any(|part| part == name),
        })
    }
}

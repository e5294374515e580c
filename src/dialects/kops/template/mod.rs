//! Renders Go templates with the values that the settings give or that lie near them, as `kops toolbox template` does.

mod deployments;
mod discovery;
mod inputs;
mod layers;
mod nearby;
mod output;
mod renderer;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::manifest::{self, Manifest};
use crate::dialect::Input;
use crate::parallel;
use crate::source::{FileId, Snapshot, Span};
pub use deployments::Search;
pub use renderer::Renderer;

/// Marks of Jinja and gomplate, whose actions look like Go's but are not kOps's to render.
const OTHER_LANGUAGES: [&str; 4] = ["{%", "getenv ", "datasource \"", ".Env."];

pub fn may_be_for_kops(text: &str) -> bool {
    text.contains("{{") && !OTHER_LANGUAGES.iter().any(|mark| text.contains(mark))
}

/// Whether a file may have no manifest text of its own, and take it all from snippets.
pub fn may_include_manifests(text: &str) -> bool {
    text.contains("{{") && (text.contains("include \"") || text.contains("template \""))
}

/// The names of the environments that the config gives the templates; one without a name if they have none.
pub fn environments(input: &Input, manifests: &[Arc<Manifest>]) -> Vec<Option<String>> {
    if !input.config.renders_templates() {
        return vec![None];
    }
    let mut names = BTreeSet::new();
    for template in candidates(input, input.current, manifests) {
        let settings = input.config.settings_for(&input.sources[template].path);
        names.extend(settings.template.environments.iter().map(|(name, _)| Some(name.clone())));
    }
    if names.is_empty() { vec![None] } else { names.into_iter().collect() }
}

/// The files with Go actions, among those asked for and those read for context.
fn candidates(input: &Input, snapshot: &Snapshot, manifests: &[Arc<Manifest>]) -> Vec<FileId> {
    let sources = input.sources;
    let candidate = |file: FileId| is_candidate(&sources[file].text).then_some(file);
    let mut files = parallel::filter_map(manifests, |it| candidate(sources.origin(Span::new(it.file, 0..0)).file));
    files.extend(parallel::filter_map(&snapshot.files, |&file| candidate(file)));
    crate::text::distinct(files)
}

fn is_candidate(text: &str) -> bool {
    may_be_for_kops(text) && (manifest::mentions_kops(text) || may_include_manifests(text))
}

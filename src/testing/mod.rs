//! What the property tests and the fuzz targets share: a run in memory that asserts what must hold for any input.

#[cfg(test)]
mod properties;
#[cfg(test)]
mod reformat;
#[cfg(test)]
mod samples;
mod session;
pub mod targets;
#[cfg(test)]
mod yaml_agreement;

use std::path::Path;

#[cfg(test)]
pub use samples::seeded;

use crate::config::Settings;
use crate::lint::Outcome;
use crate::report::diagnostic::Diagnostic;
use crate::source::{Overlay, Sources, Span};
use crate::syntax::yaml;
use crate::workspace::{self, Checked, Options};

/// Pairs of path and text.
type Files<'a> = [(&'a str, &'a str)];

/// Templates are rendered when there is a `values.yaml`, with the files in `snippets`.
fn check(current: &Files, base: Option<&Files>) -> Outcome {
    let mut settings = Settings::default();
    if current.iter().any(|&(path, _)| path == "values.yaml") {
        settings.template.shared.values.push("/values.yaml".into());
        settings.template.snippets.push("/snippets".into());
    }
    let options = Options { flags: settings, ..Options::in_memory(base.map(Overlay::of_texts)) };
    let Checked { sources, outcome, .. } = workspace::check(&options, &Overlay::of_texts(current)).expect("a check");
    let sources = &sources;
    for finding in &outcome.findings {
        let related = finding.related.iter().map(|label| label.span);
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        related.chain(edits).chain([finding.span]).for_each(|span| assert_in_file(span, sources, &finding.rule));
        Diagnostic::new(finding, sources);
    }
    for impact in &outcome.impacts {
        assert_in_file(impact.span, sources, &impact.id.name);
        for cause in &impact.causes {
            let spans = cause.related.iter().map(|label| label.span).chain(cause.old_span).chain([cause.span]);
            spans.for_each(|span| assert_in_file(span, sources, &cause.field));
        }
    }
    outcome
}

fn parse_yaml(text: &str) -> yaml::Stream {
    let sources = Sources::new(Path::new("/"));
    let file = sources.add(crate::source::SourceFile::new("/file.yaml".into(), text.into()));
    let text = &sources[file].text;
    let stream = yaml::parse(file, text, 0..text.len());
    for document in &stream.documents {
        document.root.walk(&mut |node| {
            assert_in_file(node.span, &sources, "a value");
            node.entries().iter().for_each(|entry| assert_in_file(entry.key_span, &sources, "a key"));
        });
    }
    let others = stream.comments.iter().copied().chain(stream.error.as_ref().map(|error| error.span));
    others.for_each(|span| assert_in_file(span, &sources, "a comment or an error"));
    stream
}

#[track_caller]
fn assert_in_file(span: Span, sources: &Sources, owner: &str) {
    let text = &sources[span.file].text;
    assert!(text.get(span.range()).is_some(), "the span of {owner}, {span:?}, is not a range of {text:?}");
}

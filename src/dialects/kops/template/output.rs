//! Renders one template with one set of inputs, and says what stands for it where that fails.

use std::sync::Arc;

use super::inputs::Inputs;
use crate::dialect::Analysis;
use crate::dialects::kops::manifest::{self, Content, Manifest};
use crate::dialects::kops::rules::TEMPLATE_ERROR;
use crate::finding::{Finding, Label, Severity};
use crate::manifest::Format;
use crate::source::{Draft, FileId, HOLE, PieceKind, SourceFile, Sources, Span, Unchecked};
use crate::syntax::SyntaxError;
use crate::syntax::gotemplate::{RenderError, RenderErrorKind};

const NOT_RENDERED: &str = "it cannot be rendered";

pub struct Job<'a> {
    pub template: FileId,
    pub inputs: &'a Inputs,
    /// What the file is without values, if it is a manifest.
    pub as_written: Option<&'a Arc<Manifest>>,
    /// Only the current revision's failures are reported.
    pub is_current: bool,
    pub sources: &'a Sources,
}

impl Job<'_> {
    pub fn manifest(&self, analysis: &mut Analysis) -> Option<Arc<Manifest>> {
        if self.inputs.are_found() { self.with_found_values(analysis) } else { self.with_given_values(analysis) }
    }

    /// Such a file has its braces in a script, where they are only text.
    fn is_manifest_as_it_stands(&self) -> bool {
        self.as_written.is_some_and(|manifest| !manifest.is_template && self.sources[manifest.file].pieces.is_none())
    }

    /// Something else may complete these values, so a failure is no finding: the literal text is checked instead.
    fn with_found_values(&self, analysis: &mut Analysis) -> Option<Arc<Manifest>> {
        let Self { template, inputs, as_written, sources, .. } = *self;
        if self.is_manifest_as_it_stands() {
            return as_written.cloned();
        }
        let (draft, errors) = inputs.render(template, sources);
        // `index` gives no value for a key that is lacking.
        let draft = draft.filter(|draft| !draft.text.contains("<no value>"));
        if draft.as_ref().is_none_or(|draft| draft.text.contains(HOLE)) {
            analysis.unrendered.push(template);
        }
        if let Some(draft) = draft {
            let mut manifest = Content::read(self.add(draft), sources)?;
            if manifest.syntax_errors.is_empty() {
                manifest.content.objects.iter_mut().for_each(|object| object.has_found_values = true);
                manifest.comments.extend(inputs.comments(sources));
                return Some(Arc::new(manifest));
            }
        }
        let cause = match errors.last() {
            Some(error) => {
                let file = &sources[error.span.file];
                format!("{}:{}: {}", sources.display(&file.path), file.line_of(error.span.start), error.message)
            }
            None => "its output is incomplete, or is not YAML".to_owned(),
        };
        let reason = format!(
            "{} cannot be rendered with these values alone ({cause}); give all its values with --values and --set",
            sources.display(&sources[template].path)
        );
        let unused = inputs.files().chain(inputs.snippets.iter().copied()).filter(|_| self.is_current);
        let listed = unused.map(|file| Unchecked { path: sources[file].path.clone(), reason: reason.clone() });
        analysis.unchecked.extend(listed);
        Some(Arc::new(match as_written {
            Some(_) => self.literal_text(None),
            None => Manifest::unread(SyntaxError::limit(NOT_RENDERED.to_owned(), Span::new(template, 0..0))),
        }))
    }

    fn with_given_values(&self, analysis: &mut Analysis) -> Option<Arc<Manifest>> {
        let Self { template, inputs, as_written, sources, .. } = *self;
        let (draft, mut errors) = inputs.render(template, sources);
        // Most files with no manifest of their own belong to other tools, such as Helm.
        let is_foreign = || {
            as_written.is_none()
                && !inputs.snippets.iter().any(|&it| includes_manifest(&sources[template], &sources[it]))
        };
        if !errors.is_empty() && (self.is_manifest_as_it_stands() || is_foreign()) {
            return as_written.cloned();
        }
        let last = errors.last().map(|error| (error.kind, error.message.clone()));
        let has_broken_values = errors.last().is_some_and(|error| inputs.files().any(|file| file == error.span.file));
        errors.retain(|error| error.kind != RenderErrorKind::Undecided);
        let failures: Vec<_> = errors.into_iter().map(|error| self.failure(error)).collect();
        let fault = failures.last().map(|failure| failure.span);
        analysis.findings.extend(failures.into_iter().filter(|_| self.is_current));
        if let Some(draft) = draft {
            // An unknown value may have held the lines or the quotes that the YAML lacks.
            let has_holes = draft.text.contains(HOLE);
            let rendered = Content::read(self.add(draft), sources);
            if !has_holes || rendered.as_ref().is_some_and(|manifest| manifest.syntax_errors.is_empty()) {
                let mut manifest = rendered?;
                manifest.comments.extend(inputs.comments(sources));
                return Some(Arc::new(manifest));
            }
        }
        let unread = |reason: String| fault.map(|span| Arc::new(Manifest::unread(SyntaxError::limit(reason, span))));
        match last {
            Some((RenderErrorKind::Limit, message)) => unread(message),
            Some((RenderErrorKind::Syntax, _)) => unread(NOT_RENDERED.to_owned()),
            _ if as_written.is_none() || has_broken_values => unread(NOT_RENDERED.to_owned()),
            _ => Some(Arc::new(self.literal_text(fault))),
        }
    }

    /// The template as it is read without values. It is a copy, so that it belongs to the environment.
    fn literal_text(&self, fault: Option<Span>) -> Manifest {
        let whole = Span::new(self.template, 0..self.sources[self.template].text.len());
        let mut manifest = Manifest::unrendered(self.copy(whole).file, self.sources);
        let reason = "it cannot be rendered, so only its literal text is checked";
        manifest.syntax_errors.extend(fault.map(|span| SyntaxError::limit(reason.to_owned(), span)));
        manifest
    }

    fn copy(&self, span: Span) -> Span {
        let (mut draft, text) = (Draft::default(), self.sources.text(span));
        draft.push(text, span, PieceKind::Literal);
        Span::new(self.add(draft), 0..text.len())
    }

    /// The finding lies in a rendering of the faulty text, so that it belongs to the template and the environment.
    fn failure(&self, error: RenderError) -> Finding {
        let span = self.copy(error.span);
        let mut finding = Finding::error(span, error.message).of_rule(&TEMPLATE_ERROR);
        finding.related = error.related.into_iter().map(|(span, text)| Label { span, text }).collect();
        if error.kind == RenderErrorKind::Limit {
            finding.severity = Severity::Warning;
            return finding.help("render the template with kOps, and check the output");
        }
        let help =
            error.help.unwrap_or_else(|| "correct this template expression, or the values that it reads".to_owned());
        finding.note("`kops toolbox template` stops here, and prints nothing").help(help)
    }

    fn add(&self, draft: Draft) -> FileId {
        let mut file = draft.into_file(&self.sources[self.template]);
        file.environment.clone_from(&self.inputs.environment);
        self.sources.add(file)
    }
}

fn includes_manifest(template: &SourceFile, snippet: &SourceFile) -> bool {
    let name = snippet.path.file_name().and_then(|name| name.to_str());
    manifest::mentions_kops(&snippet.text) && name.is_some_and(|name| template.text.contains(name))
}

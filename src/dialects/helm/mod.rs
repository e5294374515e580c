//! Helm charts that hold Karpenter's pools and classes. They are rendered here, and checked by that dialect.

mod chart;
mod deployers;
mod deployment;
mod dormant;
mod files;
mod guarded;
mod inline;
mod render;
mod stand_ins;
mod survey;
mod unevaluated;
mod values_files;
mod vocabulary;

use crate::dialect::{Analysis, Dialect, Input, SubjectKind};
use crate::finding::{Page, page};
use crate::source::SourceFile;
use files::{Files, Known};
use survey::{Contents, Position, Survey};

const TEMPLATE_ERROR: Page = page!("helm/template-error", Rendering);

pub struct Helm;

impl Dialect for Helm {
    fn pages(&self) -> Vec<Page> {
        vec![TEMPLATE_ERROR]
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        Vec::new()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        survey::is_clue(file)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let position = Position::new(input);
        let known = Known::new(input, &position.tops);
        let (files, clues) = (Files::new(input.current, &known), survey::clues(input.current, input.sources));
        let old_files = input.base.map(|base| Files::new(base, &known));
        let old_clues = match input.base.filter(|base| base.files != input.current.files) {
            Some(base) => survey::clues(base, input.sources),
            None => clues.clone(),
        };
        let has_charts = !survey::chart_directories(&clues, &files).is_empty()
            || old_files.as_ref().is_some_and(|files| !survey::chart_directories(&old_clues, files).is_empty());
        let survey = Survey::new(input, &position, has_charts, &files);
        let contents = Contents::new(&survey, &files, clues);
        let old_contents = old_files.as_ref().map(|files| Contents::new(&survey, files, old_clues));

        let after = deployment::all(&contents, input.config);
        // Settings that only now describe a chart are the best guess for the base too.
        let old_config = if input.base_config.renders_templates() { input.base_config } else { input.config };
        let before = old_contents.as_ref().map(|contents| deployment::all(contents, old_config)).unwrap_or_default();
        let analysis = render::both_revisions(&before, &after, input);
        Analysis { unchecked: unevaluated::of(&contents, &after), ..Analysis::default() }.merge(analysis)
    }
}

//! Runs templates as Helm does: with its objects under `.`, and with definitions that all files share.

use std::cell::RefCell;
use std::rc::Rc;

use super::ast::{self, Templates};
use super::evaluator::{Evaluator, Run};
use super::functions::{API_VERSIONS, FILES};
use super::unknown::digest;
use super::value::{Data, Dict, Value};
use super::{RenderError, Tool, Values, parser};
use crate::source::{Draft, FileId, PieceKind, Sources, Span};

/// What Go prints for a missing key, and Helm erases.
const NO_VALUE: &str = "<no value>";

/// What `helm template` calls a release that is given no name.
pub(super) const RELEASE_NAME: &str = "release-name";

/// What is `None` is not known.
#[derive(Clone, Default)]
pub struct Release {
    pub name: Option<String>,
    pub namespace: Option<String>,
}

/// A template that fails has no output.
#[derive(Default)]
pub struct Rendering {
    pub outputs: Vec<(FileId, Draft)>,
    pub errors: Vec<RenderError>,
}

/// One chart of a release.
pub struct Scope<'a> {
    /// Such as `platform/charts/nodes`.
    pub path: String,
    /// The keys that lead from the top of the values to its own.
    pub keys: Vec<&'a str>,
    /// `.Chart`.
    pub metadata: Values,
    /// `.Files`, by their paths in the chart. The content of one without an id is unknown.
    pub files: &'a [(String, Option<FileId>)],
    pub templates: &'a [Template],
}

pub struct Template {
    /// Its path in the chart.
    pub name: String,
    pub file: FileId,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its output is wanted.
    Output,
    /// It is run only for what it does to the values.
    Effects,
    /// Others may include it, or what it defines.
    Definitions,
}

pub struct Job<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub values: &'a Values,
    pub release: &'a Release,
    /// Others may add values, so a key that is missing or blank is printed as a placeholder.
    pub is_open: bool,
    /// The blocks that such a key skips are printed too. The output shows what they hold, and need not be YAML.
    pub is_probe: bool,
    /// Charts that we cannot read may define templates.
    pub lacks_definitions: bool,
}

/// A release's templates in Helm's order, each with its full name.
type Listing = Vec<(String, FileId, Role)>;
type Library<'a> = Rc<Result<Templates<'a>, Vec<RenderError>>>;

/// The templates of the last few releases, so that a chart is parsed once for all its environments.
pub struct Parsed<'a> {
    pub sources: &'a Sources,
    recent: RefCell<Vec<(Listing, Library<'a>)>>,
}

impl<'a> Parsed<'a> {
    /// Enough for two revisions, each with a few choices of subcharts.
    const KEPT: usize = 8;

    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, recent: RefCell::default() }
    }

    fn library(&self, listing: Listing) -> Library<'a> {
        let mut recent = self.recent.borrow_mut();
        if let Some((_, library)) = recent.iter().find(|(known, _)| *known == listing) {
            return library.clone();
        }
        let (mut templates, mut errors) = (Templates::new(), Vec::new());
        for &(ref name, file, role) in &listing {
            match parser::parse(file, name, Tool::Helm, self.sources) {
                Ok(parsed) => ast::extend(&mut templates, parsed),
                Err(error) if role == Role::Output || self.sources[file].text.contains("define") => errors.push(error),
                Err(_) => {}
            }
        }
        let library = Rc::new(if errors.is_empty() { Ok(templates) } else { Err(errors) });
        recent.truncate(Self::KEPT - 1);
        recent.insert(0, (listing, library.clone()));
        library
    }
}

impl Job<'_> {
    pub fn render(&self, parsed: &Parsed) -> Rendering {
        let (sources, mut files) = (parsed.sources, Vec::new());
        for (at, scope) in self.scopes.iter().enumerate() {
            files.extend(scope.templates.iter().map(|file| (format!("{}/{}", scope.path, file.name), at, file)));
        }
        // Helm's order decides which definition wins, and who sees a change to the values.
        files.sort_by_cached_key(|(name, ..)| std::cmp::Reverse((name.matches('/').count(), name.clone())));
        let library = parsed.library(files.iter().map(|(name, _, it)| (name.clone(), it.file, it.role)).collect());
        let templates = match &*library {
            Ok(templates) => templates,
            Err(errors) => return Rendering { outputs: Vec::new(), errors: errors.clone() },
        };

        let Self { is_open, is_probe, lacks_definitions, .. } = *self;
        let run = Run { is_open, is_probe, lacks_definitions, ..Run::new(Tool::Helm, self.values, sources) };
        let (values, mut rendering) = (self.values.to_value(is_open), Rendering::default());
        let mut shared = vec![None; self.scopes.len()];
        for (name, at, template) in files.iter().filter(|(.., template)| template.role != Role::Definitions) {
            let (scope, start) = (&self.scopes[*at], Span::new(template.file, 0..0));
            let mut objects = shared[*at].get_or_insert_with(|| self.objects(scope, &values, sources)).clone();
            let own = vec![("Name", text(name)), ("BasePath", text(&format!("{}/templates", scope.path)))];
            objects.push(("Template", object(own)));
            match Evaluator::new(&run, vec![templates], start).capture(name, object(objects), start) {
                _ if template.role == Role::Effects => {}
                Ok(draft) => rendering.outputs.push((template.file, erase_missing(draft))),
                Err(error) => rendering.errors.push(error),
            }
        }
        rendering.outputs.reverse();
        rendering.errors.reverse();
        rendering
    }

    /// What `.` holds in every template of a chart.
    fn objects(&self, scope: &Scope, values: &Value, sources: &Sources) -> Vec<(&'static str, Value)> {
        let own = scope.keys.iter().fold(values.clone(), |values, key| match &values.data {
            Data::Dict(dict) => dict.get(key).unwrap_or(Data::dict([]).into()),
            _ => values,
        });
        let unknown = |name| (name, Value::unknown(digest(name)));
        // Most charts branch on the release's name to make other names, so it must decide blocks.
        let named = |name: &Option<String>, stand_in| {
            name.as_deref().map_or_else(|| Value { is_guess: true, ..text(stand_in) }, text)
        };
        let release = object(vec![
            ("Name", named(&self.release.name, RELEASE_NAME)),
            ("Namespace", named(&self.release.namespace, "default")),
            ("Service", text("Helm")),
            unknown("IsInstall"),
            unknown("IsUpgrade"),
            unknown("Revision"),
        ]);
        let apis = Data::Dict(Dict::new(API_VERSIONS, [])).into();
        let content = |file: FileId| {
            let (mut draft, text) = (Draft::default(), &sources[file].text);
            draft.push(text, Span::new(file, 0..text.len()), PieceKind::Literal);
            Data::Str(Rc::new(draft)).into()
        };
        let files = scope.files.iter();
        let files =
            files.map(|(name, file)| (name.as_str().into(), file.map_or(Value::unknown(digest(name)), content)));
        vec![
            ("Values", own),
            ("Release", release),
            ("Chart", scope.metadata.to_value(false)),
            ("Files", Data::Dict(Dict::new(FILES, files)).into()),
            ("Capabilities", object(vec![("APIVersions", apis), unknown("KubeVersion"), unknown("HelmVersion")])),
            unknown("Subcharts"),
        ]
    }
}

fn text(text: &str) -> Value {
    Data::from(text).into()
}

fn object(fields: Vec<(&str, Value)>) -> Value {
    Data::dict(fields.into_iter().map(|(name, value)| (name.into(), value))).into()
}

fn erase_missing(draft: Draft) -> Draft {
    if !draft.text.contains(NO_VALUE) {
        return draft;
    }
    let mut erased = Draft::default();
    let mut start = 0;
    for (end, _) in draft.text.match_indices(NO_VALUE) {
        erased.push_part(&draft, start..end);
        start = end + NO_VALUE.len();
    }
    erased.push_part(&draft, start..draft.text.len());
    erased
}

impl Evaluator<'_> {
    /// `tpl`. The text becomes a file whose pieces lead back to the value that it was.
    pub(super) fn evaluate(&self, text: &Draft, supplier: Option<Span>, dot: &Value) -> Result<Draft, RenderError> {
        const NAME: &str = "tpl";
        /// What keeping one more file counts for.
        const FILE_BYTES: usize = 1024;
        let (sources, mut draft) = (self.run.sources, text.clone());
        self.run.budget.spend(FILE_BYTES + text.text.len(), self.action)?;
        super::limits::check_recursion(NAME, self.depth, self.action)?;
        if draft.pieces.is_empty() {
            draft = Draft::default();
            draft.push(&text.text, self.action, PieceKind::Action { supplier });
        }
        let file = sources.add(draft.clone().into_file(&sources[self.action.file]));
        let rendered = parser::parse(file, NAME, Tool::Helm, sources).and_then(|own| {
            let templates = self.templates.iter().copied().chain([&own]).collect();
            let mut inner = Evaluator::new(self.run, templates, self.action);
            (inner.depth, inner.is_guessing) = (self.depth + 2, self.is_guessing);
            inner.capture(NAME, dot.clone(), self.action)
        });
        // What was copied from the text keeps the origin that it had there.
        let traced = |output: Draft| {
            let mut traced = Draft::default();
            for piece in &output.pieces {
                match piece.kind {
                    PieceKind::Literal if piece.source.file == file => traced.push_part(&draft, piece.source.range()),
                    _ => traced.push_part(&output, piece.output.clone()),
                }
            }
            traced
        };
        rendered.map(traced).map(erase_missing).map_err(|error| {
            let supplier = sources.suppliers(error.span).next();
            RenderError { span: sources.origin(error.span), ..error }.related(supplier, "in the text that is set here")
        })
    }
}

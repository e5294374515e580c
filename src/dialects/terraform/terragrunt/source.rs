//! Where a unit's module comes from.

use std::path::{Path, PathBuf};

use super::config::Scope;
use crate::dialects::terraform::files::{self, Files};
use crate::dialects::terraform::root::{Given, Root};
use crate::dialects::terraform::value::{Value, WORKSPACE};
use crate::source::{Span, paths};
use crate::syntax::hcl::{Attribute, Block, Body, Expr, ExprKind, Step};

const PINNED: &str = "its source may be another revision of this repository; iglint read the module as it is here";
const UNKNOWN: &str = "a part of its source is unknown, so iglint may have read another module than the one in use";

/// Arguments that mean something else in a `module` block.
const RESERVED: &[&str] = &["source", "version", "count", "for_each", "providers", "depends_on", WORKSPACE];

pub struct Source {
    pub value: Value,
    /// Set when the module is in the repository.
    pub directory: Option<PathBuf>,
    /// As a `module` block would write it.
    pub address: String,
    version: Option<String>,
    /// Why the module that is read may not be the one in use.
    pub doubt: Option<&'static str>,
}

impl Source {
    pub fn of(unit: &Scope) -> Self {
        let (files, boundary) = (unit.reader.files, &unit.reader.boundary);
        let value = unit.source().unwrap_or_else(|| Value::string(".", Span::new(unit.file, 0..0)));
        let texts = spellings(&value);
        let local = texts.iter().filter(|text| text.starts_with('.') || Path::new(text).is_absolute());
        let local = local.map(|text| unit.locate(text)).find(|directory| holds_module(directory, boundary, files));
        let text = texts.first().map_or("", String::as_str);
        let own = local.is_none().then(|| in_this_repository(text, boundary, files)).flatten();
        let doubt = match value.is_known() {
            true => own.as_ref().filter(|_| text.contains("ref=")).map(|_| PINNED),
            false => Some(UNKNOWN),
        };
        let (address, version) = match text.strip_prefix("tfr://").map(|rest| rest.trim_start_matches('/')) {
            Some(rest) => rest.split_once("?version=").map_or((rest, None), |(name, version)| (name, Some(version))),
            None => (text, None),
        };
        let (address, version) = (address.to_owned(), version.map(str::to_owned));
        let directory = local.or(own).or_else(|| (text == ".").then(|| unit.entry_directory().to_owned()));
        Self { directory, address, version, doubt, value }
    }

    /// What the names of a remote module's groups start with.
    pub fn name(&self) -> &str {
        let path = self.address.split('?').next().unwrap_or_default().trim_end_matches(['/', '.']);
        match path.trim_end_matches(".git").trim_end_matches("/aws").rsplit('/').next() {
            Some("eks" | "terraform-aws-eks") if path.contains("terraform-aws-modules/") => super::names::EKS_CALL,
            Some(name) if !name.is_empty() && !name.contains('*') => name,
            _ => "module",
        }
    }

    /// The `module` block that stands for a remote source. Each argument refers to the root's variable of its name.
    pub fn call(&self, root: &Root) -> Block {
        let span = self.value.site.unwrap_or(self.value.span);
        let text = |name: &str, text: &str| Attribute {
            name: name.into(),
            name_span: span,
            value: Expr { span: self.value.span, kind: ExprKind::Str(text.into()) },
        };
        let variables = root.variables.iter().filter(|(name, _)| !RESERVED.contains(&name.as_str()));
        let inputs = variables.map(|(name, given)| {
            let name_span = match given {
                Given::Input(value) => value.site.unwrap_or(value.span),
                Given::Written(attribute) => attribute.name_span,
                Given::Text(_) => span,
            };
            let kind = ExprKind::Reference("var".into(), vec![Step::Attribute(name.clone())]);
            Attribute { name: name.clone(), name_span, value: Expr { span: name_span, kind } }
        });
        let mut attributes: Vec<Attribute> = inputs.collect();
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        attributes.push(text("source", &self.address));
        attributes.extend(self.version.as_deref().map(|version| text("version", version)));
        Block {
            kind: "module".into(),
            labels: vec![self.name().into()],
            span,
            body: Body { attributes, blocks: Vec::new() },
        }
    }
}

/// The texts that `source` may be: each result of a condition, with a star for a piece that is unknown.
fn spellings(source: &Value) -> Vec<String> {
    match source.symbol().map(|symbol| (symbol.operation(), symbol.inputs())) {
        Some(("concatenate", pieces)) => vec![pieces.iter().map(|piece| piece.as_str().unwrap_or("*")).collect()],
        Some((_, [_, yes, no])) => [spellings(yes), spellings(no)].concat(),
        _ => source.as_str().map(str::to_owned).into_iter().collect(),
    }
}

fn holds_module(directory: &Path, boundary: &Path, files: &Files) -> bool {
    files.is_inside(directory, boundary) && files.tracked(directory).iter().any(|path| files::is_configuration(path))
}

/// The directory that a git URL names, if the URL is one of this repository's remotes.
fn in_this_repository(url: &str, repository: &Path, files: &Files) -> Option<PathBuf> {
    let location = url.split('?').next()?;
    let (package, inner) = location.split_once("://").map_or(location, |(_, rest)| rest).split_once("//")?;
    let directory = Some(paths::normalise(&repository.join(inner)))
        .filter(|directory| holds_module(directory, repository, files))?;
    let owner_and_name = |url: &str| {
        url.trim().trim_end_matches(".git").rsplit(['/', ':']).take(2).map(str::to_lowercase).collect::<Vec<_>>()
    };
    let settings = files.git_settings(repository)?;
    let mut remotes = settings.lines().filter_map(|line| line.trim().strip_prefix("url = "));
    remotes.any(|remote| owner_and_name(remote) == owner_and_name(package)).then_some(directory)
}

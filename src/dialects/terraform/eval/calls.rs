//! Function calls, and the functions that need more than their arguments' values.

use std::path::PathBuf;

use ignore::gitignore::GitignoreBuilder;

use super::{Evaluator, FileContent};
use crate::dialects::terraform::functions::{self, Evaluated, Failure};
use crate::dialects::terraform::limits;
use crate::dialects::terraform::value::{Symbol, Value};
use crate::source::{Span, paths};
use crate::syntax::hcl::{self, Expr};

/// How deep `fileset` looks for a pattern with `**`.
const FILESET_DEPTH: usize = 8;

/// These do not go through the collection that they are given.
const DIRECT_ACCESS: &[&str] = &["element", "length", "lookup"];

impl Evaluator<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[Expr], expands_last: bool, span: Span) -> Evaluated {
        let tentative = Evaluator { is_tentative: true, ..*self };
        match (name, arguments) {
            ("try", _) => return tentative.first_success(arguments, span),
            ("convert", [value, wanted]) => return Ok(super::types::convert(self.evaluate(value)?, wanted, self)),
            ("can", [argument]) => {
                return Ok(match tentative.evaluate(argument) {
                    Ok(value) if may_fail(&value) => Symbol::new("can", vec![value]).at(span),
                    result => Value::bool(result.is_ok(), span),
                });
            }
            _ => {}
        }
        let mut values = self.evaluate_all(arguments)?;
        if let Some(last) = values.pop_if(|_| expands_last) {
            match last.items() {
                Some(items) => values.extend(items.iter().map(|item| last.part(item))),
                None => return Ok(Symbol::new(&format!("{name}..."), [values, vec![last]].concat()).at(span)),
            }
        }
        let is_read = |value: &&Value| !DIRECT_ACCESS.contains(&name) || value.as_str().is_some();
        self.budget.spend(values.iter().filter(is_read).map(breadth).sum())?;
        let result = match values.first().and_then(Value::as_str) {
            Some(path) if name.starts_with("file") || name == "templatefile" => self.on_file(name, path, &values, span),
            Some(_) if name == "templatestring" && values.len() == 2 => {
                let rendered = self.render(values[0].clone(), &values[1], span);
                Some(rendered.map(|text| text.derived_from(vec![values[0].clone()])))
            }
            _ => None,
        };
        let result = result.or_else(|| self.environment.call(name, &values, span));
        let result = result.unwrap_or_else(|| functions::call(name, values, span))?;
        // Other results share their parts, so only their top is new work.
        self.budget.spend(if name.ends_with("decode") { result.weight().into() } else { breadth(&result) })?;
        Ok(result)
    }

    fn first_success(&self, arguments: &[Expr], span: Span) -> Evaluated {
        let mut possible = Vec::new();
        for value in arguments.iter().filter_map(|argument| self.evaluate(argument).ok()) {
            let is_certain = !may_fail(&value);
            possible.push(value);
            if is_certain {
                break;
            }
        }
        match possible.len() {
            0 => Err(Failure),
            1 => Ok(possible.remove(0)),
            _ => {
                let is_pending = possible[0].is_pending();
                Ok(Symbol::new("try", possible).pending(is_pending).at(span))
            }
        }
    }

    /// `None` leaves the call unknown.
    fn on_file(&self, name: &str, path: &str, arguments: &[Value], span: Span) -> Option<Evaluated> {
        if let Err(failure) = self.budget.spend(limits::PATH_STEPS) {
            return Some(Err(failure));
        }
        if name == "fileset" {
            return self.fileset(path, arguments.get(1)?.as_str()?, span).map(Ok);
        }
        let text = match (name, self.environment.read_file(path)) {
            (_, FileContent::Forbidden) => return None,
            ("fileexists", content) => return Some(Ok(Value::bool(matches!(content, FileContent::Text(_)), span))),
            // It may be made by a build step.
            (_, FileContent::Missing) => return None,
            (_, FileContent::Text(text)) => text,
        };
        if let Err(failure) = self.budget.spend(text.len() as u64 / 16) {
            return Some(Err(failure));
        }
        let content = Value::string(text, span).sensitive_if(true);
        Some(match name {
            "file" => Ok(content),
            "filebase64" => functions::call("base64encode", vec![content], span),
            "filemd5" | "filesha1" | "filesha256" | "filesha512" | "filebase64sha256" | "filebase64sha512" => {
                functions::call(name.trim_start_matches("file"), vec![content], span)
            }
            "templatefile" => self.render(content, arguments.get(1)?, span).map(|result| result.sensitive_if(true)),
            _ => Ok(Symbol::new(name, vec![content]).injective().at(span)),
        })
    }

    fn render(&self, content: Value, variables: &Value, span: Span) -> Evaluated {
        let template = content.as_str().and_then(|text| hcl::parse_template(text, span));
        let rendered = template.zip(variables.entries()).and_then(|(template, map)| {
            let names: Vec<_> = map.iter().map(|(name, value)| (name.as_str(), variables.part(value))).collect();
            Evaluator { bindings: None, ..*self }.evaluate_with(&names, &template).ok()
        });
        Ok(rendered.unwrap_or_else(|| Symbol::new("templatefile", vec![content, variables.clone()]).at(span)))
    }

    fn evaluate_with(&self, names: &[(&str, Value)], expr: &Expr) -> Evaluated {
        match names.split_first() {
            Some(_) if names.len() > limits::EVALUATION_DEPTH => Err(Failure),
            Some(((name, value), rest)) => self.with(name, value.clone(), |inner| inner.evaluate_with(rest, expr)),
            None => self.evaluate(expr),
        }
    }

    fn fileset(&self, path: &str, pattern: &str, span: Span) -> Option<Value> {
        let depth = if pattern.contains("**") { FILESET_DEPTH } else { pattern.matches('/').count() };
        let matcher = GitignoreBuilder::new("").add_line(None, &format!("/{pattern}")).ok()?.build().ok()?;
        let found = self.environment.list_files(path, depth)?;
        self.budget.spend(found.len() as u64).ok()?;
        let is_match = |file: &&PathBuf| matcher.matched(file, false).is_ignore();
        Some(Value::set(
            found.iter().filter(is_match).map(|file| Value::string(&paths::with_slashes(file), span)),
            span,
        ))
    }
}

/// The steps that it takes to go through the top of a value.
fn breadth(value: &Value) -> u64 {
    let size = value.items().map(<[_]>::len).or(value.entries().map(|map| map.len()));
    size.or(value.as_str().map(|text| text.len() / 16)).unwrap_or(0) as u64
}

/// An unknown value might be an error when Terraform evaluates it, unless it is a resource's own attribute.
fn may_fail(value: &Value) -> bool {
    value.symbol().is_some_and(|symbol| symbol.attribute_of.is_none())
}

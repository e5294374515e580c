//! Computes the value of a pipeline.

use std::rc::Rc;

use super::ast::{Command, Operand, Pipeline, Term};
use super::evaluator::Evaluator;
use super::functions::{Argument, Body, Call, Function, Stop};
use super::value::{Data, Dict, Value};
use super::{RenderError, RenderErrorKind, limits, pipeline};
use crate::source::Span;
use crate::text::{code, nearest};

impl<'a> Evaluator<'a> {
    pub fn pipeline(&mut self, pipeline: &'a Pipeline<'a>, dot: &Value) -> Result<Value, RenderError> {
        self.depth += 1;
        limits::check_call_depth(self.depth, self.action)?;
        let mut piped = None;
        for command in &pipeline.commands {
            let value = self.command(command, piped, dot)?;
            piped = Some(Argument { value, span: Span { end: command.span.end, ..pipeline.span }, is_constant: false });
        }
        let value = piped.map_or(Data::Nil.into(), |last| last.value);
        for &name in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(name, self.action)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        self.depth -= 1;
        Ok(value)
    }

    pub fn variable(&mut self, name: &str, at: Span) -> Result<&mut Value, RenderError> {
        self.budget.spend(self.variables.len() * name.len() / 4, at)?;
        let found = self.variables.iter_mut().rfind(|(declared, _)| *declared == name);
        found.map(|(_, value)| value).ok_or_else(|| RenderError {
            kind: RenderErrorKind::Failed,
            ..pipeline::undeclared(name, at, std::iter::empty())
        })
    }

    fn command(
        &mut self,
        command: &'a Command<'a>,
        piped: Option<Argument>,
        dot: &Value,
    ) -> Result<Value, RenderError> {
        let Command { head, arguments, span } = command;
        match head.term {
            Term::Function(name, function) if head.keys.is_empty() => {
                self.call((name, function), arguments, piped, *span, dot)
            }
            Term::Constant(Data::Nil) => {
                Err(RenderError::failed(*span, "`nil` can only be an argument").help("write `\"\"`"))
            }
            _ => {
                let value = self.operand(head, dot)?;
                // An unknown value may have methods, as `now.Format` is.
                if arguments.is_empty() && piped.is_none() || value.data.is_unknown() {
                    return Ok(value);
                }
                let message =
                    format!("{} is not a function, so it takes no arguments", code(self.sources.text(head.span)));
                Err(RenderError::failed(*span, message)
                    .help("put the function first, as in `eq .role \"Node\"`, or after a `|`"))
            }
        }
    }

    fn operand(&mut self, operand: &'a Operand<'a>, dot: &Value) -> Result<Value, RenderError> {
        self.budget.step(self.action)?;
        let mut value = match &operand.term {
            Term::Constant(data) => data.clone().into(),
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name, operand.span)?.clone(),
            Term::Function(name, function) => self.call((name, *function), &[], None, operand.span, dot)?,
            Term::Group(inner) => self.pipeline(inner, dot)?,
        };
        for &(key, key_span) in &operand.keys {
            self.budget.spend(key.len() + limits::ITEM_BYTES, self.action)?;
            let span = Span { end: key_span.end, ..operand.span };
            value = match &value.data {
                data if data.is_unknown() => Data::Unknown.into(),
                Data::Dict(dict) => match dict.get(key) {
                    Some(value) => value,
                    None if self.values.allows_missing_keys => return Ok(Data::Nil.into()),
                    None if self.values.excused.contains(&span) => Data::Unknown.into(),
                    None => return Err(self.missing(key, key_span, span, dict)),
                },
                data => {
                    let message = format!("the key {} is read from {}, not from a map", code(key), data.description());
                    let help = self
                        .root_hint(key, key_span, span)
                        .unwrap_or_else(|| "make the value a map, or guard this with `with`".to_owned());
                    return Err(RenderError::failed(span, message).help(help).related(value.supplier, "set here"));
                }
            };
        }
        // Looking for holes in included text takes time too.
        if let Data::Str(text) = &value.data {
            self.budget.spend(text.pieces.len(), self.action)?;
        }
        Ok(value)
    }

    fn missing(&self, key: &str, key_span: Span, span: Span, dict: &Dict) -> RenderError {
        let error = RenderError::new(
            RenderErrorKind::MissingKey,
            span,
            format!("the values have no key {}", code(self.sources.text(span))),
        );
        let entries = dict.entries.borrow();
        if let Some(hint) = self.root_hint(key, key_span, span) {
            return error.help(hint);
        }
        if let Some(near) = nearest(key, entries.keys().map(|key| &**key)) {
            let supplier = entries.get(near).and_then(|value| value.supplier);
            return error
                .help(format!("did you mean {}?", code(near)))
                .related(supplier, format!("{} is set here", code(near)));
        }
        if key == "Values" {
            return error.help("drop `.Values`: unlike Helm, kOps puts the values directly under `.`");
        }
        let map = self.sources.text(Span { end: key_span.start, ..span });
        let lookup = code(&format!("index {} \"{key}\"", if map.is_empty() { "." } else { map }));
        error.help(format!("add it to the values, or read it with {lookup}: kOps stops at a missing key before `default` or `if` sees it"))
    }

    /// Inside `range` and `with`, `.key` no longer means the top-level key.
    fn root_hint(&self, key: &str, key_span: Span, span: Span) -> Option<String> {
        let Data::Dict(root) = &self.variables.first()?.1.data else { return None };
        (key_span == span && root.get(key).is_some())
            .then(|| format!("write {}: inside `range` and `with`, `.` is the current item", code(&format!("$.{key}"))))
    }

    fn call(
        &mut self,
        (name, function): (&str, Function),
        operands: &'a [Operand<'a>],
        piped: Option<Argument>,
        span: Span,
        dot: &Value,
    ) -> Result<Value, RenderError> {
        self.budget.step(self.action)?;
        function.check_count(name, operands.len() + usize::from(piped.is_some()), span)?;
        let mut arguments = Vec::new();
        for operand in operands {
            let value = self.operand(operand, dot)?;
            if let Body::StopsAt(truth) = function.body {
                match value.data.truth() {
                    None => return Ok(Data::Unknown.into()),
                    Some(found) if found == truth => return Ok(value),
                    Some(_) => {}
                }
            }
            arguments.push(Argument {
                value,
                span: operand.span,
                is_constant: matches!(operand.term, Term::Constant(_)),
            });
        }
        arguments.extend(piped);

        let Self { sources, budget, patterns, action, .. } = &*self;
        let call = Call { name, span, action: *action, arguments: &arguments, sources, budget, patterns };
        let outcome = match function.body {
            Body::Plain(run) => run(&call),
            Body::StopsAt(_) => call.value(arguments.len() - 1).cloned(),
            Body::Include => included(&call).and_then(|(name, dot)| {
                let text = self.capture(&name, dot, span)?;
                Ok(Data::Str(Rc::new(text)).into())
            }),
        };
        match outcome {
            Ok(value) => Ok(value),
            Err(Stop::Unknown) => Ok(Data::Unknown.into()),
            Err(Stop::Error(error)) => Err(error),
        }
    }
}

/// The name and the dot that `include` is given. With an unknown dot, the snippet's own text is still known.
fn included(call: &Call) -> Result<(String, Value), Stop> {
    let (name, dot) = (call.string(0)?.to_owned(), call.value(1)?);
    Ok((name, if dot.data.is_unknown() { dot.clone() } else { Data::Dict(call.dict(1)?).supplied_by(dot.supplier) }))
}

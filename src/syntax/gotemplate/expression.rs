//! Computes the value of a pipeline.

use std::rc::Rc;

use super::ast::{Command, Operand, Pipeline, Term};
use super::evaluator::Evaluator;
use super::functions::{Argument, Body, Call, Function, Stop};
use super::unknown::digest;
use super::value::{Data, Dict, Value};
use super::{RenderError, RenderErrorKind, Tool, functions, limits, pipeline};
use crate::source::{Draft, PieceKind, Span};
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
        self.run.budget.spend(self.variables.len() * name.len() / 4, at)?;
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
                self.call((name, function), arguments, Vec::from_iter(piped), *span, dot)
            }
            Term::Constant(Data::Nil) => {
                Err(RenderError::failed(*span, "`nil` can only be an argument").help("write `\"\"`"))
            }
            _ => {
                let value = match head.keys.split_last().filter(|_| self.run.tool == Tool::Helm) {
                    Some((last, keys)) => {
                        let receiver = self.reach(head, keys, dot)?;
                        if let Some(method) = functions::method(&receiver.data, last.0) {
                            let receiver = Argument { value: receiver, span: head.span, is_constant: false };
                            return self.call(
                                (last.0, method),
                                arguments,
                                piped.into_iter().chain([receiver]).collect(),
                                *span,
                                dot,
                            );
                        }
                        self.read_key(receiver, head, last)?
                    }
                    None => self.operand(head, dot)?,
                };
                // An unknown value may have methods, as `now.Format` is.
                if arguments.is_empty() && piped.is_none() || value.data.is_unknown() {
                    return Ok(value);
                }
                let message =
                    format!("{} is not a function, so it takes no arguments", code(self.run.sources.text(head.span)));
                Err(RenderError::failed(*span, message)
                    .help("put the function first, as in `eq .role \"Node\"`, or after a `|`"))
            }
        }
    }

    fn operand(&mut self, operand: &'a Operand<'a>, dot: &Value) -> Result<Value, RenderError> {
        self.reach(operand, &operand.keys, dot)
    }

    /// An operand's term, and then `keys` of it.
    fn reach(&mut self, operand: &'a Operand<'a>, keys: &[(&str, Span)], dot: &Value) -> Result<Value, RenderError> {
        self.run.budget.step(self.action)?;
        let mut value = match &operand.term {
            Term::Constant(data) => data.clone().into(),
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name, operand.span)?.clone(),
            Term::Function(name, function) => self.call((name, *function), &[], Vec::new(), operand.span, dot)?,
            Term::Group(inner) => self.pipeline(inner, dot)?,
        };
        for key in keys {
            let is_excused = self.run.values.allows_missing_keys
                && matches!(&value.data, Data::Dict(dict) if !dict.is_unknown.get() && dict.get(key.0).is_none());
            if is_excused {
                return Ok(Data::Nil.into());
            }
            value = self.read_key(value, operand, key)?;
        }
        // Looking for holes in included text takes time too.
        if let Data::Str(text) = &value.data {
            self.run.budget.spend(text.pieces.len(), self.action)?;
        }
        Ok(value)
    }

    fn read_key(&self, value: Value, operand: &Operand, &(key, key_span): &(&str, Span)) -> Result<Value, RenderError> {
        self.run.budget.spend(key.len() + limits::ITEM_BYTES, self.action)?;
        let (span, is_helm) = (Span { end: key_span.end, ..operand.span }, self.run.tool == Tool::Helm);
        let absent = || Value { mark: digest((value.mark, key)), is_guess: self.run.is_open, ..Data::Nil.into() };
        match &value.data {
            data if data.is_unknown() => Ok(Value::unknown(self.run.fingerprint(key, [&value], span)?)),
            data if functions::method(data, key).is_some() => {
                Ok(Value::unknown(self.run.fingerprint(key, [&value], span)?))
            }
            Data::Dict(dict) => match dict.get(key) {
                Some(value) => Ok(value),
                None if is_helm => Ok(absent()),
                None if self.run.values.excused.contains(&span) => Ok(Data::Unknown.into()),
                None => Err(self.missing(key, key_span, span, dict)),
            },
            _ if value.is_guess => Ok(absent()),
            // Go forgives a null that a term gives, as in `(.a).b`, but not one that a key gives, as in `.a.b`.
            Data::Nil if is_helm && operand.keys.first().is_some_and(|first| first.1 == key_span) => Ok(absent()),
            data => {
                let message = format!("the key {} is read from {}, not from a map", code(key), data.description());
                let help = self
                    .root_hint(key, key_span, span)
                    .unwrap_or_else(|| "make the value a map, or guard this with `with`".to_owned());
                Err(RenderError::failed(span, message).help(help).related(value.supplier, "set here"))
            }
        }
    }

    fn missing(&self, key: &str, key_span: Span, span: Span, dict: &Dict) -> RenderError {
        let error = RenderError::new(
            RenderErrorKind::MissingKey,
            span,
            format!("the values have no key {}", code(self.run.sources.text(span))),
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
        let map = self.run.sources.text(Span { end: key_span.start, ..span });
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
        trailing: Vec<Argument>,
        span: Span,
        dot: &Value,
    ) -> Result<Value, RenderError> {
        self.run.budget.step(self.action)?;
        function.check_count(name, operands.len() + trailing.len(), span)?;
        let (mut arguments, mut is_decided) = (Vec::new(), true);
        for operand in operands {
            let value = self.operand(operand, dot)?;
            if let Body::StopsAt(truth) = function.body {
                match value.data.truth() {
                    None if self.run.tool == Tool::Kops => return Ok(Data::Unknown.into()),
                    None => is_decided = false,
                    // A later operand of `and` may be off for certain.
                    Some(_) if self.probes(&value) => {}
                    Some(found) if found == truth && is_decided => return Ok(value),
                    Some(found) if found == truth => {
                        arguments.push(Argument { value, span: operand.span, is_constant: false });
                        break;
                    }
                    Some(_) => {}
                }
            }
            arguments.push(Argument {
                value,
                span: operand.span,
                is_constant: matches!(operand.term, Term::Constant(_)),
            });
        }
        arguments.extend(trailing);

        let Self { run, action, .. } = *self;
        if let Body::Layout(_) = function.body {
            arguments.last_mut().map_or(Ok(()), |text| run.spell_out(&mut text.value, action))?;
        }
        let call = Call { name, span, action, arguments: &arguments, run };
        let text = |draft: Draft| {
            let supplier = sole_supplier(&draft).filter(|_| run.tool == Tool::Helm);
            Data::Str(Rc::new(draft)).supplied_by(supplier)
        };
        let outcome = match function.body {
            Body::Fail(_) if self.is_guessing => Ok(Data::from("").into()),
            Body::Plain(compute) | Body::Choose(compute) | Body::Layout(compute) | Body::Fail(compute) => {
                compute(&call)
            }
            Body::StopsAt(_) if !is_decided => Err(Stop::Unknown),
            Body::StopsAt(true) if arguments.iter().any(|it| self.probes(&it.value)) => {
                call.value(arguments.len() - 1).map(|last| Value { is_guess: true, ..last.clone() })
            }
            Body::StopsAt(_) => call.value(arguments.len() - 1).cloned(),
            Body::Include => match included(&call) {
                Ok((name, dot)) => return self.capture(&name, dot, span).map(text),
                Err(stop) => Err(stop),
            },
            Body::Evaluate => match (call.draft(0), call.value(0), call.value(1)) {
                (Ok(draft), Ok(value), _) if !draft.text.contains("{{") => return Ok(value.clone()),
                (Ok(draft), Ok(value), Ok(dot)) => return self.evaluate(draft, value.supplier, dot).map(text),
                (Err(stop), ..) | (_, Err(stop), _) | (.., Err(stop)) => Err(stop),
            },
        };
        run.settle(&call, function, outcome)
    }
}

/// The one value that included text was made from, so that `include … | quote` still leads to it.
fn sole_supplier(draft: &Draft) -> Option<Span> {
    let mut suppliers = draft.pieces.iter().filter_map(|piece| match piece.kind {
        PieceKind::Action { supplier } => supplier,
        _ => None,
    });
    suppliers.next().filter(|first| suppliers.all(|other| other == *first))
}

/// The name and the dot that `include` is given. With an unknown dot, the snippet's own text is still known.
fn included(call: &Call) -> Result<(String, Value), Stop> {
    let (name, dot) = (call.string(0)?.to_owned(), call.value(1)?);
    Ok((
        name,
        if dot.data.is_unknown() || call.run.tool == Tool::Helm {
            dot.clone()
        } else {
            Data::Dict(call.dict(1)?).supplied_by(dot.supplier)
        },
    ))
}

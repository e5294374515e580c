//! Runs a template's statements, and writes its output.

use std::cell::Cell;

use super::ast::{Branch, Clause, Definition, Statement, Templates};
use super::limits::{self, Budget, ITEM_BYTES};
use super::value::{Data, Value};
use super::{RenderError, Tool, Values, format, functions};
use crate::source::{Draft, PieceKind, Sources, Span};
use crate::text::{code, nearest};

/// What all templates of one rendering share.
pub struct Run<'a> {
    pub tool: Tool,
    pub values: &'a Values,
    pub sources: &'a Sources,
    pub budget: Budget,
    pub patterns: functions::Patterns,
    /// Others may add values.
    pub is_open: bool,
    /// What a guess skips is printed too.
    pub is_probe: bool,
    /// Files that we cannot read may define templates.
    pub lacks_definitions: bool,
    /// How many calls have changed a map.
    pub changes: Cell<usize>,
}

impl<'a> Run<'a> {
    pub fn new(tool: Tool, values: &'a Values, sources: &'a Sources) -> Self {
        let (budget, patterns, changes) = Default::default();
        Self {
            tool,
            values,
            sources,
            budget,
            patterns,
            changes,
            is_open: false,
            is_probe: false,
            lacks_definitions: false,
        }
    }
}

pub struct Evaluator<'a> {
    pub run: &'a Run<'a>,
    /// Later ones win: the text given to `tpl` may define its own.
    pub templates: Vec<&'a Templates<'a>>,
    /// Innermost last.
    pub variables: Vec<(&'a str, Value)>,
    pub output: Draft,
    /// The one being run.
    pub action: Span,
    pub depth: usize,
    /// The block being run was chosen by a blank that others may fill.
    pub is_guessing: bool,
    /// The named templates being run.
    calls: Vec<&'a str>,
}

#[derive(PartialEq, Eq)]
pub enum Flow {
    Onward,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    pub fn new(run: &'a Run<'a>, templates: Vec<&'a Templates<'a>>, action: Span) -> Self {
        let (variables, output, calls) = Default::default();
        Self { run, templates, variables, output, action, depth: 0, is_guessing: false, calls }
    }

    /// Runs a named template, and gives its text instead of writing it.
    pub fn capture(&mut self, name: &str, dot: Value, at: Span) -> Result<Draft, RenderError> {
        let outer = std::mem::take(&mut self.output);
        self.template(name, dot, at)?;
        Ok(std::mem::replace(&mut self.output, outer))
    }

    fn template(&mut self, name: &str, dot: Value, at: Span) -> Result<(), RenderError> {
        self.run.budget.spend(name.len(), at)?;
        let Some((name, definition)) = self.definition(name) else {
            if !self.run.lacks_definitions {
                return Err(self.undefined(name, at));
            }
            let mark = self.run.fingerprint(name, [&dot], at)?;
            return self.print(&Value::unknown(mark));
        };
        let is_recursive = self.calls.contains(&name.as_str());
        if is_recursive && self.run.tool == Tool::Helm {
            limits::check_recursion(name, self.depth, at)?;
        }
        self.calls.push(name);
        let outer = (std::mem::replace(&mut self.variables, vec![("$", dot.clone())]), self.action);
        self.statements(&definition.body, &dot)?;
        (self.variables, self.action) = outer;
        self.calls.pop();
        Ok(())
    }

    fn definition(&self, name: &str) -> Option<(&'a String, &'a Definition<'a>)> {
        self.templates.iter().rev().find_map(|templates| templates.get_key_value(name))
    }

    fn undefined(&self, name: &str, at: Span) -> RenderError {
        let mut names: Vec<&str> =
            self.templates.iter().flat_map(|templates| templates.keys()).map(String::as_str).collect();
        names.sort_unstable();
        let with_extension =
            names.iter().copied().find(|known| known.rsplit_once('.').is_some_and(|(stem, _)| stem == name));
        let help = match with_extension.or_else(|| nearest(name, names)) {
            Some(near) => format!("did you mean {}?", code(near)),
            None if self.run.tool == Tool::Helm => "define it in a file such as `templates/_helpers.tpl`".to_owned(),
            None => {
                "pass its file with `--snippets`; a snippet's name is its file name, without the directory".to_owned()
            }
        };
        let what = if self.run.tool == Tool::Helm { "template" } else { "snippet" };
        RenderError::failed(at, format!("no {what} or `define` is named {}", code(name))).help(help)
    }

    pub fn statements(&mut self, body: &'a [Statement<'a>], dot: &Value) -> Result<Flow, RenderError> {
        self.depth += 1;
        limits::check_call_depth(self.depth, self.action)?;
        let outer_variables = self.variables.len();
        let mut flow = Flow::Onward;
        for statement in body {
            flow = self.statement(statement, dot)?;
            if flow != Flow::Onward {
                break;
            }
        }
        self.variables.truncate(outer_variables);
        self.depth -= 1;
        Ok(flow)
    }

    fn statement(&mut self, statement: &'a Statement<'a>, dot: &Value) -> Result<Flow, RenderError> {
        self.run.budget.step(self.action)?;
        match statement {
            Statement::Text(span) => self.write(self.run.sources.text(*span), *span, PieceKind::Literal)?,
            Statement::Action(clause) => {
                let value = self.clause(clause, dot)?;
                if clause.pipeline.variables.is_empty() {
                    self.print(&value)?;
                }
            }
            Statement::Template { name, action, argument } => {
                self.action = *action;
                let dot = argument.as_ref().map_or(Ok(Data::Nil.into()), |argument| self.pipeline(argument, dot))?;
                self.template(name, dot, *action)?;
            }
            Statement::Choice { sets_dot, branches, otherwise } => {
                return self.scoped(|evaluator| evaluator.choice(*sets_dot, branches, otherwise, dot));
            }
            Statement::Range { branch, otherwise } => {
                return self.scoped(|evaluator| evaluator.range(branch, otherwise, dot));
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Onward)
    }

    fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer_variables = self.variables.len();
        let result = run(self);
        self.variables.truncate(outer_variables);
        result
    }

    fn clause(&mut self, clause: &'a Clause<'a>, dot: &Value) -> Result<Value, RenderError> {
        self.action = clause.action;
        self.pipeline(&clause.pipeline, dot)
    }

    /// Whether the block that `value` skips is run all the same. A blank may be what ends a recursion.
    pub fn probes(&self, value: &Value) -> bool {
        let is_recursive = || self.calls.split_last().is_some_and(|(last, outer)| outer.contains(last));
        self.run.is_probe && value.is_guess && value.data.truth() == Some(false) && !is_recursive()
    }

    fn choice(
        &mut self,
        sets_dot: bool,
        branches: &'a [Branch<'a>],
        otherwise: &'a [Statement<'a>],
        dot: &Value,
    ) -> Result<Flow, RenderError> {
        let was_guessing = self.is_guessing;
        let mut chosen = (otherwise, dot.clone());
        for (index, Branch { head, body }) in branches.iter().enumerate() {
            let value = self.clause(head, dot)?;
            self.is_guessing |= value.is_guess;
            let inner = if sets_dot { &value } else { dot };
            match value.data.truth() {
                Some(false) if self.probes(&value) => {
                    self.statements(body, inner)?;
                }
                Some(false) => {}
                Some(true) => {
                    chosen = (body, inner.clone());
                    break;
                }
                None => {
                    self.is_guessing = was_guessing;
                    let later = &branches[index + 1..];
                    return self.undecided_block(
                        head,
                        &value,
                        &|evaluator| evaluator.statements(body, inner),
                        &|evaluator| evaluator.choice(sets_dot, later, otherwise, dot),
                    );
                }
            }
        }
        let flow = self.statements(chosen.0, &chosen.1);
        self.is_guessing = was_guessing;
        flow
    }

    fn range(
        &mut self,
        branch: &'a Branch<'a>,
        otherwise: &'a [Statement<'a>],
        dot: &Value,
    ) -> Result<Flow, RenderError> {
        let Branch { head, body } = branch;
        let subject = self.clause(head, dot)?;
        if subject.data.is_unknown() {
            return self.undecided_block(
                head,
                &subject,
                &|evaluator| evaluator.statements(body, &subject),
                &|evaluator| evaluator.statements(otherwise, dot),
            );
        }
        self.run.budget.spend(subject.data.own_size(), head.action)?;
        if self.probes(&subject) {
            let was_guessing = std::mem::replace(&mut self.is_guessing, true);
            self.statements(body, &subject)?;
            self.is_guessing = was_guessing;
        }
        let mut is_empty = true;
        for (key, item) in turns(&subject, head)? {
            is_empty = false;
            self.run.budget.step(head.action)?;
            self.run.budget.spend(key.data.own_size(), head.action)?;
            for (name, value) in head.pipeline.variables.iter().rev().zip([item.clone(), key]) {
                *self.variable(name, head.action)? = value;
            }
            if self.statements(body, &item)? == Flow::Break {
                break;
            }
        }
        if !is_empty {
            return Ok(Flow::Onward);
        }
        // In Go, a `break` in the `else` ends this `range` and not the one around it.
        self.statements(otherwise, dot).map(|flow| if flow == Flow::Break { Flow::Onward } else { flow })
    }

    fn print(&mut self, value: &Value) -> Result<(), RenderError> {
        let (action, kind) = (self.action, PieceKind::Action { supplier: value.supplier });
        match &value.data {
            _ if value.is_withheld() => self.write(&self.run.hole(value, action)?, action, PieceKind::Hole),
            Data::Str(included) if !included.pieces.is_empty() => included.pieces.iter().try_for_each(|piece| {
                self.write(included.text.get(piece.output.clone()).unwrap_or_default(), piece.source, piece.kind)
            }),
            Data::Nil => self.write("<no value>", action, kind),
            data if data.survey(&self.run.budget, action)? => self.write(&format::plain(data), action, kind),
            _ => self.write(&self.run.hole(value, action)?, action, PieceKind::Hole),
        }
    }

    pub fn write(&mut self, text: &str, source: Span, kind: PieceKind) -> Result<(), RenderError> {
        limits::check_output_size(self.output.text.len() + text.len(), self.action)?;
        self.run.budget.spend(text.len() + ITEM_BYTES, self.action)?;
        self.output.push(text, source, kind);
        Ok(())
    }
}

/// The key and the item of each turn of a `range`.
fn turns<'v>(subject: &'v Value, head: &Clause) -> Result<Box<dyn Iterator<Item = (Value, Value)> + 'v>, RenderError> {
    match &subject.data {
        _ if subject.is_guess && subject.data.is_blank() => Ok(Box::new(std::iter::empty())),
        Data::Nil => Ok(Box::new(std::iter::empty())),
        Data::List(list) => Ok(Box::new((0..).map(|index| Data::Int(index).into()).zip(list.items.iter().cloned()))),
        Data::Dict(dict) => Ok(Box::new(
            dict.snapshot().into_iter().map(|(key, item)| (Data::from(&*key).supplied_by(item.supplier), item)),
        )),
        Data::Int(count) | Data::Int64(count) if head.pipeline.variables.len() < 2 => {
            let typed = if matches!(subject.data, Data::Int(_)) { Data::Int } else { Data::Int64 };
            Ok(Box::new((0..*count).map(move |index| (Data::Nil.into(), typed(index).into()))))
        }
        data => {
            let help = match data {
                Data::Str(_) => "make the value a list, or cut it with `splitList \",\"`",
                _ => "make the value a list, or count with `range until (int VALUE)`",
            };
            let message = format!("`range` needs a list or a map, but this is {}", data.description());
            Err(RenderError::failed(head.pipeline.span, message).help(help).related(subject.supplier, "set here"))
        }
    }
}

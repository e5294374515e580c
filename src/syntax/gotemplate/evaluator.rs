//! Runs a template's statements, and writes its output.

use super::ast::{Branch, Clause, Statement, Templates};
use super::limits::{self, Budget, ITEM_BYTES};
use super::value::{Data, Value};
use super::{MAIN, RenderError, RenderErrorKind, Values, format, functions};
use crate::source::{Draft, FileId, HOLE, PieceKind, Sources, Span};
use crate::text::{code, nearest};

pub fn run<'a>(
    templates: &'a Templates<'a>,
    file: FileId,
    values: &'a Values,
    sources: &'a Sources,
) -> Result<Draft, RenderError> {
    let action = Span::new(file, 0..0);
    let mut evaluator = Evaluator {
        templates,
        sources,
        budget: Budget::default(),
        patterns: functions::Patterns::default(),
        variables: Vec::new(),
        output: Draft::default(),
        action,
        depth: 0,
        values,
    };
    evaluator.capture(MAIN, values.to_value(), action)
}

pub struct Evaluator<'a> {
    templates: &'a Templates<'a>,
    pub sources: &'a Sources,
    pub budget: Budget,
    pub patterns: functions::Patterns,
    /// Innermost last.
    pub variables: Vec<(&'a str, Value)>,
    output: Draft,
    /// The one being run.
    pub action: Span,
    pub depth: usize,
    pub values: &'a Values,
}

#[derive(PartialEq, Eq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    /// Runs a named template, and gives its text instead of writing it.
    pub fn capture(&mut self, name: &str, dot: Value, at: Span) -> Result<Draft, RenderError> {
        let outer = std::mem::take(&mut self.output);
        self.template(name, dot, at)?;
        Ok(std::mem::replace(&mut self.output, outer))
    }

    fn template(&mut self, name: &str, dot: Value, at: Span) -> Result<(), RenderError> {
        self.budget.spend(name.len(), at)?;
        let definition = self.templates.get(name).ok_or_else(|| self.undefined(name, at))?;
        let outer = (std::mem::replace(&mut self.variables, vec![("$", dot.clone())]), self.action);
        self.statements(&definition.body, &dot)?;
        (self.variables, self.action) = outer;
        Ok(())
    }

    fn undefined(&self, name: &str, at: Span) -> RenderError {
        let mut names: Vec<&str> = self.templates.keys().map(String::as_str).collect();
        names.sort_unstable();
        let with_extension =
            names.iter().copied().find(|known| known.rsplit_once('.').is_some_and(|(stem, _)| stem == name));
        let help = match with_extension.or_else(|| nearest(name, names)) {
            Some(near) => format!("did you mean {}?", code(near)),
            None => {
                "pass its file with `--snippets`; a snippet's name is its file name, without the directory".to_owned()
            }
        };
        RenderError::failed(at, format!("no snippet or `define` is named {}", code(name))).help(help)
    }

    fn statements(&mut self, body: &'a [Statement<'a>], dot: &Value) -> Result<Flow, RenderError> {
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
        self.budget.step(self.action)?;
        match statement {
            Statement::Text(span) => self.write(self.sources.text(*span), *span, PieceKind::Literal)?,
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

    fn choice(
        &mut self,
        sets_dot: bool,
        branches: &'a [Branch<'a>],
        otherwise: &'a [Statement<'a>],
        dot: &Value,
    ) -> Result<Flow, RenderError> {
        for Branch { head, body } in branches {
            let value = self.clause(head, dot)?;
            if value.data.truth().ok_or_else(|| undecided(head))? {
                return self.statements(body, if sets_dot { &value } else { dot });
            }
        }
        self.statements(otherwise, dot)
    }

    fn range(
        &mut self,
        branch: &'a Branch<'a>,
        otherwise: &'a [Statement<'a>],
        dot: &Value,
    ) -> Result<Flow, RenderError> {
        let Branch { head, body } = branch;
        let subject = self.clause(head, dot)?;
        self.budget.spend(subject.data.own_size(), head.action)?;
        let mut is_empty = true;
        for (key, item) in turns(&subject, head)? {
            is_empty = false;
            self.budget.step(head.action)?;
            self.budget.spend(key.data.own_size(), head.action)?;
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
            Data::Str(included) if !included.pieces.is_empty() => included.pieces.iter().try_for_each(|piece| {
                self.write(included.text.get(piece.output.clone()).unwrap_or_default(), piece.source, piece.kind)
            }),
            Data::Nil => self.write("<no value>", action, kind),
            data if data.survey(&self.budget, action)? => self.write(&format::plain(data), action, kind),
            _ => self.write(&HOLE.to_string(), action, PieceKind::Hole),
        }
    }

    fn write(&mut self, text: &str, source: Span, kind: PieceKind) -> Result<(), RenderError> {
        limits::check_output_size(self.output.text.len() + text.len(), self.action)?;
        self.budget.spend(text.len() + ITEM_BYTES, self.action)?;
        self.output.push(text, source, kind);
        Ok(())
    }
}

/// The key and the item of each turn of a `range`.
fn turns<'v>(subject: &'v Value, head: &Clause) -> Result<Box<dyn Iterator<Item = (Value, Value)> + 'v>, RenderError> {
    match &subject.data {
        data if data.is_unknown() => Err(undecided(head)),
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

fn undecided(head: &Clause) -> RenderError {
    RenderError::new(
        RenderErrorKind::Undecided,
        head.action,
        "this block depends on a value that is known only when kOps runs",
    )
    .help("take the value from a values file, or from `--set`")
}

//! What is printed for a value that is not known, and how such values pass through functions and blocks.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::ast::Clause;
use super::evaluator::{Evaluator, Flow, Run};
use super::functions::{Body, Call, Function, Outcome, Stop};
use super::helm::RELEASE_NAME;
use super::value::{Data, Value};
use super::{RenderError, RenderErrorKind, Tool, format};
use crate::source::{Draft, HOLE, PieceKind, Span};

pub fn digest(subject: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    subject.hash(&mut hasher);
    hasher.finish()
}

impl Data {
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Nil | Self::Str(_) | Self::List(_) | Self::Dict(_)) && self.truth() == Some(false)
    }
}

impl Value {
    pub fn unknown(mark: u64) -> Self {
        Self { mark, ..Data::Unknown.into() }
    }

    /// Whether a hole is printed in its place. A blank map that has since been filled is no longer a guess.
    pub fn is_withheld(&self) -> bool {
        self.is_guess && (self.data.is_blank() || !matches!(self.data, Data::List(_) | Data::Dict(_)))
    }

    /// It must have been surveyed.
    fn fingerprint(&self) -> u64 {
        let content = match &self.data {
            Data::List(list) => digest(Vec::from_iter(list.items.iter().map(Self::fingerprint))),
            Data::Dict(dict) => {
                digest(Vec::from_iter(dict.entries.borrow().iter().map(|(key, item)| (key, item.fingerprint()))))
            }
            data => digest(format::plain(data)),
        };
        let mark = (self.is_withheld() || matches!(self.data, Data::Unknown)).then_some(self.mark);
        digest((self.data.go_kind(), content, mark))
    }
}

impl Run<'_> {
    /// A number that changes when `values` do. The holes of kOps templates need none.
    pub fn fingerprint<'v>(
        &self,
        operation: &str,
        values: impl IntoIterator<Item = &'v Value>,
        at: Span,
    ) -> Result<u64, RenderError> {
        let mut values = values.into_iter().filter(|_| self.tool == Tool::Helm);
        values.try_fold(digest(operation), |mark, value| {
            value.data.survey(&self.budget, at).map(|_| digest((mark, value.fingerprint())))
        })
    }

    /// The text that stands for `value`. A chart's output is read by another dialect, which takes placeholders.
    pub fn hole(&self, value: &Value, at: Span) -> Result<String, RenderError> {
        // What is computed from the name has a mark.
        let is_release = value.mark == 0 && matches!(&value.data, Data::Str(it) if it.text == RELEASE_NAME);
        Ok(match self.tool {
            Tool::Kops => HOLE.to_string(),
            Tool::Helm if is_release => "${Release.Name}".to_owned(),
            Tool::Helm => format!("${{unknown_{:08x}}}", self.fingerprint("", [value], at)? as u32),
        })
    }

    /// Turns a value that is not known into text with a hole, so that `nindent` still puts it on its own line.
    pub fn spell_out(&self, value: &mut Value, action: Span) -> Result<(), RenderError> {
        if self.tool == Tool::Helm && (value.is_withheld() || matches!(value.data, Data::Unknown)) {
            let mut draft = Draft::default();
            draft.push(&self.hole(value, action)?, action, PieceKind::Hole);
            *value = Data::Str(Rc::new(draft)).into();
        }
        Ok(())
    }

    /// The value of a call. What is computed from a guess is a guess, and no guess makes a function fail.
    pub fn settle(&self, call: &Call, function: Function, outcome: Outcome) -> Result<Value, RenderError> {
        let has_guess = call.arguments.iter().any(|argument| argument.value.is_withheld());
        let guess = |value| Ok(Value { is_guess: true, mark: call.unknown()?.mark, ..value });
        match (outcome, function.body) {
            (Err(Stop::Unknown), _) => call.unknown(),
            (Err(Stop::Error(error)), _) if !has_guess || error.kind == RenderErrorKind::Limit => Err(error),
            (Err(_), _) => guess(Data::Nil.into()),
            (Ok(value), _) if value.is_guess && value.mark != 0 => Ok(value),
            (Ok(value), _) if value.is_guess || self.is_open && matches!(value.data, Data::Nil) => guess(value),
            (Ok(value), _) if !has_guess => Ok(value),
            (Ok(value), _) if value.data.is_blank() => guess(value),
            (Ok(value), Body::Plain(_)) if !matches!(value.data, Data::List(_) | Data::Dict(_)) => guess(value),
            (Ok(value), _) => Ok(value),
        }
    }
}

type Alternative<'f, 'a> = &'f dyn Fn(&mut Evaluator<'a>) -> Result<Flow, RenderError>;

impl<'a> Evaluator<'a> {
    /// A block that `condition` does not decide becomes one hole, which changes when either alternative's text does.
    pub fn undecided_block(
        &mut self,
        head: &Clause,
        condition: &Value,
        taken: Alternative<'_, 'a>,
        otherwise: Alternative<'_, 'a>,
    ) -> Result<Flow, RenderError> {
        let (run, at) = (self.run, head.action);
        if run.tool == Tool::Kops {
            let message = "this block depends on a value that is known only when kOps runs";
            let error = RenderError::new(RenderErrorKind::Undecided, at, message);
            return Err(error.help("take the value from a values file, or from `--set`"));
        }
        let message = "this block depends on a value that is known only when the chart is deployed";
        let undecided = || RenderError::new(RenderErrorKind::Undecided, at, message);
        run.budget.spend(self.variables.len() * super::limits::ITEM_BYTES, at)?;
        let (variables, changes, outer) = (self.variables.clone(), run.changes.get(), std::mem::take(&mut self.output));
        let (mut outcomes, mut assigned) = (vec![condition.clone()], Vec::new());
        let mut texts = Vec::new();
        for alternative in [taken, otherwise] {
            self.depth += 1;
            super::limits::check_call_depth(self.depth, at)?;
            let flow = alternative(self)
                .map_err(|error| if error.kind == RenderErrorKind::Limit { error } else { undecided() })?;
            self.depth -= 1;
            let text = std::mem::take(&mut self.output).text;
            let holds_objects =
                text.lines().any(|line| ["---", "kind:", "apiVersion:"].iter().any(|start| line.starts_with(start)));
            if flow != Flow::Onward || holds_objects || run.changes.get() != changes {
                return Err(undecided());
            }
            let after = std::mem::replace(&mut self.variables, variables.clone());
            for (index, ((_, old), (_, new))) in variables.iter().zip(after).enumerate() {
                if !is_identical(old, &new) {
                    assigned.push(index);
                    outcomes.extend([old.clone(), new]);
                }
            }
            outcomes.push(Data::from(text.as_str()).into());
            texts.push(text);
        }
        self.output = outer;
        let mark = run.fingerprint("if", &outcomes, at)?;
        for index in assigned {
            self.variables[index].1 = Value::unknown(digest((mark, index)));
        }
        // The hole stands on the lines that the text would fill, or after the key that both alternatives set.
        let shape = texts.iter().find(|text| !text.trim().is_empty()).or(texts.last()).map_or("", String::as_str);
        let key = sole_key(shape).filter(|&key| texts.iter().all(|text| sole_key(text) == Some(key)));
        let (start, end) = (key.map_or(shape.len() - shape.trim_start().len(), str::len), shape.trim_end().len());
        if start < end {
            self.write(&shape[..start], at, PieceKind::Action { supplier: None })?;
            self.write(&run.hole(&Value::unknown(mark), at)?, at, PieceKind::Hole)?;
        }
        self.write(&shape[end..], at, PieceKind::Action { supplier: None })?;
        Ok(Flow::Onward)
    }
}

/// What precedes the value, when `text` is one line of the form `key: value`.
fn sole_key(text: &str) -> Option<&str> {
    let (key, _) = text.trim_end().split_once(": ").filter(|_| !text.trim().contains('\n'))?;
    text.get(..key.len() + ": ".len())
}

/// Whether a variable still holds what it held, told without looking inside.
fn is_identical(old: &Value, new: &Value) -> bool {
    match (&old.data, &new.data) {
        (Data::List(old), Data::List(new)) => Rc::ptr_eq(old, new),
        (Data::Dict(old), Data::Dict(new)) => Rc::ptr_eq(old, new),
        (Data::Str(old), Data::Str(new)) => Rc::ptr_eq(old, new),
        (Data::List(_) | Data::Dict(_), _) | (_, Data::List(_) | Data::Dict(_)) => false,
        _ => old.fingerprint() == new.fingerprint(),
    }
}

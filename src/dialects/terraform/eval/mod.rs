//! Evaluates expressions as far as the source allows. What cannot be resolved becomes a symbol.

mod calls;
mod loops;
mod operators;
#[cfg(test)]
pub mod testing;
mod traversal;
pub mod types;

use std::cell::Cell;
use std::path::PathBuf;

use compact_str::CompactString;
pub use loops::elements;
pub use traversal::SWITCHED_INSTANCES;

use super::functions::{Evaluated, Failure};
use super::limits;
use super::value::{Map, Symbol, Value};
use crate::source::{Sources, Span};
use crate::syntax::hcl::{Expr, ExprKind, Step};

/// What names and paths mean in one module instance.
pub trait Environment {
    /// The value of `name` with its first few `steps`, and how many steps that took.
    fn resolve(&self, name: &str, steps: &[Step], span: Span) -> Result<(Value, usize), Failure>;

    fn read_file(&self, path: &str) -> FileContent<'_>;

    /// The files at most `depth` directories below `path`, relative to it.
    fn list_files(&self, path: &str, depth: usize) -> Option<Vec<PathBuf>>;

    /// What a step of an upgrade puts in place of the result of an expression.
    fn supposed(&self, value: Value) -> Value {
        value
    }

    /// A function that only this environment has.
    fn call(&self, _name: &str, _arguments: &[Value], _span: Span) -> Option<Evaluated> {
        None
    }
}

pub enum FileContent<'a> {
    Text(&'a str),
    Missing,
    /// It lies outside the repository.
    Forbidden,
}

/// Counts the work done for one root module.
#[derive(Default)]
pub struct Budget {
    steps: Cell<u64>,
    depth: Cell<usize>,
    exceeded: Cell<Option<&'static str>>,
}

impl Budget {
    /// The limit that was passed, after which nothing more is evaluated.
    pub fn exceeded(&self) -> Option<&'static str> {
        self.exceeded.get()
    }

    pub fn exceed(&self, limit: &'static str) -> Failure {
        self.exceeded.set(self.exceeded.get().or(Some(limit)));
        Failure
    }

    pub fn spend(&self, steps: u64) -> Result<(), Failure> {
        self.steps.set(self.steps.get() + steps);
        match self.exceeded.get() {
            Some(_) => Err(Failure),
            None if self.steps.get() > limits::STEPS => Err(self.exceed("evaluation steps")),
            None if self.depth.get() > limits::EVALUATION_DEPTH => Err(self.exceed("the depth of references")),
            None => Ok(()),
        }
    }
}

/// A name bound by `for`, `dynamic`, `each`, `count` or a template, in front of those bound further out.
struct Binding<'a> {
    name: &'a str,
    value: Value,
    outer: Option<&'a Binding<'a>>,
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    environment: &'a dyn Environment,
    budget: &'a Budget,
    sources: &'a Sources,
    bindings: Option<&'a Binding<'a>>,
    /// Inside `try` or `can`, where a reference does not show that its target exists.
    is_tentative: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(environment: &'a dyn Environment, budget: &'a Budget, sources: &'a Sources) -> Self {
        Self { environment, budget, sources, bindings: None, is_tentative: false }
    }

    /// Runs `body` with `name` bound.
    pub fn with<T>(&self, name: &str, value: Value, body: impl FnOnce(Evaluator) -> T) -> T {
        body(Evaluator { bindings: Some(&Binding { name, value, outer: self.bindings }), ..*self })
    }

    /// The value, or where evaluation fails, a symbol that changes when the expression or its inputs do.
    pub fn value(&self, expr: &Expr) -> Value {
        self.evaluate(expr).unwrap_or_else(|_| {
            let source = self.sources.text(expr.span);
            let mut inputs = vec![Value::string(&source.split_whitespace().collect::<String>(), expr.span)];
            self.collect_references(expr, &mut inputs);
            let is_plain = matches!(expr.kind, ExprKind::Reference(..));
            Symbol::new("failed", inputs).named(if is_plain { source } else { "an expression" }).at(expr.span)
        })
    }

    fn collect_references(&self, expr: &Expr, found: &mut Vec<Value>) {
        if self.budget.exceeded().is_some() {
            return;
        }
        if let ExprKind::Reference(name, steps) = &expr.kind {
            found.extend(self.root(name, steps, expr.span).ok().map(|(value, _)| value));
        }
        expr.children().into_iter().for_each(|child| self.collect_references(child, found));
    }

    pub fn evaluate(&self, expr: &Expr) -> Evaluated {
        self.budget.spend(1)?;
        self.budget.depth.set(self.budget.depth.get() + 1);
        let result = self.evaluate_kind(expr);
        self.budget.depth.set(self.budget.depth.get() - 1);
        self.environment.supposed(result?).within_limits().ok_or_else(|| self.budget.exceed("the size of a value"))
    }

    fn evaluate_kind(&self, expr: &Expr) -> Evaluated {
        let span = expr.span;
        Ok(match &expr.kind {
            ExprKind::Null => Value::null(span),
            ExprKind::Bool(value) => Value::bool(*value, span),
            ExprKind::Number(number) => Value::number(*number, span),
            ExprKind::Str(text) => Value::string(text, span),
            ExprKind::Template(parts) => self.join(self.evaluate_all(parts)?, span)?,
            ExprKind::Joined(list) => match self.evaluate(list)? {
                list if list.symbol().is_some() => list,
                list => self.join(list.items().unwrap_or_default().to_vec(), span)?,
            },
            ExprKind::List(items) => Value::list(self.evaluate_all(items)?, span),
            ExprKind::Object(entries) => self.object(entries, span)?,
            ExprKind::Reference(name, steps) => {
                let (root, taken) = self.root(name, steps, span)?;
                self.traverse(root, steps.get(taken..).unwrap_or_default(), span)?
            }
            ExprKind::Traversal(base, steps) => self.traverse(self.evaluate(base)?, steps, span)?,
            ExprKind::Call { name, arguments, expands_last } => self.call(name, arguments, *expands_last, span)?,
            ExprKind::Operation(operator, operands) => self.operation(operator, operands, span)?,
            ExprKind::Conditional(parts) => self.conditional(parts, span)?,
            ExprKind::For(each) => self.comprehension(each, span)?,
        })
    }

    fn evaluate_all(&self, exprs: &[Expr]) -> Result<Vec<Value>, Failure> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn root(&self, name: &str, steps: &[Step], span: Span) -> Result<(Value, usize), Failure> {
        match std::iter::successors(self.bindings, |binding| binding.outer).find(|binding| binding.name == name) {
            Some(binding) => Ok((binding.value.clone(), 0)),
            None => self.environment.resolve(name, steps, span),
        }
    }

    fn join(&self, parts: Vec<Value>, span: Span) -> Evaluated {
        if parts.iter().any(|part| part.text().is_none() && part.symbol().is_none()) {
            return Err(Failure);
        }
        // Of an unknown part, at most the pieces are copied.
        let copied = |part: &Value| match part.symbol() {
            Some(symbol) => {
                symbol.inputs().iter().map(|piece| 1 + piece.as_str().map_or(0, str::len) as u64 / 16).sum()
            }
            None => u64::from(part.weight()),
        };
        let weight: u64 = parts.iter().map(copied).sum();
        if weight > limits::VALUE_SIZE.into() {
            return Err(self.budget.exceed("the size of a value"));
        }
        self.budget.spend(weight)?;
        Ok(Value::concatenate(parts, span))
    }

    fn object(&self, entries: &[(Expr, Expr)], span: Span) -> Evaluated {
        let (mut map, mut unnamed) = (Map::new(), Vec::new());
        for (key_expr, value) in entries {
            let (key, value) = (self.evaluate(key_expr)?, self.evaluate(value)?.held_at(key_expr.span));
            match key_text(&key)? {
                Some(name) => drop(map.insert(name, value)),
                None => unnamed.extend([key, value]),
            }
        }
        let known = Value::of_map(map, span);
        if unnamed.is_empty() {
            return Ok(known);
        }
        // Written as a merge, so that the keys that are known can still be looked up.
        Ok(Symbol::new("merge", vec![Symbol::new("object", unnamed).injective().at(span), known]).at(span))
    }
}

/// `None` for an unknown key.
fn key_text(key: &Value) -> Result<Option<CompactString>, Failure> {
    match key.text() {
        None if key.symbol().is_none() => Err(Failure),
        text => Ok(text),
    }
}

//! One call at one release: how the model makes values and declares resources.

use std::rc::Rc;

use super::arguments::is_renamed;
use super::config::Config;
use super::release::{Allowed, Certainty, Release, Source};
use super::tables::{self, Kind};
use crate::dialects::terraform::functions;
use crate::dialects::terraform::planner::{Call, Declared};
use crate::dialects::terraform::resource::{Lifecycle, Resource};
use crate::dialects::terraform::value::{self, Symbol, Value};
use crate::source::Span;
use crate::version::Version;

pub struct Model<'a> {
    pub call: &'a Call<'a>,
    pub release: Release,
    /// [`Kind::Cluster`] for the root module, or else the kind of group that the submodule makes.
    pub part: Kind,
}

impl<'a> Model<'a> {
    /// The error says why the call cannot be modelled.
    pub fn of(call: &'a Call<'a>) -> Result<Self, String> {
        let written = call.input("source").unwrap_or_else(|| Value::null(call.span()));
        let source = Source::of(call).ok_or("its source is not the EKS module")?;
        Ok(Self { call, release: Release::of(call, &source, written.span)?, part: source.part })
    }

    /// For the model of another module that makes one managed group.
    pub fn at(call: &'a Call<'a>, version: Version, span: Span) -> Self {
        let (certainty, allowed) = (Certainty::Exact, Allowed::default());
        Self {
            call,
            release: Release { version, span, certainty, assumption: None, allowed, fork: None, raised_from: None },
            part: Kind::Managed,
        }
    }

    /// An input of the call. A step of an upgrade supposes that the arguments have been given their new names.
    pub fn given(&self, name: &str) -> Option<Value> {
        self.call.input(name).or_else(|| {
            self.release.raised_from?;
            let mut written = self.call.input_names().map(|(old, _)| old);
            self.call.input(written.find(|old| self.is_dropped_by_step(old) && is_renamed(old, name))?)
        })
    }

    /// Whether the release that the files give takes `argument`, and the one that is supposed does not.
    pub fn is_dropped_by_step(&self, argument: &str) -> bool {
        let takes = |version| tables::takes(self.part, argument, version);
        self.release.raised_from.is_some_and(|written| takes(written) && !takes(self.release.version))
    }

    /// The input whose keys count for the defaults of `kind`. A step to 21 supposes that they moved into each group.
    pub fn holder_of_defaults(&self, kind: Kind) -> &'static str {
        if self.release.raised_from.is_some() && self.is_in("21.0..") { kind.input() } else { kind.defaults_input() }
    }

    /// A default from a table.
    pub fn json(&self, text: &str) -> Value {
        super::settings::from_json(&serde_json::from_str(text).unwrap_or_default(), self)
    }

    pub fn is_in(&self, releases: &'static str) -> bool {
        self.release.version.is_in(releases)
    }

    /// What the module makes by itself is placed at its version, the only text that can change it.
    pub fn span(&self) -> Span {
        self.release.span
    }

    pub fn null(&self) -> Value {
        Value::null(self.span())
    }

    pub fn text(&self, text: &str) -> Value {
        Value::string(text, self.span())
    }

    pub fn list(&self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::list(items, self.span())
    }

    pub fn map<'k>(&self, entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
        Value::map(Vec::from_iter(entries), self.span())
    }

    /// A list of one block.
    pub fn block<'k>(&self, entries: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
        self.list([self.map(entries)])
    }

    /// `pattern` with a value in place of each `{}`.
    pub fn format(&self, pattern: &str, values: &[&Value]) -> Value {
        let mut values = values.iter().map(|&value| if value.is_null() { self.text("") } else { value.clone() });
        let pieces = pattern.split("{}").flat_map(|text| [Some(self.text(text)), values.next()]).flatten();
        Value::concatenate(pieces.collect(), self.span())
    }

    /// One of Terraform's functions. A call that Terraform would reject gives an unknown value.
    pub fn apply(&self, function: &str, arguments: Vec<Value>) -> Value {
        functions::call(function, arguments.clone(), self.span())
            .unwrap_or_else(|_| Symbol::new(function, arguments).at(self.span()))
    }

    pub fn merge(&self, maps: impl IntoIterator<Item = Value>) -> Value {
        self.combine("merge", Vec::from_iter(maps)).unwrap_or_else(|| self.map([]))
    }

    /// `merge` or `concat` of the parts that are not blank, if there are any.
    pub fn combine(&self, function: &str, mut parts: Vec<Value>) -> Option<Value> {
        parts.retain(|part| !part.is_blank());
        if parts.len() > 1 { Some(self.apply(function, parts)) } else { parts.pop() }
    }

    /// Ids and lists of ids as one list, without blanks.
    pub fn ids(&self, parts: impl IntoIterator<Item = Value>) -> Value {
        let flat = parts.into_iter().flat_map(|part| part.items().map_or_else(|| vec![part.clone()], <[_]>::to_vec));
        self.list(flat.filter(|id| !id.is_blank()))
    }

    /// An unknown value that differs whenever its inputs do.
    pub fn opaque(&self, name: &str, inputs: Vec<Value>) -> Value {
        Symbol::new(name, inputs).injective().at(self.span())
    }

    /// What a data source of the module yields. `depends_on` on the call can defer it to the apply.
    pub fn looked_up(&self, name: &str, inputs: Vec<Value>) -> Value {
        let symbol = Symbol::new(name, inputs).named(name).injective();
        match self.call.waits_for() {
            Some(dependency) => {
                let reason =
                    format!("`depends_on` defers the module's data sources while {} changes", dependency.address);
                symbol.pending(true).at(self.call.depends_on().unwrap_or(self.call.span())).because(reason)
            }
            None => symbol.at(self.span()),
        }
    }

    /// `condition ? yes : no`, where null counts as false.
    pub fn choose(&self, condition: &Value, yes: impl FnOnce() -> Value, no: impl FnOnce() -> Value) -> Value {
        // Every caller gets its own copy of this function, so the work is done in one that is not generic.
        let truth = truth(condition);
        self.chosen(condition, (truth != Some(false)).then(yes), (truth != Some(true)).then(no))
    }

    /// A branch is `None` if it is certainly not taken.
    fn chosen(&self, condition: &Value, yes: Option<Value>, no: Option<Value>) -> Value {
        match (yes, no) {
            (Some(yes), Some(no)) if yes.fingerprint() == no.fingerprint() => yes,
            (Some(yes), Some(no)) => {
                // A pending value in a branch that may not be taken proves nothing.
                let is_pending = condition.is_pending() || (yes.is_pending() && no.is_pending());
                Symbol::new("if", vec![condition.clone(), yes, no]).pending(is_pending).at(self.span())
            }
            (yes, no) => yes.or(no).map_or_else(|| self.null(), |taken| taken.chosen_by(vec![condition.clone()])),
        }
    }

    pub fn when(&self, condition: &Value, value: impl FnOnce() -> Value) -> Value {
        self.choose(condition, value, || self.null())
    }

    pub fn unless(&self, condition: &Value, value: impl FnOnce() -> Value) -> Value {
        self.choose(condition, || self.null(), value)
    }

    pub fn either(&self, first: &Value, second: &Value) -> Value {
        match truth(second) {
            Some(true) => second.clone(),
            _ => self.choose(first, || Value::bool(true, first.span), || second.clone()),
        }
    }

    /// The condition that `value` is not blank. An id or a name that a resource gives never is.
    pub fn is_set(&self, value: &Value) -> Value {
        match value.symbol() {
            Some(_) if value.reference().is_none() => {
                Symbol::new("is set", vec![value.clone()]).pending(false).at(value.span)
            }
            _ => Value::bool(!value.is_blank(), value.span).chosen_by(vec![value.clone()]),
        }
    }

    /// Declares the resource at `path` below the call; its type is read from the path.
    pub fn declare(
        &self,
        path: &str,
        span: Span,
        ignored: &[&str],
        config: impl FnOnce() -> Config,
    ) -> Option<Rc<Resource>> {
        self.declare_boxed(path, span, ignored, Box::new(config))
    }

    fn declare_boxed(
        &self,
        path: &str,
        span: Span,
        ignored: &[&str],
        config: Box<dyn FnOnce() -> Config + '_>,
    ) -> Option<Rc<Resource>> {
        let local = path.rsplit_once("].").map_or(path, |(_, local)| local).trim_start_matches("module.node_groups.");
        // Releases before 21 use blocks that version 6 of the AWS provider has dropped.
        let ceiling = self.is_in("..21.0").then_some(Version::new(6, 0, 0));
        self.call.resource(path, local.split('.').next().unwrap_or(local), ceiling, || {
            // The groups have `create_before_destroy`, and it spreads to all that they depend on.
            let ignore_changes = ignored.iter().map(|&path| path.to_owned()).collect();
            let lifecycle = Lifecycle { create_before_destroy: Some(span), ignore_changes, ..Lifecycle::default() };
            Declared { span, config: config().into_value(self), lifecycle, waits_for: None }
        })
    }

    pub fn attribute(&self, resource: Option<&Rc<Resource>>, name: &str) -> Value {
        match resource {
            Some(resource) => resource
                .attribute(name, self.span())
                .chosen_by(vec![Value::new(value::Kind::Resource(resource.clone()), self.span())]),
            None => Symbol::new(&format!("{}.{name}", self.call.address), Vec::new()).at(self.span()),
        }
    }
}

/// `None` when the condition is unknown.
pub fn truth(condition: &Value) -> Option<bool> {
    if condition.is_null() { Some(false) } else { condition.as_bool() }
}

/// The first value that is not blank.
pub fn or_else(value: Value, other: impl FnOnce() -> Value) -> Value {
    if value.is_blank() { other() } else { value }
}

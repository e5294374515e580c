//! The way from a group's changed attribute, through other resources, back to the edited line.

use std::rc::Rc;

use super::causes::add_remark;
use crate::impact::{Cause, Effect, Shown};
use crate::lint::Label;
use crate::source::{Sources, Span};
use crate::syntax::Field;
use crate::terraform::address;
use crate::terraform::provider::{self, Consequence};
use crate::terraform::resource::{Action, Change, Resource};
use crate::terraform::value::{SelectionEdit, Value, Verdict, blame};
use crate::text::{self, code};

/// How many resources are followed.
const LONGEST_CHAIN: usize = 16;

/// Attributes and resources whose names contain one of these hold scripts.
const SCRIPTS: &[&str] = &["user_data", "cloudinit_config", "template_file"];

pub struct Trail<'a> {
    sources: &'a Sources,
    /// Where the group takes the value in.
    start: Span,
    /// The group's own attribute, before and after, if both are known.
    values: Option<[Value; 2]>,
    /// The values at the edited line.
    edit: Option<[Value; 2]>,
    /// The name of the attribute nearest to the edit.
    site: Span,
    /// What happens to each resource on the way, starting at the group.
    steps: Vec<String>,
    reason: Option<String>,
    /// The workspaces, or values of a variable, that the edit is limited to.
    scope: Option<String>,
    is_hidden: bool,
}

impl<'a> Trail<'a> {
    fn new(start: Span, sources: &'a Sources) -> Self {
        Self {
            sources,
            start,
            values: None,
            edit: None,
            site: start,
            steps: Vec::new(),
            reason: None,
            scope: None,
            is_hidden: false,
        }
    }

    pub fn from_change(change: &Change, sources: &'a Sources) -> Self {
        let mut trail = Self::new(change.after.site.unwrap_or(change.after.span), sources);
        let values = [change.before.clone(), change.after.clone()];
        trail.values = values.iter().all(Value::is_known).then_some(values);
        let next = trail.follow(change);
        trail.through(next)
    }

    /// For a resource that the group names at `start`.
    pub fn from_resource(resource: &Rc<Resource>, start: Span, sources: &'a Sources) -> Self {
        Self::new(start, sources).through(Some(resource.clone()))
    }

    fn through(mut self, mut next: Option<Rc<Resource>>) -> Self {
        while let Some(resource) = next.take().filter(|_| self.steps.len() < LONGEST_CHAIN) {
            let name = short_name(&resource);
            self.is_hidden |= is_script(&resource.kind);
            let trigger = resource.lifecycle.triggered_by.as_ref().map(|(_, trigger)| trigger);
            let gravest = gravest_changes(&resource);
            if let Some(awaited) = &resource.waits_for {
                self.steps.push(format!("{name} is not read until the apply"));
                next = Some(awaited.clone());
            } else if let Some(trigger) = trigger {
                self.steps.push(format!("{name} is replaced"));
                next = Some(trigger.clone());
            } else if let Some(change) = gravest.first() {
                let paths = text::list(gravest.iter().map(|change| code(&change.path)), "and");
                self.steps.push(format!("{name} {} {paths}", fate(&resource, change)));
                next = self.follow(change);
            } else {
                self.steps.push(format!("{name} is new"));
            }
        }
        self
    }

    /// Moves to the edit behind `change`, and gives the resource that lies behind that.
    fn follow(&mut self, change: &Change) -> Option<Rc<Resource>> {
        let is_edited = |old: &Value, new: &Value| self.sources.text(old.span) != self.sources.text(new.span);
        let selection = SelectionEdit::between(&change.before, &change.after);
        let found = match selection.as_ref().and_then(|edit| edit.changed.first()) {
            Some((_, [old, new])) => blame(old, new, &is_edited),
            None => blame(&change.before, &change.after, &is_edited),
        };
        self.scope = self.scope.take().or(selection.and_then(|edit| edit.scope()));
        // A value read from a resource is written elsewhere while it is known, which is no edit of the reference.
        let [old_source, new_source] =
            [&found.before, &found.after].map(|value| Some(value.source()?.identity.clone()));
        let is_rewired = is_edited(&found.before, &found.after) && (old_source.is_none() || old_source != new_source);
        let values = [&change.before, &change.after, &found.before, &found.after];
        self.is_hidden |= is_script(&change.path) || values.iter().any(|value| shown(value) == Shown::Hidden);
        self.site = found.after.site.or(change.after.site).unwrap_or(self.site);
        self.reason = self.reason.take().or(found.reason);
        self.edit = Some([found.before, found.after]);
        found.resource.filter(|resource| !is_rewired || resource.action == Action::Create)
    }

    pub fn cause(self, effect: Effect, field: &str) -> Cause {
        let mut cause = Cause::new(effect, field, self.site);
        if let Some(values) = self.values.as_ref().or(self.edit.as_ref()) {
            let hidden = |value: &Value| if value.is_null() { Shown::Unset } else { Shown::Hidden };
            [cause.before, cause.after] = values.each_ref().map(if self.is_hidden { hidden } else { shown });
        }
        if let Some([old, new]) = self.edit.as_ref().filter(|_| !self.is_hidden) {
            cause.span = new.span;
            let is_written = !old.is_null() && self.sources.text(old.span) != self.sources.text(new.span);
            cause.old_span = is_written.then_some(old.span);
        }
        let line = |span: Span| (span.file, self.sources[span.file].line_of(span.start));
        if line(self.start) != line(cause.span) {
            cause.related.push(Label { span: self.start, text: format!("it reaches {} here", code(field)) });
        }
        let chain = self.steps.into_iter().rev().collect::<Vec<_>>().join(", so ");
        cause.reason = self.reason.or((!chain.is_empty()).then_some(chain));
        if let Some(scope) = self.scope {
            add_remark(&mut cause, &scope);
        }
        cause
    }
}

/// The changes that best explain why a resource's computed attributes move.
fn gravest_changes(resource: &Resource) -> Vec<&Change> {
    let weight = |change: &Change| {
        let is_notable = provider::consequence(&resource.kind, &change.path) > Consequence::Relabel;
        (change.action == Action::Replace || is_notable, change.verdict, change.action, change.path != "tags")
    };
    let gravest = resource.changes.iter().map(weight).max();
    resource.changes.iter().filter(|change| Some(weight(change)) == gravest).collect()
}

fn fate(resource: &Resource, change: &Change) -> &'static str {
    match (change.verdict, change.action, provider::consequence(&resource.kind, &change.path)) {
        (Verdict::Unsure, ..) => "may have a change of",
        (_, Action::Replace, _) => "is replaced for its",
        (.., Consequence::Version) => "gets a new version for its",
        _ => "has a change of",
    }
}

/// Without modules and keys, so that the groups of one block share a finding.
fn short_name(resource: &Resource) -> String {
    let block = address::without_keys(&resource.address);
    code(&format!("{}.{}", resource.kind, block.rsplit('.').next().unwrap_or_default()))
}

fn is_script(name: &str) -> bool {
    SCRIPTS.iter().any(|script| name.contains(script))
}

fn shown(value: &Value) -> Shown {
    match value.symbol() {
        _ if value.is_sensitive => Shown::Hidden,
        Some(symbol) if symbol.is_pending => Shown::Text("(known after apply)".to_owned()),
        Some(symbol) => Shown::Text(format!("(from {})", symbol.name)),
        None if value.is_null() => Shown::Unset,
        None => Shown::of(Field::new(&value.to_node())),
    }
}

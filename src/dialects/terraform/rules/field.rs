//! Names the field that a finding is about, in the keys that the user wrote.

use std::rc::Rc;

use super::prelude::*;
use crate::dialects::terraform::address;
use crate::dialects::terraform::provider::ALL_TAGS;
use crate::source::Span;

pub const DEFAULT_TAGS: &str = "default_tags.tags";

/// How many of the resources that a subject refers to are searched.
const MOST_SOURCES: usize = 16;

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// Empty for a finding about the whole of `subject`. `object` is the name under which the finding is reported.
pub fn at(place: Span, object: &str, subject: Option<&Resource>, plan: &Plan) -> String {
    if subject.is_some_and(|resource| resource.span == place) {
        return String::new();
    }
    let is_exact = |value: &Value| value.site == Some(place) || value.span == place;
    if let Some(path) = in_own_entry(object, plan, &is_exact) {
        return path;
    }
    let is_maker = |call: &str| subject.is_none_or(|resource| address::is_within(&resource.address, call));
    let calls: Vec<_> = plan.module_uses.iter().filter(|call| is_maker(&call.address)).collect();
    let inputs = calls.iter().filter_map(|call| plan.module_inputs.get(&call.address)).flatten();
    let sources = subject.filter(|_| calls.is_empty()).map(sources_of).unwrap_or_default();
    let resources = subject.into_iter().chain(sources.iter().map(|source| &**source));
    // The attributes of a resource that the EKS module makes are not what the user wrote.
    let attributes = resources.filter_map(|resource| resource.config.entries()).flatten();
    let written: Vec<_> = inputs.chain(attributes.filter(|(name, _)| calls.is_empty() || *name == ALL_TAGS)).collect();

    let search = |is_it: &dyn Fn(&Value) -> bool| {
        written.iter().find_map(|(name, value)| Some(spelt(name, path_to(value, is_it)?)))
    };
    search(&is_exact)
        .or_else(|| search(&|value| value.span.contains(place) && parts(value).next().is_none()))
        .or_else(|| search(&|value| value.span.contains(place)))
        .unwrap_or_default()
}

/// The fault of one of the EKS module's groups is mostly in its own entry, which spares a search of all the others.
fn in_own_entry(group: &str, plan: &Plan, is_it: &dyn Fn(&Value) -> bool) -> Option<String> {
    let (holder, key) = group.strip_suffix("\"]")?.rsplit_once("[\"")?;
    let (call, input) = holder.rsplit_once('.')?;
    let mut path = path_to(plan.module_inputs.get(call)?.get(input)?.entries()?.get(key)?, is_it)?;
    path.push(Step::Key(key));
    Some(spelt(input, path))
}

/// What `resource` refers to, nearest first: its launch template, then that template's user data.
fn sources_of(resource: &Resource) -> Vec<Rc<Resource>> {
    fn collect(value: &Value, found: &mut Vec<Rc<Resource>>) {
        let is_new = |source: &&Rc<Resource>| !found.iter().any(|known| Rc::ptr_eq(known, source));
        found.extend(value.source().filter(|_| found.len() < MOST_SOURCES).filter(is_new).cloned());
        parts(value).for_each(|(_, part)| collect(part, found));
    }
    let mut found = Vec::new();
    collect(&resource.config, &mut found);
    for source in found.clone() {
        collect(&source.config, &mut found);
    }
    found
}

fn parts(value: &Value) -> impl Iterator<Item = (Step<'_>, &Value)> {
    let entries = value.entries().into_iter().flatten().map(|(key, part)| (Step::Key(key), part));
    entries.chain(value.items().unwrap_or_default().iter().enumerate().map(|(index, part)| (Step::Index(index), part)))
}

/// The steps to the first part that `is_it`, last step first.
fn path_to<'a>(value: &'a Value, is_it: &dyn Fn(&Value) -> bool) -> Option<Vec<Step<'a>>> {
    if is_it(value) {
        return Some(Vec::new());
    }
    let inputs = value.symbol().map(|symbol| symbol.inputs()).unwrap_or_default();
    let through = |(step, part)| {
        let mut path = path_to(part, is_it)?;
        path.push(step);
        Some(path)
    };
    parts(value).find_map(through).or_else(|| inputs.iter().find_map(|input| path_to(input, is_it)))
}

/// A path into one of the EKS module's groups starts at the group.
fn spelt(name: &str, mut steps: Vec<Step>) -> String {
    let holds_groups = name.ends_with("node_groups") || name.starts_with("worker_groups");
    let start = match name {
        ALL_TAGS => DEFAULT_TAGS,
        _ if holds_groups && steps.pop().is_some() => "",
        _ if name.ends_with("_defaults") && !steps.is_empty() => "",
        _ => name,
    };
    steps.iter().rev().fold(start.to_owned(), |path, step| match step {
        Step::Key(key) if path.is_empty() => (*key).to_owned(),
        Step::Key(key) => format!("{path}.{key}"),
        Step::Index(index) => format!("{path}[{index}]"),
    })
}

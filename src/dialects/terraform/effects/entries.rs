//! Which entries of the maps and lists that are written out an edit deletes.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::dialects::terraform::plan::Plan;
use crate::source::{FileId, Sources, Span};
use crate::syntax::hcl::{Body, Expr, ExprKind};

/// A key of a map, an item of a list, or a string.
struct Entry {
    span: Span,
    /// A hash of the names that lead to it, which no move within the module changes.
    path: u64,
    is_literal: bool,
    /// False for a string that is not itself a key or an item.
    is_member: bool,
}

pub struct Entries {
    /// Whether the edit deletes each literal of the base.
    literals: HashMap<Span, bool>,
    /// Whether it deletes any key or item.
    loses_member: bool,
    /// What functions such as `file` read, before and after.
    read: [Vec<FileId>; 2],
}

impl Entries {
    pub fn of(before: &Plan, after: &Plan) -> Self {
        let [old, new] = [before, after].map(|plan| {
            let mut found = Vec::new();
            plan.bodies.iter().for_each(|body| in_body(body, 0, &mut found));
            found
        });
        let mut losses: HashMap<u64, i64> = HashMap::new();
        for (entries, step) in [(&old, 1), (&new, -1)] {
            entries.iter().for_each(|entry| *losses.entry(entry.path).or_default() += step);
        }
        let is_deleted = |entry: &Entry| losses[&entry.path] > 0;
        // A string that is an item is listed twice, and its first entry counts.
        let literals = old.iter().rev().filter(|entry| entry.is_literal);
        Self {
            literals: literals.map(|entry| (entry.span, is_deleted(entry))).collect(),
            loses_member: old.iter().any(|entry| entry.is_member && is_deleted(entry)),
            read: [before, after].map(|plan| plan.read_files.clone()),
        }
    }

    /// Whether the entry that was at `origin`, and gave an instance its `key`, may have been deleted.
    pub fn is_deleted(&self, origin: Span, key: &str, sources: &Sources) -> bool {
        if let Some(is_deleted) = self.literals.get(&origin) {
            return *is_deleted;
        }
        // A key that is computed or decoded may come from any entry.
        let [old, new] = self.read.each_ref().map(|files| files.iter().map(|&file| &*sources[file].text));
        let [old_mentions, new_mentions] =
            [old.clone(), new.clone()].map(|texts| texts.map(|text| text.matches(key).count()).sum::<usize>());
        let is_still_read = old.eq(new) || (!key.is_empty() && (1..=new_mentions).contains(&old_mentions));
        !is_still_read || self.loses_member
    }
}

fn below(path: u64, name: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (path, name).hash(&mut hasher);
    hasher.finish()
}

fn in_body(body: &Body, path: u64, found: &mut Vec<Entry>) {
    body.attributes.iter().for_each(|attribute| in_expr(&attribute.value, below(path, &attribute.name), found));
    body.blocks.iter().for_each(|block| in_body(&block.body, below(path, (&block.kind, &block.labels)), found));
}

fn in_expr(expr: &Expr, path: u64, found: &mut Vec<Entry>) {
    let entry = |expr: &Expr, path, is_member| {
        let text = expr.as_literal();
        Entry { span: expr.span, path: below(path, (text, is_member)), is_literal: text.is_some(), is_member }
    };
    match &expr.kind {
        ExprKind::Str(_) => found.push(entry(expr, path, false)),
        // Its pieces have no places of their own.
        ExprKind::Template(_) => {}
        ExprKind::List(items) => {
            let path = below(path, "[]");
            for item in items {
                found.push(entry(item, path, true));
                in_expr(item, path, found);
            }
        }
        ExprKind::Object(entries) => {
            for (key, value) in entries {
                found.push(entry(key, path, true));
                in_expr(value, below(path, key.as_literal()), found);
            }
        }
        _ => expr.children().into_iter().for_each(|child| in_expr(child, path, found)),
    }
}

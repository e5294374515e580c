//! Checks that are rows of a table: allowed values, ranges, formats, and what a field needs or excludes.
//!
//! docs/adding-a-rule.md describes the columns. Nothing here knows a dialect.

mod check;
mod condition;
mod row;

pub use row::{Category, Row};

use crate::finding::Finding;
use crate::syntax::{Field, KeyHash};
use crate::{table, text};

/// What a dialect knows besides the object.
pub trait Facts<'a> {
    /// The object of this kind that goes with the one being checked; unknown when it is not at hand.
    fn object(&self, kind: &str) -> Field<'a>;

    /// Whether a term that is a bare word, such as `aws`, holds.
    fn word(&self, word: &str) -> Option<bool>;

    /// Whether an empty string is a value like any other, as in a CRD's schema, and not a way to leave a field unset.
    fn checks_empty_text(&self) -> bool {
        false
    }

    /// Gives the finding back if its row is in force, with what a reader should know of that.
    fn qualify(&self, row: &Row, finding: Finding) -> Option<Finding>;
}

/// The rows of each category, arranged by path so that a field which is not set costs next to nothing.
#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    branches: [Branch; Category::Duplicate as usize + 1],
}

#[derive(Default)]
struct Branch {
    /// A key, `[]` for each item or `{}` for each value.
    step: &'static str,
    /// Set if the step is a key whose rows say nothing when it is absent.
    needed_key: Option<KeyHash>,
    rows: Vec<usize>,
    children: Vec<Branch>,
}

impl Branch {
    fn insert(&mut self, steps: &[&'static str], row: usize, is_required: bool) {
        let Some((step, rest)) = steps.split_first() else { return self.rows.push(row) };
        for step in text::split(step.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(step), b'|') {
            let position = self.children.iter().position(|child| child.step == step).unwrap_or_else(|| {
                let needed_key = (!is_required && !step.starts_with(['[', '{'])).then(|| KeyHash::of(step));
                self.children.push(Branch { step, needed_key, ..Branch::default() });
                self.children.len() - 1
            });
            self.children[position].insert(rest, row, is_required);
        }
    }
}

/// `a.(b|c)[].d` gives `a`, `(b|c)`, `[]` and `d`.
fn steps(path: &'static str) -> Vec<&'static str> {
    let mut steps = Vec::new();
    for part in text::split(path, b'.') {
        let (key, mut marks) = part.split_at(memchr::memchr2(b'[', b'{', part.as_bytes()).unwrap_or(part.len()));
        steps.push(key);
        while let Some((mark, rest)) = marks.split_at_checked(2) {
            steps.push(mark);
            marks = rest;
        }
    }
    steps
}

impl Table {
    pub fn parse(tables: &[&'static str]) -> Self {
        let mut parsed = Self::default();
        for [path, columns @ ..] in tables.iter().flat_map(|t| table::rows::<8>(t)) {
            let row = Row::parse(columns);
            let category = row.check.category();
            parsed.branches[category as usize].insert(&steps(path), parsed.rows.len(), category == Category::Required);
            parsed.rows.push(row);
        }
        parsed
    }

    pub fn check<'a>(&self, category: Category, kind: &str, facts: &dyn Facts<'a>, out: &mut Vec<Finding>) {
        if let Some(branch) = self.branches[category as usize].children.iter().find(|branch| branch.step == kind) {
            let (key, is_item, holder, list) = ("", false, None, None);
            self.visit(branch, &Place { field: facts.object(kind), key, is_item, holder, list }, facts, out);
        }
    }

    fn visit<'a>(&self, branch: &Branch, place: &Place<'a, '_>, facts: &dyn Facts<'a>, out: &mut Vec<Finding>) {
        // The first row that fails speaks for the field.
        out.extend(branch.rows.iter().find_map(|&row| check::finding(&self.rows[row], place, facts)));
        if branch.children.is_empty() || !place.field.is_set() {
            return;
        }
        let field = place.field.indexed();
        for child in branch.children.iter().filter(|child| child.needed_key.is_none_or(|key| field.may_have(key))) {
            let mut descend = |below: Place<'a, '_>| self.visit(child, &below, facts, out);
            match child.step {
                "[]" => field
                    .items()
                    .for_each(|item| descend(Place { field: item, is_item: true, list: Some(field), ..*place })),
                "{}" => field.entries().for_each(|entry| descend(Place { field: entry, is_item: true, ..*place })),
                key => descend(Place {
                    field: field.child(key),
                    key,
                    is_item: false,
                    holder: Some(place),
                    list: place.list,
                }),
            }
        }
    }
}

/// A field that a row's path leads to.
#[derive(Clone, Copy)]
struct Place<'a, 'p> {
    field: Field<'a>,
    /// The last key of the path.
    key: &'static str,
    /// Whether the field is an item or a value under that key.
    is_item: bool,
    /// The object that has the key.
    holder: Option<&'p Place<'a, 'p>>,
    /// The nearest list around the field.
    list: Option<Field<'a>>,
}

#[cfg(test)]
impl Table {
    /// Panics unless every path, in a row or in its conditions, is a field of `kinds`.
    pub fn assert_sound(&self, kinds: &crate::schema::Shape, words: &[&str]) {
        use crate::schema::Shape;

        fn visit(table: &Table, branch: &Branch, holders: &[&Shape], shape: &Shape, words: &[&str]) {
            for row in branch.rows.iter().map(|&row| &table.rows[row]) {
                let conditions = match row.check {
                    row::Check::Needs(conditions) | row::Check::Excludes(conditions) => conditions,
                    _ => "",
                };
                for term in row.when.iter().copied().chain(condition::terms(conditions)) {
                    let dots = term.path.len() - term.path.trim_start_matches('.').len();
                    let start = holders[if dots == 0 { 0 } else { holders.len() - dots }];
                    let found = term.path[dots..].split('.').try_fold(start, |at, key| at.child(key).or(at.element()));
                    assert!(
                        found.is_some() || term.path == "@" || words.contains(&term.path),
                        "{}: {}",
                        shape.path,
                        term.path
                    );
                }
                if let row::Check::Format(row::Format::Pattern(pattern)) = &row.check {
                    assert!(pattern.regex().is_some(), "{}: {pattern:?}", shape.path);
                }
                // A malformed bound fails an assertion here.
                let _ = [row.releases, row.kubernetes].map(|set| set.end());
            }
            for child in &branch.children {
                let is_key = !child.step.starts_with(['[', '{']);
                let below = if is_key { shape.child(child.step) } else { None }.or(shape.element());
                let holders = [holders, &[shape][..usize::from(is_key)]].concat();
                visit(
                    table,
                    child,
                    &holders,
                    below.unwrap_or_else(|| panic!("{} has no {}", shape.path, child.step)),
                    words,
                );
            }
        }
        self.branches.iter().for_each(|branch| visit(self, branch, &[], kinds, words));
    }
}

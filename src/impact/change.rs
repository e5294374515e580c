//! The differences between two trees, by value: layout, order of keys and spelling of scalars do not count.

use super::{Cause, Effect, Shown};
use crate::syntax::{Field, Node, Value};
use crate::text;

const LONGEST_WHOLE_VALUE: usize = 60;

/// A field whose value differs. Maps are compared key by key, and lists whole.
#[derive(Clone, Debug)]
pub struct Change<'a> {
    /// The keys from the roots that were compared.
    pub path: Vec<&'a str>,
    pub before: Field<'a>,
    pub after: Field<'a>,
}

pub fn changes<'a>(before: Field<'a>, after: Field<'a>) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    descend(before, after, &mut Vec::new(), &mut found);
    found
}

fn descend<'a>(before: Field<'a>, after: Field<'a>, path: &mut Vec<&'a str>, found: &mut Vec<Change<'a>>) {
    if same_value(before, after) {
        return;
    }
    let can_open = |field: Field| field.is_absent() || field.node().is_some_and(|n| matches!(n.value, Value::Map(_)));
    let known = found.len();
    if can_open(before) && can_open(after) {
        let removed = before.entries().filter(|entry| after.child(entry.key()).key().is_empty());
        for key in after.entries().chain(removed).map(Field::key) {
            path.push(key);
            descend(before.child(key), after.child(key), path, found);
            path.pop();
        }
    }
    // An empty map that comes or goes is a change too: `cilium: {}` chooses a network.
    if found.len() == known {
        found.push(Change { path: path.clone(), before, after });
    }
}

/// Null is the same as absent, and `2.0` as `2`.
pub fn same_value(a: Field, b: Field) -> bool {
    match (a.node(), b.node()) {
        (Some(a), Some(b)) => same_node(a, b),
        (None, None) => a.is_absent() == b.is_absent() && a.hole().map(|a| a.style) == b.hole().map(|b| b.style),
        _ => false,
    }
}

fn same_node(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Null, Value::Null) => true,
        (Value::Unknown, Value::Unknown) => same_value(Field::new(a), Field::new(b)),
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Str(a), Value::Str(b)) => a == b,
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_node(a, b)),
        (Value::Map(_), Value::Map(_)) => {
            let set_entries = |node| {
                let mut entries: Vec<Field> = Field::new(node).entries().filter(|entry| !entry.is_absent()).collect();
                entries.extend(Field::new(node).hole_entries());
                entries.sort_unstable_by_key(|entry| entry.key());
                entries
            };
            let (a, b) = (set_entries(a), set_entries(b));
            a.len() == b.len() && a.iter().zip(b).all(|(&a, b)| a.key() == b.key() && same_value(a, b))
        }
        _ => a.as_int().is_some() && a.as_int() == b.as_int(),
    }
}

impl Change<'_> {
    /// The change as a cause that shows both values. `root` is the path of the trees compared, such as `spec`.
    pub fn cause(&self, root: &str, effect: Effect) -> Cause {
        let field = [root].iter().chain(&self.path).filter(|key| !key.is_empty()).copied().collect::<Vec<_>>();
        Cause {
            before: Shown::of(self.before),
            after: Shown::of(self.after),
            old_span: self.before.is_set().then(|| self.before.span()),
            ..Cause::new(effect, field.join("."), self.after.span())
        }
    }

    /// As [`Change::cause`], for a field whose values must not be printed. Only its key is underlined.
    pub fn hidden_cause(&self, root: &str, effect: Effect) -> Cause {
        let hide = |field: Field| if field.is_absent() { Shown::Unset } else { Shown::Hidden };
        let (before, after, span) = (hide(self.before), hide(self.after), self.after.key_span());
        Cause { before, after, span, old_span: None, ..self.cause(root, effect) }
    }
}

impl Shown {
    /// A value on one line. Text of several lines is taken for a script or a file, and hidden.
    pub fn of(field: Field) -> Self {
        match field.node() {
            Some(node) => inline(node).map_or(Self::Hidden, Self::Text),
            None if field.is_absent() => Self::Unset,
            None => Self::Text("(unknown)".to_owned()),
        }
    }
}

fn inline(node: &Node) -> Option<String> {
    let join = |parts: Option<Vec<String>>| Some(parts?.join(", "));
    Some(match &node.value {
        Value::Null => "null".to_owned(),
        Value::Unknown => "(unknown)".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) => value.to_string(),
        Value::Str(text) if text.contains('\n') => return None,
        Value::Str(text) if text.is_empty() => "\"\"".to_owned(),
        Value::Str(text) => text.to_string(),
        Value::List(items) => format!("[{}]", join(items.iter().map(inline).collect())?),
        Value::Map(entries) => {
            let pairs = entries.iter().map(|entry| match entry.is_hole() {
                true => Some("(unknown)".to_owned()),
                false => Some(format!("{}: {}", entry.key, inline(&entry.value)?)),
            });
            format!("{{{}}}", join(pairs.collect())?)
        }
    })
}

/// Two values short enough to read side by side. Long ones lose the words that they share at either end.
pub(super) fn contrast(before: &str, after: &str) -> [String; 2] {
    if before.len().max(after.len()) <= LONGEST_WHOLE_VALUE {
        return [before, after].map(text::one_line);
    }
    let [a, b] = [before, after].map(|value| value.split_inclusive([' ', '/']).collect::<Vec<_>>());
    let head = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    // One shared word stays on each side, to show where the difference is.
    let (head, tail) = (head.saturating_sub(1), tail.saturating_sub(1));
    let dots = |dropped: usize| if dropped > 0 { "…" } else { "" };
    [a, b].map(|words| text::one_line(&[dots(head), &words[head..words.len() - tail].concat(), dots(tail)].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;
    use crate::syntax::yaml;

    fn differences(before: &str, after: &str) -> Vec<String> {
        let [before, after] = [before, after].map(|text| yaml::parse(Sources::with_text(text).1, text, 0..text.len()));
        let found = changes(Field::new(&before.documents[0].root), Field::new(&after.documents[0].root));
        let describe = |cause: Cause| format!("{}: {}", cause.field, cause.transition().unwrap());
        found.iter().map(|change| describe(change.cause("", Effect::Roll))).collect()
    }

    #[test]
    fn spelling_and_order_are_no_change() {
        assert!(differences("{a: 100, b: yes, c: ~, d: [x]}", "d:\n- 'x'\nb: true\na: 1e2\n").is_empty());
    }

    #[test]
    fn long_values_show_where_they_differ() {
        let list = |middle: &str| format!("[{0}{middle}{0}z]", "m5.large, ".repeat(9));
        assert_eq!(
            contrast(&list(""), &list("c5.large, ")),
            ["…m5.large, m5.large, …", "…m5.large, c5.large, m5.large, …"]
        );
    }

    #[test]
    fn maps_open_and_lists_do_not() {
        assert_eq!(
            differences("{a: {b: 1, c: 2}, l: [1, 2]}", "{a: {b: 3}, l: [2, 1], e: {}, s: \"x\\ny\"}"),
            ["a.b: 1 → 3", "a.c: 2 → unset", "l: [1, 2] → [2, 1]", "e: unset → {}", "s: added"]
        );
    }
}

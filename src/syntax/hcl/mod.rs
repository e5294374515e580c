//! HCL, in its native and its JSON syntax, lowered to one tree of blocks and expressions with byte spans.

mod json;
mod large_objects;
mod layout;
mod native;
mod scan;

use std::sync::Arc;

use compact_str::CompactString;
pub use json::{parse_json, parse_json_values};
pub use native::{parse, parse_expression, parse_template};

use crate::source::{FileId, Span};

/// The comments of a file in the native syntax, whether or not it parses.
pub fn comments(file: FileId, text: &str) -> impl Iterator<Item = Span> {
    scan::scan(text).comments.into_iter().map(move |comment| Span::new(file, comment))
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Arc<Block>>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// The attribute's value, when it is a literal string.
    pub fn literal(&self, name: &str) -> Option<&str> {
        self.attribute(name)?.value.as_literal()
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Block>> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: CompactString,
    pub name_span: Span,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: CompactString,
    pub labels: Vec<CompactString>,
    /// The kind and the labels.
    pub span: Span,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(f64),
    Str(CompactString),
    /// Its parts, joined into a string.
    Template(Vec<Expr>),
    /// The elements of a list, joined into a string: what `%{ for }` gives.
    Joined(Box<Expr>),
    List(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    /// A name and what follows it, such as `var.groups["web"].size`.
    Reference(CompactString, Vec<Step>),
    Traversal(Box<Expr>, Vec<Step>),
    /// With `expands_last`, the last argument is followed by `...`.
    Call {
        name: CompactString,
        arguments: Vec<Expr>,
        expands_last: bool,
    },
    /// `!` or `-` with one operand, or an operator such as `&&` with two.
    Operation(&'static str, Vec<Expr>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub enum Step {
    Attribute(CompactString),
    Index(Expr),
    /// `[*]` applies all the steps after it to each element; the older `.*` only the attributes.
    Splat {
        is_full: bool,
    },
}

#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<CompactString>,
    pub value_name: CompactString,
    pub collection: Expr,
    /// Set when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub is_grouping: bool,
    pub condition: Option<Expr>,
}

impl Expr {
    pub fn as_literal(&self) -> Option<&str> {
        if let ExprKind::Str(text) = &self.kind { Some(text) } else { None }
    }

    /// The elements of a list that is written out.
    pub fn items(&self) -> &[Expr] {
        if let ExprKind::List(items) = &self.kind { items } else { &[] }
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        fn indexes(steps: &[Step]) -> impl Iterator<Item = &Expr> {
            steps.iter().filter_map(|step| if let Step::Index(index) = step { Some(index) } else { None })
        }
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Str(_) => Vec::new(),
            ExprKind::Template(parts)
            | ExprKind::List(parts)
            | ExprKind::Operation(_, parts)
            | ExprKind::Call { arguments: parts, .. } => parts.iter().collect(),
            ExprKind::Joined(list) => vec![list],
            ExprKind::Object(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Reference(_, steps) => indexes(steps).collect(),
            ExprKind::Traversal(base, steps) => [&**base].into_iter().chain(indexes(steps)).collect(),
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::For(each) => {
                [&each.collection, &each.value].into_iter().chain(&each.key).chain(&each.condition).collect()
            }
        }
    }

    /// A static reference as an address, such as `module.a["b"].aws_iam_role.c`. JSON writes these as strings.
    pub fn as_address(&self) -> Option<String> {
        let (name, steps) = match &self.kind {
            ExprKind::Reference(name, steps) => (name, steps),
            ExprKind::Str(text) => return Some(text.to_string()),
            _ => return None,
        };
        steps.iter().try_fold(name.to_string(), |address, step| match step {
            Step::Attribute(name) => Some(format!("{address}.{name}")),
            Step::Index(Expr { kind: ExprKind::Str(key), .. }) => Some(address + &quoted_key(key)),
            Step::Index(Expr { kind: ExprKind::Number(index), .. }) => Some(format!("{address}[{index}]")),
            _ => None,
        })
    }
}

/// `["key"]`, as in an address.
pub fn quoted_key(key: &str) -> String {
    format!("[{}]", serde_json::Value::from(key))
}

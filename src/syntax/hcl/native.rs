//! Lowers hcl-edit's tree. Nothing outside this folder knows that crate.

use std::borrow::Cow;
use std::sync::Arc;

use hcl_edit::expr::{BinaryOperator, Expression, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{Directive, Element, Strip};
use hcl_edit::{Span as Spanned, parser};

use super::layout::Layout;
use super::{Attribute, Block, Body, Expr, ExprKind, For, Step, large_objects};
use crate::source::{FileId, Span};
use crate::syntax::SyntaxError;

/// How many repeated object keys in one file are put up with.
const MOST_REPEATED_KEYS: usize = 50;

pub fn parse(file: FileId, text: &str) -> Result<Body, SyntaxError> {
    let (mut input, mut disguised) = (Cow::Borrowed(text), Vec::new());
    unmark_flush_heredocs(text, &mut input);
    let whole = Span::new(file, 0..text.len());
    // An error is left to the parser's own reading.
    if let Some((rewritten, objects)) = large_objects::as_lists(&input)
        && let Ok(body) = parser::parse_body(&rewritten)
    {
        return Ok(Lowering { whole, original: Some(text), disguised, objects }.body(&body));
    }
    let mut is_first_try = true;
    loop {
        let error = match parser::parse_body(&input) {
            Ok(body) => return Ok(Lowering { whole, original: Some(text), disguised, objects: Vec::new() }.body(&body)),
            Err(error) => error,
        };
        if std::mem::take(&mut is_first_try) && rename_heredocs(text, &mut input) {
            continue;
        }
        let start = text.floor_char_boundary(error.location().offset().min(text.trim_end().len().saturating_sub(1)));
        // Terraform lets the last of two equal keys win, and this parser refuses them, so one letter is changed.
        let is_repeat = error.message().contains("redefined object key");
        let letter = start + usize::from(text[start..].starts_with('"'));
        if is_repeat
            && disguised.len() < MOST_REPEATED_KEYS
            && text[letter..].starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            let disguise = char::from(b'A' + (disguised.len() % 26) as u8);
            input.to_mut().replace_range(letter..=letter, disguise.encode_utf8(&mut [0; 4]));
            disguised.push(start);
            continue;
        }
        let is_limit = is_repeat
            || ["recursion", "nesting", "too many", "limit", "at most"]
                .iter()
                .any(|word| error.message().contains(word));
        let span = Span::new(file, start..text.ceil_char_boundary(start + 1));
        let message = invisible_cause(text, start).filter(|_| !is_limit).unwrap_or(error.message()).to_owned();
        return Err(SyntaxError { message, span, is_limit });
    }
}

/// What is wrong at the offset `at`, if an editor would not show it.
fn invisible_cause(text: &str, at: usize) -> Option<&'static str> {
    let (before, after) = (text[..at].rsplit('\n').next()?, text[at..].split('\n').next()?.trim_end_matches('\r'));
    let marker = before.rsplit_once("<<").map(|(_, marker)| marker).filter(|marker| !marker.contains(' '));
    if after.contains('\r') {
        Some("its lines end with a carriage return alone; save it with LF or CRLF")
    } else if marker.is_some() && !after.is_empty() && after.trim().is_empty() {
        Some("there is white space after the marker that opens the heredoc")
    } else {
        None
    }
}

/// A `<<-` heredoc with an unindented line has no margin, yet this parser may take one off every line.
fn unmark_flush_heredocs(text: &str, input: &mut Cow<str>) {
    let heredocs = if text.contains("<<-") { super::scan::scan(text).heredocs } else { Vec::new() };
    for (opening, closing) in heredocs {
        let is_flush = text[opening.end..closing].lines().any(|line| line.starts_with(|c: char| !c.is_whitespace()));
        if is_flush && text[..opening.start].ends_with("<<-") {
            input.to_mut().replace_range(opening.start - "<<-".len()..opening.start, " <<");
        }
    }
}

/// Terraform ends a heredoc at a line that is its marker alone, and this parser at one that starts with it, such as
/// `EOF)`. So such a heredoc gets a marker that its text lacks. Says whether any did.
fn rename_heredocs(text: &str, input: &mut Cow<str>) -> bool {
    for (opening, closing) in super::scan::scan(text).heredocs {
        let (marker, content) = (&text[opening.clone()], &text[opening.end..closing]);
        let starts_a_line = |word: &String| content.lines().any(|line| line.trim_start().starts_with(word));
        let mut others = ('A'..='Z').map(|letter| letter.to_string().repeat(marker.len()));
        if starts_a_line(&marker.to_owned())
            && let Some(other) = others.find(|other| !starts_a_line(other))
        {
            input.to_mut().replace_range(closing..closing + marker.len(), &other);
            input.to_mut().replace_range(opening, &other);
        }
    }
    matches!(input, Cow::Owned(_))
}

/// Text that has no place of its own in a file: every part of the result is at `span`.
pub fn parse_expression(text: &str, span: Span) -> Option<Expr> {
    Some(Lowering::at(span).expression(&parser::parse_expr(text.trim()).ok()?))
}

/// As [`parse_expression`].
pub fn parse_template(text: &str, span: Span) -> Option<Expr> {
    let template = parser::parse_template(text).ok()?;
    Some(Lowering::at(span).template(template.iter(), Layout::FILE, span))
}

struct Lowering<'t> {
    whole: Span,
    /// The file's text, when the parser's offsets are offsets in it.
    original: Option<&'t str>,
    /// Where the keys start whose spelling was changed for the parser.
    disguised: Vec<usize>,
    /// Where the objects start that the parser was given as lists.
    objects: Vec<usize>,
}

impl Lowering<'_> {
    fn at(span: Span) -> Self {
        Self { whole: span, original: None, disguised: Vec::new(), objects: Vec::new() }
    }

    fn span(&self, of: &impl Spanned) -> Span {
        of.span().filter(|_| self.original.is_some()).map_or(self.whole, |range| Span::new(self.whole.file, range))
    }

    fn body(&self, body: &structure::Body) -> Body {
        let mut lowered = Body::default();
        for structure in body {
            match structure {
                Structure::Attribute(attribute) => lowered.attributes.push(Attribute {
                    name: attribute.key.as_str().into(),
                    name_span: self.span(&attribute.key),
                    value: self.expression(&attribute.value),
                }),
                Structure::Block(block) => lowered.blocks.push(Arc::new(Block {
                    kind: block.ident.as_str().into(),
                    labels: block.labels.iter().map(|label| label.as_str().into()).collect(),
                    span: block.labels.iter().fold(self.span(&block.ident), |span, label| span.to(self.span(label))),
                    body: self.body(&block.body),
                })),
            }
        }
        lowered
    }

    fn expression(&self, expression: &Expression) -> Expr {
        let span = self.span(expression);
        let lower = |inner: &Expression| self.expression(inner);
        let kind = match expression {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(*value.value()),
            Expression::Number(number) => ExprKind::Number(number.as_f64().unwrap_or_default()),
            Expression::String(text) => ExprKind::Str(text.as_str().into()),
            Expression::Array(items) if self.objects.contains(&span.range().start) => {
                let key = |key: &Expression| match key {
                    Expression::Variable(name) => {
                        Expr { span: self.span(key), kind: ExprKind::Str(name.as_str().into()) }
                    }
                    quoted => lower(quoted),
                };
                ExprKind::Object(
                    items.iter().step_by(2).map(key).zip(items.iter().skip(1).step_by(2).map(lower)).collect(),
                )
            }
            Expression::Array(items) => ExprKind::List(items.iter().map(lower).collect()),
            Expression::Object(object) => {
                ExprKind::Object(object.iter().map(|(key, value)| (self.key(key), lower(value.expr()))).collect())
            }
            Expression::StringTemplate(template) => return self.template(template.iter(), Layout::QUOTED, span),
            Expression::HeredocTemplate(heredoc) => {
                return self.template(heredoc.template.iter(), Layout::of(heredoc), span);
            }
            Expression::Parenthesis(inner) => return lower(inner.inner()),
            Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), Vec::new()),
            Expression::Conditional(choice) => {
                ExprKind::Conditional(Box::new([&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(lower)))
            }
            Expression::FuncCall(call) => ExprKind::Call {
                name: call
                    .name
                    .namespace
                    .iter()
                    .flat_map(|part| [part.as_str(), "::"])
                    .chain([call.name.name.as_str()])
                    .collect(),
                arguments: call.args.iter().map(lower).collect(),
                expands_last: call.args.expand_final(),
            },
            Expression::Traversal(traversal) => {
                let steps = traversal.operators.iter().map(|operator| self.step(operator, span)).collect();
                match &traversal.expr {
                    Expression::Variable(name) => ExprKind::Reference(name.as_str().into(), steps),
                    base => ExprKind::Traversal(Box::new(lower(base)), steps),
                }
            }
            Expression::UnaryOp(operation) => {
                let symbol = if *operation.operator == UnaryOperator::Not { "!" } else { "-" };
                ExprKind::Operation(symbol, vec![lower(&operation.expr)])
            }
            Expression::BinaryOp(operation) => {
                let operands = vec![lower(&operation.lhs_expr), lower(&operation.rhs_expr)];
                ExprKind::Operation(BinaryOperator::as_str(&operation.operator), operands)
            }
            Expression::ForExpr(each) => ExprKind::For(Box::new(For {
                key_name: each.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: each.intro.value_var.as_str().into(),
                collection: lower(&each.intro.collection_expr),
                key: each.key_expr.as_ref().map(lower),
                value: lower(&each.value_expr),
                is_grouping: each.grouping,
                condition: each.cond.as_ref().map(|condition| lower(&condition.expr)),
            })),
        };
        // The parser gives no span to an operation that it regrouped by precedence.
        let mut lowered = Expr { span, kind };
        if expression.span().is_none()
            && let [first, .., last] = lowered.children()[..]
        {
            lowered.span = first.span.to(last.span);
        }
        lowered
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        let span = self.span(key);
        if let Some(original) = self.original.filter(|_| self.disguised.contains(&span.range().start)) {
            return Expr { span, kind: ExprKind::Str(original[span.range()].trim_matches('"').into()) };
        }
        match key {
            ObjectKey::Ident(name) => Expr { span: self.span(name), kind: ExprKind::Str(name.as_str().into()) },
            ObjectKey::Expression(Expression::Null(word)) => {
                Expr { span: self.span(word), kind: ExprKind::Str("null".into()) }
            }
            ObjectKey::Expression(key) => self.expression(key),
        }
    }

    fn step(&self, operator: &TraversalOperator, span: Span) -> Step {
        match operator {
            TraversalOperator::GetAttr(name) => Step::Attribute(name.as_str().into()),
            TraversalOperator::Index(index) => Step::Index(self.expression(index)),
            TraversalOperator::LegacyIndex(index) => {
                Step::Index(Expr { span, kind: ExprKind::Number(*index.value() as f64) })
            }
            TraversalOperator::AttrSplat(_) => Step::Splat { is_full: false },
            TraversalOperator::FullSplat(_) => Step::Splat { is_full: true },
        }
    }

    /// A template that is one interpolation gives that value itself, whatever its type.
    fn template<'a>(&self, elements: impl Iterator<Item = &'a Element>, layout: Layout, span: Span) -> Expr {
        match elements.collect::<Vec<_>>().as_slice() {
            [Element::Interpolation(only)] => self.expression(&only.expr),
            elements => self.parts(elements.iter().copied(), (Strip::None, Strip::None), layout, span),
        }
    }

    /// `around` holds the markers of the directives before and after the elements.
    fn parts<'a>(
        &self,
        elements: impl Iterator<Item = &'a Element>,
        around: (Strip, Strip),
        layout: Layout,
        span: Span,
    ) -> Expr {
        let elements: Vec<&Element> = elements.collect();
        let part = |(index, element): (usize, &&Element)| match element {
            Element::Literal(text) => {
                let before = index.checked_sub(1).map_or(around.0, |previous| markers(elements[previous]).1);
                let after = elements.get(index + 1).map_or(around.1, |next| markers(next).0);
                let text = layout.literal(text, index == 0, before.strip_end(), after.strip_start());
                Expr { span, kind: ExprKind::Str(text.into()) }
            }
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
            Element::Directive(directive) => {
                Expr { span, kind: self.directive(directive, layout.inside_directive(), span) }
            }
        };
        let mut parts: Vec<Expr> = elements.iter().enumerate().map(part).collect();
        match (parts.as_slice(), elements.as_slice()) {
            ([_], [Element::Literal(_)]) => parts.remove(0),
            _ => Expr { span, kind: ExprKind::Template(parts) },
        }
    }

    fn directive(&self, directive: &Directive, layout: Layout, span: Span) -> ExprKind {
        match directive {
            Directive::If(choice) => {
                let (end, otherwise) = (choice.endif_expr.strip, choice.else_expr.as_ref());
                let middle = otherwise.map_or(end, |otherwise| otherwise.strip);
                ExprKind::Conditional(Box::new([
                    self.expression(&choice.if_expr.cond_expr),
                    self.parts(choice.if_expr.template.iter(), (choice.if_expr.strip, middle), layout, span),
                    self.parts(
                        otherwise.iter().flat_map(|otherwise| otherwise.template.iter()),
                        (middle, end),
                        layout,
                        span,
                    ),
                ]))
            }
            Directive::For(each) => {
                let head = &each.for_expr;
                let kind = ExprKind::For(Box::new(For {
                    key_name: head.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: head.value_var.as_str().into(),
                    collection: self.expression(&head.collection_expr),
                    key: None,
                    value: self.parts(head.template.iter(), (head.strip, each.endfor_expr.strip), layout, span),
                    is_grouping: false,
                    condition: None,
                }));
                ExprKind::Joined(Box::new(Expr { span, kind }))
            }
        }
    }
}

/// The markers that face the text before an element, and the text after it.
pub fn markers(element: &Element) -> (Strip, Strip) {
    match element {
        Element::Literal(_) => (Strip::None, Strip::None),
        Element::Interpolation(interpolation) => (interpolation.strip, interpolation.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
            Directive::For(each) => (each.for_expr.strip, each.endfor_expr.strip),
        },
    }
}

#[test]
fn names_a_cause_that_cannot_be_seen() {
    for (text, cause) in [("# a\rb = 1\r", "carriage return"), ("a = <<-E \n  b\n  E\n", "white space")] {
        let (_, file) = crate::source::Sources::with_text(text);
        let message = parse(file, text).expect_err("the text is invalid").message;
        assert!(message.contains(cause), "{message}");
    }
}

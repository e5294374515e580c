use hcl_edit::expr::{Expression, Object, ObjectKey, ObjectValueAssignment, ObjectValueTerminator};
use hcl_edit::structure::{Body, Structure};
use hcl_edit::visit_mut::{self, VisitMut};
use hcl_edit::{Decor, Decorate};

use super::Layout;

pub fn rewrite(text: &str, layout: &Layout) -> Option<String> {
    let mut body: Body = text.parse().ok()?;
    // Nothing may follow the word that ends a heredoc.
    let layout = &Layout { has_comments: layout.has_comments && !text.contains("<<"), ..layout.clone() };
    Rewriter { layout, depth: 0 }.visit_body_mut(&mut body);
    Some(body.to_string())
}

struct Rewriter<'a> {
    layout: &'a Layout,
    depth: usize,
}

impl VisitMut for Rewriter<'_> {
    fn visit_body_mut(&mut self, body: &mut Body) {
        // The order of nested blocks has a meaning, and that of attributes has none.
        let (attributes, blocks): (Vec<_>, Vec<_>) =
            std::mem::take(body).into_iter().partition(Structure::is_attribute);
        for mut structure in blocks.into_iter().chain(self.layout.order(attributes)) {
            *structure.decor_mut() = Decor::new(self.layout.margin(self.depth), self.layout.line_end());
            body.push(structure);
        }
        self.depth += 1;
        visit_mut::visit_body_mut(self, body);
        self.depth -= 1;
    }

    fn visit_object_mut(&mut self, object: &mut Object) {
        for (mut key, mut value) in self.layout.order(std::mem::take(object)) {
            if let (ObjectKey::Ident(name), Some(_)) = (&key, self.layout.quote) {
                key = ObjectKey::Expression(Expression::from(name.as_str()));
                value.set_assignment(ObjectValueAssignment::Colon);
            }
            let start = if object.is_empty() { "\n" } else { "" };
            *key.decor_mut() = Decor::new(format!("{start}{}", self.layout.margin(self.depth)), " ");
            *value.expr_mut().decor_mut() = Decor::new(" ", self.layout.line_end());
            value.set_terminator(ObjectValueTerminator::Newline);
            object.insert(key, value);
        }
        self.depth += 1;
        visit_mut::visit_object_mut(self, object);
        self.depth -= 1;
    }
}

//! Which configuration of the AWS provider a resource gets.

use std::rc::Rc;

use super::blocks::{self, Repetition};
use super::{Instance, Planner};
use crate::dialects::terraform::address;
use crate::dialects::terraform::value::Value;
use crate::syntax::hcl::{Block, Body, Expr, ExprKind};

const DEFAULT: &str = "aws";

impl Planner<'_> {
    /// The default tags of a `resource` block, or of the resources that a `module` block makes.
    pub(super) fn default_tags(&self, instance: &Rc<Instance>, block: &Block) -> Option<Value> {
        let name = match block.body.attribute("provider").filter(|_| block.kind != "module") {
            Some(chosen) => provider_name(&chosen.value)?,
            None => passed_as(DEFAULT, block)?,
        };
        self.tags_of_provider(instance, &name)
    }

    fn tags_of_provider(&self, instance: &Rc<Instance>, name: &str) -> Option<Value> {
        // A block with no settings only declares what the caller passes.
        let has_settings = |body: &Body| {
            !body.blocks.is_empty() || body.attributes.iter().any(|it| !["alias", "version"].contains(&&*it.name))
        };
        let Some(block) = instance.module.providers.get(name).filter(|block| has_settings(&block.body)) else {
            let caller = instance.caller.as_ref()?;
            return self.tags_of_provider(&caller.instance, &passed_as(name, &caller.block)?);
        };
        let tags = self.memoised(format!("{}provider:{name}", instance.prefix), block.span, &|| {
            let mut body = block.body.clone();
            body.attributes.retain(|attribute| attribute.name == "default_tags");
            body.blocks.retain(|inner| inner.labels.first().unwrap_or(&inner.kind) == "default_tags");
            let single = Repetition::SINGLE;
            let config = blocks::body_value(&body, block.span, &self.scope(instance, &single).evaluator(), true);
            config.get("default_tags.tags").unwrap_or_else(|| Value::null(block.span))
        });
        Some(tags)
    }
}

/// The caller's name for the configuration that the module of `call` knows as `name`.
fn passed_as(name: &str, call: &Block) -> Option<String> {
    let pairs = match call.body.attribute("providers").map(|map| &map.value.kind) {
        Some(ExprKind::Object(pairs)) => pairs.as_slice(),
        _ => &[],
    };
    match pairs.iter().find(|(inner, _)| provider_name(inner).as_deref() == Some(name)) {
        Some((_, outer)) => provider_name(outer),
        None => (name == DEFAULT).then(|| name.to_owned()),
    }
}

fn provider_name(expr: &Expr) -> Option<String> {
    expr.as_literal().map(str::to_owned).or_else(|| Some(address::without_keys(&expr.as_address()?)))
}

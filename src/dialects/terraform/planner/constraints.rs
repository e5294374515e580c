//! The releases of Terraform and of its providers that the modules allow.

use crate::dialects::terraform::module::Module;
use crate::dialects::terraform::plan::{Constraint, Plan};
use crate::syntax::hcl::{Block, Expr, ExprKind};

pub fn record(module: &Module, plan: &mut Plan) {
    for block in &module.unnamed {
        let of_terraform = block.body.attribute("required_version");
        plan.constraints.extend(of_terraform.and_then(|it| constraint("terraform", &it.value)));
        for own in provider_constraints(block) {
            // Terraform takes a release that every module allows.
            let all = plan.providers.entry(own.name.clone()).or_insert_with(|| own.text.clone());
            if !format!(", {all},").contains(&format!(", {},", own.text)) {
                *all = format!("{all}, {}", own.text);
            }
            plan.constraints.push(own);
        }
    }
}

fn provider_constraints(block: &Block) -> impl Iterator<Item = Constraint> {
    block.body.blocks_of("required_providers").flat_map(|required| &required.body.attributes).filter_map(|provider| {
        let written = match &provider.value.kind {
            ExprKind::Object(entries) => &entries.iter().find(|(key, _)| key.as_literal() == Some("version"))?.1,
            _ => &provider.value,
        };
        constraint(&provider.name, written)
    })
}

fn constraint(name: &str, written: &Expr) -> Option<Constraint> {
    Some(Constraint { name: name.to_owned(), text: written.as_literal()?.to_owned(), span: written.span })
}

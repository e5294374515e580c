//! Which configuration of a provider a resource gets.

use std::rc::Rc;

use super::blocks::{self, Repetition};
use super::{Instance, Planner};
use crate::dialects::terraform::address;
use crate::dialects::terraform::cloud::Cloud;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::value::Value;
use crate::syntax::hcl::{Block, Body, Expr, ExprKind};

/// The settings of a provider that say where a group is made, each with the group's own attribute that overrides it.
fn place_settings(cloud: Cloud) -> &'static [(&'static str, &'static str)] {
    match cloud {
        Cloud::Aws => &[("region", "region")],
        Cloud::Gke => &[("project", "project"), ("region", "location"), ("zone", "location")],
        Cloud::Aks => &[("subscription_id", "kubernetes_cluster_id")],
    }
}

impl Planner<'_> {
    /// The default tags of a `resource` block, or of the resources that a `module` block makes.
    pub(super) fn default_tags(&self, instance: &Rc<Instance>, block: &Block) -> Option<Value> {
        let settings = self.provider_settings(Cloud::Aws, instance, block)?;
        Some(settings.get("default_tags.tags").unwrap_or_else(|| Value::null(settings.span)))
    }

    /// Adds the groups that `block` makes to the plan, with what their provider says of their place.
    pub(super) fn add_groups(&self, groups: Vec<Group>, instance: &Rc<Instance>, block: &Block) {
        for group in groups {
            let settings = self.provider_settings(group.cloud(), instance, block);
            let own = group.resource.host.as_ref().map_or(&group.resource, |host| &host.cluster);
            let inherited = |&(setting, attribute): &(&'static str, &str)| {
                let value = settings.as_ref()?.get(setting)?;
                own.get(attribute).is_none_or(|own| !own.is_known()).then_some((setting, value))
            };
            let place = Vec::from_iter(place_settings(group.cloud()).iter().filter_map(inherited));
            let mut plan = self.plan.borrow_mut();
            plan.provider_places.extend((!place.is_empty()).then(|| (group.resource.address.clone(), place)));
            plan.groups.push(group);
        }
    }

    /// Only the settings that bear on groups.
    fn provider_settings(&self, cloud: Cloud, instance: &Rc<Instance>, block: &Block) -> Option<Value> {
        let name = match block.body.attribute("provider").filter(|_| block.kind != "module") {
            Some(chosen) => provider_name(&chosen.value)?,
            None => passed_as(cloud.providers().first()?, block)?,
        };
        self.settings_of(cloud, instance, &name)
    }

    fn settings_of(&self, cloud: Cloud, instance: &Rc<Instance>, name: &str) -> Option<Value> {
        // A block with no settings only declares what the caller passes.
        let has_settings = |body: &Body| {
            !body.blocks.is_empty() || body.attributes.iter().any(|it| !["alias", "version"].contains(&&*it.name))
        };
        let Some(block) = instance.module.providers.get(name).filter(|block| has_settings(&block.body)) else {
            let caller = instance.caller.as_ref()?;
            return self.settings_of(cloud, &caller.instance, &passed_as(name, &caller.block)?);
        };
        Some(self.memoised(format!("{}provider:{name}", instance.prefix), block.span, &|| {
            let is_wanted = |key: &str| key == "default_tags" || place_settings(cloud).iter().any(|it| it.0 == key);
            let mut body = block.body.clone();
            body.attributes.retain(|attribute| is_wanted(&attribute.name));
            body.blocks.retain(|inner| is_wanted(inner.labels.first().unwrap_or(&inner.kind)));
            blocks::body_value(&body, block.span, &self.scope(instance, &Repetition::SINGLE).evaluator(), true)
        }))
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
        None => (!name.contains('.')).then(|| name.to_owned()),
    }
}

fn provider_name(expr: &Expr) -> Option<String> {
    expr.as_literal().map(str::to_owned).or_else(|| Some(address::without_keys(&expr.as_address()?)))
}

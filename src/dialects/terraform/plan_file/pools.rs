//! The GKE and AKS pools of a saved plan. What it hides of them is worked out as for the source, from its values.

use super::format::{Content, Planned, Step};
use crate::dialects::terraform::address::is_within;
use crate::dialects::terraform::cloud::{GKE_CLUSTER, GKE_POOL};
use crate::dialects::terraform::inline_pools::DEFAULT_POOL;
use crate::dialects::terraform::resource::{Action, Resource};
use crate::dialects::terraform::value::{Value, Verdict};

/// A cluster's state lists all its pools. This keeps those that its `node_pool` blocks define.
pub fn with_own_pools(config: Value, cluster: &Planned, plan: &Content) -> Value {
    let Some(entries) = config.entries().filter(|_| cluster.kind == GKE_CLUSTER) else { return config };
    let is_named = |pool: &Value, name: Option<&str>| {
        name.is_some() && pool.get("name").and_then(|it| it.text()).as_deref() == name
    };
    let stands_alone = |pool: &Value| {
        plan.resources().any(|other| {
            let old = &other.change.before;
            let holder = old["cluster"].as_str().and_then(|id| id.rsplit('/').next());
            other.kind == GKE_POOL && is_named(pool, old["name"].as_str()) && is_named(&config, holder)
        })
    };
    let all = config.get("node_pool");
    let mut own: Vec<Value> =
        all.iter().flat_map(|all| all.items().unwrap_or_default().iter().map(|it| all.part(it))).collect();
    own.retain(|pool| !stands_alone(pool));
    if !plan.configures(cluster, "node_pool") && own.iter().all(|pool| is_named(pool, Some(DEFAULT_POOL))) {
        own.clear();
    }
    let entries = entries.clone().into_iter().chain([("node_pool".into(), Value::list(own, config.span))]);
    config.converted(Value::map(entries, config.span))
}

/// Lets the plan, and not the tables, say which changes replace `resource`.
pub fn reconcile(resource: &mut Resource, planned: &Planned) {
    let forcing = planned.forcing_paths();
    resource.changes.retain(|_| planned.step() != Step::Keep);
    for change in &mut resource.changes {
        let is_forcing = forcing.iter().any(|path| is_within(path, &change.path) || is_within(&change.path, path));
        change.action = if is_forcing { Action::Replace } else { Action::Update };
        change.verdict = Verdict::Different;
    }
}

/// Whether the changes of a pool account for what the plan does to it.
pub fn is_explained(pool: &Resource, planned: &Planned) -> bool {
    match planned.step() {
        Step::Keep => true,
        Step::Update | Step::Replace { .. } => pool.changes.iter().any(|change| change.action == pool.action),
        _ => false,
    }
}

//! How a pool is named, and how it finds its cluster.

use super::{positive, when_created};
use crate::dialects::terraform::cloud::{Cloud, GKE_CLUSTER};
use crate::dialects::terraform::rules::prelude::*;
use crate::dialects::terraform::rules::{read, replacement};

pub fn conflict(pool: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let note = "the plan passes, but the provider refuses to create the pool, also after a replacement has deleted it";
    let both = |place, key: &str, other, other_key: &str| {
        Finding::new(
            when_created(resource),
            place,
            format!("a pool cannot be created with both `{key}` and `{other_key}`"),
        )
        .related(other, format!("`{other_key}` is set here"))
        .note(note)
    };
    if let Some((prefix, name)) = read::given(resource, "name_prefix").zip(read::given(resource, "name")) {
        let help = "remove `name_prefix` to keep the pool's name, or remove `name` to have one generated";
        out.push(both(prefix.span, "name_prefix", name.span, "name").help(help));
    }
    if let Some((initial, size)) = positive(resource, "initial_node_count").zip(positive(resource, "node_count")) {
        let help = "remove `initial_node_count`; that changes nothing for a running pool";
        out.push(both(initial.span, "initial_node_count", size.span, "node_count").help(help));
    }
}

pub fn fixed_name(pool: &Group, _: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let Some(creates_first) = resource.lifecycle.create_before_destroy.filter(|_| !pool.is_inline()) else { return };
    let Some(name) = read::given(resource, "name").filter(Value::is_known) else { return };
    let machine_type = read::nested(resource.field(), "node_config.machine_type").text();
    // An edit that replaces the pool has a finding of its own.
    if resource.action == Action::Replace
        || name.as_str().is_some_and(|name| replacement::follows_settings(name, machine_type))
    {
        return;
    }
    out.push(
        Finding::warning(name.span, "this pool cannot be replaced while it keeps its name")
            .related(creates_first, "the new pool is created first")
            .note("a replacement creates the new pool while the old one holds the name, and the apply fails")
            .help(
                "change the name in every edit that replaces the pool, or move to `name_prefix` in the next such edit",
            ),
    );
}

pub fn location_missing(pool: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let Some(name) = resource.get("cluster").filter(|_| !pool.is_inline() && read::lacks(resource, "location")) else {
        return;
    };
    let is_bare_name = match name.as_str() {
        Some(text) => !text.contains('/'),
        None => name.reference().is_some_and(|(cluster, attribute)| cluster.kind == GKE_CLUSTER && attribute == "name"),
    };
    // A cluster with no location shows that the provider gets one from somewhere.
    let is_supplied = pool.cluster_resource(cx.plan).is_some_and(|cluster| read::lacks(&cluster, "location"));
    if is_bare_name && !is_supplied && providers_lack_location(cx.plan) {
        out.push(
            Finding::warning(
                read::key_span(&name),
                "this pool names its cluster, but nothing says where the cluster is",
            )
            .note("the provider has no `zone` or `region`, so the apply fails unless the environment gives it one")
            .help("set the pool's `location` to that of the cluster"),
        );
    }
}

/// False where there is no provider block, since the caller of a module configures the provider.
fn providers_lack_location(plan: &Plan) -> bool {
    let is_google = |name: &str| Cloud::Gke.providers().contains(&name);
    let blocks = plan.bodies.iter().flat_map(|body| body.blocks_of("provider"));
    let mut providers = blocks.filter(|block| block.labels.first().is_some_and(|name| is_google(name))).peekable();
    providers.peek().is_some()
        && providers.all(|block| ["region", "zone"].iter().all(|key| block.body.attribute(key).is_none()))
}

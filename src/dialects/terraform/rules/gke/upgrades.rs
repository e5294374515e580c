//! The version of a pool's nodes, and how they are upgraded.

use super::{count, is_default_pool, is_on, positive, when_created};
use crate::dialects::terraform::cloud::{Cloud, GKE_CLUSTER};
use crate::dialects::terraform::rules::prelude::*;
use crate::dialects::terraform::rules::read;
use crate::version::Version;

pub fn version_drifts(pool: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let resource = &pool.resource;
    let Some(version) = resource.get("version").filter(|_| !resource.lifecycle.ignores("version")) else { return };
    let Some(text) = version.text().filter(|text| !text.is_empty() && !version.is_sensitive) else { return };
    let switch = resource.get("management.auto_upgrade").filter(|_| is_on(resource, "management.auto_upgrade"));
    // Before 5.0 of the provider, a `management` block without the switch turned upgrades off.
    let is_on_by_default = read::lacks(resource, "management")
        || (read::lacks(resource, "management.auto_upgrade")
            && cx.plan.provider_release(Cloud::Gke).is_at_least(Version::new(5, 0, 0)));
    // The default pool has no such switch to turn off.
    if switch.is_some() || (is_on_by_default && !is_default_pool(pool)) {
        let message = "Terraform pins this pool's version, and GKE upgrades the pool by itself";
        let finding = match switch {
            Some(switch) => Finding::warning(version.span, message).related(switch.span, "upgrades are on"),
            None => Finding::advice(version.span, message).label("`auto_upgrade` is on by default"),
        };
        out.push(
            finding.note("after GKE's next upgrade, each apply tries to roll the nodes back to this version").help(
                "remove the version, which changes no node; or, outside a release channel, set `auto_upgrade = false`",
            ),
        );
    } else if !text.contains("-gke.") {
        out.push(
            Finding::warning(version.span, format!("{} is not a full GKE version", code(&text)))
                .note("GKE reports the full version, so every plan shows a change, and applying it can roll the nodes")
                .help("write the version that `gcloud container node-pools list` shows, with its `-gke.` ending"),
        );
    }
}

pub fn node_version(cluster: &Resource, _: &Context, out: &mut Vec<Finding>) {
    if cluster.kind != GKE_CLUSTER {
        return;
    }
    let Some(version) = read::given(cluster, "node_version") else { return };
    if let Some(removal) = cluster.get("remove_default_node_pool").filter(|flag| flag.as_bool() == Some(true)) {
        return out.push(
            Finding::new(
                when_created(cluster),
                version.span,
                "`node_version` is for the default pool, which is removed",
            )
            .related(removal.span, "the pool is removed here")
            .note("the provider refuses to create such a cluster, or to change this version on a running one")
            .help("remove `node_version`, and set `version` on each pool that needs one"),
        );
    }
    let master = read::given(cluster, "min_master_version");
    let release = |value: &Value| Some(value.text()?.split('-').next()?.to_owned());
    let differs = match &master {
        Some(master) => release(master).zip(release(&version)).is_some_and(|(master, nodes)| master != nodes),
        None => read::lacks(cluster, "min_master_version"),
    };
    // The two differ for a while in every upgrade of a running cluster.
    if differs && read::is_new(cluster) {
        let finding =
            Finding::error(version.span, "a new cluster's `node_version` must equal its `min_master_version`")
                .note("the provider refuses to create the cluster")
                .help("remove `node_version`, or give both the same version");
        out.push(
            master.iter().fold(finding, |finding, master| finding.related(master.span, "the control plane's version")),
        );
    }
}

pub fn settings(pool: &Group, _: &Context, out: &mut Vec<Finding>) {
    const SURGE: [&str; 2] = ["upgrade_settings.max_surge", "upgrade_settings.max_unavailable"];
    let resource = &pool.resource;
    let strategy = resource.get("upgrade_settings.strategy");
    let refused = "the plan passes, but the provider refuses to create the pool or to change this setting";
    match strategy.as_ref().map_or(Some("SURGE"), Value::as_str) {
        Some("BLUE_GREEN") => out.extend(SURGE.iter().find_map(|path| {
            let size = positive(resource, path)?;
            let is_edited = resource.previous.as_ref().is_some_and(|old| {
                read::lacks(old, path) || count(old, path).is_some_and(|old| old.value != size.value)
            });
            let is_sent = is_edited && !resource.lifecycle.ignores(path);
            let severity = if is_sent { Severity::Error } else { when_created(resource) };
            let finding = Finding::new(severity, size.span, "a blue-green upgrade takes no surge settings")
                .related(strategy.as_ref()?.span, "the strategy is set here");
            Some(finding.note(refused).help("remove `max_surge` and `max_unavailable`"))
        })),
        Some("SURGE") => {
            if let Some(block) = read::given(resource, "upgrade_settings.blue_green_settings") {
                let message = "`blue_green_settings` needs the blue-green strategy";
                let finding = Finding::new(when_created(resource), read::key_span(&block), message);
                out.push(finding.note(refused).help("set `strategy = \"BLUE_GREEN\"`, or remove the block"));
            } else if let [Some(surge), Some(unavailable)] =
                SURGE.map(|path| count(resource, path).filter(|it| it.value == 0))
            {
                out.push(
                    Finding::warning(surge.span, "`max_surge` and `max_unavailable` are both 0")
                        .related(unavailable.span, "no node may be unavailable either")
                        .note("an upgrade could then replace no node, so GKE needs one of them to be at least 1")
                        .help("set `max_surge = 1`, which adds a new node before it drains an old one"),
                );
            }
        }
        _ => {}
    }
}

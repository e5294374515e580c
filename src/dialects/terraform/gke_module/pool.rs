//! The `google_container_node_pool` that the module makes of one entry of `node_pools`.

use super::{GkeModule, tables};
use crate::dialects::terraform::eks_module::{Config, Model};
use crate::dialects::terraform::resource::Change;
use crate::dialects::terraform::value::{Symbol, Value};

/// Not an attribute of the provider. It holds what is not modelled, so that an edit of that is never taken as harmless.
const UNMODELLED: &str = "module_inputs";

const DEFAULT_SCOPES: &str = r#"["https://www.googleapis.com/auth/cloud-platform"]"#;

/// If `change` is of what is not modelled: the change of the first input or key that differs.
pub fn unmodelled_edit(change: &Change) -> Option<Change> {
    if change.path != UNMODELLED {
        return None;
    }
    let [old, new] = [&change.before, &change.after].map(|side| side.symbol().map_or(&[][..], Symbol::inputs));
    let edit = old.iter().zip(new).find_map(|(old, new)| {
        old.entries()?.keys().chain(new.entries()?.keys()).find_map(|key| {
            let [before, after] = [old, new].map(|map| map.attribute(key).unwrap_or_else(|| Value::null(map.span)));
            (before.fingerprint() != after.fingerprint()).then(|| (key.to_string(), before, after))
        })
    });
    // With one side only, the pool has moved into or out of the module.
    let (path, before, after) =
        edit.unwrap_or_else(|| ("source".to_owned(), change.before.clone(), change.after.clone()));
    Some(Change { path, before, after, action: change.action, verdict: change.verdict })
}

pub struct Pool<'a> {
    pub module: &'a GkeModule<'a>,
    pub name: &'a str,
    pub entry: &'a Value,
}

impl Pool<'_> {
    pub fn config(&self) -> Config {
        let (module, model) = (self.module, self.model());
        let passed_on = tables::TO_POOL.iter().filter(|[releases, ..]| model.is_in(releases));
        let config =
            passed_on.fold(Config::default(), |config, [_, key, path, json]| config.with(path, self.get(key, json)));
        let upgrades = self.get_or("auto_upgrade", || module.upgrades_by_default());
        let zones = self.get("node_locations", "null");
        let split_zones = || model.apply("split", vec![model.text(","), zones.clone()]);
        let is_surge = module.is_one_of(&self.get("strategy", r#""SURGE""#), &["SURGE"]);
        let has_gvnic = self.get("enable_gvnic", "false");
        self.with_size(config)
            .with("project", module.get("project_id"))
            .with("location", module.location())
            .with("cluster", module.of_cluster("name"))
            .with("node_locations", model.when(&model.is_set(&zones), split_zones))
            .with("version", model.unless(&upgrades, || self.get_or("version", || module.master_version())))
            .with("management.auto_upgrade", upgrades)
            .with("upgrade_settings.max_surge", model.when(&is_surge, || self.get("max_surge", "1")))
            .with("upgrade_settings.max_unavailable", model.when(&is_surge, || self.get("max_unavailable", "0")))
            .with("node_config.gvnic", model.when(&has_gvnic, || model.block([("enabled", has_gvnic.clone())])))
            .with("node_config.guest_accelerator", self.accelerator())
            .with("node_config.workload_metadata_config", self.workload_metadata())
            .with("node_config.service_account", self.get_or("service_account", || module.service_account()))
            .with("node_config.labels", self.named_map("node_pools_labels", &model.json("true")))
            .with("node_config.metadata", self.metadata())
            .with("node_config.resource_labels", model.merge(self.shares("node_pools_resource_labels")))
            .with("node_config.taint", self.concat(self.shares("node_pools_taints")))
            .with("node_config.tags", self.tags())
            .with("node_config.oauth_scopes", self.scopes())
            .with(UNMODELLED, self.unmodelled())
    }

    fn with_size(&self, config: Config) -> Config {
        let (model, scales) = (self.model(), self.get("autoscaling", "true"));
        let per_zone = |key, total, json| model.unless(&model.is_set(&self.get(total, "null")), || self.get(key, json));
        let limits = || {
            model.block([
                ("min_node_count", per_zone("min_count", "total_min_count", "1")),
                ("max_node_count", per_zone("max_count", "total_max_count", "100")),
                ("total_min_node_count", self.get("total_min_count", "null")),
                ("total_max_node_count", self.get("total_max_count", "null")),
                ("location_policy", self.get("location_policy", "null")),
            ])
        };
        let first_count = || self.get_or("initial_node_count", || self.get("min_count", "1"));
        config
            .with("autoscaling", model.when(&scales, limits))
            .with("initial_node_count", model.when(&scales, first_count))
            .with("node_count", model.unless(&scales, || self.get("node_count", "1")))
    }

    fn accelerator(&self) -> Value {
        let count = self.get("accelerator_count", "0");
        match count.as_int() {
            Some(..=0) => self.model().null(),
            _ => self.model().block([("type", self.get("accelerator_type", "null")), ("count", count)]),
        }
    }

    fn workload_metadata(&self) -> Value {
        let (model, written) = (self.model(), self.module.get("node_metadata"));
        let of_cluster = || match written.as_str() {
            Some("GKE_METADATA_SERVER") => written.converted(model.text("GKE_METADATA")),
            Some("EXPOSE") => written.converted(model.text("GCE_METADATA")),
            _ => written.clone(),
        };
        let is_off = self.module.is_one_of(&written, &["UNSPECIFIED"]);
        model.unless(&is_off, || model.block([("mode", self.get_or("node_metadata", of_cluster))]))
    }

    fn metadata(&self) -> Value {
        let (module, model) = (self.module, self.model());
        let given = self.named_map("node_pools_metadata", &module.get("enable_default_node_pools_metadata"));
        model.merge([given, model.map([("disable-legacy-endpoints", module.get("disable_legacy_metadata_endpoints"))])])
    }

    /// Labels or metadata. They hold the cluster's and the pool's name, unless `default_values` switches those off.
    fn named_map(&self, input: &str, is_on: &Value) -> Value {
        let (model, switches) = (self.model(), self.module.get(input).attribute("default_values"));
        let names =
            [("cluster_name", self.module.get("name")), ("node_pool", model.text(self.name))].map(|(key, name)| {
                let switch = switches.as_ref().and_then(|switches| switches.attribute(key));
                model.when(switch.as_ref().unwrap_or(is_on), || model.map([(key, name)]))
            });
        model.merge(names.into_iter().chain(self.shares(input)))
    }

    fn tags(&self) -> Value {
        let (model, cluster) = (self.model(), self.module.get("name"));
        let switches = self.module.get("node_pools_tags").attribute("default_values");
        let own = [model.format("gke-{}", &[&cluster]), model.format("gke-{}-{}", &[&cluster, &model.text(self.name)])];
        let own = ["0", "1"].into_iter().zip(own).map(|(index, tag)| match &switches {
            Some(list) => {
                model.when(&model.apply("element", vec![list.clone(), model.json(index)]), || model.list([tag]))
            }
            None => model.list([tag]),
        });
        self.concat(own.chain(self.shares("node_pools_tags")))
    }

    fn scopes(&self) -> Value {
        let given = self.module.get("node_pools_oauth_scopes");
        let shared = given.attribute("all").unwrap_or_else(|| self.model().json(DEFAULT_SCOPES));
        self.concat([shared].into_iter().chain(given.attribute(self.name)))
    }

    /// The module's version, and the inputs and keys that the model does not follow, as one unknown value.
    fn unmodelled(&self) -> Value {
        let model = self.model();
        let inputs = model.call.inputs(|name| !tables::is_harmless(name) && !tables::is_modelled_input(name));
        let inputs =
            inputs.entries().into_iter().flatten().map(|(name, value)| match name.starts_with("node_pools_") {
                true => (name.as_str(), model.list(self.shares(name))),
                false => (name.as_str(), value.clone()),
            });
        let keys = self.entry.entries().into_iter().flatten();
        let keys = keys.filter(|(key, _)| !tables::is_modelled_key(key, model.release.version));
        let keys = keys.map(|(key, value)| (key.as_str(), self.entry.part(value)));
        let parts = vec![
            model.map(inputs.filter(|(name, value)| !(name.starts_with("node_pools_") && value.is_blank()))),
            model.map(keys),
        ];
        Symbol::new("the module's own code", parts).named("the module's own code").pending(false).at(model.span())
    }

    /// The parts of an input such as `node_pools_labels` that reach this pool.
    fn shares(&self, input: &str) -> Vec<Value> {
        let by_pool = self.module.get(input);
        ["all", self.name].into_iter().filter_map(|key| by_pool.attribute(key)).collect()
    }

    fn concat(&self, lists: impl IntoIterator<Item = Value>) -> Value {
        self.model().combine("concat", Vec::from_iter(lists)).unwrap_or_else(|| self.model().null())
    }

    /// A key of the entry, or its default in JSON.
    fn get(&self, key: &str, json: &str) -> Value {
        self.get_or(key, || self.model().json(json).held_at(self.entry.span))
    }

    fn get_or(&self, key: &str, default: impl FnOnce() -> Value) -> Value {
        self.entry.attribute(key).unwrap_or_else(default)
    }

    fn model(&self) -> &Model<'_> {
        &self.module.model
    }
}

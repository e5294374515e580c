//! terraform-google-modules/kubernetes-engine, modelled rather than read: one GKE cluster and its node pools.

mod pool;
mod tables;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cloud::{GKE_CLUSTER, GKE_POOL};
use super::eks_module::{Config, Model};
use super::plan::{Group, unresolved};
use super::planner::{Call, Declared};
use super::remote::Address;
use super::resource::{Lifecycle, Resource};
use super::value::{Symbol, Value};
use crate::source::Span;
use pool::Pool;
pub use pool::unmodelled_edit;

const PACKAGES: [&str; 2] = [
    "terraform-google-modules/kubernetes-engine/google",
    "terraform-google-modules/terraform-google-kubernetes-engine",
];

/// Whether `pool` has the address that the module gives its pools.
pub fn is_pool(pool: &Resource) -> bool {
    tables::POOL_LISTS.iter().any(|[_, resource]| pool.address.contains(&format!(".{GKE_POOL}.{resource}[")))
}

pub struct GkeModule<'a> {
    model: Model<'a>,
}

impl<'a> GkeModule<'a> {
    /// `None` unless the call is of a release and a submodule that are modelled.
    pub fn of(call: &'a Call<'a>) -> Option<Self> {
        let address = Address::parse(call.source());
        if !PACKAGES.iter().any(|name| address.package.ends_with(name))
            || !tables::DIRECTORIES.contains(&address.directory)
        {
            return None;
        }
        let (version, span) = call.release(tables::releases())?;
        version.is_in("24.0..").then(|| Self { model: Model::at(call, version, span) })
    }

    /// Declares the cluster and its pools.
    pub fn expand(&self) -> Vec<Group> {
        self.cluster();
        tables::POOL_LISTS.into_iter().flat_map(|[input, resource]| self.pools(input, resource)).collect()
    }

    /// `None` for an output that is not modelled.
    pub fn output(&self, name: &str) -> Option<Value> {
        match name {
            "name" | "location" => Some(self.of_cluster(name)),
            "cluster_id" => Some(self.of_cluster("id")),
            "service_account" => Some(self.service_account()),
            _ => None,
        }
    }

    fn pools(&self, input: &str, resource: &str) -> Vec<Group> {
        let (call, list) = (self.model.call, self.get(input));
        let mut unknown = (!list.is_blank() && list.items().is_none()).then(|| list.clone());
        let mut entries = BTreeMap::new();
        for entry in list.items().unwrap_or_default().iter().map(|entry| list.part(entry)) {
            let name = entry.attribute("name");
            match name.as_ref().filter(|name| !name.is_sensitive).and_then(Value::text) {
                Some(name) => drop(entries.insert(name, entry)),
                None => unknown = name.or(Some(entry)),
            }
        }
        if let Some(unknown) = unknown {
            let reason = format!("the `{input}` of {} depend on {}", call.address, unresolved(&unknown));
            let address = format!("{}.{GKE_POOL}.{resource}", call.address);
            call.cannot_list(address, call.inputs(|name| !tables::is_harmless(name)), reason);
        }
        let groups = entries.iter().filter_map(|(name, entry)| {
            let path = format!("{GKE_POOL}.{resource}[{name:?}]");
            call.define(&path, entry.attribute("name")?.span);
            let pool = Pool { module: self, name, entry };
            let resource = self.declare(&path, GKE_POOL, entry.span, || pool.config())?;
            Some(Group { name: resource.address.clone(), resource, module: None })
        });
        groups.collect()
    }

    fn cluster(&self) -> Option<Rc<Resource>> {
        self.declare(&format!("{GKE_CLUSTER}.primary"), GKE_CLUSTER, self.model.call.span(), || {
            let config = Config::default().with("location", self.location()).with("node_locations", self.zones());
            tables::TO_CLUSTER.iter().fold(config, |config, [input, path]| config.with(path, self.get(input)))
        })
    }

    fn of_cluster(&self, attribute: &str) -> Value {
        self.model.attribute(self.cluster().as_ref(), attribute)
    }

    fn location(&self) -> Value {
        let first_zone = || self.model.apply("element", vec![self.get("zones"), self.model.json("0")]);
        self.model.choose(&self.get("regional"), || self.get("region"), first_zone)
    }

    /// A zonal cluster lists only the zones after its own.
    fn zones(&self) -> Value {
        let zones = self.get("zones");
        let further = || zones.items().map_or(zones.clone(), |all| self.model.list(all.iter().skip(1).cloned()));
        self.model.choose(&self.get("regional"), || zones.clone(), further)
    }

    fn service_account(&self) -> Value {
        let (model, given) = (&self.model, self.get("service_account"));
        let own = || {
            let inputs = ["project_id", "name", "service_account_name"].map(|input| self.get(input));
            model.opaque("the module's service account", inputs.to_vec())
        };
        if given.is_blank() || given.as_str() == Some("create") {
            return model.choose(&self.get("create_service_account"), own, || given.clone());
        }
        match given.symbol().is_some() && given.reference().is_none() {
            // It may turn out to be empty.
            true => model.choose(
                &model.is_set(&given),
                || given.clone(),
                || model.when(&self.get("create_service_account"), own),
            ),
            false => given,
        }
    }

    /// The version that a pool without auto-upgrade takes from the cluster.
    fn master_version(&self) -> Value {
        let (model, version) = (&self.model, self.get("kubernetes_version"));
        let latest =
            || model.unless(&self.has_channel(), || model.looked_up("GKE's latest version", vec![self.location()]));
        model.choose(&self.is_one_of(&version, &["latest"]), latest, || version.clone())
    }

    fn upgrades_by_default(&self) -> Value {
        let (model, regional) = (&self.model, self.get("regional"));
        if model.is_in("..26.0") {
            return regional;
        }
        let is_off = self.is_one_of(&self.get("release_channel"), &["UNSPECIFIED"]);
        model.choose(&is_off, || regional, || model.json("true"))
    }

    fn has_channel(&self) -> Value {
        let (model, channel) = (&self.model, self.get("release_channel"));
        model.unless(&self.is_one_of(&channel, &["UNSPECIFIED"]), || model.is_set(&channel))
    }

    /// The condition that `value` is one of `words`.
    fn is_one_of(&self, value: &Value, words: &[&str]) -> Value {
        match value.symbol() {
            Some(_) => Symbol::new(&words.join(" or "), vec![value.clone()]).pending(false).at(value.span),
            None => Value::bool(value.as_str().is_some_and(|text| words.contains(&text)), value.span)
                .chosen_by(vec![value.clone()]),
        }
    }

    fn declare(&self, path: &str, kind: &str, span: Span, config: impl FnOnce() -> Config) -> Option<Rc<Resource>> {
        let ceiling = tables::PROVIDER_CEILINGS.into_iter().find(|(releases, _)| self.model.is_in(releases));
        self.model.call.resource(path, kind, ceiling.map(|(_, ceiling)| ceiling), || {
            let lifecycle = Lifecycle { ignore_changes: vec!["initial_node_count".into()], ..Lifecycle::default() };
            Declared { span, config: config().into_value(&self.model), lifecycle, waits_for: None }
        })
    }

    /// An input that is written as null is null, as the module's variables are nullable.
    fn get(&self, input: &str) -> Value {
        self.model.call.input(input).unwrap_or_else(|| {
            let default =
                tables::DEFAULTS.iter().find(|[releases, name, _]| *name == input && self.model.is_in(releases));
            self.model.json(default.map_or("null", |[.., json]| json)).held_at(self.model.call.span())
        })
    }
}

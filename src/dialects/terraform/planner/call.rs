//! A call of a module that is modelled, as its model sees it.

use std::rc::Rc;

use super::{Planner, Scope};
use crate::config::{Floors, ModuleMeaning};
use crate::dialects::terraform::plan::{BlindSpot, Definition};
use crate::dialects::terraform::provider::with_default_tags;
use crate::dialects::terraform::resource::{Declaration, Lifecycle, Resource};
use crate::dialects::terraform::value::Value;
use crate::dialects::terraform::{remote, version_range};
use crate::source::Span;
use crate::syntax::hcl::Block;
use crate::version::Version;

/// Arguments of a `module` block that are not inputs.
const META_ARGUMENTS: &[&str] = &["source", "version", "count", "for_each", "providers", "depends_on"];

/// Arguments of the EKS module that reach each of its groups.
const SHARED_INPUTS: &[&str] = &[
    "source",
    "version",
    "name",
    "cluster_name",
    "cluster_version",
    "kubernetes_version",
    "cluster_ip_family",
    "ip_family",
    "cluster_service_ipv4_cidr",
    "service_ipv4_cidr",
    "vpc_id",
    "subnets",
    "subnet_ids",
    "tags",
];

pub struct Call<'a> {
    pub(super) planner: &'a Planner<'a>,
    pub(super) block: &'a Block,
    pub(super) scope: &'a Scope<'a>,
    /// Such as `module.eks` or `module.cluster["a"].module.eks`.
    pub address: String,
}

impl Call<'_> {
    /// The block's header.
    pub fn span(&self) -> Span {
        self.block.span
    }

    /// An input or a meta-argument such as `source` or `version`, evaluated on first use; `None` when not written.
    ///
    /// Inputs may depend on the module's own outputs by way of other modules, so read only those that are needed.
    pub fn input(&self, name: &str) -> Option<Value> {
        let attribute = self.block.body.attribute(name)?;
        Some(self.planner.memoised(format!("{}:{name}", self.address), attribute.name_span, &|| {
            let value = self.planner.attribute_value(attribute, self.scope);
            let mut plan = self.planner.plan.borrow_mut();
            plan.module_inputs.entry(self.address.clone()).or_default().insert(name.into(), value.clone());
            value
        }))
    }

    /// The names of the inputs that are written, with their places.
    pub fn input_names(&self) -> impl Iterator<Item = (&str, Span)> {
        let attributes =
            self.block.body.attributes.iter().map(|attribute| (attribute.name.as_str(), attribute.name_span));
        attributes.filter(|(name, _)| !META_ARGUMENTS.contains(name))
    }

    /// Whether the call stands for a Terragrunt unit, whose module ignores the inputs that it does not declare.
    pub fn is_unit(&self) -> bool {
        self.planner.root.unit.as_ref().and_then(|unit| unit.call_name()) == Some(&self.address)
    }

    pub fn floors(&self) -> Floors {
        self.planner.root.supposed.floors
    }

    /// The version that `terraform init` recorded for this call.
    pub fn installed_version(&self) -> Option<Version> {
        self.planner.root.installed.version(&self.address)
    }

    /// The release that the call gets, and the place that asks for it. `known` are the releases, from the oldest.
    pub fn release(&self, mut known: impl DoubleEndedIterator<Item = Version>) -> Option<(Version, Span)> {
        let written = self.input("version");
        let range = written.as_ref().and_then(Value::text);
        let allows = |version: &_| range.as_ref().is_none_or(|range| version_range::satisfies(*version, range));
        let version = match remote::Address::parse(self.source()).reference() {
            Some(reference) => version_range::exact(reference),
            None => (self.installed_version().filter(allows))
                .or_else(|| known.rfind(allows))
                .or_else(|| version_range::floor(range.as_ref()?)),
        };
        Some((version?, written.or_else(|| self.input("source"))?.span))
    }

    pub fn source(&self) -> &str {
        self.block.body.literal("source").unwrap_or_default()
    }

    /// What the config says that the source is.
    pub fn declared(&self) -> Option<&ModuleMeaning> {
        remote::declared(self.source(), self.planner.files).map(|(meaning, _)| meaning)
    }

    /// The place of a `depends_on` that names something.
    pub fn depends_on(&self) -> Option<Span> {
        self.block.body.attribute("depends_on").filter(|list| !list.value.items().is_empty()).map(|list| list.name_span)
    }

    /// A dependency of the call that has a pending change, which defers the module's data sources.
    pub fn waits_for(&self) -> Option<Rc<Resource>> {
        self.planner.changing_dependency(self.block, self.scope)
    }

    /// The resource at `path` below the call, such as `aws_eks_cluster.this[0]`. `declare` runs on first use.
    ///
    /// `ceiling` is the first release of the AWS provider that the module rules out.
    /// `None` when the resource is asked for while it is being declared.
    pub fn resource(
        &self,
        path: &str,
        kind: &str,
        ceiling: Option<Version>,
        declare: impl FnOnce() -> Declared,
    ) -> Option<Rc<Resource>> {
        let mut declare = Some(declare);
        self.declared_by(path, kind, ceiling, &mut || declare.take().map(|declare| declare()))
    }

    fn declared_by(
        &self,
        path: &str,
        kind: &str,
        ceiling: Option<Version>,
        declare: &mut dyn FnMut() -> Option<Declared>,
    ) -> Option<Rc<Resource>> {
        let address = format!("{}.{path}", self.address);
        self.planner.resource(&address, ceiling, &mut || {
            let Declared { span, config, lifecycle, waits_for } = declare()?;
            let config = with_default_tags(kind, config, || self.planner.default_tags(self.scope.instance, self.block));
            Some(Declaration { address: address.clone(), kind: kind.into(), span, config, lifecycle, waits_for })
        })
    }

    /// Says that the instance at `path` below the call is made for the entry of a list or a map at `entry`.
    pub fn define(&self, path: &str, entry: Span) {
        let definition = Definition { is_block: false, entry: Some(entry), choice: None, is_empty: false };
        self.planner.plan.borrow_mut().definitions.insert(format!("{}.{path}.", self.address), definition);
    }

    /// Says that the group `name` exists only if the unknown `condition` is true.
    pub fn exists_if(&self, name: String, condition: Value) {
        self.planner.plan.borrow_mut().conditions.insert(name, condition);
    }

    /// Says that the groups whose names start with `address` cannot be listed, since `value` is unknown.
    pub fn cannot_list(&self, address: String, value: Value, reason: String) {
        // The defaults of one kind of group do not reach the other.
        let reaches = |name: &str| match name.strip_suffix("_node_group_defaults") {
            Some(kind) => address.contains(&format!(".{kind}_node_groups")),
            None => name.ends_with("_defaults") || SHARED_INPUTS.contains(&name),
        };
        let span = value.site.unwrap_or(self.span());
        let value = Value::list([value, self.inputs(reaches)], span);
        self.planner.add_blind_spot(BlindSpot { address, span, value, reason, has_groups: true });
    }

    /// The inputs that decide which groups there are.
    pub(super) fn group_switches(&self) -> Value {
        let holds_groups = |name: &str| {
            name.ends_with("node_groups") || name.ends_with("node_pools") || name.starts_with("worker_groups")
        };
        self.inputs(|name| ["create", "create_eks", "enabled"].contains(&name) || holds_groups(name))
    }

    /// The wanted ones of the inputs and meta-arguments that are written, as a map.
    pub fn inputs(&self, is_wanted: impl Fn(&str) -> bool) -> Value {
        let names = self.block.body.attributes.iter().map(|attribute| attribute.name.as_str());
        Value::map(names.filter(|name| is_wanted(name)).filter_map(|name| Some((name, self.input(name)?))), self.span())
    }
}

/// See [`Declaration`].
pub struct Declared {
    pub span: Span,
    pub config: Value,
    pub lifecycle: Lifecycle,
    pub waits_for: Option<Rc<Resource>>,
}

//! One resource instance, and what a plan would do to it.

use std::cell::OnceCell;
use std::rc::Rc;

use compact_str::CompactString;

use super::cloud::{AKS_CLUSTER, Cloud, GKE_CLUSTER};
use super::inline_pools::Host;
use super::provider;
use super::value::{Value, Verdict};
use crate::source::Span;
use crate::syntax::{Field, Node};
use crate::version::Version;

/// A resource as its block declares it, once evaluated.
#[derive(Clone)]
pub struct Declaration {
    /// Such as `module.eks.aws_eks_node_group.this["web"]`, or `data.aws_ami.this`.
    pub address: String,
    /// Such as `aws_eks_node_group`; for a data source, `data.aws_ami`.
    pub kind: CompactString,
    /// The block's header, or what stands for it in a module that is only modelled.
    pub span: Span,
    /// A map, in which a nested block is a list of maps.
    pub config: Value,
    pub lifecycle: Lifecycle,
    /// What it depends on and has a pending change. That defers a data source to the apply.
    pub waits_for: Option<Rc<Resource>>,
}

#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    /// Where it is switched on.
    pub create_before_destroy: Option<Span>,
    /// Dotted paths without indexes, such as `scaling_config.desired_size`; `all` for everything.
    pub ignore_changes: Vec<String>,
    /// The entry of `replace_triggered_by` that fires, and the resource that it names.
    pub triggered_by: Option<(Span, Rc<Resource>)>,
}

impl Lifecycle {
    pub fn ignores(&self, path: &str) -> bool {
        let covers =
            |ignored: &String| path.strip_prefix(ignored).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        self.ignore_changes.iter().any(|ignored| ignored == "all" || covers(ignored))
    }
}

/// What the plan does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// Also every resource of a revision that is not compared with another.
    Keep,
    Update,
    Replace,
    Create,
}

/// An attribute that differs from the base.
#[derive(Clone, Debug)]
pub struct Change {
    /// Dotted and without indexes, such as `launch_template.version`.
    pub path: String,
    /// Null when unset.
    pub before: Value,
    pub after: Value,
    /// `Update` or `Replace`.
    pub action: Action,
    /// `Different` or `Unsure`.
    pub verdict: Verdict,
}

#[derive(Debug)]
pub struct Resource {
    pub address: String,
    /// The address in the base, which differs after a move.
    pub identity: String,
    pub kind: CompactString,
    pub span: Span,
    pub config: Value,
    pub lifecycle: Lifecycle,
    pub waits_for: Option<Rc<Resource>>,
    /// The same resource in the base.
    pub previous: Option<Rc<Resource>>,
    /// What certainly happens. An `Unsure` change may add to it.
    pub action: Action,
    pub changes: Vec<Change>,
    /// Set for a pool that is written inside its cluster, which is no resource of its own to Terraform.
    pub host: Option<Host>,
    tree: OnceCell<Node>,
}

/// What a declaration is compared with.
pub enum Past {
    /// There is no base, or the resource is imported, so it is taken to exist as declared.
    Assumed,
    Absent,
    Present(Rc<Resource>),
}

impl Resource {
    pub fn new(declaration: Declaration, past: Past) -> Self {
        Self::planned_by(None, declaration, past)
    }

    /// `ceiling` is the first release of its provider that the configuration rules out.
    pub fn planned_by(ceiling: Option<Version>, declaration: Declaration, past: Past) -> Self {
        Self::hosted_by(None, ceiling, declaration, past)
    }

    pub fn hosted_by(host: Option<Host>, ceiling: Option<Version>, declaration: Declaration, past: Past) -> Self {
        let Declaration { address, kind, span, config, lifecycle, waits_for } = declaration;
        let (previous, mut action) = match past {
            Past::Assumed => (None, Action::Keep),
            Past::Absent if kind.starts_with("data.") => (None, Action::Keep),
            Past::Absent => (None, Action::Create),
            Past::Present(previous) => (Some(previous), Action::Keep),
        };
        let changes =
            previous.as_ref().map(|old| provider::changes(old, &config, &lifecycle, ceiling)).unwrap_or_default();
        let certain = changes.iter().filter(|change| change.verdict == Verdict::Different);
        if !kind.starts_with("data.") {
            action = certain.map(|change| change.action).fold(action, Action::max);
        }
        if previous.is_some() && lifecycle.triggered_by.is_some() {
            action = Action::Replace;
        }
        let identity = previous.as_ref().map_or(&address, |old| &old.identity).clone();
        let tree = OnceCell::new();
        Self { address, identity, kind, span, config, lifecycle, waits_for, previous, action, changes, host, tree }
    }

    /// The GKE or AKS cluster that holds this pool, or that it refers to.
    pub fn named_cluster(&self) -> Option<Rc<Self>> {
        if let Some(host) = &self.host {
            return Some(host.cluster.clone());
        }
        let named = self.get(Cloud::of(&self.kind).cluster_attribute())?;
        named.source().filter(|source| source.is_pool_cluster()).cloned()
    }

    /// Whether it is a cluster of GKE or AKS.
    pub fn is_pool_cluster(&self) -> bool {
        matches!(&*self.kind, GKE_CLUSTER | AKS_CLUSTER)
    }

    pub fn is_new(&self) -> bool {
        self.action == Action::Create
    }

    /// Whether the plan has, or may have, anything to do for it.
    pub fn is_changing(&self) -> bool {
        self.action != Action::Keep || !self.changes.is_empty() || self.waits_for.is_some()
    }

    /// The value of `RESOURCE.name`, for a reference written at `span`.
    pub fn attribute(self: &Rc<Self>, name: &str, span: Span) -> Value {
        provider::attribute(self, name, span)
    }

    /// A configured value; see [`Value::get`].
    pub fn get(&self, path: &str) -> Option<Value> {
        self.config.get(path)
    }

    /// The configuration, for rules that are shared with other dialects.
    pub fn field(&self) -> Field<'_> {
        Field::anchored(self.tree.get_or_init(|| self.config.to_node()), self.span)
    }
}

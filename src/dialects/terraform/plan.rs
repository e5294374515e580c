//! One revision of a root module, evaluated: its resources, and the node groups among them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::cloud::{AKS_CLUSTER, AKS_POOL, Cloud, GKE_CLUSTER, GKE_POOL, ProviderRelease};
use super::eks_module::{ModuleGroup, ModuleUse};
use super::resource::Resource;
use super::root::Doubt;
use super::value::{Map, Symbol, Value, WORKSPACE};
use crate::source::{FileId, Sources, Span, Unchecked};
use crate::syntax::SyntaxError;
use crate::syntax::hcl::Body;
use crate::version::Version;

pub const MANAGED_GROUP: &str = "aws_eks_node_group";
pub const AUTO_SCALING_GROUP: &str = "aws_autoscaling_group";

/// The kinds of resource that are a group, or hold some.
pub const GROUP_MAKERS: [&str; 6] = [MANAGED_GROUP, AUTO_SCALING_GROUP, GKE_POOL, AKS_POOL, GKE_CLUSTER, AKS_CLUSTER];

/// The key of the one instance that stands for a `count` or `for_each` which cannot be resolved.
pub const ANY_KEY: &str = "[*]";

#[derive(Default)]
pub struct Plan {
    pub directory: PathBuf,
    /// By address.
    pub resources: BTreeMap<String, Rc<Resource>>,
    pub groups: Vec<Group>,
    /// The settings that a group takes from its provider, such as `region`, by the address of its resource.
    pub provider_places: HashMap<String, Vec<(&'static str, Value)>>,
    /// The calls of the EKS module and its submodules.
    pub module_uses: Vec<ModuleUse>,
    /// The inputs that were read of each module that is not expanded, by the address of its call.
    pub module_inputs: HashMap<String, Map>,
    /// The directory that was read for each call of a remote module, and the version that it stood for.
    pub copies: HashMap<String, (PathBuf, String)>,
    /// Blocks and module calls whose groups, if any, cannot be listed.
    pub blind_spots: Vec<BlindSpot>,
    /// The instances that exist only if an unknown value is true, by the address that their groups' names start with.
    pub conditions: BTreeMap<String, Value>,
    /// The blocks of groups and of module calls by their addresses, and their instances by theirs with a dot added.
    pub definitions: HashMap<String, Definition>,
    /// The blocks of groups in called modules that have no instance.
    pub idle: Vec<(String, Span)>,
    /// The kinds of default that variables took.
    pub defaults: BTreeSet<Doubt>,
    /// What the `moved` blocks say: from and to.
    pub moves: Vec<(String, String)>,
    /// Addresses, without keys, that `removed` blocks leave running.
    pub forgotten: Vec<String>,
    /// Version constraints by provider name; an exact version where the lock file has one.
    pub providers: BTreeMap<String, String>,
    /// As each module writes them.
    pub constraints: Vec<Constraint>,
    /// The versions in the lock file, by provider name.
    pub locked_providers: BTreeMap<String, String>,
    /// It is evaluated for `iglint upgrade`.
    pub is_for_upgrade: bool,
    /// It comes from `--plan`, so the provider has had its say.
    pub is_saved: bool,
    /// The first fault of a file that does not parse. The plan is then incomplete.
    pub syntax_errors: Vec<SyntaxError>,
    pub unchecked: Vec<Unchecked>,
    pub files: Vec<FileId>,
    /// The lock file, and the paths given to functions such as `file` and `fileset`.
    pub reads: Vec<PathBuf>,
    /// The files that such functions read.
    pub read_files: Vec<FileId>,
    /// Those of `files` that parse.
    pub bodies: Vec<Arc<Body>>,
    /// The answers of [`Plan::mentions`], which each group asks for again.
    pub mentioned: RefCell<HashMap<&'static str, bool>>,
    /// What it searches.
    pub lowercase_text: OnceCell<String>,
    /// The clusters of GKE and AKS among `resources`.
    pub pool_clusters: OnceCell<Vec<Rc<Resource>>>,
}

/// The releases of a provider, or of `terraform`, that a module allows.
pub struct Constraint {
    pub name: String,
    pub text: String,
    pub span: Span,
}

/// What makes a block, or one of its instances, exist.
pub struct Definition {
    pub is_block: bool,
    /// The entry of a map or a list that an instance is made for.
    pub entry: Option<Span>,
    /// What picks the instances or groups inside: `count`, `for_each`, or the EKS module's switches and maps.
    pub choice: Option<Value>,
    /// Whether `choice` picks none, or holds an empty map of groups.
    pub is_empty: bool,
}

impl Plan {
    /// From the lock file, or else from `required_providers`.
    pub fn provider_release(&self, cloud: Cloud) -> ProviderRelease {
        ProviderRelease::of(cloud, |name| self.locked_providers.get(name), |name| self.providers.get(name))
    }

    pub fn groups_of(&self, cloud: Cloud) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| group.cloud() == cloud)
    }

    /// The groups, apart from those that stand for instances which cannot be listed.
    pub fn listed(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.name.contains(ANY_KEY))
    }

    /// Where each of those is defined.
    pub fn listed_groups(&self) -> impl Iterator<Item = Span> {
        self.listed().map(|group| group.resource.span)
    }

    /// Whether a default of this kind may be what keeps a group off.
    pub fn may_hide_groups(&self, doubt: Doubt) -> bool {
        // A `count` above zero hides nothing, while a map may lack some entries.
        let may_lack_some = |choice: &Value| doubt == Doubt::Scalars && choice.text().is_none();
        let is_suspect = |one: &Definition| one.is_empty || one.choice.as_ref().is_some_and(may_lack_some);
        self.defaults.contains(&doubt) && self.definitions.values().any(is_suspect)
    }

    /// The unknown values that must be true for `address` to exist, from the outermost.
    pub fn conditions_around(&self, address: &str) -> impl Iterator<Item = &Value> {
        super::address::prefixes(address).filter_map(|around| self.conditions.get(around))
    }

    /// The content of every file that the evaluation read.
    pub fn texts<'a>(&self, sources: &'a Sources) -> impl Iterator<Item = &'a str> {
        self.files.iter().chain(&self.read_files).map(|&file| &*sources[file].text)
    }

    /// Whether any of those files has one of the words, which are given in lower case.
    pub fn mentions(&self, words: &[&'static str], sources: &Sources) -> bool {
        let joined = || Vec::from_iter(self.texts(sources)).join("\0").to_ascii_lowercase();
        let search = |word| self.lowercase_text.get_or_init(joined).contains(word);
        words.iter().any(|&word| *self.mentioned.borrow_mut().entry(word).or_insert_with(|| search(word)))
    }

    /// Every path that the evaluation read.
    pub fn inputs(&self, sources: &Sources) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|&file| sources[file].path.clone()).chain(self.reads.iter().cloned())
    }
}

/// An `aws_eks_node_group`, an `aws_autoscaling_group`, or a node pool of GKE or AKS.
pub struct Group {
    /// The address; for the EKS module, the input that holds it, such as `module.eks.node_groups["web"]`.
    pub name: String,
    pub resource: Rc<Resource>,
    pub module: Option<ModuleGroup>,
}

impl Group {
    /// The groups that `resource` is, or holds.
    pub fn all_in(resource: &Rc<Resource>, ceiling: Option<Version>) -> Vec<Self> {
        match resource.kind.as_str() {
            GKE_CLUSTER | AKS_CLUSTER => super::inline_pools::of(resource, ceiling),
            _ => vec![Self { name: resource.address.clone(), resource: resource.clone(), module: None }],
        }
    }

    pub fn cloud(&self) -> Cloud {
        Cloud::of(&self.resource.kind)
    }

    /// Whether it is a pool that is written inside its cluster.
    pub fn is_inline(&self) -> bool {
        self.resource.host.is_some()
    }

    /// The GKE or AKS cluster of a pool, if `plan` defines it.
    pub fn cluster_resource(&self, plan: &Plan) -> Option<Rc<Resource>> {
        if let Some(cluster) = self.resource.named_cluster() {
            return Some(cluster);
        }
        let named = self.resource.get(self.cloud().cluster_attribute())?;
        // A name is only unique within a project and a location.
        let agrees = |cluster: &Resource, key| {
            cluster.get(key).zip(self.resource.get(key)).is_none_or(|(a, b)| a.fingerprint() == b.fingerprint())
        };
        let clusters = || plan.resources.values().filter(|resource| resource.is_pool_cluster()).cloned().collect();
        let mut namesakes = plan.pool_clusters.get_or_init(clusters).iter().filter(|cluster| {
            ["name", "id"]
                .iter()
                .filter_map(|key| cluster.get(key))
                .any(|name| name.fingerprint() == named.fingerprint())
                && agrees(cluster, "location")
                && agrees(cluster, "project")
        });
        namesakes.next().filter(|_| namesakes.next().is_none()).cloned()
    }

    /// Whether it is an EKS managed node group.
    pub fn is_managed(&self) -> bool {
        self.resource.kind == MANAGED_GROUP
    }

    pub fn can_hold_nodes(&self) -> bool {
        let path = match self.cloud() {
            Cloud::Aws if self.is_managed() => "scaling_config.max_size",
            Cloud::Aws => "max_size",
            Cloud::Gke | Cloud::Aks => {
                return super::effects::pool_nodes(&self.resource).is_none_or(|nodes| nodes.max > 0);
            }
        };
        self.resource.get(path).and_then(|size| size.as_int()) != Some(0)
    }

    /// The keys of an Auto Scaling group's tags.
    pub fn tag_keys(&self) -> Vec<Value> {
        let Some(tags) = self.resource.get("tag").or_else(|| self.resource.get("tags")) else { return Vec::new() };
        tags.items().unwrap_or_default().iter().filter_map(|tag| tags.part(tag).get("key")).collect()
    }

    /// The name of its cluster, which may be unknown.
    pub fn cluster(&self) -> Option<Value> {
        const OWNER_TAG: &str = "kubernetes.io/cluster/";
        if let Some(host) = &self.resource.host {
            return host.cluster.get("name");
        }
        if let Some(name) = self.resource.get(self.cloud().cluster_attribute()) {
            return Some(name.reference().and_then(|(cluster, _)| cluster.get("name")).unwrap_or(name));
        }
        self.tag_keys().iter().find_map(|key| match key.symbol().map(Symbol::inputs) {
            Some([start, name, end]) if start.as_str() == Some(OWNER_TAG) && end.is_blank() => Some(name.clone()),
            _ => Some(Value::string(key.as_str()?.strip_prefix(OWNER_TAG)?, key.span).sensitive_if(key.is_sensitive)),
        })
    }

    pub fn shares_cluster_with(&self, other: &Self) -> bool {
        let is_same_call = self.module.as_ref().zip(other.module.as_ref()).is_some_and(|(a, b)| a.call == b.call);
        is_same_call || self.cluster().zip(other.cluster()).is_some_and(|(a, b)| a.fingerprint() == b.fingerprint())
    }
}

pub struct BlindSpot {
    /// The address of the block or call, without a key. The names of its groups start with this.
    pub address: String,
    pub span: Span,
    /// What decides its groups: the unresolved `for_each`, or a remote module's source and inputs.
    pub value: Value,
    pub reason: String,
    /// Whether there is a sign that it makes node groups. Other blind spots only explain groups that come or go.
    pub has_groups: bool,
}

impl BlindSpot {
    pub fn covers(&self, address: &str) -> bool {
        self.address.is_empty() || super::address::is_within(address, &self.address)
    }

    /// For a block whose `count` or `for_each` is the unknown `value`.
    pub fn of_instances(address: String, span: Span, value: &Value, has_groups: bool) -> Self {
        let reason = format!("the instances of {address} depend on {}", unresolved(value));
        Self { address, span, value: value.clone(), reason, has_groups }
    }
}

/// Names the unknown in `value`, and the way to make it known.
pub fn unresolved(value: &Value) -> String {
    match value.first_symbol().map(|symbol| &*symbol.name) {
        None if value.is_sensitive => {
            "a value that is sensitive or comes from a file; give a plan with --plan".to_owned()
        }
        None => "a value of the wrong type".to_owned(),
        Some(WORKSPACE) => format!("{WORKSPACE}; name it with TF_WORKSPACE or --var {WORKSPACE}=NAME"),
        Some(name) if name.starts_with("var.") => format!("{name}; a variable can be set with --var or --var-file"),
        Some(name) => format!("{name}, which only a plan can tell; give one with --plan"),
    }
}

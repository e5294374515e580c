//! Finds the root modules that concern node groups, from the text alone, so that the others are never parsed.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::files::{self, Files};
use super::plan::GROUP_MAKERS;
use super::remote::{self, Installed};
use super::{eks_module, manifests};
use crate::source::{SourceFile, paths};

/// A module that holds none of these, and calls no local module that does, has no node groups and no cluster.
const SIGNS: &[&str] = &[
    "\"aws_eks_node_group\"",
    "\"aws_autoscaling_group\"",
    "resource aws_eks_node_group",
    "resource aws_autoscaling_group",
    "resource \"aws_eks_cluster\"",
    "resource aws_eks_cluster",
    "\"aws_eks_cluster\":",
    "\"google_container_node_pool\"",
    "resource google_container_",
    "resource \"google_container_cluster\"",
    "\"google_container_cluster\":",
    "\"azurerm_kubernetes_cluster_node_pool\"",
    "resource azurerm_kubernetes_cluster",
    "resource \"azurerm_kubernetes_cluster\"",
    "\"azurerm_kubernetes_cluster\":",
    "spotinst_elastigroup_aws",
    "terraform-aws-modules/eks/",
    "terraform-aws-eks",
    "eks-node-group/",
    "node_groups",
    "nodegroups",
    "node_pools",
    "worker_groups",
];

static SIGN_FINDERS: LazyLock<Vec<Finder>> = LazyLock::new(|| SIGNS.iter().map(Finder::new).collect());

/// Words in a remote module's source or inputs that suggest that it makes node groups.
const WRAPPER_SOURCES: &[&str] = &["node-group", "node_group", "nodegroup", "eks-cluster", "eks-workers"];
pub const WRAPPER_INPUTS: &[&str] = &["node_group", "worker_group", "nodegroup", "node_pool"];

const MACHINE_WORDS: &[&str] = &["size", "type", "types", "min", "max", "disk"];

/// Words of modules and inputs that only refer to groups which are made elsewhere.
const BYSTANDER_SOURCES: &[&str] = &["terraform-aws-modules", "autoscaler", "irsa", "iam-role"];
const BYSTANDER_WORDS: &[&str] = &["is", "arn", "arns", "role", "roles", "id", "ids", "names", "num", "count", "per"];

/// ElastiCache and MemoryDB call their shards node groups.
const CACHE_SOURCES: &[&str] = &["elasticache", "redis", "valkey", "memorydb"];

/// Directories whose modules only show or test another.
const FIXTURES: &[&str] = &["test", "tests", "testdata", "fixture", "fixtures", "example", "examples", "e2e"];

/// What one file of a module shows, whatever the other files hold.
#[derive(Default)]
pub struct Hints {
    own: Outline,
    has_calls: bool,
    applies_manifests: bool,
}

impl Hints {
    pub fn of(file: &SourceFile, files: &Files) -> Self {
        let mut hints = Self { applies_manifests: manifests::has_holder(&file.text), ..Self::default() };
        let own = &mut hints.own;
        own.has_sign = SIGN_FINDERS.iter().any(|sign| sign.find(file.text.as_bytes()).is_some());
        // Karpenter's chart is often installed by a root of its own, and an upgrade has a step for it.
        own.has_sign |=
            files.config.is_upgrade && ["helm_release", "karpenter"].iter().all(|it| file.text.contains(it));
        for source in module_sources(&file.text) {
            hints.has_calls = true;
            own.has_sign |= remote::declared(source, files).is_some();
            match local_directory(file.directory(), source).or_else(|| remote::mapped_directory(source, files)) {
                Some(call) => own.calls.push(call),
                None => own.has_sign |= seems_to_make_groups(source, &[]),
            }
        }
        if hints.has_calls && !own.has_sign && WRAPPER_INPUTS.iter().any(|word| file.text.contains(word)) {
            let keys = file.text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
            // A call that only names a pool runs something on it.
            let of_machines = keys.filter(|key| key.split('_').any(|word| MACHINE_WORDS.contains(&word)));
            own.has_sign = seems_to_make_groups("", &Vec::from_iter(of_machines));
        }
        hints
    }
}

#[derive(Default)]
struct Outline {
    has_sign: bool,
    /// The directories of the local modules that it calls.
    calls: Vec<PathBuf>,
}

/// Those of `directories` that hold node groups, split into root modules and those that another calls.
pub fn modules(files: &Files, directories: &[&Path]) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let mut outlines: HashMap<PathBuf, Outline> = HashMap::new();
    let mut waiting: Vec<PathBuf> = directories.iter().map(|&directory| directory.to_owned()).collect();
    while let Some(directory) = waiting.pop() {
        if let Entry::Vacant(slot) = outlines.entry(directory) {
            let found = outline(slot.key(), files);
            waiting.extend(found.calls.iter().cloned());
            slot.insert(found);
        }
    }
    let below = |directory: &Path| reachable(directory, &outlines);
    let has_sign = |directory: &Path| outlines.get(directory).is_some_and(|outline| outline.has_sign);
    let stays_root = |module: &Path, caller: &Path| {
        let has_values = files.tracked(module).iter().any(|path| files::is_automatic_values(path));
        match (has_values, is_fixture_of(module, caller)) {
            (true, true) => true,
            (false, false) => false,
            _ => files.tracked_configuration(module).any(|file| has_backend(&files.sources[file].text)),
        }
    };
    let (mut relevant, mut called) = (BTreeSet::new(), BTreeSet::new());
    for &directory in directories {
        let children = below(directory);
        if has_sign(directory) || children.iter().any(|child| has_sign(child)) {
            relevant.insert(directory.to_owned());
            // Modules that call each other in a ring are all taken as roots.
            let is_called = |child: &&Path| !below(child).contains(directory) && !stays_root(child, directory);
            called.extend(children.into_iter().filter(is_called).map(Path::to_owned));
        }
    }
    called.extend(called.iter().map(|directory| files.real(directory)).collect::<Vec<_>>());
    relevant.retain(|directory| !called.contains(directory));
    (relevant, called)
}

/// Whether the module in `caller` is there to show or test the one in `module`.
pub fn is_fixture_of(module: &Path, caller: &Path) -> bool {
    let own = caller.components().skip(paths::shared_depth(module, caller));
    // An environment may be called `test`, but it does not lie inside the module, nor hold a directory per case.
    let is_inside = caller.starts_with(module);
    own.filter_map(|name| name.as_os_str().to_str())
        .any(|name| FIXTURES.contains(&name) && (is_inside || !caller.ends_with("test")))
}

/// The modules that the one in `directory` calls, directly or not.
fn reachable<'a>(directory: &Path, outlines: &'a HashMap<PathBuf, Outline>) -> BTreeSet<&'a Path> {
    let (mut reached, mut waiting) = (BTreeSet::new(), Vec::from_iter(outlines.get(directory)));
    while let Some(outline) = waiting.pop() {
        let fresh = outline.calls.iter().filter(|call| reached.insert(call.as_path()));
        waiting.extend(fresh.filter_map(|call| outlines.get(call)));
    }
    reached
}

fn outline(directory: &Path, files: &Files) -> Outline {
    let (mut outline, mut has_calls) = (Outline::default(), false);
    for file in files.tracked_configuration(directory) {
        let hints = files.hints(file);
        outline.has_sign |= hints.own.has_sign;
        outline.has_sign =
            outline.has_sign || hints.applies_manifests && manifests::may_be_karpenter(&files.sources[file], files);
        outline.calls.extend(hints.own.calls.iter().cloned());
        has_calls |= hints.has_calls;
    }
    outline.has_sign = outline.has_sign || has_calls && Installed::load(directory, files).has_groups(files);
    if !outline.calls.is_empty() {
        let boundary = files.boundary(directory);
        let is_readable = |call: &PathBuf| files.is_inside(call, &boundary);
        let is_lost = |call: &PathBuf| !is_readable(call) || files.tracked(call).is_empty();
        outline.has_sign |= outline.calls.iter().any(|call| may_hold_groups(call, directory, files) && is_lost(call));
        outline.calls.retain(is_readable);
        // Links that lead back up would give one module ever longer names.
        if files.real(directory) != directory {
            outline.calls.iter_mut().for_each(|call| *call = files.real(call));
        }
    }
    outline
}

/// Whether the text has a block of a group, or calls a remote module that makes some.
pub fn defines_groups(text: &str) -> bool {
    let is_remote_maker =
        |source: &str| !source.starts_with('.') && (eks_module::is_source(source) || seems_to_make_groups(source, &[]));
    GROUP_MAKERS.iter().any(|kind| memmem::find(text.as_bytes(), format!("resource \"{kind}\"").as_bytes()).is_some())
        || module_sources(text).any(is_remote_maker)
}

/// Whether a `source` in the text of a file in `directory` names a module with groups. The text need not parse.
pub fn calls_groups(text: &str, directory: &Path, files: &Files) -> bool {
    let has_groups = |module: PathBuf| {
        files.is_inside(&module, &files.boundary(directory)) && !modules(files, &[&module]).0.is_empty()
    };
    defines_groups(text) || module_sources(text).filter_map(|source| local_directory(directory, source)).any(has_groups)
}

fn has_backend(text: &str) -> bool {
    let starts_line = |at: usize| text[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '{']);
    let signs = ["backend \"", "cloud {", "\"backend\":"];
    signs.iter().any(|sign| text.match_indices(sign).any(|(at, _)| starts_line(at)))
}

fn module_sources(text: &str) -> impl Iterator<Item = &str> {
    const KEY: &str = "source";
    memmem::find_iter(text.as_bytes(), KEY).filter_map(|at| {
        let rest = text[at + KEY.len()..].trim_start_matches(['"', ' ', '\t']).strip_prefix(['=', ':'])?;
        let source = rest.trim_start().strip_prefix('"')?.split(['"', '\r', '\n']).next()?;
        let is_comment =
            || text[..at].rsplit(['\n', '\r']).next().is_some_and(|line| line.trim_start().starts_with(['#', '/']));
        (!is_comment()).then_some(source)
    })
}

/// Whether a module that is neither read nor modelled seems to make node groups.
pub fn seems_to_make_groups(source: &str, inputs: &[&str]) -> bool {
    let has_any = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_named_eks = source.split(['/', '?', '.']).any(|part| part == "eks" || part.ends_with("-eks"));
    let defines_groups =
        |input: &&str| has_any(input, WRAPPER_INPUTS) && !input.split('_').any(|word| BYSTANDER_WORDS.contains(&word));
    if has_any(source, CACHE_SOURCES) {
        return false;
    }
    !has_any(source, BYSTANDER_SOURCES)
        && (has_any(source, WRAPPER_SOURCES) || is_named_eks && !source.contains("//modules/"))
        || makes_gke_or_aks_pools(source)
        || inputs.iter().any(defines_groups)
}

/// Whether the name of a remote module, or of its submodule, says that it makes a cluster or a pool of GKE or AKS.
fn makes_gke_or_aks_pools(source: &str) -> bool {
    let remote::Address { package, directory, .. } = remote::Address::parse(source);
    let names_service = |text: &str| {
        text.split(['/', '-', '_']).any(|word| ["gke", "aks", "containerservice"].contains(&word))
            || ["kubernetes-engine", "kubernetes-cluster/azurerm"].iter().any(|name| text.contains(name))
    };
    // The last word of the module's own name, apart from a registry's provider and a variant.
    let name = if directory.is_empty() { &package } else { directory };
    let is_filler =
        |word: &&str| ["google", "azurerm", "azure", "standard", "update", "variant", "production"].contains(word);
    let last = name.rsplit(['/', '-', '_']).find(|word| !is_filler(word)).unwrap_or_default();
    let makers = ["gke", "aks", "engine", "cluster", "managedcluster", "pool", "pools", "nodepool", "agentpool"];
    (names_service(&package) || names_service(directory)) && makers.contains(&last) && !name.contains("autopilot")
}

/// Whether the local module in `directory`, which cannot be read, may make node groups.
pub fn may_hold_groups(directory: &Path, caller: &Path, files: &Files) -> bool {
    let name = directory.file_name().unwrap_or_default().to_string_lossy();
    let is_telling = |word: &str| ["eks", "node", "nodes", "nodegroup", "nodegroups", "workers"].contains(&word);
    // With no repository, only the place from which iglint is run hides the module.
    name.split(['-', '_']).any(is_telling)
        || (files.repository(caller).is_none() && !directory.starts_with(files.boundary(caller)))
}

/// The directory that a `source` in the module in `caller` names. `None` unless it is local.
pub fn local_directory(caller: &Path, source: &str) -> Option<PathBuf> {
    let is_local = matches!(source.split(['/', '\\']).next(), Some("." | ".."));
    is_local.then(|| paths::normalise(&caller.join(source.replace('\\', "/"))))
}

//! Finds the root modules that concern node groups, from the text alone, so that the others are never parsed.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::files::{self, Files};
use crate::source::paths;

/// A module that holds none of these, and calls no local module that does, has no node groups and no cluster.
const SIGNS: &[&str] = &[
    "\"aws_eks_node_group\"",
    "\"aws_autoscaling_group\"",
    "resource aws_eks_node_group",
    "resource aws_autoscaling_group",
    "resource \"aws_eks_cluster\"",
    "resource aws_eks_cluster",
    "\"aws_eks_cluster\":",
    "spotinst_elastigroup_aws",
    "terraform-aws-modules/eks/",
    "terraform-aws-eks",
    "eks-node-group/",
    "node_groups",
    "worker_groups",
];

/// Words in a remote module's source or inputs that suggest that it makes node groups.
const WRAPPER_SOURCES: &[&str] = &["node-group", "node_group", "nodegroup", "eks-cluster", "eks-workers"];
const WRAPPER_INPUTS: &[&str] = &["node_group", "worker_group", "nodegroup"];

/// Words of modules and inputs that only refer to groups which are made elsewhere.
const BYSTANDER_SOURCES: &[&str] = &["terraform-aws-modules", "autoscaler", "irsa", "iam-role"];
const BYSTANDER_WORDS: &[&str] = &["is", "arn", "arns", "role", "roles", "id", "ids", "names"];

#[derive(Default)]
struct Outline {
    has_sign: bool,
    /// The directories of the local modules that it calls.
    calls: Vec<PathBuf>,
}

/// The directories asked for that hold node groups, split into root modules and those that another calls.
pub fn modules(files: &Files) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let mut outlines: HashMap<PathBuf, Outline> = HashMap::new();
    let mut waiting: Vec<PathBuf> = files.directories().map(Path::to_owned).collect();
    while let Some(directory) = waiting.pop() {
        if let Entry::Vacant(slot) = outlines.entry(directory) {
            let found = outline(slot.key(), files);
            waiting.extend(found.calls.iter().cloned());
            slot.insert(found);
        }
    }
    let below = |directory: &Path| reachable(directory, &outlines);
    let has_sign = |directory: &Path| outlines.get(directory).is_some_and(|outline| outline.has_sign);
    let (mut relevant, mut called) = (BTreeSet::new(), BTreeSet::new());
    for directory in files.directories() {
        let children = below(directory);
        if has_sign(directory) || children.iter().any(|child| has_sign(child)) {
            relevant.insert(directory.to_owned());
            // Modules that call each other in a ring are all taken as roots.
            called.extend(children.into_iter().filter(|child| !below(child).contains(directory)).map(Path::to_owned));
        }
    }
    (&relevant - &called, called)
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
    let mut outline = Outline::default();
    let configuration = files.tracked(directory).into_iter().filter(|path| files::is_configuration(path));
    for file in configuration.filter_map(|path| files.read(&path)) {
        let text = &files.sources[file].text;
        outline.has_sign |= SIGNS.iter().any(|sign| text.contains(sign));
        outline.calls.extend(local_sources(text).map(|source| paths::normalise(&directory.join(source))));
    }
    if !outline.calls.is_empty() {
        let boundary = files.boundary(directory);
        outline.calls.retain(|call| files.is_inside(call, &boundary));
        // Links that lead back up would give one module ever longer names.
        if files.real(directory) != directory {
            outline.calls.iter_mut().for_each(|call| *call = files.real(call));
        }
    }
    outline
}

fn local_sources(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("source").filter_map(|(at, word)| {
        let rest = text[at + word.len()..].trim_start_matches(['"', ' ', '\t']).strip_prefix(['=', ':'])?;
        let source = rest.trim_start().strip_prefix('"')?.split('"').next()?;
        let is_comment =
            || text[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with(['#', '/']));
        (is_local_source(source) && !is_comment()).then_some(source)
    })
}

/// Whether a module that is neither read nor modelled seems to make node groups.
pub fn seems_to_make_groups<'a>(source: &str, mut inputs: impl Iterator<Item = &'a str>) -> bool {
    let has_any = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_named_eks = source.split(['/', '?', '.']).any(|part| part == "eks" || part.ends_with("-eks"));
    let defines_groups =
        |input: &str| has_any(input, WRAPPER_INPUTS) && !input.split('_').any(|word| BYSTANDER_WORDS.contains(&word));
    !has_any(source, BYSTANDER_SOURCES)
        && (has_any(source, WRAPPER_SOURCES) || is_named_eks && !source.contains("//modules/"))
        || inputs.any(defines_groups)
}

pub fn is_local_source(source: &str) -> bool {
    source.starts_with("./") || source.starts_with("../") || source == "." || source == ".."
}

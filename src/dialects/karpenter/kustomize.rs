//! Objects that Kustomize completes: patches, and the bases that wait for them.

use std::path::Path;

use super::manifest::{Kind, Manifest, Object};
use crate::source::{HOLE, Snapshot, Sources, paths};
use crate::syntax::{Entry, Field, Node, Value, yaml};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// How many directories may hold the kustomization that names a file: its own, and those above.
const LEVELS: usize = 3;

/// Where a kustomization names the file, what its incomplete objects lack becomes unknown.
pub fn open_fragments(manifest: &mut Manifest, snapshot: &Snapshot, sources: &Sources) {
    if !manifest.objects.iter().any(is_incomplete) {
        return;
    }
    let Some(section) = section_naming(&sources[manifest.file].path, snapshot, sources) else { return };
    for object in manifest.content.objects.iter_mut().filter(|object| is_incomplete(object)) {
        object.is_patch = section.starts_with("patches");
        object.root = opened(&object.root);
    }
}

fn is_incomplete(object: &Object) -> bool {
    let lacks = |path: &&str| object.spec().get(path).is_absent();
    match object.kind {
        Some(Kind::Pool) => ["nodeClassRef.group", "nodeClassRef.name", "requirements"]
            .iter()
            .any(|path| object.spec().get("template.spec").get(path).is_absent()),
        Some(Kind::Class) => {
            ["amiSelectorTerms", "subnetSelectorTerms", "securityGroupSelectorTerms"].iter().any(lacks)
                || ["role", "instanceProfile"].iter().all(lacks)
        }
        None => false,
    }
}

/// The top-level key, such as `resources`, under which a kustomization names `path`.
fn section_naming(path: &Path, snapshot: &Snapshot, sources: &Sources) -> Option<String> {
    let directories = snapshot.ancestors(path.parent()?).take(LEVELS);
    let files = directories.filter_map(|at| FILE_NAMES.iter().find_map(|name| snapshot.context_file(&at.join(name))));
    files.map(|file| sources.add(file)).find_map(|file| {
        let source = &sources[file];
        let stream = yaml::parse(file, &source.text, 0..source.text.len());
        let names_it = |item: Field| {
            let named = item.str().or(item.child("path").str());
            named.is_some_and(|named| paths::normalise(&source.directory().join(named)) == path)
        };
        let mut sections = Field::new(&stream.documents.first()?.root).entries();
        sections.find(|section| section.items().any(names_it)).map(|section| section.key().to_owned())
    })
}

/// Lets each map hold more keys than it shows. Lists are replaced whole, so they stay as they are.
fn opened(node: &Node) -> Node {
    let Value::Map(entries) = &node.value else { return node.clone() };
    let rest = Entry::new(HOLE.to_string().into(), node.span, Node::new(Value::Unknown, node.span));
    let entries = entries.iter().map(|entry| entry.with_value(opened(&entry.value)));
    Node { value: Value::Map(entries.chain([rest]).collect()), ..node.clone() }
}

//! What `kustomize build` does, for the objects that bear on nodes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::budget::Budget;
use super::files::{Files, GENERATOR_KEYS, Target};
use super::json_patch::Hit;
use super::object::Object;
use super::{BUILD_FAILS, metadata, tree};
use crate::finding::Finding;
use crate::source::{FileId, Span, Unchecked};
use crate::syntax::{Field, Node, Value};
use crate::text::{code, may_be_template};

pub const ADVICE: &str = "to check the result, run `kustomize build DIRECTORY | iglint check -`";
/// The values that keeping a finding or a gap counts for.
const REMARK_SIZE: usize = 20;

/// The objects of a kustomization so far, and the `configurations` that came with them.
#[derive(Default)]
pub struct Layer {
    pub objects: Vec<Object>,
    pub configurations: Vec<Node>,
    /// It may have other objects too.
    pub is_open: bool,
    /// Where the name of each of Karpenter's objects is, by its identity. Empty if they may have changed.
    identities: HashMap<String, Span>,
}

/// All that a build gives besides its objects.
#[derive(Default)]
pub struct Record {
    pub reads: BTreeSet<PathBuf>,
    /// The files that define pools or classes.
    pub resources: BTreeSet<PathBuf>,
    /// The files that are not to be checked as they stand.
    pub consumed: BTreeSet<PathBuf>,
    /// The broken files, which are checked as they stand even if the base could use them.
    pub broken: BTreeSet<PathBuf>,
    pub comments: Vec<Span>,
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
    /// The targets that selected an object.
    pub used_targets: HashSet<Span>,
    /// With the title of the patched object.
    pub hits: Vec<(String, Hit)>,
}

pub struct Builder<'a> {
    pub files: &'a Files<'a>,
    pub budget: &'a Budget,
    pub record: Record,
    /// Something that is not evaluated may have changed the objects so far.
    pub has_unseen_changes: bool,
    /// Whether objects of other kinds are needed, as sources of replacements.
    reads_everything: bool,
    /// The kustomizations being built, outermost first.
    stack: Vec<FileId>,
}

impl<'a> Builder<'a> {
    pub fn new(files: &'a Files<'a>, budget: &'a Budget, reads_everything: bool) -> Self {
        Self {
            files,
            budget,
            record: Record::default(),
            has_unseen_changes: false,
            reads_everything,
            stack: Vec::new(),
        }
    }

    pub fn path(&self, file: FileId) -> PathBuf {
        self.files.sources[file].path.clone()
    }

    pub fn fail(&mut self, finding: Finding) {
        let finding = finding.note("`kustomize build` stops here, so nothing in this environment is applied");
        self.report(finding.of_rule(&BUILD_FAILS));
    }

    pub fn report(&mut self, finding: Finding) {
        self.record.findings.extend(self.budget.add_values(REMARK_SIZE).then_some(finding));
    }

    /// Names what is not evaluated, unless it lies in a kustomization that has nothing to do with nodes.
    pub fn gap(&mut self, file: FileId, cause: &str) {
        let matters = |&file: &FileId| self.may_be_component(file) || self.files.reach(file).bears;
        if (self.stack.len() < 2 || self.stack.last().is_some_and(matters)) && self.budget.add_values(REMARK_SIZE) {
            self.record.unchecked.push(Unchecked { path: self.path(file), reason: format!("{cause}; {ADVICE}") });
        }
    }

    fn may_be_component(&self, file: FileId) -> bool {
        self.files.root(file).is_none_or(|root| Field::new(&root).child("kind").str() == Some("Component"))
    }

    /// The file that `name` gives, which the environment then depends on.
    pub fn open(&mut self, directory: &Path, name: Field) -> Option<FileId> {
        let file = self.files.named(directory, name.text()?);
        match file {
            Some(file) => drop(self.record.reads.insert(self.path(file))),
            None => self.gap(name.span().file, &format!("{} cannot be read in this repository", code(name.text()?))),
        }
        file
    }

    /// `None` when the file is broken, or the budget is spent.
    pub fn documents(&mut self, file: FileId) -> Option<Vec<Node>> {
        let stream = self.files.parse(file);
        if let Some(error) = &stream.error {
            self.gap(file, &format!("kustomize's input cannot be parsed: {}", error.message));
            // A broken resource is reported by the dialect that reads it.
            let is_kustomization = self.stack.last() == Some(&file);
            if is_kustomization && !error.is_limit && !may_be_template(&self.files.sources[file].text) {
                let message = format!("this kustomization is not valid YAML: {}", error.message);
                self.fail(Finding::error(error.span, message).help(error.remedy(self.files.sources)));
            }
            return None;
        }
        if !self.budget.add_values(stream.documents.len() + stream.comments.len())
            || !stream.documents.iter().all(|document| self.budget.step_through(&document.root))
        {
            return None;
        }
        self.record.comments.extend(&stream.comments);
        let roots = stream.documents.iter().map(|document| document.root.clone());
        Some(roots.filter(|root| !matches!(root.value, Value::Null)).collect())
    }

    /// Adds a kustomization's own objects to `layer`, and transforms them all.
    pub fn kustomization(&mut self, file: FileId, layer: &mut Layer) {
        let source = &self.files.sources[file];
        self.record.reads.insert(source.path.clone());
        self.record.consumed.insert(source.path.clone());
        self.stack.push(file);
        match self.documents(file).as_deref() {
            Some([root, ..]) => {
                let (field, directory) = (Field::new(root), source.directory());
                for name in ["resources", "bases"].iter().flat_map(|key| field.child(key).items()) {
                    self.include(directory, name, false, layer);
                }
                self.transform(field, directory, layer);
            }
            _ => layer.is_open = true,
        }
        self.stack.pop();
    }

    /// Everything after `resources`, in kustomize's order. Argo CD and Flux add to a build with the same keys.
    pub fn transform(&mut self, field: Field, directory: &Path, layer: &mut Layer) {
        for name in field.child("configurations").items() {
            let documents = self.open(directory, name).and_then(|file| self.documents(file));
            layer.configurations.extend(documents.into_iter().flatten());
        }
        if self.reads_everything {
            self.generate(field, directory, layer);
        }
        for key in GENERATOR_KEYS.iter().chain(&["transformers", "vars", "openapi", "crds"]) {
            if !field.child(key).is_blank() {
                layer.is_open |= GENERATOR_KEYS.contains(key);
                self.gap(field.span().file, &format!("iglint does not evaluate kustomize's `{key}`"));
            }
        }
        field.child("components").items().for_each(|name| self.include(directory, name, true, layer));
        for key in ["patchesStrategicMerge", "patches"] {
            field.child(key).items().for_each(|patch| self.patch(patch, directory, layer));
        }
        metadata::apply(field, layer, self.budget);
        field.child("patchesJson6902").items().for_each(|patch| self.patch(patch, directory, layer));
        field.child("replacements").items().for_each(|replacement| self.replace(replacement, directory, layer));
        self.has_unseen_changes |= ["transformers", "vars"].iter().any(|key| !field.child(key).is_blank());
        layer.identities.clear();
    }

    fn include(&mut self, directory: &Path, name: Field, is_component: bool, layer: &mut Layer) {
        let Some(written) = name.text().filter(|_| self.budget.include(self.stack.len())) else { return };
        match self.files.target(directory, written) {
            Target::Kustomization(file) if self.stack.contains(&file) => {
                layer.is_open = true;
                let message = format!("{} leads back to this kustomization, so it includes itself", code(written));
                self.fail(Finding::error(name.span(), message).help("remove this entry, or the one that leads here"));
            }
            Target::Kustomization(file) if is_component => self.kustomization(file, layer),
            target => {
                if let Target::Unknown(cause) = target {
                    self.has_unseen_changes |= is_component;
                    self.gap(name.span().file, &format!("{} {cause}", code(written)));
                }
                self.add(target, name.span(), layer);
            }
        }
    }

    /// Adds what an entry at `span` names, built on its own.
    pub fn add(&mut self, target: Target, span: Span, layer: &mut Layer) {
        let mut inner = Layer::default();
        match target {
            Target::File(file) => self.resource(file, &mut inner),
            Target::Kustomization(file) => {
                let reach = self.files.reach(file);
                // A broken one is opened so that it is named, and one with `configurations` so that they apply.
                let must_open = self.files.root(file).is_none_or(|root| root.entry("configurations").is_some());
                if reach.bears || self.reads_everything || must_open {
                    self.kustomization(file, &mut inner);
                }
                inner.is_open |= reach.is_open;
            }
            Target::Unknown(_) => inner.is_open = true,
        }
        layer.is_open |= inner.is_open;
        layer.configurations.append(&mut inner.configurations);
        if layer.identities.is_empty() && inner.objects.iter().any(Object::is_karpenter) {
            self.budget.step(layer.objects.len());
            let own = layer.objects.iter().filter(|object| object.is_karpenter());
            layer.identities.extend(own.map(|object| (object.identity(), object.name_span())));
        }
        for object in inner.objects {
            let identity = object.is_karpenter().then(|| object.identity());
            let Some(&first) = identity.as_ref().and_then(|identity| layer.identities.get(identity)) else {
                layer.identities.extend(identity.map(|identity| (identity, object.name_span())));
                layer.objects.push(object);
                continue;
            };
            let finding = Finding::error(span, format!("this includes {} a second time", code(&object.title())));
            let finding = finding.related(first, "already included");
            self.fail(finding.help("include it once, and list any changes to it under `patches`"));
        }
    }

    fn resource(&mut self, file: FileId, layer: &mut Layer) {
        let sources = self.files.sources;
        let has_objects = self.files.marks(file).holds_objects;
        if !has_objects && !self.reads_everything {
            return;
        }
        self.record.reads.insert(self.path(file));
        // Karpenter's own rules say what is wrong with a broken file, which is left to them.
        let stream = self.files.parse(file);
        let has_duplicates = stream.documents.iter().any(|document| !document.duplicates.is_empty());
        if stream.error.is_some() || has_objects && (has_duplicates || stream.refusal.is_some()) {
            layer.is_open = true;
            if has_objects {
                self.record.broken.insert(self.path(file));
                self.gap(file, "kustomize cannot read this file as YAML");
            }
            return;
        }
        for root in self.documents(file).unwrap_or_default() {
            let field = Field::new(&root);
            let is_list = field.child("kind").str().is_some_and(|kind| kind.ends_with("List"));
            let list = field.child("items").node().filter(|_| is_list);
            let members = list.map_or(std::slice::from_ref(&root), Node::items);
            // These are by far the largest, and nothing is copied from them.
            let wanted =
                members.iter().filter(|it| Field::new(it).child("kind").str() != Some("CustomResourceDefinition"));
            let affordable = wanted.take_while(|root| self.budget.add_object(root));
            layer.objects.extend(affordable.map(|root| Object::new(tree::with_words_as_strings(root, sources))));
        }
        if has_objects {
            self.record.resources.insert(self.path(file));
            self.record.consumed.insert(self.path(file));
        }
    }
}

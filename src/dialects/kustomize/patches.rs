//! Finds each patch's objects, and applies it.

use std::path::Path;

use super::budget::Budget;
use super::build::{Builder, Layer};
use super::object::{KINDS, Object};
use super::selector::Selector;
use super::{PATCH_UNUSED, json_patch, merge, tree};
use crate::finding::Finding;
use crate::syntax::{Field, Node};
use crate::text::{self, code};

impl Builder<'_> {
    /// `entry` is an item of `patches`, or of one of the two older keys.
    pub fn patch(&mut self, entry: Field, directory: &Path, layer: &mut Layer) {
        let is_inline = entry.str().is_some_and(|text| text.contains(['\n', '{']));
        let inline = if is_inline { entry } else { entry.child("patch") };
        let file = match inline.node() {
            Some(node) => Some(self.files.inline(node)),
            None => self.open(directory, if entry.str().is_some() { entry } else { entry.child("path") }),
        };
        if self.budget.is_spent() {
            // It is still no object of its own.
            return self.record.consumed.extend(file.map(|file| self.files.sources[file].path.clone()));
        }
        let Some((file, documents)) = file.and_then(|file| Some((file, self.documents(file)?))) else { return };
        let target = entry.child("target");
        let mut is_applied = true;
        for patch in &documents {
            let Some(chosen) = choose(target, patch, &layer.objects, self.budget) else {
                return self.gap(entry.span().file, "a patch's `target` has a pattern that iglint cannot read");
            };
            if chosen.is_empty() {
                is_applied &= self.report_unmatched(target, patch, layer);
            } else {
                self.record.used_targets.insert(self.files.sources.origin(target.span()));
            }
            let patch =
                if tree::is_list(patch) { patch } else { &tree::with_words_as_strings(patch, self.files.sources) };
            for &at in chosen.iter().rev() {
                if !self.budget.step_through(patch) {
                    break;
                } else if tree::is_list(patch) {
                    self.operate(&mut layer.objects[at], patch);
                } else if merge::deletes(patch) {
                    self.budget.step(layer.objects.len() - at);
                    layer.objects.remove(at);
                } else {
                    layer.objects[at].edit(|root| merge::into_object(root, patch, entry.child("options"), self.budget));
                }
            }
        }
        if is_applied {
            self.record.consumed.insert(self.path(file));
        } else if self.files.marks(file).names_a_kind || inline.is_absent() {
            self.gap(file, "the object that this patch changes is not among those that iglint can read");
        }
    }

    fn operate(&mut self, object: &mut Object, operations: &Node) {
        for operation in operations.items() {
            if !self.budget.step_through(&object.root) {
                return;
            }
            let (title, hit) = (object.title(), json_patch::hit(&object.root, operation));
            let hit =
                hit.filter(|hit| hit.list.iter().all(|name| self.budget.add_text(name.as_deref().unwrap_or_default())));
            self.record.hits.extend(hit.map(|hit| (title.clone(), hit)));
            let Err(cause) = object.edit(|root| json_patch::apply(root, operation, self.budget)) else { continue };
            if object.is_karpenter() && self.has_unseen_changes {
                self.gap(
                    operation.span.file,
                    "this patch may need a field that comes from a step that iglint does not evaluate",
                );
            } else if object.is_karpenter() {
                let message = format!("this operation fails on {}: {cause}", code(&title));
                let finding = Finding::error(Field::new(operation).child("path").span(), message);
                let finding = finding.related(object.name_span(), "the object");
                self.fail(finding.help("correct the path; a missing parent needs an `add` operation of its own first"));
            }
            return;
        }
    }

    /// Says whether the patch is accounted for, which it is not if its object may be out of sight.
    fn report_unmatched(&mut self, target: Field, patch: &Node, layer: &Layer) -> bool {
        let own = Field::new(patch);
        let (kind, name) = match target.is_set() {
            true => (target.child("kind"), target.child("name")),
            false => (own.child("kind"), own.get("metadata.name")),
        };
        // A patch without a `target` may be Karpenter's whatever its `kind` says.
        let names_its_object = !target.is_set() && Object::new(patch.clone()).is_karpenter();
        let Some(kind) = kind.str().filter(|kind| KINDS.contains(kind) || names_its_object) else { return true };
        if layer.is_open || !layer.objects.iter().any(Object::is_karpenter) {
            return false;
        }
        let names: Vec<&str> = layer.objects.iter().filter(|it| it.kind() == kind).map(Object::name).collect();
        let help = match name.text() {
            _ if names.is_empty() && !KINDS.contains(&kind) => text::suggest(kind, &KINDS),
            _ if names.is_empty() => format!("add the {kind} to `resources`, or remove the patch"),
            Some(name) if !names.contains(&name) => text::suggest(name, &names),
            _ => "compare the patch's group, version and selectors with the object's".to_owned(),
        };
        self.budget.add_text(&help);
        let message = format!("this patch matches no {kind}");
        if target.is_set() {
            let finding = Finding::warning(target.span(), message).help(help);
            let finding = finding.note("kustomize skips it silently, so its change is never applied");
            self.report(finding.of_rule(&PATCH_UNUSED));
        } else if names_its_object {
            self.fail(Finding::error(name.span(), message).help(help));
        }
        true
    }
}

/// The positions of the objects that a patch applies to.
fn choose(target: Field, patch: &Node, objects: &[Object], budget: &Budget) -> Option<Vec<usize>> {
    let (selector, own) =
        (budget.step(objects.len()).then(|| Selector::new(target, budget))??, Object::new(patch.clone()));
    let is_chosen = |object: &Object| match target.is_set() {
        true => selector.selects(object),
        false => {
            ["apiVersion", "kind"].iter().all(|key| own.text(key) == object.text(key))
                && budget.step(object.former_names.len())
                && object.names().any(|name| name == own.name())
        }
    };
    Some((0..objects.len()).filter(|&at| is_chosen(&objects[at])).collect())
}

//! Names, namespaces, labels and annotations, and the references that follow a new name.

use std::collections::HashMap;

use super::budget::Budget;
use super::build::Layer;
use super::object::Object;
use super::tree;
use crate::source::Span;
use crate::syntax::{Field, Node};

pub fn apply(field: Field, layer: &mut Layer, budget: &Budget) {
    let Layer { objects, configurations, .. } = layer;
    let configured = |key: &'static str| configurations.iter().flat_map(move |it| Field::new(it).child(key).items());
    let steps = (1 + configurations.len()) * (1 + field.child("labels").items().count());
    for object in objects.iter_mut().take_while(|_| budget.step(steps)) {
        if let Some(namespace) = field.child("namespace").node() {
            tree::visit(&mut object.root, &["metadata"], None, budget, &mut |metadata| {
                tree::set(metadata, "namespace", namespace.span, namespace.clone(), budget);
            });
        }
        for key in ["namePrefix", "nameSuffix"] {
            let Some(affix) = field.child(key).text() else { continue };
            let mut extend = |name: &mut Node| {
                let Some(old) = name.as_str() else { return };
                let parts = if key == "namePrefix" { [affix, old] } else { [old, affix] };
                *name = tree::string(&parts.concat(), name.span);
                budget.add(name);
            };
            budget.add_text(affix);
            object.affixes.push(affix.to_owned());
            object.edit(|root| tree::visit(root, &["metadata", "name"], None, budget, &mut extend));
            let others = configured(key).filter(|spec| spec.child("path").str() != Some("metadata/name"));
            others.for_each(|spec| visit_spec(object, spec, None, budget, &mut extend));
        }
        for labels in field.child("labels").items() {
            let is_on = |key| labels.child(key).bool() == Some(true);
            let selectors = configured("commonLabels").filter(|_| is_on("includeSelectors"));
            let templates =
                configured("templateLabels").filter(|_| is_on("includeTemplates") && !is_on("includeSelectors"));
            stamp(
                object,
                labels.child("pairs"),
                "labels",
                &mut labels.child("fields").items().chain(selectors).chain(templates),
                budget,
            );
        }
        stamp(object, field.child("commonLabels"), "labels", &mut configured("commonLabels"), budget);
        stamp(object, field.child("commonAnnotations"), "annotations", &mut configured("commonAnnotations"), budget);
        // Flux's spelling.
        for key in ["labels", "annotations"] {
            stamp(object, field.child("commonMetadata").child(key), key, &mut std::iter::empty(), budget);
        }
    }
}

/// Puts `pairs` under `metadata.KEY`, and wherever the field specs say.
fn stamp(object: &mut Object, pairs: Field, key: &str, specs: &mut dyn Iterator<Item = Field>, budget: &Budget) {
    let Some(entries) = pairs.node().map(Node::entries).filter(|entries| !entries.is_empty()) else { return };
    let mut add = |map: &mut Node| {
        entries.iter().for_each(|pair| tree::set(map, &pair.key, pair.key_span, pair.value.clone(), budget));
    };
    tree::visit(&mut object.root, &["metadata", key], Some(pairs.span()), budget, &mut add);
    for spec in specs {
        visit_spec(
            object,
            spec,
            spec.child("create").bool().unwrap_or(false).then_some(pairs.span()),
            budget,
            &mut add,
        );
    }
}

fn visit_spec(
    object: &mut Object,
    spec: Field,
    create: Option<Span>,
    budget: &Budget,
    action: &mut dyn FnMut(&mut Node),
) {
    let is_affordable = spec.node().is_some_and(|spec| budget.step_through(spec));
    let Some(path) = spec.child("path").text().filter(|_| is_affordable && object.is_of(spec)) else { return };
    let steps: Vec<String> = path.replace("\\/", "\0").split('/').map(|step| step.replace('\0', "/")).collect();
    let steps: Vec<&str> = steps.iter().map(String::as_str).filter(|step| !step.is_empty()).collect();
    if steps.len() <= tree::MAX_PATH {
        tree::visit(&mut object.root, &steps, create, budget, action);
    }
}

/// Kustomize knows no reference between Karpenter's kinds, unless a `nameReference` gives it one.
pub fn follow_references(layer: &mut Layer, budget: &Budget) {
    for reference in layer.configurations.iter().flat_map(|it| Field::new(it).child("nameReference").items()) {
        if !budget.step(layer.objects.len()) {
            return;
        }
        // By each former name: the name now, and the affixes that led to it.
        let mut renamed: HashMap<String, Vec<(String, Vec<String>)>> = HashMap::new();
        for object in layer.objects.iter().filter(|object| object.is_of(reference)) {
            for old in object.former_names.iter().take_while(|old| budget.step(old.len() + object.affixes.len())) {
                renamed.entry(old.clone()).or_default().push((object.name().to_owned(), object.affixes.clone()));
            }
        }
        for object in layer.objects.iter_mut().take_while(|_| !budget.is_spent()) {
            let affixes = object.affixes.clone();
            let mut follow = |node: &mut Node| {
                let name = if tree::is_map(node) { tree::child_mut(node, "name") } else { Some(node) };
                let Some(name) = name else { return };
                let Some(namesakes) = name.as_str().and_then(|old| renamed.get(old)) else { return };
                let nearest = namesakes.iter().min_by_key(|(_, own)| *own != affixes);
                if let Some((new, _)) = nearest.filter(|(new, _)| budget.step(namesakes.len()) && budget.add_text(new))
                {
                    *name = tree::string(new, name.span);
                }
            };
            reference.child("fieldSpecs").items().for_each(|spec| visit_spec(object, spec, None, budget, &mut follow));
        }
    }
}

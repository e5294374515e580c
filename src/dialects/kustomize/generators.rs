//! The ConfigMaps of `configMapGenerator`, which replacements copy from.

use std::path::Path;

use super::budget::Budget;
use super::build::{Builder, Layer};
use super::object::Object;
use super::tree;
use crate::source::Span;
use crate::syntax::{Field, Node};

impl Builder<'_> {
    pub fn generate(&mut self, field: Field, directory: &Path, layer: &mut Layer) {
        let budget = self.budget;
        for generator in field.child("configMapGenerator").items() {
            if !budget.step(layer.objects.len()) {
                return;
            }
            let Some(name) = generator.child("name").node() else { continue };
            let behavior = generator.child("behavior").str().unwrap_or("create");
            let is_it = |it: &Object| it.kind() == "ConfigMap" && it.names().any(|own| Some(own) == name.as_str());
            let known = layer.objects.iter().position(is_it).filter(|_| behavior != "create");
            let mut object = known.map_or_else(|| config_map(generator, name, budget), |at| layer.objects.remove(at));
            let old = tree::remove(&mut object.root, "data").filter(|_| behavior == "merge");
            let mut data = old.unwrap_or_else(|| tree::empty_map(name.span));
            self.fill(&mut data, generator, directory);
            tree::set(&mut object.root, "data", name.span, data, budget);
            layer.objects.push(object);
        }
    }

    fn fill(&mut self, data: &mut Node, generator: Field, directory: &Path) {
        let (sources, budget) = (self.files.sources, self.budget);
        for name in generator.child("envs").items().chain([generator.child("env")]) {
            let Some(file) = self.open(directory, name) else { continue };
            let text = &sources[file].text;
            if !budget.add_text(text) {
                return;
            }
            for (line, span) in tree::lines(text, Span::new(file, 0..text.len()), sources) {
                let pair = line.trim_start().split_once('=').filter(|(key, _)| !key.starts_with('#'));
                let Some((key, value)) = pair else { continue };
                let value_span = Span { start: span.end - value.len() as u32, ..span };
                tree::set(data, key, span, tree::string(value.trim_end_matches('\r'), value_span), budget);
            }
        }
        for literal in generator.child("literals").items() {
            let Some((key, value)) = literal.str().and_then(|text| text.split_once('=')) else { continue };
            let unquoted = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
            tree::set(data, key, literal.span(), tree::string(unquoted.unwrap_or(value), literal.span()), budget);
        }
        for entry in generator.child("files").items().filter_map(Field::text).take_while(|_| !budget.is_spent()) {
            let (key, name) = entry.split_once('=').unwrap_or((entry.rsplit('/').next().unwrap_or(entry), entry));
            let Some(file) = self.files.named(directory, name) else { continue };
            self.record.reads.insert(self.path(file));
            let span = Span::new(file, 0..sources[file].text.len());
            tree::set(data, key, span, tree::string(&sources[file].text, span), budget);
        }
    }
}

fn config_map(generator: Field, name: &Node, budget: &Budget) -> Object {
    let span = name.span;
    let mut metadata = generator.child("options").node().cloned().unwrap_or_else(|| tree::empty_map(span));
    tree::set(&mut metadata, "name", span, name.clone(), budget);
    if let Some(namespace) = generator.child("namespace").node() {
        tree::set(&mut metadata, "namespace", span, namespace.clone(), budget);
    }
    let mut root = tree::empty_map(span);
    tree::set(&mut root, "apiVersion", span, tree::string("v1", span), budget);
    tree::set(&mut root, "kind", span, tree::string("ConfigMap", span), budget);
    tree::set(&mut root, "metadata", span, metadata, budget);
    Object::new(root)
}

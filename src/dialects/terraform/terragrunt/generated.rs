//! The Terraform code that `generate` blocks write beside the module.

use std::collections::BTreeMap;
use std::path::Path;

use super::Unit;
use super::config::{Reader, Scope};
use crate::dialects::terraform::discovery;
use crate::dialects::terraform::files::{self, Files};
use crate::dialects::terraform::limits::terragrunt::GENERATED_BYTES;
use crate::dialects::terraform::root::{Given, Root};
use crate::dialects::terraform::value::{Symbol, Value};
use crate::syntax::hcl::{self, Block, Body};

pub fn has_groups(block: &Block, files: &Files) -> bool {
    block.body.attribute("contents").is_some_and(|code| discovery::defines_groups(files.sources.text(code.value.span)))
}

/// A heredoc's code as it is written, so that what it declares keeps its line.
fn parse_in_place(block: &Block, reader: &Reader) -> Option<Body> {
    let (files, span) = (reader.files, block.body.attribute("contents")?.value.span);
    reader.budget.spend(u64::from(span.end) / 4).ok()?;
    let (opening, rest) = files.sources.text(span).trim_end().split_once('\n').filter(|(o, _)| o.starts_with("<<"))?;
    let code = rest.rsplit_once('\n')?.0;
    hcl::parse(span.file, &format!("{}\n{code}\n", " ".repeat(span.start as usize + opening.len()))).ok()
}

impl Unit {
    /// Takes the variables, their values and the locals. Generated groups are a blind spot.
    pub(super) fn add_generated(&mut self, unit: &Scope, root: &mut Root) {
        let (files, layers) = (unit.reader.files, unit.layers());
        let blocks = layers.iter().flat_map(|layer| layer.body.blocks_of("generate").map(move |block| (layer, block)));
        let (mut by_label, mut written) = (BTreeMap::new(), 0);
        by_label.extend(blocks.map(|(layer, block)| (&block.labels, (layer, block))));
        for (layer, block) in by_label.into_values() {
            let is_disabled = layer.setting(&block.body, "disable").and_then(|value| value.as_bool()) == Some(true);
            let Some(contents) = layer.setting(&block.body, "contents").filter(|_| !is_disabled) else { continue };
            written += contents.as_str().map_or(0, str::len);
            if written > GENERATED_BYTES {
                unit.reader.budget.exceed("the text that `generate` writes");
                return;
            }
            if has_groups(block, files) || contents.as_str().is_some_and(discovery::defines_groups) {
                let reason = "iglint does not evaluate the groups that `generate` writes; give a plan with --plan";
                self.blind_spots.push(("generate", contents.clone(), reason.to_owned()));
            }
            let is_template = |one: &hcl::Attribute| files.sources.text(one.value.span).contains("${");
            let path = layer.setting(&block.body, "path");
            if path.as_ref().and_then(Value::as_str).is_some_and(|path| files::is_automatic_values(Path::new(path))) {
                let Some(body) = parse_in_place(block, unit.reader) else {
                    let reason =
                        "iglint does not read the variables that this `generate` writes; give a plan with --plan";
                    self.blind_spots.push(("generate", contents, reason.to_owned()));
                    continue;
                };
                // A file of variables beats the inputs, and the command line beats the file.
                for attribute in body.attributes {
                    let unknown =
                        Symbol::new(&format!("var.{}", attribute.name), vec![contents.clone()]).at(attribute.name_span);
                    if matches!(root.variables.get(&attribute.name), None | Some(Given::Input(_))) {
                        let name = attribute.name.clone();
                        root.variables.insert(
                            name,
                            if is_template(&attribute) { Given::Input(unknown) } else { Given::Written(attribute) },
                        );
                    }
                }
                continue;
            }
            for declared in parse_in_place(block, unit.reader).unwrap_or_default().blocks {
                match (declared.kind.as_str(), &declared.labels[..]) {
                    ("variable", [name]) if declared.body.attribute("default").is_some_and(is_template) => {
                        let unknown = Symbol::new(&format!("var.{name}"), vec![contents.clone()]).at(declared.span);
                        root.variables.entry(name.clone()).or_insert(Given::Input(unknown));
                    }
                    ("variable", _) => self.generated.push(declared.clone()),
                    ("locals", _) if !declared.body.attributes.iter().any(is_template) => {
                        self.generated.push(declared.clone());
                    }
                    _ => {}
                }
            }
        }
    }
}

//! The blocks of one module: its files merged, and override files applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;

use super::files::{self, Files};
use crate::source::FileId;
use crate::syntax::SyntaxError;
use crate::syntax::hcl::{Attribute, Block, Body};

#[derive(Default)]
pub struct Module {
    pub directory: PathBuf,
    /// The same, once links are followed.
    pub real_directory: PathBuf,
    pub files: Vec<FileId>,
    pub errors: Vec<SyntaxError>,
    /// The block of each, and its position there.
    pub locals: BTreeMap<CompactString, (Arc<Block>, usize)>,
    /// By the name that references use: `var.a`, `module.b`, `output.c`, `data.aws_ami.d`, `aws_iam_role.e`.
    pub named: BTreeMap<String, Arc<Block>>,
    /// By the name that resources use: `aws`, or `aws.ALIAS`.
    pub providers: BTreeMap<String, Arc<Block>>,
    /// `terraform`, `moved`, `removed` and `import`.
    pub unnamed: Vec<Arc<Block>>,
}

impl Module {
    pub fn load(directory: &Path, files: &Files, boundary: Option<&Path>) -> Self {
        let mut module =
            Self { directory: directory.to_owned(), real_directory: files.real(directory), ..Self::default() };
        let paths = files::configuration(files.list(directory));
        let (overrides, plain): (Vec<_>, Vec<_>) = paths.iter().partition(|path| is_override(path));
        for path in plain.into_iter().chain(overrides) {
            let Some(read) = files.read_within(path, boundary) else { continue };
            let is_override = is_override(path);
            module.files.push(read.as_ref().map_or_else(|refusal| refusal.span.file, |&file| file));
            match read.and_then(|file| files.parse(file)) {
                Ok(body) => body.blocks.iter().for_each(|block| module.add(block, is_override)),
                Err(error) => module.errors.push(error),
            }
        }
        module
    }

    pub fn local(&self, name: &str) -> Option<&Attribute> {
        self.locals.get(name).map(|(block, position)| &block.body.attributes[*position])
    }

    pub fn add(&mut self, block: &Arc<Block>, is_override: bool) {
        let name = match (block.kind.as_str(), block.labels.as_slice()) {
            ("locals", _) => {
                let locals = block.body.attributes.iter().enumerate();
                return self.locals.extend(locals.map(|(at, local)| (local.name.clone(), (block.clone(), at))));
            }
            ("terraform" | "moved" | "removed" | "import", _) => return self.unnamed.push(block.clone()),
            ("provider", [name]) => block.body.literal("alias").map_or(name.to_string(), |it| format!("{name}.{it}")),
            ("variable", [name]) => format!("var.{name}"),
            (kind @ ("module" | "output"), [name]) => format!("{kind}.{name}"),
            ("data", [kind, name]) => format!("data.{kind}.{name}"),
            ("resource", [kind, name]) => format!("{kind}.{name}"),
            _ => return,
        };
        let blocks = if block.kind == "provider" { &mut self.providers } else { &mut self.named };
        match blocks.get_mut(&name).filter(|_| is_override) {
            Some(original) => override_body(&mut Arc::make_mut(original).body, &block.body),
            None => drop(blocks.insert(name, block.clone())),
        }
    }
}

fn is_override(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// Attributes replace attributes, and blocks replace all blocks of their kind. Only `lifecycle` is merged.
fn override_body(body: &mut Body, with: &Body) {
    let kind_of =
        |block: &Block| block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind).clone();
    let mut added = with.blocks.clone();
    for lifecycle in added.iter_mut().filter(|block| block.kind == "lifecycle") {
        if let Some(mut merged) = body.blocks_of("lifecycle").next().cloned() {
            override_body(&mut Arc::make_mut(&mut merged).body, &lifecycle.body);
            *lifecycle = merged;
        }
    }
    let is_replaced = |name: &str| with.attribute(name).is_some() || added.iter().any(|block| kind_of(block) == name);
    body.attributes.retain(|attribute| !is_replaced(&attribute.name));
    body.blocks.retain(|block| !is_replaced(&kind_of(block)));
    body.attributes.extend(with.attributes.iter().cloned());
    body.blocks.extend(added);
}

//! The parts of `terraform show -json PLANFILE` that are read.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::dialects::terraform::address::without_keys;
use crate::dialects::terraform::plan::GROUP_MAKERS;
use crate::source::SourceFile;

/// A saved plan. Its text holds secrets, and so never joins the sources that reports quote.
pub struct PlanFile {
    pub path: PathBuf,
    pub(super) content: Content,
}

#[derive(Deserialize)]
pub(super) struct Content {
    format_version: String,
    planned_values: Option<IgnoredAny>,
    resource_changes: Option<Vec<Planned>>,
    #[serde(default)]
    terraform_version: String,
    #[serde(default)]
    configuration: Json,
    #[serde(default)]
    errored: bool,
    complete: Option<bool>,
}

/// One resource instance.
#[derive(Deserialize)]
pub(super) struct Planned {
    pub address: String,
    #[serde(default)]
    pub module_address: String,
    mode: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    /// Set for an old object that an interrupted replacement left behind.
    pub deposed: Option<String>,
    pub action_reason: Option<String>,
    pub change: Change,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Change {
    actions: Vec<String>,
    pub before: Json,
    pub after: Json,
    pub after_unknown: Json,
    pub before_sensitive: Json,
    pub after_sensitive: Json,
    /// Format 0.1 has none.
    pub replace_paths: Vec<Vec<Json>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Also a move, and leaving the state without being destroyed.
    Keep,
    Update,
    Create,
    Delete,
    Replace {
        deletes_first: bool,
    },
    /// From a newer Terraform.
    Other,
}

impl PlanFile {
    /// The error says what the file is instead, and never quotes it.
    pub fn parse(path: PathBuf, bytes: Vec<u8>) -> Result<Self, &'static str> {
        if bytes.starts_with(b"PK\x03\x04") {
            return Err("it is a binary plan");
        }
        let SourceFile { path, text, .. } = SourceFile::new(path, bytes);
        match serde_json::from_str::<Content>(&text) {
            Ok(content) if content.planned_values.is_none() && content.resource_changes.is_none() => {
                Err("it is a state")
            }
            Ok(content) if matches!(content.format_version.split('.').next(), Some("0" | "1")) => {
                Ok(Self { path, content })
            }
            Ok(_) => Err("its format is newer than this iglint"),
            Err(error) if error.is_eof() => Err("it is empty or cut short"),
            Err(error) if error.is_data() => Err("it is some other JSON"),
            Err(_) => Err("it is not one JSON document"),
        }
    }
}

impl Content {
    pub fn resources(&self) -> impl Iterator<Item = &Planned> {
        self.resource_changes.iter().flatten().filter(|resource| resource.mode == "managed")
    }

    /// Why the plan may lack changes.
    pub fn gap(&self) -> Option<&'static str> {
        if self.errored {
            Some("planning failed, so the plan may lack changes")
        } else {
            (self.complete == Some(false)).then_some("the plan is partial, as with -target, so it may lack changes")
        }
    }

    /// Terraform 0.14 has sensitive values, but its plans do not say which they are.
    pub fn marks_sensitive_values(&self) -> bool {
        !self.terraform_version.starts_with("0.14.")
    }

    /// The `source` of the module call at `address`, if the plan has its configuration.
    pub fn module_source(&self, address: &str) -> Option<&str> {
        let address = without_keys(address);
        let (parent, name) = address.rsplit_once("module.")?;
        self.module(parent)["module_calls"][name]["source"].as_str()
    }

    /// Whether the resource's block writes the attribute.
    pub fn configures(&self, resource: &Planned, attribute: &str) -> bool {
        let mut blocks = self.module(&resource.module_address)["resources"].as_array().into_iter().flatten();
        let block = blocks.find(|block| block["type"] == resource.kind && block["name"] == resource.name);
        block.is_some_and(|block| block["expressions"].get(attribute).is_some())
    }

    fn module(&self, address: &str) -> &Json {
        let address = without_keys(address);
        let names = address.split('.').skip(1).step_by(2);
        names.fold(&self.configuration["root_module"], |module, name| &module["module_calls"][name]["module"])
    }
}

impl Planned {
    /// Also a cluster that may hold pools.
    pub fn is_group(&self) -> bool {
        GROUP_MAKERS.contains(&self.kind.as_str())
    }

    /// The dotted paths that force its replacement, without indexes.
    pub fn forcing_paths(&self) -> Vec<String> {
        let dotted = |path: &Vec<Json>| path.iter().filter_map(Json::as_str).collect::<Vec<_>>().join(".");
        self.change.replace_paths.iter().map(dotted).collect()
    }

    pub fn step(&self) -> Step {
        let actions: Vec<&str> = self.change.actions.iter().map(String::as_str).collect();
        match actions[..] {
            ["no-op" | "forget"] => Step::Keep,
            ["update"] => Step::Update,
            ["create"] | ["create", "forget"] | ["forget", "create"] => Step::Create,
            ["delete"] => Step::Delete,
            ["delete", "create"] => Step::Replace { deletes_first: true },
            ["create", "delete"] => Step::Replace { deletes_first: false },
            _ => Step::Other,
        }
    }
}

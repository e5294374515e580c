//! What a root module takes from outside its `.tf` files: variable values, and what `terraform init` recorded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use compact_str::CompactString;

use super::files::{self, Files};
use super::value::WORKSPACE;
use crate::config::{Config, TerraformVariable};
use crate::source::FileId;
use crate::syntax::SyntaxError;
use crate::syntax::hcl::Attribute;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

pub enum Given {
    /// In a tfvars file.
    Written(Attribute),
    /// By a flag or the environment. How the text is read depends on the variable's type.
    Text(String),
}

#[derive(Default)]
pub struct Root {
    pub directory: PathBuf,
    /// `file()` and local modules stay inside this.
    pub boundary: PathBuf,
    pub variables: HashMap<CompactString, Given>,
    pub value_files: Vec<FileId>,
    pub errors: Vec<SyntaxError>,
    /// The files of values that cannot be read, such as encrypted ones, and may set any variable.
    pub opaque_values: Vec<SyntaxError>,
    /// By provider name, from the lock file.
    pub locked_providers: Vec<(String, String)>,
    /// By the names of the calls, joined with dots.
    installed_modules: HashMap<String, String>,
}

impl Root {
    pub fn load(directory: &Path, files: &Files, config: &Config) -> Self {
        let mut root = Self { directory: directory.to_owned(), boundary: files.boundary(directory), ..Self::default() };
        let from_environment = config.terraform_environment.iter();
        root.variables.extend(from_environment.map(|(name, text)| (name.into(), Given::Text(text.clone()))));
        let listed = files.list(directory);
        let standard =
            listed.iter().filter(|path| path.ends_with("terraform.tfvars") || path.ends_with("terraform.tfvars.json"));
        let automatic = listed.iter().filter(|path| files::has_ending(path, &[".auto.tfvars", ".auto.tfvars.json"]));
        for read in standard.chain(automatic).filter_map(|path| files.read_within(path, files.repository(directory))) {
            match read {
                Ok(file) => root.add_values(file, files),
                Err(refusal) => root.add_opaque_values(refusal),
            }
        }
        let first_file = listed.iter().find(|path| files::is_configuration(path)).map_or(directory, PathBuf::as_path);
        for variable in &config.settings_for(first_file).terraform_variables {
            match variable {
                TerraformVariable::Inline { name, text } => {
                    drop(root.variables.insert(name.into(), Given::Text(text.clone())))
                }
                TerraformVariable::File(path) => {
                    files.read_or_current(path).into_iter().for_each(|f| root.add_values(f, files))
                }
            }
        }
        root.locked_providers = locked_providers(directory, files).unwrap_or_default();
        root.installed_modules = installed_modules(directory, files).unwrap_or_default();
        root
    }

    fn add_values(&mut self, file: FileId, files: &Files) {
        self.value_files.push(file);
        match files.parse(file) {
            Ok(body) => {
                self.variables.extend(body.attributes.iter().map(|a| (a.name.clone(), Given::Written(a.clone()))))
            }
            Err(error) if files.sources[file].text.contains('\0') => {
                self.add_opaque_values(SyntaxError::limit("it is not text".into(), error.span));
            }
            Err(error) => self.errors.push(error),
        }
    }

    fn add_opaque_values(&mut self, refusal: SyntaxError) {
        self.variables.retain(|name, _| name == WORKSPACE);
        self.opaque_values.push(refusal);
    }

    pub fn installed_version(&self, call_address: &str) -> Option<&str> {
        let key = super::address::without_keys(call_address).replace("module.", "");
        self.installed_modules.get(&key).map(String::as_str)
    }
}

fn locked_providers(directory: &Path, files: &Files) -> Option<Vec<(String, String)>> {
    let lock = files.parse(files.read(&directory.join(LOCK_FILE))?).ok()?;
    let providers = lock.blocks_of("provider").filter_map(|provider| {
        Some((provider.labels.first()?.rsplit('/').next()?.to_owned(), provider.body.literal("version")?.to_owned()))
    });
    Some(providers.collect())
}

fn installed_modules(directory: &Path, files: &Files) -> Option<HashMap<String, String>> {
    let file = files.read_or_current(&directory.join(".terraform/modules/modules.json"))?;
    let record: serde_json::Value = serde_json::from_str(&files.sources[file].text).ok()?;
    let modules = record["Modules"].as_array()?.iter();
    Some(modules.filter_map(|entry| Some((entry["Key"].as_str()?.into(), entry["Version"].as_str()?.into()))).collect())
}

//! Terragrunt's own functions. Those that run a command or ask a cloud stay unknown.

use std::path::Path;

use super::UNIT_FILE;
use super::config::Scope;
use crate::dialects::terraform::functions::{Evaluated, Failure};
use crate::dialects::terraform::value::{Symbol, Value};
use crate::source::{Span, paths};

const COMMANDS_WITH_VARIABLES: &[&str] = &["apply", "console", "destroy", "import", "plan", "push", "refresh"];

impl Scope<'_> {
    /// `None` leaves the call to Terraform's functions, or unknown.
    pub fn function(&self, name: &str, arguments: &[Value], span: Span) -> Option<Evaluated> {
        let reader = self.reader;
        let first = match arguments.first() {
            Some(argument) => Some(argument.as_str()?),
            None => None,
        };
        let path = |path: &Path| Value::string(&paths::with_slashes(path), span);
        let between =
            |to: &Path, from: &Path| if to == from { path(Path::new(".")) } else { path(&paths::relative(to, from)) };
        let or_default = |found: Option<Value>| Some(found.or_else(|| arguments.get(1).cloned()).ok_or(Failure));
        let (unit, repository) = (self.entry_directory(), &*reader.boundary);
        Some(Ok(match name {
            "get_terragrunt_dir" => path(unit),
            "get_original_terragrunt_dir" => path(reader.directory),
            "get_parent_terragrunt_dir" => path(self.parent_directory(first)),
            "path_relative_to_include" => between(unit, self.parent_directory(first)),
            "path_relative_from_include" => between(self.parent_directory(first), unit),
            "get_repo_root" => path(repository),
            "get_path_from_repo_root" => between(unit, repository),
            "get_path_to_repo_root" => between(repository, unit),
            "abspath" => path(&self.locate(first?)),
            "get_terraform_commands_that_need_vars" => {
                Value::list(COMMANDS_WITH_VARIABLES.iter().map(|command| Value::string(command, span)), span)
            }
            // The default counts, as a variable's does. iglint's own environment is not the one that applies the unit.
            "get_env" => arguments.get(1)?.clone(),
            "find_in_parent_folders" => {
                let above = unit.ancestors().skip(1).take_while(|above| above.starts_with(repository));
                let mut candidates = above.map(|above| paths::normalise(&above.join(first.unwrap_or(UNIT_FILE))));
                let is_directory = |path: &Path| {
                    path.extension().is_none()
                        && path
                            .parent()
                            .is_some_and(|above| reader.files.subdirectories(above).iter().any(|d| d == path))
                };
                let found = candidates.find(|path| {
                    path.starts_with(repository)
                        && (reader.is_hidden(path) || is_directory(path) || reader.read(path).is_some())
                });
                return or_default(found.map(|found| path(&found)));
            }
            "read_terragrunt_config" => {
                let target = self.locate(first?);
                let candidates = [target.clone(), target.join(UNIT_FILE)];
                let scope = candidates.iter().find_map(|path| reader.open(path));
                if scope.is_none() && candidates.iter().any(|path| reader.is_hidden(path)) {
                    return None;
                }
                return or_default(scope.map(|scope| scope.exposed(span)));
            }
            "read_tfvars_file" => {
                let values = self.values_in(&self.locate(first?), span)?;
                Symbol::new(name, vec![values]).injective().at(span)
            }
            // What is never run still changes with the file that it is given.
            "sops_decrypt_file" | "run_cmd" => {
                let named = arguments.iter().filter_map(|argument| reader.read(&self.locate(argument.as_str()?)));
                let texts = named.map(|file| &reader.files.sources[file].text);
                let texts = texts.filter(|text| reader.budget.spend(text.len() as u64 / 16).is_ok());
                let texts = texts.map(|text| Value::string(text, span));
                Symbol::new(name, arguments.iter().cloned().chain(texts).collect()).at(span).sensitive_if(true)
            }
            "mark_as_read" => arguments.first()?.clone(),
            _ => return None,
        }))
    }

    /// `jsondecode(read_tfvars_file(…))` skips the text between the two, so that each value keeps its line.
    pub fn decoded_variables(name: &str, arguments: &[Value]) -> Option<Evaluated> {
        let symbol = arguments.first()?.symbol().filter(|symbol| symbol.operation() == "read_tfvars_file")?;
        let values = symbol.inputs().first().filter(|values| values.entries().is_some() && name == "jsondecode")?;
        Some(Ok(values.clone()))
    }

    /// The top-level attributes of a file.
    pub fn values_in(&self, path: &Path, span: Span) -> Option<Value> {
        let scope = self.reader.open(path)?;
        Some(Value::map(scope.body.attributes.iter().map(|one| (one.name.clone(), scope.value(one))), span))
    }

    /// The directory of the included file: this one, or the one that this file includes as `label`.
    fn parent_directory(&self, label: Option<&str>) -> &Path {
        let include = self.includes().into_iter().find(|include| label.is_none_or(|label| include.label == label));
        include.map_or(self.own_directory(), |include| include.scope.own_directory())
    }
}

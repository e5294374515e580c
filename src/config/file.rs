//! Reads `.iglint.yaml`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::strict::{self, Strict, boolean, check_map, optional};
use super::{
    BaseSetting, Config, ModuleMeaning, Overrides, PolicyRequest, Settings, TemplateSettings, TerraformVariable,
    ValueLayer, check_assignments,
};
use crate::source::{Exclusions, Fatal, FileId, Sources, Span, check_readable, paths};
use crate::syntax::Field;
use crate::text::code;
use crate::version::Version;

pub const FILE_NAME: &str = ".iglint.yaml";

const TOP_KEYS: &[&str] = &["exclude", "fail-on", "format", "base", "only-new", "policies", "modules", "overrides"];
const PER_PATH_KEYS: &[&str] = &[
    "select",
    "ignore",
    "severity",
    "kops-version",
    "kops-target",
    "kops-feature-flags",
    "var-file",
    "var",
    "values",
    "set",
    "set-string",
    "snippets",
    "fail-on-missing",
    "environments",
    "discover",
];
const EKS_MODULE: &str = "terraform-aws-modules/eks/aws";
const TEMPLATE_KEYS: &[&str] = &["values", "set", "set-string"];
const TERRAFORM_KEYS: &[&str] = &["var-file", "var"];

/// The paths in a file of another revision need not be on disk.
pub fn read(file: FileId, is_on_disk: bool, sources: &Sources) -> Result<Config, Fatal> {
    let strict = Strict { sources, subject: "the config" };
    let reader = Reader { strict, directory: sources[file].directory(), is_on_disk, rule_names: RefCell::default() };
    let documents = reader.strict.documents(file)?;
    let config = match documents.as_slice() {
        [] => Config::default(),
        [root] => reader.config(Field::new(root))?,
        [_, extra, ..] => return Err(Fatal::new("the config must be one YAML document").at(extra.span)),
    };
    Ok(Config { file: Some(file), ..config })
}

struct Reader<'a> {
    strict: Strict<'a>,
    /// Paths in the file are relative to it.
    directory: &'a Path,
    is_on_disk: bool,
    rule_names: RefCell<Vec<(String, Option<Span>)>>,
}

impl<'a> Reader<'a> {
    fn config(&self, root: Field<'a>) -> Result<Config, Fatal> {
        self.strict.check_keys(root, &[TOP_KEYS, PER_PATH_KEYS].concat())?;
        let request = |(name, span): (&str, Span)| PolicyRequest {
            name: name.into(),
            directory: self.directory.into(),
            span: Some(span),
        };
        Ok(Config {
            exclusions: Exclusions {
                patterns: optional(root.get("exclude"), |field| self.globs(field))?,
                ..Exclusions::default()
            },
            fail_on: optional(root.get("fail-on"), |field| self.strict.choice(field))?,
            format: optional(root.get("format"), |field| self.strict.choice(field))?,
            base: optional(root.get("base"), |field| self.base(field))?,
            only_new: optional(root.get("only-new"), boolean)?.unwrap_or(false),
            settings: self.settings(root)?,
            overrides: self.overrides(root.get("overrides"))?,
            policy_requests: self.strict.words(root.get("policies"))?.into_iter().map(request).collect(),
            modules: self.modules(root.get("modules"))?,
            rule_names: self.rule_names.take(),
            ..Config::default()
        })
    }

    fn base(&self, field: Field<'a>) -> Result<BaseSetting, Fatal> {
        if field.bool() == Some(false) {
            return Ok(BaseSetting::Nothing);
        }
        let name = self.strict.word(field)?;
        Ok(BaseSetting::Given(Some(self.directory.join(name)).filter(|path| path.is_dir()).unwrap_or(name.into())))
    }

    fn modules(&self, map: Field<'a>) -> Result<Vec<(String, ModuleMeaning)>, Fatal> {
        check_map(map)?;
        map.entries().map(|entry| Ok((entry.key().to_owned(), self.module(entry)?))).collect()
    }

    fn module(&self, entry: Field<'a>) -> Result<ModuleMeaning, Fatal> {
        self.strict.check_keys(entry, &["path", "fork-of", "version"])?;
        let [path, original, version] = ["path", "fork-of", "version"].map(|key| entry.get(key));
        if path.is_set() && !original.is_set() && !version.is_set() {
            let name = self.strict.word(path)?;
            let directory = paths::normalise(&self.directory.join(name));
            if self.is_on_disk && !directory.is_dir() {
                return Err(Fatal::new(format!("there is no directory {}", code(name))).at(path.span()));
            }
            return Ok(ModuleMeaning::Directory(directory));
        }
        if path.is_set() || original.str() != Some(EKS_MODULE) {
            return Err(
                Fatal::new(format!("a module needs either `path` or `fork-of: {EKS_MODULE}`")).at(entry.key_span())
            );
        }
        let invalid = || {
            Fatal::new("this is not a release of the EKS module").at(version.span()).help("write one such as 20.37.2")
        };
        Ok(ModuleMeaning::EksFork(optional(version, |field| {
            Version::parse(self.strict.word(field)?).ok_or_else(invalid)
        })?))
    }

    fn overrides(&self, list: Field<'a>) -> Result<Overrides, Fatal> {
        let mut overrides = Overrides::default();
        for item in strict::list(list)? {
            self.strict.check_keys(item, &[&["paths"], PER_PATH_KEYS].concat())?;
            let paths = item.get("paths");
            if !paths.is_set() {
                return Err(Fatal::new("an override needs `paths`").at(item.span()));
            }
            let written = Vec::from_iter(self.strict.words(paths)?.into_iter().map(|(pattern, _)| pattern));
            overrides.push(&written, self.globs(paths)?, self.settings(item)?);
        }
        Ok(overrides)
    }

    fn settings(&self, map: Field<'a>) -> Result<Settings, Fatal> {
        let severity = map.get("severity");
        check_map(severity)?;
        let severities = severity.entries().map(|entry| {
            self.rule_names.borrow_mut().push((entry.key().to_owned(), Some(entry.key_span())));
            Ok((entry.key().to_owned(), self.strict.choice(entry)?))
        });
        Ok(Settings {
            select: optional(map.get("select"), |field| self.rules(field))?,
            ignore: self.rules(map.get("ignore"))?,
            severities: severities.collect::<Result<_, Fatal>>()?,
            kops_version: optional(map.get("kops-version"), |field| {
                let invalid = |help| Fatal::new("this is not a kOps version").at(field.span()).help(help);
                self.strict.word(field)?.parse().map_err(invalid)
            })?,
            kops_target: optional(map.get("kops-target"), |field| self.strict.choice(field))?,
            kops_feature_flags: optional(map.get("kops-feature-flags"), |field| {
                Ok(self.strict.words(field)?.iter().map(|&(flag, _)| flag).collect::<Vec<_>>().join(","))
            })?,
            terraform_variables: self.variables(map.get("var-file"), map.get("var"))?,
            template: self.template(map)?,
            terraform_environments: map
                .get("environments")
                .entries()
                .filter(|entry| has_any(*entry, TERRAFORM_KEYS))
                .map(|entry| Ok((entry.key().to_owned(), self.variables(entry.get("var-file"), entry.get("var"))?)))
                .collect::<Result<_, Fatal>>()?,
            discover: optional(map.get("discover"), boolean)?,
        })
    }

    fn template(&self, map: Field<'a>) -> Result<TemplateSettings, Fatal> {
        let environments = map.get("environments");
        check_map(environments)?;
        environments
            .entries()
            .try_for_each(|entry| self.strict.check_keys(entry, &[TEMPLATE_KEYS, TERRAFORM_KEYS].concat()))?;
        let of_templates =
            environments.entries().filter(|&entry| has_any(entry, TEMPLATE_KEYS) || !has_any(entry, TERRAFORM_KEYS));
        let environments = of_templates.map(|entry| Ok((entry.key().to_owned(), self.value_layer(entry)?)));
        Ok(TemplateSettings {
            shared: self.value_layer(map)?,
            environments: environments.collect::<Result<Vec<_>, Fatal>>()?.into(),
            flags: ValueLayer::default(),
            fail_on_missing: optional(map.get("fail-on-missing"), boolean)?,
            snippets: self.paths(map.get("snippets"), Path::exists)?,
        })
    }

    fn value_layer(&self, map: Field<'a>) -> Result<ValueLayer, Fatal> {
        let assignments = |key| -> Result<Vec<String>, Fatal> {
            let texts = self.strict.words(map.get(key)).map_err(|fatal| fatal.help("write a list of NAME=VALUE"))?;
            texts.into_iter().map(|(text, span)| check_assignments(text).map_err(|fatal| fatal.at(span))).collect()
        };
        let values = self.paths(map.get("values"), Path::exists)?;
        Ok(ValueLayer { values, set: assignments("set")?, set_string: assignments("set-string")? })
    }

    fn paths(&self, field: Field<'a>, is_there: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Fatal> {
        let path = |(name, span): (&str, Span)| {
            let path = paths::normalise(&self.directory.join(name));
            if !self.is_on_disk {
                return Ok(path);
            }
            if !is_there(&path) {
                return Err(Fatal::new(format!("there is no file {}", code(name))).at(span));
            }
            check_readable(&path).map_err(|fault| Fatal::unreadable(&fault, self.strict.sources).at(span))?;
            Ok(path)
        };
        self.strict.words(field)?.into_iter().map(path).collect()
    }

    fn variables(&self, files: Field<'a>, values: Field<'a>) -> Result<Vec<TerraformVariable>, Fatal> {
        check_map(values)?;
        let files = self.paths(files, Path::is_file)?.into_iter().map(|path| Ok(TerraformVariable::File(path)));
        let values = values.entries().map(|entry| {
            let text =
                self.strict.word(entry).map_err(|fatal| fatal.help("quote a list or a map, or use `var-file`"))?;
            Ok(TerraformVariable::Inline { name: entry.key().to_owned(), text: text.to_owned() })
        });
        files.chain(values).collect()
    }

    fn rules(&self, field: Field<'a>) -> Result<Vec<String>, Fatal> {
        let names = self.strict.words(field)?;
        self.rule_names.borrow_mut().extend(names.iter().map(|&(name, span)| (name.to_owned(), Some(span))));
        Ok(names.into_iter().map(|(name, _)| name.to_owned()).collect())
    }

    fn globs(&self, field: Field<'a>) -> Result<Gitignore, Fatal> {
        let invalid = |error: ignore::Error, span| Fatal::new(format!("this is not a valid pattern: {error}")).at(span);
        let mut builder = GitignoreBuilder::new(self.directory);
        for (pattern, span) in self.strict.words(field)? {
            let pattern = pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"));
            builder.add_line(None, &pattern).map_err(|error| invalid(error, span))?;
        }
        builder.build().map_err(|error| invalid(error, field.span()))
    }
}

fn has_any(map: Field, keys: &[&str]) -> bool {
    keys.iter().any(|key| map.child(key).is_set())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::ValueEnum;
    use serde_json::{Value, json};

    use super::*;
    use crate::config::{FailOn, Format, KopsTarget};
    use crate::finding::Severity;

    fn schema() -> Value {
        let text = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("iglint.schema.json"));
        serde_json::from_slice(&text.expect("the schema exists")).expect("the schema is JSON")
    }

    fn keys(map: &Value) -> BTreeSet<&str> {
        map.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
    }

    fn names<T: ValueEnum>() -> Value {
        T::value_variants().iter().filter_map(T::to_possible_value).map(|value| json!(value.get_name())).collect()
    }

    #[test]
    fn the_json_schema_has_the_same_keys() {
        let schema = schema();
        let of_override = &schema["properties"]["overrides"]["items"]["properties"];
        for (properties, own) in [(&schema["properties"], TOP_KEYS), (of_override, &["paths"])] {
            assert_eq!(keys(properties), BTreeSet::from_iter([own, PER_PATH_KEYS].concat()));
            for key in PER_PATH_KEYS {
                assert_eq!(properties[key]["$ref"], format!("#/definitions/{key}"));
                assert!(schema["definitions"][key].is_object(), "{key}");
            }
        }
    }

    #[test]
    fn the_json_schema_has_the_same_choices() {
        let schema = schema();
        assert_eq!(schema["properties"]["fail-on"]["enum"], names::<FailOn>());
        assert_eq!(schema["properties"]["format"]["enum"], names::<Format>());
        assert_eq!(schema["definitions"]["kops-target"]["enum"], names::<KopsTarget>());
        assert_eq!(schema["definitions"]["severity"]["additionalProperties"]["enum"], names::<Severity>());
    }
}

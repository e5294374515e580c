//! Reads `.iglint.yaml`. Every mistake in it is fatal and points at its place.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{
    BaseSetting, Config, Override, Settings, TemplateSettings, TerraformVariable, ValueLayer, check_assignments,
    check_rule_prefix,
};
use crate::error::Fatal;
use crate::source::{Exclusions, FileId, Sources, Span, paths};
use crate::syntax::{Field, Value, yaml};
use crate::text::{self, code};

pub const FILE_NAME: &str = ".iglint.yaml";

const TOP_KEYS: &[&str] = &["exclude", "fail-on", "format", "base", "only-new", "overrides"];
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
];
const ENVIRONMENT_KEYS: &[&str] = &["values", "set", "set-string"];

pub fn read(file: FileId, sources: &Sources) -> Result<Config, Fatal> {
    let source = &sources[file];
    let stream = yaml::parse(file, &source.text, 0..source.text.len());
    if let Some(error) = stream.error {
        return Err(Fatal::new(format!("the config is not valid YAML: {}", error.message)).at(error.span));
    }
    if let Some(extra) = stream.documents.iter().skip(1).find(|document| Field::new(&document.root).is_set()) {
        return Err(Fatal::new("the config must be one YAML document").at(extra.root.span));
    }
    let Some(document) = stream.documents.first() else { return Ok(Config::default()) };
    if let Some(duplicate) = document.duplicates.first() {
        return Err(Fatal::new(format!("the config sets {} twice", code(&duplicate.key))).at(duplicate.second));
    }
    Reader { sources, directory: source.directory() }.config(Field::new(&document.root))
}

struct Reader<'a> {
    sources: &'a Sources,
    /// Paths in the file are relative to it.
    directory: &'a Path,
}

impl<'a> Reader<'a> {
    fn config(&self, root: Field<'a>) -> Result<Config, Fatal> {
        check_keys(root, &[TOP_KEYS, PER_PATH_KEYS].concat())?;
        let overrides = root.get("overrides");
        if overrides.node().is_some_and(|node| !matches!(node.value, Value::List(_))) {
            return Err(Fatal::new("`overrides` must be a list").at(overrides.span()));
        }
        Ok(Config {
            exclusions: Exclusions {
                patterns: optional(root.get("exclude"), |field| self.globs(field))?,
                ..Exclusions::default()
            },
            fail_on: optional(root.get("fail-on"), |field| self.choice(field))?,
            format: optional(root.get("format"), |field| self.choice(field))?,
            base: optional(root.get("base"), |field| self.base(field))?,
            only_new: optional(root.get("only-new"), boolean)?.unwrap_or(false),
            accept: Vec::new(),
            terraform_environment: Vec::new(),
            settings: self.settings(root)?,
            overrides: overrides.items().map(|item| self.override_(item)).collect::<Result<_, _>>()?,
            flags: Settings::default(),
        })
    }

    fn base(&self, field: Field<'a>) -> Result<BaseSetting, Fatal> {
        if field.bool() == Some(false) {
            return Ok(BaseSetting::Nothing);
        }
        let name = self.word(field)?;
        Ok(BaseSetting::Given(Some(self.directory.join(name)).filter(|path| path.is_dir()).unwrap_or(name.into())))
    }

    fn override_(&self, item: Field<'a>) -> Result<Override, Fatal> {
        check_keys(item, &[&["paths"], PER_PATH_KEYS].concat())?;
        if !item.get("paths").is_set() {
            return Err(Fatal::new("an override needs `paths`").at(item.span()));
        }
        Ok(Override { paths: self.globs(item.get("paths"))?, settings: self.settings(item)? })
    }

    fn settings(&self, map: Field<'a>) -> Result<Settings, Fatal> {
        let severity = map.get("severity");
        check_map(severity)?;
        let severities = severity.entries().map(|entry| {
            check_rule_prefix(entry.key()).map_err(|fatal| fatal.at(entry.key_span()))?;
            Ok((entry.key().to_owned(), self.choice(entry)?))
        });
        Ok(Settings {
            select: optional(map.get("select"), |field| self.rules(field))?,
            ignore: self.rules(map.get("ignore"))?,
            severities: severities.collect::<Result<_, Fatal>>()?,
            kops_version: optional(map.get("kops-version"), |field| {
                let invalid = |help| Fatal::new("this is not a kOps version").at(field.span()).help(help);
                self.word(field)?.parse().map_err(invalid)
            })?,
            kops_target: optional(map.get("kops-target"), |field| self.choice(field))?,
            kops_feature_flags: optional(map.get("kops-feature-flags"), |field| {
                Ok(self.words(field)?.iter().map(|&(flag, _)| flag).collect::<Vec<_>>().join(","))
            })?,
            terraform_variables: self.variables(map.get("var-file"), map.get("var"))?,
            template: self.template(map)?,
        })
    }

    fn template(&self, map: Field<'a>) -> Result<TemplateSettings, Fatal> {
        let environments = map.get("environments");
        check_map(environments)?;
        let environments = environments.entries().map(|entry| {
            check_keys(entry, ENVIRONMENT_KEYS)?;
            Ok((entry.key().to_owned(), self.value_layer(entry)?))
        });
        Ok(TemplateSettings {
            shared: self.value_layer(map)?,
            environments: environments.collect::<Result<_, Fatal>>()?,
            flags: ValueLayer::default(),
            fail_on_missing: optional(map.get("fail-on-missing"), boolean)?,
            snippets: self.paths(map.get("snippets"), Path::exists)?,
        })
    }

    fn value_layer(&self, map: Field<'a>) -> Result<ValueLayer, Fatal> {
        let assignments = |key| -> Result<Vec<String>, Fatal> {
            let texts = self.words(map.get(key)).map_err(|fatal| fatal.help("write a list of NAME=VALUE"))?;
            texts.into_iter().map(|(text, span)| check_assignments(text).map_err(|fatal| fatal.at(span))).collect()
        };
        let values = self.paths(map.get("values"), Path::exists)?;
        Ok(ValueLayer { values, set: assignments("set")?, set_string: assignments("set-string")? })
    }

    fn paths(&self, field: Field<'a>, is_there: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Fatal> {
        let path = |(name, span): (&str, Span)| {
            let path = paths::normalise(&self.directory.join(name));
            is_there(&path)
                .then_some(path)
                .ok_or_else(|| Fatal::new(format!("there is no file {}", code(name))).at(span))
        };
        self.words(field)?.into_iter().map(path).collect()
    }

    fn variables(&self, files: Field<'a>, values: Field<'a>) -> Result<Vec<TerraformVariable>, Fatal> {
        check_map(values)?;
        let files = self.paths(files, Path::is_file)?.into_iter().map(|path| Ok(TerraformVariable::File(path)));
        let values = values.entries().map(|entry| {
            let text = self.word(entry).map_err(|fatal| fatal.help("quote a list or a map, or use `var-file`"))?;
            Ok(TerraformVariable::Inline { name: entry.key().to_owned(), text: text.to_owned() })
        });
        files.chain(values).collect()
    }

    /// A scalar as it is written, so that `1.30` keeps its zero.
    fn word(&self, field: Field<'a>) -> Result<&'a str, Fatal> {
        match field.node() {
            Some(node) if !node.is_collection() => Ok(node.as_str().unwrap_or(self.sources.text(node.span))),
            _ => Err(Fatal::new("a single value is needed here").at(field.span())),
        }
    }

    /// A list of scalars, or one alone.
    fn words(&self, field: Field<'a>) -> Result<Vec<(&'a str, Span)>, Fatal> {
        let word = |field: Field<'a>| Ok((self.word(field)?, field.span()));
        match field.node().map(|node| &node.value) {
            None => Ok(Vec::new()),
            Some(Value::List(_)) => field.items().map(word).collect(),
            Some(_) => Ok(vec![word(field)?]),
        }
    }

    fn rules(&self, field: Field<'a>) -> Result<Vec<String>, Fatal> {
        let rule = |(id, span): (&str, Span)| check_rule_prefix(id).map(|()| id.to_owned()).map_err(|e| e.at(span));
        self.words(field)?.into_iter().map(rule).collect()
    }

    fn choice<T: ValueEnum>(&self, field: Field<'a>) -> Result<T, Fatal> {
        let word = self.word(field)?;
        T::from_str(word, false).map_err(|_| {
            let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
            let names: Vec<_> = values.iter().map(|value| value.get_name()).collect();
            let message = format!("{} cannot be {}", code(field.key()), code(word));
            Fatal::new(message).at(field.span()).help(text::suggest(word, &names))
        })
    }

    fn globs(&self, field: Field<'a>) -> Result<Gitignore, Fatal> {
        let invalid = |error: ignore::Error, span| Fatal::new(format!("this is not a valid pattern: {error}")).at(span);
        let mut builder = GitignoreBuilder::new(self.directory);
        for (pattern, span) in self.words(field)? {
            let pattern = pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"));
            builder.add_line(None, &pattern).map_err(|error| invalid(error, span))?;
        }
        builder.build().map_err(|error| invalid(error, field.span()))
    }
}

fn optional<'a, T>(field: Field<'a>, read: impl FnOnce(Field<'a>) -> Result<T, Fatal>) -> Result<Option<T>, Fatal> {
    field.is_set().then(|| read(field)).transpose()
}

fn boolean(field: Field) -> Result<bool, Fatal> {
    field.bool().ok_or_else(|| Fatal::new(format!("{} must be true or false", code(field.key()))).at(field.span()))
}

fn check_map(field: Field) -> Result<(), Fatal> {
    match field.node() {
        Some(node) if !matches!(node.value, Value::Map(_)) => {
            Err(Fatal::new(format!("a map is needed here, not {}", node.type_name())).at(field.span()))
        }
        _ => Ok(()),
    }
}

fn check_keys(map: Field, allowed: &[&str]) -> Result<(), Fatal> {
    check_map(map)?;
    match map.entries().find(|entry| !allowed.contains(&entry.key())) {
        Some(unknown) => Err(Fatal::new(format!("the config has no key {} here", code(unknown.key())))
            .at(unknown.key_span())
            .help(text::suggest(unknown.key(), allowed))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::{Value, json};

    use super::*;
    use crate::config::{FailOn, Format, KopsTarget};
    use crate::lint::Severity;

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

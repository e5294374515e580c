//! The settings that may differ from one path to the next, and the values that flags and the file share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;

use super::TemplateSettings;
use crate::finding::{Severity, names_rule};
use crate::version::Version;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Rule ids, prefixes or `RULE:FIELD`. `None` selects every rule.
    pub select: Option<Vec<String>>,
    pub ignore: Vec<String>,
    /// Later entries win.
    pub severities: Vec<(String, Severity)>,
    pub kops_version: Option<KopsVersion>,
    pub kops_target: Option<KopsTarget>,
    pub kops_feature_flags: Option<String>,
    /// Later entries win.
    pub terraform_variables: Vec<TerraformVariable>,
    /// The environments that have variables for Terraform.
    pub terraform_environments: Vec<(String, Vec<TerraformVariable>)>,
    /// Whether to look for environments that the config does not name.
    pub discover: Option<bool>,
    pub template: TemplateSettings,
}

/// A source of values for a root module's input variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TerraformVariable {
    /// The text is a string or an expression, as the variable's type decides.
    Inline { name: String, text: String },
    /// An absolute, normalised path.
    File(PathBuf),
}

impl Settings {
    /// Lays `other` over these settings.
    pub fn overlay(&mut self, other: &Settings) {
        if let Some(select) = &mut self.select {
            // However exactly a lower layer selects a rule, a higher one can ignore it.
            select.retain(|rule| !other.ignore.iter().any(|ignored| rule.starts_with(ignored)));
        }
        if let Some(select) = &other.select {
            // Selecting a rule on top of a layer that ignores it by the same name turns it back on.
            self.ignore.retain(|ignored| !select.contains(ignored));
            self.select = Some(select.clone());
        }
        self.ignore.extend_from_slice(&other.ignore);
        self.severities.extend_from_slice(&other.severities);
        self.kops_version = other.kops_version.or(self.kops_version);
        self.kops_target = other.kops_target.or(self.kops_target);
        self.kops_feature_flags = other.kops_feature_flags.clone().or(self.kops_feature_flags.take());
        self.terraform_variables.retain(|variable| !other.terraform_variables.contains(variable));
        self.terraform_variables.extend_from_slice(&other.terraform_variables);
        for (name, variables) in &other.terraform_environments {
            match self.terraform_environments.iter_mut().find(|(own, _)| own == name) {
                Some((_, own)) => own.extend_from_slice(variables),
                None => self.terraform_environments.push((name.clone(), variables.clone())),
            }
        }
        self.discover = other.discover.or(self.discover);
        self.template.overlay(&other.template);
    }

    /// Whether the rule may report anything.
    pub fn is_enabled(&self, rule: &str) -> bool {
        if self.select.is_none() && self.ignore.is_empty() {
            return true;
        }
        let selected = self.select.iter().flatten().filter_map(|name| name.split_once(':')).map(|(_, field)| field);
        selected.chain([""]).any(|field| self.is_enabled_for(rule, field))
    }

    /// The longer of a matching `select` and `ignore` decides, and `ignore` wins a tie.
    pub fn is_enabled_for(&self, rule: &str, field: &str) -> bool {
        let longest =
            |names: &[String]| names.iter().filter(|name| names_rule(name, rule, Some(field))).map(String::len).max();
        self.select.as_deref().map_or(Some(0), longest) > longest(&self.ignore)
    }

    /// The last entry that names the field wins, and failing that the last that names the rule.
    pub fn severity_of(&self, rule: &str, field: &str) -> Option<Severity> {
        let matching = self.severities.iter().filter(|(name, _)| names_rule(name, rule, Some(field)));
        matching.max_by_key(|(name, _)| name.contains(':')).map(|&(_, severity)| severity)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KopsVersion {
    pub version: Version,
    /// Written as `1.30`, which stands for that minor's newest patch.
    pub is_minor_only: bool,
}

impl FromStr for KopsVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let version = Version::parse(text).filter(|version| version.major == 1);
        let version = version.ok_or("write a kOps release such as 1.34.2, or a minor such as 1.34")?;
        Ok(Self { version, is_minor_only: text.matches('.').count() == 1 })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum KopsTarget {
    #[default]
    Direct,
    Terraform,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    Error,
    #[default]
    Warning,
    Advice,
    Never,
}

impl FailOn {
    pub fn is_met_by(self, severity: Severity) -> bool {
        match self {
            Self::Error => severity >= Severity::Error,
            Self::Warning => severity >= Severity::Warning,
            Self::Advice => true,
            Self::Never => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Pretty,
    Concise,
    Json,
    Sarif,
    Github,
    GithubOutput,
    Markdown,
}

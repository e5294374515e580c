//! Settings from `.iglint.yaml` and from flags, and which of them apply to a file.

mod file;
mod floors;
mod overrides;
mod settings;
pub mod strict;
mod template;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use file::{FILE_NAME, read};
pub use floors::{Floors, Tool};
use overrides::Overrides;
pub use settings::{FailOn, Format, KopsTarget, KopsVersion, Settings, TerraformVariable};
pub use template::{TemplateSettings, ValueLayer, check_assignments};

use crate::finding::{Page, Role, names_rule};
use crate::source::{Exclusions, FileId, Span, paths};
use crate::version::Version;

#[derive(Clone, Default)]
pub struct Config {
    /// `None` when there is no file.
    pub file: Option<FileId>,
    pub exclusions: Exclusions,
    pub fail_on: Option<FailOn>,
    pub format: Option<Format>,
    pub base: Option<BaseSetting>,
    pub only_new: bool,
    /// Set by the commands that print each group's values.
    pub wants_members: bool,
    /// Set by `iglint upgrade`.
    pub floors: Floors,
    /// Set by `iglint upgrade`, also in its first run, which has no floors.
    pub is_upgrade: bool,
    /// From `--accept`. A file cannot hold these, since they would hide every later replacement too.
    pub accept: Vec<String>,
    /// From `--environment`: a part of the names of the environments to keep.
    pub environment: Option<String>,
    /// From `TF_VAR_*`, without the prefix. Every other source of a variable beats these.
    pub terraform_environment: Vec<(String, String)>,
    /// By the `source` of a remote Terraform module.
    pub modules: Vec<(String, ModuleMeaning)>,
    pub policy_requests: Vec<PolicyRequest>,
    /// Every rule id or prefix that the file or a flag names.
    pub rule_names: Vec<(String, Option<Span>)>,
    /// The top level of the file with the flags on top: what applies where no override does.
    settings: Settings,
    overrides: Overrides,
    flags: Settings,
}

/// A file, a directory, or the id of a shipped policy.
#[derive(Clone, Debug)]
pub struct PolicyRequest {
    pub name: PathBuf,
    /// What a path is relative to.
    pub directory: PathBuf,
    /// In the config.
    pub span: Option<Span>,
}

impl PolicyRequest {
    pub fn path(&self) -> PathBuf {
        paths::normalise(&self.directory.join(&self.name))
    }
}

#[derive(Clone)]
pub enum ModuleMeaning {
    /// Where its code lies.
    Directory(PathBuf),
    /// A fork of the EKS module, and of which release if its own version does not say.
    EksFork(Option<Version>),
}

#[derive(Clone)]
pub enum BaseSetting {
    Nothing,
    /// A git revision, or a directory.
    Given(PathBuf),
}

impl Config {
    /// A flag beats everything in the file.
    pub fn set_flags(&mut self, flags: Settings) {
        self.rule_names.extend(flags.select.iter().flatten().chain(&flags.ignore).map(|name| (name.clone(), None)));
        self.settings.overlay(&flags);
        self.flags = flags;
    }

    /// Used where neither the file nor a flag gives feature flags.
    pub fn set_default_feature_flags(&mut self, flags: Option<&str>) {
        self.settings.kops_feature_flags = self.settings.kops_feature_flags.take().or(flags.map(str::to_owned));
    }

    /// This older file under the flags of `current`. Every rule is on, so that turning one on does not make
    /// its old findings new.
    pub fn into_base_of(mut self, current: &Config) -> Self {
        self.set_flags(current.flags.clone());
        for settings in self.overrides.settings.iter_mut().chain([&mut self.settings, &mut self.flags]) {
            (settings.select, settings.ignore) = (None, Vec::new());
        }
        Self { terraform_environment: current.terraform_environment.clone(), ..self }
    }

    pub fn with_floors(&self, floors: Floors) -> Self {
        Self { floors, ..self.clone() }
    }

    /// From `--var` and `--var-file`.
    pub fn flag_variables(&self) -> &[TerraformVariable] {
        &self.flags.terraform_variables
    }

    /// Every `select` entry that is in force for some path.
    pub fn selected(&self) -> Vec<&str> {
        self.overrides.selected.iter().chain(self.settings.select.iter().flatten()).map(String::as_str).collect()
    }

    /// Whether the rule has to run. A finding may move to another file, so that is when it is on for any path. Syntax
    /// errors are always looked for, since they say what was not checked.
    pub fn runs(&self, rule: &Page) -> bool {
        // An override switches a rule on only by selecting it.
        let is_selected = || self.overrides.selected.iter().any(|name| names_rule(name, &rule.id, None));
        rule.role == Role::Syntax || self.settings.is_enabled(&rule.id) || is_selected()
    }

    /// Whether any path has values for its templates.
    pub fn renders_templates(&self) -> bool {
        self.overrides.settings.iter().chain([&self.settings]).any(|settings| settings.template.has_values())
    }

    pub fn settings_for(&self, path: &Path) -> Cow<'_, Settings> {
        let mut settings = Cow::Borrowed(&self.settings);
        for matching in self.overrides.matching(path) {
            settings.to_mut().overlay(matching);
        }
        if let Cow::Owned(settings) = &mut settings {
            settings.overlay(&self.flags);
        }
        settings
    }
}

#[test]
fn a_rule_runs_unless_it_is_off_for_every_path() {
    let text = "ignore: [kops/]\noverrides:\n- {paths: prod, select: [kops/max-price]}\n";
    let (sources, file) = crate::source::Sources::with_text(text);
    let config = read(file, false, &sources).unwrap();
    let runs = |id: &'static str, role| config.runs(&Page { id: id.into(), text: "".into(), role });
    assert!(!runs("kops/wrong-type", Role::Ordinary));
    assert!(runs("kops/max-price-empty", Role::Ordinary) && runs("eksctl/wrong-type", Role::Ordinary));
    assert!(runs("kops/syntax", Role::Syntax));
}

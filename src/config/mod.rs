//! Settings from `.iglint.yaml` and from flags, and which of them apply to a file.

mod file;
mod settings;
mod template;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use file::{FILE_NAME, read};
use ignore::gitignore::Gitignore;
pub use settings::{FailOn, Format, KopsTarget, KopsVersion, Settings, TerraformVariable, check_rule_prefix};
pub use template::{TemplateSettings, ValueLayer, check_assignments};

use crate::source::Exclusions;

#[derive(Default)]
pub struct Config {
    pub exclusions: Exclusions,
    pub fail_on: Option<FailOn>,
    pub format: Option<Format>,
    pub base: Option<BaseSetting>,
    pub only_new: bool,
    /// From `--accept`. A file cannot hold these, since they would hide every later replacement too.
    pub accept: Vec<String>,
    /// From `TF_VAR_*`, without the prefix. Every other source of a variable beats these.
    pub terraform_environment: Vec<(String, String)>,
    /// The top level of the file with the flags on top: what applies where no override does.
    settings: Settings,
    overrides: Vec<Override>,
    flags: Settings,
}

pub enum BaseSetting {
    Nothing,
    /// A git revision, or a directory.
    Given(PathBuf),
}

struct Override {
    paths: Gitignore,
    settings: Settings,
}

impl Config {
    /// A flag beats everything in the file.
    pub fn set_flags(&mut self, flags: Settings) {
        self.settings.overlay(&flags);
        self.flags = flags;
    }

    /// Used where neither the file nor a flag gives feature flags.
    pub fn set_default_feature_flags(&mut self, flags: String) {
        self.settings.kops_feature_flags.get_or_insert(flags);
    }

    /// Whether any path has values for its templates.
    pub fn renders_templates(&self) -> bool {
        self.settings.template.has_values() || self.overrides.iter().any(|item| item.settings.template.has_values())
    }

    pub fn settings_for(&self, path: &Path) -> Cow<'_, Settings> {
        let mut settings = Cow::Borrowed(&self.settings);
        for matching in self.overrides.iter().filter(|item| crate::source::paths::matches(&item.paths, path, false)) {
            settings.to_mut().overlay(&matching.settings);
        }
        if let Cow::Owned(settings) = &mut settings {
            settings.overlay(&self.flags);
        }
        settings
    }
}

//! What a kOps template is rendered with.

use std::path::PathBuf;
use std::sync::Arc;

use crate::source::Fatal;
use crate::syntax::gotemplate::Values;

#[derive(Clone, Debug, Default)]
pub struct TemplateSettings {
    /// For every environment.
    pub shared: ValueLayer,
    /// Shared, since the settings are put together again for each cluster and each finding.
    pub environments: Arc<Vec<(String, ValueLayer)>>,
    /// Kept apart, since flags beat an environment's values too.
    pub flags: ValueLayer,
    /// Absolute paths of files and directories.
    pub snippets: Vec<PathBuf>,
    pub fail_on_missing: Option<bool>,
}

/// In the order in which they apply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueLayer {
    /// Absolute paths of files and directories.
    pub values: Vec<PathBuf>,
    pub set: Vec<String>,
    pub set_string: Vec<String>,
}

impl TemplateSettings {
    pub fn has_values(&self) -> bool {
        !self.environments.is_empty() || self.layers(None).any(|layer| *layer != ValueLayer::default())
    }

    pub fn environment(&self, name: Option<&str>) -> Option<&ValueLayer> {
        self.environments.iter().find(|(own, _)| Some(own.as_str()) == name).map(|(_, layer)| layer)
    }

    /// Later ones win.
    pub fn layers(&self, environment: Option<&str>) -> impl Iterator<Item = &ValueLayer> {
        [Some(&self.shared), self.environment(environment), Some(&self.flags)].into_iter().flatten()
    }

    pub(super) fn overlay(&mut self, other: &Self) {
        self.shared.overlay(&other.shared);
        self.flags.overlay(&other.flags);
        self.fail_on_missing = other.fail_on_missing.or(self.fail_on_missing);
        append(&mut self.snippets, &other.snippets);
        if self.environments.is_empty() {
            return self.environments.clone_from(&other.environments);
        }
        for (name, layer) in other.environments.iter() {
            let environments = Arc::make_mut(&mut self.environments);
            match environments.iter_mut().find(|(own, _)| own == name) {
                Some((_, own)) => own.overlay(layer),
                None => environments.push((name.clone(), layer.clone())),
            }
        }
    }
}

impl ValueLayer {
    fn overlay(&mut self, other: &Self) {
        append(&mut self.values, &other.values);
        append(&mut self.set, &other.set);
        append(&mut self.set_string, &other.set_string);
    }
}

fn append<T: Clone + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    list.retain(|item| !more.contains(item));
    list.extend_from_slice(more);
}

/// Refuses text that is not in the syntax of `--set`.
pub fn check_assignments(text: &str) -> Result<String, Fatal> {
    let invalid = |cause| Fatal::new(format!("a value to set cannot be read: {cause}")).help("write NAME=VALUE");
    Values::default().set(text, true).map(|()| text.to_owned()).map_err(invalid)
}

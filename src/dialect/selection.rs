//! The rules that a run has to call.

use crate::config::Config;
use crate::finding::{Page, Rule};
use crate::group;

/// A dialect's rules, less those that are switched off for every path.
pub struct Enabled<C: 'static> {
    pub own: Vec<&'static Rule<C>>,
    /// Those that all dialects run on each group.
    pub shared: Vec<(&'static Page, group::Check)>,
}

impl<C> Enabled<C> {
    pub fn new(dialect: &'static str, rules: impl Iterator<Item = &'static Rule<C>>, config: &Config) -> Self {
        Self {
            own: rules.filter(|rule| config.runs(&rule.page)).collect(),
            shared: group::rules(dialect).filter(|(page, _)| config.runs(page)).collect(),
        }
    }
}

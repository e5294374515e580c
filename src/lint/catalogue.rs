//! Every rule that a run knows.

use std::collections::HashSet;

use super::{coverage, suppress};
use crate::config::{Config, PolicyRequest};
use crate::dialect::Dialect;
use crate::finding::{Page, names_rule};
use crate::policy::{self, Policy};
use crate::source::{Fatal, SourceFile, Sources, is_program};
use crate::text::{self, code};

pub struct Catalogue {
    pub dialects: Vec<Box<dyn Dialect>>,
    pub policies: Vec<Policy>,
}

impl Catalogue {
    /// `selected` holds every `select` entry, since naming a shipped policy there turns it on too.
    pub fn load(
        dialects: Vec<Box<dyn Dialect>>,
        requests: &[PolicyRequest],
        selected: &[&str],
        sources: &Sources,
    ) -> Result<Self, Fatal> {
        let policies = policy::load(requests, selected, &dialects, &|| built_in(&dialects), sources)?;
        Ok(Self { dialects, policies })
    }

    /// The built-in rules by id, and then the policies.
    pub fn pages(&self) -> Vec<Page> {
        let mut pages = built_in(&self.dialects);
        pages.extend(self.policies.iter().map(|policy| policy.page.clone()));
        pages
    }

    /// Whether a run wants to see the file.
    pub fn claims(&self, file: &SourceFile) -> bool {
        !is_program(&file.path) && self.dialects.iter().any(|dialect| dialect.claims(file)) || coverage::claims(file)
    }

    /// Refuses a rule id or prefix that matches nothing.
    pub fn check_rule_names(&self, config: &Config) -> Result<(), Fatal> {
        if config.rule_names.is_empty() {
            return Ok(());
        }
        let (pages, mut tried) = (self.pages(), HashSet::new());
        let is_known = |name: &str| !name.is_empty() && ids(&pages).any(|id| names_rule(name, id, None));
        match config.rule_names.iter().find(|(name, _)| tried.insert(name) && !is_known(name)) {
            Some((name, span)) => {
                let fatal = Fatal::new(format!("there is no rule {}", code(name)));
                Err(Fatal { span: *span, ..fatal.help(unknown_rule_help(name, &pages)) })
            }
            None => Ok(()),
        }
    }
}

fn built_in(dialects: &[Box<dyn Dialect>]) -> Vec<Page> {
    let mut pages: Vec<Page> = dialects.iter().flat_map(|dialect| dialect.pages()).collect();
    pages.extend(crate::group::pages());
    pages.extend(suppress::PAGES);
    pages.push(coverage::EDIT_NOT_CHECKED);
    pages.sort_by(|a, b| a.id.cmp(&b.id));
    // A dialect may add to a shared rule.
    pages.dedup_by(|a, b| a.id == b.id);
    pages
}

/// With those of the shipped policies, loaded or not.
fn ids(pages: &[Page]) -> impl Iterator<Item = &str> {
    let mut ids: Vec<&str> = pages.iter().map(|page| &*page.id).collect();
    ids.sort_unstable();
    ids.into_iter().chain(policy::shipped_ids().map(|id| -> &str { id }))
}

pub fn unknown_rule_help(id: &str, pages: &[Page]) -> String {
    fn name(id: &str) -> &str {
        id.split_once('/').map_or(id, |(_, name)| name)
    }
    // Several dialects may have a rule of that name.
    let same_name = || {
        let near = text::nearest(id.rsplit('/').next()?, ids(pages).map(name))?;
        Some(text::list(ids(pages).filter(|&id| name(id) == near).map(code), "or"))
    };
    match text::nearest(id, ids(pages)).map(code).or_else(same_name) {
        Some(near) => format!("did you mean {near}?"),
        None => "`iglint rules` lists them".to_owned(),
    }
}

//! Turns the options into a config, the rules and the files to read. What can be read only once is read here.

use std::path::PathBuf;

use super::base::{Reader, Revisions, nothing_to_compare, tracked};
use super::config_file::{base_config, config_in_commit, load_config};
use super::options::InMemory;
use super::paths::{absolute, cannot_read, existing};
use super::staged::{Staged, untracked};
use super::{Base, Options, focus, rules};
use crate::config::{BaseSetting, Config, Floors};
use crate::dialect::{Input, Touched};
use crate::lint::{self, Catalogue, Outcome};
use crate::source::{Disk, Fatal, Overlay, Snapshot, SourceFile, Sources, drain_pipe, paths};
use crate::text::code;

pub struct Session<'a> {
    pub sources: &'a Sources,
    pub config: Config,
    pub touched: Option<Touched>,
    /// `None` when the base has the same file, or none.
    base_config: Option<Config>,
    catalogue: Catalogue,
    revisions: Revisions,
    /// `None` for a tree in memory.
    reader: Option<Reader>,
}

impl<'a> Session<'a> {
    pub fn open(options: &Options, overlay: &Overlay, sources: &'a Sources) -> Result<Self, Fatal> {
        match &options.in_memory {
            Some(InMemory { base }) => Ok(Self::in_memory(options, overlay, base.as_ref(), sources)),
            None => Self::on_disk(options, overlay.renamed(|path| absolute(path, sources)), sources),
        }
    }

    fn on_disk(options: &Options, mut overlay: Overlay, sources: &'a Sources) -> Result<Self, Fatal> {
        let Staged { roots, named, touched, base: start, commit, index, recorded } = match options.staged {
            true => Staged::ask_git(options, sources)?,
            false => Staged {
                roots: roots(&options.paths, &overlay, sources)?,
                touched: options.touched.clone().map(Touched),
                ..Staged::default()
            },
        };
        let mut config = match (options.config.as_deref(), &commit) {
            (None, Some(commit)) => config_in_commit(commit, &roots, sources)?,
            (given, _) => load_config(given, &roots, sources)?,
        };
        configure(&mut config, options, sources);
        let catalogue = rules::catalogue(&config, options.plan.as_deref(), sources)?;
        // A policy that changes bears on every file.
        let is_policy = |path: &PathBuf| config.policy_requests.iter().any(|request| path.starts_with(request.path()));
        let touched = touched.filter(|touched| !touched.0.iter().any(is_policy));
        let base = match (&options.base, &config.base) {
            (Base::Default, Some(BaseSetting::Given(given))) => Base::Given(given.clone()),
            (Base::Default, Some(BaseSetting::Nothing)) => Base::Nothing,
            // Text with no name has no history.
            (Base::Default, None) if overlay.paths().any(|path| path.ends_with(Overlay::NAMELESS)) => Base::Nothing,
            (Base::Default, None) => start.map_or(Base::Default, Base::Given),
            (base, _) => base.clone(),
        };
        drain_pipes(&roots, &mut overlay)?;
        let tracked = tracked(&roots, index.as_ref());
        let disk = Disk { exclusions: config.exclusions.clone(), overlay, tracked, ..Disk::default() };
        let mut reader = Reader { base, disk, commit, index, recorded };
        let is_plain_commit = options.staged && matches!(reader.base, Base::Default) && reader.commit.is_none();
        let focus = match (&roots[..], &touched) {
            ([root], Some(touched)) if is_plain_commit && !config.renders_templates() => {
                focus::roots(root, touched, &reader, &catalogue)
            }
            _ => None,
        };
        if let Some(root) = roots.first().filter(|_| options.staged) {
            let within = focus.as_deref().unwrap_or_default();
            config.exclusions.untracked = untracked(root, within, &named, reader.index.as_deref())?.into();
            reader.disk.exclusions = config.exclusions.clone();
        }
        let mut revisions =
            reader.read(focus.unwrap_or_else(|| roots.clone()), sources, &|file| catalogue.claims(file))?;
        if options.needs_base && options.plan.is_none() {
            revisions.base = Ok(revisions.base?);
        }
        let base_config = base_config(&config, &roots, &revisions, &options.inherited, sources);
        Ok(Self { sources, config, touched, base_config, catalogue, revisions, reader: Some(reader) })
    }

    fn in_memory(options: &Options, files: &Overlay, base: Option<&Overlay>, sources: &'a Sources) -> Self {
        let (mut config, catalogue) = (Config::default(), rules::built_in());
        configure(&mut config, options, sources);
        let claim = |file: &SourceFile| catalogue.claims(file);
        let placed = |files: &Overlay| files.renamed(|path| paths::normalise(&options.directory.join(path)));
        let files = placed(files);
        let base = base.map(|base| Snapshot::in_memory_base(sources, &placed(base), &files, &claim));
        let current = Snapshot::in_memory(sources, &files, &claim);
        let revisions = Revisions { current, base: base.ok_or_else(nothing_to_compare) };
        Self { sources, config, touched: None, base_config: None, catalogue, revisions, reader: None }
    }

    /// Reads everything again, with new content for some files.
    pub fn reread(&mut self, edited: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Result<(), Fatal> {
        let reader = self.reader.as_mut().ok_or_else(|| Fatal::new("a tree in memory cannot be fixed"))?;
        if let Some(commit) = &reader.commit {
            let fatal = Fatal::new(format!("{} cannot be fixed, since other files are checked out", code(commit)));
            return Err(fatal.help("check it out with no other edits, or leave out --fix"));
        }
        edited.for_each(|(path, content)| reader.disk.overlay.insert(path, content));
        let roots = self.revisions.current.roots.clone();
        self.revisions = reader.read(roots, self.sources, &|file| self.catalogue.claims(file))?;
        Ok(())
    }

    pub fn run(&self) -> Outcome {
        self.run_with(
            &self.config,
            self.base_config.as_ref().unwrap_or(&self.config),
            self.revisions.base.as_ref().ok(),
        )
    }

    /// Compares the files with themselves, as they would be before and after a step of an upgrade.
    pub fn run_step(&self, before: Floors, after: Floors) -> Outcome {
        let [base_config, config] = [before, after].map(|floors| self.config.with_floors(floors));
        self.run_with(&config, &base_config, Some(&self.revisions.current))
    }

    fn run_with(&self, config: &Config, base_config: &Config, base: Option<&Snapshot<'static>>) -> Outcome {
        let input = Input {
            rendered: &Default::default(),
            releases: &[],
            sources: self.sources,
            config,
            base_config,
            current: &self.revisions.current,
            base,
            is_base: false,
            policy_count: self.catalogue.policies.len(),
            wants_members: self.config.wants_members || crate::policy::wants_members(&self.catalogue.policies),
            touched: self.touched.as_ref(),
        };
        lint::run(&self.catalogue, &input)
    }
}

/// Lays the options over what the file says.
fn configure(config: &mut Config, options: &Options, sources: &Sources) {
    config.set_flags(options.flags.clone());
    config.set_default_feature_flags(options.inherited.kops_feature_flags.as_deref());
    config.terraform_environment.clone_from(&options.inherited.terraform_variables);
    config.policy_requests.extend(rules::requests(&options.policies, sources));
    config.environment.clone_from(&options.environment);
    config.accept.clone_from(&options.accept);
    config.only_new |= options.only_new;
    config.wants_members = options.wants_members || matches!(config.format, Some(crate::config::Format::Markdown));
    config.exclusions.named = options.exclude.iter().map(|path| absolute(path, sources)).collect();
}

fn roots(paths: &[PathBuf], overlay: &Overlay, sources: &Sources) -> Result<Vec<PathBuf>, Fatal> {
    let root = |path: &PathBuf| match absolute(path, sources) {
        root if overlay.get(&root).is_some() || overlay.has_directory(&root) => Ok(root),
        _ => existing(path, sources),
    };
    paths.iter().map(root).collect()
}

fn drain_pipes(roots: &[PathBuf], overlay: &mut Overlay) -> Result<(), Fatal> {
    for root in roots {
        if overlay.get(root).is_none()
            && let Some(content) = drain_pipe(root)
        {
            overlay.insert(root, content.map_err(|error| cannot_read(root, &error))?);
        }
    }
    Ok(())
}

//! The ways in which the root modules are applied. Each is evaluated on its own, and compared with itself in the base.

mod moves;
mod units;
mod variable_files;
mod workspaces;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use moves::Directories;
use variable_files::Owners;

use super::discovery;
use super::evaluation::{Revision, has_same_config};
use super::files::{self, Files};
use super::root::Root;
use super::value::WORKSPACE;
use crate::config::{Config, TerraformVariable};
use crate::dialect::Input;
use crate::source::paths;
use crate::text::shell_word;

pub struct Deployment {
    pub before: Before,
    pub after: Setup,
}

/// What a deployment was in the base.
pub enum Before {
    Applied(Setup),
    Absent,
    /// The root's first file of variables may be for a new deployment, or for the one that runs.
    Unclear,
}

/// A root module with its values, in one revision.
#[derive(Clone, Default, PartialEq)]
pub struct Setup {
    pub directory: PathBuf,
    /// `None` for a root that is applied once.
    pub environment: Option<String>,
    /// The environment's own. They beat the config's shared ones, and flags beat them.
    pub variables: Vec<TerraformVariable>,
    /// Files of variables that may or may not be given too. What only they set is unknown.
    pub possible_files: Vec<PathBuf>,
    /// The directory is a Terragrunt unit, which names the module.
    pub is_unit: bool,
}

impl Setup {
    pub fn plain(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), ..Self::default() }
    }

    pub fn of_unit(directory: &Path, files: &Files) -> Self {
        let name = Some(files.sources.display(directory)).filter(|name| !name.is_empty());
        Self { environment: Some(name.unwrap_or_else(|| ".".to_owned())), is_unit: true, ..Self::plain(directory) }
    }

    pub fn variable_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.variables.iter().filter_map(|variable| match variable {
            TerraformVariable::File(path) => Some(path),
            TerraformVariable::Inline { .. } => None,
        })
    }

    /// With the config's variables and the flags' too, in the order in which they win.
    pub fn with_shared_variables(&self, files: &Files, config: &Config) -> Self {
        let settings = config.settings_for(&files.first_configuration(&self.directory));
        let flags = config.flag_variables();
        let shared = settings.terraform_variables.iter().filter(|variable| !flags.contains(variable));
        Self { variables: shared.chain(&self.variables).chain(flags).cloned().collect(), ..self.clone() }
    }

    /// `terraform apply`, with what selects this environment. Variables given one by one may be secret.
    pub fn complete(&self, command: &str) -> String {
        if let Some((_, arguments)) = command.split_once(' ').filter(|_| self.is_unit) {
            return format!("terragrunt {}", arguments.replacen("-chdir=", "--working-dir=", 1));
        }
        let workspace = self.variables.iter().filter_map(|variable| match variable {
            TerraformVariable::Inline { name, text } if name == WORKSPACE => {
                Some(format!("TF_WORKSPACE={}", shell_word(text)))
            }
            _ => None,
        });
        let relative = |path| paths::with_slashes(&paths::relative(path, &self.directory));
        let files = self.variable_files().map(|path| shell_word(&format!("-var-file={}", relative(path))));
        let files = files.filter(|_| !command.ends_with(" init -upgrade"));
        workspace.chain([command.to_owned()]).chain(files).collect::<Vec<_>>().join(" ")
    }
}

/// The roots and units that were asked for, or that a file which was asked for feeds.
pub struct Search<'a> {
    pub roots: Vec<Directories>,
    pub units: Vec<Deployment>,
    /// The directories of the modules that others call.
    pub called: BTreeSet<PathBuf>,
    current: (&'a Files<'a>, Owners),
    base: Option<(&'a Files<'a>, Owners)>,
    input: &'a Input<'a>,
}

impl<'a> Search<'a> {
    pub fn new(current: &'a Files<'a>, base: Option<&'a Files<'a>>, input: &'a Input<'a>) -> Self {
        let (mut roots, called) = discovery::modules(current, &Vec::from_iter(current.directories()));
        let has_values = current.asked_for().any(files::is_values);
        let nearby =
            if has_values || !roots.is_empty() { variable_files::neighbourhood(current, input) } else { Vec::new() };
        let nearby = Vec::from_iter(nearby.iter().map(PathBuf::as_path));
        let terragrunt_sign = units::sign(current, &nearby);
        // The modules nearby are read only if a file or a unit that was asked for may be for one of them.
        let candidates = if has_values || terragrunt_sign.is_some() { &nearby[..] } else { &[] };
        let outer_roots = discovery::modules(current, candidates).0;
        let owners = |files| (files, Owners::new(&Vec::from_iter(roots.iter().chain(&outer_roots)), &nearby, files));
        let ((_, new_owners), old) = (owners(current), base.map(owners));
        let is_fed = |root: &&PathBuf| new_owners.files_of(root).iter().any(|path| input.current.covers(path));
        roots.extend(outer_roots.iter().filter(is_fed).filter(|root| !called.contains(*root)).cloned());
        let has_own_values = |module: &Path| !new_owners.files_of(module).is_empty();
        let units = units::find(current, base, terragrunt_sign, &has_own_values, input);
        let mut deployed = units.modules;
        deployed.extend(units.deployments.iter().map(|unit| unit.after.directory.clone()));
        roots.retain(|root| !deployed.contains(root));
        deployed.extend(called.iter().cloned());
        let roots = moves::matched(&roots, &deployed, current, base, input);
        Self { roots, units: units.deployments, called, current: (current, new_owners), base: old, input }
    }

    /// Of each root and unit, with whether it is a unit.
    pub fn directories(&self) -> Vec<(&Path, bool)> {
        let units = self.units.iter().map(|unit| (&*unit.after.directory, true));
        self.roots.iter().map(|root| (&*root.after, false)).chain(units).collect()
    }

    /// The deployments of a root. Looking for its workspaces takes an evaluation, which is handed on if it turns out to
    /// be that of the only deployment.
    pub fn deployments(&self, Directories { before, after }: &Directories) -> (Vec<Deployment>, Option<Revision<'a>>) {
        let ((current, new_owners), input) = (&self.current, self.input);
        let watched = current.watched();
        let (new, ready) = setups(after, &watched, new_owners, input.config, self.base.is_some());
        let Some((base, old_owners)) = &self.base else {
            return (new.into_iter().map(|after| Deployment { before: Before::Absent, after }).collect(), ready);
        };
        if before == after
            && has_same_config(input)
            && old_owners.files_of(before) == new_owners.files_of(after)
            && watched.agrees_with(base)
        {
            let unedited = |after: Setup| Deployment { before: Before::Applied(after.clone()), after };
            return (new.into_iter().map(unedited).collect(), ready);
        }
        (pair(setups(before, base, old_owners, input.base_config, false).0, new, [base, current]), None)
    }
}

/// The config's environments, or else those that the files show, or else the root as it is.
fn setups<'a>(
    directory: &Path,
    files: &Files<'a>,
    owners: &Owners,
    config: &Config,
    is_unedited: bool,
) -> (Vec<Setup>, Option<Revision<'a>>) {
    let plain = Setup::plain(directory);
    let settings = config.settings_for(&files.first_configuration(directory));
    let named = |(name, variables): &(String, Vec<_>)| Setup {
        environment: Some(name.clone()),
        variables: variables.clone(),
        ..plain.clone()
    };
    if !settings.terraform_environments.is_empty() {
        return (settings.terraform_environments.iter().map(named).collect(), None);
    }
    if settings.discover == Some(false) || !settings.terraform_variables.is_empty() {
        return (vec![plain], None);
    }
    let is_workspace_given = config.terraform_environment.iter().any(|(name, _)| name == WORKSPACE);
    let or_plain = |found: Vec<Setup>| if found.is_empty() { vec![plain.clone()] } else { found };
    let found = variable_files::setups(&plain, owners.files_of(directory), files);
    if is_workspace_given || !workspaces::may_matter(directory, files) {
        return (or_plain(found), None);
    }
    let probed = found.first().unwrap_or(&plain).clone();
    let revision = Revision::alone(Root::load(&probed, files, config), files, is_unedited);
    let found = or_plain(workspaces::setups(&plain, found, &revision.plan, files));
    let is_only = found == [probed];
    (found, is_only.then_some(revision))
}

/// By name, and failing that by likeness, so that renaming a file of variables does not make its groups new.
fn pair(mut old: Vec<Setup>, new: Vec<Setup>, [base, current]: [&Files; 2]) -> Vec<Deployment> {
    let applied = |before: Setup, after: Setup| Deployment { before: Before::Applied(before), after };
    let Some(root) = new.first().map(|setup| Setup::plain(&setup.directory)) else { return Vec::new() };
    // A root that is gone takes its environments with it. A file of variables that is gone destroys nothing.
    if files::configuration(current.list(&root.directory)).is_empty() {
        let gone = |before: Setup| applied(before.clone(), Setup { environment: before.environment, ..root.clone() });
        return old.into_iter().map(gone).collect();
    }
    let (mut paired, mut unnamed) = (Vec::new(), Vec::new());
    for after in new {
        match old.iter().position(|before| before.environment == after.environment) {
            Some(position) => paired.push(applied(old.remove(position), after)),
            None => unnamed.push(after),
        }
    }
    let is_only = paired.is_empty() && old.len() == 1 && unnamed.len() == 1;
    for after in unnamed {
        let own = own_lines(&after, current, base);
        let likeness = |position: &usize| own_lines(&old[*position], base, current).intersection(&own).count();
        let likest = (0..old.len()).max_by_key(likeness);
        let was_plain = old.first().filter(|before| before.environment.is_none());
        let before = match (was_plain, likest) {
            // Only the config or a workspace sets this environment apart, so the base had it too.
            (Some(plain), _) if after.variable_files().all(|path| base.read(path).is_some()) => {
                Before::Applied(Setup { directory: plain.directory.clone(), ..after.clone() })
            }
            (_, Some(position)) if 2 * likeness(&position) >= own.len().max(1) || is_only && was_plain.is_none() => {
                Before::Applied(old.remove(position))
            }
            (Some(plain), _) if !files::configuration(base.list(&plain.directory)).is_empty() => Before::Unclear,
            _ => Before::Absent,
        };
        paired.push(Deployment { before, after });
    }
    let is_unclear = paired.iter().any(|deployment| matches!(deployment.before, Before::Unclear));
    paired.extend(old.pop().filter(|_| is_unclear).map(|before| applied(before, root)));
    paired
}

/// The lines of the files of variables that only the revision `files` has.
fn own_lines(setup: &Setup, files: &Files, other: &Files) -> BTreeSet<String> {
    let automatic = files.list(&setup.directory).into_iter().filter(|path| files::is_automatic_values(path));
    let own = setup.variable_files().cloned().chain(automatic).filter(|path| other.read(path).is_none());
    let texts = own.filter_map(|path| files.read(&path)).map(|file| &files.sources[file].text);
    texts.flat_map(|text| text.lines().map(|line| line.replace(' ', ""))).collect()
}

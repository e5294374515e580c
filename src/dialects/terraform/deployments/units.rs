//! Finds the Terragrunt units that deploy node groups.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Before, Deployment, Setup};
use crate::config::Config;
use crate::dialect::Input;
use crate::dialects::terraform::discovery;
use crate::dialects::terraform::files::{self, Files};
use crate::dialects::terraform::root::Root;
use crate::dialects::terraform::terragrunt::{self, Outline, UNIT_FILE};
use crate::parallel;

#[derive(Default)]
pub struct Units {
    pub deployments: Vec<Deployment>,
    /// The modules that units deploy, or did in the base if the module is gone too.
    pub modules: BTreeSet<PathBuf>,
}

/// A directory with a file of Terragrunt, among those that were asked for or those `nearby`.
pub fn sign<'a>(files: &Files<'a>, nearby: &[&'a Path]) -> Option<&'a Path> {
    let mut around = files.directories().chain(nearby.iter().copied());
    around.find(|directory| files.tracked(directory).iter().any(|path| terragrunt::is_config(path)))
}

/// With a [`sign`], the whole repository is searched. `has_own_values` says whether files of variables were found for a
/// module.
pub fn find(
    current: &Files,
    base: Option<&Files>,
    sign: Option<&Path>,
    has_own_values: &(dyn Fn(&Path) -> bool + Sync),
    input: &Input,
) -> Units {
    let is_unit =
        |directory: &Path, files: &Files| files.tracked(directory).iter().any(|path| path.ends_with(UNIT_FILE));
    let is_outside = |directory: &Path| !input.current.covers(directory);
    let outer = sign.map(|sign| input.current.search(&[&current.boundary(sign)], &is_outside)).unwrap_or_default();
    let mut directories = BTreeSet::new();
    directories.extend(outer.iter().filter(|path| path.ends_with(UNIT_FILE)).filter_map(|path| path.parent()));
    for files in base.into_iter().chain([current]) {
        directories.extend(files.directories().filter(|directory| is_unit(directory, files)));
    }
    let directories = Vec::from_iter(directories);
    let new = with_groups(&directories, current, input.config);
    let old = base.map(|base| with_groups(&directories, base, input.base_config)).unwrap_or_default();
    let has_code = |directory: &Path, files: &Files| !files::configuration(files.tracked(directory)).is_empty();
    let mut units = Units::default();
    units.modules.extend(old.values().flatten().filter(|module| !has_code(module, current)).cloned());
    for directory in directories.into_iter().filter(|one| new.contains_key(one) || old.contains_key(one)) {
        let (after, module) = (Setup::of_unit(directory, current), new.get(directory).and_then(Option::as_ref));
        // Without its `terragrunt.hcl`, a module that was its own unit is a plain root again.
        if !is_unit(directory, current) && has_code(directory, current) {
            continue;
        }
        let root = || Root::load(&after, current, input.config);
        let is_asked = |path: &PathBuf| input.current.covers(path);
        let holds_asked = |module: &PathBuf| files::configuration(current.tracked(module)).iter().any(is_asked);
        let reads_asked = || root().value_files.iter().any(|&file| is_asked(&current.sources[file].path));
        if !(is_asked(&directory.join(UNIT_FILE)) || module.is_some_and(holds_asked) || reads_asked()) {
            continue;
        }
        // Where the unit picks a file of variables at run time, the module's own environments show what it may get.
        let is_open = || root().unit.is_some_and(|unit| unit.unlisted.is_some());
        units.modules.extend(module.filter(|module| !(has_own_values(module) && is_open())).cloned());
        let before = match base {
            Some(base) if base.read(&directory.join(UNIT_FILE)).is_some() => Before::Applied(after.clone()),
            Some(base) if has_code(directory, base) => Before::Applied(Setup::plain(directory)),
            _ => Before::Absent,
        };
        units.deployments.push(Deployment { before, after });
    }
    units
}

/// The units among `directories` that may make groups, each with its module if that is in the repository.
fn with_groups<'a>(directories: &[&'a Path], files: &Files, config: &Config) -> HashMap<&'a Path, Option<PathBuf>> {
    let outlines: Vec<(&Path, Outline)> =
        parallel::filter_map(directories, |&one| Some((one, Outline::of(one, files, config)?)));
    let included: HashSet<&PathBuf> = outlines.iter().flat_map(|(_, outline)| &outline.includes).collect();
    let places =
        outlines.iter().flat_map(|(directory, outline)| outline.module.as_deref().into_iter().chain([*directory]));
    let mut makers: HashSet<&Path> = places.collect();
    makers.retain(|module| !discovery::modules(files, &[module]).0.is_empty());
    let has_groups = |directory: &Path, outline: &Outline| {
        outline.has_other_groups
            || makers.contains(directory)
            || outline.module.as_deref().is_some_and(|m| makers.contains(m))
    };
    let units =
        outlines.iter().filter(|(one, outline)| has_groups(one, outline) && !included.contains(&one.join(UNIT_FILE)));
    units.map(|(directory, outline)| (*directory, outline.module.clone())).collect()
}

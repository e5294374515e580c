//! Matches the root modules of two revisions. A root is known by its state, so it may move to another directory.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::dialect::Input;
use crate::dialects::terraform::discovery;
use crate::dialects::terraform::files::Files;
use crate::dialects::terraform::module::Module;
use crate::dialects::terraform::planner;
use crate::dialects::terraform::root::Root;

/// The settings of a backend that say where states are kept.
const STORE: &[&str] = &["bucket", "storage_account_name", "container_name", "organization", "workspace_key_prefix"];

/// Those that pick one state.
const STATE: &[&str] = &["key", "prefix", "path", "address", "name", "secret_suffix", "schema_name"];

/// A root module's directory in each revision. One side may hold nothing.
pub struct Directories {
    pub before: PathBuf,
    pub after: PathBuf,
}

#[derive(Default, PartialEq)]
struct Backend {
    kind: String,
    settings: HashSet<(String, String)>,
}

impl Backend {
    /// `None` when the directory holds no module.
    fn of(directory: &Path, files: &Files) -> Option<Self> {
        let module = Module::load(directory, files, files.repository(directory));
        let blocks = module.unnamed.iter().flat_map(|block| &block.body.blocks);
        let Some(block) = blocks.rev().find(|block| block.kind == "backend" || block.kind == "cloud") else {
            return (!module.files.is_empty()).then(Self::default);
        };
        let attributes = [block].into_iter().chain(block.body.blocks_of("workspaces")).flat_map(|b| &b.body.attributes);
        let settings = attributes
            .filter(|setting| STORE.iter().chain(STATE).any(|name| setting.name == name))
            .filter_map(|setting| Some((setting.name.to_string(), setting.value.as_literal()?.to_owned())));
        Some(Self { kind: block.labels.first().unwrap_or(&block.kind).to_string(), settings: settings.collect() })
    }

    /// False where the directory, or a flag of `terraform init`, picks the state.
    fn names_its_state(&self) -> bool {
        self.kind != "local" && self.settings.iter().any(|(name, _)| STATE.contains(&name.as_str()))
    }
}

/// `roots` and `called` are the modules of the current revision.
pub fn matched(
    roots: &BTreeSet<PathBuf>,
    called: &BTreeSet<PathBuf>,
    current: &Files,
    base: Option<&Files>,
    input: &Input,
) -> Vec<Directories> {
    let in_place = |directory: &PathBuf| Directories { before: directory.clone(), after: directory.clone() };
    let Some(base) = base else { return roots.iter().map(in_place).collect() };
    let outer = roots.iter().map(PathBuf::as_path).filter(|root| !input.current.covers(root));
    let old_roots = discovery::modules(base, &Vec::from_iter(base.directories().chain(outer))).0;
    let mut left: Vec<(&PathBuf, Backend)> = old_roots
        .difference(roots)
        .filter_map(|old| Some((old, Backend::of(old, base)?)))
        .filter(|(old, backend)| called.contains(*old) || Backend::of(old, current).is_none_or(|now| now != *backend))
        .collect();
    let groups = |directory: &Path, files: &Files, config| -> HashSet<_> {
        let plan = planner::plan(&Root::load(&super::Setup::plain(directory), files, config), files);
        let spots = plan.blind_spots.iter().filter(|spot| spot.has_groups).map(|spot| (None, spot.address.clone()));
        let listed =
            plan.groups.iter().map(|group| (group.cluster().map(|name| name.fingerprint()), group.name.clone()));
        listed.chain(spots).collect()
    };
    let mut moved = BTreeSet::new();
    let mut origin_of = |new: &PathBuf| {
        if left.is_empty() || old_roots.contains(new) {
            return None;
        }
        let backend = Backend::of(new, current).filter(|now| Backend::of(new, base).as_ref() != Some(now))?;
        let fitting: Vec<usize> = (0..left.len()).filter(|&position| left[position].1 == backend).collect();
        let position = match fitting[..] {
            [] => return None,
            [only] if backend.names_its_state() => only,
            _ => {
                let own = groups(new, current, input.config);
                let shared =
                    |position: usize| groups(left[position].0, base, input.base_config).intersection(&own).count();
                let rank =
                    |position: usize| (shared(position), left[position].0.file_name() == new.file_name(), position);
                fitting.into_iter().map(rank).max().filter(|&(shared, ..)| shared > 0)?.2
            }
        };
        let (old, _) = left.remove(position);
        moved.insert(old);
        Some(old.clone())
    };
    let pair =
        |new: &PathBuf| Directories { before: origin_of(new).unwrap_or_else(|| new.clone()), after: new.clone() };
    let mut all: Vec<Directories> = roots.iter().map(pair).collect();
    all.extend(old_roots.difference(roots).filter(|old| !called.contains(*old) && !moved.contains(old)).map(in_place));
    all
}

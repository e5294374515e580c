//! Finds the policies that the flags and the config ask for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Policy, read, shipped};
use crate::config::PolicyRequest;
use crate::dialect::Dialect;
use crate::finding::{Page, current_id};
use crate::source::{Disk, Fatal, Revision, Sources, is_yaml};
use crate::text::{self, code};

/// `selected` holds every `select` entry, since naming a shipped policy there turns it on too.
pub fn load(
    requests: &[PolicyRequest],
    selected: &[&str],
    dialects: &[Box<dyn Dialect>],
    built_in: &dyn Fn() -> Vec<Page>,
    sources: &Sources,
) -> Result<Vec<Policy>, Fatal> {
    let (mut files, mut ids) = (Vec::new(), Vec::new());
    for request in requests {
        let at = |fatal: Fatal| Fatal { span: request.span, ..fatal };
        let (path, name) = (request.path(), request.name.to_string_lossy());
        if path.exists() {
            files.extend(files_at(&path, sources).map_err(at)?);
        } else if shipped::is_shipped(&name) {
            ids.push(name.into_owned());
        } else {
            let near = text::nearest(&name, shipped::shipped_ids()).map(|id| format!("did you mean `{id}`?"));
            let help =
                near.unwrap_or_else(|| "name a file, a directory, or an id that `iglint rules` lists".to_owned());
            return Err(at(Fatal::new(format!("the policy {} does not exist", code(&name))).help(help)));
        }
    }
    let mut policies = Vec::new();
    for path in text::distinct(files) {
        let unreadable =
            |cause: String| Fatal::new(format!("{} cannot be read: {cause}", code(&sources.display(&path))));
        let file = Disk::default().read(&path).map_err(|error| unreadable(error.to_string()))?;
        let file = sources.add(file.ok_or_else(|| unreadable("it is not a regular file".to_owned()))?);
        policies.extend(read::policies(file, dialects, sources)?);
    }
    if !policies.is_empty() {
        check_ids(&policies, &built_in(), sources)?;
    }
    for id in shipped::shipped_ids() {
        let is_asked = ids.iter().any(|prefix| id.starts_with(prefix));
        if is_asked || selected.iter().any(|prefix| id.starts_with(prefix)) {
            let read = read::policies(shipped::file(id, sources), dialects, sources)?;
            policies.extend(read.into_iter().map(|policy| Policy { needs_selecting: !is_asked, ..policy }));
        }
    }
    Ok(policies)
}

fn files_at(path: &Path, sources: &Sources) -> Result<Vec<PathBuf>, Fatal> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let unreadable = |error| Fatal::new(format!("{} cannot be read: {error}", code(&sources.display(path))));
    let walk = ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build();
    let mut files: Vec<PathBuf> =
        walk.map(|entry| Ok(entry.map_err(unreadable)?.into_path())).collect::<Result<_, Fatal>>()?;
    files.retain(|file| is_yaml(file) && !file.is_dir());
    if files.is_empty() {
        return Err(Fatal::new(format!("{} holds no `.yaml` or `.yml` file", code(&sources.display(path)))));
    }
    Ok(files)
}

fn check_ids(policies: &[Policy], built_in: &[Page], sources: &Sources) -> Result<(), Fatal> {
    let mut seen = HashMap::new();
    for Policy { page, id_span, .. } in policies {
        let taken = |by: String| Fatal::new(format!("the id `{}` is taken by {by}", page.id)).at(*id_span);
        if built_in.iter().any(|own| own.id == current_id(&page.id)) || shipped::shipped_ids().any(|id| id == page.id) {
            return Err(taken("a built-in rule".to_owned()).help("start the id with your team's name"));
        }
        if let Some(first) = seen.insert(&page.id, *id_span) {
            let place = format!("{}:{}", sources.name(first.file), sources[first.file].line_of(first.start));
            return Err(
                taken(format!("the policy at {place}")).help("rename one, or make them two `checks` of one policy")
            );
        }
    }
    Ok(())
}

//! What only the two revisions together show.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::INDEX_MOVED;
use super::build::Record;
use super::revisions::{Pair, Revision};
use crate::dialect::UnseenEdit;
use crate::finding::Finding;
use crate::source::Sources;
use crate::text::code;

/// The operations that are as they were, while the item that they changed has moved to another index.
pub fn moved_indexes(before: &Record, after: &Record, sources: &Sources) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut former: HashMap<(&str, &str, &Path), Vec<&String>> = HashMap::new();
    let mut listed: HashSet<(&str, &str)> = HashSet::new();
    for (object, hit) in &before.hits {
        former.entry((object, &hit.path, &sources[hit.span.file].path)).or_default().push(&hit.item);
        listed.extend(hit.list.iter().flatten().map(|name| (&**object, &**name)));
    }
    let [changed_before, changed_after] = [before, after].map(|record| -> HashSet<(&str, &str)> {
        record.hits.iter().map(|(object, hit)| (&**object, &*hit.item)).collect()
    });
    for (object, hit) in &after.hits {
        let key = (&**object, &*hit.path, &*sources[hit.span.file].path);
        let Some(&[was]) = former.get(&key).map(Vec::as_slice) else { continue };
        // Where another operation now changes the item, the indexes were brought up to date.
        let is_still_changed = changed_after.contains(&(&**object, &**was));
        let was_changed = changed_before.contains(&(&**object, &*hit.item));
        if *was == hit.item || is_still_changed && was_changed {
            continue;
        }
        let help = match hit.list.iter().position(|name| name.as_ref() == Some(was)) {
            Some(index) => format!("{} is now at index {index}: use that, or restore the list's order", code(was)),
            None if listed.contains(&(&**object, &*hit.item)) => {
                format!("the list no longer has {}: remove this operation, or add the item back", code(was))
            }
            // The item was only renamed.
            None => continue,
        };
        let message = format!(
            "this index now points to {} of {object}; before the edit it pointed to {}",
            code(&hit.item),
            code(was)
        );
        let finding = Finding::warning(hit.span, message).related(hit.item_span, "the item that it now changes");
        let finding = finding.note("kustomize counts items from 0, and applies the operation to whichever is there");
        findings.push(finding.help(help).of_rule(&INDEX_MOVED));
    }
    findings
}

/// An Application or a Flux Kustomization that is pointed at another directory changes no environment, but a cluster.
pub fn redirections(old: &Revision, new: &Revision, pairs: &[Pair]) -> Vec<UnseenEdit> {
    let built: HashSet<&Path> = pairs.iter().map(|pair| &*pair.plan.directory).collect();
    let [before, after] = [old, new].map(|side| {
        let mut directories: HashMap<(&Path, &str), Vec<&Path>> = HashMap::new();
        side.found
            .deployments
            .iter()
            .for_each(|it| directories.entry((&it.file, &it.name)).or_default().push(&it.directory));
        directories
    });
    let redirected = new.found.deployments.iter().filter(|one| {
        let (key, directory) = ((&*one.file, &*one.name), &*one.directory);
        let Some((before, after)) = before.get(&key).zip(after.get(&key)) else { return false };
        let is_left = |former: &&Path| {
            !after.contains(former)
                && (built.contains(directory) || built.contains(former))
                && new.files.kustomization_in(former).is_some()
        };
        !before.contains(&directory) && before.iter().any(is_left)
    });
    let reason = "it now deploys another directory; compare the two with `iglint diff NEW --base OLD`";
    redirected.map(|one| UnseenEdit { span: one.path_span, reason: reason.to_owned() }).collect()
}

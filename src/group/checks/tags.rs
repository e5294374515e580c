//! Tags that AWS refuses.

use crate::aws::{MOST_TAGS, tag_key_fault, tag_value_fault};
use crate::finding::Finding;
use crate::group::{NodeGroup, Pair, Tags};

const REFUSED: &str = "AWS refuses to create or tag the resource";

pub fn invalid(group: &NodeGroup, out: &mut Vec<Finding>) {
    let Some(aws) = &group.aws else { return };
    let mut report = |found: Option<Finding>| out.extend(found.map(|finding| finding.note(REFUSED)));
    for tag in aws.tags.iter().flat_map(|tags| &tags.items) {
        report(of_key(tag));
        report(of_value(tag));
    }
    // The resources of one group mostly share their tags.
    report(aws.tags.iter().max_by_key(|tags| tags.written + tags.added).and_then(too_many));
}

fn of_key(tag: &Pair) -> Option<Finding> {
    let fault = tag_key_fault(&tag.key.value)?;
    Some(Finding::error(tag.key.span, format!("this tag's key {fault}")).help("rename it"))
}

fn of_value(tag: &Pair) -> Option<Finding> {
    let value = tag.value.as_ref()?;
    let fault = tag_value_fault(&value.value)?;
    Some(Finding::error(value.span, format!("this tag's value {fault}")).help("shorten it"))
}

fn too_many(&Tags { span, written, added, .. }: &Tags) -> Option<Finding> {
    let total = written + added;
    (total > MOST_TAGS).then(|| {
        let finding = Finding::error(span, format!("this makes {total} tags, and AWS allows {MOST_TAGS}"))
            .help(format!("remove at least {}", total - MOST_TAGS));
        if added > 0 { finding.label(format!("this count includes {added} added automatically")) } else { finding }
    })
}

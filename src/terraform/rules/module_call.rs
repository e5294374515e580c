//! Calls of the EKS module that let an unrelated apply disturb the nodes.

use super::prelude::*;

pub fn depends_on(cx: &Context, out: &mut Vec<Finding>) {
    let places = cx.plan.module_uses.iter().filter_map(|call| call.depends_on);
    out.extend(text::distinct(places).into_iter().map(|span| {
        Finding::warning(span, "`depends_on` on the EKS module defers all its data sources")
            .note("whenever a dependency has a pending change, the plan replaces the roles' policy attachments, which can leave live nodes without them")
            .help("remove it, and pass the dependency's outputs as inputs instead")
    }));
}

pub fn follows_newest_image(cx: &Context, out: &mut Vec<Finding>) {
    let places =
        cx.plan.groups.iter().filter_map(|group| Some((group.module.as_ref()?.newest_image?, group.is_managed())));
    out.extend(text::distinct(places).into_iter().map(|(span, is_managed)| {
        let (groups, pin) = match is_managed {
            true => ("managed", "set `use_latest_ami_release_version = false`"),
            false => ("self-managed", "set `ami_id`"),
        };
        Finding::advice(span, format!("the module rolls {groups} groups whenever a new image is published"))
            .note("it looks the image up in every plan, so the next apply replaces the nodes, whatever it was meant to change")
            .help(format!("{pin} in each group, if rolls should follow only from edits"))
    }));
}

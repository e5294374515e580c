//! Nodes whose pods get no network, no load balancer or no metadata service.

use super::prelude::*;
use super::read::{self, key_span};
use crate::aws::CLUSTER_TAG;
use crate::dialects::terraform::describe::OTHER_PLUGINS;
use crate::source::Span;

const HOP_LIMIT: &str = "metadata_options.http_put_response_hop_limit";
const NEVER_READY: &str =
    "in a new cluster, nodes without a network plug-in never become ready, so the group fails to create";

/// Whether any file of the root module has one of the words, or names another network plug-in.
fn may_be_set_up_elsewhere(cx: &Context, words: &[&'static str]) -> bool {
    cx.plan.mentions(&[words, &OTHER_PLUGINS].concat(), cx.sources)
}

/// Only a managed group waits for its nodes to become ready.
pub fn cni_not_ready(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let is_empty = group.resource.get("scaling_config.desired_size").and_then(|size| size.as_int()) == Some(0);
    let module = group.module.as_ref();
    let cluster = cx.plan.own_cluster(group);
    let Some(cluster) = cluster.filter(|_| group.is_managed() && !is_empty) else { return };
    let switch = match module.filter(|module| module.cluster.is_some()) {
        Some(module) => module.joining.no_default_addons,
        None => cluster
            .get("bootstrap_self_managed_addons")
            .filter(|switch| switch.as_bool() == Some(false) && read::lacks(&cluster, "compute_config"))
            .map(|switch| switch.span),
    };
    let Some(switch) = switch else { return };
    // A cluster that is in the base probably runs already, with whatever plug-in it was given.
    let severity =
        if cluster.previous.is_some() && !read::is_new(&cluster) { Severity::Advice } else { Severity::Warning };
    let because = if read::is_module_default(group, switch) {
        "from release 21, the module tells EKS not to install the VPC CNI"
    } else {
        "this tells EKS not to install the VPC CNI"
    };
    if let Some(addon) = module.and_then(|module| module.joining.vpc_cni()) {
        if addon.get("before_compute").is_none_or(|early| early.as_bool() == Some(false)) {
            out.push(
                Finding::new(severity, key_span(&addon), "the VPC CNI is installed only after the node groups")
                    .related(switch, because)
                    .note(NEVER_READY)
                    .help("set `before_compute = true` in this add-on; a cluster that already runs works without it"),
            );
        }
        return;
    }
    let addons = module.and_then(|module| module.joining.addons.as_ref()).filter(|addons| !addons.is_null());
    if addons.is_some_and(|addons| addons.entries().is_none())
        || may_be_set_up_elsewhere(cx, &["vpc-cni", "vpc_cni", "aws-node", "aws_eks_addon", "blueprints-addons"])
    {
        return;
    }
    // A call that says nothing of add-ons may be that of an upgraded cluster, which keeps those that it had.
    let is_unspoken = addons.is_none() && read::is_module_default(group, switch) && !read::is_new(&cluster);
    let message = "nothing here installs a network plug-in for the nodes";
    let finding = Finding::new(if is_unspoken { Severity::Advice } else { severity }, switch, message).label(because);
    let finding =
        addons.into_iter().fold(finding, |finding, addons| finding.related(key_span(addons), "no `vpc-cni` here"));
    out.push(finding.note(NEVER_READY).help(match module {
        Some(_) => "add `vpc-cni = { before_compute = true }` to the module's add-ons",
        None => "add an `aws_eks_addon` for `vpc-cni` that does not wait for the node groups",
    }));
}

pub fn cni_without_permissions(group: &Group, cx: &Context, out: &mut Vec<Finding>) {
    let Some(joining) = group.module.as_ref().map(|module| &module.joining) else { return };
    let Some((detached, addon)) = joining.cni_policy_detached.zip(joining.vpc_cni()) else { return };
    let has_role = ["service_account_role_arn", "pod_identity_association"].iter().any(|key| addon.get(key).is_some());
    let signs = ["amazoneks_cni", "vpc_cni", "aws-node", "role-arn", "assignprivateipaddresses", "assignipv6addresses"];
    if !has_role && !may_be_set_up_elsewhere(cx, &signs) {
        out.push(
            Finding::warning(detached, "the VPC CNI has no permission to give these nodes' pods addresses")
                .related(key_span(&addon), "the add-on has no role of its own")
                .note("`aws-node` fails, so the nodes never become ready")
                .help("remove this, or give the add-on a `service_account_role_arn` or a `pod_identity_association`"),
        );
    }
}

pub fn cluster_tag_twice(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Some(template) = read::template(group) else { return };
    let ids = template.get("vpc_security_group_ids").filter(|ids| !ids.is_blank());
    let Some(ids) = ids.or_else(|| template.get("network_interfaces.security_groups")) else { return };
    let ids = ids.items().unwrap_or_default().iter();
    let mut tagged: Vec<(Span, &str)> = text::distinct(ids.filter_map(|id| cluster_tag(id, group)));
    // The module's own group is the one that the user did not write.
    tagged.sort_by_key(|(span, _)| read::is_module_default(group, *span));
    if let [(span, first), (other, second), ..] = tagged[..] {
        out.push(
            Finding::warning(span, "the nodes get two security groups with the cluster's tag")
                .label(first)
                .related(other, second)
                .note("a load balancer's controller needs exactly one, so it cannot open the nodes to a load balancer")
                .help(match group.module {
                    Some(_) => "attach only one of them; `create_node_security_group = false` drops the module's",
                    None => "attach only one of them, or take the tag off your own",
                }),
        );
    }
}

/// What gives the security group `id` the tag of the group's cluster, with words for it.
fn cluster_tag(id: &Value, group: &Group) -> Option<(Span, &'static str)> {
    let module = group.module.as_ref();
    let source = id.source()?;
    if source.kind == read::CLUSTER && id.symbol()?.name.ends_with("cluster_security_group_id") {
        let place = module.and_then(|module| module.joining.primary_security_group).unwrap_or(id.span);
        return Some((place, "EKS tags the cluster's primary security group"));
    }
    if let Some(module) =
        module.filter(|module| source.address == format!("{}.aws_security_group.node[0]", module.call))
    {
        let words = "the module tags the security group that it makes for the nodes";
        return module.joining.tags_shared_security_group.then_some((module.release.span, words));
    }
    let in_call = module.and_then(|module| module.cluster.as_ref()?.get("name"));
    let key = format!("{CLUSTER_TAG}{}", in_call.or_else(|| group.cluster())?.as_str()?);
    let tag = source.get("tags").filter(|_| source.kind == "aws_security_group")?.entries()?.get(key.as_str())?.clone();
    (!tag.is_null()).then(|| (key_span(&tag), "this tags a security group of the nodes"))
}

pub fn hop_limit_lowered(group: &Group, _: &Context, out: &mut Vec<Finding>) {
    let Some(template) = read::template(group) else { return };
    let before = template.previous.as_ref().and_then(|old| old.get(HOP_LIMIT)?.as_int()).filter(|hops| *hops > 1);
    let Some((before, after)) = before.zip(template.get(HOP_LIMIT)) else { return };
    let needs_token = template.get("metadata_options.http_tokens").is_some_and(|it| it.as_str() == Some("required"));
    if after.as_int() == Some(1) && needs_token && read::is_module_default(group, after.span) {
        out.push(
            Finding::warning(after.span, format!("the nodes' metadata hop limit falls from {before} to 1"))
                .label("1 is the module's default from release 21")
                .note("on new nodes, a pod outside the host network can no longer get its region or credentials from the metadata service")
                .help(format!(
                    "set `http_put_response_hop_limit` in each group's `metadata_options`: {before} to keep it, or 1 if no pod needs the service"
                )),
        );
    }
}

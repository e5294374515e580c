//! Managed node groups and Auto Scaling groups.

use compact_str::CompactString;

use super::disks;
use super::values::{self, any, entries, equals, flag, is_listed, known, over, setting};
use crate::aws::LAST_AL2_MINOR;
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::provider::{ALL_TAGS, DEFAULT_INSTANCE_TYPE, FIRST_WITH_AL2023};
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::rules::read::{self, CONFIGURATION, OVERRIDES, block_fields};
use crate::dialects::terraform::{describe, eks_module};
use crate::fleet::{Entries, Member};
use crate::group::{Known, NodeGroup, Pair, Part, Setting, Text};
use crate::syntax::Field;
use crate::version::Version;

/// What a group's machines are launched from.
#[derive(Clone, Copy)]
pub enum Launch<'a> {
    /// A managed group without a template.
    ByEks,
    /// A launch template or a launch configuration.
    From(&'a Resource),
    Unknown,
}

impl<'a> Launch<'a> {
    fn field(self, group: &'a Group, key: &str) -> Field<'a> {
        match self {
            Self::From(template) => template.field().child(key),
            // This is blank, as all the template's settings are.
            Self::ByEks => group.resource.field().child("launch_template"),
            Self::Unknown => Field::unknown(group.resource.span),
        }
    }
}

pub fn complete(member: Member, described: NodeGroup, group: &Group, plan: &Survey) -> Member {
    let (resource, config) = (&group.resource, group.resource.field());
    let template = describe::launcher(group);
    let varies = described.aws.as_ref().is_some_and(|aws| aws.image.varies);
    let launch = match &template {
        Some(template) if !varies => Launch::From(template),
        None if group.is_managed() && read::lacks(resource, "launch_template") => Launch::ByEks,
        _ => Launch::Unknown,
    };
    let version = match read::lacks(resource, "version") {
        true => described.kubernetes.clone().or_else(|| cluster_version(group, plan)),
        false => describe::version(resource),
    };
    // User data can give the kubelet labels and taints, and an Auto Scaling group has no other way to.
    let may_add = |word: &str| {
        let mut parts = described.aws.iter().flat_map(|aws| &aws.boot.parts);
        !group.is_managed()
            || matches!(launch, Launch::Unknown)
            || parts.any(|part| matches!(part, Part::Text { text, .. } if text.to_ascii_lowercase().contains(word)))
    };
    let (mut labels, may_add_taints) = (entries(resource.get("labels"), resource.span), may_add("taints"));
    labels.is_complete &= !may_add("node-labels");
    let of_template = template_tags(group, launch);
    let (tags, instance_tags) = match group.is_managed() {
        true => (over(managed_tags(resource), &of_template), of_template),
        false => (over(tag_blocks(config, false), &of_template), over(tag_blocks(config, true), &of_template)),
    };
    Member {
        image: image(group, launch, &described, version.as_ref().map(|version| version.value)),
        kubernetes: values::minor(version),
        machine_types: machine_types(group, launch),
        spot: spot(group, launch),
        min: described.min.or_unknown(),
        max: described.max.or_unknown(),
        tags,
        instance_tags,
        labels,
        taints: if may_add_taints { Known::Unknown } else { values::taints(config.child("taint"), described.taints) },
        imdsv2: imdsv2(group, launch),
        public_ip: public_ip(group, launch),
        volumes: disks::on_aws(group, launch),
        ..member
    }
}

fn cluster_version(group: &Group, plan: &Survey) -> Option<Setting<Version>> {
    let cluster = plan.own_cluster(group).or_else(|| plan.cluster_named(&group.cluster()?))?;
    describe::version(&cluster)
}

fn image(group: &Group, launch: Launch, described: &NodeGroup, version: Option<Version>) -> Known<CompactString> {
    if let Launch::From(template) = launch
        && let Some(id) = template.get("image_id").filter(|id| !id.is_blank())
    {
        let looked_up_by = described.aws.as_ref().and_then(|aws| aws.image.names.first()).filter(|_| !id.is_sensitive);
        let ami_type = || values::text(&eks_module::ami_type_of(&id)?);
        return known(values::text(&id).or_else(ami_type).or_else(|| looked_up_by.cloned()));
    }
    let written = Known::text(group.resource.field().child("ami_type"));
    // The default is that of the version at which the group was created, which may have been an earlier one.
    match version.filter(|_| describe::has_default_image(group)) {
        Some(version) if version.minor > LAST_AL2_MINOR => written.or(group.resource.span, "AL2023_x86_64_STANDARD"),
        Some(version) if version.series() < FIRST_WITH_AL2023 => written.or(group.resource.span, "AL2_x86_64"),
        _ => written.or_unknown(),
    }
}

fn machine_types(group: &Group, launch: Launch) -> Known<Vec<Text>> {
    let config = group.resource.field();
    let (listed, overrides) = (config.child("instance_types"), setting(config, OVERRIDES));
    let of_template = launch.field(group, "instance_type");
    let has_requirements = |holder: Field| holder.is_set() && !holder.is_blank();
    if !listed.is_blank() {
        values::machine_types(listed.items())
    } else if block_fields(overrides).any(|entry| has_requirements(entry.child("instance_requirements"))) {
        Known::Unset
    } else if !overrides.is_blank() {
        let named = |entry| Some(Field::child(entry, "instance_type")).filter(|name| !name.is_blank());
        values::machine_types(block_fields(overrides).map(|entry| named(entry).unwrap_or(of_template)))
    } else if has_requirements(launch.field(group, "instance_requirements")) {
        Known::Unset
    } else if group.is_managed() {
        values::one_type(Known::text(of_template).or(group.resource.span, DEFAULT_INSTANCE_TYPE))
    } else {
        values::machine_types([of_template])
    }
}

fn spot(group: &Group, launch: Launch) -> Known<bool> {
    let (config, span) = (group.resource.field(), group.resource.span);
    if group.is_managed() {
        return equals(config.child("capacity_type"), "SPOT").or(span, false);
    }
    let policy = config.child("mixed_instances_policy");
    if !policy.is_blank() {
        let share = setting(policy, "instances_distribution.on_demand_percentage_above_base_capacity");
        return Known::of(share, describe::number(share).get().map(|percent| percent.value < 100)).or(span, false);
    }
    let (market, price) = (launch.field(group, "instance_market_options"), launch.field(group, "spot_price"));
    let has_price = Known::of(price, (price.is_set() && !price.is_blank()).then_some(true));
    any([equals(setting(market, "market_type"), "spot").or(span, false), has_price.or(span, false)])
}

/// Where the template is silent, the account and the image decide.
fn imdsv2(group: &Group, launch: Launch) -> Known<bool> {
    let option = |key| setting(launch.field(group, "metadata_options"), key);
    let is_off = equals(option("http_endpoint"), "disabled").or(group.resource.span, false);
    any([equals(option("http_tokens"), "required"), is_off])
}

/// Where the template is silent, the subnet decides.
fn public_ip(group: &Group, launch: Launch) -> Known<bool> {
    const KEY: &str = "associate_public_ip_address";
    match launch {
        Launch::From(holder) if holder.kind == CONFIGURATION => flag(holder.field().child(KEY)).or_unknown(),
        _ => any(block_fields(launch.field(group, "network_interfaces")).map(|interface| flag(interface.child(KEY)))),
    }
}

/// With the provider's default tags.
fn managed_tags(group: &Resource) -> Entries {
    let own = entries(group.get("tags"), group.span);
    let Some(all) = group.get(ALL_TAGS) else { return own };
    let all = entries(Some(all), group.span);
    // A saved plan may not know all the tags yet.
    Entries { span: own.span, ..if all.is_complete { all } else { over(own, &all) } }
}

/// Those that a launch template gives to instances.
fn template_tags(group: &Group, launch: Launch) -> Entries {
    let mut tags = entries(None, group.resource.span);
    tags.is_complete = is_listed(launch.field(group, "tag_specifications"));
    let Launch::From(template) = launch else { return tags };
    for block in read::blocks(template, "tag_specifications") {
        // The model of the EKS module's early releases leaves the type out.
        match block.get("resource_type").map_or(Some("instance".into()), |kind| kind.text()).as_deref() {
            Some("instance") => tags = over(entries(block.get("tags"), group.resource.span), &tags),
            Some(_) => {}
            None => tags.is_complete = false,
        }
    }
    tags
}

/// An Auto Scaling group's tags, or only those that it passes on to its instances.
fn tag_blocks(config: Field, only_propagated: bool) -> Entries {
    let lists = ["tag", "tags"].map(|key| config.child(key));
    let mut tags =
        Entries { span: lists[0].key_span(), items: Vec::new(), is_complete: lists.into_iter().all(is_listed) };
    for tag in lists.into_iter().flat_map(block_fields) {
        // Only the EKS module's tags lack the setting, and it propagates them all.
        let propagates = flag(tag.child("propagate_at_launch")).or(tags.span, true);
        let counts = if only_propagated { propagates.get().map(|it| it.value) } else { Some(true) };
        match (counts, Text::text(tag.child("key"))) {
            (Some(false), _) => {}
            (Some(true), Some(key)) => tags.items.push(Pair { key, value: scalar(tag.child("value")) }),
            _ => tags.is_complete = false,
        }
    }
    tags
}

/// Terraform converts a number or a boolean to a string.
fn scalar(field: Field) -> Option<Text> {
    let converted = || field.bool().map(|it| it.to_string()).or_else(|| Some(field.int()?.to_string()));
    Text::text_or_empty(field).or_else(|| Some(Text::of(field, converted()?)))
}

//! A node group, written out or made by the EKS module, as a [`NodeGroup`].

mod aks;
pub mod boot;
mod gke;
mod launch;
mod nodes;
mod spot;

use std::rc::Rc;

pub use nodes::OTHER_PLUGINS;

use super::cloud::Cloud;
use super::plan::Group;
use super::provider::ALL_TAGS;
use super::resource::Resource;
use super::rules::Survey;
use super::rules::read::{self, CLUSTER, CONFIGURATION, OVERRIDES, TEMPLATE, block_fields, nested};
use crate::aws::{self, Architecture, LAST_AL2_MINOR, OsFamily};
use crate::group::{AwsGroup, GroupKind, Image, Known, Label, NodeGroup, Pair, Setting, Tags, Taint, Text, Volume};
use crate::kubernetes::TAINT_EFFECTS;
use crate::source::Sources;
use crate::syntax::Field;
use crate::text::fold;
use crate::version::Version;

const OLDEST_EKS_MINOR: u32 = 10;
const MALFORMED: &str = "the group fails to create, or its nodes never join";

/// A resource whose settings groups share. It is checked even when no group at hand is known to use it.
pub fn shared(resource: &Resource) -> Option<NodeGroup> {
    match resource.kind.as_str() {
        TEMPLATE | CONFIGURATION => Some(NodeGroup {
            machine_types: Text::text(resource.field().child("instance_type")).into_iter().collect(),
            aws: Some(launch::settings(resource, None)),
            ..NodeGroup::default()
        }),
        CLUSTER => {
            let support_type = Text::text(nested(resource.field(), "upgrade_policy.support_type"));
            let aws = Some(AwsGroup { support_type, ..AwsGroup::default() });
            Some(NodeGroup {
                kind: GroupKind::EksCluster,
                control_plane: version(resource),
                aws,
                ..NodeGroup::default()
            })
        }
        _ => None,
    }
}

pub fn group(group: &Group, plan: &Survey, sources: &Sources) -> NodeGroup {
    match group.cloud() {
        Cloud::Aws => on_aws(group, plan, sources),
        Cloud::Gke => gke::pool(group),
        Cloud::Aks => aks::pool(group, plan),
    }
}

/// The group's launch template or launch configuration, if its settings are known.
pub fn launcher(group: &Group) -> Option<Rc<Resource>> {
    read::template(group).or_else(|| read::source_of_kind(&group.resource.get("launch_configuration")?, CONFIGURATION))
}

fn on_aws(group: &Group, plan: &Survey, sources: &Sources) -> NodeGroup {
    let (resource, config) = (&group.resource, group.resource.field());
    let template = launcher(group);
    let kind = if group.is_managed() { GroupKind::EksManaged } else { GroupKind::SelfManaged };
    let [min, desired, max] = read::size_paths(group).map(|path| number(nested(config, path)));
    let own_version = version(resource).or_else(|| release_version(resource));
    let control_plane = plan.cluster(group).and_then(|cluster| version(&cluster));
    let mut image = if group.is_managed() { managed_image(group) } else { own_image(group, template.as_deref()) };
    let image_size = match &image.os {
        Some(os) => os.value.image_size(),
        // EKS has had two defaults, both Amazon Linux.
        None => has_default_image(group).then_some(aws::AMAZON_LINUX_GIB),
    };
    // That there is no such image has a rule of its own.
    let applied = if read::lacks(resource, "version") { control_plane.clone() } else { version(resource) };
    let is_past_al2 = applied.is_some_and(|version| version.value.minor > LAST_AL2_MINOR);
    image.os = image.os.filter(|os| os.value != OsFamily::AmazonLinux2 || !is_past_al2);

    let mut aws = template.as_ref().map(|template| launch::settings(template, image_size)).unwrap_or_default();
    aws.image = image;
    aws.spot_cap = spot::cap(resource, template.as_deref()).filter(|_| !group.is_managed());
    nodes::complete(&mut aws, group, template.as_deref(), plan, sources);
    aws.boot.is_joined_by_tool |= read::has_eks_image(group);
    aws.tags.extend([tags(config), Tags::of(config.child(ALL_TAGS))]);
    if read::lacks(resource, "launch_template") {
        let size = number(config.child("disk_size"));
        let [iops, throughput] = [Known::Unset, Known::Unset];
        // On Bottlerocket, EKS gives this size to the data disk.
        let is_root = aws.image.os.as_ref().is_none_or(|os| os.value != OsFamily::Bottlerocket);
        aws.volumes.push(Volume { kind: Known::Unknown, size, iops, throughput, is_root, image_size });
    }

    NodeGroup {
        kind,
        kubernetes: own_version,
        control_plane,
        min,
        desired,
        max,
        machine_types: machine_types(group, template.as_deref()),
        labels: labels(config.child("labels"), MALFORMED),
        taints: block_fields(config.child("taint")).map(taint).collect(),
        aws: Some(aws),
        late_failure: None,
    }
}

/// Terraform converts a string to the number that it holds.
pub fn number(field: Field) -> Known<i64> {
    Known::of(field, field.int().or_else(|| field.str()?.parse().ok()))
}

/// The Kubernetes version that Terraform keeps a cluster or a managed group at.
pub fn version(resource: &Resource) -> Option<Setting<Version>> {
    let value =
        resource.get("version").filter(|value| !value.is_sensitive && !resource.lifecycle.ignores("version"))?;
    let version = Version::parse(&value.text()?)?;
    (version.major == 1 && version.minor >= OLDEST_EKS_MINOR).then(|| Setting::at(value.span, version))
}

fn release_version(group: &Resource) -> Option<Setting<Version>> {
    let field = Some(group.field().child("release_version")).filter(|_| !group.lifecycle.ignores("release_version"))?;
    Some(Setting::of(field, aws::amazon_linux_release(field.str()?)?.0))
}

/// An Auto Scaling group's overrides take the place of its template's type.
fn machine_types(group: &Group, template: Option<&Resource>) -> Vec<Text> {
    let config = group.resource.field();
    let overrides = nested(config, OVERRIDES);
    let overriding = block_fields(overrides).map(|entry| entry.child("instance_type"));
    let of_template = template.filter(|_| overrides.is_blank()).map(|template| template.field().child("instance_type"));
    config.child("instance_types").items().chain(overriding).chain(of_template).filter_map(Text::text).collect()
}

/// `consequence` is what happens if one is malformed.
fn labels(map: Field, consequence: &'static str) -> Vec<Label> {
    map.entries().filter(|label| !label.is_absent()).map(|label| Label { pair: Pair::of(label), consequence }).collect()
}

/// The provider's spelling of an effect is checked with its other enumerated values.
fn taint(block: Field) -> Taint {
    let effect = block.child("effect");
    let named = TAINT_EFFECTS.iter().find(|name| effect.str().is_some_and(|own| fold(own) == fold(name)));
    let [key, value] = ["key", "value"].map(|key| Text::text(block.child(key)));
    Taint { key, value, effect: named.map(|&name| Text::of(effect, name)), consequence: MALFORMED }
}

/// A map, or an Auto Scaling group's blocks.
fn tags(config: Field) -> Tags {
    let blocks = block_fields(config.child("tag")).chain(config.child("tags").items());
    let pair = |tag: Field| Some(Pair { key: Text::text(tag.child("key"))?, value: Text::text(tag.child("value")) });
    let mut tags = Tags::of(config.child("tags"));
    tags.items.extend(blocks.filter_map(pair));
    let written = crate::text::distinct(tags.items.iter().map(|tag| &tag.key.value)).len();
    let span = if config.child("tag").is_absent() { tags.span } else { config.child("tag").key_span() };
    Tags { written, span, ..tags }
}

/// Terraform keeps the AMI type of a group that once had one.
pub fn has_default_image(group: &Group) -> bool {
    let resource = &group.resource;
    let had_type = resource.previous.as_ref().is_some_and(|old| !read::lacks(old, "ami_type"));
    read::has_eks_image(group) && resource.field().child("ami_type").is_blank() && (!had_type || read::is_new(resource))
}

fn managed_image(group: &Group) -> Image {
    if has_default_image(group) {
        let architecture = Setting { is_default: true, ..Setting::at(group.resource.span, Architecture::X86_64) };
        return Image { architecture: Some(architecture), ..Image::default() };
    }
    let (field, template) = (group.resource.field().child("ami_type"), read::template(group));
    // Beside a custom image an AMI type is a fault of its own.
    let is_overruled = template.as_ref().is_some_and(|template| read::given(template, "image_id").is_some());
    let Some(known) = field.str().filter(|_| !is_overruled).and_then(aws::ami_type) else {
        return own_image(group, template.as_deref());
    };
    let architecture = known.architecture.map(|architecture| Setting::of(field, architecture));
    Image { os: Some(Setting::of(field, known.os)), architecture, ..Image::default() }
}

/// The image that a template names, which is known when it comes from one of EKS's parameters.
fn own_image(group: &Group, template: Option<&Resource>) -> Image {
    let os = template.and_then(|template| template.get("image_id")).and_then(|id| {
        if let Some(name) = super::eks_module::ami_type_of(&id) {
            return Some(Setting::at(name.span, aws::ami_type(name.as_str()?)?.os));
        }
        let parameter = read::source_of_kind(&id, "data.aws_ssm_parameter");
        let name = parameter.map_or(Some(id), |parameter| parameter.get("name"))?;
        Some(Setting::at(name.span, aws::os_of_parameter(name.as_str()?)?))
    });
    // An override may bring a template, and so an image, of its own.
    let mut overrides = read::blocks(&group.resource, OVERRIDES).into_iter();
    let varies = overrides.any(|entry| entry.get("launch_template_specification").is_some_and(|own| !own.is_blank()));
    Image { os, varies, ..Image::default() }
}

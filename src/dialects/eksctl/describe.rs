//! An entry of `nodeGroups` or `managedNodeGroups` as a [`NodeGroup`].

use std::ops::RangeInclusive;

use super::model::{Cluster, Group};
use super::rules::{LATE, REFUSED};
use crate::aws::{self, LAST_AL2_MINOR, MOST_TAGS, MOST_USER_DATA, OsFamily, ROOT_DEVICES};
use crate::group::{AwsGroup, GroupKind, Image, Known, Label, NodeGroup, Pair, Setting, Tags, Taint, Text};
use crate::group::{Boot, Form, Part, UserData, Volume};
use crate::group::{Cni, GpuDriver, SpotCap};
use crate::kubernetes::kubelet_label_fault;
use crate::syntax::Field;
use crate::version::Version;

const DEFAULT_GIB: i64 = 80;
/// Every group's stack has these, among others.
const ADDED_TAGS: [&str; 2] = ["alpha.eksctl.io/nodegroup-name", "alpha.eksctl.io/nodegroup-type"];

/// What the cluster gives all its groups.
pub fn cluster(cluster: &Cluster) -> NodeGroup {
    let shared = cluster.get("metadata.tags");
    let added = if cluster.groups.is_empty() { 0 } else { ADDED_TAGS.len() };
    let aws = AwsGroup {
        tags: vec![Tags { written: own_tags(shared).count(), added, ..Tags::of(shared) }],
        support_type: Text::text(cluster.get("upgradePolicy.supportType")),
        needs_offered_version: true,
        ..AwsGroup::default()
    };
    NodeGroup { kind: GroupKind::EksCluster, control_plane: version(cluster), aws: Some(aws), ..NodeGroup::default() }
}

pub fn group(group: &Group, cluster: &Cluster) -> NodeGroup {
    let sizes = group.sizes();
    let size = |key, value: Option<i64>| Known::of(group.get(key), value.or(group.get(key).int()));
    let release = group.get("releaseVersion");
    let kubernetes = release.str().and_then(aws::amazon_linux_release).filter(|_| group.is_managed);
    // A label that the kubelet may not set has a rule of its own.
    let labels = group.get("labels").entries().filter(|label| kubelet_label_fault(label.key()).is_none());
    NodeGroup {
        kind: if group.is_managed { GroupKind::EksManaged } else { GroupKind::SelfManaged },
        kubernetes: kubernetes.map(|(version, _)| Setting::of(release, version)),
        control_plane: version(cluster),
        min: size("minSize", sizes.map(|sizes| sizes.min)),
        desired: size("desiredCapacity", sizes.map(|sizes| sizes.desired)),
        max: size("maxSize", sizes.map(|sizes| sizes.max)),
        machine_types: machine_types(group),
        labels: labels.map(|label| Label { pair: Pair::of(label), consequence: REFUSED }).collect(),
        taints: taints(group),
        aws: Some(AwsGroup {
            max_pods: Known::int(group.get("maxPodsPerNode")).nonzero(),
            cni: cni(group, cluster),
            spot_cap: spot_cap(group),
            gpu_driver: gpu_driver(group),
            image: image(group, cluster),
            volumes: volumes(group, cluster).into_iter().map(|(_, volume)| volume).collect(),
            tags: vec![tags(group, cluster)],
            user_data: user_data(group),
            boot: boot(group),
            ..AwsGroup::default()
        }),
        late_failure: Some(LATE),
    }
}

/// The default type is placed at the group's name.
fn machine_types(group: &Group) -> Vec<Text> {
    match group.type_fields() {
        fields if fields.is_empty() => {
            group.types().into_iter().flatten().map(|it| Text::at(group.span(), it)).collect()
        }
        fields => fields.into_iter().filter_map(Text::text).collect(),
    }
}

/// A price that is a string has a rule of its own, and so has one in a group without spot instances.
fn spot_cap(group: &Group) -> Option<SpotCap> {
    let mix = group.get("instancesDistribution");
    let price = Some(mix.child("maxPrice")).filter(|price| price.str().is_none())?;
    let has_spot = !group.is_managed && mix.child("onDemandPercentageAboveBaseCapacity").int()? < 100;
    let has_all_types = group.type_list().is_known_in_full() && group.get("instanceSelector").is_blank();
    SpotCap::of(price, group.type_fields().into_iter().map(Text::text)).filter(|_| has_spot && has_all_types)
}

pub fn cni(group: &Group, cluster: &Cluster) -> Cni {
    if cluster.is_ipv6() != Some(false) || group.os().is_none_or(|os| os == OsFamily::Windows) {
        return Cni::Other;
    }
    let has_defaults =
        cluster.has_addon("vpc-cni").is_some() && cluster.is_on("addonsConfig.disableDefaultAddons") == Some(false);
    match cluster.addon("vpc-cni").map(|addon| addon.child("configurationValues")) {
        Some(values) if values.is_absent() || values.str().is_some_and(|it| !it.contains("PREFIX_DELEGATION")) => {
            Cni::Vpc
        }
        None if has_defaults => Cni::Presumed,
        _ => Cni::Other,
    }
}

/// eksctl picks the family's image with the driver, if there is one.
fn gpu_driver(group: &Group) -> Option<Setting<GpuDriver>> {
    let driver = match group.os().filter(|_| group.has_stock_image())? {
        OsFamily::Ubuntu => {
            GpuDriver::Absent { remedy: "use `AmazonLinux2023` or `Bottlerocket`, or run NVIDIA's GPU Operator" }
        }
        OsFamily::Windows | OsFamily::Custom => return None,
        _ => GpuDriver::Recent,
    };
    Some(Setting::of(group.get("amiFamily"), driver))
}

fn version(cluster: &Cluster) -> Option<Setting<Version>> {
    Some(Setting::of(cluster.version_field(), cluster.version()?))
}

fn taints(group: &Group) -> Vec<Taint> {
    let taints = group.taints().into_iter().map(|taint| {
        let part = |text: Option<&str>, index: usize| Some(Text::at(taint.spans[index], text?));
        Taint {
            key: part(taint.key, 0),
            value: part(taint.value, 1),
            effect: part(taint.effect, 2),
            consequence: REFUSED,
        }
    });
    taints.filter(|_| group.undecodable_taints().is_none()).collect()
}

fn image(group: &Group, cluster: &Cluster) -> Image {
    // In every other case, eksctl refuses Amazon Linux 2.
    let takes_al2 = (group.is_managed && group.has_custom_ami() == Some(true))
        || cluster.version().is_some_and(|version| version.minor <= LAST_AL2_MINOR);
    let os = group.os().filter(|os| *os != OsFamily::AmazonLinux2 || takes_al2);
    Image {
        os: os.map(|os| Setting::of(group.get("amiFamily"), os)),
        is_custom: group.has_custom_ami() != Some(false),
        ..Image::default()
    }
}

fn own_tags(map: Field<'_>) -> impl Iterator<Item = &str> {
    map.entries().map(Field::key).filter(|key| !ADDED_TAGS.contains(key))
}

fn tags(group: &Group, cluster: &Cluster) -> Tags {
    let (own, shared) = (group.get("tags"), cluster.get("metadata.tags"));
    let (inherited, added) = (own_tags(shared).count(), ADDED_TAGS.len());
    // If the cluster's alone are too many, the fault is there.
    if inherited + added > MOST_TAGS {
        return Tags { written: 0, ..Tags::of(own) };
    }
    let written = inherited + own_tags(own).filter(|key| own_tags(shared).all(|other| other != *key)).count();
    Tags { written, added, ..Tags::of(own) }
}

fn user_data(group: &Group) -> Option<UserData> {
    let (before, instead) = (group.get("preBootstrapCommands"), group.get("overrideBootstrapCommand"));
    let scripts: Vec<Text> = before.items().filter_map(Text::text).collect();
    let parts = || scripts.iter().map(|script| &*script.value).chain(instead.text());
    let mut bytes = parts().map(str::len).sum();
    // eksctl may compress a self-managed group's.
    if bytes > MOST_USER_DATA && !group.is_managed {
        bytes = miniz_oxide::deflate::compress_to_vec(parts().collect::<String>().as_bytes(), 6).len();
    }
    let larger = if parts().max_by_key(|part| part.len()) == instead.text() { instead } else { before };
    (bytes > 0).then(|| UserData { bytes, ..UserData::of(larger.key_span(), scripts) })
}

/// Leaves out what eksctl refuses for the family.
fn boot(group: &Group) -> Boot {
    let (instead, tree) = (group.get("overrideBootstrapCommand"), |key| group.get(key).node().cloned());
    let parts = match group.os() {
        Some(OsFamily::Bottlerocket) => tree("bottlerocket.settings").map(Part::Settings).into_iter().collect(),
        Some(OsFamily::Windows) => Vec::new(),
        _ => (group.get("preBootstrapCommands").items().filter_map(|command| Part::text(command, Form::Script)))
            .chain(Part::text(instead, Form::Document))
            .chain(tree("kubeletExtraConfig").filter(|_| !group.is_managed).map(Part::KubeletConfig))
            .collect(),
    };
    Boot { parts, is_joined_by_tool: instead.is_blank() && group.has_custom_ami() == Some(false) }
}

/// Each with the map that holds its settings.
pub fn volumes<'a>(group: &Group<'a>, cluster: &Cluster) -> Vec<(Field<'a>, Volume)> {
    let is_in_region = cluster.get("outpost").is_absent() && group.get("outpostARN").is_blank();
    if !group.get("launchTemplate").is_absent() || !is_in_region {
        return Vec::new();
    }
    let extra = group.get("additionalVolumes").items().filter(|item| item.child("volumeName").text().is_some());
    let main = main_volume(group).map(|volume| (group.field, volume));
    main.into_iter().chain(extra.filter_map(|item| Some((item, volume(item)?)))).collect()
}

/// eksctl leaves out a volume of size 0, and a speed that the type does not take.
fn volume(holder: Field) -> Option<Volume> {
    let fields = ["volumeType", "volumeSize", "volumeIOPS", "volumeThroughput"].map(|key| holder.child(key));
    let (volume, span) = (Volume::of(fields), holder.span());
    let kind = volume.kind.or(span, "gp3");
    let (iops, throughput) = match kind.get().map(|kind| &*kind.value) {
        Some("gp3") => (volume.iops, volume.throughput),
        Some("io1" | "io2") => (volume.iops.or(span, 100), Known::Unknown),
        _ => (Known::Unknown, Known::Unknown),
    };
    (fields[1].int() != Some(0)).then(|| Volume {
        kind,
        size: volume.size.or(span, DEFAULT_GIB),
        iops,
        throughput,
        ..volume
    })
}

/// Hides the speeds that eksctl itself refuses here.
fn main_volume(group: &Group) -> Option<Volume> {
    let (volume, device) = (volume(group.field)?, group.get("volumeName"));
    let within = |speed: Known<i64>, range: RangeInclusive<i64>| match speed.get() {
        Some(speed) if !range.contains(&speed.value) => Known::Unknown,
        _ => speed,
    };
    let iops = match group.get("volumeType").str() {
        Some("io1") => 100..=64_000,
        Some("io2") => 100..=256_000,
        _ => 3000..=16_000,
    };
    // On Bottlerocket, the group's settings are those of the data disk.
    let is_root = match device.text() {
        Some(name) => ROOT_DEVICES.contains(&name),
        None => device.is_blank() && group.os().is_some_and(|os| os != OsFamily::Bottlerocket),
    };
    let stock = group.os().filter(|_| is_root && group.has_custom_ami() == Some(false));
    let (iops, throughput) = (within(volume.iops, iops), within(volume.throughput, 125..=1000));
    Some(Volume { iops, throughput, is_root, image_size: stock.and_then(OsFamily::image_size), ..volume })
}

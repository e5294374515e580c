//! A NodePool or an EC2NodeClass as a [`NodeGroup`]. Pools share a class, so each holds only its own settings.

use super::model::{Class, Pool};
use super::rules::refuses_label;
use crate::aws::OsFamily;
use crate::config::{Floors, Tool};
use crate::group::{AwsGroup, GroupKind, Image, Known, Label, NodeGroup, Pair, Setting, Tags, Taint, Text};
use crate::group::{Boot, Form, Part, UserData, Volume};
use crate::group::{Cni, GpuDriver};
use crate::kubernetes::label_key_fault;
use crate::syntax::Field;
use crate::syntax::units::Quantity;

pub const GIB: f64 = 1024.0 * 1024.0 * 1024.0;
/// The types that the API server lets through.
const VOLUME_TYPES: [&str; 7] = ["standard", "io1", "io2", "gp2", "sc1", "st1", "gp3"];
/// Those for the cluster, the pool and the class, which every release sets at launch.
const ADDED_TAGS: usize = 3;

pub fn pool(pool: &Pool) -> NodeGroup {
    let consequence = super::rules::REFUSED;
    // A key that Karpenter refuses has a rule of its own.
    let is_taken = |label: &Field| label_key_fault(label.key()).is_none() && !refuses_label(*label, pool);
    NodeGroup {
        kind: GroupKind::Karpenter,
        labels: pool.labels().entries().filter(is_taken).map(|it| Label { pair: Pair::of(it), consequence }).collect(),
        taints: pool.node_spec().child("taints").items().map(taint).collect(),
        machine_types: listed_types(pool),
        aws: pool.class.as_ref().map(beside_types),
        ..NodeGroup::default()
    }
}

pub fn taint(item: Field) -> Taint {
    let [key, value, effect] = ["key", "value", "effect"].map(|key| Text::text_or_empty(item.child(key)));
    Taint { key, value, effect, consequence: super::rules::REFUSED }
}

/// The types, or else the families, that the pool's only requirement on them lists.
fn listed_types(pool: &Pool) -> Vec<Text> {
    let listed = |key| {
        let mut on_key = pool.requirements().items().filter(|item| item.child("key").str() == Some(key));
        let only =
            on_key.next().filter(|item| item.child("operator").str() == Some("In") && on_key.next().is_none())?;
        only.child("values").items().map(Text::text).collect::<Option<Vec<_>>>()
    };
    listed("node.kubernetes.io/instance-type")
        .or_else(|| listed("karpenter.k8s.aws/instance-family"))
        .unwrap_or_default()
}

/// The settings of a class that can only be judged against a pool's types.
fn beside_types(class: &Class) -> AwsGroup {
    let (kubelet, terms) = (class.spec().child("kubelet"), class.spec().child("amiSelectorTerms"));
    let is_linux = class.family().is_some() && !class.is_windows();
    let gpu_driver = match (class.alias(), &image_names(class)[..]) {
        (Some(alias), _) => is_linux.then(|| Setting::of(alias, GpuDriver::Recent)),
        (None, [name]) if terms.items().count() == 1 && class.spec().child("userData").is_blank() => {
            GpuDriver::of_image(name, "select the image's NVIDIA variant, or use an `alias`, which picks it")
        }
        _ => None,
    };
    AwsGroup {
        // `podsPerCore` may lower the limit.
        max_pods: if kubelet.child("podsPerCore").is_absent() {
            Known::int(kubelet.child("maxPods"))
        } else {
            Known::Unknown
        },
        cni: if is_linux && class.spec().child("ipPrefixCount").is_absent() { Cni::Presumed } else { Cni::Other },
        gpu_driver,
        ..AwsGroup::default()
    }
}

fn image_names(class: &Class) -> Vec<Text> {
    let terms = class.spec().child("amiSelectorTerms").items();
    terms.flat_map(|term| [term.child("name"), term.child("ssmParameter")]).filter_map(Text::text).collect()
}

fn declared_family(class: &Class) -> Option<Setting<OsFamily>> {
    let field = class.spec().child("amiFamily");
    let os = match field.str()? {
        "AL2" => OsFamily::AmazonLinux2,
        "AL2023" => OsFamily::AmazonLinux2023,
        "Bottlerocket" => OsFamily::Bottlerocket,
        family if family.starts_with("Windows") => OsFamily::Windows,
        _ => return None,
    };
    Some(Setting::of(field, os))
}

pub fn class(class: &Class, floors: Floors) -> NodeGroup {
    let spec = class.spec();
    let aws = AwsGroup {
        image: Image { os: os(class), declared: declared_family(class), names: image_names(class), ..Image::default() },
        volumes: spec.child("blockDeviceMappings").items().filter_map(|mapping| volume(mapping, class)).collect(),
        tags: vec![Tags { added: ADDED_TAGS, ..Tags::of(spec.child("tags")) }],
        user_data: user_data(class),
        hop_limit_binds_pods: [("httpTokens", "required"), ("httpEndpoint", "enabled")].iter().all(
            |&(key, default)| {
                let option = spec.child("metadataOptions").child(key);
                option.is_absent() || option.str() == Some(default)
            },
        ),
        boot: boot(class),
        hop_limit: Known::int(spec.get("metadataOptions.httpPutResponseHopLimit")),
        ..AwsGroup::default()
    };
    // Only an alias makes the nodes follow the cluster's version.
    let kubernetes = class.alias().zip(floors.get(Tool::Kubernetes)).map(|(alias, floor)| Setting::of(alias, floor));
    NodeGroup { kind: GroupKind::Karpenter, kubernetes, aws: Some(aws), ..NodeGroup::default() }
}

/// `amiFamily: AL2` alone only chooses the style of user data, which Ubuntu and others share.
fn os(class: &Class) -> Option<Setting<OsFamily>> {
    let place = class.alias().unwrap_or(class.spec().child("amiFamily"));
    let os = match (class.alias_family(), class.family()) {
        (Some("AL2"), _) => OsFamily::AmazonLinux2,
        (_, Some("AL2023")) => OsFamily::AmazonLinux2023,
        (_, Some("Bottlerocket")) => OsFamily::Bottlerocket,
        _ => return None,
    };
    Some(Setting::of(place, os))
}

fn user_data(class: &Class) -> Option<UserData> {
    let field = class.spec().child("userData");
    let (text, span) = (field.text()?, field.key_span());
    let data = UserData::of(span, vec![Text::at(span, text)]);
    // Karpenter writes Bottlerocket's TOML anew, without comments or indentation.
    let kept = || text.lines().map(str::trim).filter(|line| !line.starts_with('#')).map(str::len).sum();
    Some(if class.family() == Some("Bottlerocket") { UserData { bytes: kept(), ..data } } else { data })
}

fn boot(class: &Class) -> Boot {
    let part = Part::text(class.spec().child("userData"), Form::Document);
    Boot {
        parts: part.filter(|_| !class.is_windows()).into_iter().collect(),
        is_joined_by_tool: class.family().is_some_and(|family| family != "Custom"),
    }
}

/// Rounded up, as Karpenter sends it. `None` also for a size that the API server rejects.
pub fn size_in_gib(mapping: Field) -> Option<i64> {
    let text = mapping.get("ebs.volumeSize").str().filter(|text| !text.contains('.'))?;
    let size = Quantity::parse(text).filter(|size| ["Gi", "G", "Ti", "T"].contains(&size.suffix))?;
    Some((size.amount / GIB).ceil() as i64).filter(|gib| (1..=59_605).contains(gib))
}

pub fn is_device(mapping: Field, device: &str) -> Option<bool> {
    let name = mapping.child("deviceName").str()?;
    Some(name.trim_start_matches("/dev/") == device.trim_start_matches("/dev/"))
}

/// The family, if the image is known to have that family's layout of disks.
pub fn stock_family<'a>(class: &Class<'a>) -> Option<&'a str> {
    class.family().filter(|family| *family == "Bottlerocket" || class.alias_family() == Some(family))
}

pub fn volume(mapping: Field, class: &Class) -> Option<Volume> {
    let (ebs, family) = (mapping.child("ebs"), stock_family(class));
    let is_root = family.is_some_and(|family| {
        is_device(mapping, if family.starts_with("Windows") { "/dev/sda1" } else { "/dev/xvda" }) == Some(true)
    });
    let is_from_image = is_root && ebs.child("snapshotID").is_absent();
    let fields @ [kind, size, ..] = ["volumeType", "volumeSize", "iops", "throughput"].map(|key| ebs.child(key));
    (!mapping.child("deviceName").is_absent()).then(|| Volume {
        kind: Known::of(kind, kind.str().filter(|kind| VOLUME_TYPES.contains(kind))),
        size: Known::of(size, size_in_gib(mapping)),
        is_root,
        image_size: os(class).filter(|_| is_from_image).and_then(|os| os.value.image_size()),
        ..Volume::of(fields)
    })
}

//! What only a group on AWS has.

use compact_str::CompactString;

use super::user_data::BootFaults;
use super::{Boot, Known, Pair, Setting, Text};
use crate::aws::{Architecture, OsFamily};
use crate::source::Span;
use crate::syntax::{Field, Value};

#[derive(Default)]
pub struct AwsGroup {
    /// Nothing at hand says which cloud the group is on.
    pub is_assumed: bool,
    pub image: Image,
    pub volumes: Vec<Volume>,
    /// One set for each resource that is tagged.
    pub tags: Vec<Tags>,
    pub user_data: Option<UserData>,
    /// What the user data says.
    pub boot: Boot,
    /// Left at its default: the checks fill it in.
    pub boot_faults: BootFaults,
    /// Of the instance metadata service.
    pub hop_limit: Known<i64>,
    /// The user chose the hop limit, and pods need a token, whose reply it limits.
    pub hop_limit_binds_pods: bool,
    pub metadata_tags: Option<MetadataTags>,
    /// The kubelet's limit, where a field of the dialect sets it.
    pub max_pods: Known<i64>,
    pub cni: Cni,
    /// Only where the group runs spot instances.
    pub spot_cap: Option<SpotCap>,
    pub gpu_driver: Option<Setting<GpuDriver>>,
    /// An EKS cluster's `STANDARD` or `EXTENDED`.
    pub support_type: Option<Text>,
    /// The tool asks EKS which versions it offers, and refuses the others.
    pub needs_offered_version: bool,
}

#[derive(Default)]
pub struct Image {
    pub os: Option<Setting<OsFamily>>,
    pub architecture: Option<Setting<Architecture>>,
    /// It may be the user's own build of `os`.
    pub is_custom: bool,
    /// Some machine types bring an image of their own.
    pub varies: bool,
    /// The system for which the tool writes user data.
    pub declared: Option<Setting<OsFamily>>,
    /// The names and SSM paths by which the image is looked up.
    pub names: Vec<Text>,
}

/// What gives pods their addresses.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Cni {
    /// The VPC CNI, with one address of an interface for each pod.
    Vpc,
    /// Nothing at hand sets it up, so it is probably that.
    Presumed,
    /// Prefix delegation, IPv6 or another plug-in may be in use.
    #[default]
    Other,
}

/// The NVIDIA driver that a node gets.
#[derive(Clone, Copy)]
pub enum GpuDriver {
    /// One after the 470 series.
    Recent,
    Absent {
        remedy: &'static str,
    },
    /// The tool could install one, and is not asked to. That is usual where an operator does it.
    NotRequested {
        remedy: &'static str,
    },
}

impl GpuDriver {
    /// That of an AMI type, or of an image's name or SSM path.
    pub fn of_image(name: &Text, remedy: &'static str) -> Option<Setting<Self>> {
        let driver = if crate::aws::lacks_nvidia_driver(&name.value)? { Self::Absent { remedy } } else { Self::Recent };
        Some(Setting::at(name.span, driver))
    }
}

/// The instances' tags are served by the metadata service.
pub struct MetadataTags {
    /// What switches that on.
    pub span: Span,
    /// The keys of the tags that reach the instances.
    pub keys: Vec<Text>,
}

/// The most that a group pays for one spot instance.
pub struct SpotCap {
    /// In US dollars an hour.
    pub price: Setting<f64>,
    /// Every type that the group can launch.
    pub machine_types: Vec<Text>,
}

impl SpotCap {
    /// From a number or a string that holds one. `None` if that or any of the types is unknown.
    pub fn of(price: Field, types: impl IntoIterator<Item = Option<Text>>) -> Option<Self> {
        let amount: f64 = match price.node()?.value {
            Value::Float(amount) => amount,
            Value::Int(amount) => amount as f64,
            _ => price.str()?.parse().ok()?,
        };
        let machine_types = types.into_iter().collect::<Option<_>>()?;
        (amount.is_finite() && amount > 0.0).then(|| Self { price: Setting::of(price, amount), machine_types })
    }
}

/// An EBS volume.
pub struct Volume {
    pub kind: Known<CompactString>,
    /// In GiB.
    pub size: Known<i64>,
    pub iops: Known<i64>,
    /// In MiB/s.
    pub throughput: Known<i64>,
    pub is_root: bool,
    /// The size in GiB of the image's snapshot, if the volume is known to be made from it.
    pub image_size: Option<i64>,
}

impl Volume {
    /// From the fields for its type, size, IOPS and throughput.
    pub fn of([kind, size, iops, throughput]: [Field; 4]) -> Self {
        let [size, iops, throughput] = [size, iops, throughput].map(|field| Known::int(field).nonzero());
        Self { kind: Known::text(kind), size, iops, throughput, is_root: false, image_size: None }
    }
}

pub struct Tags {
    pub span: Span,
    /// Those written here.
    pub items: Vec<Pair>,
    /// How many the user gives the resource, here or elsewhere. It may be too low, but never too high.
    pub written: usize,
    /// How many more the tool sets.
    pub added: usize,
}

impl Tags {
    /// A map to which nothing is added.
    pub fn of(map: Field) -> Self {
        let items: Vec<Pair> = map.entries().filter(|tag| !tag.is_absent()).map(Pair::of).collect();
        Self { span: map.key_span(), written: items.len(), items, added: 0 }
    }
}

/// The user's share of it. It may hold secrets, so no finding shows it.
pub struct UserData {
    pub span: Span,
    /// The parts that a node runs.
    pub scripts: Vec<Text>,
    /// As EC2 counts them: after any compression, and before Base64.
    pub bytes: usize,
    /// About how many more the tool may add.
    pub added: usize,
    /// How to make it smaller.
    pub remedy: &'static str,
}

impl UserData {
    /// Scripts that are sent as they stand.
    pub fn of(span: Span, scripts: Vec<Text>) -> Self {
        let bytes = scripts.iter().map(|script| script.value.len()).sum();
        Self { span, scripts, bytes, added: 0, remedy: "fetch the content at boot, or build it into the image" }
    }
}

//! What the name of an image, or of an EKS AMI type, says about it.

use super::Architecture;
use crate::table;

/// The root snapshot of Amazon Linux for EKS, which no root volume may be smaller than.
pub const AMAZON_LINUX_GIB: i64 = 20;
/// The same of Canonical's server images.
pub const UBUNTU_GIB: i64 = 8;
/// The size that Bottlerocket's image gives its data disk.
pub const BOTTLEROCKET_DATA_GIB: i64 = 20;
/// The last minor of Kubernetes 1 for which EKS built Amazon Linux 2.
pub const LAST_AL2_MINOR: u32 = 32;
/// Joins a node to its cluster on Amazon Linux 2. On Amazon Linux 2023 it is a stub that fails.
pub const AL2_BOOTSTRAP_SCRIPT: &str = "/etc/eks/bootstrap.sh";

const AMI_TYPES: &str = include_str!("../../rules/data/eks-ami-types.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OsFamily {
    AmazonLinux2,
    AmazonLinux2023,
    Bottlerocket,
    Ubuntu,
    Windows,
    Custom,
}

impl OsFamily {
    pub fn name(self) -> &'static str {
        match self {
            Self::AmazonLinux2 => "Amazon Linux 2",
            Self::AmazonLinux2023 => "Amazon Linux 2023",
            Self::Bottlerocket => "Bottlerocket",
            Self::Ubuntu => "Ubuntu",
            Self::Windows => "Windows",
            Self::Custom => "a custom system",
        }
    }

    /// In GiB, of the root snapshot of EKS's own image.
    pub fn image_size(self) -> Option<i64> {
        matches!(self, Self::AmazonLinux2 | Self::AmazonLinux2023).then_some(AMAZON_LINUX_GIB)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AmiType {
    pub os: OsFamily,
    /// `None` for `CUSTOM`.
    pub architecture: Option<Architecture>,
}

fn ami_type_names() -> impl Iterator<Item = &'static str> {
    table::rows(AMI_TYPES).map(|[name]| name)
}

/// `None` for a name that is misspelt or newer than the table.
pub fn ami_type(name: &str) -> Option<AmiType> {
    let os = match ami_type_names().find(|known| *known == name)?.split('_').next()? {
        "AL2" => OsFamily::AmazonLinux2,
        "AL2023" => OsFamily::AmazonLinux2023,
        "BOTTLEROCKET" => OsFamily::Bottlerocket,
        "WINDOWS" => OsFamily::Windows,
        "CUSTOM" => OsFamily::Custom,
        _ => return None,
    };
    Some(AmiType { os, architecture: architecture_of_image(name) })
}

/// The architecture that an image's name or SSM path mentions, if it mentions just one.
pub fn architecture_of_image(name: &str) -> Option<Architecture> {
    let (name, mut is_x86, mut is_arm) = (name.as_bytes(), false, false);
    // Each such word ends in 64.
    for end in memchr::memchr_iter(b'6', name).filter(|&at| name.get(at + 1) == Some(&b'4')) {
        let follows = |word: &str| name[end.saturating_sub(word.len())..end].eq_ignore_ascii_case(word.as_bytes());
        is_x86 |= ["amd", "x86_", "x86-"].into_iter().any(follows);
        is_arm |= ["arm", "aarch", "arm_"].into_iter().any(follows);
    }
    match (is_x86, is_arm) {
        (true, false) => Some(Architecture::X86_64),
        (false, true) => Some(Architecture::Arm64),
        _ => None,
    }
}

/// Whether the name has a form that only AWS uses.
pub fn is_ami(image: &str) -> bool {
    let is_account = |owner: &str| owner.len() == 12 && owner.bytes().all(|byte| byte.is_ascii_digit());
    let is_owner = |owner| is_account(owner) || matches!(owner, "kope.io" | "amazon" | "amazon.com" | "ubuntu");
    image.starts_with("ami-") || image.starts_with("ssm:") || image.split_once('/').is_some_and(|(o, _)| is_owner(o))
}

pub fn is_stock_ubuntu(image: &str) -> bool {
    ["099720109477/", "ubuntu/", "ssm:/aws/service/canonical/"].iter().any(|prefix| image.starts_with(prefix))
}

/// The system of the image that one of EKS's SSM parameters names.
pub fn os_of_parameter(path: &str) -> Option<OsFamily> {
    let (_, rest) = path.split_once("/aws/service/eks/optimized-ami/")?;
    match rest.split('/').nth(1)? {
        "amazon-linux-2023" => Some(OsFamily::AmazonLinux2023),
        "amazon-linux-2" | "amazon-linux-2-arm64" | "amazon-linux-2-gpu" => Some(OsFamily::AmazonLinux2),
        _ => None,
    }
}

/// The system of one of AWS's images for EKS, by its name or its SSM path.
pub fn os_of_image(name: &str) -> Option<OsFamily> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if starts(&["amazon-eks-node-al2023-"]) {
        Some(OsFamily::AmazonLinux2023)
    } else if starts(&["amazon-eks-node-1.", "amazon-eks-arm64-node-", "amazon-eks-gpu-node-"]) {
        Some(OsFamily::AmazonLinux2)
    } else if starts(&["bottlerocket-aws-k8s-", "/aws/service/bottlerocket/"]) {
        Some(OsFamily::Bottlerocket)
    } else if starts(&["Windows_Server-", "/aws/service/ami-windows-latest/"]) {
        Some(OsFamily::Windows)
    } else {
        os_of_parameter(name)
    }
}

/// Whether an AMI type, or the name or SSM path of one of AWS's Linux images, is of a variant without NVIDIA's driver.
pub fn lacks_nvidia_driver(name: &str) -> Option<bool> {
    let os = ami_type(name).map(|known| known.os).or_else(|| os_of_image(name))?;
    let name = name.to_ascii_lowercase();
    let has_driver = name.contains("nvidia") || name.contains("gpu");
    // A wildcard may stand for the variant.
    let is_open = name.contains('*') && os != OsFamily::AmazonLinux2 && !name.contains("-standard-");
    (!matches!(os, OsFamily::Windows | OsFamily::Custom) && (has_driver || !is_open)).then_some(!has_driver)
}

/// Whether a script runs or edits [`AL2_BOOTSTRAP_SCRIPT`].
pub fn relies_on_al2_bootstrap(script: &str) -> bool {
    let is_inert =
        |line: &&str| line.starts_with('#') || (line.starts_with("echo ") && !line.contains(['>', '|', ';', '&']));
    let mut lines = script.lines().map(str::trim_start).filter(|line| !is_inert(line));
    // A script that tests for the file, or for its successor, serves both systems.
    let is_portable =
        ["-f /etc/eks/", "-x /etc/eks/", "-e /etc/eks/", "nodeadm"].iter().any(|sign| script.contains(sign));
    !is_portable && lines.any(|line| line.contains(AL2_BOOTSTRAP_SCRIPT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ami_type_but_custom_has_an_architecture() {
        for name in ami_type_names() {
            assert_eq!(ami_type(name).unwrap().architecture.is_none(), name == "CUSTOM", "{name}");
        }
        let architecture = Some(Architecture::Arm64);
        let expected = AmiType { os: OsFamily::AmazonLinux2023, architecture };
        assert_eq!(ami_type("AL2023_ARM_64_NVIDIA"), Some(expected));
        assert_eq!(ami_type("AL2_X86_64"), None);
    }

    #[test]
    fn an_image_name_must_be_unambiguous() {
        assert_eq!(architecture_of_image("ubuntu-noble-24.04-amd64-server"), Some(Architecture::X86_64));
        assert_eq!(architecture_of_image("bottlerocket-aws-k8s-aarch64"), Some(Architecture::Arm64));
        assert_eq!(architecture_of_image("ami-0123456789"), None);
        assert_eq!(architecture_of_image("amd64-builder-for-arm64"), None);
    }
}

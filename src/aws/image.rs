//! What the name of an image, or of an EKS AMI type, says about it.

use super::Architecture;
use crate::table;

/// The root snapshot of Amazon Linux for EKS, which no root volume may be smaller than.
pub const AMAZON_LINUX_GIB: i64 = 20;
/// Joins a node to its cluster on Amazon Linux 2. On Amazon Linux 2023 it is a stub that fails.
pub const AL2_BOOTSTRAP_SCRIPT: &str = "/etc/eks/bootstrap.sh";

const AMI_TYPES: &str = include_str!("../../rules/data/eks-ami-types.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OsFamily {
    AmazonLinux2,
    AmazonLinux2023,
    Bottlerocket,
    Windows,
    Custom,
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
    let name = name.to_ascii_lowercase();
    let mentions = |words: [&str; 3]| words.iter().any(|word| name.contains(word));
    match (mentions(["amd64", "x86_64", "x86-64"]), mentions(["arm64", "aarch64", "arm_64"])) {
        (true, false) => Some(Architecture::X86_64),
        (false, true) => Some(Architecture::Arm64),
        _ => None,
    }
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

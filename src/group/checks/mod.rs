//! The rules that dialects share. Each is a page in `rules/group`, a function, and a line in [`RULES`].

mod gpus;
mod images;
mod labels;
mod launch;
mod machine_types;
mod metadata;
mod pods;
mod sizes;
mod spot_price;
mod tags;
mod versions;
mod volumes;

pub use volumes::faults as volume_faults;

use std::sync::LazyLock;

use super::{NodeGroup, user_data};
use crate::finding::{Finding, Page, group_page};

pub type Check = fn(&NodeGroup, &mut Vec<Finding>);

/// Gives a rule the id `DIALECT/NAME` in each dialect, so that a prefix such as `kops/` still means one dialect.
macro_rules! shared {
    ($($name:literal in $dialects:tt => $check:expr,)*) => { &[$((shared!(@ $name $dialects), $check),)*] };
    (@ $name:literal all) => { shared!(@ $name [eksctl karpenter kops terraform]) };
    (@ $name:literal [$($dialect:ident)*]) => { &[$(group_page!($dialect, $name)),*] };
}

/// A dialect is left out only if the fault cannot be written in it, or its tool refuses that under another rule.
static RULES: &[(&[Page], Check)] = shared! {
    "label-invalid" in all => labels::invalid,
    "tag-invalid" in all => tags::invalid,
    "user-data-too-large" in all => launch::user_data_too_large,
    "volume-limits" in all => volumes::limits,
    "architecture-mismatch" in [eksctl kops terraform] => machine_types::architecture,
    "taint-invalid" in [eksctl kops terraform] => labels::taint_invalid,
    "unknown-instance-type" in [eksctl kops terraform] => machine_types::unknown,
    "spot-price-implausible" in [eksctl kops terraform] => spot_price::implausible,
    "al2-end-of-life" in [eksctl karpenter terraform] => images::al2_end_of_life,
    "al2023-shell-bootstrap" in [eksctl karpenter terraform] => images::al2023_shell_bootstrap,
    "bootstrap-script-misused" in [eksctl karpenter terraform] => user_data::bootstrap_misused,
    "user-data-kubelet-argument" in [eksctl karpenter terraform] => user_data::kubelet_argument,
    "user-data-malformed" in [eksctl karpenter terraform] => user_data::malformed,
    "user-data-setting" in [eksctl karpenter terraform] => user_data::setting,
    "managed-label-rejected" in [eksctl terraform] => labels::rejected_by_eks,
    "size-rejected" in [eksctl terraform] => sizes::rejected,
    "version-skew" in [eksctl terraform] => versions::skew,
    "version-support" in [eksctl terraform] => versions::support,
    "gpu-driver-missing" in all => gpus::driver_missing,
    "pod-capacity" in all => pods::above_addresses,
    "bottlerocket-disk" in [eksctl terraform] => pods::bottlerocket_disk,
    "image-family-mismatch" in [karpenter terraform] => images::family_mismatch,
    "metadata-closed-to-pods" in [karpenter terraform] => metadata::closed_to_pods,
    "metadata-tag-invalid" in [terraform] => metadata::tag_invalid,
    "metadata-hop-limit" in [terraform] => launch::hop_limit,
};

/// What a dialect runs on each group that it describes.
pub fn rules(dialect: &str) -> impl Iterator<Item = (&'static Page, Check)> + use<> {
    const DIALECTS: [&str; 4] = ["eksctl", "karpenter", "kops", "terraform"];
    static LISTS: LazyLock<[Vec<(&Page, Check)>; 4]> = LazyLock::new(|| {
        let all = || RULES.iter().flat_map(|&(pages, check)| pages.iter().map(move |page| (page, check)));
        DIALECTS.map(|dialect| all().filter(|(page, _)| page.id.starts_with(dialect)).collect())
    });
    let own = DIALECTS.iter().position(|name| *name == dialect).map_or(&[][..], |index| &LISTS[index]);
    own.iter().copied()
}

/// Those of every dialect.
pub fn pages() -> impl Iterator<Item = Page> {
    RULES.iter().flat_map(|(pages, _)| pages.iter().cloned())
}

/// Adds how the tool fails to findings on what the cloud refuses.
fn report_late(group: &NodeGroup, found: impl IntoIterator<Item = Finding>, out: &mut Vec<Finding>) {
    out.extend(found.into_iter().map(|finding| group.late_failure.into_iter().fold(finding, Finding::note)));
}

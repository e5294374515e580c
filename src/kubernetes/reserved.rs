//! Well-formed labels that a node may not give itself.

use super::Fault;
use crate::text::code;

const RESERVED_DOMAINS: [&str; 2] = ["kubernetes.io", "k8s.io"];
/// The exceptions, from `IsKubeletLabel` in k8s.io/kubelet.
const KUBELET_DOMAINS: [&str; 2] = ["node.kubernetes.io", "kubelet.kubernetes.io"];
const KUBELET_KEYS: [&str; 10] = [
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "beta.kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "kubernetes.io/arch",
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
];
const EKS_PREFIXES: [&str; 3] = ["eks.amazonaws.com/", "kubernetes.io/", "k8s.io/"];
const HELP: &str = "use a prefix of your own, such as `example.com/`, or none";

/// A key in `--node-labels` that stops the kubelet from starting.
pub fn kubelet_label_fault(key: &str) -> Option<Fault> {
    let (prefix, _) = key.split_once('/')?;
    let is_within = |domain: &&str| prefix.strip_suffix(domain).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
    let is_allowed = KUBELET_DOMAINS.iter().any(is_within) || KUBELET_KEYS.contains(&key);
    (RESERVED_DOMAINS.iter().any(is_within) && !is_allowed)
        .then(|| Fault::new(format!("the kubelet refuses to start with the reserved label {}", code(key)), HELP))
}

/// A key that fails a managed node group: EKS refuses it, or passes it to a kubelet that does.
pub fn eks_label_fault(key: &str) -> Option<Fault> {
    match EKS_PREFIXES.iter().find(|prefix| key.starts_with(**prefix)) {
        Some(prefix) => Some(Fault::new(format!("EKS refuses node labels that start with `{prefix}`"), HELP)),
        None => kubelet_label_fault(key),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eks_refuses_more_than_the_kubelet() {
        for (key, by_kubelet, by_eks) in [
            ("node-role.kubernetes.io/worker", true, true),
            ("kops.k8s.io/instancegroup", true, true),
            ("kubernetes.io/os", false, true),
            ("eks.amazonaws.com/capacityType", false, true),
            ("node.kubernetes.io/lifecycle", false, false),
            ("a.kubelet.kubernetes.io/b", false, false),
            ("cluster.x-k8s.io/a", false, false),
            ("kubernetes.io", false, false),
        ] {
            let refused = (kubelet_label_fault(key).is_some(), eks_label_fault(key).is_some());
            assert_eq!(refused, (by_kubelet, by_eks), "{key}");
        }
    }
}

//! The API groups of Karpenter's objects, for every reader that looks for them.

pub const CORE_GROUP: &str = "karpenter.sh";
pub const AWS_GROUP: &str = "karpenter.k8s.aws";
pub const AUTO_MODE_GROUP: &str = "eks.amazonaws.com";
pub const GROUPS: [&str; 2] = [CORE_GROUP, AWS_GROUP];
/// How an `apiVersion` in those groups starts.
pub const APIS: [&str; 2] = ["karpenter.sh/v1", "karpenter.k8s.aws/v1"];

/// What EKS Auto Mode, Azure and Google Cloud have in place of an EC2NodeClass: the kind, and how its `apiVersion` starts.
pub const OTHER_CLASSES: [(&str, &str); 3] = [
    ("NodeClass", "eks.amazonaws.com/v1"),
    ("AKSNodeClass", "karpenter.azure.com/v1"),
    ("GCENodeClass", "karpenter.k8s.gcp/v1"),
];

pub fn is_other_class(kind: &str, api_version: &str) -> bool {
    OTHER_CLASSES.iter().any(|&(own, api)| kind == own && api_version.starts_with(api))
}

/// A quick test. Auto Mode's API has other kinds, which have nothing to do with nodes.
pub fn may_hold_other_class(text: &str) -> bool {
    text.contains("NodeClass") && OTHER_CLASSES.iter().any(|(_, api)| text.contains(api))
}

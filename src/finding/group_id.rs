//! Which node group a finding or an effect is about.

/// Names a group across revisions, for `--accept` and the accept comment.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId {
    /// Empty when it is not known.
    pub cluster: String,
    pub name: String,
    /// Set by the engine.
    pub environment: Option<String>,
}

impl GroupId {
    /// The name under which settings outside the groups are reported, where a tool applies them on their own.
    pub const WHOLE_CLUSTER: &str = "(cluster)";

    pub fn new(cluster: impl Into<String>, name: impl Into<String>) -> Self {
        Self { cluster: cluster.into(), name: name.into(), environment: None }
    }

    /// `NAME` and `CLUSTER/NAME`.
    pub fn names(&self) -> [String; 2] {
        [self.name.clone(), format!("{}/{}", self.cluster, self.name)]
    }

    pub fn is_called(&self, text: &str) -> bool {
        text == self.name
            || text.strip_prefix(&self.cluster).and_then(|rest| rest.strip_prefix('/')) == Some(&self.name)
    }
}

//! What Kubernetes accepts on a node, for every dialect. Each function returns the fault, and the caller places it.

mod autoscaler;
pub mod karpenter;
mod label;
mod removed;
mod reserved;
mod taint;

pub use autoscaler::{AUTOSCALER_TAGS, DISCOVERY_TAG, LABEL_TAG, TAINT_TAG, TEMPLATE_TAG};
pub use label::{is_dns_name, label_key_fault, label_value_fault};
pub use removed::{Removal, UNKNOWN_FLAGS, removed_gate, removed_kubelet_flag};
pub use reserved::{eks_label_fault, kubelet_label_fault};
pub use taint::{TAINT_EFFECTS, Taint, taint_effect_fault};

use crate::finding::Finding;
use crate::source::Span;
use crate::version::Version;

/// By how many minor versions a kubelet may be behind its API server.
pub fn allowed_skew(kubelet: Version) -> u32 {
    if kubelet.is_in("1.25..") { 3 } else { 2 }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    pub help: String,
}

impl Fault {
    fn new(message: String, help: impl Into<String>) -> Self {
        Self { message, help: help.into() }
    }

    /// An error, to which the caller adds a note on what its tool then does.
    pub fn at(self, span: Span) -> Finding {
        Finding::error(span, self.message).help(self.help)
    }
}

//! The `NodeConfig` that nodeadm reads on Amazon Linux 2023.

use super::holes::certain_start;
use super::{Passage, Place, Reader, Topic};
use crate::finding::Severity;
use crate::source::HOLE;
use crate::syntax::{Field, Value, yaml};

const API_VERSION: &str = "node.eks.aws/v1alpha1";
const KIND: &str = "NodeConfig";
const UNDECODED: &str = "nodeadm cannot decode it, so the node never joins";
const UNREGISTERED: &str = "karpenter.sh/unregistered";

/// Whether the text is one, as opposed to a script that writes one.
pub(super) fn is_node_config(passage: Passage) -> bool {
    let bare = |line: &str| line.replace(['"', '\'', ' '], "");
    let mut lines = passage.text.lines().map(bare).filter(|it| !it.is_empty() && !it.starts_with('#') && it != "---");
    let first = lines.clone().next().unwrap_or_default();
    ["apiVersion:", "kind:"].iter().any(|key| first.starts_with(key)) && lines.any(|line| line == "kind:NodeConfig")
}

impl Reader<'_> {
    pub(super) fn node_config(&mut self, passage: Passage) {
        let text = certain_start(passage.text);
        let stream = yaml::parse(passage.span.file, text, 0..text.len());
        if let Some(error) = stream.error {
            // nodeadm reads only the first document.
            let place = passage.at(error.span.range().start);
            if error.is_limit {
                self.refuse(place, &error.message);
            } else if stream.documents.is_empty() && !passage.text.contains(HOLE) {
                let finding = place.finding(Severity::Error, "this `NodeConfig` is not valid YAML").note(UNDECODED);
                self.report(Topic::Format, finding.help("check the indentation and the quotes on that line"));
            }
            return;
        }
        let first = stream.documents.first().filter(|document| matches!(document.root.value, Value::Map(_)));
        let Some(root) = first.map(|document| Field::new(&document.root)) else { return };
        for (key, right) in [("apiVersion", API_VERSION), ("kind", KIND)] {
            let field = root.child(key);
            let is_missing = field.is_absent() && text.len() == passage.text.len();
            if is_missing || field.str().is_some_and(|own| own != right && !own.contains(HOLE)) {
                let message =
                    format!("the `{key}` of this `NodeConfig` is {}", if is_missing { "missing" } else { "wrong" });
                let severity = if is_missing { Severity::Warning } else { Severity::Error };
                let finding = Place::of(field, Some(passage)).finding(severity, message).note(UNDECODED);
                return self.report(Topic::Setting, finding.help(format!("write `{key}: {right}`")));
            }
        }
        self.fields(root, KIND, Some(passage));
        self.kubelet_config(root.get("spec.kubelet.config"), Some(passage));
        let keeps_taint = text.contains(UNREGISTERED);
        for item in root.get("spec.kubelet.flags").items() {
            let (Some(flags), place) = (item.str(), Place::of(item, Some(passage))) else { continue };
            self.flags(flags, place, Severity::Error);
            let drops_taint = flags.contains("--register-with-taints=") && !flags.contains(HOLE) && !keeps_taint;
            if drops_taint && self.is_merged_by_karpenter() {
                let finding = place
                    .finding(Severity::Warning, "`--register-with-taints` replaces the taints that Karpenter sets")
                    .note(format!("the node registers without `{UNREGISTERED}`, so pods can start on it too early"))
                    .help("remove the flag, and list the taints in the NodePool's `taints` or `startupTaints`");
                self.report(Topic::Kubelet, finding);
            }
        }
    }
}

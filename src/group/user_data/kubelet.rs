//! What user data hands to the kubelet: flags, feature gates, labels and taints.

use std::fmt;

use super::fields::name;
use super::{Passage, Place, Reader, Topic};
use crate::finding::Severity;
use crate::group::GroupKind;
use crate::kubernetes::{self, Removal, Taint, kubelet_label_fault, label_key_fault, label_value_fault};
use crate::source::HOLE;
use crate::syntax::Field;
use crate::version::Version;

const EXITS: &str = "the kubelet exits at start, so the node never joins";
/// The oldest Kubernetes that Karpenter 1 runs on. An EC2NodeClass names no version.
const OLDEST_FOR_KARPENTER: Version = Version::new(1, 25, 0);

/// Whether the text is what the kubelet gets, with nothing left for a template or the shell to do.
fn is_literal(text: &str) -> bool {
    !text.contains([HOLE, '\\', '"', '\'', '$', '(', ')', '{', '}', '%'])
}

impl Reader<'_> {
    pub(super) fn kubelet_config(&mut self, config: Field, within: Option<Passage>) {
        self.fields(config, "Kubelet", within);
        for gate in config.child("featureGates").entries() {
            self.gate(gate.key(), Place::of(gate, within), Severity::Error);
        }
    }

    /// `worst` is lower for a script, which may never reach the line.
    pub(super) fn flags(&mut self, text: &str, place: Place, worst: Severity) {
        let unquoted = |word| str::trim_matches(word, ['"', '\'', '\\']);
        let mut words = text.split_whitespace().map(unquoted).peekable();
        while let Some(word) = words.next() {
            let Some(flag) = word.strip_prefix("--") else { continue };
            let (flag, value) = flag
                .split_once('=')
                .unwrap_or_else(|| (flag, words.next_if(|next| !next.starts_with('-')).unwrap_or_default()));
            self.removed(kubernetes::removed_kubelet_flag(flag), format_args!("the flag `--{flag}`"), place, worst);
            for item in unquoted(value).split(',').filter(|item| !item.is_empty()) {
                match (flag, item.split_once('=')) {
                    ("feature-gates", Some((gate, _))) => self.gate(gate, place, worst),
                    ("node-labels", Some((key, value))) => self.label(key, value, place, worst),
                    ("register-with-taints", _) if is_literal(item) && Taint::parse(item).is_err() => {
                        let finding = place.finding(worst, "a taint in `--register-with-taints` is malformed");
                        let help = "write `key=value:Effect`, with `NoSchedule`, `PreferNoSchedule` or `NoExecute`";
                        self.report(Topic::Kubelet, finding.note(EXITS).help(help));
                    }
                    _ => {}
                }
            }
        }
    }

    pub(super) fn label(&mut self, key: &str, value: &str, place: Place, worst: Severity) {
        let (message, help) = if !is_literal(key) {
            return;
        } else if label_key_fault(key).is_some() || is_literal(value) && label_value_fault(value).is_some() {
            let help = "use at most 63 letters, digits, `-`, `_` and `.` in its name and in its value";
            (format!("the name or the value of a node label ({}) is malformed", name(key)), help.to_owned())
        } else if let Some(fault) = kubelet_label_fault(key) {
            (fault.message, fault.help)
        } else {
            return;
        };
        self.report(Topic::Kubelet, place.finding(worst, message).note(EXITS).help(help));
    }

    fn gate(&mut self, gate: &str, place: Place, worst: Severity) {
        self.removed(kubernetes::removed_gate(gate), format_args!("the feature gate `{gate}`"), place, worst);
    }

    fn removed(&mut self, removal: Option<Removal>, what: fmt::Arguments, place: Place, worst: Severity) {
        let group = self.group;
        let written = group.kubernetes.as_ref().or(group.control_plane.as_ref());
        let version =
            written.map(|it| it.value).or((group.kind == GroupKind::Karpenter).then_some(OLDEST_FOR_KARPENTER));
        let is_reached = |removal: &Removal| version.is_some_and(|own| own.series() >= removal.since.series());
        let Some(removal) = removal.filter(is_reached) else { return };
        // An image of the user's choice may have an older kubelet than the control plane.
        let may_lag = group.kind != GroupKind::Karpenter && group.kubernetes.is_none() && !self.has_stock_image();
        let severity = if removal.is_confirmed && !may_lag { worst } else { Severity::Warning };
        let message = format!("the kubelet does not have {what} in Kubernetes 1.{} and later", removal.since.minor);
        let finding = place.finding(severity, message).note(EXITS).help("remove it, whatever its value");
        let finding = written.into_iter().fold(finding, |finding, it| finding.related(it.span, "the version"));
        self.report(Topic::Kubelet, finding);
    }

    fn has_stock_image(&self) -> bool {
        let is_custom = self.group.aws.as_ref().is_some_and(|aws| aws.image.is_custom);
        self.group.kind == GroupKind::EksManaged && self.os.is_some() && !is_custom
    }
}

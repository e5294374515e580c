//! The releases that a cluster runs, and its move from one kOps to another.

use super::context::Context;
use super::edit::ClusterEdit;
use super::effects;
use super::model::Cluster;
use super::tool::Tool;
use crate::config;
use crate::dialect::{Input, Release, UnseenEdit};
use crate::source::{Sources, Span};
use crate::text::shell_word;
use crate::version::Version;

/// An edit, or a step of an upgrade, after which another kOps applies the cluster.
#[derive(Clone, Copy)]
pub struct KopsChange {
    pub from: Version,
    pub is_from_assumed: bool,
    pub to: Version,
    /// The pin, or else the Cluster's name.
    pub span: Span,
}

impl KopsChange {
    /// Pinning a release for the first time is no change, since it may have been in use all along.
    pub fn between(old: &Tool, new: &Tool, cluster: &Cluster, input: &Input) -> Option<Self> {
        let is_from_assumed = old.assumption.is_some();
        let moves = if is_from_assumed { input.is_upgrade_step() } else { old.version != new.version };
        // The run reports nothing on a pin above the paths asked for.
        let pin = new.pin.filter(|pin| input.current.covers(&input.sources[pin.file].path));
        let span = pin.unwrap_or(cluster.name_span());
        (moves && new.assumption.is_none()).then_some(Self {
            from: old.version,
            is_from_assumed,
            to: new.version,
            span,
        })
    }

    /// Whether it enters these releases.
    pub fn reaches(&self, releases: &'static str) -> bool {
        !self.from.is_in(releases) && self.to.is_in(releases)
    }
}

/// Another kOps rolls a Cluster's groups even when they are kept elsewhere.
pub fn unseen_edit(edit: &ClusterEdit, sources: &Sources) -> Option<UnseenEdit> {
    let KopsChange { from, to, span, .. } = edit.kops.filter(|_| edit.after.is_some_and(|it| it.groups.is_empty()))?;
    let reason = format!(
        "kOps goes from {from} to {to}, and the Cluster's groups are not in the files that were checked; expect \
         them all to roll, and preview it with `kops update cluster`"
    );
    Some(UnseenEdit { span: sources.origin(span), reason })
}

pub fn releases(cluster: &Cluster, tool: &Tool, sources: &Sources) -> [Release; 2] {
    let cx = Context::new(cluster, tool, tool.version, sources);
    let name = cluster.name().unwrap_or_default();
    let release = |tool, version, span, mut commands: Vec<String>, raises_kubernetes| {
        // Otherwise the groups bring these.
        if cluster.groups.is_empty() {
            commands.extend(effects::updating(name, true, raises_kubernetes, &cx));
        }
        let environment = cluster.environment(sources);
        Release { environment, commands, ..Release::new("kops", name.to_owned(), tool, version, span) }
    };
    let written = cluster.written_kubernetes();
    let span = if written.is_some() { cluster.kubernetes_field().span() } else { cluster.name_span() };
    [
        release(config::Tool::Kops, tool.given, cluster.name_span(), Vec::new(), false),
        release(config::Tool::Kubernetes, written, span, storing(cluster, sources).into_iter().collect(), true),
    ]
}

/// Puts the edited Cluster in the state store. A template has to go through its owners' own command.
fn storing(cluster: &Cluster, sources: &Sources) -> Option<String> {
    let file = &sources[cluster.object.filter(|object| !object.is_unrendered)?.file()];
    file.pieces.is_none().then(|| format!("kops replace -f {}", shell_word(&sources.display(&file.path))))
}

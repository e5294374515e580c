//! The choice of a network provider, and what one needs from the rest of the Cluster.

use crate::dialects::kops::rules::prelude::*;

pub fn several(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let mut chosen = cluster.network_providers();
    let (Some(first), Some(second)) = (chosen.next(), chosen.next()) else { return };
    out.push(
        Finding::error(second.key_span(), format!("`{}` is a second network provider", second.key()))
            .related(first.key_span(), "the first")
            .note(CLUSTER_REFUSED)
            .help("keep one provider under `networking`"),
    );
}

pub fn cilium_etcd_missing(cluster: &Cluster, _: &Context, out: &mut Vec<Finding>) {
    let (managed, clusters) = (cluster.spec.get("networking.cilium.etcdManaged"), cluster.spec.child("etcdClusters"));
    if managed.bool() == Some(true) && clusters.lacks_item_named("cilium") {
        out.push(
            Finding::error(managed.span(), "`etcdManaged` needs an etcd cluster named `cilium`")
                .related(clusters.key_span(), "none has that name")
                .note(CLUSTER_REFUSED)
                .help("add it to `etcdClusters`, with the same members as `main`"),
        );
    }
}

//! The Cluster's name and version, its access control, and etcd with the groups that run it.

mod api_server;
mod cluster;
mod etcd;
mod groups;
mod iam;

use super::{Rule, rules};

const STOPS: &str = "`kops update cluster` stops";

pub static RULES: &[Rule] = rules! { kops:
    "cluster-name" => Cluster(cluster::name),
    "kubernetes-version-unsupported" => Cluster(cluster::kubernetes_version),

    "authorization-omitted" => Cluster(api_server::authorization_omitted),
    "authorization-mode" => Cluster(api_server::authorization_mode),
    "audit-webhook-directory" => Cluster(api_server::audit_webhook_directory),

    "iam-policy" => Cluster(iam::policy),
    "duplicate-service-account" => Cluster(iam::duplicate_service_account),

    "etcd-quorum" => Cluster(etcd::quorum),
    "etcd-version" => Cluster(etcd::version),
    "etcd-volume" => Cluster(etcd::volume),

    "etcd-member-group" => Cluster(groups::member_group),
    "control-plane-multi-zone" => Group(groups::multi_zone),
    "control-plane-size" => Group(groups::size),
    "control-plane-on-spot" => Group(groups::on_spot),
};

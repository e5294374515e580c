//! The traps of GKE pools, beyond the examples on the rules' pages.

use crate::support::{Project, repository_root};
use crate::terraform_effects::found;

const REMOVED: &str = "remove_default_node_pool = true";
const AUTOSCALED: &str = "autoscaling {\nmin_node_count = 1\nmax_node_count = 5\n}";

fn cluster(body: &str) -> String {
    format!("variable \"unset\" {{}}\nresource \"google_container_cluster\" \"main\" {{\nname = \"shop\"\n{body}\n}}\n")
}

fn pool(name: &str, body: &str) -> String {
    let own = format!("name = \"{name}\"\ncluster = google_container_cluster.main.id");
    format!("resource \"google_container_node_pool\" \"{name}\" {{\n{own}\n{body}\n}}\n")
}

fn web(body: &str) -> String {
    cluster(REMOVED) + &pool("web", body)
}

/// Compares the severities and names of the findings, apart from those on the edit's effect.
#[track_caller]
fn assert_found(text: &str, expected: &[&str]) {
    let mut found = found(text);
    found.retain(|line| !line.contains("group-") && !line.contains("iglint/"));
    assert_eq!(found, expected, "{text}");
}

#[test]
fn the_shared_checks_run_and_those_of_aws_do_not() {
    assert_found(&web("node_config { labels = { team = \"a b\" } }"), &["error label-invalid"]);
    let taint = "node_config {\ntaint {\nkey = \"a b\"\nvalue = \"c\"\neffect = \"NO_SCHEDULE\"\n}\n}";
    assert_found(&cluster(taint), &["error taint-invalid"]);
    assert_found(&cluster("node_pool { node_count = -1 }"), &["error size-rejected"]);
    assert_found(&web("node_count = 0\nnode_config {\nmachine_type = \"e2-medium\"\nlabels = { a = \"\" }\n}"), &[]);
}

#[test]
fn an_inline_pool_is_checked_with_its_clusters_lifecycle() {
    let inline = format!("node_pool {{\nnode_count = 2\n{AUTOSCALED}\n}}");
    assert_found(&cluster(&inline), &["warning gke-node-count-fights-autoscaler"]);
    assert_found(&cluster(&format!("{inline}\nlifecycle {{ ignore_changes = [node_pool[0].node_count] }}")), &[]);
}

#[test]
fn what_fails_at_creation_is_an_error_only_when_the_edit_creates_the_pool() {
    let both = "initial_node_count = 1\nnode_count = 2";
    assert_found(&web(both), &["warning gke-pool-conflict"]);
    assert_found(&format!("{}«|{}»", cluster(REMOVED), pool("web", both)), &["error gke-pool-conflict"]);
    assert_found(&web("initial_node_count = 0\nnode_count = 2"), &[]);
    let surge = |size| web(&format!("upgrade_settings {{\nstrategy = \"BLUE_GREEN\"\nmax_surge = {size}\n}}"));
    assert_found(&surge("1"), &["warning gke-upgrade-settings"]);
    assert_found(&surge("«1|2»"), &["error gke-upgrade-settings"]);
}

#[test]
fn a_removed_pools_settings_count_only_when_every_pool_differs() {
    let with = |account: &str| format!("node_config {{ service_account = {account} }}");
    let start = cluster(&format!("{REMOVED}\n{}", with("\"a@acme\""))) + &pool("web", &with("\"b@acme\""));
    assert_found(&start, &["warning gke-removed-pool-settings"]);
    for account in ["\"a@acme\"", "var.unset"] {
        assert_found(&(start.clone() + &pool("batch", &with(account))), &[]);
    }
}

#[test]
fn upgrades_are_on_by_default_from_release_5_of_the_provider() {
    let pinned = web("version = \"1.33.5-gke.1080000\"\nmanagement { auto_repair = true }");
    let on = |release| {
        format!("terraform {{\nrequired_providers {{\ngoogle = {{ version = \"{release}\" }}\n}}\n}}\n{pinned}")
    };
    assert_found(&on("~> 4.84"), &[]);
    assert_found(&on("~> 5.0"), &["advice gke-version-drifts"]);
}

#[test]
fn an_unknown_value_gives_no_finding() {
    for body in [
        &format!("node_count = var.unset\n{AUTOSCALED}"),
        "name_prefix = var.unset",
        "version = var.unset",
        "node_config { metadata = merge(var.unset, { team = \"web\" }) }",
        "node_config { metadata = { (var.unset) = \"true\" } }",
        "upgrade_settings {\nstrategy = var.unset\nblue_green_settings { node_pool_soak_duration = \"1s\" }\n}",
        "node_count = 1\ndynamic \"autoscaling\" {\nfor_each = var.unset\ncontent { max_node_count = 3 }\n}",
    ] {
        assert_found(&web(body), &[]);
    }
    let maybe_inline = "dynamic \"node_pool\" {\nfor_each = var.unset\ncontent { name = \"a\" }\n}";
    assert_found(&(cluster(maybe_inline) + &pool("web", "")), &[]);
}

#[test]
fn the_example_warns_before_the_edit() {
    let example = repository_root().join("examples/gke-resize-replaces-pool/before");
    let findings = Project::new().findings(&[example.to_str().unwrap(), "--no-base"]);
    let rules: Vec<_> = findings.iter().map(|finding| finding["rule"].as_str().unwrap()).collect();
    assert_eq!(rules, ["terraform/gke-initial-node-count"]);
}

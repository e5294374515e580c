//! What Terraform edits do to the pools of GKE and AKS, beyond the recorded cases. `«old|new»` is the edit.

use serde_json::{Value, json};

use crate::support::Project;
use crate::terraform_effects::project;

const RULES: &str =
    "terraform/group-replaced,terraform/group-removed,terraform/nodes-roll,terraform/renamed-without-moved";

fn gke(cluster: &str, pool: &str) -> String {
    let cluster = format!("name = \"shop\"\nlocation = \"europe-west1\"\n{cluster}");
    let mut text = format!("resource \"google_container_cluster\" \"c\" {{\n{cluster}\n}}\n");
    if !pool.is_empty() {
        text += &format!("resource \"google_container_node_pool\" \"p\" {{\nname = \"web\"\n{pool}\n}}\n");
    }
    text
}

fn gke_pool(body: &str) -> String {
    gke("remove_default_node_pool = true", &format!("cluster = google_container_cluster.c.id\n{body}"))
}

fn aks(default_pool: &str, pool: &str) -> String {
    format!(
        "resource \"azurerm_kubernetes_cluster\" \"c\" {{\nname = \"shop\"\nkubernetes_version = \"«1.32|1.33»\"\n\
         default_node_pool {{\n{default_pool}\n}}\n}}\n\
         resource \"azurerm_kubernetes_cluster_node_pool\" \"p\" {{\nname = \"web\"\n\
         kubernetes_cluster_id = azurerm_kubernetes_cluster.c.id\n{pool}\n}}\n"
    )
}

pub fn requiring(provider: &str, version: &str) -> String {
    format!("terraform {{\nrequired_providers {{\n{provider} = {{ version = \"{version}\" }}\n}}\n}}\n")
}

fn diff(project: &Project) -> Value {
    project.json("diff", &["after", "--base", "before"])
}

/// The effects, sorted.
fn effects(diff: &Value) -> String {
    let mut effects: Vec<_> =
        diff["groups"].as_array().unwrap().iter().map(|it| it["effect"].as_str().unwrap()).collect();
    effects.sort_unstable();
    effects.join(" ")
}

#[track_caller]
fn assert_effects(text: &str, expected: &str) {
    let diff = diff(&project(text));
    assert_eq!(effects(&diff), expected, "{text}\n{diff:#}");
}

#[track_caller]
fn assert_told(text: &str, phrases: &[&str]) {
    let report = project(text).run(&["check", "after", "--base", "before", "--select", RULES]).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(phrases.iter().all(|phrase| report.contains(phrase)), "{report}");
}

#[test]
fn the_release_decides_and_the_lock_file_comes_first() {
    let edit = gke_pool("node_config {\nmachine_type = \"«e2-small|e2-medium»\"\n}");
    assert_told(&edit, &["rolls", "assumes release 5.10.0 or later of the google provider"]);
    assert_effects(&(requiring("google-beta", "~> 4.80") + &edit), "replace");
    let locked = project(&(requiring("google", ">= 4.0") + &edit));
    for (version, effect) in [("5.9.0", "replace"), ("5.10.0", "roll")] {
        let lock = format!("provider \"registry.terraform.io/hashicorp/google\" {{\nversion = \"{version}\"\n}}\n");
        locked.write("after/.terraform.lock.hcl", lock);
        let diff = diff(&locked);
        assert_eq!(effects(&diff), effect);
        assert!(!diff.to_string().contains("assumes"), "{diff:#}");
    }
}

#[test]
fn gke_settings() {
    for (body, expected) in [
        ("max_pods_per_node = «null|110»", ""),
        ("max_pods_per_node = «null|64»", "replace"),
        ("node_config {\ndisk_type = «null|\"pd-ssd\"»\n}", "roll"),
        ("node_config {\ndisk_type = «null|\"pd-balanced\"»\n}", "unknown"),
        ("node_config {\noauth_scopes = «null|[\"cloud-platform\"]»\n}", "replace"),
        ("node_config {\nkubelet_config {\npod_pids_limit = «1024|2048»\n}\n}", "roll"),
        ("node_config {\nspot = «false|true»\n}\nlifecycle {\nignore_changes = [node_config]\n}", ""),
        ("dynamic \"node_config\" {\nfor_each = data.a.«b|c».d\ncontent {}\n}", "unknown"),
    ] {
        assert_effects(&gke_pool(body), expected);
    }
}

#[test]
fn older_google_releases() {
    let taint = "taint {\nkey = \"a\"\nvalue = \"b\"\neffect = \"NO_SCHEDULE\"\n}";
    let (removed, added) = (format!("«{taint}|»"), format!("«|{taint}»"));
    let emptied = format!("«{taint}|taint = []»");
    let streaming = "gcfs_config {\nenabled = «false|true»\n}";
    for (version, body, expected) in [
        ("~> 4.80", removed.as_str(), ""),
        ("~> 4.80", added.as_str(), "replace"),
        ("~> 4.80", emptied.as_str(), "unknown"),
        ("5.3.0", removed.as_str(), "replace"),
        ("5.44.0", streaming, "replace"),
        ("5.44.1", streaming, "roll"),
        ("6.1.0", streaming, "replace"),
    ] {
        let pool = gke_pool(&format!("node_config {{\nspot = true\n{body}\n}}"));
        assert_effects(&(requiring("google", version) + &pool), expected);
    }
}

#[test]
fn network_policy_rolls_every_pool() {
    for (policy, expected) in [
        ("«|network_policy {\nenabled = true\n}»", "roll roll"),
        ("network_policy {\nenabled = «true|false»\n}", "roll roll"),
        ("network_policy {\nenabled = data.a.«b|c».d\n}", "unknown unknown"),
        ("«|network_policy {\nenabled = false\n}»", ""),
    ] {
        assert_effects(&gke(policy, "cluster = google_container_cluster.c.id"), expected);
    }
}

#[test]
fn the_help_for_a_replacement_fits_the_pool() {
    let resized = "initial_node_count = «1|2»\n";
    assert_told(&gke_pool(resized), &["write `node_count` instead", "`ignore_changes`"]);
    assert_told(&gke_pool(&format!("{resized}autoscaling {{\nmax_node_count = 3\n}}")), &["the autoscaler sets"]);
    assert_told(&gke(resized, ""), &["gcloud container clusters resize"]);
    assert_told(&gke_pool(&format!("{resized}node_config {{\nspot = «false|true»\n}}")), &["`name_prefix`"]);
    let call = "module \"gke\" {\nsource = \"terraform-google-modules/kubernetes-engine/google\"\nversion = \"33.1.0\"\n\
                name = \"shop\"\nnode_pools = [{ name = \"web\", spot = «false|true» }]\n}\n";
    let report = project(call).run(&["check", "after", "--base", "before", "--select", RULES]).stdout;
    assert!(report.contains("add a second pool") && !report.contains("name_prefix"), "{report}");
}

#[test]
fn pools_inside_a_gke_cluster() {
    let pool = |name: &str, body: &str| format!("node_pool {{\nname = \"{name}\"\n{body}\n}}\n");
    let (a, b) = (pool("a", ""), pool("b", ""));
    for (body, expected) in [
        (a.clone() + &pool("b", "node_config {\nspot = «false|true»\n}"), "replace replace"),
        (format!("«{a}{b}|{b}{a}»"), "replace replace"),
        (format!("{a}«{b}|»"), "destroy replace"),
        (format!("«{a}{b}|»"), ""),
        (format!("{a}«{b}|»lifecycle {{\nignore_changes = [node_pool]\n}}"), ""),
        ("node_config {\npreemptible = «false|true»\n}".to_owned(), "replace"),
        ("remove_default_node_pool = «true|false»".to_owned(), ""),
        ("enable_autopilot = true\ndescription = \"«a|b»\"".to_owned(), ""),
    ] {
        assert_effects(&gke(&body, ""), expected);
    }
}

#[test]
fn a_replaced_cluster_takes_its_pools() {
    let cluster = "remove_default_node_pool = true\nsubnetwork = \"«a|b»\"";
    assert_told(&gke(cluster, "cluster = \"shop\""), &["error", "the plan does not show it", "second cluster"]);
    assert_told(&gke(cluster, "cluster = google_container_cluster.c.id"), &["then `deletion_protection` stops"]);
    assert_effects(&gke(cluster, "cluster = \"shop\"\nlocation = \"us-east1\""), "");
    assert_effects(
        &gke("remove_default_node_pool = true\nsubnetwork = data.a.«b|c».d", "cluster = \"shop\""),
        "unknown",
    );
}

#[test]
fn a_cluster_is_moved_with_the_pools_inside_it() {
    let renamed = gke("", "").replace("\"c\"", "\"«c|d»\"");
    assert_told(&renamed, &["from = google_container_cluster.c to = google_container_cluster.d"]);
    assert_effects(
        &(renamed + "«|moved {\nfrom = google_container_cluster.c\nto = google_container_cluster.d\n}»\n"),
        "",
    );
}

#[test]
fn gke_counts_nodes_per_zone() {
    let limits = |prefix: &str| {
        gke_pool(&format!(
            "version = \"«1.32|1.33»\"\nautoscaling {{\n{prefix}min_node_count = 1\n{prefix}max_node_count = 4\n}}"
        ))
    };
    assert_told(&limits(""), &["(between 3 and 12 nodes)"]);
    assert_told(&limits("total_"), &["(between 1 and 4 nodes)"]);
}

#[test]
fn aks_settings() {
    const SYSTEM: &str = "name = \"system\"";
    for (body, expected) in [
        ("«enable_host_encryption|host_encryption_enabled» = true", ""),
        ("orchestrator_version = «null|\"1.33\"»", "roll"),
        ("os_disk_type = «\"Ephemeral\"|null»", "roll"),
        ("priority = «null|\"Spot\"»", "replace"),
        ("upgrade_settings {\ndrain_timeout_in_minutes = «30|0»\n}", "replace"),
        ("upgrade_settings {\ndrain_timeout_in_minutes = «null|30»\n}", "in-place"),
        ("max_pods = «null|50»\ntemporary_name_for_rotation = \"system\"", "destroy roll"),
        ("max_pods = «30|50»\ntemporary_name_for_rotation = \"web\"", "destroy"),
        ("node_count = «1|2»\ntemporary_name_for_rotation = \"system\"", "in-place"),
    ] {
        assert_effects(&aks(SYSTEM, body), expected);
    }
    assert_effects(&aks("name = \"«a|b»\"", ""), "replace replace");
    assert_effects(&(requiring("azurerm", "3.40.0") + &aks("vm_size = \"«a|b»\"", "")), "replace replace");
    assert_told(&aks(SYSTEM, "vm_size = \"«a|b»\""), &["temporary pool", "fails until `temporary_name_for_rotation`"]);
}

#[test]
fn a_saved_plan_shows_what_terraform_does_not() {
    let change = |kind: &str, actions: &[&str], before: Value, after: Value, paths: Value| {
        let change = json!({"actions": actions, "before": before, "after": after, "replace_paths": paths});
        json!({"address": format!("{kind}.x"), "mode": "managed", "type": kind, "name": "x", "change": change})
    };
    let of_plan = |changes: &[Value]| {
        let plan = json!({"format_version": "1.2", "resource_changes": changes}).to_string();
        effects(&Project::with(&[("plan.json", &plan)]).json("diff", &["--plan", "plan.json"]))
    };
    let pool = |machine| json!({"name": "web", "cluster": "shop", "node_config": [{"machine_type": machine}]});
    let of_pool =
        |actions, machine, paths| change("google_container_node_pool", actions, pool("a"), pool(machine), paths);
    assert_eq!(of_plan(&[of_pool(&["update"], "b", json!([]))]), "roll");
    assert_eq!(of_plan(&[of_pool(&["delete", "create"], "b", json!([["node_config", 0, "machine_type"]]))]), "replace");

    let cluster = |subnet| json!({"name": "shop", "subnetwork": subnet, "remove_default_node_pool": true, "node_pool": [pool("a")]});
    let replaced =
        change("google_container_cluster", &["delete", "create"], cluster("a"), cluster("b"), json!([["subnetwork"]]));
    assert_eq!(of_plan(&[replaced, of_pool(&["no-op"], "a", json!([]))]), "destroy");

    let cluster = |size| json!({"name": "shop", "default_node_pool": [{"name": "system", "vm_size": size}]});
    assert_eq!(
        of_plan(&[change("azurerm_kubernetes_cluster", &["update"], cluster("a"), cluster("b"), json!([]))]),
        "roll"
    );
}

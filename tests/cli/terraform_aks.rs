//! The traps of AKS pools, beyond the examples on the rules' pages.

use crate::support::{Project, repository_root};
use crate::terraform_effects::found;
use crate::terraform_pool_effects::requiring;

const RESIZE: &str = "vm_size = \"«Standard_D2s_v5|Standard_D4s_v5»\"";
const SPOT: &str = "priority = \"Spot\"\neviction_policy = \"Delete\"";
const LIMITS: &str = "min_count = 1\nmax_count = 5";

fn cluster(top: &str, default_pool: &str) -> String {
    let pool = format!("default_node_pool {{\nname = \"system\"\n{default_pool}\n}}");
    format!("resource \"azurerm_kubernetes_cluster\" \"main\" {{\n{top}\n{pool}\n}}\n")
}

fn pool(name: &str, body: &str) -> String {
    let own = format!("name = \"{name}\"\nkubernetes_cluster_id = azurerm_kubernetes_cluster.main.id");
    format!("resource \"azurerm_kubernetes_cluster_node_pool\" \"{name}\" {{\n{own}\n{body}\n}}\n")
}

fn web(body: &str) -> String {
    cluster("", "") + &pool("web", body)
}

/// Compares the severities and names of the findings, apart from those on the edit's effect.
#[track_caller]
fn assert_found(text: &str, expected: &[&str]) {
    let mut found = found(text);
    found.retain(|line| ["aks-", "-invalid", "skew"].iter().any(|part| line.contains(part)));
    assert_eq!(found, expected, "{text}");
}

#[test]
fn only_an_edit_that_rotates_needs_a_temporary_name() {
    for text in [
        web(RESIZE),
        web("zones = [\"1\"«|, \"2\"»]"),
        web("«os_disk_type = \"Ephemeral\"|»"),
        web("«|kubelet_config { pod_max_pid = 9 }»"),
        cluster("", "os_sku = \"«Ubuntu|Windows2022»\""),
    ] {
        assert_found(&(requiring("azurerm", "~> 4.74") + &text), &["error aks-rotation-name-missing"]);
    }
    let older = requiring("azurerm", "3.100.0") + &cluster("", "enable_host_encryption = «false|true»");
    assert_found(&older, &["error aks-rotation-name-missing"]);
    assert_found(&web(RESIZE), &["warning aks-rotation-name-missing"]);
    for text in [
        web("node_count = «1|2»"),
        web("os_sku = \"«Ubuntu|AzureLinux»\""),
        web(&format!("{RESIZE}\ntemporary_name_for_rotation = var.name")) + "variable \"name\" {}",
        web(&format!("{RESIZE}\nos_type = \"«Linux|Windows»\"")),
        web(&format!("{RESIZE}\nlifecycle {{ ignore_changes = [vm_size] }}")),
        cluster("lifecycle { ignore_changes = [default_node_pool[0].vm_size] }", RESIZE),
        cluster("location = \"«a|b»\"", RESIZE) + &pool("web", RESIZE),
        requiring("azurerm", "~> 3.0") + &web(RESIZE),
    ] {
        assert_found(&text, &[]);
    }
}

#[test]
fn a_temporary_name_must_be_free_in_its_own_cluster() {
    let rotating = |name: &str| format!("{RESIZE}\ntemporary_name_for_rotation = \"{name}\"");
    assert_found(&(web(&rotating("batch")) + &pool("batch", "")), &["error aks-rotation-name-taken"]);
    assert_found(&(cluster("", &rotating("web")) + &pool("web", "")), &["error aks-rotation-name-taken"]);
    assert_found(&web("temporary_name_for_rotation = \"system\""), &["warning aks-rotation-name-taken"]);
    let both = web(&rotating("tmp")) + &pool("batch", &rotating("tmp"));
    assert_found(&both, &["warning aks-rotation-name-taken"; 2]);
    assert_found(&(web(&rotating("tmp")) + &pool("batch", "temporary_name_for_rotation = \"tmp\"")), &[]);
    let elsewhere = (cluster("", "") + &pool("batch", "")).replace("main", "other");
    assert_found(&(web(&rotating("batch")) + &elsewhere), &[]);
}

#[test]
fn a_spot_pool_may_ignore_or_hide_what_aks_adds() {
    assert_found(&web(SPOT), &["warning aks-spot-settings-missing"]);
    assert_found(&web("priority = \"Spot\"\nlifecycle { ignore_changes = [eviction_policy, node_taints] }"), &[]);
    let unknown = format!("{SPOT}\nnode_taints = var.a\nnode_labels = merge(var.a, {{ a = \"b\" }})");
    assert_found(&(web(&unknown) + "variable \"a\" {}"), &[]);
    assert_found(&(web("priority = var.a\neviction_policy = \"Delete\"") + "variable \"a\" {}"), &[]);
    assert_found(&web("spot_max_price = 0.5"), &["error aks-spot-setting-on-regular-pool"]);
}

#[test]
fn the_autoscaler_is_read_under_both_its_names() {
    for switch in ["auto_scaling_enabled", "enable_auto_scaling"] {
        let on = format!("{switch} = true\n{LIMITS}");
        assert_found(&web(&on), &[]);
        assert_found(&web(&on.replace("true", "false")), &["error aks-size-invalid"]);
        assert_found(&web(&on.replace('1', "6")), &["error aks-size-invalid"]);
        assert_found(&(web(&on.replace("true", "var.a")) + "variable \"a\" {}"), &[]);
        let counted = format!("{on}\nnode_count = 2");
        assert_found(&web(&counted), &["warning aks-node-count-fights-autoscaler"]);
        assert_found(&cluster("lifecycle { ignore_changes = [default_node_pool[0].node_count] }", &counted), &[]);
        assert_found(&cluster("", &counted.replace('2', "7")), &["warning aks-size-invalid"]);
    }
}

#[test]
fn versions_are_compared_unless_aks_moves_the_cluster() {
    let with = |top: &str, own: &str| {
        cluster(&format!("kubernetes_version = \"1.33\"\n{top}"), &format!("orchestrator_version = \"{own}\""))
    };
    assert_found(&with("", "1.33.5"), &[]);
    assert_found(&with("", "1.34"), &["error aks-version-ahead"]);
    assert_found(&with("", "1.29"), &["warning version-skew"]);
    assert_found(&with("automatic_channel_upgrade = \"stable\"", "1.34"), &[]);
    assert_found(&with("lifecycle { ignore_changes = [kubernetes_version] }", "1.34"), &[]);
    let raised = cluster("kubernetes_version = \"«1.33|1.34»\"", "") + &pool("web", "");
    assert_found(&raised, &["advice aks-pool-not-upgraded"]);
}

#[test]
fn labels_and_taints_get_the_shared_checks() {
    assert_found(&web("node_labels = { team = \"a b\" }"), &["error label-invalid"]);
    assert_found(&web("node_taints = [\"a=b:NO_SCHEDULE\"]"), &["error taint-invalid"]);
    assert_found(&web("node_taints = [\"a=b\"]"), &["error taint-invalid"]);
    assert_found(&web("node_taints = [\"a:NoExecute\"]\nnode_labels = { \"node.kubernetes.io/a\" = \"\" }"), &[]);
    assert_found(&cluster("", "node_labels = { \"kubernetes.azure.com/a\" = \"b\" }"), &["error aks-label-reserved"]);
}

#[test]
fn the_example_names_the_line_to_add() {
    let example = repository_root().join("examples/terraform-aks-resize");
    let [before, after] = ["before", "after"].map(|side| example.join(side).display().to_string());
    let run = Project::new().run(&["check", &after, "--base", &before, "--format", "json"]);
    assert!(run.stdout.contains(r#"add `temporary_name_for_rotation = \"webtmp\"`"#), "{}", run.stdout);
}

//! A misspelt name or value is one finding, and no replacement to accept.

use crate::terraform_coverage::{eks, group, with_template};
use crate::terraform_effects::{found, project};

#[test]
fn a_wrong_value_is_one_error_however_it_arrives() {
    let variable = "variable \"kind\" {\n  default = \"«ON_DEMAND|spot»\"\n}\n";
    for text in [
        group("web", r#"capacity_type = "«ON_DEMAND|spot»""#),
        group("web", r#"capacity_type = "«ON_DEMAND|reserved»""#),
        group("web", r#"capacity_type = upper("«spot|ondemand»")"#),
        group("web", r#"ami_type = "AL2023_x86_64«_STANDARD|»""#),
        format!("{variable}{}{}", group("a", "capacity_type = var.kind"), group("b", "capacity_type = var.kind")),
        with_template(r#"metadata_options { http_tokens = "«optional|enabled»" }"#),
        eks(r#"eks_managed_node_groups = { web = { capacity_type = "«ON_DEMAND|Spot»" } }"#),
        eks(
            r#"eks_managed_node_groups = { web = { taints = { a = { key = "a", effect = "«NO_SCHEDULE|NoSchedule»" } } } }"#,
        ),
        eks("cluster_ip_family = \"«ipv4|IPv6»\"\neks_managed_node_groups = { web = {} }"),
    ] {
        assert_eq!(found(&text), ["error value-not-allowed"], "{text}");
    }
    let volume = "block_device_mappings {\nebs { volume_type = \"«gp2|GP3»\" }\n}";
    assert_eq!(found(&with_template(volume)), ["error volume-limits"]);
    let policy = "mixed_instances_policy {\ninstances_distribution { spot_allocation_strategy = \"«lowest-price|lowestPrice»\" }\n}";
    let scaling = format!("resource \"aws_autoscaling_group\" \"web\" {{\n{policy}\n}}\n");
    assert_eq!(found(&scaling), ["error mixed-instances-conflict"]);
}

#[test]
fn a_misspelt_name_is_one_error() {
    for text in [group("web", r#"«subnet_ids|subnet_id» = ["a"]"#), with_template(r#"«key_name|keyname» = "a""#)] {
        assert_eq!(found(&text), ["error unknown-argument"], "{text}");
    }
}

#[test]
fn what_may_be_newer_is_no_error_and_keeps_its_effect() {
    assert_eq!(found(&group("web", "quantum_placement = 1")), ["advice unknown-argument"]);
    assert_eq!(found(&group("web", "min_size = 1")), ["warning unknown-argument"]);
    let mut newer = found(&group("web", r#"ami_type = "«AL2023|AL2027»_x86_64_STANDARD""#));
    newer.sort();
    assert_eq!(newer, ["error group-replaced", "warning value-not-allowed"]);
}

#[test]
fn a_fault_hides_no_other_edit() {
    let mut both = found(&group("web", "capacity_type = \"«SPOT|spot»\"\ndisk_size = «20|50»"));
    both.sort();
    assert_eq!(both, ["error group-replaced", "error value-not-allowed"]);
}

#[test]
fn the_effect_of_a_fault_is_unknown() {
    let project = project(&group("web", r#"capacity_type = "«ON_DEMAND|spot»""#));
    let report = project.json("diff", &["after", "--base", "before"]).to_string();
    assert!(report.contains(r#""effect":"unknown""#) && !report.contains(r#""effect":"replace""#), "{report}");
}

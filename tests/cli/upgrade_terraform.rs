//! `iglint upgrade` on Terraform: Kubernetes, the EKS module, and Karpenter's chart.

use serde_json::Value;

use crate::samples::eks_module;
use crate::support::Project;

fn cluster(version: &str) -> String {
    format!("resource \"aws_eks_cluster\" \"main\" {{\nname = \"shop\"\nversion = {version}\n}}\n")
}

fn group(name: &str, keys: &str) -> String {
    format!("resource \"aws_eks_node_group\" \"{name}\" {{\n{keys}\ncluster_name = aws_eks_cluster.main.name\n}}\n")
}

fn items<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    holder[key].as_array().unwrap().iter()
}

fn word<'a>(holder: &'a Value, key: &str) -> &'a str {
    holder[key].as_str().unwrap_or("?")
}

/// Each step as `cluster from>to`, followed by what it has under `key`.
fn steps(project: &Project, flags: &str, key: &str) -> Vec<String> {
    let arguments: Vec<&str> = ["upgrade", "--format", "json"].into_iter().chain(flags.split_whitespace()).collect();
    let shown = |item: &Value| match key {
        "commands" => item.as_str().unwrap().to_owned(),
        "groups" => format!("{} {}", word(item, "effect"), word(item, "name").rsplit('.').next().unwrap()),
        _ => {
            format!("{} {}:{}", word(item, "rule").replace("terraform/", ""), word(item, "file"), item["start"]["line"])
        }
    };
    let (report, mut lines) = (project.run(&arguments).json(), Vec::new());
    for cluster in items(&report, "clusters") {
        for step in items(cluster, "steps") {
            let name = cluster["environment"].as_str().unwrap_or(word(cluster, "cluster"));
            let list = Vec::from_iter(items(step, key).map(shown)).join(", ");
            lines.push(format!("{name} {}>{} [{list}]", word(step, "from"), word(step, "to")));
        }
    }
    lines
}

#[test]
fn groups_with_the_clusters_version_follow_it_and_others_stay() {
    let groups = group("linked", "version = aws_eks_cluster.main.version") + &group("same", "version = \"1.34\"");
    let project = Project::committed(&[
        ("main.tf", &(cluster("\"1.34\"") + &groups)),
        ("bare.tf", &group("bare", "")),
        ("old.tf", &group("old", "version = \"1.32\"")),
    ]);
    let of = |key| steps(&project, "--kubernetes 1.36", key);
    assert_eq!(of("groups"), ["shop 1.34>1.35 [roll linked, roll same]", "shop 1.35>1.36 [roll linked, roll same]"]);
    assert_eq!(of("blockers"), ["shop 1.34>1.35 []", "shop 1.35>1.36 [version-skew old.tf:2]"]);
    assert_eq!(of("warnings"), ["shop 1.34>1.35 [version-mismatch bare.tf:1]", "shop 1.35>1.36 []"]);

    project.edit("main.tf", "1.34", "1.35");
    project.commit();
    project.edit("main.tf", "1.35", "1.36");
    assert!(project.check(&["--base", "HEAD"]).contains(&"error terraform/version-skew old.tf:2".to_owned()));
}

#[test]
fn each_environment_starts_from_its_own_values() {
    let variables = "variable \"release\" {}\nvariable \"image\" {}\n";
    let main = cluster("var.release") + &group("web", "version = var.release\nami_type = var.image") + variables;
    let project = Project::with(&[
        ("main.tf", &main),
        ("prod.tfvars", "release = \"1.32\"\nimage = \"AL2_x86_64\"\n"),
        ("test.tfvars", "release = \"1.34\"\nimage = \"AL2023_x86_64_STANDARD\"\n"),
    ]);
    assert_eq!(
        steps(&project, "", "blockers"),
        ["prod.tfvars 1.32>1.33 [amazon-linux-2-unavailable prod.tfvars:2]", "test.tfvars 1.34>1.35 []"]
    );
    assert_eq!(steps(&project, "", "commands")[0], "prod.tfvars 1.32>1.33 [terraform apply -var-file=prod.tfvars]");
}

#[test]
fn what_is_computed_from_the_version_follows_it() {
    let nodes = r#"
locals { cluster = { release = "1.34" } }
data "aws_ssm_parameter" "image" { name = "/aws/service/eks/optimized-ami/${local.cluster.release}/image_id" }
resource "aws_launch_template" "own" { image_id = data.aws_ssm_parameter.image.value }
"#;
    let template =
        "launch_template {\nid = aws_launch_template.own.id\nversion = aws_launch_template.own.latest_version\n}";
    let project = Project::with(&[("main.tf", &(cluster("local.cluster.release") + nodes + &group("own", template)))]);
    assert_ne!(steps(&project, "", "groups"), ["shop 1.34>1.35 []"]);
    assert_eq!(steps(&project, "", "blockers"), ["shop 1.34>1.35 []"]);
}

const WEB: &str = "eks_managed_node_groups = { web = {} }";
const AL2023: &str = "eks_managed_node_group_defaults = { ami_type = \"AL2023_x86_64_STANDARD\" }";

#[test]
fn a_module_step_lists_what_to_mend_and_gives_the_groups_as_mended() {
    let main =
        eks_module("eks", "~> 20.0", &format!("cluster_name = \"shop\"\ncluster_version = \"1.34\"\n{AL2023}\n{WEB}"));
    let versions =
        "terraform {\nrequired_version = \"~> 1.4.0\"\nrequired_providers {\naws = \"~> 5.95\"\ntls = \">= 3\"\n}\n}";
    let project = Project::with(&[("main.tf", &main), ("versions.tf", versions)]);
    let of = |key| steps(&project, "--eks-module 21.19.0", key).concat().replace("shop 20.37.2>21.19.0 ", "");
    assert_eq!(
        of("blockers"),
        "[module-argument-refused main.tf:4, module-argument-refused main.tf:5, module-argument-refused main.tf:6, \
         module-requirement-unmet versions.tf:2, module-requirement-unmet versions.tf:4]"
    );
    assert_eq!(of("groups"), "[roll eks_managed_node_groups[\"web\"]]");
    assert_eq!(of("commands"), "[terraform init -upgrade, terraform apply]");
    assert!(!of("warnings").contains("module-key-ignored"));
}

#[test]
fn each_major_of_the_module_has_its_own_blockers() {
    let inputs = "cluster_name = \"shop\"\nsubnets = [\"a\"]\nmap_roles = []\nnode_groups = { web = {} }";
    let project = Project::with(&[("main.tf", &eks_module("eks", "17.24.0", inputs))]);
    let groups = steps(&project, "--eks-module 20.37.2", "groups");
    assert!(groups[0].contains("destroy node_groups") && groups[0].contains("create eks_managed"), "{groups:?}");
    let blockers = steps(&project, "--eks-module 20.37.2", "blockers");
    assert!(blockers[0].contains("module-argument-refused main.tf:5"), "{blockers:?}");
    // `map_roles` is `aws_auth_roles` in 18 and 19, and goes in 20.
    assert_eq!(blockers[1..], ["shop 18.31.2>19.21.0 []", "shop 19.21.0>20.37.2 [module-argument-refused main.tf:6]"]);
}

#[test]
fn two_clusters_of_one_root_keep_their_findings_and_groups_apart() {
    let inputs = |name| {
        format!("cluster_name = \"{name}\"\ncluster_version = \"1.34\"\nself_managed_node_groups = {{ {name} = {{}} }}")
    };
    let [a, b] = ["a", "b"].map(|name| eks_module(name, "20.37.2", &inputs(name)));
    let project = Project::with(&[("a.tf", &a), ("b.tf", &b)]);
    let blockers = steps(&project, "--eks-module 21.19.0", "blockers");
    assert!(blockers[0].contains("a.tf:4") && !blockers[0].contains("b.tf"), "{blockers:?}");
    let groups = steps(&project, "", "groups");
    assert!(groups[1].contains("[\"b\"]") && !groups[1].contains("[\"a\"]"), "{groups:?}");
}

#[test]
fn a_terragrunt_unit_is_upgraded_in_its_inputs() {
    let unit = format!(
        "terraform {{ source = \"tfr:///terraform-aws-modules/eks/aws?version=20.37.2\" }}\n\
         inputs = {{\ncluster_name = \"shop\"\ncluster_version = \"1.34\"\n{WEB}\n}}\n"
    );
    let project = Project::with(&[("prod/terragrunt.hcl", &unit)]);
    assert_eq!(steps(&project, "", "groups"), ["prod 1.34>1.35 [roll eks_managed_node_groups[\"web\"]]"]);
    let blockers = steps(&project, "--eks-module 21.19.0", "blockers");
    assert!(blockers[0].contains("module-argument-refused prod/terragrunt.hcl:3"), "{blockers:?}");
}

#[test]
fn karpenters_chart_goes_before_the_kubernetes_that_needs_it() {
    let chart = "resource \"helm_release\" \"karpenter\" {\nrepository = \"oci://public.ecr.aws/karpenter\"\n\
                 chart = \"karpenter\"\nversion = local.karpenter\n}\nlocals { karpenter = \"1.6.0\" }\n";
    let project = Project::with(&[("main.tf", &(cluster("\"1.34\"") + &group("web", "") + chart))]);
    let found = steps(&project, "", "commands");
    assert!(
        found.len() == 2 && found[0].starts_with("shop 1.6.0>1.9.") && found[0].ends_with("[terraform apply]"),
        "{found:?}"
    );
}

#[test]
fn a_chart_in_another_root_finds_its_cluster_by_name() {
    for naming in [
        "set {\nname = \"settings.clusterName\"\nvalue = \"shop\"\n}",
        "values = [\"settings:\\n  clusterName: shop\"]",
    ] {
        let chart = format!(
            "resource \"helm_release\" \"karpenter\" {{\nchart = \"oci://public.ecr.aws/karpenter/karpenter\"\n\
             version = \"1.6.0\"\n{naming}\n}}\n"
        );
        let main = cluster("\"1.34\"") + &group("web", "");
        let found = steps(&Project::with(&[("cluster/main.tf", &main), ("addons/main.tf", &chart)]), "", "commands");
        assert!(
            found[0].starts_with("shop 1.6.0>") && found[0].ends_with("[terraform -chdir=addons apply]"),
            "{found:?}"
        );
    }
}

#[test]
fn pools_of_aks_and_gke_follow_their_cluster() {
    let aks = "resource \"azurerm_kubernetes_cluster\" \"main\" {\nname = \"azure\"\nkubernetes_version = \"1.33\"\n\
               default_node_pool {\nname = \"system\"\norchestrator_version = \"1.33\"\n}\n}\n\
               resource \"azurerm_kubernetes_cluster_node_pool\" \"old\" {\norchestrator_version = \"1.30\"\n\
               kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id\n}\n";
    let gke = "resource \"google_container_cluster\" \"main\" {\nname = \"google\"\nremove_default_node_pool = true\n\
               min_master_version = \"1.33\"\n}\n\
               resource \"google_container_node_pool\" \"web\" {\ncluster = google_container_cluster.main.id\n\
               version = \"1.33.4-gke.100\"\nmanagement { auto_upgrade = false }\n}\n";
    let project = Project::with(&[("aks/main.tf", aks), ("gke/main.tf", gke)]);
    assert_eq!(
        steps(&project, "", "groups"),
        ["azure 1.33>1.34 [roll default_node_pool]", "google 1.33>1.34 [roll web]"]
    );
    assert_eq!(steps(&project, "", "blockers")[0], "azure 1.33>1.34 [version-skew aks/main.tf:10]");
    assert_eq!(steps(&project, "", "warnings")[1], "google 1.33>1.34 []");
}

#[test]
fn check_fixes_an_argument_that_was_only_renamed() {
    let inputs = format!("cluster_name = \"shop\"\ncluster_encryption_config = {{}}\n{WEB}");
    let project = Project::with(&[("main.tf", &eks_module("eks", "21.19.0", &inputs))]);
    project.run(&["check", "--fix"]);
    let fixed = std::fs::read_to_string(project.path().join("main.tf")).unwrap();
    assert_eq!(fixed, eks_module("eks", "21.19.0", &inputs.replace("cluster_name", "name")));
}

//! A root module is evaluated once for each file of variables and each workspace.

use serde_json::json;

use crate::support::Project;

const ROOT: &str = r#"variable "type" { default = "t3.large" }
variable "most" { default = 4 }
variable "least" { default = 1 }
resource "aws_eks_node_group" "web" {
  cluster_name   = "shop"
  instance_types = [var.type]
  scaling_config {
    min_size     = var.least
    desired_size = var.least
    max_size     = var.most
  }
}
"#;
const PROD: &str = "type = \"m6i.large\"\n";
const DEV: &str = "type = \"t3.small\"\n";

#[test]
fn files_of_variables_are_found_in_the_common_layouts() {
    for (root, prod, dev) in [
        ("main.tf", "prod.tfvars", "dev.tfvars"),
        ("eks/main.tf", "eks/environments/prod/terraform.tfvars", "eks/environments/test/terraform.tfvars"),
        ("stacks/eks/main.tf", "variables/prod/eks.tfvars", "variables/dev/eks.tfvars"),
    ] {
        let project = Project::committed(&[(root, ROOT), (prod, PROD), (dev, DEV), ("prod.example.tfvars", PROD)]);
        project.edit(prod, "m6i", "m7i");
        for paths in [&[][..], &[prod], &[root]] {
            assert_eq!(project.effects_by_environment(paths), [format!("replace {prod}")], "{paths:?}");
        }
        assert_eq!(project.check(&[]), [format!("error terraform/group-replaced {prod}:1")]);
        assert_eq!(project.json("check", &[])["summary"]["groups"], 2);
    }
}

#[test]
fn another_roots_variables_are_not_taken() {
    let database = "variable \"type\" {}\nvariable \"engine\" {}\n";
    let values = "type = \"db.t3.small\"\nengine = \"postgres\"\n";
    let project = Project::with(&[("eks/main.tf", ROOT), ("db/main.tf", database), ("envs/prod.tfvars", values)]);
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn a_shared_fault_is_one_finding_and_a_comment_accepts_for_its_own_environment() {
    let project = Project::committed(&[("main.tf", ROOT), ("prod.tfvars", PROD), ("dev.tfvars", DEV)]);
    project.edit("main.tf", "  cluster_name", "  capacity_type = \"SPOT\"\n  cluster_name");
    let environments = || project.findings(&[]).iter().map(|f| f["environments"].clone()).collect::<Vec<_>>();
    assert!(environments().contains(&json!(["dev.tfvars", "prod.tfvars"])), "{:?}", environments());
    project.write("dev.tfvars", format!("{DEV}# iglint: accept[aws_eks_node_group.web] drained\n"));
    assert!(environments().contains(&json!(["prod.tfvars"])), "{:?}", environments());
    assert!(project.run(&["diff"]).stdout.contains("terraform apply -var-file=prod.tfvars"));
}

#[test]
fn layers_cause_no_false_error() {
    let prod = ("prod.tfvars", "least = 10\n");
    let shared = Project::with(&[("main.tf", ROOT), prod, ("common.tfvars", "most = 20\n")]);
    assert_eq!(shared.run(&["check"]).stdout, "Checked 3 files with 1 node group: no findings.\n");
    let unclear = Project::with(&[("main.tf", ROOT), prod, ("eu.tfvars", "most = 20\n")]);
    let output = unclear.run(&["check"]).stdout;
    assert!(output.contains("no findings") && output.contains("may be given together"), "{output}");
}

#[test]
fn a_renamed_file_keeps_its_groups_and_a_new_one_creates_its_own() {
    let sizes = format!("{PROD}most = 9\nleast = 2\n");
    let project = Project::committed(&[("main.tf", ROOT), ("prod.tfvars", &sizes), ("dev.tfvars", DEV)]);
    project.remove("prod.tfvars");
    project.write("live.tfvars", sizes.replace("m6i", "m7i"));
    project.write("qa.tfvars", "type = \"t3.medium\"\n");
    assert_eq!(project.effects_by_environment(&[]), ["replace live.tfvars", "create qa.tfvars"]);
}

#[test]
fn the_config_and_the_flags_beat_discovery() {
    let project = Project::committed(&[("main.tf", ROOT), ("prod.tfvars", PROD), ("dev.tfvars", DEV)]);
    project.edit("prod.tfvars", "m6i", "m7i");
    assert_eq!(project.effects_by_environment(&["--var-file", "prod.tfvars"]), ["replace -"]);
    assert_eq!(project.effects_by_environment(&["--environment", "dev"]), [""; 0]);
    project.run(&["check", "--environment", "prd"]).assert_refused("no environment's name contains `prd`");
    project.write(".iglint.yaml", "environments: {live: {var-file: prod.tfvars}}\n");
    assert_eq!(project.effects_by_environment(&[]), ["replace live"]);
    project.write(".iglint.yaml", "discover: false\n");
    assert_eq!(project.check(&[]), ["advice iglint/edit-not-checked prod.tfvars:1"]);
}

#[test]
fn each_workspace_that_the_source_names_is_an_environment() {
    for (choice, edited, expected) in [
        (r#"{ prod = "m6i.large", dev = "t3.small" }[terraform.workspace]"#, "m6i", "replace prod"),
        (r#"terraform.workspace == "prod" ? "m6i.large" : "t3.small""#, "t3.small", "replace default"),
    ] {
        let project = Project::committed(&[("main.tf", &ROOT.replace("var.type", choice))]);
        project.edit("main.tf", edited, if edited == "m6i" { "m7i" } else { "t3.medium" });
        assert_eq!(project.effects_by_environment(&[]), [expected]);
    }
}

#[test]
fn a_shared_sounding_name_hides_no_environment() {
    for name in ["shared-services.tfvars", "default.tfvars", "envs/shared/terraform.tfvars"] {
        let project = Project::committed(&[("main.tf", ROOT), (name, PROD), ("dev.tfvars", DEV)]);
        project.edit(name, "m6i", "m7i");
        assert_eq!(project.effects_by_environment(&[]), [format!("replace {name}")]);
    }
}

#[test]
fn a_file_that_the_workspace_picks_names_it() {
    let root = ROOT.replace("var.type", r#"yamldecode(file("${path.module}/cfg/${terraform.workspace}.yaml")).type"#);
    let settings = "type: m6i.large\n";
    let project = Project::committed(&[("main.tf", &root), ("cfg/prod.yaml", settings), ("cfg/dev.yaml", settings)]);
    project.edit("cfg/prod.yaml", "m6i", "m7i");
    assert_eq!(project.effects_by_environment(&[]), ["replace prod"]);
}

#[test]
fn a_common_file_is_no_environment_where_only_other_roots_are_deployed() {
    let project = Project::with(&[
        ("stacks/eks/main.tf", ROOT),
        ("vars/prod/common.tfvars", "most = 9\n"),
        ("vars/prod/eks.tfvars", PROD),
        ("vars/test/common.tfvars", "most = 2\n"),
        ("vars/test/logging.tfvars", "days = 7\n"),
    ]);
    let groups = || project.json("check", &[])["summary"]["groups"].clone();
    assert_eq!(groups(), 1);
    project.remove("vars/test/logging.tfvars");
    assert_eq!(groups(), 2);
}

#[test]
fn an_edit_is_seen_in_whatever_a_root_reads() {
    let choice = r#"length(fileset("../flags", "**")) > 1 || fileexists("../big") ? "m6i.large" : file("../type")"#;
    let root = ROOT.replace("var.type", choice);
    for path in ["flags/b", "flags/deep/b", "big", "type"] {
        let project = Project::committed(&[("eks/main.tf", &root), ("flags/a", ""), ("type", "t3.large")]);
        assert_eq!(project.effects_by_environment(&["eks"]), [""; 0]);
        project.write(path, "t3.small");
        assert_eq!(project.effects_by_environment(&["eks"]), ["replace -"], "{path}");
    }
}

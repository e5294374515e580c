//! Karpenter's objects inside Terraform go through Karpenter's own rules and effects.

use crate::support::Project;

const POOL: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    spec:
      expireAfter: ${life}
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
";
const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260101}]
  subnetSelectorTerms: [{id: subnet-0a1b2c3d4e5f60001}]
  securityGroupSelectorTerms: [{id: sg-0a1b2c3d4e5f60001}]
";
const CALLER: &str = r#"variable "life" {}
resource "kubectl_manifest" "pool" {
  yaml_body = templatefile("${path.module}/pool.yaml", { life = var.life })
}
"#;
const OBJECTS: &str = r#"resource "kubernetes_manifest" "pool" {
  for_each = { a = "24h", b = "48h" }
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = each.key }
    spec = { weight = "10", template = { spec = {
      expireAfter  = each.value
      nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "default" }
      requirements = [{ key = "karpenter.k8s.aws/instance-cpu", operator = "In", values = [4] }]
    } } }
  }
}
"#;

fn heredoc(text: &str) -> String {
    format!("resource \"kubectl_manifest\" \"it\" {{\n  yaml_body = <<-YAML\n{text}  YAML\n}}\n")
}

/// Each group of `diff` as `effect name environment file:line`, by its first cause.
fn effects(project: &Project) -> Vec<String> {
    let report = project.json("diff", &[]);
    let describe = |group: &serde_json::Value| {
        let cause = &group["causes"][0];
        let words = [&group["effect"], &group["name"], &group["environment"], &cause["file"]];
        format!("{}:{}", words.map(|word| word.as_str().unwrap_or("-")).join(" "), cause["line"])
    };
    report["groups"].as_array().unwrap().iter().map(describe).collect()
}

fn unchecked(project: &Project) -> usize {
    project.json("check", &[])["unchecked"].as_array().unwrap().len()
}

#[test]
fn a_template_is_rendered_for_each_environment_and_uses_a_plain_class() {
    let values = [("dev.tfvars", "life = \"24h\"\n"), ("prod.tfvars", "life = \"720h\"\n")];
    let project =
        Project::committed(&[("main.tf", CALLER), ("pool.yaml", POOL), ("class.yaml", CLASS), values[0], values[1]]);
    assert_eq!((effects(&project).len(), unchecked(&project)), (0, 0));
    project.edit("prod.tfvars", "720h", "360h");
    assert_eq!(effects(&project), ["roll batch prod.tfvars prod.tfvars:1"]);
    project.commit();
    project.edit("class.yaml", "role: nodes", "role: others");
    assert_eq!(effects(&project), ["roll batch dev.tfvars class.yaml:6", "roll batch prod.tfvars class.yaml:6"]);
}

#[test]
fn a_plain_pool_rolls_with_a_class_in_a_heredoc() {
    let class = heredoc(&CLASS.replace("role: nodes", "role: ${var.role}\n  tags: {team: red}"));
    let project = Project::committed(&[("main.tf", &class), ("pool.yaml", &POOL.replace("${life}", "24h"))]);
    project.edit("main.tf", "red", "blue");
    assert_eq!(effects(&project), ["roll batch - main.tf:9"]);
    project.commit();
    project.edit("main.tf", "var.role", "var.other");
    assert_eq!(effects(&project), ["unknown batch - main.tf:8"]);
}

#[test]
fn each_instance_of_an_object_is_a_pool() {
    let project = Project::committed(&[("main.tf", OBJECTS)]);
    assert!(project.findings(&[]).iter().all(|finding| finding["severity"] == "advice"));
    project.edit("main.tf", "48h", "72h");
    assert_eq!(effects(&project), ["roll b - main.tf:2"]);
    project.commit();
    project.edit("main.tf", ", b = \"72h\"", "");
    assert_eq!(effects(&project), ["destroy b - main.tf:2"]);
}

#[test]
fn pools_that_go_out_of_sight_are_not_destroyed() {
    let project = Project::committed(&[("main.tf", OBJECTS)]);
    project.edit("main.tf", "{ a = \"24h\", b = \"48h\" }", "var.pools");
    let effects = effects(&project);
    assert!(!effects.is_empty() && effects.iter().all(|effect| !effect.starts_with("destroy")), "{effects:?}");
    assert!(unchecked(&project) > 0);
}

#[test]
fn an_object_that_is_not_rendered_stays_unchecked() {
    let off = heredoc(&POOL.replace("${life}", "24h")).replace("  yaml_body", "  count = 0\n  yaml_body");
    let project = Project::committed(&[("main.tf", &format!("{OBJECTS}{off}"))]);
    assert_eq!(unchecked(&project), 1);
    project.edit("main.tf", "expireAfter: 24h", "expireAfter: 12h");
    assert!(project.findings(&[]).iter().any(|finding| finding["rule"] == "iglint/edit-not-checked"));
}

#[test]
fn a_sensitive_value_is_not_printed() {
    let secret = "variable \"life\" {\n  sensitive = true\n}\n";
    let caller = CALLER.replace("variable \"life\" {}\n", secret);
    let project =
        Project::committed(&[("main.tf", &caller), ("pool.yaml", POOL), ("terraform.tfvars", "life = \"1h\"")]);
    project.edit("terraform.tfvars", "1h", "4321h");
    let report = project.json("diff", &[]).to_string();
    assert!(report.contains("batch") && !report.contains("4321"), "{report}");
}

#[test]
fn an_edit_under_an_unknown_condition_is_unknown() {
    let branch = "%{ if var.expires }\n      expireAfter: 24h\n      %{ endif }";
    let project = Project::committed(&[("main.tf", &heredoc(&POOL.replace("expireAfter: ${life}", branch)))]);
    project.edit("main.tf", "24h", "12h");
    assert!(effects(&project)[0].starts_with("unknown batch"));
}

#[test]
fn an_edit_to_a_class_of_an_older_api_has_an_unknown_effect_on_its_pools() {
    let older = |text: &str| heredoc(&text.replacen("/v1\n", "/v1beta1\n", 1));
    let class = older(&CLASS.replace("amiSelectorTerms: [{alias: al2023@v20260101}]", "amiFamily: ${var.family}"));
    let class = class.replace("\"it\"", "\"class\"") + "variable \"family\" {}\n";
    let (pool, values) = (older(&POOL.replace("      expireAfter: ${life}\n", "")), "family = \"AL2\"\n");
    let project = Project::committed(&[("pool.tf", &pool), ("class.tf", &class), ("terraform.tfvars", values)]);
    project.edit("class.tf", "variable", "# The image.\nvariable");
    assert_eq!(effects(&project), [""; 0]);
    project.edit("terraform.tfvars", "AL2", "Bottlerocket");
    assert_eq!(effects(&project), ["unknown batch - class.tf:7"]);
}

#[test]
fn switching_off_a_pool_that_holds_an_unknown_value_is_an_error() {
    let pool = heredoc(&POOL.replace("${life}", "${var.life}")).replacen('{', "{\n  count = var.on ? 1 : 0", 1);
    let main = pool + "variable \"life\" {}\nvariable \"on\" {}\n";
    let project = Project::committed(&[("main.tf", &main), ("terraform.tfvars", "on = true\n")]);
    project.edit("terraform.tfvars", "true", "false");
    assert_eq!(project.check(&[]), ["error karpenter/pool-removed terraform.tfvars:1"]);
}

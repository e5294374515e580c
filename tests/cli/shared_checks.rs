//! Feeds each fault that dialects share to each dialect.

use crate::support::{BASE, Project, in_parallel};

const EKSCTL: &str = "apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: eu-west-1, version: '1.35'}
managedNodeGroups:
- name: web
  GROUP
";
const KARPENTER: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    metadata: {labels: {team: shop}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
      taints: []
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
  amiSelectorTerms: [{alias: al2023@v20260101}]
  GROUP
";
const TERRAFORM: &str = r#"resource "aws_eks_cluster" "main" { version = "1.35" }
resource "aws_launch_template" "web" {
  name = "web"
}
resource "aws_eks_node_group" "web" {
  cluster_name = aws_eks_cluster.main.name
  ami_type     = "AL2023_x86_64_STANDARD"
  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
  GROUP
}
"#;
const MODULE: &str = r#"module "eks" {
  source          = "terraform-aws-modules/eks/aws"
  version         = "20.37.2"
  cluster_name    = "demo"
  cluster_version = "1.35"
  eks_managed_node_groups = {
    web = {
      ami_type = "AL2023_x86_64_STANDARD"
      GROUP
    }
  }
}
"#;

/// The fault has no spelling in the dialect.
const UNWRITABLE: &str = "-";

/// Each fault, its rule, and how to write it in kOps, eksctl, Karpenter, Terraform and the EKS module.
///
/// A cell holds the group's settings, or edits written `old => new` and joined by ` && `. `[rule] ` in front names the
/// rule under which the tool's own refusal is reported.
#[rustfmt::skip]
const FAULTS: &[(&str, [&str; 5])] = &[
    ("tag-invalid", ["cloudLabels: {'aws:a': b}", "tags: {'aws:a': b}", "tags: {'aws:a': b}",
        r#"tags = { "aws:a" = "b" }"#, r#"tags = { "aws:a" = "b" }"#]),
    ("tag-invalid", ["cloudLabels: {TAGS}", "tags: {TAGS}", "tags: {TAGS}", "tags = {TAGS}", "tags = {TAGS}"]),
    ("label-invalid", ["nodeLabels: {a: b c}", "labels: {a: b c}", "shop => b c",
        r#"labels = { a = "b c" }"#, r#"labels = { a = "b c" }"#]),
    ("managed-label-rejected", [UNWRITABLE, "labels: {a: ''}", UNWRITABLE, r#"labels = { a = "" }"#, r#"labels = { a = "" }"#]),
    ("taint-invalid", ["taints: ['a b:NoSchedule']", "taints: [{key: a b, effect: NoSchedule}]",
        "[value-malformed] taints: [] => taints: [{key: a b, effect: NoSchedule}]",
        "taint {\nkey = \"a b\"\neffect = \"NO_SCHEDULE\"\n}", r#"taints = [{ key = "a b", effect = "NO_SCHEDULE" }]"#]),
    ("volume-limits", ["rootVolumeSize: 2", "volumeSize: 8",
        "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 8Gi}}]",
        "name = \"web\" => block_device_mappings {\ndevice_name = \"/dev/xvda\"\nebs { volume_size = 8 }\n}",
        r#"block_device_mappings = { a = { device_name = "/dev/xvda", ebs = { volume_size = "8" } } }"#]),
    ("volume-limits", ["[volume-setting-ignored] rootVolumeType: gp2\n  rootVolumeIops: 3000",
        "[field-needs] volumeType: gp2\n  volumeIOPS: 3000",
        "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi, volumeType: gp2, iops: 3000}}]",
        "name = \"web\" => block_device_mappings {\nebs {\nvolume_type = \"gp2\"\niops = 3000\n}\n}",
        r#"block_device_mappings = { a = { ebs = { volume_type = "gp2", iops = 3000 } } }"#]),
    ("volume-limits", [UNWRITABLE, UNWRITABLE,
        "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi, volumeType: io1}}]",
        "name = \"web\" => block_device_mappings {\nebs { volume_type = \"io2\" }\n}",
        r#"block_device_mappings = { a = { ebs = { volume_type = "io1" } } }"#]),
    ("user-data-too-large", ["additionalUserData: [{name: a.sh, type: text/x-shellscript, content: LONG}]",
        "preBootstrapCommands: [LONG]", "userData: LONG", r#"name = "web" => user_data = base64encode("multipart/LONG")"#,
        r#"cloudinit_pre_nodeadm = [{ content = "LONG" }]"#]),
    ("metadata-hop-limit", ["[value-out-of-range] instanceMetadata: {httpPutResponseHopLimit: 65}", UNWRITABLE,
        "[value-out-of-range] metadataOptions: {httpPutResponseHopLimit: 65}",
        r#"name = "web" => metadata_options { http_put_response_hop_limit = 65 }"#,
        "metadata_options = { http_put_response_hop_limit = 65 }"]),
    ("al2023-shell-bootstrap", [UNWRITABLE, "preBootstrapCommands: [/etc/eks/bootstrap.sh a]", "userData: /etc/eks/bootstrap.sh a",
        r#"name = "web" => user_data = base64encode("multipart/\n/etc/eks/bootstrap.sh a")"#,
        r#"cloudinit_pre_nodeadm = [{ content = "/etc/eks/bootstrap.sh a" }]"#]),
    ("al2-end-of-life", [UNWRITABLE, "1.35 => 1.32 && GROUP => amiFamily: AmazonLinux2", "al2023@ => al2@",
        "1.35 => 1.32 && AL2023_x86_64_STANDARD => AL2_x86_64", "eks_managed => self_managed && AL2023_x86_64_STANDARD => AL2_x86_64"]),
    ("version-support", [UNWRITABLE, "1.35 => 1.29", UNWRITABLE, "1.35 => 1.29", "1.35 => 1.29"]),
    ("version-skew", [UNWRITABLE, "releaseVersion: 1.31.4-20250116", UNWRITABLE, r#"version = "1.31""#, r#"cluster_version = "1.31""#]),
    ("size-rejected", [UNWRITABLE, "minSize: 0\n  maxSize: 0", UNWRITABLE,
        "scaling_config {\nmin_size = 0\ndesired_size = 0\nmax_size = 0\n}", "min_size = 0\ndesired_size = 0\nmax_size = 0"]),
    ("unknown-instance-type", ["mixedInstancesPolicy: {instances: [m5.huge]}", "instanceType: m5.huge",
        "[requirement-value-unknown] karpenter.sh/capacity-type => node.kubernetes.io/instance-type && [spot] => [m5.huge]",
        r#"instance_types = ["m5.huge"]"#, r#"instance_types = ["m5.huge"]"#]),
    ("spot-price-implausible", ["maxPrice: '0.002'",
        "managedNodeGroups => nodeGroups && instancesDistribution: {instanceTypes: [m5.large, m6i.large], onDemandPercentageAboveBaseCapacity: 0, maxPrice: 0.002}",
        UNWRITABLE,
        "name = \"web\" => instance_type = \"m5.large\"\ninstance_market_options {\nmarket_type = \"spot\"\nspot_options { max_price = 0.002 }\n} && aws_eks_node_group => aws_autoscaling_group && cluster_name = aws_eks_cluster.main.name => min_size = 1 && ami_type     = \"AL2023_x86_64_STANDARD\" => max_size = 2",
        "eks_managed => self_managed && instance_type = \"m5.large\"\ninstance_market_options = { market_type = \"spot\", spot_options = { max_price = \"0.002\" } }"]),
    ("architecture-mismatch", ["mixedInstancesPolicy: {instances: [m5.large, m7g.large]}", "instanceTypes: [m5.large, m7g.large]",
        UNWRITABLE, r#"instance_types = ["m7g.large"]"#, r#"instance_types = ["m7g.large"]"#]),
];

/// The dialect, a file's name, and its healthy text.
fn healthy() -> [(&'static str, &'static str, String); 5] {
    let kops = BASE.split("---\n").take(3).collect::<Vec<_>>().join("---\n") + "  GROUP\n";
    [
        ("kops", "a.yaml", kops),
        ("eksctl", "a.yaml", EKSCTL.into()),
        ("karpenter", "a.yaml", KARPENTER.into()),
        ("terraform", "a.tf", TERRAFORM.into()),
        ("terraform", "a.tf", MODULE.into()),
    ]
}

fn with_fault(text: &str, cell: &str) -> String {
    let edits = cell.split(" && ").map(|edit| edit.split_once(" => ").unwrap_or(("GROUP", edit)));
    let tags: String = (0..51).map(|number| format!("t{number}: \"x\", ")).collect();
    let text = edits.fold(text.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    text.replace("GROUP", "").replace("TAGS", &tags).replace("LONG", &"x".repeat(17_000))
}

/// The rules that give a warning or an error.
fn reported(file: &str, text: &str, flags: &[&str]) -> Vec<String> {
    let findings = Project::with(&[(file, text)]).findings(&[&["--no-base"], flags].concat());
    let serious = findings.iter().filter(|finding| finding["severity"] != "advice");
    serious.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_dialect_reports_each_fault_once() {
    let check = |(rule, cells): &(&str, [&str; 5])| {
        let mut wrong = Vec::new();
        for ((dialect, file, text), cell) in healthy().iter().zip(cells).filter(|(_, cell)| **cell != UNWRITABLE) {
            let (rule, cell) = cell.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or((rule, cell));
            let found = reported(file, &with_fault(text, cell), &[]);
            wrong
                .extend((found != [format!("{dialect}/{rule}")]).then(|| format!("{dialect}: {cell} gives {found:?}")));
        }
        wrong
    };
    let wrong = in_parallel(FAULTS, check);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn nothing_about_aws_is_reported_on_another_cloud() {
    let [(_, file, text), ..] = healthy();
    let faults = "cloudLabels: {'aws:a': b}\n  rootVolumeSize: 2";
    let only = ["--select", "kops/tag-invalid", "--select", "kops/volume-limits"];
    assert_eq!(reported(file, &with_fault(&text, faults), &only).len(), 2);
    assert!(
        reported(file, &with_fault(&text, &format!("{faults} && Provider: aws => Provider: openstack")), &only)
            .is_empty()
    );
}

#[test]
fn a_spot_cap_is_judged_only_against_all_the_types_that_it_caps() {
    let [(_, _, kops), .., (_, _, module)] = healthy();
    let severities = |file: &str, text: String| -> Vec<String> {
        let findings = Project::with(&[(file, text.as_str())]).findings(&["--no-base"]);
        let on_price = findings.iter().filter(|finding| finding["rule"].as_str().unwrap().contains("price"));
        on_price.map(|finding| finding["severity"].as_str().unwrap().to_owned()).collect()
    };
    for (price, types, share, expected) in [
        ("0.03", "m5.4xlarge", 0, &["warning"][..]),
        ("0.03", "m5.4xlarge, m5.large", 0, &[]),
        ("0.03", "m5.4xlarge, m14i.large", 0, &[]),
        ("0.03", "m5.4xlarge", 100, &[]),
        ("0.009", "m5.large", 0, &[]),
        ("0.3", "m5.large", 0, &[]),
        ("0.96", "m5.large", 0, &["advice"]),
        ("0.96", "m5.large, m5.4xlarge", 0, &[]),
        ("0.001", "m5.large", 0, &["warning"]),
        ("0.0001", "m5.large", 0, &["error"]),
    ] {
        let cell = format!(
            "maxPrice: '{price}'\n  mixedInstancesPolicy: {{instances: [{types}], onDemandAboveBase: {share}}}"
        );
        assert_eq!(severities("a.yaml", with_fault(&kops, &cell)), expected, "{cell}");
    }
    for (second, expected) in [
        (r#"instance_type = "m6i.4xlarge""#, &["warning"][..]),
        (r#"instance_type = "m6i.4xlarge", weighted_capacity = "16""#, &[]),
        ("instance_type = var.unknown", &[]),
    ] {
        let cell = format!(
            r#"eks_managed => self_managed && use_mixed_instances_policy = true
            mixed_instances_policy = {{
              instances_distribution = {{ on_demand_percentage_above_base_capacity = 0, spot_max_price = "0.03" }}
              override = [{{ instance_type = "m5.4xlarge" }}, {{ {second} }}]
            }}"#
        );
        assert_eq!(severities("a.tf", with_fault(&module, &cell)), expected, "{second}");
    }
}

#[test]
fn a_former_id_still_names_its_rule() {
    let [kops, eksctl, karpenter, terraform, _] = &healthy();
    for ((dialect, file, text), former, cell) in [
        (kops, "cloud-label-invalid", "cloudLabels: {'aws:a': b}"),
        (kops, "node-label-invalid", "nodeLabels: {a: b c}"),
        (kops, "taint-malformed", "taints: [a]"),
        (eksctl, "mixed-architectures", "instanceTypes: [m5.large, m7g.large]"),
        (eksctl, "tag-rejected", "tags: {'aws:a': b}"),
        (eksctl, "volume-rejected", "volumeSize: 8"),
        (karpenter, "label-refused", "{team: shop}} => {team: b c}}"),
        (karpenter, "tag-refused", "tags: {'aws:a': b}"),
        (karpenter, "volume-invalid", "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 8Gi}}]"),
        (karpenter, "user-data-wrong-format", "userData: /etc/eks/bootstrap.sh a"),
        (terraform, "reserved-label", r#"labels = { "k8s.io/a" = "b" }"#),
    ] {
        let (id, faulty) = (format!("{dialect}/{former}"), with_fault(text, cell));
        assert_eq!(reported(file, &faulty, &["--select", &id]).len(), 1, "{id}");
        assert_eq!(reported(file, &faulty, &["--ignore", &id]), [""; 0], "{id}");
        assert_eq!(reported(file, &with_fault(text, &format!("{cell} # iglint: ignore[{id}]")), &[]), [""; 0], "{id}");
        assert_eq!(Project::new().run(&["explain", &id]).code, Some(0), "{id}");
    }
}

#[test]
fn the_help_names_an_ami_type_for_graviton() {
    let text = TERRAFORM.replace("GROUP", r#"instance_types = ["m7g.large"]"#);
    let run = Project::with(&[("main.tf", &text)]).run(&["check", "--format", "json"]);
    assert!(run.stdout.contains("`ami_type` such as `AL2023_ARM_64_STANDARD`"), "{run:#?}");
}

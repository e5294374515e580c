//! Where Karpenter's traps turn from errors into warnings, and where they stay silent.

use serde_json::Value;

use crate::support::Project;

/// Each requirement is `KEY OPERATOR VALUE,VALUE`, and a key without a `/` is one of the `instance-` labels.
fn pool(requirements: &[&str], spec: &str) -> String {
    let item = |requirement: &&str| {
        let words: Vec<&str> = requirement.split(' ').collect();
        let prefix = if words[0].contains('/') { "" } else { "karpenter.k8s.aws/instance-" };
        let values = words.get(2).map(|values| format!(", values: {:?}", values.split(',').collect::<Vec<_>>()));
        let least = words.get(3).map(|least| format!(", minValues: {least}")).unwrap_or_default();
        format!("      - {{key: {prefix}{}, operator: {}{}{least}}}\n", words[0], words[1], values.unwrap_or_default())
    };
    format!(
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: a}}\nspec:\n  template:\n    spec:\n      \
         nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}}\n      requirements:\n{}  {spec}\n",
        requirements.iter().map(item).collect::<String>()
    )
}

fn class(term: &str, spec: &str) -> String {
    format!(
        "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {{name: a}}\nspec:\n  role: a\n  \
         subnetSelectorTerms: [{{id: subnet-1}}]\n  securityGroupSelectorTerms: [{{id: sg-1}}]\n  \
         amiSelectorTerms: [{{{term}}}]\n  {spec}\n"
    )
}

fn findings(text: &str) -> Vec<Value> {
    Project::with(&[("a.yaml", text), (".iglint.yaml", "ignore: [karpenter/capacity-type-unset]\n")])
        .findings(&["--no-base"])
}

#[track_caller]
fn assert_verdict(text: &str, expected: &str) {
    let brief = |finding: &Value| {
        let rule = finding["rule"].as_str().unwrap().trim_start_matches("karpenter/");
        format!("{} {rule}", finding["severity"].as_str().unwrap())
    };
    assert_eq!(findings(text).iter().map(brief).collect::<Vec<_>>().join(", "), expected, "\n{text}");
}

#[test]
fn the_last_requirement_is_underlined_and_those_that_narrowed_are_labelled() {
    let requirements =
        ["family In m5,c5", "generation Gt 2", "size In large", "kubernetes.io/arch In arm64", "cpu Gt 1"];
    let [finding] = &findings(&pool(&requirements, ""))[..] else { panic!("not one finding") };
    assert_eq!(finding["start"]["line"], 12);
    assert_eq!(finding["help"], "widen or remove this requirement, or the one on `karpenter.k8s.aws/instance-family`");
    let related = finding["related"].as_array().unwrap();
    assert_eq!(related.iter().map(|label| &label["start"]["line"]).collect::<Vec<_>>(), [9, 11]);
    assert_eq!(related[1]["label"], "this leaves 2 types");
}

#[test]
fn only_what_no_newer_type_can_mend_is_an_error() {
    let (error, warning) = ("error requirements-unsatisfiable", "warning requirements-unsatisfiable");
    for (requirements, expected) in [
        (&["family In t3", "cpu Gt 8"][..], error),
        (&["beta.kubernetes.io/instance-type In m5.large", "gpu-count Gt 0"], error),
        (&["generation Gt 4", "generation Lt 5"], error),
        (&["category In m", "generation Gt 40"], warning),
        (&["category In c,m,r", "gpu-manufacturer In nvidia"], warning),
        (&["gpu-count Gt 4", "gpu-count Lt 2"], warning),
        (&["family In m40g", "generation In 40"], "warning requirement-value-unknown"),
        (&["node.kubernetes.io/instance-type In m5.999xlarge", "cpu Gt 900"], "warning requirement-value-unknown"),
    ] {
        assert_verdict(&pool(requirements, ""), expected);
    }
}

#[test]
fn satisfiable_requirements_are_left_alone() {
    for requirements in [
        &["family In i3", "size In metal"][..],
        &["category In g", "generation In 4", "cpu-manufacturer In amd"],
        &["gpu-manufacturer In amd"],
        &["family In m5", "gpu-count Lt 1", "gpu-count NotIn 0"],
        &["family In m5", "gpu-name NotIn t4", "local-nvme DoesNotExist"],
        &["family NotIn g1,m40", "memory Gt 0", "example.com/team Exists"],
        &["family In m5", "cpu In ${CPUS}"],
        &["family In m5", "eks.amazonaws.com/instance-family In m5"],
        &["family In m5,m6i,c5 3"],
    ] {
        assert_verdict(&pool(requirements, ""), "");
    }
}

#[test]
fn a_wrong_value_is_reported_and_not_what_follows_from_it() {
    for (requirements, expected) in [
        (&["family In m5", "kubernetes.io/arch In x86_64"][..], "error requirement-value-invalid"),
        (&["kubernetes.io/arch In amd64,aarch64"], "warning requirement-value-invalid"),
        (&["family In m5", "memory Lt 64"], "warning requirement-value-invalid"),
        (&["family In m5.*"], "error pool-fails-validation"),
        (&["gpu-manufacturer NotIn NVIDIA"], "warning requirement-value-unknown"),
        (&["kubernetes.io/instance-type In m5.large"], "warning requirement-key-selects-nothing"),
        (&["eks.amazonaws.com/capacityType In SPOT"], "warning requirement-key-selects-nothing"),
    ] {
        assert_verdict(&pool(requirements, ""), expected);
    }
}

#[test]
fn counts_and_limits_follow_the_types_that_are_left() {
    for (requirements, spec, expected) in [
        (&["family In m5,c4 2", "hypervisor In nitro"][..], "", "error min-values-unreachable"),
        (&["category In t", "family Exists", "generation In 2,3 2", "cpu Lt 2"], "", "warning min-values-unreachable"),
        (&["family In p4d"], "limits: {cpu: 64}", "error limit-admits-no-node"),
        (&["cpu Gt 16"], "limits: {cpu: 16}", "warning limit-admits-no-node"),
        (&["family In m5"], "limits: {cpu: 2, memory: 7500Mi}", ""),
        (&["family In m5"], "limits: {cpu: 0}", ""),
    ] {
        assert_verdict(&pool(requirements, spec), expected);
    }
}

#[test]
fn a_pool_is_compared_with_its_images() {
    for (requirement, term, spec, expected) in [
        ("family In m7g", "alias: windows2022@latest", "", "error pool-excludes-image"),
        ("family In m7g,m7i", "alias: windows2022@latest", "", ""),
        ("family In g5g", "alias: al2@latest", "", "error pool-excludes-image, warning al2-end-of-life"),
        ("kubernetes.io/arch In arm64", "name: node-x86_64-v1", "amiFamily: AL2023", "warning pool-excludes-image"),
        ("kubernetes.io/arch In arm64", "id: ami-1", "amiFamily: AL2", ""),
    ] {
        assert_verdict(&format!("{}---\n{}", pool(&[requirement], ""), class(term, spec)), expected);
    }
}

#[test]
fn a_class_is_judged_by_its_family() {
    let (al2023, bottlerocket) = ("alias: al2023@v20250505", "alias: bottlerocket@1.39.0-4d4e1b2c");
    let disk = |name: &str, ebs: &str| format!("blockDeviceMappings: [{{deviceName: /dev/{name}, ebs: {{{ebs}}}}}]");
    for (term, spec, expected) in [
        ("alias: al2023@${VERSION}", "", ""),
        ("alias: al2023@v1@2", "", "error ami-alias-unresolvable"),
        ("alias: windows2022@v1@2", "", "error alias-invalid"),
        ("name: node-*-v20250505", "amiFamily: AL2023", ""),
        (bottlerocket, &disk("xvda", "volumeSize: 4Gi, encrypted: true"), ""),
        (al2023, &disk("xvdb", "volumeSize: 100Gi"), "warning pod-storage-not-sized"),
        (al2023, &format!("{}\n  userData: mount /data", disk("xvdb", "volumeSize: 100Gi")), ""),
        (al2023, &disk("xvda", "volumeSize: 21G"), ""),
        (al2023, &disk("xvda", "volumeSize: 2Ti, volumeType: standard"), "error volume-limits"),
        (al2023, r##"userData: "#!/bin/bash\necho a: b""##, "warning user-data-wrong-format"),
        (al2023, r##"userData: "#!/bin/bash\necho a\necho b: c""##, ""),
        (al2023, r#"userData: "kind: NodeConfig""#, "warning user-data-setting"),
        (bottlerocket, r#"userData: "[settings.kubernetes]\nmax-pods = ${PODS}""#, ""),
        (bottlerocket, r##"userData: "#!/bin/sh\necho ${HOME}""##, "error user-data-wrong-format"),
        (al2023, "userData: |\n    {{ .Values.userData }}", ""),
        ("id: ami-1", "amiFamily: Custom\n  userData: /etc/eks/bootstrap.sh ${FLAGS}", ""),
        ("id: ami-1", "amiFamily: Custom", "advice custom-family-without-taint"),
    ] {
        assert_verdict(&class(term, spec), expected);
    }
}

#[test]
fn user_data_is_never_shown() {
    let project = Project::with(&[("a.yaml", &class("alias: bottlerocket@v1.39.0", "userData: export TOKEN=hunter2"))]);
    let output = project.iglint().args(["check", "--no-base"]).output().unwrap();
    let shown = String::from_utf8_lossy(&output.stdout);
    assert!(shown.contains("must be TOML") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn iops_need_a_type_that_takes_them() {
    let disk = |ebs| {
        class("alias: al2023@v20260101", &format!("blockDeviceMappings: [{{deviceName: /dev/xvda, ebs: {{{ebs}}}}}]"))
    };
    assert_verdict(&disk("volumeSize: 50Gi, volumeType: gp2, iops: 3000"), "warning volume-limits");
    assert_verdict(&disk("volumeSize: 50Gi, volumeType: gp3, iops: 3000"), "");
    assert_verdict(&disk("volumeSize: ''"), "error value-malformed");
    assert_eq!(findings(&disk("volumeSize: 50"))[0]["help"], "write the size with its unit, as in `100Gi`");
}

#[test]
fn tags_float_unless_they_may_name_a_release() {
    assert_verdict(&class("tags: {role: node}", "amiFamily: AL2023"), "advice ami-floats");
    assert_verdict(&class("tags: {role: node, build: '412'}", "amiFamily: AL2023"), "");
}

#[test]
fn a_class_reference_with_only_a_name_is_one_finding() {
    let pool = pool(&["category In m"], "");
    for dropped in ["group: karpenter.k8s.aws, kind: EC2NodeClass, ", "kind: EC2NodeClass, "] {
        assert_verdict(&pool.replace(dropped, ""), "error field-required");
    }
}

#[test]
fn the_example_rolls_each_pool_at_its_own_pace() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/karpenter-tag-rolls-pools");
    let found = Project::new().findings(&[&format!("{example}/after"), "--base", &format!("{example}/before")]);
    let [roll] = found.as_slice() else { panic!("{found:?}") };
    assert_eq!(roll["rule"], "karpenter/nodes-roll");
    for pace in ["`web` replaces 2 nodes at a time", "`batch` replaces 10% of its nodes"] {
        assert!(roll.to_string().contains(pace), "{roll}");
    }
}

#[test]
fn a_region_is_no_zone_and_aws_limits_tags() {
    let in_zones = |zones| pool(&[&format!("topology.kubernetes.io/zone In {zones}")], "");
    assert_verdict(&in_zones("us-east-1"), "warning requirement-value-invalid");
    assert_verdict(&in_zones("us-east-1a,us-east-1-bos-1a,us-east-1-wl1-bos-wlz-1"), "");
    assert_verdict(&class("alias: al2023@v20260101", "tags: {'aws:team': a}"), "error tag-invalid");
}

#[test]
fn an_override_switches_on_a_rule_that_is_off_elsewhere() {
    let config = "ignore: [karpenter/ami-floats]\noverrides:\n  - paths: [prod/]\n    select: [karpenter/ami-floats]\n";
    let class = class("alias: al2023@latest", "");
    let project = Project::with(&[(".iglint.yaml", config), ("prod/a.yaml", &class), ("test/a.yaml", &class)]);
    assert_eq!(project.check(&["--no-base"]), ["advice karpenter/ami-floats prod/a.yaml:8"]);
}

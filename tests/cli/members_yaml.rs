//! The effective values of kOps, eksctl and Karpenter groups, as `iglint list` and policies see them.

use serde_json::{Value, json};

use crate::samples::{cluster, group};
use crate::support::Project;

const CLASS: &str = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: general}\nspec:\n  \
                     amiSelectorTerms: [{alias: bottlerocket@latest}]\n  tags: {team: shop}\n";

fn listed(project: &Project, key: &str) -> Value {
    let document = project.json("list", &[]);
    document["groups"].as_array().unwrap().iter().find(|group| group["name"] == "web").unwrap()[key].clone()
}

/// What a policy makes of a claim about the group `web`. An unknown value fails neither the claim nor its opposite.
fn verdict(project: &Project, claim: &str) -> Option<bool> {
    let policy = |id: &str, test: &str| {
        format!("id: acme/{id}\nmessage: No\nkinds: [NodeGroup]\nassert: \"object.name != 'web' || {test}({claim})\"\n")
    };
    project.write(".iglint.yaml", "policies: [policies]\n");
    project.write("policies/true.yaml", policy("is-true", "!"));
    project.write("policies/false.yaml", policy("is-false", ""));
    let findings = project.check(&[]);
    [true, false].into_iter().find(|it| findings.iter().any(|f| f.starts_with(&format!("error acme/is-{it} "))))
}

fn kops(extra: &str) -> Project {
    let cluster = cluster().replacen("spec:\n", "spec:\n  cloudLabels: {team: platform, site: ohio}\n", 1);
    Project::with(&[("cluster.yaml", &cluster), ("web.yaml", &group("web", extra))])
}

fn eksctl(list: &str, fields: &str) -> Project {
    let head = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n\
                metadata: {name: birch, region: eu-west-1, version: '1.35', tags: {team: shop}}";
    Project::with(&[("cluster.yaml", &format!("{head}\n{list}:\n- {{name: web, {fields}}}\n"))])
}

fn karpenter(requirements: &str) -> Project {
    let pool = format!(
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: web}}\nspec:\n  limits: {{cpu: 64, memory: 1Ti}}\n  \
         template:\n    spec:\n      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: general}}\n      \
         requirements: [{requirements}]\n"
    );
    Project::with(&[("pool.yaml", &pool), ("class.yaml", CLASS)])
}

#[test]
fn a_mixed_policy_replaces_the_machine_type_and_decides_on_spot() {
    let project = kops("  mixedInstancesPolicy: {instances: [c6i.large, c6a.large], onDemandAboveBase: 0}\n");
    assert_eq!(listed(&project, "machine_types"), json!(["c6i.large", "c6a.large"]));
    assert_eq!(listed(&project, "spot"), true);
    assert_eq!(listed(&kops("  maxPrice: '0.1'\n"), "spot"), true);
    assert_eq!(listed(&kops(""), "spot"), false);
}

#[test]
fn a_kops_group_inherits_from_its_cluster_and_is_unknown_without_it() {
    let project = kops("  cloudLabels: {team: shop}\n");
    let claim = "object.tags.team == 'shop' && object.tags.site == 'ohio' && !object.public_ip";
    assert_eq!(verdict(&project, claim), Some(true));
    assert_eq!(verdict(&project, "object.volumes[0].size_gib == 128"), Some(true));
    project.remove("cluster.yaml");
    assert_eq!(verdict(&project, "'site' in object.tags"), None);
    assert_eq!(verdict(&project, "'team' in object.tags"), Some(true));
    assert_eq!(verdict(&project, "object.public_ip"), None);
    assert_eq!(listed(&project, "kubernetes"), Value::Null);
}

#[test]
fn eksctl_fills_in_its_defaults() {
    let project = eksctl("managedNodeGroups", "spot: false");
    assert_eq!(listed(&project, "machine_types"), json!(["m5.large"]));
    assert_eq!(listed(&project, "nodes"), json!({"min": 2, "max": 2}));
    assert_eq!(listed(&project, "kubernetes"), "1.35");
    let claim = "object.imdsv2 && object.public_ip && !object.volumes[0].encrypted && 'team' in object.instance_tags";
    assert_eq!(verdict(&project, claim), Some(true));
    let mixed = "instancesDistribution: {instanceTypes: [m6i.large], onDemandPercentageAboveBaseCapacity: 50}";
    assert_eq!(listed(&eksctl("nodeGroups", mixed), "spot"), true);
}

#[test]
fn a_launch_template_or_a_selector_gets_no_defaults() {
    let project = eksctl("managedNodeGroups", "launchTemplate: {id: lt-0a1b2c3d}");
    assert_eq!(verdict(&project, "object.imdsv2"), None);
    assert_eq!(verdict(&project, "'team' in object.instance_tags"), None);
    assert_eq!(verdict(&project, "object.tags.team == 'shop'"), Some(true));
    for project in [project, eksctl("managedNodeGroups", "instanceSelector: {vCPUs: 2}")] {
        assert_eq!(listed(&project, "vcpus")["max"], Value::Null);
    }
}

#[test]
fn a_pool_has_the_types_that_all_its_requirements_allow() {
    let on_type = |test| format!("{{key: node.kubernetes.io/instance-type, operator: {test}}}");
    let project =
        karpenter(&["In, values: [m6i.large, c6i.large]", "NotIn, values: [c6i.large]"].map(on_type).join(","));
    assert_eq!(listed(&project, "machine_types"), json!(["m6i.large"]));
    assert_eq!(listed(&project, "spot"), true);
    assert_eq!(listed(&project, "memory_gib")["max"], 1024);
}

#[test]
fn a_pool_takes_tags_and_volumes_from_its_class() {
    let project = karpenter("");
    assert_eq!(verdict(&project, "object.tags.team == 'shop' && size(object.volumes) == 2"), Some(true));
    project.remove("class.yaml");
    assert_eq!(verdict(&project, "'team' in object.tags"), None);
}

#[test]
fn a_provisioner_is_listed() {
    let text = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: web}\n\
                spec: {limits: {resources: {cpu: 1k}}}\n";
    let project = Project::with(&[("old.yaml", text)]);
    assert_eq!(listed(&project, "vcpus")["max"], 1000);
    assert_eq!(listed(&project, "spot"), false);
}

//! `iglint upgrade` for eksctl and Karpenter.

use serde_json::Value;

use crate::support::Project;

const CLUSTER: &str = "\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: eu-west-1, version: '1.32'}
managedNodeGroups:
- {name: system, instanceType: m6i.large, amiFamily: AmazonLinux2023}
";

const POOL: &str = "\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
";

const BETA_POOL: &str = "\
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: batch}
spec:
  disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 336h}
  template:
    spec:
      nodeClassRef: {name: batch}
      requirements: []
";

fn flux(version: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: scaler}}\n\
         spec:\n  chart:\n    spec: {{chart: karpenter, version: '{version}'}}\n"
    )
}

fn steps(files: &[(&str, &str)], args: &[&str]) -> Vec<Value> {
    let report = Project::with(files).json("upgrade", args);
    report["clusters"].as_array().unwrap().iter().flat_map(|it| it["steps"].as_array().unwrap().clone()).collect()
}

/// The values of `keys` in each item, joined by spaces.
fn rows<'a>(items: impl IntoIterator<Item = &'a Value>, keys: &[&str]) -> Vec<String> {
    let row = |item: &Value| keys.iter().map(|key| item[key].as_str().unwrap_or("?")).collect::<Vec<_>>().join(" ");
    items.into_iter().map(row).collect()
}

fn way(steps: &[Value]) -> Vec<String> {
    rows(steps, &["tool", "from", "to"])
}

fn listed(step: &Value, list: &str, keys: &[&str]) -> Vec<String> {
    let mut found = rows(step[list].as_array().unwrap(), keys);
    found.sort();
    found
}

#[test]
fn a_step_foretells_the_diff_of_the_edit() {
    let cluster = format!("{CLUSTER}nodeGroups:\n- {{name: own, instanceType: m6i.large}}\n");
    let step = &steps(&[("cluster.yaml", &cluster)], &[])[0];
    let project = Project::committed(&[("cluster.yaml", &cluster)]);
    project.edit("cluster.yaml", "1.32", "1.33");
    let mut effects = project.effects(&[]);
    effects.sort();
    assert_eq!(listed(step, "groups", &["effect", "name"]), effects);
    assert!(effects.contains(&"roll system".to_owned()) && effects.contains(&"ignored own".to_owned()));
    assert_eq!(listed(step, "blockers", &["rule"]), [""; 0]);
    assert_eq!(step["commands"][0], "eksctl upgrade cluster -f cluster.yaml --approve");
}

#[test]
fn a_file_of_groups_follows_its_cluster() {
    let groups = CLUSTER.replace(", version: '1.32'", "").replace("system", "old").replace("Linux2023", "Linux2");
    let step = &steps(&[("cluster.yaml", CLUSTER), ("groups.yaml", &groups)], &[])[0];
    assert_eq!(listed(step, "blockers", &["rule", "file"]), ["eksctl/ami-family-refused groups.yaml"]);
    assert!(listed(step, "groups", &["effect", "name"]).contains(&"roll old".to_owned()));
}

#[test]
fn the_release_of_karpenter_is_found_and_goes_first() {
    let argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n\
                spec:\n  source: {repoURL: public.ecr.aws/karpenter, chart: karpenter, targetRevision: 1.4.4}\n";
    let oci = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\n\
               spec: {url: 'oci://public.ecr.aws/karpenter/karpenter', ref: {tag: 1.4.4}}\n";
    let helmfile = "releases:\n- {name: crd, chart: aws/karpenter-crd, version: 1.0.0}\n\
                    - {name: a, chart: aws/karpenter, version: 1.4.4}\n";
    let chart = "apiVersion: v2\nname: wrapper\nversion: 0.1.0\n\
                 dependencies:\n- {name: karpenter, version: 1.4.4, repository: 'oci://public.ecr.aws/karpenter'}\n";
    let (exact, range) = (flux("1.4.4"), flux("1.4.x"));
    let records = [exact.as_str(), &range, argo, oci].map(|text| ("apps/a.yaml", text));
    for record in records.into_iter().chain([("helmfile.yaml", helmfile), ("wrapper/Chart.yaml", chart)]) {
        let steps = steps(&[("cluster.yaml", CLUSTER), ("pool.yaml", POOL), record], &[]);
        assert_eq!(way(&steps), ["karpenter 1.4.4 1.5.0", "kubernetes 1.32 1.33"], "{record:?}");
        assert!(listed(&steps[1], "groups", &["effect", "name"]).contains(&"roll web".to_owned()));
    }
    let open = steps(&[("pool.yaml", POOL), ("a.yaml", &flux(">=1.0.0"))], &["--karpenter", "1.5.0"]);
    assert_eq!(way(&open), ["karpenter ? 1.5.0"]);
}

#[test]
fn each_cluster_takes_the_nearest_release() {
    let (other, old, new) = (POOL.replace("demo", "other"), flux("1.3.0"), flux("1.5.0"));
    let files = [("a/pool.yaml", POOL), ("a/app.yaml", &old), ("b/pool.yaml", &other), ("b/app.yaml", &new)];
    assert_eq!(way(&steps(&files, &["--karpenter", "1.5.0"])), ["karpenter 1.3.0 1.5.0"]);
}

#[test]
fn a_pool_does_not_take_the_release_of_another_cluster() {
    let other = CLUSTER.replace("demo", "other") + "iam: {withOIDC: true}\nkarpenter: {version: 1.2.0}\n";
    let files = [("a/cluster.yaml", CLUSTER), ("a/pool.yaml", BETA_POOL), ("b/cluster.yaml", &other)];
    assert_eq!(way(&steps(&files, &["--karpenter", "1.5.0"])), ["karpenter ? 1.5.0", "karpenter 1.2.0 1.5.0"]);
}

#[test]
fn a_class_is_judged_at_the_new_kubernetes_only_if_it_has_an_alias() {
    let last = |term: &str| {
        let pool = POOL.replace("[{alias: al2023@latest}]", term);
        steps(&[("pool.yaml", &pool)], &["--kubernetes", "1.33"]).pop().unwrap()
    };
    assert_eq!(listed(&last("[{alias: al2@latest}]"), "blockers", &["rule"]), ["karpenter/ami-alias-unresolvable"]);
    let own_image = last("[{id: ami-0123456789abcdef0}]\n  amiFamily: AL2");
    assert_eq!((own_image["blockers"].to_string(), own_image["groups"].to_string()), ("[]".into(), "[]".into()));
}

#[test]
fn v1beta1_blocks_after_the_stop_that_converts_it_and_names_its_fields() {
    let steps = steps(&[("pool.yaml", BETA_POOL), ("app.yaml", &flux("0.36.2"))], &["--karpenter", "1.2.0"]);
    assert_eq!(way(&steps), ["karpenter 0.36.2 0.36.9", "karpenter 0.36.9 1.0.14", "karpenter 1.0.14 1.2.0"]);
    assert_eq!(steps.iter().map(|step| listed(step, "blockers", &["rule"]).len()).collect::<Vec<_>>(), [0, 0, 1]);
    let blocker = steps[2]["blockers"].to_string();
    for word in ["template.spec.expireAfter", "WhenEmptyOrUnderutilized", "consolidateAfter", "nodeClassRef.group"] {
        assert!(blocker.contains(word), "{word}: {blocker}");
    }
    assert!(!blocker.contains("kubelet"), "{blocker}");
}

#[test]
fn check_knows_the_fields_of_v1beta1() {
    let check = |old, new| Project::with(&[("pool.yaml", &BETA_POOL.replace(old, new))]).check(&[])[1..].to_vec();
    assert_eq!(check("requirements: []", "requirements: []\n      kubelet: {maxPods: 50}"), [""; 0]);
    assert_eq!(check("expireAfter", "expireAftr"), ["error karpenter/unknown-field pool.yaml:5"]);
    assert_eq!(check("336h", "336"), ["error karpenter/wrong-type pool.yaml:5"]);
}

const TERRAFORM_CLUSTER: &str = "resource \"aws_eks_cluster\" \"main\" {\n  name = \"demo\"\n  version = \"1.32\"\n}\n";

#[test]
fn a_real_edit_of_the_version_rolls_the_pools_with_an_alias() {
    let own_image = POOL.replace("[{alias: al2023@latest}]", "[{id: ami-0123456789abcdef0}]\n  amiFamily: AL2023");
    let elsewhere = POOL.replace("discovery: demo", "discovery: other");
    for (file, cluster) in [("eks/cluster.yaml", CLUSTER), ("eks/main.tf", TERRAFORM_CLUSTER)] {
        for (pool, expected) in [(POOL, &["web roll"][..]), (&own_image, &[]), (&elsewhere, &[])] {
            let project = Project::committed(&[(file, cluster), ("k8s/pool.yaml", pool)]);
            project.edit(file, "1.32", "1.33");
            let report = project.json("diff", &[]);
            let pools = report["groups"].as_array().unwrap().iter().filter(|group| group["name"] == "web");
            assert_eq!(rows(pools, &["name", "effect"]), expected, "{file}: {pool}");
        }
    }
}

#[test]
fn a_pool_that_names_no_cluster_goes_with_the_directory_of_the_same_name() {
    let project = Project::new();
    for name in ["production", "staging"] {
        let pool = POOL.replace("karpenter.sh/discovery: demo", "tier: private").replace("web", name);
        project.write(&format!("terraform/{name}/main.tf"), TERRAFORM_CLUSTER.replace("demo", name));
        project.write(&format!("k8s/{name}/pool.yaml"), pool);
    }
    let report = project.json("upgrade", &[]);
    let pools = |cluster: &Value| listed(cluster["steps"].as_array().unwrap().last().unwrap(), "groups", &["name"]);
    assert_eq!(Vec::from_iter(report["clusters"].as_array().unwrap().iter().map(pools)), [["production"], ["staging"]]);
}

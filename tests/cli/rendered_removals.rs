//! A rendered group that is switched off, and one whose definition is deleted.

use crate::support::Project;

const POOL: &str = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: jobs\nspec: {}\n";
const TEMPLATE: &str = "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata:\n  name: a.example.com\nspec: {}\n\
    {{- range $name, $group := .groups }}\n{{- if $group.enabled }}\n---\napiVersion: kops.k8s.io/v1alpha2\n\
    kind: InstanceGroup\nmetadata:\n  name: {{ $name }}\n  labels:\n    kops.k8s.io/cluster: a.example.com\n\
    spec:\n  role: Node\n  maxSize: 3\n{{- end }}\n{{- end }}\n";

#[track_caller]
fn assert_finds(project: &Project, start: &str) {
    let found = project.check(&[]);
    assert!(found.iter().any(|finding| finding.starts_with(start)), "{found:?}");
}

#[test]
fn a_pool_dropped_from_resources_is_an_error_until_its_file_is_deleted() {
    let list = "resources:\n- web.yaml\n- jobs.yaml\n";
    let web = POOL.replace("jobs", "web");
    let project =
        Project::committed(&[("prod/kustomization.yaml", list), ("prod/web.yaml", &web), ("prod/jobs.yaml", POOL)]);
    project.edit("prod/kustomization.yaml", "- jobs.yaml\n", "");
    assert_finds(&project, "error karpenter/pool-removed");
    project.git(&["rm", "prod/jobs.yaml"]);
    assert_finds(&project, "advice karpenter/pool-removed");
}

#[test]
fn a_pool_that_a_limit_of_zero_has_retired_may_be_dropped() {
    for zero in ["0", "'0'"] {
        let (web, jobs) = (POOL.replace("jobs", "web"), POOL.replace("{}", &format!("{{limits: {{cpu: {zero}}}}}")));
        let list = "resources:\n- web.yaml\n- jobs.yaml\n";
        let project = Project::committed(&[("kustomization.yaml", list), ("web.yaml", &web), ("jobs.yaml", &jobs)]);
        project.edit("kustomization.yaml", "- jobs.yaml\n", "");
        assert_finds(&project, "advice karpenter/pool-removed");
    }
}

#[test]
fn a_flag_that_drops_a_kops_group_is_an_error_and_deleting_its_entry_is_not() {
    let values = "groups:\n  web: {enabled: true}\n  jobs: {enabled: true}\n";
    let project = Project::committed(&[("cluster.tpl.yaml", TEMPLATE), ("values.yaml", values)]);
    project.edit("values.yaml", "jobs: {enabled: true}", "jobs: {enabled: false}");
    assert_finds(&project, "error kops/group-removed values.yaml:3");
    project.edit("values.yaml", "false}", "false} # iglint: accept[jobs] retired");
    assert!(!project.check(&[]).iter().any(|finding| finding.starts_with("error kops/group-removed")));
    project.write("values.yaml", "groups:\n  web: {enabled: true}\n");
    assert_finds(&project, "advice kops/group-removed");
}

#[test]
fn a_kops_group_that_holds_no_node_may_be_dropped() {
    let values = "groups:\n  web: {enabled: true}\n  jobs: {enabled: true}\n";
    let template = TEMPLATE.replace("maxSize: 3", "minSize: 0\n  maxSize: 0");
    let project = Project::committed(&[("cluster.tpl.yaml", &template), ("values.yaml", values)]);
    project.edit("values.yaml", "jobs: {enabled: true}", "jobs: {enabled: false}");
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn a_count_of_zero_is_an_error_and_deleting_the_resource_is_not() {
    let caller = "resource \"kubectl_manifest\" \"nodepool\" {\n  count = 1\n  yaml_body = file(\"pool.yaml\")\n}\n";
    let other = caller.replace("nodepool", "second_nodepool").replace("pool.yaml", "web.yaml");
    let web = POOL.replace("jobs", "web");
    let project = Project::committed(&[("a.tf", caller), ("b.tf", &other), ("pool.yaml", POOL), ("web.yaml", &web)]);
    project.edit("a.tf", "count = 1", "count = 0");
    assert_finds(&project, "error karpenter/pool-removed");
    project.write("a.tf", "");
    assert!(!project.check(&[]).iter().any(|finding| finding.starts_with("error karpenter/pool-removed")));
}

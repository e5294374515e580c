//! Classes of which iglint can tell only that they change: those of EKS Auto Mode, and of the APIs before v1.

use crate::support::Project;

const AUTO_MODE: &str =
    "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: main}\nspec:\n  role: OLD\n";
const BETA: &str =
    "apiVersion: karpenter.k8s.aws/v1beta1\nkind: EC2NodeClass\nmetadata: {name: main}\nspec: {role: OLD}\n";
const TEMPLATE: &str = "apiVersion: karpenter.k8s.aws/v1alpha1\nkind: AWSNodeTemplate\nmetadata: {name: main}\nspec: {instanceProfile: OLD}\n";

fn pool(name: &str, version: &str, class: &str) -> String {
    format!(
        "apiVersion: karpenter.sh/{version}\nkind: NodePool\nmetadata: {{name: {name}}}\nspec:\n  weight: 1\n  \
         template:\n    spec:\n      requirements: []\n      nodeClassRef: {{{class}name: main}}\n"
    )
}

fn auto_mode_pool() -> String {
    pool("web", "v1", "group: eks.amazonaws.com, kind: NodeClass, ")
}

#[test]
fn only_an_edit_of_the_spec_of_a_class_of_auto_mode_is_unknown() {
    let project = Project::committed(&[("pools/web.yaml", &auto_mode_pool()), ("classes/main.yaml", AUTO_MODE)]);
    project.edit("classes/main.yaml", "name: main", "name: main, labels: {team: a}");
    assert_eq!(project.effects(&[]), [""; 0]);
    project.edit("classes/main.yaml", "OLD", "NEW");
    assert_eq!(project.effects(&[]), ["unknown web"]);
    assert_eq!(project.effects(&["classes/main.yaml"]), ["unknown web"]);
    project.git(&["add", "."]);
    assert_eq!(project.effects(&["--staged"]), ["unknown web"]);
}

#[test]
fn a_class_of_auto_mode_is_rendered_by_helm_kustomize_and_terraform() {
    let (pool, of_chart) = (auto_mode_pool(), AUTO_MODE.replace("OLD", "{{ .Values.role }}"));
    let patch = "resources: [pool.yaml, class.yaml]\npatches:\n- target: {kind: NodeClass}\n  \
                 patch: '[{op: replace, path: /spec/role, value: FIRST}]'\n";
    let resource = "variable \"role\" {}\nresource \"kubectl_manifest\" \"class\" {\n\
                    yaml_body = templatefile(\"class.tftpl\", { role = var.role })\n}\n";
    let of_terraform = AUTO_MODE.replace("OLD", "${role}");
    let layouts: [&[(&str, &str)]; 3] = [
        &[
            ("values.yaml", "role: FIRST\n"),
            ("Chart.yaml", "name: pools\n"),
            ("templates/pool.yaml", &pool),
            ("templates/class.yaml", &of_chart),
        ],
        &[("kustomization.yaml", patch), ("pool.yaml", &pool), ("class.yaml", AUTO_MODE)],
        &[
            ("terraform.tfvars", "role = \"FIRST\"\n"),
            ("main.tf", resource),
            ("class.tftpl", &of_terraform),
            ("pool.yaml", &pool),
        ],
    ];
    for files in layouts {
        let project = Project::committed(files);
        assert_eq!(project.effects(&[]), [""; 0]);
        project.edit(files[0].0, "FIRST", "SECOND");
        assert_eq!(project.effects(&[]), ["unknown web"], "{}", files[0].0);
    }
}

#[test]
fn an_older_class_reaches_only_the_pools_nearest_to_it() {
    let [a, b] = ["a", "b"].map(|name| pool(name, "v1beta1", ""));
    let files =
        [("a/pools/p.yaml", &*a), ("a/classes/c.yaml", BETA), ("b/pools/p.yaml", &b), ("b/classes/c.yaml", BETA)];
    let project = Project::committed(&files);
    project.edit("b/classes/c.yaml", "OLD", "NEW");
    assert_eq!(project.effects(&[]), ["unknown b"]);
}

#[test]
fn a_node_template_reaches_provisioners_and_no_pool() {
    let provisioner = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: old}\nspec: {providerRef: {name: main}}\n";
    let web = pool("web", "v1", "group: karpenter.k8s.aws, kind: EC2NodeClass, ");
    let project = Project::committed(&[("old.yaml", provisioner), ("web.yaml", &web), ("template.yaml", TEMPLATE)]);
    project.remove("template.yaml");
    assert_eq!(project.effects(&[]), ["unknown old"]);
}

const V1: &str = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: main}\nspec: {role: OLD}\n";

/// The effects of editing the first file.
fn effects_of_edit(files: &[(&str, &str)], args: &[&str]) -> Vec<String> {
    let project = Project::committed(files);
    project.edit(files[0].0, "OLD", "NEW");
    project.effects(args)
}

#[test]
fn a_provisioner_of_a_pools_name_does_not_make_its_directory_another_clusters() {
    let provisioner = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: web}\nspec: {}\n";
    let web = pool("web", "v1", "group: karpenter.k8s.aws, kind: EC2NodeClass, ");
    assert_eq!(
        effects_of_edit(&[("a/c.yaml", V1), ("a/old.yaml", provisioner), ("b/p.yaml", &web)], &[]),
        ["roll web"]
    );
}

#[test]
fn an_older_pool_has_the_nearest_class_of_either_api() {
    let [web, other] = ["web", "other"].map(|name| pool(name, "v1beta1", ""));
    let mut files = [("a/c.yaml", V1), ("b/c.yaml", BETA), ("a/p.yaml", &web), ("b/p.yaml", &other)];
    assert_eq!(effects_of_edit(&files, &[]), ["unknown web"]);
    files.swap(0, 1);
    assert_eq!(effects_of_edit(&files, &[]), ["unknown other"]);
}

#[test]
fn a_class_is_found_next_door_and_for_azure() {
    let web = auto_mode_pool();
    assert_eq!(effects_of_edit(&[("classes/c.yaml", AUTO_MODE), ("pools/p.yaml", &web)], &["pools"]), ["unknown web"]);
    let on_azure =
        |text: &str| text.replace("eks.amazonaws.com", "karpenter.azure.com").replace("d: NodeC", "d: AKSNodeC");
    assert_eq!(effects_of_edit(&[("c.yaml", &on_azure(AUTO_MODE)), ("p.yaml", &on_azure(&web))], &[]), ["unknown web"]);
}

#[test]
fn a_nearer_class_takes_the_place_of_the_old_one() {
    let project = Project::committed(&[("c.yaml", AUTO_MODE), ("a/p.yaml", &auto_mode_pool())]);
    project.write("a/c.yaml", AUTO_MODE.replace("OLD", "NEW"));
    assert_eq!(project.effects(&[]), ["unknown web"]);
}

#[test]
fn removing_a_template_leaves_the_class_of_its_name() {
    let project =
        Project::committed(&[("c.yaml", &format!("{TEMPLATE}---\n{BETA}")), ("p.yaml", &pool("web", "v1beta1", ""))]);
    project.write("c.yaml", BETA);
    assert_eq!(project.effects(&[]), [""; 0]);
}

#[test]
fn an_edit_of_a_class_is_not_checked_in_a_script_or_without_pools() {
    let script = format!("kubectl apply -f - <<END\n{AUTO_MODE}END\n");
    for (name, text) in [("c.yaml", AUTO_MODE), ("c.yaml", V1), ("up.sh", &script)] {
        let project = Project::committed(&[(name, text)]);
        project.edit(name, "OLD", "NEW");
        let found = project.check(&[]);
        assert!(found.iter().any(|it| it.starts_with(&format!("advice iglint/edit-not-checked {name}"))), "{found:?}");
    }
}

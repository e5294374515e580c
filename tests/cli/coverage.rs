//! What iglint does not evaluate is named, and an edit to it never looks harmless.

use crate::support::{BASE, Project};

const POOL: &str = "apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    spec:
      expireAfter: 720h
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
";

/// Each defines node groups, of the type `OLD`.
const FORMS: &[(&str, &str)] = &[
    ("a.jsonnet", "{ apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig', nodeGroups: [{ instanceType: 'OLD' }] }"),
    ("b.jsonnet", "(import 'c.libsonnet').make(coreInstanceType='OLD', nodeGroupGenerations=['a'])"),
    ("stack.ts", "import * as eks from 'aws-cdk-lib/aws-eks';\ncluster.addNodegroupCapacity('a', {type: 'OLD'});"),
    ("stack.py", "from aws_cdk import aws_eks\ncluster.add_nodegroup_capacity('a', type='OLD')"),
    ("main.go", "import \"github.com/pulumi/pulumi/sdk/v3/go/pulumi\"\nvar _ = eks.NewNodeGroup(ctx, \"OLD\")"),
    ("pools.py", "print(f'''apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {{type: OLD}}''')"),
    ("up.sh", "eksctl create cluster -f - <<EOF\napiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nx: OLD\nEOF"),
    ("add.sh", "eksctl create nodegroup --cluster a --node-type OLD"),
    ("cfn.json", "{\"Resources\": {\"A\": {\"Type\": \"AWS::EKS::Nodegroup\", \"Properties\": {\"x\": \"OLD\"}}}}"),
    ("capi.yaml", "apiVersion: cluster.x-k8s.io/v1beta1\r\nkind: MachineDeployment\r\nspec: {x: OLD}\r\n"),
    ("md.yaml", "kind: MachineDeployment\napiVersion: cluster.x-k8s.io/v1beta1\nspec: {x: OLD}\n"),
    ("Makefile", "up:\n\teksctl create cluster --node-type OLD"),
    ("do.tf", "resource \"digitalocean_kubernetes_node_pool\" \"a\" {\n  size = \"OLD\"\n}"),
];

/// None has any bearing on node groups.
const BYSTANDERS: &[(&str, &str)] = &[
    ("values.yaml", "nodeSelector:\n  eks.amazonaws.com/nodegroup: OLD\n  node.kubernetes.io/instance-type: m5.large"),
    ("search/values.yaml", "nodePools:\n- component: data\n  diskSize: OLD"),
    ("csi/values.yaml", "provisioner:\n  image: OLD\n  logMaxSize: 1"),
    ("db.tfvars", "instance_type = \"OLD\"\nmin_size = 1"),
    ("bucket.ts", "import * as s3 from 'aws-cdk-lib/aws-s3';\nnew s3.Bucket(stack, 'OLD');"),
    ("test/e2e/pools.go", "const pool = `apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {x: OLD}`"),
    ("stack.test.ts", "import * as eks from 'aws-cdk-lib/aws-eks';\ncluster.addNodegroupCapacity('OLD');"),
    (
        "crd.yaml",
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {group: OLD.cluster.x-k8s.io}",
    ),
    ("app/kustomization.yaml", "patches:\n- target: {kind: Deployment}\n  path: OLD.yaml"),
];

#[track_caller]
fn assert_named(project: &Project, file: &str) {
    let findings = project.check(&[]);
    let expected = format!("advice iglint/edit-not-checked {file}:");
    assert!(findings.iter().any(|finding| finding.starts_with(&expected)), "{file}: {findings:?}");
    let diff = project.json("diff", &[]);
    assert_eq!(diff["summary"]["worst_effect"], "unknown", "{file}");
    assert!(diff["unchecked"].as_array().unwrap().iter().any(|item| item["file"] == file), "{diff}");
    assert!(!diff["summary"]["text"].as_str().unwrap().contains("No "), "{diff}");
}

#[test]
fn an_unevaluated_form_is_listed_and_its_edit_is_named() {
    let project = Project::committed(FORMS);
    let report = project.json("check", &[]);
    assert_eq!(report["unchecked"].as_array().unwrap().len(), FORMS.len(), "{report}");
    assert_eq!(report["findings"].as_array().unwrap().len(), 0, "{report}");
    FORMS.iter().for_each(|(name, _)| project.edit(name, "OLD", "NEW"));
    FORMS.iter().for_each(|(name, _)| assert_named(&project, name));
    assert_eq!(project.run(&["diff", "--fail-on", "unknown"]).code, Some(1));
    assert_eq!(project.run(&["diff", "--fail-on", "roll"]).code, Some(0));
}

#[test]
fn deleting_an_unevaluated_form_is_named() {
    let project = Project::committed(&FORMS[..1]);
    project.remove("a.jsonnet");
    assert_named(&project, "a.jsonnet");
}

#[test]
fn an_application_stays_silent() {
    let project = Project::committed(BYSTANDERS);
    BYSTANDERS.iter().for_each(|(name, _)| project.edit(name, "OLD", "NEW"));
    assert_eq!(project.run(&["check"]).stdout, "No manifests found.\n");
}

#[test]
fn values_are_named_only_when_a_template_of_groups_reads_the_edited_key() {
    let template = POOL.replace("720h", "{{ .Values.lifetime }}");
    let values = "lifetime: 720h\nreplicas: 1\n";
    let project = Project::committed(&[
        ("pools/Chart.yaml", "name: pools\n"),
        // The chart cannot be rendered with its own values.
        ("pools/templates/pool.yaml", &format!("{template}# {{{{ fail \"no\" }}}}\n")),
        ("pools/values.yaml", values),
        ("shop/Chart.yaml", "name: shop\n"),
        ("shop/values.yaml", values),
    ]);
    project.edit("shop/values.yaml", "720h", "1h");
    project.edit("pools/values.yaml", "replicas: 1", "# More.\nreplicas: 2");
    assert_eq!(project.check(&[]), [""; 0]);
    project.edit("pools/values.yaml", "720h", "1h");
    assert_named(&project, "pools/values.yaml");
}

#[test]
fn a_kustomize_patch_of_a_pool_is_named() {
    let overlay = "resources:\n- ../base\npatches:\n- path: age.yaml\n  target: {kind: NodePool}\n";
    let patch = "- {op: replace, path: /spec/template/spec/expireAfter, value: 1h}\n";
    let project =
        Project::committed(&[("base/pool.yaml", POOL), ("prod/kustomization.yaml", overlay), ("prod/age.yaml", patch)]);
    project.edit("prod/age.yaml", "1h", "2h");
    assert_named(&project, "prod/age.yaml");
    project.edit("prod/kustomization.yaml", "- ../base\n", "");
    assert_named(&project, "prod/kustomization.yaml");
}

#[test]
fn a_group_that_moves_into_an_unevaluated_form_is_not_destroyed() {
    let project = Project::committed(&[("pool.yaml", POOL)]);
    project.remove("pool.yaml");
    project.write("pool.jsonnet", "{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', metadata: { name: 'batch' } }");
    assert_eq!(project.effects(&[]), ["unknown batch"]);
    assert!(!project.run(&["diff"]).stdout.contains("kubectl delete"));
}

#[test]
fn files_that_share_a_reason_share_a_line() {
    let project = Project::new();
    (0..9).for_each(|number| project.write(&format!("{number}.jsonnet"), FORMS[0].1));
    let output = project.run(&["check"]).stdout;
    assert!(output.starts_with("unchecked: 9 files (0.jsonnet, 1.jsonnet, 2.jsonnet and 6 more): "), "{output}");
}

#[test]
fn both_commands_count_the_groups() {
    let project = Project::committed(&[("kops.yaml", BASE), ("pool.yaml", POOL)]);
    for command in ["check", "diff"] {
        assert_eq!(project.json(command, &[])["summary"]["groups"], 4);
        assert!(project.run(&[command]).stdout.contains("4 node groups"));
    }
}

#[cfg(unix)]
#[test]
fn a_name_is_never_a_workflow_command() {
    let project = Project::with(&[("::error::##[a].yaml", &BASE.replace("maxSize", "maxSise"))]);
    let output = project.run(&["check", "--format", "concise"]).stdout;
    assert!(output.starts_with(r"\::error::##\[a].yaml:"), "{output}");
}

#[test]
fn values_far_from_their_template_are_named_and_another_tools_are_not() {
    let template = POOL.replace("720h", "{{ .Values.lifetime }}").replace("batch", "{{ .Values.name }}");
    let project = Project::committed(&[
        ("charts/pools/templates/pool.yaml", &template),
        ("envs/eu/prod/settings.yaml", "lifetime: 720h\n"),
        ("ci.yaml", "name: test\non: push\n"),
    ]);
    project.edit("ci.yaml", "test", "lint");
    assert_eq!(project.check(&[]), [""; 0]);
    project.edit("envs/eu/prod/settings.yaml", "720h", "1h");
    assert_named(&project, "envs/eu/prod/settings.yaml");
}

#[test]
fn the_advice_shows_a_machines_setting_and_masks_any_other() {
    let script = "eksctl create nodegroup --node-type a\nlogin OLD\npin=OLD\ninstance_type=OLD\n";
    for (old, shown) in [("login OLD", "2 │ •••"), ("pin=OLD", "pin=•••"), ("type=OLD", "instance_type=NEW")]
    {
        let project = Project::committed(&[("up.sh", script)]);
        project.edit("up.sh", old, &old.replace("OLD", "NEW"));
        let output = project.run(&["check"]).stdout;
        assert!(output.contains(shown), "{output}");
    }
}

#[test]
fn a_misspelt_list_of_groups_removes_none() {
    let config = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a, region: eu-west-1}\nmanagedNodeGroups: [{name: web}]\n";
    let project = Project::committed(&[("c.yaml", config)]);
    project.edit("c.yaml", "NodeGroups", "Nodegroups");
    assert!(!project.effects(&[]).contains(&"destroy web".to_owned()));
}

#[test]
fn a_file_that_an_unchecked_script_includes_is_named() {
    let inclusions = [
        ("up.sh", ". \"$HERE/settings.env\""),
        ("up.sh", "source \"$(dirname \"$0\")/../settings.env\" || exit 1"),
        ("up.sh", "[ -f settings.env ] && source ./settings.env 2>/dev/null"),
        ("up.sh", "set -a; . eks/settings.env; set +a"),
        ("Makefile", "include settings.env other.mk"),
    ];
    for (script, inclusion) in inclusions {
        let text = format!("{inclusion}\nhelm install -f values.yaml\neksctl create nodegroup --node-type $TYPE\n");
        let others = ["eks/pools/my-settings.env", "app/settings.env", "eks/values.yaml"];
        let project = Project::with(&[(&format!("eks/pools/{script}"), &text)]);
        others.iter().chain(&["eks/settings.env"]).for_each(|name| project.write(name, "TYPE=OLD\n"));
        project.git(&["init"]);
        project.commit();
        others.iter().for_each(|name| project.edit(name, "OLD", "NEW"));
        assert_eq!(project.check(&[]), [""; 0]);
        project.edit("eks/settings.env", "OLD", "NEW");
        assert_named(&project, "eks/settings.env");
    }
}

#[test]
fn machine_settings_that_terraform_reads_by_an_unknown_path_are_named() {
    for path in ["${var.home}/settings.yaml", "${path.module}/prod/${var.home}.yaml"] {
        let main = format!(
            "variable \"home\" {{}}\nresource \"aws_eks_node_group\" \"web\" {{\n\
             instance_types = [yamldecode(file(\"{path}\")).nodes.instance_type]\n}}\n"
        );
        let settings = "nodes:\n  owner: OLD\n  instance_type: m6i.large\n";
        let project = Project::committed(&[("main.tf", &main), ("prod/settings.yaml", settings)]);
        project.edit("prod/settings.yaml", "OLD", "NEW");
        assert_eq!(project.check(&[]), [""; 0]);
        project.edit("prod/settings.yaml", "m6i", "m7i");
        assert_named(&project, "prod/settings.yaml");
    }
}

#[test]
fn a_computed_path_names_any_edit_of_a_machine_in_the_files_that_fit_it() {
    let paths = ["\"envs/${var.env}.json\"", "format(\"%s/envs/%s.json\", path.module, var.env)"];
    let edits = [
        ("instance_types:\n- a\n- b\nowner: me\n", "- b", "- c"),
        (
            "a:\n  instance_type: x\nb:\n  instance_type: y\nc:\n  instance_type: x\n",
            "c:\n  instance_type: x",
            "c:\n  instance_type: y",
        ),
        ("{\"owner\": \"me\", \"instance_type\": \"x\"}", "\"x", "\"y"),
    ];
    for (path, (settings, old, new)) in paths.into_iter().cycle().zip(edits) {
        let main = format!(
            "variable \"env\" {{}}\nlocals {{\npath = {path}\n}}\nresource \"aws_eks_node_group\" \"web\" {{\n\
             instance_types = yamldecode(file(local.path)).instance_types\n}}\n"
        );
        let project =
            Project::committed(&[("main.tf", &main), ("envs/prod.json", settings), ("shop/prod.json", settings)]);
        project.edit("shop/prod.json", old, new);
        assert_eq!(project.check(&[]), [""; 0]);
        project.edit("envs/prod.json", old, new);
        assert_named(&project, "envs/prod.json");
    }
}

#[test]
fn what_terraform_passes_to_a_template_for_another_tool_is_named() {
    let template = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: web}\nspec:\n  \
                    role: Node\n  machineType: ${type}\n";
    let caller =
        "resource \"local_file\" \"web\" {\n  content = templatefile(\"ig.yaml.tpl\", { type = local.type })\n}\n";
    let files = [
        (
            "kops/variables.tf",
            "variable \"size\" {\n  description = \"ME\"\n  default = \"OLD\"\n}\nvariable \"owner\" {\n  default = \"MINE\"\n}\n",
        ),
        ("kops/locals.tf", "locals {\n  type  = \"OLD.${var.size}\"\n  owner = \"ME\"\n}\n"),
        ("kops/terraform.tfvars", "size = \"OLD\"\nowner = \"ME\"\n"),
        ("prod/main.tf", "module \"kops\" {\n  source = \"../kops\"\n  size = \"OLD\"\n  owner = \"ME\"\n}\n"),
    ];
    let others =
        [("kops/ig.yaml.tpl", template), ("kops/main.tf", caller), ("kops/db/main.tf", "locals {\n  size = 1\n}\n")];
    let project = Project::committed(&[&files[..], &others].concat());
    project.edit("kops/db/main.tf", "1", "2");
    files.iter().for_each(|(name, _)| project.edit(name, "ME", "YOU"));
    assert_eq!(project.run(&["diff", "--fail-on", "unknown"]).code, Some(0));
    files.iter().for_each(|(name, _)| project.edit(name, "OLD", "NEW"));
    files.iter().for_each(|(name, _)| assert_named(&project, name));
}

#[test]
fn a_template_of_a_charts_values_is_named() {
    let pool =
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n  weight: {{ .Values.weight }}\n";
    for name in ["tf/values.yaml.tftpl", "tf/values.yaml.tpl"] {
        let project = Project::committed(&[
            ("chart/Chart.yaml", "name: pools\n"),
            ("chart/templates/pool.yaml", pool),
            (name, "weight: 1${tier}\ninstanceType: m6i.large\n"),
            ("tf/shop.yaml.tftpl", "weight: 1\n"),
        ]);
        project.edit("tf/shop.yaml.tftpl", "1", "2");
        assert_eq!(project.run(&["diff", "--fail-on", "unknown"]).code, Some(0));
        project.edit(name, "1", "2");
        assert_named(&project, name);
    }
}

#[test]
fn a_remote_module_with_the_settings_of_one_pool_is_named() {
    let call = "module \"aks\" {\n  source = \"git::https://example.com/lib.git//k8s\"\n  user_node_pool_vm_size = \"OLD\"\n}\n";
    let project = Project::committed(&[("main.tf", call)]);
    project.edit("main.tf", "OLD", "NEW");
    assert_named(&project, "main.tf");
}

#[test]
fn an_included_path_starts_anywhere_near_only_if_its_start_is_unknown() {
    let cases =
        [("source \"$CONFIG/a.env\"", true), ("cd config\nsource a.env", true), ("source \"./${ENV}.env\"", false)];
    for (inclusion, is_named) in cases {
        let script = format!("{inclusion}\neksctl create nodegroup --node-type $TYPE\n");
        let project = Project::committed(&[("eks/up.sh", &script), ("eks/config/a.env", "TYPE=OLD\n")]);
        project.edit("eks/config/a.env", "OLD", "NEW");
        assert_eq!(project.check(&[]).len(), usize::from(is_named), "{inclusion}");
    }
}

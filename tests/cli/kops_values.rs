//! kOps templates that find their values and snippets with no flag and no config.

use crate::support::Project;

const TEMPLATE: &str = "\
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: nodes
  labels:
    kops.k8s.io/cluster: {{ .clusterName }}
spec:
  role: Node
  machineType: {{ .type }}
  rootVolumeSize: {{ .disk }}
  subnets: [a]
";
const VALUES: &str = "clusterName: demo.example.com\ntype: m6i.large\ndisk: 64\n";
const FAULTY: &str = "clusterName: demo.example.com\ntype: m6i.large\ndisk: big\n";
const NONE: [&str; 0] = [];

/// Each error as `file:line`, and its environments.
fn errors(project: &Project, args: &[&str]) -> Vec<String> {
    let errors = project.findings(args).into_iter().filter(|finding| finding["severity"] == "error");
    let describe = |it: serde_json::Value| format!("{}:{} {}", it["file"], it["start"]["line"], it["environments"]);
    errors.map(|error| describe(error).replace('"', "")).collect()
}

#[test]
fn values_are_found_in_the_common_layouts_and_may_be_named() {
    let beside = ["k/t/values.yaml", "k/t/site.values.yaml", "k/t/config/dev.yml"];
    for path in beside.into_iter().chain(["k/clusters/test/values.yaml", "k/prod.example.com/values.yaml"]) {
        let project = Project::committed(&[("k/t/nodes.tmpl", TEMPLATE), (path, FAULTY)]);
        for args in [&[][..], &[path], &["k/t/nodes.tmpl"]] {
            assert_eq!(errors(&project, args), [format!("{path}:3 [{path}]")], "{args:?}");
        }
    }
}

#[test]
fn each_environment_goes_over_the_shared_file() {
    let project = Project::committed(&[
        ("nodes.tmpl", TEMPLATE),
        ("clusters/values.yaml", VALUES),
        ("clusters/dev/values.yaml", "clusterName: dev.example.com\n"),
        ("clusters/prod/values.yaml", "clusterName: prod.example.com\ntype: m6i.xlarge\n"),
    ]);
    project.edit("clusters/values.yaml", "m6i", "m7i");
    assert_eq!(project.effects(&["--environment", "dev"]), ["roll nodes"]);
    assert_eq!(project.effects(&["--environment", "prod"]), NONE);
}

#[test]
fn samples_and_the_values_of_other_tools_and_templates_are_not_taken() {
    let project = Project::committed(&[
        ("a/nodes.tmpl", TEMPLATE),
        ("a/values.example.yaml", FAULTY),
        ("a/tests/case.yaml", FAULTY),
        ("a/addons/dns/values.yaml", FAULTY),
        ("a/dns/values.yaml", "type: x\ndisk: big\nreplicaCount: 1\n"),
        ("a/web/Chart.yaml", "name: web\n"),
        ("a/web/values.yaml", FAULTY),
        ("b/nodes.tmpl", TEMPLATE),
        ("b/values.yaml", FAULTY),
    ]);
    assert_eq!(errors(&project, &["a/nodes.tmpl"]), NONE);
    assert_eq!(errors(&project, &[]), ["b/values.yaml:3 [b/values.yaml]"]);
}

#[test]
fn flags_and_the_config_win() {
    let project = Project::committed(&[("nodes.tmpl", TEMPLATE), ("values.yaml", FAULTY), ("good.txt", VALUES)]);
    assert_eq!(errors(&project, &["--values", "good.txt"]), NONE);
    project.write(".iglint.yaml", "discover: false\n");
    assert_eq!(errors(&project, &[]), NONE);
}

#[test]
fn a_key_that_is_lacking_or_blank_is_unknown() {
    for rest in ["", "type:\n", "type: ''\n", "type: ${TYPE}\n"] {
        let project = Project::committed(&[("nodes.tmpl", TEMPLATE), ("values.yaml", &format!("disk: big\n{rest}"))]);
        assert_eq!(errors(&project, &[]), ["values.yaml:1 [values.yaml]"], "{rest}");
    }
}

#[test]
fn blank_taints_mean_none() {
    let template = format!("{TEMPLATE}  taints:\n{{{{- range .taints }}}}\n  - {{{{ . }}}}\n{{{{- end }}}}\n");
    let project = Project::committed(&[("nodes.tmpl", &template), ("values.yaml", &format!("{VALUES}taints:\n"))]);
    project.edit("values.yaml", "m6i", "m7i");
    assert_eq!(project.effects(&[]), ["roll nodes"]);
}

#[test]
fn a_default_that_a_script_may_override_is_unknown() {
    let template = format!("{TEMPLATE}  minSize: 3\n  maxSize: {{{{ index . \"max\" | default 1 }}}}\n");
    let project = Project::committed(&[("nodes.tmpl", &template), ("values.yaml", VALUES)]);
    assert_eq!(errors(&project, &[]), NONE);
    project.write("values.yaml", format!("{VALUES}max: 2\n"));
    assert_eq!(errors(&project, &[]).len(), 1);
}

#[test]
fn a_failed_render_is_unchecked_and_hides_no_edit() {
    for action in ["{{ fail \"no\" }}", "{{ if .spot }}{{ end }}"] {
        let project = Project::committed(&[("nodes.tmpl", &format!("{TEMPLATE}{action}\n")), ("values.yaml", VALUES)]);
        assert_eq!(errors(&project, &[]), NONE);
        assert!(project.unchecked(&[]).contains("cannot be rendered with these values alone"));
        project.edit("values.yaml", "m6i", "m7i");
        assert!(project.check(&[]).contains(&"advice iglint/edit-not-checked values.yaml:2".to_owned()));
    }
}

#[test]
fn what_a_file_that_may_be_combined_sets_is_unknown() {
    let files =
        [("nodes.tmpl", TEMPLATE), ("values.yaml", FAULTY), ("a.yaml", "type: m7i.large"), ("b.yaml", "disk: 64")];
    let project = Project::committed(&files);
    assert_eq!(errors(&project, &[]), NONE);
    assert!(project.unchecked(&[]).contains("may be given together"));
}

#[test]
fn snippets_are_found_by_name() {
    let main = "{{ include \"nodes.yaml\" . }}\n";
    let project =
        Project::committed(&[("main.tmpl", main), ("snippets/nodes.yaml", TEMPLATE), ("values.yaml", VALUES)]);
    project.edit("values.yaml", "m6i", "m7i");
    assert_eq!(project.effects(&[]), ["roll nodes"]);
    assert_eq!(project.effects(&["values.yaml"]), ["roll nodes"]);
}

#[test]
fn a_renamed_file_keeps_its_environment_and_a_deleted_one_destroys_nothing() {
    let dev = VALUES.replace("demo", "dev");
    let project = Project::committed(&[("nodes.tmpl", TEMPLATE), ("prod.yaml", VALUES), ("dev.yaml", &dev)]);
    project.git(&["mv", "prod.yaml", "live.yaml"]);
    assert_eq!(project.effects(&[]), NONE);
    project.remove("dev.yaml");
    assert_eq!(project.effects(&[]), NONE);
    assert!(project.unchecked(&[]).contains("is gone"));
}

#[test]
fn a_staged_file_of_values_checks_its_template() {
    let project = Project::committed(&[("nodes.tmpl", TEMPLATE), ("config/dev.yaml", VALUES)]);
    project.write("config/dev.yaml", FAULTY);
    project.git(&["add", "."]);
    assert_eq!(errors(&project, &["--staged"]), ["config/dev.yaml:3 [config/dev.yaml]"]);
}

#[test]
fn committed_output_does_not_clash_with_its_template() {
    let output = TEMPLATE.replace("{{ .clusterName }}", "demo.example.com").replace("{{ .type }}", "m6i.large");
    let output = output.replace("{{ .disk }}", "64");
    let project = Project::committed(&[("nodes.tmpl", TEMPLATE), ("values.yaml", VALUES), ("nodes.yaml", &output)]);
    assert_eq!(project.check(&[]), NONE);
    project.edit("values.yaml", "m6i", "m7i");
    assert_eq!(project.effects(&[]), ["roll nodes"]);
}

#[test]
fn outside_a_repository_the_search_stays_near_the_working_directory() {
    let project = Project::with(&[("templates/nodes.tmpl", TEMPLATE), ("other/deep/values.yaml", FAULTY)]);
    let exit_code_in = |directory: &str, path: &str| {
        project
            .iglint()
            .current_dir(project.path().join(directory))
            .args(["check", path])
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(exit_code_in(".", "other/deep/values.yaml"), Some(1));
    assert_eq!(exit_code_in("other/deep", "values.yaml"), Some(0));
}

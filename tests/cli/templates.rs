//! kOps templates that are rendered with values.

use serde_json::Value;

use crate::support::Project;

const GROUPS: &str = "\
{{- range $i, $group := .groups }}
{{- if $i }}
---
{{- end }}
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: {{ $group.name }}
  labels:
    kops.k8s.io/cluster: {{ $.clusterName }}
spec:
  role: Node
  machineType: {{ $.type }}
  maxPrice: {{ $.price | quote }}
  subnets: [a]
{{- end }}
";

const VALUES: &str = "clusterName: demo.example.com\ntype: m6i.large\nprice: 0.10\ngroups: [{name: a}, {name: b}]\n";

const ENVIRONMENTS: &str = "\
values: values.yaml
environments:
  dev: {set: clusterName=dev.example.com}
  prod: {values: prod.yaml}
";

fn rendered(template: &str) -> Project {
    Project::with(&[("groups.tmpl", template), ("values.yaml", VALUES), (".iglint.yaml", "values: values.yaml")])
}

fn with_environments() -> Project {
    let prod = "clusterName: prod.example.com\n";
    let files = [("groups.tmpl", GROUPS), ("values.yaml", VALUES), ("prod.yaml", prod), (".iglint.yaml", ENVIRONMENTS)];
    Project::committed(&files)
}

fn place(item: &Value) -> String {
    let (start, end) = (&item["start"], &item["end"]);
    format!("{}:{}:{}-{}", item["file"].as_str().unwrap(), start["line"], start["column"], end["column"])
}

#[test]
fn a_finding_underlines_the_action_and_labels_the_value() {
    let project = rendered(GROUPS);
    assert_eq!(project.check(&[]), [""; 0]);
    project.edit("values.yaml", "0.10", "cheap");
    let findings = project.findings(&[]);
    let [finding] = findings.as_slice() else { panic!("{findings:#?}") };
    assert_eq!([place(finding), place(&finding["related"][0])], ["groups.tmpl:14:13-34", "values.yaml:3:8-13"]);
    let notes = finding["notes"].to_string();
    assert!(notes.contains(r#"renders as `\"cheap\"`"#), "{notes}");
    assert!(notes.contains("InstanceGroup a and InstanceGroup b"), "{notes}");
}

#[test]
fn flags_beat_files_and_strings_beat_typed_values() {
    let project = rendered(&GROUPS.replace(" | quote", ""));
    let invalid = ["error kops/max-price-invalid groups.tmpl:14"];
    assert_eq!(project.check(&[]), invalid);
    assert_eq!(project.check(&["--set-string", "price=\"1\"", "--set", "price=1"]), [""; 0]);
    project.run(&["check", "--set", "price"]).assert_refused("a value to set cannot be read");
    project.run(&["check", "--values", "nowhere.yaml"]).assert_refused("does not exist");
}

#[test]
fn a_finding_names_the_environments_where_it_holds() {
    let project = with_environments();
    let notes = || project.findings(&["--no-base"]).iter().map(|f| f["notes"].to_string()).collect::<Vec<_>>();
    project.edit("prod.yaml", "\n", "\nprice: cheap\n");
    assert!(matches!(&*notes(), [notes] if notes.contains("the environment `prod`")), "{:?}", notes());
    assert!(project.check(&["--no-base"])[0].ends_with("prod.yaml:2"));
    assert_eq!(project.check(&["--no-base", "--environment", "dev"]), [""; 0]);
    project.edit("prod.yaml", "price: cheap\n", "");
    project.edit("values.yaml", "0.10", "cheap");
    assert!(matches!(&*notes(), [notes] if notes.contains("environments `dev` and `prod`")), "{:?}", notes());
}

#[test]
fn an_edit_of_one_environment_rolls_only_its_groups() {
    let project = with_environments();
    assert_eq!(project.effects(&[]), [""; 0]);
    project.edit("prod.yaml", "\n", "\ntype: m6i.xlarge\n");
    let report = project.run(&["diff", "groups.tmpl", "--format=json"]).json();
    let describe = |group: &Value| {
        let cause = &group["causes"][0];
        format!("{} {} {} {}:{}", group["cluster"], group["name"], group["effect"], cause["file"], cause["line"])
    };
    let groups: Vec<_> = report["groups"].as_array().unwrap().iter().map(|g| describe(g).replace('"', "")).collect();
    assert_eq!(groups, ["prod.example.com a roll prod.yaml:2", "prod.example.com b roll prod.yaml:2"]);
    project.git(&["add", "--all"]);
    assert_eq!(project.check(&["--staged"]), ["advice kops/nodes-roll prod.yaml:2"]);
}

#[test]
fn change_traps_hold_across_revisions_of_the_template() {
    let project = with_environments();
    project.edit("groups.tmpl", "role: Node", "role: Bastion");
    assert!(project.check(&[]).iter().any(|finding| finding.ends_with("kops/role-changed groups.tmpl:12")));
}

#[test]
fn a_new_environment_creates_its_groups() {
    let project = with_environments();
    project.write("test.yaml", "clusterName: test.example.com\n");
    project.write(".iglint.yaml", format!("{ENVIRONMENTS}  test: {{values: test.yaml}}\n"));
    assert_eq!(project.effects(&[]), ["create a", "create b"]);
}

#[test]
fn values_that_git_ignores_count_as_unchanged() {
    let files = [("groups.tmpl", GROUPS), ("values.yaml", VALUES), (".gitignore", "values.yaml")];
    let project = Project::committed(&files);
    project.edit("groups.tmpl", "{{ $.type }}", "c6i.large");
    assert_eq!(project.effects(&["--values", "values.yaml"]), ["roll a", "roll b"]);
}

#[test]
fn a_fault_in_a_snippet_or_a_values_file_is_shown_there() {
    let project = rendered("{{ include \"groups.part\" . }}\n");
    project.write("parts/groups.part", GROUPS.replace("subnets", "subnet"));
    let args = ["groups.tmpl", "--snippets", "parts", "--select", "kops/unknown-field,kops/template"];
    assert_eq!(project.check(&args), ["error kops/unknown-field parts/groups.part:15"]);
    assert_eq!(project.check(&[&["."], &args[1..]].concat()), project.check(&args));
    project.write("values.yaml", "a: b\n  c: d\n");
    assert_eq!(project.check(&args), ["error kops/template-error values.yaml:2"]);
}

#[test]
fn only_literal_text_is_fixed() {
    let template = GROUPS.replace("  subnets", "  nodeLabels: {a: 1, b: {{ $i }}}\n  subnets");
    let project = rendered(&template);
    project.run(&["check", "--fix"]);
    let fixed = std::fs::read_to_string(project.path().join("groups.tmpl")).unwrap();
    assert_eq!(fixed, template.replace("a: 1,", "a: \"1\","));
}

#[test]
fn a_comment_in_a_loop_silences_every_repeat() {
    let project =
        rendered(&GROUPS.replace("  subnets", "  colour: red # iglint: ignore[kops/unknown-field]\n  subnets"));
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn what_cannot_be_known_is_never_run_or_judged() {
    let project = rendered(&GROUPS.replace("$.price | quote", "env \"PRICE\" | quote"));
    let run: crate::support::Run = project.iglint().arg("check").env("PRICE", "cheap").output().unwrap().into();
    assert_eq!(run.code, Some(0), "{run:#?}");
}

#[test]
fn a_plain_manifest_or_a_chart_beside_a_template_is_left_alone() {
    let project = rendered(GROUPS);
    let script = "  fileAssets: [{name: a, path: /a, content: '{{ .Labels.job }}'}]\n";
    let header = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\n";
    let metadata = "metadata: {name: c, labels: {kops.k8s.io/cluster: demo.example.com}}\n";
    project.write("plain.yaml", format!("{header}{metadata}spec:\n  role: Node\n  subnets: [a]\n{script}"));
    project.write("chart/templates/service.yaml", "kind: Service\nname: {{ include \"name\" . }}\n");
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn a_template_past_the_limits_is_refused_and_the_rest_is_checked() {
    let project =
        rendered(&format!("{{{{ range until 99999 }}}}{{{{ range until 99999 }}}}{{{{ end }}}}{{{{ end }}}}{GROUPS}"));
    project.write("other.tmpl", GROUPS.replace("subnets", "colour: red\n  subnets"));
    assert_eq!(
        project.check(&[]),
        ["warning kops/template-error groups.tmpl:1", "warning kops/unknown-field other.tmpl:15"]
    );
}

#[test]
fn missing_keys_can_be_allowed() {
    let project = rendered(&GROUPS.replace("$.type", "$.absent.type | default \"m6i.large\""));
    assert_eq!(project.check(&[]), ["error kops/template-error groups.tmpl:13"]);
    assert_eq!(project.check(&["--fail-on-missing=false"]), [""; 0]);
}

#[test]
fn placeholders_that_are_left_for_the_shell_are_unknown() {
    let project = rendered(&GROUPS.replace("  subnets", "  maxSize: ${MAX}\n  colour: red\n  subnets"));
    assert_eq!(project.check(&[]), ["warning kops/unknown-field groups.tmpl:16"]);
}

#[test]
fn a_separator_after_the_last_object_is_only_advice() {
    let project = rendered(&format!("{GROUPS}---\n"));
    assert_eq!(project.check(&[]), ["advice kops/empty-document groups.tmpl:17"]);
}

#[test]
fn a_block_that_is_never_closed_is_reported_without_values() {
    let project = Project::with(&[("groups.tmpl", &GROUPS.replace("$.type", ".type").replacen("{{- end }}\n", "", 1))]);
    assert!(project.check(&[]).contains(&"error kops/template-error groups.tmpl:1".to_owned()));
}

#[test]
fn a_missing_key_hides_no_other_fault() {
    let project = rendered(&GROUPS.replace("$.type", "$.kind").replace("role: Node", "role: {{ $.role }}"));
    project.edit("values.yaml", "0.10", "cheap");
    let expected =
        ["template-error groups.tmpl:12", "template-error groups.tmpl:13", "max-price-invalid groups.tmpl:14"];
    assert_eq!(project.check(&[]), expected.map(|finding| format!("error kops/{finding}")));
}

#[test]
fn the_literal_text_of_a_template_that_fails_is_checked() {
    for failing in ["{{ if $.absent }}{{ end }}", "{{ toYaml $.type }}", "{{ $.type.size }}", "{{ $.absent }}"] {
        let project = rendered(&GROUPS.replace("  subnets", &format!("  {failing}\n  colour: red\n  subnets")));
        let expected = ["error kops/template-error groups.tmpl:15", "warning kops/unknown-field groups.tmpl:16"];
        assert_eq!(project.check(&[]), expected, "{failing}");
    }
}

#[test]
fn an_unknown_value_may_hold_whole_lines() {
    let project = rendered(&GROUPS.replace("  subnets", "  {{ env \"MORE\" }}\n  colour: red\n  subnets"));
    assert_eq!(project.check(&[]), ["warning kops/unknown-field groups.tmpl:16"]);
}

#[test]
fn a_later_environment_that_cannot_be_decided_is_still_checked() {
    let project = with_environments();
    let branch =
        "{{ if and (eq $.clusterName \"prod.example.com\") (env \"A\") }}\n  colour: red\n{{ end }}\n  subnets";
    project.edit("groups.tmpl", "  subnets", branch);
    assert_eq!(project.check(&["--no-base"]), ["warning kops/unknown-field groups.tmpl:16"]);
}

#[test]
fn a_value_that_environments_share_is_labelled_once_and_without_its_neighbours() {
    let project = with_environments();
    project.write("values.yaml", "{token: hunter2, type: m6i.large, price: cheap, groups: [{name: a}]}\n");
    let output = project.run(&["check", "--no-base"]).stdout;
    assert_eq!((output.matches("used here").count(), output.contains("hunter2")), (1, false), "{output}");
}

#[test]
fn a_cause_points_at_what_was_edited() {
    let template = GROUPS.replace("{{ $.type }}", "{{ $.family }}.{{ $.size }}");
    let values = format!("{VALUES}family: m6i\nsize: large\n");
    for (file, old, new, line) in [("values.yaml", "size: large", "size: xlarge", 6), ("g.tmpl", "}}.{{", "}}d.{{", 13)]
    {
        let project = Project::committed(&[("g.tmpl", &template), ("values.yaml", &values)]);
        project.edit(file, old, new);
        let report = project.run(&["diff", "--values", "values.yaml", "--format=json"]).json();
        let cause = &report["groups"][0]["causes"][0];
        assert_eq!((cause["file"].as_str(), cause["line"].as_u64()), (Some(file), Some(line)));
    }
}

#[test]
fn only_new_shows_a_new_repeat_of_an_old_finding() {
    let template = GROUPS.replace("$.price", "$group.price");
    let values =
        |a: &str, b: &str| VALUES.replace("a}, {name: b}", &format!("a, price: {a}}}, {{name: b, price: {b}}}"));
    let args = ["--values", "values.yaml", "--only-new", "--select", "kops/max-price-invalid"];
    for (old, new, count) in [(["x", "1"], ["x", "z"], 1), (["x", "z"], ["1", "z"], 0), (["x", "z"], ["x", "z"], 0)] {
        let project = Project::committed(&[("groups.tmpl", &template), ("values.yaml", &values(old[0], old[1]))]);
        project.write("values.yaml", values(new[0], new[1]));
        assert_eq!(project.check(&args).len(), count, "{old:?} to {new:?}");
    }
}

#[test]
fn a_comment_in_a_values_file_accepts_only_the_edit_that_adds_it() {
    let project = with_environments();
    project.edit("values.yaml", "m6i.large", "m6i.xlarge # iglint: accept[a, b] more memory");
    assert_eq!(project.check(&[]), [""; 0]);
    project.git(&["commit", "--all", "--message", "Grow"]);
    project.edit("values.yaml", "m6i.xlarge", "m6i.2xlarge");
    assert_eq!(project.check(&[]), ["advice kops/nodes-roll values.yaml:2"]);
}

#[test]
fn a_revision_that_fails_to_render_has_an_unknown_effect_on_each_group() {
    let project = with_environments();
    project.edit("prod.yaml", "\n", "\ngroups: 1.5\n");
    assert_eq!(project.effects(&[]), ["unknown a", "unknown b"]);
}

#[test]
fn naming_the_configs_values_checks_the_template_that_they_feed() {
    let template = crate::samples::group("nodes", "  rootVolumeSize: {{ .size }}\n");
    let files =
        [(".iglint.yaml", "values: [values.yaml]\n"), ("values.yaml", "size: 100\n"), ("nodes.tmpl", &template)];
    let project = Project::committed(&files);
    project.write("values.yaml", "size: 200\n");
    assert_eq!(project.effects(&["values.yaml"]), ["roll nodes"]);
}

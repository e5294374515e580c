//! Charts: where their values are found, and where findings and effects land.

use crate::support::Project;

const POOLS: &str = "\
{{- range $name, $pool := .Values.pools }}
{{- if $pool.enabled }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ $name }}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      expireAfter: {{ required \"set expiry\" $.Values.expiry }}
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values:
            {{- toYaml $pool.capacity | nindent 12 }}
{{- end }}
{{- end }}
";
const VALUES: &str = "expiry: 720h\npools:\n  web:\n    enabled: true\n    capacity: [spot]\n";
const TEMPLATE: &str = "charts/nodes/templates/pools.yaml";
const DEFAULTS: &str = "charts/nodes/values.yaml";
const PROD: &str = "charts/nodes/values-prod.yaml";
const BAD: &str = "expiry: soon\n";

fn chart(more: &[(&str, &str)]) -> Project {
    let own = [
        ("charts/nodes/Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n"),
        ("charts/nodes/templates/pools.yaml", POOLS),
        (DEFAULTS, VALUES),
    ];
    Project::committed(&[&own, more].concat())
}

fn application(helm: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: nodes}}\nspec:\n  sources:\n  \
         - {{ref: values}}\n  - path: charts/nodes\n    helm:\n      {helm}\n"
    )
}

fn release(rest: &str) -> String {
    format!("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: nodes}}\nspec:\n{rest}")
}

/// Each as `file:line`.
fn errors(project: &Project, args: &[&str]) -> Vec<String> {
    let found = project.check(args).into_iter().filter(|finding| finding.starts_with("error"));
    found.map(|finding| finding.rsplit(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn an_edit_reaches_only_the_environments_that_inherit_it() {
    let project = chart(&[(PROD, "expiry: 100h\n"), ("charts/nodes/values-dev.yaml", "")]);
    project.edit(DEFAULTS, "720h", "360h");
    assert_eq!(project.effects_by_environment(&[]), ["roll charts/nodes/values-dev.yaml"]);
}

#[test]
fn an_edit_inside_a_list_is_shown_on_its_value() {
    let project = chart(&[]);
    project.edit(DEFAULTS, "[spot]", "[on-demand]");
    assert!(project.check(&[]).contains(&format!("advice karpenter/nodes-roll {DEFAULTS}:5")));
}

#[test]
fn a_fault_is_on_its_value_and_is_ignored_there() {
    let project = chart(&[(PROD, BAD), ("charts/nodes/ci/values.yaml", BAD), ("charts/nodes/values-sample.yaml", BAD)]);
    for args in [&[][..], &[PROD], &["charts/nodes"]] {
        assert_eq!(errors(&project, args), [format!("{PROD}:1")]);
    }
    project.edit(PROD, "soon", "soon # iglint: ignore[karpenter/value-malformed] kept");
    assert_eq!(errors(&project, &[]), [""; 0]);
}

#[test]
fn an_application_gives_values_in_files_strings_and_parameters() {
    let forms = [
        ("valueFiles: [$values/config/prod.yaml]", "config/prod.yaml:1"),
        ("valueFiles: [../../config/prod.yaml]", "config/prod.yaml:1"),
        ("valuesObject: {expiry: soon}", "apps/prod.yaml:9"),
        ("values: |\n        other: 1\n        expiry: soon", "apps/prod.yaml:11"),
        ("parameters: [{name: expiry, value: soon}]", "apps/prod.yaml:9"),
    ];
    for (helm, place) in forms {
        let project = chart(&[("apps/prod.yaml", &application(helm)), ("config/prod.yaml", BAD)]);
        assert_eq!(errors(&project, &[]), [place], "{helm}");
        assert_eq!(errors(&project, &[place.split(':').next().unwrap()]), [place], "{helm}");
    }
}

#[test]
fn a_patch_of_a_helm_release_is_an_environment() {
    let base = release("  chart: {spec: {chart: ./charts/nodes}}\n  values: {expiry: 100h}\n");
    let project = chart(&[("base/nodes.yaml", &base), ("prod/nodes.yaml", &release("  values: {expiry: 200h}\n"))]);
    project.edit("base/nodes.yaml", "100h", "150h");
    assert_eq!(project.effects_by_environment(&[]), ["roll base/nodes.yaml"]);
    project.commit();
    project.edit("prod/nodes.yaml", "200h", "250h");
    assert_eq!(project.effects_by_environment(&[]), ["roll prod/nodes.yaml"]);
}

#[test]
fn an_application_set_has_an_environment_for_each_file_that_fits() {
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: nodes}\nspec:\n  template:\n    \
               spec:\n      source:\n        path: charts/nodes\n        helm:\n          valueFiles: ['/env/{{.name}}.yaml']\n";
    let project = chart(&[("set.yaml", set), ("env/a.yaml", "expiry: 1h\n"), ("env/b.yaml", "expiry: 2h\n")]);
    project.edit("env/b.yaml", "2h", "3h");
    assert_eq!(project.effects_by_environment(&[]), ["roll env/b.yaml"]);
    assert!(project.unchecked(&[]).contains("set.yaml"));
}

#[test]
fn a_failure_is_an_error_only_where_all_values_are_given() {
    let project = chart(&[(PROD, "expiry: null\n")]);
    assert_eq!(errors(&project, &[]), [""; 0]);
    project.write("app.yaml", application("valueFiles: [values-prod.yaml]"));
    assert_eq!(errors(&project, &[]), ["charts/nodes/templates/pools.yaml:12"]);
}

#[test]
fn switching_a_pool_off_is_an_error_and_deleting_it_is_not() {
    let project = chart(&[(PROD, "expiry: 100h\n")]);
    project.write(PROD, "pools:\n  web:\n    enabled: false\n");
    assert!(project.check(&[])[0].starts_with("error karpenter/pool-removed"));
    project.edit(PROD, "false", "false # iglint: accept[web] retired");
    assert_eq!(errors(&project, &[]), [""; 0]);
    project.write(PROD, "expiry: 100h\n");
    project.write(DEFAULTS, "pools: {}\n");
    assert!(project.check(&[])[0].starts_with("advice karpenter/pool-removed"));
}

#[test]
fn a_renamed_environment_is_kept_and_a_deleted_one_destroys_nothing() {
    let project = chart(&[(PROD, "expiry: 100h\n"), ("charts/nodes/values-dev.yaml", "expiry: 1h\n")]);
    project.git(&["mv", PROD, "charts/nodes/values-live.yaml"]);
    assert_eq!(project.effects_by_environment(&[]), [""; 0]);
    project.commit();
    project.git(&["mv", "charts/nodes", "charts/pools"]);
    assert_eq!(project.effects_by_environment(&[]), [""; 0]);
    project.commit();
    project.remove("charts/pools/values-dev.yaml");
    assert_eq!(project.effects_by_environment(&[]), [""; 0]);
    assert!(project.check(&[]).iter().any(|finding| finding.contains("edit-not-checked charts/pools/values-dev.yaml")));
}

#[test]
fn flags_and_the_config_replace_discovery() {
    let project = chart(&[(PROD, BAD), ("good.yaml", "expiry: 100h\n"), ("bad.yaml", BAD)]);
    assert_eq!(errors(&project, &["--set", "expiry=100h"]), [""; 0]);
    assert_eq!(errors(&project, &["--values", "bad.yaml"]), ["bad.yaml:1"]);
    project.write(".iglint.yaml", "discover: false\n");
    assert_eq!(errors(&project, &[]), [""; 0]);
    project.write(".iglint.yaml", "environments:\n  live: {values: [good.yaml]}\n");
    project.commit();
    project.edit("good.yaml", "100h", "200h");
    assert_eq!(project.effects_by_environment(&[]), ["roll live"]);
}

#[test]
fn pools_that_the_defaults_keep_off_are_checked() {
    let project = chart(&[(DEFAULTS, "expiry: soon\npools:\n  enabled: false\n")]);
    let pool = POOLS.replace("range $name, $pool := .Values.pools", "with $pool := .Values.pools");
    project.write("charts/nodes/templates/pools.yaml", pool.replace("{{ $name }}", "web"));
    project.commit();
    assert_eq!(errors(&project, &[]), [format!("{DEFAULTS}:1")]);
}

#[test]
fn what_is_not_evaluated_is_named() {
    let remote = "  chart: {spec: {chart: pools, sourceRef: {kind: HelmRepository}}}\n  values:\n    nodePools:\n      \
                  web:\n        requirements:\n        - {key: a}\n";
    let files = [
        ("main.tf", "resource \"helm_release\" \"nodes\" {\n  chart = \"./charts/nodes\"\n}\n".to_owned()),
        ("helmfile.yaml", "releases:\n- name: nodes\n  chart: ./charts/nodes\n".to_owned()),
        ("flux.yaml", release("  chart: {spec: {chart: charts/nodes}}\n  valuesFrom: [{kind: Secret, name: a}]\n")),
        ("remote.yaml", release(remote)),
        ("app.yaml", application("valueFiles: [$values/absent.yaml]")),
    ];
    for (name, text) in files {
        assert!(chart(&[(name, &text)]).unchecked(&[]).contains(name), "{name}");
    }
}

#[test]
fn a_chart_without_pools_is_never_reported_on() {
    let project = chart(&[("charts/nodes/templates/pools.yaml", "kind: Service\nname: {{ fail \"no\" }}\n")]);
    project.edit(DEFAULTS, "720h", "[");
    assert_eq!(project.check(&[]), [""; 0]);
    assert_eq!(project.unchecked(&[]), "[]");
}

#[test]
fn the_values_that_helmfile_and_terraform_name_are_listed() {
    let helmfile = "releases:\n- chart: ./charts/nodes\n  values:\n  - env/{{ .Environment.Name }}.yaml.gotmpl\n";
    let terraform = "resource \"helm_release\" \"a\" {\n  chart = \"./charts/nodes\"\n  \
                     values = [templatefile(\"${path.module}/env/prod.tftpl\", {})]\n}\n";
    for (tool, values) in
        [(("helmfile.yaml", helmfile), "env/prod.yaml.gotmpl"), (("main.tf", terraform), "env/prod.tftpl")]
    {
        assert!(chart(&[tool, (values, "expiry: 1h\n")]).unchecked(&[]).contains(values), "{values}");
    }
}

#[test]
fn files_that_a_template_reads_are_compared_and_are_no_environments() {
    let pools = POOLS.replace(
        "required \"set expiry\" $.Values.expiry",
        "$.Files.Get \"files/age.sh\" | trim | splitList \"=\" | last",
    );
    let script = "charts/nodes/files/age.sh";
    let project = chart(&[
        ("charts/nodes/templates/pools.yaml", &pools),
        ("charts/nodes/files/data.yaml", "families: [m6i]\n"),
        (script, "#!/bin/sh\nAGE=720h\n"),
    ]);
    project.edit(script, "720h", "240h");
    assert_eq!(project.effects_by_environment(&[]), [format!("roll {DEFAULTS}")]);
}

#[test]
fn switches_that_exclude_each_other_are_not_both_turned_on() {
    let values =
        "expiry: 1h\npools:\n  a: {enabled: false, capacity: [spot]}\n  b: {enabled: false, capacity: [spot]}\n";
    let pools = POOLS.replace("{{ $name }}", "web") + "{{/* .a .b */}}\n";
    let project = chart(&[(DEFAULTS, values), ("charts/nodes/templates/pools.yaml", &pools)]);
    assert!(!project.check(&[]).concat().contains("duplicate"));
}

#[test]
fn an_application_of_a_registry_does_not_deploy_the_local_chart() {
    let local = application("valuesObject: {expiry: soon}");
    assert_eq!(errors(&chart(&[("app.yaml", &local)]), &[]).len(), 1);
    for key in ["chart: other", "repoURL: oci://example.com/other"] {
        let remote = local.replace("    helm:", &format!("    {key}\n    helm:"));
        assert_eq!(errors(&chart(&[("app.yaml", &remote)]), &[]), [""; 0], "{key}");
    }
}

#[test]
fn whole_pools_in_the_values_of_another_chart_are_listed() {
    let values = "  chart: {spec: {chart: charts/raw}}\n  values:\n    objects:\n    - apiVersion: karpenter.sh/v1\n      kind: NodePool\n";
    assert!(Project::committed(&[("flux.yaml", &release(values))]).unchecked(&[]).contains("whole pools"));
}

#[test]
fn a_stand_in_is_an_error_only_where_nothing_can_replace_it() {
    let (values, own) = (VALUES.replace("720h", "CHANGE_ME"), "  chart: {spec: {chart: charts/nodes}}\n");
    for (more, count) in [("", 1), ("  valuesFrom: [{kind: Secret, name: a}]\n", 0)] {
        let project = chart(&[(DEFAULTS, &values), ("flux.yaml", &release(&format!("{own}{more}")))]);
        assert_eq!(errors(&project, &[]).len(), count, "{more}");
    }
}

#[test]
fn a_subchart_takes_its_own_values_and_the_globals_from_its_parent() {
    let manifest =
        "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n- {name: nodes, repository: 'file://../nodes'}\n";
    let parent = "charts/all/values.yaml";
    for (key, values) in [("expiry", "nodes:\n  expiry: soon\n"), ("global.expiry", "global:\n  expiry: soon\n")] {
        let pools = POOLS.replace("Values.expiry", &format!("Values.{key}"));
        let project = chart(&[
            ("charts/all/Chart.yaml", manifest),
            (parent, values),
            ("charts/nodes/templates/pools.yaml", &pools),
        ]);
        assert_eq!(errors(&project, &[]), [format!("{parent}:2")], "{key}");
    }
}

#[test]
fn a_syntax_error_in_values_is_one_error_unless_the_file_is_a_template() {
    let project = chart(&[(PROD, "expiry: 100h\n")]);
    project.write(PROD, "expiry: [100h");
    assert_eq!(errors(&project, &[]), [format!("{PROD}:1")]);
    assert!(project.check(&[]).iter().all(|finding| !finding.contains("effect-unknown")));
    project.write(PROD, "expiry: {{ .Values.hours }}h\n");
    assert_eq!(errors(&project, &[]), [""; 0]);
}

/// The chart is named with the cause, and nothing is said of its pools.
#[track_caller]
fn assert_refused(project: &Project, cause: &str) {
    project.write(PROD, BAD);
    let json = project.json("check", &["--no-base"]);
    let is_named = |item: &serde_json::Value| item["reason"].as_str().unwrap().contains(cause);
    assert!(json["unchecked"].as_array().unwrap().iter().any(is_named), "{cause}: {}", json["unchecked"]);
    assert!(!json["findings"].to_string().contains("value-malformed"), "{cause}");
}

fn depending_on(link: &str, copies: usize) -> String {
    let entry = |at| format!("- {{name: part, alias: a{at}, repository: 'file://{link}'}}\n");
    format!("name: part\ndependencies:\n{}", String::from_iter((0..copies).map(entry)))
}

#[test]
fn subcharts_that_multiply_or_never_end_are_refused() {
    for (levels, copies, cause) in [(12, 2, "500 subcharts"), (20, 1, "16 levels")] {
        let project = chart(&[("charts/nodes/Chart.yaml", &depending_on("../0", 1))]);
        for level in 0..levels {
            project.write(&format!("charts/{level}/Chart.yaml"), depending_on(&format!("../{}", level + 1), copies));
        }
        assert_refused(&project, cause);
    }
    assert_refused(&chart(&[("charts/nodes/Chart.yaml", &depending_on(".", 1))]), "Chart.yaml:1: it depends on itself");
}

#[test]
fn a_chart_that_is_too_large_is_refused() {
    let aliased = || {
        let reader = ("charts/part/templates/_files.tpl", "{{ .Files }}");
        chart(&[("charts/nodes/Chart.yaml", &depending_on("../part", 100)), ("charts/part/Chart.yaml", ""), reader])
    };
    let project = aliased();
    (0..110).for_each(|at| project.write(&format!("charts/part/{at}"), ""));
    assert_refused(&project, "10000 files");
    let project = aliased();
    project.write("charts/part/large", "#".repeat(1 << 20));
    assert_refused(&project, "64 MiB");
    let project = aliased();
    project.write(DEFAULTS, format!("{VALUES}global: {{text: {}}}", "x".repeat(700_000)));
    assert_refused(&project, "1000000 values");
    assert_refused(&chart(&[(&format!("charts/nodes/templates/{}a.yaml", "a/".repeat(17)), "")]), "directories nest");
}

#[test]
fn a_limit_of_rendering_and_a_broken_chart_yaml_are_named() {
    let pools = format!("{{{{ repeat 9000000 \"x\" }}}}{POOLS}");
    assert_refused(&chart(&[("charts/nodes/templates/pools.yaml", &pools)]), "pools.yaml:1: a value grows past");
    assert_refused(&chart(&[("charts/nodes/Chart.yaml", "name: [nodes\n")]), "not valid YAML");
}

#[test]
fn nothing_outside_the_repository_is_read() {
    let project = chart(&[("charts/nodes/Chart.yaml", &depending_on("../../../part", 1))]);
    project.write("../part/Chart.yaml", "name: part\n");
    project.write("../part/templates/pool.yaml", POOLS);
    project.write("../part/values.yaml", VALUES.replace("720h", "soon"));
    project.write("apps/prod.yaml", application("valueFiles: [../../../part/values.yaml]"));
    assert_eq!(errors(&project, &[]), [""; 0]);
    assert!(project.unchecked(&[]).contains("`part` is packed or is not in this repository"));
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_repository_is_named_and_not_followed() {
    let reader =
        POOLS.replace("required \"set expiry\" $.Values.expiry", "$.Files.Get \"expiry\" | default $.Values.expiry");
    for (link, content) in
        [(DEFAULTS, VALUES.replace("720h", "soon")), (PROD, BAD.into()), ("charts/nodes/expiry", "soon".into())]
    {
        let project = chart(&[("charts/nodes/templates/pools.yaml", &reader), (link, "")]);
        project.write("../outside", &content);
        project.remove(link);
        project.link(link, "../../../outside");
        assert_eq!(errors(&project, &[]), [""; 0], "{link}");
        assert!(project.unchecked(&[]).contains("a link out of the repository"), "{link}");

        project.write("inside", &content);
        project.remove(link);
        project.link(link, "../../inside");
        assert_eq!(errors(&project, &[]).len(), 1, "{link}");
    }
}

#[test]
fn a_file_of_values_with_a_variable_that_fits_no_file_is_named() {
    let project = chart(&[("apps/prod.yaml", &application("valueFiles: ['../../config/${ENV}.yaml']"))]);
    assert!(project.unchecked(&[]).contains("${ENV}.yaml` is not in this repository"));
}

#[test]
fn a_version_that_a_build_fills_in_does_not_stop_the_rendering() {
    let project = chart(&[("charts/nodes/Chart.yaml", "apiVersion: v2\nname: nodes\nversion: @VERSION@\n")]);
    project.edit(DEFAULTS, "720h", "48h");
    assert_eq!(project.effects(&[]), ["roll web"]);
}

#[test]
fn a_chart_of_auto_mode_classes_alone_is_rendered() {
    let class = "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: '{{ .Values.name }}'}\nspec:\n  \
                 role: {{ .Values.role }}\n  subnetSelectorTerms: [{tags: {tier: private}}]\n";
    let pool = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      \
                requirements: []\n      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: main}\n";
    for (file, old) in [(TEMPLATE, "private"), (DEFAULTS, "nodes")] {
        let project = chart(&[(TEMPLATE, class), (DEFAULTS, "name: main\nrole: nodes\n"), ("pools/web.yaml", pool)]);
        project.edit(file, old, "other");
        assert_eq!(project.effects(&[]), ["unknown web"], "{file}");
    }
}

/// One pool, named `web`, in a block that `opener` begins.
fn guarded(opener: &str) -> String {
    format!(
        "{{{{- {opener} }}}}\n---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: web\nspec:\n  template:\n    \
         spec:\n      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}\n      \
         expireAfter: {{{{ $.Values.expiry }}}}\n      terminationGracePeriod: 1h\n      requirements: []\n      \
         taints: [{{key: 'team-{{{{ $.Values.team }}}}', effect: NoSchedule}}]\n{{{{- end }}}}\n"
    )
}

#[test]
fn a_difference_in_holes_alone_is_no_sure_roll() {
    let edits = [
        ("eq .Values.cloud \"aws\"", "eq \"aws\" .Values.cloud", "unknown web"),
        ("{{ $.Values.expiry }}", "\"{{ $.Values.expiry }}\"", "unknown web"),
        ("team-", "group-", "roll web"),
    ];
    for (old, new, effect) in edits {
        let project = chart(&[(TEMPLATE, &guarded("if eq .Values.cloud \"aws\""))]);
        project.edit(TEMPLATE, old, new);
        assert_eq!(project.effects(&[]), [effect], "{new}");
    }
}

#[test]
fn hyphens_and_underscores_count_alike_in_the_name_of_a_chart() {
    for (name, directory) in [("node-pools", "node_pools"), ("node_pools", "node-pools")] {
        let (project, values) = (chart(&[]), format!("config/{directory}/aws.yaml"));
        project.git(&["mv", "charts/nodes", &format!("charts/{name}")]);
        project.write(&values, BAD);
        assert_eq!(errors(&project, &["--no-base"]), [format!("{values}:1")]);
    }
}

#[test]
fn a_pool_that_is_named_after_the_release_may_exist_already() {
    let pool = guarded("if .Values.create").replace("name: web", "name: {{ .Release.Name }}");
    for (old, new, reason) in [("false", "true", "may be an existing pool"), ("true", "false", "may still be defined")]
    {
        let project = chart(&[(TEMPLATE, &pool), (PROD, &format!("create: {old}\n"))]);
        project.edit(PROD, old, new);
        assert_eq!(project.effects(&[]), ["unknown ${Release.Name}"]);
        assert!(project.json("diff", &[])["groups"].to_string().contains(reason), "{reason}");
    }
}

#[test]
fn values_that_give_pools_to_a_remote_dependency_are_listed() {
    let manifest = "name: nodes\ndependencies:\n- {name: raw, alias: extra, repository: 'https://example.com'}\n";
    let pool = "extra:\n  data:\n  - apiVersion: karpenter.sh/v1\n    kind: NodePool\n    spec: {weight: 1}\n";
    for (template, file) in [("", DEFAULTS), ("", PROD), (POOLS, DEFAULTS), (POOLS, PROD)] {
        let values = format!("{VALUES}{pool}");
        let project = chart(&[("charts/nodes/Chart.yaml", manifest), (TEMPLATE, template), (file, &values)]);
        assert!(project.unchecked(&[]).contains(file), "{file}");
        project.edit(file, "weight: 1", "weight: 2");
        assert!(project.check(&[]).concat().contains(&format!("edit-not-checked {file}")), "{file}");
    }
    let own = format!("{VALUES}extra: {{}}\n{}", pool.replace("extra", "own"));
    assert!(!chart(&[("charts/nodes/Chart.yaml", manifest), (DEFAULTS, &own)]).unchecked(&[]).contains(DEFAULTS));
}

#[test]
fn a_pool_behind_a_key_that_no_file_sets_is_listed() {
    let openers =
        ["if .Values.create", "with .Values.gpu", "range .Values.zones", "if or .Values.create .Values.spare"];
    for opener in openers {
        let project = chart(&[(TEMPLATE, &guarded(opener)), (PROD, "expiry: 100h\nspare: false\n")]);
        assert!(project.unchecked(&[]).contains(TEMPLATE), "{opener}");
        project.edit(PROD, "spare: false", "spare: false\nreplicas: 2");
        assert_eq!(project.check(&[]), [""; 0], "{opener}");
        let is_named = || project.check(&[]).concat().contains(&format!("edit-not-checked {TEMPLATE}"));
        project.edit(TEMPLATE, "1h", "2h");
        assert!(is_named(), "{opener}");
        project.remove(TEMPLATE);
        assert!(is_named() && project.effects(&[]).is_empty(), "{opener}");
    }
}

#[test]
fn an_edit_to_such_a_pool_beside_rendered_ones_is_unchecked() {
    let pools = format!("{POOLS}{}", guarded("if .Values.create").replace("web", "gpu").replace("expiry", "age"));
    let edits = [
        (TEMPLATE, "1h", "2h", true),
        (PROD, "5h", "6h", true),
        (TEMPLATE, "kind: NodePool\nmetadata:\n  name: gpu", "kind: NodePool\n# Rare.\nmetadata:\n  name: gpu", false),
        (TEMPLATE, "name: gpu\n", "name: gpu\n  labels: {chart: v2}\n", false),
        (PROD, "100h", "200h", false),
        (PROD, "age", "create: true\nage", false),
    ];
    for (file, old, new, is_listed) in edits {
        let project = chart(&[(TEMPLATE, &pools), (PROD, "expiry: 100h\nage: 5h\n")]);
        project.edit(file, old, new);
        assert_eq!(project.unchecked(&[]).contains("a value that no file sets"), is_listed, "{new}");
    }
}

#[test]
fn a_pool_that_the_values_switch_off_is_left_alone() {
    let nested = format!("{{{{ if .Values.unset }}}}\n{}{{{{ end }}}}\n", guarded("if .Values.create"));
    for pool in [guarded("if .Values.create"), guarded("if and .Values.unset .Values.create"), nested] {
        let project = chart(&[(TEMPLATE, &pool), (PROD, "create: false\n")]);
        project.edit(TEMPLATE, "1h", "soon");
        assert_eq!(project.check(&[]), [""; 0], "{pool}");
    }
    let complete = application("valuesObject: {expiry: 1h}");
    let project = chart(&[(TEMPLATE, &guarded("if .Values.create")), ("app.yaml", &complete)]);
    project.edit(TEMPLATE, "1h", "soon");
    assert_eq!(project.check(&[]), [""; 0]);
}

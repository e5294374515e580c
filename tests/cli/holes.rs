//! Templates that are checked without their values.

use crate::support::{BASE, Project};

const HEAD: &str = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata:\n  name: {{ .name }}\n  labels:\n    \
                    kops.k8s.io/cluster: {{ .cluster }}\nspec:\n  role: Node\n";

/// The errors and warnings, and the files left unchecked.
fn faults(files: &[(&str, &str)]) -> Vec<String> {
    let output = Project::with(files).json("check", &["--kops-version", "1.34.1"]);
    let findings = output["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "advice");
    let findings =
        findings.map(|finding| format!("{} {}", finding["rule"].as_str().unwrap(), finding["start"]["line"]));
    findings.chain(output["unchecked"].as_array().unwrap().iter().map(|_| "unchecked".to_owned())).collect()
}

/// `spec` starts on line 9.
fn group_faults(spec: &str) -> Vec<String> {
    faults(&[("t.yaml", &format!("{HEAD}{spec}"))])
}

#[test]
fn literal_text_is_checked() {
    for (spec, expected) in [
        ("  maxprice: {{ .p | quote }}\n", "kops/unknown-field 9"),
        ("  minSize: \"${n}\"\n", "kops/wrong-type 9"),
        ("  minSize: {{ .n | quote }}\n", "kops/wrong-type 9"),
        ("  maxPrice: \"{{ .p | quote }}\"\n", "kops/syntax 9"),
        ("  maxPrice: '{{ quote .p }}'\n", "kops/max-price-invalid 9"),
        ("{{- if .a }}\n  maxPrice: \"{{ .p | quote }}\"\n{{- end }}\n", "kops/syntax 10"),
        ("{% if a %}\n  minSize: 1\n{% else %}\n  minsize: 2\n{% endif %}\n", "kops/unknown-field 12"),
        ("%{ if a ~}\n%{ if b ~}\n  maxPrice: \"$1\"\n%{ endif ~}\n%{ endif ~}\n", "kops/max-price-invalid 11"),
        ("  minSize: {{ if .a }}1{{ else }}two{{ end }}\n", "kops/wrong-type 9"),
        ("  volumes:\n  {{- range .v }}\n  - device: {{ . }}\n    size: big\n  {{- end }}\n", "kops/wrong-type 12"),
    ] {
        assert_eq!(group_faults(spec), [expected], "{spec}");
    }
}

#[test]
fn what_a_hole_or_a_branch_could_explain_is_no_finding() {
    for spec in [
        "{{ if .a }}\n  minSize: 9\n{{ end }}\n{{ if not .a }}\n  maxSize: 1\n{{ end }}\n",
        "  minSize: {{ sizes.min | quote }}\n",
        "{% raw %}\n  fileAssets:\n  - name: a\n    path: /a\n    content: |\n      {{ if .x }}\n{% endraw %}\n",
        "  minSize: 1\n{{ if .a }}\n  minSize: 2\n{{ end }}\n",
        "  nodeLabels: {{- toYaml .labels | nindent 4 }}\n    a: b\n",
        "  nodeLabels:\n{{ include \"labels\" . | indent 4 }}\n  minSize: 1\n",
        "  subnets: [{{ range $i, $s := .s }}{{ if $i }}, {{ end }}{{ $s }}{{ end }}]\n",
        "  machineType: m6i\n    {{- .size }}\n",
        "{{/* a }} comment */}}\n{{ define \"x\" }}\nnot: [yaml\n{{ end }}\n  minSize: {{ max\n 1 .n }}\n",
        "  {{ if .a }}minSize: 1{{ end }}\n  maxSize: 3{{ if .b }}\n  maxPrice: \"1\"{{ end }}\n",
        "  minSize: \"${n}\"\n  maxPrice: \\\"${price}\\\"\n",
        "{{ if .a }}\n  nodeLabels:\n{{ else }}\n  cloudLabels:\n{{ end }}\n    a: b\n",
        "  fileAssets:\n  - name: a\n    path: /a\n    content: |\n      a: ${B:-c}\n{{ .more }}\n      d\n",
    ] {
        assert_eq!(group_faults(spec), [""; 0], "{spec}");
    }
}

#[test]
fn documents_in_blocks_are_checked_once_and_never_clash() {
    let group = HEAD.replace("{{ .name }}", "nodes");
    let text =
        format!("{{{{ if .a }}}}\n{group}{{{{ else }}}}\n---\n{group}  minsize: 1\n{{{{ end }}}}\n---\n${{more}}\n");
    assert_eq!(faults(&[("t.yaml", &text)]), ["kops/unknown-field 20"]);
}

#[test]
fn an_unreadable_document_is_unchecked_and_hides_no_other() {
    let text = format!("{HEAD}  minsize: 1\n---\n{HEAD}  subnets: [a{{{{ .rest }}}}\n");
    assert_eq!(faults(&[("t.yaml", &text)]), ["kops/unknown-field 9", "unchecked"]);
    assert_eq!(group_faults("{{ if .a }}\n"), ["kops/template-error 9", "unchecked"]);
    assert_eq!(group_faults(&"{{ if .a }}".repeat(100_000)), ["unchecked"]);
}

#[test]
fn a_finding_that_needs_a_guessed_release_is_only_advice() {
    let text =
        BASE.replace("1.34.3", "${version}").replace("  iam:\n    legacy: false", "  docker:\n    logLevel: warn");
    let found = Project::with(&[("t.yaml", &text)]).check(&[]);
    assert!(found.contains(&"advice kops/field-not-supported t.yaml:26".to_owned()), "{found:?}");
}

#[test]
fn a_template_beside_its_output_is_another_cluster() {
    let template = BASE.replace("demo.example.com", "${name}").replace("private-", "inner-");
    assert_eq!(faults(&[("plain.yaml", BASE), ("t.yaml", &template)]), faults(&[("plain.yaml", BASE)]));
}

#[test]
fn an_edit_has_the_effect_of_its_literal_text() {
    let template = BASE
        .replace("demo.example.com", "{{ .cluster }}")
        .replace("name: nodes", "name: nodes-{{ .zone }}")
        .replace("  maxSize: 6\n", "  maxSize: {{ .max }}\n{{ if .a }}\n  rootVolumeSize: 50\n{{ end }}\n");
    for (old, new, expected) in [
        ("{{ .max }}", "{{.max}} # the same", &[][..]),
        ("minSize: 2", "minSize: 3", &["in-place nodes-{{ .zone }}"]),
        ("{{ .max }}", "{{ .most }}", &["unknown nodes-{{ .zone }}"]),
        ("rootVolumeSize: 50", "rootVolumeSize: 60", &["roll nodes-{{ .zone }}"]),
        ("rootVolumeSize: 50", "rootVolumeSize: 50 # GiB", &[]),
        ("{{ if .a }}", "{{ if .b }}", &["unknown nodes-{{ .zone }}"]),
        ("{{ .zone }}", "{{ .az }}", &["unknown nodes-{{ .az }}", "unknown nodes-{{ .zone }}"]),
        ("    onDemandBase: 0\n    onDemandAboveBase: 0\n", "    ${shares}\n", &["unknown spot"]),
        ("name: spot", "name: cheap", &["create cheap", "destroy spot"]),
    ] {
        let project = Project::committed(&[("t.yaml", &template)]);
        project.edit("t.yaml", old, new);
        let mut effects = project.effects(&["--base", "HEAD"]);
        effects.sort();
        assert_eq!(effects, expected, "{new}");
    }
}

#[test]
fn an_edit_in_a_branch_is_judged_as_if_the_branch_were_taken() {
    let blocks = "{% if a %}\n  machineType: m6i.large\n{% else %}\n  machineType: c6i.large\n{% endif %}\n  \
                  nodeLabels:\n{% for k in keys %}\n    {{ k }}: x\n{% if b %}\n    team: web\n{% endif %}\n{% endfor %}\n";
    let template = format!("{}{blocks}", HEAD.replace("{{ .name }}", "nodes"));
    for (old, new, expected) in [
        ("c6i.large", "c6i.xlarge", "roll nodes"),
        ("team: web", "team: api", "roll nodes"),
        ("{{ k }}: x", "{{ k }}: z", "unknown nodes"),
        ("6i.large", "7i.large", "unknown nodes"),
    ] {
        let project = Project::committed(&[("t.yaml", &template)]);
        project.write("t.yaml", template.replace(old, new));
        assert_eq!(project.effects(&[]), [expected], "{new}");
        let is_assumed = project.run(&["diff"]).stdout.contains("the edited part of the template is rendered");
        assert_eq!(is_assumed, old != "6i.large", "{new}");
    }
}

/// A hole, then `if`, `else`, its end, a loop and its end.
const LANGUAGES: [[&str; 6]; 7] = [
    ["{{ .x }}", "{{- if .a }}", "{{- else }}", "{{- end }}", "{{ range .all }}", "{{ end }}"],
    ["{{ getenv \"X\" }}", "{{ with .a }}", "{{ else }}", "{{ end }}", "{{- range $a := .all }}", "{{- end }}"],
    ["{{ x | default('a') }}", "{% if a %}", "{% else %}", "{% endif %}", "{% for a in all %}", "{% endfor %}"],
    ["${x}", "%{ if a ~}", "%{ else ~}", "%{ endif ~}", "%{ for a in all ~}", "%{ endfor ~}"],
    ["$NAME", "", "", "", "", ""],
    ["$min_size", "", "", "", "", ""],
    ["<<NAME>>", "", "", "", "", ""],
];

/// `BASE` with parts made holes or conditional, so that some values still give `BASE`.
fn with_holes(
    [hole, open, otherwise, close, repeat, again]: [&str; 6],
    random: &mut impl FnMut(usize) -> usize,
) -> String {
    let lines: Vec<&str> = BASE.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let rank = |line: &str| 2 * indent(line) + usize::from(line.trim_start().starts_with("- "));
    let (mut text, mut at) = (String::new(), 0);
    while let Some(&line) = lines.get(at) {
        let below = lines[at + 1..].iter().take_while(|next| rank(next) > rank(line)).count();
        let block = lines[at..=at + below].join("\n");
        let is_fixed = line == "---" || line.starts_with("apiVersion") || line.starts_with("kind");
        let (written, used) = match if is_fixed { usize::MAX } else { random(40) } {
            0..=2 if line.contains(": ") => (format!("{}: {hole}", line.split(": ").next().unwrap()), 0),
            3 => (format!("{}{hole}", " ".repeat(indent(line))), below),
            4 => (hole.to_owned(), below),
            5 if !open.is_empty() => (format!("{open}\n{block}\n{close}"), below),
            6 if !open.is_empty() => (format!("{open}\n{block}\n{otherwise}\n{block}\n{close}"), below),
            7 if !open.is_empty() => (format!("{repeat}\n{block}\n{again}"), below),
            _ => (line.to_owned(), 0),
        };
        text += &format!("{written}\n");
        at += used + 1;
    }
    text
}

#[test]
fn random_holes_in_a_clean_cluster_give_no_finding() {
    let mut state = 7_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % below
    };
    assert_eq!(faults(&[("t.yaml", BASE)]), [""; 0]);
    for language in LANGUAGES.into_iter().cycle().take(84) {
        let text = with_holes(language, &mut random);
        assert_eq!(faults(&[("t.yaml", &text)]), [""; 0], "{text}");
    }
}

#[test]
fn markers_that_a_script_replaces_are_holes() {
    for marker in ["__MAX__", "@MAX_SIZE@", "%MAX%", "$(MAX)", "((max-size))", "<max size>", "<%= sizes[:max] %>"] {
        let head = HEAD.replace("{{ .name }}", "a").replace("{{ .cluster }}", "demo.example.com");
        let text = format!("{head}  maxSize: {marker}\n  minsize: 1\n");
        assert_eq!(faults(&[("t.yaml", &text)]), ["kops/unknown-field 10"], "{marker}");
    }
}

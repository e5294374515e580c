//! Input past the limits of `docs/limits.md` is refused by name, and input that is merely large is checked.

use crate::support::{Project, Run};

pub const KOPS: &str = "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: web, labels: {kops.k8s.io/cluster: demo.example.com}}\nspec:\n  role: Node\n";
pub const EKSCTL: &str =
    "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: demo\n  region: us-east-1\n";
pub const KARPENTER: &str = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n  weight: 1\n";
/// Its default instance type does not suit its image.
pub const TERRAFORM: &str = include_str!("../../examples/terraform-arm-instances-x86-image/main.tf");

pub fn concise(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["check", "--format", "concise"], args].concat())
}

/// The first of `files` is unchecked for `reason`, it has no error, and a file beside it is still checked.
#[track_caller]
fn assert_unchecked(files: &[(&str, &str)], args: &[&str], reason: &str) {
    let project = Project::with(files);
    project.write("other/main.tf", TERRAFORM);
    let output = concise(&project, args).stdout;
    let start = format!("unchecked: {}: ", files[0].0);
    assert!(output.lines().any(|line| line.starts_with(&start) && line.contains(reason)), "{output}");
    assert!(!output.lines().any(|line| line.starts_with(files[0].0) && line.contains(" error[")), "{output}");
    assert!(output.contains("other/main.tf:3:13: error[terraform/architecture-mismatch]"), "{output}");
}

/// A list that holds `leaf` over 8 to the power of `levels` times.
fn aliases(leaf: &str, levels: usize) -> String {
    let level = |n: usize| format!("&l{} [{}], ", n + 1, format!("*l{n}, ").repeat(8));
    format!("[&l0 {leaf}, {}]", (0..levels).map(level).collect::<String>())
}

#[test]
fn every_yaml_dialect_refuses_size_depth_and_aliases() {
    let excesses = [
        (format!("1 #{}", " ".repeat(16 << 20)), "limit of 16 MiB"),
        ("[".repeat(300), "limit of 200 levels"),
        (aliases("x", 12), "aliases expand"),
        (aliases(&"x".repeat(10_000), 4), "aliases expand"),
    ];
    for manifest in [KOPS, EKSCTL, KARPENTER] {
        for (value, reason) in &excesses {
            assert_unchecked(&[("a.yaml", &format!("{manifest}  x: {value}\n"))], &[], reason);
        }
    }
}

#[test]
fn the_documents_of_a_file_share_the_limit_on_aliases() {
    let document = |n: usize| format!("{}  x: {}\n", KOPS.replace("web", &format!("web{n}")), aliases("x", 5));
    assert!(!concise(&Project::with(&[("a.yaml", &document(0))]), &[]).stdout.contains("unchecked"));
    assert_unchecked(&[("a.yaml", &(0..10).map(document).collect::<Vec<_>>().join("---\n"))], &[], "aliases expand");
}

#[test]
fn values_configs_and_policies_have_the_same_limits() {
    let (bomb, template) = (format!("a: {}\n", aliases("x", 12)), format!("{KOPS}  image: {{{{ .a }}}}\n"));
    let project = Project::with(&[("a.yaml", &template), ("bomb.yaml", &bomb)]);
    let output = concise(&project, &["--values", "bomb.yaml"]).stdout;
    assert!(output.contains("warning[kops/template-error]") && output.contains("unchecked: a.yaml"), "{output}");
    project.write_oversized("large.yaml");
    for flag in ["--config", "--policy"] {
        concise(&project, &[flag, "bomb.yaml"]).assert_refused("cannot be read: aliases expand");
    }
    for flag in ["--config", "--policy", "--values", "--snippets", "--var-file"] {
        concise(&project, &[flag, "large.yaml"]).assert_refused("`large.yaml` cannot be read: it is larger");
    }
    project.write(".iglint.yaml", "values: large.yaml\n");
    concise(&project, &[]).assert_refused("`large.yaml` cannot be read: it is larger");
}

#[test]
fn the_loops_of_a_policy_are_bounded() {
    let (list, end) = (format!("'{}'.split('')", "x".repeat(500)), ")".repeat(4));
    let assert = format!("{list}.all(a, {list}.all(b, {list}.all(c, {list}.exists(d, true{end}");
    let policy = format!("id: acme/slow\nmessage: slow\nkinds: [kops/InstanceGroup]\nassert: \"{assert}\"\n");
    let project = Project::with(&[("a.yaml", KOPS), ("slow.yaml", &policy)]);
    let output = project.run(&["check", "--policy", "slow.yaml"]).stdout;
    assert!(output.contains("limit of 1000000 turns"), "{output}");
}

#[test]
fn terraform_refuses_what_expands_too_far() {
    let doubling: String = (0..40).map(|n| format!("s{} = \"${{local.s{n}}}${{local.s{n}}}\"\n", n + 1)).collect();
    for (count, reason) in [
        ("1000000000".to_owned(), "limit on instances"),
        ("length(local.s40)".to_owned(), "the size of a value"),
        ("[for n in range(1000) : startswith(local.s20, \"x\")]".to_owned(), "evaluation steps"),
        (format!("var.a{}", "[*]".repeat(5000)), "the size of a value"),
        ("(".repeat(100) + "1" + &")".repeat(100), "64 nested levels"),
        ("1 + ".repeat(200) + "1", "128 chained"),
    ] {
        let group = TERRAFORM.replace("  cluster_name ", &format!("  count = {count}\n  cluster_name "));
        assert_unchecked(&[("main.tf", &format!("{group}locals {{\ns0 = \"xx\"\n{doubling}}}\n"))], &[], reason);
    }
}

#[test]
fn modules_are_bounded_in_depth_and_in_number() {
    for (levels, count, reason) in [(40, 1, "modules inside each other"), (6, 300, "limit on instances")] {
        let call = |n: usize| format!("module \"a\" {{\n  source = \"../m{}\"\n  count = {count}\n}}\n", n + 1);
        let mut files: Vec<_> = (0..levels).map(|n| (format!("m{n}/main.tf"), call(n))).collect();
        files.push((format!("m{levels}/main.tf"), "# node_groups\n".into()));
        let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        assert_unchecked(&files, &[], reason);
    }
}

#[test]
fn each_finding_on_a_long_line_has_its_column_and_field() {
    let line: String = (0..200).map(|n| format!("key{n}: {}, ", "é".repeat(400))).collect();
    let line = format!("  kubelet: {{{line}");
    let project = Project::with(&[("a.yaml", &format!("# é\n{KOPS}{line}last: 1}}\n"))]);
    let last = project.findings(&["--select", "kops/unknown-field"]).pop().unwrap();
    assert_eq!(last["start"]["column"], line.chars().count() + 1);
    assert_eq!(last["field"], "spec.kubelet.last");
    for format in ["pretty", "concise", "sarif", "github", "markdown"] {
        let run = project.run(&["check", "--format", format]);
        assert!(run.code == Some(1) && run.stdout.contains("key0") && run.stdout.len() < 2 << 20, "{format}");
    }
}

#[test]
fn thousands_of_comments_and_marks_are_read() {
    let ignores = "  # iglint: ignore[kops/unknown-field]\n".repeat(10_000);
    let text = format!("{KOPS}# {}\n{ignores}  one: 1\n  two: 2\n", "${a} ".repeat(50_000));
    let found = Project::with(&[("a.yaml", &text)]).check(&["--select", "kops/unknown-field,iglint/"]);
    assert_eq!(found, ["warning kops/unknown-field a.yaml:10008"]);
}

#[test]
fn a_finding_with_thousands_of_places_shows_the_first() {
    let types = format!("[\n{}]", "\"m7g.large\",\n".repeat(3000));
    let project = Project::with(&[("main.tf", &TERRAFORM.replace("[var.instance_type]", &types))]);
    assert_eq!(project.run(&["check"]).stdout.matches("also arm64").count(), 48);
}

//! `--fix` and `--diff`.

use std::fs;

use crate::support::Project;

/// A group whose `spec` ends with `extra`.
fn group(name: &str, extra: &str) -> String {
    format!(
        "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata:\n  name: {name}\n  labels:\n    \
         kops.k8s.io/cluster: demo.example.com\nspec:\n  role: Node  # workers\n  subnets: [a]\n{extra}"
    )
}

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path().join(name)).unwrap()
}

/// For each fixable rule: the rule, a faulty file, and the file once fixed.
fn fixable() -> Vec<(&'static str, String, String)> {
    let field = |rule, bad, good| (rule, group("a", bad), group("a", good));
    let (a, b) = (group("a", ""), group("b", ""));
    let octal = "  rootVolumeSize: 0100  # iglint: ignore[kops/accidental-octal] meant\n";
    vec![
        field(
            "kops/wrong-type",
            "  cloudLabels: {é: 1.20, b: no}  # c\n",
            "  cloudLabels: {é: \"1.20\", b: \"no\"}  # c\n",
        ),
        field("kops/wrong-type", "  rootVolumeSize: '200'\n", "  rootVolumeSize: 200\n"),
        field("kops/wrong-type", "  instanceProtection: \"true\"\n", "  instanceProtection: true\n"),
        field("kops/max-price-invalid", "  maxPrice: 0.10\n", "  maxPrice: \"0.10\"\n"),
        field("kops/max-price-invalid", "  maxPrice: '\"0.10\"'\n", "  maxPrice: \"0.10\"\n"),
        field("kops/syntax", "  maxPrice: \"\"0.10\"\" # c\n", "  maxPrice: \"0.10\" # c\n"),
        field("iglint/unused-ignore", "  # iglint: ignore[kops/syntax] old\n  zones: []\n", "  zones: []\n"),
        field("iglint/unused-ignore", "  zones: []  # iglint: ignore[kops/syntax] old\n", "  zones: []\n"),
        ("iglint/unused-ignore", group("a", &octal.replace('[', "[kops/syntax, ")), group("a", octal)),
        ("iglint/unused-ignore", group("a", &octal.replace(']', ", kops/syntax]")), group("a", octal)),
        ("kops/separator-not-exact", format!("{a}--- \n{b}"), format!("{a}---\n{b}")),
        ("kops/separator-not-exact", format!("{a}--- # b\n{b}"), format!("{a}---\n# b\n{b}")),
        ("kops/empty-document", format!("# top\n---\n{a}---\n"), format!("# top\n{a}")),
        ("kops/empty-document", format!("{a}---\n# later\n---\n{b}"), format!("{a}---\n# later\n{b}")),
        ("kops/duplicate-key", format!("{a}# b\n{b}"), format!("{a}---\n# b\n{b}")),
    ]
}

#[test]
fn each_fix_removes_its_finding_and_changes_nothing_else() {
    let savings: [fn(&str) -> String; 2] = [str::to_owned, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    for ((rule, bad, good), save) in fixable().iter().flat_map(|case| savings.map(|save| (case, save))) {
        let project = Project::with(&[("f.yaml", &save(bad))]);
        assert!(project.check(&[]).iter().any(|finding| finding.contains(rule)), "{bad}");
        for _ in 0..2 {
            assert_eq!(project.check(&["--fix"]), [""; 0], "{bad}");
            assert_eq!(read(&project, "f.yaml"), save(good));
        }
    }
}

#[test]
fn what_could_change_running_nodes_is_only_suggested() {
    let text = group("a", "  machinetype: m5.large\n  rootVolumeSize: 0100\n  minSize: \"010\"\n");
    let project = Project::with(&[("f.yaml", &text)]);
    let run = project.run(&["check", "--fix"]);
    assert_eq!((run.code, read(&project, "f.yaml")), (Some(1), text));
    assert!(run.stdout.contains("suggested, never applied: rename the key to `machineType`"), "{}", run.stdout);
}

#[test]
fn a_value_that_is_shared_through_an_anchor_is_left_alone() {
    let text = group("a", "  nodeLabels: {size: &size 2}\n  minSize: *size\n");
    let project = Project::with(&[("f.yaml", &text)]);
    project.run(&["check", "--fix"]);
    assert_eq!(read(&project, "f.yaml"), text);
}

#[test]
fn one_fix_may_uncover_the_next_and_ignored_rules_are_not_fixed() {
    let project = Project::with(&[("f.yaml", &group("a", "  maxPrice: \"\"0.10\"\"\n  minSize: '2'\n"))]);
    project.run(&["check", "--fix", "--ignore", "kops/wrong-type"]);
    assert!(read(&project, "f.yaml").ends_with("  maxPrice: \"0.10\"\n  minSize: '2'\n"));
    project.write("f.yaml", group("a", "  maxPrice: \"\"0.10\"\"\n  minSize: '2'\n"));
    assert_eq!(project.run(&["check", "--fix"]).stderr, "Fixed 2 findings in 1 file.\n");
}

#[test]
fn the_diff_is_a_patch_and_writes_nothing() {
    let bad = format!("\u{feff}# top\n---\n{}", group("a", "  maxPrice: 0.10")).replace('\n', "\r\n");
    let project = Project::with(&[("my dir/f.yaml", &bad)]);
    let run = project.run(&["check", "--diff"]);
    assert_eq!((run.code, read(&project, "my dir/f.yaml")), (Some(1), bad));
    project.write("../fix.patch", run.stdout);
    assert!(project.command("git").args(["apply", "../fix.patch"]).output().unwrap().status.success());
    assert_eq!(project.check(&[]), [""; 0]);
}

#[test]
fn standard_input_is_fixed_onto_standard_output() {
    let project = Project::with(&[("../in", &group("a", "  maxPrice: 0.10\n")), ("f.yaml", "kept")]);
    let mut command = project.iglint();
    command.args(["check", "-", "--fix", "--stdin-filename", "f.yaml"]);
    let output = command.stdin(fs::File::open(project.path().join("../in")).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), group("a", "  maxPrice: \"0.10\"\n"));
    assert_eq!(read(&project, "f.yaml"), "kept");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept_and_a_failed_write_leaves_the_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let bad = group("a", "  maxPrice: 0.10\n");
    let project = Project::with(&[("../real.yaml", &bad)]);
    let (real, link) = (project.path().join("../real.yaml"), project.path().join("f.yaml"));
    symlink(&real, &link).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    let run = project.run(&["check", "--fix"]);
    assert_eq!((run.code, read(&project, "f.yaml")), (Some(2), bad));
    assert!(run.stderr.contains("`f.yaml` cannot be written"), "{}", run.stderr);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(project.run(&["check", "--fix"]).code, Some(0));
    assert!(link.is_symlink() && read(&project, "f.yaml").contains("\"0.10\""));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

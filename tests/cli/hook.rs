//! `--staged`, alone and as a plain git hook.

use crate::support::{BASE, Project, Run};

const GROUP: &str = include_str!("../../examples/terraform-arm-instances-x86-image/main.tf");
const OLD_FAULT: &str = "error kops/wrong-type old/nodes.yaml";

/// The healthy cluster `good`, and the cluster `old` with a committed fault. Each object has its own file.
fn two_clusters() -> Project {
    let project = Project::committed(&[]);
    for cluster in ["good", "old"] {
        let text = BASE.replace("demo.example.com", &format!("{cluster}.example.com"));
        for (name, object) in ["cluster", "control-plane", "nodes", "spot"].iter().zip(text.split("---\n")) {
            project.write(&format!("{cluster}/{name}.yaml"), object);
        }
    }
    break_group(&project, "old");
    project.commit();
    project
}

fn break_group(project: &Project, cluster: &str) {
    project.edit(&format!("{cluster}/nodes.yaml"), "minSize: 2", "minSize: two");
}

fn stage_comment(project: &Project, name: &str) {
    project.edit(name, "\n", "\n# A comment.\n");
    project.git(&["add", name]);
}

/// The errors of `check --staged ARGS`, as `error rule file`.
fn errors(project: &Project, args: &[&str]) -> Vec<String> {
    let findings = project.check(&[&["--staged"], args].concat());
    findings.iter().filter(|f| f.starts_with("error")).map(|f| f.rsplit_once(':').unwrap().0.to_owned()).collect()
}

fn with_environment(project: &Project, variables: &[(&str, &str)]) -> Run {
    project.iglint().args(["check", "--staged"]).envs(variables.iter().copied()).output().unwrap().into()
}

#[cfg(unix)]
fn commit_with_hook(project: &Project, args: &[&str]) -> Run {
    use std::os::unix::fs::PermissionsExt;
    let hook = ".git/hooks/pre-commit";
    project.write(hook, "#!/bin/sh\nexec \"$IGLINT\" check --staged\n");
    std::fs::set_permissions(project.path().join(hook), PermissionsExt::from_mode(0o755)).unwrap();
    let mut git = project.command("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=edit"]).args(args);
    git.env("IGLINT", env!("CARGO_BIN_EXE_iglint")).output().unwrap().into()
}

#[cfg(unix)]
#[test]
fn a_commit_is_blocked_only_by_what_it_touches() {
    let project = two_clusters();
    project.write("good/draft.yaml", BASE.replace("minSize: 2", "minSize: two"));
    stage_comment(&project, "good/spot.yaml");
    assert_eq!(commit_with_hook(&project, &[]).code, Some(0));
    assert_eq!(commit_with_hook(&project, &["--amend"]).code, Some(0));

    // These two stage into a temporary index.
    break_group(&project, "good");
    for args in ["--all", "good/nodes.yaml"] {
        let run = commit_with_hook(&project, &[args]);
        assert!(run.code == Some(1) && run.stderr.contains("good/nodes.yaml"), "{run:#?}");
        assert!(!run.stderr.contains("old/") && !run.stderr.contains("draft"), "{run:#?}");
    }
}

#[cfg(unix)]
#[test]
fn a_commit_that_only_deletes_a_file_is_checked() {
    for how in ["--force", "--cached"] {
        let project = two_clusters();
        project.git(&["rm", how, "good/control-plane.yaml"]);
        let run = commit_with_hook(&project, &[]);
        assert!(run.code == Some(1) && run.stderr.contains("control-plane-a"), "{how}: {run:#?}");
    }
}

#[cfg(unix)]
#[test]
fn a_commit_that_passes_shows_its_advice_and_nothing_else() {
    let project = two_clusters();
    project.write("old/next.yaml", BASE.replace("v1alpha2", "v1alpha1").replace("demo.", "next."));
    project.commit();
    project.write("app/service.yaml", "apiVersion: v1\nkind: Service\n");
    project.git(&["add", "app"]);
    let run = commit_with_hook(&project, &[]);
    assert_eq!((run.code, &*run.stderr), (Some(0), ""));

    stage_comment(&project, "good/spot.yaml");
    let run = commit_with_hook(&project, &[]);
    assert!(run.code == Some(0) && run.stderr.lines().count() == 1, "{run:#?}");

    project.git(&["rm", "good/spot.yaml"]);
    let run = commit_with_hook(&project, &[]);
    assert!(run.code == Some(0) && run.stderr.contains("advice[") && run.stderr.contains("good/spot.yaml"), "{run:#?}");
}

#[test]
fn any_file_of_a_cluster_brings_in_the_others() {
    let project = two_clusters();
    stage_comment(&project, "old/cluster.yaml");
    assert_eq!(errors(&project, &[]), [OLD_FAULT]);
    assert_eq!(errors(&project, &["--only-new"]), [""; 0]);
    assert_eq!(errors(&project, &["good"]), [""; 0]);
}

#[test]
fn settings_touch_what_they_apply_to() {
    for (name, text, expected) in [
        (".iglint.yaml", "fail-on: error\n", &[OLD_FAULT][..]),
        (".iglint.yaml", "exclude: [old/]\n", &[]),
        ("old/.kops-version", "1.34.1\n", &[OLD_FAULT]),
        ("good/.kops-version", "1.34.1\n", &[]),
    ] {
        let project = two_clusters();
        project.write(name, text);
        project.git(&["add", name]);
        assert_eq!(errors(&project, &[]), expected, "{name}: {text}");
    }
}

#[test]
fn named_files_count_as_touched() {
    let project = two_clusters();
    assert_eq!(errors(&project, &["good/spot.yaml"]), [""; 0]);
    assert_eq!(errors(&project, &["old/spot.yaml"]), [OLD_FAULT]);
    project.run(&["check", "--staged", "absent.yaml"]).assert_refused("does not exist");
    Project::new().run(&["check", "--staged"]).assert_refused("needs a git work tree");
}

#[test]
fn a_run_by_hand_reports_on_everything() {
    let project = two_clusters();
    assert_eq!(errors(&project, &[]), [OLD_FAULT]);
    stage_comment(&project, "good/spot.yaml");
    assert_eq!(with_environment(&project, &[]).code, Some(0));
    assert_eq!(with_environment(&project, &[("PRE_COMMIT", "1")]).code, Some(1));
}

#[test]
fn a_range_is_compared_with_its_start() {
    let project = two_clusters();
    project.remove("good/control-plane.yaml");
    project.commit();
    let run = with_environment(&project, &[("PRE_COMMIT_FROM_REF", "HEAD~"), ("PRE_COMMIT_TO_REF", "HEAD")]);
    assert!(run.stdout.contains("control-plane-a") && !run.stdout.contains("old/"), "{run:#?}");
    with_environment(&project, &[("PRE_COMMIT_FROM_REF", "absent")]).assert_refused("git cannot list");
}

#[test]
fn a_root_module_is_touched_through_what_it_reads() {
    let root = "module \"web\" {\n  source = \"../child\"\n  count = length(file(\"../flag.txt\"))\n}\n";
    let files = [("root/main.tf", root), ("child/main.tf", GROUP), ("other/main.tf", GROUP), ("flag.txt", "y")];
    let project = Project::committed(&files);
    project.write("root/draft.tf", "broken {");
    let of_root = errors(&project, &["root/main.tf"]);
    assert!(of_root.len() == 1 && !of_root[0].contains("other/") && !of_root[0].contains("draft"), "{of_root:?}");
    assert_eq!(errors(&project, &["flag.txt"]), of_root);
    stage_comment(&project, "child/main.tf");
    assert_eq!(errors(&project, &[]), of_root);
}

#[test]
fn a_cluster_is_touched_wherever_its_files_lie() {
    let project = two_clusters();
    project.write("teams/web/note.txt", "");
    project.git(&["mv", "old/nodes.yaml", "teams/web/nodes.yaml"]);
    project.commit();
    let far_fault = ["error kops/wrong-type teams/web/nodes.yaml"];
    stage_comment(&project, "old/spot.yaml");
    assert_eq!(errors(&project, &[]), far_fault);
    project.commit();

    // The cluster that a group leaves is touched too.
    project.write(
        "teams/batch/batch.yaml",
        BASE.split("---\n").nth(2).unwrap().replace("demo.", "old.").replace("nodes", "batch"),
    );
    project.commit();
    project.edit("teams/batch/batch.yaml", "old.example", "good.example");
    project.git(&["add", "--all"]);
    assert!(errors(&project, &[]).contains(&far_fault[0].to_owned()));
}

#[test]
fn what_is_left_out_of_a_run_is_left_out_of_a_hook() {
    let project = two_clusters();
    stage_comment(&project, "old/spot.yaml");
    assert_eq!(errors(&project, &["--exclude", "old"]), [""; 0]);

    // Another work tree of the repository names the cluster too, and git ignores a draft beside the tracked files.
    project.git(&["worktree", "add", "--detach", ".linked"]);
    assert_eq!(errors(&project, &[]), [OLD_FAULT]);
    project.git(&["worktree", "remove", ".linked"]);
    project.write(".git/info/exclude", "old/\n");
    project.write("old/draft.yaml", BASE.replace("demo.", "old.").replace("minSize: 2", "minSize: two"));
    assert_eq!(errors(&project, &[]), [OLD_FAULT]);
}

#[test]
fn a_class_in_a_clusters_file_touches_its_pools() {
    let class = include_str!("../../examples/karpenter-tag-rolls-pools/before/class.yaml");
    let pools = include_str!("../../examples/karpenter-tag-rolls-pools/before/pools.yaml");
    let project =
        Project::committed(&[("cluster/all.yaml", &format!("{BASE}---\n{class}")), ("pools/all.yaml", pools)]);
    project.edit("cluster/all.yaml", "environment: production", "environment: staging");
    project.git(&["add", "--all"]);
    assert_eq!(project.effects(&["--staged"]), ["roll batch", "roll web"]);
}

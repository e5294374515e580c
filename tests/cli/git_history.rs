//! Which commits are compared, and under which config.

use crate::samples::{NODES, WRONG_TYPE, group, repository, resize, sized_group};
use crate::support::{Project, Run};

const SPOT: &str = "groups/spot.yaml";

/// `main` has resized `spot`, and `work`, which is checked out, has resized `nodes`.
fn diverged() -> Project {
    let project = repository();
    project.git(&["branch", "work"]);
    resize(&project, SPOT);
    project.commit();
    project.git(&["checkout", "work"]);
    resize(&project, NODES);
    project.commit();
    project
}

#[test]
fn a_branch_stands_for_the_commit_where_this_one_left_it() {
    let project = diverged();
    assert_eq!(project.effects(&["--base=main"]), ["roll nodes"]);
    assert_eq!(project.effects(&["--base=main^0"]), ["roll nodes", "roll spot"]);
    project.git(&["merge", "--no-commit", "main"]);
    assert_eq!(project.effects(&["--base=main"]), ["roll nodes"]);
}

#[test]
fn the_hook_sees_only_what_a_merge_adds_by_hand() {
    let project = diverged();
    project.git(&["merge", "--no-commit", "main"]);
    assert_eq!(project.effects(&["--staged"]), [""; 0]);
    project.edit(SPOT, "m6i.xlarge", "m7i.xlarge");
    assert_eq!(project.effects(&["--staged"]), ["roll spot"]);
}

#[test]
fn a_range_is_read_from_its_commits_and_not_from_the_disk() {
    let project = diverged();
    project.write(".iglint.yaml", "exclude: [spot.yaml]\n");
    project.git(&["checkout", "main"]);
    project.edit(NODES, "m6i.large", "[");
    let range = [("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "work")];
    let run = project.iglint().args(["diff", "--staged", "--format=json"]).envs(range).output().unwrap();
    assert_eq!(Run::from(run).effects(), ["roll nodes"]);
}

#[test]
fn a_damaged_head_is_not_an_empty_base() {
    let project = repository();
    for reference in [format!("{}\n", "1".repeat(40)), String::new()] {
        project.write(".git/refs/heads/main", reference);
        project.run(&["check"]).assert_refused("--no-base");
        assert_eq!(project.run(&["check", "--no-base"]).code, Some(0));
    }
}

#[test]
fn the_base_is_evaluated_under_its_own_config() {
    let files = [
        ("main.tf", &*sized_group()),
        ("a.tfvars", "size = \"m7i.large\"\n"),
        (".iglint.yaml", "var-file: a.tfvars\n"),
    ];
    let project = Project::committed(&files);
    project.git(&["mv", "a.tfvars", "b.tfvars"]);
    project.edit(".iglint.yaml", "a.tfvars", "b.tfvars");
    assert_eq!(project.effects(&[]), [""; 0]);
    project.edit("b.tfvars", "m7i", "c7i");
    assert_eq!(project.effects(&[]), ["replace aws_eks_node_group.web"]);
}

#[test]
fn only_new_hides_the_old_findings_of_a_rule_that_is_turned_on() {
    let project = Project::committed(&[("a.yaml", &group("a", WRONG_TYPE)), (".iglint.yaml", "ignore: [kops/]\n")]);
    project.write(".iglint.yaml", "");
    assert_eq!(project.check(&[]).len(), 1);
    assert_eq!(project.check(&["--only-new"]), [""; 0]);
}

#[test]
fn only_new_names_the_new_group_of_a_loop() {
    let template = format!("{{{{ range .names }}}}\n---\n{}{{{{ end }}}}\n", group("{{ . }}", WRONG_TYPE));
    let files = [("a.yaml", &*template), ("values.yaml", "names: [old]\n"), (".iglint.yaml", "values: values.yaml\n")];
    let project = Project::committed(&files);
    project.edit("values.yaml", "old", "old, fresh");
    let findings = project.findings(&["--only-new"]);
    let [finding] = &findings[..] else { panic!("{findings:#?}") };
    assert!(finding["object"].as_str().unwrap().contains("fresh"), "{finding:#}");
}

#[test]
fn a_blobless_clone_downloads_the_base_in_one_go() {
    let project = repository();
    for word in ["old", "new"] {
        (0..5).for_each(|number| project.write(&format!("app/{number}.json"), format!("\"{word} {number}\"")));
        project.commit();
    }
    resize(&project, NODES);
    project.commit();
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&["clone", "--filter=blob:none", &format!("file://{}", project.path().display()), "../clone"]);
    let (clone, trace) = (project.path().join("../clone"), project.path().join("../trace"));
    let mut diff = project.iglint();
    diff.args(["diff", "--format=json", "--base=HEAD~2"]).current_dir(clone).env("GIT_TRACE", &trace);
    assert_eq!(Run::from(diff.output().unwrap()).effects(), ["roll nodes"]);
    assert_eq!(std::fs::read_to_string(trace).unwrap().matches("built-in: git fetch").count(), 1);
}

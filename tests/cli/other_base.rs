//! A directory as the base, no base, the config's base, and `--only-new`.

use crate::samples::{NODES, UNKNOWN_FIELD, WRONG_TYPE, cluster, group, repository, resize};
use crate::support::Project;

#[test]
fn a_directory_stands_for_the_path() {
    let nodes = group("nodes", "");
    let project = Project::with(&[
        ("cluster.yaml", &cluster()),
        ("new/nodes.yaml", &nodes),
        ("../elsewhere/old/nodes.yaml", &nodes),
        ("../elsewhere/old/spot.yaml", &group("spot", "")),
        // A neighbour of the base is no part of it.
        ("../elsewhere/cluster.yaml", &cluster().replace("1.34.3", "1.33.1")),
    ]);
    resize(&project, "new/nodes.yaml");
    assert_eq!(project.effects(&["new", "--base=../elsewhere/old"]), ["destroy spot", "roll nodes"]);
    assert_eq!(project.effects(&["new/nodes.yaml", "--base=../elsewhere/old"]), ["roll nodes"]);
    assert_eq!(project.effects(&["new/nodes.yaml", "--base=../elsewhere/old/nodes.yaml"]), ["roll nodes"]);
    project.run(&["diff", "new", "cluster.yaml", "--base=../elsewhere/old"]).assert_refused("one PATH");
    project.run(&["diff", "--base=main"]).assert_refused("not in git");
    project.run(&["diff"]).assert_refused("nothing to compare with");
}

#[test]
fn a_base_inside_the_path_is_not_checked() {
    let project =
        Project::with(&[("nodes.yaml", &group("nodes", "")), ("old/nodes.yaml", &group("nodes", UNKNOWN_FIELD))]);
    resize(&project, "nodes.yaml");
    assert_eq!(project.effects(&["--base=old"]), ["roll nodes"]);
    assert!(project.findings(&["--base=old"]).iter().all(|finding| finding["file"] == "nodes.yaml"));
}

#[test]
fn a_flag_beats_the_configs_base() {
    let project = repository();
    project.git(&["tag", "applied"]);
    resize(&project, NODES);
    assert!(project.check(&["--no-base"]).is_empty());
    project.write(".iglint.yaml", "base: false\n");
    assert!(project.check(&[]).is_empty());
    assert_eq!(project.check(&["--base=HEAD"]).len(), 1);
    project.write(".iglint.yaml", "base: applied\n");
    project.commit();
    assert_eq!(project.effects(&[]), ["roll nodes"]);
    assert!(project.effects(&["--base=HEAD"]).is_empty());
    assert!(project.check(&["--no-base"]).is_empty());
}

#[test]
fn only_new_follows_a_finding_to_another_line_and_file() {
    let project = repository();
    project.write(NODES, group("nodes", WRONG_TYPE));
    project.commit();
    project.remove(NODES);
    project.write("groups/moved.yaml", format!("# Moved.\n{}", group("nodes", WRONG_TYPE)));
    assert_eq!(project.run(&["check", "--only-new"]).code, Some(0));
    project.write("groups/gpu.yaml", group("gpu", WRONG_TYPE));
    let new = ["error kops/wrong-type groups/gpu.yaml:13"];
    assert_eq!(project.check(&[]).len(), 2);
    assert_eq!(project.check(&["--only-new"]), new);
    project.write(".iglint.yaml", "only-new: true\n");
    assert_eq!(project.check(&[]), new);
}

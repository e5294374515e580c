//! `--plan`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, repository_root};

const REPLACED: &str = "001-instance-type-changed";
const ROLLED: &str = "059-template-latest-version";
const PLAN: [&str; 2] = ["--plan", "../plan.json"];

fn recorded(case: &str, file: &str) -> String {
    fs::read_to_string(repository_root().join("tests/cases/terraform").join(case).join(file)).unwrap()
}

/// The case's plan, outside the directory that is checked, with its resource changes edited.
fn planned(case: &str, edit: impl FnOnce(&mut Value)) -> Project {
    let mut plan: Value = serde_json::from_str(&recorded(case, "plan.json")).unwrap();
    edit(&mut plan["resource_changes"]);
    Project::with(&[(PLAN[1], &plan.to_string())])
}

fn with_source(project: Project, case: &str) -> Project {
    project.write("main.tf", recorded(case, "after/main.tf"));
    project
}

fn groups(project: &Project) -> Vec<Value> {
    project.json("diff", &PLAN)["groups"].as_array().unwrap().clone()
}

fn replacements(project: &Project, args: &[&str]) -> Vec<String> {
    project.check(&[&["--select", "terraform/group-replaced"], &PLAN[..], args].concat())
}

#[test]
fn recorded_plans_give_the_recorded_effects_with_and_without_their_source() {
    let folders = fs::read_dir(repository_root().join("tests/cases/terraform")).unwrap().map(Result::unwrap);
    let cases: Vec<_> = folders.filter(|folder| folder.path().join("plan.json").exists()).collect();
    assert_eq!(cases.len(), 9);
    let outline = |groups: &[Value]| {
        let describe = |group: &Value| {
            let causes = group["causes"].as_array().unwrap().iter();
            let fields: Vec<_> = causes.map(|cause| cause.get("field").unwrap_or(cause).as_str().unwrap()).collect();
            format!("{} {} {fields:?}", group["name"], group["effect"])
        };
        let mut lines: Vec<_> = groups.iter().filter(|group| group["effect"] != "none").map(describe).collect();
        lines.sort();
        lines
    };
    for case in cases.iter().map(|folder| folder.file_name().into_string().unwrap()) {
        let expected: Value = serde_json::from_str(&recorded(&case, "expected.json")).unwrap();
        let bare = || planned(&case, |_| {});
        for (project, file) in [(bare(), PLAN[1]), (with_source(bare(), &case), "main.tf")] {
            let found = groups(&project);
            assert_eq!(outline(&found), outline(expected["groups"].as_array().unwrap()), "{case}");
            assert_eq!(found[0]["causes"][0]["file"], file, "{case}");
        }
    }
}

#[test]
fn a_cause_is_explained_by_the_resource_behind_it() {
    let reason = |case| groups(&planned(case, |_| {}))[0]["causes"][0]["reason"].to_string();
    assert!(reason(ROLLED).contains("block_device_mappings.ebs.volume_size: 40 → "), "{}", reason(ROLLED));
    assert!(reason("084-module-13.2.1-to-14.0.0").contains("keepers.instance_types: unset → m5.large"));
}

#[test]
fn a_template_with_only_new_tags_rolls_nothing() {
    let project = planned(ROLLED, |changes| {
        let template = &mut changes[1]["change"];
        template["after"]["block_device_mappings"] = template["before"]["block_device_mappings"].clone();
        template["after"]["tags"] = json!({"team": "web"});
    });
    assert_eq!(project.effects(&PLAN), ["in-place aws_eks_node_group.workers"]);
}

#[test]
fn an_auto_scaling_group_rolls_only_with_a_refresh() {
    for (refresh, effect) in [(json!([]), "in-place"), (json!([{"strategy": "Rolling"}]), "roll")] {
        let project = planned(ROLLED, |changes| {
            changes[0]["type"] = json!("aws_autoscaling_group");
            changes[0]["change"]["after"]["instance_refresh"] = refresh;
        });
        assert_eq!(groups(&project)[0]["effect"], effect);
    }
}

#[test]
fn the_action_decides() {
    let actions = [("create", "create"), ("delete", "destroy"), ("forget", ""), ("no-op", ""), ("novel", "unknown")];
    for (action, effect) in actions {
        let project = planned(REPLACED, |changes| changes[0]["change"]["actions"] = json!([action]));
        assert_eq!(groups(&project).first().map_or("", |group| group["effect"].as_str().unwrap()), effect);
    }
}

#[test]
fn a_rename_is_told_from_a_removal() {
    let project = planned(REPLACED, |changes| {
        let [mut old, mut new] = [changes[0].clone(), changes[0].clone()];
        (old["change"]["actions"], old["change"]["after"]) = (json!(["delete"]), Value::Null);
        (new["change"]["actions"], new["change"]["before"]) = (json!(["create"]), Value::Null);
        new["address"] = json!("aws_eks_node_group.general");
        *changes = json!([old, new]);
    });
    assert_eq!(project.check(&PLAN), ["error terraform/renamed-without-moved ../plan.json:1"]);
}

#[test]
fn a_replacement_is_an_error_until_accepted() {
    let project = planned(REPLACED, |_| {});
    assert_eq!(replacements(&project, &[]), ["error terraform/group-replaced ../plan.json:1"]);
    assert!(replacements(&project, &["--accept", "aws_eks_node_group.workers"]).is_empty());

    let project = with_source(project, REPLACED);
    project.git(&["init"]);
    project.commit();
    assert_eq!(replacements(&project, &["--only-new"]), ["error terraform/group-replaced main.tf:6"]);
    project.write("accept.tf", "# iglint: accept[aws_eks_node_group.workers] drained\n");
    assert!(replacements(&project, &[]).is_empty());
    assert_eq!(replacements(&project, &["--no-base"]).len(), 1);
    project.commit();
    assert_eq!(replacements(&project, &[]).len(), 1);
}

#[test]
fn of_two_roots_that_fit_neither_is_blamed() {
    let project = planned(REPLACED, |_| {});
    ["a/main.tf", "b/main.tf"].iter().for_each(|file| project.write(file, recorded(REPLACED, "after/main.tf")));
    assert_eq!(replacements(&project, &[]), ["error terraform/group-replaced ../plan.json:1"]);
    assert_eq!(replacements(&project, &["b"]), ["error terraform/group-replaced b/main.tf:6"]);
}

#[test]
fn a_group_in_a_remote_module_is_shown_at_the_call() {
    let project = planned(REPLACED, |changes| {
        changes[0]["address"] = json!("module.platform.aws_eks_node_group.workers");
        changes[0]["module_address"] = json!("module.platform");
    });
    project.write("main.tf", "module \"platform\" {\n  source = \"example/platform/aws\"\n  node_groups = {}\n}\n");
    assert_eq!(replacements(&project, &[]), ["error terraform/group-replaced main.tf:1"]);
}

#[test]
fn secrets_are_printed_in_no_format() {
    let hide = |changes: &mut Value| {
        let group = &mut changes[0]["change"];
        group["after"]["labels"] = json!({"hunter2": "hunter2"});
        group["after"]["release_version"] = json!("hunter2");
        group["after_sensitive"] = json!({"labels": true, "release_version": true});
        changes[1]["change"]["after"]["user_data"] = json!("hunter2");
    };
    let sourced = with_source(planned(ROLLED, hide), ROLLED);
    sourced.edit("main.tf", "  block_device_mappings", "  user_data = \"hunter2\"\n  block_device_mappings");
    let formats = [("check", ["pretty", "concise", "json"]), ("diff", ["pretty", "markdown", "json"])];
    for project in [planned(ROLLED, hide), sourced] {
        for (command, format) in formats.iter().flat_map(|(command, formats)| formats.map(|format| (command, format))) {
            let text = project.run(&[command, "--format", format, PLAN[0], PLAN[1]]).stdout;
            assert!(text.contains("release") && !text.contains("hunter2"), "{text}");
            assert!(!text.contains("provider_name"), "{text}");
        }
    }
}

#[test]
fn a_plan_may_be_larger_than_a_manifest() {
    let project = Project::with(&[("plan.json", &(recorded(REPLACED, "plan.json") + &" ".repeat(17 << 20)))]);
    let run = project.run(&["diff", "--format", "json", "--plan", "plan.json"]);
    assert_eq!(run.effects(), ["replace aws_eks_node_group.workers"]);
    assert_eq!(run.json()["unchecked"], json!([]));
}

#[test]
fn a_failed_plan_is_unchecked() {
    let project = Project::with(&[(PLAN[1], r#"{"format_version": "1.2", "planned_values": {}, "errored": true}"#)]);
    assert!(project.run(&["check", PLAN[0], PLAN[1]]).stdout.contains("planning failed"));
}

#[test]
fn what_is_not_a_plan_is_refused() {
    let others = [
        "PK\x03\x04hunter2",
        r#"{"version": 4, "terraform_version": "1.11.4", "resources": []}"#,
        r#"{"format_version": "1.0", "values": {}}"#,
        r#"{"format_version": "1.2", "resource_changes": "hunter2"}"#,
        "{\"type\": \"version\"}\n{\"type\": \"planned_change\"}\n",
        "Terraform will perform the following actions:",
        "[]",
        "",
    ];
    for text in others {
        let run = Project::with(&[(PLAN[1], text)]).run(&["check", PLAN[0], PLAN[1]]);
        run.assert_refused("terraform show -json");
        assert!(!run.stderr.contains("hunter2"));
    }
}

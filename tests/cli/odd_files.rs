//! Files as people save them, and things in a directory that are not quite files.

use crate::limits::{EKSCTL, KARPENTER, KOPS, TERRAFORM, concise};
use crate::support::Project;

/// CRLF, a byte order mark, no final newline, trailing spaces, and UTF-16 in both orders.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let (windows, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
    let wide = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect();
    let narrow = [windows.clone(), marked, text.trim_end().to_owned(), text.replace('\n', "  \n")];
    narrow.map(String::into_bytes).into_iter().chain([wide(u16::to_le_bytes), wide(u16::to_be_bytes)]).collect()
}

#[test]
fn the_way_that_yaml_is_saved_changes_nothing() {
    let policy = "id: acme/spot\nmessage: Use Spot\nkinds: [kops/InstanceGroup]\nassert: has(self.spec.maxPrice)\n";
    let files = [
        ("eksctl.yaml", &*format!("{EKSCTL}  colour: red\n")),
        ("karpenter.yaml", &format!("{KARPENTER}  colour: red\n")),
        ("values.yaml", "size: many\n"),
        ("policy.yaml", policy),
        (".iglint.yaml", "values: values.yaml\npolicies: [policy.yaml]\n"),
    ];
    let project = Project::with(&files);
    project.write("plain.yaml", KOPS.replace("web", "plain"));
    project.write("template.yaml", format!("{KOPS}  minSize: {{{{ .size }}}}\n"));
    let clean = project.check(&[]);
    for rule in ["eksctl/unknown-field", "karpenter/unknown-field", "kops/wrong-type", "acme/spot"] {
        assert!(clean.iter().any(|finding| finding.contains(rule)), "{rule}: {clean:?}");
    }
    for way in 0..as_saved("").len() {
        files.iter().for_each(|(name, text)| project.write(name, &as_saved(text)[way]));
        assert_eq!(project.check(&[]), clean, "way {way}");
    }
}

#[test]
fn a_stray_character_does_not_hide_a_manifest() {
    for (manifest, dialect) in [(KOPS, "kops"), (EKSCTL, "eksctl"), (KARPENTER, "karpenter")] {
        let found = Project::with(&[("a.yaml", &format!("{manifest}  a: \0\n"))]).check(&[]);
        assert_eq!(found, [format!("error {dialect}/syntax a.yaml:6")]);
        let pasted = Project::with(&[("a.yaml", &manifest.replacen(' ', "\u{a0}", 1))]);
        assert!(concise(&pasted, &[]).stdout.contains(&format!("error[{dialect}/syntax]")), "{dialect}");
    }
}

#[test]
fn values_that_are_not_utf8_are_named() {
    let project = Project::with(&[("a.yaml", &format!("{KOPS}  image: {{{{ .a }}}}\n"))]);
    project.write("values.yaml", b"a: caf\xe9\n");
    let output = concise(&project, &["--values", "values.yaml"]).stdout;
    assert!(output.contains("values.yaml:1:7: error") && output.contains("not UTF-8"), "{output}");
}

#[test]
fn a_terraform_file_that_cannot_be_read_is_not_taken_as_absent() {
    for name in ["terraform.tfvars", "override.tf"] {
        let project = Project::with(&[("main.tf", TERRAFORM)]);
        project.write_oversized(name);
        let run = concise(&project, &[]);
        assert!(run.code == Some(0) && run.stdout.contains(&format!("unchecked: {name}")), "{run:?}");
    }
}

#[test]
fn an_oversized_manifest_is_named_wherever_it_starts_and_is_not_gone() {
    let project = Project::committed(&[("a.yaml", KOPS)]);
    let padding = format!("# {}\n", "x".repeat(1021)).repeat(17 << 10);
    project.write("a.yaml", padding + KOPS);
    project.write("data.json", " ".repeat(17 << 20));
    let output = project.run(&["diff"]).stdout;
    assert!(output.contains("16 MiB") && !output.contains("destroy") && !output.contains("data.json"), "{output}");
}

#[test]
fn a_program_that_quotes_a_manifest_is_not_parsed_as_one() {
    let script = format!("eksctl create cluster -f - <<EOF\n{EKSCTL}  colour: red\nEOF\n");
    assert_eq!(Project::with(&[("create.sh", &script)]).check(&[]), [""; 0]);
}

#[test]
fn what_terraform_reads_from_a_file_is_not_printed() {
    let project = Project::committed(&[("main.tf", TERRAFORM), ("types.json", "{\"hunter2.large\": 1}")]);
    for types in
        ["[file(F)]", "[templatefile(F, {})]", "keys(jsondecode(file(F)))", "[for k, v in yamldecode(file(F)) : k]"]
    {
        project.write("main.tf", TERRAFORM.replace("[var.instance_type]", &types.replace('F', "\"types.json\"")));
        let output = project.run(&["check"]).stdout + &project.run(&["diff"]).stdout;
        assert!(output.contains("instance_types") && !output.contains("hunter2"), "{output}");
    }
}

#[cfg(unix)]
mod unix {
    use super::*;

    fn call(name: &str, source: &str) -> String {
        format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
    }

    #[test]
    fn loops_of_links_and_fifos_are_passed_over() {
        let calls = ["a", "b", "c"].map(|name| call(name, &format!("./{name}"))).concat();
        let project = Project::with(&[("main.tf", TERRAFORM), ("calls.tf", &calls)]);
        for (name, target) in [("a", "."), ("b", "."), ("c", "."), ("x.yaml", "y.tf"), ("y.tf", "x.yaml")] {
            project.link(name, target);
        }
        assert!(project.command("mkfifo").args(["pipe.yaml", "pipe.tf"]).status().unwrap().success());
        assert_eq!(project.check(&[]), ["error terraform/architecture-mismatch main.tf:3"]);
        assert!(concise(&project, &["pipe.yaml"]).stdout.contains("pipe.yaml: cannot be read"));
        for flag in ["--config", "--policy", "--values", "--var-file"] {
            concise(&project, &[flag, "pipe.yaml"]).assert_refused("not a regular file");
        }
    }

    #[test]
    fn a_fifo_named_gitignore_is_passed_over() {
        let files = [("eks/main.tf", TERRAFORM)];
        for project in [Project::with(&files), Project::committed(&files)] {
            assert!(project.command("mkfifo").args([".gitignore", "eks/.gitignore"]).status().unwrap().success());
            for path in [".", "eks", "eks/main.tf"] {
                assert_eq!(project.check(&[path]), ["error terraform/architecture-mismatch eks/main.tf:3"]);
            }
        }
    }

    #[test]
    fn a_pipe_that_is_named_is_read() {
        let project = Project::with(&[("a.yaml", &format!("{KOPS}  colour: red\n"))]);
        for script in [
            "cat a.yaml | $0 check /dev/stdin",
            "cat a.yaml | $0 check /dev/fd/0",
            "mkfifo pipe; cat a.yaml >pipe & $0 check pipe",
        ] {
            let output = project.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_iglint")]).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains("kops/unknown-field"), "{output:?}");
        }
    }

    #[test]
    fn terraform_follows_no_link_out_of_the_repository() {
        for name in ["linked.tf", "terraform.tfvars", "child/linked.tf"] {
            let project = Project::committed(&[("main.tf", &(call("a", "./child") + TERRAFORM)), ("child/a.tf", "")]);
            project.write("../secret", "hunter2 !\n");
            project.link(name, project.path().join("../secret").to_str().unwrap());
            let output = project.run(&["check"]).stdout;
            assert!(output.contains("a link out of the repository") && !output.contains("hunter2"), "{output}");
        }
    }

    #[test]
    fn without_git_terraform_stays_in_the_working_directory() {
        let project = Project::with(&[("../outside/main.tf", TERRAFORM), ("../outside/m7g.large", "m7g.large")]);
        project.link("linked", "../outside");
        for outside in ["../outside", "./linked", project.path().join("../outside").to_str().unwrap()] {
            for types in [format!("fileset(\"{outside}\", \"m7*\")"), format!("[file(\"{outside}/m7g.large\")]")] {
                project.write("main.tf", call("a", outside) + &TERRAFORM.replace("[var.instance_type]", &types));
                assert!(project.check(&[]).is_empty(), "{types}");
            }
        }
    }
}

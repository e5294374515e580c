//! What is read inside user data, wherever it is embedded.

use crate::support::Project;

const HEAD: &str = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n";
const MIME: &str = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n";

/// Asserts that the one finding about user data has `expected` in its message, or with "" that there is none.
#[track_caller]
fn assert_finds(name: &str, text: &str, expected: &str) {
    let project = Project::with(&[(name, text)]);
    let findings = project.findings(&["--no-base"]);
    let is_own = |rule: &str| ["user-data", "bootstrap", "syntax"].iter().any(|word| rule.contains(word));
    let own = findings.iter().filter(|finding| is_own(finding["rule"].as_str().unwrap()));
    let messages: Vec<&str> = own.map(|finding| finding["message"].as_str().unwrap()).collect();
    assert_eq!(messages.len(), usize::from(!expected.is_empty()), "{text}\n{messages:?}");
    assert!(messages.iter().all(|message| message.contains(expected)), "{text}\n{messages:?}");
    assert!(!project.run(&["check", "--no-base"]).stdout.contains("hunter2"), "{text}");
}

fn class(alias: &str, data: &str) -> String {
    format!(
        "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {{name: a}}\nspec:\n  role: a\n  \
         amiSelectorTerms: [{{alias: {alias}@latest}}]\n  userData: |\n    {}\n",
        data.replace('\n', "\n    ")
    )
}

fn module(version: &str, settings: &str) -> String {
    format!(
        "variable \"x\" {{}}\nmodule \"eks\" {{\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"21.19.0\"\n\
         name = \"a\"\nkubernetes_version = \"{version}\"\neks_managed_node_groups = {{\na = {{\n{settings}\n}}\n}}\n}}\n"
    )
}

#[test]
fn mime_parts() {
    for (body, expected) in [
        ("\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\nlogin hunter2\n--B--", ""),
        ("\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\nlogin hunter2", "never closed"),
        ("\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n${REST}", ""),
        ("--B\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--B--", "no empty line"),
        ("\n--C\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--C--", "its boundary"),
        ("\n--B\nContent-Type: text/x-shelscript\n\n#!/bin/sh\n--B--", "misspelt"),
        ("\n--B\nContent-Type: application/node.eks.aws\n\n#!/bin/sh\nls\n--B--", "is a script"),
        (&format!("\n--B\nContent-Type: text/cloud-config\n\n{HEAD}--B--"), "is a `NodeConfig`"),
    ] {
        assert_finds("a.yaml", &class("al2023", &format!("{MIME}{body}")), expected);
    }
}

#[test]
fn a_node_config_in_the_module() {
    let old_flag = "spec: {kubelet: {flags: [--pod-infra-container-image=hunter2]}}";
    for (version, spec, expected) in [
        ("1.34", old_flag, ""),
        ("1.35", old_flag, "`--pod-infra-container-image`"),
        ("1.34", "spec: {kubelet: {config: {maxPods: hunter2}}}", "whole number"),
        ("1.34", "spec:\n  kubelet:\n    config:\n      maxPods: ${var.x}", ""),
        ("1.34", "spec:\n  cluster:\n    name: ${var.x}\n  kublet: {}", "`kublet`"),
        ("1.34", "spec:\n${var.x}\n    maxPods: 1", ""),
        ("1.34", "spec: {kubelet: {flags: ['--node-labels=k8s.io/a=hunter2']}}", "reserved label"),
        ("1.34", "spec: {kubelet: {flags: ['--register-with-taints=a=hunter2']}}", "malformed"),
        ("1.34", "spec: [hunter2", "not valid YAML"),
    ] {
        let part = format!("content_type = \"application/node.eks.aws\"\ncontent = <<EOT\n{HEAD}{spec}\nEOT\n");
        assert_finds("main.tf", &module(version, &format!("cloudinit_pre_nodeadm = [{{\n{part}}}]")), expected);
    }
}

#[test]
fn bottlerocket_settings() {
    for (bootstraps, toml, expected) in [
        (true, "[settings.kubernetes]\nmax-pods = 1", "already written"),
        (false, "[settings.kubernetes]\nmax-pods = 1", ""),
        (true, "max-pods = 1\n[settings.kubernetes.node-labels]\na = 'b'", ""),
        (false, "max-pods = 1", "`max-pods` is not"),
        (false, "[settings.kubernetes]\nmax-pods = ${var.x}", ""),
        (false, "[settings.kubernetes.eviction-hard]\nmemory.available = 'hunter2'", "must be a string"),
        (false, "login hunter2", "must be TOML"),
    ] {
        let settings = format!(
            "ami_type = \"BOTTLEROCKET_x86_64\"\nenable_bootstrap_user_data = {bootstraps}\nbootstrap_extra_args = <<EOT\n{toml}\nEOT"
        );
        assert_finds("main.tf", &module("1.34", &settings), expected);
    }
}

#[test]
fn scripts() {
    assert_finds("a.yaml", &class("al2", "#!/bin/sh\n/etc/eks/bootstrap.sh hunter2"), "runs it again");
    assert_finds("a.yaml", &class("al2023", "#!/bin/sh\nvi /etc/kubernetes/kubelet/kubelet-config.json"), "not read");
    for (arguments, expected) in [
        ("$NAME --kubelet-extra-args \"--register-with-taints=$T\"", ""),
        ("--b64-cluster-ca hunter2", "cluster's name"),
        ("a --use-max-pods=false", "with `=`"),
        ("$${A} \\\n --kubelet-extra-args '--node-labels=node-role.kubernetes.io/a=${var.x}'", "reserved label"),
    ] {
        let data = format!("user_data = base64encode(<<EOT\n#!/bin/sh\n/etc/eks/bootstrap.sh {arguments}\nEOT\n)");
        let text = format!(
            "variable \"x\" {{}}\nresource \"aws_eks_cluster\" \"a\" {{}}\nresource \"aws_launch_template\" \"a\" {{\n{data}\n}}\n"
        );
        assert_finds("main.tf", &text, expected);
    }
}

#[test]
fn a_custom_image_needs_user_data_that_joins() {
    for (script, expected) in [("sysctl -w a=hunter2", "how to join"), ("nodeadm init", "")] {
        let part = format!("cloudinit_pre_nodeadm = [{{ content = \"{script}\" }}]");
        assert_finds("main.tf", &module("1.34", &format!("ami_id = \"ami-0123456789abcdef0\"\n{part}")), expected);
    }
}

#[test]
fn the_line_inside_is_pointed_at() {
    let text = class("al2023", &format!("{HEAD}spec:\n  kublet: hunter2"));
    let findings =
        Project::with(&[("a.yaml", &text)]).findings(&["--no-base", "--select", "karpenter/user-data-setting"]);
    assert_eq!(findings[0]["related"][0]["start"]["line"], 11);
    assert_finds("a.yaml", &text, "`kublet`");
}

#[test]
fn a_script_is_hidden_under_any_key() {
    let text = r#"resource "aws_eks_cluster" "a" {}
data "cloudinit_config" "a" {
  part { content = "/etc/eks/bootstrap.sh --b64-cluster-ca hunter2" }
}
resource "aws_launch_template" "a" { user_data = data.cloudinit_config.a.rendered }
"#;
    assert_finds("main.tf", text, "cluster's name");
}

#[test]
fn text_past_a_limit_is_named_and_is_no_error() {
    let aliases: String = (1..9).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    for (alias, data, reason) in [
        ("al2023", format!("{HEAD}# {}", "hunter2 ".repeat(9000)), "64 KiB"),
        ("al2023", format!("{HEAD}spec: {}{}", "[".repeat(500), "]".repeat(500)), "200"),
        ("al2023", format!("{HEAD}a0: &a0 hunter2\n{aliases}"), "aliases"),
        ("bottlerocket", format!("[settings]\na = {}{}", "[".repeat(5000), "]".repeat(5000)), "80 levels"),
        ("bottlerocket", format!("[settings{}]", ".a".repeat(5000)), "80 levels"),
    ] {
        let project = Project::with(&[("a.yaml", &class(alias, &data))]);
        let findings = project.findings(&["--no-base", "--select", "karpenter/user-data-malformed"]);
        let [finding] = &findings[..] else { panic!("{reason}: {findings:?}") };
        assert!(finding["file"] == "a.yaml" && finding["severity"] == "advice", "{finding}");
        assert!(finding["message"].as_str().unwrap().contains(reason), "{finding}");
    }
}

#[test]
fn a_fault_that_repeats_is_reported_a_hundred_times() {
    let keys: String = (0..300).map(|n| format!("key{n}: 1\n")).collect();
    let project = Project::with(&[("a.yaml", &class("al2023", &format!("{HEAD}{keys}")))]);
    assert_eq!(project.findings(&["--no-base", "--select", "karpenter/user-data-setting"]).len(), 100);
}

#[test]
fn crlf_changes_nothing_and_encoded_or_nested_parts_are_passed_over() {
    let part = format!("Content-Type: application/node.eks.aws\n\n{HEAD}spec: {{kublet: 1}}\n");
    let nested = format!("Content-Type: multipart/mixed; boundary=C\n\n--C\n{part}--C--\n");
    for (part, expected) in
        [(&part, "`kublet`"), (&format!("Content-Transfer-Encoding: base64\n{part}"), ""), (&nested, "")]
    {
        assert_finds("a.yaml", &class("al2023", &format!("{MIME}\n--B\n{part}--B--")).replace('\n', "\r\n"), expected);
    }
}

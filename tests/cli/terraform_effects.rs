//! What Terraform edits do to a group, beyond the recorded plans.

use crate::support::{Project, rows};

/// Resources that a group may use. In any text, `«old|new»` is the edit.
const CLUSTER: &str = r#"resource "aws_eks_cluster" "main" {
  name     = "shop"
  role_arn = "arn:cluster"
  version  = "1.29"
}
"#;
const FOLLOWING: &str =
    "launch_template {\nid = aws_launch_template.t.id\nversion = aws_launch_template.t.latest_version\n}";
const REFRESH: &str = "instance_refresh {\nstrategy = \"Rolling\"\n}";

fn resource(kind: &str, label: &str, body: &str) -> String {
    format!("resource \"{kind}\" \"{label}\" {{\n{body}\n}}\n")
}

/// A managed group with `body`, and with the required arguments that it lacks.
fn group(body: &str) -> String {
    let required = [("cluster_name", "\"shop\""), ("node_role_arn", "\"arn:node\""), ("subnet_ids", "[\"subnet-a\"]")];
    let lacking = required.iter().filter(|(name, _)| !body.contains(name));
    let rest: String = lacking.map(|(name, value)| format!("\n{name} = {value}")).collect();
    resource("aws_eks_node_group", "g", &format!("{body}{rest}"))
}

fn auto_scaling_group(body: &str) -> String {
    resource("aws_autoscaling_group", "g", &format!("min_size = 1\nmax_size = 3\n{body}"))
}

fn template(body: &str) -> String {
    resource("aws_launch_template", "t", body)
}

pub fn project(text: &str) -> Project {
    let side = |index: usize| {
        let choose = |piece: &str| match piece.split_once('»') {
            Some((edit, rest)) => format!("{}{rest}", edit.split('|').nth(index).unwrap()),
            None => piece.to_owned(),
        };
        text.split('«').map(choose).collect::<String>()
    };
    Project::with(&[("before/main.tf", &side(0)), ("after/main.tf", &side(1))])
}

/// The severity and the rule of each finding about the edit.
pub fn found(text: &str) -> Vec<String> {
    let findings = project(text).findings(&["after", "--base", "before"]);
    rows(&findings.into(), &["severity", "rule"]).iter().map(|row| row.replace("terraform/", "")).collect()
}

/// `expected` lists each group's effect and the fields of its causes.
#[track_caller]
fn assert_effect(text: &str, expected: &str) {
    let diff = project(text).json("diff", &["after", "--base", "before"]);
    let words = diff["groups"].as_array().unwrap().iter().flat_map(|group| {
        let fields = group["causes"].as_array().unwrap().iter().map(|cause| &cause["field"]);
        [&group["effect"]].into_iter().chain(fields).map(|word| word.as_str().unwrap())
    });
    assert_eq!(words.collect::<Vec<_>>().join(" "), expected, "{text}\n{diff:#}");
}

fn check(text: &str) -> String {
    let rules = "terraform/group-replaced,terraform/group-removed,terraform/nodes-roll,terraform/effect-unknown,terraform/renamed-without-moved";
    let report = project(text).run(&["check", "after", "--base", "before", "--select", rules]).stdout;
    report.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn defaults_written_out_change_nothing() {
    let defaults = [
        "instance_types = [\"t3.medium\"]\ncapacity_type = \"ON_DEMAND\"\ndisk_size = \"20\"",
        "ami_type = \"AL2023_x86_64_STANDARD\"\nregion = \"eu-west-1\"",
        "labels = {}\ntags = {}\nforce_update_version = false\nrelease_version = null",
        "update_config {\nmax_unavailable = 1\n}\nnode_repair_config {\nenabled = false\n}\ntimeouts {\ncreate = \"2h\"\n}",
    ];
    defaults.iter().for_each(|added| assert_effect(&group(&format!("«|{added}»")), ""));
    assert_effect(&group("ami_type = \"WINDOWS_CORE_2022_x86_64\"\n«|disk_size = 50»"), "");
    let added = "«|health_check_grace_period = 300\nhealth_check_type = \"EC2\"\nprotect_from_scale_in = false»";
    assert_effect(&auto_scaling_group(added), "");
}

#[test]
fn an_added_version_or_image_type_is_compared_with_the_cluster() {
    let on_cluster =
        |added| CLUSTER.to_owned() + &group(&format!("cluster_name = aws_eks_cluster.main.id\n«|{added}»"));
    assert_effect(&on_cluster("version = \"1.29\"\nami_type = \"AL2_x86_64\""), "");
    assert_effect(&on_cluster("version = \"1.30\""), "roll version");
    assert_effect(&on_cluster("ami_type = \"AL2023_x86_64_STANDARD\""), "replace ami_type");
    assert_effect(&group("«|version = \"1.30\"»"), "unknown version");
    assert_effect(&group("«|ami_type = \"BOTTLEROCKET_x86_64\"»"), "replace ami_type");
}

#[test]
fn arguments_of_a_managed_group() {
    assert_effect(&group("instance_types = [«\"m5.large\"|»]"), "replace instance_types");
    assert_effect(&group("node_group_name«|_prefix» = \"web\""), "replace node_group_name_prefix");
    assert_effect(
        &group("node_group_name«_prefix|» = \"web-«|20240101000000000000000001»\""),
        "unknown node_group_name",
    );
    assert_effect(&group("taint {\nkey = \"«a|b»\"\n}\ntaint {\nkey = \"«b|a»\"\n}"), "");
    assert_effect(&group("labels = { a = «1|2» }\nlifecycle {\nignore_changes = [labels[\"a\"]]\n}"), "");
    assert_effect(&group("labels = { «|a = \"\"» }"), "in-place labels");
    assert_effect(&group("disk_size = «40|60»\nlifecycle {\n«ignore_changes = [disk_size]|»\n}"), "replace disk_size");
    assert_effect(&group("«|count = 1»"), "");
}

#[test]
fn what_makes_a_new_template_version() {
    let followed = |body| template(body) + &group(FOLLOWING);
    assert_effect(&followed("«|user_data = \"\"\ndisable_api_termination = false\ndescription = \"x\"»"), "");
    assert_effect(&followed("vpc_security_group_ids = [«\"a\", \"b\"|\"b\", \"a\"»]"), "");
    assert_effect(&followed("«metadata_options {\nhttp_tokens = \"required\"\n}|»"), "");
    assert_effect(&followed("«|ebs_optimized = false»"), "roll launch_template.version");
    assert_effect(&followed("tags = { a = «1|2» }"), "in-place launch_template.version");
    assert_effect(&followed("image_id = «\"ami-1\"|data.aws_ami.x.id»"), "unknown launch_template.version");
}

#[test]
fn how_a_group_names_its_template() {
    let edited = template("update_default_version = true\nkey_name = \"«a|b»\"");
    for version in ["aws_launch_template.t.default_version", "\"$Latest\"", "\"$Default\""] {
        let block = FOLLOWING.replace("aws_launch_template.t.latest_version", version);
        assert_effect(&(edited.clone() + &group(&block)), "roll launch_template.version");
    }
    let swapped = "launch_template {\n«id|name» = aws_launch_template.t.«id|name»\nversion = 1\n}";
    assert_effect(&(template("name = \"t\"") + &group(swapped)), "");
    let two = template("") + &resource("aws_launch_template", "u", "");
    assert_effect(
        &(two + &group("launch_template {\nid = aws_launch_template.«t|u».id\nversion = 1\n}")),
        "replace launch_template.id",
    );
}

#[test]
fn auto_scaling_groups_roll_only_with_a_refresh() {
    assert_effect(
        &auto_scaling_group(&format!("launch_configuration = \"«a|b»\"\n{REFRESH}")),
        "roll launch_configuration",
    );
    assert_effect(&auto_scaling_group(&format!("«|{REFRESH}»")), "in-place instance_refresh");
    assert_effect(
        &auto_scaling_group(&format!("vpc_zone_identifier = [\"«a|b»\"]\n{REFRESH}")),
        "in-place vpc_zone_identifier",
    );
    assert_effect(
        &auto_scaling_group("tag {\nkey = \"«a|b»\"\n}\ninstance_refresh {\ntriggers = [\"tag\"]\n}"),
        "roll tag",
    );
    assert_effect(
        &auto_scaling_group("«|initial_lifecycle_hook {\nname = \"a\"\n}»"),
        "replace initial_lifecycle_hook",
    );
}

#[test]
fn what_replaces_a_cluster() {
    let by_id = |body: &str| {
        resource("aws_eks_cluster", "c", &format!("name = \"shop\"\n{body}"))
            + &group("cluster_name = aws_eks_cluster.c.id")
    };
    let admin = "access_config {\nbootstrap_cluster_creator_admin_permissions = true\n}";
    let (subnets, encrypted) =
        ("vpc_config {\nsubnet_ids = [\"«a|b»\"]\n}", "encryption_config {\nresources = [\"secrets\"]\n}");
    for kept in [subnets, &format!("«|{admin}»"), &format!("«|{encrypted}»"), "«|bootstrap_self_managed_addons = true»"]
    {
        assert_effect(&by_id(kept), "");
    }
    for replaced in ["«|access_config {\nauthentication_mode = \"API\"\n}»", &format!("«{encrypted}|»")] {
        assert_effect(&by_id(replaced), "replace cluster_name");
    }
    let old_provider = "terraform {\nrequired_providers {\naws = { version = \"~> 4.67\" }\n}\n}\n";
    assert_effect(&(by_id(subnets) + old_provider), "replace cluster_name");
    assert_effect(&by_id("role_arn = \"«a|b»\"").replace(".c.id", ".c.name"), "");
    assert_effect(&by_id("").replace(".c.id", ".c.«id|name»"), "");
}

#[test]
fn resources_that_feed_a_group() {
    let named = |keepers| resource("random_pet", "p", keepers) + &group("node_group_name = \"web-${random_pet.p.id}\"");
    assert_effect(&named("keepers = { a = «1|2» }"), "replace node_group_name");
    assert_effect(&named("keepers = { a = 1«|, b = \"\"» }"), "replace node_group_name");
    assert_effect(&named("keepers = { a = 1«|, b = null» }"), "");
    let role = |body| resource("aws_iam_role", "r", body) + &group("node_role_arn = aws_iam_role.r.arn");
    assert_effect(&role("tags = { a = «1|2» }\n«|path = \"/\"»"), "");
    assert_effect(&role("«|path = \"/eks/\"»"), "replace node_role_arn");
    let subnet = resource("aws_subnet", "s", "cidr_block = \"10.0.«1|2».0/24\"");
    assert_effect(&(subnet + &group("subnet_ids = [aws_subnet.s.id]")), "replace subnet_ids");
    let secured = resource("aws_security_group", "s", "description = \"«a|b»\"")
        + &template("vpc_security_group_ids = [aws_security_group.s.id]");
    assert_effect(&(secured + &group(FOLLOWING)), "roll launch_template.version");
    let rendered = "data \"cloudinit_config\" \"c\" {\npart {\ncontent = \"«a|b»\"\n}\n}\n".to_owned();
    assert_effect(
        &(rendered + &template("user_data = data.cloudinit_config.c.rendered") + &group(FOLLOWING)),
        "roll launch_template.version",
    );
}

#[test]
fn what_cannot_be_read_is_unknown() {
    let looked_up = "data \"aws_subnets\" \"s\" {\ntags = { tier = \"«a|b»\" }\n}\n".to_owned()
        + &group("subnet_ids = data.aws_subnets.s.ids");
    assert_effect(&looked_up, "unknown subnet_ids");
    assert!(check(&looked_up).contains("depends on `data.aws_subnets.s.ids`"));
    assert_effect(&group("«|disk_size = [»"), "unknown address");
    assert_effect(&group("«disk_size = [|»"), "unknown address");
    assert_effect(&group("disk_size = ["), "");
    let unlisted = |body: &str| "variable \"n\" {}\n".to_owned() + &group(body);
    assert_effect(&unlisted("count = var.n"), "");
    assert_effect(&unlisted("count = var.n\ndisk_size = «40|60»"), "replace disk_size");
    assert_effect(&unlisted("count = var.n«| + 1»"), "unknown address");
    assert_effect(&unlisted("count = «1|var.n»"), "unknown address unknown address");
}

#[test]
fn a_finding_points_at_the_edit_behind_a_replaced_resource() {
    let text = CLUSTER.replace("arn:cluster", "arn:«a|b»") + &group("cluster_name = aws_eks_cluster.main.id");
    let found = project(&text).check(&["after", "--base", "before", "--select", "terraform/group-replaced"]);
    assert_eq!(found, ["error terraform/group-replaced after/main.tf:3"]);
}

#[test]
fn a_replacement_tells_its_order() {
    let lifecycle = "disk_size = «40|60»\nlifecycle {\ncreate_before_destroy = true\n}";
    assert!(check(&group("disk_size = «40|60»")).contains("deletes the old group first"));
    assert!(check(&group(&format!("node_group_name = \"a\"\n{lifecycle}"))).contains("the apply will fail"));
    assert!(
        check(&group(&format!("node_group_name = \"«a|b»\"\n{lifecycle}"))).contains("creates the new group first")
    );
}

#[test]
fn secrets_and_user_data_are_never_printed() {
    let secret = "variable \"v\" {\nsensitive = true\ndefault = \"hunter«1|2»\"\n}\n".to_owned();
    let script = "locals {\ns = \"hunter«1|2»\"\n}\n".to_owned() + &template("user_data = base64encode(local.s)");
    for text in [
        secret.clone() + &group("node_role_arn = var.v"),
        secret + &template("key_name = var.v") + &group(FOLLOWING),
        script + &group(FOLLOWING),
    ] {
        for command in ["check", "diff"] {
            for format in ["pretty", "json"] {
                let report = project(&text).run(&[command, "after", "--base", "before", "--format", format]).stdout;
                assert!(report.contains("aws_eks_node_group.g") && !report.contains("hunter"), "{report}");
            }
        }
    }
}

#[test]
fn a_rename_is_one_finding_that_can_be_accepted() {
    let renamed = group("for_each = toset([\"«a|b»\"])");
    let report = check(&renamed);
    assert!(
        report.contains(r#"moved { from = aws_eks_node_group.g["a"] to = aws_eks_node_group.g["b"] }"#),
        "{report}"
    );
    assert!(report.ends_with("1 error."), "{report}");
    let accepted = renamed + "«|# iglint: accept[aws_eks_node_group.g[\"a\"]] drained»\n";
    assert!(!check(&accepted).contains("error"));
    let other_machines = check(&group("for_each = toset([\"«a|b»\"])\ninstance_types = [\"«m5|c5».large\"]"));
    assert!(other_machines.contains("group-removed") && !other_machines.contains("moved {"), "{other_machines}");
}

//! Groups that take their region or project from their provider.

use crate::support::Project;

fn effects(provider: &str, rest: &str) -> Vec<String> {
    let project = Project::committed(&[("main.tf", &format!("provider {provider}\n{rest}\n"))]);
    project.edit("main.tf", "OLD", "NEW");
    project.effects(&[])
}

#[test]
fn another_region_is_unknown_for_the_groups_of_that_provider() {
    let groups = "resource \"aws_eks_node_group\" \"a\" {}\nresource \"aws_eks_node_group\" \"b\" { provider = aws.b }\n\
                  module \"eks\" {\nsource = \"terraform-aws-modules/eks/aws\"\nversion = \"20.31.0\"\n\
                  eks_managed_node_groups = { c = {} }\n}";
    let expected = ["unknown aws_eks_node_group.a", "unknown module.eks.eks_managed_node_groups[\"c\"]"];
    assert_eq!(effects("\"aws\" { region = \"OLD\" }", groups), expected);
    assert_eq!(effects("\"aws\" {\nalias = \"b\"\nregion = \"OLD\"\n}", groups), ["unknown aws_eks_node_group.b"]);
    assert_eq!(effects("\"aws\" {\nregion = \"a\"\nprofile = \"OLD\"\n}", groups), [""; 0]);
}

#[test]
fn a_pool_with_a_place_of_its_own_stays() {
    let pools = "resource \"google_container_node_pool\" \"own\" { location = \"us-east1\" }\n\
                 data \"google_client_config\" \"it\" {}\n\
                 resource \"google_container_node_pool\" \"found\" { location = data.google_client_config.it.region }";
    assert_eq!(effects("\"google\" { region = \"OLD\" }", pools), ["unknown google_container_node_pool.found"]);
    assert_eq!(effects("\"google\" { project = \"OLD\" }", pools).len(), 2);
}

#[test]
fn an_unknown_region_counts_only_when_its_own_entry_is_edited() {
    let rest = |table: &str| {
        format!("variable \"env\" {{}}\nlocals {{ envs = {table} }}\nresource \"aws_eks_node_group\" \"a\" {{}}")
    };
    let of_object = rest("{ prod = { region = \"a\", db = \"OLD\" } }");
    assert_eq!(effects("\"aws\" { region = local.envs[var.env].region }", &of_object), [""; 0]);
    let edited = effects("\"aws\" { region = local.envs[var.env] }", &rest("{ prod = \"OLD\" }"));
    assert_eq!(edited, ["unknown aws_eks_node_group.a"]);
}

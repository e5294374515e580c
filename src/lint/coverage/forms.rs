//! Ways to define node groups that iglint does not evaluate, and the signs by which it knows them.
//!
//! A sign must be specific, so that an application's repository stays silent.

use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::kubernetes::karpenter::{APIS, OTHER_CLASSES};
use crate::source::{FileId, SourceFile, Sources, Span};

struct Form {
    endings: &'static [&'static str],
    /// The file holds one word of each list. The rarest list comes first, and has no line breaks.
    signs: &'static [&'static [&'static str]],
    reason: &'static str,
}

const PROGRAMS: &[&str] = &["ts", "js", "mjs", "py", "go", "java", "cs"];
const SCRIPTS: &[&str] = &["sh", "bash", "mk", "Makefile", "justfile"];
const DATA: &[&str] = &["yaml", "yml", "json", "template", "tpl", "tmpl", "j2"];
const TERRAFORM: &[&str] = &["tf", "tofu"];

const API_GROUPS: &[&str] =
    &["eksctl.io/v1", "kops.k8s.io/v1", APIS[0], APIS[1], OTHER_CLASSES[0].1, OTHER_CLASSES[1].1, OTHER_CLASSES[2].1];
const KINDS: &[&str] = &["ClusterConfig", "InstanceGroup", "NodePool", "NodeClass", "Provisioner", "AWSNodeTemplate"];

const NOT_RENDERED: &str = "it holds a Karpenter object that iglint did not evaluate; \
                            if a variable turns the object on, set that with --var or --var-file";

const JSONNET: &str = "iglint does not evaluate jsonnet; write its output to a file, and check that";
const CLOUDFORMATION: &str = "iglint does not evaluate CloudFormation; read the change set before you apply an edit";
const OTHER_CLOUDS: &str = "iglint evaluates only the node groups of AWS, GKE and AKS in Terraform; read `terraform plan` before you apply an edit";
const PRINTED: &str = "iglint does not run a program that prints manifests; write its output to a file, and check that";
const PULUMI: &str = "iglint does not run Pulumi programs; read `pulumi preview` before you apply an edit";

const FORMS: &[Form] = &[
    Form { endings: &["jsonnet", "libsonnet"], signs: &[API_GROUPS, KINDS], reason: JSONNET },
    Form {
        endings: &["jsonnet", "libsonnet"],
        signs: &[&["odeGroup", "odePool", "nstanceGroup"], &["nstanceType", "achineType"]],
        reason: JSONNET,
    },
    Form {
        endings: PROGRAMS,
        signs: &[
            &["aws-cdk", "aws_cdk", "awscdk", "Amazon.CDK", "eks-blueprints"],
            &["eks", "EKS"],
            &[
                "NodegroupCapacity(",
                "nodegroup_capacity(",
                "AutoScalingGroupCapacity(",
                "auto_scaling_group_capacity(",
                "Nodegroup(",
                "Nodegroup.Builder",
                "efaultCapacityInstance",
                "default_capacity_instance",
                "MngClusterProvider(",
                "AsgClusterProvider(",
                "managedNodeGroups:",
                "karpenter.sh/v1",
            ],
        ],
        reason: "iglint does not run CDK programs; read `cdk diff` before you apply an edit",
    },
    Form {
        endings: PROGRAMS,
        signs: &[
            &["@pulumi/", "import pulumi", "from pulumi", "pulumi/sdk", "com.pulumi", "using Pulumi"],
            &[
                "NodeGroup(",
                "NodeGroupV2(",
                "NodePool(",
                "AgentPool(",
                "eks.Cluster(",
                "eks.NewCluster(",
                "container.Cluster(",
                "ManagedCluster(",
                "KubernetesCluster(",
                "karpenter.sh/v1",
            ],
        ],
        reason: PULUMI,
    },
    Form {
        endings: PROGRAMS,
        signs: &[&["cdk8s", "cdktf"], &["new NodePool(", "new Ec2NodeClass(", "EksNodeGroup(", "ContainerNodePool("]],
        reason: "iglint does not run cdk8s or CDKTF programs; check the files that `synth` writes",
    },
    Form {
        endings: DATA,
        signs: &[&["type: aws:eks:NodeGroup", "type: eks:ManagedNodeGroup", "type: gcp:container:NodePool"]],
        reason: PULUMI,
    },
    Form {
        endings: PROGRAMS,
        signs: &[
            &["apiVersion: karpenter.", "apiVersion: eksctl.io/v1", "apiVersion: kops.k8s.io/v1"],
            &[
                "kind: NodePool",
                "kind: EC2NodeClass",
                "kind: Provisioner",
                "kind: ClusterConfig",
                "kind: InstanceGroup",
            ],
        ],
        reason: PRINTED,
    },
    Form {
        endings: SCRIPTS,
        signs: &[API_GROUPS, KINDS, &["<<"]],
        reason: "iglint does not read a manifest inside a script; move it to a file of its own",
    },
    Form {
        endings: SCRIPTS,
        signs: &[
            &[
                "eksctl create ",
                "eks create-nodegroup",
                "node-pools create",
                "container clusters create",
                "aks nodepool add",
                "az aks create",
                "kops create ",
            ],
            &["--node-type", "--instance-types", "--machine-type", "--node-vm-size", "--node-size"],
        ],
        reason: "iglint does not read the flags with which a script creates node groups",
    },
    Form {
        endings: DATA,
        signs: &[&["AWS::EKS::Nodegroup"], &["\nResources:", "\"Resources\""]],
        reason: CLOUDFORMATION,
    },
    Form {
        endings: DATA,
        signs: &[
            &["AWS::AutoScaling::AutoScalingGroup"],
            &["kubernetes.io/cluster/"],
            &["\nResources:", "\"Resources\""],
        ],
        reason: CLOUDFORMATION,
    },
    Form {
        endings: DATA,
        signs: &[
            &["cluster.x-k8s.io/v1"],
            &[
                "\nkind: Machine",
                "\nkind: KubeadmControlPlane",
                "\nkind: AWS",
                "\nkind: Azure",
                "\nkind: GCP",
                "\nkind: Cluster\n",
                "\nkind: VSphere",
                "\nkind: OpenStack",
            ],
            &[
                "MachineDeployment\n",
                "MachinePool\n",
                "MachineTemplate\n",
                "KubeadmControlPlane\n",
                "machineDeployments:\n",
            ],
        ],
        reason: "iglint does not evaluate Cluster API's objects",
    },
    Form {
        endings: DATA,
        signs: &[
            &[
                "aws.upbound.io/v1",
                "gcp.upbound.io/v1",
                "crossplane.io/v1",
                "eks.services.k8s.aws/v1",
                "cnrm.cloud.google.com/v1",
                "machine.openshift.io/v1",
            ],
            &[
                "\nkind: NodeGroup",
                "\nkind: Nodegroup",
                "\nkind: NodePool",
                "\nkind: ContainerNodePool",
                "\nkind: MachineSet",
                "  kind: NodeGroup\n",
            ],
        ],
        reason: "iglint does not evaluate the node groups of Crossplane, ACK, Config Connector or OpenShift",
    },
    Form {
        endings: &["bicep", "json"],
        signs: &[
            &["agentPoolProfiles", "managedClusters/agentPools"],
            &["Microsoft.ContainerService/"],
            &["deploymentTemplate.json", "\nresource "],
        ],
        reason: "iglint does not evaluate Bicep or ARM templates; read `az deployment group what-if` before you apply an edit",
    },
    Form {
        endings: TERRAFORM,
        signs: &[
            &["_pool\" ", "_cluster\" ", "_group_v2\" ", "_nodegroup_v1\" "],
            &[
                "resource \"digitalocean_kubernetes_cluster\"",
                "resource \"digitalocean_kubernetes_node_pool\"",
                "resource \"oci_containerengine_node_pool\"",
                "resource \"linode_lke_cluster\"",
                "resource \"linode_lke_node_pool\"",
                "resource \"scaleway_k8s_pool\"",
                "resource \"alicloud_cs_kubernetes_node_pool\"",
                "resource \"ibm_container_vpc_worker_pool\"",
                "resource \"openstack_containerinfra_cluster_v1\"",
                "resource \"openstack_containerinfra_nodegroup_v1\"",
            ],
        ],
        reason: OTHER_CLOUDS,
    },
    Form { endings: TERRAFORM, signs: &[&APIS, KINDS], reason: NOT_RENDERED },
    Form {
        endings: &["hcl"],
        signs: &[
            &["node_groups", "worker_groups", "node_pools", "terraform-aws-modules/eks/aws?", "terraform-aws-eks?"],
            &["\nunit \"", "\nstack \""],
        ],
        reason: "iglint does not evaluate Terragrunt's stacks; save `terragrunt show -json` of a plan, and give it with --plan",
    },
];

/// The first list of each form. Every file is searched for these.
static RAREST_SIGNS: LazyLock<Vec<Vec<Finder>>> =
    LazyLock::new(|| FORMS.iter().map(|form| form.signs[0].iter().map(Finder::new).collect()).collect());

/// Tests, and the types that are generated from a library, make no machines.
const TEST_NAMES: &[&str] = &["_test.go", ".test.", ".spec.", ".d.ts", "_test.py", ".tftest.", "Test.java"];
/// A program in one of these quotes manifests to test something else.
const TEST_DIRECTORIES: &[&str] = &["test", "tests", "e2e", "testdata", "fixtures"];

pub fn is_script_or_program(path: &Path) -> bool {
    ending(path).is_some_and(|ending| SCRIPTS.contains(&ending) || PROGRAMS.contains(&ending))
}

/// What follows the name's last dot, or else the whole name.
fn ending(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".json").filter(|stem| stem.ends_with(".tf")).unwrap_or(name).rsplit('.').next()
}

/// The same as [`reason`], but for a file all of whose objects are among the `rendered` ones of its revision.
pub fn reason_despite(file: &SourceFile, rendered: &[FileId], sources: &Sources) -> Option<&'static str> {
    let mentions = |text: &str| -> Vec<usize> {
        APIS.iter().flat_map(|group| text.match_indices(group)).map(|(at, _)| at).collect()
    };
    let is_rendered = |at: usize| {
        let line = file.text[file.line_range(file.line_of(at as u32))].trim();
        let printed = rendered
            .iter()
            .flat_map(|&id| mentions(&sources[id].text).into_iter().map(move |at| Span::new(id, at..at + 1)));
        let mut origins = printed.map(|span| sources.origin(span)).filter(|span| sources[span.file].path == file.path);
        // An unchanged object is rendered once for both revisions, so its line may have moved.
        let is_it = |span: Span| match sources[span.file].origin == file.origin {
            true => file.line_of(span.start) == file.line_of(at as u32),
            false => sources.text(sources.line(span)).trim() == line,
        };
        line.starts_with(['#', '/']) || file.text[..at].ends_with("://") || origins.any(is_it)
    };
    reason(file).filter(|&reason| reason != NOT_RENDERED || !mentions(&file.text).into_iter().all(is_rendered))
}

/// Why the node groups that `file` plainly defines are not evaluated.
pub fn reason(file: &SourceFile) -> Option<&'static str> {
    let ending = ending(&file.path)?;
    // A line break in a word stands for the start or the end of a line.
    let has = |word: &&str| {
        let is_first = || word.strip_prefix('\n').is_some_and(|start| file.text.starts_with(start));
        file.text.contains(word)
            || word.contains('\n') && (is_first() || file.text.contains(&word.replace('\n', "\r\n")))
    };
    let (form, _) = FORMS.iter().zip(&*RAREST_SIGNS).find(|(form, rarest)| {
        form.endings.contains(&ending)
            && rarest.iter().any(|word| word.find(file.text.as_bytes()).is_some())
            && form.signs[1..].iter().all(|words| words.iter().any(has))
    })?;
    let name = file.path.file_name()?.to_str()?;
    let mut near = file.directory().ancestors().take(3);
    let is_fixture = form.reason == PRINTED && near.any(|it| TEST_DIRECTORIES.iter().any(|name| it.ends_with(name)));
    let is_test = is_fixture || name.starts_with("test_") || TEST_NAMES.iter().any(|part| name.contains(part));
    (!is_test).then_some(form.reason)
}

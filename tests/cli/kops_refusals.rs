//! Edits that kOps 1.36.2 refuses, each with its one error, beside near misses that it accepts.

use crate::support::{BASE, Project};

/// The rules of the errors that remain once the first of each text in the healthy cluster is replaced.
#[track_caller]
fn errors(edits: &[(&str, &str)]) -> Vec<String> {
    let project = Project::with(&[("cluster.yaml", BASE)]);
    project.write(".iglint.yaml", "kops-version: 1.36.2\nkops-target: terraform\n");
    edits.iter().for_each(|(old, new)| project.edit("cluster.yaml", old, new));
    let findings = project.findings(&["--no-base"]);
    let errors = findings.iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["rule"].as_str().unwrap().replace("kops/", "")).collect()
}

/// Adds each line after `anchor`, with its indentation. An empty rule stands for no error.
#[track_caller]
fn assert_added(anchor: &str, cases: &[(&str, &str)]) {
    let indent = &anchor[..anchor.len() - anchor.trim_start().len()];
    for (line, rule) in cases {
        let found = errors(&[(anchor, &format!("{anchor}\n{indent}{line}"))]);
        assert_eq!(found.join(" and "), *rule, "{line}");
    }
}

const CLUSTER: &str = "  cloudProvider: aws";

#[test]
fn containerd_needs_a_download() {
    let cases = [
        ("containerd: {version: 2.1.4}", "containerd-version"),
        ("containerd: {version: 2.1.4, runc: {version: 1.3.0}}", ""),
        ("containerd: {version: 2.1.4, skipInstall: true}", ""),
        ("containerd: {version: 1.5.18, runc: {version: 1.3.0}}", "containerd-version"),
        ("containerd: {runc: {version: 1.0.3}}", "containerd-version"),
        ("containerd: {runc: {version: latest}}", "containerd-version"),
        ("containerd: {packages: {urlAmd64: 'https://example.com/c.tgz', hashAmd64: abcd}}", "value-malformed"),
    ];
    assert_added(CLUSTER, &cases);
}

#[test]
fn api_server_settings() {
    let cases = [
        ("kubeAPIServer: {serviceNodePortRange: 32767-30000}", "value-malformed"),
        ("kubeAPIServer: {serviceNodePortRange: 30000-70000}", "value-malformed"),
        ("kubeAPIServer: {serviceNodePortRange: 30000+40000}", "value-malformed"),
        ("kubeAPIServer: {serviceNodePortRange: 30000+2000}", ""),
        ("kubeAPIServer: {appendAdmissionPlugins: [PodSecurityPolicy]}", "value-not-allowed"),
        ("kubeAPIServer: {serviceClusterIPRange: 100.64.0.0/13}", "address-range-conflict"),
        ("kubeAPIServer: {serviceClusterIPRange: 10.96.0.0/12}\n  serviceClusterIPRange: 10.96.0.0/12", ""),
    ];
    assert_added(CLUSTER, &cases);
    assert_added("    rbac: {}", &[("alwaysAllow: {}", "field-conflict")]);
}

#[test]
fn inline_policies() {
    let policy = |statements: &str| format!("additionalPolicies: {{node: '[{statements}]'}}");
    let statement = r#"{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}"#;
    let cases = [
        (policy(""), "iam-policy"),
        (policy(r#"{"Effect": "Allow", "Action": 5}"#), "iam-policy"),
        (policy(r#"{"Effect": "Allow", "Principal": "*"}"#), "iam-policy"),
        (policy(r#"{"Effect": "Allow", "Condition": []}"#), "iam-policy"),
        (policy(&[statement; 300].join(",")), "iam-policy"),
        (policy(&[statement; 100].join(",")), ""),
        ("additionalPolicies: {bastion: '[]'}".to_owned(), ""),
    ];
    assert_added(CLUSTER, &cases.each_ref().map(|(line, rule)| (line.as_str(), *rule)));
}

#[test]
fn a_service_account_needs_a_statement() {
    let line = "serviceAccountExternalPermissions: [{name: a, namespace: b, aws: {inlinePolicy: '[]'}}]";
    assert_added("    legacy: false", &[(line, "iam-policy")]);
}

#[test]
fn a_group_names_the_cluster_of_its_file() {
    assert_eq!(errors(&[("cluster: demo.example.com", "cluster: other.example.com")]), ["cluster-label"]);
}

#[test]
fn an_instance_profile_serves_one_role() {
    let with = |line: &str| format!("{line}\n  iam: {{profile: 'arn:aws:iam::123456789012:instance-profile/x'}}");
    let shared = |one, other| errors(&[(one, &with(one)), (other, &with(other))]);
    assert_eq!(shared("maxSize: 6", "role: Master"), ["iam-policy"]);
    assert!(shared("maxSize: 6", "maxSize: 10").is_empty());
}

#[test]
fn load_balancers_and_access() {
    let cases = [
        ("accessLog: {interval: 5}", "field-required"),
        ("accessLog: {bucket: logs}", ""),
        ("securityGroupOverride: ''", "empty-string-refused"),
    ];
    assert_added("      class: Network", &cases);
    assert_added("  sshAccess:", &[("- 203.0.113.0/24", "duplicate-value")]);
    let bastion = ("  topology:", "  topology:\n    bastion: {loadBalancer: {type: Private}}");
    assert!(errors(&[bastion]).is_empty());
    assert_eq!(errors(&[bastion, ("role: Node", "role: Bastion")]), ["value-not-allowed"]);
    let named =
        ("    dns:\n      type: Public", "    dns: {type: None}\n    bastion: {bastionPublicName: b.example.com}");
    assert_eq!(errors(&[named, ("role: Node", "role: Bastion")]), ["field-conflict"]);
}

#[test]
fn subnets() {
    let cases = [
        ("- {name: more, type: Private, zone: eu-west-1a}", "subnet-cidr-invalid"),
        ("- {name: more, type: Private, zone: eu-west-1a, cidr: 172.20.32.0/19}", ""),
    ];
    assert_added("  subnets:", &cases);
    let without = ["64.0/19", "128.0/19", "0.0/22", "4.0/22"].map(|range| format!("    cidr: 172.20.{range}\n"));
    assert!(errors(&without.each_ref().map(|line| (line.as_str(), ""))).is_empty());
    let ipv6 = ("100.64.0.0/10", "'::/0'");
    assert_eq!(
        errors(&[
            ipv6,
            ("type: Private", "type: DualStack"),
            ("  - private-a\n  - private-b\n", "  - private-b\n"),
            ("  - private-a\n  - private-b\n", "  - private-b\n")
        ]),
        ["no-route-out"]
    );
}

#[test]
fn ranges_and_routes() {
    let cases = [
        ("nodePortAccess: [10.0.0.0/8, 10.0.0.0/8]", "duplicate-value"),
        ("additionalNetworkCIDRs: [10.1.0.0/16, 10.1.0.0/16]", "duplicate-value"),
        ("externalPolicies: {node: ['arn:aws:iam::aws:policy/X', 'arn:aws:iam::aws:policy/X']}", "duplicate-value"),
        ("serviceClusterIPRange: 100.64.0.0/29", "value-malformed"),
        ("serviceClusterIPRange: 100.64.0.0/28", ""),
    ];
    assert_added(CLUSTER, &cases);
    assert_added(
        "    type: Private",
        &[("additionalRoutes: [{cidr: 10.9.0.0/16, target: eigw-1}]", "value-malformed")],
    );
    let pods = |range| errors(&[("calico: {}", &format!("amazonvpc: {{}}\n  podCIDR: {range}"))]).concat();
    assert_eq!(["10.5.0.0/16", "100.96.0.0/16"].map(pods), ["address-range-conflict", ""]);
}

#[test]
fn calico_interface_patterns() {
    let check = |list| errors(&[("calico: {}", &format!("calico: {{ipv4AutoDetectionMethod: 'interface={list}'}}"))]);
    for list in ["*eth", "eth(0", "eth0, *en"] {
        assert_eq!(check(list), ["value-malformed"], "{list}");
    }
    for list in ["eth.*, en.+", "(eth|en)0", "eth[0-9]{1,2}"] {
        assert!(check(list).is_empty(), "{list}");
    }
}

#[test]
fn the_load_balancer_needs_a_place() {
    let no_api = ("  api:\n    loadBalancer:\n      class: Network\n      type: Public\n", "");
    assert!(errors(&[no_api]).is_empty());
    assert_eq!(errors(&[no_api, ("type: Public", "type: None")]), ["load-balancer-subnet"]);
    let external = "type:  Private\n    egress: External";
    let closed = ["type: Private", "type: Private", "type: Utility", "type: Utility"].map(|old| (old, external));
    assert_eq!(errors(&closed), ["load-balancer-subnet"]);
    assert!(errors(&[&closed[..], &[("type: Public", "type: Internal")]].concat()).is_empty());
}

#[test]
fn etcd() {
    assert_eq!(errors(&[("name: main", "name: leases")]), ["etcd-quorum"]);
    for (line, rule) in [
        ("version: 3.5.21", "etcd-version"),
        ("version: 3.6.12", ""),
        ("backups: {backupStore: 'azureblob://account/backups/main'}", "value-malformed"),
        ("backups: {backupStore: 's3://backups/main'}", ""),
    ] {
        assert_eq!(errors(&[("name: main", &format!("name: main\n    {line}"))]).concat(), rule, "{line}");
    }
}

#[test]
fn instance_types() {
    assert_eq!(errors(&[("m6i.xlarge", "mac1.metal")]), ["architecture-mismatch"]);
    assert!(errors(&[("  machineType: m6i.large\n", "")]).is_empty());
    assert_added("    - m5.xlarge", &[("- ''", "empty-string-refused")]);
    assert_added("  maxSize: 6", &[("cpuCredits: ''", "empty-string-refused")]);
}

#[test]
fn a_reserved_label_stops_only_a_group_from_being_created() {
    assert_added(CLUSTER, &[("cloudLabels: {Name: demo}", "")]);
    assert_added("  maxSize: 6", &[("cloudLabels: {Name: demo}", "cloud-label-reserved")]);
}

#[test]
fn an_empty_string_is_not_absent() {
    let empty = "empty-string-refused";
    let cluster = [
        ("cloudConfig: {nlbSecurityGroupMode: ''}", empty),
        ("cloudConfig: {nodeTags: ''}", empty),
        ("cloudConfig: {awsEBSCSIDriver: {version: ''}}", empty),
        ("assets: {containerProxy: '', containerRegistry: registry.example.com}", empty),
        ("assets: {containerProxy: ''}", ""),
        ("containerd: {packages: {urlArm64: ''}}", empty),
        ("kubeAPIServer: {proxyClientCertFile: ''}", empty),
        ("kubeAPIServer: {proxyClientCertFile: '', proxyClientKeyFile: ''}", ""),
    ];
    assert_added(CLUSTER, &cluster);
    assert_added(
        "      class: Network",
        &[("sslPolicy: ''", empty), ("subnets: [{name: utility-a, allocationId: ''}]", empty)],
    );
    assert_added("  maxSize: 6", &[("externalLoadBalancers: [{loadBalancerName: ''}]", empty)]);
}

#[test]
fn addresses_must_be_exact() {
    let ranges = [
        ("ipv6CIDR: 2001:db8::1/64", "subnet-cidr-invalid"),
        ("ipv6CIDR: 2001:db8::/200", "subnet-cidr-invalid"),
        ("ipv6CIDR: 2001:db8::/64", ""),
    ];
    assert_added("    cidr: 172.20.64.0/19", &ranges);
    for (address, rule) in [("999.1.1.1", "value-malformed"), ("192.0.2.255", "")] {
        let calico = format!("calico: {{ipv4AutoDetectionMethod: can-reach={address}}}");
        assert_eq!(errors(&[("calico: {}", &calico)]).concat(), rule);
    }
}

#[test]
fn a_group_inherits_subnets_of_one_type() {
    let (bare, utility) = (("  subnets:\n  - private-a\n  - private-b\n", ""), ("type: Private", "type: Utility"));
    let public = "  subnets:\n  - {name: public-a, type: Public, zone: eu-west-1a, cidr: 172.20.8.0/22}\n";
    assert!(errors(&[bare]).is_empty());
    assert_eq!(errors(&[bare, ("  subnets:\n", public)]), ["group-subnets"]);
    assert_eq!(errors(&[bare, utility, utility]), ["group-subnets"]);
}

#[test]
fn stores_and_downloads() {
    assert_eq!(errors(&[("s3://example-state", "example-state")]), ["value-malformed"]);
    let runc = |hash: &str| {
        format!("containerd: {{runc: {{packages: {{urlAmd64: 'https://example.com/r', hashAmd64: {hash}}}}}}}")
    };
    assert_added(CLUSTER, &[(&runc("abcd"), "value-malformed"), (&runc(&"a".repeat(64)), "")]);
}

#[test]
fn a_service_account_gets_one_role_and_each_policy_once() {
    const POLICY: &str = "'arn:aws:iam::123456789012:policy/app'";
    for (name, policies, rule) in [
        ("ebs-csi-controller-sa", 1, "duplicate-service-account"),
        ("cluster-autoscaler", 1, ""),
        ("app", 2, "duplicate-value"),
    ] {
        let policies = vec![POLICY; policies].join(", ");
        let iam = format!(
            "useServiceAccountExternalPermissions: true\n    serviceAccountExternalPermissions: \
             [{{name: {name}, namespace: kube-system, aws: {{policyARNs: [{policies}]}}}}]"
        );
        assert_eq!(errors(&[("legacy: false", &iam)]).concat(), rule, "{name}");
    }
}

#[test]
fn quantities_durations_and_blocks_that_are_on_by_default() {
    let cases = [
        ("kubeProxy: {cpuRequest: 1GB}", "wrong-type"),
        ("kubeProxy: {cpuRequest: 100m}", ""),
        ("kubelet: {imageMaximumGCAge: 2d}", "wrong-type"),
        ("kubeAPIServer: {serviceClusterIPRange: example}", "value-malformed"),
    ];
    for (line, rule) in cases {
        let edit = format!("  {line}\n");
        assert_eq!(errors(&[("  kubelet:\n    anonymousAuth: false\n", &edit)]).join(" and "), rule, "{line}");
    }
    assert_eq!(errors(&[("calico: {}", "cilium: {hubble: {metrics: [drop]}}")]), ["field-needs"]);
    assert!(errors(&[("calico: {}", "cilium: {hubble: {enabled: false}}")]).is_empty());
}

#[test]
fn the_default_machine_type_follows_an_arm64_image() {
    let written = "amd64-server-20260410\n  machineType: m6i.xlarge";
    assert!(errors(&[(written, "arm64-server-20260410")]).is_empty());
}

/// The messages of the errors for a Cluster and a group that have only these keys.
fn errors_on(cloud: &str, cluster: &str, group: &str) -> Vec<String> {
    let head = "apiVersion: kops.k8s.io/v1alpha2\nkind:";
    let text = format!(
        "{head} Cluster\nmetadata: {{name: a.k8s.local}}\nspec: {{cloudProvider: {cloud}, {cluster}}}\n---\n\
         {head} InstanceGroup\nmetadata: {{name: nodes, labels: {{kops.k8s.io/cluster: a.k8s.local}}}}\n\
         spec: {{role: Node, {group}}}\n"
    );
    let findings = Project::with(&[("cluster.yaml", text.as_str()), (".iglint.yaml", "kops-version: 1.36.2\n")])
        .findings(&["--no-base"]);
    let errors = findings.iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| finding["message"].to_string()).collect()
}

#[test]
fn other_clouds_refuse_their_own_zones_images_and_networks() {
    let zones = "subnets: [{name: a, type: Public, zone: VALUE}]";
    let two =
        |first| format!("subnets: [{{name: a, type: Public, zone: {first}}}, {{name: b, type: Public, zone: VALUE}}]");
    let range = "subnets: [{name: a, type: Public, region: eastus, cidr: VALUE}]";
    for (cloud, cluster, group, good, bad) in [
        ("hetzner", zones, "", "hel1", "hel1-dc2"),
        ("hetzner", zones, "", "hel1", "''"),
        ("hetzner", two("fsn1").as_str(), "", "hel1", "ash"),
        ("scaleway", zones, "", "nl-ams-1", "nl-ams"),
        ("scaleway", two("fr-par-1").as_str(), "", "fr-par-1", "fr-par-2"),
        ("azure", range, "", "10.0.0.0/20", "10.30.0.0/20"),
        ("azure", "", "zones: [VALUE]", "eastus-1", "eastus"),
        ("digitalocean", "api: {loadBalancer: {type: VALUE}}", "", "Public", "public"),
        ("digitalocean", "networkCIDR: VALUE", "", "10.1.0.0/16", "11.1.0.0/16"),
        ("gce", "", "image: VALUE", "project/image", "projects/project/global/images/image"),
        ("gce", "networkID: VALUE", "", "host/shared", "projects/host/networks/shared"),
        ("gce", "", "minSize: 2, maxSize: VALUE", "2", "-1"),
        ("openstack", "", "image: VALUE", "ubuntu", "''"),
    ] {
        let [good, bad] =
            [good, bad].map(|it| errors_on(cloud, &cluster.replace("VALUE", it), &group.replace("VALUE", it)));
        assert_eq!(bad.len(), good.len() + 1, "{cloud} {cluster} {group}: {good:?} against {bad:?}");
    }
}

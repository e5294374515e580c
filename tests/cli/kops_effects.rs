//! Effects of kOps edits that the recorded cases do not cover.

use serde_json::{Value, json};

use crate::support::{BASE, Project};

const NAMES: [&str; 4] = ["Cluster", "control-plane-a", "nodes", "spot"];

/// The healthy cluster with edits such as `nodes.kubelet.maxPods: 50`, separated by semicolons.
fn manifest(edits: &str) -> String {
    let mut objects: Vec<Value> = BASE.split("---\n").map(|text| serde_yaml::from_str(text).unwrap()).collect();
    for (path, value) in edits.split(';').filter_map(|edit| edit.trim().split_once(": ")) {
        let (name, path) = path.split_once('.').unwrap();
        let spec = &mut objects[NAMES.iter().position(|known| *known == name).unwrap()]["spec"];
        *path.split('.').fold(spec, |place, key| match key.parse::<usize>() {
            Ok(index) => &mut place[index],
            Err(_) => &mut place[key],
        }) = serde_yaml::from_str(value).unwrap();
    }
    objects.iter().map(|object| serde_yaml::to_string(object).unwrap()).collect::<Vec<_>>().join("---\n")
}

fn diff(before: &str, after: &str, flags: &[&str]) -> Value {
    let project = Project::with(&[("before/all.yaml", before), ("after/all.yaml", after)]);
    project.json("diff", &[&["after", "--base", "before"], flags].concat())
}

/// Each row is a starting point, an edit, and the effects on `control-plane-a`, `nodes` and `spot`.
#[track_caller]
fn assert_effects(kops: &str, rows: &[(&str, &str, &str)]) {
    for (start, edit, expected) in rows {
        let report = diff(&manifest(start), &manifest(&format!("{start};{edit}")), &["--kops-version", kops]);
        let effect = |name: &&str| {
            let group = report["groups"].as_array().unwrap().iter().find(|group| group["name"] == *name);
            group.map_or("none", |group| group["effect"].as_str().unwrap())
        };
        assert_eq!(NAMES[1..].iter().map(effect).collect::<Vec<_>>().join(" "), *expected, "{start} then {edit}");
    }
}

#[test]
fn the_same_value_in_other_words_changes_nothing() {
    let rows = [
        ("", "nodes.rootVolumeType: gp3; nodes.rootVolumeIops: 3000; nodes.kubelet: {}"),
        ("", "Cluster.kubeProxy: {cpuRequest: 100m, logLevel: 2}; Cluster.kubelet.shutdownGracePeriod: 30s"),
        ("", "nodes.subnets: [private-b, private-a]; spot.subnets: null"),
        ("", "Cluster.kubelet.anonymousAuth: true"),
        ("", "Cluster.masterPublicName: api.demo.example.com; Cluster.etcdClusters.0.etcdMembers.0.name: b"),
        ("", "Cluster.authorization: null"),
        ("nodes.warmPool.minSize: 1", "Cluster.networking.calico.version: v3.29.0"),
        ("", "nodes.instanceInterruptionBehavior: terminate"),
        ("", "nodes.rootVolumeEncryptionKey: alias/unused"),
        ("nodes.maxInstanceLifetime: 48h", "nodes.maxInstanceLifetime: 2880m"),
        ("nodes.taints: ['a:NoSchedule', 'b:NoSchedule']", "nodes.taints: ['b:NoSchedule', 'a:NoSchedule']"),
        ("nodes.volumes: [{device: /dev/xvdd, size: 9}]", "nodes.volumes.0.type: gp3"),
        ("Cluster.networking: {cilium: {}}", "Cluster.networking.cilium: {ipam: kubernetes, debug: false}"),
    ];
    assert_effects("1.36.2", &rows.map(|(start, edit)| (start, edit, "none none none")));
}

#[test]
fn a_computed_default_written_out_changes_nothing() {
    let edits = [
        "Cluster.keyStore: s3://example-state/demo.example.com/pki",
        "Cluster.kubeProxy.image: registry.k8s.io/kube-proxy:v1.34.3",
        "Cluster.kubeControllerManager: {clusterName: demo.example.com, cloudProvider: external}",
        "Cluster.kubeAPIServer: {apiServerCount: 1, requestheaderAllowedNames: [aggregator]}",
        "Cluster.kubeAPIServer.serviceAccountJWKSURI: https://api.internal.demo.example.com/openid/v1/jwks",
        "Cluster.containerd: {version: 2.2.4, runc: {version: 1.3.5}}",
        "Cluster.masterKubelet.featureGates.ImageVolume: 'true'",
        "nodes.nodeLabels: {node-role.kubernetes.io/node: ''}",
    ];
    assert_effects("1.36.2", &edits.map(|edit| ("", edit, "none none none")));
}

#[test]
fn a_value_near_a_computed_default_rolls() {
    assert_effects(
        "1.36.2",
        &[
            ("", "Cluster.containerd: {version: 2.2.4, runc: {version: 1.3.4}}", "roll roll roll"),
            ("", "Cluster.kubeProxy.image: registry.k8s.io/kube-proxy:v1.34.2", "roll roll roll"),
            ("", "Cluster.kubeAPIServer.apiServerCount: 3", "roll none none"),
            ("", "nodes.kubelet.featureGates.ImageVolume: 'true'", "none roll none"),
        ],
    );
}

#[test]
fn an_edit_reaches_only_some_groups() {
    assert_effects(
        "1.36.2",
        &[
            ("nodes.kubelet.maxPods: 60", "Cluster.kubelet.maxPods: 70", "roll none roll"),
            ("Cluster.masterKubelet.maxPods: 60", "Cluster.kubelet.maxPods: 70", "none roll roll"),
            ("", "Cluster.hooks: [{name: a, manifest: b, roles: [Master]}]", "roll none none"),
            ("spot.role: Bastion", "Cluster.kubernetesVersion: 1.34.4", "roll roll none"),
            ("spot.role: Bastion", "Cluster.cloudLabels.team: web", "roll roll roll"),
            ("spot.maxPrice: '0.1'", "spot.mixedInstancesPolicy: null", "none none roll"),
            ("nodes.warmPool.minSize: 1", "nodes.warmPool.minSize: 2", "none in-place none"),
            ("Cluster.kubeProxy.enabled: false", "Cluster.kubeProxy.proxyMode: ipvs", "none none none"),
            ("", "nodes.iam.profile: arn:aws:iam::123456789012:instance-profile/own", "roll roll none"),
            ("", "Cluster.api.loadBalancer.additionalSecurityGroups: [sg-1]", "roll none none"),
            ("", "Cluster.configBase: s3://other/demo.example.com", "roll none none"),
            ("", "Cluster.kubeProxy.enabled: true", "roll roll roll"),
            ("", "Cluster.karpenter.enabled: true", "roll roll roll"),
            ("Cluster.kubeDNS.nodeLocalDNS.enabled: true", "Cluster.kubeDNS.domain: other.local", "roll roll roll"),
            ("", "nodes.minSize: few", "none unknown none"),
        ],
    );
}

#[test]
fn the_release_and_the_cloud_matter() {
    assert_effects("1.26.6", &[("", "Cluster.etcdClusters.0.cpuRequest: 300m", "roll none none")]);
    assert_effects("1.18.3", &[("", "Cluster.cloudLabels.team: web", "in-place in-place roll")]);
    assert_effects("1.23.0", &[("", "nodes.packages: [nfs-common]", "none none none")]);
    assert_effects(
        "1.36.2",
        &[
            ("Cluster.cloudProvider: gce", "nodes.maxSize: 9; spot.machineType: e2-medium", "none none roll"),
            ("Cluster.cloudProvider: openstack", "nodes.maxSize: 9", "none roll none"),
            ("Cluster.cloudProvider: azure", "nodes.machineType: Standard_B2s", "none in-place none"),
        ],
    );
}

#[test]
fn private_values_are_not_printed() {
    let edits = "nodes.additionalUserData: [{name: a, type: text/x-shellscript, content: hunter2}];
        Cluster.fileAssets: [{name: a, path: /a, content: hunter2}];
        Cluster.networking: {amazonvpc: {env: [{name: A, value: hunter2}]}};
        Cluster.assets.fileRepository: https://me:hunter2@example.com/files";
    let report = diff(&manifest(""), &manifest(edits), &[]).to_string();
    assert!(report.contains("spec.additionalUserData") && !report.contains("hunter2"), "{report}");
}

#[test]
fn commands_follow_the_target_and_the_upgrade() {
    let commands = |edit, flags| diff(&manifest(""), &manifest(edit), flags)["groups"][0]["commands"].clone();
    assert_eq!(commands("nodes.maxSize: 9", &[]), json!(["kops update cluster --name demo.example.com --yes"]));
    assert_eq!(
        commands("Cluster.kubernetesVersion: 1.35.1", &[]),
        json!(["kops reconcile cluster --name demo.example.com --yes"])
    );
    assert_eq!(
        commands("nodes.image: other", &["--kops-target", "terraform"]),
        json!([
            "kops update cluster --name demo.example.com --target terraform",
            "terraform apply",
            "kops rolling-update cluster --name demo.example.com --yes"
        ])
    );
}

#[test]
fn another_api_version_is_unknown_only_when_it_changes() {
    let [before, after] = ["", "nodes.maxSize: 9"].map(|edit| manifest(edit).replace("v1alpha2", "v1alpha1"));
    let report = diff(&before, &after, &[]);
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(
        groups.iter().map(|g| json!([g["name"], g["effect"]])).collect::<Vec<_>>(),
        [json!(["nodes", "unknown"])]
    );
}

#[test]
fn a_karpenter_group_rolls_only_for_what_reaches_its_pool_or_class() {
    let start = "Cluster.karpenter.enabled: true; spot.manager: Karpenter";
    let rows = [
        ("spot.mixedInstancesPolicy.instanceRequirements.cpu.min: '2'", "none none none"),
        ("spot.mixedInstancesPolicy.onDemandAboveBase: 50", "none none none"),
        ("spot.mixedInstancesPolicy.instances: [m5.xlarge, m6a.xlarge]", "none none none"),
        ("spot.suspendProcesses: [AZRebalance]; spot.instanceMetadata.httpPutResponseHopLimit: 3", "none none none"),
        ("spot.mixedInstancesPolicy.spotInstancePools: 2; spot.minSize: 3", "none none in-place"),
        ("spot.mixedInstancesPolicy.onDemandAboveBase: 100", "none none roll"),
        ("spot.mixedInstancesPolicy.instances: [m5.xlarge]", "none none roll"),
        ("spot.mixedInstancesPolicy: null", "none none roll"),
        ("spot.maxPrice: '0.1'", "none none roll"),
        ("spot.rootVolumeSize: 200", "none none roll"),
    ];
    assert_effects("1.36.2", &rows.map(|(edit, expected)| (start, edit, expected)));
}

#[test]
fn a_warm_pool_rolls_with_the_images_that_it_pulls() {
    let warm = "nodes.warmPool.minSize: 1";
    let mirrored = &format!("{warm}; Cluster.cloudControllerManager.image: example.com/ccm:1");
    let hooked = &format!("{warm}; nodes.warmPool.enableLifecycleHook: true");
    assert_effects(
        "1.36.2",
        &[
            (warm, "Cluster.cloudConfig.awsEBSCSIDriver.version: v1.2.3", "none roll none"),
            (warm, "Cluster.cloudConfig.awsEBSCSIDriver.version: v1.58.0", "none none none"),
            (warm, "Cluster.cloudControllerManager.image: example.com/ccm:1", "none roll none"),
            (mirrored, "Cluster.cloudControllerManager.image: example.com/ccm:2", "none none none"),
            (warm, "Cluster.networking.calico.registry: quay.io", "none roll none"),
            (warm, "nodes.warmPool.lifecycleHookTimeout: 900", "none none none"),
            (hooked, "nodes.warmPool.lifecycleHookTimeout: 900", "none in-place none"),
        ],
    );
}

#[test]
fn the_first_and_the_last_group_on_flatcar_roll_the_others() {
    let (first, second) = ("spot.image: 075585003325/Flatcar-stable-1", "nodes.image: flatcar/Flatcar-stable-1");
    assert_effects(
        "1.36.2",
        &[
            ("", first, "roll roll roll"),
            (first, "spot.image: ami-1", "roll roll roll"),
            (first, second, "none roll none"),
            (first, "Cluster.kubelet.volumePluginDirectory: /var/lib/kubelet/volumeplugins/", "none none none"),
            ("nodes.kubelet.volumePluginDirectory: /opt/plugins", first, "roll none roll"),
        ],
    );
}

#[test]
fn defaults_and_networks_depend_on_the_cloud_and_the_address_family() {
    let (ipv6, gce) = ("Cluster.nonMasqueradeCIDR: '::/0'", "Cluster.cloudProvider: gce");
    assert_effects(
        "1.36.2",
        &[
            (ipv6, "Cluster.kubeAPIServer.bindAddress: '::'", "none none none"),
            (ipv6, "Cluster.kubeAPIServer.bindAddress: 0.0.0.0", "roll none none"),
            (ipv6, "Cluster.kubelet.clusterDNS: 'fd00:5e4f:ce::a'", "none none none"),
            (ipv6, "Cluster.serviceClusterIPRange: 'fd00:5e4f:ce::/108'", "none none none"),
            (gce, "Cluster.networkID: host/shared", "roll roll roll"),
            (gce, "Cluster.subnets.1.id: shared", "none roll roll"),
            (gce, "Cluster.cloudConfig.multizone: true", "none none none"),
            (gce, "Cluster.kubeControllerManager.configureCloudRoutes: false", "none none none"),
            ("Cluster.cloudProvider: hetzner", "nodes.cloudLabels.tier: app", "none in-place none"),
            ("Cluster.cloudProvider: hetzner", "nodes.manager: other", "none none none"),
            ("", "Cluster.cloudLabels: {kubernetes.io/cluster/demo.example.com: owned}", "none none none"),
            ("", "Cluster.kubeScheduler.burst: 0", "none none none"),
            ("", "Cluster.containerd.runc.packages: {}", "roll roll roll"),
            ("", "spot.mixedInstancesPolicy: null", "none none in-place"),
        ],
    );
}

#[test]
fn a_label_without_a_value_is_set_to_the_empty_string() {
    let rows = [
        ("", "nodes.nodeLabels.worker: null", "none roll none"),
        ("nodes.nodeLabels.worker: ''", "nodes.nodeLabels.worker: null", "none none none"),
    ];
    assert_effects("1.34.0", &rows);
}

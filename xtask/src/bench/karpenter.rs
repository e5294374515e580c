//! The benchmark's Karpenter pools, as Helm and kustomize deploy them.

use anyhow::Result;

use super::tree::Tree;

const CLASS: &str = include_str!("../../../examples/karpenter-tag-rolls-pools/after/class.yaml");

fn pool(name: &str, cpus: &str) -> String {
    format!(
        "apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {name}
spec:
  limits:
    cpu: {cpus}
  template:
    spec:
      nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}
      requirements:
      - {{key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m]}}
      - {{key: kubernetes.io/arch, operator: In, values: [amd64]}}
"
    )
}

/// Three pools.
fn add_chart(tree: &mut Tree, name: &str) {
    let pools =
        format!("{{{{- range .Values.pools }}}}\n---\n{}{{{{- end }}}}\n", pool("{{ . }}", "{{ $.Values.cpus }}"));
    tree.add(format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"));
    tree.add(format!("{name}/values.yaml"), "pools: [web, batch, system]\ncpus: 100\n");
    tree.add(format!("{name}/templates/class.yaml"), CLASS);
    tree.add(format!("{name}/templates/pools.yaml"), pools);
}

pub fn charts(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count * 3);
    (0..count).for_each(|number| add_chart(&mut tree, &format!("chart-{number}")));
    Ok(tree)
}

pub fn chart_environments(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count * 3);
    add_chart(&mut tree, "pools");
    (0..count).for_each(|number| tree.add(format!("pools/values-e{number}.yaml"), format!("cpus: {}\n", 101 + number)));
    Ok(tree)
}

pub fn overlays(count: usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count);
    tree.add("base/kustomization.yaml", "resources: [class.yaml, pool.yaml]\n");
    tree.add("base/class.yaml", CLASS);
    tree.add("base/pool.yaml", pool("web", "100"));
    for number in 0..count {
        let patch = format!("[{{op: replace, path: /spec/limits/cpu, value: {}}}]", 101 + number);
        let text = format!("resources: [../../base]\npatches:\n- target: {{kind: NodePool}}\n  patch: '{patch}'\n");
        tree.add(format!("overlays/e{number}/kustomization.yaml"), text);
    }
    Ok(tree)
}

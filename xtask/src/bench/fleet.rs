//! Writes the inputs that the benchmark times.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

const BASE: &str = include_str!("../../../tests/cases/kops/base.yaml");

/// Each is valid, and gives no finding. `extra` is added to the `spec` of every group of workers.
fn objects(cluster: usize, workers: usize, extra: &str) -> Result<Vec<(String, String)>> {
    let base = BASE.replace("demo.example.com", &format!("c{cluster}.example.com"));
    let documents: Vec<&str> = base.split("---\n").collect();
    let [cluster_text, control_plane, on_demand, spot] = documents.try_into().ok().context("base.yaml has changed")?;
    let mut objects = vec![("cluster".into(), cluster_text.into()), ("control-plane-a".into(), control_plane.into())];
    for number in 0..workers {
        let (text, name) = [(on_demand, "nodes"), (spot, "spot")][number % 2];
        let mut text = text.replace(&format!("  name: {name}\n"), &format!("  name: {name}-{number}\n"));
        write!(text, "  nodeLabels:\n    team: team-{number}\n  cloudLabels:\n    owner: team-{number}\n")?;
        write!(text, "  rootVolumeSize: {}\n{extra}", 100 + (cluster + number) % 100)?;
        objects.push((format!("{name}-{number}"), text));
    }
    Ok(objects)
}

/// A folder of ten files for each cluster.
pub fn clusters(directory: &Path, count: usize) -> Result<()> {
    for cluster in 0..count {
        let folder = directory.join(format!("c{cluster}"));
        fs::create_dir_all(&folder)?;
        for (name, text) in objects(cluster, 8, "")? {
            fs::write(folder.join(format!("{name}.yaml")), text)?;
        }
    }
    Ok(())
}

fn one_file(directory: &Path, name: &str, text: &str) -> Result<()> {
    fs::create_dir_all(directory)?;
    Ok(fs::write(directory.join(name), text)?)
}

fn one_cluster(directory: &Path, groups: usize, extra: &str) -> Result<()> {
    let documents: Vec<String> = objects(0, groups, extra)?.into_iter().map(|(_, text)| text).collect();
    one_file(directory, "cluster.yaml", &documents.join("---\n"))
}

pub fn groups_in_one_file(directory: &Path, count: usize) -> Result<()> {
    one_cluster(directory, count, "")
}

/// Two in each group, all in one file.
pub fn findings(directory: &Path, count: usize) -> Result<()> {
    one_cluster(directory, count / 2, "  rootVolumeIops: many\n  favouriteColour: green\n")
}

pub fn terraform_groups(directory: &Path, count: usize) -> Result<()> {
    let mut text = String::from(
        "module \"eks\" {\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"20.8.0\"\n  \
         cluster_name = \"demo\"\n  cluster_version = \"1.31\"\n  eks_managed_node_groups = {\n",
    );
    for number in 0..count / 2 {
        writeln!(text, "    team-{number} = {{ instance_types = [\"m6i.large\"], min_size = 1, max_size = 5 }}")?;
    }
    text += "  }\n}\n";
    for number in 0..count / 2 {
        writeln!(
            text,
            "resource \"aws_eks_node_group\" \"team_{number}\" {{\n  cluster_name = \"demo\"\n  \
             node_group_name_prefix = \"team-{number}\"\n  instance_types = [\"m6i.large\"]\n  \
             scaling_config {{\n    min_size = 1\n    max_size = 5\n    desired_size = 1\n  }}\n}}"
        )?;
    }
    one_file(directory, "main.tf", &text)
}

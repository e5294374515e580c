//! The benchmark's kOps manifests.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::tree::Tree;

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

fn folders(count: usize, name_of: fn(usize) -> usize) -> Result<Tree> {
    let mut tree = Tree::of_groups(count * 9);
    for folder in 0..count {
        objects(name_of(folder), 8, "")?
            .into_iter()
            .for_each(|(name, text)| tree.add(format!("c{folder}/{name}.yaml"), text));
    }
    Ok(tree)
}

/// A folder of ten files for each cluster.
pub fn clusters(count: usize) -> Result<Tree> {
    folders(count, |folder| folder)
}

pub fn clusters_of_one_name(count: usize) -> Result<Tree> {
    folders(count, |_| 0)
}

/// One file of each cluster is named, and brings in the others for context.
pub fn file_arguments(count: usize) -> Result<Tree> {
    let args = (0..count).map(|folder| format!("c{folder}/nodes-0.yaml")).collect();
    Ok(Tree { args, groups: count, ..clusters(count)? })
}

pub fn overrides(count: usize) -> Result<Tree> {
    let mut tree = clusters(count)?;
    let item = |folder| format!("- paths: c{folder}/**\n  kops-version: '1.34'\n  ignore: [kops/nodes-roll]\n");
    tree.add(".iglint.yaml", format!("overrides:\n{}", String::from_iter((0..count).map(item))));
    Ok(tree)
}

/// `edit` gets each worker's name and text.
fn one_file(groups: usize, extra: &str, edit: &dyn Fn(&str, &str) -> String) -> Result<Tree> {
    let documents = objects(0, groups, extra)?.into_iter().enumerate();
    let documents = documents.map(|(position, (name, text))| if position < 2 { text } else { edit(&name, &text) });
    let mut tree = Tree::of_groups(groups + 1);
    tree.add("cluster.yaml", Vec::from_iter(documents).join("---\n"));
    Ok(tree)
}

pub fn groups_in_one_file(count: usize) -> Result<Tree> {
    one_file(count, "", &|_, text| text.to_owned())
}

/// Two in each group.
pub fn findings(count: usize) -> Result<Tree> {
    one_file(count / 2, "  rootVolumeIops: many\n  favouriteColour: green\n", &|_, text| text.to_owned())
}

pub fn ignore_comments(count: usize) -> Result<Tree> {
    one_file(count, "  favouriteColour: green # iglint: ignore[kops/unknown-field] a fork\n", &|_, text| {
        text.to_owned()
    })
}

/// Each accepts a roll.
pub fn accept_comments(count: usize) -> Result<Tree> {
    let edit = |name: &str, text: &str| format!("# iglint: accept[{name}] faster\n{}", text.replace("m6i.", "m7i."));
    Ok(Tree { base: groups_in_one_file(count)?.files, ..one_file(count, "", &edit)? })
}

pub fn unknown_instance_types(count: usize) -> Result<Tree> {
    one_file(count, "", &|name, text| text.replace("large\n", &format!("lar{}\n", name.replace('-', ""))))
}

pub fn user_data(count: usize) -> Result<Tree> {
    let script = "  additionalUserData:\n  - name: setup.sh\n    type: text/x-shellscript\n    content: |\n      \
                  #!/bin/bash\n      set -eu\n      sysctl -w vm.max_map_count=262144\n";
    one_file(count, script, &|_, text| text.to_owned())
}

pub fn template_environments(count: usize) -> Result<Tree> {
    let mut tree = groups_in_one_file(8)?;
    tree.files.iter_mut().for_each(|(_, text)| *text = text.replace("c0.example.com", "{{ .name }}"));
    let mut config = String::from("environments:\n");
    for number in 0..count {
        writeln!(config, "  e{number}: {{values: values/e{number}.yaml}}")?;
        tree.add(format!("values/e{number}.yaml"), format!("name: e{number}.example.com\n"));
    }
    tree.add(".iglint.yaml", config);
    Ok(Tree { groups: count * 9, ..tree })
}

/// One cluster among files that were all edited since the base, which the clone has yet to download.
pub fn blobless_clone(count: usize) -> Result<Tree> {
    let revision = |word: &str| -> Result<Tree> {
        let mut tree = clusters(1)?;
        (0..count)
            .for_each(|number| tree.add(format!("app/{number}.json"), format!("\"{word} {number}\"\n").repeat(2000)));
        Ok(tree)
    };
    Ok(Tree { base: revision("old")?.files, is_blobless: true, ..revision("new")? })
}

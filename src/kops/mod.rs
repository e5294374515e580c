//! kOps manifests: Cluster, InstanceGroup and SSHCredential.

mod context;
mod edit;
mod effects;
mod fields;
mod gather;
mod manifest;
mod model;
mod pairing;
mod releases;
mod rules;
mod runner;
mod spotinst;
mod tool;
mod v1alpha3;

use rayon::prelude::*;

use crate::lint::{Analysis, Dialect, Input, Page, Unit};
use crate::source::SourceFile;
use tool::{Pins, Tool};

pub struct Kops;

impl Dialect for Kops {
    fn pages(&self) -> Vec<Page> {
        let of_effects = rules::EFFECT_RULES.iter().map(|&(_, page)| page);
        rules::all().map(|rule| rule.page).chain(of_effects).collect()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::mentions_kops(&file.text) || tool::is_version_file(&file.path)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let Input { sources, current, .. } = *input;
        let (manifests, old_manifests) = gather::manifests(input);
        let clusters = pairing::pair(&manifests, sources);
        let pins = Pins::new(current, sources);
        let of_files = manifests.par_iter().map(|manifest| runner::check_manifest(manifest, sources));
        let of_clusters = clusters
            .par_iter()
            .map(|cluster| runner::check_cluster(cluster, &Tool::resolve(cluster, input, &pins), sources));
        let mut analysis = of_files.chain(of_clusters).reduce(Analysis::default, Analysis::merge);
        let unit = |cluster: &model::Cluster| Unit {
            files: cluster.objects().map(manifest::Object::file).collect(),
            reads: pins.candidates(sources[cluster.file].directory()),
        };
        analysis.units.extend(clusters.iter().map(unit));
        if input.base.is_none() {
            return analysis;
        }

        let old_clusters = pairing::pair(&old_manifests, sources);
        analysis.units.extend(old_clusters.iter().map(unit));
        let old = edit::Side { clusters: &old_clusters, manifests: &old_manifests };
        let edits = edit::edits(&old, &edit::Side { clusters: &clusters, manifests: &manifests }, sources);
        let of_edits = edits.par_iter().filter_map(|edit| {
            let cluster = edit.latest()?;
            Some(runner::check_edit(edit, cluster, &Tool::resolve(cluster, input, &pins), sources))
        });
        let base_comments = old_manifests.iter().flat_map(|manifest| manifest.comments.iter().copied()).collect();
        Analysis { base_comments, ..analysis }.merge(of_edits.reduce(Analysis::default, Analysis::merge))
    }
}

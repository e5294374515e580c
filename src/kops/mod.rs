//! kOps manifests: Cluster, InstanceGroup and SSHCredential.

mod context;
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

use rayon::prelude::*;

use crate::lint::{Analysis, Dialect, Input, Page};
use crate::source::SourceFile;

pub struct Kops;

impl Dialect for Kops {
    fn pages(&self) -> Vec<Page> {
        rules::RULES.iter().map(|rule| rule.page).collect()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::mentions_kops(&file.text) || tool::is_version_file(&file.path)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let manifests = gather::manifests(input.current, input.sources);
        let clusters = pairing::pair(&manifests, input.sources);
        let pins = tool::Pins::new(input.current, input.sources);
        let of_files = manifests.par_iter().map(|manifest| runner::check_manifest(manifest, input.sources));
        let of_clusters = clusters.par_iter().map(|cluster| Analysis {
            findings: runner::check_cluster(cluster, &tool::Tool::resolve(cluster, input, &pins), input),
            ..Analysis::default()
        });
        of_files.chain(of_clusters).reduce(Analysis::default, Analysis::merge)
    }
}

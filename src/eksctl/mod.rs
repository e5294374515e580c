//! eksctl's ClusterConfig.

mod manifest;
mod model;
mod rules;
mod runner;

use rayon::prelude::*;

use crate::lint::{Analysis, Dialect, Input, Page, SubjectKind};
use crate::source::SourceFile;
use manifest::Manifest;

pub struct Eksctl;

impl Dialect for Eksctl {
    fn pages(&self) -> Vec<Page> {
        rules::all().map(|rule| rule.page).collect()
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        Vec::new()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::FAMILY.is_mentioned(&file.text)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let manifests = input.current.files.par_iter().filter_map(|&file| Manifest::read(file, input.sources));
        manifests.map(|manifest| runner::check(&manifest, input.sources)).reduce(Analysis::default, Analysis::merge)
    }
}

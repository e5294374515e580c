//! Karpenter's NodePool and EC2NodeClass.

mod catalogue;
mod manifest;
mod model;
mod pairing;
mod requirement;
mod rules;
mod runner;
mod selection;

use std::sync::Arc;

use rayon::prelude::*;

use crate::lint::{Analysis, Dialect, Input, Page, SubjectKind};
use crate::source::SourceFile;
use manifest::Manifest;
use pairing::Fleet;

pub struct Karpenter;

impl Dialect for Karpenter {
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
        let sources = input.sources;
        let manifests: Vec<_> =
            input.current.files.par_iter().filter_map(|&file| Manifest::read(file, sources).map(Arc::new)).collect();
        let fleet = Fleet::new(&manifests, sources);
        manifests.par_iter().map(|m| runner::check_manifest(m, &fleet)).reduce(Analysis::default, Analysis::merge)
    }
}

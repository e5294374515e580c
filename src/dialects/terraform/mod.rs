//! Terraform: the node groups of EKS, GKE and AKS, and Auto Scaling groups, from the source alone.
//!
//! iglint simulates a plan. The base revision of a root module is evaluated first and stands for the state; the
//! current revision is then evaluated against it.

mod address;
mod analysis;
mod cloud;
mod cloudposse;
mod deployments;
mod describe;
mod discovery;
mod dormant;
mod ecs;
mod effects;
mod eks_module;
mod eval;
mod evaluation;
mod files;
mod functions;
mod gke_module;
mod inline_pools;
mod limits;
mod manifests;
mod members;
mod module;
mod plan;
mod plan_file;
mod planner;
mod provider;
mod remote;
mod resource;
mod root;
mod rules;
mod sensitive;
mod subjects;
mod terragrunt;
mod typed_tree;
mod upgrade;
mod value;
mod version_range;

use std::sync::LazyLock;

use deployments::Search;
use files::Files;
pub use plan_file::PlanFile;

use crate::dialect::{Analysis, Dialect, Input, SubjectKind};
use crate::finding::Page;
use crate::source::SourceFile;

/// Evaluation recurses through references, up to `limits::EVALUATION_DEPTH`. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;

/// Its threads start with the first root module, and serve every later check.
static POOL: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

pub struct Terraform {
    /// From `--plan`.
    pub plan: Option<PlanFile>,
}

impl Dialect for Terraform {
    fn pages(&self) -> Vec<Page> {
        rules::all().map(|rule| rule.page.clone()).chain(effects::PAGES.iter().cloned()).collect()
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        subjects::kinds()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        files::is_claimed(&file.path)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let saved_plan = self.plan.as_ref().filter(|_| !input.is_base);
        let shared = files::Shared::default();
        let current = Files::new(input.current, input, &shared);
        let base = input.base.map(|base| Files::new(base, input, &shared));
        if current.directories().next().is_none()
            && saved_plan.is_none()
            && base.iter().all(|base| base.directories().next().is_none())
        {
            return Analysis::default();
        }
        let run = || {
            let search = Search::new(&current, base.as_ref(), input);
            let (mut analysis, dormant) = match saved_plan {
                Some(file) => {
                    (analysis::with_plan(file, &search.directories(), &current, base.as_ref(), input), Vec::new())
                }
                None => {
                    let (analyses, dormant): (Vec<_>, Vec<_>) =
                        analysis::of_all(&search, &current, base.as_ref(), input).into_iter().unzip();
                    (analyses.into_iter().fold(Analysis::default(), Analysis::merge), dormant)
                }
            };
            dormant::report(dormant, &search.called, &mut analysis, &current);
            analysis
        };
        match &*POOL {
            Some(pool) => pool.install(run),
            None => run(),
        }
    }
}

//! Builds one environment in one revision.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::budget::Budget;
use super::build::{ADVICE, Builder, Layer, Record};
use super::discover::Plan;
use super::files::{Files, Reach, Target};
use super::{metadata, print, substitute};
use crate::source::{Draft, FileId, Placement, SourceFile, Sources, Span, Unchecked};
use crate::syntax::Field;
use crate::text::code;

pub struct Built {
    pub record: Record,
    draft: Draft,
    /// The file that stands for the rendering: the kustomization, or else what deploys the directory.
    pub home: FileId,
    pub has_pools: bool,
    is_incomplete: bool,
    /// Why nothing of it is known, if it exceeds a limit.
    pub refusal: Option<String>,
    /// The ConfigMaps and Secrets that Flux takes variables from.
    variable_sources: Vec<String>,
}

impl Plan {
    fn contents(&self, files: &Files) -> Vec<Target> {
        match &self.deployment {
            Some(deployment) => deployment.contents(files),
            None => Vec::from_iter(files.kustomization_in(&self.directory).map(Target::Kustomization)),
        }
    }

    fn reaches(&self, files: &Files) -> Vec<Reach> {
        let reach = |target| match target {
            Target::Kustomization(file) => files.reach(file),
            Target::File(file) => Reach { bears: files.marks(file).holds_objects, ..Reach::default() },
            Target::Unknown(_) => Reach::default(),
        };
        self.contents(files).into_iter().map(reach).collect()
    }

    pub fn bears(&self, files: &Files) -> bool {
        self.reaches(files).iter().any(|reach| reach.bears)
    }

    pub fn build(&self, files: &Files) -> Option<Built> {
        let deployer = self.deployment.as_ref().and_then(|deployment| files.read(&deployment.file));
        let own = files.kustomization_in(&self.directory);
        let home = own.or(deployer)?;
        let additions = self.deployment.as_ref().and_then(|deployment| deployment.additions.as_ref()).map(Field::new);
        let has_components = additions.is_some_and(|additions| additions.child("components").is_set());
        let budget = &Budget::default();
        let mut builder =
            Builder::new(files, budget, has_components || self.reaches(files).iter().any(|it| it.has_replacements));
        let mut layer = Layer::default();
        match own {
            Some(file) => builder.kustomization(file, &mut layer),
            None => self.contents(files).into_iter().for_each(|it| builder.add(it, Span::new(home, 0..0), &mut layer)),
        }
        let mut variable_sources = Vec::new();
        if let Some((additions, deployer)) = additions.zip(deployer) {
            builder.record.reads.insert(builder.path(deployer));
            builder.record.comments.extend(&files.parse(deployer).comments);
            builder.transform(additions, &self.directory, &mut layer);
            let sources = additions.get("postBuild.substituteFrom").items();
            variable_sources.extend(sources.filter_map(|source| Some(source.child("name").str()?.to_owned())));
        }
        metadata::follow_references(&mut layer, budget);
        if let Some(additions) = additions {
            layer
                .objects
                .iter_mut()
                .for_each(|it| substitute::apply(&mut it.root, additions.child("postBuild"), budget));
        }
        let mut built = Built { variable_sources, ..Built::new(builder, layer, home) };
        if let Some(deployer) =
            deployer.filter(|_| !built.variable_sources.is_empty() && built.draft.text.contains("${"))
        {
            let reason = "iglint does not read Flux's `substituteFrom`, so its variables are unknown".to_owned();
            built.record.unchecked.push(Unchecked { path: files.sources[deployer].path.clone(), reason });
        }
        Some(built)
    }
}

impl Built {
    fn new(builder: Builder, mut layer: Layer, home: FileId) -> Self {
        layer.objects.retain(|object| object.is_karpenter() && !object.is_local());
        let (sources, budget, mut record) = (builder.files.sources, builder.budget, builder.record);
        let mut draft = print::documents(&layer.objects, budget, sources);
        let name = sources.display(&sources[home].path);
        let refusal = budget.excess().map(|excess| format!("the build of {} {excess}; {ADVICE}", code(&name)));
        if let Some(reason) = refusal.clone() {
            // What was found in half a build may not hold in the whole.
            (draft, record.findings, record.hits) = Default::default();
            record.unchecked = vec![Unchecked { path: sources[home].path.clone(), reason }];
        }
        Self {
            record,
            draft,
            home,
            has_pools: layer.objects.iter().any(|object| ["NodePool", "Provisioner"].contains(&object.kind())),
            is_incomplete: layer.is_open || refusal.is_some(),
            refusal,
            variable_sources: Vec::new(),
        }
    }

    /// These files as they stand, which is how they were applied before a kustomization took them in.
    pub fn bare(paths: &BTreeSet<PathBuf>, files: &Files) -> Option<Self> {
        let found: Vec<FileId> = paths.iter().filter_map(|path| files.read(path)).collect();
        let home = *found.first()?;
        let budget = Budget::default();
        let (mut builder, mut layer) = (Builder::new(files, &budget, false), Layer::default());
        found.into_iter().for_each(|file| builder.add(Target::File(file), Span::new(file, 0..0), &mut layer));
        Some(Self::new(builder, layer, home))
    }

    pub fn file(&self, plan: &Plan, environment: Option<&str>, sources: &Sources) -> SourceFile {
        let mut file = self.draft.clone().into_file(&sources[self.home]);
        file.environment = environment.map(str::to_owned);
        file.placement = Some(Placement::new(&plan.directory, environment, self.is_incomplete));
        file
    }

    /// The edited files that may give Flux a variable that is still unknown here.
    pub fn edited_variables(&self, edited: &BTreeSet<PathBuf>, files: &Files) -> Vec<Unchecked> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let names = || self.draft.text.split("${").skip(1).filter_map(|rest| rest.split(|c| !is_word(c)).next());
        let supplier = |path: &PathBuf| {
            let text = &files.sources[files.read(path)?].text;
            let source = self.variable_sources.iter().find(|source| text.contains(*source))?;
            let reason = format!("it may set Flux's variables through {}, which iglint does not read", code(source));
            let sets_one = names().any(|name| text.split(|c| !is_word(c)).any(|word| word == name));
            (sets_one && !self.record.reads.contains(path)).then(|| Unchecked { path: path.clone(), reason })
        };
        edited.iter().take_while(|_| !self.variable_sources.is_empty()).filter_map(supplier).collect()
    }
}

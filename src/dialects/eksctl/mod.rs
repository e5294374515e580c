//! eksctl's ClusterConfig.

mod describe;
mod edit;
mod effects;
mod fields;
mod manifest;
mod matching;
mod member;
mod model;
mod rules;
mod runner;
mod subjects;
mod upgrade;

use crate::config::Tool;
use crate::dialect::{Analysis, Dialect, Enabled, Input, Release, SubjectKind};
use crate::finding::Page;
use crate::manifest::Loader;
use crate::parallel;
use crate::source::SourceFile;

pub struct Eksctl;

impl Dialect for Eksctl {
    fn pages(&self) -> Vec<Page> {
        rules::all()
            .map(|rule| rule.page.clone())
            .chain(rules::EFFECT_RULES.iter().map(|(_, page)| page.clone()))
            .collect()
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        subjects::kinds()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::FAMILY.is_mentioned(&file.text)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let sources = input.sources;
        let mut loader = Loader::new(input);
        loader.for_each_side(|side| side.drop_repeats(|_| Some(())));
        let mut manifests = loader.finish();
        let [old_releases, mut releases] = manifests.both().map(|side| {
            let recorded = side.iter().filter(|_| input.wants_releases());
            Vec::from_iter(recorded.flat_map(|manifest| upgrade::releases(manifest, input)))
        });
        Release::compare(&mut releases, &old_releases, sources);
        let [old_floors, floors] = [upgrade::base_floors(input), input.config.floors];
        manifests.before.iter_mut().flatten().for_each(|manifest| upgrade::raise(manifest, old_floors));
        manifests.after.iter_mut().for_each(|manifest| upgrade::raise(manifest, floors));
        let rules = Enabled::new("eksctl", rules::all(), input.config);
        let checked = Analysis::of_each(&manifests.after, |manifest| runner::check(manifest, &rules, sources));
        let mut analysis = checked.merge(manifests.base_coverage(sources));
        analysis.releases = releases;
        if input.wants_members {
            [analysis.base_members, analysis.members] = manifests
                .both()
                .map(|side| parallel::map(side, |it| member::all(it, sources)).into_iter().flatten().collect());
        }
        if input.has_policies() {
            analysis.subjects = subjects::of(&manifests, sources);
        }
        let is_upgraded = old_floors.get(Tool::Kubernetes) != floors.get(Tool::Kubernetes);
        if input.base.is_none_or(|base| base.files == input.current.files && !is_upgraded) {
            return analysis;
        }
        let compared = if is_upgraded { manifests } else { manifests.with_edited_branches(sources) };
        let [old, new] = compared.both().map(matching::files);
        let edits = edit::edits(&old, &new, sources);
        analysis.merge(Analysis::of_each(&edits, |edit| runner::check_edit(edit, sources)))
    }
}

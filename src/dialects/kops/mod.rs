//! kOps manifests: Cluster, InstanceGroup and SSHCredential.

mod context;
mod describe;
mod edit;
mod effects;
mod fields;
mod gather;
mod manifest;
mod member;
mod model;
mod pairing;
mod rules;
mod runner;
mod spotinst;
mod subjects;
mod template;
mod tool;
mod upgrade;
mod v1alpha3;

use std::sync::Arc;

use crate::dialect::{Analysis, Dialect, Enabled, Environment, Input, SubjectKind, Unit, escalate_if_still_defined};
use crate::finding::Page;
use crate::manifest::{Format, Manifests, Sides};
use crate::source::{FileId, SourceFile, Sources};
use crate::{parallel, text};
use manifest::{Content, Kind, Manifest};
use model::Cluster;
use template::Renderer;
use tool::{Pins, Tool};
use upgrade::KopsChange;

pub struct Kops;

impl Dialect for Kops {
    fn pages(&self) -> Vec<Page> {
        let of_effects = rules::EFFECT_RULES.iter().map(|(_, page)| page.clone());
        rules::all().map(|rule| rule.page.clone()).chain(of_effects).collect()
    }

    fn kinds(&self) -> Vec<SubjectKind> {
        subjects::kinds()
    }

    fn claims(&self, file: &SourceFile) -> bool {
        manifest::mentions_kops(&file.text)
            || tool::is_version_file(&file.path)
            || template::may_include_manifests(&file.text)
    }

    fn analyse(&self, input: &Input) -> Analysis {
        let search = template::Search::new(input);
        let manifests = gather::manifests(input, &search.fed);
        let mut deployments = search.deployments(&manifests);
        let rules = Enabled::new("kops", rules::all(), input.config);
        let pins = Pins::new(input.current, input.sources);
        let old_pins = input.base.map(|base| Pins::new(base, input.sources));
        let mut analysis = Analysis::default();
        analysis.inputs.extend(old_pins.iter().chain([&pins]).flat_map(|pins| pins.files(input.sources)));
        let environments = template::environments(input, &manifests.after);
        analysis.unseen_edits.append(&mut deployments.unseen_edits);
        let mut renderer = Renderer::new(input, &deployments);
        for position in 0..environments.len().max(renderer.passes()) {
            let environment = environments.get(position).unwrap_or(&None);
            renderer.enter(position, environment.as_deref());
            let after = renderer.render(input.current, &manifests.after);
            let before = input.base.zip(manifests.before.as_ref()).map(|(base, old)| renderer.render(base, old));
            analysis = analysis.merge(std::mem::take(&mut renderer.analysis));
            analysis.environments.extend(environment.clone().map(|name| {
                let paths = after.iter().map(|manifest| &input.sources[manifest.file].path);
                let given = paths.filter(|&path| !deployments.of_template.contains_key(path));
                let values = given.flat_map(|path| renderer.reads(path));
                Environment { name, values: text::distinct(values), groups: Vec::new() }
            }));
            // Naming a file of values checks the templates that it feeds, also where no environment has a name.
            let files = after.iter().map(|manifest| &input.sources[manifest.file]);
            let unnamed = files.filter(|file| file.pieces.is_some() && file.environment.is_none());
            let fed = unnamed.filter(|file| renderer.reads(&file.path).iter().any(|path| input.current.covers(path)));
            analysis.given.extend(fed.map(|file| file.path.clone()));
            let old_pins = old_pins.as_ref().unwrap_or(&pins);
            let pass =
                Pass { input, rules: &rules, pins: &pins, old_pins, renderer: &renderer, is_first: position == 0 };
            analysis = analysis.merge(pass.analyse(&Sides { before, after }));
        }
        analysis.inputs.extend(renderer.inputs());
        analysis.spent.push(Box::new(manifests));
        analysis
    }

    fn cluster_names(&self, file: FileId, sources: &Sources) -> Option<Vec<String>> {
        let manifest = Content::read(file, sources).filter(|it| !it.is_template && it.syntax_errors.is_empty())?;
        // The file may hold another tool's objects too.
        if sources[file].text.matches("apiVersion").count() != manifest.objects.len() {
            return None;
        }
        let name = |object: &manifest::Object| {
            let name = if object.kind? == Kind::Cluster { object.name() } else { object.cluster_label() };
            name.text().map(str::to_owned)
        };
        manifest.objects.iter().map(name).collect()
    }
}

/// The manifests as one environment has them.
struct Pass<'a> {
    input: &'a Input<'a>,
    rules: &'a Enabled<rules::Check>,
    pins: &'a Pins<'a>,
    old_pins: &'a Pins<'a>,
    renderer: &'a Renderer<'a>,
    /// Later passes skip what is the same in every environment.
    is_first: bool,
}

impl Pass<'_> {
    fn analyse(&self, sides: &Manifests<Content>) -> Analysis {
        let (sources, manifests) = (self.input.sources, &sides.after);
        let Input { config, base_config, .. } = *self.input;
        let tool = |cluster: &Cluster| Tool::resolve(cluster, config, self.pins, sources);
        let old_tool = |cluster: &Cluster| Tool::resolve(cluster, base_config, self.old_pins, sources);
        let is_due = |file: FileId| self.is_first || sources[file].environment.is_some();
        let is_cluster_due = |cluster: &&Cluster| cluster.objects().any(|object| is_due(object.file()));
        let check_file = |manifest: &Arc<Manifest>| {
            runner::check_manifest(manifest, self.rules, manifests, config.floors, tool, sources)
        };
        let of_files = parallel::map_batches(manifests, |batch| {
            Analysis::from_iter(batch.iter().filter(|manifest| is_due(manifest.file)).map(check_file))
        });
        let clusters = pairing::pair(manifests, config.floors, sources);
        let due = Vec::from_iter(clusters.iter().filter(is_cluster_due));
        let of_clusters =
            Analysis::of_each(&due, |cluster| runner::check_cluster(cluster, &tool(cluster), self.rules, sources));
        let mut analysis = Analysis::from_iter(of_files).merge(of_clusters);
        analysis.units = self.units(manifests, &clusters);
        let members = |clusters: &[Cluster], tool: &(dyn Fn(&Cluster) -> Tool + Sync)| -> Vec<_> {
            let due = Vec::from_iter(clusters.iter().filter(|it| self.input.wants_members && is_cluster_due(it)));
            parallel::map(&due, |cluster| member::all(cluster, &tool(cluster), sources)).into_iter().flatten().collect()
        };
        analysis.members = members(&clusters, &tool);
        let wanted = clusters.iter().filter(|cluster| self.input.wants_members && is_cluster_due(cluster));
        let of_machines = wanted.filter(|cluster| cluster.object.is_some() || !cluster.groups.is_empty());
        analysis.releases =
            of_machines.flat_map(|cluster| upgrade::releases(cluster, &tool(cluster), sources)).collect();
        let subjects = |edits: &[edit::ClusterEdit]| match self.input.has_policies() {
            true => subjects::of(clusters.iter().filter(is_cluster_due), edits, sources),
            false => Vec::new(),
        };
        let Some(old_manifests) = &sides.before else { return Analysis { subjects: subjects(&[]), ..analysis } };

        let old_clusters = pairing::pair(old_manifests, base_config.floors, sources);
        analysis.units.extend(self.units(old_manifests, &old_clusters));
        analysis.base_members = members(&old_clusters, &old_tool);
        let compared = edit::comparable(sides, sources);
        let [old, new] = compared.as_ref().unwrap_or(sides).both();
        let paired_anew = compared
            .as_ref()
            .map(|_| [pairing::pair(old, base_config.floors, sources), pairing::pair(new, config.floors, sources)]);
        let [old_clusters, new_clusters] = paired_anew.as_ref().map_or([&old_clusters, &clusters], <[_; 2]>::each_ref);
        let old = edit::Side { clusters: old_clusters, manifests: old };
        let kops_change =
            |old: &Cluster, new: &Cluster| KopsChange::between(&old_tool(old), &tool(new), new, self.input);
        let edits = edit::edits(&old, &edit::Side { clusters: new_clusters, manifests: new }, kops_change, sources);
        let of_edits = Analysis::of_each(&edits, |edit| {
            let Some(cluster) = edit.latest().filter(is_cluster_due) else { return Analysis::default() };
            let mut analysis = runner::check_edit(edit, cluster, &tool(cluster), self.rules, sources);
            self.escalate_removals(edit, &mut analysis);
            if self.input.is_upgrade_step() {
                // A plain group beside a template rolls in each of the template's environments.
                analysis.impacts.iter_mut().for_each(|impact| impact.id.environment = cluster.environment(sources));
            } else {
                analysis.unseen_edits.extend(upgrade::unseen_edit(edit, sources));
            }
            analysis
        });
        Analysis { subjects: subjects(&edits), ..analysis }.merge(sides.base_coverage(sources)).merge(of_edits)
    }

    /// Removing a group that a template still defines is an error, unless it could hold no node.
    fn escalate_removals(&self, edit: &edit::ClusterEdit, analysis: &mut Analysis) {
        let sources = self.input.sources;
        for group in edit.removed.iter().filter(|group| group.max_size() != Some(0)) {
            let name = group.object.name().span();
            let file = &sources[name.file];
            if edit.after.is_none() || file.pieces.is_none() {
                continue;
            }
            let reads = self.renderer.reads(&file.path);
            for finding in analysis.findings.iter_mut().filter(|it| it.rule == "kops/group-removed" && it.span == name)
            {
                escalate_if_still_defined(finding, name, &reads, self.input);
            }
        }
    }

    /// Only a hook's run needs them.
    fn units(&self, manifests: &[Arc<Manifest>], clusters: &[Cluster]) -> Vec<Unit> {
        if self.input.touched.is_none() {
            return Vec::new();
        }
        let sources = self.input.sources;
        let unit = |files: Vec<FileId>, mut reads: Vec<_>| {
            let rendered = files.iter().map(|&file| &sources[file]).filter(|file| file.pieces.is_some());
            reads.extend(rendered.flat_map(|file| self.renderer.reads(&file.path)));
            Unit { files, reads }
        };
        let of_clusters = clusters.iter().map(|cluster| {
            let pins = self.pins.candidates(sources[cluster.file].directory());
            unit(cluster.objects().map(manifest::Object::file).collect(), pins)
        });
        let unrendered = manifests.iter().filter(|manifest| manifest.objects.is_empty());
        of_clusters.chain(unrendered.map(|manifest| unit(vec![manifest.file], Vec::new()))).collect()
    }
}

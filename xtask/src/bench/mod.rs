//! Times iglint beside kubeconform, and against itself on larger input.

mod karpenter;
mod keystrokes;
mod kops;
mod measure;
mod terraform;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use measure::{Job, side_by_side};
use tree::Tree;

#[derive(clap::Args)]
pub struct Bench {
    /// A release build of iglint
    iglint: PathBuf,
    /// A kubeconform binary
    peer: PathBuf,
    /// A directory with the JSON Schemas cluster.json and instancegroup.json
    schemas: PathBuf,
    /// How often each command is timed
    #[arg(long, default_value_t = 11)]
    runs: usize,
    /// Also measure the processor time for this repository
    #[arg(long)]
    repository: Vec<PathBuf>,
    /// Time only the growth of the inputs whose name contains this
    #[arg(long)]
    only: Option<String>,
}

/// A name, what writes that many, and the two sizes that are compared.
type Shape = (&'static str, fn(usize) -> Result<Tree>, [usize; 2]);

const SHAPES: &[Shape] = &[
    ("environments of a Terraform root", terraform::environments, [1, 20]),
    ("environments of a chart", karpenter::chart_environments, [1, 20]),
    ("clusters", kops::clusters, [100, 1000]),
    ("clusters of one name", kops::clusters_of_one_name, [200, 2000]),
    ("file arguments", kops::file_arguments, [400, 4000]),
    ("config overrides", kops::overrides, [200, 2000]),
    ("groups in one file", kops::groups_in_one_file, [1000, 10_000]),
    ("findings", kops::findings, [1000, 10_000]),
    ("ignore comments", kops::ignore_comments, [1000, 10_000]),
    ("accept comments", kops::accept_comments, [1000, 10_000]),
    ("unknown instance types", kops::unknown_instance_types, [200, 2000]),
    ("scripts in user data", kops::user_data, [200, 2000]),
    ("template environments", kops::template_environments, [100, 1000]),
    ("edited files in a blobless clone", kops::blobless_clone, [100, 1000]),
    ("Terraform groups", terraform::groups, [200, 2000]),
    ("`for_each` keys", terraform::for_each_keys, [2000, 20_000]),
    ("Terragrunt units", terraform::terragrunt_units, [100, 1000]),
    ("charts", karpenter::charts, [100, 1000]),
    ("values files of a chart", karpenter::chart_environments, [100, 1000]),
    ("kustomize overlays", karpenter::overlays, [100, 1000]),
];

impl Bench {
    pub fn run(mut self) -> Result<()> {
        for path in [&mut self.iglint, &mut self.peer, &mut self.schemas] {
            *path = fs::canonicalize(&*path).with_context(|| path.display().to_string())?;
        }
        println!("| Work | iglint | Compared with | Ratio |\n|---|---|---|---|");
        if self.only.is_none() {
            self.large_fleet()?;
        }
        for path in &self.repository {
            let name = path.file_name().unwrap_or_default().display();
            println!("| {name} | {:.2} s of processor time | | |", self.check(path, &[]).processor_seconds(self.runs)?);
        }
        let is_wanted = |(name, ..): &&Shape| self.only.as_ref().is_none_or(|part| name.contains(part));
        SHAPES.iter().filter(is_wanted).try_for_each(|shape| self.growth(shape))
    }

    fn check(&self, directory: &Path, args: &[&str]) -> Job<'_> {
        let args = ["check", "--fail-on=never"].iter().chain(args).map(Into::into).collect();
        Job { directory: directory.to_owned(), program: &self.iglint, args, origin: None }
    }

    fn large_fleet(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let fleet = &scratch.path().join("fleet");
        kops::clusters(1000)?.write(fleet)?;
        for (work, path, runs) in [("10,000 files", ".", self.runs), ("One cluster", "c0", self.runs * 5)] {
            let args = vec!["-schema-location".into(), self.schemas.join("{{.ResourceKind}}.json").into(), path.into()];
            let theirs = Job { directory: fleet.clone(), program: &self.peer, args, origin: None };
            let [ours, theirs] = side_by_side([self.check(fleet, &[path]), theirs], runs)?;
            let ratio = theirs.milliseconds / ours.milliseconds;
            println!("| {work} | {ours} | kubeconform: {theirs} | {ratio:.1} times faster |");
        }

        let edited = "c500/nodes-0.yaml";
        tree::commit(fleet)?;
        fs::write(fleet.join(edited), fs::read_to_string(fleet.join(edited))?.replace("m6i.", "m7i."))?;
        tree::git(fleet, &["add", edited])?;
        let jobs = [self.check(fleet, &["--staged"]), self.check(fleet, &[])];
        let [hook, all] = side_by_side(jobs, self.runs)?;
        println!("| The hook, for one edited file of those | {hook} | all of them, with the base: {all} | |");

        let [early, late] = keystrokes::measure(&self.iglint, fleet, &fleet.join(edited), 1000)?;
        let memory = late.peak_mib / early.peak_mib;
        println!(
            "| The server among them, for each of 1000 edits | {late} | 100: {early} | {memory:.2} times the memory |"
        );
        Ok(())
    }

    fn growth(&self, &(name, generate, [small, large]): &Shape) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        // Three levels down, each is out of reach of the other's search for context.
        let job = |count: usize| self.prepare(&generate(count)?, &scratch.path().join(format!("{count}/a/b/c")));
        let [more, fewer] = side_by_side([job(large)?, job(small)?], self.runs).context(name)?;
        let (time, memory) = (more.milliseconds / fewer.milliseconds, more.peak_mib / fewer.peak_mib);
        println!("| {large} {name} | {more} | {small}: {fewer} | {time:.1} times the time, {memory:.1} the memory |");
        Ok(())
    }

    /// Writes the tree, and makes sure that iglint evaluates its groups.
    fn prepare(&self, tree: &Tree, directory: &Path) -> Result<Job<'_>> {
        tree.write(directory)?;
        let job = match tree.is_blobless {
            true => Job {
                origin: Some(directory.into()),
                ..self.check(&directory.with_extension("clone"), &["--base=HEAD~"])
            },
            false => self.check(directory, &Vec::from_iter(tree.args.iter().map(String::as_str))),
        };
        let report: serde_json::Value =
            serde_json::from_slice(&job.command(&[])?.arg("--format=json").output()?.stdout)?;
        let groups = &report["summary"]["groups"];
        ensure!(groups.as_u64() >= Some(tree.groups as u64), "iglint evaluated {groups} of {} groups", tree.groups);
        Ok(job)
    }
}

//! Times whole processes.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::tree::clone_without_blobs;

pub struct Job<'a> {
    pub directory: PathBuf,
    pub program: &'a Path,
    pub args: Vec<OsString>,
    /// The repository that `directory` is cloned from before each run.
    pub origin: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Figures {
    /// The median.
    pub milliseconds: f64,
    pub peak_mib: f64,
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = usize::from(self.milliseconds < 100.0);
        write!(f, "{:.decimals$} ms, {:.0} MiB", self.milliseconds, self.peak_mib)
    }
}

impl Job<'_> {
    /// With `wrapper` in front of it.
    pub fn command(&self, wrapper: &[&str]) -> Result<Command> {
        self.origin.iter().try_for_each(|origin| clone_without_blobs(origin, &self.directory))?;
        let mut words = wrapper.iter().map(OsString::from).chain([self.program.into()]).chain(self.args.clone());
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&self.directory);
        Ok(command)
    }

    fn milliseconds(&self) -> Result<f64> {
        let mut command = self.command(&[])?;
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).status();
        let elapsed = start.elapsed();
        let status = status.with_context(|| format!("{} cannot be run", self.program.display()))?;
        ensure!(status.success(), "{} ended with {status}", self.program.display());
        Ok(elapsed.as_secs_f64() * 1000.0)
    }

    /// The sum of the figures that GNU time prints for `format`, in a run of its own, so that it slows no timed one.
    fn usage(&self, format: &str) -> Result<f64> {
        let report = self.command(&["time", "-f", format])?.stdout(Stdio::null()).output();
        let report = String::from_utf8(report.context("GNU time is needed")?.stderr)?;
        report.lines().last().unwrap_or_default().split(' ').map(|figure| Ok(figure.parse::<f64>()?)).sum()
    }

    /// The median, over all cores and with git's share.
    pub fn processor_seconds(&self, runs: usize) -> Result<f64> {
        Ok(median((0..runs.max(1)).map(|_| self.usage("%U %S")).collect::<Result<_>>()?))
    }
}

/// The jobs take turns, so that a change in the machine's load falls on both.
pub fn side_by_side(jobs: [Job; 2], runs: usize) -> Result<[Figures; 2]> {
    let peaks = [jobs[0].usage("%M")?, jobs[1].usage("%M")?];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs.max(1) {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(job.milliseconds()?);
        }
    }
    let times = times.map(median);
    Ok([0, 1].map(|side| Figures { milliseconds: times[side], peak_mib: peaks[side] / 1024.0 }))
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

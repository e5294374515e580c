//! Times whole processes.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub struct Job<'a> {
    pub directory: &'a Path,
    pub program: &'a Path,
    pub args: Vec<OsString>,
    /// A job that ends otherwise did not do the work.
    pub exit_code: i32,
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
    fn milliseconds(&self) -> Result<f64> {
        let mut command = Command::new(self.program);
        command.args(&self.args).current_dir(self.directory).stdout(Stdio::null());
        let start = Instant::now();
        let status = command.status().with_context(|| format!("{} cannot be run", self.program.display()))?;
        let elapsed = start.elapsed();
        ensure!(status.code() == Some(self.exit_code), "{command:?} ended with {status}");
        Ok(elapsed.as_secs_f64() * 1000.0)
    }

    /// In a run of its own, so that `time` adds nothing to the timed ones.
    fn peak_mib(&self) -> Result<f64> {
        let mut command = Command::new("time");
        command.args(["-f", "%M"]).arg(self.program).args(&self.args).current_dir(self.directory);
        let report = command.stdout(Stdio::null()).output().context("GNU time is needed")?.stderr;
        let kibibytes: f64 = String::from_utf8_lossy(&report).lines().last().unwrap_or_default().parse()?;
        Ok(kibibytes / 1024.0)
    }
}

/// The jobs take turns, so that a change in the machine's load falls on both.
pub fn side_by_side(jobs: [Job; 2], runs: usize) -> Result<[Figures; 2]> {
    let peaks = [jobs[0].peak_mib()?, jobs[1].peak_mib()?];
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs.max(1) {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(job.milliseconds()?);
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    Ok([0, 1].map(|side| Figures { milliseconds: times[side][times[side].len() / 2], peak_mib: peaks[side] }))
}

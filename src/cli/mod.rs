//! The command line: arguments, output streams and exit codes. No lint logic lives here.

mod args;
mod catalogue;
mod check;
mod diff;
mod environment;
mod fixing;
mod input;
mod list;
mod output;
mod policies;
mod progress;
mod report_file;
mod template;
mod upgrade;
mod variables;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use output::Output;

use crate::source::{Fatal, Sources};
use crate::workspace::Failure;

/// How a job that could be done ended.
#[derive(Clone, Copy)]
enum Verdict {
    Pass,
    Fail,
}

/// Runs the `iglint` command with the arguments of this process.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let output = Output::new(cli.color);
    let directory = std::env::current_dir().and_then(dunce::canonicalize);
    let sources = Sources::new(directory.as_deref().unwrap_or(std::path::Path::new("")));
    let result = match directory {
        Ok(_) => output.progress.during(|| dispatch(cli.command, &sources, &output)),
        Err(error) => Err(Fatal::new(format!("the working directory cannot be read: {error}")).into()),
    };
    match result {
        Ok(Verdict::Pass) => ExitCode::SUCCESS,
        Ok(Verdict::Fail) => ExitCode::from(1),
        Err(failure) => {
            output.fatal(&failure.fatal, failure.sources.as_deref().unwrap_or(&sources));
            ExitCode::from(2)
        }
    }
}

/// `sources` holds what is read outside a check, which has its own.
fn dispatch(command: Command, sources: &Sources, output: &Output) -> Result<Verdict, Failure> {
    match command {
        Command::Check(args) => return check::run(&args, sources, output),
        Command::Diff(args) => return diff::run(&args, sources, output),
        Command::Upgrade(args) => return upgrade::run(&args, sources, output),
        Command::List(args) => list::run(&args, sources, output)?,
        Command::Test(args) => return Ok(policies::test(&args, sources, output)?),
        Command::Explain { rule, catalogue } => catalogue::explain(&rule, &catalogue, sources, output)?,
        Command::Server { .. } => {
            output.progress.end();
            let (input, out) = (Box::new(std::io::stdin()), &mut std::io::stdout().lock());
            let was_shut_down =
                crate::server::serve(input, out, sources.working_directory(), environment::inherited())?;
            return Ok(if was_shut_down { Verdict::Pass } else { Verdict::Fail });
        }
        Command::Rules { prefix, format, catalogue } => {
            catalogue::list(prefix.as_deref(), format, &catalogue, sources, output)?
        }
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "iglint", &mut script);
            output.write(|out| out.write_all(&script))?;
        }
    }
    Ok(Verdict::Pass)
}

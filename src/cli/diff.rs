//! `iglint diff`.

use super::args::DiffArgs;
use super::workspace::Workspace;
use super::{Output, Verdict};
use crate::config::Settings;
use crate::error::Fatal;
use crate::source::Sources;
use crate::{lint, report};

pub fn run(args: &DiffArgs, sources: &Sources, output: &Output) -> Result<Verdict, Fatal> {
    let workspace = Workspace::open(&args.input, Settings::default(), sources)?;
    let input = workspace.input();
    if input.base.is_none() {
        let cause = input.current.unreadable.last().map_or("give --base a git revision or a directory", |u| &u.reason);
        return Err(Fatal::new("there is nothing to compare with").help(cause));
    }
    let outcome = lint::run(&input);
    output.write(|out| report::impacts(args.format, &outcome, sources, output.terminal(), out))?;
    let mut unaccepted = outcome.impacts.iter().filter(|impact| !outcome.accepted.contains(&impact.id));
    let fails = args.fail_on.is_some_and(|threshold| unaccepted.any(|impact| impact.effect.reaches(threshold)));
    Ok(if fails { Verdict::Fail } else { Verdict::Pass })
}

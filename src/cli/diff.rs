//! `iglint diff`.

use super::args::DiffArgs;
use super::workspace::Workspace;
use super::{Output, Verdict};
use crate::config::Settings;
use crate::error::Fatal;
use crate::source::Sources;
use crate::{lint, report};

pub fn run(args: &DiffArgs, sources: &Sources, output: &Output) -> Result<Verdict, Fatal> {
    let workspace = Workspace::open(&args.input, Settings::default(), sources)?.with_base()?;
    let outcome = lint::run(&workspace.input());
    output.write(|out| report::impacts(args.format, &outcome, sources, output.terminal(), out))?;
    let mut unaccepted = outcome.impacts.iter().filter(|impact| !outcome.accepted.contains(&impact.id));
    let fails = args.fail_on.is_some_and(|threshold| unaccepted.any(|impact| impact.effect.reaches(threshold)));
    Ok(if fails { Verdict::Fail } else { Verdict::Pass })
}

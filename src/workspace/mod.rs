//! The one way into the engine: finds the config, the policies and both revisions, and runs a check.
//!
//! Nothing here reads flags, standard input or the process's environment, and nothing writes a file.

mod base;
mod config_file;
mod fixing;
mod focus;
mod options;
pub mod paths;
mod rules;
mod session;
mod staged;
mod upgrade;

use std::fmt;

pub use config_file::load_config;
pub use fixing::{Fixes, fix};
pub use options::{Base, Inherited, Options};
pub use rules::{built_in, catalogue, catalogue_of, requests};
use session::Session;
pub use upgrade::upgrade;

use crate::config::Config;
use crate::lint::Outcome;
use crate::source::{Fatal, Overlay, Sources};
use crate::text::code;

/// The result of a check. It owns the text that was read, and frees it when dropped.
pub struct Checked {
    pub(crate) sources: Sources,
    pub(crate) outcome: Outcome,
    pub(crate) config: Config,
    /// Whether only what a commit touches was reported on.
    pub(crate) is_narrowed: bool,
}

/// Why a check could not be done at all. A malformed manifest is a finding instead.
pub struct Failure {
    pub(crate) fatal: Fatal,
    /// The text that `fatal` may point at.
    pub(crate) sources: Option<Box<Sources>>,
}

/// Checks the files on disk, with `overlay` laid over them. The config and the policies are read as they are saved.
pub fn check(options: &Options, overlay: &Overlay) -> Result<Checked, Failure> {
    let ((), checked) = in_session(options, overlay, |session| Ok(((), session.run())))?;
    Ok(checked)
}

fn in_session<T>(
    options: &Options,
    overlay: &Overlay,
    work: impl FnOnce(&mut Session) -> Result<(T, Outcome), Fatal>,
) -> Result<(T, Checked), Failure> {
    let sources = Sources::new(&options.directory).counted_in(options.files_read.clone());
    let result = Session::open(options, overlay, &sources)
        .and_then(|mut session| Ok((work(&mut session)?, session.touched.is_some(), session.config)));
    match result {
        // A misspelt name would otherwise pass every check. A commit may well touch no such environment.
        Ok(((_, outcome), false, config)) if outcome.lacks_environment => {
            let name = code(config.environment.as_deref().unwrap_or_default());
            let help = "leave out --environment to see each finding's environments";
            Err(Fatal::new(format!("no environment's name contains {name}")).help(help).into())
        }
        Ok(((value, outcome), is_narrowed, config)) => Ok((value, Checked { sources, outcome, config, is_narrowed })),
        Err(fatal) => Err(Failure { fatal, sources: Some(Box::new(sources)) }),
    }
}

impl From<Fatal> for Failure {
    fn from(fatal: Fatal) -> Self {
        Self { fatal, sources: None }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((span, sources)) = self.fatal.span.zip(self.sources.as_ref()) {
            write!(f, "{}:{}: ", sources.name(span.file), sources[span.file].line_of(span.start))?;
        }
        f.write_str(&self.fatal.message)?;
        self.fatal.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

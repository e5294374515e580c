//! The line that a long run shows on a terminal.

#![cfg(unix)]

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};

use crate::support::{BASE, Project};

/// Checks a manifest that takes `delay` to arrive, and returns standard error unless it is given.
fn run(delay: Duration, stderr: Stdio) -> String {
    let project = Project::new();
    let mut command = project.iglint();
    command.args(["check", "-"]).env("TERM", "xterm").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    let mut child = command.spawn().unwrap();
    sleep(delay);
    child.stdin.take().unwrap().write_all(BASE.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.stdout.starts_with(b"Checked 1 file"));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_long_run_shows_progress_on_a_terminal_and_erases_it() {
    let terminal = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    pty::grantpt(&terminal).and(pty::unlockpt(&terminal)).unwrap();
    let name = pty::ptsname(&terminal, Vec::new()).unwrap();
    let screen = File::options().write(true).open(name.to_str().unwrap()).unwrap();
    run(Duration::from_secs(3), screen.try_clone().unwrap().into());
    (&screen).write_all(b"$").unwrap();
    let shown =
        std::io::BufReader::new(terminal).bytes().map(Result::unwrap).take_while(|&byte| byte != b'$').collect();
    let shown = String::from_utf8(shown).unwrap();
    assert!(shown.contains("Checking: 0 files read") && shown.ends_with("\r\x1b[K"), "{shown:?}");
}

#[test]
fn a_pipe_gets_no_progress() {
    assert_eq!(run(Duration::from_millis(1500), Stdio::piped()), "");
}

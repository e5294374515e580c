//! The line that a long run shows on a terminal.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::support::{BASE, Project, terminal};

/// A check that waits for its manifest.
fn start(project: &Project, stderr: Stdio) -> Child {
    let mut command = project.iglint();
    command.args(["check", "-"]).env("TERM", "xterm").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    command.spawn().unwrap()
}

/// Sends the manifest, and returns standard error if that is a pipe.
fn finish(mut child: Child) -> String {
    child.stdin.take().unwrap().write_all(BASE.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.stdout.starts_with(b"Checked 1 file"));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_long_run_shows_progress_on_a_terminal_and_erases_it_and_a_pipe_gets_none() {
    let (project, (terminal, screen)) = (Project::new(), terminal());
    let piped = start(&project, Stdio::piped());
    let watched = start(&project, screen.try_clone().unwrap().into());
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(terminal).split(b'\r').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let next = || String::from_utf8(lines.recv_timeout(std::time::Duration::from_secs(60)).unwrap()).unwrap();

    // A line ends when it is drawn again. By then the run that started first has waited long enough too.
    assert_eq!(next(), "");
    let shown = next();
    assert!(shown.starts_with("\x1b[KChecking: 0 files read"), "{shown:?}");
    finish(watched);
    assert_eq!(finish(piped), "");
    (&screen).write_all(b"$\r").unwrap();
    assert_eq!(std::iter::repeat_with(next).find(|line| line.ends_with('$')).unwrap(), "\x1b[K$");
}

//! Reads files at any revision of a repository, without a checkout.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub struct Repository {
    path: PathBuf,
    /// One `git cat-file --batch` serves every read, as a generator makes thousands.
    cat_file: Child,
    replies: BufReader<ChildStdout>,
}

impl Repository {
    pub fn open(path: &Path) -> Result<Self> {
        output_lines(path, &["rev-parse", "--git-dir"])?;
        let mut cat_file = git(path)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("starting git cat-file")?;
        let replies = BufReader::new(cat_file.stdout.take().context("git has no output")?);
        Ok(Self { path: path.to_owned(), cat_file, replies })
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        output_lines(&self.path, &["tag", "--list"])
    }

    /// The paths, from the root, of the entries directly in `directory`.
    pub fn list(&self, revision: &str, directory: &str) -> Result<Vec<String>> {
        let directory = format!("{directory}/");
        output_lines(&self.path, &["ls-tree", "--full-tree", "--name-only", revision, &directory])
    }

    pub fn read(&mut self, revision: &str, file: &str) -> Result<String> {
        let requests = self.cat_file.stdin.as_mut().context("git has no input")?;
        writeln!(requests, "{revision}:{file}")?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let [_, _, size] = header.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("{revision} has no file {file}");
        };
        // A newline follows the content.
        let mut content = vec![0; size.parse::<usize>()? + 1];
        self.replies.read_exact(&mut content)?;
        content.pop();
        String::from_utf8(content).with_context(|| format!("{revision}:{file} is not UTF-8"))
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        // Waiting closes the child's input, which is what ends it.
        let _ = self.cat_file.wait();
    }
}

fn git(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(repository);
    command
}

fn output_lines(repository: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let output = git(repository).args(arguments).output().context("running git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git {}: {}", arguments.join(" "), complaint.trim());
    Ok(String::from_utf8(output.stdout)?.lines().map(str::to_owned).collect())
}

//! A temporary directory to run iglint in, and what a run printed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::thread;

use iglint::{Base, Options, Overlay};
use serde_json::Value;
use tempfile::TempDir;

/// A healthy Cluster, then the groups `control-plane-a`, `nodes` and `spot`.
pub const BASE: &str = include_str!("../cases/kops/base.yaml");

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Project {
    directory: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { directory: tempfile::tempdir().unwrap() };
        fs::create_dir_all(project.path()).unwrap();
        project
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self) -> PathBuf {
        // The search for a group's Cluster goes three levels up, and must not read the system's temporary files.
        self.directory.path().join("1/2/3/project")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Makes a file of 17 MiB, which is past the limit, without writing them.
    pub fn write_oversized(&self, name: &str) {
        fs::File::create(self.path().join(name)).unwrap().set_len(17 << 20).unwrap();
    }

    /// A git repository whose one commit holds `files`.
    pub fn committed(files: &[(&str, &str)]) -> Self {
        let project = Self::with(files);
        project.git(&["init", "--initial-branch=main", "--template="]);
        project.commit();
        project
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=edit"]);
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) {
        let settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"];
        let output = self.command("git").args(settings).args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path().join(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replacen(old, new, 1));
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn remove(&self, name: &str) {
        let path = self.path().join(name);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    /// Each group of `iglint diff ARGS` as `effect name`.
    #[track_caller]
    pub fn effects(&self, args: &[&str]) -> Vec<String> {
        self.run(&[&["diff", "--format", "json"], args].concat()).effects()
    }

    /// Each group of `iglint diff ARGS` as `effect environment`.
    #[track_caller]
    pub fn effects_by_environment(&self, args: &[&str]) -> Vec<String> {
        rows(&self.json("diff", args)["groups"], &["effect", "environment"])
    }

    /// What `iglint check ARGS` lists as unchecked, as the text of its JSON.
    #[track_caller]
    pub fn unchecked(&self, args: &[&str]) -> String {
        self.json("check", args)["unchecked"].to_string()
    }

    /// `program`, in this directory, with an environment that does not depend on who runs the tests.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path());
        for (name, _) in std::env::vars_os() {
            let prefixes = ["GIT_", "GITHUB_", "KOPS_", "TF_", "PRE_COMMIT", "NO_COLOR", "CLICOLOR"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.env("GIT_CONFIG_GLOBAL", self.directory.path().join("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn iglint(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_iglint"))
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.iglint().args(args).output().unwrap().into()
    }

    /// What `iglint COMMAND --format json ARGS` prints.
    #[track_caller]
    pub fn json(&self, command: &str, args: &[&str]) -> Value {
        self.run(&[&[command, "--format", "json"], args].concat()).json()
    }

    /// The findings of `iglint check ARGS --format json`.
    ///
    /// Most of a debug binary's run goes on loading tables, so the library answers where it can. A test with many
    /// rows is quicker with its settings in `.iglint.yaml` than in flags.
    #[track_caller]
    pub fn findings(&self, args: &[&str]) -> Vec<Value> {
        let Some(options) = self.library_options(args) else {
            return self.json("check", args)["findings"].as_array().unwrap().clone();
        };
        let found = iglint::check(&options, &Overlay::default()).unwrap().diagnostics();
        found.iter().map(|finding| serde_json::to_value(finding).unwrap()).collect()
    }

    /// `None` for a flag that the library lacks, and wherever git may run, since it needs the environment of `command`.
    fn library_options(&self, args: &[&str]) -> Option<Options> {
        let (mut options, mut paths, mut words) = (Options::new(&self.path()), Vec::new(), args.iter());
        while let Some(&word) = words.next() {
            match word {
                "--no-base" => options.base = Base::Nothing,
                "--base" => options.base = Base::Given(words.next()?.into()),
                _ if word.starts_with('-') || Path::new(word).is_absolute() => return None,
                _ => paths.push(word.into()),
            }
        }
        if !paths.is_empty() {
            options.paths = paths;
        }
        let is_in_repository = self.path().ancestors().any(|above| above.join(".git").exists());
        (!is_in_repository && !holds_repository(self.directory.path())).then_some(options)
    }

    /// Each finding as `severity rule file:line`.
    pub fn check(&self, args: &[&str]) -> Vec<String> {
        let describe = |finding: &Value| {
            let [severity, rule, file] = ["severity", "rule", "file"].map(|key| finding[key].as_str().unwrap());
            format!("{severity} {rule} {file}:{}", finding["start"]["line"])
        };
        self.findings(args).iter().map(describe).collect()
    }
}

fn holds_repository(directory: &Path) -> bool {
    fs::read_dir(directory).into_iter().flatten().map(Result::unwrap).any(|entry| {
        entry.file_name() == ".git" || entry.file_type().unwrap().is_dir() && holds_repository(&entry.path())
    })
}

/// Each item of a JSON list as the text under `keys`, with `-` where there is none.
pub fn rows(list: &Value, keys: &[&str]) -> Vec<String> {
    let row = |item: &Value| Vec::from_iter(keys.iter().map(|key| item[key].as_str().unwrap_or("-"))).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

/// What `work` gives for each item, on every core. Not on rayon's threads, where a check that waits would start
/// another on top of its own stack.
pub fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> Vec<String> + Sync) -> Vec<String> {
    let (cores, work) = (thread::available_parallelism().unwrap().get(), &work);
    thread::scope(|scope| {
        let share = |first| scope.spawn(move || Vec::from_iter(items.iter().skip(first).step_by(cores).flat_map(work)));
        Vec::from_iter((0..cores).map(share)).into_iter().flat_map(|share| share.join().unwrap()).collect()
    })
}

/// The two ends of a terminal: the one that a test reads, and the one that a program writes to.
#[cfg(unix)]
pub fn terminal() -> (fs::File, fs::File) {
    use rustix::pty::{self, OpenptFlags};
    let terminal = fs::File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    pty::grantpt(&terminal).and(pty::unlockpt(&terminal)).unwrap();
    let name = pty::ptsname(&terminal, Vec::new()).unwrap();
    (terminal, fs::File::options().write(true).open(name.to_str().unwrap()).unwrap())
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Exit code 2, with nothing printed but the reason, on standard error.
    #[track_caller]
    pub fn assert_refused(&self, reason: &str) {
        let is_refused = self.code == Some(2) && self.stdout.is_empty();
        assert!(is_refused && self.stderr.contains(reason), "expected {reason:?} in {self:#?}");
    }

    /// Each group in the JSON of `diff`, as `effect name`.
    pub fn effects(&self) -> Vec<String> {
        rows(&self.json()["groups"], &["effect", "name"])
    }

    pub fn json(&self) -> Value {
        assert!(matches!(self.code, Some(0 | 1)), "exit {:?}: {}", self.code, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

//! The GitHub Action's scripts, run with the variables that a runner sets.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{BASE, Project, Run, repository_root};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";
const LOST_COMMIT: &str = "1111111111111111111111111111111111111111";
const ARCHIVE: &str = "iglint-x86_64-unknown-linux-musl.tar.gz";
const FAULTY: &str =
    "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: a}\nspec: {role: Node, minSize: x}\n";

struct Job {
    workspace: Project,
    /// `RUNNER_TEMP`. Its `path/` comes first on `PATH`.
    temp: Project,
}

impl Job {
    fn new(workspace: Project) -> Self {
        let temp = Project::with(&[("output", "earlier=1\n"), ("summary", "")]);
        fs::create_dir_all(temp.path().join("iglint/bin")).unwrap();
        symlink(env!("CARGO_BIN_EXE_iglint"), temp.path().join("iglint/bin/iglint")).unwrap();
        Self { workspace, temp }
    }

    fn checkout(origin: &Project, branch: &str, flags: &[&str]) -> Self {
        let workspace = Project::new();
        let url = format!("file://{}", origin.path().display());
        workspace.git(&[&["clone", "--single-branch", "--branch", branch, &url, "."], flags].concat());
        Self::new(workspace)
    }

    fn shallow(origin: &Project, branch: &str) -> Self {
        Self::checkout(origin, branch, &["--depth=1"])
    }

    fn run(&self, script: &str, variables: &[(&str, &str)]) -> Run {
        let temp = self.temp.path();
        let mut command = self.workspace.command("bash");
        command
            .arg(repository_root().join("action").join(script))
            .env("PATH", format!("{}/path:{}", temp.display(), std::env::var("PATH").unwrap()))
            .env("GITHUB_ACTION_PATH", repository_root())
            .env("GITHUB_OUTPUT", temp.join("output"))
            .env("GITHUB_STEP_SUMMARY", temp.join("summary"))
            .env("GITHUB_SERVER_URL", format!("file://{}", temp.display()))
            .env("RUNNER_TEMP", temp)
            .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("DEFAULT_BRANCH", "main")])
            .envs([("GITHUB_EVENT_NAME", "workflow_dispatch"), ("ACTION_REPOSITORY", "some/action")])
            .envs(variables.iter().copied());
        command.output().unwrap().into()
    }

    #[track_caller]
    fn base(&self, variables: &[(&str, &str)]) -> String {
        let run = self.run("base.sh", variables);
        assert_eq!(run.code, Some(0), "{run:#?}");
        run.stdout.trim().to_owned()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.temp.path().join(name)).unwrap()
    }

    fn fake(&self, program: &str, script: &str) {
        self.temp.write(&format!("path/{program}"), format!("#!/usr/bin/env bash\n{script}\n"));
        fs::set_permissions(self.temp.path().join("path").join(program), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A job whose `curl` serves a release of v1.2.3, after `damage` has run among its files.
    fn with_release(damage: &str) -> Self {
        let job = Self::new(Project::new());
        job.fake("curl", r#"url=${!#}; cp "${url#file://}" "${@: -2:1}""#);
        let directory = "some/action/releases/download/v1.2.3";
        job.temp.write(&format!("{directory}/iglint"), "released");
        let checksum = format!("{{ sha256sum {ARCHIVE} || shasum -a 256 {ARCHIVE}; }} >{ARCHIVE}.sha256");
        let script = format!("cd {directory} && tar -czf {ARCHIVE} iglint && {checksum} && {damage}");
        assert!(job.temp.command("bash").args(["-c", &script]).status().unwrap().success());
        job
    }

    fn has_binary(&self) -> bool {
        self.temp.path().join("iglint/bin/iglint").exists()
    }
}

fn rev_parse(project: &Project, revision: &str) -> String {
    Run::from(project.command("git").args(["rev-parse", revision]).output().unwrap()).stdout.trim().to_owned()
}

/// `topic` leaves `main` at `fork` and rolls nodes. Both move on, and `merge` is what GitHub makes of them.
fn origin() -> Project {
    let origin = Project::committed(&[("cluster.yaml", BASE)]);
    origin.git(&["tag", "fork"]);
    origin.git(&["switch", "--create", "topic"]);
    origin.write("cluster.yaml", BASE.replace("m6i.xlarge", "m5.xlarge"));
    origin.commit();
    origin.commit();
    origin.git(&["switch", "main"]);
    origin.commit();
    origin.git(&["switch", "--create", "merge"]);
    origin.git(&["merge", "--no-ff", "--no-edit", "topic"]);
    origin
}

fn push<'a>(reference: &'a str, before: &'a str) -> [(&'a str, &'a str); 3] {
    [("GITHUB_EVENT_NAME", "push"), ("GITHUB_REF", reference), ("PUSH_BEFORE", before)]
}

#[test]
fn a_pull_request_is_compared_with_what_its_checkout_grew_from() {
    let origin = origin();
    let [fork, main, topic] = ["fork", "main", "topic"].map(|name| rev_parse(&origin, name));
    let event =
        |base| [("GITHUB_EVENT_NAME", "pull_request"), ("PULL_REQUEST_BASE", base), ("PULL_REQUEST_HEAD", &*topic)];
    assert_eq!(Job::shallow(&origin, "merge").base(&event(&fork)), main, "the event's base is stale");
    assert_eq!(Job::shallow(&origin, "topic").base(&event(&main)), fork);
    Job::shallow(&origin, "topic").run("check.sh", &event(LOST_COMMIT)).assert_refused("Could not fetch");

    let job = Job::shallow(&origin, "merge");
    let run = job.run("check.sh", &event(&main));
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert!(job.read("output").contains("worst-effect=roll\n"));
    assert!(job.read("summary").contains("m5.xlarge"));
}

#[test]
fn a_merge_group_is_compared_with_its_base() {
    let origin = origin();
    let main = rev_parse(&origin, "main");
    let event = [("GITHUB_EVENT_NAME", "merge_group"), ("MERGE_GROUP_BASE", &main)];
    assert_eq!(Job::shallow(&origin, "merge").base(&event), main);
}

#[test]
fn a_push_is_compared_with_the_commit_before_or_else_the_fork_point() {
    let origin = origin();
    let [fork, before] = ["fork", "topic~"].map(|name| rev_parse(&origin, name));
    assert_eq!(Job::shallow(&origin, "topic").base(&push("refs/heads/topic", &before)), before);
    for before in [NO_COMMIT, LOST_COMMIT] {
        assert_eq!(Job::shallow(&origin, "topic").base(&push("refs/heads/topic", before)), fork);
        assert_eq!(Job::shallow(&origin, "main").base(&push("refs/heads/main", before)), "");
    }
    assert_eq!(Job::shallow(&origin, "topic").base(&push("refs/tags/v1", NO_COMMIT)), "");
}

#[test]
fn a_force_push_fetches_the_old_commit_and_a_full_clone_stays_full() {
    let origin = origin();
    let old = rev_parse(&origin, "topic");
    let job = Job::checkout(&origin, "main", &[]);
    assert_eq!(job.base(&push("refs/heads/main", &old)), old);
    assert_eq!(rev_parse(&job.workspace, "--is-shallow-repository"), "false");
}

#[test]
fn a_named_base_is_fetched() {
    let origin = origin();
    for (base, meant) in [("main", "main"), ("origin/main", "main"), ("fork", "fork"), ("HEAD~2", "fork")] {
        assert_eq!(Job::shallow(&origin, "topic").base(&[("INPUT_BASE", base)]), rev_parse(&origin, meant), "{base}");
    }
    let job = Job::shallow(&origin, "topic");
    job.workspace.write("-old/cluster.yaml", BASE);
    assert_eq!(job.base(&[("INPUT_BASE", "none")]), "");
    assert_eq!(job.run("check.sh", &[("INPUT_BASE", "-old"), ("INPUT_PATHS", "-old")]).code, Some(0));
}

#[test]
fn a_base_is_never_an_option_a_refspec_or_a_workflow_command() {
    let origin = origin();
    let job = Job::shallow(&origin, "topic");
    let check = |base| job.run("check.sh", &[("INPUT_BASE", base), ("INPUT_TOKEN", "made-up")]);
    check("--all").assert_refused("cannot start with '-'");
    check("main:written").assert_refused("neither a directory nor a revision");
    check("missing").assert_refused("neither a directory nor a revision");
    check("a\n::notice::b").assert_refused("a%0A::notice::b");
    assert!(!job.workspace.path().join(".git/refs/heads/written").exists());
}

#[test]
fn findings_fail_the_step_and_still_leave_every_report() {
    let job = Job::new(Project::committed(&[("a.yaml", FAULTY)]));
    let run = job.run("check.sh", &[("INPUT_SARIF_FILE", "new dir/a.sarif")]);
    assert_eq!(run.code, Some(1), "{run:#?}");
    assert!(run.stdout.contains("::error title=kops/wrong-type,file=a.yaml,line=4,"), "{run:#?}");
    assert!(job.read("output").starts_with("earlier=1\nerrors=2\n"), "{}", job.read("output"));
    assert!(job.read("summary").contains("kops/wrong-type"));
    assert!(fs::read_to_string(job.workspace.path().join("new dir/a.sarif")).unwrap().contains("kops/wrong-type"));
}

#[test]
fn inputs_are_split_but_not_expanded() {
    let files = [("a b/x.yaml", BASE), ("$(c)/x.yaml", BASE), ("bad/x.yaml", FAULTY), ("my config", "fail-on: never")];
    let job = Job::new(Project::committed(&files));
    let check = |name, value| job.run("check.sh", &[("INPUT_PATHS", "bad"), (name, value)]);
    assert_eq!(check("INPUT_PATHS", "'a b'\n").code, Some(0));
    assert_eq!(check("INPUT_PATHS", "$(c)").code, Some(0));
    assert_eq!(check("INPUT_PATHS", "'a b'\nbad").code, Some(1));
    assert_eq!(check("INPUT_FAIL_ON", "never").code, Some(0));
    assert_eq!(check("INPUT_CONFIG", "my config").code, Some(0));
    assert_eq!(check("INPUT_ARGS", "--only-new\n--config \"my config\"").code, Some(0));
    check("INPUT_PATHS", "b*").assert_refused("b*");
    check("INPUT_ARGS", "--config 'my").assert_refused("unclosed quote");
}

#[test]
fn a_release_is_installed_only_if_its_checksum_matches() {
    let job = Job::with_release("true");
    assert_eq!(job.run("download.sh", &[("ACTION_REF", "v1.2.3")]).code, Some(0));
    assert_eq!([job.read("iglint/bin/iglint"), job.read("output")], ["released", "earlier=1\n"]);

    for damage in [format!("echo >>{ARCHIVE}"), format!(": >{ARCHIVE}.sha256")] {
        let job = Job::with_release(&damage);
        job.run("download.sh", &[("ACTION_REF", "v1.2.3")]).assert_refused("does not match its checksum");
        assert!(!job.has_binary());
    }
}

#[test]
fn without_a_release_and_its_checksum_a_build_is_asked_for() {
    for (reference, damage) in [("main", "true"), ("", "true"), ("v9.9.9", "true"), ("v1.2.3", "rm ./*.sha256")] {
        let job = Job::with_release(damage);
        assert_eq!(job.run("download.sh", &[("ACTION_REF", reference)]).code, Some(0));
        assert!(job.read("output").contains("cache-key=iglint-") && !job.has_binary(), "{reference}");
    }
}

#[test]
fn a_build_takes_the_actions_checkout_and_its_toolchain() {
    let job = Job::new(Project::new());
    job.fake("rustup", r#"test -f action.yml && echo "$*""#);
    let run = job.run("build.sh", &[]);
    let expected = concat!("run ", env!("CARGO_PKG_RUST_VERSION"), " cargo install --locked");
    assert!(run.code == Some(0) && run.stdout.contains(expected), "{run:#?}");
}

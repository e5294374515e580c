//! The few lines of a shell script that start the kubelet. The script is not run, so a fault in it is a warning.

use std::sync::LazyLock;

use regex::Regex;

use super::{Passage, Place, Reader, Topic};
use crate::aws::{AL2_BOOTSTRAP_SCRIPT, OsFamily};
use crate::finding::Severity;
use crate::source::HOLE;

const AL2_KUBELET_CONFIG: &str = "/etc/kubernetes/kubelet/kubelet-config.json";

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:"(?:\\.|[^"\\])*"?|'[^']*'?|[^\s"'])+"#).expect("the pattern is valid"));

/// The words of each command, with the index of its first line.
fn commands(text: &str) -> Vec<(usize, Vec<String>)> {
    let (mut commands, mut pending, mut first) = (Vec::new(), String::new(), 0);
    for (index, line) in text.lines().enumerate() {
        let continued = line.trim_end().strip_suffix('\\');
        pending += continued.unwrap_or(line);
        if continued.is_none() {
            commands.push((first, words(&std::mem::take(&mut pending))));
            first = index + 1;
        }
    }
    commands
}

fn words(line: &str) -> Vec<String> {
    WORD.find_iter(line).map(|word| word.as_str().to_owned()).take_while(|word| !word.starts_with('#')).collect()
}

impl Reader<'_> {
    pub(super) fn script(&mut self, passage: Passage) {
        let is_al2023 = self.os == Some(OsFamily::AmazonLinux2023);
        // A script that tests for a file may serve several systems.
        let tests_file = |line: &str| line.contains('[') && (line.contains("-f ") || line.contains("-e "));
        let is_portable = passage.text.contains("nodeadm") || passage.text.lines().any(tests_file);
        let mut commands = commands(passage.text);
        if is_al2023 {
            // `al2023-shell-bootstrap` covers the old script itself.
            commands.retain(|(_, words)| !is_portable && words.iter().any(|word| word.contains(AL2_KUBELET_CONFIG)));
            if let Some((index, _)) = commands.first() {
                let finding = (passage.line(*index))
                    .finding(Severity::Warning, format!("Amazon Linux 2023 does not read `{AL2_KUBELET_CONFIG}`"))
                    .note("the kubelet starts without these settings")
                    .help("put them under `spec.kubelet.config` in a `NodeConfig`");
                self.report(Topic::Bootstrap, finding);
            }
            return;
        }
        for (index, words) in commands {
            let is_prefix =
                |word: &&String| ["sudo", "bash", "/bin/bash", "sh", "exec", "export"].contains(&word.as_str());
            let Some((command, arguments)) = words[words.iter().take_while(is_prefix).count()..].split_first() else {
                continue;
            };
            if let Some(flags) = command.strip_prefix("KUBELET_EXTRA_ARGS=") {
                self.flags(flags, passage.line(index), Severity::Warning);
            } else if command == AL2_BOOTSTRAP_SCRIPT {
                self.call(arguments, passage.line(index));
            }
        }
    }

    pub(super) fn bootstrap_arguments(&mut self, passage: Passage) {
        self.options(&words(&passage.text.replace("\\\n", " ")), passage.line(0));
    }

    fn call(&mut self, arguments: &[String], place: Place) {
        let may_have_name = self.options(arguments, place);
        let finding = if self.is_joined_by_tool {
            place
                .finding(Severity::Warning, "this runs `bootstrap.sh`, and the generated user data runs it again")
                .note("the second run rewrites the kubelet's settings, so these arguments may be lost")
                .help("remove the call, and use the group's own settings for the kubelet")
        } else if !may_have_name {
            place
                .finding(Severity::Warning, "this runs `bootstrap.sh` without the cluster's name")
                .note("the script exits, so the node never joins")
                .help("give the name as its first argument")
        } else {
            return;
        };
        self.report(Topic::Bootstrap, finding);
    }

    /// Checks the options, each of which takes one value, and says whether any other word is there.
    fn options(&mut self, arguments: &[String], place: Place) -> bool {
        let (mut words, mut has_other) = (arguments.iter(), false);
        while let Some(word) = words.next().filter(|word| !["&&", "||", "|", ";"].contains(&word.as_str())) {
            if !word.starts_with("--") || word.contains(HOLE) && !word.contains('=') {
                has_other = true;
            } else if let Some((option, _)) = word.split_once('=') {
                let message = format!("`bootstrap.sh` does not take {} with `=`", super::fields::name(option));
                let finding = place
                    .finding(Severity::Warning, message)
                    .note("the script ignores this argument, or reads it as the cluster's name")
                    .help(
                        "put a space after the script's own options, and quote the kubelet's flags together after \
                        `--kubelet-extra-args`",
                    );
                self.report(Topic::Bootstrap, finding);
                return true;
            } else if let Some(value) = words.next() {
                // A quotation that goes on to the next line hides the rest of the command.
                has_other |= ['"', '\''].iter().any(|quote| value.matches(*quote).count() % 2 == 1);
                if word == "--kubelet-extra-args" {
                    self.flags(value, place, Severity::Warning);
                }
            }
        }
        has_other
    }
}

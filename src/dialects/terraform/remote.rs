//! Where the code of a remote module can be read: in the copy that `terraform init` made, or where the config says.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::files::{self, Files};
use super::{discovery, version_range};
use crate::config::ModuleMeaning;
use crate::finding::{Finding, Severity};
use crate::source::{Sources, paths};
use crate::version::Version;

const DEFAULT_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

/// A `source`, without the differences between the ways to write it.
#[derive(Debug, PartialEq, Eq)]
pub struct Address<'a> {
    /// Such as `github.com/acme/modules` or `acme/pool/aws`, in lower case.
    pub package: String,
    /// What follows `//`.
    pub directory: &'a str,
    query: &'a str,
}

impl<'a> Address<'a> {
    pub fn parse(source: &'a str) -> Self {
        let (location, query) = source.split_once('?').unwrap_or((source, ""));
        let location = location.split_once("::").map_or(location, |(_, rest)| rest);
        let location = location.split_once("://").map_or(location, |(_, rest)| rest);
        let (package, directory) = location.split_once("//").unwrap_or((location, ""));
        // Terraform also takes a directory after the query.
        let (query, directory) = query.split_once("//").unwrap_or((query, directory));
        let package = package.split_once('@').map_or(package, |(_, rest)| rest);
        let package = DEFAULT_REGISTRIES.iter().find_map(|host| package.strip_prefix(host)).unwrap_or(package);
        let package = package.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_ascii_lowercase();
        Self { package, directory: directory.trim_end_matches(['/', '.']), query }
    }

    /// The git branch, tag or commit.
    pub fn reference(&self) -> Option<&'a str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix("ref="))
    }
}

/// What the config says of `source`, and the directory that `source` names below the one that the config does.
pub fn declared<'a>(source: &'a str, files: &Files<'a>) -> Option<(&'a ModuleMeaning, &'a Path)> {
    let matching = files.config.modules.iter().filter_map(|(written, meaning)| {
        let (key, address) = (Address::parse(written), Address::parse(source));
        let below = Path::new(address.directory).strip_prefix(key.directory).ok()?;
        let is_match = key.package == address.package && key.reference().is_none_or(|r| address.reference() == Some(r));
        is_match.then_some(((key.reference().is_some(), key.directory.len()), (meaning, below)))
    });
    matching.max_by_key(|(exactness, _)| *exactness).map(|(_, found)| found)
}

/// The directory that the config gives for `source`.
pub fn mapped_directory(source: &str, files: &Files) -> Option<PathBuf> {
    match declared(source, files)? {
        (ModuleMeaning::Directory(directory), below) => Some(paths::normalise(&directory.join(below))),
        (ModuleMeaning::EksFork(_), _) => None,
    }
}

/// What `terraform init` recorded in a root module.
#[derive(Default)]
pub struct Installed(Vec<Entry>);

struct Entry {
    /// The names of the calls that lead to it, joined with dots.
    key: String,
    source: String,
    version: Option<Version>,
    directory: PathBuf,
    defines_groups: OnceLock<bool>,
}

impl Installed {
    pub fn load(root: &Path, files: &Files) -> Self {
        let text = files.read(&root.join(".terraform/modules/modules.json")).map(|file| &files.sources[file].text);
        let record: serde_json::Value = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let entries = record["Modules"].as_array().into_iter().flatten().filter_map(|entry| {
            Some(Entry {
                key: entry["Key"].as_str()?.to_owned(),
                source: entry["Source"].as_str().unwrap_or_default().to_owned(),
                version: entry["Version"].as_str().and_then(Version::parse),
                directory: paths::normalise(&root.join(entry["Dir"].as_str().unwrap_or_default().replace('\\', "/"))),
                defines_groups: OnceLock::new(),
            })
        });
        Self(entries.collect())
    }

    /// The version that the call at `address` got.
    pub fn version(&self, address: &str) -> Option<Version> {
        let key = key_of(address);
        self.0.iter().find(|entry| entry.key == key)?.version
    }

    /// The copy of what the call at `address` asks for, if that makes groups. Another call's copy serves as well.
    pub fn directory(&self, address: &str, source: &str, range: Option<&str>, files: &Files) -> Option<PathBuf> {
        let (key, wanted) = (key_of(address), Address::parse(source));
        let fits = |entry: &&Entry| {
            let is_allowed = |range| {
                let is_settled = entry.key == key || version_range::exact(range).is_some();
                is_settled && entry.version.is_some_and(|version| version_range::satisfies(version, range))
            };
            let is_allowed = range.map_or(entry.key == key || wanted.reference().is_some(), is_allowed);
            is_allowed && Address::parse(&entry.source) == wanted
        };
        let found = self.0.iter().filter(fits).max_by_key(|entry| entry.key == key)?;
        let is_inside = |entry: &&Entry| super::address::is_within(&entry.key, &found.key);
        self.0.iter().filter(is_inside).any(|entry| entry.defines_groups(files)).then(|| found.directory.clone())
    }

    pub fn has_groups(&self, files: &Files) -> bool {
        self.0.iter().any(|entry| entry.defines_groups(files))
    }
}

impl Entry {
    fn defines_groups(&self, files: &Files) -> bool {
        *self.defines_groups.get_or_init(|| {
            let paths = files::is_installed(&self.directory).then(|| files::configuration(files.list(&self.directory)));
            let mut read = paths.iter().flatten().filter_map(|path| files.read(path));
            read.any(|file| discovery::defines_groups(&files.sources[file].text))
        })
    }
}

/// Nobody edits an installed copy, so only errors and the effects of an edit are reported there, and nothing is fixed.
pub fn spare_installed(findings: &mut Vec<Finding>, sources: &Sources) {
    let is_installed = |finding: &Finding| files::is_installed(&sources[finding.span.file].path);
    let is_effect = |finding: &Finding| super::effects::PAGES.iter().any(|page| finding.rule == page.id);
    findings.retain(|finding| !is_installed(finding) || finding.severity == Severity::Error || is_effect(finding));
    findings.iter_mut().filter(|finding| is_installed(finding)).for_each(|finding| finding.fix = None);
}

fn key_of(address: &str) -> String {
    let address = super::address::without_keys(address);
    Vec::from_iter(address.split('.').skip(1).step_by(2)).join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_equals_the_form_that_terraform_records() {
        for (written, recorded) in [
            ("github.com/Acme/pool//a?ref=v1", "git::https://github.com/Acme/pool.git//a?ref=v1"),
            ("git@github.com:acme/pool.git?ref=v1//a", "git::ssh://git@github.com/acme/pool.git//a?ref=v1"),
            ("acme/pool/aws", "registry.terraform.io/acme/pool/aws"),
        ] {
            assert_eq!(Address::parse(written), Address::parse(recorded));
        }
        assert_ne!(Address::parse("github.com/acme/pool?ref=v1"), Address::parse("github.com/acme/pool?ref=v2"));
    }
}

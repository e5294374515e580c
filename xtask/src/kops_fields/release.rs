//! kOps's stable releases, and the oldest Kubernetes that each accepts.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32, pub u32);

impl Release {
    /// The first release that the tables cover.
    pub const OLDEST: Self = Self(1, 8, 0);

    /// Accepts `1.15.0` and `v1.36.2`, but no pre-release.
    fn parse(version: &str) -> Option<Self> {
        let numbers = version.strip_prefix('v').unwrap_or(version).split('.');
        match numbers.map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?[..] {
            [major, minor, patch] => Some(Self(major, minor, patch)),
            _ => None,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// One tag for each stable release; some were tagged both with and without the `v`.
pub fn stable_tags(tags: Vec<String>) -> BTreeMap<Release, String> {
    tags.into_iter()
        .filter_map(|tag| Some((Release::parse(&tag)?, tag)))
        .filter(|(release, _)| *release >= Release::OLDEST)
        .collect()
}

/// `None` if the Go source does not define the constant, as in releases with no fixed floor.
pub fn oldest_kubernetes_minor(source: &str) -> Result<Option<String>> {
    let value = source
        .lines()
        .find_map(|line| line.trim().strip_prefix("OldestSupportedKubernetesVersion")?.trim().strip_prefix('='));
    let Some(value) = value else { return Ok(None) };
    let Release(major, minor, _) = value
        .split('"')
        .nth(1)
        .and_then(Release::parse)
        .with_context(|| format!("{} is not a version", value.trim()))?;
    Ok(Some(format!("{major}.{minor}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_each_stable_release_once_in_numeric_order() {
        let tags = ["1.10.0", "1.7.1", "1.9.0", "v1.10.0", "v1.11.0-beta.1", "latest"];
        let releases: Vec<_> = stable_tags(tags.map(String::from).into()).into_keys().collect();
        assert_eq!(releases, [Release(1, 9, 0), Release(1, 10, 0)]);
    }

    #[test]
    fn reads_the_floor_from_its_definition_only() {
        let floor = |value| oldest_kubernetes_minor(&format!("\tOldestSupportedKubernetesVersion {value}"));
        assert_eq!(floor("= \"1.31.0\"").unwrap().as_deref(), Some("1.31"));
        assert_eq!(floor(",").unwrap(), None);
        assert!(floor("= other").is_err());
    }
}
